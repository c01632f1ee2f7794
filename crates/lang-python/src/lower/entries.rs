//! From a file to its module: each wanted function is lowered at each of its sizes.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use floatproof_ir::Program;
use floatproof_lang::builder::{Flow, Frontend};
use floatproof_lang::{Argument, Coverage, Entry, Instance, Module, Obstacle, Request};

use super::definitions::{Access, Definition, definitions};
use super::examples::Examples;
use super::frames::Frame;
use super::functions::Syntax;
use super::guesses::{Guess, Guesses};
use super::inputs::{LENGTHS, Sizes};
use super::parameters::Kinds;
use super::workspace::{Shelves, Source, Workspace};
use super::{Arguments, Lowerer, Tag, Value, tag};
use crate::{Project, Version};

/// How often lowering starts again with better guesses.
const MAX_ATTEMPTS: usize = 16;
/// Past this many steps in all, a function gets no further instance and no better guess.
const ENOUGH_STEPS: usize = 400_000;
const AS_IMPORTED: &str = "Modules are as they are just after they are imported.";

impl Project {
    /// Lists the functions of a file, and lowers the wanted ones.
    ///
    /// It needs [`floatproof_ir::STACK_BYTES`] of stack.
    pub fn load(&self, path: &Path, request: &Request<'_>) -> Module {
        let file = match self.parse(path, request.overlays) {
            Ok(file) => file,
            Err(error) => return Module { diagnostics: vec![error], ..Module::default() },
        };
        let shelves = Shelves::default();
        let workspace = Rc::new(Workspace::new(self, request, &file, &shelves));
        let loader = Loader { source: workspace.start(), workspace, examples: OnceCell::new() };
        let mut program = Program::default();
        let all = if file.diagnostics.is_empty() {
            definitions(&loader.source.outline)
        } else {
            Vec::new()
        };
        let entries = all.iter().map(|definition| loader.entry(definition, &mut program)).collect();
        Module {
            sources: loader.workspace.sources.take(),
            program,
            entries,
            diagnostics: file.diagnostics.clone(),
        }
    }
}

struct Loader<'c> {
    workspace: Rc<Workspace<'c>>,
    source: Rc<Source<'c>>,
    examples: OnceCell<Examples<'c>>,
}

/// An instance that is lowered, and not yet in the program.
struct Draft<'c> {
    lower: Lowerer<'c>,
    arguments: Vec<Argument>,
    outcome: Flow<Value>,
}

impl<'c> Loader<'c> {
    fn entry(&self, definition: &Definition<'c>, program: &mut Program) -> Entry {
        let mut entry = Entry::new(definition.header.clone());
        if (self.workspace.request.wanted)(&entry.header) {
            match self.drafts(definition) {
                Ok(drafts) => self.finish(drafts, &mut entry, program),
                Err(obstacle) => entry.obstacle = Some(obstacle),
            }
        }
        entry
    }

    fn drafts(&self, definition: &Definition<'c>) -> Result<Vec<Draft<'c>>, Obstacle> {
        let (mut known, mut attempts) = (self.first_guesses(definition), 1);
        // An empty input is in a property's domain, but is seldom meant for another function.
        let first = usize::from(!definition.header.is_property);
        let (mut drafts, mut round) = (Vec::<Draft<'c>>::new(), first);
        let mut spent = 0;
        while round < LENGTHS.len() {
            let (name, guesses) = (&definition.header.name, Guesses::new(known.clone()));
            let draft =
                Lowerer::new(&self.source, &self.workspace, name, guesses, Sizes::new(round))
                    .draft(definition)?;
            let Lowerer { guesses, sizes, .. } = &draft.lower;
            spent += draft.lower.b.work();
            if guesses.has_changed
                && attempts < MAX_ATTEMPTS
                && (attempts < 3 || spent < ENOUGH_STEPS)
            {
                (known, attempts, round) = (guesses.known.clone(), attempts + 1, first);
                drafts.clear();
                continue;
            }
            round = if sizes.chosen.is_empty() || spent >= ENOUGH_STEPS {
                LENGTHS.len()
            } else {
                round + 1
            };
            let is_general = definition.header.is_property
                && sizes.chosen.iter().all(|(_, length)| *length == 1)
                && draft.lower.numpy.is_elementwise();
            if drafts.iter().all(|other| other.layouts().ne(draft.layouts())) {
                drafts.push(draft);
            }
            if is_general {
                return Ok(drafts);
            }
        }
        for Draft { lower, .. } in drafts.iter_mut().filter(|it| !it.lower.sizes.chosen.is_empty())
        {
            lower.omit("other lengths were not checked".into());
        }
        Ok(drafts)
    }

    fn first_guesses(&self, definition: &Definition<'c>) -> BTreeMap<String, Guess> {
        let [name] = definition.path[..] else { return BTreeMap::new() };
        let bare =
            definition.syntax.named().enumerate().filter(|(_, it)| it.annotation().is_none());
        let guess = |(position, parameter): (usize, &ruff_python_ast::ParameterWithDefault)| {
            let examples = self.examples.get_or_init(|| Examples::new(&self.workspace));
            Some((parameter.name().to_string(), examples.guess(name, position, parameter.name())?))
        };
        bare.filter_map(guess).collect()
    }

    fn finish(&self, drafts: Vec<Draft<'c>>, entry: &mut Entry, program: &mut Program) {
        let Version(major, minor) = self.workspace.project.environment().python;
        entry.assumptions =
            vec![format!("The code runs in CPython {major}.{minor}."), AS_IMPORTED.into()];
        let mut omissions = Vec::new();
        for Draft { mut lower, arguments, outcome } in drafts {
            let finished =
                lower.finish(&entry.header, outcome, self.workspace.request.results, program);
            entry.instances.push(Instance {
                id: finished.id,
                label: lower.sizes.label(),
                arguments,
                result: finished.result,
            });
            entry.obstacle = entry.obstacle.take().or(finished.obstacle);
            entry.guesses = lower.guesses.sentences();
            add_new(&mut entry.assumptions, lower.assumptions);
            add_new(&mut omissions, lower.omissions);
        }
        if !omissions.is_empty() {
            entry.coverage = Coverage::Partial(omissions.join(", and "));
        }
    }
}

fn add_new(all: &mut Vec<String>, mut more: Vec<String>) {
    more.retain(|sentence| !all.contains(sentence));
    all.append(&mut more);
}

impl Draft<'_> {
    fn layouts(&self) -> impl Iterator<Item = &floatproof_lang::Layout> {
        self.arguments.iter().map(|argument| &argument.layout)
    }
}

impl<'c> Lowerer<'c> {
    /// It fails if no input can be made.
    fn draft(mut self, definition: &Definition<'c>) -> Result<Draft<'c>, Obstacle> {
        let span = definition.header.span;
        self.b.span = span;
        let kinds = self.entry_kinds(definition)?;
        let (mut arguments, mut values) = (Vec::new(), Vec::new());
        for (name, kind) in &kinds {
            let parameter = definition.syntax.named().find(|it| **name == *it.name().as_str());
            self.b.span = parameter.map_or(span, |it| crate::project::span(it.name()));
            let Ok((value, layout)) = self.declare(kind, name) else {
                let reason = format!("no input can be made for `{name}`");
                let finished = self.finish(
                    &definition.header,
                    Ok(Value::Unset),
                    floatproof_lang::Results::Numbers,
                    &mut Program::default(),
                );
                return Err(finished.obstacle.unwrap_or(Obstacle { reason, span }));
            };
            arguments.push(Argument { name: name.to_string(), layout });
            values.push((name.clone(), value));
        }
        self.b.span = span;
        let outcome = self.invoke(definition, values).and_then(|result| self.plain(&result, 0));
        if let Some(name) = self.patched_name().map(str::to_owned) {
            self.b.at(span).disown(format!("`{name}` may be changed by another module"));
        } else if let Some(name) = self.stale_name() {
            self.b.at(span).disown(format!("`{name}` is changed indirectly during an import"));
        }
        self.trust_unread_packages();
        self.trust_separate_arguments();
        Ok(Draft { lower: self, arguments, outcome })
    }

    /// What the names before the last of a path lead to, or all of them.
    fn follow(&mut self, path: &[&'c str]) -> Flow<Value> {
        let (first, rest) = path.split_first().expect("a name");
        rest.iter().try_fold(self.load_name(first)?, |owner, name| self.attribute(&owner, name))
    }

    fn entry_kinds(&mut self, definition: &Definition<'c>) -> Result<Kinds, Obstacle> {
        let Definition { header, path, syntax, access } = definition;
        let source = self.context.frame.source.clone();
        let refusal = |reason: &str| Err(Obstacle { reason: reason.into(), span: header.span });
        if matches!(syntax, Syntax::Def(def) if def.is_async) {
            return refusal("asynchronous code is not modelled");
        }
        let mut kinds = Vec::new();
        if matches!(access, Access::Method | Access::Property) {
            let Some(receiver) = syntax.named().next().map(|it| it.name().as_str()) else {
                return refusal("the method takes no `self`");
            };
            let kind = self.beforehand(Frame::of_module(&source), |this| {
                let class = this.follow(&path[..path.len() - 1])?;
                this.kind_of(&class, receiver)
            });
            kinds.push((receiver.into(), kind?));
        }
        kinds.extend(self.parameter_kinds(
            &source,
            *syntax,
            usize::from(*access != Access::Function),
            "",
        )?);
        Ok(kinds)
    }

    fn invoke(
        &mut self,
        definition: &Definition<'c>,
        mut values: Vec<(Rc<str>, Value)>,
    ) -> Flow<Value> {
        let Definition { path, syntax, access, .. } = definition;
        for (_, value) in &mut values {
            *value = self.construct(value)?;
            self.watch_argument(value);
        }
        let (start, given) = (self.b.start(), values.clone());
        let (name, classes) = path.split_last().expect("a name");
        let callee = match access {
            Access::Function | Access::ClassMethod => self.follow(path)?,
            Access::Constructor => self.follow(classes)?,
            Access::Method | Access::Property => {
                let name = super::frames::mangled(classes.last().copied(), name);
                self.attribute(&values.remove(0).1, &name)?
            }
        };
        if *access == Access::Property {
            return Ok(callee);
        }
        // A decorator's wrapper may take `*args` alone, so arguments go by position while they can.
        let positional =
            syntax.parameters().into_iter().flat_map(|it| it.posonlyargs.iter().chain(&it.args));
        let names = positional.skip(usize::from(*access != Access::Function));
        let count = names
            .zip(&values)
            .take_while(|(parameter, (name, _))| **name == *parameter.name().as_str())
            .count();
        let keywords = values.split_off(count);
        let result = self.call_value(
            &callee,
            Arguments {
                positional: values.into_iter().map(|(_, value)| value).collect(),
                keywords,
            },
        )?;
        if !definition.header.is_property {
            // To tell a mutant from its original, what it leaves in its arguments counts too.
            let shows_changes = self.b.has_plan() && self.b.has_changed_since(start);
            let objects = given.into_iter().filter(|(_, value)| value.term().is_none());
            let all = [("return".into(), result.clone())].into_iter().chain(objects);
            return Ok(if shows_changes { tag::fields("results", all) } else { result });
        }
        self.split(&result, |this, result| match result {
            Value::Scalar(..) | Value::Atom(Tag::None) => Ok(result.clone()),
            Value::Record(Tag::Tuple, _)
            | Value::Reference(Tag::List, _)
            | Value::Atom(Tag::Str(_) | Tag::Text) => Ok(tag::none()),
            _ => Err(this.unmodelled_on("a property that returns", result)),
        })
    }
}
