//! Java's regular expressions, translated for Rust's engines.

mod class;
mod translate;

use std::ops::Range;
use std::sync::OnceLock;

use fancy_regex::{CompileError, Error, ParseError};
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::util::syntax;
use regex_automata::{Input, meta};
use smallvec::{SmallVec, smallvec};

use self::translate::{Lines, Translation, translate};
use crate::Failure;

/// A compiled `java.util.regex.Pattern`. It is fastest when each thread has its own.
#[derive(Clone, Debug)]
pub struct JavaRegex {
    pattern: String,
    translation: Translation,
    /// Compiled on first use, for a search or a whole match, on text of one line or of many.
    engines: [[OnceLock<Result<Engine, Failure>>; 2]; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Anywhere,
    Whole,
}

#[derive(Clone, Debug)]
enum Engine {
    Automaton(meta::Regex),
    /// For look-around, back references and possessive repetition.
    Backtracking(fancy_regex::Regex),
}

/// One match. Group 0 is all of it.
#[derive(Clone, Debug)]
pub struct Groups<'t> {
    text: &'t str,
    slots: SmallVec<[Option<NonMaxUsize>; 8]>,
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
        match self.engine(Extent::Whole, self.lines(text))? {
            Engine::Automaton(regex) => Ok(regex.is_match(text)),
            Engine::Backtracking(regex) => regex.is_match(text).map_err(|error| self.gave_up(&error)),
        }
    }

    /// The first match anywhere in the text.
    pub fn find_groups<'t>(&self, text: &'t str) -> Result<Option<Groups<'t>>, Failure> {
        self.search(self.engine(Extent::Anywhere, self.lines(text))?, text, 0, self.group_count())
    }

    /// The groups, if the whole text matches.
    pub fn whole_groups<'t>(&self, text: &'t str) -> Result<Option<Groups<'t>>, Failure> {
        self.search(self.engine(Extent::Whole, self.lines(text))?, text, 0, self.group_count())
    }

    /// Each match in turn, with its first `groups` groups. As in Java, an empty match may follow another match.
    pub(crate) fn find_all<'t>(
        &self,
        text: &'t str,
        groups: usize,
    ) -> impl Iterator<Item = Result<Groups<'t>, Failure>> {
        let engine = self.engine(Extent::Anywhere, self.lines(text));
        let mut next = Some(0);
        std::iter::from_fn(move || {
            let start = next.take()?;
            let found = engine.clone().and_then(|engine| self.search(engine, text, start, groups)).transpose()?;
            if let Ok(span) = found.as_ref().map(Groups::span) {
                let step = if span.is_empty() { text[span.end..].chars().next().map(char::len_utf8) } else { Some(0) };
                next = step.map(|step| span.end + step);
            }
            Some(found)
        })
    }

    /// Java's `String.split`. A positive limit caps the number of parts, and 0 drops empty parts at the end.
    pub(crate) fn split<'t>(&self, text: &'t str, limit: i32) -> Result<SmallVec<[&'t str; 16]>, Failure> {
        let mut parts = SmallVec::<[&str; 16]>::new();
        let mut rest = 0;
        // Takes a delimiter's place, and says whether to look for another.
        let mut cut = |delimiter: Range<usize>| {
            let has_room = limit <= 0 || parts.len() + 1 < limit as usize;
            if has_room && delimiter.end > 0 {
                parts.push(&text[rest..delimiter.start]);
                rest = delimiter.end;
            }
            has_room
        };
        if let Some(byte) = self.translation.single_byte() {
            memchr::memchr_iter(byte, text.as_bytes()).all(|at| cut(at..at + 1));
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

    /// Java's `replaceAll`, appending to `output`. It gives false where Java throws on a malformed replacement.
    pub(crate) fn replace_all(&self, text: &str, replacement: &str, output: &mut String) -> Result<bool, Failure> {
        let is_plain = !replacement.contains(['$', '\\']);
        let mut rest = 0;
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
        match text.strip_prefix('{') {
            Some(named) => {
                named.split_once('}').and_then(|(name, rest)| Some((self.translation.group_named(name)?, rest)))
            }
            None => translate::group_number(text, self.group_count()).filter(|(group, _)| *group <= self.group_count()),
        }
    }

    fn lines(&self, text: &str) -> Lines {
        // The last three end the UTF-8 of the other line terminators.
        let may_break = |byte| matches!(byte, b'\n' | b'\r' | 0x85 | 0xA8 | 0xA9);
        let is_special = self.translation.sees_lines && (text.is_empty() || text.bytes().any(may_break));
        if is_special { Lines::Any } else { Lines::One }
    }

    fn engine(&self, extent: Extent, lines: Lines) -> Result<&Engine, Failure> {
        let compile = || {
            let Translation { text, backtracks, .. } = translate(&self.pattern, lines)?;
            let text = if extent == Extent::Whole { format!(r"\A(?:{text})\z") } else { text };
            if backtracks {
                let regex = &mut fancy_regex::RegexBuilder::new(&text);
                let regex = regex.backtrack_limit(BACKTRACK_LIMIT).delegate_size_limit(SIZE_LIMIT).build();
                return regex.map(Engine::Backtracking).map_err(|error| why_not_backtracking(&error));
            }
            // The translation has bounded the nesting, which the engine counts in smaller steps.
            let regex = meta::Builder::new()
                .syntax(syntax::Config::new().nest_limit(u32::MAX))
                .configure(meta::Config::new().nfa_size_limit(Some(SIZE_LIMIT)))
                .build(&text);
            regex.map(Engine::Automaton).map_err(|error| why_not_automaton(&error))
        };
        let unsupported =
            |reason| Failure(format!("snout cannot run the regular expression `{}`: {reason}", self.pattern));
        let engine = self.engines[extent as usize][lines as usize].get_or_init(|| compile().map_err(unsupported));
        engine.as_ref().map_err(Failure::clone)
    }

    fn search<'t>(
        &self,
        engine: &Engine,
        text: &'t str,
        start: usize,
        groups: usize,
    ) -> Result<Option<Groups<'t>>, Failure> {
        let mut slots: SmallVec<_> = smallvec![None; 2 * (groups + 1)];
        let is_found = match engine {
            Engine::Automaton(regex) => regex.search_slots(&Input::new(text).range(start..), &mut slots).is_some(),
            Engine::Backtracking(regex) => {
                let captures = regex.captures_from_pos(text, start).map_err(|error| self.gave_up(&error))?;
                for (slot, group) in slots.chunks_exact_mut(2).zip(captures.iter().flat_map(|found| found.iter())) {
                    slot[0] = group.and_then(|group| NonMaxUsize::new(group.start()));
                    slot[1] = group.and_then(|group| NonMaxUsize::new(group.end()));
                }
                captures.is_some()
            }
        };
        Ok(is_found.then_some(Groups { text, slots }))
    }

    fn gave_up(&self, error: &Error) -> Failure {
        Failure(format!("the regular expression `{}` is too costly to match: {error}", self.pattern))
    }
}

/// The steps back that one search may take, which is a few seconds' work.
const BACKTRACK_LIMIT: usize = 100_000_000;

/// The bytes of an automaton, which holds a copy of what is repeated for each time that a count asks for.
const SIZE_LIMIT: usize = 128 << 20;

fn why_not_automaton(error: &meta::BuildError) -> String {
    match (error.size_limit(), error.syntax_error()) {
        (Some(bytes), _) => format!("with its counts written out, it is past the limit of {} MiB", bytes >> 20),
        (_, Some(cause)) => cause.to_string(),
        _ => error.to_string(),
    }
}

fn why_not_backtracking(error: &Error) -> String {
    match error {
        Error::ParseError(_, ParseError::RecursionExceeded) => {
            "its nesting is past the limit of 30 groups, which holds where a search must step back".into()
        }
        Error::CompileError(cause) if let CompileError::InnerError(inner) = &**cause => why_not_automaton(inner),
        _ => error.to_string(),
    }
}

fn malformed(pattern: &str, reason: &str) -> Failure {
    Failure(format!("the regular expression `{pattern}` is malformed: {reason}"))
}
