//! Remainders that remember where they came from, as in affine arithmetic.
//!
//! A remainder that reaches a result along two paths often cancels, as that of `s` does in
//! `s + a * (y - s)`. Bounds alone would add up, and grow on each trip of a stable loop.

use super::{UNIT, bound};
use crate::rules::Rule;

/// With more terms than this, the smallest are forgotten.
const MOST_TERMS: usize = 16;

/// A sum of multiples of symbols, plus something of at most `loose`. At each point of interest a
/// symbol has one value in [-1, 1], which is the same in every sum.
#[derive(Clone, Debug, Default)]
pub struct Noise {
    /// In the order of their symbols.
    terms: Vec<(u32, f64)>,
    loose: f64,
    size: f64,
}

impl Noise {
    pub fn within(size: f64) -> Self {
        Self { terms: Vec::new(), loose: size, size }
    }

    fn new(terms: Vec<(u32, f64)>, loose: f64) -> Self {
        let size = terms.iter().fold(loose, |size, term| size + term.1.abs());
        let size = if terms.is_empty() { size } else { bound(size) };
        if size.is_finite() { Self { terms, loose, size } } else { Self::within(f64::INFINITY) }
    }

    /// A bound on its magnitude.
    pub fn size(&self) -> f64 {
        self.size
    }

    /// How many symbols it has.
    pub fn symbols(&self) -> usize {
        self.terms.len()
    }

    /// Gives a symbol to the part that has none. No other sum may have that symbol yet.
    pub fn named(mut self, symbol: u32) -> Self {
        if self.loose > 0.0 && self.loose.is_finite() {
            let symbol = if Rule::FreshSymbol.is_broken() { u32::MAX } else { symbol };
            let position = self.terms.partition_point(|term| term.0 < symbol);
            self.terms.insert(position, (symbol, std::mem::take(&mut self.loose)));
        }
        self
    }

    /// With something of at most `more` added, which may be a rounded sum of products.
    pub fn widened(self, more: f64) -> Self {
        Self::new(self.terms, bound(self.loose + more))
    }

    /// `x * a + y * b`. Each product in a coefficient meets two roundings.
    pub fn sum((x, a): (f64, &Self), (y, b): (f64, &Self)) -> Self {
        let mut loose = x.abs() * a.loose + y.abs() * b.loose;
        if a.terms.is_empty() && b.terms.is_empty() {
            return Self::within(bound(loose));
        }
        loose += 3.0 * UNIT * (x.abs() * a.size + y.abs() * b.size);
        let mut terms = Vec::with_capacity(a.terms.len() + b.terms.len() + 1);
        let mut others = b.terms.iter().map(|&(symbol, c)| (symbol, y * c)).peekable();
        for &(symbol, c) in &a.terms {
            terms.extend(std::iter::from_fn(|| others.next_if(|other| other.0 < symbol)));
            let shared = others.next_if(|other| other.0 == symbol).map_or(0.0, |other| other.1);
            terms.push((symbol, x * c + shared));
        }
        terms.extend(others);
        let forgotten = forget_smallest(&mut terms);
        Self::new(terms, bound(loose + forgotten))
    }

    pub fn negated(&self) -> Self {
        Self { terms: self.terms.iter().map(|&(symbol, c)| (symbol, -c)).collect(), ..*self }
    }

    pub fn scaled(&self, by: f64) -> Self {
        Self::sum((by, self), (0.0, &Self::default()))
    }
}

/// Returns the sum of the sizes of the terms that it takes out.
fn forget_smallest(terms: &mut Vec<(u32, f64)>) -> f64 {
    let mut forgotten = 0.0;
    while terms.len() > MOST_TERMS {
        let size = |k: &usize| terms[*k].1.abs();
        let least = (0..terms.len()).min_by(|j, k| size(j).total_cmp(&size(k))).expect("a term");
        forgotten += terms.remove(least).1.abs();
    }
    forgotten
}
