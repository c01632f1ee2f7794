//! Functions that move elements about, or join arrays.

use ruff_python_ast::Operator;

use crate::shapes::array::{Array, Axis, Intent, Shape};
use crate::shapes::dim::Dim;
use crate::shapes::rules::Rules;
use crate::shapes::value::{Arguments, Value};

const UNIT: Axis = Axis::One(Dim::ONE);

impl Rules {
    pub(super) fn rearrange(&mut self, name: &str, arguments: &Arguments) -> Option<Array> {
        if let "stack" | "concatenate" | "concat" | "vstack" | "hstack" | "column_stack" = name {
            return self.join_arrays(name, arguments)?.cast(arguments.keyword("dtype"));
        }
        if let ("append", [_, _], []) = (name, &arguments.positional[..], &arguments.keywords[..]) {
            let flat = |at| {
                arguments
                    .array(at)
                    .map(|part| part.with_shape(Shape::of([part.shape.size()])).into())
            };
            let positional = vec![Value::tuple([flat(0)?, flat(1)?])];
            return self
                .join_arrays("concatenate", &Arguments { positional, keywords: Vec::new() });
        }
        let array = arguments.array(0)?;
        let (shape, mut intent) = (&array.shape, array.history.intent);
        let second = |name| arguments.get(1, name);
        let shape = match name {
            "copy" | "flip" | "roll" | "nan_to_num" => return Some(array),
            "tril" | "triu" if shape.min_rank() >= 2 => return Some(array),
            "ravel" => Shape::of([shape.size()]),
            "reshape" => {
                intent = Intent::Reshaped;
                self.reshape(shape, second("shape").or(second("newshape"))?.shape())?
            }
            "expand_dims" => {
                intent = Intent::Inserted;
                self.insert_axis(shape, second("axis")?.fixed()?, UNIT)?
            }
            "squeeze" => self.squeeze(shape, second("axis"))?,
            "transpose" => self.transpose(shape, second("axes"))?,
            "matrix_transpose" => self.swap(shape, -1, -2)?,
            "swapaxes" => {
                self.swap(shape, second("axis1")?.fixed()?, arguments.get(2, "axis2")?.fixed()?)?
            }
            "moveaxis" => {
                let (shape, at) = self.locate(shape, second("source")?.fixed()?)?;
                let to = arguments.get(2, "destination")?.fixed()?;
                self.insert_axis(&shape.spliced(at..at + 1, []), to, shape.axes()[at].clone())?
            }
            "repeat" => self.repeat(shape, &second("repeats")?.dim(), arguments.get(2, "axis"))?,
            "broadcast_to" => {
                let target = second("shape")?.shape();
                if !self.fits(shape, &target) {
                    return self.fail(format!("shape {shape} does not broadcast to {target}"));
                }
                target
            }
            "diag" if second("k").is_none() => match &shape.dims()?[..] {
                [length] => Shape::of([length.clone(), length.clone()]),
                [rows, columns] => Shape::of([rows.join(columns)]),
                _ => return None,
            },
            _ => return None,
        };
        let mut result = array.with_shape(shape);
        result.history.intent = if result.shape.rank() == Some(1) { Intent::None } else { intent };
        Some(result)
    }

    fn reshape(&mut self, from: &Shape, to: Shape) -> Option<Shape> {
        let is_free = |axis: &Axis| axis.dim().and_then(Dim::fixed).is_some_and(|size| size < 0);
        let (size, free) = (from.size(), to.axes().iter().position(is_free));
        let others = free.map_or(to.clone(), |at| to.spliced(at..at + 1, [])).size();
        let fits = match free {
            Some(_) => size.apply(Operator::Mod, &others).fixed().is_none_or(|rest| rest == 0),
            // Reshaping is how code says that `n` is `h*w`, so only the same names must agree.
            None => !self.differ(&size, &others) || !same_names(&size, &others),
        };
        if !fits {
            return self.fail(format!("shape {from} cannot be reshaped to {to}"));
        }
        let rest = Axis::One(size.apply(Operator::FloorDiv, &others));
        Some(free.map_or(to.clone(), |at| to.spliced(at..at + 1, [rest])))
    }

    /// `axis` counts among the axes of the result.
    fn insert_axis(&mut self, shape: &Shape, axis: i64, new: Axis) -> Option<Shape> {
        let beside = usize::from(u8::try_from(if axis < 0 { !axis } else { axis }).ok()?);
        let unfolded = if axis < 0 { shape.unfold(0, beside) } else { shape.unfold(beside, 0) };
        let Some(unfolded) = unfolded else {
            return self.fail(format!("shape {shape} has no place for a new axis {axis}"));
        };
        let at = if axis < 0 { unfolded.axes().len() - beside } else { beside };
        Some(unfolded.spliced(at..at, [new]))
    }

    fn squeeze(&mut self, shape: &Shape, axis: Option<&Value>) -> Option<Shape> {
        let Some(axis) = axis else {
            let known = shape.dims().filter(|dims| dims.iter().all(|dim| self.is_firm(dim)));
            let squeezed =
                |dims: Vec<Dim>| Shape::of(dims.into_iter().filter(|dim| *dim != Dim::ONE));
            return Some(known.map_or_else(Shape::unknown, squeezed));
        };
        let (unfolded, at) = self.locate(shape, axis.fixed()?)?;
        if self.differ(unfolded.axes()[at].dim()?, &Dim::ONE) {
            return self
                .fail(format!("axis {} of shape {shape} does not have length 1", axis.dim()));
        }
        Some(unfolded.spliced(at..at + 1, []))
    }

    fn transpose(&mut self, shape: &Shape, order: Option<&Value>) -> Option<Shape> {
        let Some(dims) = shape.dims() else { return Some(Shape::unknown()) };
        let Some(order) = order else { return Some(Shape::of(dims.into_iter().rev())) };
        let order = order.items()?;
        if order.len() != dims.len() {
            return self
                .fail(format!("shape {shape} cannot be transposed by {} axes", order.len()));
        }
        let moved =
            order.iter().map(|axis| Some(dims[self.locate(shape, axis.fixed()?)?.1].clone()));
        Some(Shape::of(moved.collect::<Option<Vec<_>>>()?))
    }

    fn swap(&mut self, shape: &Shape, first: i64, second: i64) -> Option<Shape> {
        let (first, second) = (self.locate(shape, first)?, self.locate(shape, second)?);
        if first.0 != second.0 {
            return Some(Shape::unknown());
        }
        let mut axes = first.0.axes().to_vec();
        axes.swap(first.1, second.1);
        Some(Shape::new(axes))
    }

    fn repeat(&mut self, shape: &Shape, times: &Dim, axis: Option<&Value>) -> Option<Shape> {
        let Some(axis) = axis else { return Some(Shape::of([shape.size().times(times)])) };
        let (shape, at) = self.locate(shape, axis.fixed()?)?;
        Some(shape.spliced(at..at + 1, [Axis::One(shape.axes()[at].dim()?.times(times))]))
    }

    fn join_arrays(&mut self, name: &str, arguments: &Arguments) -> Option<Array> {
        let list = arguments.positional.first()?;
        let (count, item) = list.iterated();
        let items = list.items().unwrap_or_else(|| [item].into());
        let arrays = items.iter().map(Value::array).collect::<Option<Vec<_>>>()?;
        let parts: Vec<Value> = arrays.iter().cloned().map(Value::from).collect();
        // Only `concatenate` takes Python numbers as they are.
        let parts = if name.starts_with("concat") { items.to_vec() } else { parts };
        let dtype = self.common_dtype(&parts);
        if arguments.keyword("dtype").is_none() {
            self.note_promotion(&parts, dtype);
        }
        let shapes = arrays.iter().map(|array| widened(name, &array.shape));
        let shapes: Vec<Shape> = shapes.collect::<Option<_>>()?;
        if arguments.positional.contains(&Value::None)
            || arguments.keywords.contains(&("axis", Value::None))
        {
            return None;
        }
        let axis = match name {
            "hstack" => i64::from(shapes.first()?.rank()? > 1),
            "column_stack" => 1,
            _ => arguments.integer(1, "axis", 0)?,
        };
        let shape = if name == "stack" {
            let common = self.common_shape(&shapes, &shapes, "stacked")?;
            self.insert_axis(&common, axis, Axis::One(count))?
        } else {
            self.concatenate(&shapes, axis, list.items().is_some())?
        };
        let mut result = Array::new(shape, dtype);
        result.history.cast = arrays.iter().any(|array| array.history.cast);
        Some(result)
    }

    /// Unless the list is `complete`, the one shape stands for several.
    fn concatenate(&mut self, shapes: &[Shape], axis: i64, complete: bool) -> Option<Shape> {
        let mut total = if complete { Dim::Fixed(0) } else { Dim::Unknown };
        let mut others = Vec::new();
        for shape in shapes {
            let (shape, at) = self.locate(shape, axis)?;
            total = total.plus(shape.axes()[at].dim()?);
            others.push(shape.spliced(at..at + 1, [Axis::One(Dim::Unknown)]));
        }
        let common = self.common_shape(&others, shapes, &format!("joined along axis {axis}"))?;
        let (common, at) = self.locate(&common, axis)?;
        Some(common.spliced(at..at + 1, [Axis::One(total)]))
    }

    /// The shape that all must have. A message shows those in `written`.
    fn common_shape(&mut self, shapes: &[Shape], written: &[Shape], verb: &str) -> Option<Shape> {
        let first = shapes.first()?;
        match shapes.iter().position(|shape| self.shapes_differ(first, shape)) {
            Some(at) => {
                self.fail(format!("shapes {} and {} cannot be {verb}", written[0], written[at]))
            }
            None => Some(first.clone()),
        }
    }
}

fn same_names(a: &Dim, b: &Dim) -> bool {
    let within =
        |a: &Dim, b: &Dim| a.symbols().all(|symbol| b.symbols().any(|other| other == symbol));
    a.fixed().is_some() == b.fixed().is_some() && (within(a, b) || within(b, a))
}

/// The shape that a function which joins arrays first gives each of them.
fn widened(name: &str, shape: &Shape) -> Option<Shape> {
    let unit = Shape::of([Dim::ONE]);
    Some(match (name, shape.min_rank()) {
        ("stack" | "concatenate" | "concat", _) | ("hstack", 1) | (_, 2..) => shape.clone(),
        _ if shape.rank().is_none() => return None,
        ("hstack", _) => unit,
        (_, 0) => unit.then(&unit),
        ("vstack", _) => unit.then(shape),
        _ => shape.then(&unit),
    })
}
