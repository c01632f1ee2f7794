//! One file, read and lowered.

use std::collections::HashMap;
use std::ops::Index;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use floatproof_ir::{Checked, Diagnostic, Function, FunctionId, Program, Severity};
use floatproof_lang::plan::Plan;
use floatproof_lang::{Argument, Entry, Header, Instance, Module, Request, Results};
use floatproof_num::Precision;

use crate::inputs::Job;
use crate::language::{Language, Loaded};
use crate::quote::{make_clause, shortened};
use crate::replay::Replayer;
use crate::source::Source;
use crate::{Problem, Setup};

/// What a command needs of each file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demand {
    /// Which of the selected functions are lowered.
    pub wanted: Wanted,
    pub results: Results,
    /// Whether to check shapes and precisions too.
    pub shapes: bool,
    /// Whether the command will run the user's code, and so cannot do without the tools for that.
    pub runs_code: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    Properties,
    /// Those that are no properties.
    Functions,
    All,
}

impl Demand {
    pub const PROPERTIES: Self = Self {
        wanted: Wanted::Properties,
        results: Results::Numbers,
        shapes: false,
        runs_code: false,
    };
    pub const FUNCTIONS: Self = Self { wanted: Wanted::Functions, ..Self::PROPERTIES };

    fn wants(self, header: &Header) -> bool {
        self.wanted == Wanted::All || header.is_property == (self.wanted == Wanted::Properties)
    }
}

/// All that loading takes, beside the file.
#[derive(Clone)]
pub(crate) struct Loader {
    pub language: Arc<dyn Language>,
    pub setup: Arc<Setup>,
    pub demand: Demand,
    pub cancel: Arc<AtomicBool>,
}

/// An index into [`Unit::entries`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct EntryId(pub usize);

/// A file that cannot be read has no entries, and a problem that says why.
pub(crate) struct Unit {
    pub path: PathBuf,
    pub language: Arc<dyn Language>,
    pub source: Source,
    pub program: Program,
    /// The functions as the source has them.
    pub entries: Vec<Entry>,
    pub problems: Vec<Problem>,
    /// The entries that the user asked for, in source order.
    pub selected: Vec<EntryId>,
    /// Those of them that were asked for by name.
    pub named: Vec<EntryId>,
    pub checked: Option<Checked>,
    /// For each function, its entry and its position among that one's instances.
    owners: HashMap<FunctionId, (EntryId, usize)>,
    replayer: OnceLock<Option<Box<dyn Replayer>>>,
    loader: Loader,
}

impl Index<EntryId> for Unit {
    type Output = Entry;

    fn index(&self, entry: EntryId) -> &Entry {
        &self.entries[entry.0]
    }
}

impl Loader {
    pub fn load(self, job: &Job) -> Unit {
        self.load_at(job, &[])
    }

    /// With the sequences at these paths made at these lengths.
    pub fn load_at(self, job: &Job, lengths: &[(String, usize)]) -> Unit {
        self.load_by(job, lengths, None)
    }

    fn load_by(self, job: &Job, lengths: &[(String, usize)], plan: Option<&Plan>) -> Unit {
        if self.passes_over(job) {
            return Unit::new(job, Loaded::default(), self);
        }
        let Self { language, setup, demand, cancel } = &self;
        let wanted = |header: &Header| {
            demand.wants(header) && (job.whole || job.functions.contains(&header.name))
        };
        let types = setup.types.iter().map(|it| (it.name.clone(), it.annotation.clone()));
        let request = Request {
            wanted: &wanted,
            results: demand.results,
            types: &types.collect::<Vec<_>>(),
            lengths,
            overlays: &setup.overlays,
            plan,
            cancel,
        };
        Unit::new(job, language.load(&job.path, &request, demand.shapes), self.clone())
    }

    /// Whether a file that was found in a folder has nothing for the command.
    fn passes_over(&self, job: &Job) -> bool {
        let wants_only_properties = self.demand.wanted == Wanted::Properties && !self.demand.shapes;
        wants_only_properties
            && !job.is_named
            && self.setup.overlays.is_empty()
            && !self.language.may_hold_property(&job.path)
    }
}

impl Unit {
    /// What its functions were lowered to return.
    pub fn results(&self) -> Results {
        self.loader.demand.results
    }

    fn new(job: &Job, Loaded { module, checked }: Loaded, loader: Loader) -> Self {
        let Module { sources, program, mut entries, diagnostics } = module;
        for entry in &mut entries {
            entry.assumptions.iter_mut().chain(&mut entry.guesses).for_each(make_clause);
        }
        let has_text = sources.files().len() > 0;
        let source = Source::new(sources);
        let problem = |Diagnostic { severity, span, message, help }| {
            let place = has_text.then(|| source.place(span));
            Problem { severity, place, help, ..Problem::in_file(&job.path, message) }
        };
        let owners = (0..).map(EntryId).zip(&entries).flat_map(|(id, entry)| {
            entry.instances.iter().enumerate().map(move |(at, instance)| (instance.id, (id, at)))
        });
        let mut unit = Self {
            path: job.path.clone(),
            language: loader.language.clone(),
            problems: diagnostics.into_iter().map(problem).collect(),
            owners: owners.collect(),
            replayer: OnceLock::new(),
            selected: Vec::new(),
            named: Vec::new(),
            source,
            program,
            entries,
            checked,
            loader,
        };
        unit.select(job);
        unit
    }

    /// The same file with other text, and with these functions lowered, properties or not.
    pub fn extended(&self, text: String, functions: Vec<String>) -> Self {
        let mut setup = Setup::clone(&self.loader.setup);
        setup.overlays.retain(|(path, _)| *path != self.path);
        setup.overlays.push((self.path.clone(), text));
        let job = Job { path: self.path.clone(), functions, is_named: true, whole: false };
        let demand = Demand { wanted: Wanted::All, ..self.loader.demand };
        Loader { setup: Arc::new(setup), demand, ..self.loader.clone() }.load(&job)
    }

    /// Some functions of this file or of one that it imports, lowered by a plan.
    pub fn planned(&self, path: &Path, functions: Vec<String>, plan: &Plan) -> Self {
        let job = Job { path: path.into(), functions, is_named: true, whole: false };
        let demand = crate::mutate::DEMAND;
        Loader { demand, ..self.loader.clone() }.load_by(&job, &[], Some(plan))
    }

    fn select(&mut self, job: &Job) {
        let all = (0..self.entries.len()).map(EntryId);
        let is_named = |&entry: &EntryId| job.functions.contains(&self[entry].header.name);
        self.named = all.clone().filter(is_named).collect();
        self.selected = if job.whole { all.collect() } else { self.named.clone() };
        for name in &job.functions {
            if !self.named.iter().any(|&entry| self[entry].header.name == *name) {
                let problem =
                    Problem::in_file(&self.path, format!("no function is named `{name}`"));
                self.problems.push(Problem { help: self.contents(), ..problem });
            }
        }
    }

    /// The names of all its functions, unless an error may hide some.
    pub fn function_names(&self) -> Option<Vec<String>> {
        let names = self.entries.iter().map(|entry| entry.header.name.clone());
        self.is_understood().then(|| names.collect())
    }

    fn contents(&self) -> Option<String> {
        let names: Vec<_> = self.entries.iter().map(|entry| entry.header.name.as_str()).collect();
        (!names.is_empty()).then(|| format!("it has {}", shortened(&names.join(", "), 300)))
    }

    pub fn entry_of(&self, id: FunctionId) -> &Entry {
        &self[self.owners[&id].0]
    }

    pub fn instance(&self, id: FunctionId) -> &Instance {
        &self.entry_of(id).instances[self.owners[&id].1]
    }

    /// The functions of an entry's instances.
    pub fn ids(&self, entry: EntryId) -> Vec<FunctionId> {
        self[entry].instances.iter().map(|instance| instance.id).collect()
    }

    /// Adds a function whose parameters start with those of `original`, and stand for the same.
    #[expect(dead_code, reason = "nothing builds its own functions yet")]
    pub fn derive(&mut self, original: FunctionId, function: Function) -> FunctionId {
        self.program.functions.push(function);
        let id = FunctionId(self.program.functions.len() as u32 - 1);
        self.alias(id, original);
        id
    }

    /// Like [`Self::derive`], for a function that is in the program already.
    pub fn alias(&mut self, id: FunctionId, original: FunctionId) {
        self.owners.insert(id, self.owners[&original]);
    }

    pub fn replayer(&self) -> Option<&dyn Replayer> {
        self.replayer.get_or_init(|| self.language.replayer(&self.path)).as_deref()
    }

    /// A problem that points at a function's name.
    pub fn problem_at(&self, entry: EntryId, message: impl Into<String>) -> Problem {
        let place = Some(self.source.place(self[entry].header.span));
        Problem { place, ..Problem::in_file(&self.path, message) }
    }

    /// Whether the file was read in full, so that any error in it is a type error.
    pub fn is_understood(&self) -> bool {
        self.problems.iter().all(|p| matches!(p.severity, Severity::Warning | Severity::TypeError))
    }

    /// Whether what keeps a function from running is a type error, and so a finding.
    pub fn is_ill_typed(&self) -> bool {
        self.checked.is_some() && self.is_understood()
    }

    /// Why a function has no instance to run, if it has none.
    pub fn refusal(&self, entry: EntryId) -> Option<String> {
        let reason = || self.blocked(entry).unwrap_or("no input can be made for it".into());
        self[entry].instances.is_empty().then(reason)
    }

    /// The problem to report of a function that is not run.
    pub fn not_run(&self, entry: EntryId, refusal: &str) -> Problem {
        let message = format!("`{}` was not run: {refusal}", self[entry].header.name);
        let severity =
            if self.is_ill_typed() { Severity::TypeError } else { Severity::Unsupported };
        Problem { severity, ..self.problem_at(entry, message) }
    }

    /// The first thing in a function that could not be lowered, with its line.
    pub fn blocked(&self, entry: EntryId) -> Option<String> {
        let obstacle = self[entry].obstacle.as_ref()?;
        Some(match obstacle.span == self[entry].header.span {
            true => obstacle.reason.clone(),
            false => format!("{} ({})", obstacle.reason, self.source.mention(obstacle.span)),
        })
    }

    /// Whether a function is no property, and is not known to return something else than numbers.
    pub fn returns_numbers(&self, entry: EntryId) -> bool {
        // Where the program has the source's types, it also has its functions, in order.
        let returns_truth = |checked: &Checked| checked.returns_truth(FunctionId(entry.0 as u32));
        let Entry { header, instances, obstacle, .. } = &self[entry];
        let has_none = instances.is_empty() && obstacle.is_none();
        !header.is_property && !self.checked.as_ref().map_or(has_none, returns_truth)
    }

    /// Such as `(x: float, p: Place)`, with the type of the result if that is known.
    pub fn signature(&self, instance: &Instance) -> String {
        if let Some(checked) = &self.checked {
            return checked.signature(instance.id);
        }
        let type_of = |layout| self.language.notation().type_of(layout);
        let arguments =
            instance.arguments.iter().map(|it| format!("{}: {}", it.name, type_of(&it.layout)));
        let result = instance.result.as_ref().map(|layout| format!(" -> {}", type_of(layout)));
        format!("({}){}", arguments.collect::<Vec<_>>().join(", "), result.unwrap_or_default())
    }

    /// Whether some function that was lowered has the parameter `x` or `FUNCTION.x`, or might.
    pub fn takes(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| {
            let qualified =
                name.strip_prefix(&entry.header.name).and_then(|it| it.strip_prefix('.'));
            let is_named = |it: &Argument| it.name == name || Some(&*it.name) == qualified;
            let has_it = |instance: &Instance| instance.arguments.iter().any(is_named);
            self.checked.is_none()
                && entry.instances.first().map_or(entry.obstacle.is_some(), has_it)
        })
    }

    /// The precision of the numbers in a function's result, if it is known.
    pub fn result_precision(&self, id: FunctionId) -> Option<Precision> {
        self.checked.as_ref()?.result_precision(self.instance(id).id)
    }
}
