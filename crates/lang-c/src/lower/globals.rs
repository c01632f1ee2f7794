//! What outlasts a call, or changes behind its back: globals, statics and volatile objects.

use std::sync::Arc;

use floatproof_lang::Argument;
use floatproof_lang::builder::{Cell, Flow, Frontend, Place};
use floatproof_num::Test;
use rustc_hash::FxHashMap;

use super::tag::{Value, context, typed};
use super::{Frame, Lowerer};
use crate::syntax::Variable;
use crate::types::{Kind, Type};
use crate::unit::Unit;

const OUTSIDE: &str = "globals, statics and volatile reads may hold any finite value of their type";

/// What makes two uses those of one object.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    /// The address of a definition that only its own unit sees.
    Private(usize),
    Shared(String),
}

#[derive(Default)]
pub(super) struct Outside {
    /// There is no cell yet while a constant's own value is worked out.
    cells: FxHashMap<Identity, Option<Cell>>,
    /// The cells that are not automatic, each with the paths that volatile reads have used up.
    spent: FxHashMap<Cell, Vec<Vec<Option<i64>>>>,
    volatile_reads: usize,
}

impl Outside {
    /// Notes that something other than the function may write to a cell. If it holds inputs, they
    /// are what the first volatile reads give.
    pub fn expose(&mut self, cell: Cell, holds_inputs: bool) {
        self.spent.insert(cell, if holds_inputs { Vec::new() } else { vec![Vec::new()] });
    }
}

type Definition = (Arc<Unit>, Arc<Variable>);

impl Lowerer<'_> {
    pub(super) fn global(&mut self, unit: &Arc<Unit>, name: &str) -> Flow<Cell> {
        let own = unit.declarations.globals.get(name);
        if own.is_none() && unit.declarations.scope.contains_key(name) {
            return self.unmodelled(&format!("the definition of `{name}`"));
        }
        let identity = match own {
            Some(own) if own.is_static => Identity::Private(Arc::as_ptr(own).addr()),
            _ => Identity::Shared(name.into()),
        };
        if let Some(&Some(cell)) = self.outside.cells.get(&identity) {
            return Ok(cell);
        }
        let (unit, variable) = match (own, &self.definitions(unit, name)[..]) {
            (_, [found]) => found.clone(),
            (Some(own), _) if !own.ty.is_const => (unit.clone(), own.clone()),
            (_, []) => return Err(self.b.unknown(format!("no definition of `{name}` was found"))),
            _ => return Err(self.b.unknown(format!("several files define `{name}`"))),
        };
        self.use_unit(&unit);
        let mut frame = Frame::new(&unit, "", &[]);
        self.lasting(&mut frame, identity, &variable, format!("global {name}"))
    }

    /// The unit's own, or else the main one's, or else those of the other files.
    fn definitions(&self, unit: &Arc<Unit>, name: &str) -> Vec<Definition> {
        let defined = |unit: &Arc<Unit>| {
            let variable = unit.declarations.globals.get(name).filter(|it| it.is_definition)?;
            Some((unit.clone(), variable.clone()))
        };
        let exported = |unit: &Arc<Unit>| defined(unit).filter(|(_, it)| !it.is_static);
        match defined(unit).or_else(|| exported(self.main)) {
            Some(found) => vec![found],
            None => self.project.mentioning(self.main, name).iter().filter_map(exported).collect(),
        }
    }

    /// The cell of a global or a static. Unless it is constant, what it holds is an input.
    pub(super) fn lasting<'f>(
        &mut self,
        frame: &mut Frame<'f>,
        identity: Identity,
        variable: &'f Variable,
        name: String,
    ) -> Flow<Cell> {
        match self.outside.cells.get(&identity) {
            Some(Some(cell)) => return Ok(*cell),
            Some(None) => return self.unmodelled("a constant that refers to itself"),
            None => self.outside.cells.insert(identity.clone(), None),
        };
        let (ty, span) = (&variable.ty, self.b.span);
        let cell = self.before(|this| {
            this.at(frame.unit, variable.extent);
            let value = match &variable.initializer {
                _ if !ty.is_const => this.extra_input(name, &variable.name, ty)?,
                initializer => this.initial(frame, ty, initializer.as_ref())?,
            };
            Ok(this.b.allocate(value))
        });
        self.outside.cells.remove(&identity);
        let cell = cell?;
        self.b.at(span);
        self.outside.cells.insert(identity, Some(cell));
        self.constants.extend(ty.is_const.then_some(cell));
        self.outside.expose(cell, !ty.is_const);
        Ok(cell)
    }

    /// Only the function can reach an automatic variable. Any other may change before each read.
    pub(super) fn read_volatile(&mut self, place: Option<&Place>, ty: &Type) -> Flow<Value> {
        match place {
            Some(place) if !self.outside.spent.contains_key(&place.cell) => {
                self.accesses.push((place.cell, false));
                let value = self.b.read(place)?;
                // A product that went through memory is rounded, and is no longer fused.
                let Kind::Float(_) = ty.kind else { return Ok(value) };
                return self.term(&value).map(|term| typed(ty, term));
            }
            _ if self.loops > 0 => return self.unmodelled("a volatile read in a loop"),
            Some(place) if self.accesses.contains(&(place.cell, true)) => {
                self.require_finite(place, ty)?;
            }
            Some(place) if self.is_first_read(place) => return self.b.read(place),
            _ => {}
        }
        self.outside.volatile_reads += 1;
        let name = format!("volatile {}", self.outside.volatile_reads);
        self.before(|this| this.extra_input(name.clone(), &name, ty))
    }

    /// A new input covers what the function wrote only if that is finite.
    fn require_finite(&mut self, place: &Place, ty: &Type) -> Flow<()> {
        let format = match ty.kind {
            Kind::Float(format) => format,
            _ if ty.is_aggregate() || ty.enumerators.is_some() => {
                return self.unmodelled("a volatile read of this type after a write");
            }
            _ => return Ok(()),
        };
        let held = self.b.read(place).and_then(|value| self.term(&value))?;
        let is_finite = self.b.test(Test::IsFinite, context(format), held);
        self.guard(is_finite, |this| this.b.unknown("a volatile float is set to no finite value"))
    }

    fn is_first_read(&mut self, place: &Place) -> bool {
        let path: Vec<_> = place.path.iter().map(|&step| self.b.known_integer(step)).collect();
        let spent = self.outside.spent.entry(place.cell).or_default();
        let may_meet = |(a, b): (&Option<i64>, &Option<i64>)| a.zip(*b).is_none_or(|(a, b)| a == b);
        let is_first = !spent.iter().any(|other| other.iter().zip(&path).all(may_meet));
        spent.push(path);
        is_first
    }

    /// Lowers something as if it ran before the function.
    fn before<X>(&mut self, body: impl FnOnce(&mut Self) -> Flow<X>) -> Flow<X> {
        self.hoisted(body).map_err(|obstacle| self.b.at(obstacle.span).unknown(obstacle.reason))
    }

    fn extra_input(&mut self, name: String, path: &str, ty: &Type) -> Flow<Value> {
        self.trust(OUTSIDE);
        let (value, layout) = self.input(path, ty)?;
        self.arguments.push(Argument { name, layout });
        Ok(value)
    }
}
