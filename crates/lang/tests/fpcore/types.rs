//! The type checker.

use floatproof_ir::{Expr, ExprKind, FailureKind, Label, Span, check};

use crate::{expect_reports, load};

#[test]
fn booleans_and_numbers() {
    expect_reports(
        "
(FPCore (x) (+ 1 TRUE))
=> 1:18 TypeError: expected a number, found a boolean

(FPCore (x) (if x (not x) (== TRUE 1)))
=> 1:17 TypeError: expected a boolean, found a number
=> 1:24 TypeError: expected a boolean, found a number
=> 1:31 TypeError: expected a number, found a boolean

(FPCore (x) (if (< x 0) 1 FALSE))
=> 1:27 TypeError: this branch yields a boolean, but an earlier one yields a number

(FPCore (x) (while (< x 1) ([y 0 (< y 1)]) y))
=> 1:34 TypeError: `y` starts as a number, but is updated to a boolean

(FPCore (x) :pre x :example ([x TRUE]) x)
=> 1:18 TypeError: a precondition must be a boolean, not a number
=> 1:33 TypeError: expected a number, found a boolean

(FPCore prop_a (x) (f x))
(FPCore f (x) x)
=> 1:9 TypeError: a property must yield a boolean, not a number

(FPCore f (x y) x)
(FPCore () (+ (f 1) (f 1 TRUE)))
=> 2:15 TypeError: `f` takes 2 arguments, but has 1
=> 2:26 TypeError: expected a number for `y` of `f`, found a boolean

(FPCore f (n) (if (< n 1) TRUE (< (g n) 1)))
(FPCore g (n) (f (- n 1)))
=> 1:35 TypeError: expected a number, found a boolean

(FPCore f (n) (if (< n 1) 1 (array (f n))))
=> 1:29 TypeError: this branch yields a tensor
",
    );
}

#[test]
fn shapes_that_are_certainly_wrong() {
    expect_reports(
        "
(FPCore () (ref PI 5))
=> 1:17 TypeError: expected a tensor, found a number

(FPCore ((A n)) (+ A (ref A 0 0)))
=> 1:20 TypeError: expected a number, found a tensor `binary64[n]`
=> 1:31 TypeError: too many indices for a tensor `binary64[n]`

(FPCore ((A 2 n)) (array (ref A 2.0 -1) (ref A 0 (size A 1)) (size A 2)))
=> 1:33 TypeError: index 2 is out of range for length 2
=> 1:37 TypeError: index -1 is out of range for length n
=> 1:50 TypeError: index n is out of range for length n
=> 1:70 TypeError: a tensor `binary64[2, n]` has no axis 2

(FPCore ((A n)) (array A (array 1 2) (tensor ([i 3]) i)))
=> 1:38 TypeError: expected a tensor `binary64[2]`, found a tensor `integer[3]`

(FPCore (x) (if (< x 0) (array 1 2) (array 1 2 3)))
=> 1:37 TypeError: this branch yields a tensor `binary64[3]`

(FPCore () (for ([i 3]) ([v (array 1 2) (array (ref v 2) 1)]) v))
=> 1:55 TypeError: index 2 is out of range for length 2

(FPCore zeros (n) (tensor ([i n]) 0))
(FPCore () (ref (zeros 3) 3))
=> 2:27 TypeError: index 3 is out of range for length 3

(FPCore pair ((A n) (B m)) (array A B))
(FPCore outer ((C p) (D q)) (pair C D))
(FPCore () (outer (array 1 2) (array 1 2 3)))
=> 3:31 TypeError: expected a tensor `binary64[p]` for `D` of `outer`, found a tensor `binary64[3]` | a size must be 2 here, but is 3

(FPCore two ((A 2)) 0)
(FPCore three ((A 3)) 0)
(FPCore ((A n)) (+ (two A) (three A)))
=> 3:35 TypeError: expected a tensor `binary64[3]` for `A` of `three`, found a tensor `binary64[n]` | a size must be 3 here, but is n (used as 2 before)
",
    );
}

#[test]
fn shapes_that_depend_on_the_run_are_let_through() {
    expect_reports(
        "
(FPCore two ((A 2)) 0)
(FPCore three ((A 3)) 0)
(FPCore any ((A n)) (if (== n 2) (two A) (three A)))
(FPCore lazy ((A n)) (or (== n 3) (== (two A) 0)))
(FPCore () (if (lazy (array 1 2 3)) (any (array 1 2)) (any (array 1 2 3))))

(FPCore () (for ([i 3]) ([v (array 0) (tensor ([j (+ i 2)]) (if (< i 2) 0 (ref v 2)))]) (ref v 3)))

(FPCore ((A 2)) (while* (< 0 a) ([a 2 b] [b 2 c] [c 2 d] [d 2 e] [e 2 f] [f 2 g] [g 2 0]) (ref A a)))

(FPCore ((A 17)) :precision (float 4 8) (ref A 17))
",
    );
}

#[test]
fn precisions_that_mix() {
    expect_reports(
        "
(FPCore ((! :precision binary32 x)) (for ([i 3]) ([s 0 (fma x x s)]) s))
=> 1:61 Warning: a binary32 operand is used in a binary64 operation

(FPCore f (x) :precision binary32 x)
(FPCore (x) (+ 1 (f x)))
=> 2:18 Warning: a binary32 operand is used in a binary64 operation
=> 2:21 Warning: this binary64 argument is rounded to binary32 for `x` of `f`

(FPCore wide (x) x)
(FPCore ((! :precision binary32 x) (! :precision integer n) y)
  :pre (< (+ x y) 1)
  (if (< x y) (+ (cast x) n) (wide x)))
",
    );
}

#[test]
fn signatures() {
    for (source, signature) in [
        (
            "(FPCore ((A m n) (! :precision binary32 x)) (tensor ([i m]) (ref A i 0)))",
            "(A: binary64[m, n], x: binary32) -> binary64[m]",
        ),
        (
            "(FPCore flip ((A m n)) (tensor ([j n] [i m]) (ref A i j))) (FPCore ((B 2 k)) (flip B))",
            "(B: binary64[2, k]) -> binary64[k, 2]",
        ),
        (
            "(FPCore odd (n) (even (- n 1))) (FPCore even (n) (if (< n 1) TRUE (odd n)))",
            "(n: binary64) -> bool",
        ),
        ("(FPCore (n) (tensor ([i (+ n 1)]) (< i 1)))", "(n: binary64) -> bool[?]"),
        ("(FPCore () (if TRUE (# 1) 1))", "() -> number"),
        ("(FPCore f () (f))", "() -> never"),
    ] {
        let loaded = load(source);
        assert_eq!(loaded.checked.signature(loaded.last()), signature);
    }
}

#[test]
fn an_error_stops_its_callers_and_nothing_else() {
    let loaded = load(
        "(FPCore a () (b)) (FPCore b () (+ (c) (a))) (FPCore c () (+ (e) TRUE))
         (FPCore d () :pre (< (a) 1) 0) (FPCore e () 1) (FPCore f () (e))",
    );
    let runnable: Vec<_> = loaded.ids().map(|id| loaded.checked.is_runnable(id)).collect();
    assert_eq!(runnable, [false, false, false, false, true, true]);
}

/// The messages for a property with this body, which may use what FPCore cannot write.
fn messages(body: ExprKind) -> Vec<String> {
    let mut program = load("(FPCore prop_a () TRUE)").program;
    program.functions[0].body.kind = body;
    check(&program).diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect()
}

fn at(kind: ExprKind) -> Box<Expr> {
    Box::new(Expr { kind, span: Span::default() })
}

#[test]
fn statements_exits_and_assertions() {
    use ExprKind::{Array, Assert, Block, Bool, Exit, Fail, Scope};
    let returning =
        |first, last| Scope(Label(0), at(Block(vec![*at(Exit(Label(0), at(first))), *at(last)])));
    let raise = || Fail(FailureKind::Exception("ValueError".into()));
    assert!(messages(Assert(at(Bool(true)))).is_empty());
    assert!(messages(returning(Bool(true), raise())).is_empty());
    assert_eq!(messages(Block(vec![])), ["a property must yield a boolean, not a statement"]);
    assert_eq!(messages(Assert(at(Block(vec![])))), ["expected a boolean, found a statement"]);
    assert_eq!(
        messages(returning(Bool(true), Array(vec![*at(Bool(true))]))),
        ["this branch yields a tensor `bool[1]`, but an earlier one yields a boolean"]
    );
}
