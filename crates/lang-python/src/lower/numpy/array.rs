//! Arrays: views of a buffer that others may share, and their contents at one moment.

use std::rc::Rc;

use floatproof_lang::builder::{self, Cell, Flow, Frontend, Term};

use super::{Tag, shape};
use crate::dtype::Dtype;
use crate::lower::{Lowerer, Value};

const MAX_ELEMENTS: usize = 20_000;
pub(super) const OPEN_LENGTH: &str = "the length of a masked array depends on the inputs";

/// What is known of an array besides its elements.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Form {
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    /// It has the shape of the inputs of any size: see [`super::generic`].
    pub is_generic: bool,
    /// NumPy certainly holds it in one piece, in C order.
    pub is_contiguous: bool,
}

/// The tag of an `ndarray`. Its cell holds whether writes are modelled, then the elements, and
/// then the mask if there is one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct View {
    pub(super) form: Form,
    /// Where each element is in the buffer.
    positions: Vec<usize>,
    pub(super) is_masked: bool,
}

/// An operand or a result: an array, a NumPy scalar or a Python number.
#[derive(Clone, Debug)]
pub(super) struct Array {
    pub form: Form,
    /// Booleans are truth values.
    pub items: Vec<Term>,
    /// A Python number, of which only the kind counts in promotion. An integer may be of any size.
    pub is_weak: bool,
    /// For `x[mask]`, which has all the items of `x`: which of them are really there.
    pub mask: Option<Rc<[Term]>>,
}

impl std::ops::Deref for Array {
    type Target = Form;

    fn deref(&self) -> &Form {
        &self.form
    }
}

/// Counts the work of making an array, and refuses one that is too large.
pub(super) fn reserve(lower: &mut Lowerer<'_>, shape: &[usize]) -> Flow<usize> {
    let lengths: Vec<_> = shape.iter().map(|&length| length.max(1)).collect();
    if shape::size(&lengths) > MAX_ELEMENTS {
        return Err(lower.unknown(format!("an array is past the limit of {MAX_ELEMENTS} elements")));
    }
    lower.b.charge(shape::size(&lengths)).map(|()| shape::size(shape))
}

impl Array {
    pub fn new(dtype: Dtype, shape: Vec<usize>, items: Vec<Term>) -> Self {
        // With two long axes, NumPy takes the order of a result from its operands.
        let is_contiguous = shape.iter().filter(|&&length| length > 1).count() <= 1;
        let form = Form { dtype, shape, is_generic: false, is_contiguous };
        Self { form, items, is_weak: false, mask: None }
    }

    pub fn scalar(dtype: Dtype, item: Term) -> Self {
        Self::new(dtype, Vec::new(), vec![item])
    }

    pub fn vector(dtype: Dtype, items: Vec<Term>) -> Self {
        Self::new(dtype, vec![items.len()], items)
    }

    /// A Python `float`.
    pub fn float(lower: &mut Lowerer<'_>, value: f64) -> Self {
        let item = lower.b.float(value, super::calc::context(Dtype::FLOAT64));
        Self { is_weak: true, ..Self::scalar(Dtype::FLOAT64, item) }
    }

    pub fn contiguous(mut self) -> Self {
        self.form.is_contiguous = true;
        self
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    pub fn pick(&self, positions: &[usize]) -> Vec<Term> {
        positions.iter().map(|&at| self.items[at]).collect()
    }

    /// The elements along some axes, for each position on the others.
    pub fn lanes(&self, axes: &[usize]) -> Vec<Vec<Term>> {
        shape::lanes(&self.shape, axes).iter().map(|lane| self.pick(lane)).collect()
    }

    /// A scalar if it has no axes, as the result of a ufunc is.
    pub fn into_result(self, lower: &mut Lowerer<'_>) -> Value {
        if self.rank() == 0 { scalar(self.dtype, self.items[0]) } else { self.into_ndarray(lower) }
    }

    pub fn into_ndarray(self, lower: &mut Lowerer<'_>) -> Value {
        let items = self.items.iter().map(|&item| scalar(self.dtype, item));
        let mask = self.mask.iter().flat_map(|mask| mask.iter()).map(|&is| scalar(Dtype::BOOL, is));
        let parts = [scalar(Dtype::BOOL, Term::TRUE)].into_iter().chain(items).chain(mask);
        let cell = lower.b.allocate(Value::record(Tag::Buffer.into(), parts));
        let positions = (1..=self.items.len()).collect();
        Ndarray {
            view: View { form: self.form, positions, is_masked: self.mask.is_some() }.into(),
            cell,
        }
        .into_value()
    }
}

pub(super) fn scalar(dtype: Dtype, item: Term) -> Value {
    Value::Scalar(Tag::Scalar(dtype).into(), item)
}

/// The numbers of a NumPy value, for planting bugs. An array shows its elements in order.
pub(in crate::lower) fn view(
    lower: &Lowerer<'_>,
    value: &Value,
) -> builder::View<crate::lower::Tag> {
    match (Tag::of(value), value.term(), Ndarray::of(value)) {
        (Some(&Tag::Scalar(dtype)), Some(item), _) if dtype != Dtype::BOOL => {
            builder::View::Number(Tag::Scalar(dtype).into(), item, super::calc::context(dtype))
        }
        (Some(Tag::Buffer), ..) => builder::View::Parts,
        (.., Some(Ndarray { view, cell })) => {
            let buffer = lower.b.load(cell);
            let items = view.positions.iter().filter_map(|&at| buffer.parts().get(at).cloned());
            builder::View::Pointer(Value::record(Tag::Buffer.into(), items))
        }
        _ => builder::View::Other,
    }
}

/// An array as an object, which can change.
#[derive(Clone)]
pub(super) struct Ndarray {
    pub view: Rc<View>,
    cell: Cell,
}

impl Ndarray {
    pub fn of(value: &Value) -> Option<Self> {
        match (Tag::of(value)?, value) {
            (Tag::Array(view), Value::Reference(_, cell)) => {
                Some(Self { view: view.clone(), cell: *cell })
            }
            _ => None,
        }
    }

    pub fn into_value(self) -> Value {
        Value::Reference(Tag::Array(self.view).into(), self.cell)
    }

    pub fn shares_buffer(&self, other: &Self) -> bool {
        self.cell == other.cell
    }

    /// Whether assigning `source` to this vector may read an element that it has already written.
    /// NumPy copies the source first, or picks a safe direction, unless the steps differ in size only.
    pub fn overtakes(&self, source: &Self) -> bool {
        let (to, from) = (&self.view.positions, &source.view.positions);
        let step = |all: &[usize]| all.get(1).map_or(0, |&next| next as i64 - all[0] as i64);
        self.shares_buffer(source)
            && self.view.form.shape.len() == 1
            && step(to) * step(from) > 0
            && step(to) != step(from)
            && to.iter().any(|at| from.contains(at))
    }

    /// The shape, for an operation that is not element-wise.
    pub fn shape(&self, lower: &mut Lowerer<'_>) -> Flow<&[usize]> {
        lower.numpy.watch.see_whole(&self.view.form);
        if self.view.is_masked {
            Err(lower.unknown(OPEN_LENGTH))
        } else {
            Ok(&self.view.form.shape)
        }
    }

    pub fn read(&self, lower: &mut Lowerer<'_>) -> Flow<Array> {
        let (buffer, count) = (lower.b.load(self.cell), self.view.positions.len());
        lower.b.charge(count / 8)?;
        let at = |position: usize| buffer.parts().get(position).and_then(Value::term);
        let items: Option<Vec<_>> =
            self.view.positions.iter().map(|&position| at(position)).collect();
        let items = items
            .ok_or_else(|| lower.unknown("an element of an array is read before it is set"))?;
        let mask = self.view.is_masked.then(|| (count + 1..=2 * count).filter_map(at).collect());
        Ok(Array { form: self.view.form.clone(), items, is_weak: false, mask })
    }

    /// Replaces its elements, in order, with items of its own type.
    pub fn write(&self, lower: &mut Lowerer<'_>, items: &[Term]) -> Flow<()> {
        let mut parts = lower.b.load(self.cell).parts().to_vec();
        lower.b.charge(parts.len() / 16)?;
        let is_modelled = parts.first().and_then(Value::term).unwrap_or(Term::FALSE);
        lower.guard(is_modelled, |lower| {
            lower.unknown("it writes to an array that NumPy may or may not have copied")
        })?;
        for (&position, &item) in self.view.positions.iter().zip(items) {
            parts[position] = scalar(self.view.form.dtype, item);
        }
        lower.b.store(self.cell, Value::record(Tag::Buffer.into(), parts));
        Ok(())
    }

    /// Another view of the buffer, made of these of its elements.
    pub fn part(&self, shape: Vec<usize>, elements: &[usize]) -> Self {
        let positions = elements.iter().map(|&at| self.view.positions[at]).collect();
        let is_run = elements.windows(2).all(|pair| pair[0] + 1 == pair[1]);
        let is_contiguous = self.view.form.is_contiguous && is_run;
        let form = Form { dtype: self.view.form.dtype, shape, is_generic: false, is_contiguous };
        Self { view: View { form, positions, is_masked: false }.into(), cell: self.cell }
    }

    /// Leaves every element of a new array unset.
    pub fn clear(&self, lower: &mut Lowerer<'_>) {
        let mut parts = lower.b.load(self.cell).parts().to_vec();
        self.view.positions.iter().for_each(|&position| parts[position] = Value::Unset);
        lower.b.store(self.cell, Value::record(Tag::Buffer.into(), parts));
    }

    /// Makes later writes to the buffer unknown, after which a view is as good as a copy.
    pub fn freeze(&self, lower: &mut Lowerer<'_>) {
        let buffer = lower.b.load(self.cell);
        let rest = buffer.parts().iter().skip(1).cloned();
        let parts = [scalar(Dtype::BOOL, Term::FALSE)].into_iter().chain(rest);
        lower.b.store(self.cell, Value::record(Tag::Buffer.into(), parts));
    }
}
