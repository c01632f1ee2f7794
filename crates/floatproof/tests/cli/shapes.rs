//! `check` on the shapes and precisions of Python.

use crate::Folder;

const START: &str = "import numpy as np\nx = np.ones(2, np.float32)\n";

#[test]
fn an_error_fails_the_run() {
    let folder = Folder::with(&[("a.py", &format!("{START}x[0]\nx[2]\n"))]);
    folder.run("check a.py").ends(1, "index 2 is outside");
}

#[test]
fn a_warning_does_not_fail_the_run() {
    let folder = Folder::with(&[("a.py", &format!("{START}x + np.ones(2)\n"))]);
    folder.run("check a.py").ends(0, "float32 is promoted to float64");
}
