//! Operators and functions that work on each element.

use ruff_python_ast::Operator;

use crate::dtype::{Dtype, Kind};
use crate::jaxtyping::Family;
use crate::shapes::array::{ANY_DTYPE, Array, History};
use crate::shapes::is_among;
use crate::shapes::rules::{Rules, Topic};
use crate::shapes::value::{Arguments, Value};

/// How the result's type follows from that in which the operands meet.
#[derive(Clone, Copy, PartialEq)]
enum Gives {
    Same,
    /// The same, but booleans become integers.
    Number,
    Float,
    Quotient,
    Real,
    /// Whole floats. What integers give depends on the version.
    Rounded,
    Bool,
}

/// Each group with its number of operands.
const UFUNCS: [(usize, Gives, &str); 11] = [
    (1, Gives::Same, "negative positive sign invert"),
    (1, Gives::Number, "square reciprocal conj conjugate"),
    (
        1,
        Gives::Float,
        "sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh \
         tanh arcsinh arccosh arctanh asin acos atan asinh acosh atanh fabs deg2rad rad2deg \
         degrees radians",
    ),
    (1, Gives::Real, "abs absolute real imag"),
    (1, Gives::Rounded, "floor ceil trunc rint"),
    (1, Gives::Bool, "isnan isinf isfinite signbit logical_not"),
    (
        2,
        Gives::Same,
        "add subtract multiply maximum minimum fmax fmin bitwise_and bitwise_or bitwise_xor",
    ),
    (2, Gives::Number, "power pow floor_divide mod remainder fmod left_shift right_shift"),
    (2, Gives::Float, "arctan2 atan2 hypot logaddexp logaddexp2 copysign nextafter"),
    (2, Gives::Quotient, "divide true_divide"),
    (
        2,
        Gives::Bool,
        "equal not_equal less less_equal greater greater_equal logical_and logical_or logical_xor \
         isclose",
    ),
];

impl Gives {
    fn of(op: Operator) -> Self {
        match op {
            Operator::Div => Self::Quotient,
            Operator::Pow | Operator::FloorDiv | Operator::Mod => Self::Number,
            Operator::LShift | Operator::RShift => Self::Number,
            _ => Self::Same,
        }
    }

    fn dtype(self, common: Family) -> Family {
        match (self, common.kinds().0) {
            (Self::Bool, _) => Family::Exactly(Dtype::BOOL),
            (Self::Number, Kind::Bool)
            | (Self::Rounded, Kind::Bool | Kind::Unsigned | Kind::Signed) => ANY_DTYPE,
            (Self::Same | Self::Number | Self::Rounded, _) => common,
            (Self::Float, _) => common.map(Dtype::inexact),
            (Self::Quotient, _) => common.map(Dtype::quotient),
            (Self::Real, _) => common.map(Dtype::real),
        }
    }
}

impl Rules {
    pub(super) fn ufunc(&mut self, name: &str, arguments: &Arguments) -> Option<Array> {
        let operands = &arguments.positional[..];
        match (name, operands) {
            ("where", [condition, choices @ ..]) if choices.len() == 2 => {
                let chosen = self.elementwise(Gives::Same, choices)?;
                let shape = self.broadcast(&condition.array_or_unknown(), &chosen)?;
                Some(chosen.with_shape(shape))
            }
            ("clip", [array, ..]) if operands.len() <= 3 => {
                let bounds = [(1, "min"), (2, "max"), (1, "a_min"), (2, "a_max")];
                let bounds = bounds.into_iter().filter_map(|(at, name)| arguments.get(at, name));
                self.elementwise(
                    Gives::Same,
                    &[array].into_iter().chain(bounds).cloned().collect::<Vec<_>>(),
                )
            }
            ("round" | "around", [array, ..]) => {
                let mut rounded = self.elementwise(Gives::Number, std::slice::from_ref(array))?;
                rounded.history.whole =
                    arguments.integer(1, "decimals", 0).is_none_or(|digits| digits <= 0);
                Some(rounded)
            }
            _ => {
                let &(count, gives, _) = UFUNCS.iter().find(|(.., names)| is_among(name, names))?;
                let operands = Some(operands).filter(|operands| operands.len() == count)?;
                let Some(dtype) = arguments.keyword("dtype") else {
                    return self.elementwise(gives, operands);
                };
                self.elementwise(Gives::Bool, operands)?.cast(Some(dtype))
            }
        }
    }

    pub(in crate::shapes) fn operator(
        &mut self,
        op: Operator,
        operands: &[Value; 2],
    ) -> Option<Array> {
        match op {
            Operator::MatMult => self.matmul(operands),
            _ => self.elementwise(Gives::of(op), operands),
        }
    }

    pub(in crate::shapes) fn compare(&mut self, operands: &[Value; 2]) -> Option<Array> {
        self.elementwise(Gives::Bool, operands)
    }

    /// `target op= value`, which changes neither the shape nor the type.
    pub(in crate::shapes) fn update(
        &mut self,
        target: &Array,
        op: Operator,
        value: &Value,
    ) -> Option<()> {
        let operands = [target.clone().into(), value.clone()];
        let shape = match op {
            Operator::MatMult => return None,
            _ => self.broadcast(target, &value.array()?)?,
        };
        let is_longer = shape.rank().zip(target.shape.rank()).is_some_and(|(new, old)| new > old);
        if is_longer || !self.fits(&shape, &target.shape) {
            let target = &target.shape;
            return self
                .fail(format!("a result of shape {shape} cannot replace {target} in place"));
        }
        let dtype = Gives::of(op).dtype(self.common_dtype(&operands));
        if dtype.kinds().0 > target.dtype.kinds().1 {
            let message =
                format!("`{op}=` gives {dtype}, which NumPy will not cast to {}", target.dtype);
            self.error(Topic::Precision, message);
        } else if let Value::Array(array) = value
            && array.dtype.kinds().0 >= Kind::Float
        {
            self.note_narrowing(target.dtype, &Array { dtype, ..Array::clone(array) }.into());
        }
        Some(())
    }

    /// An operand that is not known may be of a class with rules of its own, such as `np.matrix`.
    fn elementwise(&mut self, gives: Gives, operands: &[Value]) -> Option<Array> {
        let mut arrays = operands.iter().map(Value::array).collect::<Option<Vec<_>>>()?.into_iter();
        let mut result = arrays.next()?;
        for array in arrays {
            let shape = self.broadcast(&result, &array)?;
            result.history = merge(&result, &array, shape.axes().len());
            result.shape = shape;
        }
        // The type of a power of booleans depends on the exponent's value.
        let is_odd = gives == Gives::Number && operands[0].array()?.dtype.kinds().0 == Kind::Bool;
        result.dtype = if is_odd { ANY_DTYPE } else { gives.dtype(self.common_dtype(operands)) };
        self.note_promotion(operands, result.dtype);
        result.history.whole = match gives {
            Gives::Float | Gives::Quotient => false,
            _ => result.history.whole || gives == Gives::Rounded,
        };
        Some(result)
    }
}

/// The history of a result with that many axes.
fn merge(a: &Array, b: &Array, axes: usize) -> History {
    let is_whole = |array: &Array| array.history.whole || array.dtype.kinds().1 < Kind::Float;
    let reduced_from = [a, b].into_iter().find_map(|array| array.history.reduced_from.clone());
    History {
        intent: a.history.intent.max(b.history.intent),
        reduced_from: reduced_from.filter(|before| before.axes().len() > axes),
        cast: [a, b]
            .iter()
            .any(|array| array.history.cast && array.dtype == super::promote(a.dtype, b.dtype)),
        whole: is_whole(a) && is_whole(b),
        maybe_scalar: !a.is_mutable() && !b.is_mutable(),
    }
}
