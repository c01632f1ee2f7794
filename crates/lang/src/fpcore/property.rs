//! Metadata properties, and the rounding context that they set.

use floatproof_ir::Span;
use floatproof_num::{Context, Format, Precision, Rounding};

use super::reader::Datum;
use super::{Log, Lowered};
use crate::spelling::{did_you_mean, quoted};

/// The properties that mean something here. The others are ignored.
const KEYS: [&str; 6] = [":precision", ":round", ":pre", ":spec", ":example", ":name"];

pub const ROUNDINGS: [(&str, Rounding); 5] = [
    ("nearestEven", Rounding::NearestEven),
    ("nearestAway", Rounding::NearestAway),
    ("toPositive", Rounding::ToPositive),
    ("toNegative", Rounding::ToNegative),
    ("toZero", Rounding::ToZero),
];

const PRECISIONS: &str = "the precisions are binary16, bfloat16, binary32, binary64, binary80, \
    binary128, (float e nbits), integer and real";

#[derive(Clone, Copy, Default)]
pub struct Properties<'a> {
    values: [Option<&'a Datum<'a>>; KEYS.len()],
}

impl<'a> Properties<'a> {
    /// Reads the properties at the start of `items`, and returns what follows them too.
    pub(super) fn split(mut items: &'a [Datum<'a>], log: &mut Log) -> (Self, &'a [Datum<'a>]) {
        let mut properties = Self::default();
        while let [key, value, rest @ ..] = items
            && let Some(name) = as_key(key)
        {
            properties.set(name, key.span, value, log);
            items = rest;
        }
        (properties, items)
    }

    fn set(&mut self, key: &str, span: Span, value: &'a Datum<'a>, log: &mut Log) {
        if let Some(at) = KEYS.iter().position(|&known| known == key) {
            if self.values[at].replace(value).is_some() {
                log.warn(span, format!("`{key}` is given twice"), "only the last one counts");
            }
        } else if let Some(help) = did_you_mean(key, KEYS[..3].iter().copied()) {
            // A slip in one of these would silently change what is proved.
            log.warn(span, format!("unknown property {} is ignored", quoted(key)), &help);
        }
    }

    pub fn get(&self, key: &str) -> Option<&'a Datum<'a>> {
        self.values[KEYS.iter().position(|&known| known == key)?]
    }

    /// `context`, as these properties change it.
    pub(super) fn apply(&self, mut context: Context, log: &mut Log) -> Lowered<Context> {
        if let Some(value) = self.get(":precision") {
            context.precision = precision(value, log)?;
        }
        if let Some(value) = self.get(":round") {
            context.rounding = rounding(value, log)?;
        }
        Ok(context)
    }
}

fn as_key<'a>(datum: &Datum<'a>) -> Option<&'a str> {
    datum.atom().filter(|text| text.starts_with(':'))
}

/// The one expression that follows the properties of the form at `span`.
pub(super) fn body<'a>(rest: &'a [Datum<'a>], span: Span, log: &mut Log) -> Lowered<&'a Datum<'a>> {
    const LAYOUT: &str = "each property is `:key value`, and one expression follows them all";
    Err(match rest {
        [key] if as_key(key).is_some() => {
            log.syntax(key.span, format!("the property {} has no value", key.describe()), LAYOUT)
        }
        [body] => return Ok(body),
        [] => log.syntax(span, "the body is missing", LAYOUT),
        [_, extra, ..] => {
            let message = format!("expected `)` after the body, found {}", extra.describe());
            log.syntax(extra.span, message, LAYOUT)
        }
    })
}

fn precision(datum: &Datum, log: &mut Log) -> Lowered<Precision> {
    let named = Format::NAMED
        .map(|(name, format)| (name, Precision::Float(format)))
        .into_iter()
        .chain([("integer", Precision::Integer), ("real", Precision::Real)]);
    if let Some((_, precision)) = named.clone().find(|&(name, _)| datum.atom() == Some(name)) {
        return Ok(precision);
    }
    let family = datum.list().and_then(<[_]>::first).unwrap_or(datum);
    let (message, help) = match (family.atom().unwrap_or_default(), datum.list()) {
        ("float", Some([_, sizes @ ..])) => return float(sizes, datum.span, log),
        (name, _) if name.starts_with("posit") => ("posit precisions are unsupported".into(), None),
        ("fixed", _) => ("fixed-point precisions are unsupported".into(), None),
        (name, _) => (
            format!("unsupported precision: {}", family.describe()),
            did_you_mean(name, named.map(|(name, _)| name)),
        ),
    };
    Err(log.unsupported(datum.span, message, help.as_deref().unwrap_or(PRECISIONS)))
}

fn float(sizes: &[Datum], span: Span, log: &mut Log) -> Lowered<Precision> {
    let sizes: Option<Vec<_>> = sizes.iter().map(natural).collect();
    let Some(&[exponent_bits, total_bits]) = sizes.as_deref() else {
        let help = "write `(float e nbits)`: binary32 is `(float 8 32)`";
        return Err(log.syntax(span, "`float` takes two whole numbers", help));
    };
    Format::new(exponent_bits, total_bits).map(Precision::Float).ok_or_else(|| {
        let help = format!(
            "a format has 2 to {} exponent bits, at least 2 more, and at most {} in all",
            Format::MAX_EXPONENT_BITS,
            Format::MAX_TOTAL_BITS
        );
        log.unsupported(span, "this format is outside the format size limit", &help)
    })
}

/// A whole number in decimal digits, or `u32::MAX` if it is larger.
pub fn natural(datum: &Datum) -> Option<u32> {
    let text = datum.atom()?;
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().unwrap_or(u32::MAX))
}

fn rounding(datum: &Datum, log: &mut Log) -> Lowered<Rounding> {
    let name = datum.atom().unwrap_or_default();
    let found = ROUNDINGS.iter().find(|(known, _)| *known == name);
    found.map(|&(_, rounding)| rounding).ok_or_else(|| {
        let names = ROUNDINGS.map(|(name, _)| name);
        let help = did_you_mean(name, names.into_iter())
            .unwrap_or_else(|| format!("the rounding modes are {}", names.join(", ")));
        let message = format!("unsupported rounding mode: {}", datum.describe());
        log.unsupported(datum.span, message, &help)
    })
}
