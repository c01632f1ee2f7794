//! NumPy and SciPy as lowered, against the real ones.
//!
//! In a table of cases, a line that starts with `def` gives the parameters of the lines after it.
//! Each of those is a function's body, whose last statement is its result.

mod inputs;

use crate::harness::{Trial, has};

const HEAD: &str = "\
from __future__ import annotations
import math
import numpy as np
from numpy import float16, float32, float64, int8, int32, int64, uint8, uint64
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from jaxtyping import Bool, Float32, Float64, Int8, Int64
def _tame(x):
    return np.where(np.abs(x) < 30, x, 0.75)[()]
def _last(a):
    for v in a:
        a[-1] = 9
    return v
def _passes(check, *arguments, **keywords):
    try:
        check(*arguments, **keywords)
    except AssertionError:
        return False
    return True
";

fn source(imports: &str, table: &str) -> String {
    let (mut source, mut parameters) = (format!("{HEAD}{imports}\n"), "");
    for (number, line) in table.lines().enumerate().filter(|(_, line)| !line.is_empty()) {
        match (line.strip_prefix("def"), line.rsplit_once("; ").unwrap_or(("pass", line))) {
            (Some(rest), _) => parameters = rest,
            (_, (steps, result)) => {
                source += &format!(
                    "def line_{}{parameters}:\n    {steps}; return {result}\n",
                    number + 1
                );
            }
        }
    }
    source
}

fn run(trial: Trial, table: &str) {
    if has("numpy") {
        trial.run(&source("", table));
    }
}

const EXACT: Trial = Trial { inputs: 25, unknown: 0.0, tolerance: 0.0 };

#[test]
fn scalars_agree_in_every_bit() {
    run(EXACT, include_str!("numpy/scalars.txt"));
}

#[test]
fn arrays_agree_in_every_bit() {
    run(Trial { inputs: 6, ..EXACT }, include_str!("numpy/arrays.txt"));
}

#[test]
fn edges_agree_wherever_they_are_modelled() {
    run(Trial { unknown: 0.9, ..EXACT }, include_str!("numpy/edges.txt"));
}

#[test]
fn selections_agree_but_for_the_sign_of_zero() {
    run(Trial { tolerance: 1e-300, ..EXACT }, include_str!("numpy/selections.txt"));
}

#[test]
fn maths_and_sums_agree_within_rounding() {
    run(Trial { tolerance: 3e-15, unknown: 0.2, ..EXACT }, include_str!("numpy/doubles.txt"));
    run(Trial { tolerance: 1e-6, ..EXACT }, include_str!("numpy/singles.txt"));
}

#[test]
fn approx_agrees_on_numpy_scalars() {
    if has("numpy") && has("pytest") {
        let table = "def()\nbool(int8(0) != approx(int8(-128)))\nbool(int8(0) != approx(int8(-127)))\n\
            (float64(1.0000001) == approx(1.0)) is True, (float64(1) == approx(1.0)) is True";
        EXACT.run(&source("from pytest import approx", table));
    }
}

#[test]
fn scipy_agrees_within_its_allowance() {
    if has("scipy") {
        let imports = "from scipy import constants, special\nfrom scipy.stats import norm";
        let trial = Trial { tolerance: 600.0 * f64::EPSILON, unknown: 0.5, ..EXACT };
        trial.run(&source(imports, include_str!("numpy/scipy.txt")));
    }
}
