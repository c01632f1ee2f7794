//! Finds the file that an import means, as `importlib` would, without running anything.

use std::path::{Path, PathBuf};

use super::{File, Project, locate};

const PROJECT_MARKERS: [&str; 4] = ["pyproject.toml", "setup.py", "setup.cfg", ".git"];

/// Built into the interpreter or loaded before any user code, so that no file can shadow them.
const PRELOADED: &str = "__main__ abc atexit builtins codecs encodings errno faulthandler gc \
    genericpath io itertools marshal math os posix posixpath pwd site stat sys time zipimport";

/// The names in `sys.stdlib_module_names` of Python 3.12, but for the private ones.
const STANDARD: &str = include_str!("standard_modules.txt");

/// How an interpreter imports a file so that it finds the same modules as the front end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportPlan {
    /// Absolute folders to put in front of `sys.path`, in this order.
    pub roots: Vec<PathBuf>,
    /// The dotted name.
    pub module: String,
    /// Whether importing that name would not give this file, which must then be loaded by path.
    pub by_path: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Resolved {
    /// A module, or the `__init__.py` of a package.
    Source {
        path: PathBuf,
        origin: Origin,
    },
    /// Folders without an `__init__.py`.
    Namespace {
        origin: Origin,
    },
    /// It exists, but has no source to read.
    Native {
        origin: Origin,
    },
    Missing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Standard,
    Installed,
    Project,
}

impl Project {
    /// The roots are those of a test runner: the folder above the file's top package, the
    /// project's root, and its `src`.
    pub fn import_plan(&self, path: &Path) -> ImportPlan {
        let path = locate(path);
        let name =
            |part: &Path| part.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut parts = vec![name(&path.with_extension("")).replace('.', "_")];
        let mut base = path.parent().unwrap_or(&path);
        while let Some(parent) = base.parent().filter(|_| is_package(base)) {
            parts.insert(0, name(base));
            base = parent;
        }
        if parts.len() > 1 {
            parts.pop_if(|last| last == "__init__");
        }
        let (roots, module) = (roots(base), parts.join("."));
        let found = self.absolute(&roots, &module);
        let by_path = !matches!(found, Resolved::Source { path: found, .. } if found == path);
        ImportPlan { roots, module, by_path }
    }

    /// What `from <level dots><dotted> import …` reads. At level 0 `importer` gives only the
    /// roots, which in a real run are those of the file that the run started from.
    pub(crate) fn resolve(&self, importer: &File, level: u32, dotted: &str) -> Resolved {
        if level == 0 {
            return self.absolute(&importer.plan.roots, dotted);
        }
        self.resolve_relative(&importer.location, level, dotted)
    }

    pub(crate) fn resolve_relative(&self, importer: &Path, level: u32, dotted: &str) -> Resolved {
        let Some(folder) = importer.ancestors().nth(level as usize) else {
            return Resolved::Missing;
        };
        let origin = self.origin(folder);
        match (dotted, folder.join("__init__.py")) {
            ("", path) if path.is_file() => Resolved::Source { path, origin },
            ("", _) => Resolved::Namespace { origin },
            _ => self.search(vec![folder.into()], dotted),
        }
    }

    fn absolute(&self, roots: &[PathBuf], dotted: &str) -> Resolved {
        let top = dotted.split('.').next().unwrap_or_default();
        let listed = |names: &str| names.split_whitespace().any(|name| name == top);
        let roots = if listed(PRELOADED) { &[] } else { roots };
        let folders = roots.iter().chain(&self.environment.search_path).cloned().collect();
        match self.search(folders, dotted) {
            // Without an interpreter there is no path on which to find its library.
            Resolved::Missing | Resolved::Namespace { .. } if listed(STANDARD) => {
                Resolved::Native { origin: Origin::Standard }
            }
            found => found,
        }
    }

    fn search(&self, mut folders: Vec<PathBuf>, dotted: &str) -> Resolved {
        let mut found = Resolved::Missing;
        for name in dotted.split('.') {
            (found, folders) = self.find(&folders, name);
        }
        found
    }

    /// One part of a dotted name, and the folders that hold its submodules.
    fn find(&self, folders: &[PathBuf], name: &str) -> (Resolved, Vec<PathBuf>) {
        let mut portions = Vec::new();
        for folder in folders.iter().filter(|_| !name.is_empty()) {
            let inner = folder.join(name);
            if inner.is_dir() {
                if let Some(package) = self.module_in(&inner, "__init__") {
                    return (package, vec![inner]);
                }
                portions.push(inner);
            }
            if let Some(module) = self.module_in(folder, name) {
                return (module, Vec::new());
            }
        }
        let namespace = |first: &PathBuf| Resolved::Namespace { origin: self.origin(first) };
        (portions.first().map_or(Resolved::Missing, namespace), portions)
    }

    /// An extension module comes before a source file of the same name.
    fn module_in(&self, folder: &Path, name: &str) -> Option<Resolved> {
        let file =
            |suffix: &str| Some(folder.join(format!("{name}{suffix}"))).filter(|p| p.is_file());
        if self.extension_suffixes().iter().any(|suffix| file(suffix).is_some()) {
            return Some(Resolved::Native { origin: self.origin(folder) });
        }
        Some(Resolved::Source { path: locate(&file(".py")?), origin: self.origin(folder) })
    }

    fn extension_suffixes(&self) -> [String; 3] {
        let crate::Version(major, minor) = self.environment.python;
        let arch = std::env::consts::ARCH;
        let (tagged, plain) = match std::env::consts::OS {
            "windows" => (format!(".cp{major}{minor}-win_amd64.pyd"), ".pyd"),
            "macos" => (format!(".cpython-{major}{minor}-darwin.so"), ".so"),
            _ if cfg!(target_env = "musl") => {
                (format!(".cpython-{major}{minor}-{arch}-linux-musl.so"), ".so")
            }
            os => (format!(".cpython-{major}{minor}-{arch}-{os}-gnu.so"), ".so"),
        };
        [tagged, ".abi3.so".into(), plain.into()]
    }

    fn origin(&self, folder: &Path) -> Origin {
        let is_library = |root: &PathBuf| folder.starts_with(root) && root.join("os.py").is_file();
        if is_installed(folder) {
            Origin::Installed
        } else if self.environment.search_path.iter().any(is_library) {
            Origin::Standard
        } else {
            Origin::Project
        }
    }
}

/// As for pytest, a folder whose name could not stand in an `import` is no package.
fn is_package(folder: &Path) -> bool {
    let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.starts_with(|first: char| !first.is_numeric())
        && name.chars().all(|c| c == '_' || c.is_alphanumeric())
        && folder.join("__init__.py").is_file()
}

fn is_installed(folder: &Path) -> bool {
    folder.iter().any(|part| part == "site-packages" || part == "dist-packages")
}

fn roots(base: &Path) -> Vec<PathBuf> {
    let is_root = |folder: &&Path| PROJECT_MARKERS.iter().any(|name| folder.join(name).exists());
    let mut roots = vec![base.to_path_buf()];
    if let Some(root) = base.ancestors().find(is_root).filter(|_| !is_installed(base)) {
        let candidates = [root.to_path_buf(), root.join("src")];
        roots.extend(candidates.into_iter().filter(|folder| folder != base && folder.is_dir()));
    }
    roots
}
