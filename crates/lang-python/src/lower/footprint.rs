//! What importing a module may do to other modules, as its syntax shows.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, ExprContext, Stmt};
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{MUTATORS, Set, bound_by, chain, is_call_of, is_listed};
use super::steps::{Action, Outline, Step};

/// A name that is computed, and so may be any.
const ANY: &str = "*";

#[derive(Default)]
pub(super) struct Words(FxHashSet<Box<str>>);

impl Words {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name) || self.0.contains(ANY)
    }

    fn add<'w>(&mut self, words: impl IntoIterator<Item = &'w str>) {
        self.0.extend(words.into_iter().map(Into::into));
    }

    fn include(&mut self, other: &Self) {
        self.0.extend(other.0.iter().cloned());
    }
}

/// A module as an `import` names it, and the names taken from it, which may be modules too.
pub(super) struct Import {
    pub level: u32,
    pub dotted: String,
    pub names: Vec<String>,
}

/// It holds no syntax, so it is kept after the file is dropped.
#[derive(Default)]
pub(crate) struct Footprint {
    /// Those that may run while it is imported.
    pub(super) imports: Vec<Import>,
    /// The attributes of imported things that it assigns.
    pub(super) rebinds: Words,
    /// The names in other modules whose objects it may change.
    pub(super) changes: Words,
    /// The attributes that it assigns on what may be any object, such as a parameter.
    pub(super) stores: Words,
    /// The imported things that it uses as values, and so may give another name.
    pub(super) hands_on: Words,
    /// The builtins that it replaces.
    pub(super) builtins: Words,
    /// Whether a statement at its top level is there for an effect that names do not show.
    pub(super) acts: bool,
    pub(super) is_strict: bool,
    pub(super) has_seterr: bool,
}

impl Footprint {
    pub(super) fn new(outline: &Outline<'_>) -> Self {
        let Outline { is_strict, has_seterr, .. } = *outline;
        let acts = outline.steps.iter().any(acts);
        let mut footprint = Self { acts, is_strict, has_seterr, ..Self::default() };
        let (rebinds, changes) = (&outline.rebinds_abroad, &outline.changes_abroad);
        footprint.rebinds.add(rebinds.iter().copied().filter(|&name| name != ANY));
        footprint.changes.add(changes.iter().copied().filter(|&name| name != ANY));
        if ["builtins", "__builtins__"].iter().any(|it| changes.contains(it)) {
            footprint.builtins.add(rebinds.iter().copied());
        }
        let mut survey = Survey { footprint, ..Survey::default() };
        for step in &outline.steps {
            let mut readers = step.binds.iter().filter_map(|it| outline.readers.get(it)).flatten();
            survey.is_called = readers.any(|&reader| outline.steps[reader].has_effect);
            match step.action {
                Action::Run(stmt) => survey.visit_stmt(stmt),
                Action::Test(test) => survey.visit_expr(test),
            }
        }
        survey.finish()
    }

    /// Takes in what another does to names and to warnings.
    pub(super) fn include(&mut self, other: &Self) {
        self.rebinds.include(&other.rebinds);
        self.changes.include(&other.changes);
        self.stores.include(&other.stores);
        self.hands_on.include(&other.hands_on);
        self.builtins.include(&other.builtins);
        self.is_strict |= other.is_strict;
        self.has_seterr |= other.has_seterr;
    }
}

fn acts(step: &Step<'_>) -> bool {
    let is_assignment = matches!(step.action, Action::Run(Stmt::Assign(_) | Stmt::AnnAssign(_)));
    step.may_act() && !(is_assignment && step.changes.is_empty())
}

pub(super) fn last_word(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or_default()
}

fn word_or_any(expr: &Expr) -> &str {
    expr.as_string_literal_expr().map_or(ANY, |it| last_word(it.value.to_str()))
}

/// The `x` of `x.__dict__` or `vars(x)`.
fn namespace_owner(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Attribute(it) if it.attr.as_str() == "__dict__" => Some(&it.value),
        Expr::Call(it) if is_call_of(expr, "vars") => it.arguments.args.first(),
        _ => None,
    }
}

/// It ignores scopes: a name that is imported anywhere in the module counts as imported.
#[derive(Default)]
struct Survey<'c> {
    footprint: Footprint,
    /// For each name that an import binds, the last word of what it imports.
    originals: FxHashMap<&'c str, &'c str>,
    /// The first name and the last attribute of each chain that is used as a value.
    values: FxHashSet<(&'c str, Option<&'c str>)>,
    /// For each first name of a chain, the attributes that are assigned at its end.
    assigned: FxHashMap<&'c str, Set<'c>>,
    is_in_function: bool,
    /// Whether the top level may call the functions of the present step.
    is_called: bool,
}

impl<'c> Survey<'c> {
    fn finish(self) -> Footprint {
        let Self { mut footprint, originals, values, assigned, .. } = self;
        let imported =
            |(root, last): (_, Option<&'c str>)| originals.get(root).map(|it| last.unwrap_or(it));
        footprint.hands_on.add(values.into_iter().filter_map(imported));
        for (root, names) in assigned {
            for name in names {
                let is_plain = originals.contains_key(root) && name != ANY;
                if is_plain { &mut footprint.rebinds } else { &mut footprint.stores }.add([name]);
            }
        }
        footprint
    }

    fn import(&mut self, level: u32, dotted: &str, names: &[ast::Alias]) {
        if !self.is_in_function || self.is_called {
            let names = names.iter().map(|it| it.name.to_string()).collect();
            self.footprint.imports.push(Import { level, dotted: dotted.into(), names });
        }
    }

    fn assign(&mut self, target: &'c Expr, name: &'c str) {
        let (root, attributes) = chain(target).unwrap_or_default();
        if name != "__doc__" && !(is_listed("self cls", root) && attributes.is_empty()) {
            self.assigned.entry(root).or_default().insert(name);
            self.values.extend((name == ANY).then(|| (root, attributes.last().copied())));
        }
    }

    fn call(&mut self, call: &'c ast::ExprCall) {
        let (root, attributes) = chain(&call.func).unwrap_or_default();
        match (*attributes.last().unwrap_or(&root), &*call.arguments.args) {
            ("setattr" | "delattr", [target, name, ..]) => self.assign(target, word_or_any(name)),
            ("import_module" | "__import__", [name, ..]) => {
                self.footprint.hands_on.add([word_or_any(name)]);
                let dotted = name.as_string_literal_expr().map(|it| it.value.to_str());
                dotted.filter(|it| !it.starts_with('.')).inspect(|it| self.import(0, it, &[]));
            }
            _ => {}
        }
        let Expr::Attribute(method) = &*call.func else { return };
        match (&*method.value, namespace_owner(&method.value)) {
            (_, Some(owner)) if is_listed(MUTATORS, &method.attr) => self.assign(owner, ANY),
            // A patch of `mock` outlasts its statement only if it is started.
            (Expr::Call(patch), _) if method.attr.as_str() == "start" => {
                let names = patch.arguments.args.iter().filter(|it| it.is_string_literal_expr());
                self.footprint.rebinds.add(names.map(word_or_any));
            }
            _ => {}
        }
    }

    /// What is called, or has an attribute taken, gets no other name by that.
    fn visit_owner(&mut self, expr: &'c Expr) {
        match expr {
            Expr::Name(_) => {}
            Expr::Attribute(it) => self.visit_owner(&it.value),
            _ => self.visit_expr(expr),
        }
    }
}

impl<'c> Visitor<'c> for Survey<'c> {
    fn visit_stmt(&mut self, stmt: &'c Stmt) {
        match stmt {
            Stmt::Import(it) => it.names.iter().for_each(|it| self.import(0, &it.name, &[])),
            Stmt::ImportFrom(it) => {
                self.import(it.level, it.module.as_deref().unwrap_or(""), &it.names);
            }
            _ => {}
        }
        let was_in_function = self.is_in_function;
        self.is_in_function |= stmt.is_function_def_stmt();
        visitor::walk_stmt(self, stmt);
        self.is_in_function = was_in_function;
    }

    fn visit_alias(&mut self, alias: &'c ast::Alias) {
        let original = if alias.asname.is_some() { &*alias.name } else { bound_by(alias) };
        self.originals.insert(bound_by(alias), last_word(original));
    }

    fn visit_annotation(&mut self, _: &'c Expr) {}

    fn visit_expr(&mut self, expr: &'c Expr) {
        match expr {
            Expr::Name(name) => drop(self.values.insert((&name.id, None))),
            Expr::Attribute(it) => {
                match it.ctx {
                    ExprContext::Load => {
                        self.values.extend(chain(expr).map(|(root, _)| (root, Some(&*it.attr))));
                    }
                    _ => self.assign(&it.value, &it.attr),
                }
                return self.visit_owner(&it.value);
            }
            Expr::Subscript(it) => {
                if let Some(owner) = namespace_owner(&it.value).filter(|_| !it.ctx.is_load()) {
                    self.assign(owner, ANY);
                }
                if it.value.as_attribute_expr().is_some_and(|it| it.attr.as_str() == "modules") {
                    self.footprint.hands_on.add([word_or_any(&it.slice)]);
                }
            }
            Expr::Call(call) => {
                self.call(call);
                self.visit_owner(&call.func);
                return self.visit_arguments(&call.arguments);
            }
            _ => {}
        }
        visitor::walk_expr(self, expr);
    }
}
