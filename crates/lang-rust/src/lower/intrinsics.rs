//! What the model of the standard library cannot write in Rust. It calls these as `__name(..)`.

use floatproof_ir::FailureKind;
use floatproof_lang::builder::{Flow, Frontend, Term};
use floatproof_num::{Context, Op, Test};

use super::calls::{Argument, mixed};
use super::expressions::array;
use super::numbers::Numeric;
use super::paths::Item;
use super::tag::{scalar, shared, truth, unit};
use super::{Lowerer, Tag, Value};
use crate::inference::Kind;
use crate::types::{Shape, Type};

const POWI: &str = "`powi` multiplies by repeated squaring, as rustc's run-time library does.";
const FORMATTING: &str = "A `Display` or a `Debug` that is written by hand does not panic.";

fn text(value: &Value) -> &str {
    if let [Value::Atom(Tag::Text(Some(text)))] = value.parts() { text } else { "" }
}

impl Lowerer<'_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        arguments: &[Value],
        want: &Type,
        site: usize,
    ) -> Flow<Value> {
        let want = &self.head(want);
        match (name, arguments) {
            ("assert", [holds]) => self
                .peeled(holds)
                .and_then(|it| self.term(&it))
                .and_then(|it| self.b.assert(it))
                .map(|()| unit()),
            ("the_order_of_nan", []) => {
                Err(self.b.unknown("the order of a NaN depends on the machine"))
            }
            ("raise", []) => Err(self.b.fail(FailureKind::Raised("panic".into()))),
            ("panic", [message]) => {
                Err(self.b.fail(FailureKind::Exception(format!("panic: {}", text(message)))))
            }
            ("text", []) => Ok(Value::Atom(Tag::Text(None))),
            ("formatted", []) => {
                self.shared
                    .assumptions
                    .extend(self.index.has_formatter.get().then_some(FORMATTING));
                Ok(Value::Atom(Tag::Text(None)))
            }
            ("trust_powi", []) => Ok((self.shared.assumptions.insert(POWI), unit()).1),
            ("apply", [name, operands @ ..]) => self.primitive_operation(text(name), operands),
            ("default" | "limit" | "convert" | "from_bits", _)
                if self.shared.types.is_open(want) =>
            {
                self.pending(want.clone())
            }
            ("default", []) => self.default(want, site),
            ("limit", [name]) => self.limit(text(name), want),
            ("convert", [value]) => self.convert(value, want),
            ("from_bits", [bits]) if let Numeric::Float(context) = self.numeric(want)? => {
                self.term(bits).map(|it| scalar(want, self.b.float_from_bits(it, context)))
            }
            ("to_bits", [x]) if let Numeric::Float(context) = self.numeric(&self.type_of(x))? => {
                self.term(x).and_then(|it| self.b.to_bits(it, context)).map(|it| scalar(want, it))
            }
            ("number_to_bits", [x])
                if let Numeric::Float(context) = self.numeric(&self.type_of(x))? =>
            {
                self.term(x).map(|it| scalar(want, self.b.number_to_bits(it, context)))
            }
            ("is_single", [x]) => self
                .numeric(&self.type_of(x))
                .map(|_| truth(Term::truth(self.type_of(x) == Type::Float(32)))),
            ("is_known", [x]) => {
                Ok(truth(Term::truth(x.term().is_some_and(|it| self.b.known(it).is_some()))))
            }
            // Code that may never run has a say in its type.
            ("doubt", [value]) => {
                self.shared.types.doubt(&self.type_of(value));
                Ok(value.clone())
            }
            ("unknown", [reason]) => Err(self.b.unknown(text(reason))),
            ("peel", [value]) => self.peeled(value),
            ("clone", [value]) => self.cloned(value, site),
            ("len", [sequence]) => self.peeled(sequence).and_then(|it| self.length_of(&it)),
            ("slice", [sequence, start, end]) => {
                let (range, spot) =
                    (self.known_size(start)?..self.known_size(end)?, self.target(sequence)?);
                let is_mutable = self.type_of(sequence).shape() == Some(Shape::Mutable);
                self.slice(&spot, range).and_then(|it| self.borrow(&it, is_mutable))
            }
            ("fits", [value, example])
                if let Numeric::Integer(of) = self.numeric(&self.type_of(example))? =>
            {
                self.term(value).map(|it| truth(self.b.fits(it, of)))
            }
            // The first items of a sequence and some others, as a sequence of the type wanted.
            ("join", [sequence, count, others @ ..]) => {
                let sequence = self.peeled(sequence)?;
                self.split(&sequence, |this, sequence| {
                    let count = if count.term().is_some() {
                        this.known_size(count)?
                    } else {
                        sequence.parts().len()
                    };
                    let (of, items) = (
                        this.type_of(sequence).part(0),
                        sequence
                            .parts()
                            .iter()
                            .take(count)
                            .chain(others)
                            .cloned()
                            .collect::<Vec<_>>(),
                    );
                    this.b.charge(items.len() / 8)?;
                    others.iter().for_each(|it| this.has_type(it, &of));
                    Ok(if want.shape() == Some(Shape::Array) {
                        array(of, items)
                    } else {
                        Value::record(Tag::Sequence(this.standard_type("Vec", [of])), items)
                    })
                })
            }
            _ => Err(self.unmodelled(format!("this use of `{name}`"))),
        }
    }

    /// An operator or a test of the IR, by its name. On integers it is exact, and may not fit.
    fn primitive_operation(&mut self, name: &str, operands: &[Value]) -> Flow<Value> {
        let of = self.type_of(&operands[0]);
        let terms = operands.iter().map(|it| self.term(it)).collect::<Flow<Vec<_>>>()?;
        let numeric = self.numeric(&of)?;
        let context =
            if let Numeric::Float(context) = numeric { context } else { Context::INTEGER };
        if let Some(test) = Test::ALL.into_iter().find(|it| format!("{it:?}") == name) {
            return Ok(truth(self.b.test(test, context, terms[0])));
        }
        let term = match (name, numeric) {
            ("wrap", Numeric::Integer(it)) => self.b.wrap(terms[0], it.bits, it.signed),
            ("pow", Numeric::Integer(_)) => self.b.integer_power(terms[0], terms[1]),
            _ => self.b.apply(
                *Op::ALL.iter().find(|it| it.name() == name).expect("an operator"),
                context,
                &terms,
            ),
        };
        Ok(scalar(&of, term))
    }

    fn limit(&mut self, name: &str, of: &Type) -> Flow<Value> {
        let term = match self.numeric(of)? {
            Numeric::Integer(it) if name == "bits" => self.b.integer(it.bits.into()),
            Numeric::Integer(it) => self.b.extremes(it)[usize::from(name == "max")],
            Numeric::Float(context) => {
                let (single, double) = match name {
                    "min" => (f32::MIN, f64::MIN),
                    "max" => (f32::MAX, f64::MAX),
                    "epsilon" => (f32::EPSILON, f64::EPSILON),
                    "normal" => (f32::MIN_POSITIVE, f64::MIN_POSITIVE),
                    "infinity" => (f32::INFINITY, f64::INFINITY),
                    _ => (f32::NAN, f64::NAN),
                };
                self.b.float(if *of == Type::Float(32) { single.into() } else { double }, context)
            }
        };
        Ok(scalar(of, term))
    }

    /// The conversions that the standard library has between its own types.
    fn convert(&mut self, value: &Value, to: &Type) -> Flow<Value> {
        let from = self.type_of(value);
        let (own, peeled) = (self.shared.types.may_be(&from, to), self.peeled(value)?);
        match to.shape() {
            _ if self.is_primitive(value) && self.shared.types.kind(to) != Kind::Any => {
                if self.shared.types.kind(&from) != Kind::Any
                    && *to != Type::Float(64)
                    && !self.shared.types.free(&from).is_empty()
                {
                    // `f32::from(0.1)` can only start from `f32`.
                    if own && *to == Type::Float(32) {
                        self.unify(&from, to)
                    } else {
                        self.shared.types.doubt(&from)
                    }
                }
                self.cast(&peeled, to)
            }
            _ if own => self.coerce(value.clone(), to),
            _ if *to == Type::Text && self.type_of(&peeled) == Type::Text => Ok(peeled),
            _ if to.is_standard("Vec") && self.type_of(&peeled).is_sequence() => {
                self.intrinsic("join", &[peeled, unit()], to, 0)
            }
            _ if to.is_standard("Option") => {
                self.construct(to, 1, [(0, Argument::Given(value.clone()))].into_iter(), to)
            }
            _ if to.is_standard("Box") && matches!(self.head(&to.part(0)), Type::Opaque(_)) => {
                Ok(Value::record(Tag::Data(to.clone(), 0), [Value::Atom(Tag::Text(None))]))
            }
            Some(Shape::Array) if from.shape() == Some(Shape::Tuple) => {
                self.coerce(array(from.part(0), value.parts().to_vec()), to)
            }
            Some(Shape::Tuple) if from.shape() == Some(Shape::Array) => {
                self.coerce(Value::record(Tag::Tuple, value.parts().to_vec()), to)
            }
            _ => Err(self.unmodelled(format!(
                "a conversion from `{}` to `{}`",
                self.shared.types.resolved(&from),
                self.shared.types.resolved(to)
            ))),
        }
    }

    /// A derived `Clone`, which calls those that are written by hand.
    fn cloned(&mut self, value: &Value, site: usize) -> Flow<Value> {
        self.split(value, |this, value| {
            let Value::Record(tag @ (Tag::Tuple | Tag::Sequence(_) | Tag::Data(..)), parts) = value
            else {
                return Ok(value.clone());
            };
            let of = this.type_of(value);
            if this.has_own(&of, "Clone") {
                return this.operator(["Clone", "clone"], &of, &[shared(value.clone())], site);
            }
            this.b.charge(parts.len())?;
            let parts = parts
                .iter()
                .enumerate()
                .map(|(at, it)| this.cloned(it, mixed((site, at)) as usize));
            Ok(Value::record(tag.clone(), parts.collect::<Flow<Vec<_>>>()?))
        })
    }

    fn default(&mut self, of: &Type, site: usize) -> Flow<Value> {
        let each = |this: &mut Self, types: &[Type]| -> Flow<Vec<Value>> {
            let within = Some((this.standard_trait("Default"), Vec::new()));
            let item = |of: &Type| Item::Member {
                of: of.clone(),
                within: within.clone(),
                name: "default".into(),
                explicit: Vec::new(),
            };
            types
                .iter()
                .enumerate()
                .map(|(at, it)| {
                    this.call_item(&item(it), Vec::new(), it, mixed((site, at)) as usize)
                })
                .collect()
        };
        match (of, of.shape(), self.head(&of.part(1))) {
            (Type::Bool, ..) => Ok(truth(Term::FALSE)),
            (Type::Text, ..) => Ok(Value::Atom(Tag::Text(Some("".into())))),
            (_, Some(Shape::Tuple), _) => {
                each(self, of.parts()).map(|it| Value::record(Tag::Tuple, it))
            }
            (_, Some(Shape::Array), Type::Constant(count @ 0..=32)) => {
                each(self, &vec![of.part(0); count as usize]).map(|it| array(of.part(0), it))
            }
            _ if of.is_standard("Vec") => Ok(Value::record(Tag::Sequence(of.clone()), [])),
            (_, Some(Shape::Data(data)), _)
                if data.derives("Default") && !self.has_own(of, "Drop") =>
            {
                let variant = data.variants.iter().position(|it| it.is_default).unwrap_or(0);
                let types = self.field_types(of, variant);
                each(self, &types).map(|it| Value::record(Tag::Data(of.clone(), variant), it))
            }
            _ => self.numeric(of).map(|it| {
                scalar(
                    of,
                    self.b.float(
                        0.0,
                        if let Numeric::Float(context) = it { context } else { Context::INTEGER },
                    ),
                )
            }),
        }
    }
}
