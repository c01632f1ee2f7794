//! Places, references and coercions.

use std::ops::Range;

use floatproof_lang::builder::{Flow, Frontend, Place, Term};
use floatproof_num::Comparison;
use syn::Expr;

use super::tag::{scalar, shared};
use super::{Lowerer, Tag, Value};
use crate::address;
use crate::types::{Shape, Type, USIZE};

const OUT_OF_BOUNDS: &str = "index out of bounds";

#[derive(Clone)]
pub enum Spot {
    /// A value that nothing else names.
    Temporary(Value),
    /// A copy of a place, so a change to it would be lost.
    Fixed(Value),
    /// With the range that a slice covers of what is there.
    Place(Place, Option<Range<usize>>),
}

pub fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name.to_string(),
        syn::Member::Unnamed(position) => position.index.to_string(),
    }
}

impl Lowerer<'_> {
    /// `is_mutable` asks for `IndexMut` and `DerefMut` where they can be had.
    pub(super) fn spot(
        &mut self,
        expr: &'static Expr,
        is_mutable: bool,
        want: &Type,
    ) -> Flow<Spot> {
        let site = address(expr);
        match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.spot(expr, is_mutable, want)
            }
            Expr::Path(path) => match self.local(path)? {
                Some(Value::Reference(_, cell)) => Ok(Spot::Place(cell.into(), None)),
                Some(value) => Ok(Spot::Fixed(value)),
                None => self.at(expr, |this| this.path_value(path, want)).map(Spot::Temporary),
            },
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr: inner, .. }) => {
                self.at(expr, |this| {
                    let spot = this.spot(inner, is_mutable, &Type::Any)?;
                    this.next_layer(&spot, is_mutable, site)
                })
            }
            Expr::Field(it) => self.at(expr, |this| {
                let (mut spot, name) =
                    (this.spot(&it.base, is_mutable, &Type::Any)?, member_name(&it.member));
                loop {
                    let of = this.read(&spot).map(|it| this.type_of(&it))?;
                    let position = match of.shape() {
                        Some(Shape::Tuple) => name.parse().ok(),
                        Some(Shape::Data(data))
                            if !data.is_enum
                                && (!data.is_standard("Box")
                                    || this.scope.frame.home.is_standard()) =>
                        {
                            let is_open = this.scope.frame.home.sees(&data.home);
                            data.variants[0].fields.iter().position(|it| {
                                it.0 == name
                                    && (is_open || !matches!(it.1.vis, syn::Visibility::Inherited))
                            })
                        }
                        _ => None,
                    };
                    match position {
                        Some(position) => return this.field(&spot, position),
                        None => spot = this.next_layer(&spot, is_mutable, site)?,
                    }
                }
            }),
            Expr::Index(it) => self.at(expr, |this| {
                let spot = this.spot(&it.expr, is_mutable, &Type::Any)?;
                let position = this.expr(&it.index, &Type::Any)?;
                this.indexed(spot, &position, is_mutable, site)
            }),
            _ => self.expr(expr, want).map(Spot::Temporary),
        }
    }

    fn next_layer(&mut self, spot: &Spot, is_mutable: bool, site: usize) -> Flow<Spot> {
        self.b.charge(100)?;
        match self.dereference(spot, is_mutable, site)? {
            Some(next) => Ok(next),
            None => Err(self.read(spot).map(|it| self.unexpected(&it))?),
        }
    }

    pub(super) fn field(&mut self, spot: &Spot, position: usize) -> Flow<Spot> {
        let position = self.b.integer(position as i64);
        self.part(spot, position)
    }

    fn part(&mut self, spot: &Spot, position: Term) -> Flow<Spot> {
        let mut element = |whole| {
            self.split(whole, |this, whole| {
                // Of several lengths, the check of an index has left no run with one that is too short.
                let is_past = this
                    .b
                    .known_integer(position)
                    .map_or(whole.parts().is_empty(), |it| it as usize >= whole.parts().len());
                this.panic_unless(
                    Term::truth(!(is_past && matches!(whole.tag(), Some(Tag::Sequence(_))))),
                    OUT_OF_BOUNDS,
                )?;
                this.b.element(whole.parts(), position)
            })
        };
        Ok(match spot {
            Spot::Temporary(whole) => Spot::Temporary(element(whole)?),
            Spot::Fixed(whole) => Spot::Fixed(element(whole)?),
            Spot::Place(place, Some(Range { start: start @ 1.., .. })) => {
                let position =
                    self.b.evaluate(floatproof_num::Context::INTEGER, position + *start as f64);
                Spot::Place(place.clone().part(position), None)
            }
            Spot::Place(place, _) => Spot::Place(place.clone().part(position), None),
        })
    }

    fn indexed(
        &mut self,
        mut spot: Spot,
        position: &Value,
        is_mutable: bool,
        site: usize,
    ) -> Flow<Spot> {
        loop {
            let whole = self.read(&spot)?;
            let of = self.type_of(&whole);
            if of.is_sequence() && position.term().is_some() {
                self.has_type(position, &USIZE);
                let (position, length) = (self.term(position)?, self.length_of(&whole)?);
                let length = self.term(&length)?;
                let is_within = self.b.compare(Comparison::Less, position, length);
                self.panic_unless(is_within, OUT_OF_BOUNDS)?;
                return self.part(&spot, position);
            }
            let is_mutable = is_mutable && !matches!(spot, Spot::Fixed(_));
            if let Some(found) = self.overloaded(
                &spot,
                [["Index", "index"], ["IndexMut", "index_mut"]],
                std::slice::from_ref(position),
                is_mutable,
                site,
            )? {
                return Ok(found);
            }
            spot = self.next_layer(&spot, is_mutable, site)?;
        }
    }

    /// The target of what a pair of traits such as `Deref` and `DerefMut` gives.
    fn overloaded(
        &mut self,
        spot: &Spot,
        methods: [[&str; 2]; 2],
        rest: &[Value],
        is_mutable: bool,
        site: usize,
    ) -> Flow<Option<Spot>> {
        let of = self.read(spot).map(|it| self.type_of(&it))?;
        if self.shared.types.is_open(&of) {
            return Ok(None);
        }
        let is_mutable = is_mutable
            && !matches!(spot, Spot::Fixed(_))
            && self.implements(&of, self.standard_trait(methods[1][0]), 0);
        let arguments = [&[self.borrow(spot, is_mutable)?], rest].concat();
        let reference =
            self.call_standard(&of, methods[usize::from(is_mutable)], &arguments, site)?;
        reference.map(|it| self.target(&it)).transpose()
    }

    pub(super) fn length_of(&mut self, sequence: &Value) -> Flow<Value> {
        self.split(sequence, |this, it| match it.tag() {
            Some(Tag::Sequence(_)) => Ok(this.size(it.parts().len())),
            _ => Err(this.unexpected(it)),
        })
    }

    pub(super) fn slice(&mut self, spot: &Spot, range: Range<usize>) -> Flow<Spot> {
        Ok(match spot {
            Spot::Place(place, outer) => {
                let start = outer.as_ref().map_or(0, |it| it.start);
                Spot::Place(place.clone(), Some(start + range.start..start + range.end))
            }
            Spot::Temporary(whole) => Spot::Temporary(self.window(whole, Some(&range))?),
            Spot::Fixed(whole) => Spot::Fixed(self.window(whole, Some(&range))?),
        })
    }

    fn window(&mut self, whole: &Value, range: Option<&Range<usize>>) -> Flow<Value> {
        self.split(whole, |this, whole| {
            let tag = Tag::Sequence(Shape::Slice.of([this.type_of(whole).part(0)]));
            match (whole, range.filter(|it| it.len() != whole.parts().len())) {
                (Value::Record(_, parts), None) => Ok(Value::Record(tag, parts.clone())),
                (_, range) => range
                    .and_then(|it| whole.parts().get(it.clone()))
                    .map(|it| Value::record(tag, it.to_vec()))
                    .ok_or_else(|| this.unexpected(whole)),
            }
        })
    }

    /// What a reference, an array, a `Vec` or a smart pointer leads to.
    pub(super) fn dereference(
        &mut self,
        spot: &Spot,
        is_mutable: bool,
        site: usize,
    ) -> Flow<Option<Spot>> {
        let value = self.read(spot)?;
        let of = self.type_of(&value);
        match (of.shape(), spot, &self.b.alternatives(&value)[..]) {
            (Some(Shape::Shared | Shape::Mutable), ..) => self.target(&value).map(Some),
            (Some(Shape::Slice), ..) => Ok(None),
            (_, Spot::Place(..) | Spot::Temporary(_), [only]) if of.is_sequence() => {
                self.slice(spot, 0..only.parts().len()).map(Some)
            }
            _ if of.is_sequence() => self.window(&value, None).map(|it| Some(Spot::Fixed(it))),
            (Some(Shape::Data(_)), ..) => self.overloaded(
                spot,
                [["Deref", "deref"], ["DerefMut", "deref_mut"]],
                &[],
                is_mutable,
                site,
            ),
            _ => Ok(None),
        }
    }

    pub(super) fn target(&mut self, reference: &Value) -> Flow<Spot> {
        match &self.b.alternatives(reference)[..] {
            [Value::Record(Tag::Shared, parts)] => Ok(Spot::Fixed(parts[0].clone())),
            [Value::Record(Tag::Mutable(_, range), parts)]
                if let Value::Reference(_, cell) = parts[0] =>
            {
                Ok(Spot::Place(
                    Place { cell, path: parts.iter().filter_map(Value::term).collect() },
                    range.clone(),
                ))
            }
            [other] => Err(self.unexpected(other)),
            _ => self
                .split(reference, |this, it| this.target(it).and_then(|it| this.read(&it)))
                .map(Spot::Fixed),
        }
    }

    /// A value with every reference around it taken off.
    pub(super) fn peeled(&mut self, value: &Value) -> Flow<Value> {
        if !matches!(value.tag(), Some(Tag::Scalar(_))) && self.type_of(value).is_reference() {
            return self
                .target(value)
                .and_then(|it| self.read(&it))
                .and_then(|it| self.peeled(&it));
        }
        Ok(value.clone())
    }

    pub(super) fn read(&mut self, spot: &Spot) -> Flow<Value> {
        match spot {
            Spot::Temporary(value) | Spot::Fixed(value) => Ok(value.clone()),
            Spot::Place(place, range) => match self.b.read(place)? {
                Value::Unset => Err(self.unmodelled("a variable that outlives its block")),
                whole if range.is_some() => self.window(&whole, range.as_ref()),
                value => Ok(value),
            },
        }
    }

    pub(super) fn write(&mut self, spot: &Spot, value: Value) -> Flow<()> {
        let Spot::Place(place, None) = spot else {
            return Err(self.unmodelled("a change through this name"));
        };
        let of = self.read(spot).map(|it| self.type_of(&it))?;
        let value = self.coerce(value, &of)?;
        self.b.write(place, &value)
    }

    pub(super) fn borrow(&mut self, spot: &Spot, is_mutable: bool) -> Flow<Value> {
        let value = self.read(spot)?;
        let of = self.type_of(&value);
        let (place, range) = match spot {
            _ if !is_mutable => return Ok(shared(value)),
            Spot::Place(place, range) => (place.clone(), range.clone()),
            Spot::Temporary(_) => (self.b.allocate(value).into(), None),
            Spot::Fixed(_) => return Err(self.unmodelled("a change through this name")),
        };
        let path = place.path.iter().map(|it| scalar(&USIZE, *it));
        Ok(Value::record(
            Tag::Mutable(of, range),
            [Value::Reference(Tag::Cell, place.cell)].into_iter().chain(path),
        ))
    }

    /// Gives a value the type that its place declares.
    pub(super) fn coerce(&mut self, value: Value, to: &Type) -> Flow<Value> {
        let (from, to) = (self.type_of(&value), self.head(to));
        if !(from.is_reference() && to.is_reference())
            || self.shared.types.may_be(&from, &to)
            || matches!(value.tag(), Some(Tag::Vacant(_)))
        {
            self.unify(&from, &to);
            return Ok(value);
        }
        let (is_mutable, mut spot) = (to.shape() == Some(Shape::Mutable), self.target(&value)?);
        loop {
            let of = self.read(&spot).map(|it| self.type_of(&it))?;
            if self.shared.types.may_be(&of, &to.part(0)) {
                self.unify(&of, &to.part(0));
                return self.borrow(&spot, is_mutable);
            }
            spot = self.next_layer(&spot, is_mutable, 0)?;
        }
    }
}
