//! Names for files that mean the same from any working folder, and on any machine.

use std::path::{Component, Path, PathBuf};

/// The path from the root, with links followed as far as it exists.
pub fn absolute(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => absolute(&Path::new(".").join(parent)).join(name),
        _ => path.into(),
    })
}

/// The way to `path` from a folder that is [`absolute`], with forward slashes.
pub fn relative(path: &Path, folder: &Path) -> String {
    let path = absolute(path);
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(path.components().skip(shared));
    let parts: Vec<_> = parts.map(|part| part.as_os_str().to_string_lossy()).collect();
    if parts.is_empty() { ".".into() } else { parts.join("/") }
}

/// The folder that holds a file.
pub fn folder_of(file: &Path) -> PathBuf {
    absolute(&Path::new(".").join(file.parent().unwrap_or(file)))
}

/// The folder from which CI services count paths: GitHub's checkout, or else the working folder.
pub fn workspace() -> PathBuf {
    let here = absolute(".".as_ref());
    let checkout = std::env::var_os("GITHUB_WORKSPACE").filter(|path| !path.is_empty());
    checkout.map(|path| absolute(path.as_ref())).filter(|it| here.starts_with(it)).unwrap_or(here)
}
