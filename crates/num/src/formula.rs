//! The small formulas in which the operator table states derivatives.

use crate::Op;

/// A real-valued formula in an operator's operands and result.
#[derive(Clone, Debug)]
pub enum Formula {
    Operand(usize),
    Result,
    Constant(f64),
    Apply(Op, Vec<Formula>),
}

impl Formula {
    /// Reads formulas in prefix notation, where `x`, `y` and `z` are the operands and `r` is the
    /// result. Only tables in the source call this, so a slip in the text is a bug and panics.
    pub fn parse_all(text: &str) -> Vec<Self> {
        let mut words = text.split([' ', '(', ')', ',']).filter(|word| !word.is_empty());
        std::iter::from_fn(|| Self::parse(&mut words)).collect()
    }

    fn parse<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Self> {
        let word = words.next()?;
        let op = Op::ALL.iter().find(|op| op.name() == word);
        Some(match (word, op) {
            ("x", _) => Self::Operand(0),
            ("y", _) => Self::Operand(1),
            ("z", _) => Self::Operand(2),
            ("r", _) => Self::Result,
            (_, Some(&op)) => {
                let operand = |_| Self::parse(words).expect("an operand");
                Self::Apply(op, (0..op.arity()).map(operand).collect())
            }
            _ => Self::Constant(word.parse().expect("a number")),
        })
    }
}
