//! The types that the source leaves out, as of `0.1` in `let mut sum = 0.1; sum += x`.
//!
//! Each such place has a variable, which is unified with the types that its values meet while a
//! function is lowered. A pass that had to guess at a variable is thrown away, and the next one
//! starts with all that it learnt. Only a pass without a guess is kept.
//!
//! A number that meets no type is `f64` or `i32`, as it is for the compiler. But the compiler also
//! sees code that lowering skips and types that are not modelled, so a variable that may have
//! met either is *doubted*: it gets no default, and what needs it is unknown.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::types::{I32, Shape, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Any,
    Float,
    Integer,
}

struct Variable {
    kind: Kind,
    value: Option<Type>,
    is_doubted: bool,
}

/// The calls that lead to a place, its syntax, and a number to tell apart several variables there.
pub type Key = (u64, usize, usize);

#[derive(Default)]
pub struct Inference {
    keys: FxHashMap<Key, usize>,
    variables: Vec<Variable>,
    has_learnt: bool,
    pub has_guessed: bool,
    /// Nothing more can be learnt, so there is no more guessing.
    pub is_settled: bool,
    /// Two values that must have one type do not. The code is wrong, or a default was.
    pub conflict: Option<[Type; 2]>,
}

impl Inference {
    pub fn variable(&mut self, key: Key, kind: Kind) -> Type {
        let position = *self.keys.entry(key).or_insert(self.variables.len());
        if position == self.variables.len() {
            self.variables.push(Variable { kind, value: None, is_doubted: false });
        }
        self.head(&Type::Variable(position))
    }

    /// A type with its outermost part resolved.
    pub fn head<'t>(&'t self, mut of: &'t Type) -> Type {
        while let Type::Variable(position) = of
            && let Some(next) = &self.variables[*position].value
        {
            of = next;
        }
        of.clone()
    }

    pub fn resolved(&self, of: &Type) -> Type {
        match self.head(of) {
            Type::Compound(shape, parts) => shape.of(parts.iter().map(|it| self.resolved(it))),
            other => other,
        }
    }

    pub fn kind(&self, of: &Type) -> Kind {
        match self.head(of) {
            Type::Float(_) => Kind::Float,
            Type::Integer(..) => Kind::Integer,
            Type::Variable(position) => self.variables[position].kind,
            _ => Kind::Any,
        }
    }

    /// Whether nothing at all is known of a type.
    pub fn is_open(&self, of: &Type) -> bool {
        matches!(self.head(of), Type::Any | Type::Variable(_)) && self.kind(of) == Kind::Any
    }

    pub fn free(&self, of: &Type) -> Vec<usize> {
        match self.head(of) {
            Type::Variable(position) => vec![position],
            other => other.parts().iter().flat_map(|it| self.free(it)).collect(),
        }
    }

    pub fn doubt(&mut self, of: &Type) {
        self.free(of).into_iter().for_each(|position| self.variables[position].is_doubted = true);
    }

    /// Whether two types may turn out to be one.
    pub fn may_be(&self, a: &Type, b: &Type) -> bool {
        match (self.head(a), self.head(b)) {
            (a, b) if self.is_open(&a) || self.is_open(&b) => true,
            (Type::Variable(_), _) | (_, Type::Variable(_)) => self.kind(a) == self.kind(b),
            (Type::Compound(f, x), Type::Compound(g, y)) => {
                f == g && x.len() == y.len() && x.iter().zip(&*y).all(|(a, b)| self.may_be(a, b))
            }
            (a, b) => a == b,
        }
    }

    /// Records that two types are one, or that a reference to one is coerced to the other.
    pub fn unify(&mut self, a: &Type, b: &Type) {
        match (self.head(a), self.head(b)) {
            (Type::Any, _) | (_, Type::Any) => {}
            (Type::Opaque(_), other) | (other, Type::Opaque(_)) => self.doubt(&other),
            (a, b) if a == b => {}
            (Type::Variable(position), other) if self.variables[position].kind == Kind::Any => {
                self.bind(position, other)
            }
            (other, Type::Variable(position)) | (Type::Variable(position), other) => {
                self.bind(position, other)
            }
            (a, b) if a.is_reference() && b.is_reference() => {
                self.unify_targets(&a.part(0), &b.part(0))
            }
            (Type::Compound(f, x), Type::Compound(g, y)) if f == g && x.len() == y.len() => {
                x.iter().zip(&*y).for_each(|(a, b)| self.unify(a, b));
            }
            (a, b) if a.is_sequence() && b.is_sequence() => self.unify(&a.part(0), &b.part(0)),
            (a, b) if self.is_definite(&a) && self.is_definite(&b) => self.conflict = Some([a, b]),
            (a, b) => self.doubt(&Shape::Tuple.of([a, b])),
        }
    }

    /// Whether it is a number or a type of the user's, so that no other type stands for it.
    fn is_definite(&self, of: &Type) -> bool {
        self.kind(of) != Kind::Any || of.data().is_some_and(|it| !it.home.is_standard())
    }

    fn unify_targets(&mut self, a: &Type, b: &Type) {
        let (a, b) = (self.head(a), self.head(b));
        match (a.is_reference(), b.is_reference()) {
            (true, false) if !self.is_open(&b) => self.unify_targets(&a.part(0), &b),
            (false, true) if !self.is_open(&a) => self.unify_targets(&a, &b.part(0)),
            _ => self.unify(&a, &b),
        }
    }

    fn bind(&mut self, position: usize, value: Type) {
        let Variable { kind, is_doubted, .. } = self.variables[position];
        if (kind == Kind::Any || kind == self.kind(&value))
            && !self.free(&value).contains(&position)
        {
            if is_doubted {
                self.doubt(&value);
            }
            (self.variables[position].value, self.has_learnt) = (Some(value), true);
        }
    }

    /// Whether another pass could do better than the last, with no defaults.
    pub fn has_progressed(&mut self) -> bool {
        std::mem::take(&mut self.has_learnt)
    }

    /// Gives numbers their default types. Without `f32` anywhere, a float is beyond doubt.
    pub fn settle(&mut self, has_single: bool, skipped: &[Type]) {
        let skipped: FxHashSet<usize> = skipped.iter().flat_map(|it| self.free(it)).collect();
        for (position, it) in
            self.variables.iter_mut().enumerate().filter(|it| it.1.value.is_none())
        {
            let is_doubted = it.is_doubted || skipped.contains(&position);
            it.value = match it.kind {
                Kind::Float if !(is_doubted && has_single) => Some(Type::Float(64)),
                Kind::Integer if !is_doubted => Some(Type::Integer(I32, false)),
                _ => None,
            };
            self.has_learnt |= it.value.is_some();
        }
        self.is_settled = !self.has_progressed();
    }
}
