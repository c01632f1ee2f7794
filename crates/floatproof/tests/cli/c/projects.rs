//! Builds of several files, their flags, and bad input.

use serde_json::json;

use super::{HEAD, verdicts};
use crate::{Folder, QUICK, repository, shell};

const HOLDS: &str = "int prop_holds(float x) { return x == x; }\n";

fn database(folder: &Folder, commands: &[(&str, &str)]) {
    let entry = |(file, command): &(&str, &str)| json!({"directory": folder.path(), "file": file, "command": command});
    folder.write(
        "build/compile_commands.json",
        json!(Vec::from_iter(commands.iter().map(entry))).to_string(),
    );
}

#[test]
fn a_database_gives_flags_functions_tables_and_globals() {
    let properties = "#include <api.h>
        void prop_table(int i) { if (0 <= i && i < 2) assert(table[i] <= TOP); }
        void prop_one_cell(void) { store(2); assert(load() == 2); }
        void prop_own_library(void) { assert(cosf(0) == 7); }
        void prop_global(void) { assert(spare != 3); }";
    let header = "extern const float table[]; extern float shared, spare; void store(float); float load(void);
        #define STATE shared\n";
    let folder = Folder::with(&[
        ("include/api.h", header),
        ("src/store.c", "#include <api.h>\nvoid store(float x) { STATE = x; }"),
        (
            "src/load.c",
            "#include <api.h>\nfloat load(void) { return STATE; }\nfloat cosf(float x) { return 7; }",
        ),
        ("src/data.c", "const float table[] = {1, TOP};\nfloat shared, spare;"),
        ("test/p.c", &format!("{HEAD}{properties}")),
    ]);
    let command = "ccache cc -Iinclude -Wp,-DTOP=5 -DNDEBUG -o x.o -c";
    database(&folder, &["src/store.c", "src/load.c", "src/data.c"].map(|file| (file, command)));
    let run = folder.prove("test");
    assert_eq!(run.each("verdict"), ["proved", "proved", "proved", "refuted"], "{run:#?}");
    assert_eq!(run.results()[3]["replayed"], "cc");
}

#[test]
fn the_settings_name_the_compiler_its_flags_and_the_database() {
    let folder = Folder::with(&[
        (
            "floatproof.toml",
            "cc = 'cc'\ncflags = ['-Ia', '-I', 'b', '-DC=3']\ncompile-commands = 'db.json'",
        ),
        ("a/a.h", "#define A 1"),
        ("b/b.h", "#define B 2"),
        ("db.json", r#"[{"directory": ".", "file": "src/p.c", "arguments": ["iccarm", "-DD=4"]}]"#),
        (
            "src/p.c",
            "#include <a.h>\n#include <b.h>\nint prop_sum(void) { return A + B + C + D == 10; }",
        ),
    ]);
    shell(&folder.path().join("src"), "floatproof prove p.c").ends(0, "1 proved");
    folder
        .run("prove src --no-config --compile-commands db.json")
        .ends(2, "`iccarm`, which is not GCC");
}

#[test]
fn the_cortex_m_example_is_proved_for_its_own_build() {
    let folder = Folder::with(&[]);
    if shell(folder.path(), "command -v arm-none-eabi-gcc && command -v cmake").status != 0 {
        assert!(
            std::env::var_os("FLOATPROOF_REQUIRE_ARM").is_none(),
            "no arm-none-eabi-gcc or cmake"
        );
        return eprintln!("skipped: it needs arm-none-eabi-gcc and cmake");
    }
    let example = repository().join("examples/cortex-m");
    let configure = "cmake -B build -DCMAKE_TOOLCHAIN_FILE=cortex-m4f.cmake";
    let copy = format!("cp -R '{}'/{{src,properties,CMakeLists.txt,*.cmake}} .", example.display());
    shell(folder.path(), &format!("{copy} && {configure} && cmake --build build")).ends(0, "Built");
    shell(folder.path(), "arm-none-eabi-objdump -d build/libpid.a").ends(0, "vfma.f32");
    folder.run(&format!("prove properties {QUICK}")).ends(0, "1 proved");

    folder.write("properties/fused.c", include_str!("fused.c"));
    folder.write(
        "properties/sizes.c",
        "int prop_sizes(void) { return sizeof(long) == 4 && (char)-1 > 0; }",
    );
    assert_eq!(
        folder.prove("properties/fused.c::prop_plain properties/sizes.c").each("verdict"),
        ["tested", "proved"]
    );
    folder.write(
        "src/pid.c",
        folder.read("src/pid.c").replace("value < -PID_LIMIT ? -PID_LIMIT : ", ""),
    );
    folder
        .prove("properties/pid_properties.c")
        .ends(1, "on the host, in place of arm-none-eabi-gcc");
}

#[test]
fn files_are_read_as_people_save_and_name_them() {
    let fails =
        "/* caf\u{e9} */\n#include <assert.h>\nvoid prop_fails(float x) {\n\tassert(x < 5);\n}\n";
    let folder = Folder::with(&[]);
    folder.write("-a 'b' \"c\" $(d)/-bom.c", format!("\u{feff}{}", fails.replace('\n', "\r\n")));
    folder.write("latin.c", fails.chars().map(|it| it as u8).collect::<Vec<_>>());
    let run = folder.prove(".");
    assert_eq!(run.each("replayed"), ["cc"; 2], "{run:#?}");
    assert!(run.results().iter().all(|it| it["line"] == 3), "{run:#?}");
}

#[test]
fn bad_input_names_its_cause() {
    let deep =
        format!("int prop_deep(int x) {{ return {}x{}; }}", "(".repeat(5000), ")".repeat(5000));
    let doubled = |at| format!("struct s{} {{ struct s{at} a, b; }};\n", at + 1);
    let wide: String = (0..50).map(doubled).collect();
    let wide = format!(
        "struct s0 {{ float a; }};{wide}int prop_wide(struct s50 *s) {{ return sizeof *s > 0; }}"
    );
    let twice = |at| format!("#define M{} M{at} + M{at}\n", at + 1);
    let macros: String = (0..40).map(twice).collect();
    let macros = format!("#include <stdio.h>\n#define M0 EOF + {}\n{macros}", "x".repeat(2000));
    let cases = [
        (format!("{macros}\nint a = M40;\nint b;"), "", "may expand too far\n  --> a.c:44"),
        (wide, "--no-replay", "16384 members"),
        (format!("{HOLDS}#include \"absent.h\"\n"), "", "a.c:2"),
        (format!("{HOLDS}\nint broken(void) {{ return 1 +; }}"), "", "a.c:3"),
        (format!("{HOLDS}#error no board\n"), "", "no board"),
        (HOLDS.into(), "--cc absent-cc", "cannot run the C compiler `absent-cc`"),
        (HOLDS.into(), "--compile-commands broken.json", "cannot read broken.json"),
        (HOLDS.into(), "--compile-commands bare.json", "entry 1 lacks"),
        (deep, "--no-replay", "limit on nesting"),
    ];
    for (source, flags, message) in cases {
        let folder =
            Folder::with(&[("a.c", &source), ("broken.json", "[{"), ("bare.json", "[{}]")]);
        folder.run(&format!("prove a.c {QUICK} {flags}")).ends(2, message);
    }
}

#[test]
fn an_unsupported_construct_spares_the_other_functions() {
    let source = format!("void prop_assembly(void) {{ __asm__(\"\"); }}\n{HOLDS}");
    assert_eq!(verdicts(&source, "--no-replay"), ["unchecked", "proved"]);
}

#[test]
fn a_long_line_is_no_runaway_macro() {
    let source = format!("const char text[] = \"{}\";\n{HOLDS}", "x".repeat(5 << 20));
    assert_eq!(verdicts(&source, "--no-replay"), ["proved"]);
}
