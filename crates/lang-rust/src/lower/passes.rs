//! From a file to its module: each wanted function is lowered until its types are known.

use floatproof_ir::{Program, Span};
use floatproof_lang::builder::{Builder, Flow, Frontend, LENGTHS};
use floatproof_lang::{self as lang, Coverage, Entry, Instance, Module, Request, Results, Sources};

use super::annotations::bounds;
use super::calls::Argument;
use super::candidates::is_derived;
use super::entries::{Listed, entries};
use super::inputs::Inputs;
use super::places::Spot;
use super::{Frame, Lowerer, Scope, Shared, Tag, Value};
use crate::address;
use crate::index::Index;
use crate::items::{Function, Owner};
use crate::text::{File, shown};
use crate::types::{Shape, Type};

const MAX_PASSES: usize = 40;
const AS_IN_TESTS: &str =
    "Overflow checks and `debug_assert!` are on, as in a test build for this machine.";

pub fn lower(
    index: &Index,
    file: &'static File,
    sources: Sources,
    request: &Request<'_>,
) -> Module {
    let (spans, types, doubts, assumptions, open_condition) = Default::default();
    let mut shared = Shared {
        sources,
        bases: [(address(file), 0)].into_iter().collect(),
        spans,
        types,
        doubts,
        assumptions,
        open_condition,
    };
    let mut module = Module::default();
    // Code that is not read may have an `f32` in its interface.
    let has_single = index.files.borrow().values().any(|it| {
        !it.is_standard()
            && (it.configuration().unread.has_code || it.file.source.text.contains("f32"))
    });
    let open = index.roots.borrow().iter().find_map(|it| it.open_condition.get());
    for listed in entries(index, file) {
        module
            .diagnostics
            .extend(listed.function.block().and_then(|it| it.as_ref().err().cloned()));
        let mut entry = Entry::new(listed.header.clone());
        if (request.wanted)(&entry.header) {
            // What was learnt of a function's types serves every entry that calls it.
            (shared.types.is_settled, shared.types.conflict, shared.assumptions) =
                Default::default();
            let mut passes =
                Passes { index, request, listed: &listed, shared: &mut shared, has_single };
            entry = passes.settle(entry, &mut module.program);
            if let Some(condition) = shared.open_condition.take().or(open.cloned()) {
                let doubt = format!("it is not known whether the build sets `{condition}`");
                entry.coverage = Coverage::Partial(doubt);
            }
        }
        module.entries.push(entry);
    }
    Module { sources: shared.sources, ..module }
}

struct Passes<'a> {
    index: &'a Index,
    request: &'a Request<'a>,
    listed: &'a Listed,
    shared: &'a mut Shared,
    has_single: bool,
}

impl Passes<'_> {
    fn settle(&mut self, blank: Entry, program: &mut Program) -> Entry {
        let kept = program.functions.len();
        for count in 0.. {
            let mut entry = blank.clone();
            self.shared.types.is_settled |= count >= MAX_PASSES;
            self.shared.types.has_guessed = false;
            self.shared.doubts.cut.clear();
            self.pass(&mut entry, program);
            let Shared { types, doubts, assumptions, .. } = &mut *self.shared;
            if types.is_settled || !types.has_guessed {
                entry.assumptions =
                    [AS_IN_TESTS].iter().chain(&*assumptions).map(ToString::to_string).collect();
                return entry;
            }
            program.functions.truncate(kept);
            if !types.has_progressed() {
                let skipped = doubts.skipped(types);
                types.settle(self.has_single, &skipped);
            }
        }
        unreachable!("the last pass is settled")
    }

    /// Lowers the function at each length of its slices.
    fn pass(&mut self, entry: &mut Entry, program: &mut Program) {
        let Listed { header, function, .. } = self.listed;
        // An empty input is in a property's domain, but is seldom meant for another function.
        for length in header.is_property.then_some(0).into_iter().chain(LENGTHS) {
            let frame = Frame::at(function.home, Vec::new(), Some(0));
            let b = Builder::new(self.request.cancel).following(self.request.plan);
            let scope = Scope::new(frame.into());
            let mut lower = Lowerer {
                b,
                index: self.index,
                shared: self.shared,
                scope,
                constants: Default::default(),
                depth: 0,
            };
            let (mut inputs, mut arguments) = (Inputs::new(length, self.request.lengths), None);
            lower.b.span = header.span;
            let outcome =
                lower.enter(self.listed, self.request.results, &mut inputs, &mut arguments);
            if let Some([a, b]) = lower.shared.types.conflict.clone() {
                lower.b.disown(format!(
                    "it seems to mix `{a}` with `{b}`; write out the types of its literals"
                ));
            }
            if !lower.shared.types.has_guessed || lower.shared.types.is_settled {
                let finished = lower.finish(header, outcome, self.request.results, program);
                entry.obstacle = entry.obstacle.take().or(finished.obstacle);
                let label = if inputs.has_length { format!("n = {length}") } else { String::new() };
                match arguments {
                    Some(arguments) => entry.instances.push(Instance {
                        id: finished.id,
                        label,
                        arguments,
                        result: finished.result,
                    }),
                    None => drop(program.functions.pop()),
                }
            }
            let generics = function
                .generics()
                .flat_map(|it| it.type_params())
                .map(|it| format!("`{}` is taken to be `f64`.", it.ident));
            let private = inputs
                .private
                .iter()
                .map(|it| format!("The private fields of `{it}` are taken to hold any values."));
            entry.guesses = generics.chain(private).collect();
            if !inputs.has_length {
                break;
            }
            entry.coverage = Coverage::Partial("other lengths were not checked".into());
            if !self.request.lengths.is_empty() {
                break;
            }
        }
    }
}

impl Lowerer<'_> {
    /// Calls a function on new inputs. `arguments` is set if they could be made.
    fn enter(
        &mut self,
        listed: &Listed,
        results: Results,
        inputs: &mut Inputs,
        arguments: &mut Option<Vec<lang::Argument>>,
    ) -> Flow<Value> {
        let (function, frame) = (listed.function, self.entry_frame(listed.function)?);
        let (mut values, mut layouts) = (Vec::new(), Vec::new());
        for (position, (input, syntax)) in function
            .signature()
            .iter()
            .flat_map(|it| &it.inputs)
            .zip(function.parameters())
            .enumerate()
        {
            let (name, span) = match input {
                syn::FnArg::Receiver(it) => {
                    ("self".into(), function.home.locate(it.self_token.span))
                }
                syn::FnArg::Typed(it) if let syn::Pat::Ident(it) = &*it.pat => {
                    (it.ident.to_string(), function.home.locate(it.ident.span()))
                }
                syn::FnArg::Typed(_) => (format!("_{position}"), listed.header.span),
            };
            self.b.span = if span == Span::default() { listed.header.span } else { span };
            let of = self.type_in(&frame, syntax);
            let of = self.head(&of);
            let (value, layout) = self.input(
                &name,
                &if of.is_reference() { of.part(0) } else { of.clone() },
                inputs,
            )?;
            values.push(if of.is_reference() {
                self.borrow(&Spot::Temporary(value), of.shape() == Some(Shape::Mutable))?
            } else {
                value
            });
            layouts.push(lang::Argument { name, layout });
        }
        (*arguments, self.b.span) = (Some(layouts), listed.header.span);
        let result =
            self.invoke(frame, values.iter().cloned().map(Argument::Given).collect(), &Type::Any)?;
        if listed.header.is_property {
            return self.split(&result, |this, it| match it.tag() {
                Some(Tag::Data(of, 1)) if of.is_standard("Result") => {
                    Err(this.b.fail(floatproof_ir::FailureKind::Raised("Err".into())))
                }
                _ => Ok(it.clone()),
            });
        }
        values.retain(|it| matches!(it.tag(), Some(Tag::Mutable(..))));
        let shows_changes =
            !values.is_empty() && (results == Results::Whole || function.result().is_none());
        self.plain(&if shows_changes {
            Value::record(Tag::Tuple, [result].into_iter().chain(values))
        } else {
            result
        })
    }

    /// With `f64` for each type parameter.
    fn entry_frame(&mut self, function: &'static Function) -> Flow<Frame> {
        let owner = match function.owner {
            Owner::Module => None,
            Owner::Implementation(it) => Some((it, &Type::Any)),
            Owner::Trait(_) => {
                return Err(self.b.unknown("a default method is checked where it is called"));
            }
        };
        let (frame, double) = (self.instance(function, owner, &[], 0), Type::Float(64));
        if let Some(it) = function.generics().flat_map(|it| it.const_params()).next() {
            return Err(self.b.unknown(format!("no value can be chosen for `{}`", it.ident)));
        }
        for name in
            function.generics().flat_map(|it| it.type_params()).map(|it| it.ident.to_string())
        {
            for bound in function.generics().flat_map(|it| bounds(it, &name)) {
                let found = self.index.find_trait(function.home.module, bound);
                let holds =
                    is_derived(bound) || found.is_some_and(|it| self.implements(&double, it, 0));
                if !holds || self.callable_bound(&frame, bound).is_some() {
                    return Err(self
                        .b
                        .unknown(format!("no type can be chosen for `{name}: {}`", shown(bound))));
                }
            }
            self.unify(&frame.generic(&name).unwrap_or(Type::Any), &double);
        }
        Ok(frame)
    }
}
