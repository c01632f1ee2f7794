//! Where a property or a check fails, in a slice through its counterexample.

use floatproof_engine::domain::Rng;
use floatproof_ir::Judgement;
use serde_json::{Value, json};

use super::probe::{Input, Moves, Probe, WORK};
use super::scale::Scale;
use crate::Check;
use crate::scan::runner::{End, end};
use crate::scan::subject::MAIN;

/// The most cells along a side, in a plot of one input and of two.
const SIDES: [usize; 2] = [161, 49];
const LEAST_SIDE: usize = 7;
/// How many inputs are tried as axes.
const MOST_CANDIDATES: usize = 12;
/// A zoom takes in this many values on each side at least.
const LEAST_PLACES: i64 = 12;
/// A zoom takes in this part of the whole axis on each side at most.
const MOST_ZOOM: f64 = 0.05;

/// What one input shows. The page has it as this letter.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cell {
    Fails = b'f' as isize,
    Passes = b'p' as isize,
    Uncovered = b'u' as isize,
    Unknown = b'x' as isize,
}

struct Mapper<'a, 's> {
    probe: &'a mut Probe<'s>,
    check: Check,
    runs: u64,
}

pub fn map(probe: &mut Probe<'_>, check: Check) -> Result<Value, &'static str> {
    let mut mapper = Mapper { probe, check, runs: 0 };
    if mapper.run(&[]) != Cell::Fails {
        return Err("the interpreter cannot show this failure, or not within the limit on work");
    }
    let chosen = mapper.choose();
    let whole: Vec<_> =
        chosen.iter().map(|&at| (at, Scale::whole(&mapper.probe.inputs[at]))).collect();
    let close: Vec<_> = whole.iter().map(|&(at, scale)| (at, mapper.zoom(at, scale))).collect();
    let runs = WORK.saturating_sub(mapper.probe.work()) / (mapper.probe.work() / mapper.runs) / 3;
    let side =
        (if chosen.len() == 1 { runs } else { runs.isqrt() } as usize).min(SIDES[chosen.len() - 1]);
    if side < LEAST_SIDE {
        return Err("its runs take too much work");
    }
    let is_complete = whole.iter().all(|(at, _)| count(&mapper.probe.inputs[*at], None) <= side);
    let mut views = vec![mapper.view("Across the domain", &whole, side)];
    let close = (!is_complete).then(|| mapper.view("Close to the counterexample", &close, side));
    // Deep inside a wide failure there is nothing more to see.
    views.extend(
        close.filter(|view| view["cells"].as_str().is_some_and(|it| it.contains(['p', 'u']))),
    );
    Ok(json!({"kind": "failure", "views": views, "fixed": mapper.probe.others(&chosen)}))
}

impl Mapper<'_, '_> {
    fn run(&mut self, moves: &Moves) -> Cell {
        if self.probe.work() > WORK {
            return Cell::Unknown;
        }
        self.runs += 1;
        let (arguments, interpreter) = (self.probe.arguments(moves), &mut self.probe.interpreter);
        if self.check == Check::Property {
            return match interpreter.judge(MAIN, &arguments) {
                Judgement::Fails(_) => Cell::Fails,
                Judgement::Holds => Cell::Passes,
                Judgement::Uncovered | Judgement::Unreached => Cell::Uncovered,
                Judgement::Unknown(_) => Cell::Unknown,
            };
        }
        if interpreter.covers(MAIN, &arguments) == Some(false) {
            return Cell::Uncovered;
        }
        match (end(interpreter.call(MAIN, &arguments)), self.check) {
            (End::NotFinite, Check::Finite)
            | (End::Escaped(..), Check::Exception)
            | (End::Endless(_), Check::Termination) => Cell::Fails,
            (End::Uncovered | End::Refused, _) => Cell::Uncovered,
            (End::Unknown(_), _) => Cell::Unknown,
            _ => Cell::Passes,
        }
    }

    /// The one or two inputs that do most to end the failure, in the order of the parameters.
    fn choose(&mut self) -> Vec<usize> {
        let candidates = 0..self.probe.inputs.len().min(MOST_CANDIDATES);
        let mut ranked: Vec<_> = candidates.map(|at| (self.influence(at), at)).collect();
        ranked.sort_by_key(|&(influence, _)| std::cmp::Reverse(influence));
        let mut chosen: Vec<_> = ranked.into_iter().take(2).map(|(_, at)| at).collect();
        chosen.sort_unstable();
        chosen
    }

    /// Whether a move of one input makes it pass, and how many moves change anything.
    fn influence(&mut self, at: usize) -> (bool, usize) {
        let input = &self.probe.inputs[at];
        let near = [-1 << 20, -3, 3, 1 << 20].map(|places| input.axis.step(input.start, places));
        let values = values(input, Scale::whole(input), 9).into_iter().chain(near);
        let cells: Vec<_> = values.map(|x| self.run(&[(at, x)])).collect();
        (cells.contains(&Cell::Passes), cells.iter().filter(|&&it| it != Cell::Fails).count())
    }

    /// A stretch of which the failure around the counterexample fills about a third.
    fn zoom(&mut self, at: usize, whole: Scale) -> Scale {
        let edges = [-1, 1].map(|direction| self.edge(at, direction));
        let (input, width) = (&self.probe.inputs[at], edges[1] - edges[0]);
        let [below, above] = whole.around(input.start, MOST_ZOOM);
        let low = (edges[0] - width).max(below).min(input.axis.step(input.start, -LEAST_PLACES));
        let high = (edges[1] + width).min(above).max(input.axis.step(input.start, LEAST_PLACES));
        match (high - low).is_finite() {
            true => Scale::linear(input, [low, high].map(|end| input.axis.snap(end))),
            false => whole,
        }
    }

    /// About how far one input can go in a direction, with all the way failing.
    fn edge(&mut self, at: usize, direction: i64) -> f64 {
        let Input { axis, start, .. } = self.probe.inputs[at];
        let mut fails = |x| self.run(&[(at, x)]) == Cell::Fails;
        let mut inside = start;
        for mut outside in (0..63).step_by(2).map(|power| axis.step(start, direction << power)) {
            if !fails(outside) {
                for _ in 0..16 {
                    let middle = axis.median(inside, outside);
                    *(if fails(middle) { &mut inside } else { &mut outside }) = middle;
                }
                break;
            }
            inside = outside;
        }
        inside
    }

    /// The cells go along the first input, in a row for each value of the second.
    fn view(&mut self, title: &str, scales: &[(usize, Scale)], side: usize) -> Value {
        let (mut axes, mut grid) = (Vec::new(), vec![Vec::new()]);
        for &(at, scale) in scales {
            let input = &self.probe.inputs[at];
            let values = values(input, scale, side);
            let mut axis = scale.json(input);
            axis["values"] = values.iter().map(|&x| input.written(x)).collect();
            axis["mark"] = json!(values.iter().position(|x| x.to_bits() == input.start.to_bits()));
            axes.push(axis);
            let row = |x| grid.iter().map(move |moves| [&moves[..], &[(at, x)]].concat());
            grid = values.into_iter().flat_map(row).collect();
        }
        let cells: String = grid.iter().map(|moves| char::from(self.run(moves) as u8)).collect();
        json!({"title": title, "axes": axes, "cells": cells})
    }
}

/// How many values an input has, on a scale or in all.
fn count(input: &Input, scale: Option<Scale>) -> usize {
    let within = |it: Scale| input.axis.within(floatproof_num::Range::new(it.low, it.high));
    let count = scale.map_or(input.axis, within).count();
    count.and_then(|count| count.try_into().ok()).unwrap_or(usize::MAX)
}

/// At most `side` values along a scale, with its ends and the specimen's own. They are not evenly
/// spaced, since arithmetic on round numbers is exact too often.
fn values(input: &Input, scale: Scale, side: usize) -> Vec<f64> {
    let (last, mut rng) = (count(input, Some(scale)).clamp(2, side) - 1, Rng::new(0, 0));
    let mut value = |index: usize| {
        let shift = if index.is_multiple_of(last) { 0.0 } else { 0.3 * rng.signed_unit() };
        input.axis.snap(scale.value((index as f64 + shift) / last as f64))
    };
    let mut values: Vec<_> = (0..=last).map(&mut value).collect();
    let nearest = (scale.position(input.start) * last as f64).round() as usize;
    values[nearest.min(last)] = input.start;
    values
}
