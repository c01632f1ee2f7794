//! Runs each function both as lowered and with its language's own tools, for `benches/agreement.py`.

mod inputs;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use floatproof_ir::{ExprKind, FailureKind, FunctionId, Interpreter, Stop, Value};
use floatproof_lang::Results;
use floatproof_num::Precision;
use serde::Serialize;

use self::inputs::Plausible;
use crate::datum::Datum;
use crate::replay::{Calls, Outcome};
use crate::unit::{Demand, EntryId, Unit};
use crate::{Batch, Report, validate};

/// The loop steps of one run. A run that needs more is left out.
const FUEL: u64 = 20_000;
/// How far apart, relatively, results may be that come from a sum in any order, or from a library
/// whose results vary. Later operations magnify the few ulps that those differ by.
const TOLERANCE: f64 = 1e-9;

/// What became of the inputs of one function. Each is counted once.
#[derive(Debug, Default, Serialize)]
pub struct Tally {
    file: PathBuf,
    line: usize,
    function: String,
    /// The first thing that is not modelled, on whichever path.
    obstacle: Option<String>,
    /// The runs that returned the same bits.
    identical: usize,
    /// The runs that returned numbers within the tolerance, where it applies.
    close: usize,
    /// The runs that failed in the same way.
    failed_alike: usize,
    different: usize,
    first_difference: Option<String>,
    /// The runs that met something which is not modelled, by the reason.
    unknown: BTreeMap<String, usize>,
    /// The runs that passed a limit or could not be made natively, by the reason.
    uncompared: BTreeMap<String, usize>,
}

/// Tries `count` plausible inputs on each function that is no property.
pub fn run(batch: &Batch, count: usize, tallies: &mut Vec<Tally>) -> Report {
    let tallies = Mutex::new(tallies);
    let report = batch.run(Demand { results: Results::Whole, ..Demand::FUNCTIONS }, |_, unit| {
        let functions = unit.selected.iter().filter(|&&entry| !unit[entry].header.is_property);
        let all: Vec<_> = functions.map(|&entry| tally(batch, unit, entry, count)).collect();
        tallies.lock().expect("no panic while it is held").extend(all);
        Report::default()
    });
    let tallies = tallies.into_inner().expect("no panic while it is held");
    tallies.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    report
}

fn tally(batch: &Batch, unit: &Unit, entry: EntryId, count: usize) -> Tally {
    let (header, ids) = (&unit[entry].header, unit.ids(entry));
    let mut tally = Tally {
        file: unit.path.clone(),
        line: unit.source.line(header.span),
        function: header.name.clone(),
        obstacle: unit.refusal(entry).or_else(|| unit.blocked(entry)),
        ..Tally::default()
    };
    for &id in &ids {
        let (inputs, results) = tally.interpret(unit, id, count.div_ceil(ids.len()));
        let time = Duration::from_secs(20);
        let calls = Calls { time, ..Calls::new(unit, id, &inputs, &batch.cancel) };
        let replayer = unit.replayer().ok_or_else(|| "its language cannot be run".to_string());
        let (outcomes, why) = match replayer.and_then(|replayer| replayer.run(&calls)) {
            Ok(outcomes) => (outcomes, "the native runs ended early".into()),
            Err(why) => (Vec::new(), why),
        };
        (outcomes.len()..inputs.len()).for_each(|_| note(&mut tally.uncompared, why.clone()));
        let varies = may_vary(unit, id);
        for ((input, result), outcome) in inputs.iter().zip(results).zip(outcomes) {
            if !tally.compare(&result, &outcome, varies) {
                let named = validate::named(unit, id, input).into_iter();
                let input: Vec<_> = named.map(|it| format!("{}={}", it.name, it.typed)).collect();
                let text = format!("{}: lowered {result:?}, native {outcome:?}", input.join(", "));
                tally.different += 1;
                tally.first_difference.get_or_insert(text);
            }
        }
    }
    tally
}

/// The numbers of a result, or the failure.
type Ending = Result<Vec<f64>, FailureKind>;

impl Tally {
    /// The inputs whose runs end, with their endings.
    fn interpret(
        &mut self,
        unit: &Unit,
        id: FunctionId,
        count: usize,
    ) -> (Vec<Vec<Value>>, Vec<Ending>) {
        let mut interpreter = Interpreter::new(&unit.program);
        interpreter.set_fuel(FUEL);
        let (instance, mut plausible) = (unit.instance(id), Plausible::default());
        let count = if unit.program[id].parameters.is_empty() { 1 } else { count };
        let run = |_| {
            let input = plausible.draw(&mut interpreter, &unit.program[id], instance);
            let ending = match interpreter.call(id, &input) {
                Ok(result) => Ok(instance.result.as_ref().map_or(Vec::new(), |layout| {
                    numbers(&Datum::new(layout, result.scalars(), &|_, _| Precision::Real))
                })),
                Err(Stop::Failed { kind: FailureKind::Raised(name), .. }) => {
                    Err(FailureKind::Exception(name))
                }
                Err(Stop::Failed { kind, .. }) => Err(kind),
                Err(Stop::Unknown { reason, span }) => {
                    note(&mut self.unknown, format!("{reason} ({})", unit.source.mention(span)));
                    return None;
                }
                Err(limit) => {
                    note(&mut self.uncompared, limit.to_string());
                    return None;
                }
            };
            Some((input, ending))
        };
        (0..count).filter_map(run).unzip()
    }

    /// Counts a run, unless its two endings differ.
    fn compare(&mut self, ours: &Ending, theirs: &Outcome, varies: bool) -> bool {
        match (ours, theirs) {
            (Ok(ours), Outcome::Returned(theirs)) if ours.len() == theirs.len() => {
                let all = |test: fn(f64, f64) -> bool| {
                    ours.iter().zip(theirs).all(|(&x, &y)| is_same(x, y) || test(x, y))
                };
                if all(is_same) {
                    self.identical += 1;
                } else if varies && all(|x, y| (x - y).abs() <= TOLERANCE * x.abs().min(y.abs())) {
                    self.close += 1;
                } else {
                    return false;
                }
            }
            (Err(kind), Outcome::Failed(failure)) if failure.is_like(kind) => {
                self.failed_alike += 1
            }
            (_, Outcome::Spoiled(why)) => note(&mut self.uncompared, why.clone()),
            (_, Outcome::NotCovered) => {
                note(&mut self.uncompared, "an argument was refused".into())
            }
            _ => return false,
        }
        true
    }
}

fn note(counts: &mut BTreeMap<String, usize>, reason: String) {
    *counts.entry(reason).or_default() += 1;
}

fn is_same(x: f64, y: f64) -> bool {
    x.to_bits() == y.to_bits() || (x.is_nan() && y.is_nan())
}

fn may_vary(unit: &Unit, id: FunctionId) -> bool {
    let mut varies = false;
    unit.program[id].body.walk(&mut |expr| {
        varies |= matches!(
            expr.kind,
            ExprKind::Unrepeatable(..) | ExprKind::Dot(..) | ExprKind::MultiplyAdd(..)
        );
    });
    varies
}

/// As a replay lists them: a complex number is two, and an integer is its nearest finite float.
fn numbers(datum: &Datum<'_>) -> Vec<f64> {
    match datum {
        Datum::Plain { value: Value::Number(number), .. } => {
            vec![number.as_f64().unwrap_or_else(|| number.to_f64().clamp(f64::MIN, f64::MAX))]
        }
        Datum::Plain { .. } | Datum::Fixed(_) => Vec::new(),
        Datum::Sequence { items, .. } => items.iter().flat_map(numbers).collect(),
        Datum::Record { fields, .. } => fields.iter().flat_map(|(_, it)| numbers(it)).collect(),
    }
}
