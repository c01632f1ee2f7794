//! The files that one program was made from, laid end to end so that a span names its file too.

use std::path::PathBuf;
use std::sync::Arc;

use floatproof_ir::Span;

/// The spans here count from the start of this file.
#[derive(Debug, Default)]
pub struct SourceFile {
    pub path: PathBuf,
    /// As decoded: every line ends in `\n`.
    pub text: String,
    /// Comments and docstrings, in source order.
    pub remarks: Vec<Span>,
    /// Each function from its first decorator or attribute to its end, in source order.
    pub definitions: Vec<Span>,
}

#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// Each file with the offset of its first byte. The first is the one that was asked for.
    files: Vec<(u32, Arc<SourceFile>)>,
}

impl Sources {
    /// The offset to add to positions in `file`, or `None` if the files would pass 4 GiB.
    pub fn add(&mut self, file: &Arc<SourceFile>) -> Option<u32> {
        if let Some((base, _)) = self.files.iter().find(|(_, known)| Arc::ptr_eq(known, file)) {
            return Some(*base);
        }
        // A span at the very end of a file must not fall into the next.
        let base = self.files.last().map_or(0, |(base, last)| *base as usize + last.text.len() + 1);
        u32::try_from(base + file.text.len()).ok()?;
        self.files.push((base as u32, file.clone()));
        Some(base as u32)
    }

    pub fn files(&self) -> impl ExactSizeIterator<Item = &Arc<SourceFile>> {
        self.files.iter().map(|(_, file)| file)
    }

    /// The position among [`Self::files`] of the file that holds a span, and the span within it.
    pub fn locate(&self, span: Span) -> (usize, Span) {
        let position =
            self.files.partition_point(|(base, _)| *base <= span.start).saturating_sub(1);
        let base = self.files.get(position).map_or(0, |(base, _)| *base);
        (position, Span { start: span.start - base, end: span.end.saturating_sub(base) })
    }
}
