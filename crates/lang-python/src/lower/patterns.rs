//! `match` statements.

use floatproof_lang::builder::{Flow, Frontend, Target, Term};
use floatproof_num::Comparison;
use ruff_python_ast::{self as ast, Pattern, Singleton};

use super::{Lowerer, Sink, Tag, Value, tag};

/// A case that is being tried. Its names are bound only once its whole pattern has matched.
struct Attempt<'c> {
    failed: Target,
    captures: Vec<(&'c str, Value)>,
}

impl<'c> Lowerer<'c> {
    pub(super) fn match_statement(
        &mut self,
        it: &'c ast::StmtMatch,
        yields: &mut Sink<'_, 'c>,
    ) -> Flow<()> {
        let subject = self.expression(&it.subject)?;
        let whole = self.scope(|this, done| {
            for case in &it.cases {
                this.scope(|this, failed| {
                    for (name, value) in this.captures(&case.pattern, &subject, failed)? {
                        this.store_name(name, value)?;
                    }
                    if let Some(guard) = &case.guard {
                        let holds = this.condition(guard)?;
                        this.demand(holds, failed)?;
                    }
                    this.statements(&case.body, yields)?;
                    Err(this.b.jump(done, Value::Unset))
                })?;
            }
            Ok(Value::Unset)
        });
        whole.map(drop)
    }

    fn demand(&mut self, holds: Term, failed: Target) -> Flow<()> {
        self.guard(holds, |this| this.b.jump(failed, Value::Unset))
    }

    /// The names that a pattern binds, sorted, so that alternatives agree in their order.
    fn captures(
        &mut self,
        pattern: &'c Pattern,
        subject: &Value,
        failed: Target,
    ) -> Flow<Vec<(&'c str, Value)>> {
        let mut attempt = Attempt { failed, captures: Vec::new() };
        self.pattern(pattern, subject, &mut attempt)?;
        attempt.captures.sort_by_key(|(name, _)| *name);
        Ok(attempt.captures)
    }

    fn pattern(
        &mut self,
        pattern: &'c Pattern,
        subject: &Value,
        attempt: &mut Attempt<'c>,
    ) -> Flow<()> {
        self.at(pattern).b.charge(1)?;
        let failed = attempt.failed;
        let (patterns, parts): (Vec<&Pattern>, _) = match pattern {
            Pattern::MatchValue(it) => {
                let value = self.expression(&it.value)?;
                let holds = self.holds(Comparison::Equal, subject, &value)?;
                return self.demand(holds, failed);
            }
            Pattern::MatchSingleton(it) => {
                let truth = tag::boolean(Term::truth(it.value == Singleton::True));
                let holds = self.identical(
                    subject,
                    &if it.value == Singleton::None { tag::none() } else { truth },
                )?;
                return self.demand(holds, failed);
            }
            Pattern::MatchAs(ast::PatternMatchAs { name, .. })
            | Pattern::MatchStar(ast::PatternMatchStar { name, .. }) => {
                attempt.captures.extend(name.as_deref().map(|name| (name, subject.clone())));
                let inner = pattern.as_match_as().and_then(|it| it.pattern.as_deref());
                return inner.map_or(Ok(()), |inner| self.pattern(inner, subject, attempt));
            }
            Pattern::MatchOr(it) => return self.alternatives(&it.patterns, subject, attempt),
            Pattern::MatchSequence(it) => (
                it.patterns.iter().collect(),
                self.split(subject, |this, subject| this.sequence_parts(it, subject, failed))?,
            ),
            Pattern::MatchClass(it) => {
                let patterns = it
                    .arguments
                    .patterns
                    .iter()
                    .chain(it.arguments.keywords.iter().map(|it| &it.pattern));
                (
                    patterns.collect(),
                    self.split(subject, |this, subject| this.class_parts(it, subject, failed))?,
                )
            }
            Pattern::MatchMapping(_) => return Err(self.unmodelled("a mapping pattern")),
        };
        patterns
            .into_iter()
            .zip(parts.parts())
            .try_for_each(|(pattern, part)| self.pattern(pattern, part, attempt))
    }

    fn alternatives(
        &mut self,
        patterns: &'c [Pattern],
        subject: &Value,
        attempt: &mut Attempt<'c>,
    ) -> Flow<()> {
        let (mut names, failed) = (Vec::new(), attempt.failed);
        let values = self.scope(|this, matched| {
            for pattern in patterns {
                this.scope(|this, next| {
                    let values: Vec<_>;
                    (names, values) = this.captures(pattern, subject, next)?.into_iter().unzip();
                    Err(this.b.jump(matched, tag::tuple(values)))
                })?;
            }
            Err(this.b.jump(failed, Value::Unset))
        })?;
        attempt.captures.extend(names.into_iter().zip(values.parts().iter().cloned()));
        Ok(())
    }

    /// A tuple of what each part of the pattern is to match.
    fn sequence_parts(
        &mut self,
        it: &'c ast::PatternMatchSequence,
        subject: &Value,
        failed: Target,
    ) -> Flow<Value> {
        let Some(contents) = self.as_sequence(subject) else {
            let is_other = tag::is_none(subject)
                || tag::is_string(subject)
                || subject.term().is_some()
                || self.class_of(subject).is_some();
            return Err(if is_other {
                self.b.jump(failed, Value::Unset)
            } else {
                self.unmodelled_on("matching", subject)
            });
        };
        let star = it.patterns.iter().position(Pattern::is_match_star);
        self.split(&contents, |this, contents| {
            this.spread(contents.parts(), it.patterns.len(), star)
                .ok_or_else(|| this.b.jump(failed, Value::Unset))
        })
    }

    fn class_parts(
        &mut self,
        it: &'c ast::PatternMatchClass,
        subject: &Value,
        failed: Target,
    ) -> Flow<Value> {
        let class = self.expression(&it.cls)?;
        let is_instance = self.is_instance(subject, &class)?;
        self.demand(Term::truth(is_instance), failed)?;
        let mut parts = match (&class, it.arguments.patterns.len()) {
            (_, 0) => Vec::new(),
            (Value::Atom(Tag::Native(path)), 1)
                if subject.tag().and_then(Tag::builtin_type) == Some(path) =>
            {
                vec![subject.clone()]
            }
            (_, count) => {
                let names = self.attribute(&class, "__match_args__")?;
                let names = names.parts().get(..count).ok_or_else(|| self.raise("TypeError"))?;
                names
                    .iter()
                    .map(|name| {
                        self.matched_attribute(subject, tag::as_str(name).unwrap_or(""), failed)
                    })
                    .collect::<Flow<_>>()?
            }
        };
        for keyword in &it.arguments.keywords {
            parts.push(self.matched_attribute(subject, &keyword.attr, failed)?);
        }
        Ok(tag::tuple(parts))
    }

    /// A missing attribute is no match.
    fn matched_attribute(&mut self, subject: &Value, name: &str, failed: Target) -> Flow<Value> {
        let has = self.call_with(&tag::native("hasattr"), [subject.clone(), tag::string(name)])?;
        let has = self.truth(&has)?;
        self.demand(has, failed)?;
        self.attribute(subject, name)
    }
}
