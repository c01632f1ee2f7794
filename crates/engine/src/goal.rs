//! The one question that the engine answers: is there an input that is covered and fails?

use std::collections::BTreeSet;

use floatproof_num::{Allowance, Library, Op, Range};

use crate::builder::Builder;
use crate::dag::{Dag, NodeId};
use crate::lower::Unlowered;

/// The nodes have their meaning only for inputs inside `domain`.
#[derive(Clone, Debug)]
pub struct Goal {
    /// Its inputs are the parameters in order, each tensor's elements in row-major order.
    pub dag: Dag,
    /// A name for each input, such as `x` or `A[1, 0]`.
    pub names: Vec<String>,
    /// The shape of each parameter; empty for a scalar.
    pub shapes: Vec<Vec<usize>>,
    /// A box around the covered inputs. The ends of a float input are finite values of its
    /// format; those of an integer or real input may be infinite, though the input never is.
    pub domain: Vec<Range>,
    /// What the precondition says beyond `domain`: false if no input is covered.
    pub covered: NodeId,
    /// Whether a run reaches an assertion, or fails. Both are true of one that meets the gap.
    pub reached: NodeId,
    pub fails: NodeId,
    pub gap: Option<Gap>,
    /// The error that enclosures allow the maths library.
    pub allowance: Allowance,
    /// The functions of each library that the program calls, even if no node is left of a call.
    pub library_calls: BTreeSet<(Library, Op)>,
    /// Whether a loop was kept whole, even if no node is left of it: it may be one that never ends.
    pub keeps_loops: bool,
}

/// The paths on which a front end could not lower the code. A proof shows that no run takes them.
#[derive(Clone, Debug)]
pub struct Gap {
    /// Whether a run takes one.
    pub is_met: NodeId,
    /// Whether a run fails without taking one.
    pub fails: NodeId,
    /// The first of them.
    pub cause: Unlowered,
}

impl Goal {
    /// The outputs of a tape that runs inputs: `fails`, `reached`, this, and whether the gap is met.
    pub fn outputs(&self, covered: NodeId) -> Vec<NodeId> {
        let is_met = self.gap.as_ref().map(|gap| gap.is_met);
        [self.fails, self.reached, covered].into_iter().chain(is_met).collect()
    }

    /// What a search can find: the goal for the runs that end without meeting the gap.
    pub fn without_gap(mut self) -> Self {
        let Some(gap) = self.gap.take() else { return self };
        let mut builder = self.reopen();
        let is_known = builder.not(gap.is_met);
        let reached = builder.and(self.reached, is_known);
        Self { dag: builder.dag, reached, fails: gap.fails, ..self }
    }

    /// A builder that goes on with this goal's graph, in which every node keeps its id.
    pub fn reopen(&self) -> Builder {
        Builder::over(self.dag.clone(), &self.domain, self.allowance)
    }

    /// The same goal, without the nodes that it does not need or that its domain decides.
    pub fn compacted(self) -> Self {
        let mut builder = Builder::new(self.dag.inputs(), &self.domain, self.allowance);
        let mut roots = vec![self.covered, self.reached, self.fails];
        roots.extend(self.gap.iter().flat_map(|gap| [gap.is_met, gap.fails]));
        let copies = builder.copy_all(&self.dag, &roots, |_, _, _| None);
        let [covered, reached, fails] = [0, 1, 2].map(|k| copies[k]);
        let gap = self.gap.map(|gap| Gap { is_met: copies[3], fails: copies[4], ..gap });
        let gap = gap.filter(|gap| builder.as_bool(gap.is_met) != Some(false));
        Self { dag: builder.dag, covered, reached, fails, gap, ..self }
    }
}
