//! How a value of a source language is spread over the scalars of a program.

/// A position counts the parameters of a function, or the elements of its result.
/// Type names are the language's own, and say enough for a replay to make the value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layout {
    Number {
        type_name: String,
        position: usize,
    },
    /// Among the elements of a result, it is the number 0 or 1.
    Truth {
        type_name: String,
        position: usize,
    },
    /// Always the same, given as source text, such as `None` or `"c"`.
    Fixed(String),
    Sequence {
        type_name: String,
        items: Vec<Layout>,
    },
    Record {
        type_name: String,
        fields: Vec<(String, Layout)>,
    },
    /// One of several, as an integer from 0 says.
    Choice {
        position: usize,
        options: Vec<Layout>,
    },
}
