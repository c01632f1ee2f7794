use floatproof::Document;
use serde_json::{Value, json};

use crate::{FAILS, Folder, HOLDS, QUICK, Run};

/// Properties that share a line, and errors of files and of functions in no order of lines.
fn project() -> Folder {
    let numbered = |n: usize| [HOLDS, FAILS][n % 2].replace("prop_", &format!("prop_{n}_"));
    let many: String = (0..7).map(numbered).collect();
    let mistyped = "(FPCore prop_a (x) (< (f x) 1))\n(FPCore prop_b (x) (< (f x) 2))\n\
        (FPCore f (r) (* 2 (< r r)))\n(FPCore g (x) :pre (<= 0 x 1) x) (FPCore h () 1)";
    Folder::with(&[
        ("a.fpcore", &many),
        ("b.fpcore", &many.replace('\n', " ")),
        ("c.fpcore", mistyped),
        ("d.fpcore", ""),
    ])
}

fn shard(folder: &Folder, words: &str, index: usize, count: usize) {
    folder.run(&format!("{words} --format json --shard {index}/{count} --output {index}.json"));
}

fn timeless(run: &Run) -> (i32, Value) {
    let mut json = run.json();
    json["results"] = run.timeless().into();
    (run.status, json)
}

#[test]
fn shards_merge_into_the_whole_run() {
    let folder = project();
    let prove = format!("prove d.fpcore . {QUICK}");
    let commands = [&prove, &format!("{prove} --first --range no=0..1"), "bounds .", "check . -v"];
    for words in commands {
        (1..=3).for_each(|index| shard(&folder, words, index, 3));
        let whole = folder.run(&format!("{words} --format json"));
        let merged = folder.run("merge 3.json 1.json 2.json --format json");
        assert_eq!(timeless(&merged), timeless(&whole), "{words}");
    }
}

#[test]
fn a_merged_report_has_every_format() {
    let (folder, words) = (project(), format!("prove . {QUICK}"));
    (1..=2).for_each(|index| shard(&folder, &words, index, 2));
    for format in ["github", "sarif"] {
        let whole = folder.run(&format!("{words} --format {format}"));
        assert_eq!(folder.run(&format!("merge 1.json 2.json --format {format}")).out, whole.out);
    }
    let text = folder.run("merge 1.json 2.json");
    text.ends(1, "refuted: `prop_1_fails` fails at x = ").ends(1, "14 results in 4 files");
}

#[test]
fn a_wrong_set_of_shards_is_an_error() {
    let folder = Folder::of(&format!("{HOLDS}{FAILS}"));
    shard(&folder, "prove .", 1, 3);
    shard(&folder, "prove .", 2, 3);
    folder.run("merge 1.json 2.json").ends(2, "shard 3/3 is missing").ends(2, "refuted");
    folder.run("merge 2.json --output all.txt").ends(2, "2 shards are missing: 1/3, 3/3");
    let others = [
        ("check .", 3, "another command: `check`, not `prove`"),
        ("prove .", 4, "another split: 4 shards, not 3"),
        ("prove . b.fpcore", 3, "other files"),
        ("prove . --first", 3, "differs in `--first`"),
    ];
    for (words, count, message) in others {
        shard(&folder, words, 3, count);
        folder.run("merge 3.json 1.json 2.json").ends(2, message);
    }
    shard(&folder, "prove .", 3, 3);
    folder.run("merge 1.json 2.json 3.json").ends(1, "2 results");
    folder.run("merge 1.json 2.json 3.json 2.json").ends(2, "2/3 again").ends(2, "2 results");
    folder.run("merge 1.json --output 1.json").ends(2, "one of those to merge");
    let broken = [("[]", "no floatproof report"), ("{\"schema\": 2}", "newer"), ("{\n\"a", ":2:")];
    for (text, message) in broken {
        folder.write("3.json", text);
        folder.run("merge 1.json 2.json 3.json").ends(2, message).ends(2, "refuted");
    }
    folder.run("merge none.json").ends(2, "cannot read");
}

#[test]
fn unknown_fields_are_kept_and_one_root_is_one_finding() {
    let part = |index: usize, file: &str, distance: u64| {
        let result = json!({"file": file, "root": "r", "distance": distance, "later": [index]});
        let run = json!({"status": 0, "shard": format!("{index}/2"), "paths": ["a", "b"]});
        let report = json!({
            "schema": 1, "results": [result], "errors": [], "warnings": [], "run": run,
            "notes": [{"file": file}], "count": index,
        });
        Document::parse(file, &report.to_string())
    };
    let mut text = Vec::new();
    Document::merge([part(2, "b", 0), part(1, "a", 1)]).write_json(&mut text).unwrap();
    let whole: Value = serde_json::from_slice(&text).unwrap();
    assert_eq!(whole["results"], json!([{"file": "b", "root": "r", "distance": 0, "later": [2]}]));
    assert_eq!(whole["notes"], json!([{"file": "a"}, {"file": "b"}]));
    assert_eq!(whole["count"], 3);
}
