//! Classes, with the fields that they annotate. The fields of one object share their sizes.

use std::rc::Rc;

use ruff_python_ast::name::Name;
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;
use rustc_hash::FxHashMap;

use super::Checker;
use super::annotation::{Bindings, Type};
use super::functions::{Signature, decorators, last_name};
use super::value::{Arguments, Value};

/// How many ancestors are searched for a member.
const MAX_ANCESTORS: usize = 16;

pub(super) struct Class<'a> {
    syntax: &'a ast::StmtClassDef,
    module: usize,
    /// Its first base, if that is a class of the project.
    base: Option<usize>,
    methods: FxHashMap<&'a str, Value>,
    fields: Option<Rc<[(Name, Type)]>>,
}

impl<'a> Checker<'a> {
    pub(super) fn define_class(&mut self, syntax: &'a ast::StmtClassDef) -> usize {
        let key = (self.frame.module, syntax.start().into());
        if let Some(&known) = self.definitions.get(&key) {
            return known;
        }
        let base = match syntax.bases().first().map(|base| self.expr(base)) {
            Some(Value::Class(base)) => Some(base),
            _ => None,
        };
        let id = self.classes.len();
        self.definitions.insert(key, id);
        self.classes.push(Class {
            syntax,
            module: key.0,
            base,
            methods: FxHashMap::default(),
            fields: None,
        });
        for statement in &syntax.body {
            match statement {
                Stmt::FunctionDef(method) => {
                    let value = self.define_function(method, Some(id));
                    // A setter comes after its property, which is what a reader gets.
                    self.classes[id].methods.entry(&method.name).or_insert(value);
                }
                Stmt::ClassDef(inner) => drop(self.define_class(inner)),
                _ => {}
            }
        }
        id
    }

    fn lineage(&self, class: usize) -> Vec<usize> {
        std::iter::successors(Some(class), |&class| self.classes[class].base)
            .take(MAX_ANCESTORS)
            .collect()
    }

    /// Those of its bases first.
    fn fields(&mut self, class: usize) -> Rc<[(Name, Type)]> {
        if let Some(known) = &self.classes[class].fields {
            return known.clone();
        }
        // An annotation may make an object of the class itself.
        self.classes[class].fields = Some(Rc::new([]));
        let mut fields: Vec<(Name, Type)> = Vec::new();
        for ancestor in self.lineage(class).into_iter().rev() {
            let Class { syntax, module, .. } = self.classes[ancestor];
            for (name, annotation) in annotated_fields(syntax) {
                let declared =
                    self.quietly(|this| this.in_module(module, |this| this.annotation(annotation)));
                self.spend(fields.len());
                match fields.iter_mut().find(|(known, _)| known == name) {
                    Some(field) => field.1 = declared,
                    None if self.fuel == 0 => {}
                    None => fields.push((name.clone(), declared)),
                }
            }
        }
        self.classes[class].fields.insert(fields.into()).clone()
    }

    pub(super) fn field(&mut self, class: usize, name: &str) -> Option<Type> {
        self.fields(class)
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, declared)| declared.clone())
    }

    pub(super) fn holds_arrays(&mut self, class: usize) -> bool {
        self.fields(class).iter().any(|(_, declared)| matches!(declared, Type::Array(..)))
    }

    fn axis_names(&mut self, class: usize) -> Vec<String> {
        self.fields(class).iter().flat_map(|(_, declared)| declared.names()).collect()
    }

    /// An object of any sizes that its fields allow.
    pub(super) fn any_object(&mut self, class: usize, scope: u32) -> Value {
        let mut bindings = Bindings::default();
        bindings.declare(self.axis_names(class), scope, true);
        Value::Object(class, Rc::new(bindings))
    }

    /// The `self` of a method. If the method names any axis as the fields do, it is taken to use
    /// their names throughout.
    pub(super) fn receiver(
        &mut self,
        id: usize,
        signature: &Signature,
        scope: u32,
        bindings: &mut Bindings,
    ) -> Option<Value> {
        let function = &self.functions[id];
        let is_unbound =
            ["staticmethod", "classmethod"].iter().any(|name| function.has_decorator(name))
                || ["__new__", "__init_subclass__", "__class_getitem__"]
                    .contains(&function.syntax.name.as_str());
        let class = function.class.filter(|_| !is_unbound)?;
        let (names, own) =
            (self.axis_names(class), [signature.names(), signature.result.names()].concat());
        if !names.iter().any(|name| own.contains(name)) {
            let scope = self.new_scope();
            return Some(self.any_object(class, scope));
        }
        bindings.declare(names, scope, true);
        Some(self.any_object(class, scope))
    }

    fn method(&self, class: usize, name: &str) -> Option<Value> {
        self.lineage(class)
            .into_iter()
            .find_map(|class| self.classes[class].methods.get(name).cloned())
    }

    fn is_property(&self, id: usize) -> bool {
        ["property", "cached_property"].iter().any(|name| self.functions[id].has_decorator(name))
    }

    pub(super) fn read_field(
        &mut self,
        at: &ast::ExprAttribute,
        class: usize,
        sizes: &Rc<Bindings>,
    ) -> Value {
        match (self.field(class, &at.attr), self.method(class, &at.attr)) {
            (Some(declared), _) => sizes.value(&declared),
            (_, Some(Value::Function(id))) if self.is_property(id) => {
                let positional = vec![Value::Object(class, sizes.clone())];
                self.invoke(at, id, &Arguments { positional, keywords: Vec::new() })
            }
            _ => Value::Unknown,
        }
    }

    /// `owner` is an object or a class.
    pub(super) fn call_method(
        &mut self,
        call: &ast::ExprCall,
        owner: Value,
        name: &str,
        mut arguments: Arguments,
    ) -> Option<Value> {
        let (Value::Object(class, _) | Value::Class(class)) = owner else { return None };
        let Value::Function(id) = self.method(class, name)? else { return None };
        let function = &self.functions[id];
        if function.has_decorator("classmethod") {
            arguments.positional.insert(0, Value::Unknown);
        } else if matches!(owner, Value::Object(..)) && !function.has_decorator("staticmethod") {
            arguments.positional.insert(0, owner);
        }
        (!self.is_property(id)).then(|| self.invoke(call, id, &arguments))
    }

    pub(super) fn construct(
        &mut self,
        call: &ast::ExprCall,
        class: usize,
        mut arguments: Arguments,
    ) -> Value {
        let syntax = self.classes[class].syntax;
        let is_record = decorators(&syntax.decorator_list).any(|name| name == "dataclass")
            || syntax.bases().iter().any(|base| last_name(base) == "NamedTuple");
        if self.method(class, "__new__").is_some() {
            return Value::Unknown;
        }
        let mut sizes = Bindings::default();
        if is_record && !self.classes[class].methods.contains_key("__init__") {
            let signature = self.record_signature(class);
            sizes = self.pass(call, &syntax.name, &signature, &arguments).1;
        } else if let Some(Value::Function(id)) = self.method(class, "__init__") {
            let signature = self.signature(id);
            arguments.positional.insert(0, Value::Unknown);
            self.pass(call, &syntax.name, &signature, &arguments);
        }
        Value::Object(class, Rc::new(sizes))
    }

    /// Arguments go by position only where that order is plain to see.
    fn record_signature(&mut self, class: usize) -> Signature {
        let (syntax, parameters) = (self.classes[class].syntax, self.fields(class).to_vec());
        let text = &self.modules[self.classes[class].module].file.source.text;
        let is_special = |statement: &Stmt| {
            let marks = ["ClassVar", "KW_ONLY", "kw_only", "init="];
            statement.is_ann_assign_stmt()
                && marks.iter().any(|mark| text[statement.range()].contains(mark))
        };
        let is_plain = syntax.bases().iter().all(|base| last_name(base) == "NamedTuple")
            && !syntax.body.iter().any(is_special);
        Signature {
            positional: if is_plain { parameters.len() } else { 0 },
            parameters,
            result: Type::Any,
        }
    }
}

/// `name: T` in the class, and `self.name: T` in its `__init__`.
fn annotated_fields(class: &ast::StmtClassDef) -> Vec<(&Name, &Expr)> {
    let mut methods = class.body.iter().filter_map(Stmt::as_function_def_stmt);
    let init = methods
        .find(|method| method.name.as_str() == "__init__")
        .map_or(&[][..], |init| &init.body);
    let own = class.body.iter().filter_map(Stmt::as_ann_assign_stmt);
    let own = own.filter_map(|field| Some((&field.target.as_name_expr()?.id, &*field.annotation)));
    let set = init.iter().filter_map(Stmt::as_ann_assign_stmt).filter_map(|field| {
        let target =
            field.target.as_attribute_expr().filter(|target| last_name(&target.value) == "self")?;
        Some((&target.attr.id, &*field.annotation))
    });
    own.chain(set).collect()
}
