//! The standard library: `<math.h>` in both precisions, and a little of the rest.

use floatproof_ir::FailureKind;
use floatproof_lang::builder::{Expression, Flow, Frontend, IntegerType, Operand, Term};
use floatproof_num::{Context, Format, Op, Test};

use super::Lowerer;
use super::tag::{Beyond, Extent, Tag, Value, context, typed};
use crate::compiler::ASSERT;
use crate::syntax::{Expr, Operator};
use crate::target::Target;
use crate::types::{Kind, Type};

const PRINTING: [&str; 8] =
    ["printf", "fprintf", "puts", "fputs", "putchar", "fputc", "perror", "fflush"];
/// What the macros of `<math.h>` become. Each takes any float type, and gives an `int`.
const GENERIC: [&str; 13] = [
    "isnan",
    "isinf",
    "isinf_sign",
    "isfinite",
    "isnormal",
    "signbit",
    "fpclassify",
    "isgreater",
    "isgreaterequal",
    "isless",
    "islessequal",
    "islessgreater",
    "isunordered",
];

const OTHER_MATHS: [&str; 9] =
    ["lround", "llround", "lrint", "llrint", "ldexp", "scalbn", "frexp", "modf", "sincos"];

pub fn is_generic(name: &str) -> bool {
    GENERIC.contains(&name)
}

/// The type of `__builtin_NAME(...)`, where no header declares `NAME`.
pub fn builtin_result(name: &str, target: &Target) -> Option<Type> {
    Some(match name {
        "inff" | "huge_valf" | "nanf" => Kind::Float(Format::BINARY32).into(),
        "inf" | "huge_val" | "nan" => Kind::Float(target.double).into(),
        "signbitf" | "signbitl" => target.int.into(),
        "expect" => IntegerType { bits: target.long_bits, signed: true }.into(),
        "unreachable" | "trap" => Kind::Void.into(),
        _ => is_generic(name).then_some(target.int)?.into(),
    })
}

fn operator(name: &str) -> Option<Op> {
    let is_in_c = |op: &Op| !matches!(op, Op::Cast | Op::Neg | Op::Square);
    let name = if name == "rint" { "nearbyint" } else { name };
    Op::ALL.iter().copied().filter(is_in_c).find(|op| op.name() == name)
}

/// A name without its suffix, if that is the one for arguments of this format.
fn stem<'n>(name: &'n str, is_builtin: bool, format: Format, target: &Target) -> Option<&'n str> {
    if is_builtin && is_generic(name) {
        return Some(name);
    }
    let suffixes = [("f", Format::BINARY32), ("l", target.long_double), ("", target.double)];
    let stems = suffixes.into_iter().filter(|it| it.1 == format);
    let mut stems = stems.filter_map(|(suffix, _)| name.strip_suffix(suffix));
    // The function `isinf`, unlike the macro, gives what its library pleases.
    stems.find(|&stem| {
        operator(stem).is_some() || OTHER_MATHS.contains(&stem) || (is_builtin && is_generic(stem))
    })
}

impl Lowerer<'_> {
    /// `None` if the function is not one of the library's.
    pub(super) fn library(
        &mut self,
        name: &str,
        arguments: &[Value],
        call: &Expr,
        target: &Target,
    ) -> Option<Flow<Value>> {
        let (name, is_builtin) =
            name.strip_prefix("__builtin_").map_or((name, false), |it| (it, true));
        let types: Vec<&Type> = call.operands[1..].iter().map(|operand| &operand.ty).collect();
        Some(match (name, arguments) {
            (ASSERT, [holds]) => {
                self.is_true(holds).and_then(|it| self.b.assert(it)).map(|()| Value::Unset)
            }
            ("abort" | "exit" | "_Exit" | "trap", _) => {
                Err(self.b.fail(FailureKind::Raised("abort".into())))
            }
            ("unreachable", _) => Err(self.undefined("code that is marked unreachable is reached")),
            ("expect", [value, _]) => self.convert(value, [types[0], &call.ty], target),
            _ if PRINTING.contains(&name) => {
                self.trust("printing has no effect, and each format suits its arguments");
                Ok(Value::Atom(Tag::Opaque("what printing returns")))
            }
            ("__errno_location" | "__errno" | "__error", []) => {
                let (cell, pointee) = (self.b.allocate(Value::Unset), target.int.into());
                Ok(self.pointer_to(
                    cell.into(),
                    Extent { pointee, length: None, beyond: Beyond::Neighbour },
                ))
            }
            ("memcpy", [to, from, size]) => self
                .require_no_overlap([to, from], size, target)
                .and_then(|()| self.copy(to, Some(from), size, target)),
            ("memmove", [to, from, size]) => self.copy(to, Some(from), size, target),
            ("memset", [to, byte, size])
                if byte.term().and_then(|it| self.b.known_integer(it)) == Some(0) =>
            {
                self.copy(to, None, size, target)
            }
            ("abs" | "labs" | "llabs", [value]) if let Kind::Integer(ty) = call.ty.kind => {
                let size =
                    self.term(value).map(|it| self.b.apply(Op::Abs, Context::INTEGER, &[it]));
                size.and_then(|size| self.in_range(size, ty, target)).map(|it| typed(&call.ty, it))
            }
            ("inf" | "inff" | "huge_val" | "huge_valf" | "nan" | "nanf", _)
                if let Kind::Float(format) = call.ty.kind =>
            {
                let value = if name.starts_with("nan") { f64::NAN } else { f64::INFINITY };
                Ok(typed(&call.ty, self.b.float(value, context(format))))
            }
            _ => {
                let format = types
                    .iter()
                    .find_map(|ty| if let Kind::Float(it) = ty.kind { Some(it) } else { None })?;
                let stem = stem(name, is_builtin, format, target)?;
                let is_other = |ty: &&Type| matches!(ty.kind, Kind::Float(it) if it != format);
                let is_mixed = match is_generic(stem) {
                    true => stem != "fpclassify" && types.iter().any(|ty| ty.is_integer()),
                    false => types.iter().chain([&&call.ty]).any(is_other),
                };
                let maths = Maths { format, arguments, result: &call.ty, target };
                return if is_mixed { None } else { self.maths(stem, &maths).transpose() };
            }
        })
    }

    fn maths(&mut self, name: &str, call: &Maths<'_>) -> Flow<Option<Value>> {
        let (within, count) = (context(call.format), call.arguments.len());
        if let Some(op) = operator(name).filter(|op| op.arity() == count) {
            return self.elementary(op, call).map(Some);
        }
        let term = match (name, call.arguments) {
            _ if is_generic(name) => self.classified(name, call)?,
            ("lround" | "llround" | "lrint" | "llrint", [x])
                if let Kind::Integer(ty) = call.result.kind =>
            {
                let op = if name.ends_with("round") { Op::Round } else { Op::Nearbyint };
                let whole = self.term(x).map(|x| self.b.apply(op, within, &[x]))?;
                let fits = self.b.fits(whole, ty);
                let reason = "C does not say what a number out of range is rounded to";
                self.guard(fits, |this| this.b.unknown(reason)).map(|()| self.b.truncate(whole))?
            }
            ("ldexp" | "scalbn", [x, exponent]) => {
                // No two floats but zero are a factor of 2^2100 apart.
                let exponent =
                    self.term(exponent)?.apply_with(Op::Max, -2100.0).apply_with(Op::Min, 2100.0);
                let power = 2.0.apply_with(Op::Pow, exponent).within(Context::REAL);
                self.term(x).map(|x| self.b.evaluate(within, x * power))?
            }
            ("frexp", [x, exponent]) => {
                let [fraction, whole] = self.term(x).map(|x| self.b.split_exponent(x, within))?;
                self.give(exponent, call.target.int.into(), whole).map(|()| fraction)?
            }
            ("modf", [x, part]) => {
                let x = self.term(x)?;
                let whole = self.b.apply(Op::Trunc, within, &[x]);
                self.give(part, call.result.clone(), whole)?;
                let fraction =
                    x.test(Test::IsInf).select(0.0, x - whole).apply_with(Op::Copysign, x);
                self.b.evaluate(within, fraction)
            }
            ("sincos", [x, sine, cosine]) => {
                let x = self.term(x)?;
                for (op, pointer) in [(Op::Sin, sine), (Op::Cos, cosine)] {
                    let value = self.b.apply(op, within, &[x]);
                    self.give(pointer, Kind::Float(call.format).into(), value)?;
                }
                return Ok(Some(Value::Unset));
            }
            _ => return Ok(None),
        };
        Ok(Some(typed(call.result, term)))
    }

    /// Compilers make a product of a square and drop `fabs` from it, and may then fuse it.
    fn elementary(&mut self, op: Op, call: &Maths<'_>) -> Flow<Value> {
        let (terms, first) = (self.terms(call.arguments)?, &call.arguments[0]);
        let exponent = terms.last().and_then(|&it| self.b.known_integer(it));
        match (op, exponent, first.parts()) {
            (Op::Pow, Some(1), _) if call.target.may_fuse => Ok(first.clone()),
            (Op::Pow, Some(2), _) if call.target.may_fuse => {
                self.on_floats(Operator::Multiply, [first; 2], call.format, call.target)
            }
            (Op::Abs, _, [_, Value::Scalar(_, a), Value::Scalar(_, b)])
                if self.b.are_alike(*a, *b) =>
            {
                Ok(first.clone())
            }
            _ => Ok(typed(call.result, self.b.apply(op, context(call.format), &terms))),
        }
    }

    fn terms(&mut self, values: &[Value]) -> Flow<Vec<Term>> {
        values.iter().map(|value| self.term(value)).collect()
    }

    /// Stores a result through an out-parameter.
    fn give(&mut self, pointer: &Value, ty: Type, term: Term) -> Flow<()> {
        let place = self.pointer(pointer, Some(&ty)).and_then(|pointer| self.target(pointer))?;
        self.write(Some(&place), &ty, &typed(&ty, term))
    }

    /// C says only that these give something other than zero. GCC's `signbit` need not give 1.
    fn classified(&mut self, name: &str, call: &Maths<'_>) -> Flow<Term> {
        let test = |x: Term, test| x.test(test).within(context(call.format));
        let bit = |holds: Expression| holds.select(1.0, 0.0);
        let value = match (name, &self.terms(call.arguments)?[..]) {
            ("isnan", &[x]) => bit(test(x, Test::IsNan)),
            ("isinf", &[x]) => bit(test(x, Test::IsInf)),
            ("isinf_sign", &[x]) => {
                test(x, Test::IsInf).select(x.below(0.0).select(-1.0, 1.0), 0.0)
            }
            ("isfinite", &[x]) => bit(test(x, Test::IsFinite)),
            ("isnormal", &[x]) => bit(test(x, Test::IsNormal)),
            ("signbit", &[x]) => {
                self.trust("`signbit` is used only as a truth value");
                bit(test(x, Test::Signbit))
            }
            ("isgreater", &[x, y]) => bit(x.above(y)),
            ("isgreaterequal", &[x, y]) => bit(x.at_least(y)),
            ("isless", &[x, y]) => bit(x.below(y)),
            ("islessequal", &[x, y]) => bit(x.at_most(y)),
            ("islessgreater", &[x, y]) => bit(x.below(y) | x.above(y)),
            ("isunordered", &[x, y]) => bit(test(x, Test::IsNan) | test(y, Test::IsNan)),
            ("fpclassify", &[nan, infinite, normal, subnormal, zero, x]) => {
                let small = x.equals(0.0).select(zero, subnormal);
                let finite = test(x, Test::IsNormal).select(normal, small);
                test(x, Test::IsNan).select(nan, test(x, Test::IsInf).select(infinite, finite))
            }
            _ => return self.unmodelled(&format!("this use of `{name}`")),
        };
        Ok(self.b.evaluate(Context::INTEGER, value))
    }
}

/// A call with a float among its arguments.
struct Maths<'a> {
    format: Format,
    arguments: &'a [Value],
    result: &'a Type,
    target: &'a Target,
}
