//! Lowers Python functions by interpreting them over the shared builder's values.
#![allow(dead_code, unused_variables)]

mod arguments;
mod numbers;
mod numpy;
mod services;
mod tag;

use std::path::Path;

use floatproof_lang::builder::{self, Builder, Flow, Frontend};
use floatproof_lang::{Module, Request};

use self::arguments::Arguments;
use self::tag::Tag;
use crate::Project;

type Value = builder::Value<Tag>;

/// What a part of the model gives for an operation: `None` if the operation is not its own.
type Hook = Flow<Option<Value>>;

/// The lowering of one instance of one function.
pub(crate) struct Lowerer<'c> {
    b: Builder<'c, Tag>,
    project: &'c Project,
    numpy: numpy::State,
}

impl<'c> Frontend<'c> for Lowerer<'c> {
    type Tag = Tag;

    fn builder(&mut self) -> &mut Builder<'c, Tag> {
        &mut self.b
    }
}

impl Project {
    /// Lists the functions of a file, and lowers the wanted ones.
    pub fn load(&self, path: &Path, request: &Request<'_>) -> Module {
        Module::default()
    }
}
