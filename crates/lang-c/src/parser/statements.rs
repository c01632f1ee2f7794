//! Statements.

use super::{Parsed, Parser};
use crate::lexer::Kind as TokenKind;
use crate::syntax::{Block, Expr, Extent, Loop, Statement};
use crate::types::{Kind, wrapped};

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parsed<Block> {
        self.expect("{")?;
        self.scoped(|this| {
            let mut statements = Vec::new();
            while !this.eat("}") {
                this.statement(&mut statements)?;
            }
            Ok(Block { statements })
        })
    }

    /// A block, or one statement as a block.
    fn body(&mut self) -> Parsed<Block> {
        if self.peek() == "{" {
            return self.block();
        }
        let mut statements = Vec::new();
        self.scoped(|this| this.statement(&mut statements)).map(|()| Block { statements })
    }

    fn statement(&mut self, into: &mut Vec<Statement>) -> Parsed<()> {
        while let Some(label) = self.label()? {
            into.push(Statement::Label(label));
        }
        if self.peek() == "[" || self.peek().starts_with("__attribute") {
            let start = self.at;
            self.attributes();
            if self.peek() != ";" {
                self.at = start;
            }
        }
        if self.eat(";") || self.peek() == "}" || self.static_assertion() {
            return Ok(());
        }
        if self.starts_type(self.at) {
            return self.local(into);
        }
        into.push(match self.peek() {
            "{" => Statement::Block(self.block()?),
            "if" => self.branch()?,
            "while" | "do" => self.repetition()?,
            "for" => self.scoped(Self::counted)?,
            "switch" => self.switch()?,
            _ => self.simple()?,
        });
        Ok(())
    }

    /// A statement that ends at a semicolon. One that cannot be read spares the others.
    fn simple(&mut self) -> Parsed<Statement> {
        let start = self.at;
        let statement = match self.advance() {
            "break" => Ok(Statement::Break),
            "continue" => Ok(Statement::Continue),
            "goto" => self.name().map(|name| Statement::Goto(name.into(), self.since(start))),
            "return" => self.returned().map(Statement::Return),
            "asm" | "__asm" | "__asm__" => self.refuse(start, "assembly is not supported"),
            _ => {
                self.at = start;
                self.full_expression().map(Statement::Expression)
            }
        };
        statement.and_then(|statement| self.expect(";").map(|()| statement)).or_else(|error| {
            self.at = start;
            while !self.eat(";") {
                if matches!(self.peek(), "}" | "") {
                    return Err(error);
                }
                self.skip();
            }
            Ok(Statement::Unknown(error.reason, error.extent))
        })
    }

    fn returned(&mut self) -> Parsed<Option<Expr>> {
        let ty = self.result.clone().unwrap_or(Kind::Void.into());
        self.until(";")?.map(|value| self.converted(value, &ty)).transpose()
    }

    fn full_expression(&mut self) -> Parsed<Expr> {
        self.expression().and_then(|expr| self.value(expr))
    }

    /// An expression, unless `end` comes first.
    fn until(&mut self, end: &str) -> Parsed<Option<Expr>> {
        (self.peek() != end).then(|| self.full_expression()).transpose()
    }

    /// A keyword and its expression in parentheses.
    fn headed(&mut self, keyword: &str) -> Parsed<Expr> {
        self.expect(keyword).and_then(|()| self.expect("("))?;
        let expr = self.full_expression()?;
        self.expect(")").map(|()| expr)
    }

    fn label(&mut self) -> Parsed<Option<String>> {
        let (start, is_case) = (self.at, self.peek() == "case");
        let is_named = self.kind() == Some(TokenKind::Word) && self.output.text(start + 1) == ":";
        if !is_case && !is_named {
            return Ok(None);
        }
        let word = self.advance();
        let label = if is_case || word == "default" { start.to_string() } else { word.into() };
        let low = is_case.then(|| self.constant()).transpose()?;
        let high = if self.eat("...") { Some(self.constant()?) } else { low };
        match (self.switches.last_mut(), low.zip(high)) {
            (Some((cases, _)), Some(range)) => cases.push((range.into(), label.clone())),
            (Some((_, default)), None) if word == "default" => *default = Some(label.clone()),
            _ => {}
        }
        self.expect(":").map(|()| Some(label))
    }

    fn branch(&mut self) -> Parsed<Statement> {
        let (condition, yes) = (self.headed("if")?, self.body()?);
        let no = if self.eat("else") { self.body()? } else { Block::default() };
        Ok(Statement::If(condition, [yes, no]))
    }

    fn repetition(&mut self) -> Parsed<Statement> {
        let (extent, tests_first) = (Extent(self.at, self.at), !self.eat("do"));
        let (condition, body) = if tests_first {
            (self.headed("while")?, self.body()?)
        } else {
            let (body, condition) = (self.body()?, self.headed("while")?);
            self.expect(";").map(|()| (condition, body))?
        };
        Ok(Statement::Loop(Box::new(Loop {
            condition: Some(condition),
            tests_first,
            step: None,
            body,
            extent,
        })))
    }

    fn counted(&mut self) -> Parsed<Statement> {
        let (extent, mut statements) = (Extent(self.at, self.at), Vec::new());
        self.expect("for").and_then(|()| self.expect("("))?;
        self.statement(&mut statements)?;
        let condition = self.until(";")?;
        self.expect(";")?;
        let step = self.until(")")?;
        self.expect(")")?;
        let body = self.body()?;
        statements.push(Statement::Loop(Box::new(Loop {
            condition,
            tests_first: true,
            step,
            body,
            extent,
        })));
        Ok(Statement::Block(Block { statements }))
    }

    fn switch(&mut self) -> Parsed<Statement> {
        let value = self.headed("switch").and_then(|value| self.promoted(value))?;
        let Kind::Integer(integer) = value.ty.kind else { return self.unexpected() };
        self.switches.push(Default::default());
        let mut body = self.body()?;
        let (mut cases, default) = self.switches.pop().expect("this switch");
        cases.iter_mut().for_each(|(range, _)| *range = range.map(|end| wrapped(end, integer)));
        body.statements.insert(0, Statement::Dispatch { value, cases, default });
        Ok(Statement::Switch(body))
    }
}
