//! Statements that bind variables or write into arrays.

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr, Stmt};

use super::Checker;
use super::annotation::{Bindings, Type};
use super::dim::Dim;
use super::names::Names;
use super::rules::Topic;
use super::subscripts::item_at;
use super::value::Value;

impl<'a> Checker<'a> {
    pub(super) fn block(&mut self, body: &'a [Stmt]) {
        for statement in body {
            if self.frame.locals.is_none() || self.fuel == 0 {
                break;
            }
            self.spend(1);
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Expr(statement) => drop(self.expr(&statement.value)),
            Stmt::Assign(assign) => {
                let value = self.expr(&assign.value);
                assign.targets.iter().for_each(|target| self.assign(target, value.clone()));
            }
            Stmt::TypeAlias(alias) => {
                let value = self.expr(&alias.value);
                self.assign(&alias.name, value);
            }
            Stmt::AnnAssign(assign) => self.annotated_assign(assign),
            Stmt::AugAssign(assign) => self.augmented_assign(assign),
            Stmt::FunctionDef(function) => {
                let value = self.define_function(function, None);
                self.set(&function.name.id, value);
            }
            Stmt::ClassDef(class) => {
                let id = self.define_class(class);
                self.set(&class.name.id, Value::Class(id));
            }
            Stmt::Import(import) => self.import(import),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::Delete(_) => self.forget(|names| names.visit_stmt(statement)),
            _ => self.control(statement),
        }
    }

    /// Forgets the variables that some code binds.
    pub(super) fn forget(&mut self, walk: impl FnOnce(&mut Names)) {
        let names = Names::of(walk);
        self.spend(names.size);
        for name in &names.bound {
            if self.frame.locals.as_ref().is_some_and(|locals| locals.contains_key(name)) {
                self.set(name, Value::Unknown);
            }
        }
    }

    pub(super) fn assign(&mut self, target: &Expr, value: Value) {
        match target {
            Expr::Name(name) => self.set(&name.id, value),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let items = self.unpack(elts, &value);
                self.report(target);
                elts.iter().zip(items).for_each(|(target, item)| self.assign(target, item));
            }
            Expr::Starred(starred) => self.assign(&starred.value, Value::Unknown),
            Expr::Subscript(subscript) => {
                let (owner, index) = (self.expr(&subscript.value), self.expr(&subscript.slice));
                if let Value::Array(array) = owner
                    && let Some(part) = self.rules.index(&array, &index)
                {
                    self.rules.store(&part, &value);
                }
                self.report(target);
            }
            Expr::Attribute(attribute) => self.assign_attribute(attribute, &value),
            _ => {}
        }
    }

    fn unpack(&mut self, targets: &[Expr], value: &Value) -> Vec<Value> {
        let ((length, item), count) = (value.iterated(), targets.len());
        let star = targets.iter().position(Expr::is_starred_expr);
        let unknown = vec![Value::Unknown; count];
        if star.is_none() && self.rules.differ(&length, &Dim::count(count)) {
            let subject = match value {
                Value::Shape(shape) => format!("the shape {shape}"),
                Value::Array(array) => format!("an array of shape {}", array.shape),
                _ => return unknown,
            };
            self.rules
                .error(Topic::Shape, format!("{subject} cannot be unpacked into {count} values"));
            return unknown;
        }
        let pick = |at: usize| {
            let at = at as i64 - if star.is_some_and(|star| at > star) { count as i64 } else { 0 };
            item_at(value, at).unwrap_or_else(|| item.clone())
        };
        (0..count).map(pick).collect()
    }

    fn assign_attribute(&mut self, target: &ast::ExprAttribute, value: &Value) {
        let changed = match self.expr(&target.value) {
            // As in `a.shape = …`.
            Value::Array(_) => Value::Unknown,
            Value::Object(class, _) => {
                let Some(declared) = self.field(class, &target.attr) else { return };
                // A field may take new sizes, so those of the object are forgotten.
                let subject = format!("the field `{}`", target.attr);
                Bindings::default().conform(&mut self.rules, &subject, &declared, value);
                self.report(target);
                Value::Object(class, Default::default())
            }
            _ => return,
        };
        if let Expr::Name(name) = &*target.value {
            self.set(&name.id, changed);
        }
    }

    fn annotated_assign(&mut self, assign: &ast::StmtAnnAssign) {
        let declared = self.annotation(&assign.annotation);
        let Some(source) = &assign.value else { return };
        let mut value = self.expr(source);
        let mut bindings = self.frame.bindings.clone();
        bindings.conform(&mut self.rules, "this value", &declared, &value);
        self.report(&**source);
        if !matches!(declared, Type::Any | Type::Plain(_)) {
            bindings.declare(declared.names(), self.new_scope(), false);
            value = value.refined(bindings.value(&declared));
        }
        match &*assign.target {
            Expr::Attribute(_) => {}
            target => self.assign(target, value),
        }
    }

    fn augmented_assign(&mut self, assign: &ast::StmtAugAssign) {
        let (old, operand) = (self.expr(&assign.target), self.expr(&assign.value));
        if let Value::Array(array) = &old
            && array.is_mutable()
        {
            self.rules.update(array, assign.op, &operand);
            return self.report(assign);
        }
        // An array of no axes is written into, but a scalar is replaced.
        let is_scalar = !matches!(&old, Value::Array(array) if array.shape.rank().is_none() || !array.history.maybe_scalar);
        let is_element = assign.target.is_subscript_expr();
        // An element's type is that of its array, so only storing it can change its precision.
        let result = if is_element {
            self.quietly(|this| this.binary(assign, assign.op, [old.clone(), operand]))
        } else {
            self.binary(assign, assign.op, [old.clone(), operand])
        };
        self.assign(
            &assign.target,
            if is_scalar || is_element { result } else { result.join(&old) },
        );
    }
}
