//! `eval`: runs one function on one input.

pub(crate) mod fit;
mod lengths;
mod trace;
mod written;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use floatproof_ir::{FunctionId, Interpreter, Judgement, Severity, Stop, Value};
use floatproof_lang::Results;

use crate::datum::Datum;
use crate::inputs::Job;
use crate::language::Languages;
use crate::unit::{Demand, EntryId, Loader, Unit, Wanted};
use crate::{
    Evaluation, Problem, Report, Setup, Shown, Target, TypeChoice, batch, numeral, validate,
};

/// Runs the target's function: by default `main`, or else the last one of the file.
///
/// Each of `values` is `VALUE` or `NAME=VALUE`, and the function's `:example` gives the rest.
/// With `trace`, the report has every step beside its exact value.
pub fn run(target: &Target, values: &[String], trace: bool, setup: &Setup) -> Report {
    let job = Job::of(target);
    let work = || {
        let languages = Languages::new(setup);
        let language = languages.of(&job.path);
        let demand = Demand { wanted: Wanted::All, results: Results::Whole, ..Demand::FUNCTIONS };
        let cancel = Arc::default();
        let unit =
            load(Loader { language, setup: Arc::new(setup.clone()), demand, cancel }, &job, values);
        let mut report = Report { files: 1, problems: unit.problems.clone(), ..Report::default() };
        report.run.command = "eval";
        report.problems.extend(languages.missing_tools(false));
        let unused = setup.types.iter().filter(|choice| !unit.takes(&choice.name));
        report.problems.extend(unused.map(TypeChoice::unused));
        if let Err(problem) = evaluate(&unit, values, trace, &mut report) {
            report.problems.extend(problem.map(|problem| *problem));
        }
        report
    };
    match batch::pool(Some(1)) {
        Ok(pool) => catch_unwind(AssertUnwindSafe(|| pool.install(work)))
            .unwrap_or_else(|_| Report::of(Problem::internal(&target.path))),
        Err(problem) => Report::of(*problem),
    }
}

/// Where the values fit none of the usual instances, the file is lowered again at their lengths.
fn load(loader: Loader, job: &Job, values: &[String]) -> Unit {
    let unit = loader.clone().load(job);
    let fits = |&entry: &EntryId| unit.language.notation().read(&unit, entry, values).is_ok();
    let misfit = choose(&unit).ok().filter(|entry| unit.checked.is_none() && !fits(entry));
    match misfit.and_then(|entry| lengths::given(&unit, entry, values)) {
        Some(lengths) if !lengths.is_empty() => loader.load_at(job, &lengths),
        _ => unit,
    }
}

/// Why nothing was run; `None` if the file's own problems say it.
type Refusal = Option<Box<Problem>>;

fn choose(unit: &Unit) -> Result<EntryId, Refusal> {
    let main = unit.selected.iter().find(|&&entry| unit[entry].header.name == "main");
    let Some(&entry) = main.or(unit.selected.last()) else {
        let problem = Problem::in_file(&unit.path, "there is no function to run");
        return Err(unit.is_understood().then(|| Box::new(problem)));
    };
    unit.refusal(entry).map_or(Ok(entry), |why| Err(Some(Box::new(unit.not_run(entry, &why)))))
}

fn evaluate(
    unit: &Unit,
    texts: &[String],
    trace: bool,
    report: &mut Report,
) -> Result<(), Refusal> {
    let entry = choose(unit)?;
    let (id, inputs) = unit.language.notation().read(unit, entry, texts).map_err(|message| {
        let help = (unit.selected.len() > 1).then(|| "`FILE::FUNCTION` runs another one".into());
        Some(Box::new(Problem { help, ..unit.problem_at(entry, message) }))
    })?;
    let guessed =
        |guess| Problem { severity: Severity::Warning, ..Problem::in_file(&unit.path, guess) };
    report.problems.extend(unit[entry].guesses.iter().map(guessed));
    let function = &unit.program[id];
    let mut interpreter = Interpreter::new(&unit.program);
    let covered = match interpreter.covers(id, &inputs) {
        Some(true) if function.is_property => {
            Some(interpreter.judge(id, &inputs) != Judgement::Unreached)
        }
        covered => covered,
    };
    // A precondition that was derived from the code is no part of a plain function's contract.
    let has_contract = function.precondition.is_some() && unit.checked.is_some();
    if covered != Some(true) && (function.is_property || has_contract) {
        report.problems.push(not_covered(unit, entry, covered));
    }
    let before = interpreter.work();
    let result = interpreter.call(id, &inputs);
    let work = interpreter.work() - before;
    let holds = match &result {
        _ if !function.is_property || covered != Some(true) => None,
        Ok(Value::Bool(holds)) => Some(*holds),
        Ok(_) => Some(true),
        Err(stop) => matches!(stop, Stop::Failed { .. }).then_some(false),
    };
    let failed = holds == Some(false) || matches!(result, Err(Stop::Failed { .. }));
    if let (Err(stop), false) = (&result, failed) {
        let place = Some(unit.source.place(stop.span()));
        report.problems.push(Problem { place, ..Problem::in_file(&unit.path, stop.to_string()) });
    }
    let (value, written) = result.ok().map(|value| returned(unit, id, &value)).unzip();
    report.evaluation = Some(Evaluation {
        file: unit.path.clone(),
        line: unit.source.line(unit[entry].header.span),
        function: unit[entry].header.name.clone(),
        inputs: validate::named(unit, id, &inputs),
        value,
        written,
        guesses: unit[entry].guesses.clone(),
        covered,
        holds,
        failure: failed.then(|| validate::explain(unit, id, &inputs, work)),
        trace: if trace { trace::rows(unit, id, &inputs) } else { Vec::new() },
    });
    Ok(())
}

/// A result as JSON has it, and in the language's own notation.
pub(crate) fn returned(unit: &Unit, id: FunctionId, value: &Value) -> (Shown, String) {
    let notation = unit.language.notation();
    if unit.checked.is_some() {
        let precision = unit.result_precision(id);
        let shown = numeral::shown(value, &|number| numeral::result(number, precision));
        return (shown.clone(), shown.to_string());
    }
    let datum = match &unit.instance(id).result {
        Some(layout) => Datum::new(layout, value.scalars(), &|name, _| notation.precision(name)),
        None => Datum::untyped(Value::Unit),
    };
    (datum.shown(notation), notation.write(&datum))
}

fn not_covered(unit: &Unit, entry: EntryId, covered: Option<bool>) -> Problem {
    let name = &unit[entry].header.name;
    let message = match covered {
        None => format!("cannot tell whether the precondition of `{name}` covers this input"),
        Some(_) => format!("`{name}` does not cover this input"),
    };
    let help =
        Some("a covered input is finite, meets the precondition, and reaches an assertion".into());
    Problem { severity: Severity::Warning, help, ..unit.problem_at(entry, message) }
}
