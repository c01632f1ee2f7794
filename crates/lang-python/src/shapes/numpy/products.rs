//! Products of vectors and matrices, `einsum`, and linear systems.

use std::collections::BTreeMap;

use crate::dtype::Dtype;
use crate::shapes::array::{Array, Axis, Intent, Shape};
use crate::shapes::dim::Dim;
use crate::shapes::rules::Rules;
use crate::shapes::value::{Arguments, Value};

impl Rules {
    pub(super) fn product(&mut self, name: &str, arguments: &Arguments) -> Option<Array> {
        let operands = &arguments.positional[..];
        if !arguments.keywords.iter().all(|(name, _)| ["optimize", "out"].contains(name)) {
            return None;
        }
        let shape = |at| Some(arguments.array(at)?.shape);
        let shape = match (name, operands) {
            ("einsum", [Value::Text(text), operands @ ..]) => {
                let shape = self.einsum(text, operands)?;
                return self.combined(operands, shape);
            }
            ("matmul", [a, b]) => return self.matmul(&[a.clone(), b.clone()]),
            ("dot", [_, _]) => self.dot(&shape(0)?, &shape(1)?)?,
            ("inner", [_, _]) => self.contract(&shape(0)?, &shape(1)?, 0)?,
            ("outer", [_, _]) => Shape::of([shape(0)?.size(), shape(1)?.size()]),
            ("cross", [_, _]) => {
                let both = [shape(0)?, shape(1)?];
                let in_space = |shape: &Shape| shape.trailing().next() == Some(&Dim::Fixed(3));
                both.iter().all(in_space).then_some(())?;
                self.broadcast(&arguments.array(0)?, &arguments.array(1)?)?
            }
            ("trace", [_]) if shape(0)?.rank() == Some(2) => {
                return Some(Array::new(
                    Shape::default(),
                    arguments.array(0)?.dtype.map(Dtype::total),
                ));
            }
            _ => return self.linalg(name.strip_prefix("linalg.")?, operands),
        };
        self.combined(operands, shape)
    }

    pub(super) fn matmul(&mut self, operands: &[Value; 2]) -> Option<Array> {
        let (a, b) = (operands[0].array()?.shape, operands[1].array()?.shape);
        let (a_last, b_last): (Vec<_>, Vec<_>) = (a.trailing().collect(), b.trailing().collect());
        let shape = match (&a_last[..], &b_last[..]) {
            _ if a.rank() == Some(0) || b.rank() == Some(0) => {
                return self.fail(format!("shapes {a} and {b} cannot be multiplied as matrices"));
            }
            _ if matches!(b.rank(), Some(1 | 2)) || a.rank() == Some(1) => self.dot(&a, &b)?,
            ([inner, rows, ..], [columns, other, ..]) => {
                let stack =
                    |shape: &Shape| Shape::new(shape.axes()[..shape.axes().len() - 2].to_vec());
                self.agree(&a, &b, inner, other)?;
                let Some(stack) = self.broadcast_shapes(&stack(&a), &stack(&b)) else {
                    return self.fail(format!("the leading axes of {a} and {b} do not broadcast"));
                };
                stack.then(&Shape::of([Dim::clone(rows), Dim::clone(columns)]))
            }
            _ => Shape::unknown(),
        };
        self.combined(operands, shape)
    }

    fn dot(&mut self, a: &Shape, b: &Shape) -> Option<Shape> {
        self.contract(a, b, usize::from(b.rank() != Some(1)))
    }

    /// Sums over the last axis of `a`, and the axis of `b` that has `after` axes after it.
    fn contract(&mut self, a: &Shape, b: &Shape, after: usize) -> Option<Shape> {
        let (Some(left), Some(right)) = (a.trailing().next(), b.trailing().nth(after)) else {
            return Some(Shape::unknown());
        };
        self.agree(a, b, left, right)?;
        let (last, at) = (a.axes().len() - 1, b.axes().len() - 1 - after);
        Some(a.spliced(last..last + 1, []).then(&b.spliced(at..at + 1, [])))
    }

    fn agree(&mut self, a: &Shape, b: &Shape, left: &Dim, right: &Dim) -> Option<()> {
        if self.differ(left, right) {
            return self
                .fail(format!("shapes {a} and {b} cannot be multiplied: {left} is not {right}"));
        }
        Some(())
    }

    fn combined(&mut self, operands: &[Value], shape: Shape) -> Option<Array> {
        let arrays = operands.iter().map(Value::array).collect::<Option<Vec<_>>>()?;
        let operands: Vec<Value> = arrays.iter().cloned().map(Value::from).collect();
        let dtype = self.common_dtype(&operands);
        self.note_promotion(&operands, dtype);
        let mut result =
            arrays.into_iter().reduce(|all, array| all.join(&array))?.contracted(shape);
        (result.dtype, result.history.intent) = (dtype, Intent::None);
        Some(result)
    }

    fn linalg(&mut self, name: &str, operands: &[Value]) -> Option<Array> {
        if !["inv", "cholesky", "det", "solve"].contains(&name) {
            return None;
        }
        let matrix = operands.first()?.array()?.shape;
        let square = matrix.unfold(0, 2).filter(|shape| {
            let last: Vec<&Dim> = shape.trailing().collect();
            !self.differ(last[0], last[1])
        });
        let Some(square) = square else {
            return self.fail(format!("`{name}` needs a square matrix, not shape {matrix}"));
        };
        let shape = match (name, operands) {
            ("det", [_]) => Shape::new(square.axes()[..square.axes().len() - 2].to_vec()),
            ("solve", [_, right]) if matrix.rank() == Some(2) => {
                let right = right.array()?.shape;
                let rows =
                    right.leading().next().filter(|_| matches!(right.rank(), Some(1 | 2)))?;
                if self.differ(matrix.leading().next()?, rows) {
                    return self
                        .fail(format!("a system of shape {matrix} cannot be solved for {right}"));
                }
                right
            }
            (_, [_]) => square,
            _ => return None,
        };
        // Integers become `float64` before the operands meet.
        let as_float = |operand: &Value| {
            let array = operand.array()?;
            Some(Array { dtype: array.dtype.map(Dtype::quotient), ..array }.into())
        };
        self.combined(&operands.iter().map(as_float).collect::<Option<Vec<Value>>>()?, shape)
    }

    fn einsum(&mut self, text: &str, operands: &[Value]) -> Option<Shape> {
        let text = text.replace(' ', "").replace("...", ".");
        let (inputs, output) = text.split_once("->").map_or((&*text, None), |(a, b)| (a, Some(b)));
        if !text.is_ascii() || inputs.split(',').count() != operands.len() {
            return None;
        }
        let mut sizes: BTreeMap<char, Shape> = BTreeMap::new();
        for (letters, operand) in inputs.split(',').zip(operands) {
            for (letter, size) in self.lettered(letters, &operand.array()?.shape)? {
                let known = sizes.entry(letter).or_default();
                let Some(both) = self.broadcast_shapes(known, &size) else {
                    let letter = letter.to_string().replace('.', "...");
                    return self.fail(format!("`{letter}` stands for both {known} and {size}"));
                };
                *known = both;
            }
        }
        let is_kept = |letter: &&char| **letter == '.' || inputs.matches(**letter).count() == 1;
        let output = output.map_or_else(|| sizes.keys().filter(is_kept).collect(), String::from);
        output
            .chars()
            .try_fold(Shape::default(), |shape, letter| Some(shape.then(sizes.get(&letter)?)))
    }

    /// The axes that each letter stands for, where `.` is an ellipsis.
    fn lettered(&mut self, letters: &str, shape: &Shape) -> Option<Vec<(char, Shape)>> {
        let (front, back) = letters.split_once('.').unwrap_or((letters, ""));
        let is_exact = !letters.contains('.');
        let unfolded = shape.unfold(front.len(), back.len());
        let Some(unfolded) = unfolded.filter(|_| !is_exact || shape.min_rank() <= letters.len())
        else {
            let letters = letters.replace('.', "...");
            return self.fail(format!("the subscripts `{letters}` do not fit shape {shape}"));
        };
        let (head, rest) = unfolded.axes().split_at(front.len());
        let (middle, tail) = rest.split_at(rest.len() - back.len());
        let single = |(letter, axis): (char, &Axis)| (letter, Shape::new(vec![axis.clone()]));
        let singles = front.chars().zip(head).chain(back.chars().zip(tail)).map(single);
        Some(singles.chain((!is_exact).then(|| ('.', Shape::new(middle.to_vec())))).collect())
    }
}
