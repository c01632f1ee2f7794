//! Finds the operation that an exception is about, with its operands.

use floatproof_ir::{ExprKind, FunctionId, Interpreter, Program, Span, Value};

use super::history::{History, NO_SHADOWS, is_finite};

/// The work that a run may do after the point at which it would have failed.
const FURTHER_WORK: u64 = 10_000;

/// Such as `sqrt(-1.0)`. A front end checks either a result, as for overflow, or the operands
/// before the operation, which a run without that check then shows. Both have the check's span.
pub fn operation(
    program: &Program,
    id: FunctionId,
    inputs: &[Value],
    span: Span,
) -> Option<String> {
    let mut interpreter = Interpreter::new(program);
    let run = History::of(&mut interpreter, (id, &program[id]), inputs, NO_SHADOWS);
    let last = run.operations().filter(|step| step.op.is_some()).last();
    if let Some(step) = last.filter(|step| step.span == span && !is_finite(&step.result.value)) {
        return Some(step.written());
    }
    let mut function = program[id].clone();
    function.body.rewrite(&mut |expr| {
        if expr.span == span && matches!(expr.kind, ExprKind::Fail(_)) {
            expr.kind = ExprKind::Block(Vec::new());
        }
    });
    let unchecked = Program { functions: vec![function] };
    let mut further = Interpreter::new(&unchecked);
    further.set_work_limit(interpreter.work() + FURTHER_WORK);
    let longer = History::of(&mut further, (FunctionId(0), &program[id]), inputs, NO_SHADOWS);
    let next = longer.operations().skip(run.operations().count()).find(|step| step.op.is_some());
    // What follows the check of an index is the arithmetic of indexing.
    next.filter(|step| step.span == span && !step.is_of_integers()).map(|step| step.written())
}
