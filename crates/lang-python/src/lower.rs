//! Lowers Python functions by interpreting them over the shared builder's values.
//!
//! Whatever has a meaning or an effect that is not modelled ends its path as unknown.

mod annotations;
mod arguments;
mod assign;
mod attributes;
mod builtins;
mod calls;
mod classes;
mod comparisons;
mod comprehensions;
mod definitions;
mod entries;
mod enums;
mod examples;
mod exceptions;
mod expressions;
mod footprint;
mod format;
mod frames;
mod functions;
mod globals;
mod guesses;
mod imports;
mod inert;
mod inputs;
mod iteration;
mod lists;
mod managers;
mod mappings;
mod names;
mod natives;
mod numbers;
mod numpy;
mod operators;
mod parameters;
mod patterns;
mod planting;
mod records;
mod results;
mod sequences;
mod services;
mod sharing;
mod statements;
mod steps;
mod strings;
mod surroundings;
mod tag;
mod types;
mod unwind;
mod workspace;

use std::rc::Rc;

use floatproof_lang::builder::{self, Builder, Flow, Frontend};

use self::arguments::Arguments;
use self::classes::Class;
pub(crate) use self::footprint::Footprint;
use self::frames::{Context, Frame};
use self::globals::Globals;
use self::guesses::Guesses;
use self::inputs::Sizes;
use self::sharing::Sharing;
use self::tag::Tag;
use self::workspace::{Source, Workspace};

type Value = builder::Value<Tag>;

/// What a part of the model gives for an operation: `None` if the operation is not its own.
type Hook = Flow<Option<Value>>;

/// What takes the items of an iterable, one by one.
type Sink<'a, 'c> = dyn FnMut(&mut Lowerer<'c>, Value) -> Flow<()> + 'a;

/// The lowering of one instance of one function.
pub(crate) struct Lowerer<'c> {
    b: Builder<'c, Tag>,
    workspace: Rc<Workspace<'c>>,
    /// That of the entry.
    name: String,
    context: Context<'c>,
    numpy: numpy::State,
    globals: Globals<'c>,
    /// They are made only while a module is imported, so each is valid on every path.
    classes: Vec<Class<'c>>,
    guesses: Guesses,
    sizes: Sizes,
    sharing: Sharing,
    assumptions: Vec<String>,
    /// Clauses on the inputs that the instances leave out.
    omissions: Vec<String>,
}

impl<'c> Lowerer<'c> {
    fn new(
        source: &Rc<Source<'c>>,
        workspace: &Rc<Workspace<'c>>,
        name: &str,
        guesses: Guesses,
        sizes: Sizes,
    ) -> Self {
        let mut b = Builder::new(workspace.request.cancel).following(workspace.request.plan);
        b.seal_globals();
        Self {
            b,
            workspace: workspace.clone(),
            name: name.into(),
            context: Context::new(Frame::of_module(source)),
            numpy: numpy::State::default(),
            globals: Globals::new(source, workspace.surroundings(workspace.entry)),
            classes: Vec::new(),
            guesses,
            sizes,
            sharing: Sharing::default(),
            assumptions: Vec::new(),
            omissions: Vec::new(),
        }
    }
}

impl<'c> Frontend<'c> for Lowerer<'c> {
    type Tag = Tag;

    fn builder(&mut self) -> &mut Builder<'c, Tag> {
        &mut self.b
    }
}
