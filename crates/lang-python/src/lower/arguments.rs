//! The arguments of a call, and how they meet the signature of a native function.

use std::rc::Rc;

use floatproof_lang::builder::Flow;

use super::{Lowerer, Value};

#[derive(Clone, Debug, Default)]
pub(crate) struct Arguments {
    pub positional: Vec<Value>,
    pub keywords: Vec<(Rc<str>, Value)>,
}

impl Arguments {
    pub fn new(positional: impl IntoIterator<Item = Value>) -> Self {
        Self { positional: positional.into_iter().collect(), keywords: Vec::new() }
    }

    /// With these before the positional ones.
    pub fn after(mut self, first: &[Value]) -> Self {
        self.positional.splice(0..0, first.iter().cloned());
        self
    }

    pub fn keyword(&self, name: &str) -> Option<&Value> {
        self.keywords.iter().find(|(other, _)| **other == *name).map(|(_, value)| value)
    }

    /// The value of each parameter. An empty name is positional only, and `*name` keyword only.
    ///
    /// A call that does not fit is unknown, as a signature may leave out what is not modelled.
    pub fn bind<const R: usize, const O: usize>(
        &self,
        lower: &mut Lowerer<'_>,
        required: [&str; R],
        optional: [&str; O],
    ) -> Flow<([Value; R], [Option<Value>; O])> {
        let names = || required.iter().chain(&optional);
        let room = names().take_while(|name| !name.starts_with('*')).count();
        if self.positional.len() > room {
            return Err(lower.unknown("a call with this many arguments is not modelled"));
        }
        let mut values: Vec<_> = self.positional.iter().cloned().map(Some).collect();
        values.resize(R + O, None);
        for (keyword, value) in &self.keywords {
            match names().position(|name| !name.is_empty() && name.trim_matches('*') == &**keyword)
            {
                Some(at) if values[at].is_none() => values[at] = Some(value.clone()),
                _ => return Err(lower.unknown(format!("the argument `{keyword}` is not modelled"))),
            }
        }
        if values[..R].iter().any(Option::is_none) {
            return Err(lower.unknown("a call with so few arguments is not modelled"));
        }
        let required = std::array::from_fn(|at| values[at].take().unwrap_or(Value::Unset));
        Ok((required, std::array::from_fn(|at| values[R + at].take())))
    }
}
