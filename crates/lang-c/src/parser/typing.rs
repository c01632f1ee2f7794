//! The types of expressions, and the conversions that C makes unasked (C11 6.3 and 6.5).

use floatproof_lang::MAX_NESTING;
use floatproof_lang::builder::{Bitwise, IntegerType};
use floatproof_num::Comparison;

use super::constants::folded;
use super::{Parsed, Parser};
use crate::syntax::{Expr, ExprKind, Extent, Operator};
use crate::types::{Kind, Type};

fn operator(symbol: &str) -> Option<Operator> {
    Some(match symbol {
        "+" => Operator::Add,
        "-" => Operator::Subtract,
        "*" => Operator::Multiply,
        "/" => Operator::Divide,
        "%" => Operator::Remainder,
        "<<" | ">>" => Operator::Shift { is_left: symbol == "<<" },
        "&" => Operator::Bitwise(Bitwise::And),
        "|" => Operator::Bitwise(Bitwise::Or),
        "^" => Operator::Bitwise(Bitwise::Xor),
        _ => return None,
    })
}

fn comparison(symbol: &str) -> Option<Comparison> {
    use Comparison::*;
    [Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual]
        .into_iter()
        .find(|it| it.name() == symbol)
}

impl Parser<'_> {
    /// An expression that runs from `start` to here.
    pub(super) fn node(
        &self,
        start: usize,
        kind: ExprKind,
        ty: Type,
        operands: impl Into<Vec<Expr>>,
    ) -> Parsed<Expr> {
        let operands = operands.into();
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        if depth > MAX_NESTING {
            return self.too_deep(start);
        }
        let acts = matches!(kind, ExprKind::Call | ExprKind::Assign { .. } | ExprKind::Compound(_));
        let has_effect = acts || operands.iter().any(|operand| operand.has_effect);
        let (known, extent) = (folded(&kind, &operands, &ty), self.since(start));
        Ok(Expr { kind, operands, ty, extent, known, has_effect, depth })
    }

    /// An operation that has no text of its own.
    fn implicit(&self, kind: ExprKind, ty: Type, operand: Expr) -> Parsed<Expr> {
        let extent @ Extent(start, _) = operand.extent;
        self.node(start, kind, ty, [operand]).map(|expr| Expr { extent, ..expr })
    }

    /// Reads an object, and makes a pointer of an array or a function.
    pub(super) fn value(&self, expr: Expr) -> Parsed<Expr> {
        use ExprKind::*;
        match (&expr.ty.kind, &expr.kind) {
            (_, Text) => Ok(Expr { ty: expr.ty.adjusted(), ..expr }),
            (Kind::Function(_), _) => Ok(Expr { ty: expr.ty.adjusted(), ..expr }),
            (Kind::Array(..), _) => self.implicit(Decay, expr.ty.adjusted(), expr),
            (_, Variable(_) | Global(_) | Dereference | Member(_) | Compound(_)) => {
                self.implicit(Load, expr.ty.kind.clone().into(), expr)
            }
            _ => Ok(expr),
        }
    }

    pub(super) fn converted(&self, expr: Expr, to: &Type) -> Parsed<Expr> {
        let expr = self.value(expr)?;
        if expr.ty == *to && to.pointee().is_none() {
            return Ok(expr);
        }
        self.implicit(ExprKind::Convert, to.clone(), expr)
    }

    fn promotion(&self, ty: &Type) -> Type {
        match ty.kind {
            Kind::Bool => self.target.int.into(),
            Kind::Integer(narrow) if self.target.int.includes(narrow) => self.target.int.into(),
            _ => ty.kind.clone().into(),
        }
    }

    pub(super) fn promoted(&self, expr: Expr) -> Parsed<Expr> {
        let expr = self.value(expr)?;
        let ty = self.promotion(&expr.ty);
        self.converted(expr, &ty)
    }

    /// The usual arithmetic conversions. Of two types of one width, the unsigned one wins.
    fn common(&self, a: &Type, b: &Type) -> Option<Type> {
        let rank = |it: &IntegerType| (it.bits, !it.signed);
        let kind = match (self.promotion(a).kind, self.promotion(b).kind) {
            (Kind::Float(a), Kind::Float(b)) => Kind::Float(if a.includes(b) { a } else { b }),
            (float @ Kind::Float(_), Kind::Integer(_))
            | (Kind::Integer(_), float @ Kind::Float(_)) => float,
            (Kind::Integer(a), Kind::Integer(b)) => Kind::Integer(std::cmp::max_by_key(a, b, rank)),
            _ => return None,
        };
        Some(kind.into())
    }

    /// Brings two values to one type, as a comparison and `?:` do.
    pub(super) fn balanced(&self, a: Expr, b: Expr) -> Parsed<[Expr; 2]> {
        let (a, b) = (self.value(a)?, self.value(b)?);
        let other = || if a.ty.is_integer() { b.ty.clone() } else { a.ty.clone() };
        let ty = self.common(&a.ty, &b.ty).unwrap_or_else(other);
        Ok([self.converted(a, &ty)?, self.converted(b, &ty)?])
    }

    pub(super) fn binary(&self, start: usize, symbol: &str, a: Expr, b: Expr) -> Parsed<Expr> {
        let (a, b, int) = (self.value(a)?, self.value(b)?, self.target.int.into());
        let Some(operator) = operator(symbol) else {
            return match comparison(symbol) {
                Some(it) => self.node(start, ExprKind::Compare(it), int, self.balanced(a, b)?),
                None if symbol == "&&" => self.node(start, ExprKind::And, int, [a, b]),
                None => self.node(start, ExprKind::Or, int, [a, b]),
            };
        };
        let offset = |pointer: Expr, count: Expr| {
            let kind = ExprKind::Offset { is_forward: operator == Operator::Add };
            self.node(start, kind, pointer.ty.clone(), [pointer, self.promoted(count)?])
        };
        let operands = match (operator, a.ty.pointee().is_some(), b.ty.pointee().is_some()) {
            (Operator::Subtract, true, true) => {
                let ty = IntegerType { signed: true, ..self.target.size_type() };
                return self.node(start, ExprKind::Distance, ty.into(), [a, b]);
            }
            (Operator::Add | Operator::Subtract, true, false) => return offset(a, b),
            (Operator::Add, false, true) => return offset(b, a),
            (Operator::Shift { .. }, ..) => [self.promoted(a)?, self.promoted(b)?],
            _ => self.balanced(a, b)?,
        };
        self.node(start, ExprKind::Binary(operator), operands[0].ty.clone(), operands)
    }

    /// `target = value`, or with a symbol `target += value`.
    pub(super) fn assigned(
        &self,
        start: usize,
        target: Expr,
        (symbol, value): (&str, Expr),
        gives_old: bool,
    ) -> Parsed<Expr> {
        let (ty, is_compound) = (Type::from(target.ty.kind.clone()), !symbol.is_empty());
        let value = match is_compound {
            true => self.binary(
                start,
                symbol,
                self.node(start, ExprKind::Current, ty.clone(), [])?,
                value,
            )?,
            false => value,
        };
        let value = self.converted(value, &ty)?;
        self.node(start, ExprKind::Assign { is_compound, gives_old }, ty, [target, value])
    }

    pub(super) fn dereferenced(&self, start: usize, pointer: Expr) -> Parsed<Expr> {
        let pointer = self.value(pointer)?;
        match pointer.ty.pointee().cloned() {
            Some(Type { kind: Kind::Function(_), .. }) => Ok(pointer),
            Some(ty) => self.node(start, ExprKind::Dereference, ty, [pointer]),
            None => self.refuse(start, "it follows what is no pointer or array"),
        }
    }

    pub(super) fn address(&self, start: usize, mut object: Expr) -> Parsed<Expr> {
        match (&object.kind, &object.ty.kind) {
            (ExprKind::Dereference, _) => Ok(object.operands.remove(0)),
            (_, Kind::Function(_)) => self.value(object),
            _ => self.node(start, ExprKind::Address, object.ty.clone().pointer(), [object]),
        }
    }
}
