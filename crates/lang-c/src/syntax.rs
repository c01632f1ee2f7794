//! The typed syntax tree, in which every conversion is written out.

use std::collections::BTreeMap;

use floatproof_lang::builder::Bitwise;
use floatproof_num::{Comparison, Literal};

use crate::types::Type;

/// The first and the last token of something.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent(pub usize, pub usize);

pub struct Expr {
    pub kind: ExprKind,
    pub operands: Vec<Expr>,
    pub ty: Type,
    pub extent: Extent,
    /// Its value, if it is an integer constant.
    pub known: Option<i128>,
    /// Whether it holds a call or an assignment.
    pub has_effect: bool,
    pub depth: usize,
}

pub enum ExprKind {
    Integer(i128),
    Float(Box<Literal>),
    Text,
    Function(String),

    // These name objects.
    Variable(usize),
    Global(String),
    Dereference,
    Member(usize),
    Compound(Box<Initializer>),

    /// The value of an object.
    Load,
    Address,
    /// A pointer to the first element of an array.
    Decay,
    Convert,
    Negate,
    Complement,
    Not,
    Binary(Operator),
    Compare(Comparison),
    /// A pointer moved by an integer: forward, or else back.
    Offset {
        is_forward: bool,
    },
    /// The distance between two pointers.
    Distance,
    And,
    Or,
    Conditional,
    Comma,
    /// An object and its new value, in which `Current` stands for the old one.
    Assign {
        is_compound: bool,
        gives_old: bool,
    },
    Current,
    /// The function, then its arguments.
    Call,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Shift { is_left: bool },
    Bitwise(Bitwise),
}

pub enum Initializer {
    Value(Expr),
    /// The elements or members that are given. The others are zero.
    Parts(BTreeMap<usize, Initializer>),
}

pub enum Statement {
    Expression(Expr),
    Declare(usize),
    Block(Block),
    /// The branches for true and for false.
    If(Expr, [Block; 2]),
    Loop(Box<Loop>),
    /// Its first statement is a `Dispatch`.
    Switch(Block),
    /// Each case has its range and its label.
    Dispatch {
        value: Expr,
        cases: Vec<([i128; 2], String)>,
        default: Option<String>,
    },
    Label(String),
    Goto(String, Extent),
    Break,
    Continue,
    Return(Option<Expr>),
    /// A clause that says what is not modelled.
    Unknown(String, Extent),
}

#[derive(Default)]
pub struct Block {
    pub statements: Vec<Statement>,
}

pub struct Loop {
    pub condition: Option<Expr>,
    pub tests_first: bool,
    pub step: Option<Expr>,
    pub body: Block,
    pub extent: Extent,
}

pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub is_static: bool,
    /// Whether it is more than an `extern` declaration.
    pub is_definition: bool,
    pub initializer: Option<Initializer>,
    pub extent: Extent,
}

pub struct Body {
    /// The parameters come first.
    pub variables: Vec<Variable>,
    pub block: Block,
}
