//! How far calls are inlined into themselves.

use super::term::Sort;
use super::{Builder, Flow, Tag, Term, Value};

/// Well under the depth at which CPython raises `RecursionError`.
const MAX_CALLS: usize = 200;
/// Recursion on an integer that depends on the inputs is followed this deep, ...
const COUNTING_DEPTH: usize = 32;
/// ... and any other, such as `f(x) = -f(-x)`, this deep, ...
const OTHER_DEPTH: usize = 3;
/// ... unless it has written this many statements.
const MAX_GROWTH: usize = 3_000;

/// A call in progress.
#[derive(Clone)]
pub(super) struct Activation {
    function: usize,
    integers: Vec<Term>,
    /// How many conditions the path had decided.
    facts: usize,
    /// How many calls of this function around it were made under a condition on the inputs.
    undecided: usize,
    /// How many statements there were when the outermost of them began.
    written: usize,
}

pub(super) fn enter<T: Tag>(
    builder: &mut Builder<'_, T>,
    function: usize,
    arguments: &[Value<T>],
) -> Flow<()> {
    if builder.calls.len() == MAX_CALLS {
        return Err(builder.unknown(format!("its calls are nested over {MAX_CALLS} deep")));
    }
    let terms = arguments.iter().filter_map(Value::term);
    let integers = terms.filter(|&term| builder.terms[term].sort == Sort::Integer).collect();
    let (facts, written) = (builder.state.fact_count(), builder.code.written);
    let mut call = Activation { function, integers, facts, undecided: 0, written };
    if let Some(outer) = builder.calls.iter().rfind(|outer| outer.function == function)
        && outer.facts < facts
        && !counts_down(builder, outer, &call)
    {
        (call.undecided, call.written) = (outer.undecided + 1, outer.written);
        let is_counting = call.integers.iter().any(|&term| builder.known(term).is_none());
        let limit = if is_counting { COUNTING_DEPTH } else { OTHER_DEPTH };
        if call.undecided > limit || (call.undecided > 1 && written - call.written > MAX_GROWTH) {
            return Err(builder.unknown("its recursion has no known bound"));
        }
    }
    builder.calls.push(call);
    Ok(())
}

/// Whether a known integer has changed since the last call, as a bound on the depth would.
fn counts_down<T: Tag>(builder: &Builder<'_, T>, outer: &Activation, inner: &Activation) -> bool {
    let mut pairs = outer.integers.iter().zip(&inner.integers);
    pairs.any(|(&a, &b)| builder.known(a).zip(builder.known(b)).is_some_and(|(a, b)| a != b))
}
