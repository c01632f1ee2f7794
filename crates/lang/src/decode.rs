//! Turns the bytes of a source file into text.

use floatproof_ir::{Diagnostic, Severity, Span};

pub const MAX_FILE_BYTES: usize = 16 << 20;

/// What Windows-1252 puts at 0x80 to 0x9f. Elsewhere it agrees with Latin-1 and with Unicode.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

const SIGNATURES: [(&[u8], &str); 6] = [
    (b"\x1f\x8b", "a gzip archive"),
    (b"PK\x03\x04", "a zip archive"),
    (b"\x7fELF", "a compiled program"),
    (b"\x89PNG", "a PNG image"),
    (b"%PDF-", "a PDF document"),
    (b"{\\rtf", "a rich-text document"),
];

/// Decodes UTF-8, UTF-16 or UTF-32, with or without a byte-order mark. A byte that is not UTF-8
/// is read as Windows-1252. In the result every line ends in `\n`, and a final Ctrl-Z is gone.
pub fn decode(bytes: &[u8]) -> Result<String, Diagnostic> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(too_large());
    }
    if let Some((_, kind)) = SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err(unreadable(format!("this file is {kind}, not source text")));
    }
    // Without a mark, the zero bytes of a first character below U+0100 tell the encoding.
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [1..=0xff, 0, 0, 0, ..] => utf32(bytes, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=0xff, ..] => utf32(bytes, u32::from_be_bytes),
        [0xff, 0xfe, ..] | [1..=0xff, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0xff, ..] => utf16(bytes, u16::from_be_bytes),
        _ => Some(utf8(bytes)),
    };
    let text = text.ok_or_else(|| {
        unreadable("this file is binary data, or damaged UTF-16 or UTF-32 text".into())
    })?;
    if text.contains('\0') {
        return Err(unreadable("this file holds NUL bytes: it is binary data, not text".into()));
    }
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\x1a');
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

pub fn too_large() -> Diagnostic {
    Diagnostic {
        severity: Severity::Unsupported,
        span: Span::default(),
        message: format!("this file is over the file size limit of {} MiB", MAX_FILE_BYTES >> 20),
        help: Some("split it into several files".into()),
    }
}

fn unreadable(message: String) -> Diagnostic {
    let help = Some("save the source as plain text in UTF-8".into());
    Diagnostic { severity: Severity::SyntaxError, span: Span::default(), message, help }
}

fn utf8(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| windows_1252(byte)));
    }
    text
}

pub fn windows_1252(byte: u8) -> char {
    let special = byte.checked_sub(0x80).and_then(|at| WINDOWS_1252.chars().nth(at.into()));
    special.unwrap_or(byte.into())
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (units, []) = bytes.as_chunks() else { return None };
    char::decode_utf16(units.iter().copied().map(unit)).map(Result::ok).collect()
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Option<String> {
    let (units, []) = bytes.as_chunks() else { return None };
    units.iter().copied().map(unit).map(char::from_u32).collect()
}
