use floatproof::{Check, Config, Smt};

use crate::{FAILS, Folder, HOLDS, shell};

const SAMPLE: &str = "prove . --mode fuzz-only";

fn configured(settings: &str) -> Folder {
    Folder::with(&[("a.fpcore", HOLDS), ("floatproof.toml", settings)])
}

#[test]
fn flags_outrank_the_file() {
    let folder = configured("version = 1\nsamples = 0x20\nrequire-proof = true\ntimeout = 6e1\n");
    folder.run(SAMPLE).ends(1, "32 inputs");
    folder.run("prove --samples 40 --mode fuzz-only -- a.fpcore").ends(1, "40 inputs");
    folder.run(&format!("{SAMPLE} --no-config --samples 50")).ends(0, "50 inputs");
    folder.write("other.toml", "samples = 1_0\nrequire-proof = false");
    folder.run(&format!("{SAMPLE} --config other.toml")).ends(0, "10 inputs");
    folder.run(&format!("{SAMPLE} --config none.toml")).ends(2, "cannot read");
    folder.run("check .").ends(0, "no errors");
}

#[test]
fn the_nearest_settings_count() {
    let folder = Folder::with(&[
        ("pyproject.toml", "\u{feff}[project]\r\n[tool.floatproof]\r\nsamples = 11\r\n"),
        ("a/pyproject.toml", "[project]\ndependencies = ['floatproof']"),
        ("a/b/pyproject.toml", "not TOML"),
        ("a/b/c.fpcore", HOLDS),
    ]);
    let run = || shell(&folder.path().join("a/b"), &format!("floatproof {SAMPLE}"));
    run().ends(0, "11 inputs");
    folder.write("floatproof.toml", "samples = 12");
    run().ends(0, "12 inputs");
    folder.run("check . --config a/pyproject.toml").ends(2, "no `[tool.floatproof]`");
}

#[test]
fn paths_count_from_the_file() {
    let settings = "exclude = ['src/old', '*_gen.fpcore']\nbaseline = 'known.json'";
    let folder = configured(settings);
    for name in ["src/a.fpcore", "src/old/b.fpcore", "src/c_gen.fpcore"] {
        folder.write(name, FAILS);
    }
    let inside = |words| {
        shell(&folder.path().join("src"), &format!("floatproof prove --format json {words}"))
    };
    assert_eq!(inside(". --update-baseline").each("file"), ["./a.fpcore"]);
    assert!(folder.read("known.json").contains(r#""src/a.fpcore""#));
    assert_eq!(inside("old c_gen.fpcore").each("file"), ["old/b.fpcore", "c_gen.fpcore"]);
    assert!(inside("c_gen.fpcore --force-exclude").ends(0, "").results().is_empty());
}

#[test]
fn ranges_need_not_match_and_give_way_to_flags() {
    let folder = Folder::of(FAILS);
    folder.write("floatproof.toml", "[ranges]\nprop_fails.x = [0, 4.5]\nabsent = '-1..'");
    folder.prove(".").ends(0, "prop_fails.x=0..4.5");
    assert_eq!(
        folder.prove(". --range x=6..7").results()[0]["ranges"],
        serde_json::json!(["x=6..7"])
    );
    folder.prove(". --range absent=0..1").ends(2, "matches no input");
}

#[test]
fn the_library_reads_every_key() {
    let settings = "seed = 3\neffort = 2\nsmt = 'off'\npython = 'env/python'\njobs = 2\n\
        checks = ['finite', 'accuracy']\nmin-confidence = 0.5\nextreme = true\nlibm-ulps = 4\n\
        [types]\nn = 'int'\nf.x = 'float'\n";
    let folder = configured(settings);
    let config = Config::find(folder.path()).unwrap();
    assert_eq!((config.seed, config.effort, config.smt), (Some(3), Some(2.0), Some(Smt::Off)));
    assert_eq!(config.python, Some(folder.path().canonicalize().unwrap().join("env/python")));
    assert_eq!(config.checks, Some(vec![Check::Finite, Check::Accuracy]));
    let mut types = vec!["x=int".parse().unwrap()];
    config.add_types(&mut types);
    assert_eq!(types, ["x=int", "n=int"].map(|choice| choice.parse().unwrap()));
    folder.run("prove .").ends(0, "1 proved");
}

#[test]
fn a_bad_setting_names_its_key_and_line() {
    let cases = [
        ("sample = 5", "did you mean `samples`?"),
        ("require_proof = true", "did you mean `require-proof`?"),
        ("zzz = 1", "the settings are `samples`"),
        ("samples = -1", "`samples` must be a whole number"),
        ("jobs = 0", "`jobs` must be a whole number from 1"),
        ("effort = nan", "`effort` must be a number"),
        ("extreme = 'yes'", "`extreme` must be `true` or `false`"),
        ("checks = ['finit']", "did you mean `finite`?"),
        ("exclude = ['a{']", "`exclude` must be a list of globs"),
        ("ranges.f.x = '2..1'", "`f.x` must be a range, but the low end is above"),
        ("ranges = { x = [1] }", "`x` must be a range, such as"),
        ("types.n = 3", "`n` must be a string"),
        ("version = 2\nlater = 1", "needs a newer floatproof"),
        ("seed = = 1", "not valid TOML"),
    ];
    for (line, message) in cases {
        configured(&format!("# é\n{line}\n")).run("check .").ends(2, message).ends(2, ".toml:2:");
    }
    configured("").run("check . --output floatproof.toml").ends(2, "holds the settings");
}
