//! What the prover tells the user: how a proof went, what it assumes, and what stayed open.

use std::collections::BTreeSet;

use floatproof_num::{Library, Op, Range};

use crate::dag::NodeId;
use crate::goal::Goal;

/// The most inputs whose ranges an explanation lists.
const MOST_LISTED: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Technique {
    Intervals,
    Symmetry,
    Scaling,
    Order,
    Algebra,
    Factoring,
    Monotone(NodeId),
    AffineForms,
    TaylorModels,
    LinearProgramming,
    Collapse,
    RoundOff,
}

pub type Techniques = BTreeSet<Technique>;

impl Technique {
    fn describe(self, names: &[String]) -> String {
        match self {
            Self::Intervals => "intervals of floats".into(),
            Self::Symmetry => "exact rewrites, under which both sides are the same".into(),
            Self::Scaling => "scaling by powers of two, which is exact here".into(),
            Self::Order => "order, which rounding preserves".into(),
            Self::Algebra => "exact algebra on the ideal values".into(),
            Self::Factoring => "taking out the factors of known sign".into(),
            Self::Monotone(input) => {
                format!("the sign of the ideal derivative in {}", names[input.index()])
            }
            Self::AffineForms => "affine forms of the ideal values".into(),
            Self::TaylorModels => "Taylor models of the ideal values".into(),
            Self::LinearProgramming => "a weighted sum of the conditions".into(),
            Self::Collapse => "moving inputs to their worst ends".into(),
            Self::RoundOff => "a bound on the round-off".into(),
        }
    }
}

/// What a proof took.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub techniques: Techniques,
    pub cases: u64,
    pub boxes: u64,
}

impl Evidence {
    /// One case that is closed as a whole.
    pub fn at_once(techniques: impl IntoIterator<Item = Technique>) -> Self {
        Self { techniques: techniques.into_iter().collect(), cases: 1, boxes: 1 }
    }

    pub fn add(&mut self, other: Self) {
        self.techniques.extend(other.techniques);
        (self.cases, self.boxes) = (self.cases + other.cases, self.boxes + other.boxes);
    }

    pub fn lines(&self, names: &[String]) -> Vec<String> {
        let count =
            |n: u64, one: &str, many: &str| format!("{n} {}", if n == 1 { one } else { many });
        let extent = format!(
            "closed {} in {}, by:",
            count(self.boxes, "box", "boxes"),
            count(self.cases, "case", "cases")
        );
        let techniques =
            self.techniques.iter().map(|technique| format!("- {}", technique.describe(names)));
        std::iter::once(extent).chain(techniques).collect()
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Cause {
    /// Ranges are too wide to decide a condition.
    Undecided,
    /// A value that is compared may be NaN or infinite.
    NotFinite,
    /// The ideal values hold, by less than this much round-off.
    RoundOff(f64),
    /// The enclosures allow the comparison to fail by this much.
    Excess(f64),
}

/// A box that stayed open.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub region: Vec<Range>,
    pub cause: Cause,
}

impl Obstacle {
    pub fn reason(&self) -> String {
        match self.cause {
            Cause::Undecided => "a condition could not be decided".into(),
            Cause::NotFinite => "NaN or infinity could not be ruled out".into(),
            Cause::RoundOff(bound) => {
                format!("the margin is under the bound on the round-off, {bound:.1e}")
            }
            Cause::Excess(excess) => {
                format!("the enclosures allow a failure by up to {excess:.1e}")
            }
        }
    }

    pub fn lines(&self, names: &[String]) -> Vec<String> {
        let line = |(name, range): (&String, &Range)| match range.lo == range.hi {
            true => format!("  {name} = {:?}", range.lo),
            false => format!("  {name} in [{:?}, {:?}]", range.lo, range.hi),
        };
        let mut lines =
            vec![format!("{}{}", self.reason(), if names.is_empty() { "" } else { ", where:" })];
        lines.extend(names.iter().zip(&self.region).take(MOST_LISTED).map(line));
        lines.extend(
            (names.len() > MOST_LISTED)
                .then(|| format!("  and {} more inputs", names.len() - MOST_LISTED)),
        );
        lines
    }
}

/// What any proof of a goal takes on trust.
pub fn assumptions(goal: &Goal) -> Vec<String> {
    let bound = |&(library, op): &(Library, Op)| {
        format!("{} within {} ulps", op.name(), goal.allowance.ulps(op, library))
    };
    let line = |calls: &[(Library, Op)]| {
        format!(
            "{} gives {}",
            calls[0].0.name(),
            Vec::from_iter(calls.iter().map(bound)).join(", ")
        )
    };
    let calls = Vec::from_iter(goal.library_calls.iter().copied());
    let mut lines: Vec<String> = calls.chunk_by(|a, b| a.0 == b.0).map(line).collect();
    if goal.keeps_loops {
        lines.push("the loops end: a run that never ends is no failure".into());
    }
    lines
}
