//! A first-order estimate of how much round-off a run gathers, and where it is magnified.
//!
//! It only steers the search: exact arithmetic confirms whatever it suggests.

use floatproof_ir::Span;
use floatproof_num::{Context, Formula, Number, Op};

use super::steps::{Node, Operand, Steps};

/// The numbers of a result that are looked at.
const MOST_RESULTS: usize = 6;
const GREAT_GAIN: f64 = 100.0;

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// The round-off, as a multiple of what rounding the inputs and the result would cause.
    pub loss: f64,
    /// The same, as a multiple of the result's own rounding alone.
    pub magnification: f64,
    /// The operation that magnifies it most.
    pub site: Span,
    /// The relative size of one rounding, in the coarsest format of the run.
    pub unit: f64,
    /// Which number of the result it is about.
    pub position: usize,
}

/// The estimate for the number of the result that fares worst.
pub fn estimate(steps: &Steps) -> Option<Estimate> {
    let unit = steps.nodes.iter().map(|node| unit(node.context)).fold(0.0, f64::max);
    let analysis = Analysis::of(steps);
    let results = steps.results.iter().take(MOST_RESULTS).enumerate();
    let estimates = results.filter_map(|(position, result)| {
        let (round_off, inherent, site) = analysis.backwards(result)?;
        let loss = (round_off / (unit * inherent.max(result.value.abs()))).min(1.0 / unit);
        let magnification = (round_off / (unit * result.value.abs())).min(1.0 / unit);
        (round_off > 0.0).then_some(Estimate { loss, magnification, site, unit, position })
    });
    estimates.max_by(|a, b| a.loss.total_cmp(&b.loss))
}

/// Whether the operation at `site` multiplies a relative error many times in this run.
pub fn magnifies(steps: &Steps, site: Span) -> bool {
    let analysis = Analysis::of(steps);
    (0..steps.nodes.len()).any(|at| steps.nodes[at].span == site && analysis.gain(at) > GREAT_GAIN)
}

/// Whether round-off could account for an operand at `site` being past 0, 1 or -1.
pub fn is_marginal(steps: &Steps, site: Span) -> bool {
    let analysis = Analysis::of(steps);
    let mut operands = steps.nodes.iter().filter(|node| node.span == site).flat_map(Node::operands);
    operands.any(|it| it.value.abs().min((it.value.abs() - 1.0).abs()) < 4.0 * analysis.error(it))
}

struct Analysis<'a> {
    nodes: &'a [Node],
    slopes: Vec<[f64; 3]>,
    /// A bound on the error of each step's result.
    errors: Vec<f64>,
}

impl<'a> Analysis<'a> {
    fn of(steps: &'a Steps) -> Self {
        let slopes = steps.nodes.iter().map(slopes).collect();
        let mut analysis = Self { nodes: &steps.nodes, slopes, errors: Vec::new() };
        for (at, node) in steps.nodes.iter().enumerate() {
            let inherited = node.operands().iter().zip(analysis.slopes[at]);
            let inherited = inherited.map(|(operand, slope)| analysis.error(operand) * slope.abs());
            analysis.errors.push(inherited.sum::<f64>() + rounding(node));
        }
        analysis
    }

    fn error(&self, operand: &Operand) -> f64 {
        operand.from.and_then(|at| self.errors.get(at)).copied().unwrap_or(0.0)
    }

    /// The round-off in a result, its change for a relative change of the inputs, and the site.
    fn backwards(&self, result: &Operand) -> Option<(f64, f64, Span)> {
        let last = result.from.filter(|&at| at < self.nodes.len())?;
        let (mut weights, mut inputs) = (vec![0.0; last + 1], Vec::<(f64, f64)>::new());
        let mut round_off = 0.0;
        weights[last] = 1.0;
        for at in (0..=last).rev() {
            let (node, weight) = (&self.nodes[at], weights[at]);
            round_off += f64::abs(weight) * rounding(node);
            for (operand, slope) in node.operands().iter().zip(self.slopes[at]) {
                // A trace does not name inputs, so those of equal value count as one.
                match (operand.from, inputs.iter_mut().find(|(x, _)| *x == operand.value)) {
                    (Some(from), _) => weights[from] += weight * slope,
                    (None, Some((_, sum))) => *sum += weight * slope,
                    (None, None) => inputs.push((operand.value, weight * slope)),
                }
            }
        }
        let inherent: f64 = inputs.iter().map(|(x, weight)| (x * weight).abs()).sum();
        let matters = |&at: &usize| 10.0 * weights[at].abs() * self.errors[at] >= round_off;
        let site =
            (0..=last).filter(matters).max_by(|&a, &b| self.gain(a).total_cmp(&self.gain(b)));
        (round_off + inherent).is_finite().then_some((round_off, inherent, self.nodes[site?].span))
    }

    /// How many times the relative error of a step's result exceeds that of its operands.
    fn gain(&self, at: usize) -> f64 {
        let relative = |it: &Operand| (self.error(it) / it.value.abs()).min(1.0);
        let node = &self.nodes[at];
        let operands = node.operands().iter().filter(|it| self.error(it) > 0.0);
        let before = operands.map(relative).fold(0.0, f64::max);
        if before > 0.0 { relative(&node.result) / before } else { 0.0 }
    }
}

pub fn unit(context: Context) -> f64 {
    context.format().map_or(0.0, |format| 0.5f64.powi(format.precision() as i32))
}

fn rounding(node: &Node) -> f64 {
    match node.op() {
        Some(Op::Cast) if node.operands()[0].value == node.result.value => 0.0,
        Some(op) if op != Op::Neg && (op.maths().is_some() || !op.derivatives().is_empty()) => {
            unit(node.context) * node.result.value.abs()
        }
        _ => 0.0,
    }
}

/// The partial derivatives of a step. A jump has none, so no error is seen to pass through one.
fn slopes(node: &Node) -> [f64; 3] {
    let (mut slopes, result) = ([0.0; 3], node.result.value);
    let Some(op) = node.op() else { return slopes };
    for (at, operand) in node.operands().iter().enumerate() {
        let slope = match op {
            Op::Fmod | Op::Remainder => f64::from(at == 0),
            Op::Abs | Op::Copysign if at == 0 => (result * operand.value).signum(),
            Op::Min | Op::Max => f64::from(operand.value == result && slopes[0] == 0.0),
            _ => op.derivatives().get(at).map_or(0.0, |formula| evaluate(formula, node)),
        };
        slopes[at] = if slope.is_finite() { slope } else { 0.0 };
    }
    slopes
}

fn evaluate(formula: &Formula, node: &Node) -> f64 {
    match formula {
        Formula::Operand(at) => node.operands()[*at].value,
        Formula::Result => node.result.value,
        Formula::Constant(x) => *x,
        Formula::Apply(op, parts) => {
            let part = |at: usize| parts.get(at).map_or(0.0, |part| evaluate(part, node));
            let [x, y] = [0, 1].map(|at| Number::from(part(at)));
            let result = Number::apply(*op, Context::BINARY64, &[&x, &y][..parts.len()], 64);
            result.map_or(f64::NAN, |result| result.to_f64())
        }
    }
}
