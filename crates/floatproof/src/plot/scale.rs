//! Lays the values of one input along an axis of a plot.

use serde_json::{Value, json};

use super::probe::Input;

/// An end of a domain beyond this is only that of a format.
const UNBOUNDED: f64 = 1e30;
/// An unbounded domain is shown to here, or to a thousand times the specimen's own value.
const REACH: f64 = 1e6;
/// The least distance between two ticks, as a part of the axis.
const TICK_SPACE: f64 = 0.17;

/// From `low` at position 0 to `high` at position 1. Both are finite, and `low` is the less.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    /// Ticks count from here.
    origin: f64,
    /// Further than this from the origin it is logarithmic. Without one, it is linear.
    knee: Option<f64>,
    /// Whether it stands for a domain that goes on beyond it.
    is_cut: bool,
}

impl Scale {
    /// The whole domain of an input, or a generous part of one that has no bound.
    pub fn whole(input: &Input) -> Self {
        let reach = (1e3 * input.start.abs()).clamp(REACH, f64::MAX);
        let cut = |end: f64| if end.abs() > UNBOUNDED { end.clamp(-reach, reach) } else { end };
        let [low, high] = input.axis.ends().map(cut);
        let (least, most) = (0f64.clamp(low, high).abs(), low.abs().max(high.abs()));
        let knee = match least > 1.0 / UNBOUNDED {
            true => (most / least >= 1e4).then_some(least.min(UNBOUNDED) / 1e3),
            false => (most >= REACH).then_some(if input.is_integer() { 1.0 } else { 0.1 }),
        };
        let whole =
            Self { is_cut: [low, high] != input.axis.ends(), ..Self::linear(input, [low, high]) };
        if knee.is_some() { Self { origin: 0.0, knee, ..whole } } else { whole }
    }

    /// Where the ends agree in their first digits, ticks count from the specimen's own value.
    pub fn linear(input: &Input, [low, high]: [f64; 2]) -> Self {
        let is_tight = high - low < 1e-3 * input.start.abs();
        Self {
            low,
            high,
            origin: if is_tight { input.start } else { 0.0 },
            knee: None,
            is_cut: false,
        }
    }

    /// The same stretch, with room for every size of distance from the specimen's own value if
    /// that is tiny, or if something happens only there.
    pub fn focused(self, input: &Input, is_peak: bool) -> Self {
        let (size, width) = (input.start.abs(), (self.high - self.low).min(REACH));
        let (origin, knee) = match size {
            _ if input.is_integer() => (input.start, 1.0),
            0.0 => (0.0, 1e-9 * width),
            _ if size < 1e-3 * width.min(1.0) => (0.0, 1e-3 * size),
            _ if is_peak => (input.start, 1e-9 * size),
            _ => return self,
        };
        let is_finite =
            (self.high - origin + knee).is_finite() && (origin - self.low + knee).is_finite();
        if is_finite && knee > 0.0 { Self { origin, knee: Some(knee), ..self } } else { self }
    }

    /// The values at this part of the axis from `x`, but within a few times a large `x`.
    pub fn around(&self, x: f64, part: f64) -> [f64; 2] {
        let reach =
            if self.knee.is_some() && x.abs() > 1.0 { 3.0 * x.abs() } else { f64::INFINITY };
        [-part, part].map(|part| self.value(self.position(x) + part).clamp(x - reach, x + reach))
    }

    fn warp(&self, x: f64) -> f64 {
        let offset = x - self.origin;
        self.knee.map_or(offset, |knee| ((offset.abs() + knee).ln() - knee.ln()).copysign(offset))
    }

    pub fn position(&self, x: f64) -> f64 {
        let [low, high] = [self.low, self.high].map(|end| self.warp(end));
        (self.warp(x) - low) / (high - low)
    }

    pub fn value(&self, position: f64) -> f64 {
        let [low, high] = [self.low, self.high].map(|end| self.warp(end));
        let warped = low + (high - low) * position;
        let unwarp = |knee: f64| ((warped.abs() + knee.ln()).exp() - knee).copysign(warped);
        match position {
            ..=0.0 => self.low,
            1.0.. => self.high,
            _ => (self.origin + self.knee.map_or(warped, unwarp)).clamp(self.low, self.high),
        }
    }

    pub fn json(&self, input: &Input) -> Value {
        let label = match self.origin {
            0.0 => input.name.clone(),
            ..0.0 => format!("{} + {}", input.name, input.written(-self.origin)),
            _ => format!("{} − {}", input.name, input.written(self.origin)),
        };
        let ticks =
            self.ticks(input).into_iter().map(|(position, x)| json!([position, tick_label(x)]));
        json!({
            "name": input.name,
            "label": label,
            "low": self.end_label(self.low),
            "high": self.end_label(self.high),
            "is_logarithmic": self.knee.is_some(),
            "is_cut": self.is_cut,
            "ticks": ticks.collect::<Value>(),
        })
    }

    /// An end, with enough digits to tell it from the other.
    fn end_label(&self, end: f64) -> String {
        let shared = (end.abs() / (self.high - self.low)).log10().clamp(0.0, 14.0);
        let rounded = format!("{end:.*e}", 2 + shared.ceil() as usize);
        rounded
            .parse()
            .ok()
            .filter(|x: &f64| x.is_finite())
            .map_or(rounded, |x| tick_label(x + 0.0))
    }

    /// Round distances from the origin, each after its position.
    fn ticks(&self, input: &Input) -> Vec<(f64, f64)> {
        let offsets = if self.knee.is_some() { self.powers() } else { self.multiples() };
        let mut ticks: Vec<(f64, f64)> = Vec::new();
        for offset in offsets.into_iter().filter(|x| !input.is_integer() || x.fract() == 0.0) {
            // Adding the origin would round an offset of a few places.
            let moved = Self {
                low: self.low - self.origin,
                high: self.high - self.origin,
                origin: 0.0,
                ..*self
            };
            let position = moved.position(offset);
            let is_apart = ticks.iter().all(|(other, _)| (position - other).abs() >= TICK_SPACE);
            if (-1e-9..=1.0 + 1e-9).contains(&position) && is_apart {
                ticks.push(((position * 1e4).round() / 1e4, offset));
            }
        }
        ticks
    }

    fn powers(&self) -> Vec<f64> {
        let offsets = (0..=12).map(|step| self.value(f64::from(step) / 12.0) - self.origin);
        let power = |x: f64| decimal(1, x.abs().log10().round() as i32).copysign(x) + 0.0;
        std::iter::once(0.0).chain(offsets.map(power)).collect()
    }

    fn multiples(&self) -> Vec<f64> {
        let least = ((self.high - self.low) * TICK_SPACE * 1.01).max(f64::from_bits(1));
        let exponent = least.log10().floor() as i32;
        let digit = [1, 2, 5].into_iter().find(|&it| decimal(it, exponent) >= least).unwrap_or(10);
        let first = ((self.low - self.origin) / decimal(digit, exponent)).floor() as i64;
        (0..8).map(|n| decimal(first.saturating_add(n).saturating_mul(digit), exponent)).collect()
    }
}

/// The float nearest to a decimal, which a product with a power of ten would miss.
fn decimal(digits: i64, exponent: i32) -> f64 {
    format!("{digits}e{exponent}").parse().unwrap_or(0.0)
}

fn tick_label(x: f64) -> String {
    if x == 0.0 || (1e-3..1e5).contains(&x.abs()) { format!("{x}") } else { format!("{x:e}") }
}
