//! Where bugs can be planted in Python.

use floatproof_lang::builder::{Flow, Plantable, Term, View};
use floatproof_lang::plan::Spot;
use floatproof_num::{Comparison, Context, Op};
use ruff_python_ast::{self as ast, CmpOp, Operator};
use ruff_text_size::{Ranged, TextRange};

use super::frames::{Frame, Kind};
use super::functions::{Code, Syntax};
use super::{Lowerer, Tag, Value, numbers, numpy, tag};
use crate::project::span;

const OPERATORS: [(Operator, Op); 4] = [
    (Operator::Add, Op::Add),
    (Operator::Sub, Op::Sub),
    (Operator::Mult, Op::Mul),
    (Operator::Div, Op::Div),
];

const COMPARISONS: [(CmpOp, Comparison); 6] = [
    (CmpOp::Lt, Comparison::Less),
    (CmpOp::LtE, Comparison::LessEqual),
    (CmpOp::Gt, Comparison::Greater),
    (CmpOp::GtE, Comparison::GreaterEqual),
    (CmpOp::Eq, Comparison::Equal),
    (CmpOp::NotEq, Comparison::NotEqual),
];

impl<'c> Plantable<'c> for Lowerer<'c> {
    fn view(&mut self, value: &Value) -> Flow<View<Tag>> {
        Ok(match (value, value.tag()) {
            (Value::Scalar(Tag::Float, x), _) => View::Number(Tag::Float, *x, Context::BINARY64),
            (Value::Scalar(Tag::Int, n), _) => View::Number(Tag::Int, *n, Context::INTEGER),
            (_, Some(Tag::Numpy(_))) => numpy::view(self, value),
            (_, Some(Tag::Tuple | Tag::List | Tag::Named(_) | Tag::Dict | Tag::Keys(_))) => {
                View::Parts
            }
            (_, Some(Tag::Instance(_) | Tag::Fields(_) | Tag::Number(numbers::Tag::Complex))) => {
                View::Parts
            }
            _ => View::Other,
        })
    }

    fn truth_value(holds: Term) -> Value {
        tag::boolean(holds)
    }
}

impl Code<'_> {
    /// Its name, if the user defined it with one.
    pub(super) fn name_spot(&self) -> Option<Spot> {
        let (Syntax::Def(def), Some(_)) = (self.syntax, self.source.base) else { return None };
        Some(Spot { file: self.source.file.source.clone(), span: span(&def.name) })
    }
}

impl Lowerer<'_> {
    /// Only for the user's code within a function. A default is no part of its function's body.
    pub(super) fn spot(&self, node: impl Ranged) -> Option<Spot> {
        let frame: &Frame<'_> = &self.context.frame;
        let is_in_body = matches!(frame.kind, Kind::Function | Kind::Comprehension);
        let file = frame.base.filter(|_| is_in_body).map(|_| frame.source.file.source.clone());
        file.map(|file| Spot { file, span: span(node) })
    }

    fn are_numeric(&self, operands: [&Value; 2]) -> bool {
        let is_numeric = |it: &Value| tag::is_number(it) || matches!(it.tag(), Some(Tag::Numpy(_)));
        self.b.has_plan()
            && operands.iter().all(|it| self.b.alternatives(it).iter().all(is_numeric))
    }

    pub(super) fn operator_at(
        &mut self,
        node: impl Ranged,
        written: Operator,
        operands: [&Value; 2],
    ) -> Operator {
        match OPERATORS.iter().find(|it| it.0 == written) {
            Some(&(_, op)) if self.are_numeric(operands) => {
                let op = self.planted_operator(|this| this.spot(node), op);
                OPERATORS.iter().find(|it| it.1 == op).map_or(written, |it| it.0)
            }
            _ => written,
        }
    }

    /// The operator of one link of a chain.
    pub(super) fn comparison_at(
        &mut self,
        chain: &ast::ExprCompare,
        position: usize,
        operands: [&Value; 2],
    ) -> CmpOp {
        let written = chain.ops[position];
        match COMPARISONS.iter().find(|it| it.0 == written) {
            Some(&(_, comparison)) if self.are_numeric(operands) => {
                let before = position.checked_sub(1).map(|at| &chain.comparators[at]);
                let is_last = position + 1 == chain.ops.len();
                let end = if is_last { chain.end() } else { chain.comparators[position].end() };
                let link = TextRange::new(before.map_or(chain.start(), Ranged::start), end);
                let comparison = self.planted_comparison(|this| this.spot(link), comparison);
                COMPARISONS.iter().find(|it| it.1 == comparison).map_or(written, |it| it.0)
            }
            _ => written,
        }
    }
}
