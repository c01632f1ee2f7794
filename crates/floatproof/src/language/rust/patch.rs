//! Puts the harness into the text of a file, and moves none of its lines.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use floatproof_ir::FunctionId;
use proc_macro2::{TokenStream, TokenTree};

use crate::replay::Job;
use crate::unit::Unit;

const ASSERTIONS: [&str; 6] =
    ["assert", "assert_eq", "assert_ne", "debug_assert", "debug_assert_eq", "debug_assert_ne"];

/// Each call has a file, so that the compiler's complaints tell which cannot be made.
pub fn call_file(id: FunctionId) -> String {
    format!("floatproof_call_{}.rs", id.0)
}

fn own_text(unit: &Unit) -> &str {
    unit.source.sources.files().next().map_or("", |file| &file.text)
}

/// Where a function's name starts, and the text from there to its end.
pub fn definition(unit: &Unit, id: FunctionId) -> Option<(usize, &str)> {
    let (file, start) = (unit.source.sources.files().next()?, unit.entry_of(id).header.span.start);
    let whole = file.definitions.iter().rfind(|it| (it.start..it.end).contains(&start))?;
    Some((start as usize, file.text.get(start as usize..whole.end as usize)?))
}

/// Where a property's body starts, if it has assertions and all are the standard library's. Only
/// then can a run tell that it reached none.
pub fn watched_body(unit: &Unit, id: FunctionId) -> Option<usize> {
    let (start, text) = definition(unit, id).filter(|_| unit.entry_of(id).header.is_property)?;
    let body = text.parse::<TokenStream>().ok()?.into_iter().last()?;
    let code = body.to_string();
    let words = code.split(|c: char| !c.is_alphanumeric() && c != '_');
    let named: Vec<_> = words.filter(|word| word.contains("assert")).collect();
    let is_plain = named.iter().all(|word| ASSERTIONS.contains(word)) && !code.contains("const ");
    (is_plain && !named.is_empty()).then(|| start + body.span().byte_range().start + 1)
}

/// Macros that note that they were reached, and hide the standard ones.
fn watchers() -> String {
    let watcher = |name| {
        format!(
            "macro_rules! {name} {{ ($($all:tt)*) => {{{{ floatproof_replay::reach(); \
             floatproof_replay::std::{name}!($($all)*) }}}} }} "
        )
    };
    ASSERTIONS.map(watcher).concat()
}

/// The name and the closing brace of each module around a position, the outermost first.
fn modules_around(tokens: &[TokenTree], position: usize) -> Vec<(String, usize)> {
    let at = tokens.iter().position(|it| it.span().byte_range().contains(&position));
    let Some([before @ .., TokenTree::Group(group)]) = at.map(|at| &tokens[..=at]) else {
        return Vec::new();
    };
    let mut modules = modules_around(&Vec::from_iter(group.stream()), position);
    if let [.., TokenTree::Ident(keyword), name] = before
        && keyword == "mod"
    {
        modules.insert(0, (name.to_string(), group.span_close().byte_range().start));
    }
    modules
}

fn quoted(path: &Path) -> String {
    format!("{:?}", path.to_string_lossy())
}

/// Each module gets a function that makes its own calls, and hands the others to its children.
pub fn patched(job: &Job<'_>, runtime: PathBuf) -> String {
    let mut text = format!("{}\n", own_text(job.unit));
    let tokens = Vec::from_iter(text.parse::<TokenStream>().unwrap_or_default());
    let (mut arms, mut insertions) = (BTreeMap::<usize, String>::new(), BTreeMap::new());
    for &id in job.instances {
        let mut end = text.len();
        let position = job.unit.entry_of(id).header.span.start as usize;
        for (name, inner) in modules_around(&tokens, position) {
            *arms.entry(end).or_default() +=
                &format!("{} => {name}::floatproof_call(floatproof), ", id.0);
            end = inner;
        }
        let file = quoted(&job.folder.join(call_file(id)));
        *arms.entry(end).or_default() += &format!("{} => include!({file}), ", id.0);
        insertions.extend(watched_body(job.unit, id).map(|start| (start, watchers())));
    }
    for (end, arms) in arms {
        let (head, reach) = match end == text.len() {
            true => (format!("#[path = {}] mod floatproof_replay;", quoted(&runtime)), ""),
            false => ("use super::floatproof_replay;".into(), "pub(super)"),
        };
        let code = format!(
            " #[cfg(test)] {head} #[cfg(test)] {reach} fn floatproof_call(floatproof: &mut \
             floatproof_replay::Call) {{ match floatproof.instance {{ {arms}_ => {{}} }} }} "
        );
        insertions.insert(end, code);
    }
    insertions.iter().rev().for_each(|(&at, code)| text.insert_str(at, code));
    text
}
