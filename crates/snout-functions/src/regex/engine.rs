//! Runs a pattern that is in Rust's syntax, in a way that a run's cancellation can end.

use std::sync::Arc;

use fancy_regex::{CompileError, Error, ParseError};
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::util::syntax;
use regex_automata::{Input, meta};
use smallvec::{SmallVec, smallvec};

use super::cancellation::{self, backtrack, on_other_thread};
use crate::Failure;

/// The steps back that one search may take, which is a few seconds' work.
const BACKTRACK_LIMIT: usize = 100_000_000;

/// The bytes of an automaton, which holds a copy of what is repeated for each time that a count asks for.
const SIZE_LIMIT: usize = 128 << 20;

/// The translations allow 200 groups around 200 classes, which the engine counts in smaller steps.
const NEST_LIMIT: u32 = 2048;

/// An automaton's size times a text's length bounds the work of a search. Up to here it takes under 100 ms.
const QUICK_SEARCH: usize = 1 << 29;

/// The start and the end of each group.
pub(super) type Slots = SmallVec<[Option<NonMaxUsize>; 8]>;

#[derive(Clone, Debug)]
pub(super) struct Engine {
    /// As the user wrote it, for messages.
    pattern: Arc<str>,
    matcher: Matcher,
}

#[derive(Clone, Debug)]
enum Matcher {
    Automaton {
        regex: Arc<meta::Regex>,
        /// A longer text is searched on another thread.
        longest_quick_text: usize,
    },
    /// For look-around, back references and possessive repetition.
    Backtracking(Arc<fancy_regex::Regex>),
}

impl Engine {
    pub(super) fn new(pattern: &str, translated: String, backtracks: bool) -> Result<Engine, Failure> {
        // Only counts, or a very long pattern, can make an automaton that takes long to build.
        let may_be_large = pattern.contains('{') || pattern.len() > 1000;
        let compile = move || if backtracks { backtracking(&translated) } else { automaton(&translated) };
        match if may_be_large { on_other_thread(compile)? } else { compile() } {
            Ok(matcher) => Ok(Engine { pattern: pattern.into(), matcher }),
            Err(reason) => Err(unsupported(pattern, &reason)),
        }
    }

    pub(super) fn is_match(&self, text: &str) -> Result<bool, Failure> {
        cancellation::check()?;
        match &self.matcher {
            Matcher::Automaton { regex, .. } if self.is_slow_on(text) => {
                let (regex, text) = (regex.clone(), text.to_owned());
                on_other_thread(move || regex.is_match(&text))
            }
            Matcher::Automaton { regex, .. } => Ok(regex.is_match(text)),
            Matcher::Backtracking(regex) => {
                backtrack(text, |text| regex.is_match(text))?.map_err(|error| self.gave_up(&error))
            }
        }
    }

    /// The first match, with its first `groups` groups.
    pub(super) fn first_match(&self, text: &str, groups: usize) -> Result<Option<Slots>, Failure> {
        if !self.is_slow_on(text) {
            return self.search(text, 0, groups);
        }
        let (engine, text) = (self.clone(), text.to_owned());
        on_other_thread(move || engine.search(&text, 0, groups))?
    }

    /// Each match in turn, with its first `groups` groups. As in Java, an empty match may follow another match.
    pub(super) fn matches<'a>(&'a self, text: &'a str, groups: usize) -> Matches<'a> {
        Matches { engine: self, text, groups, start: Some(0), found_ahead: Vec::new().into_iter(), shared_text: None }
    }

    fn is_slow_on(&self, text: &str) -> bool {
        matches!(self.matcher, Matcher::Automaton { longest_quick_text, .. } if text.len() > longest_quick_text)
    }

    fn search(&self, text: &str, start: usize, groups: usize) -> Result<Option<Slots>, Failure> {
        cancellation::check()?;
        let mut slots: Slots = smallvec![None; 2 * (groups + 1)];
        let is_found = match &self.matcher {
            Matcher::Automaton { regex, .. } => {
                regex.search_slots(&Input::new(text).range(start..), &mut slots).is_some()
            }
            Matcher::Backtracking(regex) => {
                let searched = backtrack(text, |text| {
                    let Some(captures) = regex.captures_from_pos(text, start)? else { return Ok(false) };
                    for (index, slot) in slots.chunks_exact_mut(2).enumerate() {
                        if let Some(group) = captures.get(index) {
                            slot[0] = NonMaxUsize::new(group.start());
                            slot[1] = NonMaxUsize::new(group.end());
                        }
                    }
                    Ok(true)
                });
                searched?.map_err(|error| self.gave_up(&error))?
            }
        };
        Ok(is_found.then_some(slots))
    }

    fn gave_up(&self, error: &Error) -> Failure {
        Failure(format!("the regular expression `{}` is too costly to match: {error}", self.pattern))
    }
}

pub(super) struct Matches<'a> {
    engine: &'a Engine,
    text: &'a str,
    groups: usize,
    /// Where the next search starts. `None` after the last one.
    start: Option<usize>,
    /// In a long text another thread finds several matches at a time, in its own copy of the text.
    found_ahead: std::vec::IntoIter<Slots>,
    shared_text: Option<Arc<str>>,
}

impl Matches<'_> {
    /// Enough that starting a thread costs little beside finding them.
    const AHEAD: usize = 1024;

    fn search(&mut self) -> Result<Option<Slots>, Failure> {
        let Some(start) = self.start.take() else { return Ok(None) };
        let Some(slots) = self.engine.search(self.text, start, self.groups)? else { return Ok(None) };
        let end = slots[1].map_or(self.text.len(), |end| end.get());
        self.start = if slots[0] == slots[1] {
            self.text[end..].chars().next().map(|skipped| end + skipped.len_utf8())
        } else {
            Some(end)
        };
        Ok(Some(slots))
    }

    fn search_ahead(&mut self) -> Result<Option<Slots>, Failure> {
        if self.found_ahead.len() == 0 && self.start.is_some() {
            let text = self.shared_text.get_or_insert_with(|| self.text.into()).clone();
            let (engine, groups, start) = (self.engine.clone(), self.groups, self.start.take());
            let (found, next_start) = on_other_thread(move || {
                let mut matches = Matches { start, ..engine.matches(&text, groups) };
                let mut found = Vec::new();
                while found.len() < Matches::AHEAD
                    && let Some(slots) = matches.search()?
                {
                    found.push(slots);
                }
                Ok::<_, Failure>((found, matches.start))
            })??;
            cancellation::check()?;
            (self.found_ahead, self.start) = (found.into_iter(), next_start);
        }
        Ok(self.found_ahead.next())
    }
}

impl Iterator for Matches<'_> {
    type Item = Result<Slots, Failure>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.engine.is_slow_on(self.text) { self.search_ahead().transpose() } else { self.search().transpose() }
    }
}

pub(super) fn unsupported(pattern: &str, reason: &str) -> Failure {
    Failure(format!("snout cannot run the regular expression `{pattern}`: {reason}"))
}

fn automaton(translated: &str) -> Result<Matcher, String> {
    let built = meta::Builder::new()
        .syntax(syntax::Config::new().nest_limit(NEST_LIMIT))
        .configure(meta::Config::new().nfa_size_limit(Some(SIZE_LIMIT)))
        .build(translated);
    let regex = built.map_err(|error| why_not_automaton(&error))?;
    let longest_quick_text = QUICK_SEARCH / regex.memory_usage().max(1);
    Ok(Matcher::Automaton { regex: regex.into(), longest_quick_text })
}

fn backtracking(translated: &str) -> Result<Matcher, String> {
    let mut builder = fancy_regex::RegexBuilder::new(translated);
    match builder.backtrack_limit(BACKTRACK_LIMIT).delegate_size_limit(SIZE_LIMIT).build() {
        Ok(regex) => Ok(Matcher::Backtracking(regex.into())),
        Err(error) => Err(why_not_backtracking(&error)),
    }
}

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
