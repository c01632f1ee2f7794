//! Makes programs with what FPCore cannot say: calls of some marker functions stand for the rest
//! of the IR, and every context gets a chosen maths library.

use floatproof_ir::{Expr, ExprKind, FailureKind, Label, Program, Slot};
use floatproof_num::{Context, Library, Literal, Op};

/// Each marker, with its parameters.
const MARKERS: &[(&str, &str)] = &[
    ("scope", "a"),
    ("exit", "a"),
    ("outer", "a"),
    ("leave", "a"),
    ("unknown", ""),
    ("set", "a b"),
    ("get", ""),
    ("raise", ""),
    ("nothing", ""),
    ("assert", "a b"),
    ("store", "a b"),
    ("wrap", "a"),
    ("fused", "a"),
    ("dot", "a"),
    ("sum", "a"),
    ("unrepeatable", "a"),
];
const VARYING: [&str; 5] = ["(unknown)", "(sum ", "(fused ", "(dot ", "(unrepeatable "];

pub fn has_varying_results(text: &str) -> bool {
    VARYING.iter().any(|marker| text.contains(marker))
}

/// With `as_elsewhere`, results that vary come out as another machine might compute them, and
/// what is unknown fails.
pub fn program(text: &str, library: Library, as_elsewhere: bool) -> Program {
    let used = MARKERS.iter().filter(|(name, _)| text.contains(&format!("({name}")));
    let stubs: String = used.map(|(name, all)| format!("(FPCore {name} ({all}) 0)")).collect();
    let parsed = floatproof_lang::fpcore::parse(&format!("{stubs}{text}"));
    let is_error =
        |it: &&floatproof_ir::Diagnostic| it.severity != floatproof_ir::Severity::Warning;
    assert_eq!(parsed.diagnostics.iter().find(is_error).map(|it| &it.message), None, "{text}");
    let mut program = parsed.program;
    let names = program.functions.iter().map(|function| function.name.clone()).collect();
    let mut expander = Expander { names, library, as_elsewhere, sites: 0, spare: Slot(0) };
    for function in &mut program.functions {
        expander.spare = Slot(function.slots.len() as u32);
        function.slots.push("spare".into());
        function.precondition.iter_mut().for_each(|expr| expander.expand(expr));
        expander.expand(&mut function.body);
    }
    program
}

struct Expander {
    names: Vec<String>,
    library: Library,
    as_elsewhere: bool,
    sites: u8,
    /// A variable that nothing sets but `set`.
    spare: Slot,
}

impl Expander {
    fn expand(&mut self, expr: &mut Expr) {
        parts(expr).into_iter().for_each(|part| self.expand(part));
        match &mut expr.kind {
            ExprKind::Apply(_, context, _) if context.format().is_some() => {
                context.library = self.library
            }
            ExprKind::Call(id, operands) => {
                let name = self.names[id.0 as usize].clone();
                if let Some(kind) =
                    self.control(&name, operands).or_else(|| self.varying(&name, operands))
                {
                    expr.kind = kind;
                }
            }
            _ => {}
        }
    }

    fn control(&self, marker: &str, operands: &[Expr]) -> Option<ExprKind> {
        let part = |k: usize| Box::new(operands[k].clone());
        let beside = |kind| Expr { kind, span: operands[0].span };
        let raised = FailureKind::Exception("Error".into());
        Some(match (marker, operands.first().map(|first| &first.kind)) {
            ("scope", _) => ExprKind::Scope(Label(0), part(0)),
            ("exit", _) => ExprKind::Exit(Label(0), part(0)),
            ("raise", _) => ExprKind::Fail(raised),
            ("nothing", _) => ExprKind::Block(Vec::new()),
            ("outer", _) => ExprKind::Scope(Label(1), part(0)),
            ("leave", _) => ExprKind::Exit(Label(1), part(0)),
            ("unknown", _) if self.as_elsewhere => ExprKind::Fail(raised),
            ("unknown", _) => ExprKind::Unknown("it is not modelled".into()),
            ("set", _) => ExprKind::Block(vec![
                beside(ExprKind::Assign(vec![(self.spare, *part(0))])),
                *part(1),
            ]),
            ("get", _) => ExprKind::Variable(self.spare),
            ("assert", _) => ExprKind::Block(vec![beside(ExprKind::Assert(part(0))), *part(1)]),
            ("store", Some(&ExprKind::Variable(slot))) => {
                ExprKind::Block(vec![beside(ExprKind::Assign(vec![(slot, *part(1))])), *part(0)])
            }
            ("wrap", _) => ExprKind::Wrap {
                bits: 3,
                signed: operands[0].span.start.is_multiple_of(2),
                value: part(0),
            },
            _ => return None,
        })
    }

    fn varying(&mut self, marker: &str, operands: &[Expr]) -> Option<ExprKind> {
        let applied = |expr: &Expr| match &expr.kind {
            ExprKind::Apply(op, context, operands) => Some((*op, *context, operands.clone())),
            _ => None,
        };
        let (op, context, operands) = applied(operands.first()?)?;
        self.sites = self.sites.wrapping_add(1);
        let span = operands[0].span;
        let literal = |text| {
            Some(Expr { kind: ExprKind::Literal(Box::new(Literal::parse(text)?), context), span })
        };
        let plus_zero = |kind| {
            Some(ExprKind::Apply(Op::Add, context, vec![Expr { kind, span }, literal("0")?]))
        };
        Some(match (marker, self.as_elsewhere) {
            ("fused", true) => ExprKind::Apply(op, context, operands),
            ("fused", false) => ExprKind::MultiplyAdd(context, Box::new(operands.try_into().ok()?)),
            // The terms of `(+ a (+ b c))`, which another machine adds in just that order.
            ("sum", true) => plus_zero(ExprKind::Apply(op, context, operands))?,
            ("sum", false) => {
                let one = literal("1")?;
                let terms = [vec![operands[0].clone()], applied(&operands[1])?.2].concat();
                ExprKind::Dot(context, terms.into_iter().map(|term| (term, one.clone())).collect())
            }
            ("dot", true) => {
                let (first, second) = (applied(&operands[0])?.2, operands[1].clone());
                plus_zero(ExprKind::Apply(Op::Fma, context, [first, vec![second]].concat()))?
            }
            ("dot", false) => {
                let pair =
                    |product| applied(product).map(|(.., it)| (it[0].clone(), it[1].clone()));
                ExprKind::Dot(context, operands.iter().map(pair).collect::<Option<_>>()?)
            }
            ("unrepeatable", true) => {
                let library = Library::Erratic(self.sites);
                ExprKind::Apply(op, Context { library, ..context }, operands)
            }
            ("unrepeatable", false) => ExprKind::Unrepeatable(op, context, operands),
            _ => return None,
        })
    }
}

/// The parts of an expression that FPCore can make.
fn parts(expr: &mut Expr) -> Vec<&mut Expr> {
    use ExprKind::*;
    match &mut expr.kind {
        Apply(_, _, all) | Compare(_, all) | Call(_, all) => all.iter_mut().collect(),
        And(all) | Or(all) | Block(all) | Array(all) => all.iter_mut().collect(),
        Test(_, _, value) | Not(value) | Rank(value) => vec![value],
        If(three) => three.iter_mut().collect(),
        Assign(stores) => stores.iter_mut().map(|(_, value)| value).collect(),
        While { condition: a, body: b } | Size { tensor: a, axis: b } => vec![a, b],
        For { indices, body, .. } => {
            indices.iter_mut().map(|(_, n)| n).chain([&mut **body]).collect()
        }
        Index { tensor, indices } => indices.iter_mut().chain([&mut **tensor]).collect(),
        _ => Vec::new(),
    }
}
