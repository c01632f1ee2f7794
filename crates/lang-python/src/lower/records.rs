//! Dataclasses and named tuples.

use std::rc::Rc;

use floatproof_lang::builder::Flow;
use ruff_python_ast::Expr;

use super::functions::Signature;
use super::names::chain;
use super::workspace::Source;
use super::{Arguments, Lowerer, Tag, Value, tag};

#[derive(Clone)]
pub(super) struct Field<'c> {
    pub name: Rc<str>,
    pub annotation: Option<(Rc<Source<'c>>, &'c Expr)>,
    /// Unset if it has none.
    pub default: Value,
    pub factory: Option<Value>,
    /// Whether the constructor takes it.
    pub is_given: bool,
    is_compared: bool,
    is_keyword: bool,
}

impl Field<'_> {
    fn new(name: &str, default: Value) -> Self {
        Self {
            name: name.into(),
            annotation: None,
            default,
            factory: None,
            is_given: true,
            is_compared: true,
            is_keyword: false,
        }
    }
}

/// The last name before any subscript, such as `ClassVar` in `typing.ClassVar[int]`.
fn head(annotation: &Expr) -> &str {
    let text = annotation
        .as_string_literal_expr()
        .and_then(|it| it.value.to_str().split('[').next()?.rsplit('.').next());
    text.or_else(|| {
        chain(annotation).map(|(root, attributes)| attributes.last().copied().unwrap_or(root))
    })
    .unwrap_or("")
}

impl<'c> Lowerer<'c> {
    /// The fields that the body of a class declares.
    fn declared_fields(&mut self, class: usize, mut is_keyword: bool) -> Flow<Vec<Field<'c>>> {
        let mut fields = Vec::new();
        for (name, annotation) in self.classes[class].annotations.clone() {
            match head(annotation) {
                "ClassVar" => continue,
                "KW_ONLY" => {
                    is_keyword = true;
                    continue;
                }
                other if other == "InitVar" || name.starts_with("__") => {
                    return Err(self.unmodelled(format_args!("the field `{name}`")));
                }
                _ => {}
            }
            let default = self.inherited(class, 0, name).unwrap_or(Value::Unset);
            let annotation = Some((self.classes[class].source.clone(), annotation));
            let mut field = Field { annotation, is_keyword, ..Field::new(name, default.clone()) };
            if let Some(("dataclasses.field", options)) = tag::as_made(&default) {
                field.default = options.keyword("default").cloned().unwrap_or(Value::Unset);
                field.factory = options.keyword("default_factory").cloned();
                field.is_given = self.flag(options.keyword("init"), true)?;
                field.is_compared = self.flag(options.keyword("compare"), true)?;
                field.is_keyword = self.flag(options.keyword("kw_only"), is_keyword)?;
                self.set_class_attribute(class, name, field.default.clone());
            }
            fields.push(field);
        }
        Ok(fields)
    }

    /// What the decorator `dataclass` does.
    pub(super) fn define_dataclass(&mut self, class: &Value, options: &Arguments) -> Flow<Value> {
        let (Value::Atom(Tag::Class(identity)), true) = (class, self.globals.is_importing()) else {
            return Err(self.unmodelled("this use of `dataclass`"));
        };
        let index = identity.index;
        let mut flag = |name, default| self.flag(options.keyword(name), default);
        let [init, eq, order, frozen] =
            [flag("init", true)?, flag("eq", true)?, flag("order", false)?, flag("frozen", false)?];
        let [slots, is_keyword] = [flag("slots", false)?, flag("kw_only", false)?];
        let bases = self.classes[index].lineage[1..]
            .iter()
            .rev()
            .filter_map(|&base| self.classes[base].fields.as_deref());
        let inherited: Vec<_> = bases.flatten().cloned().collect();
        let mut fields: Vec<Field<'c>> = Vec::new();
        for field in inherited.into_iter().chain(self.declared_fields(index, is_keyword)?) {
            match fields.iter_mut().find(|other| other.name == field.name) {
                Some(other) => *other = field,
                None => fields.push(field),
            }
        }
        let names = |test: fn(&&Field<'c>) -> bool| {
            tag::tuple(fields.iter().filter(test).map(|it| tag::string(&it.name)))
        };
        let mut attributes = vec![("__match_args__", names(|it| it.is_given && !it.is_keyword))];
        attributes.extend([(
            "__dataclass_fields__",
            tag::opaque("`__dataclass_fields__` is not modelled"),
        )]);
        attributes.extend(slots.then(|| ("__slots__", names(|_| true))));
        attributes.extend(init.then(|| {
            ("__init__", tag::made("dataclasses.__init__", &Arguments::new([class.clone()])))
        }));
        let operators = [(eq, "eq"), (order, "lt"), (order, "le"), (order, "gt"), (order, "ge")];
        let compared = names(|it| it.is_compared);
        let mut methods = Vec::new();
        for (_, name) in operators.into_iter().filter(|(is_wanted, _)| *is_wanted) {
            let operands = [tag::native(&format!("operator.{name}")), compared.clone()];
            methods.push((
                format!("__{name}__"),
                self.call_with(&tag::native("dataclasses._comparison"), operands)?,
            ));
        }
        for (name, value) in attributes
            .into_iter()
            .chain(methods.iter().map(|(name, value)| (&**name, value.clone())))
        {
            if self.own_attribute(index, name).is_none() {
                self.set_class_attribute(index, name, value);
            }
        }
        (self.classes[index].fields, self.classes[index].is_frozen) = (Some(fields.into()), frozen);
        self.derive_inequality(index).map(|()| class.clone())
    }

    /// The value of each field, from the arguments of a constructor. It is unset if it has none.
    fn field_values(&mut self, fields: &[Field<'c>], arguments: Arguments) -> Flow<Vec<Value>> {
        const FROM_FACTORY: Value = Value::Atom(Tag::Mark(0));
        let default = |field: &Field<'c>| {
            field.factory.as_ref().map_or(field.default.clone(), |_| FROM_FACTORY)
        };
        let mut given: Vec<_> = fields.iter().filter(|field| field.is_given).collect();
        given.sort_by_key(|field| field.is_keyword);
        let (names, defaults): (_, Vec<_>) =
            given.iter().map(|field| (field.name.clone(), default(field))).unzip();
        let signature = Signature {
            names,
            positional: given.partition_point(|it| !it.is_keyword),
            ..Signature::default()
        };
        let values = self
            .bind_parameters(&signature, &defaults, arguments)?
            .ok_or_else(|| self.raise("TypeError"))?;
        let value = |field: &Field<'c>| {
            let position = signature.names.iter().position(|name| *name == field.name);
            match (position.map_or_else(|| default(field), |at| values[at].clone()), &field.factory)
            {
                (Value::Atom(Tag::Mark(_)), Some(factory)) => self.call_with(factory, []),
                (value, _) => Ok(value),
            }
        };
        fields.iter().map(value).collect()
    }

    /// The `__init__` of a dataclass. The first argument is the instance.
    pub(super) fn initialise(&mut self, class: usize, mut arguments: Arguments) -> Flow<Value> {
        if arguments.positional.is_empty() {
            return Err(self.raise("TypeError"));
        }
        let instance = self.only(&arguments.positional.remove(0))?;
        let fields = self.classes[class].fields.clone().unwrap_or_default();
        for (field, value) in fields.iter().zip(self.field_values(&fields, arguments)?) {
            match value {
                Value::Unset => {}
                _ if self.classes[class].is_frozen => {
                    self.store_plainly(&instance, &field.name, &value)?
                }
                _ => self.store_attribute(&instance, &field.name, &value)?,
            }
        }
        if self.inherited(class, 0, "__post_init__").is_some() {
            self.special(&instance, "__post_init__", [])?;
        }
        Ok(tag::none())
    }

    /// What `dataclasses.replace` and `_replace` give.
    pub(super) fn replaced(&mut self, record: &Value, changes: &Arguments) -> Flow<Value> {
        let fields = self.class_of(record).and_then(|class| class.fields.clone());
        let fields = fields.ok_or_else(|| self.unmodelled_on("replacing fields of", record))?;
        let mut arguments = Arguments::default();
        for field in fields.iter().filter(|field| field.is_given) {
            let value = changes
                .keyword(&field.name)
                .cloned()
                .map_or_else(|| self.attribute(record, &field.name), Ok)?;
            arguments.keywords.push((field.name.clone(), value));
        }
        if let Some((name, _)) =
            changes.keywords.iter().find(|(name, _)| arguments.keyword(name).is_none())
        {
            return Err(self.unmodelled(format_args!("replacing `{name}`")));
        }
        let class = self.type_of(record)?;
        self.call_value(&class, arguments)
    }

    pub(super) fn define_named_tuple(&mut self, class: usize) -> Flow<()> {
        let fields = self.declared_fields(class, false)?;
        self.set_tuple_fields(class, fields);
        Ok(())
    }

    fn set_tuple_fields(&mut self, class: usize, fields: Vec<Field<'c>>) {
        let names = tag::tuple(fields.iter().map(|field| tag::string(&field.name)));
        fields.iter().for_each(|field| self.set_class_attribute(class, &field.name, Value::Unset));
        self.set_class_attribute(class, "_fields", names.clone());
        self.set_class_attribute(class, "__match_args__", names);
        self.classes[class].fields = Some(fields.into());
    }

    /// What `collections.namedtuple` gives.
    pub(super) fn named_tuple_class(&mut self, arguments: &Arguments) -> Flow<Value> {
        let ([name, names], [defaults]) =
            arguments.bind(self, ["typename", "field_names"], ["*defaults"])?;
        let names: Option<Vec<String>> = match tag::as_str(&names) {
            Some(text) => Some(text.replace(',', " ").split_whitespace().map(Into::into).collect()),
            None => {
                self.items(&names)?.iter().map(|name| tag::as_str(name).map(Into::into)).collect()
            }
        };
        let (name, names) = tag::as_str(&name)
            .zip(names)
            .ok_or_else(|| self.unmodelled("this use of `namedtuple`"))?;
        let mut defaults =
            defaults.filter(|it| !tag::is_none(it)).map_or(Ok(Vec::new()), |it| self.items(&it))?;
        let fields =
            names.iter().rev().map(|name| Field::new(name, defaults.pop().unwrap_or(Value::Unset)));
        let mut fields: Vec<_> = fields.collect();
        fields.reverse();
        let class = self.new_class(name, &[tag::native("typing.NamedTuple")])?;
        self.set_tuple_fields(class, fields);
        Ok(self.classes[class].value())
    }

    pub(super) fn named_tuple(&mut self, class: usize, arguments: Arguments) -> Flow<Value> {
        if self.inherited(class, 0, "__init__").is_some() {
            return Err(self.unmodelled("a named tuple with `__init__`"));
        }
        let fields = self.classes[class].fields.clone().unwrap_or_default();
        let values = self.field_values(&fields, arguments)?;
        Ok(Value::record(Tag::Named(self.classes[class].identity.clone()), values))
    }

    /// A field of a named tuple, or the name or the value of a member of an enumeration.
    pub(super) fn fixed_attribute(&self, instance: &Value, name: &str) -> Option<Value> {
        let class =
            self.class_of(instance).filter(|_| self.class_attribute(instance, name).is_none())?;
        match (instance, name) {
            (Value::Atom(Tag::Member(member)), "name" | "_name_") => {
                member.name.rsplit('.').next().map(tag::string)
            }
            (Value::Atom(_), "value" | "_value_") => self.value_of_member(instance),
            _ => instance
                .parts()
                .get(class.fields.as_ref()?.iter().position(|field| *field.name == *name)?)
                .cloned(),
        }
    }
}
