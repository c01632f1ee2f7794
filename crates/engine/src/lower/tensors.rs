//! Tensors, whose shapes must be known while lowering.

use floatproof_ir::{Expr, Slot, Span, Tensor, Value};

use super::machine::{Flow, Machine, Symbol, unlowered};
use crate::dag::{NodeId, Relation};
use crate::rules::Rule;

impl<'p> Machine<'p> {
    #[inline(never)]
    pub fn array(&mut self, elements: &'p [Expr], span: Span) -> Flow<Symbol> {
        let parts = elements.iter().map(|element| self.eval(element)).collect::<Flow<Vec<_>>>()?;
        self.stack(vec![parts.len()], &parts, span)
    }

    #[inline(never)]
    pub fn tabulate(
        &mut self,
        indices: &'p [(Slot, Expr)],
        body: &'p Expr,
        span: Span,
    ) -> Flow<Symbol> {
        let shape =
            indices.iter().map(|(_, count)| self.length(count)).collect::<Flow<Vec<_>>>()?;
        self.charge(
            shape.iter().fold(1, |size: usize, &length| size.saturating_mul(length.max(1))),
            span,
        )?;
        let mut parts = Vec::new();
        for mut offset in 0..shape.iter().product() {
            for ((slot, _), length) in indices.iter().zip(&shape).rev() {
                let index = self.integer(offset % length);
                self.store(*slot, index);
                offset /= length;
            }
            self.charge(indices.len(), span)?;
            parts.push(self.eval(body)?);
        }
        if shape.is_empty() { Ok(parts.swap_remove(0)) } else { self.stack(shape, &parts, span) }
    }

    fn length(&mut self, count: &'p Expr) -> Flow<usize> {
        let id = self.number(count)?;
        let range = self.builder.range(id);
        let [least, most] = [range.lo, range.hi].map(|end| end.ceil() as usize);
        if least != most || range.nan {
            return Err(unlowered("the length of a tensor depends on the inputs", count.span));
        }
        Ok(least)
    }

    fn stack(&mut self, mut shape: Vec<usize>, parts: &[Symbol], span: Span) -> Flow<Symbol> {
        let inner = parts.first().map_or(&[][..], Value::shape);
        if parts.iter().any(|part| matches!(part, Value::Unit)) {
            return Err(unlowered("it is ill-typed", span));
        }
        if parts.iter().any(|part| part.shape() != inner) {
            return self.fail();
        }
        shape.extend(inner);
        self.charge(
            parts.iter().map(|part| 4 * part.scalars().len()).sum::<usize>() + shape.len(),
            span,
        )?;
        Ok(Tensor::new(shape, parts.iter().flat_map(Value::scalars).cloned().collect()).into())
    }

    #[inline(never)]
    pub fn size(&mut self, tensor: &'p Expr, axis: &'p Expr) -> Flow<Symbol> {
        let (tensor, position) = (self.eval(tensor)?, self.number(axis)?);
        let shape = tensor.shape();
        self.pick(position, shape.len(), axis.span, |machine, axis| machine.integer(shape[axis]))
    }

    #[inline(never)]
    pub fn index(&mut self, tensor: &'p Expr, indices: &'p [Expr], span: Span) -> Flow<Symbol> {
        let mut value = self.eval(tensor)?;
        for position in self.numbers(indices)? {
            let (&length, inner) =
                value.shape().split_first().ok_or_else(|| unlowered("it is ill-typed", span))?;
            let size: usize = inner.iter().product();
            value = self.pick(position, length, span, |_, k| {
                match &value.scalars()[k * size..][..size] {
                    [scalar] if inner.is_empty() => scalar.clone(),
                    elements => Tensor::new(inner.to_vec(), elements.to_vec()).into(),
                }
            })?;
        }
        Ok(value)
    }

    /// The choice at a position, which must be an integer under `length`.
    fn pick(
        &mut self,
        position: NodeId,
        length: usize,
        span: Span,
        choice: impl Fn(&mut Self, usize) -> Symbol,
    ) -> Flow<Symbol> {
        let range = self.builder.range(position);
        let possible = (range.lo.ceil() as usize..length).take_while(|&k| k as f64 <= range.hi);
        let (mut is_valid, mut picked) = (self.builder.bool(false), None);
        for k in possible {
            let (value, here) = (choice(self, k), self.builder.constant(k as f64));
            self.charge(value.scalars().len(), span)?;
            let is_here = self.builder.compare(Relation::Equal, position, here);
            is_valid = self.builder.or(is_valid, is_here);
            picked = match picked {
                Some(others) => Some(
                    self.select(is_here, &value, &others)
                        .ok_or_else(|| unlowered("it is ill-typed", span))?,
                ),
                None => Some(value),
            };
        }
        // An integer that has only these values is valid, though no one comparison shows it.
        if self.builder.dag.is_integer(position)
            && !range.nan
            && range.lo >= 0.0
            && (range.hi < length as f64 || Rule::ValidIndex.is_broken())
        {
            is_valid = self.builder.bool(true);
        }
        self.fail_unless(is_valid)?;
        Ok(picked.unwrap_or(Value::Unit))
    }
}
