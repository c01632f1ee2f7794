//! One walk over a new tree, for its depth, its docstrings and functions, and the errors that
//! CPython finds only after parsing, such as a `return` outside a function.

use std::cell::OnceCell;

use floatproof_ir::{Diagnostic, Span};
use floatproof_lang::{MAX_NESTING, SourceFile};
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, InterpolatedStringElement, ModModule, Pattern, PythonVersion, Stmt};
use ruff_python_parser::Parsed;
use ruff_python_parser::semantic_errors::{
    LazyImportContext, SemanticSyntaxChecker, SemanticSyntaxContext, SemanticSyntaxError,
};
use ruff_text_size::{Ranged, TextRange};

use super::{nesting, span, syntax_error};

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Module,
    Class,
    Function { is_async: bool },
}

struct Context<'a> {
    text: &'a str,
    version: PythonVersion,
    scope: Scope,
    in_loop: bool,
    error: OnceCell<Diagnostic>,
}

struct Outline<'a> {
    context: Context<'a>,
    checker: SemanticSyntaxChecker,
    depth: usize,
    too_deep: Option<Span>,
    remarks: Vec<Span>,
    definitions: Vec<Span>,
}

/// Sets the remarks and definitions, and gives the first late error. Fails past the nesting limit.
pub(super) fn fill(
    source: &mut SourceFile,
    parsed: &Parsed<ModModule>,
    version: PythonVersion,
) -> Result<Option<Diagnostic>, Diagnostic> {
    let comments = parsed.tokens().iter().filter(|token| token.kind() == TokenKind::Comment);
    let (text, error) = (source.text.as_str(), OnceCell::new());
    let mut outline = Outline {
        context: Context { text, version, scope: Scope::Module, in_loop: false, error },
        checker: SemanticSyntaxChecker::new(),
        depth: 0,
        too_deep: None,
        remarks: comments.map(span).collect(),
        definitions: Vec::new(),
    };
    outline.visit_body(parsed.suite());
    if let Some(span) = outline.too_deep {
        return Err(nesting::too_deep(span));
    }
    outline.remarks.sort_unstable();
    let error = outline.context.error.into_inner();
    (source.remarks, source.definitions) = (outline.remarks, outline.definitions);
    Ok(error)
}

impl Outline<'_> {
    fn descend(&mut self, node: impl Ranged, walk: impl FnOnce(&mut Self)) {
        if self.depth > MAX_NESTING {
            let start = span(node).start;
            self.too_deep.get_or_insert(Span { start, end: start });
        } else if self.too_deep.is_none() {
            self.depth += 1;
            walk(self);
            self.depth -= 1;
        }
    }

    fn within(&mut self, scope: Scope, in_loop: bool, walk: impl FnOnce(&mut Self)) {
        let outer = (self.context.scope, self.context.in_loop);
        (self.context.scope, self.context.in_loop) = (scope, in_loop);
        walk(self);
        (self.context.scope, self.context.in_loop) = outer;
    }

    fn statement(&mut self, stmt: &Stmt) {
        self.checker.visit_stmt(stmt, &self.context);
        let walk = |this: &mut Self| visitor::walk_stmt(this, stmt);
        match stmt {
            Stmt::FunctionDef(function) => {
                self.definitions.push(span(function));
                self.within(Scope::Function { is_async: function.is_async }, false, walk);
            }
            Stmt::ClassDef(_) => self.within(Scope::Class, false, walk),
            Stmt::For(_) | Stmt::While(_) => self.within(self.context.scope, true, walk),
            Stmt::Expr(statement) if statement.value.is_string_literal_expr() => {
                self.remarks.push(span(statement));
            }
            _ => walk(self),
        }
    }

    fn expression(&mut self, expr: &Expr) {
        let walk = |this: &mut Self| {
            this.checker.visit_expr(expr, &this.context);
            visitor::walk_expr(this, expr);
        };
        match expr {
            Expr::Lambda(_) | Expr::Generator(_) => {
                self.within(Scope::Function { is_async: true }, false, walk);
            }
            _ => walk(self),
        }
    }
}

impl<'a> Visitor<'a> for Outline<'_> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        self.descend(stmt, |this| this.statement(stmt));
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        self.descend(expr, |this| this.expression(expr));
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        self.descend(pattern, |this| visitor::walk_pattern(this, pattern));
    }

    fn visit_interpolated_string_element(&mut self, element: &'a InterpolatedStringElement) {
        self.descend(element, |this| visitor::walk_interpolated_string_element(this, element));
    }
}

/// What would take a table of names to answer gets the answer that reports no error.
impl SemanticSyntaxContext for Context<'_> {
    fn future_annotations_or_stub(&self) -> bool {
        false
    }

    fn lazy_import_context(&self) -> Option<LazyImportContext> {
        None
    }

    fn python_version(&self) -> PythonVersion {
        self.version
    }

    fn source(&self) -> &str {
        self.text
    }

    fn global(&self, _: &str) -> Option<TextRange> {
        None
    }

    fn has_nonlocal_binding(&self, _: &str) -> bool {
        true
    }

    fn in_async_context(&self) -> bool {
        self.scope == Scope::Function { is_async: true }
    }

    fn in_await_allowed_context(&self) -> bool {
        self.in_function_scope()
    }

    fn in_yield_allowed_context(&self) -> bool {
        self.in_function_scope()
    }

    fn in_sync_comprehension(&self) -> bool {
        false
    }

    fn in_class_body_comprehension(&self) -> bool {
        false
    }

    fn in_module_scope(&self) -> bool {
        self.scope == Scope::Module
    }

    fn in_function_scope(&self) -> bool {
        matches!(self.scope, Scope::Function { .. })
    }

    fn in_generator_context(&self) -> bool {
        false
    }

    fn in_notebook(&self) -> bool {
        false
    }

    fn report_semantic_error(&self, error: SemanticSyntaxError) {
        self.error.get_or_init(|| syntax_error(span(error.range), &error));
    }

    fn in_loop_context(&self) -> bool {
        self.in_loop
    }

    fn is_bound_parameter(&self, _: &str) -> bool {
        false
    }
}
