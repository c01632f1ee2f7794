//! `--format html`: what the page holds. The tests of what it does are in `tests/browser`.

use serde_json::Value;

use crate::{FAILS, Folder, QUICK, Run};

/// The data that a page gives its script.
fn data(run: &Run) -> Value {
    let (_, rest) =
        run.out.split_once("type=\"application/json\">").unwrap_or_else(|| panic!("{run:?}"));
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn page(text: &str, command: &str) -> Value {
    data(&Folder::of(text).run(&format!("{command} a.fpcore --format html")))
}

fn numbers(list: &Value) -> Vec<f64> {
    let number = |it: &Value| it.as_f64().unwrap_or_else(|| it.as_str().unwrap().parse().unwrap());
    list.as_array().unwrap().iter().map(number).collect()
}

/// The letter of each cell of a view, with the inputs there.
fn cells(view: &Value) -> Vec<(char, f64, f64)> {
    let [xs, ys] =
        [0, 1].map(|at| view["axes"].get(at).map_or(vec![0.0], |it| numbers(&it["values"])));
    let points = ys.iter().flat_map(|&y| xs.iter().map(move |&x| (x, y)));
    let letters = view["cells"].as_str().unwrap();
    assert_eq!(letters.len(), xs.len() * ys.len());
    letters.chars().zip(points).map(|(letter, (x, y))| (letter, x, y)).collect()
}

#[test]
fn each_cell_is_what_the_property_gives_there() {
    let text = "(FPCore prop_sum (idle x y) :pre (and (<= 0 idle 1) (<= 0 x y 10)) (< (+ x y) 12))";
    let plot = &page(text, &format!("prove {QUICK}"))["rows"][0]["plot"];
    assert!(plot["fixed"].as_str().unwrap().starts_with("idle = "), "{plot}");
    for view in plot["views"].as_array().unwrap() {
        let cells = cells(view);
        for &(letter, x, y) in &cells {
            let expected = if x > y {
                'u'
            } else if x + y < 12.0 {
                'p'
            } else {
                'f'
            };
            assert_eq!(letter, expected, "{x} {y}");
        }
        let [column, row] = [0, 1].map(|at| view["axes"][at]["mark"].as_u64().unwrap() as usize);
        assert_eq!(cells[row * numbers(&view["axes"][0]["values"]).len() + column].0, 'f');
    }
}

#[test]
fn the_zoom_shows_a_narrow_failure_whole() {
    let text = "(FPCore prop_gap (x) :pre (<= 0 x 100) (not (< 41.0000001 x 41.0000002)))";
    let views = &page(text, &format!("prove {QUICK}"))["rows"][0]["plot"]["views"];
    let [whole, close] = [0, 1].map(|at| views[at]["cells"].as_str().unwrap());
    assert_eq!(whole.matches('f').count(), 1);
    assert!(
        close.starts_with('p')
            && close.ends_with('p')
            && close.matches('f').count() > close.len() / 4
    );
}

#[test]
fn errors_are_measured_and_lie_under_the_bound() {
    let text = "(FPCore third (x) :precision binary32 :pre (<= 3 x 6) (/ x 3))";
    let view = &page(text, "bounds --effort 0.02")["rows"][0]["plot"]["views"][0];
    let (errors, bound) =
        (numbers(&view["errors"]), view["bound"].as_str().unwrap().parse().unwrap());
    // A third of a float is a float, or a third of a place from one.
    let third = f64::from(f32::EPSILON) / 3.0;
    assert!(
        errors.iter().all(|&error| error == 0.0 || (error / third - 1.0).abs() < 0.01),
        "{view}"
    );
    let worst = errors[view["mark"].as_u64().unwrap() as usize];
    assert!(errors.contains(&0.0) && worst > 0.0 && worst <= bound);
}

#[test]
fn plots_are_limited_and_the_same_at_any_jobs() {
    let property = |n| {
        format!("(FPCore prop_{n} ((! :precision integer n)) :pre (<= 0 n 9) (!= n {}))\n", n % 10)
    };
    let half: String = (0..52).map(property).collect();
    let folder = Folder::with(&[("a.fpcore", &half), ("b.fpcore", &half)]);
    let [one, two] =
        [1, 2].map(|jobs| folder.run(&format!("prove . {QUICK} --format html -j {jobs}")));
    one.ends(1, "At most 100 results are plotted, which leaves 4 later results without a plot.");
    let plots =
        |run| data(run)["rows"].as_array().unwrap().iter().map(|it| it["plot"].clone()).collect();
    let [one, two]: [Vec<Value>; 2] = [&one, &two].map(plots);
    assert_eq!(one, two);
    assert_eq!(one[3]["views"][0]["cells"], "pppfpppppp");
    assert!(one[99]["views"].is_array() && one[100]["views"].is_null());
}

#[test]
fn a_file_with_two_names_is_embedded_once_with_its_marks_in_place() {
    let library =
        "def inverse(x: float):\r\n\treturn 1 / x\r\ndef prop_own(x: float):\r\n\tassert x < 5\r\n";
    let user = "from lib import inverse\ndef prop_user(x: float):\n    assert inverse(x) != 0\n";
    let folder = Folder::with(&[("lib.py", &format!("\u{feff}{library}")), ("user.py", user)]);
    let data = data(&folder.run(&format!("prove . {QUICK} --no-replay --format html")));
    assert_eq!(data["sources"].as_array().unwrap().len(), 2);
    assert_eq!(data["sources"][0]["lines"][1], "    return 1 / x");
    let mark = &data["rows"][1]["marks"][0];
    assert_eq!((&mark["source"], numbers(&mark["span"])), (&0.into(), vec![11.0, 16.0]));
}

#[test]
fn a_saved_report_shows_only_source_in_the_folder_that_is_given() {
    let files =
        [("inside/a.fpcore", FAILS), ("inside/key.txt", "secret"), ("outside.py", "secret")];
    let folder = Folder::with(&files);
    std::os::unix::fs::symlink("../outside.py", folder.path().join("inside/link.py")).unwrap();
    let mut report = folder.prove("inside").json();
    assert!(report["results"][0].get("plot").is_none());
    let outside = folder.path().join("outside.py").display().to_string();
    let named = ["a.fpcore", "key.txt", "../outside.py", "link.py", &outside].map(|name| {
        let mut result = report["results"][0].clone();
        result["file"] = name.into();
        result
    });
    report["results"] = named.into();
    folder.write("report.json", report.to_string());
    let sources = |flags| {
        data(&folder.run(&format!("merge report.json --format html {flags}")))["sources"].clone()
    };
    assert_eq!(sources(""), serde_json::json!([]));
    assert_eq!(
        sources("--source inside"),
        serde_json::json!([{"name": "a.fpcore", "lines": [FAILS.trim()]}])
    );
    folder
        .run("merge report.json --format html --source absent")
        .ends(2, "`--source` needs a folder");
}
