//! The values of globals. A step of a module runs only once something needs what it binds.
//!
//! A name has the value that the last step to bind it gave it. If that value can change, every
//! later step that may change it runs too, in order. A step that cannot be lowered thus makes
//! unknown just what it may bind or change.

mod changes;
mod rehearsal;

use std::rc::Rc;

use floatproof_lang::Obstacle;
use floatproof_lang::builder::{Cell, Flow, Frontend, Left};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::rehearsal::Change;
use super::frames::{Context, Frame, Kind};
use super::steps::{Action, Outline};
use super::surroundings::Surroundings;
use super::workspace::Source;
use super::{Lowerer, Tag, Value, natives};

/// The point at which a module has been imported.
pub(super) const END: usize = usize::MAX;
const DELETED: Value = Value::Atom(Tag::Mark(0));

pub(super) struct Globals<'c> {
    /// By module and step. `None` while it is running.
    runs: FxHashMap<(usize, usize), Option<Ran<'c>>>,
    running: Vec<Running<'c>>,
    /// The module and step of each of the builder's definitions.
    definitions: FxHashMap<usize, (usize, usize)>,
    /// By module, name and the step before which it is read.
    values: FxHashMap<(usize, &'c str, usize), (Value, bool)>,
    /// The modules whose code has been looked at.
    pub touched: Vec<Rc<Source<'c>>>,
    /// Between them, they hold each of those and all that was imported with it.
    pub surroundings: Vec<Rc<Surroundings>>,
    /// The names that have been taken from a module, and whether each was mutable or a class.
    /// Of a native module, they are whole paths.
    pub taken: FxHashSet<(usize, Rc<str>, Nature)>,
    /// The modules whose `*` is being searched.
    pub searching: Vec<usize>,
}

impl<'c> Globals<'c> {
    pub fn new(entry: &Rc<Source<'c>>, surroundings: Rc<Surroundings>) -> Self {
        let (runs, running, definitions, values, taken, searching) = Default::default();
        let (touched, surroundings) = (vec![entry.clone()], vec![surroundings]);
        Self { runs, running, definitions, values, touched, surroundings, taken, searching }
    }

    pub fn is_importing(&self) -> bool {
        !self.running.is_empty()
    }

    /// How far a module has got, for the code that is being lowered.
    pub fn progress(&self, module: usize) -> usize {
        self.running.last().filter(|it| it.module == module).map_or(END, |it| it.step)
    }

    pub fn add_star(&mut self, module: Value) {
        self.running.last_mut().into_iter().for_each(|it| it.run.stars.push(module.clone()));
    }
}

type Ran<'c> = Result<Rc<Run<'c>>, Obstacle>;

struct Running<'c> {
    module: usize,
    step: usize,
    /// Unset until the step binds or deletes the name.
    variables: FxHashMap<&'c str, Cell>,
    run: Run<'c>,
}

#[derive(Default)]
struct Run<'c> {
    values: FxHashMap<&'c str, Value>,
    stars: Vec<Value>,
    /// The outcome of a test.
    holds: bool,
    /// The mutable globals that it read.
    uses: Vec<&'c str>,
    has_changed_one: bool,
}

/// How a value can change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Nature {
    Constant,
    /// Only by an assignment to one of its attributes.
    Function,
    Class,
    Mutable,
}

impl<'c> Lowerer<'c> {
    pub(super) fn global_or_builtin(&mut self, name: &'c str) -> Flow<Value> {
        let source = self.context.frame.source.clone();
        let value = match self.context.frame.kind {
            Kind::Annotation => self.in_annotation(&source, name)?,
            _ => self.global(&source, name)?,
        };
        self.or_else(value.unwrap_or(Value::Unset), |this| this.builtin(name))
    }

    /// The value of a name in a module, unless it has none.
    pub(super) fn global(&mut self, source: &Rc<Source<'c>>, name: &str) -> Flow<Option<Value>> {
        if source.outline.rebound.contains(name) {
            return Err(self.unknown(format!("the global `{name}` is assigned by a function")));
        }
        let end = self.globals.progress(source.id);
        let own = self.globals.running.last().filter(|_| end != END);
        match own.and_then(|it| it.variables.get(name)).map(|&cell| self.b.load(cell)) {
            None | Some(Value::Unset) => {}
            Some(value) => return self.resolved(value),
        }
        let outline = &source.outline;
        let key = outline.binders.get_key_value(name).or(outline.readers.get_key_value(name));
        let Some((&name, _)) = key else {
            return Ok(self.last_binding(source, name, end)?.map(|(value, _)| value));
        };
        let (value, is_mutable) = match self.globals.values.get(&(source.id, name, end)) {
            Some(known) => known.clone(),
            None => match self.settled(source, name, end)? {
                Some(found) => found,
                None => return Ok(None),
            },
        };
        self.globals.values.insert((source.id, name, end), (value.clone(), is_mutable));
        if is_mutable && !self.globals.is_importing() && outline.changed.contains(name) {
            return Err(self.unknown(format!("the global `{name}` is changed by a function")));
        }
        if let Some(running) = self.globals.running.last_mut().filter(|_| is_mutable && end != END)
        {
            running.run.uses.push(name);
        }
        Ok(Some(value))
    }

    pub(super) fn store_global(&mut self, name: &'c str, value: Value) -> Flow<()> {
        let Some(&cell) = self.globals.running.last().and_then(|it| it.variables.get(name)) else {
            return Err(self.unknown(format!("it assigns to the global `{name}`")));
        };
        self.b.store(cell, if matches!(value, Value::Unset) { DELETED } else { value });
        Ok(())
    }

    /// What the variable of a step holds, with an import followed.
    fn resolved(&mut self, value: Value) -> Flow<Option<Value>> {
        match value {
            Value::Atom(Tag::Mark(_)) => Ok(None),
            Value::Atom(Tag::Import(module, name)) => self.imported(module, &name).map(Some),
            Value::Choice(_) => {
                Err(self.unknown("the type of a global depends on the maths library"))
            }
            value => Ok(Some(value)),
        }
    }

    /// The value once all that changes it before `end` has run, and whether it is mutable.
    fn settled(
        &mut self,
        source: &Rc<Source<'c>>,
        name: &'c str,
        end: usize,
    ) -> Flow<Option<(Value, bool)>> {
        let Some((value, step)) = self.last_binding(source, name, end)? else { return Ok(None) };
        let nature = self.nature(&value)?;
        self.note_taken(source.id, name, nature);
        let ran = match nature {
            Nature::Constant => Ok(()),
            Nature::Mutable => self.run_all_changes(source, name, step, end),
            _ => self.run_plain_changes(source, name, nature, step..end),
        };
        ran.map_err(|obstacle| self.blocked(obstacle))?;
        let is_class = matches!(value, Value::Atom(Tag::Class(_)));
        Ok(Some((value, nature == Nature::Mutable && !is_class)))
    }

    fn last_binding(
        &mut self,
        source: &Rc<Source<'c>>,
        name: &str,
        end: usize,
    ) -> Flow<Option<(Value, usize)>> {
        for step in source.outline.candidates(name, end) {
            self.b.charge(1)?;
            let Some(run) = self.run_if_reached(source, step).map_err(|it| self.blocked(it))?
            else {
                continue;
            };
            let mut found = run.values.get(name).cloned();
            for star in &run.stars {
                let is_bound = source.outline.binders.get(name).is_some_and(|all| all[0] <= step);
                match self.starred(star, name, is_bound)? {
                    Some(_) if found.is_some() => {
                        return Err(self.unknown(format!("`{name}` is imported twice")));
                    }
                    value => found = found.or(value),
                }
            }
            if let Some(value) = found {
                return Ok(self.resolved(value)?.map(|value| (value, step)));
            }
        }
        Ok(None)
    }

    /// An annotation only picks inputs. So where a statement may have bound any name, it is read
    /// as a person would, and a property that cannot be lowered can still be sampled.
    fn in_annotation(&mut self, source: &Rc<Source<'c>>, name: &str) -> Flow<Option<Value>> {
        match self.beforehand(Frame::of_module(source), |this| this.global(source, name)) {
            Ok(Some(value)) => Ok(Some(value)),
            Ok(None) => self.for_type_checkers(source, name),
            Err(obstacle) if source.outline.open.is_empty() => Err(self.blocked(obstacle)),
            Err(obstacle) => {
                let value = self.for_type_checkers(source, name)?;
                if value.is_some() {
                    self.omit(format!("`{name}` may mean something else in the annotations"));
                } else if source.outline.binders.contains_key(name) || !natives::is_builtin(name) {
                    return Err(self.blocked(obstacle));
                }
                Ok(value)
            }
        }
    }

    /// What an import under `if TYPE_CHECKING:` would bind.
    fn for_type_checkers(&mut self, source: &Rc<Source<'c>>, name: &str) -> Flow<Option<Value>> {
        let step = source.outline.binders.get(name).and_then(|steps| steps.last());
        match step.and_then(|&step| self.run(source, step).ok()?.values.get(name).cloned()) {
            Some(value) => self.resolved(value),
            None => Ok(super::annotations::customary(name)),
        }
    }

    pub(super) fn blocked(&mut self, obstacle: Obstacle) -> Left {
        self.b.at(obstacle.span).unknown(obstacle.reason)
    }

    /// Lowers `body` as code at the top level of a module, before the function runs.
    pub(super) fn beforehand<X>(
        &mut self,
        frame: Frame<'c>,
        body: impl FnOnce(&mut Self) -> Flow<X>,
    ) -> Result<X, Obstacle> {
        let state = std::mem::take(&mut self.numpy);
        let outcome = self.within(Context::new(frame), |this| this.hoisted(body));
        self.numpy = state;
        outcome
    }

    fn run_if_reached(
        &mut self,
        source: &Rc<Source<'c>>,
        step: usize,
    ) -> Result<Option<Rc<Run<'c>>>, Obstacle> {
        if let Some((test, outcome)) = source.outline.steps[step].guard
            && self.run_if_reached(source, test)?.is_none_or(|test| test.holds != outcome)
        {
            return Ok(None);
        }
        self.run(source, step).map(Some)
    }

    fn run(&mut self, source: &Rc<Source<'c>>, step: usize) -> Result<Rc<Run<'c>>, Obstacle> {
        let key = (source.id, step);
        if let Some(known) = self.globals.runs.get(&key) {
            let reason = "a global is defined through a cycle of imports".into();
            return known.clone().unwrap_or(Err(Obstacle { reason, span: self.b.span }));
        }
        self.globals.runs.insert(key, None);
        let outcome = self.beforehand(Frame::of_module(source), |this| {
            this.globals.definitions.extend(this.b.definition().map(|id| (id, key)));
            let binds = source.outline.steps[step].binds.iter();
            let variables = binds.map(|&name| (name, this.variable(false))).collect();
            this.globals.running.push(Running {
                module: source.id,
                step,
                variables,
                run: Run::default(),
            });
            let holds = this.perform(&source.outline, step);
            let Running { variables, run, .. } = this.globals.running.pop().expect("this step");
            let values = variables.into_iter().map(|(name, cell)| (name, this.b.load(cell)));
            let values = values.filter(|(_, value)| !matches!(value, Value::Unset)).collect();
            Ok(Rc::new(Run {
                values,
                holds: holds?,
                has_changed_one: this.b.has_changed_a_global(),
                ..run
            }))
        });
        self.globals.runs.insert(key, Some(outcome.clone()));
        outcome
    }

    fn perform(&mut self, outline: &Outline<'c>, step: usize) -> Flow<bool> {
        let step = &outline.steps[step];
        match step.action {
            Action::Run(stmt) if step.is_wild => {
                Err(self.at(stmt).unknown("a statement may bind any global"))
            }
            Action::Run(stmt) => self.block(std::slice::from_ref(stmt)).map(|()| true),
            Action::Test(test) => {
                let value = self.expression(test)?;
                self.flag(Some(&value), false)
            }
        }
    }
}
