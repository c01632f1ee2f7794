use super::*;
use crate::inputs::Job;
use crate::language::Languages;
use crate::unit::Loader;
use crate::{Setup, batch};

/// For each function after the first, how many of 24 bugs in the first it catches.
fn caught(name: &str, text: &str) -> Vec<usize> {
    let folder = tempfile::tempdir().unwrap();
    let job = Job { path: folder.path().join(name), whole: true, ..Job::default() };
    std::fs::write(&job.path, "").unwrap();
    let setup = Setup { overlays: vec![(job.path.clone(), text.into())], ..Setup::default() };
    let language = Languages::new(&setup).of(&job.path);
    let loader =
        Loader { language, setup: setup.into(), demand: DEMAND, cancel: Default::default() };
    batch::pool(Some(1)).unwrap().install(|| {
        let unit = loader.load(&job);
        let rows =
            catches(&unit, unit.selected[0], &unit.selected[1..], (24, &[]), &Options::default());
        assert!(rows.iter().all(|row| row.len() == 24));
        rows.iter().map(|row| row.iter().filter(|&&is_caught| is_caught).count()).collect()
    })
}

#[test]
fn a_stronger_property_catches_more_and_a_false_one_nothing() {
    let fpcore = "(FPCore f (x) :pre (<= 1 x 2) (+ x 2))
        (FPCore prop_exact (x) :pre (<= 1 x 2) (== (f x) (+ x 2)))
        (FPCore prop_sign (x) :pre (<= 1 x 2) (> (f x) 0))
        (FPCore prop_false (x) :pre (<= 1 x 2) (< (f x) -10))";
    let python = "def f(x: float):\n  return x + 2\n
def prop_exact(x: float):\n  if 1 <= x <= 2: assert f(x) == x + 2\n
def prop_sign(x: float):\n  if 1 <= x <= 2: assert f(x) > 0\n
def prop_false(x: float):\n  if 1 <= x <= 2: assert f(x) < -10\n";
    // The sign is wrong in the five negated bands, and where `+` becomes `-`.
    assert_eq!(caught("a.fpcore", fpcore), [24, 6, 0]);
    assert_eq!(caught("a.py", python), [24, 6, 0]);
}
