//! Gathers the drafts for the functions of one file.

use std::time::Instant;

use rayon::prelude::*;

use super::candidates::{self, Candidate};
use super::draft::{Draft, Names};
use super::guesser::{Conjecture, Guesser};
use super::target::{self, Target};
use super::{Run, families, model};
use crate::language::dialect::{Dialect, Written, own_text, words};
use crate::sketch::Callee;
use crate::unit::{EntryId, Unit};
use crate::{Origin, Problem, Report, Suggestion};

/// `is_ours` is false for a file of another shard, which only claims its candidates.
pub fn suggest(run: &Run<'_>, unit: &Unit, functions: &[EntryId], is_ours: bool) -> Report {
    let (dialect, mut names) = (unit.language.dialect(unit), Names::of(unit));
    let targets =
        functions.iter().map(|&entry| Target::new(unit, entry, &*dialect, &mut names)).collect();
    let mut file = File { run, unit, dialect: &*dialect, names, targets, problems: Vec::new() };
    file.read_candidates();
    if !is_ours {
        return Report::default();
    }
    file.ask_model();
    if run.settings.top > 0 {
        file.guess();
    }
    let File { mut targets, problems, .. } = file;
    let mut report = Report { problems, ..Report::default() };
    while !targets.is_empty() && !run.batch.cancelled() {
        let finished = target::finish_some(run, unit, &mut targets);
        if !run.batch.cancelled() {
            *report.functions.get_or_insert(0) += finished.len();
            report.suggestions.extend(finished.into_iter().flatten());
        }
    }
    report.unfinished = functions.len() - report.functions.unwrap_or(0);
    report
}

struct File<'a> {
    run: &'a Run<'a>,
    unit: &'a Unit,
    dialect: &'a dyn Dialect,
    names: Names,
    targets: Vec<Target>,
    problems: Vec<Problem>,
}

impl File<'_> {
    fn read_candidates(&mut self) {
        let Some(file) = self.run.candidates.as_ref().filter(|it| it.suits(&self.unit.path)) else {
            return;
        };
        let is_alone = self.run.batch.file_count() == 1 && self.unit.named.is_empty();
        match candidates::parse(&file.text, self.dialect, self.unit, &mut self.names) {
            Err(why) => {
                self.problems.push(Problem::in_file(&file.path, format!("this file {why}")))
            }
            Ok(candidates) => {
                for candidate in candidates {
                    let owner = self.owner(&candidate).or(is_alone.then_some(0));
                    file.note(&candidate, owner.is_some());
                    owner
                        .inspect(|&owner| self.add_candidate(owner, candidate, Origin::Candidates));
                }
            }
        }
    }

    fn ask_model(&mut self) {
        let settings = self.run.settings;
        let Some(command) = &settings.model else { return };
        let copies = self.targets.iter().filter_map(|it| it.copy.as_deref());
        let source = [own_text(self.unit)].into_iter().chain(copies).collect::<Vec<_>>().join("\n");
        let functions: Vec<_> = self.targets.iter().map(|it| it.identifier.as_str()).collect();
        let prompt = model::prompt(self.dialect.style(), &source, &functions);
        let reply = model::ask(command, &prompt, settings.model_timeout, &settings.options.cancel);
        let parse = |reply: String| match candidates::parse(
            &reply,
            self.dialect,
            self.unit,
            &mut self.names,
        ) {
            Ok(none) if none.is_empty() => Err("gave a reply that holds no property".into()),
            other => other.map_err(|why| format!("gave a reply that {why}")),
        };
        match reply.and_then(parse) {
            Err(why) => self
                .problems
                .push(Problem::in_file(&self.unit.path, format!("the model command {why}"))),
            Ok(candidates) => {
                for candidate in candidates {
                    self.add_candidate(
                        self.owner(&candidate).unwrap_or(0),
                        candidate,
                        Origin::Model,
                    );
                }
            }
        }
    }

    /// The function that a candidate mentions first.
    fn owner(&self, candidate: &Candidate) -> Option<usize> {
        let Written { source, preamble } = &candidate.written;
        let text = format!("{source}\n{}", preamble.join("\n"));
        let places = self.targets.iter().map(|it| candidates::position(&text, &it.identifier));
        places.zip(0..).filter_map(|(place, owner)| Some((place?, owner))).min().map(|it| it.1)
    }

    fn add_candidate(
        &mut self,
        owner: usize,
        Candidate { name, mut written, line }: Candidate,
        origin: Origin,
    ) {
        let fresh = self.names.fresh(&name);
        written.source = written.source.replacen(&name, &fresh, 1);
        let message = match origin {
            Origin::Model => "from the model".into(),
            _ => format!("from line {line} of the candidates"),
        };
        let suggestion = Suggestion { origin, message, ..self.blank(owner, &fresh) };
        self.add(owner, suggestion, vec![(fresh, written)]);
    }

    fn blank(&self, owner: usize, name: &str) -> Suggestion {
        Suggestion { name: Some(name.into()), ..self.targets[owner].blank.clone() }
    }

    fn add(&mut self, owner: usize, suggestion: Suggestion, mut wordings: Vec<(String, Written)>) {
        for (_, Written { source, preamble }) in &mut wordings {
            // In C a condition may hide the file's own line, and a second one does no harm.
            let is_there = |line: &String| {
                !line.starts_with('#') && own_text(self.unit).lines().any(|own| own == line)
            };
            preamble.retain(|line| !is_there(line));
            let text = format!("{source}\n{}", preamble.join("\n"));
            let called = self.targets.iter().filter(|it| {
                it.copy.is_some() && candidates::mentions(&text, &format!("({}", it.identifier))
            });
            preamble.splice(0..0, called.filter_map(|it| it.copy.clone()));
        }
        match wordings.is_empty() {
            true => {
                self.targets[owner].obstacle =
                    Some("a property cannot call it in a plain way".into())
            }
            false => self.targets[owner].drafts.push(Draft { suggestion, wordings, chosen: 0 }),
        }
    }

    fn guess(&mut self) {
        let (unit, options, style) = (self.unit, &self.run.settings.options, self.dialect.style());
        let prepare = |target: &mut Target| target.specimens(unit, style, options);
        let prepared = self.targets.par_iter_mut().with_max_len(1).flat_map_iter(prepare);
        let (specimens, regions): (Vec<_>, Vec<_>) = prepared.unzip();
        let guess = |callee| {
            let start = Instant::now();
            let guesser =
                Guesser::new((&specimens, &regions), callee, unit.checked.is_some(), options);
            (families::guess(guesser), start.elapsed().as_secs_f64())
        };
        let guesses: Vec<_> =
            (0..specimens.len()).into_par_iter().with_max_len(1).map(guess).collect();
        let callees: Vec<_> = specimens.iter().map(|it| it.callee.clone()).collect();
        for (specimen, (conjectures, seconds)) in specimens.iter().zip(guesses) {
            let owner = self.targets.partition_point(|it| it.entry < specimen.entry);
            self.targets[owner].seconds += seconds;
            let count = self.targets[owner].guesses;
            conjectures.into_iter().take(count).for_each(|it| self.add_guess(owner, it, &callees));
        }
    }

    fn add_guess(&mut self, owner: usize, conjecture: Conjecture, callees: &[Callee]) {
        let Conjecture { kind, name, message, wordings } = conjecture;
        let Target { entry, identifier, copy, .. } = &self.targets[owner];
        let whole = if copy.is_some() { identifier } else { &self.unit[*entry].header.name };
        let wish = format!(
            "prop_{}_{name}",
            words(whole).map(|it| it.trim_matches('_')).collect::<Vec<_>>().join("_")
        )
        .to_lowercase();
        // It was suggested before, and pasted.
        if self.unit.entries.iter().any(|it| it.header.name == wish) {
            return;
        }
        let name = self.names.fresh(&wish);
        let wordings = wordings.iter().filter_map(|sketch| {
            let own = self.names.fresh(&format!("{name}_draft"));
            Some((self.dialect.write(&own, sketch, callees)?, own)).map(|(text, own)| (own, text))
        });
        let wordings = wordings.collect();
        self.add(
            owner,
            Suggestion { kind: Some(kind), message, ..self.blank(owner, &name) },
            wordings,
        );
    }
}
