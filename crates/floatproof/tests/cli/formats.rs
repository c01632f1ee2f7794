use floatproof::{Annotation, Level};
use serde_json::{Value, json};

use crate::{FAILS, Folder, HOLDS, QUICK, Run, shell};

const BLAMED: &str = "(FPCore half (a b) :name \"é\" (/ (+ a b) 2))\n\
    (FPCore prop_between (a b) :pre (<= 1e308 a b) (<= (half a b) b))\n";
const MISTYPED: &str = "(FPCore f (r) (* 2 (< r r)))\n";
const ODD_FILE: &str = "a,b:: 50%\n<&\"\x1b[2J\u{ffff}.fpcore";
const ODD_TEXT: &str =
    "(FPCore (x) :name \"::error::%0A <b>&]]>{0}[a](1) ##[error]\" :pre (< x x) x)\n";

fn prove(folder: &Folder, format: &str) -> Run {
    folder.run(&format!("prove . {QUICK} --format {format}"))
}

fn mixed() -> Folder {
    let first = format!("{BLAMED}{HOLDS}");
    Folder::with(&[
        ("a.fpcore", &first),
        ("b.fpcore", MISTYPED),
        ("c.fpcore", "("),
        ("d.fpcore", ""),
    ])
}

#[test]
fn github_points_at_the_operation_to_blame() {
    let run = prove(&mixed(), "github");
    let starts = [
        "::error file=a.fpcore,line=1,col=33,endColumn=40,title=floatproof property (refuted)::\
         ./a.fpcore:1:33: `prop_between` fails at a = ",
        "::error file=b.fpcore,line=1,col=20,title=floatproof::",
        "::error file=c.fpcore,line=1,col=1,",
        "::warning file=d.fpcore,",
        "2 results in 4 files: 1 refuted, 1 proved, 2 errors, 1 warning",
    ];
    assert_eq!(run.ends(2, "%0Acause: range").out.lines().count(), starts.len());
    assert!(run.out.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{run:#?}");
}

#[test]
fn github_counts_paths_from_the_checkout() {
    let folder = Folder::with(&[("src/a.fpcore", FAILS)]);
    let line = "export GITHUB_WORKSPACE=$PWD; cd src; floatproof prove . --format github";
    shell(folder.path(), line).ends(1, "::error file=src/a.fpcore,");
}

#[test]
fn an_annotation_is_one_line_of_text() {
    let mut annotation = Annotation::new(Level::Warning, "50%0A\r\n::error::\x1b[1m");
    assert_eq!(annotation.to_string(), r"::warning::50%250A%0D%0A::error::\u{1b}[1m");
    (annotation.file, annotation.line) = (Some("a,b::c\n%".into()), Some(3));
    assert!(annotation.to_string().starts_with("::warning file=a%2Cb%3A%3Ac%0A%25,line=3::50"));
}

#[test]
fn sarif_has_rules_regions_and_notifications() {
    let log = prove(&mixed(), "sarif").json();
    let run = &log["runs"][0];
    assert_eq!([&log["version"], &run["columnKind"]], ["2.1.0", "unicodeCodePoints"]);
    let results = run["results"].as_array().unwrap();
    assert_eq!(results.iter().map(|it| &it["ruleId"]).collect::<Vec<_>>(), ["property", "type"]);
    for result in results {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!((&rule["id"], &result["suppressions"]), (&result["ruleId"], &json!([])));
    }
    let location = json!({
        "artifactLocation": {"uri": "a.fpcore", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 1, "startColumn": 33, "endColumn": 40},
    });
    assert_eq!(results[0]["locations"][0]["physicalLocation"], location);
    assert_eq!(results[0]["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 2);
    let invocation = &run["invocations"][0];
    assert_eq!(invocation["executionSuccessful"], false);
    assert_eq!(invocation["toolExecutionNotifications"].as_array().unwrap().len(), 2);
}

#[test]
fn sarif_follows_a_finding_that_moves() {
    let folder = Folder::of(FAILS);
    let results = |words| prove(&folder, words).json()["runs"][0]["results"].clone();
    let before = results("sarif --baseline known.json --update-baseline");
    folder.write("a.fpcore", format!("{BLAMED}{FAILS}"));
    let after = results("sarif --baseline known.json");
    assert_eq!([&after[0]["baselineState"], &after[1]["baselineState"]], ["new", "unchanged"]);
    let print = |result: &Value| result["partialFingerprints"]["floatproof/v1"].clone();
    assert_eq!(print(&before[0]), print(&after[1]));
    assert_ne!(print(&after[0]), print(&after[1]));
}

/// What an XML parser reads of each case: its class, its name and how it ended.
fn cases(folder: &Folder, xml: &str) -> Value {
    folder.write("report.xml", xml);
    let script = "import json, xml.etree.ElementTree as E; r = E.parse('report.xml').getroot(); \
        print(json.dumps([[r.get(k) for k in ('tests', 'failures', 'errors')]] + \
        [[c.get('classname'), c.get('name'), c[0].tag] for c in r.iter('testcase')]))";
    shell(folder.path(), &format!("${{FLOATPROOF_TEST_PYTHON:-python3}} -c \"{script}\"")).json()
}

#[test]
fn junit_has_a_case_for_each_result_and_error() {
    let folder = mixed();
    let expected = json!([
        ["4", "2", "1"],
        ["./a.fpcore", "prop_between", "failure"],
        ["./a.fpcore", "prop_holds", "system-out"],
        ["./b.fpcore", "type error", "failure"],
        ["./c.fpcore", "syntax error", "error"],
    ]);
    assert_eq!(cases(&folder, &prove(&folder, "junit").out), expected);
}

#[test]
fn every_command_has_every_format() {
    let folder = Folder::of(&format!("{FAILS}(FPCore f (x) :pre (<= 1 x 2) x)"));
    for format in ["github", "sarif", "junit"] {
        folder.run(&format!("bounds . --format {format}")).ends(0, "`f`: range [1.0, 2.0]");
        folder.run(&format!("check . --format {format}")).ends(0, "");
        let eval = format!("eval a.fpcore::prop_fails 7 --format {format}");
        folder.run(&eval).ends(1, "`prop_fails` fails at x = 7.0");
    }
}

#[cfg(unix)]
#[test]
fn odd_text_stays_text() {
    let folder = Folder::with(&[(ODD_FILE, ODD_TEXT)]);
    let [github, sarif, junit] = ["github", "sarif", "junit"].map(|format| {
        let run = folder.run(&format!("bounds . --format {format}"));
        assert!(!run.out.contains(|c: char| c.is_control() && c != '\n'), "{run:?}");
        run
    });
    github.ends(1, r#"::error file=a%2Cb%3A%3A 50%25%0A<&"\u{1b}"#).ends(1, "`::error::%250A <b>");
    assert_eq!(github.out.lines().count(), 2);
    sarif.ends(1, r#""a%2Cb%3A%3A%2050%25%0A%3C%26%22%1B%5B2J%EF%BF%BF.fpcore""#);
    sarif.ends(1, "{{0}}[a] (1)");
    let case = &cases(&folder, &junit.out)[1];
    assert_eq!(case[0], r#"./a,b:: 50%\n<&"\u{1b}[2J\u{ffff}.fpcore"#);
    assert_eq!(case[1], "::error::%0A <b>&]]>{0}[a](1) ##[error] (bounds)");
}
