//! Blocks, `let` and macros.

use floatproof_lang::builder::{Flow, Frontend, Term};
use proc_macro2::TokenTree;
use syn::parse::Parser;
use syn::{Expr, Pat, Stmt};

use super::patterns::{packed, unpacked};
use super::places::Spot;
use super::tag::{truth, unit};
use super::{Frame, Lowerer, Tag, Value};
use crate::index::Folders;
use crate::inference::Kind;
use crate::items::{Definition, Home, Module, Space};
use crate::macros::MAX_DEPTH;
use crate::text::shown;
use crate::types::{Shape, Type};
use crate::{address, keep};

/// The attributes before an expression, which belong to its leftmost part.
pub fn attributes(expr: &Expr) -> &[syn::Attribute] {
    macro_rules! of {
        ($($kind:ident)*) => {
            match expr {
                Expr::Assign(it) if it.attrs.is_empty() => attributes(&it.left),
                Expr::Binary(it) if it.attrs.is_empty() => attributes(&it.left),
                Expr::Cast(it) if it.attrs.is_empty() => attributes(&it.expr),
                $(Expr::$kind(it) => &it.attrs,)*
                _ => &[],
            }
        };
    }
    of!(Array Assign Binary Block Break Call Cast Closure Const Continue Field ForLoop Group If Index Lit Loop
        Macro Match MethodCall Paren Path Range Reference Repeat Return Struct Try Tuple Unary Unsafe While)
}

impl Lowerer<'_> {
    pub(super) fn block(&mut self, block: &'static syn::Block, want: &Type) -> Flow<Value> {
        self.nested(|this| this.statements(&block.stmts, want))
    }

    fn statements(&mut self, statements: &'static [Stmt], want: &Type) -> Flow<Value> {
        if self.redefines_macro(statements) {
            return Err(self.unmodelled("a macro that is defined again in the middle of a block"));
        }
        self.declare_items(statements);
        let mut value = unit();
        let enabled = statements.iter().filter(|it| match it {
            Stmt::Local(it) => self.enables(&it.attrs),
            Stmt::Expr(it, _) => self.enables(attributes(it)),
            Stmt::Macro(it) => self.enables(&it.attrs),
            Stmt::Item(_) => false,
        });
        let mut enabled = Vec::from_iter(enabled).into_iter().peekable();
        while let Some(statement) = enabled.next() {
            let want = if enabled.peek().is_none() { want } else { &Type::Any };
            value = match statement {
                Stmt::Local(it) => self.let_statement(it).map(|()| unit())?,
                Stmt::Expr(it, None) => self.expr(it, want)?,
                Stmt::Expr(it, _) => self.expr(it, &Type::Any).map(|_| unit())?,
                Stmt::Macro(it) if it.semi_token.is_none() => self.invocation(&it.mac, want)?,
                Stmt::Macro(it) => self.invocation(&it.mac, &Type::Any).map(|_| unit())?,
                Stmt::Item(_) => unit(),
            };
        }
        Ok(value)
    }

    /// A block's items are read at its start, so earlier statements would see the new macro.
    fn redefines_macro(&self, statements: &[Stmt]) -> bool {
        let name = |it: &Stmt| {
            if let Stmt::Item(syn::Item::Macro(it)) = it { it.ident.clone() } else { None }
        };
        let start = statements.iter().take_while(|it| matches!(it, Stmt::Item(_))).count();
        statements[start..].iter().filter_map(name).any(|word| {
            statements.iter().filter_map(name).filter(|it| *it == word).count() > 1
                || self.index.find_macro(self.scope.frame.home, &word.into()).is_some()
        })
    }

    fn declare_items(&mut self, statements: &'static [Stmt]) {
        let items = || {
            statements.iter().filter_map(|it| if let Stmt::Item(it) = it { Some(it) } else { None })
        };
        let Some(first) = items().next() else { return };
        let (frame, known) =
            (&self.scope.frame, self.index.blocks.borrow().get(&address(first)).copied());
        let home = known.unwrap_or_else(|| {
            let module =
                Module::new(frame.home.module.krate, Some(frame.home.module), String::new());
            let mut home = Home { module, origin: frame.origin, ..frame.home };
            self.index.is_complete.set(false);
            self.index.read(items(), &mut home, &Folders::default());
            self.index.link();
            *self.index.blocks.borrow_mut().entry(address(first)).or_insert(home)
        });
        self.note_open(home.module.open_condition.get().cloned());
        self.scope.frame = Frame { home, ..Frame::clone(frame) }.into();
    }

    fn let_statement(&mut self, local: &'static syn::Local) -> Flow<()> {
        let (pattern, of) = match &local.pat {
            Pat::Type(it) => (&*it.pat, self.annotation(&it.ty)),
            Pat::Tuple(it)
                if local.init.as_ref().is_some_and(
                    |it| matches!(&*it.expr, Expr::MethodCall(it) if it.method == "into"),
                ) =>
            {
                (
                    &local.pat,
                    Shape::Tuple
                        .of(it.elems.iter().map(|it| self.variable(address(it), 1, Kind::Any))),
                )
            }
            other => (other, self.variable(address(local), 1, Kind::Any)),
        };
        let Some(start) = &local.init else { return self.declare_vacant(pattern, of) };
        let spot = match (&local.pat, pattern) {
            (Pat::Type(_), Pat::Ident(it)) if it.by_ref.is_none() => {
                Spot::Temporary(self.typed(&start.expr, &of)?)
            }
            _ => self.spot(&start.expr, false, &of)?,
        };
        self.read(&spot).map(|it| self.has_type(&it, &of))?;
        let Some((_, otherwise)) = &start.diverge else { return self.bind(pattern, spot) };
        let mut names = Vec::new();
        let values = self.scope(|this, done| {
            this.scope(|this, next| {
                names = this.matched(pattern, spot, Some(next))?;
                Err(this.b.jump(done, packed(&names)))
            })?;
            this.expr(otherwise, &Type::Any)
        })?;
        self.declare_all(unpacked(names, &values));
        Ok(())
    }

    fn declare_vacant(&mut self, pattern: &'static Pat, of: Type) -> Flow<()> {
        match pattern {
            Pat::Ident(it) => {
                self.declare_all(vec![(&it.ident, true, Value::Atom(Tag::Vacant(of)))])
            }
            Pat::Tuple(it) => {
                for (position, part) in it.elems.iter().enumerate() {
                    let own = self.variable(address(part), 2, Kind::Any);
                    self.unify(&own, &of.part(position));
                    self.declare_vacant(part, own)?;
                }
            }
            _ => return Err(self.unmodelled("this pattern")),
        }
        Ok(())
    }

    pub(super) fn invocation(&mut self, syntax: &'static syn::Macro, want: &Type) -> Flow<Value> {
        let (frame, outer) = (self.scope.frame.clone(), self.b.span);
        if syntax.path.is_ident("cfg") {
            let holds = syntax.parse_body().is_ok_and(|it| self.is_configured(&it));
            return Ok(truth(Term::truth(holds)));
        }
        let whole = syntax.path.segments[0].ident.span().join(syntax.delimiter.span().close());
        if let Some(span) =
            whole.and_then(|it| frame.origin.locate(it)).filter(|_| !frame.home.is_standard())
        {
            self.b.span = self.shared.placed(frame.home.file, span);
        }
        // A variable that a message merely shows says nothing of its type.
        let tokens: Vec<_> = syntax.tokens.clone().into_iter().collect();
        let parts = tokens.split(|it| matches!(it, TokenTree::Punct(it) if it.as_char() == ','));
        for (number, part) in parts.enumerate().skip_while(
            |it| !matches!(it.1, [TokenTree::Literal(it)] if it.to_string().starts_with('"')),
        ) {
            if let [TokenTree::Ident(word)] = part {
                self.note_word(address(syntax) + number, word);
            }
        }
        self.depth += 1;
        let outcome = self.expansion(syntax).and_then(|it| self.statements(it, want));
        self.depth -= 1;
        self.b.span = outer;
        outcome
    }

    fn expansion(&mut self, syntax: &'static syn::Macro) -> Flow<&'static [Stmt]> {
        let name = || format!("`{}!`", shown(&syntax.path));
        if self.depth > MAX_DEPTH {
            return Err(self
                .b
                .unknown(format!("{} is nested past the limit of {MAX_DEPTH} macros", name())));
        }
        if let Some(known) = self.index.expansions.borrow().get(&address(syntax)) {
            return Ok(known);
        }
        let standard = || match self
            .index
            .standard_item(Space::Macro, &syntax.path.get_ident()?.to_string())?
        {
            Definition::Macro(rules) => Some(rules),
            _ => None,
        };
        let rules = self.index.find_macro(self.scope.frame.home, &syntax.path).or_else(standard);
        let rules = rules.ok_or_else(|| self.unmodelled(format!("the macro {}", name())))?;
        let (tokens, work) =
            rules.expand(&syntax.tokens, true).map_err(|why| self.b.unknown(why))?;
        self.b.charge(work)?;
        let parsed = syn::Block::parse_within
            .parse2(tokens)
            .map_err(|why| self.b.unknown(format!("{} expands to wrong code: {why}", name())))?;
        Ok(self.index.expansions.borrow_mut().entry(address(syntax)).or_insert(keep(parsed)))
    }
}
