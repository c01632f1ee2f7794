//! Seeded inputs, many of them at the edges where rules change.

use floatproof_ir::{Function, Scalar, Value};
use floatproof_lang::{Argument, Layout};
use floatproof_num::{Context, Number, Op, power_of_two};

/// Steele, Lea and Flood's SplitMix.
pub struct Random(u64);

impl Random {
    pub fn named(name: &str) -> Self {
        Self(name.bytes().fold(0, |seed, byte| Self(seed ^ u64::from(byte)).bits()))
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.bits() % count as u64) as usize
    }

    pub fn pick<X: Copy>(&mut self, all: &[X]) -> X {
        all[self.below(all.len())]
    }

    fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 * power_of_two(-53)
    }

    fn float(&mut self) -> f64 {
        const SPECIAL: [f64; 10] =
            [0.0, 0.0, 1.0, 2.0, f64::INFINITY, f64::NAN, f64::MAX, f64::MIN_POSITIVE, 5e-324, 0.1];
        let size = match self.below(10) {
            0..=2 => self.pick(&SPECIAL),
            3 => self.below(50) as f64 / self.pick(&[1.0, 2.0, 4.0]),
            4 => self.below(10_000) as f64 / 1000.0,
            5 => f64::from_bits(self.bits()),
            6 => {
                let edge = self.pick(&[1.0, 0.5, power_of_two(53), power_of_two(63), 1e308]);
                self.pick(&[edge.next_down(), edge, edge.next_up()])
            }
            _ => self.unit() * self.pick(&[1.0, 1.0, 10.0, 250.0, 1000.0, 1e17]),
        };
        size * self.pick(&[1.0, 1.0, -1.0])
    }

    fn integer(&mut self, is_small: bool) -> Number {
        let apply = |op, a: &Number, b: f64| {
            Number::apply(op, Context::INTEGER, &[a, &b.into()], 128).expect("an integer")
        };
        let size = match self.below(if is_small { 3 } else { 7 }) {
            0 => (self.below(3) as f64).into(),
            1 | 2 => (self.below(12) as f64).into(),
            3 => (self.below(100_000) as f64).into(),
            4 => apply(Op::Mul, &((self.bits() >> 12) as f64).into(), self.below(1 << 30) as f64),
            _ => {
                let bits = self.pick(&[31.0, 53.0, 62.0, 63.0, 64.0, 1023.0, 1024.0, 1100.0]);
                let offset =
                    self.pick(&[-1.0, 0.0, 1.0, -power_of_two(970) * (bits / 1024.0_f64).floor()]);
                apply(Op::Add, &apply(Op::Pow, &2.0.into(), bits), offset)
            }
        };
        apply(Op::Mul, &size, self.pick(&[1.0, 1.0, -1.0]))
    }
}

pub fn draw(function: &Function, arguments: &[Argument], random: &mut Random) -> Vec<Value> {
    let (mut values, mut last) = (Vec::new(), None::<f64>);
    for parameter in &function.parameters {
        values.push(match parameter.scalar {
            Scalar::Bool => Value::Bool(random.below(2) == 0),
            Scalar::Number(context) if context.format().is_none() => {
                Value::Number(random.integer(parameter.name.starts_with('k')))
            }
            Scalar::Number(context) => {
                // Ties and cancellations need a float that is tied to the one before it.
                let x = match last.filter(|_| random.below(6) == 0) {
                    Some(x) => random.pick(&[x, -x, x * (1.0 + 1e-9), x * (1.0 + 1e-6)]),
                    _ => random.float(),
                };
                last = Some(x);
                Value::Number(Number::apply(Op::Cast, context, &[&x.into()], 128).expect("a float"))
            }
        });
    }
    arguments.iter().for_each(|argument| constrain(&argument.layout, &mut values, random));
    values
}

/// Brings selectors, and the integers of NumPy's types, into their ranges.
fn constrain(layout: &Layout, values: &mut [Value], random: &mut Random) {
    let parts: Vec<&Layout> = match layout {
        Layout::Sequence { items, .. } => items.iter().collect(),
        Layout::Record { fields, .. } => fields.iter().map(|(_, it)| it).collect(),
        Layout::Choice { position, options } => {
            values[*position] = (random.below(options.len()) as f64).into();
            options.iter().collect()
        }
        Layout::Number { type_name, position } => {
            if let Some((prefix, Ok(bits))) =
                type_name.split_once("int").map(|(a, b)| (a, b.parse()))
            {
                let number = values[*position].as_number().expect("an integer");
                let wrapped = number.wrap(bits, !prefix.ends_with(".u")).expect("an integer");
                values[*position] = Value::Number(wrapped);
            }
            Vec::new()
        }
        Layout::Truth { .. } | Layout::Fixed(_) => Vec::new(),
    };
    parts.into_iter().for_each(|part| constrain(part, values, random));
}
