//! Programs: structured code over numbered variables, into which every language is lowered.

use floatproof_num::{Comparison, Context, Literal, Op, Test};

use crate::Span;

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub functions: Vec<Function>,
}

/// An index into [`Program::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub u32);

/// A variable: an index into [`Function::slots`]. A run may only copy one that it has not set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(pub u32);

/// Names a [`ExprKind::Scope`] within its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

impl std::ops::Index<FunctionId> for Program {
    type Output = Function;

    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    /// What reports call it.
    pub name: String,
    /// Whether it is a property: a claim about every input that its precondition covers.
    pub is_property: bool,
    /// Where its name stands, or its head if it has none.
    pub span: Span,
    pub parameters: Vec<Parameter>,
    /// The name of each variable. The precondition, specification and body share them.
    pub slots: Vec<String>,
    /// Which inputs are covered. A call does not consult it.
    pub precondition: Option<Expr>,
    /// The real function that the body approximates.
    pub specification: Option<Expr>,
    /// Values that the author suggests for some parameters, by their position.
    pub example: Vec<(usize, Expr)>,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub span: Span,
    pub slot: Slot,
    pub scalar: Scalar,
    /// Empty unless it is a tensor.
    pub dimensions: Vec<Dimension>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    /// An argument is rounded in this context on entry.
    Number(Context),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    Fixed(usize),
    /// Any length, which this variable receives. Dimensions that share a variable are equal.
    Named(Slot),
}

/// Why a run stops early.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FailureKind {
    Assertion,
    /// An exception or a panic that an operation causes, by the name of its type.
    Exception(String),
    /// The same, when the code itself asks for it to refuse an input.
    Raised(String),
    /// Undefined behaviour, described.
    Undefined(String),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// Operands run from left to right. A statement has the unit value.
#[derive(Clone, Debug)]
pub enum ExprKind {
    Bool(bool),
    Literal(Box<Literal>, Context),
    Variable(Slot),

    /// Takes the exact values of operands in any formats, and rounds once. So dividing two
    /// integers into a float, like comparing an integer with a float, converts neither.
    /// In the integer context, a result that is no integer is undefined behaviour.
    Apply(Op, Context, Vec<Expr>),
    /// An integer, brought into the range of a two's-complement or unsigned type.
    Wrap {
        bits: u32,
        signed: bool,
        value: Box<Expr>,
    },
    /// `a * b + c`, fused or not as a compiler pleases. A run does not fuse; a proof covers both.
    MultiplyAdd(Context, Box<[Expr; 3]>),
    /// Zero plus the products of pairs, in any order, with or without fusing, or an accumulator
    /// so much wider that it holds each product exactly. A lone product may skip the zero.
    /// A run goes as [`crate::pairwise_sum`] does; a proof covers every way.
    Dot(Context, Vec<(Expr, Expr)>),
    /// A maths function from a library that may give other results for equal operands.
    Unrepeatable(Op, Context, Vec<Expr>),

    /// Holds if it holds of each operand and the next; `!=`, if it holds of every pair.
    Compare(Comparison, Vec<Expr>),
    Test(Test, Context, Box<Expr>),
    Not(Box<Expr>),
    /// Stops at the first false operand.
    And(Vec<Expr>),
    /// Stops at the first true operand.
    Or(Vec<Expr>),

    /// The condition, then the branches for true and for false.
    If(Box<[Expr; 3]>),
    /// Runs each in turn, and has the value of the last.
    Block(Vec<Expr>),
    /// A statement that computes every value, and only then stores them.
    Assign(Vec<(Slot, Expr)>),
    /// A statement.
    While {
        condition: Box<Expr>,
        body: Box<Expr>,
    },
    /// Computes every count, then runs `body` with each index at 0, 1, ... while it is under its
    /// count, the last index fastest. With `collect` its value is the tensor of the body's
    /// values; without, it is a statement.
    For {
        indices: Vec<(Slot, Expr)>,
        body: Box<Expr>,
        collect: bool,
    },
    /// Has the value of its body, or of an [`ExprKind::Exit`] to its label from inside it.
    /// `return`, `break` and `continue` are made of these two.
    Scope(Label, Box<Expr>),
    Exit(Label, Box<Expr>),
    Call(FunctionId, Vec<Expr>),

    /// A statement that counts as reaching an assertion, and fails if its condition is false.
    Assert(Box<Expr>),
    Fail(FailureKind),

    /// A tensor of one more dimension than its elements, which must agree in shape.
    Array(Vec<Expr>),
    /// The number of dimensions of a tensor.
    Rank(Box<Expr>),
    /// The length of a tensor along an axis.
    Size {
        tensor: Box<Expr>,
        axis: Box<Expr>,
    },
    /// An element or a sub-tensor. An index out of range is undefined behaviour.
    Index {
        tensor: Box<Expr>,
        indices: Vec<Expr>,
    },

    /// What a front end could not lower. A run that reaches it ends unknown, for this reason.
    Unknown(String),
}
