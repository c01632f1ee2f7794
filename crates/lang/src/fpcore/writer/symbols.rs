//! Names that every FPCore tool reads, each given out once.

use floatproof_ir::Function;
use rustc_hash::FxHashMap;

use crate::fpcore::builtin;

const PROPERTY: &str = "prop_";

/// Each name that is taken, with the last number that was put after it.
#[derive(Default)]
pub struct Symbols(FxHashMap<String, usize>);

impl Symbols {
    /// A property's name starts as it must, whatever module or class stood before that.
    pub fn function(&mut self, Function { name, is_property, .. }: &Function) -> String {
        match name.rfind(PROPERTY) {
            Some(start) if *is_property && !name.starts_with(PROPERTY) => {
                self.unique(&name[start..])
            }
            _ if !is_property && name.starts_with(PROPERTY) => self.unique(&format!("_{name}")),
            _ => self.unique(name),
        }
    }

    pub fn unique(&mut self, wish: &str) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.*/+<>=!?".contains(c);
        let words: Vec<_> = wish.split(|c| !is_plain(c)).filter(|it| !it.is_empty()).collect();
        let mut stem = words.join("_");
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            stem.insert(0, 't');
        }
        let mut name = stem.clone();
        while self.0.contains_key(&name)
            || builtin::find(&name).is_some()
            || builtin::is_constant(&name)
        {
            let number = self.0.entry(stem.clone()).or_insert(1);
            *number += 1;
            name = format!("{stem}_{number}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}
