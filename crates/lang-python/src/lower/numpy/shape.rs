//! Shapes, and which element goes where. Elements are numbered in C order.

/// Saturates, so that an absurd shape meets the limit on sizes.
pub(super) fn size(shape: &[usize]) -> usize {
    shape.iter().fold(1, |size, &length| size.saturating_mul(length))
}

/// The shape of an element-wise result, if the operands fit together.
pub(super) fn broadcast<'s>(shapes: impl IntoIterator<Item = &'s [usize]>) -> Option<Vec<usize>> {
    let mut reversed = Vec::new();
    for shape in shapes {
        reversed.resize(reversed.len().max(shape.len()), 1);
        for (common, &length) in reversed.iter_mut().zip(shape.iter().rev()) {
            if *common == 1 {
                *common = length;
            } else if length != 1 && length != *common {
                return None;
            }
        }
    }
    reversed.reverse();
    Some(reversed)
}

/// How far each position along `axis` lies from the first.
pub(super) fn offsets(shape: &[usize], axis: usize) -> Vec<usize> {
    let stride = size(&shape[axis + 1..]);
    (0..shape[axis]).map(|at| at * stride).collect()
}

/// Every sum of one offset from each axis, the last axis fastest.
pub(super) fn combine(axes: impl IntoIterator<Item = Vec<usize>>) -> Vec<usize> {
    axes.into_iter().fold(vec![0], |sums, axis| {
        sums.iter().flat_map(|sum| axis.iter().map(move |offset| sum + offset)).collect()
    })
}

/// The source of each element when `shape` is broadcast to `target`, which it must fit.
pub(super) fn stretched(shape: &[usize], target: &[usize]) -> Vec<usize> {
    let missing = target.len() - shape.len();
    combine(target.iter().enumerate().map(|(axis, &length)| match axis.checked_sub(missing) {
        Some(own) if shape[own] == length => offsets(shape, own),
        _ => vec![0; length],
    }))
}

/// The shape with its axes in another order, and the source of each element.
pub(super) fn permuted(shape: &[usize], order: &[usize]) -> (Vec<usize>, Vec<usize>) {
    let sources = combine(order.iter().map(|&axis| offsets(shape, axis)));
    (order.iter().map(|&axis| shape[axis]).collect(), sources)
}

/// The elements along some axes, for each position on the others.
pub(super) fn lanes(shape: &[usize], axes: &[usize]) -> Vec<Vec<usize>> {
    let part = |is_along| {
        let chosen = (0..shape.len()).filter(|axis| axes.contains(axis) == is_along);
        combine(chosen.map(|axis| offsets(shape, axis)))
    };
    let lane = part(true);
    part(false).iter().map(|start| lane.iter().map(|offset| start + offset).collect()).collect()
}

/// A position that counts from the end if it is negative, unless it is out of range.
pub(super) fn position(index: i64, length: usize) -> Option<usize> {
    let from_start = if index < 0 { index + length as i64 } else { index };
    usize::try_from(from_start).ok().filter(|&at| at < length)
}

/// The positions that a slice takes. `step` is not zero.
pub(super) fn sliced(
    start: Option<i64>,
    stop: Option<i64>,
    step: i64,
    length: usize,
) -> Vec<usize> {
    let length = length as i64;
    let (low, high) = if step > 0 { (0, length) } else { (-1, length - 1) };
    let (first, last) = if step > 0 { (low, high) } else { (high, low) };
    let clamp = |end: i64| (if end < 0 { end + length } else { end }).clamp(low, high);
    let stop = stop.map_or(last, clamp);
    let all = std::iter::successors(Some(start.map_or(first, clamp)), |at| Some(at + step));
    all.take_while(|at| (stop - at).signum() == step.signum()).map(|at| at as usize).collect()
}
