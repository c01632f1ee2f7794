//! Moves a failing input towards the most commonplace one that still fails.
//!
//! Zeros, ones and ties are what make code fail, so a value keeps one only if it must.

use super::draw::decimal;
use super::oddity::Size;
use super::runner::Runner;
use super::subject::Role;

const WHOLE: [f64; 8] = [2.0, 3.0, 5.0, 7.0, 11.0, 13.0, 17.0, 19.0];
const FRACTIONS: [f64; 8] = [0.5, 0.2, 0.3, 0.7, 0.1, 0.6, 0.9, 0.4];
/// The work for one input: about three milliseconds.
const WORK: u64 = 300_000;

type Fails<'a, 's> = dyn FnMut(&mut Runner<'s>, &[f64]) -> bool + 'a;

/// A simpler point for which `fails` holds too. `patience` multiplies the work that it may take.
pub fn simplify<'s>(
    runner: &mut Runner<'s>,
    point: &[f64],
    patience: u64,
    fails: &mut Fails<'_, 's>,
) -> Vec<f64> {
    let end = runner.work() + patience * WORK;
    let mut search = Search { runner, point: point.to_vec(), fails, end };
    let mut open: Vec<usize> = (0..point.len()).collect();
    open.retain(|&at| search.runner.subject.coordinates[at].role != Role::Choice);
    open.sort_by_key(|&at| std::cmp::Reverse((Size::of(point[at]), point[at] < 0.0)));
    // A value that could not move at first may be able to once the others have.
    for _ in 0..2 {
        let before = search.point.clone();
        open.retain(|&at| !search.make_commonplace(at));
        open.iter().for_each(|&at| search.moderate(at));
        if search.point == before {
            break;
        }
    }
    search.point
}

/// Values that no coordinate of `point` has, and that are special to hardly any code.
pub fn commonplace(point: &[f64], role: Role) -> Vec<f64> {
    let unused = |all: &[f64]| all.iter().copied().find(|x| !point.contains(x)).unwrap_or(all[0]);
    match role {
        Role::Float => vec![unused(&WHOLE), unused(&FRACTIONS), 100.0 * unused(&WHOLE)],
        _ => vec![unused(&WHOLE), 10.0 * unused(&WHOLE)],
    }
}

/// The significant digits of the shortest decimal of `x`.
pub fn digits(x: f64) -> usize {
    let text = format!("{:e}", x.abs());
    text.bytes().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit).count()
}

struct Search<'a, 's> {
    runner: &'a mut Runner<'s>,
    point: Vec<f64>,
    fails: &'a mut Fails<'a, 's>,
    end: u64,
}

impl Search<'_, '_> {
    /// Gives a group of values this magnitude, each with its own sign or with none.
    fn adopt(&mut self, group: &[usize], size: f64, is_signed: bool) -> bool {
        let mut candidate = self.point.clone();
        for &at in group {
            let axis = &self.runner.subject.coordinates[at].axis;
            let x = if is_signed && candidate[at] < 0.0 { -size } else { size };
            if axis.clamp(x) != x {
                return false;
            }
            candidate[at] = axis.snap(x);
        }
        let is_adopted = candidate.iter().zip(&self.point).any(|(a, b)| a.to_bits() != b.to_bits())
            && !self.runner.is_past(self.end)
            && (self.fails)(self.runner, &candidate);
        if is_adopted {
            self.point = candidate;
        }
        is_adopted
    }

    fn make_commonplace(&mut self, at: usize) -> bool {
        let values = commonplace(&self.point, self.runner.subject.coordinates[at].role);
        values.into_iter().any(|x| self.adopt(&[at], x, false))
    }

    /// Does what it can for a value on which the failure depends, with those that equal it.
    fn moderate(&mut self, at: usize) {
        let (x, coordinates) = (self.point[at].abs(), &self.runner.subject.coordinates);
        let is_tied = |&other: &usize| {
            self.point[other].abs() == x && coordinates[other].role == coordinates[at].role
        };
        let group: Vec<usize> = (0..self.point.len()).filter(is_tied).collect();
        let mut sizes = commonplace(&self.point, coordinates[at].role);
        sizes.retain(|_| !WHOLE.contains(&x) && !FRACTIONS.contains(&x));
        sizes.extend(milder(x));
        let is_negative = group.iter().any(|&at| self.point[at].is_sign_negative());
        let is_signed = is_negative && !self.adopt(&group, x, false);
        let groups = [&group[..], &[at]];
        let groups = &groups[..if group.len() > 1 { 2 } else { 1 }];
        groups.iter().any(|group| sizes.iter().any(|&size| self.adopt(group, size, is_signed)));
    }
}

/// Magnitudes that are nearer to 1 than `x` or have fewer digits, the simplest first.
fn milder(x: f64) -> Vec<f64> {
    if x == 0.0 {
        return Vec::new();
    }
    let exponent = x.log10().floor() as i32;
    let steps = (0..=20).chain([25, 30, 40, 50, 75, 100, 150, 160, 170, 200, 250, 300, 308]);
    let steps = steps.take_while(|&step| step <= exponent.abs());
    let mut sizes: Vec<f64> = steps.map(|step| decimal(1, step * exponent.signum())).collect();
    sizes.iter_mut().for_each(|size| *size = rounded(*size, 1));
    sizes.extend((1..digits(x)).map(|kept| rounded(x, kept)));
    // What follows the value itself is no simpler.
    sizes.into_iter().take_while(|&size| size != x).collect()
}

pub fn rounded(x: f64, digits: usize) -> f64 {
    format!("{x:.*e}", digits - 1).parse().unwrap_or(x)
}
