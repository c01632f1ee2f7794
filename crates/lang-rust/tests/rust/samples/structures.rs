use std::ops::{Add, AddAssign, Index, Mul, Neg};

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Point {
    x: f32,
    y: f32,
}

impl Point {
    const UNIT: Self = Self { x: 1.0, y: 0.1 };
}

impl From<(f64, f64)> for Point {
    fn from((x, y): (f64, f64)) -> Self {
        Self { x: x as f32, y: y as f32 }
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self::Output {
        Self { x: self.x.add(other.x), y: self.y + other.y }
    }
}

impl AddAssign<f32> for Point {
    fn add_assign(&mut self, other: f32) {
        self.x += other;
    }
}

impl Mul<Point> for f32 {
    type Output = Point;
    fn mul(self, other: Point) -> Point {
        Point { x: self * other.x, ..other }
    }
}

impl Neg for &Point {
    type Output = Point;
    fn neg(self) -> Point {
        -1.0 * *self
    }
}

impl Index<usize> for Point {
    type Output = f32;
    fn index(&self, axis: usize) -> &f32 {
        match axis {
            0 => &self.x,
            1 => &self.y,
            _ => panic!("no such axis"),
        }
    }
}

pub fn operators(x: f64, y: f64) -> f64 {
    let mut point = 0.1 * Point::UNIT + (x, y).into();
    point += 0.3;
    let is_ahead = point > Point::UNIT && point != Default::default();
    (-&point)[y as usize] as f64 + f64::from(is_ahead)
}

trait Scale {
    const FACTOR: f64;
    fn abs(self) -> f64;
    fn scaled(self) -> f64
    where
        Self: Sized,
    {
        self.abs() * Self::FACTOR
    }
}

impl Scale for f64 {
    const FACTOR: f64 = 0.1;
    fn abs(self) -> f64 {
        self - 1.0
    }
}

pub fn traits(x: f64, y: f64) -> f64 {
    x.scaled() + y.abs() + <f64 as Scale>::abs(y)
}

enum Figure {
    Dot,
    Disc(f64),
    Plate { width: f64, height: f64 },
}

#[derive(Clone, Copy)]
enum Level {
    Low = 2,
    High,
}

pub fn enums(x: f64, y: f64) -> f64 {
    use Figure::*;
    let mut figure = match x as i32 {
        0 => Dot,
        1..=2 | -7 => Disc(y),
        _ => Plate { width: x, height: y },
    };
    if let Disc(size) | Plate { width: size, .. } = &mut figure {
        let doubled = *size * 2.0;
        assert!(doubled != 5.0);
    }
    if let Disc(radius) = &mut figure {
        *radius += 1.0;
    }
    let level = if matches!(figure, Dot) { Level::Low } else { Level::High };
    match figure {
        Disc(radius) if radius > 1.0 => radius,
        Plate { width, height } => width * height,
        _ => level as i32 as f64,
    }
}

fn root(x: f64) -> Result<f64, &'static str> {
    if x < 0.0 { Err("negative") } else { Ok(x.sqrt()) }
}

fn roots(x: f64, y: f64) -> Result<f64, String> {
    let Some(first) = root(x).ok().filter(|it| *it < 100.0) else { return Ok(0.5) };
    Ok(first + root(y)?)
}

pub fn questions(x: f64, y: f64) -> f64 {
    roots(x, y).unwrap() + root(y - x).map(f64::floor).unwrap_or_default()
}

pub fn borrows(mut x: f64, y: f64) -> f64 {
    let mut pair = (y, [1.0, 2.0]);
    std::mem::swap(&mut x, &mut pair.1[1]);
    let mut grow = |by| pair.0 += by;
    grow(x);
    grow(0.25);
    pair.0 - pair.1[1]
}

pub fn labels(x: f64, y: f64) -> f64 {
    let mut sum = 0.0;
    'rows: for row in 1..=(x as u8).min(40) {
        let mut step = y.abs().min(99.0);
        while step > 0.5 {
            step /= 2.0;
            if row % 3 == 0 {
                continue 'rows;
            }
            sum += step;
            if sum > 150.0 {
                break 'rows;
            }
        }
    }
    sum
}

macro_rules! total {
    ($first:expr $(, $rest:expr)*) => {{
        let x = $first * 2.0;
        x $(- $rest)*
    }};
}

pub fn macros(x: f64, y: f64) -> f64 {
    total!(y + 1.0, x, total!(x))
}

fn twice<T: Copy + Add<Output = T>>(value: T) -> T {
    value + value
}

pub fn generic(x: f64, y: f64) -> f64 {
    let single: f32 = twice(0.1);
    twice(x) + twice(Point::from((x, y))).y as f64 + single as f64
}
