//! A small language with integers, `None` and shared lists, and random programs in it.

use proptest::prelude::*;

pub const VARIABLES: usize = 4;
pub const INPUTS: usize = 2;
/// Every sum is taken modulo `2^BITS`, so it fits the evaluator's integers.
pub const BITS: u32 = 4;

#[derive(Clone, Debug)]
pub enum Expr {
    Nothing,
    Integer(i64),
    Variable(usize),
    Sum(Box<[Expr; 2]>),
    /// A new list of two.
    List(Box<[Expr; 2]>),
    Element(Box<[Expr; 2]>),
}

#[derive(Clone, Debug)]
pub enum Condition {
    Less(Expr, Expr),
    IsNothing(Expr),
    Both(Box<[Condition; 2]>),
    Not(Box<Condition>),
}

#[derive(Clone, Debug)]
pub enum Statement {
    Set(usize, Expr),
    /// A list, a position and a value.
    SetElement([Expr; 3]),
    Append(Expr, Expr),
    If(Condition, Vec<Statement>, Vec<Statement>),
    Times(Expr, Vec<Statement>),
    /// Outside a loop, these two do nothing.
    Break,
    Continue,
    Return(Expr),
    Raise,
    Try(Vec<Statement>, Vec<Statement>),
    Assert(Condition),
}

fn expr() -> BoxedStrategy<Expr> {
    let leaf = prop_oneof![
        1 => Just(Expr::Nothing),
        4 => (0..4i64).prop_map(Expr::Integer),
        8 => (0..VARIABLES).prop_map(Expr::Variable),
    ];
    let pair = (number(), number()).prop_map(|(a, b)| Expr::List(Box::new([a, b])));
    let nested = (leaf.clone(), leaf.clone()).prop_map(|(a, b)| Expr::List(Box::new([a, b])));
    prop_oneof![3 => leaf, 4 => number(), 2 => pair, 1 => nested].boxed()
}

/// The first variables start as the inputs and the others as lists, so most programs get far.
fn list() -> impl Strategy<Value = Expr> {
    (INPUTS..VARIABLES).prop_map(Expr::Variable)
}

fn number() -> BoxedStrategy<Expr> {
    let leaf = prop_oneof![(0..3i64).prop_map(Expr::Integer), (0..INPUTS).prop_map(Expr::Variable)];
    let element = (list(), prop_oneof![3 => (0..2i64).prop_map(Expr::Integer), 1 => leaf.clone()]);
    let term =
        prop_oneof![2 => leaf, 1 => element.prop_map(|(a, b)| Expr::Element(Box::new([a, b])))];
    let sum = (term.clone(), term.clone()).prop_map(|(a, b)| Expr::Sum(Box::new([a, b])));
    prop_oneof![term, sum].boxed()
}

fn condition() -> BoxedStrategy<Condition> {
    let leaf = prop_oneof![
        4 => (number(), number()).prop_map(|(a, b)| Condition::Less(a, b)),
        1 => expr().prop_map(Condition::IsNothing),
    ];
    let both = (leaf.clone(), leaf.clone()).prop_map(|(a, b)| Condition::Both(Box::new([a, b])));
    let plain = prop_oneof![3 => leaf, 1 => both];
    prop_oneof![plain.clone(), plain.prop_map(|it| Condition::Not(Box::new(it)))].boxed()
}

pub fn program() -> impl Strategy<Value = Vec<Statement>> {
    let fresh = (number(), number()).prop_map(|(a, b)| Expr::List(Box::new([a, b])));
    let leaf = prop_oneof![
        8 => (0..INPUTS, number()).prop_map(|(to, value)| Statement::Set(to, value)),
        6 => (INPUTS..VARIABLES, prop_oneof![list(), fresh]).prop_map(|(to, it)| Statement::Set(to, it)),
        2 => (0..VARIABLES, expr()).prop_map(|(to, value)| Statement::Set(to, value)),
        6 => (list(), 0..2i64, number()).prop_map(|(a, k, b)| Statement::SetElement([a, Expr::Integer(k), b])),
        1 => (list(), number(), expr()).prop_map(|(a, k, b)| Statement::SetElement([a, k, b])),
        1 => (list(), number()).prop_map(|(list, item)| Statement::Append(list, item)),
        2 => condition().prop_map(Statement::Assert),
        5 => (condition(), exit()).prop_map(|(when, exit)| Statement::If(when, vec![exit], Vec::new())),
    ];
    let statement = leaf.prop_recursive(3, 24, 4, |inner| {
        let block = || prop::collection::vec(inner.clone(), 0..4);
        prop_oneof![
            2 => (condition(), block(), block()).prop_map(|(c, a, b)| Statement::If(c, a, b)),
            3 => (number(), block()).prop_map(|(count, body)| Statement::Times(count, body)),
            1 => (block(), block()).prop_map(|(body, handler)| Statement::Try(body, handler)),
        ]
    });
    prop::collection::vec(statement, 1..6)
}

fn exit() -> impl Strategy<Value = Statement> {
    let plain = [Statement::Break, Statement::Continue, Statement::Raise];
    prop_oneof![3 => prop::sample::select(plain.to_vec()), 1 => expr().prop_map(Statement::Return)]
}
