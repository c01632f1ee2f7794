use std::sync::atomic::Ordering::Relaxed;

use floatproof::{Baseline, Batch, Inputs, Target, Update, prove};

use crate::{FAILS, Folder, HOLDS, QUICK, shell};

const OTHER: &str = "(FPCore prop_other (y) :pre (<= 0 y 9) (< y 1))\n";
const VERSION_1: &str = include_str!("baseline-1.json");
const USE: &str = "--baseline known.json";
const UPDATE: &str = "--baseline known.json --update-baseline";

fn functions(folder: &Folder) -> Vec<String> {
    let baseline: serde_json::Value = serde_json::from_str(&folder.read("known.json")).unwrap();
    let entries = baseline["findings"].as_array().unwrap().iter();
    entries.map(|entry| entry["function"].as_str().unwrap().into()).collect()
}

#[test]
fn only_new_findings_fail() {
    let folder = Folder::with(&[("src/a.fpcore", FAILS)]);
    folder.prove(&format!(". {USE}")).ends(2, "does not exist");
    folder.prove(". --update-baseline").ends(2, "needs `--baseline FILE`");
    folder.prove(&format!(". {UPDATE}")).ends(0, "1 added, 0 removed");
    let moved = format!("; moved\n{HOLDS}{}", FAILS.replace(' ', "\n\t")).replace('\n', "\r\n");
    folder.write("src/a.fpcore", &moved);
    folder.write(
        "known.json",
        format!("\u{feff}{}", folder.read("known.json").replace('\n', "\r\n")),
    );
    let inside = format!("floatproof prove a.fpcore {QUICK} --seed 7 --baseline ../known.json");
    shell(&folder.path().join("src"), &inside).ends(0, "1 in the baseline");
    folder.write("src/a.fpcore", moved + OTHER);
    let run = folder.prove(&format!(". {USE}"));
    let results = run.ends(1, "").results();
    let known: Vec<_> = results.iter().map(|result| &result["in_baseline"]).collect();
    assert_eq!(known, [false, true, false]);
}

#[test]
fn a_worse_verdict_is_new() {
    let folder = Folder::of("(FPCore prop_p (x) :pre (<= 0 x 100) (< x 500))");
    let words = ". --mode fuzz-only --require-proof";
    folder.prove(&format!("{words} {UPDATE}")).ends(0, "1 added");
    assert_eq!(folder.prove(&format!(". --mode fuzz-only {USE}")).err, "");
    folder.write("a.fpcore", FAILS.replace("prop_fails", "prop_p"));
    folder.prove(&format!("{words} {USE}")).ends(1, "stale entry: tested property `prop_p`");
}

#[test]
fn an_update_keeps_what_the_run_did_not_look_at() {
    let folder = Folder::with(&[("a.fpcore", &format!("{FAILS}{OTHER}")), ("b.fpcore", FAILS)]);
    folder.prove(&format!(". {UPDATE}")).ends(0, "3 added");
    let whole = folder.read("known.json");
    std::fs::remove_file(folder.path().join("known.json")).unwrap();
    for part in [". --shard 2/2", ". --shard 1/2", "b.fpcore", "a.fpcore::prop_other"] {
        folder.prove(&format!("{part} {UPDATE}")).ends(0, "0 removed");
    }
    folder.write("a.fpcore", "(FPCore prop_fails (x");
    folder.prove(&format!(". {UPDATE}")).ends(2, "0 removed");
    assert_eq!(folder.read("known.json"), whole);

    let mut baseline = Baseline::read(&folder.path().join("known.json")).unwrap();
    let batch = Batch::new(Inputs::find(&[Target::parse(folder.path().as_os_str())]));
    batch.cancel.store(true, Relaxed);
    let interrupted = prove::run(&batch, &prove::Settings::default());
    assert_eq!(baseline.update(&interrupted), Update { added: 0, removed: 0, kept: 3 });
}

#[test]
fn what_is_fixed_or_gone_is_stale() {
    let folder = Folder::with(&[("a.fpcore", &format!("{FAILS}{OTHER}")), ("b.fpcore", FAILS)]);
    folder.write("c.fpcore", OTHER);
    folder.prove(&format!(". {UPDATE}"));
    folder.write("a.fpcore", FAILS.replace("x 5", "x 500"));
    std::fs::remove_file(folder.path().join("b.fpcore")).unwrap();
    let run = folder.prove(&format!(". {USE}"));
    assert_eq!(run.ends(0, "").err.matches("stale entry").count(), 3);
    assert_eq!(functions(&folder).len(), 4);
    folder.prove(&format!(". {UPDATE}")).ends(0, "3 removed, 1 kept");
    assert_eq!(functions(&folder), ["prop_other"]);
}

#[test]
fn version_1_is_read_and_written() {
    let text = format!("{FAILS}(FPCore twice (x) (/ 1 x)) (FPCore user (x) x)");
    let folder = Folder::with(&[("a.fpcore", &text), ("known.json", VERSION_1)]);
    assert_eq!(folder.prove(&format!(". {USE}")).ends(0, "").err, "");
    let mut written = Vec::new();
    Baseline::read(&folder.path().join("known.json")).unwrap().write(&mut written).unwrap();
    assert_eq!(String::from_utf8(written).unwrap(), VERSION_1);
}

#[test]
fn a_broken_baseline_is_named_and_left_alone() {
    let cases = [
        (VERSION_1.replace("1,", "2,").replace("findings", "new"), "at `version`", ":2:"),
        (VERSION_1.replace("\"twice\"", "7"), "at `function`", ":5:"),
        (VERSION_1.replace("\"origin\"", "\"orign\""), "unknown field `orign`", ":6:"),
        (VERSION_1.replace(",\"check\":\"property\"", ""), "missing field `check`", ":4:"),
        (VERSION_1.replace("[\n", "[\n<<<<<<< HEAD\n"), "at `findings`", ":4:"),
        (String::new(), "broken", ":1:"),
    ];
    for (text, key, line) in cases {
        let folder = Folder::with(&[("a.fpcore", OTHER), ("known.json", &text)]);
        folder.prove(&format!(". {UPDATE}")).ends(2, key).ends(2, &format!("known.json{line}"));
        assert_eq!(folder.read("known.json"), text);
    }
    let folder = Folder::with(&[("a.fpcore", FAILS), ("known.json", VERSION_1)]);
    folder.prove(&format!(". {USE} --output ./known.json")).ends(2, "cannot write the report");
    assert_eq!(folder.read("known.json"), VERSION_1);
}
