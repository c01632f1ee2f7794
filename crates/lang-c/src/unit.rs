//! One translation unit: preprocessed, parsed at file scope, and tied to the user's files.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use floatproof_ir::Span;
use floatproof_lang::{MAX_FILE_BYTES, SourceFile, decode};
use rustc_hash::FxHashMap;

use crate::Build;
use crate::compiler::{Compiler, Complaint};
use crate::parser::{self, Scope};
use crate::positions::Original;
use crate::preprocessed::Preprocessed;
use crate::syntax::{Body, Extent, Variable};
use crate::target::Target;
use crate::types::Signature;

pub struct Unit {
    pub output: Preprocessed,
    pub target: Target,
    pub declarations: Declarations,
    /// For each file of the output, unless it is a system header.
    pub files: Vec<Option<Arc<SourceFile>>>,
    /// For each token, its file and its place there.
    places: Vec<(usize, Span)>,
    pub missing_headers: Vec<Complaint>,
}

/// What a unit declares at file scope.
#[derive(Default)]
pub struct Declarations {
    pub scope: Scope,
    pub functions: FxHashMap<String, Arc<Function>>,
    pub globals: FxHashMap<String, Arc<Variable>>,
    /// Why some declarations could not be read.
    pub failures: Vec<parser::Error>,
}

pub struct Function {
    pub name: usize,
    pub extent: Extent,
    pub is_static: bool,
    pub signature: Arc<Signature>,
    /// The name of each parameter.
    pub parameters: Vec<Option<usize>>,
    /// Its opening brace.
    pub start: usize,
    /// It is parsed when it is first needed.
    pub body: OnceLock<Result<Body, parser::Error>>,
}

impl Unit {
    /// `main` is the path that the user gave, with the file's text.
    pub fn new(
        compiler: &Compiler<'_>,
        build: &Build,
        main: (&Path, &str),
    ) -> Result<Self, Complaint> {
        let (text, missing_headers) = compiler.preprocess()?;
        let output = Preprocessed::read(text, &compiler.input, &build.directory);
        let target = Target::new(&output, build);
        let declarations = parser::file(&output, &target);
        let places = vec![(usize::MAX, Span::default()); output.tokens.len()];
        let mut unit =
            Self { output, target, declarations, files: Vec::new(), places, missing_headers };
        for file in 0..unit.output.files.len() {
            let origin = &unit.output.files[file];
            let source = match file {
                0 => Some((main.0.into(), main.1.into())),
                _ if origin.is_system => None,
                _ => read(&origin.path).ok().map(|text| (shown(&origin.path), text)),
            };
            let source = source.map(|(path, text)| Arc::new(unit.tie(file, path, text)));
            unit.files.push(source);
        }
        Ok(unit)
    }

    fn tie(&mut self, file: usize, path: PathBuf, text: String) -> SourceFile {
        let original = Original::new(&text);
        for line in self.output.lines.iter().filter(|line| line.file == file) {
            let spans = original.place(&self.output, line).into_iter();
            line.tokens
                .clone()
                .zip(spans)
                .for_each(|(token, span)| self.places[token] = (file, span));
        }
        let places = self.declarations.functions.values().map(|it| self.place(it.extent));
        let mut definitions: Vec<_> = places.filter(|it| it.0 == file).map(|it| it.1).collect();
        definitions.sort();
        SourceFile { path, remarks: original.comments, definitions, text }
    }

    /// The file that holds some tokens, and their span there.
    pub fn place(&self, Extent(first, last): Extent) -> (usize, Span) {
        let at =
            |token: usize| self.places.get(token).copied().unwrap_or((usize::MAX, Span::default()));
        match (at(first), at(last)) {
            ((file, a), (other, b)) if file == other => {
                (file, Span { start: a.start.min(b.start), end: a.end.max(b.end) })
            }
            (first, _) => first,
        }
    }

    /// Whether some tokens are outside the system's headers.
    pub fn is_users(&self, extent: Extent) -> bool {
        self.files.get(self.place(extent).0).is_some_and(Option::is_some)
    }

    pub fn body<'f>(&self, function: &'f Function) -> &'f Result<Body, parser::Error> {
        function.body.get_or_init(|| parser::body(self, function))
    }
}

/// The decoded text of a file. An error is a sentence.
pub fn read(path: &Path) -> Result<String, String> {
    let refuse = |error: std::io::Error| format!("cannot read this file: {error}");
    let metadata = path.metadata().map_err(refuse)?;
    if !metadata.is_file() {
        return Err("cannot read this file: it is not a regular file".into());
    }
    // The decoder refuses a file by its length alone.
    let is_large = metadata.len() > MAX_FILE_BYTES as u64;
    let bytes =
        if is_large { vec![0; MAX_FILE_BYTES + 1] } else { std::fs::read(path).map_err(refuse)? };
    let text = decode(&bytes).map_err(|diagnostic| diagnostic.message)?;
    if bytes.contains(&0) {
        return Err("this file is UTF-16 or UTF-32, which C compilers do not read".into());
    }
    Ok(text)
}

/// A path as short as the working folder makes it.
pub fn shown(path: &Path) -> PathBuf {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).map_or_else(|_| path.clone(), Path::to_path_buf)
}
