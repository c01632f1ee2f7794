//! Inlines functions, constants and closures.

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use floatproof_lang::builder::{Flow, Frontend, Plantable};
use quote::ToTokens;
use rustc_hash::FxBuildHasher;

use super::annotations::{bounds, parameters};
use super::candidates::is_derived;
use super::places::Spot;
use super::planting::name_spot;
use super::tag::Closure;
use super::{Frame, Lowerer, Scope, Tag, Value};
use crate::address;
use crate::inference::Kind;
use crate::items::{Form, Function, Implementation, Owner};
use crate::text::{each_word, shown};
use crate::types::{Shape, Type};

#[derive(Clone)]
pub enum Argument {
    Given(Value),
    /// It is evaluated once the type that it must have is known.
    Written(&'static syn::Expr),
}

pub fn mixed(key: impl Hash) -> u64 {
    // The finish of the fast hash is too weak to be fed to itself along a chain of calls.
    let hash = FxBuildHasher.hash_one(key);
    (hash ^ hash >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn has_impl(of: &syn::Type) -> bool {
    !matches!(of, syn::Type::Path(it) if it.path.get_ident().is_some())
        && shown(of).contains("impl ")
}

impl Lowerer<'_> {
    pub(super) fn evaluated(&mut self, arguments: Vec<Argument>) -> Flow<Vec<Value>> {
        arguments.into_iter().map(|it| self.argument(it, &Type::Any)).collect()
    }

    pub(super) fn argument(&mut self, argument: Argument, of: &Type) -> Flow<Value> {
        match argument {
            Argument::Given(value) => self.coerce(value, of),
            Argument::Written(expr) => self.typed(expr, of),
        }
    }

    /// The frame of a function at one use of it.
    pub(super) fn instance(
        &mut self,
        function: &'static Function,
        owner: Option<(&'static Implementation, &Type)>,
        explicit: &[Type],
        site: usize,
    ) -> Frame {
        let mut generics = function.generics().chain(owner.map(|it| &it.0.syntax.generics));
        let is_generic = generics.any(|it| parameters(it).next().is_some())
            || (function.home.is_standard() && function.signature().is_some())
            || function.parameters().any(has_impl);
        let context = Some(mixed((
            is_generic.then_some((self.scope.frame.context, site)),
            address(function),
            owner.map(|it| address(it.0)),
        )));
        let mut frame = owner.map_or(Frame::at(function.home, Vec::new(), context), |it| {
            self.implementation_frame(it.0, it.1, context)
        });
        if let (Owner::Trait(declared), Some((implementation, _))) = (function.owner, owner) {
            let given = self.trait_arguments(&frame, implementation);
            let given = given
                .into_iter()
                .chain(std::iter::repeat(owner.map_or(Type::Any, |it| it.1.clone())));
            frame.generics.retain(|it| it.0 == "Self");
            frame
                .generics
                .extend(parameters(&declared.syntax.generics).map(ToString::to_string).zip(given));
        }
        (frame.home, frame.origin, frame.function) =
            (function.home, function.home.origin, Some(function));
        for (position, name) in
            function.signature().into_iter().flat_map(|it| parameters(&it.generics)).enumerate()
        {
            let variable = self.left_out(&frame, address(name), 0);
            self.unify(&variable, explicit.get(position).unwrap_or(&Type::Any));
            frame.generics.push((name.to_string(), variable));
        }
        if !function.home.is_standard() {
            self.heed_bounds(&frame, function);
        }
        frame
    }

    /// A bound may settle a type. One that is not followed casts doubt on it.
    fn heed_bounds(&mut self, frame: &Frame, function: &Function) {
        for (name, of) in &frame.generics {
            for bound in function.generics().flat_map(|it| bounds(it, name)) {
                let is_numeric = self
                    .index
                    .find_trait(frame.home.module, bound)
                    .is_some_and(|it| std::ptr::eq(it, self.standard_trait("Float")));
                match self.callable_bound(frame, bound) {
                    Some(signature) => self.unify(of, &signature),
                    None if is_derived(bound) || is_numeric => {}
                    None => self.shared.types.doubt(of),
                }
            }
        }
    }

    pub(super) fn invoke(
        &mut self,
        mut frame: Frame,
        arguments: Vec<Argument>,
        want: &Type,
    ) -> Flow<Value> {
        let function = frame.function.expect("the frame of a function");
        let result = function.result().map_or(Shape::Tuple.of([]), |it| self.type_in(&frame, it));
        if !self.head(want).is_reference() && self.shared.types.may_be(&result, want) {
            self.unify(&result, want);
        }
        if arguments.len() != function.parameters().count() {
            return Err(self
                .b
                .unknown(format!("`{}` takes another number of arguments", function.name)));
        }
        let mut values = Vec::new();
        for (argument, syntax) in arguments.into_iter().zip(function.parameters()) {
            let of = self.type_in(&frame, syntax);
            values.push(self.argument(argument, &of)?);
        }
        self.check_attributes(function)?;
        match (function.form, function.block()) {
            (Form::Constant(_, Some(value)), _) => self.constant(frame, value, &result),
            (Form::Function(signature, _), Some(Ok((block, origin)))) => {
                frame.origin = *origin;
                self.planted_call(
                    |_| name_spot(function),
                    &values,
                    |this, values| {
                        this.run(
                            Scope::new(frame.into()),
                            address(function),
                            values,
                            &result,
                            |this| {
                                for (input, value) in
                                    signature.inputs.iter().zip(values.iter().cloned())
                                {
                                    match input {
                                        syn::FnArg::Receiver(it) => this.declare(
                                            "self".into(),
                                            it.mutability.is_some() && it.reference.is_none(),
                                            value,
                                        ),
                                        syn::FnArg::Typed(it) => {
                                            this.bind(&it.pat, Spot::Temporary(value))?
                                        }
                                    }
                                }
                                this.block(block, &result)
                            },
                        )
                    },
                )
            }
            (_, Some(Err(error))) => {
                let (span, outer) =
                    (self.shared.placed(function.home.file, error.span), self.b.span);
                let left =
                    self.b.at(span).unknown(format!("`{}` has a syntax error", function.name));
                self.b.span = outer;
                Err(left)
            }
            _ => Err(self.unmodelled(format!("`{}`, which has no body,", function.name))),
        }
    }

    fn run(
        &mut self,
        scope: Scope,
        function: usize,
        values: &[Value],
        result: &Type,
        body: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        self.inside(scope, |this| {
            this.call(function, values, |this, end| {
                this.scope.exit = Some((end, result.clone()));
                body(this).and_then(|value| this.coerce(value, result))
            })
        })
    }

    fn constant(&mut self, frame: Frame, expr: &'static syn::Expr, of: &Type) -> Flow<Value> {
        let key = frame.context.unwrap_or(0);
        if let Some(value) = self.constants.get(&key) {
            return Ok(value.clone());
        }
        match self.hoisted(|this| {
            this.run(Scope::new(frame.into()), address(expr), &[], of, |this| this.expr(expr, of))
        }) {
            Ok(value) => Ok(self.constants.entry(key).or_insert(value).clone()),
            Err(obstacle) => Err(self.b.unknown(obstacle.reason)),
        }
    }

    pub(super) fn closure(
        &mut self,
        syntax: &'static syn::ExprClosure,
        want: &Type,
    ) -> Flow<Value> {
        if syntax.asyncness.is_some() {
            return Err(self.unmodelled("`async`"));
        }
        let result =
            if let syn::ReturnType::Type(_, it) = &syntax.output { Some(&**it) } else { None };
        let written = syntax
            .inputs
            .iter()
            .map(|it| if let syn::Pat::Type(it) = it { Some(&*it.ty) } else { None });
        let of =
            Shape::Function.of(written.chain([result]).enumerate().map(|(number, it)| match it {
                Some(syntax) => self.annotation(syntax),
                None => self.variable(address(syntax), number + 1, Kind::Any),
            }));
        self.unify(&of, want);
        // A body that is never run, or a `return` that is skipped, may settle these types.
        let mut exits = vec![address(&*syntax.body)];
        each_word(syntax.body.to_token_stream(), &mut |it| {
            exits.extend((it == "return").then_some(0))
        });
        self.note_branches(address(syntax), exits, &of);
        // What is moved in becomes fixed, so that a change to it is unknown and never lost.
        let capture = |(name, value): &(Rc<str>, Value)| match value {
            Value::Reference(_, cell) if syntax.capture.is_some() => {
                (name.clone(), self.b.load(*cell))
            }
            _ => (name.clone(), value.clone()),
        };
        let (names, values): (_, Vec<_>) = self.scope.variables.iter().map(capture).unzip();
        Ok(Value::record(
            Tag::Closure(Rc::new(Closure { syntax, frame: self.scope.frame.clone(), names, of })),
            values,
        ))
    }

    /// Whether a closure here names a variable that is getting a new value. Even without `move`,
    /// it may have taken the old one.
    pub(super) fn may_be_moved(&self, place: &syn::Expr, value: &Value) -> bool {
        let of = self.type_of(value);
        let is_copied = of.shape().is_none()
            || of.data().is_some_and(|it| !it.home.is_standard() && it.derives("Copy"));
        let syn::Expr::Path(path) = place else { return false };
        let mut is_named = false;
        for (_, held) in self
            .scope
            .variables
            .iter()
            .filter(|_| !is_copied && !self.scope.frame.home.is_standard())
        {
            if let Some(Tag::Closure(it)) = held.tag()
                && it.syntax.capture.is_none()
            {
                each_word(it.syntax.body.to_token_stream(), &mut |it| {
                    is_named |= path.path.is_ident(&it.to_string())
                });
            }
        }
        is_named
    }

    pub(super) fn call_value(
        &mut self,
        callee: &Value,
        arguments: &[Argument],
        want: &Type,
        site: usize,
    ) -> Flow<Value> {
        let callee = self.peeled(callee)?;
        self.split(&callee, |this, callee| match callee.tag() {
            Some(Tag::Item(item)) => this.call_item(item, arguments.to_vec(), want, site),
            Some(Tag::Closure(closure)) => this.call_closure(closure, callee.parts(), arguments),
            Some(Tag::Data(of, _)) if of.is_standard("Box") => {
                this.call_value(&callee.parts()[0], arguments, want, site)
            }
            _ => Err(this.unexpected(callee)),
        })
    }

    fn call_closure(
        &mut self,
        closure: &Closure,
        captured: &[Value],
        arguments: &[Argument],
    ) -> Flow<Value> {
        let Closure { syntax, frame, names, of } = closure;
        if arguments.len() != syntax.inputs.len() {
            return Err(self.b.unknown("a closure takes another number of arguments"));
        }
        let values = arguments.iter().zip(of.parts()).map(|(it, of)| self.argument(it.clone(), of));
        let (values, result) = (values.collect::<Flow<Vec<_>>>()?, of.part(arguments.len()));
        let variables = names.iter().cloned().zip(captured.iter().cloned()).collect();
        let scope = Scope { variables, ..Scope::new(frame.clone()) };
        self.run(scope, address(*syntax), &values, &result, |this| {
            syntax.inputs.iter().zip(&values).try_for_each(|(pattern, value)| {
                this.bind(pattern, Spot::Temporary(value.clone()))
            })?;
            this.expr(&syntax.body, &result).inspect(|_| this.note_arm(address(&*syntax.body)))
        })
    }
}
