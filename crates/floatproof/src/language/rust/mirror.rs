//! A tree of links that looks like the user's, and in which a build may write.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

/// It starts at the root of the file system, so that every relative path keeps its meaning.
pub struct Mirror {
    pub top: PathBuf,
}

impl Mirror {
    pub fn path(&self, original: &Path) -> PathBuf {
        self.top.join(original.strip_prefix("/").unwrap_or(original))
    }

    /// Puts a file of our own in the place of one, whose path is canonical. Each folder on the way
    /// to it becomes a real one, so nothing is written through a link.
    pub fn replace(&self, original: &Path, content: Option<&[u8]>) -> Result<(), String> {
        let replace = || {
            let folders: Vec<_> = original.ancestors().skip(1).collect();
            folders.into_iter().rev().try_for_each(|folder| self.unfold(folder))?;
            let path = self.path(original);
            unlink(&path)?;
            content.map_or(Ok(()), |content| fs::write(&path, content))
        };
        replace().map_err(|error| format!("its folder cannot be mirrored: {error}"))
    }

    fn unfold(&self, original: &Path) -> io::Result<()> {
        let folder = self.path(original);
        unlink(&folder)?;
        if folder.exists() {
            return Ok(());
        }
        fs::create_dir(&folder)?;
        let mut entries = fs::read_dir(original).into_iter().flatten().flatten();
        entries.try_for_each(|entry| symlink(entry.path(), folder.join(entry.file_name())))
    }
}

fn unlink(path: &Path) -> io::Result<()> {
    if path.is_symlink() { fs::remove_file(path) } else { Ok(()) }
}
