//! Inputs of the sizes that callers pass, which take a function down its usual paths.

use std::hash::{DefaultHasher, Hasher};

use floatproof_ir::{Function, Interpreter, Scalar, Value};
use floatproof_lang::{Instance, Layout};
use floatproof_num::{Number, Op};

/// How many inputs are drawn in search of one that the function's guards accept.
const ATTEMPTS: usize = 20;

/// Always gives the same sequence.
#[derive(Default)]
pub struct Plausible(DefaultHasher);

impl Plausible {
    /// One input in ten is taken without regard to the guards, so that they are compared too.
    pub fn draw(
        &mut self,
        interpreter: &mut Interpreter<'_>,
        function: &Function,
        instance: &Instance,
    ) -> Vec<Value> {
        let attempts = if self.below(10) == 0.0 { 0 } else { ATTEMPTS };
        let mut inputs = (0..attempts).map(|_| self.any(function, instance));
        let covered = inputs.find(|input| interpreter.covers(instance.id, input) != Some(false));
        covered.unwrap_or_else(|| self.any(function, instance))
    }

    fn any(&mut self, function: &Function, instance: &Instance) -> Vec<Value> {
        let mut values: Vec<_> =
            function.parameters.iter().map(|it| self.scalar(it.scalar)).collect();
        let mut layouts: Vec<_> = instance.arguments.iter().map(|it| &it.layout).collect();
        while let Some(layout) = layouts.pop() {
            match layout {
                Layout::Sequence { items, .. } => layouts.extend(items),
                Layout::Record { fields, .. } => layouts.extend(fields.iter().map(|(_, it)| it)),
                Layout::Choice { position, options } => {
                    values[*position] = self.below(options.len()).into();
                    layouts.extend(options);
                }
                // An unsigned type has no negative value to pass, whatever the guards say.
                Layout::Number { type_name, position } if type_name.starts_with('u') => {
                    let size = values[*position].as_number().map_or(0.0, |it| it.to_f64().abs());
                    values[*position] = size.into();
                }
                Layout::Number { .. } | Layout::Truth { .. } | Layout::Fixed(_) => {}
            }
        }
        values
    }

    /// Most floats lie between 0.001 and 100,000; a few are whole, zero or negative.
    fn scalar(&mut self, scalar: Scalar) -> Value {
        let Scalar::Number(context) = scalar else { return Value::Bool(self.below(2) == 0.0) };
        let size = match self.below(8) as u8 {
            _ if context.format().is_none() => self.below(25),
            0 => self.below(10),
            1..=3 => self.unit(),
            4 => 10.0 * self.unit(),
            _ => 10_f64.powf(8.0 * self.unit() - 3.0),
        };
        let value = if self.below(25) == 0.0 { -size } else { size };
        Value::Number(
            Number::apply(Op::Cast, context, &[&value.into()], 64).expect("a small number"),
        )
    }

    fn below(&mut self, count: usize) -> f64 {
        (self.unit() * count as f64).floor()
    }

    fn unit(&mut self) -> f64 {
        self.0.write_u8(0);
        (self.0.finish() >> 11) as f64 / (1u64 << 53) as f64
    }
}
