//! Subscripts: integers, slices, arrays of integers, and masks.

use floatproof_lang::builder::{Flow, Frontend, Term};
use floatproof_num::{Comparison, Op};

use super::array::{self, Array, Ndarray, OPEN_LENGTH};
use super::calc::{Hazard, calculate};
use super::{convert, elementwise, is_own, shape};
use crate::dtype::{Dtype, Kind};
use crate::lower::{Hook, Lowerer, Tag, Value, tag};

#[derive(Clone)]
enum Entry {
    Integer(Term),
    Slice(Option<i64>, Option<i64>, i64),
    NewAxis,
    Ellipsis,
    /// The shape of an array of positions, and the positions.
    Positions(Vec<usize>, Vec<i64>),
}

/// The elements that a subscript means.
struct Picked {
    shape: Vec<usize>,
    elements: Vec<usize>,
    is_copy: bool,
    is_scalar: bool,
}

pub(crate) fn subscript(lower: &mut Lowerer<'_>, value: &Value, index: &Value) -> Hook {
    if !is_own(value) {
        return Ok(None);
    }
    let ndarray = Ndarray::of(value).ok_or_else(|| lower.unknown("a scalar is subscripted"))?;
    if let Some(mask) = open_mask(lower, &ndarray, index)? {
        let array = ndarray.read(lower)?;
        let mut masked = elementwise::map(lower, &[&array, &mask], array.dtype, |_, x| x[0])?;
        (masked.form.shape, masked.mask) = (vec![mask.items.len()], Some(mask.items.into()));
        return Ok(Some(masked.into_ndarray(lower)));
    }
    let each = &mut |lower: &mut Lowerer<'_>, picked: Picked| {
        let part = ndarray.part(picked.shape, &picked.elements);
        if !picked.is_copy && !picked.is_scalar {
            return Ok(part.into_value());
        }
        let array = part.read(lower)?;
        Ok(Array::new(array.dtype, array.form.shape, array.items).into_result(lower))
    };
    pick(lower, &ndarray, index, each).map(Some)
}

pub(crate) fn store_subscript(
    lower: &mut Lowerer<'_>,
    target: &Value,
    index: &Value,
    value: &Value,
) -> Flow<Option<()>> {
    let Some(ndarray) = Ndarray::of(target) else { return Ok(None) };
    let dtype = ndarray.view.form.dtype;
    let new = match convert::number(value) {
        Some(number) => Array::scalar(dtype, convert::element(lower, &number, dtype)?),
        None => convert::typed(lower, value, Some(dtype))?,
    };
    if let Some(mask) = open_mask(lower, &ndarray, index)? {
        return store_masked(lower, &ndarray, &mask, new).map(Some);
    }
    lower.numpy.watch.see_whole(&new);
    let each = &mut |lower: &mut Lowerer<'_>, picked: Picked| {
        if new.mask.is_some() || new.rank() > picked.shape.len() {
            return Err(lower.unknown("this assignment to an array is not modelled"));
        } else if shape::broadcast([&new.shape[..], &picked.shape]).as_ref() != Some(&picked.shape)
        {
            return Err(lower.raise("ValueError"));
        }
        let items = new.pick(&shape::stretched(&new.shape, &picked.shape));
        let part = ndarray.part(picked.shape, &picked.elements);
        let clashes =
            |it: Ndarray| (picked.is_copy && it.shares_buffer(&part)) || part.overtakes(&it);
        if Ndarray::of(value).is_some_and(clashes) {
            return Err(lower.unknown("an assignment between overlapping arrays is not modelled"));
        }
        part.write(lower, &items).map(|()| Value::Unset)
    };
    pick(lower, &ndarray, index, each).map(|_| Some(()))
}

/// A mask of the array's own shape that depends on the inputs.
fn open_mask(lower: &mut Lowerer<'_>, ndarray: &Ndarray, index: &Value) -> Flow<Option<Array>> {
    let Some(mask) = Ndarray::of(index).filter(|it| it.view.form.dtype == Dtype::BOOL) else {
        return Ok(None);
    };
    let (mask, own) = (mask.read(lower)?, &ndarray.view);
    let is_open = mask.is_generic || mask.items.iter().any(|&it| lower.b.known_truth(it).is_none());
    let fits = mask.shape == own.form.shape && mask.mask.is_none() && !own.is_masked;
    Ok((is_open && fits && mask.rank() > 0).then_some(mask))
}

fn store_masked(
    lower: &mut Lowerer<'_>,
    target: &Ndarray,
    mask: &Array,
    mut new: Array,
) -> Flow<()> {
    match new.mask.take() {
        Some(own) if elementwise::are_alike(lower, &own, &mask.items) => {
            new.form.shape = mask.shape.clone()
        }
        None if new.rank() == 0 => {}
        _ => return Err(lower.unknown(OPEN_LENGTH)),
    }
    let old = target.read(lower)?;
    let merged = elementwise::choose(lower, [mask, &new, &old])?;
    target.write(lower, &merged.items)
}

type Each<'e, 'c> = &'e mut dyn FnMut(&mut Lowerer<'c>, Picked) -> Flow<Value>;

/// Lowers `each` for every set of elements that a subscript may mean.
fn pick<'c>(
    lower: &mut Lowerer<'c>,
    ndarray: &Ndarray,
    index: &Value,
    each: Each<'_, 'c>,
) -> Flow<Value> {
    let shape = ndarray.shape(lower)?;
    let parts =
        if index.tag() == Some(&Tag::Tuple) { index.parts() } else { std::slice::from_ref(index) };
    let length = shape.first().copied().filter(|_| parts.len() == 1);
    let entries = parts.iter().map(|part| entry(lower, part, length)).collect::<Flow<Vec<_>>>()?;
    let used = entries.iter().filter(|it| !matches!(it, Entry::NewAxis | Entry::Ellipsis)).count();
    match entries.iter().filter(|it| matches!(it, Entry::Ellipsis)).count() {
        ellipses if ellipses > 1 || used > shape.len() => Err(lower.raise("IndexError")),
        _ => resolve(lower, shape, &entries, each),
    }
}

/// `length` is that of the axis, if a mask may stand here.
fn entry(lower: &mut Lowerer<'_>, value: &Value, length: Option<usize>) -> Flow<Entry> {
    match value.tag() {
        Some(Tag::None) => return Ok(Entry::NewAxis),
        Some(Tag::Ellipsis) => return Ok(Entry::Ellipsis),
        Some(Tag::Slice) => {
            let mut end = |at: usize| {
                let end = &value.parts()[at];
                (!tag::is_none(end)).then(|| convert::integer(lower, end)).transpose()
            };
            let (start, stop, step) = (end(0)?, end(1)?, end(2)?.unwrap_or(1));
            return if step == 0 {
                Err(lower.raise("ValueError"))
            } else {
                Ok(Entry::Slice(start, stop, step))
            };
        }
        _ => {}
    }
    let array = convert::whole(lower, value)?;
    let known = match array.dtype.kind {
        Kind::Signed | Kind::Unsigned if convert::number(value).is_some() => {
            return Ok(Entry::Integer(array.items[0]));
        }
        Kind::Signed | Kind::Unsigned if array.rank() > 0 => {
            let positions: Option<_> =
                array.items.iter().map(|&it| lower.b.known_integer(it)).collect();
            positions.map(|positions| Entry::Positions(array.form.shape, positions))
        }
        Kind::Bool if array.shape[..] == *length.as_slice() && array.rank() == 1 => {
            let truths: Option<Vec<_>> =
                array.items.iter().map(|&it| lower.b.known_truth(it)).collect();
            let kept = truths
                .map(|all| Vec::from_iter((0..all.len() as i64).filter(|&at| all[at as usize])));
            kept.map(|kept| Entry::Positions(vec![kept.len()], kept))
        }
        _ => None,
    };
    known.ok_or_else(|| lower.unknown("this index of an array is not modelled"))
}

/// The first axis that each entry stands on, and the number that an ellipsis covers.
fn first_axes(entries: &[Entry], rank: usize) -> (Vec<usize>, usize) {
    let width = |entry: &Entry| usize::from(!matches!(entry, Entry::NewAxis | Entry::Ellipsis));
    let spare = rank - entries.iter().map(width).sum::<usize>();
    let step = |next: &mut usize, entry: &Entry| {
        let taken = if matches!(entry, Entry::Ellipsis) { spare } else { width(entry) };
        Some(std::mem::replace(next, *next + taken))
    };
    (entries.iter().scan(0, step).collect(), spare)
}

/// Tries each value of the integers that depend on the inputs.
fn resolve<'c>(
    lower: &mut Lowerer<'c>,
    shape: &[usize],
    entries: &[Entry],
    each: Each<'_, 'c>,
) -> Flow<Value> {
    let open = entries.iter().enumerate().find_map(|(at, entry)| match *entry {
        Entry::Integer(term) if lower.b.known_integer(term).is_none() => Some((at, term)),
        _ => None,
    });
    let Some((at, term)) = open else {
        let picked = select(lower, shape, entries)?;
        return each(lower, picked);
    };
    let length = shape[first_axes(entries, shape.len()).0[at]];
    let position = calculate(lower, Dtype::INT64, false, |c| {
        let (zero, end) = (c.num(0.0), c.num(length as f64));
        let position = c.select(c.lt(term, zero), c.exact(Op::Add, &[term, end]), term);
        c.hazard(c.or(&[c.lt(position, zero), c.le(end, position)]), Hazard::Raise("IndexError"));
        position
    })?;
    bisect(lower, position, 0..length as i64, &mut |lower, known| {
        let mut entries = entries.to_vec();
        entries[at] = Entry::Integer(lower.b.integer(known));
        resolve(lower, shape, &entries, each)
    })
}

fn bisect<'c>(
    lower: &mut Lowerer<'c>,
    position: Term,
    range: std::ops::Range<i64>,
    each: &mut dyn FnMut(&mut Lowerer<'c>, i64) -> Flow<Value>,
) -> Flow<Value> {
    let middle = range.start.midpoint(range.end);
    if middle == range.start {
        return each(lower, middle);
    }
    let bound = lower.b.integer(middle);
    let is_lower = lower.b.compare(Comparison::Less, position, bound);
    lower.branch(is_lower, |lower, is_lower| {
        bisect(
            lower,
            position,
            if is_lower { range.start..middle } else { middle..range.end },
            each,
        )
    })
}

/// Arrays of positions, and integers among them, are broadcast together. The axes that they make
/// stand in their place if they are neighbours, and otherwise first.
fn select(lower: &mut Lowerer<'_>, shape: &[usize], entries: &[Entry]) -> Flow<Picked> {
    let has_ellipsis = entries.iter().any(|it| matches!(it, Entry::Ellipsis));
    let entries = [entries, &[Entry::Ellipsis][usize::from(has_ellipsis)..]].concat();
    let (firsts, spare) = first_axes(&entries, shape.len());
    let (mut axes, mut lists, mut places) = (Vec::new(), Vec::new(), Vec::new());
    for (at, (entry, &axis)) in entries.iter().zip(&firsts).enumerate() {
        let stride = || shape::size(&shape[axis + 1..]);
        let (own, positions) = match *entry {
            Entry::Integer(term) => (Vec::new(), Vec::from_iter(lower.b.known_integer(term))),
            Entry::Positions(ref own, ref positions) => (own.clone(), positions.clone()),
            Entry::Slice(start, stop, step) => {
                let taken = shape::sliced(start, stop, step, shape[axis]);
                axes.push(taken.into_iter().map(|it| it * stride()).collect());
                continue;
            }
            Entry::NewAxis => {
                axes.push(vec![0]);
                continue;
            }
            Entry::Ellipsis => {
                axes.extend((axis..axis + spare).map(|it| shape::offsets(shape, it)));
                continue;
            }
        };
        let offset = |&it: &i64| Some(shape::position(it, shape[axis])? * stride());
        let offsets: Option<Vec<_>> = positions.iter().map(offset).collect();
        lists.push((own, offsets.ok_or_else(|| lower.raise("IndexError"))?));
        places.push((at, axes.len()));
    }
    let common = shape::broadcast(lists.iter().map(|(own, _)| &own[..]));
    let common = common.ok_or_else(|| lower.raise("IndexError"))?;
    let are_neighbours = places.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0);
    let place = places.first().filter(|_| are_neighbours).map_or(0, |first| first.1);
    let mut result: Vec<_> = axes.iter().map(Vec::len).collect();
    result.splice(place..place, common.iter().copied());
    array::reserve(lower, &result)?;
    let mut joint = vec![0; shape::size(&common)];
    for (own, offsets) in &lists {
        joint
            .iter_mut()
            .zip(shape::stretched(own, &common))
            .for_each(|(sum, at)| *sum += offsets[at]);
    }
    axes.insert(place, joint);
    let is_scalar = result.is_empty() && !has_ellipsis;
    Ok(Picked {
        shape: result,
        elements: shape::combine(axes),
        is_copy: !common.is_empty(),
        is_scalar,
    })
}
