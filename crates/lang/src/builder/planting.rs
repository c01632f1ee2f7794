//! Carries out a [`Plan`] while code is lowered, so that a bug acts as an edit of the source would:
//! in every inlined copy, in folded constants, and in the checks that the language adds.

mod calls;
mod numbers;

use std::path::PathBuf;
use std::sync::PoisonError;

use floatproof_ir::{FunctionId, Span};
use floatproof_num::{Comparison, Context, Literal, Op, Precision};
use rustc_hash::FxHashSet;

pub use self::numbers::Start;
use super::{Builder, Flow, Frontend, Tag, Term, Value};
use crate::plan::{Edit, Plan, Spot, Survey, Token};

/// What a value that is no choice holds, as far as bugs are concerned.
pub enum View<T> {
    /// With the tag of a plain scalar of its type.
    Number(T, Term, Context),
    /// A record, or a reference, whose parts or contents are the user's data.
    Parts,
    /// It leads to this value, which is only read.
    Pointer(Value<T>),
    Other,
}

/// What a front end adds so that bugs can be planted in its language.
pub trait Plantable<'c>: Frontend<'c> {
    fn view(&mut self, value: &Value<Self::Tag>) -> Flow<View<Self::Tag>>;

    fn truth_value(holds: Term) -> Value<Self::Tag>;

    /// Lowers a call by means of `call`. `name` is asked only if there is a plan, and gives the
    /// name in the definition of a function that is the user's.
    fn planted_call(
        &mut self,
        name: impl FnOnce(&Self) -> Option<Spot>,
        arguments: &[Value<Self::Tag>],
        call: impl FnOnce(&mut Self, &[Value<Self::Tag>]) -> Flow<Value<Self::Tag>>,
    ) -> Flow<Value<Self::Tag>> {
        let plan = self.builder().planting.plan;
        match plan.and_then(|plan| Some((plan, name(self)?))) {
            Some((Plan::Survey { has_probes, .. }, name)) => {
                calls::surveyed(self, name, *has_probes, arguments, call)
            }
            Some((_, name)) => match self.builder().edit_at(&name) {
                Some(edit) => calls::edited(self, edit, arguments, call),
                None => call(self, arguments),
            },
            None => call(self, arguments),
        }
    }

    /// The operator to use for one that the user wrote between two numbers.
    fn planted_operator(&mut self, spot: impl FnOnce(&Self) -> Option<Spot>, op: Op) -> Op {
        match slip(self, spot, Token::Operator(op)) {
            Some(Token::Operator(other)) => other,
            _ => op,
        }
    }

    fn planted_comparison(
        &mut self,
        spot: impl FnOnce(&Self) -> Option<Spot>,
        comparison: Comparison,
    ) -> Comparison {
        match slip(self, spot, Token::Comparison(comparison)) {
            Some(Token::Comparison(other)) => other,
            _ => comparison,
        }
    }

    /// The value to use for a literal that the user wrote.
    fn planted_literal(
        &mut self,
        spot: impl FnOnce(&Self) -> Option<Spot>,
        value: Value<Self::Tag>,
    ) -> Flow<Value<Self::Tag>> {
        if !self.builder().has_plan() {
            return Ok(value);
        }
        let View::Number(tag, term, context) = self.view(&value)? else { return Ok(value) };
        let written = self.builder().known(term).and_then(|it| it.as_f64());
        match written.and_then(|it| slip(self, spot, Token::Constant(it))) {
            Some(Token::Constant(new)) if context.precision == Precision::Integer => {
                Ok(Value::Scalar(tag, self.builder().integer(new as i64)))
            }
            Some(Token::Constant(new)) => {
                let term = self.builder().decimal(&format!("{new:?}"), context)?;
                Ok(Value::Scalar(tag, term))
            }
            _ => Ok(value),
        }
    }
}

/// Notes a token in a survey, or gives what a slip puts in its place.
fn slip<'c, F: Frontend<'c>>(
    this: &mut F,
    spot: impl FnOnce(&F) -> Option<Spot>,
    token: Token,
) -> Option<Token> {
    let (plan, spot) = (this.builder().planting.plan?, spot(this)?);
    let builder = this.builder();
    if let Plan::Survey { .. } = plan {
        let Planting { survey, seen, .. } = &mut builder.planting;
        let op = if let Token::Operator(op) = token { Some(op) } else { None };
        if seen.insert((spot.file.path.clone(), spot.span, op)) {
            survey.tokens.push((spot, token));
        }
        return None;
    }
    match builder.edit_at(&spot)? {
        Edit::Slip { from, to } => from.is(token).then_some(*to),
        _ => None,
    }
}

#[derive(Clone, Default)]
pub(super) struct Planting<'c> {
    plan: Option<&'c Plan>,
    survey: Survey,
    seen: FxHashSet<(PathBuf, Span, Option<Op>)>,
    /// The calls in progress, by their positions in the survey.
    active: Vec<usize>,
    /// A path that is known to lead to the file of the bug.
    alias: Option<PathBuf>,
}

impl Planting<'_> {
    pub fn finish(&mut self, id: FunctionId) {
        if let Some(Plan::Survey { found, .. }) = self.plan {
            let mut found = found.lock().unwrap_or_else(PoisonError::into_inner);
            found.insert(id, std::mem::take(&mut self.survey));
        }
    }
}

impl<'c, T: Tag> Builder<'c, T> {
    pub fn following(mut self, plan: Option<&'c Plan>) -> Self {
        self.planting.plan = plan;
        self
    }

    pub fn has_plan(&self) -> bool {
        self.planting.plan.is_some()
    }

    fn edit_at(&mut self, spot: &Spot) -> Option<&'c Edit> {
        let Plan::Plant(file, bug) = self.planting.plan? else { return None };
        if bug.span != spot.span {
            return None;
        }
        if self.planting.alias.as_deref() != Some(spot.path()) {
            let real = spot.path().canonicalize();
            (real.as_deref().unwrap_or(spot.path()) == file).then_some(())?;
            self.planting.alias = Some(spot.path().into());
        }
        Some(&bug.edit)
    }

    fn decimal(&mut self, text: &str, context: Context) -> Flow<Term> {
        self.literal(Literal::parse(text).expect("a finite number"), context)
    }
}
