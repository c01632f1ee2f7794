//! Where the code that is being lowered stands: its variables, and where it may jump.

use std::borrow::Cow;
use std::rc::Rc;

use floatproof_ir::Span;
use floatproof_lang::builder::{Cell, Flow};
use ruff_text_size::Ranged;
use rustc_hash::FxHashMap;

use super::names::Names;
use super::unwind::{Exit, Guards};
use super::workspace::Source;
use super::{Lowerer, Tag, Value};
use crate::project::span;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Its variables are those of the step that is running.
    Module,
    /// An annotation, which may use names that exist only for type checkers.
    Annotation,
    Class,
    Function,
    Comprehension,
}

pub(super) struct Frame<'c> {
    pub kind: Kind,
    pub source: Rc<Source<'c>>,
    /// What to add to positions. Without it, code stands where it was called.
    pub base: Option<u32>,
    pub variables: FxHashMap<&'c str, Cell>,
    /// Around a class body or a comprehension.
    pub parent: Option<Rc<Self>>,
    /// What stands before the names of the functions and classes that it defines.
    pub prefix: Rc<str>,
    /// The class whose private names it uses.
    pub class: Option<&'c str>,
    pub first_parameter: Option<&'c str>,
}

impl<'c> Frame<'c> {
    pub fn of_module(source: &Rc<Source<'c>>) -> Self {
        Self {
            kind: Kind::Module,
            source: source.clone(),
            base: source.base,
            variables: FxHashMap::default(),
            parent: None,
            prefix: "".into(),
            class: None,
            first_parameter: None,
        }
    }

    /// The variables of a class body are hidden from the scopes within it.
    pub fn find(&self, name: &str, is_within: bool) -> Option<(Cell, Kind)> {
        let is_hidden = is_within && self.kind == Kind::Class && name != "__class__";
        match self.variables.get(name).filter(|_| !is_hidden) {
            Some(&cell) => Some((cell, self.kind)),
            None => self.parent.as_ref()?.find(name, true),
        }
    }

    fn is_top_level(&self) -> bool {
        match &self.parent {
            Some(parent) => self.kind == Kind::Comprehension && parent.is_top_level(),
            None => self.kind == Kind::Module,
        }
    }
}

#[derive(Clone)]
pub(super) struct Context<'c> {
    pub frame: Rc<Frame<'c>>,
    pub guards: Guards<'c>,
    pub returns: Option<Exit<'c>>,
    pub breaks: Option<Exit<'c>>,
    pub continues: Option<Exit<'c>>,
    /// The exception that a bare `raise` raises again.
    pub handling: Option<Value>,
}

impl<'c> Context<'c> {
    pub fn new(frame: Frame<'c>) -> Self {
        let frame = Rc::new(frame);
        Self { frame, guards: None, returns: None, breaks: None, continues: None, handling: None }
    }

    /// That of other code which this runs, and whose exceptions come here.
    pub fn entering(&self, frame: Frame<'c>) -> Self {
        Self { guards: self.guards.clone(), handling: self.handling.clone(), ..Self::new(frame) }
    }
}

impl<'c> Lowerer<'c> {
    pub(super) fn within<X>(
        &mut self,
        context: Context<'c>,
        body: impl FnOnce(&mut Self) -> X,
    ) -> X {
        let (outer, span) = (std::mem::replace(&mut self.context, context), self.b.span);
        let outcome = body(self);
        (self.context, self.b.span) = (outer, span);
        outcome
    }

    /// Makes a node the source of the operations that follow.
    pub(super) fn at(&mut self, node: impl Ranged) -> &mut Self {
        if let Some(base) = self.context.frame.base {
            let Span { start, end } = span(node);
            self.b.span = Span { start: base + start, end: base + end };
        }
        self
    }

    pub(super) fn variable(&mut self, is_captured: bool) -> Cell {
        if is_captured { self.b.allocate(Value::Unset) } else { self.b.local(Value::Unset) }
    }

    /// A frame within the present one, with a variable for each name that is bound.
    pub(super) fn nested_frame(&mut self, kind: Kind, names: &Names<'c>) -> Frame<'c> {
        let outer = self.context.frame.clone();
        let variables =
            names.bound.iter().map(|&it| (it, self.variable(names.captured.contains(it))));
        Frame {
            kind,
            source: outer.source.clone(),
            variables: variables.collect(),
            parent: Some(outer.clone()),
            prefix: outer.prefix.clone(),
            ..*outer
        }
    }

    pub(super) fn load_name(&mut self, name: &'c str) -> Flow<Value> {
        let Some((cell, kind)) = self.context.frame.find(name, false) else {
            return self.global_or_builtin(name);
        };
        let value = match self.b.load(cell) {
            Value::Atom(Tag::Import(module, name)) => self.imported(module, &name)?,
            value => value,
        };
        self.or_else(value, |this| match kind {
            Kind::Class => this.global_or_builtin(name),
            _ => Err(this.raise("UnboundLocalError")),
        })
    }

    /// An unset value deletes the name.
    pub(super) fn store_name(&mut self, name: &'c str, value: Value) -> Flow<()> {
        match self.context.frame.find(name, false) {
            Some((cell, _)) => self.b.store(cell, value),
            None if self.context.frame.is_top_level() => return self.store_global(name, value),
            None => return Err(self.unknown(format!("it assigns to the global `{name}`"))),
        }
        Ok(())
    }

    pub(super) fn mangled<'n>(&self, name: &'n str) -> Cow<'n, str> {
        mangled(self.context.frame.class, name)
    }
}

/// An attribute as it is stored: `__x` in class `C` is `_C__x`.
pub(super) fn mangled<'n>(class: Option<&str>, name: &'n str) -> Cow<'n, str> {
    match class.map(|class| class.trim_start_matches('_')) {
        Some(class) if name.starts_with("__") && !name.ends_with("__") && !class.is_empty() => {
            format!("_{class}{name}").into()
        }
        _ => name.into(),
    }
}
