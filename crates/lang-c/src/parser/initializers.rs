//! Initializers, with designators and with inner braces left out.

use std::collections::BTreeMap;

use super::{Parsed, Parser};
use crate::syntax::{ExprKind, Initializer};
use crate::types::{Kind, Type};

/// The positions that lead from an object to one of its parts.
type Path = Vec<usize>;

fn part<'t>(whole: &'t Type, path: &[usize]) -> Option<&'t Type> {
    path.iter().try_fold(whole, |ty, &position| ty.part(position))
}

fn is_union(ty: &Type) -> bool {
    matches!(&ty.kind, Kind::Record(record) if record.is_union)
}

/// The way to a member, through any members that have no name.
pub(super) fn member(ty: &Type, name: &str) -> Option<Path> {
    let Kind::Record(record) = &ty.kind else { return None };
    record.fields().iter().enumerate().find_map(|(position, (own, field))| {
        let rest =
            if own.is_empty() { member(field, name)? } else { (own == name).then(Vec::new)? };
        Some([vec![position], rest].concat())
    })
}

impl Parser<'_> {
    /// An array with no length gets it from here.
    pub(super) fn initializer(&mut self, ty: &mut Type) -> Parsed<Initializer> {
        let initializer = match self.peek() {
            "{" => self.braced(ty)?,
            _ => Initializer::Value(self.assignment().and_then(|value| self.converted(value, ty))?),
        };
        if let (Kind::Array(_, length @ None), Initializer::Parts(parts)) =
            (&mut ty.kind, &initializer)
        {
            *length = Some(parts.last_key_value().map_or(0, |(last, _)| last + 1));
        }
        Ok(initializer)
    }

    fn braced(&mut self, ty: &Type) -> Parsed<Initializer> {
        self.expect("{")?;
        let mut whole = Initializer::Parts(BTreeMap::new());
        let mut path = if ty.is_aggregate() { vec![0] } else { Vec::new() };
        while !self.eat("}") {
            let start = self.at;
            if matches!(self.peek(), "." | "[") {
                path = self.designation(ty)?;
            }
            let item = self.nested(|this| this.item(ty, &mut path))?;
            if insert(&mut whole, ty, &path, item).is_none() {
                return self.refuse(start, "an initializer overrides part of another");
            }
            advance(ty, &mut path);
            if self.peek() != "}" {
                self.expect(",")?;
            }
        }
        Ok(whole)
    }

    /// One item of a list. Without braces, it belongs to the first part that has its type.
    fn item(&mut self, whole: &Type, path: &mut Path) -> Parsed<Initializer> {
        let start = self.at;
        let value = if self.peek() == "{" { None } else { Some(self.assignment()?) };
        loop {
            let Some(ty) = part(whole, path) else {
                return self.refuse(start, "an initializer has too many items");
            };
            match value {
                None => return self.braced(ty),
                Some(ref value)
                    if ty.is_aggregate() && value.ty != *ty && !is_text(&value.kind, ty) =>
                {
                    path.push(0);
                }
                Some(value) => return self.converted(value, ty).map(Initializer::Value),
            }
        }
    }

    fn designation(&mut self, whole: &Type) -> Parsed<Path> {
        let (start, mut path) = (self.at, Vec::new());
        while !self.eat("=") {
            let steps = if self.eat("[") {
                let position = self.constant()?;
                self.expect("]")?;
                position.try_into().ok().map(|position| vec![position])
            } else {
                self.expect(".")?;
                let name = self.name()?;
                part(whole, &path).and_then(|ty| member(ty, name))
            };
            let Some(steps) = steps else {
                return self.refuse(start, "a designator names nothing");
            };
            path.extend(steps);
        }
        Ok(path)
    }
}

/// Whether a string is what fills an array.
fn is_text(value: &ExprKind, ty: &Type) -> bool {
    matches!((value, &ty.kind), (ExprKind::Text, Kind::Array(element, _)) if element.is_integer())
}

/// Moves to the next part, out of any part that is full.
fn advance(whole: &Type, path: &mut Path) {
    while let Some(last) = path.pop() {
        let parent = part(whole, path).filter(|parent| !is_union(parent));
        if path.is_empty() || parent.is_some_and(|parent| parent.part(last + 1).is_some()) {
            return path.push(last + 1);
        }
    }
}

fn insert(into: &mut Initializer, ty: &Type, path: &[usize], item: Initializer) -> Option<()> {
    let Some((&position, rest)) = path.split_first() else {
        *into = item;
        return Some(());
    };
    let Initializer::Parts(parts) = into else { return None };
    if is_union(ty) {
        parts.retain(|&other, _| other == position);
    }
    let inner = parts.entry(position).or_insert_with(|| Initializer::Parts(BTreeMap::new()));
    insert(inner, ty.part(position)?, rest, item)
}
