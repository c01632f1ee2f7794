//! Shapes and precisions, checked without running anything: an abstract interpreter over the
//! syntax tree, with symbolic sizes. It says nothing of what it does not know.

mod annotation;
mod array;
mod builtins;
mod calls;
mod classes;
mod dim;
mod expressions;
mod flow;
mod functions;
mod modules;
mod names;
mod numpy;
mod reports;
mod rules;
mod statements;
mod subscripts;
mod value;

use std::path::Path;
use std::rc::Rc;

use floatproof_ir::Diagnostic;
use ruff_python_ast::name::Name;
use rustc_hash::FxHashMap;

use crate::{Project, Version};
use annotation::{Bindings, Type};
use classes::Class;
use flow::Jumps;
use functions::Function;
use modules::{Module, Shelf};
use names::Names;
use reports::Report;
use rules::Rules;
use value::Value;

/// The steps that a file may take, which keeps the time linear in its size.
const BASE_FUEL: usize = 1_000_000;
const FUEL_PER_BYTE: usize = 8;

/// The position of the file being checked among the modules.
const ROOT: usize = 0;

type Locals = FxHashMap<Name, Value>;

struct Checker<'a> {
    project: &'a Project,
    shelf: &'a Shelf,
    modules: Vec<Module<'a>>,
    functions: Vec<Function<'a>>,
    classes: Vec<Class<'a>>,
    /// The position of each function and class, by its module and offset.
    definitions: FxHashMap<(usize, u32), usize>,
    /// The functions still to check, each with the variables around it.
    pending: Vec<(usize, Locals)>,
    frame: Frame,
    rules: Rules,
    reports: Vec<Report>,
    scopes: u32,
    fuel: usize,
    /// How many calls, imports and aliases are being followed.
    depth: usize,
    /// How many conditions that may go either way lead to here.
    doubt: usize,
    /// Whether the code here is expected to raise.
    caught: bool,
}

/// One run through the body of a module or function.
#[derive(Default)]
struct Frame {
    module: usize,
    is_function: bool,
    names: Rc<Names>,
    /// `None` where no run can get to.
    locals: Option<Locals>,
    /// The sizes of the axes that its parameters name.
    bindings: Bindings,
    /// The annotation that each `return` is held to.
    promised: Option<Type>,
    returned: Option<Value>,
    loops: Vec<Jumps>,
    /// How many `return`, `break` and `continue` statements were passed.
    jumps: usize,
}

/// Whether a name is among some that are separated by spaces.
fn is_among(name: &str, names: &str) -> bool {
    names.contains(name) && names.split(' ').any(|known| known == name)
}

impl Project {
    /// In source order, with spans that count from the start of the file. A file that cannot be
    /// imported has none: loading it gives the reason. Needs [`floatproof_ir::STACK_BYTES`] of stack.
    pub fn check_shapes(&self, path: &Path) -> Vec<Diagnostic> {
        let Some(file) = self.parse(path, &[]).ok().filter(|file| file.diagnostics.is_empty())
        else {
            return Vec::new();
        };
        let shelf = Shelf::default();
        let mut checker = Checker::new(self, &shelf, file.source.text.len());
        checker.load(file);
        while let Some((function, around)) = checker.pending.pop() {
            checker.check_function(function, around);
        }
        checker.diagnostics()
    }
}

impl<'a> Checker<'a> {
    fn new(project: &'a Project, shelf: &'a Shelf, bytes: usize) -> Self {
        let promotes_by_value =
            project.environment().numpy.is_some_and(|numpy| numpy < Version(2, 0));
        Self {
            project,
            shelf,
            modules: Vec::new(),
            functions: Vec::new(),
            classes: Vec::new(),
            definitions: FxHashMap::default(),
            pending: Vec::new(),
            frame: Frame::default(),
            rules: Rules { promotes_by_value, ..Rules::default() },
            reports: Vec::new(),
            scopes: 0,
            fuel: BASE_FUEL + FUEL_PER_BYTE * bytes,
            depth: 0,
            doubt: 0,
            caught: false,
        }
    }

    fn new_scope(&mut self) -> u32 {
        self.scopes += 1;
        self.scopes
    }

    fn spend(&mut self, steps: usize) {
        self.fuel = self.fuel.saturating_sub(steps);
    }

    /// Does `work` in another frame, and gives that frame back.
    fn enter<T>(&mut self, frame: Frame, work: impl FnOnce(&mut Self) -> T) -> (T, Frame) {
        let (outer, doubt) = (std::mem::replace(&mut self.frame, frame), self.doubt);
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        self.doubt = doubt;
        (result, std::mem::replace(&mut self.frame, outer))
    }
}

#[cfg(test)]
mod tests;
