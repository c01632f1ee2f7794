//! Proves that polynomials are not negative, at the points of interest where their atoms are
//! defined and the current case holds.

use dashu_base::Sign;

use super::atom::Meaning;
use super::bounds::{Division, weak_sign};
use super::poly::{Atom, Monomial, Poly, is_negative};
use super::product::{Factor, Product};
use super::{Factored, Ring, squares};
use crate::rules::Rule;

/// How many rules may be nested in one proof.
const DEPTH: u32 = 7;
/// The effort for a side condition of a law.
const SIDE_DEPTH: u32 = 2;
const SIDE_WORK: u64 = 200_000;

impl Ring<'_> {
    pub fn is_non_negative(&mut self, value: &Product) -> bool {
        self.product_holds(value, DEPTH)
    }

    /// A sign that a factor has wherever it is not zero.
    pub fn factor_sign(&mut self, factor: Factor) -> Option<Sign> {
        self.within(SIDE_WORK, |ring| ring.sign(&ring.poly(factor), SIDE_DEPTH))
    }

    pub fn sign(&mut self, poly: &Poly, depth: u32) -> Option<Sign> {
        let mut signs = [Sign::Positive, Sign::Negative].into_iter();
        weak_sign(self.bounds(poly)).or_else(|| signs.find(|&s| self.holds(&poly.signed(s), depth)))
    }

    /// Even powers and factors of known sign drop out, and a divisor counts as a multiplier.
    pub fn product_holds(&mut self, value: &Product, depth: u32) -> bool {
        let (mut sign, mut open) = (value.scale.sign(), Vec::new());
        for &(factor, exponent) in &value.powers {
            let is_even = exponent % 2 == 0 || (exponent < 0 && Rule::DenominatorSign.is_broken());
            match weak_sign(self.bounds(&self.poly(factor))) {
                _ if is_even => {}
                Some(own) => sign *= own,
                None => open.push(factor),
            }
        }
        open.sort_by_key(|&factor| std::cmp::Reverse(self.poly(factor).len()));
        let mut rest = Product::constant(1);
        while let Some(factor) = open.pop() {
            let is_last = open.is_empty() && rest.powers.is_empty();
            let share = self.meter.left() / 2;
            match (!is_last).then(|| self.within(share, |r| r.sign(&r.poly(factor), depth))) {
                Some(Some(own)) => sign *= own,
                _ => rest = rest.joined(&Product::of(factor, 1)),
            }
        }
        self.expand(&rest.signed(sign)).is_some_and(|poly| self.holds(&poly, depth))
    }

    /// The core is every odd factor of unknown sign. It also takes the longest, whose sign the
    /// facts may give the wrong way round.
    pub fn core_and_cofactor(&mut self, value: &Product) -> Option<Factored> {
        let value = self.factored(value);
        let (_, mut cofactor) = self.longest_factor(&value)?;
        for (factor, exponent) in cofactor.powers.clone() {
            let has_sign = weak_sign(self.bounds(&self.poly(factor))).is_some();
            if exponent % 2 != 0 && !has_sign {
                cofactor = cofactor.joined(&Product::of(factor, -1));
            }
        }
        cofactor.as_constant().is_none().then_some(())?;
        let bounds = self.product_bounds(&cofactor);
        let assumed = Rule::CofactorSign.is_broken().then_some(Sign::Positive);
        let cofactor = cofactor.signed(assumed.or(weak_sign(bounds))?);
        let core = self.emit_product(&value.joined(&cofactor.raised(-1)?))?.node;
        let cofactor = self.emit_product(&cofactor)?.node;
        Some(Factored { core, cofactor, most: bounds.magnitude() })
    }

    pub fn holds(&mut self, poly: &Poly, depth: u32) -> bool {
        if self.meter.charge(300).is_none() {
            return false;
        }
        let bounds = self.bounds(poly);
        if bounds.lo >= 0.0 {
            return true;
        }
        if bounds.hi < 0.0 || depth == 0 || self.meter.is_interrupted() || self.seems_negative(poly)
        {
            return false;
        }
        let rules = [
            Self::by_squares,
            Self::by_factors,
            Self::by_radicals,
            Self::by_exponentiating,
            Self::by_slopes,
            |ring: &mut Self, poly: &Poly, _| ring.by_slacks(poly, &[]),
            Self::by_facts,
            Self::by_discriminant,
            Self::by_tangents,
            Self::by_multipliers,
        ];
        rules.iter().any(|rule| {
            let share = self.meter.left() / 4 * 3;
            self.within(share, |ring| rule(ring, poly, depth - 1)).is_some()
        })
    }

    fn prove(&mut self, poly: &Poly, depth: u32) -> Option<()> {
        self.holds(poly, depth).then_some(())
    }

    /// Proves a polynomial only where `case` is not negative.
    fn prove_where(&mut self, case: Poly, poly: &Poly, depth: u32) -> Option<()> {
        self.call.assumed.push(case);
        let proof = self.prove(poly, depth);
        self.call.assumed.pop();
        proof
    }

    /// The facts, and what the current case adds to them.
    pub fn hypotheses(&self) -> Vec<Poly> {
        let facts = self.kept.facts.iter().map(|fact| &fact.poly);
        self.call.assumed.iter().rev().chain(facts).cloned().collect()
    }

    fn by_squares(&mut self, poly: &Poly, _: u32) -> Option<()> {
        let (squares, rest) = squares::complete(poly, &self.meter)?;
        let is_convex = squares.iter().all(|square| !is_negative(&square.weight));
        ((is_convex || Rule::SquareWeights.is_broken()) && self.bounds(&rest).lo >= 0.0)
            .then_some(())
    }

    fn by_factors(&mut self, poly: &Poly, depth: u32) -> Option<()> {
        let whole = self.product_of(poly)?;
        let parts = self.factored(&whole);
        (!matches!(parts.powers[..], [(_, 1)]) && self.product_holds(&parts, depth)).then_some(())
    }

    /// Removes an absolute value from the case, or else the outermost radical.
    fn by_radicals(&mut self, poly: &Poly, depth: u32) -> Option<()> {
        let atoms = poly.atoms();
        let last = |degree| {
            atoms.iter().rev().copied().find(|&atom| match self.meaning(atom) {
                Meaning::Root(n, radicand) => *n == degree && radicand.degree() > 0,
                meaning => degree == 2 && matches!(meaning, Meaning::Abs(_)),
            })
        };
        let cases = self.call.assumed.iter().flat_map(Poly::atoms);
        let in_case = cases.filter(|&atom| matches!(self.meaning(atom), Meaning::Abs(_))).max();
        let constant =
            atoms.iter().copied().find(|&a| matches!(self.meaning(a), Meaning::Root(..)));
        let atom = in_case.or(last(2)).or(last(3)).or(constant)?;
        let rest = poly.split(&Monomial::power(atom, 1)).1;
        match self.meaning(atom).clone() {
            Meaning::Abs(inner) => self.by_cases(poly, atom, &inner, depth),
            Meaning::Root(2, _) => self.by_squaring(&rest, &(poly - &rest), depth),
            _ => {
                // Cubing keeps order, so `a + b` has the sign of `a³ + b³`.
                let [a, b] = [poly - &rest, rest].map(|part| self.cube(&part));
                self.prove(&(&a? + &b?), depth)
            }
        }
    }

    fn cube(&mut self, poly: &Poly) -> Option<Poly> {
        self.times(poly, poly).and_then(|square| self.times(&square, poly))
    }

    /// An absolute value is its operand with one sign or the other, in the current case too.
    fn by_cases(&mut self, poly: &Poly, size: Atom, inner: &Poly, depth: u32) -> Option<()> {
        let count = if Rule::BothSigns.is_broken() { 1 } else { 2 };
        [inner.clone(), -inner].into_iter().take(count).try_for_each(|value| {
            let outer = self.call.assumed.clone();
            let mut resolve = |poly: &Poly| {
                let (multiple, rest) = poly.split(&Monomial::power(size, 1));
                Some(&rest + &self.times(&multiple, &value)?)
            };
            let poly = resolve(poly)?;
            self.call.assumed = outer.iter().map(resolve).collect::<Option<_>>()?;
            let proof = self.prove_where(value, &poly, depth);
            self.call.assumed = outer;
            proof
        })
    }

    /// With `a >= 0`, the sum `a + b` can only be negative where `b <= 0` and `a² < b²`.
    fn by_squaring(&mut self, a: &Poly, b: &Poly, depth: u32) -> Option<()> {
        [(b, a), (a, b)].into_iter().find_map(|(a, b)| {
            (self.holds(a, depth) || Rule::Squaring.is_broken()).then_some(())?;
            self.prove(b, depth).or_else(|| {
                let gap = &self.times(a, a)? - &self.times(b, b)?;
                self.prove_where(-b, &gap, depth)
            })
        })
    }

    fn by_facts(&mut self, poly: &Poly, depth: u32) -> Option<()> {
        let facts = self.hypotheses();
        let mut divisions: Vec<_> = facts.iter().flat_map(|f| self.divisions(poly, f)).collect();
        divisions.sort_by_key(|division| division.rest.len());
        divisions.iter().take(8).find_map(|division| self.by_division(division, depth.min(2)))
    }

    fn by_division(&mut self, Division { multiple, rest }: &Division, depth: u32) -> Option<()> {
        (!self.seems_negative(rest)).then_some(())?;
        (self.holds(multiple, depth) || Rule::FactMultiple.is_broken()).then_some(())?;
        self.prove(rest, depth)
    }

    /// `a x² + b x + c` holds for every `x` if `a`, `c` and `4ac - b²` do.
    fn by_discriminant(&mut self, poly: &Poly, depth: u32) -> Option<()> {
        let quadratic = poly.atoms().into_iter().filter(|&atom| poly.degree_in(atom) == 2);
        quadratic.take(3).find_map(|atom| {
            let [c, b, a] = <[Poly; 3]>::try_from(poly.coefficients(atom)).ok()?;
            let gap = &self.times(&a, &c)?.scaled(&4.into()) - &self.times(&b, &b)?;
            (!self.seems_negative(&gap)).then_some(())?;
            let ends = if Rule::Discriminant.is_broken() { vec![gap] } else { vec![a, c, gap] };
            ends.iter().try_for_each(|part| self.prove(part, depth))
        })
    }
}
