//! Interprets Rust over the builder's values.

mod annotations;
mod calls;
mod candidates;
mod comparisons;
mod conditions;
mod control;
mod dispatch;
mod doubts;
mod entries;
mod expressions;
mod inputs;
mod intrinsics;
mod numbers;
mod passes;
mod paths;
mod patterns;
mod places;
mod planting;
mod rivals;
mod statements;
mod tag;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use floatproof_ir::{FailureKind, Span};
use floatproof_lang::Sources;
use floatproof_lang::builder::{Builder, Flow, Frontend, Left, Target, Term};
use rustc_hash::FxHashMap;
use syn::spanned::Spanned;

use self::doubts::Doubts;
pub use self::entries::entries;
pub use self::passes::lower;
use self::tag::{Tag, Value};
use crate::address;
use crate::index::Index;
use crate::inference::{Inference, Kind};
use crate::items::{Function, Home, Implementation};
use crate::text::{File, Origin};
use crate::types::Type;

/// What gives a meaning to the names and types in some code.
#[derive(Clone)]
struct Frame {
    home: Home,
    origin: Origin,
    /// With `Self` among them.
    generics: Vec<(String, Type)>,
    function: Option<&'static Function>,
    implementation: Option<&'static Implementation>,
    /// Tells apart the instances of generic code. It is `None` where types are only compared.
    context: Option<u64>,
}

/// The state of one call.
struct Scope {
    frame: Rc<Frame>,
    /// One that can change is a [`Value::Reference`] to its cell.
    variables: Vec<(Rc<str>, Value)>,
    labels: Vec<Label>,
    /// Where `return` goes, and its type.
    exit: Option<(Target, Type)>,
}

#[derive(Clone)]
struct Label {
    name: Option<String>,
    done: Target,
    /// A block has none.
    next: Option<Target>,
    of: Type,
}

/// What outlasts a pass.
struct Shared {
    sources: Sources,
    /// The offset of each file, by its address.
    bases: FxHashMap<usize, u32>,
    spans: FxHashMap<usize, proc_macro2::Span>,
    types: Inference,
    doubts: Doubts,
    assumptions: BTreeSet<&'static str>,
    /// One that the present entry depends on, and that its build may set.
    open_condition: OnceCell<String>,
}

struct Lowerer<'c> {
    b: Builder<'c, Tag>,
    index: &'c Index,
    shared: &'c mut Shared,
    scope: Scope,
    constants: FxHashMap<u64, Value>,
    /// How deep macros and aliases are nested.
    depth: usize,
}

impl<'c> Frontend<'c> for Lowerer<'c> {
    type Tag = Tag;

    fn builder(&mut self) -> &mut Builder<'c, Tag> {
        &mut self.b
    }
}

impl Frame {
    fn at(home: Home, generics: Vec<(String, Type)>, context: Option<u64>) -> Self {
        Self { home, origin: home.origin, generics, function: None, implementation: None, context }
    }

    fn generic(&self, name: &str) -> Option<Type> {
        self.generics.iter().rfind(|it| it.0 == name).map(|it| it.1.clone())
    }
}

impl Scope {
    fn new(frame: Rc<Frame>) -> Self {
        Self { frame, variables: Vec::new(), labels: Vec::new(), exit: None }
    }
}

impl Shared {
    fn placed(&mut self, file: &'static File, span: Span) -> Span {
        let base = *self
            .bases
            .entry(address(file))
            .or_insert_with(|| self.sources.add(&file.source).unwrap_or(0));
        Span { start: span.start + base, end: span.end + base }
    }

    /// Asking `syn` walks the whole expression, which is quadratic in a long chain.
    fn span_of(&mut self, expr: &'static syn::Expr) -> proc_macro2::Span {
        if let Some(span) = self.spans.get(&address(expr)) {
            return *span;
        }
        let (first, last) = match expr {
            syn::Expr::Binary(it) => (self.span_of(&it.left), self.span_of(&it.right)),
            syn::Expr::MethodCall(it) => (self.span_of(&it.receiver), it.paren_token.span.close()),
            syn::Expr::Paren(it) => (it.paren_token.span.open(), it.paren_token.span.close()),
            syn::Expr::If(it) => (it.if_token.span, self.span_of(&it.cond)),
            syn::Expr::Block(it) => {
                (it.block.brace_token.span.open(), it.block.brace_token.span.close())
            }
            _ => Some(expr.span()).map(|it| (it, it)).expect("a span"),
        };
        *self.spans.entry(address(expr)).or_insert(first.join(last).unwrap_or(first))
    }
}

impl Lowerer<'_> {
    /// Runs `body` as the source of the operations that it writes. Code of the standard library
    /// and of macros has the position of its use.
    fn at<X>(
        &mut self,
        expr: &'static syn::Expr,
        body: impl FnOnce(&mut Self) -> Flow<X>,
    ) -> Flow<X> {
        let (outer, home) = (self.b.span, self.scope.frame.home);
        if !home.is_standard()
            && let Some(span) = self.scope.frame.origin.locate(self.shared.span_of(expr))
        {
            self.b.span = self.shared.placed(home.file, span);
        }
        let outcome = self.b.charge(1).and_then(|()| body(self));
        self.b.span = outer;
        outcome
    }

    /// Runs `body` in another call's scope.
    fn inside<X>(&mut self, scope: Scope, body: impl FnOnce(&mut Self) -> X) -> X {
        let outer = std::mem::replace(&mut self.scope, scope);
        let outcome = body(self);
        self.scope = outer;
        outcome
    }

    /// Forgets the variables, labels and items that `body` declares.
    fn nested<X>(&mut self, body: impl FnOnce(&mut Self) -> X) -> X {
        let (frame, variables, labels) =
            (self.scope.frame.clone(), self.scope.variables.len(), self.scope.labels.len());
        let outcome = body(self);
        self.scope.frame = frame;
        self.scope.variables.truncate(variables);
        self.scope.labels.truncate(labels);
        outcome
    }

    fn unmodelled(&mut self, what: impl std::fmt::Display) -> Left {
        self.b.unknown(format!("{what} is not modelled"))
    }

    fn panic_unless(&mut self, holds: Term, message: &str) -> Flow<()> {
        self.guard(holds, |this| this.b.fail(FailureKind::Exception(format!("panic: {message}"))))
    }

    /// The type variable of a place in the present function.
    fn variable(&mut self, site: usize, number: usize, kind: Kind) -> Type {
        self.shared.types.variable((self.scope.frame.context.unwrap_or(0), site, number), kind)
    }

    fn head(&self, of: &Type) -> Type {
        self.shared.types.head(of)
    }

    fn unify(&mut self, a: &Type, b: &Type) {
        self.shared.types.unify(a, b);
    }

    /// Marks this pass as a trial, if another may know more.
    fn guess(&mut self) -> Flow<()> {
        self.shared.types.has_guessed = true;
        match self.shared.types.is_settled {
            true => Err(self
                .b
                .unknown("a type could not be inferred here; write it out, as in `0.5_f32`")),
            false => Ok(()),
        }
    }

    /// Stands for a value that cannot be computed before some type is known.
    fn pending(&mut self, of: Type) -> Flow<Value> {
        self.guess().map(|()| Value::Atom(Tag::Vacant(of)))
    }
}
