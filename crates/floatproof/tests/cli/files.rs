use crate::{FAILS, Folder, HOLDS, shell};

#[test]
fn folders_are_walked_as_git_would() {
    let names = ["b.fpcore", "a/z.fpcore", ".h.fpcore", "out/x.fpcore", ".git/y.fpcore", "c.txt"];
    let folder = Folder::with(&names.map(|name| (name, HOLDS)));
    folder.write(".gitignore", "out/\n");
    assert_eq!(folder.prove(".").each("file"), ["./.h.fpcore", "./a/z.fpcore", "./b.fpcore"]);
    assert_eq!(folder.prove("out/x.fpcore").each("file"), ["out/x.fpcore"]);
}

#[test]
fn each_property_is_checked_once() {
    let folder = Folder::of(&format!("{HOLDS}{FAILS}(FPCore f () 1)"));
    assert_eq!(
        folder.prove("a.fpcore::prop_holds ./a.fpcore::prop_holds").each("function"),
        ["prop_holds"]
    );
    assert_eq!(folder.prove("a.fpcore::prop_fails . a.fpcore").results().len(), 2);
    folder.prove("a.fpcore::prop_other").ends(2, "no function is named `prop_other`");
    folder.prove("a.fpcore::f").ends(2, "`f` is no property");
}

#[test]
fn what_cannot_be_read_spares_the_rest() {
    let folder = Folder::with(&[("a.fpcore", FAILS), ("c.txt", "")]);
    let others = [("no.fpcore", "cannot read"), ("c.txt", "language")];
    for (path, message) in others {
        assert_eq!(
            folder.prove(&format!("{path} a.fpcore")).ends(2, message).each("verdict"),
            ["refuted"]
        );
    }
    Folder::of("; nothing\n").run("check .").ends(0, "holds no FPCore");
    Folder::with(&[]).run("check .").ends(2, "no source file");
}

#[cfg(target_os = "linux")]
#[test]
fn odd_files_do_not_hang_or_reach_the_terminal() {
    use std::os::unix::ffi::OsStrExt;

    let folder = Folder::with(&[]);
    folder.write(
        std::ffi::OsStr::from_bytes(b"\xff\x1b[2J.fpcore"),
        format!("#|\x1b[0m\u{9b}|#{FAILS}"),
    );
    let script = "mkfifo pipe.fpcore && ln -s /dev/zero zero.fpcore && ln -s . loop";
    assert_eq!(shell(folder.path(), script).status, 0);
    for format in ["text", "json"] {
        let run = folder.run(&format!("prove . --format {format}"));
        assert_eq!(run.ends(2, "refuted").out.matches("not a regular file").count(), 2);
        assert!(!run.out.contains(|c: char| c.is_control() && c != '\n'), "{run:?}");
    }
    shell(folder.path(), &folder.prove(".").each("reproduce")[0]).ends(2, "10.0 < 5.0 is false");
}

#[test]
fn a_report_replaces_its_file_but_never_a_source() {
    let folder = Folder::with(&[("a.fpcore", FAILS), ("b.fpcore", HOLDS), ("report.json", "old")]);
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(folder.prove("a.fpcore --output report.json").out, "");
    assert!(read("report.json").contains("refuted"));
    for source in ["./a.fpcore", "b.fpcore"] {
        folder.prove(&format!("a.fpcore --output {source}")).ends(2, "it is a source file");
    }
    folder.prove("a.fpcore --output missing/report.json").ends(2, "cannot write the report");
    assert_eq!([read("a.fpcore"), read("b.fpcore")], [FAILS, HOLDS]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
}

#[test]
fn a_closed_pipe_keeps_the_exit_status() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Folder::of(FAILS).command("prove a.fpcore").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b""[..]));
}

#[cfg(unix)]
#[test]
fn an_interrupt_prints_what_is_finished() {
    use std::process::Stdio;
    use std::time::Duration;

    let slow = "(FPCore prop_slow (x) (<= (sin x) 2))";
    let folder = Folder::with(&[("a.fpcore", FAILS), ("b.fpcore", slow)]);
    let words = "prove . --format json --jobs 1 --mode fuzz-only --samples 1000000000000";
    // On a busy machine the signal may come before anything is finished.
    let finished_some = [300, 1500, 8000].into_iter().any(|wait| {
        let child = folder.command(words).stdout(Stdio::piped()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(wait));
        shell(folder.path(), &format!("kill -INT {}", child.id()));
        let output = child.wait_with_output().unwrap();
        output.status.code().is_some()
            && crate::Run::from(output).ends(2, "interrupted").each("verdict") == ["refuted"]
    });
    assert!(finished_some);
}
