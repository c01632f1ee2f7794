//! Numbers and truth values, as the operations that compute them.

use floatproof_ir::Span;
use floatproof_num::{Comparison, Context, Literal, Number, Op, Precision, Test};

/// A number or a truth value of the program. It is a constant, which is valid everywhere, or a
/// variable, which is valid on the path that computed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term(u32);

impl Term {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn truth(holds: bool) -> Self {
        if holds { Self::TRUE } else { Self::FALSE }
    }

    pub(super) fn as_truth(self) -> Option<bool> {
        (self.0 < 2).then_some(self == Self::TRUE)
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Truth,
    Integer,
    Number,
}

impl From<Context> for Sort {
    fn from(context: Context) -> Self {
        if context.precision == Precision::Integer { Self::Integer } else { Self::Number }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Operation {
    Truth(bool),
    /// A constant that is exactly its known value.
    Exact(Context),
    Literal(Box<Literal>, Context),
    /// The parameter at this position.
    Input(usize),
    /// A variable that is set by copies, where paths join or a loop goes round.
    Copied,
    Apply(Op, Context),
    Unrepeatable(Op, Context),
    Wrap {
        bits: u32,
        signed: bool,
    },
    MultiplyAdd(Context),
    /// Its operands come in pairs.
    Dot(Context),
    Compare(Comparison),
    Test(Test, Context),
    Not,
    And,
    Or,
    Select,
}

#[derive(Clone, Debug)]
pub(super) struct Definition {
    pub operation: Operation,
    pub operands: Box<[Term]>,
    pub sort: Sort,
    pub span: Span,
    /// The value of a constant number.
    pub known: Option<Number>,
    /// The operations in a constant, which is written out wherever it is used.
    pub size: u8,
}

#[derive(Clone)]
pub(super) struct Terms(Vec<Definition>);

impl std::ops::Index<Term> for Terms {
    type Output = Definition;

    fn index(&self, term: Term) -> &Definition {
        &self.0[term.index()]
    }
}

impl Definition {
    pub fn new(operation: Operation, operands: &[Term], sort: Sort, span: Span) -> Self {
        Self { operation, operands: operands.into(), sort, span, known: None, size: 1 }
    }
}

impl Terms {
    pub fn new() -> Self {
        let truth =
            |holds| Definition::new(Operation::Truth(holds), &[], Sort::Truth, Span::default());
        Self(vec![truth(false), truth(true)])
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn add(&mut self, definition: Definition) -> Term {
        self.0.push(definition);
        Term(self.0.len() as u32 - 1)
    }

    /// A variable for copies to set.
    pub fn copied(&mut self, sort: Sort, span: Span) -> Term {
        self.add(Definition::new(Operation::Copied, &[], sort, span))
    }

    pub fn is_constant(&self, term: Term) -> bool {
        term.as_truth().is_some() || self[term].known.is_some()
    }

    /// Looks through `depth` operations whose result their operands fix.
    pub fn are_alike(&self, a: Term, b: Term, depth: usize) -> bool {
        let (x, y) = (&self[a], &self[b]);
        let is_one_operation = match (&x.operation, &y.operation) {
            (Operation::Apply(f, c), Operation::Apply(g, d)) => f == g && c == d,
            (Operation::Compare(f), Operation::Compare(g)) => f == g,
            (Operation::Test(f, c), Operation::Test(g, d)) => f == g && c == d,
            (Operation::Not, Operation::Not)
            | (Operation::And, Operation::And)
            | (Operation::Or, Operation::Or) => x.operands.len() == y.operands.len(),
            _ => false,
        };
        let mut pairs = x.operands.iter().zip(&y.operands);
        self.are_same(a, b)
            || (is_one_operation
                && depth > 0
                && pairs.all(|(&a, &b)| self.are_alike(a, b, depth - 1)))
    }

    /// Whether two terms have one value on every run. The two zeros differ.
    pub fn are_same(&self, a: Term, b: Term) -> bool {
        a == b || (self[a].known.is_some() && self[a].known == self[b].known)
    }
}
