//! Integers as polynomials in named sizes, so that `n - 1 + 1` is `n` and `2*n` is not.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use ruff_python_ast::Operator;

/// A polynomial with more terms, or a term with more factors, becomes unknown.
const MAX_PARTS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Symbol {
    pub name: Rc<str>,
    /// Nothing is known of how symbols of different scopes relate.
    pub scope: u32,
    /// An annotation promises that the code works for any value of it. Other symbols stand for
    /// one value that is not known.
    pub declared: bool,
}

/// Each sorted product of symbols with its coefficient, which is never zero.
type Terms = BTreeMap<Vec<Symbol>, i64>;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Dim {
    Unknown,
    Fixed(i64),
    /// Holds at least one symbol.
    Sum(Rc<Terms>),
}

impl Dim {
    pub const ONE: Self = Self::Fixed(1);

    pub fn count(count: usize) -> Self {
        Self::Fixed(count as i64)
    }

    pub fn symbol(symbol: Symbol) -> Self {
        Self::Sum(Rc::new(Terms::from([(vec![symbol], 1)])))
    }

    pub fn fixed(&self) -> Option<i64> {
        if let Self::Fixed(value) = self { Some(*value) } else { None }
    }

    pub fn join(&self, other: &Self) -> Self {
        if self == other { self.clone() } else { Self::Unknown }
    }

    pub fn symbols(&self) -> impl Iterator<Item = &Symbol> {
        let terms = if let Self::Sum(terms) = self { Some(terms.keys()) } else { None };
        terms.into_iter().flatten().flatten()
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.apply(Operator::Add, other)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.apply(Operator::Sub, other)
    }

    pub fn times(&self, other: &Self) -> Self {
        self.apply(Operator::Mult, other)
    }

    pub fn apply(&self, op: Operator, other: &Self) -> Self {
        let result = match (self, other) {
            (Self::Fixed(a), Self::Fixed(b)) => constant(*a, op, *b).map(Self::Fixed),
            _ => self.terms().zip(other.terms()).and_then(|(a, b)| polynomial(a, op, b)),
        };
        result.unwrap_or(Self::Unknown)
    }

    fn terms(&self) -> Option<Terms> {
        match self {
            Self::Unknown => None,
            Self::Fixed(0) => Some(Terms::new()),
            Self::Fixed(value) => Some(Terms::from([(Vec::new(), *value)])),
            Self::Sum(terms) => Some(Terms::clone(terms)),
        }
    }
}

fn constant(a: i64, op: Operator, b: i64) -> Option<i64> {
    match op {
        Operator::Add => a.checked_add(b),
        Operator::Sub => a.checked_sub(b),
        Operator::Mult => a.checked_mul(b),
        Operator::FloorDiv if b > 0 => Some(a.div_euclid(b)),
        Operator::Mod if b > 0 => Some(a.rem_euclid(b)),
        Operator::Pow => a.checked_pow(b.try_into().ok()?),
        _ => None,
    }
}

fn polynomial(a: Terms, op: Operator, b: Terms) -> Option<Dim> {
    let mut parts: Vec<(Vec<Symbol>, Option<i64>)> = Vec::new();
    match op {
        Operator::Add | Operator::Sub => {
            parts.extend(a.into_iter().map(|(factors, k)| (factors, Some(k))));
            parts.extend(b.into_iter().map(|(factors, k)| (factors, constant(0, op, k))));
        }
        Operator::Mult => {
            for (left, j) in &a {
                parts.extend(
                    b.iter().map(|(right, k)| ([&left[..], right].concat(), j.checked_mul(*k))),
                );
            }
        }
        Operator::FloorDiv if b.len() == 1 => {
            let (divisor, k) = b.first_key_value()?;
            for (factors, j) in a {
                let exact = j.checked_rem(*k) == Some(0);
                parts.push((cancel(factors, divisor)?, exact.then(|| j / k)));
            }
        }
        _ => return None,
    }
    collect(parts)
}

fn cancel(mut factors: Vec<Symbol>, divisor: &[Symbol]) -> Option<Vec<Symbol>> {
    for symbol in divisor {
        factors.remove(factors.iter().position(|factor| factor == symbol)?);
    }
    Some(factors)
}

fn collect(parts: Vec<(Vec<Symbol>, Option<i64>)>) -> Option<Dim> {
    let mut terms = Terms::new();
    for (mut factors, coefficient) in parts {
        factors.sort();
        let sum = terms.entry(factors).or_default();
        *sum = sum.checked_add(coefficient?)?;
    }
    terms.retain(|_, coefficient| *coefficient != 0);
    if terms.keys().all(Vec::is_empty) {
        return Some(Dim::Fixed(terms.values().sum()));
    }
    let small = terms.len() <= MAX_PARTS && terms.keys().all(|factors| factors.len() <= MAX_PARTS);
    small.then(|| Dim::Sum(Rc::new(terms)))
}

impl fmt::Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let terms = match self {
            Self::Unknown => return f.write_str("?"),
            Self::Fixed(value) => return write!(f, "{value}"),
            Self::Sum(terms) => terms,
        };
        let mut terms: Vec<_> = terms.iter().collect();
        terms.sort_by_key(|(factors, k)| (**k < 0, factors.is_empty()));
        for (position, (factors, k)) in terms.into_iter().enumerate() {
            let mut words: Vec<String> = factors.iter().map(|s| s.name.to_string()).collect();
            if k.unsigned_abs() != 1 || words.is_empty() {
                words.insert(0, k.unsigned_abs().to_string());
            }
            let sign = match (*k < 0, position) {
                (true, _) => "-",
                (false, 0) => "",
                (false, _) => "+",
            };
            write!(f, "{sign}{}", words.join("*"))?;
        }
        Ok(())
    }
}
