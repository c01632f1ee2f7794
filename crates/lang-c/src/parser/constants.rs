//! Literals, and the values of integer constant expressions.

use floatproof_lang::builder::{Bitwise, IntegerType};
use floatproof_num::{Format, Literal};

use super::{Parsed, Parser};
use crate::syntax::{Expr, ExprKind, Operator};
use crate::types::{Kind, Type, wrapped};

impl Parser<'_> {
    pub(super) fn constant(&mut self) -> Parsed<i128> {
        let start = self.at;
        let known = self.conditional()?.known;
        known.map_or_else(|| self.refuse(start, "a constant expression cannot be worked out"), Ok)
    }

    pub(super) fn number(&self, text: &str) -> Option<(ExprKind, Type)> {
        let text = (text.len() <= Literal::MAX_LENGTH).then(|| text.to_ascii_lowercase())?;
        let marker = if text.starts_with("0x") { 'p' } else { 'e' };
        if !text.contains(['.', marker]) {
            return self.integer(&text);
        }
        let (digits, format) = match (text.strip_suffix('f'), text.strip_suffix('l')) {
            (Some(digits), _) => (digits, Format::BINARY32),
            (_, Some(digits)) => (digits, self.target.long_double),
            _ => (&text[..], self.target.constant),
        };
        Some((ExprKind::Float(Box::new(Literal::parse(digits)?)), Kind::Float(format).into()))
    }

    fn integer(&self, text: &str) -> Option<(ExprKind, Type)> {
        let digits = text.trim_end_matches(['u', 'l']);
        let suffix = &text[digits.len()..];
        let (digits, radix) = match (digits.strip_prefix("0x"), digits.strip_prefix("0b")) {
            (Some(digits), _) => (digits, 16),
            (_, Some(digits)) => (digits, 2),
            _ => (digits, if digits.starts_with('0') { 8 } else { 10 }),
        };
        let value = i128::from_str_radix(digits, radix).ok()?;
        let is_allowed =
            |signed: bool| if suffix.contains('u') { !signed } else { signed || radix != 10 };
        let widths = [self.target.int.bits, self.target.long_bits, 64].into_iter();
        let types = (widths.skip(suffix.matches('l').count()))
            .flat_map(|bits| [true, false].map(|signed| IntegerType { bits, signed }));
        let ty =
            types.filter(|it| is_allowed(it.signed)).find(|&it| wrapped(value, it) == value)?;
        Some((ExprKind::Integer(value), ty.into()))
    }

    /// The value of `'c'`.
    pub(super) fn character(&self, text: &str) -> Option<i128> {
        let code = match text.strip_prefix('\'')?.strip_suffix('\'')?.as_bytes() {
            [plain] => *plain,
            [b'\\', b'x', digits @ ..] => {
                u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?
            }
            [b'\\', digits @ ..] if digits.first()?.is_ascii_digit() => {
                u8::from_str_radix(str::from_utf8(digits).ok()?, 8).ok()?
            }
            [b'\\', same @ (b'\\' | b'\'' | b'"' | b'?')] => *same,
            [b'\\', letter] => 7 + b"abtnvfr".iter().position(|known| known == letter)? as u8,
            _ => return None,
        };
        Some(wrapped(code.into(), self.target.char))
    }
}

/// The value of an operation on integer constants.
pub(super) fn folded(kind: &ExprKind, operands: &[Expr], ty: &Type) -> Option<i128> {
    let values: Vec<i128> = operands.iter().map(|operand| operand.known).collect::<Option<_>>()?;
    let value = match (kind, &values[..]) {
        (ExprKind::Integer(value), []) | (ExprKind::Load | ExprKind::Convert, [value]) => *value,
        (ExprKind::Negate, [value]) => -value,
        (ExprKind::Complement, [value]) => !value,
        (ExprKind::Not, [value]) => (*value == 0).into(),
        (ExprKind::Binary(operator), &[a, b]) => binary(*operator, a, b)?,
        (ExprKind::Compare(comparison), [a, b]) => comparison.holds(a.partial_cmp(b)).into(),
        (ExprKind::And, &[a, b]) => (a != 0 && b != 0).into(),
        (ExprKind::Or, &[a, b]) => (a != 0 || b != 0).into(),
        (ExprKind::Conditional, &[condition, yes, no]) => [no, yes][usize::from(condition != 0)],
        _ => return None,
    };
    match ty.kind {
        Kind::Integer(integer) => Some(wrapped(value, integer)),
        Kind::Bool => Some((value != 0).into()),
        _ => None,
    }
}

fn binary(operator: Operator, a: i128, b: i128) -> Option<i128> {
    match operator {
        Operator::Add => Some(a + b),
        Operator::Subtract => Some(a - b),
        Operator::Multiply => Some(a.wrapping_mul(b)),
        Operator::Divide => a.checked_div(b),
        Operator::Remainder => a.checked_rem(b),
        Operator::Shift { is_left: true } => a.checked_shl(b.try_into().ok()?),
        Operator::Shift { is_left: false } => a.checked_shr(b.try_into().ok()?),
        Operator::Bitwise(Bitwise::And) => Some(a & b),
        Operator::Bitwise(Bitwise::Or) => Some(a | b),
        Operator::Bitwise(Bitwise::Xor) => Some(a ^ b),
    }
}
