//! Reading and writing `array[index]`.

use crate::dtype::Kind;
use crate::shapes::array::{ANY_DTYPE, Array, Axis, Intent, Shape};
use crate::shapes::dim::Dim;
use crate::shapes::rules::Rules;
use crate::shapes::value::Value;

enum Item {
    NewAxis,
    Ellipsis,
    Position(Dim),
    Slice([Value; 3]),
    Positions(Shape),
    Mask(Vec<Dim>),
}

impl Item {
    fn of(value: &Value) -> Option<Self> {
        Some(match value {
            Value::None => Self::NewAxis,
            Value::Ellipsis => Self::Ellipsis,
            Value::Int(position) => Self::Position(position.clone()),
            Value::Slice(bounds) => Self::Slice((**bounds).clone()),
            _ => {
                let array = value.array()?;
                match (array.dtype.kinds(), array.shape.rank()) {
                    ((_, Kind::Bool), Some(1..)) => Self::Mask(array.shape.dims()?),
                    ((Kind::Bool, _), _) => return None,
                    (_, Some(0)) => Self::Position(Dim::Unknown),
                    _ => Self::Positions(array.shape),
                }
            }
        })
    }

    /// How many axes it uses up.
    fn width(&self) -> usize {
        match self {
            Self::NewAxis | Self::Ellipsis => 0,
            Self::Mask(dims) => dims.len(),
            _ => 1,
        }
    }
}

/// The result so far. What arrays and integers pick broadcasts into one group of axes.
#[derive(Default)]
struct Selection {
    axes: Vec<Axis>,
    picked: Shape,
    /// For each item that picks, its position among the items and among `axes`.
    picks: Vec<(usize, usize)>,
}

impl Rules {
    pub(in crate::shapes) fn index(&mut self, array: &Array, index: &Value) -> Option<Array> {
        let values =
            if let Value::Tuple(items) = index { &items[..] } else { std::slice::from_ref(index) };
        let Some(items) = values.iter().map(Item::of).collect::<Option<Vec<_>>>() else {
            return Some(array.contracted(Shape::unknown()));
        };
        let mut result = array.contracted(self.select(&array.shape, &items)?);
        if values.contains(&Value::None) {
            result.history.intent = Intent::Inserted;
        }
        Some(result)
    }

    /// `target[...] = value`.
    pub(in crate::shapes) fn store(&mut self, target: &Array, value: &Value) -> Option<()> {
        let shape = value.array()?.shape;
        // An array of objects takes anything as an element, and a record takes a tuple.
        let holds_anything = target.dtype == ANY_DTYPE
            && (!target.is_mutable() || !matches!(value, Value::Array(_)));
        if !holds_anything && !self.fits(&shape, &target.shape) {
            return self.fail(format!(
                "a value of shape {shape} cannot be stored into shape {}",
                target.shape
            ));
        }
        self.note_narrowing(target.dtype, value);
        Some(())
    }

    fn select(&mut self, shape: &Shape, items: &[Item]) -> Option<Shape> {
        let split =
            items.iter().position(|item| matches!(item, Item::Ellipsis)).unwrap_or(items.len());
        let width = |items: &[Item]| items.iter().map(Item::width).sum::<usize>();
        let (front, back) = (width(&items[..split]), width(&items[split..]));
        let Some(unfolded) = shape.unfold(front, back) else {
            shape.rank()?;
            return self
                .fail(format!("shape {shape} has too few axes for {} indices", front + back));
        };
        let (mut rest, mut selection) = (unfolded.axes(), Selection::default());
        for (at, item) in items.iter().enumerate() {
            let used;
            (used, rest) =
                rest.split_at(if at == split { rest.len() - back } else { item.width() });
            if let Some(picked) = self.apply(item, used, &mut selection.axes)? {
                let Some(both) = self.broadcast_shapes(&selection.picked, &picked) else {
                    let first = selection.picked;
                    return self
                        .fail(format!("indices of shapes {first} and {picked} do not broadcast"));
                };
                selection.picked = both;
                selection.picks.push((at, selection.axes.len()));
            }
        }
        // The group stands where its items do if they are adjacent, and first otherwise.
        let adjacent = selection.picks.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0);
        let at = selection.picks.first().filter(|_| adjacent).map_or(0, |pick| pick.1);
        selection.axes.splice(at..at, selection.picked.axes().iter().cloned());
        Some(Shape::new([&selection.axes, rest].concat()))
    }

    /// Adds the axes that an item keeps of those it uses, or gives the shape that it picks.
    fn apply(&mut self, item: &Item, used: &[Axis], kept: &mut Vec<Axis>) -> Option<Option<Shape>> {
        match item {
            Item::NewAxis => kept.push(Axis::One(Dim::ONE)),
            Item::Ellipsis => kept.extend_from_slice(used),
            Item::Slice(bounds) => kept.push(Axis::One(slice_length(used[0].dim()?, bounds))),
            Item::Positions(shape) => return Some(Some(shape.clone())),
            Item::Position(position) => {
                let length = used[0].dim()?;
                let is_negative = |dim: Dim| dim.fixed().is_some_and(|value| value < 0);
                let is_past = position.minus(length).fixed().is_some_and(|excess| excess >= 0);
                if is_past || is_negative(position.plus(length)) {
                    return self
                        .fail(format!("index {position} is outside an axis of length {length}"));
                }
                return Some(Some(Shape::default()));
            }
            Item::Mask(dims) => {
                let (mask, masked) = (Shape::of(dims.clone()), Shape::new(used.to_vec()));
                if self.shapes_differ(&mask, &masked) && mask.size() != Dim::Fixed(0) {
                    return self
                        .fail(format!("a mask of shape {mask} does not match axes {masked}"));
                }
                return Some(Some(Shape::of([Dim::Unknown])));
            }
        }
        Some(None)
    }
}

/// The positions that a slice takes from a sequence of known length, if its step is 1.
pub(in crate::shapes) fn slice_range(
    length: i64,
    [start, stop, _]: &[Value; 3],
) -> Option<(i64, i64)> {
    let bound = |value: &Value, default| match value {
        Value::None => Some(default),
        _ => value
            .fixed()
            .map(|at| if at < 0 { at.saturating_add(length).max(0) } else { at.min(length) }),
    };
    let start = bound(start, 0)?;
    Some((start, bound(stop, length)?.max(start)))
}

/// A symbolic length is taken to exceed what constant bounds trim from its ends.
fn slice_length(length: &Dim, bounds: &[Value; 3]) -> Dim {
    let [start, stop, step] = bounds;
    let step = if *step == Value::None { Some(1) } else { step.fixed() };
    if step == Some(-1) && [start, stop] == [&Value::None; 2] {
        return length.clone();
    }
    let Some(step @ 1..) = step else { return Dim::Unknown };
    if let Some((start, stop)) = length.fixed().and_then(|length| slice_range(length, bounds)) {
        return Dim::Fixed((stop - start).unsigned_abs().div_ceil(step.unsigned_abs()) as i64);
    }
    let skipped = if *start == Value::None { Some(0) } else { start.fixed().filter(|at| *at >= 0) };
    let trimmed = match stop {
        Value::None => Some(0),
        Value::Int(Dim::Fixed(at)) => Some(*at).filter(|at| *at < 0),
        _ => stop.dim().minus(length).fixed().map(|excess| excess.min(0)),
    };
    match (step, skipped, trimmed) {
        (1, Some(skipped), Some(trimmed)) => {
            length.plus(&Dim::Fixed(trimmed)).minus(&Dim::Fixed(skipped))
        }
        _ => Dim::Unknown,
    }
}
