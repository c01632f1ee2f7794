use std::f64::consts::PI;

pub fn late_single(x: f64, _: f64) -> f64 {
    let factor = 0.1 * 3.0;
    let mut sum = 0.7;
    sum += factor;
    sum *= x as f32;
    sum.into()
}

pub fn default_double(x: f64, _: f64) -> f64 {
    let factor = 0.1 * 3.0;
    let mut count = 0;
    for step in 0..5 {
        count += step;
    }
    x * (factor as f32) as f64 + if factor > 0.3 { count as f64 } else { 0.0 }
}

fn holds_of_tenth(test: impl Fn(f32) -> bool) -> bool {
    test(0.1)
}

pub fn single_by_bound(x: f64, y: f64) -> f64 {
    if holds_of_tenth(|it| it * 3.0 > 0.3) { x } else { y }
}

pub fn cast_literal(x: f64, _: f64) -> f64 {
    let (near_tie, large) = (1.000_000_059_604_644_8, 300);
    x + (near_tie as f32) as f64 + (large as u8) as f64
}

pub fn saturation(x: f64, y: f64) -> f64 {
    (x as u8) as f64 + (y as i64) as f64 + ((x / y) as i16 as u32) as f64
}

pub fn overflow(x: f64, y: f64) -> f64 {
    let (a, b) = (x as i32, y as i32);
    (a * b + a / b - a % 7) as f64
}

pub fn bits(x: f64, y: f64) -> f64 {
    let word = (x as f32).to_bits();
    f32::from_bits(word & 0x7fff_ffff) as f64 + ((word >> 3) ^ (1 << (y as u32))) as f64
}

pub fn formulas(x: f64, y: f64) -> f64 {
    let single = (x as f32).to_degrees() + (y as f32).to_radians() + (x as f32).asinh();
    x.rem_euclid(y)
        + x.div_euclid(PI)
        + y.acosh().max(x.atanh()) * x.signum()
        + y.fract()
        + x.to_degrees()
        + f64::from(single)
}

pub fn reflected(x: f64, y: f64) -> f64 {
    if x < 0.0 {
        -reflected(-x, y)
    } else if -x < 0.0 {
        x + y
    } else {
        7.0
    }
}

pub fn clamped(x: f64, y: f64) -> f64 {
    assert!(x != 3.0, "{x} is refused");
    f64::clamp(0.5, x, y)
}

pub fn powers(x: f64, y: f64) -> f64 {
    x.powi(2) + x.powi(-5) * y.powi(6) + 1.1_f64.powi(y as i8 as i32)
}

pub fn integer_methods(x: f64, y: f64) -> f64 {
    let (a, b) = (x as i16, y as i16);
    let small = u8::try_from(a).map_or(-1.0, f64::from);
    small
        + a.wrapping_mul(b) as f64
        + a.saturating_sub(b).rem_euclid(5) as f64
        + a.checked_add(b).unwrap_or(9).pow(2) as f64
        + a.abs_diff(b).min(40) as f64
}
