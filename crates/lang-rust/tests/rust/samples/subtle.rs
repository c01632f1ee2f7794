//! Code whose meaning is easy to mistake. Each function must agree with the compiler.

use std::ops::{AddAssign, Deref};

pub fn chained(x: f64, _: f64) -> f64 {
    let mut sum = 0.0;
    for it in [0.1].into_iter().chain([x as f32]) {
        sum += it as f64;
    }
    sum
}

#[repr(u8)]
enum Mask {
    All = !0,
}

#[repr(u32)]
enum Flag {
    Top = 1 << 31,
}

pub fn discriminants(_: f64, _: f64) -> f64 {
    (Mask::All as i64 + Flag::Top as i64) as f64
}

#[allow(overflowing_literals, clippy::unnecessary_cast)]
pub fn literal_ends(_: f64, _: f64) -> f64 {
    0x8000_0000_i32 as f64 + 256_u8 as f64 + -128_i8 as f64 + -(128_i8) as f64
}

#[derive(Clone, Copy, PartialOrd)]
struct Loose(f64);

impl PartialEq for Loose {
    fn eq(&self, other: &Self) -> bool {
        (self.0 - other.0).abs() < 1.0
    }
}

impl AddAssign for Loose {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

pub fn loose_order(x: f64, y: f64) -> f64 {
    f64::from((Loose(x), 1) < (Loose(y), 0))
}

pub fn assignment_order(x: f64, y: f64) -> f64 {
    let mut count = 0;
    let mut next = || {
        count += 1;
        count
    };
    let (mut all, mut plain) = ([Loose(x); 5], [y; 5]);
    all[next()] += Loose(next() as f64);
    plain[next()] += next() as f64;
    all[1].0 + plain[4]
}

macro_rules! size {
    ($value:literal) => {
        $value.abs()
    };
}

macro_rules! kind {
    (0) => {
        1.0
    };
    ($name:ident) => {
        2.0
    };
    (($inner:expr)) => {
        4.0
    };
    ($name:ident = $($rest:tt)*) => {
        8.0
    };
    ($value:expr) => {
        16.0
    };
}

macro_rules! forward {
    ($value:expr) => {
        kind!($value)
    };
}

macro_rules! twice {
    ($value:expr) => {
        $value * 2.0
    };
}

pub fn fragments(x: f64, y: f64) -> f64 {
    let kinds = forward!(0) + forward!(x) + forward!(x + y) + kind!(x == y);
    size!(-1.5_f64) + kinds + twice!(x - y) + twice!(if x < y { x } else { y })
}

mod sealed {
    pub struct Inner {
        pub size: f64,
    }

    pub struct Outer {
        size: f64,
        inner: Inner,
    }

    impl Inner {
        pub fn get(&self) -> f64 {
            self.size
        }
    }

    impl Outer {
        pub fn new(x: f64, y: f64) -> Self {
            let made = Self { size: x, inner: Inner { size: y } };
            Self { size: made.get(), ..made }
        }

        fn get(&self) -> f64 {
            self.size
        }
    }

    impl super::Deref for Outer {
        type Target = Inner;

        fn deref(&self) -> &Inner {
            &self.inner
        }
    }
}

pub fn privacy(x: f64, y: f64) -> f64 {
    let it = sealed::Outer::new(x, y);
    it.size + it.get()
}

pub fn inverse_hyperbolic(x: f64, y: f64) -> f64 {
    x.asinh() + y.abs().max(1.0).acosh() + (x / 8.0).fract().atanh()
}

pub fn unordered_extremes(x: f64, y: f64) -> f64 {
    let order = |a: &f64, b: &f64| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Less);
    let all = [x, y.sqrt(), 2.0];
    all.into_iter().max_by(order).unwrap() + all.into_iter().min_by(order).unwrap()
}

pub fn cast_variable(_: f64, _: f64) -> f64 {
    let (whole, part) = (300, 0.1);
    whole as u8 as f64 + part as f32 as f64 + (part * 3.0) as f32 as f64
}
