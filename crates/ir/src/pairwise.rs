//! The order in which a run adds the terms of a sum, which is NumPy's for a contiguous array.

const LANES: usize = 8;
/// Longer sums are halved.
const BLOCK: usize = 128;

/// Adds up terms, of which there must be one at least: from left to right if they are few, and
/// otherwise in eight interleaved sums that are then added in pairs.
pub fn pairwise_sum<T: Clone, E>(
    terms: &[T],
    add: &mut impl FnMut(&T, &T) -> Result<T, E>,
) -> Result<T, E> {
    let count = terms.len();
    if count > BLOCK {
        let (left, right) = terms.split_at(count / 2 / LANES * LANES);
        let (left, right) = (pairwise_sum(left, add)?, pairwise_sum(right, add)?);
        return add(&left, &right);
    }
    let width = if count < LANES { 1 } else { LANES };
    let (rows, rest) = terms.split_at(count / width * width);
    let mut sums = rows[..width].to_vec();
    for (position, term) in rows.iter().enumerate().skip(width) {
        sums[position % width] = add(&sums[position % width], term)?;
    }
    while sums.len() > 1 {
        sums = sums.chunks(2).map(|pair| add(&pair[0], &pair[1])).collect::<Result<_, _>>()?;
    }
    rest.iter().try_fold(sums.remove(0), |sum, term| add(&sum, term))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(count: usize) -> String {
        let terms = Vec::from_iter((0..count).map(|k| k.to_string()));
        pairwise_sum(&terms, &mut |a, b| Ok::<_, ()>(format!("({a} {b})"))).unwrap()
    }

    #[test]
    fn terms_are_grouped_as_numpy_groups_them() {
        assert_eq!(order(1), "0");
        assert_eq!(order(4), "(((0 1) 2) 3)");
        assert_eq!(order(9), "((((0 1) (2 3)) ((4 5) (6 7))) 8)");
        assert!(order(16).starts_with("((((0 8) (1 9)) ((2 10) (3 11)))"));
        assert!(order(130).contains("63)))) ((((((((((((64 72)"));
    }
}
