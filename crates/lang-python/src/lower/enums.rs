//! Enumerations.

use std::rc::Rc;

use floatproof_lang::builder::{Flow, Frontend};
use floatproof_num::Comparison;

use super::names::is_listed;
use super::tag::Identity;
use super::{Arguments, Lowerer, Tag, Value, tag};

/// The bases that make a member act as its value, each with the type of that value.
const MIXED: [(&str, &str); 5] = [
    ("enum.IntEnum", "int"),
    ("enum.StrEnum", "str"),
    ("int", "int"),
    ("float", "float"),
    ("str", "str"),
];
const UNMODELLED: &str = "__init__ _generate_next_value_ _ignore_ _missing_";

pub(super) fn is_base(path: &str) -> bool {
    is_listed("enum.Enum enum.IntEnum enum.StrEnum", path)
}

/// Whether a native type may be a base of an enumeration.
pub(super) fn may_mix(path: &str) -> bool {
    is_base(path) || MIXED.iter().any(|(base, _)| *base == path)
}

impl Lowerer<'_> {
    fn mixed_type(&self, class: usize) -> Option<&'static str> {
        MIXED.iter().find(|(base, _)| self.classes[class].has_base(base)).map(|(_, kind)| *kind)
    }

    /// Turns the attributes of a new class into its members.
    pub(super) fn define_members(&mut self, class: usize) -> Flow<()> {
        if let Some(name) =
            UNMODELLED.split(' ').find(|name| self.inherited(class, 0, name).is_some())
        {
            return Err(self.unmodelled(format_args!("an enumeration with `{name}`")));
        }
        let Value::Record(Tag::Fields(shape), values) = self.b.load(self.classes[class].namespace)
        else {
            return Ok(());
        };
        for (name, value) in shape.fields.iter().zip(values.iter()) {
            let is_auto = matches!(tag::as_made(value), Some(("enum.auto", _)));
            let is_method =
                matches!(value.tag(), Some(Tag::Function(_) | Tag::Made(_))) && !is_auto;
            if is_method || name.starts_with('_') && (name.ends_with('_') || name.contains("__")) {
                continue;
            }
            let value = if is_auto { self.automatic(class, name)? } else { value.clone() };
            let member = self.member_for(class, name, value)?;
            self.set_class_attribute(class, name, member);
        }
        Ok(())
    }

    fn automatic(&mut self, class: usize, name: &str) -> Flow<Value> {
        if self.classes[class].has_base("enum.StrEnum") && name.is_ascii() {
            return Ok(tag::string(&name.to_ascii_lowercase()));
        }
        // Versions differ unless the values so far count up from one.
        let members = &self.classes[class].members;
        let counts = members
            .iter()
            .zip(1..)
            .all(|((_, value), count)| self.known_integer(value) == Some(count));
        let next = members.len() as i64 + 1;
        if counts {
            Ok(self.integer(next))
        } else {
            Err(self.unmodelled("`auto` after other values"))
        }
    }

    /// A new member, unless one has that value already.
    fn member_for(&mut self, class: usize, name: &str, value: Value) -> Flow<Value> {
        let kind = value.tag().and_then(Tag::builtin_type);
        if !matches!(value, Value::Atom(_) | Value::Scalar(..) | Value::Record(Tag::Tuple, _))
            || kind.is_none()
            || self.mixed_type(class).is_some_and(|mixed| Some(mixed) != kind)
        {
            return Err(self.unmodelled_on("a member that is", &value));
        }
        for (member, other) in self.classes[class].members.clone() {
            let is_alias = self.compare(Comparison::Equal, &other, &value)?;
            if self.flag(Some(&is_alias), false)? {
                return Ok(member);
            }
        }
        let name = format!("{}.{name}", self.classes[class].identity.name);
        let member = Value::Atom(Tag::Member(Rc::new(Identity { index: class, name })));
        self.classes[class].members.push((member.clone(), value));
        Ok(member)
    }

    pub(super) fn value_of_member(&self, member: &Value) -> Option<Value> {
        let mut members = self.class_of(member)?.members.iter();
        members.find(|(other, _)| other.tag() == member.tag()).map(|(_, value)| value.clone())
    }

    /// The builtin value that an instance acts as, where its class says nothing else.
    pub(super) fn unwrapped(&self, value: &Value) -> Value {
        match value {
            Value::Record(Tag::Named(_), items) => Value::Record(Tag::Tuple, items.clone()),
            Value::Atom(Tag::Member(member)) if self.mixed_type(member.index).is_some() => {
                self.value_of_member(value).unwrap_or_else(|| value.clone())
            }
            _ => value.clone(),
        }
    }

    /// `Class(value)`.
    pub(super) fn member_valued(&mut self, class: usize, arguments: &Arguments) -> Flow<Value> {
        let ([wanted], []) = arguments.bind(self, ["value"], [])?;
        self.scope(|this, found| {
            for (member, value) in this.classes[class].members.clone() {
                let either = [
                    this.identical(&wanted, &member)?,
                    this.holds(Comparison::Equal, &value, &wanted)?,
                ];
                let is_it = this.b.or(&either);
                this.when(is_it, |this| Err(this.b.jump(found, member.clone())))?;
            }
            Err(this.raise("ValueError"))
        })
    }

    /// `Class[name]`.
    pub(super) fn member_named(&mut self, class: usize, name: &Value) -> Flow<Value> {
        let name =
            tag::as_str(name).ok_or_else(|| self.unmodelled_on("a member's name that is", name))?;
        let member =
            self.own_attribute(class, name).filter(|it| matches!(it, Value::Atom(Tag::Member(_))));
        member.ok_or_else(|| self.raise("KeyError"))
    }
}
