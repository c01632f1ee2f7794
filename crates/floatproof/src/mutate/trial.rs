//! From one planted bug to its result.

use std::path::Path;
use std::time::Instant;

use super::Settings;
use super::bugs::Planted;
use super::difference::{self, Contrast};
use super::emit::{self, Example};
use super::hunt::{Bag, Hunt, Witness};
use super::suite::Suite;
use super::target::Target;
use crate::{Fate, Mutant, Problem, validate};

pub struct Trial<'a> {
    pub target: &'a Target<'a>,
    pub planted: &'a Planted<'a>,
    pub settings: &'a Settings,
    /// The function's file as reports name it, and its number among the files.
    pub file: (&'a Path, usize),
}

pub enum Ending<'a> {
    /// With what kept it from being written out, if anything.
    Done(Box<Mutant>, Option<Box<Problem>>),
    /// A property turned out to fail without any bug.
    Broken(&'a Suite<'a>, Witness),
}

impl<'a> Trial<'a> {
    pub fn run(&self) -> Ending<'a> {
        let (Self { target, planted, settings, .. }, start) = (self, Instant::now());
        let hunt =
            |&(suite, _): &(&'a Suite<'a>, _)| Hunt::new(target, suite, planted, &settings.options);
        let hunts: Vec<_> = target.users.iter().map(hunt).collect();
        let mut bags = Vec::new();
        for (position, hunt) in hunts.iter().enumerate() {
            match hunt.run() {
                Bag::Broken(witness) => return Ending::Broken(hunt.suite, witness),
                Bag::Caught { witness, is_endless } => {
                    let unit = &hunt.suite.code.unit;
                    let property = unit[witness.property].header.name.clone();
                    let inputs = validate::named(unit, witness.id, &witness.values);
                    let mutant = self.result(Fate::Caught { property, inputs, is_endless }, start);
                    return self.finish(mutant, &hunts, Example::Property(position, witness));
                }
                other => bags.push(other),
            }
        }
        let (fate, example) = self.uncaught(&bags);
        let mut mutant = self.result(fate, start);
        let have_run = bags.iter().all(|bag| matches!(bag, Bag::Proved | Bag::Tested { .. }));
        mutant.are_properties_proved =
            have_run.then(|| bags.iter().all(|bag| matches!(bag, Bag::Proved)));
        mutant.timed_out = bags.iter().any(|bag| matches!(bag, Bag::Tested { timed_out: true }));
        self.finish(mutant, &hunts, example)
    }

    /// It survives only if every property ran on it.
    fn uncaught(&self, bags: &[Bag]) -> (Fate, Example) {
        let (Self { target, planted, settings, .. }, mut obstacle) = (self, None);
        for bag in bags {
            match bag {
                Bag::Unfinished(why) => return (Fate::Undecided(why.clone()), Example::None),
                Bag::Unchecked(why) => obstacle = obstacle.or(Some(why.clone())),
                _ => {}
            }
        }
        let variant = target.home.variant(&[target.entry], planted.plan(target));
        match (difference::find(target, planted, &variant, &settings.options), obstacle) {
            (Contrast::Agree(assumptions), _) => (Fate::Harmless { assumptions }, Example::None),
            (_, Some(why)) | (Contrast::Unknown(why), _) => (Fate::Undecided(why), Example::None),
            (Contrast::Differ(it, values), _) => (Fate::Survived(it), Example::Function(values)),
        }
    }

    fn result(&self, fate: Fate, start: Instant) -> Mutant {
        let Self { target, planted, .. } = self;
        let source = &target.home.unit.source;
        Mutant {
            file: self.file.0.into(),
            line: source.line(target.site.1),
            function: target.name().into(),
            id: planted.id.clone(),
            kind: planted.kind,
            description: planted.description.clone(),
            place: source.place(planted.bug.span),
            band: planted.band.clone(),
            fate,
            are_properties_proved: None,
            timed_out: false,
            ranges: target.home.narrowed.get(&target.entry).cloned().unwrap_or_default(),
            emitted: None,
            seconds: start.elapsed().as_secs_f64(),
            order: 0,
        }
    }

    fn finish(&self, mut mutant: Mutant, hunts: &[Hunt<'_>], example: Example) -> Ending<'a> {
        let written = self.settings.emit.as_ref().map(|to| emit::write(to, self, hunts, example));
        let (path, problem) = match written {
            Some(Ok(path)) => (Some(path), None),
            Some(Err(problem)) => (None, Some(problem)),
            None => (None, None),
        };
        mutant.emitted = path;
        Ending::Done(Box::new(mutant), problem)
    }
}
