//! Parsed files, and where their tokens stand.

use std::cell::RefCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use floatproof_ir::{Diagnostic, Severity, Span};
use floatproof_lang::{MAX_FILE_BYTES, MAX_NESTING, SourceFile, decode, too_large};
use proc_macro2::{Ident, TokenStream, TokenTree};
use rustc_hash::FxHashMap;

use crate::keep;
use crate::scan::{scan, span};

pub struct File {
    pub source: Arc<SourceFile>,
    /// The text with its comments blanked.
    code: String,
    pub bodies: Vec<Range<usize>>,
    /// With every function's body empty.
    pub outline: Result<(syn::File, Origin), Diagnostic>,
}

/// A stretch of a file that was split into tokens at one go.
#[derive(Clone, Copy)]
pub struct Origin {
    anchor: proc_macro2::Span,
    offset: usize,
}

thread_local! {
    static FILES: RefCell<FxHashMap<PathBuf, Vec<&'static File>>> = RefCell::default();
}

impl Origin {
    /// `None` for a token from elsewhere, such as a macro's definition.
    pub fn locate(self, token: proc_macro2::Span) -> Option<Span> {
        let range = self.anchor.join(token).map(|_| token.byte_range())?;
        Some(span(range.start + self.offset..range.end + self.offset))
    }
}

pub fn forget_files() {
    FILES.take();
}

pub fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn syntax_error(span: Span, message: String) -> Diagnostic {
    Diagnostic { severity: Severity::SyntaxError, span, message, help: None }
}

impl File {
    /// `path` must be canonical.
    pub fn read(path: &Path, overlays: &[(PathBuf, String)]) -> Result<&'static Self, Diagnostic> {
        let unreadable = |why| syntax_error(Span::default(), format!("cannot read it: {why}"));
        let text = match overlays.iter().rfind(|(other, _)| canonical(other) == path) {
            Some((_, text)) => decode(text.as_bytes())?,
            None => match path.metadata().map_err(unreadable)? {
                data if data.len() > MAX_FILE_BYTES as u64 => return Err(too_large()),
                data if !data.is_file() => {
                    return Err(unreadable(std::io::Error::other("no file")));
                }
                _ => decode(&std::fs::read(path).map_err(unreadable)?)?,
            },
        };
        Ok(Self::of(path, &text))
    }

    pub fn of(path: &Path, text: &str) -> &'static Self {
        FILES.with_borrow_mut(|files| {
            let versions = files.entry(path.into()).or_default();
            versions.iter().copied().find(|it| it.source.text == text).unwrap_or_else(|| {
                versions.push(keep(Self::new(path, text)));
                versions[versions.len() - 1]
            })
        })
    }

    fn new(path: &Path, text: &str) -> Self {
        let scan = scan(text);
        let code = blanked(text, scan.remarks.iter().map(|it| it.start as usize..it.end as usize));
        let outline = match scan.too_deep {
            Some(at) => Err(Diagnostic {
                severity: Severity::Unsupported,
                span: span(at..at),
                message: format!("this code is nested past the limit of {MAX_NESTING} levels"),
                help: Some("give names to its parts".into()),
            }),
            None => {
                parse(&blanked(&code, scan.bodies.iter().map(|it| it.start + 1..it.end - 1)), 0)
            }
        };
        let (remarks, definitions) = (scan.remarks, scan.definitions);
        let source = SourceFile { path: path.into(), text: text.into(), remarks, definitions };
        Self { source: Arc::new(source), code, bodies: scan.bodies, outline }
    }

    /// The body that was left out of the outline at this position.
    pub fn body(&self, start: usize) -> Option<Result<(syn::Block, Origin), Diagnostic>> {
        let found = self.bodies.binary_search_by_key(&start, |it| it.start).ok()?;
        Some(parse(&self.code[self.bodies[found].clone()], start))
    }
}

fn blanked(text: &str, ranges: impl Iterator<Item = Range<usize>>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    ranges.for_each(|range| bytes[range].fill(b' '));
    String::from_utf8(bytes).expect("whole characters were blanked")
}

fn parse<T: syn::parse::Parse>(code: &str, offset: usize) -> Result<(T, Origin), Diagnostic> {
    let tokens: TokenStream = code.parse().map_err(|error: proc_macro2::LexError| {
        let at = error.span().byte_range().start + offset;
        syntax_error(span(at..at), "a bracket, quote or character is out of place here".into())
    })?;
    let first = tokens.clone().into_iter().next();
    let anchor = first.map_or_else(proc_macro2::Span::call_site, |it| it.span());
    let (origin, end) = (Origin { anchor, offset }, offset + code.trim_end().len());
    syn::parse2(tokens).map(|syntax| (syntax, origin)).map_err(|error| {
        syntax_error(origin.locate(error.span()).unwrap_or(span(end..end)), error.to_string())
    })
}

/// Visits each identifier, but for those that name a field or a method after a dot.
pub fn each_word(tokens: TokenStream, visit: &mut dyn FnMut(&Ident)) {
    let mut dots = 0;
    for token in tokens {
        match &token {
            TokenTree::Ident(word) if dots != 1 => visit(word),
            TokenTree::Group(group) => each_word(group.stream(), visit),
            _ => {}
        }
        dots = if matches!(&token, TokenTree::Punct(it) if it.as_char() == '.') {
            dots + 1
        } else {
            0
        };
    }
}

/// Syntax as a person would write it, near enough.
pub fn shown(syntax: &impl quote::ToTokens) -> String {
    let tight = [
        (" :: ", "::"),
        (":: ", "::"),
        (" <", "<"),
        ("< ", "<"),
        (" >", ">"),
        (" ,", ","),
        ("& ", "&"),
        (" ;", ";"),
    ];
    let text = syntax.to_token_stream().to_string();
    tight.iter().fold(text, |text, (loose, tight)| text.replace(loose, tight))
}
