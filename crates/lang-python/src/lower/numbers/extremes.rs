//! `min` and `max`.

use floatproof_lang::builder::{Flow, Frontend};
use floatproof_num::Comparison;

use super::Type;
use crate::lower::tag::{float, is_none, tuple};
use crate::lower::{Arguments, Lowerer, Value};

/// An item replaces the best so far only if it `beats` it. So a tie goes to the first, and NaN
/// wins only where it comes first.
pub(super) fn extreme(
    lower: &mut Lowerer<'_>,
    beats: Comparison,
    arguments: &Arguments,
) -> Flow<Value> {
    let options = Arguments { positional: Vec::new(), keywords: arguments.keywords.clone() };
    let ([], [key, default]) = options.bind(lower, [], ["*key", "*default"])?;
    let key = key.filter(|key| !is_none(key));
    let iterable = match &arguments.positional[..] {
        [only] => only.clone(),
        [_, _, ..] if default.is_none() => tuple(arguments.positional.iter().cloned()),
        _ => return Err(lower.raise("TypeError")),
    };
    // The state is empty, or holds the best item and then its key, if there is one.
    let best = lower.fold(&iterable, tuple([]), |lower, best, item| {
        let key = key.as_ref().map(|key| lower.call_with(key, [item.clone()])).transpose()?;
        let rival = tuple([item.clone()].into_iter().chain(key));
        lower.split(best, |lower, best| better(lower, beats, &rival, best))
    })?;
    lower.split(&best, |lower, best| {
        best.parts().first().or(default.as_ref()).cloned().ok_or_else(|| lower.raise("ValueError"))
    })
}

fn better(lower: &mut Lowerer<'_>, beats: Comparison, rival: &Value, best: &Value) -> Flow<Value> {
    let Some((a, b)) = rival.parts().last().zip(best.parts().last()) else {
        return Ok(rival.clone());
    };
    let wins = lower.holds(beats, a, b)?;
    match (rival.parts(), best.parts()) {
        ([Value::Scalar(Type::Float, a)], [Value::Scalar(Type::Float, b)]) => {
            Ok(tuple([float(lower.b.select(wins, *a, *b))]))
        }
        _ => lower.b.either(wins, rival, best),
    }
}
