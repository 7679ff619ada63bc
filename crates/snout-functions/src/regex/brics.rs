//! Translates the dialect of dk.brics.automaton, without its optional operators, into Rust's syntax.
//!
//! It differs from Java's in these ways. A backslash only quotes the next character. Double quotes enclose literal
//! text. A dot matches line breaks. A character that cannot be an operator where it stands is a literal. Repeats can
//! be stacked. Patterns and texts are made of UTF-16 units. See the conformance topic `matches`.

use std::borrow::Cow;
use std::fmt::Write;

use super::class::NOTHING;
use super::translate::MAX_NESTING;

const SURROGATES: std::ops::RangeInclusive<u32> = 0xD800..=0xDFFF;

/// Rust's engines cannot match a surrogate, so each is moved above U+FFFF, where no other UTF-16 unit is.
const SURROGATE_SHIFT: u32 = 0x10000;

/// A part of a MATCHES pattern that Pig does not read as Java would.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misreading {
    /// Double quotes enclose literal text, and do not match quotes.
    Quotes,
    /// An escape such as `\t` or `\n` matches this letter.
    EscapedLetter(char),
    /// This operator is a literal character, as `*` is in `*.txt` and the second `|` is in `a||b`.
    LiteralOperator(char),
}

pub(super) struct Translation {
    pub text: String,
    pub misreadings: Vec<Misreading>,
}

/// `None` where the library rejects the pattern. The codes are UTF-16 units, or else whole characters.
pub(super) fn translate(codes: &[u32]) -> Option<Translation> {
    let mut parser = Parser { rest: codes, text: String::new(), misreadings: Vec::new() };
    if !codes.is_empty() {
        parser.alternatives(0)?;
    }
    parser.rest.is_empty().then_some(Translation { text: parser.text, misreadings: parser.misreadings })
}

/// The text with one character for each UTF-16 unit, as a translated pattern expects it.
pub(super) fn in_units(text: &str) -> Cow<'_, str> {
    if !super::has_surrogate_pairs(text) {
        return Cow::Borrowed(text);
    }
    text.encode_utf16().filter_map(|unit| char::from_u32(shifted(unit.into()))).collect()
}

fn shifted(code: u32) -> u32 {
    if SURROGATES.contains(&code) { code + SURROGATE_SHIFT } else { code }
}

struct Parser<'a> {
    rest: &'a [u32],
    text: String,
    misreadings: Vec<Misreading>,
}

impl Parser<'_> {
    fn next(&mut self) -> Option<u32> {
        self.rest.split_off_first().copied()
    }

    fn peek(&self) -> Option<char> {
        self.rest.first().map(|code| char::from_u32(*code).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.peek() == Some(wanted) && self.next().is_some()
    }

    fn expect(&mut self, wanted: char) -> Option<()> {
        self.eat(wanted).then_some(())
    }

    fn note(&mut self, misreading: Misreading) {
        if !self.misreadings.contains(&misreading) {
            self.misreadings.push(misreading);
        }
    }

    /// No alternative is empty: its first character is an item even if it is `|` or `)`.
    fn alternatives(&mut self, depth: usize) -> Option<()> {
        loop {
            self.repeated_item(depth)?;
            if self.eat('|') {
                self.text.push('|');
            } else if matches!(self.peek(), None | Some(')')) {
                return Some(());
            }
        }
    }

    fn repeated_item(&mut self, depth: usize) -> Option<()> {
        let start = self.text.len();
        self.item(depth)?;
        while let Some(operator @ ('?' | '*' | '+' | '{')) = self.peek() {
            self.next();
            let (least, most) = match operator {
                '?' => (0, Some(1)),
                '*' => (0, None),
                '+' => (1, None),
                _ => self.counts()?,
            };
            self.text.insert_str(start, "(?:");
            _ = match most {
                Some(most) if most < least => write!(self.text, "){NOTHING}"),
                Some(most) => write!(self.text, "){{{least},{most}}}"),
                None => write!(self.text, "){{{least},}}"),
            };
        }
        Some(())
    }

    /// Reads what follows a `{`.
    fn counts(&mut self) -> Option<(i32, Option<i32>)> {
        let least = self.number()?;
        let most = if !self.eat(',') {
            Some(least)
        } else if self.peek() == Some('}') {
            None
        } else {
            Some(self.number()?)
        };
        self.expect('}')?;
        Some((least, most))
    }

    fn number(&mut self) -> Option<i32> {
        let mut digits = String::new();
        while let Some(digit @ '0'..='9') = self.peek() {
            digits.push(digit);
            self.next();
        }
        digits.parse().ok()
    }

    fn item(&mut self, depth: usize) -> Option<()> {
        if self.eat('.') {
            self.text.push_str("(?s:.)");
        } else if self.eat('[') {
            self.class()?;
        } else if self.eat('"') {
            self.note(Misreading::Quotes);
            while !self.eat('"') {
                let code = self.next()?;
                self.literal(code);
            }
        } else if self.eat('(') {
            self.group(depth + 1)?;
        } else {
            if let Some(operator @ ('?' | '*' | '+' | '|' | ')')) = self.peek() {
                self.note(Misreading::LiteralOperator(operator));
            }
            let code = self.character()?;
            self.literal(code);
        }
        Some(())
    }

    fn group(&mut self, depth: usize) -> Option<()> {
        // The translation of Java's dialect, which is tried next, reports this limit.
        if depth > MAX_NESTING {
            return None;
        }
        self.text.push_str("(?:");
        if !self.eat(')') {
            self.alternatives(depth)?;
            self.expect(')')?;
        }
        self.text.push(')');
        Some(())
    }

    /// A negated class never gets here, because Pig gives every pattern with a bare `^` to Java.
    fn class(&mut self) -> Option<()> {
        self.text.push('[');
        self.text.push_str(NOTHING);
        loop {
            let first = self.character()?;
            if !self.eat('-') {
                self.range(first, first);
            } else if self.peek() == Some(']') {
                self.range(first, first);
                self.range('-'.into(), '-'.into());
            } else {
                let last = self.character()?;
                self.range(first, last);
            }
            if self.eat(']') {
                self.text.push(']');
                return Some(());
            }
        }
    }

    /// A range that runs backwards is empty.
    fn range(&mut self, first: u32, last: u32) {
        for part in [0..=0xD7FF, SURROGATES, 0xE000..=char::MAX.into()] {
            let (low, high) = (first.max(*part.start()), last.min(*part.end()));
            if low <= high {
                _ = write!(self.text, r"\x{{{:X}}}-\x{{{:X}}}", shifted(low), shifted(high));
            }
        }
    }

    fn character(&mut self) -> Option<u32> {
        if self.eat('\\')
            && let Some(letter @ ('t' | 'n' | 'r' | 'f' | 'h' | 'H' | 'v' | 'V' | 'R')) = self.peek()
        {
            self.note(Misreading::EscapedLetter(letter));
        }
        self.next()
    }

    fn literal(&mut self, code: u32) {
        _ = write!(self.text, r"\x{{{:X}}}", shifted(code));
    }
}
