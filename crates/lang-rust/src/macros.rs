//! Expands `macro_rules!`.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use rustc_hash::{FxHashMap, FxHashSet};
use syn::parse::{ParseStream, Parser};

use crate::text::each_word;

/// How many tokens one expansion may read and write.
const MAX_WORK: usize = 200_000;
pub const MAX_DEPTH: usize = 128;
const MARK: &str = "__expansion";

pub struct Macro {
    pub name: String,
    rules: Vec<[Vec<Part>; 2]>,
}

enum Part {
    Token(TokenTree),
    Group(Delimiter, Vec<Part>),
    /// With its kind, in a matcher.
    Variable(String, String),
    Repeat {
        parts: Vec<Part>,
        separator: Vec<TokenTree>,
        operator: char,
    },
}

enum Capture {
    One(Vec<TokenTree>),
    Many(Vec<Captures>),
}

/// What a repetition matched is stored under the name of each variable in it.
type Captures = FxHashMap<String, std::rc::Rc<Capture>>;

/// The name of a variable or label, which tells apart those that different expansions wrote.
pub fn hygienic(word: &Ident) -> String {
    let mark = word.span().source_text().filter(|text| text.starts_with(MARK));
    mark.map_or_else(|| word.to_string(), |mark| format!("{word} {mark}"))
}

fn punctuation(token: Option<&TokenTree>) -> Option<char> {
    if let TokenTree::Punct(it) = token? { Some(it.as_char()) } else { None }
}

fn trees(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().collect()
}

fn parts(stream: TokenStream, is_matcher: bool) -> Vec<Part> {
    let (tokens, mut all) = (trees(stream), Vec::new());
    let mut rest = &tokens[..];
    while let [first, tail @ ..] = rest {
        let is_operator = |it: &TokenTree| matches!(punctuation(Some(it)), Some('*' | '+' | '?'));
        let (part, used) = match (first, punctuation(Some(first)), tail) {
            (_, Some('$'), [TokenTree::Ident(name), _, TokenTree::Ident(kind), ..])
                if is_matcher && name != "crate" =>
            {
                (Part::Variable(name.to_string(), kind.to_string()), 3)
            }
            (_, Some('$'), [TokenTree::Ident(name), ..]) => {
                (Part::Variable(name.to_string(), String::new()), 1)
            }
            (_, Some('$'), [TokenTree::Group(group), after @ ..])
                if after.iter().any(is_operator) =>
            {
                // In `$(...)+*` the first operator is a separator.
                let first = after.iter().position(is_operator).unwrap_or(0);
                let end = first + usize::from(first == 0 && after.get(1).is_some_and(is_operator));
                let (parts, separator) = (parts(group.stream(), is_matcher), after[..end].to_vec());
                let operator = punctuation(after.get(end)).unwrap_or('*');
                (Part::Repeat { parts, separator, operator }, end + 2)
            }
            (TokenTree::Group(group), ..) => {
                (Part::Group(group.delimiter(), parts(group.stream(), is_matcher)), 0)
            }
            _ => (Part::Token(first.clone()), 0),
        };
        all.push(part);
        rest = &tail[used..];
    }
    all
}

fn variables<'p>(parts: &'p [Part], names: &mut Vec<&'p String>) {
    for part in parts {
        match part {
            Part::Variable(name, _) => names.push(name),
            Part::Group(_, parts) | Part::Repeat { parts, .. } => variables(parts, names),
            Part::Token(_) => {}
        }
    }
}

impl Macro {
    pub fn new(name: String, body: TokenStream) -> Self {
        let groups = body.into_iter().filter_map(|it| match it {
            TokenTree::Group(group) => Some(group.stream()),
            _ => None,
        });
        let groups: Vec<_> = groups.collect();
        let rule =
            |[from, to]: &[TokenStream; 2]| [parts(from.clone(), true), parts(to.clone(), false)];
        Self { name, rules: groups.as_chunks().0.iter().map(rule).collect() }
    }

    /// `krate` is what `$crate` becomes. Words in the expansion are marked for [`hygienic`]: all
    /// of them in a function, and elsewhere only those that the input has too, so that the rest
    /// keep their positions. It also gives the work done.
    pub fn expand(
        &self,
        input: &TokenStream,
        krate: &str,
        is_in_function: bool,
    ) -> Result<(TokenStream, usize), String> {
        thread_local!(static COUNT: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });
        let mark = format!("{MARK}{}", COUNT.replace(COUNT.get() + 1));
        let mark = trees(mark.parse().expect("a word"))[0].span();
        let mut clashes = FxHashSet::default();
        each_word(input.clone(), &mut |word| clashes.extend([word.to_string()]));
        let clashes = (!is_in_function).then_some(clashes);
        let (mut expansion, input) =
            (Expansion { work: 0, mark, clashes, krate }, trees(input.clone()));
        let mut rules = self.rules.iter();
        let matched = rules.find_map(|[from, to]| {
            let mut captures = Captures::default();
            expansion.read(from, &input, &mut captures)?.is_empty().then_some((to, captures))
        });
        let output = matched.and_then(|(to, captures)| expansion.write(to, &captures));
        match output {
            _ if expansion.work > MAX_WORK => {
                Err(format!("`{}!` expands past the limit of {MAX_WORK} tokens", self.name))
            }
            Some(output) => Ok((output.into_iter().collect(), expansion.work)),
            None => Err(format!("no rule of `{}!` could be matched", self.name)),
        }
    }
}

struct Expansion<'a> {
    work: usize,
    mark: Span,
    clashes: Option<FxHashSet<String>>,
    krate: &'a str,
}

fn size(tokens: &[TokenTree]) -> usize {
    let inside = |it: &TokenTree| {
        if let TokenTree::Group(group) = it { size(&trees(group.stream())) } else { 0 }
    };
    tokens.len() + tokens.iter().map(inside).sum::<usize>()
}

fn after<'t>(prefix: &[TokenTree], input: &'t [TokenTree]) -> Option<&'t [TokenTree]> {
    let (head, rest) = input.split_at_checked(prefix.len())?;
    let is_same = |(a, b): (&TokenTree, &TokenTree)| {
        !matches!(a, TokenTree::Group(_)) && a.to_string() == b.to_string()
    };
    head.iter().zip(prefix).all(is_same).then_some(rest)
}

impl Expansion<'_> {
    fn charge(&mut self, work: usize) -> Option<()> {
        self.work += work;
        (self.work <= MAX_WORK).then_some(())
    }

    /// What is left of the input after some parts.
    fn read<'t>(
        &mut self,
        parts: &[Part],
        mut input: &'t [TokenTree],
        captures: &mut Captures,
    ) -> Option<&'t [TokenTree]> {
        for part in parts {
            self.charge(1)?;
            input = match part {
                // `=` does not match the start of `==`.
                Part::Token(TokenTree::Punct(it))
                    if it.spacing() == Spacing::Alone
                        && it.as_char() != '\''
                        && fragment("tt", input) == Some(2) =>
                {
                    return None;
                }
                Part::Token(token) => after(std::slice::from_ref(token), input)?,
                Part::Group(delimiter, parts) => {
                    let [TokenTree::Group(group), rest @ ..] = input else { return None };
                    let inside = trees(group.stream());
                    (group.delimiter() == *delimiter
                        && self.read(parts, &inside, captures)?.is_empty())
                    .then_some(rest)?
                }
                Part::Variable(name, kind) => {
                    self.charge(if kind == "tt" { 0 } else { input.len() / 8 })?;
                    let (taken, rest) = input.split_at_checked(fragment(kind, input)?)?;
                    captures.insert(name.clone(), Capture::One(wrapped(kind, taken)).into());
                    rest
                }
                Part::Repeat { parts, separator, operator } => {
                    let mut trips = Vec::new();
                    while *operator != '?' || trips.is_empty() {
                        let (start, mut inner) = (
                            if trips.is_empty() { Some(input) } else { after(separator, input) },
                            Captures::default(),
                        );
                        let rest = start.and_then(|it| self.read(parts, it, &mut inner));
                        let Some(rest) = rest.filter(|it| it.len() < input.len()) else { break };
                        input = rest;
                        trips.push(inner);
                    }
                    (*operator != '+' || !trips.is_empty()).then_some(())?;
                    let (trips, mut names) = (std::rc::Rc::new(Capture::Many(trips)), Vec::new());
                    variables(parts, &mut names);
                    captures.extend(names.into_iter().map(|name| (name.clone(), trips.clone())));
                    input
                }
            };
        }
        Some(input)
    }

    fn write(&mut self, parts: &[Part], captures: &Captures) -> Option<Vec<TokenTree>> {
        let mut output = Vec::new();
        for part in parts {
            self.charge(1)?;
            match part {
                Part::Token(token) => {
                    let mut token = token.clone();
                    if self.clashes.as_ref().is_none_or(|it| it.contains(&token.to_string())) {
                        token.set_span(self.mark);
                    }
                    output.push(token);
                }
                Part::Group(delimiter, parts) => {
                    output.push(
                        Group::new(*delimiter, self.write(parts, captures)?.into_iter().collect())
                            .into(),
                    );
                }
                Part::Variable(name, _) => match captures.get(name).map(|it| &**it) {
                    Some(Capture::One(tokens)) => {
                        self.charge(size(tokens)).map(|()| output.extend_from_slice(tokens))?
                    }
                    Some(Capture::Many(_)) => return None,
                    None if name == "crate" => {
                        output.push(Ident::new(self.krate, self.mark).into())
                    }
                    // It belongs to a macro that this one defines.
                    None => output.extend(format!("${name}").parse::<TokenStream>().ok()?),
                },
                Part::Repeat { parts, separator, .. } => {
                    output.extend(self.repeat(parts, separator, captures)?)
                }
            }
        }
        Some(output)
    }

    fn repeat(
        &mut self,
        parts: &[Part],
        separator: &[TokenTree],
        captures: &Captures,
    ) -> Option<Vec<TokenTree>> {
        let (mut names, mut output) = (Vec::new(), Vec::new());
        variables(parts, &mut names);
        let repeated = names.into_iter().filter_map(|name| match &**captures.get(name)? {
            Capture::Many(trips) => Some((name, trips)),
            Capture::One(_) => None,
        });
        let repeated: Vec<_> = repeated.collect();
        for trip in 0..repeated.first()?.1.len() {
            let mut inner = captures.clone();
            for (name, trips) in &repeated {
                inner.insert((*name).clone(), trips.get(trip)?.get(*name)?.clone());
            }
            output.extend_from_slice(if trip == 0 { &[] } else { separator });
            output.extend(self.write(parts, &inner)?);
        }
        Some(output)
    }
}

/// How many tokens a fragment of some kind takes from the input.
fn fragment(kind: &str, input: &[TokenTree]) -> Option<usize> {
    match (kind, input) {
        ("tt" | "lifetime", [TokenTree::Punct(it), _, ..]) if it.as_char() == '\'' => {
            return Some(2);
        }
        ("tt", [TokenTree::Punct(a), TokenTree::Punct(b), ..]) if a.spacing() == Spacing::Joint => {
            let pairs = "== != <= >= && || += -= *= /= %= ^= &= |= << >> -> => :: ..";
            return Some(1 + usize::from(pairs.contains(&format!("{a}{b}"))));
        }
        ("tt", _) => return Some(1),
        ("ident", [TokenTree::Ident(word), ..]) if word != "_" => return Some(1),
        _ => {}
    }
    let parser = |stream: ParseStream<'_>| {
        match kind {
            "expr" | "expr_2021" | "stmt" => drop(stream.parse::<syn::Expr>()?),
            "ty" => drop(stream.parse::<syn::Type>()?),
            "path" => drop(stream.parse::<syn::Path>()?),
            "literal" => drop(stream.parse::<syn::Lit>()?),
            "block" => drop(stream.parse::<syn::Block>()?),
            "item" => drop(stream.parse::<syn::Item>()?),
            "meta" => drop(stream.parse::<syn::Meta>()?),
            "vis" => drop(stream.parse::<syn::Visibility>()?),
            "pat" => drop(syn::Pat::parse_multi_with_leading_vert(stream)?),
            "pat_param" => drop(syn::Pat::parse_single(stream)?),
            _ => return Err(stream.error(kind)),
        }
        stream.parse::<TokenStream>()
    };
    input
        .len()
        .checked_sub(parser.parse2(input.iter().cloned().collect()).ok()?.into_iter().count())
}

/// Keeps an expression or a type in one piece, which no plain token of another macro matches.
fn wrapped(kind: &str, tokens: &[TokenTree]) -> Vec<TokenTree> {
    let is_whole = matches!(tokens, [TokenTree::Group(it)] if it.delimiter() == Delimiter::None);
    if is_whole || !matches!(kind, "expr" | "expr_2021" | "literal" | "ty") {
        return tokens.to_vec();
    }
    let (first, last) = (tokens[0].span(), tokens[tokens.len() - 1].span());
    let around = |delimiter, tokens: &[TokenTree]| {
        let mut group = Group::new(delimiter, tokens.iter().cloned().collect());
        group.set_span(first.join(last).unwrap_or(first));
        vec![TokenTree::from(group)]
    };
    // The parser may look into a group without delimiters, and end a statement after a block.
    let ends_in_block =
        matches!(tokens, [.., TokenTree::Group(it)] if it.delimiter() == Delimiter::Brace);
    let is_compound = tokens.len() > 1 && fragment("literal", tokens) != Some(tokens.len());
    if kind != "ty" && (is_compound || ends_in_block) {
        return around(Delimiter::None, &around(Delimiter::Parenthesis, tokens));
    }
    around(Delimiter::None, tokens)
}
