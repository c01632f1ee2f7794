//! From one planted bug to its result.

use std::path::Path;
use std::time::Instant;

use super::Settings;
use super::bugs::Planted;
use super::difference::{self, Comparisons};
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
        let (mut are_proved, mut obstacle) = (true, None);
        for (position, hunt) in hunts.iter().enumerate() {
            match hunt.run() {
                Bag::Broken(witness) => return Ending::Broken(hunt.suite, witness),
                Bag::Caught { witness, is_endless } => {
                    let unit = &hunt.suite.code.unit;
                    let property = unit[witness.property].header.name.clone();
                    let inputs = validate::named(unit, witness.id, &witness.values);
                    let mutant =
                        self.result(Fate::Caught { property, inputs, is_endless }, None, start);
                    return self.finish(mutant, &hunts, Example::Property(position, witness));
                }
                Bag::Proved => {}
                Bag::Tested => are_proved = false,
                Bag::Unchecked(why) => obstacle = obstacle.or(Some(why)),
            }
        }
        let variant = target.home.variant(&[target.entry], planted.plan(target));
        let are_proved = obstacle.is_none().then_some(are_proved);
        let (fate, example) =
            match (difference::find(target, planted, &variant, &settings.options), obstacle) {
                (Comparisons::Agree(assumptions), _) => {
                    (Fate::Harmless { assumptions }, Example::None)
                }
                (_, Some(why)) | (Comparisons::Unknown(why), _) => {
                    (Fate::Undecided(why), Example::None)
                }
                (Comparisons::Differ(it, values), _) => {
                    (Fate::Survived(it), Example::Function(values))
                }
            };
        self.finish(self.result(fate, are_proved, start), &hunts, example)
    }

    pub fn result(
        &self,
        fate: Fate,
        are_properties_proved: Option<bool>,
        start: Instant,
    ) -> Mutant {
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
            are_properties_proved,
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
