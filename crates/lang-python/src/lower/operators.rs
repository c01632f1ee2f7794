//! Arithmetic operators, and which type's rules each follows.

use floatproof_lang::builder::{Flow, Frontend, Left};
use ruff_python_ast::{Operator, UnaryOp};

use super::guesses::Guess;
use super::{Hook, Lowerer, Tag, Value, numbers, numpy, tag};

/// Whether the type is a builtin one, all of whose operators are known.
fn is_builtin(value: &Value) -> bool {
    matches!(value.tag(), Some(Tag::None | Tag::Str(_) | Tag::Text | Tag::Tuple | Tag::List))
        || tag::is_number(value)
}

impl Lowerer<'_> {
    pub(super) fn binary(&mut self, op: Operator, a: &Value, b: &Value) -> Flow<Value> {
        let a = &numbers::widen(self, op, a, b)?;
        let b = &numbers::widen(self, op, b, a)?;
        self.split(a, |this, a| this.split(b, |this, b| this.binary_of(op, a, b)))
    }

    fn binary_of(&mut self, op: Operator, a: &Value, b: &Value) -> Flow<Value> {
        if self.class_of(a).is_none() && self.class_of(b).is_none() {
            return self.native_binary(op, a, b);
        }
        let is_reflected = a.tag() != b.tag();
        let methods = [(a, op.dunder(), b), (b, op.reflected_dunder(), a)];
        self.dispatch(&methods[..1 + usize::from(is_reflected)], &mut |this| {
            let (a, b) = (&this.unwrapped(a), &this.unwrapped(b));
            if this.class_of(a).is_none() && this.class_of(b).is_none() {
                return this.native_binary(op, a, b);
            }
            let is_closed = |it| is_builtin(it) || this.class_of(it).is_some();
            Err(if is_closed(a) && is_closed(b) {
                this.raise("TypeError")
            } else {
                this.no_operator(op.as_str(), a, b)
            })
        })
    }

    /// Tries the special method of the left operand and then that of the right, each given as its
    /// receiver, name and argument, until one gives other than `NotImplemented`.
    pub(super) fn dispatch(
        &mut self,
        methods: &[(&Value, &str, &Value)],
        otherwise: &mut dyn FnMut(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        if let [(left, ..), (right, reflected, _)] = methods {
            let has_reflected = self.class_attribute(right, reflected).is_some();
            // The left operand may take on an object, and a subclass on the right may come first.
            let is_open = !is_builtin(left) && self.class_of(left).is_none()
                || tag::is_string(left) && *reflected == "__rmod__";
            let is_builtin_too = self.unwrapped(left).tag() != left.tag()
                && self.class_attribute(left, methods[0].1).is_none();
            if has_reflected && (is_open || is_builtin_too || self.is_strict_subclass(right, left))
            {
                return Err(self.unmodelled_on(&format!("`{reflected}` with"), left));
            }
        }
        self.try_methods(methods, otherwise)
    }

    fn try_methods(
        &mut self,
        methods: &[(&Value, &str, &Value)],
        otherwise: &mut dyn FnMut(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let Some((&(receiver, name, argument), rest)) = methods.split_first() else {
            return otherwise(self);
        };
        let result = self
            .special(receiver, name, [argument.clone()])?
            .unwrap_or(Value::Atom(Tag::NotImplemented));
        self.split(&result, |this, result| match result {
            Value::Atom(Tag::NotImplemented) => this.try_methods(rest, otherwise),
            _ => Ok(result.clone()),
        })
    }

    fn native_binary(&mut self, op: Operator, a: &Value, b: &Value) -> Flow<Value> {
        use Operator::{BitAnd, BitOr, BitXor, LShift, RShift};
        if matches!(op, BitAnd | BitOr | BitXor | LShift | RShift) {
            [a, b]
                .into_iter()
                .filter(|it| it.tag() == Some(&Tag::Float))
                .for_each(|it| self.hint(it, Guess::Int));
        }
        if let Some(result) = numpy::binary(self, op, a, b)? {
            return Ok(result);
        }
        if let Some(result) = numbers::binary(self, op, a, b)? {
            return Ok(result);
        }
        if let Some(result) = self.container_binary(op, a, b)? {
            return Ok(result);
        }
        let is_closed = is_builtin(a) && is_builtin(b) && !(tag::is_number(a) && tag::is_number(b));
        Err(if is_closed { self.raise("TypeError") } else { self.no_operator(op.as_str(), a, b) })
    }

    fn container_binary(&mut self, op: Operator, a: &Value, b: &Value) -> Hook {
        let is_sequence = |it: &Value| matches!(it.tag(), Some(Tag::Tuple | Tag::List));
        let result = match (op, a, b) {
            (Operator::Add, Value::Atom(Tag::Str(x)), Value::Atom(Tag::Str(y))) => {
                self.new_string(format!("{x}{y}"))?
            }
            (Operator::Add, ..) if tag::is_string(a) && tag::is_string(b) => Value::Atom(Tag::Text),
            (Operator::Add, ..) if is_sequence(a) && a.tag() == b.tag() => {
                let (x, y) = (self.collect(a)?, self.collect(b)?);
                let contents = self.concatenated(Tag::Tuple, &x, &y)?;
                self.like(a, &contents)?
            }
            (Operator::Mult, ..) if is_sequence(a) || tag::is_string(a) => self.repeated(a, b)?,
            (Operator::Mult, ..) if is_sequence(b) || tag::is_string(b) => self.repeated(b, a)?,
            (Operator::Mod, ..) if tag::is_string(a) => self.percent_format(a, b)?,
            (Operator::BitOr, ..)
                if self.is_type(a) && self.is_type(b) && !(tag::is_none(a) && tag::is_none(b)) =>
            {
                Value::record(Tag::Generic, [tag::native("typing.Union"), a.clone(), b.clone()])
            }
            _ => return Ok(None),
        };
        Ok(Some(result))
    }

    pub(super) fn no_operator(&mut self, op: &str, a: &Value, b: &Value) -> Left {
        match [a, b]
            .into_iter()
            .find(|it| matches!(it.tag(), Some(Tag::Native(_) | Tag::Opaque(_))))
        {
            Some(foreign) => self.unmodelled_on("", foreign),
            None => self.unmodelled(format_args!(
                "`{op}` between {} and {}",
                tag::described(a),
                tag::described(b)
            )),
        }
    }

    /// The value that `target op= operand` assigns.
    pub(super) fn in_place(
        &mut self,
        op: Operator,
        target: &Value,
        operand: &Value,
    ) -> Flow<Value> {
        let can_change = |it: &Value| it.term().is_none();
        if !self.b.alternatives(target).iter().any(can_change) {
            return self.binary(op, target, operand);
        }
        self.split_all(&[target.clone(), operand.clone()], &mut |this, operands| {
            let (target, operand) = (&operands[0], &operands[1]);
            match (op, target) {
                (Operator::Add, Value::Reference(Tag::List, cell))
                    if !matches!(operand.tag(), Some(Tag::Numpy(_))) =>
                {
                    this.extend(*cell, operand).map(|()| target.clone())
                }
                (_, Value::Reference(Tag::List | Tag::Dict | Tag::Set, _)) => {
                    Err(this.no_operator(&format!("{}=", op.as_str()), target, operand))
                }
                _ => match numpy::in_place(this, op, target, operand)? {
                    Some(result) => Ok(result),
                    None => this
                        .try_methods(&[(target, op.in_place_dunder(), operand)], &mut |this| {
                            this.binary(op, target, operand)
                        }),
                },
            }
        })
    }

    pub(super) fn unary(&mut self, op: UnaryOp, value: &Value) -> Flow<Value> {
        let name = match op {
            UnaryOp::USub => "__neg__",
            UnaryOp::UAdd => "__pos__",
            UnaryOp::Invert => "__invert__",
            UnaryOp::Not => return self.truth(value).map(|holds| tag::boolean(self.b.not(holds))),
        };
        self.split(value, |this, value| {
            if let Some(result) = this.special(value, name, [])? {
                return Ok(result);
            }
            let value = &this.unwrapped(value);
            if let Some(result) = numpy::unary(this, op, value)? {
                return Ok(result);
            }
            match numbers::unary(this, op, value)? {
                Some(result) => Ok(result),
                None if is_builtin(value) && !tag::is_number(value) => Err(this.raise("TypeError")),
                None => Err(this.unmodelled_on(&format!("`{}` on", op.as_str()), value)),
            }
        })
    }
}
