//! Classes: their definition, their lineage, and the making of their instances.

use std::rc::Rc;

use floatproof_lang::builder::{Cell, Flow};
use ruff_python_ast::{self as ast, Expr, Stmt};

use super::frames::{Frame, Kind};
use super::names::is_listed;
use super::records::Field;
use super::tag::Identity;
use super::workspace::Source;
use super::{Arguments, Lowerer, Tag, Value, enums, exceptions, tag};

/// Special methods that change what a class statement, or any use of an instance, does.
const UNMODELLED: &str = "__class_getitem__ __del__ __delete__ __get__ __getattribute__ \
    __init_subclass__ __instancecheck__ __new__ __set__ __set_name__";
/// Native bases that add nothing to an instance.
const INERT_BASES: &str = "abc.ABC object typing.Generic typing.NamedTuple";
pub(super) const ABSTRACT: &str = "an abstract method is not modelled";

pub(super) struct Class<'c> {
    pub identity: Rc<Identity>,
    pub source: Rc<Source<'c>>,
    /// Itself and its bases, in the order in which they are searched.
    pub lineage: Vec<usize>,
    /// The paths of its native bases, direct or not.
    pub natives: Vec<Rc<str>>,
    /// It holds a record of [`Tag::Fields`].
    pub namespace: Cell,
    /// The names that its body annotates.
    pub annotations: Vec<(&'c str, &'c Expr)>,
    /// Those of a dataclass or a named tuple, with the inherited ones.
    pub fields: Option<Rc<[Field<'c>]>>,
    pub is_frozen: bool,
    /// Those of an enumeration, each with its value.
    pub members: Vec<(Value, Value)>,
}

impl Class<'_> {
    pub fn short_name(&self) -> &str {
        self.identity.name.rsplit([':', '.']).next().unwrap_or_default()
    }

    pub fn value(&self) -> Value {
        Value::Atom(Tag::Class(self.identity.clone()))
    }

    pub fn has_base(&self, path: &str) -> bool {
        self.natives.iter().any(|base| **base == *path)
    }

    pub fn is_enum(&self) -> bool {
        self.natives.iter().any(|base| enums::is_base(base))
    }

    /// Whether `object.__new__` can make an instance.
    pub fn is_plain(&self) -> bool {
        !self.is_enum() && !self.is_exception() && !self.has_base("typing.NamedTuple")
    }

    pub fn is_exception(&self) -> bool {
        self.natives.iter().any(|base| exceptions::named(base).is_some())
    }
}

/// The value of a field, unless it is missing on every run.
pub(super) fn field(record: &Value, name: &str) -> Option<Value> {
    let Value::Record(Tag::Fields(shape), values) = record else { return None };
    Some(values[shape.position(name)?].clone()).filter(|value| !matches!(value, Value::Unset))
}

pub(super) fn with_field(record: &Value, name: &str, value: Value) -> Value {
    let Value::Record(Tag::Fields(shape), values) = record else { return record.clone() };
    let Some(at) = shape.position(name) else {
        let old = shape.fields.iter().cloned().zip(values.iter().cloned());
        return tag::fields(&shape.name, old.chain([(name.into(), value)]));
    };
    let mut values = values.to_vec();
    values[at] = value;
    Value::record(Tag::Fields(shape.clone()), values)
}

impl<'c> Lowerer<'c> {
    pub(super) fn define_class(&mut self, def: &'c ast::StmtClassDef) -> Flow<()> {
        let class = self.decorated(&def.decorator_list, |this| this.class_from(def))?;
        self.store_name(&def.name, class)
    }

    fn class_from(&mut self, def: &'c ast::StmtClassDef) -> Flow<Value> {
        let bases = self.bases(def)?;
        let index = self.at(&def.name).new_class(&def.name, &bases)?;
        let annotated = def.body.iter().filter_map(Stmt::as_ann_assign_stmt);
        let annotations = annotated
            .filter_map(|it| Some((it.target.as_name_expr()?.id.as_str(), &*it.annotation)));
        self.classes[index].annotations = annotations.collect();
        let entries = self.class_body(def, index)?;
        if let Some((name, _)) = entries.iter().find(|(name, _)| is_listed(UNMODELLED, name)) {
            return Err(self.at(&def.name).unmodelled(format_args!("a class with `{name}`")));
        }
        self.b.store(self.classes[index].namespace, tag::fields("type", entries));
        self.derive_inequality(index)?;
        if self.classes[index].is_enum() {
            self.at(&def.name).define_members(index)?;
        } else if bases.iter().any(|base| tag::as_native(base) == Some("typing.NamedTuple")) {
            self.at(&def.name).define_named_tuple(index)?;
        }
        Ok(self.classes[index].value())
    }

    fn bases(&mut self, def: &'c ast::StmtClassDef) -> Flow<Vec<Value>> {
        let bases = self.display(def.bases())?;
        let origin = |base: &Value| {
            if base.tag() == Some(&Tag::Generic) { base.parts()[0].clone() } else { base.clone() }
        };
        let mut bases: Vec<_> = self.only(&bases)?.parts().iter().map(origin).collect();
        for keyword in def.keywords() {
            if tag::as_native(&self.expression(&keyword.value)?) != Some("abc.ABCMeta") {
                return Err(self.at(keyword).unmodelled("a metaclass"));
            }
            bases.push(tag::native("abc.ABC"));
        }
        Ok(bases)
    }

    /// A class with an empty namespace.
    pub(super) fn new_class(&mut self, name: &str, bases: &[Value]) -> Flow<usize> {
        if !self.globals.is_importing() {
            return Err(self.unmodelled("a class within a function"));
        }
        let is_enum = bases.iter().filter_map(tag::as_native).any(enums::is_base);
        let (mut natives, mut parents) = (Vec::new(), Vec::new());
        for base in bases {
            match base {
                Value::Atom(Tag::Class(parent)) => {
                    natives.extend_from_slice(&self.classes[parent.index].natives);
                    parents.push(parent.index);
                }
                Value::Atom(Tag::Native(path))
                    if is_listed(INERT_BASES, path)
                        || exceptions::named(path).is_some()
                        || is_enum && enums::may_mix(path) =>
                {
                    natives.push(path.clone());
                }
                _ => return Err(self.unmodelled_on("a subclass of", base)),
            }
        }
        let (index, frame) = (self.classes.len(), self.context.frame.clone());
        let lineage = self.linearised(index, &parents).ok_or_else(|| self.raise("TypeError"))?;
        let name = format!("{}:{}{name}", frame.source.file.plan.module, frame.prefix);
        let class = Class {
            identity: Rc::new(Identity { index, name }),
            source: frame.source.clone(),
            fields: lineage[1..].iter().find_map(|&base| self.classes[base].fields.clone()),
            lineage,
            natives,
            namespace: self.b.allocate(tag::fields("type", [])),
            annotations: Vec::new(),
            is_frozen: false,
            members: Vec::new(),
        };
        self.classes.push(class);
        Ok(index)
    }

    /// The C3 order: each class comes before its bases, and bases keep their order.
    fn linearised(&self, index: usize, parents: &[usize]) -> Option<Vec<usize>> {
        let mut queues: Vec<&[usize]> =
            parents.iter().map(|&it| &self.classes[it].lineage[..]).chain([parents]).collect();
        let mut order = vec![index];
        loop {
            queues.retain(|queue| !queue.is_empty());
            let is_free = |head: &usize| queues.iter().all(|queue| !queue[1..].contains(head));
            let Some(next) = queues.iter().map(|queue| queue[0]).find(is_free) else {
                return queues.is_empty().then_some(order);
            };
            queues
                .iter_mut()
                .for_each(|queue| *queue = queue.strip_prefix(&[next]).unwrap_or(queue));
            order.push(next);
        }
    }

    /// What the body binds, in the order in which the source first assigns it.
    fn class_body(
        &mut self,
        def: &'c ast::StmtClassDef,
        index: usize,
    ) -> Flow<Vec<(Rc<str>, Value)>> {
        let names = self.workspace.class_names(def);
        let mut frame = self.nested_frame(Kind::Class, &names);
        frame.variables.insert("__class__", self.variable(true));
        let frame = Frame {
            prefix: format!("{}{}.", frame.prefix, def.name).into(),
            class: Some(&def.name),
            ..frame
        };
        self.within(self.context.entering(frame), |this| {
            this.store_name("__class__", this.classes[index].value())?;
            this.block(&def.body)?;
            let mut entries = Vec::new();
            for name in names.order.iter().filter(|name| names.bound.contains(*name)) {
                match this.b.load(this.context.frame.variables[name]) {
                    Value::Unset => {}
                    Value::Choice(_) | Value::Atom(Tag::Import(..)) => {
                        return Err(this.unmodelled(format_args!("the attribute `{name}`")));
                    }
                    value => entries.push((this.mangled(name).into(), value)),
                }
            }
            Ok(entries)
        })
    }

    /// `!=` is the negation of `==` unless a class says otherwise.
    pub(super) fn derive_inequality(&mut self, class: usize) -> Flow<()> {
        let has = |name| self.inherited(class, 0, name).is_some();
        if has("__eq__") && !has("__ne__") && !self.classes[class].has_base("typing.NamedTuple") {
            self.derive(class, "__ne__", "object.ne")?;
        }
        Ok(())
    }

    /// Gives a class the method that `library.py` has for a path.
    pub(super) fn derive(&mut self, class: usize, name: &str, path: &str) -> Flow<()> {
        let function = self.library_function(path)?.expect("a function of the library");
        self.set_class_attribute(class, name, function);
        Ok(())
    }

    pub(super) fn set_class_attribute(&mut self, class: usize, name: &str, value: Value) {
        let cell = self.classes[class].namespace;
        self.b.store(cell, with_field(&self.b.load(cell), name, value));
    }

    pub(super) fn own_attribute(&self, class: usize, name: &str) -> Option<Value> {
        field(&self.b.load(self.classes[class].namespace), name)
    }

    /// An attribute of a class or its bases, but for the first few of its lineage.
    pub(super) fn inherited(&self, class: usize, skipped: usize, name: &str) -> Option<Value> {
        self.classes[class].lineage[skipped..]
            .iter()
            .find_map(|&base| self.own_attribute(base, name))
    }

    pub(super) fn class_of(&self, value: &Value) -> Option<&Class<'c>> {
        match value.tag()? {
            Tag::Instance(class) | Tag::Named(class) | Tag::Member(class) => {
                Some(&self.classes[class.index])
            }
            _ => None,
        }
    }

    pub(super) fn class_attribute(&self, value: &Value, name: &str) -> Option<Value> {
        self.inherited(self.class_of(value)?.identity.index, 0, name)
    }

    pub(super) fn is_strict_subclass(&self, value: &Value, other: &Value) -> bool {
        self.class_of(value)
            .zip(self.class_of(other))
            .is_some_and(|(a, b)| a.lineage[1..].contains(&b.identity.index))
    }

    pub(super) fn instantiate(&mut self, index: usize, arguments: Arguments) -> Flow<Value> {
        let class = &self.classes[index];
        if class.is_enum() {
            return self.member_valued(index, &arguments);
        }
        if class.has_base("typing.NamedTuple") {
            return self.named_tuple(index, arguments);
        }
        let takes_anything = class.is_exception() && arguments.keywords.is_empty();
        let instance = self.uninitialised(index)?;
        match self.inherited(index, 0, "__init__") {
            Some(function) => {
                let method = self.bound(&function, &instance)?;
                let result = self.call_value(&method, arguments)?;
                let is_none = self.identical(&result, &tag::none())?;
                let is_other = self.b.not(is_none);
                self.raise_if(is_other, "TypeError")?;
            }
            None if takes_anything
                || arguments.positional.len() + arguments.keywords.len() == 0 => {}
            None => return Err(self.raise("TypeError")),
        }
        Ok(instance)
    }

    pub(super) fn uninitialised(&mut self, index: usize) -> Flow<Value> {
        let (tag, contents) =
            (Tag::Instance(self.classes[index].identity.clone()), self.blank(index)?);
        Ok(Value::Reference(tag, self.b.allocate(contents)))
    }

    /// The contents of a new instance. It has a place for each attribute that a method assigns, so
    /// that its shape is the same on paths that assign different ones.
    fn blank(&mut self, index: usize) -> Flow<Value> {
        let class = &self.classes[index];
        let mut names: Vec<Rc<str>> =
            class.fields.iter().flat_map(|all| all.iter()).map(|it| it.name.clone()).collect();
        for &base in &class.lineage {
            let namespace = self.b.load(self.classes[base].namespace);
            let Value::Record(Tag::Fields(shape), values) = &namespace else { continue };
            let is_abstract =
                |it: &Value| matches!(it, Value::Atom(Tag::Opaque(why)) if &**why == ABSTRACT);
            for (name, value) in shape.fields.iter().zip(values.iter()) {
                if is_abstract(value)
                    && self.inherited(index, 0, name).is_some_and(|it| is_abstract(&it))
                {
                    return Err(self.unmodelled("an instance of an abstract class"));
                }
                names.extend(
                    self.code_of(value)
                        .iter()
                        .flat_map(|code| &code.attributes)
                        .map(|&it| Rc::from(it)),
                );
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        names.retain(|name| seen.insert(name.clone()));
        let contents =
            tag::fields(&class.identity.name, names.into_iter().map(|name| (name, Value::Unset)));
        self.b.charge(seen.len()).map(|()| contents)
    }
}
