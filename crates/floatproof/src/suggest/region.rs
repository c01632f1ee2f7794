//! Chooses the box of inputs that properties speak of, and measures a function on it.
//!
//! That is the stated domain, if it is bounded and the function is finite on it. Otherwise it is
//! the first of some ordinary boxes on which the function is finite and has no pole.

use floatproof_engine::Options;
use floatproof_engine::domain::{Axis, Rng};
use floatproof_ir::ExprKind;
use floatproof_num::{Op, Range};

use super::lab::{Lab, Miss, WORK};
use super::scope::hole;
use super::specimen::{Input, Specimen};
use crate::scan::syntax::number_of;

const ORDINARY: [[f64; 2]; 10] = [
    [-100.0, 100.0],
    [0.0, 100.0],
    [0.01, 100.0],
    [-10.0, 10.0],
    [-1.0, 1.0],
    [0.0, 1.0],
    [0.1, 10.0],
    [0.01, 0.99],
    [2.0, 10.0],
    [0.1, 0.5],
];
/// How many boxes are tried in which each input has its own interval.
const MIXED: usize = 150;
const SAMPLES: std::ops::RangeInclusive<usize> = 12..=200;
/// An extreme this many times the size of three in four values is a pole, or as good as one.
const WILD: f64 = 1e4;
const TINY: [f64; 5] = [0.0, 1e-320, 1e-200, 1e-40, 1e-20];

pub struct Region {
    pub axes: Vec<Axis>,
    /// Whether it is less than the stated domain.
    pub is_narrowed: bool,
    /// Covered inputs.
    pub samples: Vec<Vec<f64>>,
    /// One for each output.
    pub spreads: Vec<Spread>,
    /// The work of one run.
    pub cost: usize,
}

/// The values that were seen.
#[derive(Clone, Copy)]
pub struct Spread {
    pub low: f64,
    pub high: f64,
    /// The size that three in four of them stay under.
    pub usual: f64,
}

impl Spread {
    pub fn size(&self) -> f64 {
        self.low.abs().max(self.high.abs())
    }
}

/// Whether an end of an input's axis says nothing of plausible values.
pub fn is_open(end: f64, input: &Input) -> bool {
    end.abs() >= if input.variable.sort.is_integer() { f64::from(i32::MAX) } else { 1e30 }
}

impl Region {
    pub fn find(specimen: &Specimen, options: &Options) -> Option<Self> {
        let lab = &mut Lab::new(std::slice::from_ref(specimen), options);
        let (inputs, rng) = (&specimen.inputs, &mut Rng::new(options.seed, 0));
        let is_bounded = |input: &Input| !input.axis.ends().iter().any(|&end| is_open(end, input));
        let open_only = |rung| {
            let each = |it: &Input| if is_bounded(it) { it.axis } else { part(it.axis, rung) };
            inputs.iter().map(each).collect()
        };
        let wide =
            reach(specimen).map(|reach| [[-reach, reach], [0.0, reach]]).into_iter().flatten();
        let mut boxes: Vec<Vec<Axis>> = wide.chain(ORDINARY).map(open_only).collect();
        boxes.push(open_only(ORDINARY[0]).into_iter().map(trimmed).collect());
        boxes.extend(ORDINARY.map(|rung| inputs.iter().map(|it| part(it.axis, rung)).collect()));
        for _ in 0..MIXED {
            let each = |input: &Input| match is_bounded(input) && rng.one_in(2) {
                true => trimmed(input.axis),
                false => part(input.axis, *rng.pick(&ORDINARY)),
            };
            boxes.push(inputs.iter().map(each).collect());
        }
        let ends = |axes: &[Axis]| axes.iter().map(Axis::ends).collect::<Vec<_>>();
        let (stated, mut tried) = (ends(&specimen.axes()), Vec::new());
        boxes.into_iter().find_map(|axes| {
            (!tried.contains(&ends(&axes)) && !lab.is_past(WORK / 2)).then_some(())?;
            tried.push(ends(&axes));
            let is_narrowed = ends(&axes) != stated;
            (!is_narrowed || !has_hole(specimen, &axes)).then_some(())?;
            let region =
                Self { axes, is_narrowed, samples: Vec::new(), spreads: Vec::new(), cost: 0 };
            Survey { lab, rng, region }.finish()
        })
    }

    /// The ranges that narrow a function to this.
    pub fn ranges(&self, Specimen { inputs, subject, .. }: &Specimen) -> Vec<crate::Range> {
        let range = |(input, axis): (&Input, &Axis)| {
            let ([lo, hi], parameter) =
                (axis.ends(), subject.coordinates[input.coordinate].parameter);
            format!("{}={lo:?}..{hi:?}", subject.function().parameters[parameter].name).parse().ok()
        };
        let narrowed =
            inputs.iter().zip(&self.axes).filter(|(it, axis)| it.axis.ends() != axis.ends());
        narrowed.filter_map(range).collect()
    }
}

/// Whether a box holds a single value that the precondition leaves out, which is mostly a pole.
fn has_hole(specimen: &Specimen, axes: &[Axis]) -> bool {
    let mut holes = specimen.guard.conditions.iter().filter_map(hole);
    holes.any(|(input, value)| (axes[input].ends()[0]..=axes[input].ends()[1]).contains(&value))
}

/// A power of ten past the numbers at which the code changes its ways, if an ordinary box is not.
fn reach(specimen: &Specimen) -> Option<f64> {
    let mut sizes: Vec<_> = specimen.axes().iter().flat_map(Axis::ends).map(f64::abs).collect();
    for function in &specimen.subject.program.functions {
        function.body.walk(&mut |expr| {
            if let ExprKind::Compare(_, sides) | ExprKind::Apply(Op::Min | Op::Max, _, sides) =
                &expr.kind
            {
                sizes.extend(sides.iter().filter_map(number_of).map(f64::abs));
            }
        });
    }
    let largest = sizes.into_iter().filter(|it| (50.0..=1e4).contains(it)).reduce(f64::max)?;
    Some(10f64.powi((2.0 * largest).log10().ceil() as i32))
}

/// The part of an axis in an interval or its mirror image, or else its own most ordinary part.
fn part(axis: Axis, [low, high]: [f64; 2]) -> Axis {
    let [lo, hi] = axis.ends();
    let meets = |&[low, high]: &[f64; 2]| low.max(lo) < high.min(hi);
    let nearest = axis.clamp(0.0);
    let own = [nearest - nearest.abs(), nearest + nearest.abs()];
    let [low, high] = [[low, high], [-high, -low]].into_iter().find(meets).unwrap_or(own);
    axis.within(Range::new(low, high))
}

/// An axis less a hundredth at each end.
fn trimmed(axis: Axis) -> Axis {
    let [lo, hi] = axis.ends();
    let margin = (hi - lo) / 100.0;
    let short = |x: f64| format!("{x:.3e}").parse().unwrap_or(x);
    axis.within(Range::between(short(lo + margin), short(hi - margin)))
}

/// A value that is mostly typical, and sometimes of the kind at which functions go wrong.
pub fn draw(axis: Axis, rng: &mut Rng) -> f64 {
    match rng.below(12) {
        0 | 1 => *rng.pick(&axis.ends()),
        2 => axis.snap(*rng.pick(&[0.0, 0.0, 1.0, -1.0])),
        3 => axis.any_exponent(rng),
        _ => axis.typical(rng),
    }
}

struct Survey<'a, 's> {
    lab: &'a mut Lab<'s>,
    rng: &'a mut Rng,
    region: Region,
}

impl Survey<'_, '_> {
    /// `None` if the function does not suit the box.
    fn finish(mut self) -> Option<Region> {
        self.sample()?;
        self.probe_zeros()?;
        for output in 0..self.lab.specimens[0].callee.outputs.len() {
            let samples = self.region.samples.clone().into_iter();
            let value = |point: Vec<f64>| Some((self.lab.run(0, &point).ok()?[output], point));
            let mut seen = samples.map(value).collect::<Option<Vec<_>>>()?;
            seen.sort_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
            let usual = seen[seen.len() * 3 / 4].0.abs();
            seen.sort_by(|a, b| a.0.total_cmp(&b.0));
            let low = -self.extreme(seen.iter(), output, -1.0)?;
            let spread = Spread { low, high: self.extreme(seen.iter().rev(), output, 1.0)?, usual };
            (!self.region.is_narrowed || spread.size() <= WILD * usual).then_some(())?;
            self.region.spreads.push(spread);
        }
        Some(Region { cost: self.cost() as usize, ..self.region })
    }

    fn sample(&mut self) -> Option<()> {
        let specimen = &self.lab.specimens[0];
        let found = specimen.subject.covered.iter().map(|point| {
            let inputs = specimen.inputs.iter().zip(&self.region.axes);
            inputs.map(|(input, axis)| axis.snap(point[input.coordinate])).collect::<Vec<_>>()
        });
        let mut found: Vec<_> = found.collect();
        for attempt in 0..SAMPLES.end() * 10 {
            let point = self.region.axes.iter().map(|&axis| draw(axis, self.rng)).collect();
            // The engine's own points reach a thin domain that these draws miss.
            let is_thin = attempt > 100 && self.region.samples.len() < *SAMPLES.start();
            let point = if is_thin { found.pop().unwrap_or(point) } else { point };
            match self.lab.run(0, &point) {
                Ok(_) => self.region.samples.push(point),
                Err(Miss::Uncovered) => {}
                Err(Miss::Unfit) => return None,
            }
            if self.region.samples.len() >= self.affordable() {
                break;
            }
        }
        (self.region.samples.len() >= *SAMPLES.start()).then_some(())
    }

    /// Tries inputs so small that their squares or their sums with 1 lose them: one at a time, and
    /// then all together.
    fn probe_zeros(&mut self) -> Option<()> {
        let axes = &self.region.axes;
        for (sample, tiny) in self.region.samples.iter().zip(TINY.iter().flat_map(|it| [*it, -it]))
        {
            let near_zero = |at: usize| {
                if axes[at].snap(0.0).abs() < 1e-30 { axes[at].snap(tiny) } else { sample[at] }
            };
            for only in (0..axes.len()).map(Some).chain([None]) {
                let each =
                    |at| if only.is_none_or(|it| it == at) { near_zero(at) } else { sample[at] };
                let point: Vec<_> = (0..axes.len()).map(each).collect();
                (self.lab.run(0, &point) != Err(Miss::Unfit)).then_some(())?;
            }
        }
        Some(())
    }

    fn cost(&self) -> u64 {
        (self.lab.work / self.lab.runs.max(1)).max(1)
    }

    /// Each sample is run about a hundred times, in all that is tried.
    fn affordable(&self) -> usize {
        ((WORK / 100 / self.cost()) as usize).clamp(*SAMPLES.start(), *SAMPLES.end())
    }

    /// The greatest value of `sign` times an output that is found from the best samples.
    fn extreme<'p>(
        &mut self,
        best: impl Iterator<Item = &'p (f64, Vec<f64>)>,
        output: usize,
        sign: f64,
    ) -> Option<f64> {
        let mut greatest = f64::NEG_INFINITY;
        for (value, point) in best.take(3) {
            greatest = greatest.max(self.climb((sign * value, point.clone()), output, sign)?);
        }
        Some(greatest)
    }

    fn climb(
        &mut self,
        (mut height, mut point): (f64, Vec<f64>),
        output: usize,
        sign: f64,
    ) -> Option<f64> {
        let steps = if point.is_empty() { 0 } else { 2 * self.affordable() };
        let mut reach: f64 = 0.25;
        for _ in 0..steps {
            let mut next = point.clone();
            for _ in 0..=self.rng.below(2) {
                let at = self.rng.below(next.len());
                let axis = self.region.axes[at];
                let [lo, hi] = axis.ends();
                next[at] = match self.rng.one_in(4) {
                    true => draw(axis, self.rng),
                    false => axis.snap(next[at] + (hi - lo) * reach * self.rng.signed_unit()),
                };
            }
            match self.lab.run(0, &next) {
                Ok(outputs) if sign * outputs[output] > height => {
                    (height, point, reach) = (sign * outputs[output], next, reach.min(0.25) * 2.0);
                }
                Err(Miss::Unfit) => return None,
                _ => reach = if reach < 1e-12 { 0.25 } else { reach * 0.85 },
            }
        }
        Some(height)
    }
}
