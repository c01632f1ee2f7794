use std::fs;

use floatproof_lang::{MAX_FILE_BYTES, MAX_NESTING};
use tempfile::TempDir;

use super::*;

fn tree(files: &[&str]) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    for file in files.iter().map(|file| root.join(file)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "").unwrap();
    }
    (folder, root)
}

/// The text, or the line and message of the error.
fn read(bytes: impl AsRef<[u8]> + Send) -> Result<String, (usize, String)> {
    let work = move || {
        let (_folder, root) = tree(&[]);
        fs::write(root.join("a.py"), bytes).unwrap();
        let file = Project::new(Environment::default()).parse(&root.join("a.py"), &[]);
        let file = file.map_err(|error| (0, error.message))?;
        let text = &file.source.text;
        let Some(error) = file.diagnostics.first() else { return Ok(text.clone()) };
        Err((1 + text[..error.span.start as usize].matches('\n').count(), error.message.clone()))
    };
    let builder = std::thread::Builder::new().stack_size(floatproof_ir::STACK_BYTES);
    std::thread::scope(|scope| builder.spawn_scoped(scope, work).unwrap().join().unwrap())
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]> + Send, line: usize, cause: &str) {
    let (found, message) = read(bytes).unwrap_err();
    assert!(found == line && message.contains(cause), "line {found}: {message}");
}

#[test]
fn decodes_as_cpython_does() {
    let cases: [(&[u8], &str); 6] = [
        (b"\xef\xbb\xbfx = 1\r\n\x0cy = 2\rz = '\xc3\xa9'", "x = 1\n\x0cy = 2\nz = 'é'"),
        (b"# -*- coding: latin-1 -*-\nx = '\xe9\x80'\n", "x = 'é\u{80}'\n"),
        (b"#!/bin/python\r\n# vim: fileencoding=cp1252\r\nx = '\x80'\r\n", "x = '€'\n"),
        (b"\n# coding: ISO_8859_1\nx = '\xc3\xa9'", "x = 'Ã©'"),
        (b"# coding: utf-8-unix\nx = '\xc3\xa9'", "x = 'é'"),
        (b"# coding: gbk\nx = 1", "x = 1"),
    ];
    for (bytes, end) in cases {
        assert!(read(bytes).unwrap().ends_with(end), "{end}");
    }
}

#[test]
fn names_what_cannot_be_decoded() {
    assert_refused(b"x = '\xc3\xa9'\r\ny = '\xe9'\n", 2, "not valid in the encoding `UTF-8`");
    assert_refused(b"x = 1\n# coding: latin-1\ny = '\xe9'\n", 3, "UTF-8");
    assert_refused(b"# coding: cp1252\n'\xe9'\n'\x81'\n", 3, "cp1252");
    assert_refused(b"# coding: gbk\n'\xb0\xa1'\n", 2, "ASCII text only");
    assert_refused(b"# coding: klingon\n", 1, "`klingon` is unknown");
    assert_refused(b"\xef\xbb\xbf# coding: latin-1\n", 1, "UTF-8 mark");
    assert_refused(b"\xff\xfex\0=\x001\0", 0, "UTF-16");
    assert_refused(b"x = 1\n\0", 0, "NUL");
    assert_refused(vec![b'\n'; MAX_FILE_BYTES + 1], 0, "size limit");
}

#[test]
fn reports_what_the_compiler_refuses() {
    assert_refused("x = 1\ndef f(:\n", 2, "expected");
    assert_refused("x = 1\nreturn x\n", 2, "outside");
    assert_refused("while x:\n  def f():\n    break\n", 3, "outside loop");
    assert_refused("def f(a, a): pass\n", 1, "uplicate");
    assert_refused("\ntype A[T = int] = T\n", 2, "3.13");
    assert!(
        read("async def f(x):\n  g = lambda: (yield)\n  return [await y async for y in x]\n")
            .is_ok()
    );
}

#[test]
fn refuses_deep_nesting_of_every_kind() {
    for count in [MAX_NESTING + 10, 30_000, 200_000] {
        let pieces = [
            ("(", ")"),
            ("-", ""),
            ("", "+1"),
            ("", ".a"),
            ("", "()"),
            ("2**", ""),
            ("lambda a, b: ", ""),
            ("1 if 1 else ", ""),
        ];
        for (before, after) in pieces {
            let text = format!("y = 1\nx = [{}y{}]\n", before.repeat(count), after.repeat(count));
            assert_refused(text, 2, "nesting limit");
        }
    }
    assert!(read(format!("x = 1{}", " + 2*y**3".repeat(MAX_NESTING - 10))).is_ok());
    assert!(read(format!("x = [{}]", "lambda a, b: -1, ".repeat(25_000))).is_ok());
}

#[test]
fn outlines_an_overlay_and_caches_only_the_file() {
    let (_folder, root) = tree(&["a.py"]);
    let (project, path) = (Project::new(Environment::default()), root.join("a.py"));
    let text = "'doc'\n@d\ndef f():  # why\n    'more'\n";
    let file = project.parse(&path, &[(root.join("./a.py"), text.into())]).unwrap();
    let texts = |spans: &[Span]| -> Vec<_> {
        spans.iter().map(|span| &text[span.start as usize..span.end as usize]).collect()
    };
    assert_eq!(texts(&file.source.remarks), ["'doc'", "# why", "'more'"]);
    assert_eq!(texts(&file.source.definitions), [text[6..].trim_end()]);
    let plain = project.parse(&path, &[]).unwrap();
    assert!(plain.body.is_empty() && Arc::ptr_eq(&plain, &project.parse(&path, &[]).unwrap()));
    assert!(project.parse(&root, &[]).is_err_and(|error| error.message.contains("regular")));
}

#[test]
fn resolves_imports_in_order() {
    let (_folder, root) = tree(&[
        "app/pyproject.toml",
        "app/tests/test_a.py",
        "app/tests/sys.py",
        "app/tests/extra/data.txt",
        "app/src/pkg.py",
        "app/src/pkg/__init__.py",
        "app/src/pkg/sub/__init__.py",
        "app/src/pkg/sub/leaf.py",
        "app/src/pkg/fast.py",
        "app/src/pkg/fast.abi3.so",
        "app/spread/one.py",
        "lib/os.py",
        "lib/site-packages/extra.py",
        "lib/site-packages/spread/two.py",
    ]);
    let search_path = vec![root.join("lib"), root.join("lib/site-packages")];
    let project = Project::new(Environment { search_path, ..Environment::default() });
    let source = |path: &str, origin| Resolved::Source { path: root.join(path), origin };
    let test = project.parse(&root.join("app/tests/test_a.py"), &[]).unwrap();
    let leaf = project.parse(&root.join("app/src/pkg/sub/leaf.py"), &[]).unwrap();
    let cases = [
        (&test, 0, "pkg", source("app/src/pkg/__init__.py", Origin::Project)),
        (&test, 0, "pkg.fast", Resolved::Native { origin: Origin::Project }),
        (&test, 0, "pkg.sub.leaf.x", Resolved::Missing),
        (&test, 0, "sys", Resolved::Native { origin: Origin::Standard }),
        (&test, 0, "os", source("lib/os.py", Origin::Standard)),
        (&test, 0, "extra", source("lib/site-packages/extra.py", Origin::Installed)),
        (&test, 0, "spread", Resolved::Namespace { origin: Origin::Project }),
        (&test, 0, "spread.two", source("lib/site-packages/spread/two.py", Origin::Installed)),
        (&leaf, 1, "", source("app/src/pkg/sub/__init__.py", Origin::Project)),
        (&leaf, 2, "sub.leaf", source("app/src/pkg/sub/leaf.py", Origin::Project)),
        (&leaf, 99, "", Resolved::Missing),
    ];
    for (importer, level, dotted, expected) in cases {
        assert_eq!(project.resolve(importer, level, dotted), expected, "{level} {dotted}");
    }
    assert_eq!(leaf.plan.roots, [root.join("app/src"), root.join("app")]);
}

#[test]
fn plans_imports_of_odd_names() {
    let cases = [
        ("my-file.py", "my-file", false),
        ("v1.2.py", "v1_2", true),
        ("time.py", "time", true),
        ("pkg.py", "pkg", true),
        ("pkg/__init__.py", "pkg", false),
        ("pkg/a.py", "pkg.a", false),
        ("my-dir/__init__.py", "__init__", false),
    ];
    let (_folder, root) = tree(&cases.map(|case| case.0));
    for (path, module, by_path) in cases {
        let plan = Project::new(Environment::default()).import_plan(&root.join(path));
        assert_eq!((plan.module.as_str(), plan.by_path), (module, by_path));
    }
}
