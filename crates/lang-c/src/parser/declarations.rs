//! Declarators, and declarations in a file and in a block.

use std::sync::{Arc, OnceLock};

use super::specifiers::Specifiers;
use super::{Error, Parsed, Parser, Symbol};
use crate::lexer::Kind as TokenKind;
use crate::syntax::{Extent, Initializer, Statement, Variable};
use crate::types::{Kind, Signature, Type};
use crate::unit::{Declarations, Function};

const EXOTIC: &str = "an attribute that changes types, arithmetic or linking";

pub(super) struct Declarator {
    pub name: Option<usize>,
    pub ty: Type,
    /// The names in the parameter list nearest to the name.
    parameters: Vec<Option<usize>>,
}

impl Parser<'_> {
    pub(super) fn type_name(&mut self) -> Parsed<Type> {
        let base = self.specifiers()?.ty;
        Ok(self.declarator(base)?.ty)
    }

    pub(super) fn declarator(&mut self, base: Type) -> Parsed<Declarator> {
        let mut declarator = Declarator { name: None, ty: base, parameters: Vec::new() };
        self.derive(&mut declarator)?;
        if matches!(self.peek(), "__asm__" | "__asm" | "asm") {
            self.advance();
            self.skip();
        }
        self.attributes();
        Ok(declarator)
    }

    fn derive(&mut self, declarator: &mut Declarator) -> Parsed<()> {
        self.attributes();
        if self.eat("*") {
            let (start, (is_const, is_volatile)) = (self.at, self.qualifiers());
            declarator.ty = declarator.ty.clone().pointer().qualified(is_const, is_volatile);
            declarator.ty.is_restrict =
                (start..self.at).any(|it| self.output.text(it).trim_matches('_') == "restrict");
            return self.nested(|this| this.derive(declarator));
        }
        let is_group = self.peek() == "(" && self.output.text(self.at + 1) != ")";
        if !is_group || self.starts_type(self.at + 1) {
            if self.kind() == Some(TokenKind::Word) && !self.peek().starts_with("__attribute") {
                declarator.name = Some(self.at);
                self.advance();
            }
            return self.suffixes(declarator);
        }
        // What follows a group binds before what is inside it.
        let inside = self.at + 1;
        self.skip();
        self.suffixes(declarator)?;
        let end = std::mem::replace(&mut self.at, inside);
        self.nested(|this| this.derive(declarator))?;
        self.expect(")").map(|()| self.at = end)
    }

    fn suffixes(&mut self, declarator: &mut Declarator) -> Parsed<()> {
        if self.eat("(") {
            let (names, parameters) = self.scoped(Self::parameters)?.into_iter().unzip();
            let signature = Signature { result: declarator.ty.clone(), parameters };
            (declarator.ty, declarator.parameters) =
                (Kind::Function(signature.into()).into(), names);
        } else if self.peek() == "[" && self.output.text(self.at + 1) != "[" {
            self.advance();
            self.eat("static");
            self.qualifiers();
            let (start, length) =
                (self.at, (self.peek() != "]").then(|| self.conditional()).transpose()?);
            if length.as_ref().is_some_and(|it| it.has_effect) {
                return self.refuse(start, "a length with a side effect is not supported");
            }
            let length = length.and_then(|it| it.known);
            self.expect("]")?;
            self.nested(|this| this.suffixes(declarator))?;
            declarator.ty = declarator.ty.clone().array(length.and_then(|it| it.try_into().ok()));
        }
        Ok(())
    }

    fn parameters(&mut self) -> Parsed<Vec<(Option<usize>, Type)>> {
        let mut parameters = Vec::new();
        while !self.eat(")") {
            if !self.eat("...") {
                let base = self.specifiers()?.ty;
                let Declarator { name, ty, .. } = self.declarator(base)?;
                let symbol = Symbol::Object { ty: ty.adjusted(), position: None, known: None };
                name.inspect(|&name| self.declare(self.output.text(name), symbol));
                parameters.extend((ty.kind != Kind::Void).then_some((name, ty)));
            }
            if self.peek() != ")" {
                self.expect(",")?;
            }
        }
        Ok(parameters)
    }

    pub(super) fn static_assertion(&mut self) -> bool {
        let is_next = self.eat("_Static_assert");
        if is_next {
            self.skip();
        }
        is_next
    }

    /// One declaration or function at file scope.
    pub(super) fn external(&mut self, all: &mut Declarations) -> Parsed<()> {
        if self.eat(";") || self.static_assertion() {
            return Ok(());
        }
        let (start, before) = (self.at, (self.exotic, self.irregular));
        let specifiers = self.specifiers()?;
        while !self.eat(";") {
            let declarator = self.declarator(specifiers.ty.clone())?;
            let Some(name) = declarator.name else { return self.unexpected() };
            let text = self.output.text(name);
            let variable = self.declared(&specifiers, &declarator, None, before)?;
            if let Some(variable) = variable {
                let old = all.globals.get(text);
                let is_static = variable.is_static || old.is_some_and(|it| it.is_static);
                if old.is_none_or(|old| old.initializer.is_none() && variable.is_definition) {
                    all.globals.insert(text.into(), Arc::new(Variable { is_static, ..variable }));
                }
            } else if self.peek() == "{" {
                let function = self.definition(start, declarator)?;
                all.functions.insert(text.into(), Arc::new(function));
                return Ok(());
            }
            self.eat(",");
        }
        Ok(())
    }

    fn definition(&mut self, first: usize, head: Declarator) -> Parsed<Function> {
        let Declarator {
            name: Some(name),
            ty: Type { kind: Kind::Function(signature), .. },
            parameters,
        } = head
        else {
            return self.unexpected();
        };
        let Some(&Symbol::Function { is_static, is_exotic, .. }) =
            self.lookup(self.output.text(name))
        else {
            return self.unexpected();
        };
        let start = self.at;
        self.skip();
        let body = OnceLock::new();
        if is_exotic {
            let reason = format!("{EXOTIC} is not modelled");
            body.get_or_init(|| Err(Error { reason, extent: Extent(name, name) }));
        }
        Ok(Function {
            name,
            extent: self.since(first),
            is_static,
            signature,
            parameters,
            start,
            body,
        })
    }

    /// A declaration in a block.
    pub(super) fn local(&mut self, statements: &mut Vec<Statement>) -> Parsed<()> {
        let before = (self.exotic, self.irregular);
        let specifiers = self.specifiers()?;
        while !self.eat(";") {
            let declarator = self.declarator(specifiers.ty.clone())?;
            let is_object =
                !specifiers.is_typedef && !matches!(declarator.ty.kind, Kind::Function(_));
            let position = (is_object && !specifiers.is_extern)
                .then(|| self.add_variable(declarator.name, declarator.ty.clone(), false));
            let variable = self.declared(&specifiers, &declarator, position, before)?;
            if let Some((position, variable)) = position.zip(variable) {
                self.variables[position] = variable;
                statements.push(Statement::Declare(position));
            }
            self.eat(",");
        }
        Ok(())
    }

    /// Puts a name in scope. If it is an object, it reads its initializer too.
    /// `before` has the two counts of attributes at the start of the declaration.
    fn declared(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        position: Option<usize>,
        before: (usize, usize),
    ) -> Parsed<Option<Variable>> {
        let Some(token) = declarator.name else { return self.unexpected() };
        let (name, mut ty) = (self.output.text(token), declarator.ty.clone());
        let is_exotic = self.exotic != before.0;
        ty.is_realigned |= self.irregular != before.1;
        if !specifiers.is_typedef && matches!(ty.kind, Kind::Function(_)) {
            self.declare_function(token, ty, specifiers.is_static, is_exotic);
            return Ok(None);
        }
        if is_exotic {
            ty = Kind::Other(EXOTIC).into();
        }
        if specifiers.is_typedef {
            if let Kind::Record(record) = &ty.kind {
                record.name.get_or_init(|| name.into());
            }
            self.declare(name, Symbol::Type(ty));
            return Ok(None);
        }
        self.declare(name, Symbol::Object { ty: ty.clone(), position, known: None });
        let initializer = if self.eat("=") { Some(self.initializer(&mut ty)?) } else { None };
        let known = match &initializer {
            Some(Initializer::Value(value)) if ty.is_const && !ty.is_volatile => value.known,
            _ => None,
        };
        self.declare(name, Symbol::Object { ty: ty.clone(), position, known });
        let (is_static, extent) = (specifiers.is_static, Extent(token, token));
        let is_definition = !specifiers.is_extern || initializer.is_some();
        Ok(Some(Variable { name: name.into(), ty, is_static, is_definition, initializer, extent }))
    }

    /// What an earlier declaration said still holds.
    fn declare_function(&mut self, token: usize, ty: Type, is_static: bool, is_exotic: bool) {
        let name = self.output.text(token);
        let (was_static, was_exotic, first) = match self.lookup(name) {
            Some(&Symbol::Function { is_static, is_exotic, first, .. }) => {
                (is_static, is_exotic, first)
            }
            _ => (false, false, token),
        };
        let (is_static, is_exotic) = (is_static | was_static, is_exotic | was_exotic);
        self.declare(name, Symbol::Function { ty, is_static, is_exotic, first });
    }
}
