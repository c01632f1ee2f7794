//! The two halves of an annotation such as `Float32[np.ndarray, "batch n"]`.

use ruff_python_ast::{Expr, Number, Operator};

use crate::dtype::{Dtype, Kind};

/// Longer formulas are not read, which keeps their trees shallow.
const MAX_FORMULA_BYTES: usize = 200;

/// The element types that an annotation allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Exactly(Dtype),
    /// Every width of the kinds from the first to the second.
    Kinds(Kind, Kind),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Axis {
    pub size: Size,
    /// `#n`: it may also be 1.
    pub broadcasts: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Size {
    /// `_`, or a formula that is not understood.
    Any,
    One(Term),
    /// `*batch`, or `...` without a name: any number of axes. At most one axis is this.
    Many(Option<String>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Fixed(i64),
    Named(String),
    /// `{size}`: the value of that parameter.
    Argument(String),
    Binary(Box<Term>, Operator, Box<Term>),
}

impl Family {
    /// What `jaxtyping.<name>` allows.
    pub fn from_name(name: &str) -> Option<Self> {
        let (first, last) = match name {
            "UInt" => (Kind::Unsigned, Kind::Unsigned),
            "Int" => (Kind::Signed, Kind::Signed),
            "Integer" => (Kind::Unsigned, Kind::Signed),
            "Float" => (Kind::Float, Kind::Float),
            "Complex" => (Kind::Complex, Kind::Complex),
            "Inexact" => (Kind::Float, Kind::Complex),
            "Real" => (Kind::Unsigned, Kind::Float),
            "Num" => (Kind::Unsigned, Kind::Complex),
            "Shaped" => (Kind::Bool, Kind::Complex),
            _ => return Dtype::from_attribute(&name.to_ascii_lowercase()).map(Self::Exactly),
        };
        Some(Self::Kinds(first, last))
    }

    pub fn allows(self, dtype: Dtype) -> bool {
        match self {
            Self::Exactly(only) => only == dtype,
            Self::Kinds(first, last) => (first..=last).contains(&dtype.kind),
        }
    }
}

/// Fails, with the reason, where jaxtyping raises an error.
pub(crate) fn axes(text: &str) -> Result<Vec<Axis>, &'static str> {
    let axes = text.split_whitespace().map(axis).collect::<Result<Vec<_>, _>>()?;
    match axes.iter().filter(|axis| matches!(axis.size, Size::Many(_))).count() {
        0 | 1 => Ok(axes),
        _ => Err("only one of `...` and `*name` may be used"),
    }
}

fn axis(word: &str) -> Result<Axis, &'static str> {
    if word.contains(',') && !word.contains('(') {
        return Err("axes are separated by spaces, not commas");
    } else if word.ends_with('#') {
        return Err("`#` goes before the name of an axis");
    } else if word == "..." {
        return Ok(Axis { size: Size::Many(None), broadcasts: false });
    } else if word.contains("...") {
        return Err("`...` must stand alone");
    }
    let (marks, rest) = split_marks(word);
    let size = match (marks.contains('*'), marks.contains(['_', '?']) || rest.is_empty()) {
        (true, _) if rest.parse::<i64>().is_ok() => return Err("`*` needs a name, not a size"),
        (true, nameless) => Size::Many((!nameless).then(|| rest.into())),
        (false, true) => Size::Any,
        (false, false) => formula(rest).map_or(Size::Any, Size::One),
    };
    Ok(Axis { size, broadcasts: marks.contains('#') })
}

/// The leading marks, and what follows them. The `rows=` of `rows=3` is only a remark.
fn split_marks(word: &str) -> (String, &str) {
    let rest = word.trim_start_matches(['#', '*', '_', '?']);
    let marks = &word[..word.len() - rest.len()];
    match rest.split_once('=').filter(|(_, value)| !value.contains('=')) {
        Some((_, value)) => {
            let (more, rest) = split_marks(value);
            (more + marks, rest)
        }
        None => (marks.into(), rest),
    }
}

fn formula(text: &str) -> Option<Term> {
    // A keyword, such as `in`, is a fine name for an axis.
    if text.chars().all(|c| c == '_' || c.is_alphanumeric()) && !text.starts_with(char::is_numeric)
    {
        return Some(Term::Named(text.into()));
    }
    let text = Some(text).filter(|text| text.len() <= MAX_FORMULA_BYTES)?;
    term(ruff_python_parser::parse_expression(text).ok()?.expr())
}

fn term(expr: &Expr) -> Option<Term> {
    match expr {
        Expr::Name(name) => Some(Term::Named(name.id.to_string())),
        Expr::NumberLiteral(literal) => match &literal.value {
            Number::Int(value) => value.as_i64().map(Term::Fixed),
            _ => None,
        },
        Expr::Set(set) => match &set.elts[..] {
            [Expr::Name(name)] => Some(Term::Argument(name.id.to_string())),
            _ => None,
        },
        Expr::BinOp(binary) => {
            Some(Term::Binary(term(&binary.left)?.into(), binary.op, term(&binary.right)?.into()))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_kind_of_axis() {
        let named = |name: &str| Term::Named(name.into());
        let sum = Term::Binary(named("n").into(), Operator::Add, Term::Fixed(1).into());
        let expected = [
            (Size::Many(Some("batch".into())), true),
            (Size::One(named("in")), false),
            (Size::One(named("n")), true),
            (Size::One(Term::Fixed(3)), false),
            (Size::Any, false),
            (Size::One(sum), false),
            (Size::One(Term::Argument("k".into())), false),
            (Size::Any, false),
        ];
        let expected = expected.map(|(size, broadcasts)| Axis { size, broadcasts });
        assert_eq!(axes("*#batch in #n rows=3 _c n+1 {k} min(a,b)").unwrap(), expected);
        for wrong in ["a, b", "a#", "a...", "*a ...", "*3"] {
            assert!(axes(wrong).is_err(), "{wrong}");
        }
    }
}
