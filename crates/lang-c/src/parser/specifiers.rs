//! The start of a declaration: storage, qualifiers, attributes and the base type.

use floatproof_lang::builder::IntegerType;
use floatproof_num::Format;

use super::{Parsed, Parser, Symbol};
use crate::types::{Kind, Type};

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
}
