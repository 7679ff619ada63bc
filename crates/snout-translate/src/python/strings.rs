//! Literals and comments, in which any text stays text.

use std::fmt::Write;

use super::Piece;

pub(super) fn string(text: &str) -> String {
    let quote = quote_for(text);
    let is_pattern = text.contains('\\') && !text.ends_with('\\');
    if is_pattern && !text.contains(['"', '\'']) && text.chars().all(is_visible) {
        return format!("r\"{text}\"");
    }
    format!("{quote}{}{quote}", escaped(text, quote))
}

pub(super) fn format_string(pieces: &[Piece]) -> String {
    let mut texts = String::new();
    for piece in pieces {
        if let Piece::Text(text) = piece {
            texts += text;
        }
    }
    let quote = quote_for(&texts);
    let mut inside = String::new();
    for piece in pieces {
        match piece {
            Piece::Text(text) => inside += &escaped(text, quote).replace('{', "{{").replace('}', "}}"),
            Piece::Variable(name) => _ = write!(inside, "{{{name}}}"),
        }
    }
    format!("f{quote}{inside}{quote}")
}

/// Words after which Python or one of its tools would take a comment for an instruction.
const DIRECTIVES: [&str; 9] = ["fmt:", "yapf:", "noqa", "ruff:", "flake8:", "type:", "isort:", "mypy:", "pyright:"];

pub(super) fn comment(line: &str) -> String {
    let line = line.replace('\t', "    ");
    let line: String = line.chars().map(|char| if is_visible(char) { char } else { ' ' }).collect();
    let mut comment = format!("# {line}").trim_end().to_owned();
    let is_directive = |part: &str| {
        let part = part.trim_start().to_ascii_lowercase();
        DIRECTIVES.iter().any(|directive| part.starts_with(directive))
    };
    if comment.split('#').any(is_directive) {
        comment = comment.replace('#', "# --");
    }
    comment
}

/// The quote that needs fewer backslashes.
fn quote_for(text: &str) -> char {
    if text.matches('"').count() > text.matches('\'').count() { '\'' } else { '"' }
}

fn escaped(text: &str, quote: char) -> String {
    let mut escaped = String::with_capacity(text.len());
    for char in text.chars() {
        push_escaped(&mut escaped, char, quote);
    }
    escaped
}

fn push_escaped(out: &mut String, char: char, quote: char) {
    match char {
        '\\' => out.push_str("\\\\"),
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\t' => out.push_str("\\t"),
        _ if char == quote => out.extend(['\\', quote]),
        _ if is_visible(char) => out.push(char),
        '\0'..='\u{ff}' => _ = write!(out, "\\x{:02x}", u32::from(char)),
        _ => _ = write!(out, "\\u{:04x}", u32::from(char)),
    }
}

/// Whether a character shows as itself, and cannot end or reorder a line.
fn is_visible(char: char) -> bool {
    let is_blank = char.is_whitespace() && char != ' ';
    let is_format = matches!(char, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}');
    !(char.is_control() || is_blank || is_format || char == '\u{feff}' || char == '\u{61c}')
}
