//! Moves a failing input towards what a person would type, while it still fails.
//!
//! Each change makes the input strictly simpler, and the work is capped, so the search ends.

use floatproof_ir::{
    Dimension, Function, FunctionId, Interpreter, Judgement, Scalar, Tensor, Value,
};
use floatproof_num::{Context, Number};

use crate::numeral;

/// The interpreter's work for one search, beyond some runs of the first input.
pub const WORK: u64 = 600_000;
/// What making a candidate costs, in the same units.
const WORK_PER_CANDIDATE: u64 = 50;
const ROUNDS: usize = 4;
/// Groups of up to this many numbers are also tried in pairs.
const MOST_PAIRED: usize = 8;

const ORDINARY: [f64; 12] = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 10.0, -10.0, 0.5, -0.5, 0.1];
/// Short decimals that binary formats hold exactly, so that they can meet an equation.
const EXACT: [f64; 8] = [0.0, 1.0, -1.0, 2.0, 0.5, 0.25, 0.75, -0.5];

/// A number among the inputs: its parameter, and its position among that one's elements.
type Site = (usize, usize);

/// A simpler input with the same `judgement`, which `accept` also likes. The run of `inputs`
/// takes `work`.
pub fn in_interpreter(
    interpreter: &mut Interpreter<'_>,
    (id, function): (FunctionId, &Function),
    inputs: Vec<Value>,
    judgement: &Judgement,
    work: u64,
    accept: &mut dyn FnMut(&[Value]) -> bool,
) -> Vec<Value> {
    // A candidate that runs much longer than the original is no simpler.
    interpreter.set_work_limit(2 * work + WORK / 16);
    let mut fails = |candidate: &[Value]| {
        let before = interpreter.work();
        let same = interpreter.judge(id, candidate) == *judgement && accept(candidate);
        (same, interpreter.work() - before)
    };
    shrink(function, inputs, WORK + (100 * work).min(50 * WORK), &mut fails)
}

/// A simpler input that still `fails`. That judge also tells what it spent of `work_left`.
pub fn shrink(
    function: &Function,
    inputs: Vec<Value>,
    work_left: u64,
    fails: &mut dyn FnMut(&[Value]) -> (bool, u64),
) -> Vec<Value> {
    let mut search = Search { function, inputs, fails, work_left };
    for _ in 0..ROUNDS {
        let before = search.inputs.clone();
        search.round();
        if search.inputs == before {
            break;
        }
    }
    search.inputs
}

struct Search<'a> {
    function: &'a Function,
    inputs: Vec<Value>,
    /// Whether a candidate still fails, and the work that it took to tell.
    fails: &'a mut dyn FnMut(&[Value]) -> (bool, u64),
    work_left: u64,
}

impl Search<'_> {
    fn round(&mut self) {
        self.shorten_tensors();
        let mut sites = self.sites();
        if sites.len() > MOST_PAIRED {
            self.clear(&sites);
            sites.retain(|&site| !self.is_plain(site));
        }
        if sites.len() > 1 {
            self.round_together(&sites);
        }
        for &site in &sites {
            if self.work_left == 0 {
                return;
            }
            self.simplify_with_equals(site, &sites);
            self.simplify(&[site]);
        }
        if sites.len() <= MOST_PAIRED {
            self.simplify_pairs(&sites);
        }
    }

    fn sites(&self) -> Vec<Site> {
        let numbers = self.inputs.iter().enumerate().flat_map(|(parameter, value)| {
            let scalars = value.scalars().iter().enumerate();
            scalars.filter_map(move |(at, scalar)| scalar.as_number().map(|_| (parameter, at)))
        });
        numbers.collect()
    }

    fn get(&self, (parameter, at): Site) -> &Number {
        self.inputs[parameter].scalars()[at].as_number().expect("a site holds a number")
    }

    fn is_plain(&self, site: Site) -> bool {
        matches!(self.get(site).as_f64(), Some(0.0 | 1.0))
    }

    fn context(&self, (parameter, _): Site) -> Context {
        match self.function.parameters[parameter].scalar {
            Scalar::Number(context) => context,
            Scalar::Bool => Context::REAL,
        }
    }

    /// Takes the candidate in place of the inputs if it still fails.
    fn adopt(&mut self, candidate: Vec<Value>) -> bool {
        if self.work_left == 0 || candidate == self.inputs {
            return false;
        }
        let (fails, work) = (self.fails)(&candidate);
        self.work_left = self.work_left.saturating_sub(work + WORK_PER_CANDIDATE);
        if fails {
            self.inputs = candidate;
        }
        fails
    }

    /// Tries the value of each text at its site, all at once.
    fn try_texts(&mut self, changes: impl Iterator<Item = (Site, String)>) -> bool {
        let read =
            |(site, text): (Site, String)| Some((site, numeral::read(&text, self.context(site))?));
        let Some(changes) = changes.map(read).collect::<Option<Vec<_>>>() else { return false };
        self.work_left = self.work_left.saturating_sub(WORK_PER_CANDIDATE * changes.len() as u64);
        self.try_numbers(changes.into_iter())
    }

    /// Sets as many numbers as it can to 0 or 1, by halves, which is quick for a large tensor.
    fn clear(&mut self, sites: &[Site]) {
        if self.work_left == 0 || sites.len() < 2 || sites.iter().all(|&site| self.is_plain(site)) {
            return;
        }
        let mut fill = |x: f64| self.try_numbers(sites.iter().map(|&site| (site, x.into())));
        if !fill(0.0) && !fill(1.0) {
            let (first, second) = sites.split_at(sites.len() / 2);
            self.clear(second);
            self.clear(first);
        }
    }

    fn try_numbers(&mut self, changes: impl Iterator<Item = (Site, Number)>) -> bool {
        let mut scalars: Vec<_> = self.inputs.iter().map(|x| x.scalars().to_vec()).collect();
        for ((parameter, at), number) in changes {
            scalars[parameter][at] = Value::Number(number);
        }
        let candidate = self.inputs.iter().zip(scalars).map(|(old, mut scalars)| match old {
            Value::Tensor(old) => Tensor::new(old.shape().to_vec(), scalars).into(),
            _ => scalars.swap_remove(0),
        });
        self.adopt(candidate.collect())
    }

    /// Gives numbers of one magnitude the simplest magnitude that still fails.
    fn simplify(&mut self, group: &[Site]) {
        let (first, context) = (self.get(group[0]).clone(), self.context(group[0]));
        let sign = |number: &Number| number.to_f64().is_sign_negative();
        let flipped: Vec<_> = group.iter().map(|&s| sign(self.get(s)) != sign(&first)).collect();
        for text in simpler(&first, context) {
            let texts =
                flipped.iter().map(|&flip| if flip { negated(&text) } else { text.clone() });
            if self.work_left == 0 || self.try_texts(group.iter().copied().zip(texts)) {
                return;
            }
        }
    }

    /// A failure that needs `x == y` or `x == -y` survives only if both move.
    fn simplify_with_equals(&mut self, site: Site, sites: &[Site]) {
        let magnitude = |site| self.get(site).to_f64().abs();
        let mut group = sites.to_vec();
        group.retain(|&other| magnitude(other) == magnitude(site));
        self.work_left = self.work_left.saturating_sub(sites.len() as u64);
        if group.len() > 1 && group[0] == site {
            self.simplify(&group);
        }
    }

    /// Rounds numbers to the same few digits at once, which keeps their order and nearly their
    /// sums.
    fn round_together(&mut self, sites: &[Site]) {
        let numbers: Vec<_> = sites.iter().map(|&site| (site, self.get(site).clone())).collect();
        let length = |(site, x): &(Site, Number)| digits(&spelling(x, self.context(*site)));
        let longest = numbers.iter().take(64).map(length).max().unwrap_or(0);
        for kept in 1..longest {
            let texts = numbers.iter().map(|(site, x)| (*site, numeral::significant(x, kept)));
            if self.work_left == 0 || self.try_texts(texts) {
                return;
            }
        }
    }

    /// An equation such as `a + b == 1` lets neither number move alone.
    fn simplify_pairs(&mut self, sites: &[Site]) {
        let is_long =
            |search: &Self, site| digits(&spelling(search.get(site), search.context(site))) > 3;
        let long: Vec<_> = sites.iter().copied().filter(|&site| is_long(self, site)).collect();
        for (at, &first) in long.iter().enumerate() {
            for &second in &long[at + 1..] {
                self.round_together(&[first, second]);
                if long.len() == 2 && is_long(self, first) && is_long(self, second) {
                    let mut pairs =
                        EXACT.iter().flat_map(|&x| EXACT.map(|y| [(first, x), (second, y)]));
                    pairs
                        .any(|pair| self.try_numbers(pair.into_iter().map(|(s, x)| (s, x.into()))));
                }
            }
        }
    }

    /// Cuts runs of elements out of each named dimension, in all tensors that share it.
    fn shorten_tensors(&mut self) {
        for (position, parameter) in self.function.parameters.iter().enumerate() {
            for (axis, &dimension) in parameter.dimensions.iter().enumerate() {
                if let Dimension::Named(_) = dimension {
                    self.shorten(dimension, |inputs| inputs[position].shape()[axis]);
                }
            }
        }
    }

    /// It stops at one element: an empty tensor mostly fails for a reason of its own.
    fn shorten(&mut self, dimension: Dimension, length: impl Fn(&[Value]) -> usize) {
        let mut run = length(&self.inputs) / 2;
        while run > 0 {
            let mut start = 0;
            while self.work_left > 0 && length(&self.inputs) >= (start + run).max(run + 1) {
                let tensors = self.inputs.iter().zip(&self.function.parameters);
                let cut = tensors.map(|(x, p)| without(x, &p.dimensions, dimension, start, run));
                if !self.adopt(cut.collect()) {
                    start += run;
                }
            }
            run /= 2;
        }
    }
}

/// The value less `run` positions from `start`, along each axis that is the dimension `cut`.
fn without(value: &Value, axes: &[Dimension], cut: Dimension, start: usize, run: usize) -> Value {
    if !axes.contains(&cut) {
        return value.clone();
    }
    let lengths = || value.shape().iter().zip(axes);
    let is_kept = |mut offset: usize| {
        lengths().rev().all(|(length, &axis)| {
            let index = offset % length;
            offset /= length;
            axis != cut || !(start..start + run).contains(&index)
        })
    };
    let shape = lengths().map(|(&length, &axis)| if axis == cut { length - run } else { length });
    let kept = value.scalars().iter().enumerate().filter(|(offset, _)| is_kept(*offset));
    Tensor::new(shape.collect(), kept.map(|(_, scalar)| scalar.clone()).collect()).into()
}

/// Texts of numbers that are simpler than this one, the simplest first.
fn simpler(number: &Number, context: Context) -> Vec<String> {
    let own = spelling(number, context);
    let x = number.to_f64();
    let mut texts: Vec<_> = ORDINARY.iter().map(f64::to_string).collect();
    texts.push(negated(&own));
    let exponent = exponent(x);
    let sign = if x < 0.0 { "-" } else { "" };
    texts.extend(towards_zero(exponent).map(|exponent| format!("{sign}1e{exponent}")));
    texts.push(format!("{sign}1e{}", exponent + 1));
    for kept in 1..digits(&own) {
        let rounded = numeral::significant(number, kept);
        texts.extend(neighbours(&rounded));
        texts.push(rounded);
    }
    let bound = complexity(&own);
    let ranked = texts.into_iter().map(|text| (complexity(&text), text));
    let mut ranked: Vec<_> = ranked.filter(|(rank, _)| *rank < bound).collect();
    ranked.sort();
    ranked.dedup_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, text)| text).collect()
}

/// Exponents from 0 to this one: each of the small ones, and ever closer to it from halfway.
fn towards_zero(exponent: i32) -> impl Iterator<Item = i32> {
    let size = exponent.abs();
    let far = (0..10).map(move |halvings| size - (size >> halvings)).chain([size]);
    (0..size.min(20)).chain(far).map(move |size| size * exponent.signum())
}

/// The decimals one unit away in the last digit: a failing region often lies to one side.
fn neighbours(text: &str) -> Vec<String> {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len()) as i64;
    let (Ok(units), Ok(exponent)) =
        (mantissa.replace('.', "").parse::<i64>(), exponent.parse::<i64>())
    else {
        return Vec::new();
    };
    [-1, 1].map(|step| format!("{}e{}", units.saturating_add(step), exponent - places)).into()
}

/// The shortest decimal of a number, or a long one if it has none.
fn spelling(number: &Number, context: Context) -> String {
    match numeral::typed(number, context.precision) {
        fraction if fraction.contains('/') => numeral::significant(number, 41),
        text => text,
    }
}

fn negated(text: &str) -> String {
    text.strip_prefix('-').map_or_else(|| format!("-{text}"), String::from)
}

fn digits(text: &str) -> usize {
    let mantissa = text.split('e').next().unwrap_or(text);
    mantissa.trim_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count()
}

fn exponent(x: f64) -> i32 {
    if x == 0.0 { 0 } else { x.abs().log10().floor().clamp(-400.0, 400.0) as i32 }
}

/// Orders decimals: by digits, where an extreme magnitude counts as some more; then by distance
/// from 1, by sign and by size.
fn complexity(text: &str) -> (usize, u32, bool, u64) {
    let x: f64 = text.parse().unwrap_or(f64::MAX);
    let exponent = exponent(x);
    let distance = 2 * exponent.unsigned_abs() + u32::from(exponent < 0);
    let extreme = usize::from(exponent.abs() > 5) + usize::from(exponent.abs() > 30);
    (digits(text) + extreme, distance, x.is_sign_negative(), x.abs().to_bits())
}
