//! Which functions are not run because of an error, in them or in what they call.

use std::collections::HashMap;
use std::sync::Arc;

use floatproof_ir::{Checked, Expr, ExprKind, Function, FunctionId, Program, Severity};

use crate::quote::shortened;
use crate::source::Source;

/// The function at fault, and a phrase such as "has an error on line 3: ...".
type Obstacle = (FunctionId, Arc<str>);

/// Why each function is not run, if it is not.
pub fn find(program: &Program, checked: &Checked, source: &Source) -> Vec<Option<String>> {
    let word = |id, (culprit, phrase): Obstacle| match &program[culprit].name {
        _ if culprit == id => format!("it {phrase}"),
        name => format!("it depends on `{}`, which {phrase}", shortened(name, 60)),
    };
    let obstacles = (0..).map(FunctionId).zip(obstacles(program, checked, source));
    obstacles.map(|(id, obstacle)| Some(word(id, obstacle?))).collect()
}

fn obstacles(program: &Program, checked: &Checked, source: &Source) -> Vec<Option<Obstacle>> {
    let mut obstacles = own_errors(program, checked, source);
    let mut callers = vec![Vec::new(); obstacles.len()];
    for (caller, function) in program.functions.iter().enumerate() {
        walk(function, &mut |expr| {
            if let ExprKind::Call(callee, _) = expr.kind {
                callers[callee.0 as usize].push(caller);
            }
        });
    }
    let mut pending: Vec<_> = (0..obstacles.len()).filter(|&id| obstacles[id].is_some()).collect();
    while let Some(callee) = pending.pop() {
        for &caller in &callers[callee] {
            if obstacles[caller].is_none() {
                obstacles[caller] = obstacles[callee].clone();
                pending.push(caller);
            }
        }
    }
    // The checker's list of errors has a limit, and may not hold the one at fault.
    for (id, obstacle) in (0..).map(FunctionId).zip(&mut obstacles) {
        if obstacle.is_none() && !checked.is_runnable(id) {
            *obstacle = Some((id, "has a type error, or calls a function that has one".into()));
        }
    }
    obstacles
}

fn own_errors(program: &Program, checked: &Checked, source: &Source) -> Vec<Option<Obstacle>> {
    let mut obstacles = vec![None; program.functions.len()];
    let mut record = |id: usize, span, message: &str| {
        let phrase = || format!("has an error on line {}: {message}", source.line(span)).into();
        obstacles[id].get_or_insert_with(|| (FunctionId(id as u32), phrase()));
    };
    for error in checked.diagnostics.iter().filter(|d| d.severity != Severity::Warning) {
        let started = program.functions.partition_point(|f| f.span.start <= error.span.start);
        if let Some(id) = started.checked_sub(1) {
            record(id, error.span, &error.message);
        }
    }
    let mut properties = HashMap::new();
    for (id, function) in program.functions.iter().enumerate() {
        walk(function, &mut |expr| {
            if let ExprKind::Unknown(reason) = &expr.kind {
                record(id, expr.span, reason);
            }
        });
        // A result names its property, so that name must stand for one function.
        let namesake = function.is_property.then(|| properties.insert(&function.name, id));
        for id in namesake.flatten().into_iter().flat_map(|other| [other, id]) {
            record(id, function.span, "two properties have this name");
        }
    }
    obstacles
}

fn walk(function: &Function, visit: &mut impl FnMut(&Expr)) {
    function.precondition.iter().chain([&function.body]).for_each(|part| part.walk(visit));
}
