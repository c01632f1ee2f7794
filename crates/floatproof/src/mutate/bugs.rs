//! Chooses the bugs to plant in a function.

use std::collections::HashSet;

use floatproof_engine::domain::Rng;
use floatproof_ir::Span;
use floatproof_lang::plan::{Bug, Edit, Plan, Token};
use floatproof_num::{Comparison, Op, Precision};

use super::target::{Ranged, Target};
use super::{Kind, Settings, Width};
use crate::quote::shortened;
use crate::{Band, numeral};

pub struct Planted<'a> {
    pub id: String,
    pub kind: Kind,
    pub description: String,
    pub bug: Bug,
    pub band: Option<Band>,
    /// The values of one input at which the bug acts, if it is known.
    pub aim: Option<(&'a Ranged<'a>, [f64; 2])>,
}

impl Planted<'_> {
    pub fn plan(&self, target: &Target<'_>) -> Plan {
        Plan::Plant(target.site.0.clone(), self.bug.clone())
    }
}

/// The kinds take turns until there are enough, and each kind's bugs stay together.
pub fn choose<'a>(target: &'a Target<'a>, settings: &Settings) -> Vec<Planted<'a>> {
    let mut widths = settings.widths.clone();
    widths.sort_by(|a, b| b.percent().total_cmp(&a.percent()));
    widths.dedup();
    let mut all = Vec::new();
    for &kind in Kind::ALL.iter().filter(|kind| settings.kinds.contains(kind)) {
        let series = |label: String| Series { target, kind, label, seed: settings.options.seed };
        let label = format!("{}-{}", target.name(), kind.name());
        let banded =
            |&width: &Width| series(format!("{label}-{width}")).banded(width, settings.count);
        match kind.change() {
            Some(_) => all.extend(widths.iter().map(banded)),
            None => all.push(series(label).listed()),
        }
    }
    let turns = all.into_iter().enumerate().flat_map(|(series, bugs)| {
        bugs.into_iter().enumerate().map(move |(turn, (number, bug))| (turn, series, number, bug))
    });
    let mut turns: Vec<_> = turns.collect();
    turns.sort_by_key(|&(turn, series, ..)| (turn, series));
    turns.truncate(settings.count);
    turns.sort_by_key(|&(_, series, number, _)| (series, number));
    turns.into_iter().map(|(.., bug)| bug).collect()
}

/// The bugs of one kind and width, each with the number in its id, in the order of their turns.
struct Series<'a> {
    target: &'a Target<'a>,
    kind: Kind,
    label: String,
    seed: u64,
}

type Numbered<'a> = (usize, Planted<'a>);

impl<'a> Series<'a> {
    fn rng(&self) -> Rng {
        self.label
            .bytes()
            .fold(Rng::new(self.seed, 0), |mut rng, it| Rng::new(rng.bits(), it.into()))
    }

    fn planted(&self, span: Span, edit: Edit, description: String) -> Planted<'a> {
        let (id, bug) = (String::new(), Bug { span, edit });
        Planted { id, kind: self.kind, description, bug, band: None, aim: None }
    }

    fn numbered(&self, bugs: impl Iterator<Item = Planted<'a>>) -> Vec<Numbered<'a>> {
        let name =
            |(number, bug)| (number, Planted { id: format!("{}-{number}", self.label), ..bug });
        (1..).zip(bugs).map(name).collect()
    }

    fn banded(&self, width: Width, count: usize) -> Vec<Numbered<'a>> {
        let Target { inputs, callee, site, .. } = self.target;
        let can_change = !inputs.is_empty() && callee.is_some_and(|callee| callee.gives_float);
        let Some((change, words)) = self.kind.change().filter(|_| can_change) else {
            return Vec::new();
        };
        let (mut rng, mut seen) = (self.rng(), HashSet::new());
        let mut draw = |_| {
            let input = rng.pick(inputs);
            let band = input.band(width, rng.unit());
            seen.insert((&input.name, band[0].to_bits())).then_some((input, band))
        };
        let bug = |(input, band): (&'a Ranged<'a>, [f64; 2])| {
            let [low, high] = band.map(|end| input.typed(end));
            let name = input.name.clone();
            let description = format!("the result is {words} where {name} is in [{low}, {high}]");
            let edit = Edit::Result { change, input: input.passed.input.clone(), band };
            let [low, high] = band.map(|end| numeral::recorded(&end.into(), input.precision));
            Planted {
                band: Some(Band { input: name, low, high, width }),
                aim: Some((input, band)),
                ..self.planted(site.1, edit, description)
            }
        };
        self.numbered((0..count).filter_map(&mut draw).map(bug))
    }

    /// All that there are, numbered in source order, and shuffled.
    fn listed(&self) -> Vec<Numbered<'a>> {
        let Target { inputs, tokens, .. } = self.target;
        let mut bugs = match self.kind {
            Kind::Clamped => self.numbered(inputs.iter().flat_map(|input| {
                [0, 1].into_iter().filter_map(move |side| self.clamp(input, side))
            })),
            _ => self.numbered(tokens.iter().flat_map(|&(span, token)| self.slips(span, token))),
        };
        self.rng().shuffle(&mut bugs);
        bugs
    }

    fn clamp(&self, input: &'a Ranged<'a>, side: usize) -> Option<Planted<'a>> {
        let [low, high] = input.band(Width::WIDEST, side as f64);
        let (beyond, words, bound) = match side {
            0 => (Comparison::Less, "at least", high.max(input.axis.step(input.ends[0], 1))),
            _ => (Comparison::Greater, "at most", low.min(input.axis.step(input.ends[1], -1))),
        };
        let description = format!("{} is clamped to {words} {}", input.name, input.typed(bound));
        let edit = Edit::Clamp { input: input.passed.input.clone(), beyond, bound };
        let end = input.ends[side];
        let aim = Some((input, [end.min(bound), end.max(bound)]));
        let (passed, mut users) = (input.passed, self.target.users.iter());
        let is_number = users.all(|(_, reach)| !reach.passes_array_for(&passed.input));
        (input.is_firm[side] && passed.is_copy && is_number)
            .then(|| Planted { aim, ..self.planted(self.target.site.1, edit, description) })
    }

    fn slips(&self, span: Span, from: Token) -> Vec<Planted<'a>> {
        let text = self.target.home.unit.source.text(span);
        let (old, others) = match (self.kind, from) {
            (Kind::Operator, Token::Operator(op)) => (op.name(), other_operators(op)),
            (Kind::Comparison, Token::Comparison(it)) => (it.name(), other_comparisons(it)),
            (Kind::Constant, Token::Constant(value)) if is_numeral(text) => (text, near(value)),
            _ => return Vec::new(),
        };
        let slip = |to| {
            let new = match to {
                Token::Operator(op) => op.name().into(),
                Token::Comparison(comparison) => comparison.name().into(),
                Token::Constant(value) => spelled_like(text, value),
            };
            let description = format!("`{}` becomes `{new}`", shortened(old, 40));
            self.planted(span, Edit::Slip { from, to }, description)
        };
        // What a macro expands to has the span of its use.
        others.into_iter().filter(|_| text.contains(old)).map(slip).collect()
    }
}

impl Ranged<'_> {
    fn typed(&self, value: f64) -> String {
        numeral::typed(&value.into(), self.precision)
    }

    /// A band at a place from 0 to 1 along the range. Its ends have few digits.
    fn band(&self, width: Width, place: f64) -> [f64; 2] {
        let ([start, end], part) = (self.ends, width.percent() / 100.0);
        let size = (end - start) * part;
        let low = start + (end - start - size) * place;
        let short = |x: f64| {
            let digits = (x.abs().log10().floor() - size.log10().floor() + 3.0).min(17.0);
            let x = if digits >= 1.0 { rounded(x, digits as usize) } else { 0.0 };
            self.axis.snap(x.clamp(start, end)) + 0.0
        };
        match self.precision {
            Precision::Integer => [short(low), (short(low) + size.floor()).min(end)],
            _ => [short(low), short(short(low) + size)],
        }
    }
}

fn rounded(x: f64, digits: usize) -> f64 {
    format!("{x:.*e}", digits - 1).parse().unwrap_or(x)
}

fn other_operators(op: Op) -> Vec<Token> {
    let pairs = [(Op::Add, Op::Sub), (Op::Sub, Op::Add), (Op::Mul, Op::Div), (Op::Div, Op::Mul)];
    pairs.iter().filter(|pair| pair.0 == op).map(|pair| Token::Operator(pair.1)).collect()
}

/// The other choice at the boundary, and the other direction.
fn other_comparisons(comparison: Comparison) -> Vec<Token> {
    use Comparison::*;
    let others: &[_] = match comparison {
        Less => &[LessEqual, Greater],
        LessEqual => &[Less, GreaterEqual],
        Greater => &[GreaterEqual, Less],
        GreaterEqual => &[Greater, LessEqual],
        Equal => &[NotEqual],
        NotEqual => &[Equal],
    };
    others.iter().copied().map(Token::Comparison).collect()
}

fn is_numeral(text: &str) -> bool {
    text.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit())
}

/// One more than a small whole number, and otherwise a tenth less. Either fits the same type.
fn near(value: f64) -> Vec<Token> {
    let other = match value.fract() == 0.0 {
        true if value.abs() < 10.0 => value + 1.0,
        true => rounded(value * 0.9, 6).trunc(),
        false => rounded(value * 0.9, 6),
    };
    Vec::from_iter((other.is_finite() && other != value).then_some(Token::Constant(other)))
}

fn spelled_like(model: &str, value: f64) -> String {
    let text = numeral::float(value);
    text.strip_suffix(".0").filter(|_| !model.contains('.')).unwrap_or(&text).into()
}
