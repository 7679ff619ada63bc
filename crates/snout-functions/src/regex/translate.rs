//! Rewrites a pattern from Java's dialect into one that both of Rust's engines read, with every flag spelt out.

use std::fmt::Write;

use regex_automata::util::syntax;

use super::class::{self, Escape};

/// What the text to be searched is like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lines {
    /// It is not empty and has no line terminator, so `^` and `$` need no look-around.
    One,
    Any,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Translation {
    pub(super) text: String,
    pub(super) groups: usize,
    pub(super) backtracks: bool,
    /// Whether the translation depends on [`Lines`].
    pub(super) sees_lines: bool,
    names: Vec<(String, usize)>,
}

impl Translation {
    pub(super) fn group_named(&self, name: &str) -> Option<usize> {
        self.names.iter().find(|(candidate, _)| candidate == name).map(|(_, group)| *group)
    }

    /// The one ASCII character that the pattern stands for, if it is as simple as that.
    pub(super) fn single_byte(&self) -> Option<u8> {
        u8::from_str_radix(self.text.strip_prefix(r"\x{")?.strip_suffix('}')?, 16).ok().filter(u8::is_ascii)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    pub(super) ignore_case: bool,
    pub(super) unicode_case: bool,
    pub(super) unicode_classes: bool,
    dot_matches_all: bool,
    multiline: bool,
    unix_lines: bool,
    comments: bool,
}

pub(super) struct Translator<'a> {
    pub(super) rest: &'a str,
    pub(super) flags: Flags,
    /// Whether a `\Q` is open.
    pub(super) quoting: bool,
    lines: Lines,
    output: Translation,
    /// For each open group, the flags to restore at its end, the text that closes it, and where it starts in
    /// the output.
    open_groups: Vec<(Flags, &'static str, usize)>,
}

pub(super) const MAX_NESTING: usize = 200;

pub(super) fn translate(pattern: &str, lines: Lines) -> Result<Translation, String> {
    let (flags, output) = Default::default();
    let mut translator = Translator { rest: pattern, flags, quoting: false, lines, output, open_groups: Vec::new() };
    let mut can_repeat = false;
    while let Some((character, quoted)) = translator.next() {
        can_repeat =
            if quoted { translator.literal(character.into()) } else { translator.item(character, can_repeat)? };
    }
    if translator.open_groups.is_empty() { Ok(translator.output) } else { Err("a `(` is never closed".into()) }
}

/// Reads a group's number, taking further digits only while they name a group.
pub(super) fn group_number(text: &str, groups: usize) -> Option<(usize, &str)> {
    let (mut number, mut rest) = (first_digit(text)?, &text[1..]);
    while let Some(digit) = first_digit(rest)
        && number * 10 + digit <= groups
    {
        (number, rest) = (number * 10 + digit, &rest[1..]);
    }
    Some((number, rest))
}

fn first_digit(text: &str) -> Option<usize> {
    Some(text.chars().next()?.to_digit(10)? as usize)
}

/// One of the numbers in a count such as `{2,5}`.
fn count(text: &str) -> Option<i32> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) { text.parse().ok() } else { None }
}

impl Translator<'_> {
    /// The next character that counts, and whether it stands between `\Q` and `\E`.
    pub(super) fn next(&mut self) -> Option<(char, bool)> {
        loop {
            if self.eat(if self.quoting { r"\E" } else { r"\Q" }) {
                self.quoting = !self.quoting;
                continue;
            }
            let skips = self.flags.comments && !self.quoting;
            match self.raw()? {
                '#' if skips => self.rest = self.rest.split_once(['\n', '\r']).map_or("", |(_, rest)| rest),
                ' ' | '\t'..='\r' if skips => {}
                character => return Some((character, self.quoting)),
            }
        }
    }

    pub(super) fn raw(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    pub(super) fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else { return false };
        self.rest = rest;
        true
    }

    /// Takes the first of these texts that comes next.
    fn eat_any(&mut self, prefixes: &[&'static str]) -> Option<&'static str> {
        prefixes.iter().copied().find(|prefix| self.eat(prefix))
    }

    pub(super) fn until(&mut self, end: char) -> Result<String, String> {
        let Some((text, rest)) = self.rest.split_once(end) else { return Err(format!("a `{end}` is missing")) };
        self.rest = rest;
        Ok(text.to_owned())
    }

    /// Writes something that can be repeated. Like the other methods that write an item, it returns whether a
    /// quantifier may follow.
    fn atom(&mut self, text: &str) -> bool {
        self.output.text.push_str(text);
        true
    }

    /// Translates one item, and says whether a quantifier may follow it.
    fn item(&mut self, character: char, can_repeat: bool) -> Result<bool, String> {
        Ok(match character {
            '*' | '+' | '?' if !can_repeat => return Err(format!("there is nothing for `{character}` to repeat")),
            '*' | '+' | '?' => self.quantifier(&character.to_string(), true),
            '{' => {
                let bounds = self.bounds().ok_or("a `{` must start a count such as `{2}` or `{2,5}`")?;
                self.quantifier(&bounds, can_repeat)
            }
            '|' => {
                self.output.text.push('|');
                false
            }
            '(' => {
                self.open_group()?;
                false
            }
            ')' => {
                let (closer, start);
                (self.flags, closer, start) = self.open_groups.pop().ok_or("a `)` closes nothing")?;
                self.atom(closer);
                self.keep_empty_round(start);
                true
            }
            '[' => {
                let class = self.class(0)?;
                self.case_folded(&class)
            }
            '.' if self.flags.dot_matches_all => self.atom("(?s:.)"),
            '.' => self.atom(&format!("[^{}]", self.terminators())),
            '^' if self.flags.multiline => {
                let start = format!(r"(?:\A|(?<=[{}])){}(?!\z)", self.terminators(), self.not_inside_crlf());
                self.line_anchor(r"\A", &start)
            }
            '^' => self.atom(r"\A"),
            '$' if self.flags.multiline => {
                self.line_anchor(r"\z", &format!(r"(?=[{}]|\z){}", self.terminators(), self.not_inside_crlf()))
            }
            '$' => self.end_of_last_line(),
            '\\' => self.escaped_item()?,
            _ => self.literal(character.into()),
        })
    }

    fn bounds(&mut self) -> Option<String> {
        let bounds = self.until('}').ok()?;
        let is_valid = match bounds.split_once(',') {
            None => count(&bounds).is_some(),
            Some((least, "")) => count(least).is_some(),
            Some((least, most)) => count(least)? <= count(most)?,
        };
        if is_valid { Some(format!("{{{bounds}}}")) } else { None }
    }

    /// Java applies a count that follows nothing to the empty string, so such a one is dropped.
    fn quantifier(&mut self, quantifier: &str, applies: bool) -> bool {
        let manner = self.eat_any(&["?", "+"]).unwrap_or_default();
        if applies {
            // The backtracking engine will not repeat a group that is empty or holds only a look-around.
            if self.output.text.ends_with(')') {
                self.output.text.insert_str(self.output.text.len() - 1, "x{0}");
            }
            self.output.backtracks |= manner == "+";
            self.output.text.extend([quantifier, manner]);
        }
        false
    }

    fn literal(&mut self, code: u32) -> bool {
        match char::from_u32(code) {
            Some(letter) if self.flags.ignore_case && letter.is_alphabetic() => {
                self.case_folded(&format!("[{}]", self.range(code, code)))
            }
            Some(_) => write!(self.output.text, r"\x{{{code:X}}}").is_ok(),
            None => self.atom(class::NOTHING),
        }
    }

    fn case_folded(&mut self, class: &str) -> bool {
        if self.flags.ignore_case && self.flags.unicode_case {
            self.atom(&format!("(?i:{class})"))
        } else {
            self.atom(class)
        }
    }

    fn terminators(&self) -> &'static str {
        if self.flags.unix_lines { r"\n" } else { r"\n\r\x{85}\x{2028}\x{2029}" }
    }

    fn not_inside_crlf(&self) -> &'static str {
        if self.flags.unix_lines { "" } else { r"(?!(?<=\r)\n)" }
    }

    fn end_of_last_line(&mut self) -> bool {
        let crlf = if self.flags.unix_lines { "" } else { r"\r\n|" };
        self.line_anchor(r"\z", &format!(r"(?=(?:{crlf}[{}])?\z){}", self.terminators(), self.not_inside_crlf()))
    }

    fn line_anchor(&mut self, on_one_line: &str, exact: &str) -> bool {
        self.output.sees_lines = true;
        self.output.backtracks |= self.lines == Lines::Any;
        self.atom(&format!("(?:{})", if self.lines == Lines::One { on_one_line } else { exact }))
    }

    fn open_group(&mut self) -> Result<(), String> {
        if self.open_groups.len() == MAX_NESTING {
            return Err(format!("its groups are nested more than {MAX_NESTING} deep"));
        }
        let (outer_flags, mut closer, start) = (self.flags, ")", self.output.text.len());
        if let Some(kind) = self.eat_any(&["?=", "?!", "?<=", "?<!", "?>"]) {
            self.output.backtracks = true;
            self.output.text.extend(["(?:(", kind]);
            closer = "))";
        } else if self.eat("?<") {
            let name = self.until('>')?;
            let is_valid = name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
            if !is_valid || self.output.group_named(&name).is_some() {
                return Err(format!("`{name}` cannot name a group: a name is letters and digits, and is used once"));
            }
            self.open_capture();
            self.output.names.push((name, self.output.groups));
        } else if !self.eat("?") {
            self.open_capture();
        } else if self.read_flags()? == ':' {
            self.atom("(?:");
        } else {
            return Ok(());
        }
        self.open_groups.push((outer_flags, closer, start));
        Ok(())
    }

    /// Java ends the loop of `(a*)+` with a round that matches nothing, and the group captures that round. Only the
    /// backtracking engine does the same, and it takes a group only if that holds a look-around.
    /// See the conformance case matches/repeated-group-that-can-be-empty.
    fn keep_empty_round(&mut self, group_start: usize) {
        if !self.rest.starts_with(['*', '+', '{']) {
            return;
        }
        let Ok(group) = syntax::parse(&self.output.text[group_start..]) else { return };
        let properties = group.properties();
        if properties.minimum_len() == Some(0) && properties.explicit_captures_len() > 0 {
            self.output.backtracks = true;
            self.output.text.insert_str(self.output.text.len() - 1, "(?=x{0})");
        }
    }

    fn open_capture(&mut self) {
        self.output.groups += 1;
        self.atom("(");
    }

    /// Reads inline flags, and gives the `:` or `)` after them.
    fn read_flags(&mut self) -> Result<char, String> {
        let mut on = true;
        loop {
            match self.raw() {
                Some(end @ (':' | ')')) => return Ok(end),
                Some('-') if on => on = false,
                Some('i') => self.flags.ignore_case = on,
                Some('u') => self.flags.unicode_case = on,
                Some('U') => (self.flags.unicode_classes, self.flags.unicode_case) = (on, on),
                Some('s') => self.flags.dot_matches_all = on,
                Some('m') => self.flags.multiline = on,
                Some('d') => self.flags.unix_lines = on,
                Some('x') => self.flags.comments = on,
                _ => return Err("a `(?` starts no kind of group that Java knows".into()),
            }
        }
    }

    /// Translates what follows a backslash outside a character class.
    fn escaped_item(&mut self) -> Result<bool, String> {
        if !self.rest.starts_with('0')
            && let Some((group, rest)) = group_number(self.rest, self.output.groups)
        {
            self.rest = rest;
            return Ok(self.back_reference(group));
        }
        if self.eat("k<") {
            let name = self.until('>')?;
            let Some(group) = self.output.group_named(&name) else { return Err(format!("no group is named `{name}`")) };
            return Ok(self.back_reference(group));
        }
        if let Some(anchor) = self.eat_any(&["A", "z", "b", "B", "G"]) {
            self.output.backtracks |= anchor == "G";
            return Ok(self.atom(&format!(r"(?:\{anchor})")));
        }
        if self.eat("Z") {
            return Ok(self.end_of_last_line());
        }
        if self.eat("R") {
            return Ok(self.atom(r"(?:\r\n|[\n-\r\x{85}\x{2028}\x{2029}])"));
        }
        Ok(match self.escape()? {
            Escape::Character(code) => self.literal(code),
            Escape::Class(class) => self.atom(&class),
        })
    }

    fn back_reference(&mut self, group: usize) -> bool {
        if group > self.output.groups {
            return self.atom(class::NOTHING);
        }
        self.output.backtracks = true;
        self.atom(&format!(r"(?{}:\{group})", if self.flags.ignore_case { "i" } else { "" }))
    }
}
