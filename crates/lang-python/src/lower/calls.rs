//! Calls of anything.

use floatproof_lang::builder::{Flow, Frontend};
use ruff_python_ast as ast;

use super::guesses::Guess;
use super::{Arguments, Hook, Lowerer, Tag, Value, numbers, numpy, tag};

impl<'c> Lowerer<'c> {
    pub(super) fn call_expression(&mut self, call: &'c ast::ExprCall) -> Flow<Value> {
        let callee = self.expression(&call.func)?;
        self.call_from(&callee, call)
    }

    pub(super) fn call_from(&mut self, callee: &Value, call: &'c ast::ExprCall) -> Flow<Value> {
        let positional = self.display(&call.arguments.args)?;
        let mut keywords: Vec<(std::rc::Rc<str>, Value)> = Vec::new();
        for keyword in &call.arguments.keywords {
            let value = self.expression(&keyword.value)?;
            let Some(name) = &keyword.arg else {
                for (key, value) in self.entries(&value)? {
                    match key {
                        Value::Atom(Tag::Str(name)) => keywords.push((name, value)),
                        _ => return Err(self.raise("TypeError")),
                    }
                }
                continue;
            };
            keywords.push((name.as_str().into(), value));
        }
        if (1..keywords.len())
            .any(|at| keywords[..at].iter().any(|(name, _)| *name == keywords[at].0))
        {
            return Err(self.at(call).raise("TypeError"));
        }
        self.at(call).split(&positional, |this, positional| {
            this.call_value(
                callee,
                Arguments { positional: positional.parts().to_vec(), keywords: keywords.clone() },
            )
        })
    }

    pub(super) fn call_with(
        &mut self,
        callee: &Value,
        arguments: impl IntoIterator<Item = Value>,
    ) -> Flow<Value> {
        self.call_value(callee, Arguments::new(arguments))
    }

    pub(super) fn call_value(&mut self, callee: &Value, arguments: Arguments) -> Flow<Value> {
        self.b.charge(1)?;
        if let Some(code) = self.code_of(callee) {
            return self.call_function(&code, callee, arguments);
        }
        match callee {
            Value::Choice(_) => {
                self.split(callee, |this, callee| this.call_value(callee, arguments.clone()))
            }
            Value::Record(Tag::Bound, parts) => {
                self.call_value(&parts[0], arguments.after(&parts[1..]))
            }
            Value::Atom(Tag::Class(class)) => self.instantiate(class.index, arguments),
            Value::Atom(Tag::Native(path)) => self.call_native(path, arguments),
            Value::Record(Tag::Generic, parts) => self.call_value(&parts[0], arguments),
            Value::Record(Tag::Made(_), _) => self.call_made(callee, arguments),
            Value::Record(tag @ Tag::Method(_), receiver)
                if matches!(receiver[0], Value::Choice(_)) =>
            {
                self.split(&receiver[0], |this, it| {
                    this.call_value(&Value::record(tag.clone(), [it.clone()]), arguments.clone())
                })
            }
            Value::Record(Tag::Method(name), receiver) => {
                self.split_arguments(&arguments, &mut |this, arguments| {
                    let result = this.native_method(&receiver[0], name, arguments)?;
                    result.ok_or_else(|| {
                        this.unmodelled_on(
                            &format!("this use of the method `{name}` of"),
                            &receiver[0],
                        )
                    })
                })
            }
            _ if tag::is_number(callee) => Err(self.misuse(callee, Guess::Other("is called"))),
            _ if tag::is_none(callee) || tag::is_string(callee) => Err(self.raise("TypeError")),
            _ => match self.class_attribute(callee, "__call__") {
                Some(function) => {
                    let method = self.bound(&function, callee)?;
                    self.call_value(&method, arguments)
                }
                None => Err(self.unmodelled_on("a call of", callee)),
            },
        }
    }

    /// Lowers `each` for each combination of the alternatives of the arguments.
    pub(super) fn split_arguments(
        &mut self,
        arguments: &Arguments,
        each: &mut dyn FnMut(&mut Self, &Arguments) -> Flow<Value>,
    ) -> Flow<Value> {
        let all =
            arguments.positional.iter().chain(arguments.keywords.iter().map(|(_, value)| value));
        if !all.clone().any(|value| matches!(value, Value::Choice(_))) {
            return each(self, arguments);
        }
        self.split_all(&all.cloned().collect::<Vec<_>>(), &mut |this, values| {
            let (positional, rest) = values.split_at(arguments.positional.len());
            let names = arguments.keywords.iter().map(|(name, _)| name.clone());
            each(
                this,
                &Arguments {
                    positional: positional.to_vec(),
                    keywords: names.zip(rest.iter().cloned()).collect(),
                },
            )
        })
    }

    fn native_method(&mut self, receiver: &Value, name: &str, arguments: &Arguments) -> Hook {
        let result = match receiver {
            Value::Reference(Tag::List, cell) => self.list_method(*cell, name, arguments)?,
            Value::Reference(Tag::Dict | Tag::Set, _) => {
                self.mapping_method(receiver, name, arguments)?
            }
            Value::Atom(Tag::Str(text)) => self.string_method(text, name, arguments)?,
            Value::Record(Tag::Named(_), _)
                if name == "_replace" && arguments.positional.is_empty() =>
            {
                Some(self.replaced(receiver, arguments)?)
            }
            Value::Record(Tag::Made(_), _) => self.made_method(receiver, name, arguments)?,
            _ => match numpy::call_method(self, receiver, name, arguments)? {
                None => numbers::call_method(self, receiver, name, arguments)?,
                result => result,
            },
        };
        let kind = match receiver.tag() {
            _ if result.is_some() => return Ok(result),
            Some(Tag::Named(_)) => "tuple",
            tag => tag.and_then(Tag::builtin_type).unwrap_or_default(),
        };
        self.call_library(
            &format!("{kind}.{name}"),
            &arguments.clone().after(std::slice::from_ref(receiver)),
        )
    }

    /// Calls the function of `library.py` that stands for a path, if there is one.
    pub(super) fn call_library(&mut self, path: &str, arguments: &Arguments) -> Hook {
        let function = self.library_function(path)?;
        function.map(|function| self.call_value(&function, arguments.clone())).transpose()
    }

    pub(super) fn library_function(&mut self, path: &str) -> Hook {
        let prefix = if path.contains('.') { "" } else { "builtins_" };
        self.global(&self.workspace.library(), &format!("{prefix}{}", path.replace('.', "_")))
    }

    /// Calls a special method, if the value is of a class that defines it.
    pub(super) fn special(
        &mut self,
        value: &Value,
        name: &str,
        arguments: impl IntoIterator<Item = Value>,
    ) -> Hook {
        let Some(function) = self.class_attribute(value, name) else { return Ok(None) };
        let method = self.bound(&function, value)?;
        self.call_with(&method, arguments).map(Some)
    }
}
