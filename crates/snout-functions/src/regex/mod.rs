//! Java's regular expressions, and those of MATCHES, translated for Rust's engines.

mod brics;
mod cancellation;
mod class;
mod engine;
mod matches;
mod translate;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use smallvec::SmallVec;

pub use self::brics::Misreading;
pub use self::cancellation::CancelScope;
use self::engine::{Engine, Slots, unsupported};
pub use self::matches::{MatchesPattern, keeps_pattern_constant, misreadings};
use self::translate::{Lines, Translation, translate};
use crate::Failure;

/// A compiled `java.util.regex.Pattern`. It is fastest when each thread has its own.
#[derive(Clone, Debug)]
pub struct JavaRegex {
    pattern: String,
    translation: Translation,
    /// Compiled on first use, for a search or a whole match, on text of one line or of many.
    engines: [[OnceLock<Engine>; 2]; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Anywhere,
    Whole,
}

/// One match. Group 0 is all of it.
#[derive(Clone, Debug)]
pub struct Groups<'t> {
    text: &'t str,
    slots: Slots,
}

impl<'t> Groups<'t> {
    /// `None` for a group that took no part in the match, or does not exist.
    pub fn get(&self, index: usize) -> Option<&'t str> {
        self.text.get(self.range(index)?)
    }

    /// The groups from 1 on.
    pub fn captures(&self) -> impl Iterator<Item = Option<&'t str>> {
        (1..self.slots.len() / 2).map(|index| self.get(index))
    }

    fn range(&self, index: usize) -> Option<Range<usize>> {
        let &[start, end] = self.slots.chunks_exact(2).nth(index)? else { return None };
        Some(start?.get()..end?.get())
    }

    fn span(&self) -> Range<usize> {
        self.range(0).unwrap_or_default()
    }
}

impl JavaRegex {
    /// Fails where Java would, with a message that quotes the pattern.
    pub fn new(pattern: &str) -> Result<JavaRegex, Failure> {
        let translation = translate(pattern, Lines::One).map_err(|reason| malformed(pattern, &reason))?;
        Ok(JavaRegex { pattern: pattern.to_owned(), translation, engines: Default::default() })
    }

    /// The number of groups, not counting the whole match.
    pub fn group_count(&self) -> usize {
        self.translation.groups
    }

    /// The pattern as it is run on a single line.
    pub fn in_rust_syntax(&self) -> &str {
        &self.translation.text
    }

    pub fn matches_whole(&self, text: &str) -> Result<bool, Failure> {
        self.engine(Extent::Whole, text)?.is_match(text)
    }

    /// The first match anywhere in the text.
    pub fn find_groups<'t>(&self, text: &'t str) -> Result<Option<Groups<'t>>, Failure> {
        self.first_match(Extent::Anywhere, text)
    }

    /// The groups, if the whole text matches.
    pub fn whole_groups<'t>(&self, text: &'t str) -> Result<Option<Groups<'t>>, Failure> {
        self.first_match(Extent::Whole, text)
    }

    /// Each match in turn, with its first `groups` groups.
    pub(crate) fn find_all<'t>(
        &'t self,
        text: &'t str,
        groups: usize,
    ) -> impl Iterator<Item = Result<Groups<'t>, Failure>> {
        let (matches, failure) = match self.engine(Extent::Anywhere, text) {
            Ok(engine) => (Some(engine.matches(text, groups)), None),
            Err(failure) => (None, Some(Err(failure))),
        };
        matches.into_iter().flatten().chain(failure).map(move |slots| Ok(Groups { text, slots: slots? }))
    }

    /// Java's `String.split`. A positive limit caps the number of parts, and 0 drops empty parts at the end.
    pub(crate) fn split<'t>(&self, text: &'t str, limit: i32) -> Result<SmallVec<[&'t str; 16]>, Failure> {
        let mut parts = SmallVec::<[&str; 16]>::new();
        let mut rest = 0;
        // Takes a delimiter's range, and says whether to look for another.
        let mut cut = |delimiter: Range<usize>| {
            let has_room = limit <= 0 || parts.len() + 1 < limit as usize;
            if has_room && delimiter.end > 0 {
                parts.push(&text[rest..delimiter.start]);
                rest = delimiter.end;
            }
            has_room
        };
        if let Some(byte) = self.translation.single_byte() {
            for at in memchr::memchr_iter(byte, text.as_bytes()) {
                if !cut(at..at + 1) {
                    break;
                }
            }
        } else {
            for found in self.find_all(text, 0) {
                if !cut(found?.span()) {
                    break;
                }
            }
        }
        parts.push(&text[rest..]);
        while limit == 0 && rest > 0 && parts.last().is_some_and(|part| part.is_empty()) {
            parts.pop();
        }
        Ok(parts)
    }

    /// After an empty match Java moves on by one UTF-16 unit, so the next one can fall between the halves of an emoji.
    /// This gives the text with `??`, which is how Pig writes two halves that have been parted, for each character that
    /// one of the first `most_cuts` matches would cut. See the conformance case matches/empty-match-inside-an-emoji.
    pub(crate) fn with_pairs_cut<'t>(&self, text: &'t str, most_cuts: usize) -> Result<Cow<'t, str>, Failure> {
        if !has_surrogate_pairs(text) {
            return Ok(text.into());
        }
        // Private-use characters stand in for the halves, since like them they are in none of the usual classes.
        const HALF: char = '\u{f8ff}';
        let (mut halved, mut pairs) = (String::new(), Vec::new());
        for (start, character) in text.char_indices() {
            if character.len_utf16() == 2 {
                pairs.push((start, halved.len()));
                halved.extend([HALF, HALF]);
            } else {
                halved.push(character);
            }
        }
        let mut empty_matches = Vec::new();
        for found in self.find_all(&halved, 0).take(most_cuts.saturating_add(1)) {
            let span = found?.span();
            if span.is_empty() {
                empty_matches.push(span.start);
            }
        }
        let (mut cut, mut rest) = (String::new(), 0);
        for (start, halved_start) in pairs {
            if empty_matches.binary_search(&(halved_start + HALF.len_utf8())).is_ok() {
                cut.extend([&text[rest..start], "??"]);
                rest = start + char::MAX.len_utf8();
            }
        }
        Ok(if rest == 0 { text.into() } else { (cut + &text[rest..]).into() })
    }

    /// Java's `replaceAll`, appending to `output`. It gives false where Java throws on a malformed replacement.
    pub(crate) fn replace_all(&self, text: &str, replacement: &str, output: &mut String) -> Result<bool, Failure> {
        // Where nothing comes between two halves, they stay one character.
        let text = &*if replacement.is_empty() { text.into() } else { self.with_pairs_cut(text, usize::MAX)? };
        let is_plain = !replacement.contains(['$', '\\']);
        let mut rest = 0;
        if let (Some(byte), true) = (self.translation.single_byte(), is_plain) {
            for at in memchr::memchr_iter(byte, text.as_bytes()) {
                output.extend([&text[rest..at], replacement]);
                rest = at + 1;
            }
            output.push_str(&text[rest..]);
            return Ok(true);
        }
        for found in self.find_all(text, if is_plain { 0 } else { self.group_count() }) {
            let found = found?;
            output.push_str(&text[rest..found.span().start]);
            rest = found.span().end;
            if is_plain {
                output.push_str(replacement);
            } else if self.expand(replacement, &found, output).is_none() {
                return Ok(false);
            }
        }
        output.push_str(&text[rest..]);
        Ok(true)
    }

    fn expand(&self, replacement: &str, found: &Groups<'_>, output: &mut String) -> Option<()> {
        let mut characters = replacement.chars();
        while let Some(character) = characters.next() {
            match character {
                '\\' => output.push(characters.next()?),
                '$' => {
                    let (group, rest) = self.group_reference(characters.as_str())?;
                    output.push_str(found.get(group).unwrap_or_default());
                    characters = rest.chars();
                }
                _ => output.push(character),
            }
        }
        Some(())
    }

    /// Reads what follows a `$` in a replacement.
    fn group_reference<'r>(&self, text: &'r str) -> Option<(usize, &'r str)> {
        if let Some(named) = text.strip_prefix('{') {
            let (name, rest) = named.split_once('}')?;
            return Some((self.translation.group_named(name)?, rest));
        }
        let (group, rest) = translate::group_number(text, self.group_count())?;
        (group <= self.group_count()).then_some((group, rest))
    }

    fn lines(&self, text: &str) -> Lines {
        // The last three end the UTF-8 of the other line terminators.
        let may_break = |byte| matches!(byte, b'\n' | b'\r' | 0x85 | 0xA8 | 0xA9);
        let is_special = self.translation.sees_lines && (text.is_empty() || text.bytes().any(may_break));
        if is_special { Lines::Any } else { Lines::One }
    }

    fn engine(&self, extent: Extent, text: &str) -> Result<&Engine, Failure> {
        let lines = self.lines(text);
        let slot = &self.engines[extent as usize][lines as usize];
        if let Some(engine) = slot.get() {
            return Ok(engine);
        }
        let Translation { text, backtracks, .. } =
            translate(&self.pattern, lines).map_err(|reason| unsupported(&self.pattern, &reason))?;
        let text = if extent == Extent::Whole { format!(r"\A(?:{text})\z") } else { text };
        let engine = Engine::new(&self.pattern, text, backtracks)?;
        Ok(slot.get_or_init(|| engine))
    }

    fn first_match<'t>(&self, extent: Extent, text: &'t str) -> Result<Option<Groups<'t>>, Failure> {
        let slots = self.engine(extent, text)?.first_match(text, self.group_count())?;
        Ok(slots.map(|slots| Groups { text, slots }))
    }
}

fn has_surrogate_pairs(text: &str) -> bool {
    // Only a character outside the Basic Multilingual Plane has a byte this high.
    !text.is_ascii() && text.bytes().any(|byte| byte >= 0xF0)
}

fn malformed(pattern: &str, reason: &str) -> Failure {
    Failure(format!("the regular expression `{pattern}` is malformed: {reason}"))
}
