//! What a function returns, as written and exactly, in one graph.

use floatproof_ir::{Expr, Function, FunctionId, Program};

use super::machine::Machine;
use super::{Unlowered, scalar};
use crate::budget::Budget;
use crate::dag::{NodeId, Sort};
use crate::goal::Goal;

/// One way to compute a function's result.
#[derive(Clone, Debug)]
pub struct Computed {
    /// The inputs whose run gets to its end.
    pub returns: NodeId,
    /// The scalars of the result, in row-major order.
    pub scalars: Vec<NodeId>,
    shape: Vec<usize>,
}

pub struct Results {
    /// Its `fails` says where a run as written fails.
    pub goal: Goal,
    pub rounded: Computed,
    /// The specification, or else the body with no rounding. It has the shape of `rounded`.
    pub exact: Result<Computed, Unlowered>,
}

/// Adds a function's results to a goal that says which of its inputs are covered. No covered
/// run may meet its gap.
pub fn results(
    program: &Program,
    id: FunctionId,
    goal: &Goal,
    budget: &Budget,
) -> Result<Results, Unlowered> {
    let function = &program[id];
    let mut machine = Machine::new(program, goal.reopen(), budget);
    let rounded = machine.computed(function, &function.body, goal)?;
    let (fails, size) = (machine.fails, machine.builder.dag.len());
    let refusal = |reason: &str| Unlowered { reason: reason.into(), span: function.span };
    machine.is_exact = function.specification.is_none();
    let exact = match function.specification.as_ref() {
        None if machine.long_loops.is_empty() => machine.computed(function, &function.body, goal),
        None => Err(refusal("a loop is too long to unroll")),
        Some(specification) => machine.computed(function, specification, goal),
    };
    let exact = exact.and_then(|exact| match machine.first_unknown.take() {
        Some(cause) => Err(cause),
        None if (exact.scalars.len(), &exact.shape) == (rounded.scalars.len(), &rounded.shape) => {
            Ok(exact)
        }
        _ => Err(refusal("the exact result is of another type or shape")),
    });
    let mut dag = machine.builder.dag;
    if exact.is_err() {
        dag.truncate(size);
    }
    let library_calls = &goal.library_calls | &machine.library_calls;
    let keeps_loops = goal.keeps_loops || !machine.long_loops.is_empty();
    let goal =
        Goal { dag, fails, reached: fails, gap: None, library_calls, keeps_loops, ..goal.clone() };
    Ok(Results { goal, rounded, exact })
}

impl<'p> Machine<'p> {
    /// A run from the start. Truth values are left out of its result.
    fn computed(
        &mut self,
        function: &'p Function,
        body: &'p Expr,
        goal: &Goal,
    ) -> Result<Computed, Unlowered> {
        (self.live, self.fails) = (self.builder.bool(true), self.builder.bool(false));
        (self.first_unknown, self.keeps_failed_runs) = (None, false);
        let Some(value) = self.run(function, body, &goal.shapes)? else {
            let returns = self.builder.bool(false);
            return Ok(Computed { returns, scalars: Vec::new(), shape: Vec::new() });
        };
        let scalars = value.scalars().iter().cloned().filter_map(scalar);
        let scalars = scalars.filter(|&id| self.builder.dag.sort(id) != Sort::Bool).collect();
        Ok(Computed { returns: self.survivors(), scalars, shape: value.shape().to_vec() })
    }
}
