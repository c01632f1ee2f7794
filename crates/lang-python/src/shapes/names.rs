//! Which variables a piece of code binds and reads.

use ruff_python_ast::name::Name;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, ExceptHandler, Expr, Pattern, Stmt};
use rustc_hash::{FxHashMap, FxHashSet};

/// What nested functions bind and read counts too.
#[derive(Default)]
pub(super) struct Names {
    pub bound: FxHashSet<Name>,
    /// Declared `global` or `nonlocal`, so that any call may change them.
    pub volatile: FxHashSet<Name>,
    pub reads: FxHashMap<Name, usize>,
    pub yields: bool,
    /// How many nodes it has.
    pub size: usize,
    skips_expressions: bool,
}

impl Names {
    pub fn of(walk: impl FnOnce(&mut Self)) -> Self {
        let mut names = Self::default();
        walk(&mut names);
        names
    }

    /// Only `volatile` is complete.
    pub fn of_module(body: &[Stmt]) -> Self {
        Self::of(|names| {
            names.skips_expressions = true;
            names.visit_body(body);
        })
    }

    fn bind<'a>(&mut self, names: impl IntoIterator<Item = &'a ast::Identifier>) {
        self.bound.extend(names.into_iter().map(|name| name.id.clone()));
    }
}

/// The variable that an import sets.
pub(super) fn imported_name(alias: &ast::Alias) -> Name {
    let name = alias.asname.as_ref().unwrap_or(&alias.name);
    Name::new(name.split('.').next().unwrap_or_default())
}

impl<'a> Visitor<'a> for Names {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        self.size += 1;
        match stmt {
            Stmt::FunctionDef(ast::StmtFunctionDef { name, .. })
            | Stmt::ClassDef(ast::StmtClassDef { name, .. }) => self.bind([name]),
            Stmt::Global(ast::StmtGlobal { names, .. })
            | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                self.volatile.extend(names.iter().map(|name| name.id.clone()));
            }
            _ => {}
        }
        visitor::walk_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        if self.skips_expressions {
            return;
        }
        self.size += 1;
        match expr {
            Expr::Name(name) if name.ctx.is_load() => {
                *self.reads.entry(name.id.clone()).or_default() += 1
            }
            Expr::Name(name) => drop(self.bound.insert(name.id.clone())),
            Expr::Yield(_) | Expr::YieldFrom(_) => self.yields = true,
            _ => {}
        }
        visitor::walk_expr(self, expr);
    }

    fn visit_alias(&mut self, alias: &'a ast::Alias) {
        self.bound.insert(imported_name(alias));
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        self.bind(&clause.name);
        visitor::walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        if let Pattern::MatchAs(ast::PatternMatchAs { name, .. })
        | Pattern::MatchStar(ast::PatternMatchStar { name, .. })
        | Pattern::MatchMapping(ast::PatternMatchMapping { rest: name, .. }) = pattern
        {
            self.bind(name);
        }
        visitor::walk_pattern(self, pattern);
    }
}
