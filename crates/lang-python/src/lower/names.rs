//! What a piece of code does with names, as its syntax shows.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, CmpOp, Expr, ExprContext, Pattern, Stmt};
use rustc_hash::FxHashSet;

/// The methods of containers and arrays that change their receiver.
pub(super) const MUTATORS: &str = "add append appendleft clear difference_update discard extend extendleft \
    fill insert intersection_update partition pop popitem popleft put remove resize reverse \
    setdefault sort symmetric_difference_update update";

pub(super) type Set<'c> = FxHashSet<&'c str>;

#[derive(Default)]
pub(super) struct Names<'c> {
    pub bound: Set<'c>,
    /// The same, in the order in which the source first binds them.
    pub order: Vec<&'c str>,
    /// The names that it reads, or that a scope within it takes from outside.
    pub used: Set<'c>,
    /// Those that a closure within it takes.
    pub captured: Set<'c>,
    /// Those that `:=` binds, which is outside any comprehension.
    named: Set<'c>,
    globals: Set<'c>,
    nonlocals: Set<'c>,
    /// Those that a function binds after `global`.
    pub rebound: Set<'c>,
    pub changes: Vec<Change<'c>>,
    /// The calls that it makes itself, and not in a function that it defines.
    pub calls: Vec<Call<'c>>,
    pub is_generator: bool,
    pub has_star: bool,
    pub has_nonlocal: bool,
    /// Whether it may bind any global at all, as through `globals()`.
    pub is_wild: bool,
    pub defines_wild: bool,
    /// Whether it turns warnings into exceptions.
    pub is_strict: bool,
    pub defines_strict: bool,
    /// Whether it, or a function in it, changes how NumPy treats errors.
    pub has_seterr: bool,
}

/// A change to an object, such as `root.a[k].b = x` or `root.a.append(x)`.
pub(super) struct Change<'c> {
    pub root: &'c str,
    pub attributes: Vec<&'c str>,
    /// Whether the last attribute is itself assigned.
    pub is_rebinding: bool,
    pub is_in_function: bool,
}

/// A decorator has no arguments.
pub(super) struct Call<'c> {
    pub callee: &'c Expr,
    pub arguments: Option<&'c ast::Arguments>,
}

/// The name at the start of a chain of attributes and subscripts, and the attributes after it.
pub(super) fn chain(mut expr: &Expr) -> Option<(&str, Vec<&str>)> {
    let mut attributes = Vec::new();
    loop {
        expr = match expr {
            Expr::Name(name) => {
                attributes.reverse();
                return Some((&name.id, attributes));
            }
            Expr::Attribute(attribute) => {
                attributes.push(attribute.attr.as_str());
                &attribute.value
            }
            Expr::Subscript(subscript) => &subscript.value,
            Expr::Starred(starred) => &starred.value,
            _ => return None,
        };
    }
}

/// Whether a name is among some that spaces separate.
pub(super) fn is_listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == name)
}

pub(super) fn is_call_of(expr: &Expr, name: &str) -> bool {
    matches!(expr, Expr::Call(call) if matches!(&*call.func, Expr::Name(callee) if callee.id == name))
}

impl<'c> Names<'c> {
    pub fn of_function(
        parameters: Option<&'c ast::Parameters>,
        body: impl FnOnce(&mut Self),
    ) -> Self {
        let mut names = Self::default();
        names.bound.extend(parameters.into_iter().flatten().map(|it| it.name().as_str()));
        body(&mut names);
        names.rebound.extend(names.globals.intersection(&names.bound));
        names.bound.retain(|name| !names.globals.contains(name) && !names.nonlocals.contains(name));
        names
    }

    pub fn of_class(body: &'c [Stmt]) -> Self {
        Self::of_function(None, |names| names.visit_body(body))
    }

    /// The first iterable belongs to the scope around.
    pub fn of_comprehension(clauses: &'c [ast::Comprehension], results: &[&'c Expr]) -> Self {
        let mut names = Self::default();
        for (position, clause) in clauses.iter().enumerate() {
            if position > 0 {
                names.visit_expr(&clause.iter);
            }
            names.visit_expr(&clause.target);
            clause.ifs.iter().for_each(|test| names.visit_expr(test));
        }
        results.iter().for_each(|result| names.visit_expr(result));
        names.bound.retain(|name| !names.named.contains(name));
        names.used.extend(&names.named);
        names
    }

    /// The names that may be variables of a function around it.
    pub fn free(&self) -> impl Iterator<Item = &'c str> {
        self.used
            .iter()
            .copied()
            .filter(|name| !self.bound.contains(name) && !self.globals.contains(name))
    }

    fn bind(&mut self, name: &'c str) {
        if self.bound.insert(name) {
            self.order.push(name);
        }
    }

    /// Takes in a scope within this one, whose `locals` mean nothing here.
    fn absorb(&mut self, inner: Self, locals: &Set<'c>, is_function: bool) {
        let is_outer = |name: &&str| !locals.contains(name);
        self.used.extend(inner.used.iter().copied().filter(is_outer));
        let taken = if is_function { &inner.used } else { &inner.captured };
        self.captured.extend(taken.iter().copied().filter(is_outer));
        self.rebound.extend(inner.rebound);
        let changes = inner.changes.into_iter().filter(|it| is_outer(&it.root) || it.root == "cls");
        self.changes.extend(
            changes.map(|it| Change { is_in_function: it.is_in_function || is_function, ..it }),
        );
        self.has_nonlocal |= inner.has_nonlocal;
        self.has_seterr |= inner.has_seterr;
        self.defines_wild |= inner.defines_wild || inner.is_wild;
        self.defines_strict |= inner.defines_strict || inner.is_strict;
        if !is_function {
            self.calls.extend(inner.calls);
            self.is_wild |= inner.is_wild;
            self.is_strict |= inner.is_strict;
        }
    }

    fn function(&mut self, parameters: Option<&'c ast::Parameters>, body: impl FnOnce(&mut Self)) {
        let named = parameters.into_iter().flat_map(|it| it.iter_non_variadic_params());
        named.filter_map(|it| it.default()).for_each(|default| self.visit_expr(default));
        let mut inner = Self::of_function(parameters, body);
        let locals = std::mem::take(&mut inner.bound);
        self.absorb(inner, &locals, true);
    }

    fn comprehension(
        &mut self,
        clauses: &'c [ast::Comprehension],
        results: &[&'c Expr],
        is_lazy: bool,
    ) {
        clauses.iter().take(1).for_each(|first| self.visit_expr(&first.iter));
        let mut inner = Self::of_comprehension(clauses, results);
        if is_lazy {
            inner.captured = inner.used.clone();
        }
        self.bound.extend(&inner.named);
        self.named.extend(&inner.named);
        let locals = std::mem::take(&mut inner.bound);
        self.absorb(inner, &locals, false);
    }

    fn decorators(&mut self, decorators: &'c [ast::Decorator]) {
        for ast::Decorator { expression, .. } in decorators {
            self.visit_expr(expression);
            if !expression.is_call_expr() {
                self.calls.push(Call { callee: expression, arguments: None });
            }
        }
    }

    fn change(&mut self, target: &'c Expr, stored: Option<&'c str>) {
        if let Some((root, mut attributes)) = chain(target) {
            attributes.extend(stored);
            let is_rebinding = stored.is_some();
            self.changes.push(Change { root, attributes, is_rebinding, is_in_function: false });
        }
    }

    fn call(&mut self, call: &'c ast::ExprCall) {
        self.calls.push(Call { callee: &call.func, arguments: Some(&call.arguments) });
        let name = match &*call.func {
            Expr::Name(name) => name.id.as_str(),
            Expr::Attribute(method) if is_listed(MUTATORS, &method.attr) => {
                return self.change(&method.value, None);
            }
            Expr::Attribute(method) => method.attr.as_str(),
            _ => return,
        };
        let text = |expr: &'c Expr| expr.as_string_literal_expr().map(|it| it.value.to_str());
        match (name, &*call.arguments.args) {
            ("setattr" | "delattr", [target, name, ..]) => {
                self.change(target, Some(text(name).unwrap_or("*")))
            }
            (name @ ("seterr" | "simplefilter" | "filterwarnings"), positional) => {
                self.has_seterr |= name == "seterr";
                let mut all =
                    positional.iter().chain(call.arguments.keywords.iter().map(|it| &it.value));
                self.is_strict |=
                    all.any(|it| matches!(text(it), Some("raise" | "error" | "call")));
            }
            ("vars" | "locals", []) => self.is_wild = true,
            _ => {}
        }
    }
}

impl<'c> Visitor<'c> for Names<'c> {
    fn visit_stmt(&mut self, stmt: &'c Stmt) {
        match stmt {
            Stmt::FunctionDef(def) => {
                self.bind(&def.name);
                self.decorators(&def.decorator_list);
                return self.function(Some(&def.parameters), |inner| inner.visit_body(&def.body));
            }
            Stmt::ClassDef(class) => {
                self.bind(&class.name);
                self.decorators(&class.decorator_list);
                class.arguments.iter().for_each(|bases| self.visit_arguments(bases));
                return self.absorb(Self::of_class(&class.body), &Set::default(), false);
            }
            Stmt::Global(global) => self.globals.extend(global.names.iter().map(|it| it.as_str())),
            Stmt::Nonlocal(nonlocal) => {
                self.nonlocals.extend(nonlocal.names.iter().map(|it| it.as_str()));
                self.used.extend(&self.nonlocals);
                self.has_nonlocal = true;
            }
            Stmt::AugAssign(assign) => {
                if let Expr::Name(name) = &*assign.target {
                    self.used.insert(&name.id);
                    self.change(&assign.target, None);
                }
            }
            _ => {}
        }
        visitor::walk_stmt(self, stmt);
    }

    fn visit_annotation(&mut self, _: &'c Expr) {}

    fn visit_expr(&mut self, expr: &'c Expr) {
        match expr {
            Expr::Name(name) if name.ctx == ExprContext::Load => {
                self.used.insert(&name.id);
                self.used.extend((name.id == "super").then_some("__class__"));
                self.is_wild |= matches!(name.id.as_str(), "globals" | "exec");
            }
            Expr::Name(name) => self.bind(&name.id),
            Expr::Named(named) => {
                self.named.extend(named.target.as_name_expr().map(|it| it.id.as_str()))
            }
            Expr::Attribute(it) if it.ctx != ExprContext::Load && it.attr.as_str() != "__doc__" => {
                self.change(&it.value, Some(&it.attr))
            }
            Expr::Subscript(it) => {
                self.is_wild |= matches!(&*it.value, Expr::Attribute(table) if table.attr.as_str() == "modules");
                if it.ctx != ExprContext::Load {
                    self.change(&it.value, None);
                }
            }
            Expr::Compare(test) => {
                if let ([CmpOp::In | CmpOp::NotIn], [right]) = (&*test.ops, &*test.comparators)
                    && is_call_of(right, "globals")
                {
                    return self.visit_expr(&test.left);
                }
            }
            Expr::Call(call) => self.call(call),
            Expr::Yield(_) | Expr::YieldFrom(_) => self.is_generator = true,
            Expr::Lambda(it) => {
                return self.function(it.parameters.as_deref(), |inner| inner.visit_expr(&it.body));
            }
            Expr::ListComp(it) => return self.comprehension(&it.generators, &[&it.elt], false),
            Expr::SetComp(it) => return self.comprehension(&it.generators, &[&it.elt], false),
            Expr::Generator(it) => return self.comprehension(&it.generators, &[&it.elt], true),
            Expr::DictComp(it) => {
                let results: Vec<_> = it.key.as_deref().into_iter().chain([&*it.value]).collect();
                return self.comprehension(&it.generators, &results, false);
            }
            _ => {}
        }
        visitor::walk_expr(self, expr);
    }

    fn visit_alias(&mut self, alias: &'c ast::Alias) {
        match bound_by(alias) {
            "*" => self.has_star = true,
            name => self.bind(name),
        }
    }

    fn visit_except_handler(&mut self, handler: &'c ast::ExceptHandler) {
        let ast::ExceptHandler::ExceptHandler(clause) = handler;
        clause.name.iter().for_each(|name| self.bind(name));
        visitor::walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'c Pattern) {
        let name = match pattern {
            Pattern::MatchAs(it) => it.name.as_deref(),
            Pattern::MatchStar(it) => it.name.as_deref(),
            Pattern::MatchMapping(it) => it.rest.as_deref(),
            _ => None,
        };
        name.into_iter().for_each(|name| self.bind(name));
        visitor::walk_pattern(self, pattern);
    }
}

/// The name that one part of an `import` binds.
pub(super) fn bound_by(alias: &ast::Alias) -> &str {
    alias.asname.as_deref().unwrap_or_else(|| alias.name.split('.').next().unwrap_or_default())
}
