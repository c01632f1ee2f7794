//! C, from the source to its replay.

mod differential;
mod projects;

use crate::{Folder, Run, shell};

const HEAD: &str = "#include <assert.h>\n#include <math.h>\n#include <string.h>\n";
/// This says to floatproof that the target fuses, on any machine.
const FUSING: &str = "-D__FP_FAST_FMAF=1 --cflag=-ffp-contract=fast";

fn prove(source: &str, flags: &str) -> Run {
    Folder::with(&[("a.c", source)]).prove(&format!("a.c {flags}"))
}

fn verdicts(source: &str, flags: &str) -> Vec<String> {
    prove(source, flags).each("verdict")
}

/// The properties with a verdict, out of so many in all.
#[track_caller]
fn named(run: &Run, count: usize, verdict: &str) -> Vec<String> {
    assert_eq!(run.results().len(), count, "{run:#?}");
    let all = run.each("function").into_iter().zip(run.each("verdict"));
    all.filter(|(_, own)| own == verdict).map(|(name, _)| name).collect()
}

#[test]
fn proves_what_holds() {
    let run = prove(include_str!("c/holds.c"), "");
    assert_eq!(named(&run, 8, "proved"), run.each("function"));
}

#[test]
fn refutes_and_replays_what_fails_even_under_ndebug() {
    let run = prove(include_str!("c/fails.c"), "-DNDEBUG");
    assert_eq!(named(&run, 12, "refuted"), run.each("function"));
    assert_eq!(run.each("replayed"), ["cc"; 12]);
}

#[test]
fn proves_nothing_that_c_leaves_in_doubt() {
    assert_eq!(named(&prove(include_str!("c/doubtful.c"), "--no-replay"), 26, "proved"), [""; 0]);
}

#[test]
fn a_proof_covers_fused_and_unfused_evaluation() {
    let proved = |flags: &str| {
        named(&prove(include_str!("c/fused.c"), &format!("--no-replay {flags}")), 9, "proved")
    };
    assert_eq!(proved(FUSING), [""; 0]);
    assert_eq!(proved(&format!("{FUSING} --cflag=-ffp-contract=off")).len(), 8);
    let bounded = "int prop_bounded(float a, float b) { return fabsf(a) > 1 || fabsf(b) > 2 || a * b + b * 3 <= 8.1f; }";
    assert_eq!(verdicts(&format!("{HEAD}{bounded}"), FUSING), ["proved"]);
}

#[test]
fn flags_change_what_is_proved() {
    let same = "int prop_same(float x) { return x == x; }";
    for (flag, remedy) in
        [("-Ofast", "-fno-fast-math"), ("-ffinite-math-only", "-fno-finite-math-only")]
    {
        assert_eq!(
            prove(same, &format!("--cflag={flag}")).ends(0, remedy).each("verdict"),
            ["tested"]
        );
    }
    let wraps = "int prop_wraps(int a) { return a != 2147483647 || a + 1 < 0; }";
    for (flag, verdict) in
        [("-O2", "refuted"), ("-fwrapv", "proved"), ("-fno-strict-overflow", "proved")]
    {
        assert_eq!(verdicts(wraps, &format!("--no-replay --cflag={flag}")), [verdict]);
    }
}

#[test]
fn a_replay_is_not_refuted_by_its_own_pointers() {
    let source = "struct list { float *items; };
        void prop_member(struct list l) { assert(l.items[0] == l.items[0]); }
        void prop_context(void *context) { assert(context); }
        void prop_text(const char *text) { assert(strlen(text) < 1000); }
        void prop_register(float x) { *(volatile int *)0x4000 = 1; assert(strlen(\"a\") == 1); }
        void prop_unlinked(float x) { float elsewhere(float); assert(elsewhere(x) > 0); }
        void prop_sampled(float x) { assert(strlen(\"a\") > x); }";
    // Each crash costs a new process, so the samples are few.
    let folder = Folder::with(&[("a.c", &format!("{HEAD}{source}"))]);
    let run = folder.run("prove a.c --format json --effort 0.02 --samples 10 --smt off");
    assert_eq!(named(&run, 6, "refuted"), ["prop_sampled"]);
    assert!(
        run.each("message")[..3].iter().all(|it| it.contains("may need a pointer")),
        "{run:#?}"
    );
}

#[test]
fn the_regression_test_fails_when_it_is_pasted() {
    let source = "#include <assert.h>
        typedef struct { float low, high; } band;
        static float gain = 1;
        int prop_ends(const band *b, double scale) { return b->low * gain + scale < b->high + 3; }\n";
    let folder = Folder::with(&[("a.c", source)]);
    let report = folder.run("prove a.c").out;
    let test = &report[report.find("void test_prop_ends").expect(&report)..];
    let test = test.lines().next().unwrap();
    folder.write("b.c", format!("{source}{test}\nint main(void) {{ test_prop_ends(); }}"));
    shell(folder.path(), "cc -Wall -Werror b.c -o b && ./b; exit $?").ends(134, "prop_ends(");
}

#[test]
fn a_fix_is_written_in_the_type_of_the_code() {
    let source = "float narrow(float x) { return 1 - cosf(x); }
        double wide(double x) { return 1 - cos(x); }";
    let run = Folder::with(&[("a.c", &format!("{HEAD}{source}"))])
        .run(&format!("{} a.c --checks accuracy --show-dismissed", crate::scan::QUICK));
    run.ends(1, "`2.0f * (sinf(x / 2.0f) * sinf(x / 2.0f))` for `1.0f - cosf(x)`");
    run.ends(1, "`2.0 * (sin(x / 2.0) * sin(x / 2.0))` for `1.0 - cos(x)`");
}
