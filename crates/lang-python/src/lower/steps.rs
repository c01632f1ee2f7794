//! The top level of a module as a list of steps, with what each may bind or change.

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{CmpOp, Expr, Stmt};
use rustc_hash::FxHashMap;

use super::names::{Call, Names, Set, bound_by, chain, is_listed};

/// Builtins that change no argument and call none.
const HARMLESS_BUILTINS: &str = "abs all any bool classmethod complex dict divmod enumerate float \
    frozenset hasattr int isinstance len list max min pow print property range repr reversed \
    round set sorted staticmethod str sum tuple type zip";
/// Packages whose functions change no argument, but for `out=` and these.
const HARMLESS_PACKAGES: &str = "abc annotated_types cmath collections copy dataclasses enum \
    functools hypothesis itertools logging math numba numpy pytest scipy statistics typing";
const WRITERS: &str = "at copyto fill_diagonal place put put_along_axis putmask shuffle";

#[derive(Clone, Copy)]
pub(super) enum Action<'c> {
    Run(&'c Stmt),
    /// The condition of an `if`, whose statements are steps of their own.
    Test(&'c Expr),
}

pub(super) struct Step<'c> {
    pub action: Action<'c>,
    /// It runs only if an earlier test has this outcome.
    pub guard: Option<(usize, bool)>,
    pub binds: Vec<&'c str>,
    /// Whether it may change an object that it did not make.
    pub has_effect: bool,
    /// The names through which it plainly changes an object.
    pub changes: Set<'c>,
    /// Those that it gives to a function which may do so.
    pub passes: Set<'c>,
    pub has_star: bool,
    pub is_wild: bool,
}

impl Step<'_> {
    /// A statement that gives no value is there for its effect, whatever it calls.
    pub fn may_act(&self) -> bool {
        match self.action {
            Action::Run(Stmt::Expr(it)) => !it.value.is_literal_expr(),
            Action::Run(Stmt::With(_) | Stmt::For(_) | Stmt::While(_)) => true,
            _ => self.has_effect,
        }
    }
}

#[derive(Default)]
pub(super) struct Outline<'c> {
    pub steps: Vec<Step<'c>>,
    /// For each name, the steps that may bind it, in order.
    pub binders: FxHashMap<&'c str, Vec<usize>>,
    /// The steps that may bind any name.
    pub open: Vec<usize>,
    /// For each name, the steps that read it or define a function which does.
    pub readers: FxHashMap<&'c str, Vec<usize>>,
    /// The globals that some function binds.
    pub rebound: Set<'c>,
    /// The globals and attributes whose objects some function changes.
    pub changed: Set<'c>,
    /// The attributes of imported things that it assigns, or `*` for any.
    pub rebinds_abroad: Set<'c>,
    /// The names in other modules whose objects it may change.
    pub changes_abroad: Set<'c>,
    /// Those that it gives to a function while it is imported.
    pub passes_abroad: Set<'c>,
    pub has_nonlocal: bool,
    pub is_strict: bool,
    pub has_seterr: bool,
}

/// For each name that an import binds: the top package, and the name there.
type Imports<'c> = FxHashMap<&'c str, (&'c str, &'c str)>;

impl<'c> Outline<'c> {
    pub fn new(body: &'c [Stmt]) -> Self {
        let (mut outline, mut all) = (Self::default(), Vec::new());
        outline.flatten(body, None, &mut all);
        let mut imports = Imports::default();
        outline.steps.iter().for_each(|step| note_imports(step.action, &mut imports));
        for (position, names) in all.iter().enumerate() {
            outline.note_calls(position, names, &imports);
            outline.note_changes(position, names, &imports);
        }
        for step in outline.callers(&all, |names| names.defines_wild) {
            outline.steps[step].is_wild = true;
        }
        outline.is_strict |= !outline.callers(&all, |names| names.defines_strict).is_empty();
        let is_open = |step: &Step<'_>| step.has_star || step.is_wild;
        outline.open = (0..all.len()).filter(|&at| is_open(&outline.steps[at])).collect();
        outline
    }

    /// The steps before `end` that may bind a name, last first.
    pub fn candidates(&self, name: &str, end: usize) -> Vec<usize> {
        let binders = self.binders.get(name).into_iter().flatten();
        let mut all: Vec<_> = binders.chain(&self.open).copied().filter(|&at| at < end).collect();
        all.sort_unstable_by(|a, b| b.cmp(a));
        all.dedup();
        all
    }

    /// Whether it defines a class with a base of this name.
    pub fn derives_from(&self, name: &str) -> bool {
        let is_it =
            |(root, attributes): (&str, Vec<&str>)| *attributes.last().unwrap_or(&root) == name;
        self.steps.iter().any(|step| match step.action {
            Action::Run(Stmt::ClassDef(class)) => class.bases().iter().filter_map(chain).any(is_it),
            _ => false,
        })
    }

    fn flatten(
        &mut self,
        body: &'c [Stmt],
        guard: Option<(usize, bool)>,
        all: &mut Vec<Names<'c>>,
    ) {
        for stmt in body {
            let Stmt::If(choice) = stmt else {
                self.push(Action::Run(stmt), guard, all);
                continue;
            };
            let rest = choice.elif_else_clauses.iter().map(|it| (it.test.as_ref(), &it.body[..]));
            let mut guard = guard;
            for (test, body) in [(Some(&*choice.test), &choice.body[..])].into_iter().chain(rest) {
                match test {
                    Some(test) if is_main_test(test) => {}
                    Some(test) => {
                        let position = self.steps.len();
                        self.push(Action::Test(test), guard, all);
                        self.flatten(body, Some((position, true)), all);
                        guard = Some((position, false));
                    }
                    None => self.flatten(body, guard, all),
                }
            }
        }
    }

    fn push(&mut self, action: Action<'c>, guard: Option<(usize, bool)>, all: &mut Vec<Names<'c>>) {
        let (mut names, position) = (Names::default(), self.steps.len());
        match action {
            Action::Run(stmt) => names.visit_stmt(stmt),
            Action::Test(test) => names.visit_expr(test),
        }
        names.bound.iter().for_each(|name| self.binders.entry(name).or_default().push(position));
        names.used.iter().for_each(|name| self.readers.entry(name).or_default().push(position));
        self.rebound.extend(&names.rebound);
        self.has_nonlocal |= names.has_nonlocal;
        self.is_strict |= names.is_strict;
        self.has_seterr |= names.has_seterr;
        self.steps.push(Step {
            action,
            guard,
            binds: names.bound.iter().copied().collect(),
            has_effect: false,
            changes: Set::default(),
            passes: Set::default(),
            has_star: names.has_star,
            is_wild: names.is_wild,
        });
        all.push(names);
    }

    fn note_calls(&mut self, position: usize, names: &Names<'c>, imports: &Imports<'c>) {
        for call in &names.calls {
            if self.is_harmless(call, imports) {
                continue;
            }
            self.steps[position].has_effect = true;
            let given = call.arguments.into_iter().flat_map(|it| {
                it.args.iter().chain(it.keywords.iter().map(|keyword| &keyword.value))
            });
            let receiver = call.callee.as_attribute_expr().map(|method| &*method.value);
            for (root, attributes) in given.chain(receiver).filter_map(chain) {
                self.steps[position].passes.insert(root);
                if let Some(name) = self.abroad(root, imports) {
                    self.passes_abroad.extend(attributes.into_iter().chain([name]));
                }
            }
        }
    }

    fn note_changes(&mut self, position: usize, names: &Names<'c>, imports: &Imports<'c>) {
        for change in &names.changes {
            let path = || change.attributes.iter().copied();
            if change.is_in_function {
                self.changed.extend(path().chain([change.root]));
            } else {
                self.steps[position].has_effect = true;
                self.steps[position].changes.insert(change.root);
            }
            if let Some(name) = self.abroad(change.root, imports).filter(|_| change.root != "cls") {
                self.changes_abroad.extend(path().chain([name]));
                self.rebinds_abroad.extend(path().next_back().filter(|_| change.is_rebinding));
            } else if change.is_rebinding && self.may_be_alias(change.root) {
                self.rebinds_abroad.extend(path().next_back().filter(|&name| name != "*"));
            }
        }
    }

    /// Whether a global may be another name for a module.
    fn may_be_alias(&self, name: &str) -> bool {
        self.binders.get(name).into_iter().flatten().any(|&at| match self.steps[at].action {
            Action::Run(Stmt::Assign(it)) => chain(&it.value).is_some(),
            action => matches!(action, Action::Run(Stmt::For(_))),
        })
    }

    /// The name that a global has in the module which it may come from.
    fn abroad(&self, name: &'c str, imports: &Imports<'c>) -> Option<&'c str> {
        let imported = imports.get(name).map(|(_, original)| *original);
        imported.or_else(|| (!self.binders.contains_key(name)).then_some(name))
    }

    fn is_harmless(&self, call: &Call<'c>, imports: &Imports<'c>) -> bool {
        if call.arguments.is_some_and(|it| it.find_keyword("out").is_some()) {
            return false;
        }
        let Some((root, attributes)) = chain(call.callee) else {
            return matches!(call.callee, Expr::Attribute(it) if it.value.is_string_literal_expr());
        };
        match (imports.get(root), &attributes[..]) {
            (Some((package, name)), _) => {
                is_listed(HARMLESS_PACKAGES, package)
                    && !is_listed(WRITERS, attributes.last().unwrap_or(name))
            }
            (None, []) => !self.binders.contains_key(root) && is_listed(HARMLESS_BUILTINS, root),
            (None, [.., last]) => call.arguments.is_none() && matches!(*last, "setter" | "deleter"),
        }
    }

    /// The steps that may call a function which some steps define.
    fn callers(&self, all: &[Names<'c>], defines: fn(&Names<'c>) -> bool) -> Vec<usize> {
        let (mut is_seen, mut callers): (Vec<_>, _) =
            (all.iter().map(defines).collect(), Vec::new());
        let mut pending: Vec<usize> = (0..all.len()).filter(|&at| is_seen[at]).collect();
        while let Some(position) = pending.pop() {
            let readers = all[position].bound.iter().filter_map(|name| self.readers.get(name));
            for &reader in readers.flatten() {
                callers.extend(self.steps[reader].has_effect.then_some(reader));
                if !std::mem::replace(&mut is_seen[reader], true) {
                    pending.push(reader);
                }
            }
        }
        callers
    }
}

/// Whether it is `__name__ == "__main__"`, which is false in a module that is imported.
fn is_main_test(test: &Expr) -> bool {
    let Expr::Compare(test) = test else { return false };
    match (&*test.left, &*test.ops, &*test.comparators) {
        (Expr::Name(name), [CmpOp::Eq], [Expr::StringLiteral(text)]) => {
            name.id == "__name__" && text.value.to_str() == "__main__"
        }
        _ => false,
    }
}

fn note_imports<'c>(action: Action<'c>, imports: &mut Imports<'c>) {
    let top = |dotted: &'c str| dotted.split('.').next().unwrap_or_default();
    match action {
        Action::Run(Stmt::Import(import)) => {
            imports.extend(
                import.names.iter().map(|it| (bound_by(it), (top(&it.name), bound_by(it)))),
            );
        }
        Action::Run(Stmt::ImportFrom(import)) => {
            let package = import.module.as_deref().filter(|_| import.level == 0).map_or("", top);
            imports
                .extend(import.names.iter().map(|it| (bound_by(it), (package, it.name.as_str()))));
        }
        Action::Run(Stmt::Try(attempt)) => {
            attempt.body.iter().for_each(|stmt| note_imports(Action::Run(stmt), imports));
        }
        _ => {}
    }
}
