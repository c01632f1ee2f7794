//! Drops the properties that say nothing of their function, or nothing beyond another property.
//!
//! Both are shown by a proof in which the function may return anything, so long as equal inputs
//! give equal results. One property implies another if that holds wherever the first does, with
//! their parameters matched in order. Only what is shown rests on this, and never a verdict.

use floatproof_engine::{self as engine, Options, Smt};
use floatproof_ir::{Expr, ExprKind, Function, FunctionId, Parameter, Program, Scalar, Slot};
use floatproof_num::{Comparison, Context, Op};

use super::candidates::mentions;
use super::draft::{Draft, Sheet};
use crate::language::dialect::{definition, words};
use crate::mutate::syntax::{
    all, assign, block, compare, expr, fresh, integer, select, total, variable,
};
use crate::unit::EntryId;
use crate::{Dropped, Verdict, mutate, prove};

const EFFORT: f64 = 0.003;
const SAMPLES: u64 = 256;
/// A property with more expressions than this is not compared with others.
const MOST_SIZE: usize = 3000;
/// How many pairs of one function's properties are compared.
const MOST_PAIRS: usize = 400;

pub fn drop_redundant(sheet: &Sheet, function: EntryId, drafts: &mut [Draft], options: &Options) {
    let mut kept: Vec<_> = drafts.iter_mut().filter(|it| it.is_kept()).collect();
    // Of two that imply each other, the one that comes later here is dropped.
    kept.sort_by_key(|draft| draft.is_built_in());
    let own = sheet.own_properties();
    let entries = own.iter().copied().chain(kept.iter().filter_map(|it| sheet.entry(it.name())));
    let entries: Vec<_> = entries.collect();
    let (program, mut ids) = mutate::opaque(&sheet.unit, function, &entries);
    for (id, &entry) in ids.iter_mut().zip(&entries) {
        *id = id.filter(|&id| is_simple(&program, id) && is_about_one(sheet, function, entry));
    }
    let mut judge = Judge { program, options: options.clone(), pairs: 0 };
    (judge.options.effort, judge.options.samples, judge.options.smt) = (EFFORT, SAMPLES, Smt::Off);
    for at in (0..kept.len()).rev() {
        let Some(id) = ids[own.len() + at] else { continue };
        if judge.follows(None, id) {
            // Otherwise it is about something that is not made opaque, such as a truth value.
            let is_apart = !calls(sheet, entries[own.len() + at], &kept[at].suggestion.callee);
            if has_opaque(&judge.program[id].body) || is_apart && kept[at].suggestion.catches == 0 {
                kept[at].drop(Dropped::Vacuous, "it holds whatever the function returns");
            }
            continue;
        }
        let is_proved = |draft: &Draft| draft.suggestion.verdict == Verdict::Proved;
        let stronger = ids.iter().enumerate().find_map(|(position, other)| {
            let other = other.filter(|&other| other != id)?;
            let Some(draft) = position.checked_sub(own.len()).map(|it| &*kept[it]) else {
                let holds = judge.follows(Some(other), id) && holds(sheet, own[position], options);
                return holds.then(|| sheet.unit[own[position]].header.name.clone());
            };
            let is_as_sure = draft.is_kept() && (is_proved(draft) || !is_proved(kept[at]));
            draft.suggestion.name.clone().filter(|_| is_as_sure && judge.follows(Some(other), id))
        });
        stronger
            .inspect(|name| kept[at].drop(Dropped::Implied, format!("it follows from `{name}`")));
    }
}

fn holds(sheet: &Sheet, property: EntryId, options: &Options) -> bool {
    let settings = prove::Settings {
        options: options.clone(),
        no_replay: true,
        is_terse: true,
        ..Default::default()
    };
    prove::decide_one(&sheet.unit, property, &settings)
        .is_some_and(|it| it.verdict == Verdict::Proved)
}

fn calls(sheet: &Sheet, property: EntryId, name: &str) -> bool {
    let header = &sheet.unit[property].header;
    let (text, own) = (definition(&sheet.unit, header.span), &header.name);
    mentions(text.split_once(own).map_or(text, |it| it.1), name)
}

/// What it says of another function would count as known already.
fn is_about_one(sheet: &Sheet, function: EntryId, property: EntryId) -> bool {
    let (unit, last) = (&sheet.unit, |name| words(name).last().unwrap_or_default());
    let own = last(&unit[function].header.name);
    let mut others = sheet.functions().map(last).filter(|name| *name != own);
    !others.any(|name| calls(sheet, property, name))
}

/// Whether each of its calls is made at most once, and none before it is known to be covered.
fn is_simple(program: &Program, id: FunctionId) -> bool {
    let (property, mut size, mut is_simple) = (&program[id], 0, true);
    property.body.walk(&mut |expr| {
        size += 1;
        is_simple &= match expr.kind {
            ExprKind::While { .. } | ExprKind::For { .. } => false,
            ExprKind::Call(callee, _) => !program[callee].is_property,
            _ => true,
        };
    });
    is_simple
        && size <= MOST_SIZE
        && !property.precondition.iter().any(has_opaque)
        && property.parameters.iter().all(|it| it.dimensions.is_empty())
}

fn has_opaque(code: &Expr) -> bool {
    let mut has_one = false;
    code.walk(&mut |expr| has_one |= matches!(expr.kind, ExprKind::Unrepeatable(Op::Cast, ..)));
    has_one
}

struct Judge {
    program: Program,
    options: Options,
    pairs: usize,
}

impl Judge {
    fn follows(&mut self, premise: Option<FunctionId>, conclusion: FunctionId) -> bool {
        let mut claim = self.program[conclusion].clone();
        let mut body = truth(claim.body.clone());
        if let Some(premise) = premise.map(|id| &self.program[id]) {
            let types =
                |it: &Function| it.parameters.iter().map(|it| it.scalar).collect::<Vec<_>>();
            if types(premise) != types(&claim) || self.pairs == MOST_PAIRS {
                return false;
            }
            self.pairs += 1;
            body = expr(ExprKind::Or(vec![fails(premise, &mut claim), body]));
        }
        claim.body = havoc(body, &mut claim);
        self.program.functions.push(claim);
        let id = FunctionId(self.program.functions.len() as u32 - 1);
        let outcome = engine::decide(&self.program, &[id], &self.options, &|_| ()).remove(0);
        self.program.functions.pop();
        matches!(outcome.verdict, engine::Verdict::Proved(_))
    }
}

/// Whether a property's body holds, as a value.
fn truth(body: Expr) -> Expr {
    let answer = |holds| expr(ExprKind::Bool(holds));
    let finish = |body, can_fail| if can_fail { block([body, answer(true)]) } else { body };
    total(body, &mut |_| answer(false), finish)
}

/// Whether a property covers the inputs of `host`, and fails on them.
fn fails(property: &Function, host: &mut Function) -> Expr {
    let offset = host.slots.len() as u32;
    host.slots.extend_from_slice(&property.slots);
    let failure = expr(ExprKind::Not(Box::new(truth(property.body.clone()))));
    let mut code = all(property.precondition.clone().into_iter().chain([failure]));
    code.rewrite(&mut |part| match &mut part.kind {
        ExprKind::Variable(slot) => slot.0 += offset,
        ExprKind::Assign(stores) | ExprKind::For { indices: stores, .. } => {
            stores.iter_mut().for_each(|(slot, _)| slot.0 += offset);
        }
        _ => {}
    });
    let pairs = property.parameters.iter().zip(&host.parameters);
    let stores = pairs.map(|(to, from)| (Slot(to.slot.0 + offset), variable(from.slot)));
    block([expr(ExprKind::Assign(stores.collect())), code])
}

/// Gives each opaque result a new parameter, unless an earlier call had the same operands.
fn havoc(mut body: Expr, host: &mut Function) -> Expr {
    let (mut setup, mut calls) = (Vec::new(), Vec::<(Vec<Slot>, [Slot; 2])>::new());
    body.rewrite(&mut |part| {
        let ExprKind::Unrepeatable(Op::Cast, context, operands) = &part.kind else { return };
        let key: Vec<_> = operands.iter().map(|_| fresh(host, "operand")).collect();
        let [result, is_made] = ["result", "made"].map(|name| fresh(host, name));
        setup.extend(key.iter().chain([&result]).map(|&slot| assign(slot, integer(0))));
        setup.push(assign(is_made, expr(ExprKind::Bool(false))));
        let mut value = anything(*context, host);
        for (earlier, [result, is_made]) in calls.iter().filter(|it| it.0.len() == key.len()) {
            let same = key.iter().zip(earlier).map(|(&a, &b)| are_same(a, b));
            value =
                select(all([variable(*is_made)].into_iter().chain(same)), variable(*result), value);
        }
        let stores = expr(ExprKind::Assign(key.iter().copied().zip(operands.clone()).collect()));
        let made = assign(is_made, expr(ExprKind::Bool(true)));
        *part = block([stores, assign(result, value), made, variable(result)]);
        calls.push((key, [result, is_made]));
    });
    block([block(setup), body])
}

/// NaN is the same as itself here.
fn are_same(a: Slot, b: Slot) -> Expr {
    let is_less = |[a, b]: [Slot; 2]| compare(Comparison::Less, [variable(a), variable(b)]);
    expr(ExprKind::Not(Box::new(expr(ExprKind::Or([[a, b], [b, a]].map(is_less).into())))))
}

/// Any value of a type. Over zero, a finite float gives the infinities and NaN.
fn anything(context: Context, host: &mut Function) -> Expr {
    let mut input = |scalar| {
        let (slot, span) = (fresh(host, "any"), host.span);
        host.parameters.push(Parameter {
            name: format!("any {}", slot.0),
            span,
            slot,
            scalar,
            dimensions: Vec::new(),
        });
        variable(slot)
    };
    let finite = input(Scalar::Number(context));
    if context.format().is_none() {
        return finite;
    }
    let special = expr(ExprKind::Apply(Op::Div, context, vec![finite.clone(), integer(0)]));
    select(input(Scalar::Bool), special, finite)
}
