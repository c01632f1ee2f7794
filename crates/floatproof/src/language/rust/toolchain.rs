//! Builds a file's crate as a test, offline and in a folder of ours.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use floatproof_ir::FunctionId;
use floatproof_lang_rust::{Project, Site};
use serde_json::Value;
use tempfile::TempDir;

use super::mirror::Mirror;
use super::{harness, patch};
use crate::replay::{Job, Toolchain};

const FLAGS: [&str; 4] =
    ["--cap-lints=allow", "-Coverflow-checks=on", "-Cdebug-assertions=on", "-Cstrip=debuginfo"];
/// The compiler complains of names, types and privacy in turn.
const ROUNDS: usize = 4;

/// Cargo's target folder. The files of a run share it, so that dependencies are built once.
pub type Artifacts = Mutex<Option<TempDir>>;

pub struct Rustc {
    pub project: Arc<Project>,
    pub artifacts: Arc<Artifacts>,
}

impl Toolchain for Rustc {
    const ARGUMENTS: &[&str] = &["floatproof_replay::serve", "--nocapture", "--test-threads=1"];

    fn name(&self) -> &str {
        "rustc"
    }

    fn build(&self, job: &Job<'_>) -> Result<PathBuf, String> {
        let unread = || "the file cannot be read".to_string();
        let file = job.unit.path.canonicalize().map_err(|_| unread())?;
        let site = self.project.site(&file).ok_or_else(unread)?;
        for &id in job.instances {
            match self.project.callable(&file, &job.unit.entry_of(id).header.name) {
                Some(it) => job.write(&patch::call_file(id), &harness::replay(job.unit, id, &it)),
                None => spoil(job, id, "it has no path"),
            }?;
        }
        let text = patch::patched(job, job.write("runtime.rs", include_str!("runtime.rs"))?);
        let (mirror, program) =
            (Mirror { top: job.folder.join("tree") }, job.folder.join("replay"));
        let build = Build { job, site, mirror, file, text, program };
        match &build.site.manifest {
            None => build.with_rustc(),
            Some(manifest) if has_build_script(manifest) => build.with_cargo(manifest, self),
            // Much numerical code needs no dependency, and then none has to be there or be built.
            Some(manifest) => build.with_rustc().or_else(|_| build.with_cargo(manifest, self)),
        }
        .map(|()| build.program)
    }
}

struct Build<'a> {
    job: &'a Job<'a>,
    site: Site,
    mirror: Mirror,
    file: PathBuf,
    /// With the harness in it.
    text: String,
    program: PathBuf,
}

impl Build<'_> {
    /// It runs in the user's folder, which chooses the toolchain and Cargo's configuration.
    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.current_dir(self.file.parent().unwrap_or(&self.file));
        command.env("RUSTUP_AUTO_INSTALL", "0").env("CARGO_TERM_COLOR", "never");
        command
    }

    fn with_rustc(&self) -> Result<(), String> {
        self.mirror.replace(&self.file, Some(self.text.as_bytes()))?;
        let mut remap = OsString::from("--remap-path-prefix=");
        remap.extend([self.mirror.top.as_os_str(), "=/".as_ref()]);
        let mut rustc = self.tool("rustc");
        rustc.args(["--test", "--crate-name=replay", "--error-format=short"]).args(FLAGS);
        rustc.args(["--edition", &self.site.edition]).arg(remap);
        rustc.args(self.site.features.iter().map(|it| format!("--cfg=feature={it:?}")));
        self.compile(rustc.arg(self.mirror.path(&self.site.root)).arg("-o").arg(&self.program))?;
        Ok(())
    }

    fn with_cargo(&self, manifest: &Path, toolchain: &Rustc) -> Result<(), String> {
        let (workspace, target) = self.locate(manifest)?;
        let lock = workspace.join("Cargo.lock");
        self.mirror.replace(&lock, std::fs::read(&lock).ok().as_deref())?;
        let mut artifacts = toolchain.artifacts.lock().unwrap_or_else(PoisonError::into_inner);
        // Cargo goes by the clock, so the copy must be newer than the last build of another file.
        self.mirror.replace(&self.file, Some(self.text.as_bytes()))?;
        if artifacts.is_none() {
            *artifacts = tempfile::Builder::new().prefix("floatproof-").tempdir().ok();
        }
        let folder = artifacts.as_ref().map_or(self.job.folder, TempDir::path);
        let mut cargo = self.tool("cargo");
        cargo.args(["rustc", "--offline", "--quiet", "--profile=test", "--message-format=short"]);
        cargo.arg("--manifest-path").arg(self.mirror.path(manifest)).arg(target);
        cargo.args(self.site.features.iter().map(|it| format!("--features={it}")));
        let mut emit = OsString::from("--emit=link=");
        emit.push(&self.program);
        cargo.arg("--").args(FLAGS).arg(emit);
        cargo.env("CARGO_TARGET_DIR", folder).env("CARGO_BUILD_BUILD_DIR", folder);
        cargo.env("FLOATPROOF_WORKSPACE", workspace).env("CARGO_PROFILE_TEST_DEBUG", "0");
        cargo.env("CARGO_PROFILE_TEST_OVERFLOW_CHECKS", "true").env("CARGO_INCREMENTAL", "0");
        self.compile(cargo.env("CARGO_PROFILE_TEST_DEBUG_ASSERTIONS", "true"))
    }

    /// The root of the workspace, and the flag that chooses the file's crate.
    fn locate(&self, manifest: &Path) -> Result<(PathBuf, String), String> {
        let mut cargo = self.tool("cargo");
        cargo.args(["metadata", "--offline", "--no-deps", "--format-version=1", "--manifest-path"]);
        let output = cargo.arg(manifest).stdin(Stdio::null()).output();
        let Some(all) = output.ok().and_then(|it| serde_json::from_slice::<Value>(&it.stdout).ok())
        else {
            return Err(self.job.run(&cargo).err().unwrap_or("`cargo` cannot read it".into()));
        };
        let path = |value: &Value| Path::new(value.as_str()?).canonicalize().ok();
        let packages = all["packages"].as_array().into_iter().flatten();
        let mut targets = packages.filter_map(|it| it["targets"].as_array()).flatten();
        let target = targets.find(|it| path(&it["src_path"]).as_ref() == Some(&self.site.root));
        let Some((target, workspace)) = target.zip(path(&all["workspace_root"])) else {
            return Err(self.with_rustc().err().unwrap_or("it is in no crate of Cargo's".into()));
        };
        let flag = match (target["kind"][0].as_str(), target["name"].as_str()) {
            (Some(kind @ ("bin" | "test" | "example" | "bench")), Some(name)) => {
                format!("--{kind}={name}")
            }
            _ => "--lib".into(),
        };
        Ok((workspace, flag))
    }

    /// A call that does not compile, as when a field is private, spares the others.
    fn compile(&self, tool: &Command) -> Result<(), String> {
        let mut result = self.job.run(tool);
        for _ in 0..ROUNDS {
            let printed = if result.is_err() { self.job.printed() } else { break };
            let errors = printed.lines().filter_map(|line| line.split_once(": error"));
            let blamed = errors.map(|(place, what)| {
                let is_at = |id: &&FunctionId| place.contains(&patch::call_file(**id));
                Some((*self.job.instances.iter().find(is_at)?, what))
            });
            let Some(blamed) = blamed.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())
            else {
                break;
            };
            for (id, what) in blamed.into_iter().rev() {
                spoil(self.job, id, what.split_once(": ").map_or(what, |it| it.1))?;
            }
            result = self.job.run(tool);
        }
        result.map(drop)
    }
}

fn spoil(job: &Job<'_>, id: FunctionId, why: &str) -> Result<PathBuf, String> {
    let why = format!("no call of it compiles: {why}");
    job.write(&patch::call_file(id), &format!("floatproof.spoil({why:?})"))
}

fn has_build_script(manifest: &Path) -> bool {
    let text = std::fs::read_to_string(manifest).unwrap_or_default();
    manifest.with_file_name("build.rs").exists()
        || text.lines().any(|line| line.split('=').next().is_some_and(|key| key.trim() == "build"))
}
