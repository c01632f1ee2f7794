//! Expressions.

use super::initializers::member;
use super::{Parsed, Parser, Symbol};
use crate::lexer::Kind as TokenKind;
use crate::syntax::{Expr, ExprKind};
use crate::types::{Kind, Signature, Type, wrapped};
use crate::{compiler, lower};

/// The binary operators, from the loosest.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let (start, mut expr) = (self.at, self.assignment()?);
        while self.eat(",") {
            let last = self.assignment().and_then(|last| self.value(last))?;
            expr = self.node(start, ExprKind::Comma, last.ty.clone(), [self.value(expr)?, last])?;
        }
        Ok(expr)
    }

    pub(super) fn assignment(&mut self) -> Parsed<Expr> {
        let (start, target) = (self.at, self.conditional()?);
        // A comparison that ends in `=` has been taken already.
        let Some(symbol) = self.peek().strip_suffix('=') else { return Ok(target) };
        self.advance();
        let value = self.nested(Self::assignment)?;
        self.assigned(start, target, (symbol, value), false)
    }

    pub(super) fn conditional(&mut self) -> Parsed<Expr> {
        let (start, condition) = (self.at, self.operations(0)?);
        if !self.eat("?") {
            return Ok(condition);
        }
        let yes = self.nested(Self::expression)?;
        self.expect(":")?;
        let [yes, no] = self.nested(Self::conditional).and_then(|no| self.balanced(yes, no))?;
        self.node(start, ExprKind::Conditional, yes.ty.clone(), [self.value(condition)?, yes, no])
    }

    /// Binary operators that bind at least as tightly as `least`.
    fn operations(&mut self, least: usize) -> Parsed<Expr> {
        let (start, mut left) = (self.at, self.unary()?);
        while let Some(level) = (least..LEVELS.len()).find(|&it| LEVELS[it].contains(&self.peek()))
        {
            let symbol = self.advance();
            let right = self.operations(level + 1)?;
            left = self.binary(start, symbol, left, right)?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let start = self.at;
        match self.peek() {
            "(" if self.starts_type(start + 1) => return self.nested(Self::cast),
            "sizeof" => return self.nested(Self::size_of),
            "+" | "-" | "~" | "!" | "*" | "&" | "++" | "--" | "__extension__" => {}
            _ => return self.primary().and_then(|expr| self.postfix(start, expr)),
        }
        let (symbol, operand) = (self.advance(), self.nested(Self::unary)?);
        match symbol {
            "+" => self.promoted(operand),
            "-" | "~" => {
                let operand = self.promoted(operand)?;
                let kind = if symbol == "-" { ExprKind::Negate } else { ExprKind::Complement };
                self.node(start, kind, operand.ty.clone(), [operand])
            }
            "!" => self.node(start, ExprKind::Not, self.target.int.into(), [self.value(operand)?]),
            "*" => self.dereferenced(start, operand),
            "&" => self.address(start, operand),
            "++" | "--" => self.stepped(start, operand, symbol, false),
            _ => Ok(operand),
        }
    }

    fn stepped(&self, start: usize, target: Expr, symbol: &str, gives_old: bool) -> Parsed<Expr> {
        let one = self.node(start, ExprKind::Integer(1), self.target.int.into(), [])?;
        self.assigned(start, target, (&symbol[1..], one), gives_old)
    }

    fn parenthesized_type(&mut self) -> Parsed<Type> {
        self.expect("(")?;
        let ty = self.type_name()?;
        self.expect(")").map(|()| ty)
    }

    fn cast(&mut self) -> Parsed<Expr> {
        let (start, mut ty) = (self.at, self.parenthesized_type()?);
        if self.peek() == "{" {
            let initializer = Box::new(self.initializer(&mut ty)?);
            let object = self.node(start, ExprKind::Compound(initializer), ty, [])?;
            return self.postfix(start, object);
        }
        let operand = self.unary().and_then(|operand| self.value(operand))?;
        self.node(start, ExprKind::Convert, ty, [operand])
    }

    fn size_of(&mut self) -> Parsed<Expr> {
        let start = self.at;
        self.advance();
        let is_type = self.peek() == "(" && self.starts_type(self.at + 1);
        let ty = if is_type { self.parenthesized_type()? } else { self.unary()?.ty };
        let Some(size) = ty.size(self.target) else {
            return self.refuse(start, "the size of this type is not modelled");
        };
        self.node(start, ExprKind::Integer(size as i128), self.target.size_type().into(), [])
    }

    fn postfix(&mut self, start: usize, mut expr: Expr) -> Parsed<Expr> {
        while matches!(self.peek(), "[" | "(" | "." | "->" | "++" | "--") {
            expr = match self.advance() {
                "[" => {
                    let index = self.nested(Self::expression)?;
                    self.expect("]")?;
                    self.dereferenced(start, self.binary(start, "+", expr, index)?)?
                }
                "(" => self.nested(|this| this.call(start, expr))?,
                "." => self.member(start, expr)?,
                "->" => {
                    self.dereferenced(start, expr).and_then(|whole| self.member(start, whole))?
                }
                symbol => self.stepped(start, expr, symbol, true)?,
            };
        }
        Ok(expr)
    }

    fn member(&mut self, start: usize, whole: Expr) -> Parsed<Expr> {
        let name = self.name()?;
        let Some(path) = member(&whole.ty, name) else {
            return self.refuse(start, format!("the member `{name}` is not known"));
        };
        path.into_iter().try_fold(whole, |whole, position| {
            let ty = whole.ty.part(position).expect("a member").clone();
            let ty = ty.qualified(whole.ty.is_const, whole.ty.is_volatile);
            self.node(start, ExprKind::Member(position), ty, [whole])
        })
    }

    fn call(&mut self, start: usize, callee: Expr) -> Parsed<Expr> {
        let callee = self.value(callee)?;
        let Some(Kind::Function(signature)) = callee.ty.pointee().map(|ty| ty.kind.clone()) else {
            return self.refuse(start, "it calls what is no function");
        };
        let mut operands = vec![callee];
        while !self.eat(")") {
            let argument = self.assignment()?;
            operands.push(match signature.parameters.get(operands.len() - 1) {
                Some(ty) => self.converted(argument, &ty.adjusted())?,
                None => self.promoted(argument)?,
            });
            if self.peek() != ")" {
                self.expect(",")?;
            }
        }
        self.node(start, ExprKind::Call, signature.result.clone(), operands)
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let (start, kind) = (self.at, self.kind());
        let text = self.advance();
        let leaf = match kind {
            _ if text == "(" && self.peek() == "{" => {
                return self.refuse(start, "a statement expression is not supported");
            }
            _ if text == "(" => {
                let inner = self.nested(Self::expression)?;
                return self.expect(")").map(|()| inner);
            }
            Some(TokenKind::Word) if !matches!(text, "__func__" | "__FUNCTION__") => {
                return self.identifier(start, text);
            }
            Some(TokenKind::Text | TokenKind::Word) => {
                while self.kind() == Some(TokenKind::Text) {
                    self.advance();
                }
                Some((ExprKind::Text, Type::from(self.target.char).array(None)))
            }
            Some(TokenKind::Number) => self.number(text),
            Some(TokenKind::Character) => {
                self.character(text).map(|code| (ExprKind::Integer(code), self.target.int.into()))
            }
            _ => None,
        };
        let Some((kind, ty)) = leaf else {
            self.at = start;
            return self.unexpected();
        };
        self.node(start, kind, ty, [])
    }

    fn identifier(&self, start: usize, name: &str) -> Parsed<Expr> {
        let function = |ty| self.node(start, ExprKind::Function(name.into()), ty, []);
        match self.lookup(name).cloned() {
            Some(Symbol::Constant(value)) if wrapped(value, self.target.int) == value => {
                self.node(start, ExprKind::Integer(value), self.target.int.into(), [])
            }
            Some(Symbol::Object { ty, position, known }) => {
                let kind =
                    position.map_or_else(|| ExprKind::Global(name.into()), ExprKind::Variable);
                self.node(start, kind, ty, []).map(|object| Expr { known, ..object })
            }
            Some(Symbol::Function { ty, .. }) => function(ty),
            None if let Some(signature) = self.builtin(name) => {
                function(Kind::Function(signature.into()).into())
            }
            None if !name.starts_with('_') => {
                self.refuse(start, format!("`{name}` is not declared"))
            }
            _ => self.refuse(start, format!("`{name}` is not supported")),
        }
    }

    fn builtin(&self, name: &str) -> Option<Signature> {
        if name == compiler::ASSERT {
            return Some(Signature {
                result: Kind::Void.into(),
                parameters: vec![Kind::Bool.into()],
            });
        }
        let name = name.strip_prefix("__builtin_")?;
        match self.lookup(name) {
            Some(Symbol::Function { ty: Type { kind: Kind::Function(own), .. }, .. })
                if !lower::is_generic(name) =>
            {
                Some(Signature { result: own.result.clone(), parameters: own.parameters.clone() })
            }
            _ => Some(Signature {
                result: lower::builtin_result(name, self.target)?,
                parameters: Vec::new(),
            }),
        }
    }
}
