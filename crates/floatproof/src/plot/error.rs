//! Round-off error across a domain, measured against exact arithmetic.

use floatproof_engine::domain::Rng;
use floatproof_num::{Context, Number, Op};
use serde_json::{Value, json};

use super::probe::{Moves, Probe, WORK};
use super::scale::Scale;
use crate::numeral;
use crate::scan::subject::MAIN;

/// The runs that a view shows, and the draws that it may take to find so many covered inputs.
const POINTS: usize = 400;
const MOST_DRAWS: usize = 20 * POINTS;
const LEAST_POINTS: usize = 5;
/// The inputs against which the error can be plotted.
const MOST_AXES: usize = 6;
const BITS: u32 = 256;
const DIGITS: usize = 3;

const MEASURES: [&str; 2] = ["absolute error", "relative error"];
const RELATIVE: usize = 1;
const TOO_FEW: &str = "too few exact results could be had within the limit on work";

/// Runs at which the error is known. If it is known at the specimen's own, that is the first.
struct Cloud {
    /// The inputs that move.
    scales: Vec<(usize, Scale)>,
    /// A value for each of those, and each of [`MEASURES`].
    samples: Vec<(Vec<f64>, [f64; 2])>,
}

/// The absolute and the relative error, each beside its certified bound.
pub fn of_bounds(
    probe: &mut Probe<'_>,
    certified: [Option<f64>; 2],
) -> Result<Value, &'static str> {
    let cloud = Cloud::of_domain(probe, WORK)?;
    let views =
        ["Absolute error", "Relative error"].into_iter().enumerate().map(|(measure, title)| {
            let mut view = cloud.view(probe, title, measure);
            let bound = certified[measure].filter(|bound| bound.is_finite());
            let errors = cloud.samples.iter().map(|(_, errors)| errors[measure]).enumerate();
            view["mark"] = json!(errors.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at));
            view["bound"] = json!(bound.map(|bound| numeral::directed(bound, DIGITS, true)));
            view
        });
    let views: Value = views.collect();
    Ok(json!({"kind": "error", "views": views, "mark": "the worst of them"}))
}

/// The relative error across the domain, and in a slice through the finding's input.
pub fn of_finding(probe: &mut Probe<'_>) -> Result<Value, &'static str> {
    let own = errors(probe, &[]).ok_or(TOO_FEW)?[RELATIVE];
    let whole = Cloud::of_domain(probe, WORK / 2)?;
    let at =
        (0..probe.inputs.len().min(MOST_AXES)).min_by_key(|&at| least_error(probe, at).to_bits());
    let at = at.unwrap_or(0);
    let input = probe.inputs[at].clone();
    let nearby =
        [0.95, 1.05].map(|factor| errors(probe, &[(at, input.axis.snap(factor * input.start))]));

    let is_peak = nearby.iter().flatten().any(|errors| errors[RELATIVE] < own / 1e3);
    let scale = Scale::whole(&input).focused(&input, is_peak);
    let slice = Cloud::new(probe, vec![(at, scale)], Vec::new(), WORK);
    let mut views = vec![whole.view(probe, "Across the domain", RELATIVE)];
    views.extend(slice.ok().map(|slice| {
        let mut view = slice.view(probe, "Through the reported input", RELATIVE);
        view["fixed"] = json!(probe.others(&[at]));
        view
    }));
    Ok(json!({"kind": "error", "views": views, "mark": "the reported input"}))
}

/// How far moving one input alone brings the relative error down.
fn least_error(probe: &mut Probe<'_>, at: usize) -> f64 {
    let (scale, axis) = (Scale::whole(&probe.inputs[at]), probe.inputs[at].axis);
    let mut errors: Vec<_> = [0.03, 0.27, 0.53, 0.77, 0.97]
        .into_iter()
        .filter_map(|position| {
            Some(errors(probe, &[(at, axis.snap(scale.value(position)))])?[RELATIVE])
        })
        .collect();
    errors.sort_by(f64::total_cmp);
    errors.get(errors.len() / 2).copied().unwrap_or(f64::INFINITY)
}

impl Cloud {
    fn of_domain(probe: &mut Probe<'_>, work: u64) -> Result<Self, &'static str> {
        let scales = probe.inputs.iter().map(Scale::whole).enumerate().collect();
        Self::new(probe, scales, probe.covered.clone(), work)
    }

    /// Draws points until the probe has done `work`. The `spare` ones serve where few are covered.
    fn new(
        probe: &mut Probe<'_>,
        scales: Vec<(usize, Scale)>,
        spare: Vec<Vec<f64>>,
        work: u64,
    ) -> Result<Self, &'static str> {
        let (inputs, mut rng) = (probe.inputs.clone(), Rng::new(0, 0));
        let measure = |probe: &mut Probe<'_>, point: Vec<f64>| {
            let moves: Vec<_> =
                scales.iter().map(|(at, _)| *at).zip(point.iter().copied()).collect();
            Some((point, errors(probe, &moves)?))
        };
        let own = measure(probe, scales.iter().map(|(at, _)| inputs[*at].start).collect());
        let mut samples = Vec::from_iter(own);
        let draw =
            |_| scales.iter().map(|(at, it)| inputs[*at].axis.snap(it.value(rng.unit()))).collect();
        let is_shown = |point: &Vec<f64>| {
            point.iter().zip(&scales).all(|(x, (_, scale))| (scale.low..=scale.high).contains(x))
        };
        for point in (0..MOST_DRAWS).map(draw).chain(spare.into_iter().filter(is_shown)) {
            if samples.len() == POINTS || probe.work() > work {
                break;
            }
            samples.extend(measure(probe, point));
        }
        match samples.len() {
            ..LEAST_POINTS => Err(TOO_FEW),
            _ => Ok(Self { scales, samples }),
        }
    }

    fn view(&self, probe: &Probe<'_>, title: &str, measure: usize) -> Value {
        let axes = self.scales.iter().take(MOST_AXES).enumerate().map(|(column, (at, scale))| {
            let position = |point: &[f64]| (scale.position(point[column]) * 1e3).round() / 1e3;
            let mut axis = scale.json(&probe.inputs[*at]);
            axis["positions"] = self.samples.iter().map(|(point, _)| position(point)).collect();
            axis
        });
        let errors =
            self.samples.iter().map(|(_, it)| numeral::directed(it[measure], DIGITS, false));
        json!({
            "title": title,
            "measure": MEASURES[measure],
            "mark": 0,
            "axes": axes.collect::<Value>(),
            "errors": errors.collect::<Value>(),
        })
    }
}

/// The greatest errors among the numbers of a result, if it is covered and has an exact value.
fn errors(probe: &mut Probe<'_>, moves: &Moves) -> Option<[f64; 2]> {
    let (arguments, interpreter) = (probe.arguments(moves), &mut probe.interpreter);
    interpreter.covers(MAIN, &arguments)?.then_some(())?;
    let rounded = interpreter.call(MAIN, &arguments).ok()?;
    interpreter.set_exact(true);
    let exact = interpreter
        .specified(MAIN, &arguments)
        .unwrap_or_else(|| interpreter.call(MAIN, &arguments));
    interpreter.set_exact(false);
    let exact = exact.ok().filter(|exact| exact.shape() == rounded.shape())?;
    let pairs = rounded.scalars().iter().zip(exact.scalars());
    let each =
        pairs.filter_map(|(rounded, exact)| distance(rounded.as_number()?, exact.as_number()?));
    each.reduce(|a, b| [a[0].max(b[0]), a[1].max(b[1])])
}

/// Each is rounded down, so that no point stands above a bound that holds.
fn distance(rounded: &Number, exact: &Number) -> Option<[f64; 2]> {
    let real = |op, operands: [&Number; 2]| Number::apply(op, Context::REAL, &operands, BITS).ok();
    let size = |number: &Number| match number.bounds() {
        _ if number.is_nan() => f64::INFINITY,
        (low, high) => low.max(-high).max(0.0) + 0.0,
    };
    size(exact).is_finite().then_some(())?;
    let difference = real(Op::Sub, [rounded, exact])?;
    let relative = match difference.bounds() {
        (0.0, 0.0) => 0.0,
        _ => size(&real(Op::Div, [&difference, exact])?),
    };
    Some([size(&difference), relative])
}
