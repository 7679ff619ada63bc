//! Translates character classes and the escapes that may stand in them.

use super::translate::{MAX_NESTING, Translator};

/// A class that no character is in.
pub(super) const NOTHING: &str = r"[^\x{0}-\x{10FFFF}]";

const UNCLOSED: &str = "a `[` is never closed";

pub(super) enum Escape {
    /// A code point, which may be half of a surrogate pair.
    Character(u32),
    /// A class with its brackets.
    Class(String),
}

/// A part of what stands between the brackets of a class.
enum ClassPart {
    /// Characters, ranges and escapes.
    Members(String),
    /// A class with its brackets.
    Nested(String),
    Intersection,
}

fn plain(parts: &[ClassPart]) -> String {
    let mut class = String::new();
    for part in parts {
        class += match part {
            ClassPart::Members(text) | ClassPart::Nested(text) => text,
            ClassPart::Intersection => "&&",
        };
    }
    format!("[{}]", class.trim_end_matches("&&"))
}

/// On Java 8, which Pig runs on, a `^` negates neither a nested class nor what follows `&&`. So `[^a[b]]` matches `b`.
/// See the conformance case matches/negated-class-with-a-nested-one.
fn negated(parts: &[ClassPart]) -> String {
    let mut class = String::new();
    for (index, part) in parts.iter().enumerate() {
        class = match part {
            ClassPart::Members(members) if index == 0 => format!("[^{members}]"),
            ClassPart::Members(members) => format!("[{class}&&[^{members}]]"),
            ClassPart::Nested(nested) => format!("[{class}{nested}]"),
            ClassPart::Intersection if index + 1 == parts.len() => class,
            ClassPart::Intersection => return format!("[{class}&&{}]", plain(&parts[index + 1..])),
        };
    }
    class
}

/// Appends a range of code points, unless it is empty.
fn push_range(low: u32, high: u32, members: &mut String) {
    if low <= high {
        members.push_str(&format!(r"\x{{{low:X}}}-\x{{{high:X}}}"));
    }
}

/// Each POSIX class, as it is by default and under the flag `(?U)`.
const POSIX_CLASSES: &[(&str, &str, &str)] = &[
    ("Lower", "a-z", r"\p{Lowercase}"),
    ("Upper", "A-Z", r"\p{Uppercase}"),
    ("ASCII", r"\x00-\x7F", r"\x00-\x7F"),
    ("Alpha", "a-zA-Z", r"\p{Alphabetic}"),
    ("Digit", "0-9", r"\d"),
    ("Alnum", "a-zA-Z0-9", r"\p{Alphabetic}\d"),
    ("Punct", r"\x21-\x2F\x3A-\x40\x5B-\x60\x7B-\x7E", r"\p{P}"),
    ("Graph", r"\x21-\x7E", r"[^\s\p{Cc}\p{Cn}]"),
    ("Print", r"\x20-\x7E", r"[^\p{Zl}\p{Zp}\p{Cc}\p{Cn}]"),
    ("Blank", r"\x20\t", r"\p{Zs}\t"),
    ("Cntrl", r"\x00-\x1F\x7F", r"\p{Cc}"),
    ("XDigit", "0-9a-fA-F", r"\d\p{Hex_Digit}"),
    ("Space", r"\x20\t-\r", r"\s"),
];

/// The properties that Rust knows by another name, or not at all.
const OTHER_PROPERTIES: &[(&str, &str)] = &[
    ("javaLowerCase", r"\p{Lowercase}"),
    ("javaUpperCase", r"\p{Uppercase}"),
    ("javaAlphabetic", r"\p{Alphabetic}"),
    ("javaLetter", r"\p{L}"),
    ("javaDigit", r"\d"),
    ("javaLetterOrDigit", r"\p{L}\d"),
    ("javaSpaceChar", r"\p{Z}"),
    ("javaWhitespace", r"\t-\r\x1C-\x1F[\p{Z}&&[^\xA0\x{2007}\x{202F}]]"),
    ("javaISOControl", r"\p{Cc}"),
    ("L1", r"\x00-\xFF"),
    ("LD", r"\p{L}\d"),
    ("Cs", NOTHING),
    ("all", r"\p{Any}"),
];

/// The Unicode blocks that scripts name, without case, blanks, hyphens and underscores.
const BLOCKS: &[(&str, u32, u32)] = &[
    ("basiclatin", 0, 0x7F),
    ("latin1supplement", 0x80, 0xFF),
    ("latinextendeda", 0x100, 0x17F),
    ("latinextendedb", 0x180, 0x24F),
    ("combiningdiacriticalmarks", 0x300, 0x36F),
    ("greek", 0x370, 0x3FF),
    ("cyrillic", 0x400, 0x4FF),
    ("hebrew", 0x590, 0x5FF),
    ("arabic", 0x600, 0x6FF),
    ("devanagari", 0x900, 0x97F),
    ("thai", 0xE00, 0xE7F),
    ("generalpunctuation", 0x2000, 0x206F),
    ("currencysymbols", 0x20A0, 0x20CF),
    ("cjksymbolsandpunctuation", 0x3000, 0x303F),
    ("hiragana", 0x3040, 0x309F),
    ("katakana", 0x30A0, 0x30FF),
    ("cjkunifiedideographs", 0x4E00, 0x9FFF),
    ("hangulsyllables", 0xAC00, 0xD7AF),
    ("halfwidthandfullwidthforms", 0xFF00, 0xFFEF),
    ("emoticons", 0x1F600, 0x1F64F),
];

impl Translator<'_> {
    /// Translates a class whose `[` has been read.
    pub(super) fn class(&mut self, depth: usize) -> Result<String, String> {
        if depth == MAX_NESTING {
            return Err(format!("its classes are nested more than {MAX_NESTING} deep"));
        }
        let is_negated = self.eat("^");
        let mut parts = Vec::new();
        loop {
            let member = match self.next().ok_or(UNCLOSED)? {
                (']', false) if !parts.is_empty() => {
                    return Ok(if is_negated { negated(&parts) } else { plain(&parts) });
                }
                ('[', false) => {
                    parts.push(ClassPart::Nested(self.class(depth + 1)?));
                    continue;
                }
                ('&', false) if self.eat("&") => {
                    if !parts.is_empty() {
                        parts.push(ClassPart::Intersection);
                    }
                    continue;
                }
                ('\\', false) => self.escape()?,
                (character, _) => Escape::Character(character.into()),
            };
            let text = match member {
                Escape::Class(inner) => inner,
                Escape::Character(first) => {
                    let last = self.end_of_range(first)?;
                    self.range(first, last)
                }
            };
            match parts.last_mut() {
                Some(ClassPart::Members(members)) => members.push_str(&text),
                _ => parts.push(ClassPart::Members(text)),
            }
        }
    }

    fn end_of_range(&mut self, first: u32) -> Result<u32, String> {
        if self.quoting || self.rest.starts_with("-]") || self.rest.starts_with("-[") || !self.eat("-") {
            return Ok(first);
        }
        let last = match self.next().ok_or(UNCLOSED)? {
            ('\\', false) => self.escape()?,
            (character, _) => Escape::Character(character.into()),
        };
        match last {
            Escape::Character(last) if first <= last => Ok(last),
            _ => Err("a range of characters does not run from a lower one to a higher".into()),
        }
    }

    /// The members of a class for a range. Without `(?u)`, Java ignores case in ASCII only.
    pub(super) fn range(&self, first: u32, last: u32) -> String {
        let mut members = String::new();
        // Rust's classes cannot hold the surrogates that lie between these two.
        for (low, high) in [(0, 0xD7FF), (0xE000, 0x10FFFF)] {
            push_range(first.max(low), last.min(high), &mut members);
        }
        if self.flags.ignore_case {
            const CASE_BIT: u32 = 0x20;
            for (low, high) in [('A', 'Z'), ('a', 'z')] {
                let (low, high) = (first.max(low.into()), last.min(high.into()));
                if low <= high {
                    push_range(low ^ CASE_BIT, high ^ CASE_BIT, &mut members);
                }
            }
        }
        if members.is_empty() { NOTHING.to_owned() } else { members }
    }

    /// Reads a character or class whose backslash has been read.
    pub(super) fn escape(&mut self) -> Result<Escape, String> {
        let letter = self.raw().ok_or("it ends in a backslash")?;
        let unicode = self.flags.unicode_classes;
        let members = match letter {
            'd' | 'D' => if unicode { r"\d" } else { "0-9" }.to_owned(),
            's' | 'S' => if unicode { r"\s" } else { r"\x20\t-\r" }.to_owned(),
            'w' | 'W' => if unicode { r"\w" } else { "0-9a-zA-Z_" }.to_owned(),
            'h' | 'H' => r"\t\p{Zs}\x{180E}".to_owned(),
            'v' | 'V' => r"\n-\r\x{85}\x{2028}\x{2029}".to_owned(),
            'p' | 'P' => {
                let name =
                    if self.eat("{") { self.until('}')? } else { self.raw().map(String::from).unwrap_or_default() };
                self.property(&name).ok_or_else(|| format!("`{name}` is not a known character property"))?
            }
            _ => {
                let Some(code) = self.escaped_character(letter) else {
                    return Err(format!("`\\{letter}` starts no valid escape"));
                };
                return Ok(Escape::Character(code));
            }
        };
        Ok(Escape::Class(format!("[{}{members}]", if letter.is_ascii_uppercase() { "^" } else { "" })))
    }

    fn escaped_character(&mut self, letter: char) -> Option<u32> {
        match letter {
            't' => Some(9),
            'n' => Some(10),
            'f' => Some(12),
            'r' => Some(13),
            'a' => Some(7),
            'e' => Some(27),
            'c' => Some(u32::from(self.raw()?) ^ 64),
            '0' => {
                let most = if self.rest.starts_with(['0', '1', '2', '3']) { 3 } else { 2 };
                self.number(self.rest.chars().take(most).take_while(|digit| digit.is_digit(8)).count(), 8)
            }
            'x' if self.eat("{") => {
                u32::from_str_radix(&self.until('}').ok()?, 16).ok().filter(|code| *code <= 0x10FFFF)
            }
            'x' => self.number(2, 16),
            'u' => {
                let (unit, after) = (self.number(4, 16)?, self.rest);
                let low = if self.eat(r"\u") { self.number(4, 16) } else { None };
                if let (0xD800..0xDC00, Some(low @ 0xDC00..0xE000)) = (unit, low) {
                    return Some(0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00));
                }
                self.rest = after;
                Some(unit)
            }
            _ => (!letter.is_ascii_alphanumeric()).then_some(letter.into()),
        }
    }

    fn number(&mut self, length: usize, radix: u32) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        u32::from_str_radix(digits, radix).ok()
    }

    /// The members of the class `\p{name}`.
    fn property(&self, name: &str) -> Option<String> {
        if let Some(block) = ["In", "blk=", "block="].iter().find_map(|prefix| name.strip_prefix(prefix)) {
            let block = block.replace([' ', '-', '_'], "").to_lowercase();
            let &(_, first, last) = BLOCKS.iter().find(|(known, ..)| *known == block)?;
            return Some(self.range(first, last));
        }
        let bare = name.strip_prefix("Is");
        let name = bare.unwrap_or(name);
        if let Some((_, ascii, unicode)) = POSIX_CLASSES.iter().find(|(known, ..)| *known == name) {
            return Some(if self.flags.unicode_classes || bare.is_some() { unicode } else { ascii }.to_string());
        }
        if let Some((_, members)) = OTHER_PROPERTIES.iter().find(|(known, _)| *known == name) {
            return Some(members.to_string());
        }
        // Without a prefix, Java knows only the general categories, whose names have one or two letters.
        let members = format!(r"\p{{{name}}}");
        let is_known = regex_automata::util::syntax::parse(&members).is_ok();
        (is_known && (bare.is_some() || name.len() <= 2 || name.contains('='))).then_some(members)
    }
}
