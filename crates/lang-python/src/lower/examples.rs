//! What the calls in a file, and those in its doctests, show of the types of parameters.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use rustc_hash::FxHashMap;

use super::guesses::Guess;
use super::names::chain;
use super::workspace::Workspace;

/// The calls that give a function something other than a number, by the function's own name.
pub(super) struct Examples<'c>(FxHashMap<&'c str, Vec<Example<'c>>>);

struct Example<'c> {
    arguments: &'c ast::Arguments,
    /// Those of the function that makes the call.
    around: Option<&'c ast::Parameters>,
}

struct Finder<'a, 'c> {
    workspace: &'a Workspace<'c>,
    examples: Examples<'c>,
    around: Option<&'c ast::Parameters>,
}

impl<'c> Examples<'c> {
    pub fn new(workspace: &Workspace<'c>) -> Self {
        let mut finder = Finder { workspace, examples: Self(FxHashMap::default()), around: None };
        finder.visit_body(&workspace.entry.body);
        finder.examples
    }

    /// A guess from the first call that shows one. A whole number shows nothing, as people write
    /// one for a float.
    pub fn guess(&self, function: &str, position: usize, parameter: &str) -> Option<Guess> {
        let argument = |it: &Example<'c>| {
            shown_by(it.arguments.find_argument_value(parameter, position)?, it.around)
        };
        let mut all = self.0.get(function)?.iter().filter_map(argument);
        match all.next()? {
            Guess::Options(mut options) => {
                for more in all
                    .filter_map(|it| if let Guess::Options(more) = it { Some(more) } else { None })
                {
                    options.extend(
                        more.into_iter().filter(|it| !options.contains(it)).collect::<Vec<_>>(),
                    );
                }
                Some(Guess::Options(options))
            }
            first => Some(first),
        }
    }
}

fn shown_by(argument: &Expr, around: Option<&ast::Parameters>) -> Option<Guess> {
    match argument {
        Expr::StringLiteral(text) => Some(Guess::Options(vec![text.value.to_str().into()])),
        Expr::BooleanLiteral(_) => Some(Guess::Bool),
        Expr::List(_) | Expr::ListComp(_) => Some(Guess::List(1)),
        Expr::Tuple(items) => Some(Guess::Tuple(items.len())),
        Expr::Call(call) => {
            matches!(chain(&call.func)?, ("np" | "numpy", path) if path == ["array"])
                .then_some(Guess::Array)
        }
        Expr::Name(name) => match chain(around?.find(&name.id)?.annotation()?)?.0 {
            "int" => Some(Guess::Int),
            "bool" => Some(Guess::Bool),
            "list" => Some(Guess::List(1)),
            _ => None,
        },
        _ => None,
    }
}

impl<'c> Visitor<'c> for Finder<'_, 'c> {
    fn visit_stmt(&mut self, stmt: &'c Stmt) {
        let outer = self.around;
        match stmt {
            Stmt::FunctionDef(def) => self.around = Some(&def.parameters),
            Stmt::Expr(it) if let Expr::StringLiteral(text) = &*it.value => {
                for line in text
                    .value
                    .to_str()
                    .lines()
                    .filter_map(|line| line.trim_start().strip_prefix(">>> "))
                {
                    let value = line
                        .split_once(" = ")
                        .filter(|(name, _)| !name.contains('('))
                        .map_or(line, |(_, value)| value);
                    self.workspace
                        .fragment(value)
                        .into_iter()
                        .for_each(|expr| self.visit_expr(expr));
                }
            }
            _ => {}
        }
        visitor::walk_stmt(self, stmt);
        self.around = outer;
    }

    fn visit_expr(&mut self, expr: &'c Expr) {
        if let Expr::Call(ast::ExprCall { func, arguments, .. }) = expr
            && let Expr::Name(name) = &**func
        {
            let mut values =
                arguments.args.iter().chain(arguments.keywords.iter().map(|it| &it.value));
            if values.any(|value| shown_by(value, self.around).is_some()) {
                self.examples
                    .0
                    .entry(&name.id)
                    .or_default()
                    .push(Example { arguments, around: self.around });
            }
        }
        visitor::walk_expr(self, expr);
    }
}
