//! Reads a file's bytes as CPython does: UTF-8, unless a comment names another encoding (PEP 263).

use std::io::Read;
use std::path::Path;

use floatproof_ir::{Diagnostic, Severity, Span};
use floatproof_lang::{MAX_FILE_BYTES, too_large, windows_1252};

use super::syntax_error;

const SAVE_AS_UTF8: &str = "save the file as UTF-8";

/// How the names of other encodings start that agree with ASCII on its own bytes.
const ASCII_FAMILIES: &str =
    "iso8859 latin cp125 windows125 cp43 cp85 cp866 cp9 koi8 mac gb big5 euc shiftjis sjis";

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Utf8,
    Ascii,
    Latin1,
    Windows1252,
    /// Only its ASCII part is known.
    Other,
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let failed = |error: std::io::Error| unreadable(format!("cannot read this file: {error}"));
    // Opening a pipe could wait for ever.
    let metadata = path.metadata().map_err(failed)?;
    if !metadata.is_file() {
        return Err(unreadable("this is not a regular file".into()));
    }
    let limit = MAX_FILE_BYTES as u64;
    if metadata.len() > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    let file = std::fs::File::open(path).map_err(failed)?;
    file.take(limit + 1).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// The text, and an error in it if it could not all be decoded.
pub(super) fn decode(bytes: &[u8]) -> Result<(String, Option<Diagnostic>), Diagnostic> {
    if bytes.contains(&0) {
        // The general decoder names archives and other binary data.
        floatproof_lang::decode(bytes)?;
        let message = "this file is UTF-16 or UTF-32 text, which Python cannot read";
        return Err(Diagnostic { help: Some(SAVE_AS_UTF8.into()), ..unreadable(message.into()) });
    }
    let unmarked = bytes.strip_prefix(b"\xef\xbb\xbf");
    let bytes = unmarked.unwrap_or(bytes);
    let name = cookie(bytes).unwrap_or("UTF-8");
    let (decoded, message) = match encoding(name) {
        None => (String::new(), format!("the encoding `{name}` is unknown or not supported")),
        Some(encoding) if unmarked.is_some() && encoding != Encoding::Utf8 => {
            (String::new(), format!("this file declares `{name}`, but starts with a UTF-8 mark"))
        }
        Some(encoding) => match decode_as(bytes, encoding) {
            Ok(text) => return Ok((normalise(&text), None)),
            Err(valid) if encoding == Encoding::Other => {
                (valid, format!("the encoding `{name}` is supported for ASCII text only"))
            }
            Err(valid) => (valid, format!("this byte is not valid in the encoding `{name}`")),
        },
    };
    Ok(undecoded(bytes, encoding(name), &decoded, message))
}

/// A readable text, with an error where its `valid` start ends.
fn undecoded(
    bytes: &[u8],
    encoding: Option<Encoding>,
    valid: &str,
    message: String,
) -> (String, Option<Diagnostic>) {
    let used = if encoding == Some(Encoding::Utf8) { valid.len() } else { valid.chars().count() };
    let mut text = normalise(valid);
    let at = text.len() as u32;
    text.push_str(&normalise(&String::from_utf8_lossy(&bytes[used..])));
    let error = syntax_error(Span { start: at, end: at }, message);
    (text, Some(Diagnostic { help: Some(SAVE_AS_UTF8.into()), ..error }))
}

pub(super) fn normalise(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn unreadable(message: String) -> Diagnostic {
    Diagnostic { severity: Severity::SyntaxError, span: Span::default(), message, help: None }
}

/// Fails with the text before the first byte that cannot be decoded.
fn decode_as(bytes: &[u8], encoding: Encoding) -> Result<String, String> {
    if encoding == Encoding::Utf8 {
        let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        return if valid.len() == bytes.len() { Ok(valid.into()) } else { Err(valid.into()) };
    }
    let character = |&byte: &u8| match encoding {
        _ if byte.is_ascii() => Some(char::from(byte)),
        Encoding::Latin1 => Some(char::from(byte)),
        Encoding::Windows1252 => Some(windows_1252(byte)).filter(|c| !c.is_control()),
        _ => None,
    };
    let text: String = bytes.iter().map_while(character).collect();
    if text.chars().count() == bytes.len() { Ok(text) } else { Err(text) }
}

/// The name after `coding:` or `coding=` in a comment on the first line, or on the second if the
/// first holds no code.
fn cookie(bytes: &[u8]) -> Option<&str> {
    let mut rest = bytes;
    for _ in 0..2 {
        let end = rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len());
        let (line, after) = rest.split_at(end);
        if !matches!(line.trim_ascii_start(), [] | [b'#', ..]) {
            return None;
        }
        if let Some(name) = (0..line.len()).find_map(|at| declared_name(&line[at..])) {
            return Some(name);
        }
        rest = after.strip_prefix(b"\r\n").or(after.get(1..))?;
    }
    None
}

fn declared_name(text: &[u8]) -> Option<&str> {
    let rest = text.strip_prefix(b"coding:").or(text.strip_prefix(b"coding="))?.trim_ascii_start();
    let length =
        rest.iter().take_while(|b| b.is_ascii_alphanumeric() || b"-_.".contains(b)).count();
    str::from_utf8(&rest[..length]).ok().filter(|name| !name.is_empty())
}

fn encoding(name: &str) -> Option<Encoding> {
    let name = name.to_ascii_lowercase().replace('_', "-");
    // Editors add a suffix for the line ending, as in `utf-8-unix`.
    let stems = ["utf-8-", "latin-1-", "iso-8859-1-", "iso-latin-1-"];
    let name = stems.into_iter().find(|stem| name.starts_with(stem)).unwrap_or(&name);
    let name = name.replace('-', "");
    Some(match name.as_str() {
        "utf8" | "u8" | "utf" | "cp65001" => Encoding::Utf8,
        "ascii" | "usascii" | "646" => Encoding::Ascii,
        "latin1" | "latin" | "l1" | "iso88591" | "isolatin1" | "cp819" => Encoding::Latin1,
        "cp1252" | "windows1252" | "1252" => Encoding::Windows1252,
        _ if ASCII_FAMILIES.split(' ').any(|family| name.starts_with(family)) => Encoding::Other,
        _ => return None,
    })
}
