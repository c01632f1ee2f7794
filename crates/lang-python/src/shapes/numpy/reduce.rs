//! Functions that work along an axis.

use crate::dtype::Dtype;
use crate::shapes::array::{Array, Axis, Intent, Shape};
use crate::shapes::dim::Dim;
use crate::shapes::rules::Rules;
use crate::shapes::value::{Arguments, Value};

impl Rules {
    pub(super) fn reduce(&mut self, name: &str, arguments: &Arguments) -> Option<Array> {
        let name = name.strip_prefix("nan").unwrap_or(name);
        let rule: fn(Dtype) -> Dtype = match name {
            "sum" | "prod" | "cumsum" | "cumprod" => Dtype::total,
            "mean" | "median" => Dtype::quotient,
            "std" | "var" | "linalg.norm" => |dtype| dtype.quotient().real(),
            "max" | "min" | "amax" | "amin" | "ptp" | "sort" | "diff" => |dtype| dtype,
            "argmax" | "argmin" | "argsort" => |_| Dtype::INT64,
            "any" | "all" => |_| Dtype::BOOL,
            _ => return None,
        };
        let mut array = arguments.array(0)?;
        array.dtype = array.dtype.map(rule);
        array.history.whole &= !matches!(name, "mean" | "median" | "std" | "var" | "linalg.norm");
        let axis_at = if matches!(name, "linalg.norm" | "diff") { 2 } else { 1 };
        // Only some take a type after the axis, and the rest an array to write to.
        let dtype = arguments.get(axis_at + 1, "dtype");
        let array = array.cast(dtype).filter(|_| arguments.positional.len() <= 3)?;
        let axis = arguments.get(axis_at, "axis");
        match name {
            "cumsum" | "cumprod" if axis.is_none() => {
                Some(array.with_shape(Shape::of([array.shape.size()])))
            }
            "cumsum" | "cumprod" | "sort" | "argsort" => {
                let flattens = arguments.positional.contains(&Value::None)
                    || arguments.keywords.contains(&("axis", Value::None));
                self.locate(&array.shape, arguments.integer(1, "axis", -1).filter(|_| !flattens)?)?;
                Some(array)
            }
            "diff" => self.diff(&array, arguments),
            _ => self.collapse(
                &array,
                axis,
                arguments.keyword("keepdims").map_or(Some(false), Value::truth),
            ),
        }
    }

    fn diff(&mut self, array: &Array, arguments: &Arguments) -> Option<Array> {
        if arguments.keyword("prepend").or(arguments.keyword("append")).is_some() {
            return None;
        }
        let (shape, at) = self.locate(&array.shape, arguments.integer(2, "axis", -1)?)?;
        let length = shape.axes()[at].dim()?.minus(&Dim::Fixed(arguments.integer(1, "n", 1)?));
        let length = length.fixed().map_or(length, |length| Dim::Fixed(length.max(0)));
        Some(array.with_shape(shape.spliced(at..at + 1, [Axis::One(length)])))
    }

    fn collapse(
        &mut self,
        array: &Array,
        axis: Option<&Value>,
        keep: Option<bool>,
    ) -> Option<Array> {
        let vague = || Some(array.contracted(Shape::unknown()));
        let (Some(keep), Some(axis)) = (keep, axis) else {
            return match (keep, array.shape.rank()) {
                (Some(false), _) => Some(array.contracted(Shape::default())),
                (Some(true), Some(rank)) => Some(array.with_shape(Shape::of(vec![Dim::ONE; rank]))),
                _ => vague(),
            };
        };
        let numbers = axis.items().unwrap_or_else(|| [axis.clone()].into());
        let Some(numbers) = numbers.iter().map(Value::fixed).collect::<Option<Vec<_>>>() else {
            return vague();
        };
        let (mut before, mut positions) = (array.shape.clone(), Vec::new());
        for &number in &numbers {
            let (shape, position) = self.locate(&before, number)?;
            if shape != before && numbers.len() > 1 {
                return vague();
            }
            before = shape;
            positions.push(position);
        }
        let kept = before.axes().iter().enumerate().filter_map(|(at, axis)| {
            match positions.contains(&at) {
                true => keep.then_some(Axis::One(Dim::ONE)),
                false => Some(axis.clone()),
            }
        });
        let mut result = array.contracted(Shape::new(kept.collect()));
        let is_leading = positions.iter().all(|&at| at < positions.len());
        result.history.reduced_from = (!keep && !is_leading).then_some(before);
        result.history.intent = Intent::None;
        Some(result)
    }
}
