//! Parses preprocessed C into a typed tree.
//!
//! The grammar needs to know which names are types, so scopes are kept while parsing. The compiler
//! judges whether code is valid; an error here only means that something cannot be lowered.

mod constants;
mod declarations;
mod expressions;
mod initializers;
mod records;
mod specifiers;
mod statements;
mod typing;

use floatproof_lang::MAX_NESTING;
use rustc_hash::FxHashMap;

use crate::lexer::Kind as TokenKind;
use crate::preprocessed::Preprocessed;
use crate::syntax::{Body, Extent, Variable};
use crate::target::Target;
use crate::types::Type;
use crate::unit::{Declarations, Function, Unit};

#[derive(Clone, Debug)]
pub struct Error {
    /// A clause.
    pub reason: String,
    pub extent: Extent,
}

type Parsed<T> = Result<T, Error>;

/// A tag is under its keyword and name, as in `struct point`.
pub type Scope = FxHashMap<String, Symbol>;

#[derive(Clone)]
pub enum Symbol {
    Type(Type),
    Constant(i128),
    /// Without a position among the function's variables it is a global. It may be a known constant.
    Object {
        ty: Type,
        position: Option<usize>,
        known: Option<i128>,
    },
    Function {
        ty: Type,
        is_static: bool,
        /// Whether any declaration of it has an attribute that is not modelled.
        is_exotic: bool,
        /// Its name in the first declaration.
        first: usize,
    },
}

/// The cases of a `switch`, and its default.
type Cases = (Vec<([i128; 2], String)>, Option<String>);

struct Parser<'u> {
    output: &'u Preprocessed,
    target: &'u Target,
    at: usize,
    depth: usize,
    /// The file's scope, when a body is parsed.
    outer: Option<&'u Scope>,
    scopes: Vec<Scope>,
    variables: Vec<Variable>,
    switches: Vec<Cases>,
    result: Option<Type>,
    /// Counts the attributes that change what a declaration means.
    exotic: usize,
    /// Counts those that change a layout.
    irregular: usize,
}

/// Everything at file scope. A declaration that cannot be read is passed over.
pub fn file(output: &Preprocessed, target: &Target) -> Declarations {
    let (mut parser, mut declarations) = (Parser::new(output, target, 0), Declarations::default());
    while parser.at < output.tokens.len() {
        let start = parser.at;
        if let Err(error) = parser.external(&mut declarations) {
            declarations.failures.push(error);
            (parser.at, parser.depth) = (start, 0);
            parser.scopes.truncate(1);
            parser.skip_declaration();
        }
    }
    Declarations { scope: parser.scopes.swap_remove(0), ..declarations }
}

pub fn body(unit: &Unit, function: &Function) -> Parsed<Body> {
    let mut parser = Parser::new(&unit.output, &unit.target, function.start);
    parser.outer = Some(&unit.declarations.scope);
    parser.result = Some(function.signature.result.clone());
    for (name, ty) in function.parameters.iter().zip(&function.signature.parameters) {
        parser.add_variable(*name, ty.adjusted(), false);
    }
    let block = parser.block()?;
    Ok(Body { variables: parser.variables, block })
}

impl<'u> Parser<'u> {
    fn new(output: &'u Preprocessed, target: &'u Target, at: usize) -> Self {
        let (variables, switches, outer, result) = Default::default();
        let (scopes, depth, exotic, irregular) = (vec![Scope::default()], 0, 0, 0);
        Self {
            output,
            target,
            at,
            depth,
            outer,
            scopes,
            variables,
            switches,
            result,
            exotic,
            irregular,
        }
    }

    /// The next token, which is empty at the end.
    fn peek(&self) -> &'u str {
        self.output.text(self.at)
    }

    fn kind(&self) -> Option<TokenKind> {
        self.output.tokens.get(self.at).map(|token| token.kind)
    }

    fn advance(&mut self) -> &'u str {
        self.at += 1;
        self.output.text(self.at - 1)
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        self.at += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.unexpected() }
    }

    fn name(&mut self) -> Parsed<&'u str> {
        if self.kind() == Some(TokenKind::Word) { Ok(self.advance()) } else { self.unexpected() }
    }

    fn unexpected<T>(&self) -> Parsed<T> {
        let reason = format!("the syntax at `{}` is not supported", self.peek());
        Err(Error { reason, extent: Extent(self.at, self.at) })
    }

    fn refuse<T>(&self, start: usize, reason: impl Into<String>) -> Parsed<T> {
        Err(Error { reason: reason.into(), extent: self.since(start) })
    }

    fn since(&self, start: usize) -> Extent {
        Extent(start, self.at.saturating_sub(1).max(start))
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return self.too_deep(self.at);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn too_deep<T>(&self, start: usize) -> Parsed<T> {
        self.refuse(start, format!("it is past the limit on nesting, {MAX_NESTING} deep"))
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.scopes.push(Scope::default());
        let parsed = self.nested(parse);
        self.scopes.pop();
        parsed
    }

    /// Passes one token, or all from an opening bracket to its partner.
    fn skip(&mut self) {
        let mut depth = 0usize;
        loop {
            match self.advance() {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                "" => return,
                _ => {}
            }
            if depth == 0 {
                return;
            }
        }
    }

    /// Passes a semicolon, or the body of a function.
    fn skip_declaration(&mut self) {
        while !self.peek().is_empty() && !self.eat(";") {
            let is_body = self.peek() == "{" && self.output.text(self.at.wrapping_sub(1)) == ")";
            self.skip();
            if is_body {
                return;
            }
        }
    }

    fn lookup(&self, name: &str) -> Option<&Symbol> {
        self.scopes.iter().rev().chain(self.outer).find_map(|scope| scope.get(name))
    }

    fn declare(&mut self, name: &str, symbol: Symbol) {
        self.scopes.last_mut().expect("a scope").insert(name.into(), symbol);
    }

    fn add_variable(&mut self, name: Option<usize>, ty: Type, is_static: bool) -> usize {
        let (position, token) = (self.variables.len(), name.unwrap_or(self.at));
        let name = name.map_or("", |token| self.output.text(token));
        self.declare(
            name,
            Symbol::Object { ty: ty.clone(), position: Some(position), known: None },
        );
        let extent = Extent(token, token);
        self.variables.push(Variable {
            name: name.into(),
            ty,
            is_static,
            is_definition: true,
            initializer: None,
            extent,
        });
        position
    }
}
