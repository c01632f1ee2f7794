//! The type checker: arity, booleans against numbers, tensor shapes and mixed precisions.
//!
//! It reports only what is wrong whenever it is reached; what depends on run-time sizes is left to
//! the run. Each function is checked a bounded number of times, against summaries of its callees.

mod body;
mod graph;
mod shape;
mod size;
mod types;

use floatproof_num::Precision;

use crate::{Diagnostic, DiagnosticList, FunctionId, Program};
use body::{Summary, check_function};
use graph::CallGraph;
use types::Type;

/// How often a group of recursive functions is revisited before its results count as unknown.
const MAX_ROUNDS: usize = 8;

#[derive(Clone, Debug)]
pub struct Checked {
    /// In source order.
    pub diagnostics: Vec<Diagnostic>,
    runnable: Vec<bool>,
    signatures: Vec<String>,
    precisions: Vec<Option<Precision>>,
    returns_truth: Vec<bool>,
    ranks: Vec<usize>,
}

impl Checked {
    /// Whether the checker found no error in the function, or in anything that it calls.
    pub fn is_runnable(&self, id: FunctionId) -> bool {
        self.runnable[id.0 as usize]
    }

    /// Such as `(A: binary64[m, n], x: binary32) -> binary64[m]`. What is not known is `?`.
    pub fn signature(&self, id: FunctionId) -> String {
        self.signatures[id.0 as usize].clone()
    }

    /// The precision of the numbers in the function's result, if they always have the same one.
    pub fn result_precision(&self, id: FunctionId) -> Option<Precision> {
        self.precisions[id.0 as usize]
    }

    /// How many dimensions the function's result is known to have.
    pub fn result_rank(&self, id: FunctionId) -> usize {
        self.ranks[id.0 as usize]
    }

    /// Whether the function's result is a boolean, or a tensor of them.
    pub fn returns_truth(&self, id: FunctionId) -> bool {
        self.returns_truth[id.0 as usize]
    }
}

/// Checks every function. It recurses over nesting, so it needs [`crate::STACK_BYTES`].
pub fn check(program: &Program) -> Checked {
    let graph = CallGraph::new(program);
    let mut summaries: Vec<_> = program.functions.iter().map(Summary::declared).collect();
    let mut runnable = vec![true; summaries.len()];
    let mut list = DiagnosticList::default();
    for group in graph.components() {
        let callees = || group.iter().flat_map(|&id| &graph.callees[id]).copied();
        let asserts = group.iter().any(|&id| graph.asserts[id])
            || callees().any(|callee| summaries[callee].asserts);
        group.iter().for_each(|&id| summaries[id].asserts = asserts);
        if group.len() > 1 || callees().any(|callee| callee == group[0]) {
            settle_results(program, &group, &mut summaries);
        }
        let mut sound = callees().all(|callee| runnable[callee]);
        for &id in &group {
            let (summary, findings) = check_function(program, id, &summaries);
            summaries[id] = summary;
            sound &= !findings.has_error();
            list.extend(findings);
        }
        group.iter().for_each(|&id| runnable[id] = sound);
    }
    let signatures = (program.functions.iter().zip(&summaries))
        .map(|(function, summary)| types::signature(function, &summary.result))
        .collect();
    let precisions = summaries.iter().map(|summary| summary.result.precision()).collect();
    let returns_truth = summaries.iter().map(|it| *it.result.element() == Type::Bool).collect();
    let ranks = summaries.iter().map(|summary| summary.result.shape().len()).collect();
    Checked { diagnostics: list.finish(), runnable, signatures, precisions, returns_truth, ranks }
}

/// Grows the result types of recursive functions from "never returns" to a fixed point.
fn settle_results(program: &Program, group: &[usize], summaries: &mut [Summary]) {
    for _ in 0..MAX_ROUNDS {
        let mut changed = false;
        for &id in group {
            let found = check_function(program, id, summaries).0.result;
            let result = summaries[id].result.join(&found);
            changed |= result != summaries[id].result;
            summaries[id].result = result;
        }
        if !changed {
            return;
        }
    }
    group.iter().for_each(|&id| summaries[id].result = Type::Any);
}
