//! The start of a declaration: storage, qualifiers, attributes and the base type.

use std::sync::Arc;

use floatproof_lang::builder::IntegerType;
use floatproof_num::Format;

use super::{Parsed, Parser, Symbol};
use crate::lexer::Kind as TokenKind;
use crate::types::{Kind, Record, Type, wrapped};

const BASIC: [&str; 12] = [
    "void",
    "_Bool",
    "char",
    "short",
    "int",
    "long",
    "signed",
    "unsigned",
    "float",
    "double",
    "__signed__",
    "__signed",
];
const UNMODELLED: [&str; 18] = [
    "_Complex",
    "__complex__",
    "__int128",
    "__int128_t",
    "__uint128_t",
    "_Float16",
    "_Float32",
    "_Float64",
    "_Float32x",
    "_Float64x",
    "_Float128",
    "__float128",
    "__fp16",
    "__bf16",
    "_Decimal32",
    "_Decimal64",
    "_Decimal128",
    "__builtin_va_list",
];
const INERT: [&str; 12] = [
    "auto",
    "register",
    "inline",
    "__inline",
    "__inline__",
    "_Noreturn",
    "__extension__",
    "restrict",
    "__restrict",
    "__restrict__",
    "_Thread_local",
    "__thread",
];
const OTHERS: [&str; 9] =
    ["typedef", "static", "extern", "struct", "union", "enum", "typeof", "__typeof__", "__typeof"];
const EXOTIC: [&str; 11] = [
    "weak",
    "weakref",
    "alias",
    "ifunc",
    "vector_size",
    "ext_vector_type",
    "mode",
    "cleanup",
    "optimize",
    "target",
    "target_clones",
];

pub(super) struct Specifiers {
    pub ty: Type,
    pub is_typedef: bool,
    pub is_static: bool,
    pub is_extern: bool,
}

/// Whether a word is `const`, or else `volatile`, if it is a qualifier.
fn qualifier(word: &str) -> Option<bool> {
    match word {
        "const" | "__const" | "__const__" => Some(true),
        "volatile" | "__volatile" | "__volatile__" | "_Atomic" => Some(false),
        _ => None,
    }
}

fn is_attribute(word: &str) -> bool {
    matches!(word, "__attribute__" | "__attribute" | "__declspec" | "_Alignas")
}

impl Parser<'_> {
    pub(super) fn starts_type(&self, token: usize) -> bool {
        let word = self.output.text(token);
        match word {
            "__extension__" => self.starts_type(token + 1),
            _ if let Some(symbol) = self.lookup(word) => matches!(symbol, Symbol::Type(_)),
            _ => {
                [&BASIC[..], &UNMODELLED, &INERT, &OTHERS].iter().any(|words| words.contains(&word))
                    || qualifier(word).is_some()
                    || is_attribute(word)
            }
        }
    }

    /// Passes attributes, and words that change nothing.
    pub(super) fn attributes(&mut self) {
        loop {
            let start = self.at;
            if is_attribute(self.peek()) {
                self.advance();
                self.skip();
            } else if self.peek() == "[" && self.output.text(self.at + 1) == "[" {
                self.skip();
            } else if INERT.contains(&self.peek()) {
                self.advance();
            } else {
                return;
            }
            for word in (start..self.at).map(|token| self.output.text(token).trim_matches('_')) {
                self.exotic += usize::from(EXOTIC.contains(&word));
                self.irregular += usize::from(matches!(word, "packed" | "aligned" | "Alignas"));
            }
        }
    }

    /// Whether `const` and `volatile` are among the next words.
    pub(super) fn qualifiers(&mut self) -> (bool, bool) {
        let (mut is_const, mut is_volatile) = (false, false);
        loop {
            self.attributes();
            let Some(which) = qualifier(self.peek()) else { return (is_const, is_volatile) };
            (is_const, is_volatile) = (is_const | which, is_volatile | !which);
            self.advance();
        }
    }

    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let (mut words, mut named, mut qualifiers) = (Vec::new(), None, (false, false));
        loop {
            let more = self.qualifiers();
            qualifiers = (qualifiers.0 | more.0, qualifiers.1 | more.1);
            let has_type = named.is_some() || words.iter().any(|word| !OTHERS.contains(word));
            let word = self.advance();
            match (word, self.lookup(word)) {
                ("struct" | "union", _) => named = Some(self.nested(|this| this.record(word))?),
                ("enum", _) => named = Some(self.enumeration()?),
                ("typeof" | "__typeof__" | "__typeof", _) => named = Some(self.type_of()?),
                (_, Some(Symbol::Type(ty))) if !has_type => named = Some(ty.clone()),
                _ if [&BASIC[..], &UNMODELLED, &OTHERS].iter().any(|it| it.contains(&word)) => {
                    words.push(word);
                }
                _ => {
                    self.at -= 1;
                    if !has_type {
                        return self.refuse(self.at, format!("the type `{word}` is not declared"));
                    }
                    break;
                }
            }
        }
        let ty = named.unwrap_or_else(|| self.basic(&words).into());
        let [is_typedef, is_static, is_extern] =
            ["typedef", "static", "extern"].map(|it| words.contains(&it));
        Ok(Specifiers {
            ty: ty.qualified(qualifiers.0, qualifiers.1),
            is_typedef,
            is_static,
            is_extern,
        })
    }

    fn basic(&self, words: &[&str]) -> Kind {
        let has = |wanted: &str| words.iter().any(|word| word.trim_matches('_') == wanted);
        let integer = |bits| Kind::Integer(IntegerType { bits, signed: !has("unsigned") });
        match words.iter().filter(|word| **word == "long").count() {
            _ if words.iter().any(|word| UNMODELLED.contains(word)) => {
                Kind::Other("a complex, wide or extended type")
            }
            _ if has("void") => Kind::Void,
            _ if has("Bool") => Kind::Bool,
            _ if has("float") => Kind::Float(Format::BINARY32),
            0 if has("double") => Kind::Float(self.target.double),
            _ if has("double") => Kind::Float(self.target.long_double),
            _ if has("char") && !has("signed") && !has("unsigned") => {
                Kind::Integer(self.target.char)
            }
            _ if has("char") => integer(8),
            _ if has("short") => integer(self.target.short_bits),
            0 => integer(self.target.int.bits),
            1 => integer(self.target.long_bits),
            _ => integer(64),
        }
    }

    fn type_of(&mut self) -> Parsed<Type> {
        self.expect("(")?;
        let ty = if self.starts_type(self.at) { self.type_name()? } else { self.expression()?.ty };
        self.expect(")").map(|()| ty)
    }

    /// The tag after a keyword, as its scope has it.
    fn tag(&mut self, keyword: &str) -> Option<String> {
        self.attributes();
        (self.kind() == Some(TokenKind::Word)).then(|| format!("{keyword} {}", self.advance()))
    }

    fn record(&mut self, keyword: &str) -> Parsed<Type> {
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
            let fields = self.fields()?;
            self.attributes();
            if self.irregular != irregular {
                record.irregular.get_or_init(|| ());
            }
            if fields.iter().any(|(_, field)| field.has_volatile()) {
                record.has_volatile.get_or_init(|| ());
            }
            record.fields.get_or_init(|| fields);
        }
        Ok(ty)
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

    fn enumeration(&mut self) -> Parsed<Type> {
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
