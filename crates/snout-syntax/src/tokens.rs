//! Splits any text, valid or not, into Pig Latin's tokens.

use text_size::TextRange;

use crate::scan::{self, byte, is_any};

/// The keywords of Pig's lexer, in alphabetical order.
#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "ALL", "AND", "AS", "ASC", "ASSERT", "BAG", "BIGDECIMAL", "BIGINTEGER", "BOOLEAN", "BY", "BYTEARRAY", "CACHE",
    "CASE", "CHARARRAY", "COGROUP", "CROSS", "CUBE", "DATETIME", "DEFINE", "DENSE", "DESC", "DISTINCT", "DOUBLE",
    "ELSE", "END", "EQ", "FALSE", "FILTER", "FLATTEN", "FLOAT", "FOREACH", "FULL", "GENERATE", "GROUP", "GT", "GTE",
    "IF", "IMPORT", "IN", "INNER", "INPUT", "INT", "INTO", "INVOKE", "IS", "JOIN", "LEFT", "LIMIT", "LOAD", "LONG",
    "LT", "LTE", "MAP", "MAPREDUCE", "MATCHES", "NATIVE", "NEQ", "NOT", "NULL", "ONSCHEMA", "OR", "ORDER", "OTHERWISE",
    "OUTER", "OUTPUT", "PARALLEL", "PARTITION", "RANK", "REGISTER", "RETURNS", "RIGHT", "ROLLUP", "SAMPLE", "SHIP",
    "SPLIT", "STDERR", "STDIN", "STDOUT", "STORE", "STREAM", "THEN", "THROUGH", "TRUE", "TUPLE", "UNION", "USING",
    "VOID", "WHEN",
];

/// The keywords that can follow `alias =`.
#[rustfmt::skip]
pub const OPERATORS: &[&str] = &[
    "LOAD", "FOREACH", "FILTER", "GROUP", "JOIN", "ORDER", "DISTINCT", "LIMIT", "UNION", "COGROUP", "CROSS", "RANK",
    "SAMPLE", "CUBE", "STREAM", "STORE", "MAPREDUCE", "NATIVE",
];

pub(crate) fn is_keyword(word: &str) -> bool {
    let upper = || word.bytes().map(|byte| byte.to_ascii_uppercase());
    KEYWORDS.binary_search_by(|keyword| keyword.bytes().cmp(upper())).is_ok()
}

/// Whether Pig refuses the word as the name of an alias or field.
pub fn is_reserved(word: &str) -> bool {
    is_keyword(word) && !is_any(word, &["RANK", "CUBE", "IN", "WHEN", "THEN", "ELSE", "END"])
}

/// How a token changes the depth of braces.
pub(crate) fn brace_depth_change(token: &str) -> isize {
    match token {
        "{" => 1,
        "}" => -1,
        _ => 0,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    /// A name, which may contain `::`. Pig also reads a keyword that touches a colon as a name.
    /// See the conformance case syntax/keyword-touching-a-colon-is-a-name.
    Name,
    Keyword,
    /// `$NAME` or `${NAME}`, with any name or digits that touch it.
    Parameter,
    /// `$0`
    Position,
    Number,
    /// Text in single quotes, which may span lines.
    String,
    DoubleQuoted,
    /// Text in backticks.
    Command,
    /// A quote or backtick that nothing closes, and the rest of its line.
    Unclosed,
    Comment,
    /// Punctuation or an operator.
    Symbol,
    /// A character that starts no token in Pig.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token {
    pub kind: TokenKind,
    pub range: TextRange,
}

/// Cuts one statement, finished or not, into tokens. Only white space is left out.
pub fn tokenize(text: &str) -> impl Iterator<Item = Token> {
    let mut at = 0;
    let mut strings = Strings::default();
    std::iter::from_fn(move || {
        let start = scan::whitespace(text, at);
        let first = text[start..].chars().next()?;
        let (kind, end) = token_at(text, start, first, &mut strings);
        at = end;
        Some(Token { kind, range: scan::range(start, end) })
    })
}

fn token_at(text: &str, start: usize, first: char, strings: &mut Strings) -> (TokenKind, usize) {
    if let Some(end) = scan::comment(text, start) {
        return (TokenKind::Comment, end);
    }
    let next = byte(text, start + 1);
    match first {
        '\'' => closed(TokenKind::String, strings.end(text, start)),
        '"' => closed(TokenKind::DoubleQuoted, scan::quoted_in_line(text, start)),
        '`' => closed(TokenKind::Command, scan::backticks(text, start)),
        'a'..='z' | 'A'..='Z' => word(text, start),
        '$' if next.is_ascii_digit() => (TokenKind::Position, digits(text, start + 1)),
        '$' if parameter(text, start).is_some() => word(text, start),
        '$' if parameter(text, start + 1).is_some() => word(text, start + 1),
        '0'..='9' if parameter(text, digits(text, start)).is_some() => word(text, start),
        '0'..='9' => (TokenKind::Number, number(text, start)),
        '.' if next.is_ascii_digit() => (TokenKind::Number, number(text, start)),
        _ if ["==", "!=", "<=", ">=", "=>", "..", "::"].iter().any(|symbol| text[start..].starts_with(symbol)) => {
            (TokenKind::Symbol, start + 2)
        }
        _ if "*:$;(){}[]#=,./%+-?@&<>".contains(first) => (TokenKind::Symbol, start + 1),
        _ => (TokenKind::Unknown, start + first.len_utf8()),
    }
}

fn closed(kind: TokenKind, end: Result<usize, usize>) -> (TokenKind, usize) {
    match end {
        Ok(end) => (kind, end),
        Err(line_end) => (TokenKind::Unclosed, line_end),
    }
}

/// The end of the `$NAME` or `${NAME}` that starts here.
fn parameter(text: &str, at: usize) -> Option<usize> {
    if byte(text, at) != b'$' {
        return None;
    }
    scan::placeholder(text, at).or_else(|| scan::parameter_name(text, at + 1))
}

fn word(text: &str, start: usize) -> (TokenKind, usize) {
    let mut end = scan::name(text, start);
    while let Some(further) = parameter(text, end) {
        end = scan::name(text, further);
    }
    let word = &text[start..end];
    let kind = if word.contains('$') {
        TokenKind::Parameter
    } else if is_keyword(word) && (byte(text, end) != b':' || word.eq_ignore_ascii_case("null")) {
        TokenKind::Keyword
    } else {
        TokenKind::Name
    };
    (kind, end)
}

fn digits(text: &str, at: usize) -> usize {
    scan::skip(text, at, |byte| byte.is_ascii_digit())
}

fn number(text: &str, start: usize) -> usize {
    let whole = digits(text, start);
    let mut end = whole;
    if byte(text, end) == b'.' && byte(text, end + 1).is_ascii_digit() {
        end = digits(text, end + 1);
    }
    let exponent = end + 1 + usize::from(matches!(byte(text, end + 1), b'+' | b'-'));
    if scan::has(text, end, "e") && byte(text, exponent).is_ascii_digit() {
        end = digits(text, exponent);
    }
    let suffixes: &[&str] = if end == whole { &["l", "bi", "f", "bd"] } else { &["f", "bd"] };
    for suffix in suffixes {
        if scan::has(text, end, suffix) {
            return end + suffix.len();
        }
    }
    end
}

/// Distinguishes a string that spans lines from one that lacks its closing quote. It takes linear time over a whole
/// text.
#[derive(Default)]
pub(crate) struct Strings {
    /// Where the last search past the end of a line stopped.
    searched_to: usize,
    /// Whether that search found a quote that closes a string.
    found_closer: bool,
}

impl Strings {
    /// The end of the string that starts here, or of its line if it is not closed.
    pub(crate) fn end(&mut self, text: &str, start: usize) -> Result<usize, usize> {
        let line_end = match scan::quoted_in_line(text, start) {
            Ok(end) => return Ok(end),
            Err(line_end) => line_end,
        };
        if start + 1 >= self.searched_to {
            let end = scan::quoted(text, start);
            self.searched_to = end.unwrap_or(text.len());
            self.found_closer = end.is_some() && closes(text, start, self.searched_to);
        }
        if self.found_closer && self.searched_to > line_end { Ok(self.searched_to) } else { Err(line_end) }
    }
}

/// Whether a quote on a later line closes a string, rather than opening one of a later statement.
fn closes(text: &str, start: usize, end: usize) -> bool {
    let spans_statements = text[start..end].lines().any(|line| line.trim_end().ends_with(';'));
    let ends_argument = matches!(byte(text, scan::trivia(text, end)), b',' | b')');
    // The quote before the comma of `PigStorage(',')` opens a string.
    let opens_delimiter = byte(text, end - 2) == b'(' && scan::has(text, end, ",')");
    if spans_statements {
        ends_argument && !opens_delimiter
    } else {
        ends_argument || matches!(byte(text, end), b';' | b' ' | b'\t' | b'\r' | b'\n' | 0)
    }
}

/// The value of a string, given the text between its quotes.
pub(crate) fn unescape(text: &str) -> String {
    let mut value = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        value.push_str(plain);
        let mut characters = escaped.chars();
        let character = characters.next();
        rest = characters.as_str();
        value.extend(match character {
            Some('n') => Some('\n'),
            Some('t') => Some('\t'),
            Some('r') => Some('\r'),
            Some('b') => Some('\u{8}'),
            Some('f') => Some('\u{c}'),
            Some('u') if let Some(unit) = code_unit(rest, 0) => {
                rest = &rest[4..];
                Some(char::from_u32(unit.into()).unwrap_or('?'))
            }
            other => other,
        });
    }
    value + rest
}

/// The four hexadecimal digits at an offset.
pub(crate) fn code_unit(text: &str, at: usize) -> Option<u16> {
    let digits = text.get(at..at + 4)?;
    if !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    u16::from_str_radix(digits, 16).ok()
}
