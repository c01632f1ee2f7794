//! Builds a file with its own flags and a sanitiser, in a folder of ours.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};

use floatproof_ir::FunctionId;
use floatproof_lang_c::{Build, Project};

use super::harness::{self, Insertion, Outside};
use crate::replay::{Job, Toolchain};
use crate::unit::Unit;

const UNDEFINED: &str = "-fsanitize=undefined,float-cast-overflow";
/// What is tried in turn. A machine may lack the sanitisers' libraries, and a header may have an
/// `inline` function that no file emits.
const ATTEMPTS: [&[&str]; 4] = [
    &[UNDEFINED, "-fsanitize=address", "-fno-sanitize-recover=all"],
    &[UNDEFINED, "-fsanitize-undefined-trap-on-error"],
    &[UNDEFINED, "-fsanitize-undefined-trap-on-error", "-fgnu89-inline"],
    &[],
];
/// A function that is never called may use others that are not linked.
const DROP_UNUSED: &str =
    if cfg!(target_os = "macos") { "-Wl,-dead_strip" } else { "-Wl,--gc-sections" };
/// What tells a cross compiler about its target, with the number of operands.
const OF_THE_TARGET: [(&str, usize); 6] = [
    ("-m", 0),
    ("--target", 0),
    ("-nostdinc", 0),
    ("-target", 1),
    ("--sysroot", 1),
    ("-isysroot", 1),
];

pub struct Compiler {
    project: Arc<Project>,
    path: PathBuf,
    chosen: Option<PathBuf>,
    host: OnceLock<Host>,
}

/// The compiler that a replay is built with.
struct Host {
    program: PathBuf,
    /// Whether the project's own makes code for another machine.
    stands_in: bool,
    name: String,
}

impl Compiler {
    pub fn new(project: Arc<Project>, path: &Path, chosen: Option<&Path>) -> Self {
        Self { project, path: path.into(), chosen: chosen.map(Into::into), host: OnceLock::new() }
    }

    fn host(&self) -> &Host {
        self.host.get_or_init(|| {
            let local = self.chosen.clone().unwrap_or("cc".into());
            let own = self.project.build(&self.path).ok();
            let stands_in = own.as_ref().filter(|own| is_cross(own, &local));
            let program = match (&own, stands_in.is_some() || self.chosen.is_some()) {
                (Some(own), false) => own.compiler.clone(),
                _ => local,
            };
            let short =
                |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let note =
                stands_in.map(|own| format!(" on the host, in place of {}", short(&own.compiler)));
            Host {
                name: short(&program) + &note.unwrap_or_default(),
                program,
                stands_in: stands_in.is_some(),
            }
        })
    }

    /// The files to compile, each with the file whose flags it takes.
    fn sources(&self, job: &Job<'_>) -> Result<Vec<(PathBuf, PathBuf)>, String> {
        let (dispatcher, mut insertions) = harness::dispatcher(job.unit, job.instances);
        let sources = &job.unit.source.sources;
        let files: Vec<_> = sources.files().collect();
        let is_compiled =
            |at: usize| at == 0 || files[at].path.extension().is_some_and(|it| it == "c");
        insertions.sort_by_key(|it| std::cmp::Reverse(it.variable));
        let mut texts: Vec<String> = files.iter().map(|file| file.text.clone() + "\n").collect();
        for Insertion { variable, is_local, code } in insertions {
            match sources.locate(variable) {
                (at, _) if !is_local => texts[if is_compiled(at) { at } else { 0 }] += &code,
                (at, span)
                    if is_compiled(at)
                        && let Some(end) = texts[at][span.end as usize..].find(';') =>
                {
                    texts[at].insert_str(span.end as usize + end + 1, &code);
                }
                _ => return Err("a static in a header's function cannot be set".into()),
            }
        }
        texts[0] += &dispatcher;
        let copy = |at: usize| {
            let original = std::path::absolute(&files[at].path).unwrap_or_default();
            let text = format!("{}#line 1 {}\n{}", harness::PRELUDE, quoted(&original), texts[at]);
            Ok((job.write(&format!("unit{at}.c"), &text)?, original))
        };
        (0..files.len()).filter(|&at| is_compiled(at)).map(copy).collect()
    }

    fn attempt(
        &self,
        job: &Job<'_>,
        sources: &[(PathBuf, PathBuf)],
        extra: &[&str],
    ) -> Result<PathBuf, String> {
        let (host, program) = (self.host(), job.folder.join("replay"));
        let mut link = Command::new(&host.program);
        link.args(extra).arg(job.folder.join("runtime.c"));
        for (copy, original) in sources {
            let (build, object) = (self.project.build(original)?, copy.with_extension("o"));
            let mut compile = Command::new(&host.program);
            compile
                .args(["-c", "-w", "-ffunction-sections", "-Dmain=floatproof_main", "-I"])
                .arg(job.folder);
            compile.arg("-iquote").arg(original.parent().unwrap_or(original));
            compile.args(if host.stands_in { portable(&build.flags) } else { build.flags });
            job.run(compile.args(extra).arg(copy).arg("-o").arg(&object))?;
            link.arg(object);
        }
        job.run(link.args([DROP_UNUSED, "-lm", "-o"]).arg(&program))?;
        job.try_out(&program).map(|()| program)
    }
}

impl Toolchain for Compiler {
    fn name(&self) -> &str {
        &self.host().name
    }

    fn refusal(&self, unit: &Unit, id: FunctionId) -> Option<String> {
        let mut arguments = unit.instance(id).arguments.iter();
        let reads = arguments.any(|it| matches!(Outside::of(it), Some(Outside::Volatile)));
        reads.then(|| "what a volatile read gives cannot be set".into())
    }

    fn build(&self, job: &Job<'_>) -> Result<PathBuf, String> {
        job.write("runtime.c", include_str!("runtime.c"))?;
        job.write("assert.h", harness::ASSERT_HEADER)?;
        let sources = self.sources(job)?;
        let mut attempts = ATTEMPTS.iter().map(|extra| self.attempt(job, &sources, extra));
        let first = attempts.next().expect("an attempt");
        first.or_else(|why| attempts.find_map(Result::ok).ok_or(why))
    }
}

fn is_cross(own: &Build, local: &Path) -> bool {
    let machine = |compiler: &Path| {
        let output =
            Command::new(compiler).arg("-dumpmachine").stdin(Stdio::null()).output().ok()?;
        let triple = String::from_utf8_lossy(&output.stdout).into_owned();
        Some((triple.split('-').next()?.to_owned(), triple.contains("linux")))
    };
    own.flags.iter().any(|flag| flag.starts_with("--target") || flag == "-target")
        || (own.compiler != local && machine(&own.compiler) != machine(local))
}

fn portable(flags: &[String]) -> Vec<String> {
    let (mut kept, mut flags) = (Vec::new(), flags.iter());
    while let Some(flag) = flags.next() {
        match OF_THE_TARGET.iter().find(|(start, _)| flag.starts_with(start)) {
            Some(&(_, operands)) => flags.by_ref().take(operands).for_each(drop),
            None => kept.push(flag.clone()),
        }
    }
    kept
}

/// A path as a string literal.
fn quoted(path: &Path) -> String {
    let byte = |&byte: &u8| match byte {
        b'"' | b'\\' | b'?' | ..b' ' | 0x7f.. => format!("\\{byte:03o}"),
        _ => char::from(byte).into(),
    };
    format!("\"{}\"", path.as_os_str().as_encoded_bytes().iter().map(byte).collect::<String>())
}
