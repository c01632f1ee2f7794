//! Structs, unions and enumerations.

use std::sync::Arc;

use floatproof_lang::builder::IntegerType;

use super::{Parsed, Parser, Symbol};
use crate::lexer::Kind as TokenKind;
use crate::types::{Kind, Record, Type, wrapped};

/// A few lines can nest records so that no walk through their members would end.
const MAX_MEMBERS: usize = 1 << 14;

impl Parser<'_> {
    /// The tag after a keyword, as its scope has it.
    fn tag(&mut self, keyword: &str) -> Option<String> {
        self.attributes();
        (self.kind() == Some(TokenKind::Word)).then(|| format!("{keyword} {}", self.advance()))
    }

    pub(super) fn record(&mut self, keyword: &str) -> Parsed<Type> {
        let irregular = self.irregular;
        let tag = self.tag(keyword);
        // A definition completes only a declaration in its own scope.
        let known = tag.as_ref().and_then(|tag| match self.peek() {
            "{" => self.scopes.last()?.get(tag),
            _ => self.lookup(tag),
        });
        let record = match known {
            Some(Symbol::Type(Type { kind: Kind::Record(record), .. })) => record.clone(),
            _ => Arc::new(Record { is_union: keyword == "union", ..Record::default() }),
        };
        let ty = Type::from(Kind::Record(record.clone()));
        if let Some(tag) = tag {
            self.declare(record.name.get_or_init(|| tag), Symbol::Type(ty.clone()));
        }
        if self.eat("{") {
            self.complete(&record, irregular)?;
        }
        Ok(ty)
    }

    /// Reads the members. `irregular` is that count from before the tag.
    fn complete(&mut self, record: &Record, irregular: usize) -> Parsed<()> {
        let (start, fields) = (self.at, self.fields()?);
        self.attributes();
        let weight = |(_, field): &(String, Type)| match &field.element().kind {
            Kind::Record(inner) => 1 + inner.weight.get().unwrap_or(&0),
            _ => 1,
        };
        if *record.weight.get_or_init(|| fields.iter().map(weight).sum()) > MAX_MEMBERS {
            return self.refuse(start, format!("it is past the limit of {MAX_MEMBERS} members"));
        }
        if self.irregular != irregular {
            record.irregular.get_or_init(|| ());
        }
        if fields.iter().any(|(_, field)| field.has_volatile()) {
            record.has_volatile.get_or_init(|| ());
        }
        record.fields.get_or_init(|| fields);
        Ok(())
    }

    fn fields(&mut self) -> Parsed<Vec<(String, Type)>> {
        let mut fields = Vec::new();
        while !self.eat("}") {
            if self.eat(";") || self.static_assertion() {
                continue;
            }
            let (first, exotic, base) = (self.at, self.exotic, self.specifiers()?.ty);
            if let (";", Kind::Record(record)) = (self.peek(), &base.kind) {
                if record.name.get().is_some() {
                    return self.refuse(first, "a member with no name has a type with one");
                }
                fields.push((String::new(), base.clone()));
            }
            while !self.eat(";") {
                let (start, declarator) = (self.at, self.declarator(base.clone())?);
                let name = declarator.name.map(|token| self.output.text(token).to_owned());
                let ty = match self.eat(":") {
                    true => self.conditional().map(|_| Kind::Other("a bit-field").into())?,
                    false if self.exotic != exotic => Kind::Other("a vector").into(),
                    false => declarator.ty,
                };
                self.irregular += usize::from(ty.is_realigned || matches!(ty.kind, Kind::Other(_)));
                if is_incomplete(&ty) || self.at == start {
                    return self.refuse(start, "a member has no complete type");
                }
                fields.extend(name.map(|name| (name, ty)));
                self.eat(",");
            }
        }
        Ok(fields)
    }

    pub(super) fn enumeration(&mut self) -> Parsed<Type> {
        let (start, irregular, tag) = (self.at, self.irregular, self.tag("enum"));
        if !self.eat("{") {
            return match tag.and_then(|tag| self.lookup(&tag)) {
                Some(Symbol::Type(ty)) => Ok(ty.clone()),
                _ => self.refuse(start, "an enumeration is used before it is defined"),
            };
        }
        let mut values: Vec<i128> = Vec::new();
        while !self.eat("}") {
            let name = self.name()?;
            self.attributes();
            let next = values.last().map_or(0, |last| last + 1);
            let value = if self.eat("=") { self.constant()? } else { next };
            self.declare(name, Symbol::Constant(value));
            values.push(value);
            self.eat(",");
        }
        self.attributes();
        // GCC and Clang take an unsigned type unless a value is negative.
        let signed = values.iter().any(|&value| value < 0);
        let is_short = self.target.has_short_enums || self.irregular != irregular;
        let types = [8, 16, 32].map(|bits| IntegerType { bits, signed }).into_iter();
        let mut types = types.filter(|it| is_short || it.bits >= self.target.int.bits);
        let integer = types.find(|&it| values.iter().all(|&value| wrapped(value, it) == value));
        let integer = integer.unwrap_or(IntegerType { bits: 64, signed });
        let ty = Type { enumerators: Some(values.into()), ..integer.into() };
        tag.inspect(|tag| self.declare(tag, Symbol::Type(ty.clone())));
        Ok(ty)
    }
}

/// A record that held itself would have no end.
fn is_incomplete(ty: &Type) -> bool {
    matches!(&ty.element().kind, Kind::Record(record) if record.fields.get().is_none())
}
