//! A function to plant bugs in: the ranges of its inputs, and the text that may slip.

use floatproof_engine::Options;
use floatproof_engine::domain::Axis;
use floatproof_ir::{FunctionId, Span};
use floatproof_lang::plan::{Callee, Passed, Spot, Token};
use floatproof_num::Precision;

use super::code::{Code, Site};
use super::covered::{Covered, firm};
use super::suite::{Reach, Suite};
use super::syntax;
use crate::paths;
use crate::unit::EntryId;

/// How far the range of an input goes where nothing bounds it.
const ORDINARY: f64 = 100.0;
/// Of a function that is lowered at several lengths, the instance to use if it has that many.
const USUAL_INSTANCE: usize = 2;

pub struct Target<'a> {
    /// The file that defines it.
    pub home: &'a Code<'a>,
    pub entry: EntryId,
    pub site: Site,
    /// The instance on which mutants are compared with it, if it can be run by itself.
    pub id: Option<FunctionId>,
    /// What its own survey says of it.
    pub callee: Option<&'a Callee>,
    pub covered: Covered,
    pub inputs: Vec<Ranged<'a>>,
    /// In source order.
    pub tokens: Vec<(Span, Token)>,
    pub users: Vec<(&'a Suite<'a>, &'a Reach)>,
}

/// An input that takes more than one value.
pub struct Ranged<'a> {
    pub passed: &'a Passed,
    pub name: String,
    pub precision: Precision,
    pub axis: Axis,
    pub ends: [f64; 2],
    /// Whether each end is a bound, and not merely of ordinary size.
    pub is_firm: [bool; 2],
}

impl<'a> Target<'a> {
    pub fn new(
        home: &'a Code<'a>,
        entry: EntryId,
        suites: &'a [Suite<'a>],
        options: &Options,
    ) -> Self {
        let (site, ids) = (home.site(entry), home.unit.ids(entry));
        let id = ids.get(USUAL_INSTANCE).or(ids.last()).copied();
        let is_it =
            |it: &&Callee| it.name.span == site.1 && paths::absolute(it.name.path()) == site.0;
        let callee = id.and_then(|id| home.surveys.get(&id)?.callees.iter().find(is_it));
        let covered = id.map(|id| Covered::of(&home.unit.program, id, options)).unwrap_or_default();
        let users = suites.iter().filter_map(|it| Some((it, it.reached.get(&site)?))).collect();
        let (inputs, tokens) = Default::default();
        let mut target = Self { home, entry, site, id, callee, covered, inputs, tokens, users };
        let passed = callee.into_iter().flat_map(|callee| &callee.inputs);
        target.inputs = passed.filter_map(|passed| target.ranged(passed)).collect();
        target.tokens = target.find_tokens();
        target
    }

    pub fn name(&self) -> &'a str {
        &self.home.unit[self.entry].header.name
    }

    /// Each end is from the function's precondition, or else from what the properties pass.
    fn ranged(&self, passed: &'a Passed) -> Option<Ranged<'a>> {
        let parameter = &self.home.unit.program[self.id?].parameters[passed.parameter];
        let axis = *self.covered.axes.get(passed.parameter)?;
        let usages = self.users.iter().filter_map(|(_, reach)| reach.usage(&passed.input));
        let used = usages.flat_map(|usage| &usage.ends).map(|&end| axis.snap(end));
        let used = [used.clone().reduce(f64::min), used.reduce(f64::max)];
        let end = |side: usize| {
            firm(parameter, axis.ends()[side]).or_else(|| firm(parameter, used[side]?))
        };
        let ends = match [end(0), end(1)] {
            [Some(low), Some(high)] => [low, high],
            [Some(low), None] => [low, low + ORDINARY.max(low.abs())],
            [None, Some(high)] => [high - ORDINARY.max(high.abs()), high],
            [None, None] => [-ORDINARY, ORDINARY],
        };
        let zeros = vec!["0"; parameter.dimensions.len()].join(", ");
        let index = if zeros.is_empty() { zeros } else { format!("[{zeros}]") };
        let ends = ends.map(|end| axis.snap(end));
        (ends[0] < ends[1]).then(|| Ranged {
            passed,
            name: format!("{}{index}", parameter.name),
            precision: syntax::precision(parameter),
            axis,
            ends,
            is_firm: [0, 1].map(|side| end(side).is_some()),
        })
    }

    /// Those that a run of the function by itself may meet.
    pub fn own_tokens(&self) -> impl Iterator<Item = (Span, Token)> {
        let file = self.callee.map(|callee| callee.name.path());
        let ids = self.home.unit.ids(self.entry).into_iter();
        let all = ids.filter_map(|id| self.home.surveys.get(&id)).flat_map(|it| &it.tokens);
        all.filter(move |(spot, _)| Some(spot.path()) == file).map(|(it, token)| (it.span, *token))
    }

    fn find_tokens(&self) -> Vec<(Span, Token)> {
        let mut tokens: Vec<_> = self.own_tokens().collect();
        for (suite, _) in &self.users {
            let all = suite.code.surveys.values().flat_map(|survey| &survey.tokens);
            let is_here = |(spot, _): &&(Spot, _)| suite.is_in(spot, &self.site.0);
            tokens.extend(all.filter(is_here).map(|(spot, token)| (spot.span, *token)));
        }
        let whole = self.definition().unwrap_or_default();
        tokens.retain(|(span, _)| self.site.1.end <= span.start && span.end <= whole.end);
        tokens.sort_by_cached_key(|(span, token)| (*span, format!("{token:?}")));
        tokens.dedup_by(|a, b| a.0 == b.0 && a.1.is(b.1));
        tokens
    }

    fn definition(&self) -> Option<Span> {
        let (file, name) = (self.home.unit.source.sources.files().next()?, self.site.1);
        let around =
            file.definitions.iter().filter(|it| it.start <= name.start && name.end <= it.end);
        around.min_by_key(|it| it.end - it.start).copied()
    }
}
