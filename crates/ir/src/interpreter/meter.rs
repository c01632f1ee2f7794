//! Counts what a run spends, so that every run ends within seconds.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use floatproof_num::{Context, Format, Number, Op, Rounding};

use super::Limit;

/// The work that a run may do for each step of its fuel.
const WORK_PER_STEP: u64 = 40;
/// The work that a run may do however little fuel it has: code without loops needs none.
const LEAST_WORK: u64 = 1 << 22;
const WORK_BETWEEN_CHECKS: u64 = 1 << 12;

#[derive(Default)]
pub(super) struct Meter<'p> {
    fuel: u64,
    pub work_limit: u64,
    pub cancel: Option<&'p AtomicBool>,
    pub deadline: Option<Instant>,
    pub watches_loops: bool,
    /// Over all runs.
    pub work: u64,
    steps_left: u64,
    work_at_start: u64,
    next_check: u64,
}

impl Meter<'_> {
    pub fn new() -> Self {
        let fuel = Limit::DEFAULT_FUEL;
        Self { fuel, work_limit: fuel * WORK_PER_STEP, ..Self::default() }
    }

    pub fn set_fuel(&mut self, fuel: u64) {
        (self.fuel, self.work_limit) = (fuel, fuel.saturating_mul(WORK_PER_STEP).max(LEAST_WORK));
    }

    pub fn start_run(&mut self) {
        (self.steps_left, self.work_at_start, self.next_check) = (self.fuel, self.work, self.work);
    }

    pub fn step(&mut self, steps: u64) -> Result<(), Limit> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(Limit::Fuel(self.fuel))?;
        self.charge(steps)
    }

    #[inline]
    pub fn charge(&mut self, work: u64) -> Result<(), Limit> {
        self.work += work;
        if self.work < self.next_check { Ok(()) } else { self.check() }
    }

    #[cold]
    fn check(&mut self) -> Result<(), Limit> {
        if self.work - self.work_at_start > self.work_limit {
            return Err(Limit::Work(self.work_limit));
        }
        if self.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed))
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
        {
            return Err(Limit::Cancelled);
        }
        self.next_check = self.work + WORK_BETWEEN_CHECKS;
        Ok(())
    }
}

/// What an operation costs beyond the one unit, about ten nanoseconds, of any expression.
#[inline]
pub(super) fn cost(op: Op, context: Context, operands: &[&Number], bits: u32) -> u64 {
    let plain = operands.iter().all(|number| number.as_f64().is_some());
    let native = matches!(context.format(), Some(Format::BINARY64 | Format::BINARY32))
        && context.rounding == Rounding::NearestEven;
    if plain && native {
        return if matches!(op, Op::Fmod | Op::Remainder) { 20 } else { 0 };
    }
    slow_cost(op, context, operands, plain, bits)
}

/// The figures are measured, and right within a factor of three where they are too low.
fn slow_cost(op: Op, context: Context, operands: &[&Number], plain: bool, bits: u32) -> u64 {
    let format = context.format().filter(|_| plain);
    let words = u64::from(format.map_or(bits / 64, |format| format.precision() / 64 + 2));
    // The binary64 result nearly always settles the rounding to a narrower format.
    let is_short = format.is_some_and(|format| format.is_narrow() && format.precision() < 40);
    let is_huge = || operands[0].to_f64().abs() > 1e20;
    match op {
        _ if is_short => 10,
        Op::Erf | Op::Erfc | Op::Tgamma | Op::Lgamma => 5000 * words * words,
        Op::Pow if !operands[1].is_integer() => 3000 * words * words,
        Op::Sin | Op::Cos | Op::Tan if is_huge() => 3000 * words * words,
        _ if op.maths().is_some() => 500 * words * words,
        _ if format.is_some_and(Format::is_narrow) => {
            if op == Op::Fma {
                40
            } else {
                10
            }
        }
        _ => {
            let per_word = if op == Op::Sqrt { 50 } else { 10 };
            per_word * words + operands.iter().map(|number| size_cost(number)).sum::<u64>()
        }
    }
}

/// What it costs to compute with a number. Reducing a fraction takes quadratic time.
#[inline]
pub(super) fn size_cost(number: &Number) -> u64 {
    if number.as_f64().is_some() {
        return 0;
    }
    let words = number.size_in_bits() as u64 / 64;
    20 + 10 * words + words * words / 2
}
