//! Tries claims about one function on samples, and words those that seem to hold.

use floatproof_engine::Options;
use floatproof_engine::domain::Rng;
use floatproof_num::{Comparison, Op, Precision, Range};

use super::lab::{Lab, Miss, WORK};
use super::region::{Region, draw};
use super::scope::Scope;
use super::specimen::Specimen;
use crate::language::dialect::words;
use crate::sketch::{Call, Formula, Sketch, Sort};

/// A claim is tried on at least this many inputs.
const FEWEST: usize = 6;

/// What may be a property.
pub struct Conjecture {
    pub kind: &'static str,
    /// The part of its name after the function's.
    pub name: String,
    pub message: String,
    /// The strongest first. Each implies those after it.
    pub wordings: Vec<Sketch>,
}

/// A comparison that holds of each pair, but for rounding.
pub struct Claim {
    pub pairs: Vec<[Formula; 2]>,
    pub comparison: Comparison,
    /// An input that has a copy, which is at least as great.
    pub copied: Option<usize>,
    /// An input that is not negative.
    pub positive: Option<usize>,
}

impl Claim {
    pub fn new(left: Formula, comparison: Comparison, right: Formula) -> Self {
        Self { pairs: vec![[left, right]], comparison, copied: None, positive: None }
    }
}

pub struct Guesser<'s> {
    pub lab: Lab<'s>,
    pub specimen: &'s Specimen,
    pub callee: usize,
    pub region: &'s Region,
    regions: &'s [Region],
    /// The output that is being looked at.
    pub output: usize,
    /// The inputs as a plain call has them: a variable for each, or zero if it is only a buffer.
    pub plain: Vec<Formula>,
    pub found: Vec<Conjecture>,
    rng: Rng,
    is_exact: bool,
}

/// How far a claim is from holding exactly, and the size of the values in it.
struct Fit {
    excess: f64,
    size: f64,
}

impl<'s> Guesser<'s> {
    /// There is a region for each specimen. `is_exact` is whether guards are read over the reals.
    pub fn new(
        (specimens, regions): (&'s [Specimen], &'s [Region]),
        callee: usize,
        is_exact: bool,
        options: &'s Options,
    ) -> Self {
        let (lab, rng) = (Lab::new(specimens, options), Rng::new(options.seed, 1));
        let (region, specimen) = (&regions[callee], &specimens[callee]);
        let plain = (0..specimen.inputs.len()).map(Formula::Variable).collect();
        let found = Vec::new();
        let mut guesser =
            Self { lab, specimen, callee, region, regions, output: 0, plain, found, rng, is_exact };
        for group in specimen.groups().into_iter().filter(|group| group.len() > 1) {
            let is_idle = |&input: &usize| {
                specimen.inputs[input].axis.snap(0.0) == 0.0
                    && (0..specimen.callee.outputs.len()).all(|it| !guesser.depends(it, input))
            };
            if specimen.guard.conditions.is_empty() && group.iter().all(is_idle) {
                group.iter().for_each(|&input| guesser.plain[input] = guesser.constant(input, 0.0));
            }
        }
        guesser
    }

    /// Whether an output was seen to change with an input.
    pub fn depends(&mut self, output: usize, input: usize) -> bool {
        let samples = &self.region.samples;
        samples.windows(2).take(24).any(|pair| {
            let mut moved = pair[0].clone();
            moved[input] = pair[1][input];
            let [before, after] = [&pair[0], &moved].map(|it| self.lab.run(self.callee, it));
            before.is_ok_and(|before| after.is_ok_and(|after| before[output] != after[output]))
        })
    }

    pub fn sort(&self) -> &'s Sort {
        &self.specimen.callee.outputs[self.output].sort
    }

    pub fn name_of(&self, input: usize) -> &'s str {
        &self.specimen.inputs[input].variable.name
    }

    pub fn precision_of(&self, input: usize) -> Precision {
        self.specimen.inputs[input].variable.sort.precision
    }

    /// A number of an input's type.
    pub fn constant(&self, input: usize, value: f64) -> Formula {
        Formula::number(value, self.precision_of(input))
    }

    /// A number of the output's type.
    pub fn number(&self, value: f64) -> Formula {
        Formula::number(value, self.sort().precision)
    }

    pub fn apply(&self, op: Op, operands: impl Into<Vec<Formula>>) -> Formula {
        Formula::Apply(op, self.sort().precision, operands.into())
    }

    /// The output, with some inputs replaced.
    pub fn call(&self, changes: impl IntoIterator<Item = (usize, Formula)>) -> Formula {
        let mut inputs = self.plain.clone();
        changes.into_iter().for_each(|(input, formula)| inputs[input] = formula);
        Formula::Call(Call { callee: self.callee, output: self.output, inputs })
    }

    /// The scopes in which to state some formulas: the stated domain if that is more, then the region.
    pub fn scopes(
        &self,
        formulas: &[Formula],
        prepare: impl Fn(&mut Scope) -> Option<()>,
    ) -> Option<Vec<Scope>> {
        let scope = |is_stated: bool| {
            let axes = |callee: usize| match is_stated || callee == self.callee {
                true => self.lab.specimens[callee].axes(),
                false => self.regions[callee].axes.clone(),
            };
            let own = if is_stated { &axes(self.callee) } else { &self.region.axes };
            let mut scope = Scope::new(self.specimen, own, self.is_exact);
            prepare(&mut scope)?;
            formulas.iter().try_for_each(|it| scope.admit(it, self.lab.specimens, &axes))?;
            Some(scope)
        };
        self.region.is_narrowed.then_some(true).into_iter().chain([false]).map(scope).collect()
    }

    /// Notes a claim if it seems to hold, and says whether it does.
    pub fn consider(
        &mut self,
        kind: &'static str,
        name: &str,
        message: &str,
        claim: Claim,
    ) -> bool {
        self.wordings(&claim).map(|wordings| self.note(kind, name, message, wordings)).is_some()
    }

    /// `message` is a predicate, of which the output is the subject.
    pub fn note(&mut self, kind: &'static str, name: &str, message: &str, wordings: Vec<Sketch>) {
        let callee = &self.specimen.callee;
        let steps = callee.outputs[self.output].path.iter().enumerate();
        // A pointer to one record leads to its first element, which says nothing.
        let is_plain = |at: usize| {
            at > 0 && callee.outputs.iter().all(|it| it.path.get(at).is_none_or(|it| it.key == "0"))
        };
        let path = steps.filter(|(at, _)| !is_plain(*at)).map(|(_, step)| step.key.as_str());
        let path: Vec<_> =
            path.filter(|_| callee.outputs.len() > 1 && kind != "round-trip").collect();
        let parts =
            self.specimen.variant.iter().map(String::as_str).chain(path.clone()).chain([name]);
        let name = parts.flat_map(words).collect::<Vec<_>>().join("_");
        let message = match path.is_empty() {
            true => format!("the result {message}"),
            false => format!("part `{}` of the result {message}", path.join(".")),
        };
        self.found.push(Conjecture { kind, name, message, wordings });
    }

    fn wordings(&mut self, claim: &Claim) -> Option<Vec<Sketch>> {
        let scopes = self.scopes(claim.pairs.as_flattened(), |scope| {
            claim.copied.inspect(|&original| scope.add_copy(original));
            claim.positive.map_or(Some(()), |it| scope.narrow(it, Range::new(0.0, f64::INFINITY)))
        })?;
        let (scope, epsilon) = (scopes.last()?, self.epsilon(claim));
        let fit = self.fit(claim, scope, epsilon)?;
        let exact = claim
            .pairs
            .iter()
            .map(|[a, b]| Formula::compare(a.clone(), claim.comparison, b.clone()));
        let exact: Vec<_> = exact.collect();
        let wide = scopes.iter().filter(|_| fit.excess <= 0.0);
        let mut wordings: Vec<_> = wide.map(|it| it.sketch(exact.clone())).collect();
        let usual = self.region.spreads[self.output].usual;
        for tolerance in tolerances(&fit, epsilon, usual.max(fit.size / 1e3)) {
            let claims =
                claim.pairs.iter().map(|pair| self.loosened(pair, claim.comparison, tolerance));
            wordings.push(scope.sketch(claims.collect()));
        }
        wordings.dedup();
        (!wordings.is_empty()).then_some(wordings)
    }

    /// The precision of what a claim compares.
    fn precision(&self, side: &Formula) -> Precision {
        match side {
            Formula::Call(it) => {
                self.lab.specimens[it.callee].callee.outputs[it.output].sort.precision
            }
            _ => self.sort().precision,
        }
    }

    fn epsilon(&self, claim: &Claim) -> f64 {
        match self.precision(&claim.pairs[0][0]) {
            Precision::Integer => 0.0,
            other => other.format().map_or(0.0, |it| it.epsilon()).max(f64::EPSILON),
        }
    }

    fn fit(&mut self, claim: &Claim, scope: &Scope, epsilon: f64) -> Option<Fit> {
        let usual = self.region.spreads[self.output].usual;
        let (mut fit, mut count) = (Fit { excess: 0.0, size: 0.0 }, 0);
        let noise = if epsilon < 1e-10 { epsilon.sqrt() } else { 64.0 * epsilon };
        'samples: for number in 0..self.region.samples.len() {
            let point = self.point(number, scope);
            for pair in &claim.pairs {
                let [left, right] = match pair.each_ref().map(|it| self.lab.value(it, &point)) {
                    [Ok(left), Ok(right)] if !self.lab.is_past(WORK) => [left, right],
                    [Err(Miss::Uncovered), _] | [_, Err(Miss::Uncovered)] => continue 'samples,
                    _ => return None,
                };
                let excess = match claim.comparison {
                    Comparison::LessEqual => left - right,
                    Comparison::GreaterEqual => right - left,
                    _ => (left - right).abs(),
                };
                let size = left.abs().max(right.abs());
                (excess <= noise * size.max(usual)).then_some(())?;
                fit = Fit { excess: fit.excess.max(excess), size: fit.size.max(size) };
            }
            count += 1;
        }
        (count >= FEWEST).then_some(fit)
    }

    /// One of the region's samples, moved into a scope.
    fn point(&mut self, number: usize, scope: &Scope) -> Vec<f64> {
        let mut point = self.region.samples[number].clone();
        point.extend(scope.copied.map(|_| f64::NAN));
        for (x, input) in point.iter_mut().zip(&scope.inputs) {
            let [lo, hi] = input.axis.ends();
            if !(lo..=hi).contains(x) {
                *x = draw(input.axis, &mut self.rng);
            }
        }
        let last = point.len().saturating_sub(1);
        scope.copied.filter(|&it| point[it] > point[last]).inspect(|&it| point.swap(it, last));
        point
    }

    fn loosened(&self, [left, right]: &[Formula; 2], comparison: Comparison, by: f64) -> Formula {
        let (precision, [left, right]) = (self.precision(left), [left.clone(), right.clone()]);
        let apply = |op, operands: &[Formula]| Formula::Apply(op, precision, operands.into());
        let (by, is_zero) =
            (Formula::number(by, precision), matches!(right, Formula::Number(0.0, _)));
        let (left, comparison, right) = match comparison {
            Comparison::GreaterEqual if is_zero => (left, comparison, apply(Op::Neg, &[by])),
            Comparison::GreaterEqual => (left, comparison, apply(Op::Sub, &[right, by])),
            Comparison::LessEqual if is_zero => (left, comparison, by),
            Comparison::LessEqual => (left, comparison, apply(Op::Add, &[right, by])),
            _ => {
                let gap = match right {
                    _ if is_zero => left,
                    Formula::Apply(Op::Neg, _, negated) => {
                        apply(Op::Add, &[left, negated[0].clone()])
                    }
                    _ => apply(Op::Sub, &[left, right]),
                };
                (apply(Op::Abs, &[gap]), Comparison::LessEqual, by)
            }
        };
        Formula::compare(left, comparison, right)
    }
}

/// Powers of ten that leave room for the worst rounding and for the slack in a proof, and are
/// still small beside the usual values.
fn tolerances(fit: &Fit, epsilon: f64, usual: f64) -> Vec<f64> {
    let room = if epsilon < 1e-10 { [300.0, 3e5] } else { [10.0, 300.0] };
    let error = fit.excess.max(epsilon * fit.size.max(usual));
    let power = |room: f64| format!("1e{}", (room * error).log10().ceil()).parse::<f64>().ok();
    room.into_iter().filter_map(power).filter(|it| *it > 0.0 && *it <= usual / 100.0).collect()
}
