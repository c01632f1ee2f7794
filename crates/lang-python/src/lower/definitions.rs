//! The functions that a file offers: those at its top level, methods, and named lambdas.

use floatproof_lang::Header;
use ruff_python_ast::{self as ast, ExceptHandler, Expr, Stmt};
use ruff_text_size::Ranged;
use rustc_hash::FxHashMap;

use super::functions::Syntax;
use super::names::chain;
use super::steps::{Action, Outline};
use crate::project::span;

/// How a function is reached, and what it gets first.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// Also a static method.
    Function,
    ClassMethod,
    Constructor,
    Method,
    Property,
}

pub(super) struct Definition<'c> {
    pub header: Header,
    /// The classes around it, and its own name.
    pub path: Vec<&'c str>,
    pub syntax: Syntax<'c>,
    pub access: Access,
}

/// In source order. Of several with one name, the last stands for all.
pub(super) fn definitions<'c>(outline: &Outline<'c>) -> Vec<Definition<'c>> {
    let mut all = Vec::new();
    for step in &outline.steps {
        if let Action::Run(stmt) = step.action {
            gather(stmt, &[], &mut all);
        }
    }
    let last: FxHashMap<_, _> =
        all.iter().enumerate().map(|(at, it)| (it.header.name.clone(), at)).collect();
    all.into_iter()
        .enumerate()
        .filter(|(at, it)| last[&it.header.name] == *at)
        .map(|(_, it)| it)
        .collect()
}

fn gather<'c>(stmt: &'c Stmt, classes: &[&'c str], all: &mut Vec<Definition<'c>>) {
    match stmt {
        Stmt::FunctionDef(def) => {
            all.extend(
                access(def, !classes.is_empty())
                    .map(|it| define(classes, &def.name, &def.name, Syntax::Def(def), it)),
            );
        }
        Stmt::ClassDef(class) => {
            let classes = [classes, &[class.name.as_str()]].concat();
            class.body.iter().for_each(|stmt| gather(stmt, &classes, all));
        }
        Stmt::Assign(it) if classes.is_empty() => {
            if let ([Expr::Name(name)], Expr::Lambda(lambda)) = (&it.targets[..], &*it.value) {
                all.push(define(classes, &name.id, name, Syntax::Lambda(lambda), Access::Function));
            }
        }
        Stmt::Try(it) => {
            let handlers =
                it.handlers.iter().flat_map(|ExceptHandler::ExceptHandler(clause)| &clause.body);
            it.body
                .iter()
                .chain(handlers)
                .chain(&it.orelse)
                .for_each(|stmt| gather(stmt, classes, all));
        }
        _ => {}
    }
}

/// `None` for the setter or the deleter of a property.
fn access(def: &ast::StmtFunctionDef, is_in_class: bool) -> Option<Access> {
    let names = def.decorator_list.iter().filter_map(|it| chain(&it.expression));
    let names: Vec<_> =
        names.map(|(root, attributes)| attributes.last().copied().unwrap_or(root)).collect();
    let has = |name| names.contains(&name);
    Some(match def.name.as_str() {
        _ if !is_in_class || has("staticmethod") => Access::Function,
        _ if has("setter") || has("deleter") => return None,
        _ if has("classmethod") => Access::ClassMethod,
        _ if has("property") || has("cached_property") => Access::Property,
        "__init__" => Access::Constructor,
        _ => Access::Method,
    })
}

fn define<'c>(
    classes: &[&'c str],
    name: &'c str,
    node: impl Ranged,
    syntax: Syntax<'c>,
    access: Access,
) -> Definition<'c> {
    let path = [classes, &[name]].concat();
    let is_public = path
        .iter()
        .all(|part| !part.starts_with('_') || part.starts_with("__") && part.ends_with("__"));
    let header = Header {
        name: path.join("."),
        span: span(node),
        is_property: name.starts_with("prop_"),
        is_public,
    };
    Definition { header, path, syntax, access }
}
