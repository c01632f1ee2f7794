//! Turns a program into a goal, by running it on symbols.
//!
//! Calls are inlined, tensors become their elements, branches become selections, and loops are
//! unrolled where the box of inputs bounds them. Each failure becomes a condition, and so
//! does each path that a front end could not lower.

mod control;
mod coverage;
mod exact;
mod joins;
mod kept;
mod liveness;
mod loops;
mod machine;
mod operations;
mod results;
mod tensors;
mod varying;

use floatproof_ir::{
    Dimension, Expr, Function, FunctionId, Program, Scalar, Slot, Span, Tensor, Value,
};
use floatproof_num::{Allowance, Format, Precision, Range};

use self::machine::{Halt, Machine, Symbol};
pub use self::results::{Computed, Results, results};
use crate::budget::Budget;
use crate::builder::Builder;
use crate::dag::{Dag, NodeId, Sort};
use crate::enclose::{Contractor, whole_range};
use crate::goal::{Gap, Goal};
use crate::rules::Rule;

/// The most scalars that a goal takes as inputs.
pub const MAX_INPUTS: usize = 4096;
const CONTRACTION_WORK: u64 = 500_000_000;
const LINKS_AT_ONCE: usize = 5;

/// Why a function has no goal.
#[derive(Clone, Debug)]
pub struct Unlowered {
    /// A clause, such as "binary80 is wider than binary64".
    pub reason: String,
    pub span: Span,
}

/// The variables that receive the lengths of a function's tensors, each once.
pub fn named_dimensions(function: &Function) -> Vec<Slot> {
    let mut slots = Vec::new();
    for dimension in function.parameters.iter().flat_map(|parameter| &parameter.dimensions) {
        if let Dimension::Named(slot) = dimension
            && !slots.contains(slot)
        {
            slots.push(*slot);
        }
    }
    slots
}

/// The goal of a property, with these lengths for its [`named_dimensions`].
pub fn property(
    program: &Program,
    id: FunctionId,
    lengths: &[usize],
    allowance: Allowance,
    budget: &Budget,
) -> Result<Goal, Unlowered> {
    let function = &program[id];
    for parameter in &function.parameters {
        if let Scalar::Number(context) = parameter.scalar {
            operations::require_narrow(context, parameter.span)?;
        }
    }
    let mut goal = precondition(program, id, lengths, allowance, budget)?;
    if goal.dag[goal.covered] == crate::dag::Node::Bool(false) {
        return Ok(goal);
    }
    let mut machine = Machine::new(program, goal.reopen(), budget);
    if let Some(holds) = machine.run(function, &function.body, &goal.shapes)?.and_then(scalar)
        && machine.builder.dag.sort(holds) == Sort::Bool
    {
        // Whether any run goes on no longer matters.
        let _ = machine.assert(holds);
    }
    let (is_met, fails) = (machine.unknown, machine.fails);
    goal.gap = machine.first_unknown.map(|cause| Gap { is_met, fails, cause });
    goal.reached = machine.builder.or(machine.reached, is_met);
    goal.fails =
        if Rule::UnknownRuns.is_broken() { fails } else { machine.builder.or(fails, is_met) };
    goal.library_calls.extend(machine.library_calls);
    goal.keeps_loops |= !machine.long_loops.is_empty();
    goal.dag = machine.builder.dag;
    Ok(goal.compacted())
}

/// A goal that only says which inputs are covered, and never fails. An input of a wide format
/// ranges over its binary64 values alone, so this goal cannot show that none is covered.
pub fn precondition(
    program: &Program,
    id: FunctionId,
    lengths: &[usize],
    allowance: Allowance,
    budget: &Budget,
) -> Result<Goal, Unlowered> {
    let function = &program[id];
    let shapes = shapes(function, lengths)?;
    let (mut names, mut sorts) = (Vec::new(), Vec::new());
    for (parameter, shape) in function.parameters.iter().zip(&shapes) {
        names.extend(element_names(&parameter.name, shape));
        sorts.resize(names.len(), input_sort(parameter.scalar));
    }
    let mut domain: Vec<Range> = sorts.iter().map(|&sort| whole_range(sort, true)).collect();
    let mut machine = Machine::new(program, Builder::new(&sorts, &domain, allowance), budget);
    let mut covered = machine.covered(function, &shapes)?;
    let never = machine.builder.bool(false);
    let (dag, library_calls) = (machine.builder.dag, machine.library_calls);
    match contracted(&dag, covered, domain.clone(), allowance) {
        Some(contracted) => domain = contracted,
        None => covered = never,
    }
    Ok(Goal {
        dag,
        names,
        shapes,
        domain,
        covered,
        reached: never,
        fails: never,
        gap: None,
        allowance,
        library_calls,
        keeps_loops: !machine.long_loops.is_empty(),
    }
    .compacted())
}

/// A box within `domain` that holds every covered input, or `None` if there is no such input.
fn contracted(
    dag: &Dag,
    covered: NodeId,
    mut domain: Vec<Range>,
    allowance: Allowance,
) -> Option<Vec<Range>> {
    let mut contractor = Contractor::new(dag, &[covered], allowance);
    let mut budget = Budget::new(CONTRACTION_WORK, None, Default::default());
    // One contraction carries a bound only a few links along a chain of ordered inputs.
    for _ in 0..=domain.len() / LINKS_AT_ONCE {
        let before = domain.clone();
        contractor
            .contract(dag, &mut domain, &[(covered, Range::TRUE)], &mut budget)
            .then_some(())?;
        if domain == before || budget.is_over() {
            break;
        }
    }
    Some(domain)
}

impl<'p> Machine<'p> {
    /// Runs part of a function on the graph's inputs. There is no value if no run gets to its end.
    fn run(
        &mut self,
        function: &'p Function,
        body: &'p Expr,
        shapes: &[Vec<usize>],
    ) -> Result<Option<Symbol>, Unlowered> {
        let mut inputs = 0..;
        let mut argument = |shape: &Vec<usize>| {
            let count = shape.iter().product();
            let mut elements: Vec<Symbol> = inputs
                .by_ref()
                .take(count)
                .map(|index| Value::Number(self.builder.input(index)))
                .collect();
            if shape.is_empty() {
                elements.swap_remove(0)
            } else {
                Tensor::new(shape.clone(), elements).into()
            }
        };
        let arguments = shapes.iter().map(&mut argument).collect();
        match self.enter(function, body, arguments) {
            Ok(Value::Unit) if self.has_lost_truth => {
                let reason = "it may give a truth value for only some inputs".into();
                Err(Unlowered { reason, span: body.span })
            }
            Ok(value) => Ok(Some(value)),
            Err(Halt::Dead) => Ok(None),
            Err(Halt::Unlowered(why)) => Err(*why),
        }
    }

    /// Where the precondition runs to its end and holds, or may do so for all that is known.
    fn covered(
        &mut self,
        function: &'p Function,
        shapes: &[Vec<usize>],
    ) -> Result<NodeId, Unlowered> {
        let Some(precondition) = &function.precondition else { return Ok(self.live) };
        let holds = self.run(function, precondition, shapes)?.and_then(scalar);
        let (ends, holds) = (self.survivors(), holds.unwrap_or_else(|| self.builder.bool(false)));
        let holds = self.builder.and(ends, holds);
        let may_hold = self.builder.or(holds, self.unknown);
        Ok(coverage::plain(&mut self.builder, may_hold))
    }
}

fn scalar(value: Symbol) -> Option<NodeId> {
    value.as_number().copied()
}

fn shapes(function: &Function, lengths: &[usize]) -> Result<Vec<Vec<usize>>, Unlowered> {
    let named = named_dimensions(function);
    let length = |dimension: &Dimension| match *dimension {
        Dimension::Fixed(length) => length,
        Dimension::Named(slot) => {
            named.iter().position(|&other| other == slot).map_or(0, |k| lengths[k])
        }
    };
    let shapes: Vec<Vec<usize>> = function
        .parameters
        .iter()
        .map(|parameter| parameter.dimensions.iter().map(length).collect())
        .collect();
    let size =
        |shape: &Vec<usize>| shape.iter().fold(1, |size: usize, &n| size.saturating_mul(n.max(1)));
    if shapes.iter().map(size).fold(0, usize::saturating_add) > MAX_INPUTS {
        let reason = format!("its inputs are past the limit of {MAX_INPUTS} numbers");
        return Err(Unlowered { reason, span: function.span });
    }
    Ok(shapes)
}

fn element_names(name: &str, shape: &[usize]) -> Vec<String> {
    if shape.is_empty() {
        return vec![name.into()];
    }
    let indices = shape.iter().fold(vec![Vec::new()], |prefixes: Vec<Vec<String>>, &length| {
        let extend = |prefix: Vec<String>| {
            (0..length).map(move |i| [&prefix[..], &[i.to_string()]].concat())
        };
        prefixes.into_iter().flat_map(extend).collect()
    });
    indices.iter().map(|index| format!("{name}[{}]", index.join(", "))).collect()
}

fn input_sort(scalar: Scalar) -> Sort {
    let Scalar::Number(context) = scalar else { return Sort::Bool };
    let narrowed = context.format().and_then(|format| {
        let exponent_bits = format.exponent_bits().min(Format::BINARY64.exponent_bits());
        Format::new(
            exponent_bits,
            exponent_bits + format.precision().min(Format::BINARY64.precision()),
        )
    });
    Sort::Number(narrowed.map_or(context.precision, Precision::Float))
}
