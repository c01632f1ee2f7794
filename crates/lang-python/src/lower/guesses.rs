//! The types of parameters that have no annotation.
//!
//! Such a parameter is first taken to be a float. When lowering meets a use that a float would not
//! have, in the function or in any that it calls, it notes a better guess and starts again.

use std::collections::BTreeMap;
use std::rc::Rc;

use floatproof_lang::builder::Left;

use super::{Lowerer, Tag, Value, tag};

const MAX_OPTIONS: usize = 64;
const MAX_LEAST_LENGTH: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Guess {
    Int,
    Bool,
    /// A string, with those that it is compared with.
    Options(Vec<Rc<str>>),
    /// With its least length.
    List(usize),
    Tuple(usize),
    Array,
    /// Something of which no input can be made, with a predicate that says why.
    Other(&'static str),
}

/// Parameters are named by their path, in which `xs[]` stands for every item of a list.
#[derive(Default)]
pub(super) struct Guesses {
    pub known: BTreeMap<String, Guess>,
    /// The inputs whose uses are watched.
    probes: Vec<(Value, String)>,
    pub has_changed: bool,
    /// Each path whose type was guessed, with that type.
    pub made: Vec<(String, String)>,
}

impl Guesses {
    pub fn new(known: BTreeMap<String, Guess>) -> Self {
        Self { known, ..Self::default() }
    }

    pub fn is_watching(&self) -> bool {
        !self.probes.is_empty()
    }

    pub fn watch(&mut self, value: &Value, path: &str) {
        self.probes.push((value.clone(), path.into()));
    }

    /// Watches a string that was made from one that is watched.
    pub fn pass_on(&mut self, old: &Rc<str>, new: &Value) {
        if let Some(path) = self.path_of(&Value::Atom(Tag::Str(old.clone()))) {
            self.watch(new, &path);
        }
    }

    fn path_of(&self, value: &Value) -> Option<String> {
        let is_it = |probe: &Value| match (probe, value) {
            (Value::Scalar(_, a), Value::Scalar(_, b)) => a == b,
            (Value::Reference(_, a), Value::Reference(_, b)) => a == b,
            (Value::Atom(Tag::Str(a)), Value::Atom(Tag::Str(b))) => Rc::ptr_eq(a, b),
            _ => false,
        };
        self.probes.iter().find(|(probe, _)| is_it(probe)).map(|(_, path)| path.clone())
    }

    /// A guess from before the input is made, which is no reason to start again.
    pub fn seed(&mut self, path: &str, guess: Guess) {
        let has_changed = self.has_changed;
        self.refine(path, guess);
        self.has_changed = has_changed;
    }

    /// Each guess is only ever refined, so starting again comes to an end.
    fn refine(&mut self, path: &str, guess: Guess) {
        let old = self.known.get(path);
        let new = match (old, guess) {
            (_, Guess::List(least)) if least > MAX_LEAST_LENGTH => return,
            (Some(Guess::Options(old)), Guess::Options(new)) => {
                let added = new.into_iter().filter(|option| !old.contains(option));
                Guess::Options(old.iter().cloned().chain(added).take(MAX_OPTIONS).collect())
            }
            (Some(Guess::List(old)), Guess::List(new)) => Guess::List(new.max(*old)),
            (None, new) | (Some(Guess::List(_)), new @ (Guess::Tuple(_) | Guess::Array)) => new,
            _ => return,
        };
        self.has_changed |= old != Some(&new);
        self.known.insert(path.into(), new);
    }

    /// One sentence for each type that was guessed.
    pub fn sentences(&self) -> Vec<String> {
        let mut groups: Vec<(Vec<String>, &str)> = Vec::new();
        for (path, kind) in &self.made {
            match groups.iter_mut().find(|(_, other)| other == kind) {
                Some((paths, _)) => paths.push(format!("`{path}`")),
                None => groups.push((vec![format!("`{path}`")], kind)),
            }
        }
        let sentence = |(paths, kind): (Vec<String>, &str)| match &paths[..] {
            [others @ .., last] if !others.is_empty() => {
                format!("{} and {last} are each taken to be {kind}.", others.join(", "))
            }
            _ => format!("{} is taken to be {kind}.", paths.concat()),
        };
        groups.into_iter().map(sentence).collect()
    }
}

impl Lowerer<'_> {
    /// Notes that a value is used as if it were of some type. Only an input takes notice.
    pub(super) fn hint(&mut self, value: &Value, guess: Guess) {
        if !self.guesses.is_watching() {
            return;
        }
        let sources = match (value, &guess) {
            (Value::Scalar(_, term), Guess::Int) => {
                self.b.inputs_of(*term).into_iter().map(tag::float).collect()
            }
            (Value::Choice(_), _) => self.b.alternatives(value),
            _ => vec![value.clone()],
        };
        for source in sources {
            if let Some(path) = self.guesses.path_of(&source) {
                self.guesses.refine(&path, guess.clone());
            }
        }
    }

    /// Notes that a value is compared with another, which may be a string.
    pub(super) fn hint_option(&mut self, value: &Value, other: &Value) {
        if let Value::Atom(Tag::Str(text)) = other
            && self.guesses.is_watching()
            && self.guesses.path_of(other).is_none()
        {
            self.hint(value, Guess::Options(vec![Rc::from(&**text)]));
        }
    }

    /// Raises `TypeError` for a number that is used as something else.
    pub(super) fn misuse(&mut self, value: &Value, guess: Guess) -> Left {
        match self.may_catch("TypeError") {
            Err(left) => return left,
            Ok(is_expected) if is_expected && guess != Guess::Int => {}
            Ok(_) => self.hint(value, guess),
        }
        self.raise("TypeError")
    }
}
