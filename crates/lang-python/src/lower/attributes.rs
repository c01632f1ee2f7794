//! Reading and assigning attributes.

use floatproof_lang::builder::{Cell, Flow, Frontend, Left};

use super::classes::{field, with_field};
use super::functions::Syntax;
use super::guesses::Guess;
use super::names::is_listed;
use super::{Arguments, Hook, Lowerer, Tag, Value, exceptions, natives, numbers, numpy, tag};

/// The public attributes of each builtin type, in any version, and some special ones.
const ATTRIBUTES: [(&str, &str); 7] = [
    ("types.NoneType", ""),
    ("float", "as_integer_ratio conjugate from_number fromhex hex imag is_integer real"),
    ("int", INT),
    ("bool", INT),
    ("tuple", "__getitem__ __iter__ __len__ count index"),
    (
        "list",
        "__delitem__ __getitem__ __iter__ __len__ append clear copy count extend index insert pop remove reverse sort",
    ),
    (
        "dict",
        "__delitem__ __getitem__ __iter__ __len__ clear copy fromkeys get items keys pop popitem setdefault update values",
    ),
];
const INT: &str = "as_integer_ratio bit_count bit_length conjugate denominator from_bytes imag \
    is_integer numerator real to_bytes";
/// The special attributes that no builtin type has unless they are listed above.
const PROBED: &str = "__array__ __call__ __delitem__ __getitem__ __iter__ __len__";
const OF_ARRAYS: &str = "T all any astype clip copy dot dtype flatten max mean min ndim ravel reshape shape size std sum var";
/// The attributes of a function that have no bearing on a call.
const LABELS: &str =
    "__annotations__ __doc__ __module__ __name__ __qualname__ __signature__ __wrapped__";

impl Lowerer<'_> {
    pub(super) fn attribute(&mut self, value: &Value, name: &str) -> Flow<Value> {
        self.split(value, |this, value| match value {
            _ if name == "__class__" => this.type_of(value),
            _ if this.class_of(value).is_some() => this.instance_attribute(value, name),
            Value::Atom(Tag::Native(path))
                if name == "__name__" && natives::is_builtin_type(path) =>
            {
                Ok(tag::string(path.rsplit('.').next().unwrap_or_default()))
            }
            Value::Atom(Tag::Native(path))
                if name == "__init__" && exceptions::named(path).is_some() =>
            {
                Ok(tag::native("exception.init"))
            }
            Value::Atom(Tag::Native(path)) => {
                let is_probe = this.globals.is_importing() || this.context.frame.base.is_none();
                let is_tried = is_probe && this.may_catch("AttributeError")?;
                this.native_member(path, name, "AttributeError", is_tried)
            }
            Value::Atom(Tag::Module(module)) => this.module_member(*module, name, "AttributeError"),
            Value::Atom(Tag::Class(class)) => this.attribute_of_class(class.index, name),
            Value::Record(Tag::Super, parts) => this.super_attribute(&parts[0], &parts[1], name),
            Value::Record(Tag::Function(_), _) if name == "__name__" => Ok(Value::Atom(Tag::Text)),
            Value::Record(Tag::Function(_), _)
                if name == "__doc__"
                    && this.globals.is_importing()
                    && this.is_documented(value) =>
            {
                this.trust("Python keeps docstrings, as it does without `-OO`.");
                Ok(Value::Atom(Tag::Text))
            }
            Value::Record(Tag::Range | Tag::Slice, parts) => {
                let at = ["start", "stop", "step"].iter().position(|it| *it == name);
                at.map(|at| parts[at].clone()).ok_or_else(|| this.no_attribute(value, name))
            }
            Value::Record(Tag::Made(_), _) => this.made_attribute(value, name),
            _ => this.native_attribute(value, name),
        })
    }

    fn is_documented(&mut self, function: &Value) -> bool {
        let Some(Syntax::Def(def)) = self.code_of(function).map(|code| code.syntax) else {
            return false;
        };
        let first = def.body.first().and_then(|it| it.as_expr_stmt());
        first.is_some_and(|it| it.value.is_string_literal_expr())
    }

    fn native_attribute(&mut self, value: &Value, name: &str) -> Flow<Value> {
        if let Some(attribute) = numpy::attribute(self, value, name)? {
            return Ok(attribute);
        }
        if let Some(attribute) = numbers::attribute(self, value, name)? {
            return Ok(attribute);
        }
        let kind = value.tag().and_then(Tag::builtin_type);
        match ATTRIBUTES.iter().find(|(other, _)| Some(*other) == kind) {
            Some((_, names)) if is_listed(names, name) && value.term().is_none() => {
                Ok(tag::method(value, name))
            }
            Some((_, names))
                if !is_listed(names, name)
                    && (!name.starts_with("__") || is_listed(PROBED, name)) =>
            {
                if !self.may_catch("AttributeError")? {
                    self.hint(value, guess_from(name));
                }
                Err(self.raise("AttributeError"))
            }
            None if matches!(kind, Some("str" | "set")) && !self.may_catch("AttributeError")? => {
                Ok(tag::method(value, name))
            }
            _ => Err(self.no_attribute(value, name)),
        }
    }

    pub(super) fn no_attribute(&mut self, value: &Value, name: &str) -> Left {
        self.unmodelled_on(&format!("the attribute `{name}` of"), value)
    }

    /// An attribute that a class or one of its bases has, but for the first few of its lineage.
    fn shared_attribute(&mut self, class: usize, skipped: usize, name: &str) -> Hook {
        let Some(value) = self.inherited(class, skipped, name) else { return Ok(None) };
        let is_changed = |&base: &usize| self.classes[base].source.outline.changed.contains(name);
        if !self.globals.is_importing() && self.classes[class].lineage.iter().any(is_changed) {
            return Err(
                self.unknown(format!("the class attribute `{name}` is changed by a function"))
            );
        }
        self.or_else(value, |_| Ok(Value::Unset)).map(Some)
    }

    fn instance_attribute(&mut self, instance: &Value, name: &str) -> Flow<Value> {
        let class = self.class_of(instance).expect("an instance").identity.index;
        let is_property = |it: &Value| matches!(tag::as_made(it), Some(("property", _)));
        let own = match instance {
            _ if self.inherited(class, 0, name).is_some_and(|it| is_property(&it)) => Value::Unset,
            Value::Reference(_, cell) => self
                .split(&self.b.load(*cell), |_, it| Ok(field(it, name).unwrap_or(Value::Unset)))?,
            _ => self.fixed_attribute(instance, name).unwrap_or(Value::Unset),
        };
        self.or_else(own, |this| match this.shared_attribute(class, 0, name)? {
            Some(shared)
                if is_property(&shared) && this.inherited(class, 0, "__getattr__").is_some() =>
            {
                Err(this.unmodelled("a property beside `__getattr__`"))
            }
            Some(shared)
                if matches!(tag::as_made(&shared), Some(("functools.cached_property", _))) =>
            {
                let value = this.call_with(&shared.parts()[0], [instance.clone()])?;
                this.store_field(instance, name, &value).map(|()| value)
            }
            Some(shared) => this.bound(&shared, instance),
            None => this.missing_attribute(instance, name),
        })
    }

    fn missing_attribute(&mut self, instance: &Value, name: &str) -> Flow<Value> {
        let is_plain = matches!(instance, Value::Reference(..))
            && self.class_of(instance).is_some_and(|it| !it.is_exception());
        match instance {
            Value::Record(..) if is_listed("_asdict _replace count index", name) => {
                Ok(tag::method(instance, name))
            }
            _ if !is_plain || name.starts_with("__") && !is_listed(PROBED, name) => {
                Err(self.no_attribute(instance, name))
            }
            _ => self
                .special(instance, "__getattr__", [tag::string(name)])?
                .ok_or_else(|| self.raise("AttributeError")),
        }
    }

    /// What an attribute of a class is when it is read through an instance, or through a class.
    pub(super) fn bound(&mut self, attribute: &Value, receiver: &Value) -> Flow<Value> {
        let is_class = matches!(receiver, Value::Atom(Tag::Class(_)));
        let bind =
            |function: &Value, first| Ok(Value::record(Tag::Bound, [function.clone(), first]));
        match tag::as_made(attribute) {
            Some(("staticmethod", _)) => Ok(attribute.parts()[0].clone()),
            Some(("classmethod", _)) => bind(
                &attribute.parts()[0],
                if is_class { receiver.clone() } else { self.type_of(receiver)? },
            ),
            _ if is_class => Ok(attribute.clone()),
            Some(("property", _)) => self.call_with(&attribute.parts()[0], [receiver.clone()]),
            Some(("functools.cache" | "dataclasses.__init__", _)) => {
                bind(attribute, receiver.clone())
            }
            Some(_) => Err(self.unmodelled_on("a class attribute that is", attribute)),
            None if self.code_of(attribute).is_some() => bind(attribute, receiver.clone()),
            None => Ok(attribute.clone()),
        }
    }

    fn attribute_of_class(&mut self, class: usize, name: &str) -> Flow<Value> {
        let value = self.classes[class].value();
        match (self.shared_attribute(class, 0, name)?, name) {
            (_, "__name__") => Ok(tag::string(self.classes[class].short_name())),
            (Some(attribute), _) => self.bound(&attribute, &value),
            (None, _) => Err(self.no_attribute(&value, name)),
        }
    }

    fn super_attribute(&mut self, after: &Value, receiver: &Value, name: &str) -> Flow<Value> {
        let receiver = &self.only(receiver)?;
        let class = match receiver {
            Value::Atom(Tag::Class(class)) => Some(&self.classes[class.index]),
            _ => self.class_of(receiver),
        };
        let position = class.and_then(|it| {
            it.lineage.iter().position(|&base| self.classes[base].value().tag() == after.tag())
        });
        let Some((class, position)) = class.zip(position) else {
            return Err(self.unmodelled("this use of `super`"));
        };
        let (index, is_exception) = (class.identity.index, class.is_exception());
        let path = match (self.shared_attribute(index, position + 1, name)?, name) {
            (Some(attribute), _) => return self.bound(&attribute, receiver),
            (None, "__init__") if is_exception => "exception.init",
            (None, "__init__") => "object.init",
            (None, "__setattr__") => "object.__setattr__",
            (None, _) => return Err(self.no_attribute(receiver, name)),
        };
        Ok(Value::record(Tag::Bound, [tag::native(path), receiver.clone()]))
    }

    pub(super) fn store_attribute(
        &mut self,
        object: &Value,
        name: &str,
        value: &Value,
    ) -> Flow<()> {
        self.split_do(object, |this, object| match object {
            Value::Reference(Tag::Instance(class), _) => {
                if this.classes[class.index].is_frozen {
                    return Err(this.raise("FrozenInstanceError"));
                }
                if this.classes[class.index]
                    .lineage
                    .iter()
                    .any(|&base| this.classes[base].is_frozen)
                {
                    return Err(
                        this.unmodelled("assigning within a subclass of a frozen dataclass")
                    );
                }
                match this.special(object, "__setattr__", [tag::string(name), value.clone()])? {
                    Some(_) => Ok(()),
                    None => this.store_plainly(object, name, value),
                }
            }
            Value::Record(Tag::Named(class), _) if this.classes[class.index].lineage.len() == 1 => {
                Err(this.raise("AttributeError"))
            }
            Value::Atom(Tag::Class(class))
                if !this.classes[class.index].is_enum()
                    && (!name.starts_with("__") || is_listed(LABELS, name)) =>
            {
                let value = this.only(value)?;
                this.set_class_attribute(class.index, name, value);
                Ok(())
            }
            // A docstring is read back as a string.
            _ if name == "__doc__" && !tag::is_string(value) && this.is_documented(object) => {
                Err(this.unmodelled("replacing a docstring with what is no string"))
            }
            // Reading it back is unknown.
            Value::Record(Tag::Function(_), _)
                if !name.starts_with("__") || is_listed(LABELS, name) =>
            {
                Ok(())
            }
            _ => Err(this.unmodelled_on(&format!("assigning to `{name}` of"), object)),
        })
    }

    /// What `object.__setattr__` does.
    pub(super) fn store_plainly(
        &mut self,
        instance: &Value,
        name: &str,
        value: &Value,
    ) -> Flow<()> {
        let shared = self.class_attribute(instance, name);
        match shared.as_ref().and_then(tag::as_made) {
            Some(("property", Arguments { positional, .. })) => match positional
                .get(1)
                .filter(|it| !tag::is_none(it))
            {
                Some(setter) => self.call_with(setter, [instance.clone(), value.clone()]).map(drop),
                None => Err(self.raise("AttributeError")),
            },
            _ if name.starts_with("__") || matches!(shared, Some(Value::Atom(Tag::Opaque(_)))) => {
                Err(self.no_attribute(instance, name))
            }
            _ if !self.has_room(instance, name)? => Err(self.raise("AttributeError")),
            _ => self.store_field(instance, name, value),
        }
    }

    /// Whether `__slots__` allows an attribute.
    fn has_room(&mut self, instance: &Value, name: &str) -> Flow<bool> {
        let Some(class) = self.class_of(instance).filter(|it| !it.is_exception()) else {
            return Ok(true);
        };
        for base in class.lineage.clone() {
            let Some(slots) = self.own_attribute(base, "__slots__") else { return Ok(true) };
            let slots = if tag::is_string(&slots) { vec![slots] } else { self.items(&slots)? };
            let is_room = |slot: &str| {
                slot == name || slot == "__dict__" || slot.starts_with("__") && name.ends_with(slot)
            };
            if slots.iter().filter_map(tag::as_str).any(is_room) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn store_field(&mut self, instance: &Value, name: &str, value: &Value) -> Flow<()> {
        let &Value::Reference(Tag::Instance(_), cell) = instance else {
            return Err(self.no_attribute(instance, name));
        };
        self.rewrite(cell, |contents| with_field(contents, name, value.clone()))
    }

    fn rewrite(&mut self, cell: Cell, change: impl Fn(&Value) -> Value) -> Flow<()> {
        let contents = self.split(&self.b.load(cell), |this, contents| {
            this.b.charge(contents.parts().len() / 2).map(|()| change(contents))
        })?;
        self.b.store(cell, contents);
        Ok(())
    }
}

/// What a parameter may be, if code reads this attribute of it.
fn guess_from(attribute: &str) -> Guess {
    match attribute {
        _ if is_listed(OF_ARRAYS, attribute) => Guess::Array,
        _ if is_listed("append count extend index insert pop reverse sort", attribute) => {
            Guess::List(1)
        }
        _ if is_listed("casefold endswith lower startswith strip upper", attribute) => {
            Guess::Options(Vec::new())
        }
        _ if is_listed(INT, attribute) => Guess::Int,
        _ => Guess::Other("is an object"),
    }
}
