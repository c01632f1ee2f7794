//! Code that lowering cannot be sure of. Each function must be unknown or agree with the compiler.

pub fn cut_operation(x: f64, _: f64) -> f64 {
    let tenth = 0.1;
    if x > 1e20 {
        return (tenth * f32::from_le_bytes([0; 4])) as f64;
    }
    tenth as f64
}

pub fn cut_arm(x: f64, _: f64) -> f64 {
    let tenth = if x < 1e20 { 0.1 } else { f32::from_le_bytes([0; 4]) };
    tenth as f64
}

#[allow(clippy::unnecessary_literal_unwrap)]
pub fn uncalled_closure(_: f64, _: f64) -> f64 {
    Some(0.1).unwrap_or_else(|| 1_f32.sqrt()) as f64
}

pub fn skipped_return(_: f64, _: f64) -> f64 {
    let tenth = |is_one: bool| {
        if is_one {
            return 1_f32;
        }
        0.1
    };
    tenth(false) as f64
}

pub fn order_of_nan(x: f64, y: f64) -> f64 {
    x.sqrt().abs().total_cmp(&y) as i32 as f64
}

pub fn nested_guard(x: f64, y: f64) -> f64 {
    match Some((x, y)) {
        Some((it, _) | (_, it)) if it > 0.0 => it,
        _ => 0.0,
    }
}

pub fn foreign_constant(x: f64, _: f64) -> f64 {
    use std::f64::*;
    match x as u32 {
        RADIX => 1.0,
        _ => 2.0,
    }
}

pub fn macro_defined_again(_: f64, _: f64) -> f64 {
    macro_rules! number {
        () => {
            1.0
        };
    }
    let first = number!();
    macro_rules! number {
        () => {
            2.0
        };
    }
    first + number!()
}

trait Size {
    fn abs(&self) -> f64;
}

impl Size for f64 {
    fn abs(&self) -> f64 {
        self * self
    }
}

pub fn by_bound(x: f64, _: f64) -> f64 {
    fn size<T: Size>(it: T) -> f64 {
        it.abs()
    }
    size(x)
}

pub fn by_impl(x: f64, _: f64) -> f64 {
    fn size(it: impl Size) -> f64 {
        it.abs()
    }
    size(x)
}

pub fn by_dyn(x: f64, _: f64) -> f64 {
    let it: Box<dyn Size> = Box::new(x);
    it.abs()
}

trait Holder {
    type Held: Size;
    fn held(self) -> Self::Held;
}

impl Holder for f64 {
    type Held = f64;
    fn held(self) -> f64 {
        self
    }
}

pub fn by_associated_type(x: f64, _: f64) -> f64 {
    fn size<T: Holder>(it: T) -> f64 {
        it.held().abs()
    }
    size(x)
}

#[allow(dead_code)]
trait Root {
    fn isqrt(self) -> Self;
}

impl Root for u32 {
    fn isqrt(self) -> u32 {
        self / 2
    }
}

pub fn hidden_by_std(x: f64, _: f64) -> f64 {
    (x as u32).isqrt() as f64
}

pub fn moved_into_closure(x: f64, y: f64) -> f64 {
    let mut all = vec![x];
    let first = || all.into_iter().sum::<f64>();
    all = vec![y];
    first() - all[0]
}

const DIGITS: u32 = 1;

fn identity(x: f64) -> f64 {
    x + f64::from(DIGITS)
}

#[allow(clippy::legacy_numeric_constants)]
pub fn hidden_by_glob(_: f64, _: f64) -> f64 {
    use std::f64::*;
    f64::from(DIGITS)
}

pub fn absent_from_glob(x: f64, y: f64) -> f64 {
    use std::ops::*;
    identity(x).add(y)
}
