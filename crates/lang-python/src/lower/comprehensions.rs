//! Comprehensions and generator expressions.

use floatproof_lang::builder::Flow;
use ruff_python_ast::{self as ast, Expr};

use super::frames::Kind;
use super::functions::Syntax;
use super::iteration::{FRESH, Producer};
use super::names::Names;
use super::{Lowerer, Tag, Value, tag};

impl<'c> Lowerer<'c> {
    /// A list of the result, or of tuples of the results if there are several.
    pub(super) fn list_comprehension(
        &mut self,
        clauses: &'c [ast::Comprehension],
        results: &[&'c Expr],
    ) -> Flow<Value> {
        let first = self.expression(&clauses[0].iter)?;
        let frame =
            self.nested_frame(Kind::Comprehension, &Names::of_comprehension(clauses, results));
        let cell = self.b.allocate(Value::record(Tag::List, []));
        self.within(self.context.entering(frame), |this| {
            this.comprehend(clauses, &first, &mut |this| {
                let mut values =
                    results.iter().map(|it| this.expression(it)).collect::<Flow<Vec<_>>>()?;
                let item = if values.len() == 1 { values.remove(0) } else { tag::tuple(values) };
                this.push(cell, &item)
            })
        })?;
        Ok(Value::Reference(Tag::List, cell))
    }

    pub(super) fn generator_expression(&mut self, it: &'c ast::ExprGenerator) -> Flow<Value> {
        let first = self.expression(&it.generators[0].iter)?;
        let values = tag::tuple([self.iterator(&first)?]);
        let function = self.closure(Syntax::Generator(it))?;
        // With one clause, all its state is that of the iterator which it draws on, unless its
        // items share its variables.
        let is_closure = it.elt.is_lambda_expr() || it.elt.is_generator_expr();
        Ok(match it.generators[..] {
            [_] if !is_closure => self.producer(Producer::Expression, [function, values], FRESH),
            _ => self.generator(&function, values),
        })
    }

    /// Lowers `each` with the targets bound to every combination that passes the tests.
    pub(super) fn comprehend(
        &mut self,
        clauses: &'c [ast::Comprehension],
        iterable: &Value,
        each: &mut dyn FnMut(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        let (clause, rest) = clauses.split_first().expect("a clause");
        if clause.is_async {
            return Err(self.unmodelled("asynchronous code"));
        }
        self.at(&clause.iter).for_each(iterable, &mut |this, item| {
            this.assign(&clause.target, &item)?;
            this.filtered(&clause.ifs, &mut |this| {
                let Some(next) = rest.first() else { return each(this) };
                let iterable = this.expression(&next.iter)?;
                this.comprehend(rest, &iterable, each)
            })
        })
    }

    fn filtered(
        &mut self,
        tests: &'c [Expr],
        each: &mut dyn FnMut(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        let Some((test, rest)) = tests.split_first() else { return each(self) };
        let holds = self.condition(test)?;
        self.when(holds, |this| this.filtered(rest, each))
    }
}
