//! Turning values into text. The text is seldom known: what matters is whether making it fails.

use floatproof_lang::builder::{Cell, Flow, Frontend, Operand, Term};
use floatproof_num::{Context, Op};
use ruff_python_ast::{self as ast, ConversionFlag, FStringPart, InterpolatedStringElement};

use super::{Arguments, Hook, Lowerer, Tag, Value, tag};

const TEXT: Value = Value::Atom(Tag::Text);
const TRUST: &str = "Printing, logging and warning have no effect, and a message can be written.";
/// CPython refuses to write an integer with more digits than this, unless it is told otherwise.
const MAX_DIGITS: i64 = 4_300;
const SHORT: &str = "No integer that is turned into text has over 4,300 digits.";

/// The letter that ends a format specification, or a space if it has none. `None` unless the
/// rest is a width and a precision, with an alignment, a sign or commas.
fn presentation(spec: &str) -> Option<char> {
    let letter = spec.chars().next_back().filter(|it| it.is_ascii_alphabetic() || *it == '%');
    let rest = &spec[..spec.len() - usize::from(letter.is_some())];
    let rest = rest.strip_prefix(['<', '>', '^']).unwrap_or(rest);
    let rest = rest.strip_prefix(['+', '-', ' ']).unwrap_or(rest);
    let (width, precision) = rest.split_once('.').unwrap_or((rest, "0"));
    let is_number = |text: &str| text.len() < 5 && text.bytes().all(|it| it.is_ascii_digit());
    let is_valid = is_number(width.strip_suffix(',').unwrap_or(width))
        && is_number(precision)
        && !precision.is_empty();
    is_valid.then_some(letter.unwrap_or(' '))
}

impl<'c> Lowerer<'c> {
    pub(super) fn f_string(&mut self, it: &'c ast::ExprFString) -> Flow<Value> {
        let part = |part: &'c FStringPart| match part {
            FStringPart::Literal(text) => Ok(tag::string(text)),
            FStringPart::FString(text) => self.elements(&text.elements),
        };
        let parts = it.value.iter().map(part).collect::<Flow<Vec<_>>>()?;
        self.joined(&parts, "")
    }

    fn elements(&mut self, elements: &'c [InterpolatedStringElement]) -> Flow<Value> {
        let element = |element: &'c InterpolatedStringElement| {
            let field = match element {
                InterpolatedStringElement::Literal(text) => return Ok(tag::string(&text.value)),
                InterpolatedStringElement::Interpolation(field) => field,
            };
            let mut value = self.expression(&field.expression)?;
            match field.conversion {
                ConversionFlag::None
                    if field.debug_text.is_none() || field.format_spec.is_some() => {}
                ConversionFlag::Str => value = self.shown(&value)?,
                _ => value = self.represented(&value)?,
            }
            let spec = field
                .format_spec
                .as_ref()
                .map_or(Ok(tag::string("")), |it| self.elements(&it.elements))?;
            let text = self.at(field).formatted(&value, &spec)?;
            Ok(if field.debug_text.is_some() { TEXT } else { text })
        };
        let parts = elements.iter().map(element).collect::<Flow<Vec<_>>>()?;
        self.joined(&parts, "")
    }

    /// What `str` gives.
    pub(super) fn shown(&mut self, value: &Value) -> Flow<Value> {
        self.split(value, |this, value| match (value, this.known_integer(value)) {
            (Value::Atom(Tag::Str(_)), _) => Ok(value.clone()),
            (_, Some(known)) => Ok(tag::string(&known.to_string())),
            _ => {
                this.text_from(value, "__str__", None)?.map_or_else(|| this.represented(value), Ok)
            }
        })
    }

    /// What `repr` gives.
    pub(super) fn represented(&mut self, value: &Value) -> Flow<Value> {
        self.split(value, |this, value| {
            if !matches!(
                value.tag(),
                Some(Tag::Float | Tag::Bool | Tag::None | Tag::Str(_) | Tag::Text)
            ) {
                this.trust_output();
            }
            let own = this.text_from(value, "__repr__", None)?;
            own.map_or_else(|| this.require_short(value, &[]).map(|()| TEXT), Ok)
        })
    }

    /// Goes on only if no integer in a value is too long to write. It is `within` some objects.
    fn require_short(&mut self, value: &Value, within: &[Cell]) -> Flow<()> {
        self.b.charge(1)?;
        self.split_do(value, |this, value| match *value {
            Value::Scalar(Tag::Int, term) => this.require_few_digits(term),
            Value::Reference(Tag::List | Tag::Dict | Tag::Set | Tag::Instance(_), cell)
                if !within.contains(&cell) =>
            {
                this.require_short(&this.b.load(cell), &[within, &[cell]].concat())
            }
            _ => value.parts().iter().try_for_each(|part| this.require_short(part, within)),
        })
    }

    /// An input or a loop's counter often has no bound, so these are taken on trust.
    fn require_few_digits(&mut self, term: Term) -> Flow<()> {
        if self.b.position(term).is_some() || self.b.follows_a_join(term) {
            self.trust(SHORT);
            return Ok(());
        }
        // The first test is the one that bounds on floats can decide.
        let size = self.b.apply(Op::Abs, Context::INTEGER, &[term]);
        let is_large = self.b.evaluate(Context::INTEGER, size.above(f64::MAX));
        self.when(is_large, |this| {
            let [ten, digits] = [10, MAX_DIGITS].map(|it| this.b.integer(it));
            let limit = this.b.integer_power(ten, digits);
            let is_short = this.b.evaluate(Context::INTEGER, size.below(limit));
            this.guard(is_short, |this| this.unmodelled("writing an integer of over 4,300 digits"))
        })
    }

    /// Calls a special method that must give a string.
    fn text_from(&mut self, value: &Value, name: &str, spec: Option<Value>) -> Hook {
        let text = self.special(value, name, spec)?;
        if text.iter().flat_map(|it| self.b.alternatives(it)).any(|it| !tag::is_string(&it)) {
            return Err(self.unmodelled(format_args!("a `{name}` that may give no string")));
        }
        Ok(text)
    }

    pub(super) fn trust_output(&mut self) {
        self.trust(TRUST);
    }

    /// What `format` gives.
    pub(super) fn formatted(&mut self, value: &Value, spec: &Value) -> Flow<Value> {
        self.split(value, |this, value| {
            if let Some(text) = this.text_from(value, "__format__", Some(spec.clone()))? {
                return Ok(text);
            }
            let text =
                tag::as_str(spec).ok_or_else(|| this.unknown("a format depends on the inputs"))?;
            let is_whole = matches!(value.tag(), Some(Tag::Int | Tag::Bool));
            match presentation(text) {
                _ if text.is_empty() => return this.shown(value),
                Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%') if value.term().is_some() => {
                    this.call_with(&tag::native("float"), [value.clone()])?;
                }
                Some(' ') if value.tag() == Some(&Tag::Float) => {}
                Some(' ' | 'd') if is_whole && !text.contains('.') => {
                    this.require_short(value, &[])?;
                }
                Some(' ' | 's')
                    if tag::is_string(value) && !text.contains(['+', '-', ' ', ',', '0']) => {}
                _ if tag::is_none(value) => return Err(this.raise("TypeError")),
                _ => return Err(this.unmodelled_on(&format!("the format `{text}` on"), value)),
            }
            Ok(TEXT)
        })
    }

    /// `template.format(...)`, for fields that are empty, positions or keywords.
    pub(super) fn format_method(&mut self, template: &str, arguments: &Arguments) -> Flow<Value> {
        let (mut rest, mut next, mut is_numbered) = (template, 0, false);
        while let Some(at) = rest.find(['{', '}']) {
            rest = &rest[at..];
            if let Some(after) = rest.strip_prefix("{{").or(rest.strip_prefix("}}")) {
                rest = after;
                continue;
            }
            let field = rest.strip_prefix('{').and_then(|it| it.split_once('}'));
            let (field, after) = field.ok_or_else(|| self.raise("ValueError"))?;
            let (name, spec) = field.split_once(':').unwrap_or((field, ""));
            let value = match name.strip_suffix("!r").filter(|_| spec.is_empty()).unwrap_or(name) {
                "" => {
                    next += 1;
                    arguments.positional.get(next - 1)
                }
                name => match name.parse::<usize>() {
                    Ok(position) => {
                        is_numbered = true;
                        arguments.positional.get(position)
                    }
                    Err(_) => arguments.keyword(name),
                },
            };
            let value = value.filter(|_| next == 0 || !is_numbered);
            let value =
                value.ok_or_else(|| self.unmodelled(format_args!("the field `{{{field}}}`")))?;
            self.formatted(value, &tag::string(spec))?;
            rest = after;
        }
        Ok(TEXT)
    }

    /// `template % values`.
    pub(super) fn percent_format(&mut self, template: &Value, values: &Value) -> Flow<Value> {
        let template =
            tag::as_str(template).ok_or_else(|| self.unknown("a format depends on the inputs"))?;
        let mut values = if matches!(values.tag(), Some(Tag::Tuple | Tag::Named(_))) {
            values.parts()
        } else {
            std::slice::from_ref(values)
        }
        .iter();
        for field in template.replace("%%", "").split('%').skip(1) {
            let is_digit = |it: char| it.is_ascii_digit();
            let rest =
                field.trim_start_matches(['+', '-', ' ', '#', '0']).trim_start_matches(is_digit);
            let letter = rest.strip_prefix('.').map_or(rest, |it| it.trim_start_matches(is_digit));
            let value = values.next().ok_or_else(|| self.unmodelled("`%` with too few values"))?;
            let is_number = self.b.alternatives(value).iter().all(|it| it.term().is_some());
            match letter.chars().next() {
                Some('s') => self.shown(value)?,
                Some('r') => self.represented(value)?,
                Some('e' | 'E' | 'f' | 'F' | 'g' | 'G') if is_number => {
                    self.call_with(&tag::native("float"), [value.clone()])?
                }
                Some('d' | 'i') if is_number => {
                    let whole = self.call_with(&tag::native("int"), [value.clone()])?;
                    self.shown(&whole)?
                }
                _ => return Err(self.unmodelled_on("this format with `%` on", value)),
            };
        }
        if values.next().is_some() {
            Err(self.unmodelled("`%` with too many values"))
        } else {
            Ok(TEXT)
        }
    }
}
