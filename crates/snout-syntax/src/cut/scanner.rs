//! Grunt's scanner, which looks for the end of a statement without parsing it, and is sometimes wrong.
//! It follows the lexical states of Pig's PigScriptParser.jj.

use text_size::TextRange;

use crate::scan::{self, Stops, byte, has, is_blank, range};
use crate::{Diagnostic, parse};

/// What Grunt looks for in plain text. `AS` and `GENERATE` are found by their first letters.
const STOPS: Stops = Stops::of(b";{}'\"`", &[b"--", b"/*", b"as", b"ge"]);
const SCHEMA_STOPS: Stops = Stops::of(b"(){},;", &[]);

#[derive(Clone, Copy, Default, PartialEq)]
enum Inside {
    #[default]
    Nothing,
    /// After an AS, where only brackets, commas and semicolons count, even in a comment.
    /// See the conformance case syntax-errors/unbalanced-parenthesis-in-a-schema-comment.
    Schema,
    /// A bag in a GENERATE, where only braces count, even in a string.
    /// See the conformance case syntax-more/brace-in-a-string-in-a-bag.
    Bag(usize),
    Quotes(u8),
}

#[derive(Default)]
pub(super) struct Scanner<'a> {
    text: &'a str,
    at: usize,
    inside: Inside,
    in_generate: bool,
    blocks: usize,
    /// The depths in a schema, which Grunt carries from one statement to the next.
    parentheses: isize,
    braces: isize,
    /// The last AS that began a schema.
    schema_start: usize,
    /// What to report unless Grunt, having missed the end of a statement, stops at the end of a later one.
    overrun: Option<Diagnostic<TextRange>>,
}

/// Whether Grunt, starting afresh, ends a statement where its text ends.
pub(crate) fn ends_for_grunt(statement: &str) -> bool {
    end_for_grunt(statement).is_some_and(|end| scan::trivia(statement, end) == statement.len())
}

/// Where Grunt ends the statement with which a text starts.
pub(super) fn end_for_grunt(text: &str) -> Option<usize> {
    let mut scanner = Scanner { at: 1, ..Scanner::new(text) };
    if scanner.scan(text) { Some(scanner.at) } else { None }
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Scanner { text, ..Scanner::default() }
    }

    /// Scans a statement, whose first word ends at `head`, and reports a disagreement about its end.
    pub(super) fn follow(&mut self, statement: TextRange, head: usize) -> Option<Diagnostic<TextRange>> {
        let end = usize::from(statement.end());
        if self.overrun.is_none() {
            self.at = head;
        }
        let was_miscounted = self.parentheses < 0;
        let stopped = self.scan(&self.text[..end]);
        if stopped && matches!(&self.text[scan::trivia(&self.text[..end], self.at)..end], "" | ";") {
            self.overrun = None;
            return None;
        }
        if self.overrun.is_some() {
            return if stopped { self.interrupt() } else { None };
        }
        // The parser explains a broken statement better.
        let text = &self.text[statement];
        let is_finished = text.ends_with(';') || (stopped || self.blocks > 0) && text.ends_with('}');
        if !is_finished || !parse::is_grammatical(text) {
            return self.interrupt();
        }
        if stopped {
            self.overrun = Some(self.cut_short(statement));
            return self.interrupt();
        }
        self.overrun = Some(self.never_ends(statement, was_miscounted));
        None
    }

    /// Starts afresh if a statement is still open, and reports it.
    pub(super) fn interrupt(&mut self) -> Option<Diagnostic<TextRange>> {
        let overrun = self.overrun.take();
        let is_clean = overrun.is_none() && self.inside == Inside::Nothing && !self.in_generate && self.blocks == 0;
        if !is_clean {
            *self = Scanner::new(self.text);
        }
        overrun
    }

    /// Moves to where Grunt ends the statement, and returns whether that is in the text.
    fn scan(&mut self, text: &str) -> bool {
        while self.at < text.len() {
            match self.inside {
                Inside::Nothing => {
                    if self.step(text) {
                        return true;
                    }
                }
                Inside::Schema => self.step_in_schema(text),
                Inside::Bag(depth) => {
                    self.at = scan::until(text, self.at, b"{}");
                    self.inside = match byte(text, self.at) {
                        b'{' => Inside::Bag(depth + 1),
                        b'}' if depth == 1 => Inside::Nothing,
                        b'}' => Inside::Bag(depth - 1),
                        _ => break,
                    };
                    self.at += 1;
                }
                Inside::Quotes(quote) => {
                    self.at = scan::until(text, self.at, &[quote, b'\\']);
                    let next = byte(text, self.at + 1);
                    if byte(text, self.at) == quote {
                        self.inside = Inside::Nothing;
                    } else if next == quote || (next == b'\\' && quote == b'\'') {
                        self.at += 1;
                    }
                    self.at += 1;
                }
            }
        }
        self.at = text.len();
        false
    }

    /// Skips the next thing that Grunt notices, and returns whether it ends the statement.
    fn step(&mut self, text: &str) -> bool {
        let at = STOPS.find(text, self.at);
        self.at = at + 1;
        let is_word = |word: &str| is_blank(byte(text, at - 1)) && has(text, at, word);
        match byte(text, at) {
            b'a' | b'A' if is_word("as") && is_blank(byte(text, at + 2)) => {
                (self.inside, self.schema_start) = (Inside::Schema, at);
            }
            b'g' | b'G' if is_word("generate") && byte(text, at + "generate".len()).is_ascii_whitespace() => {
                self.in_generate = true;
            }
            b';' => {
                self.in_generate = false;
                return self.blocks == 0;
            }
            b'\'' => self.inside = Inside::Quotes(b'\''),
            b'-' | b'/' => self.at = scan::comment(text, at).unwrap_or(self.at),
            b'{' if let Some(end) = scan::placeholder(text, at - 1) => self.at = end,
            b'{' if self.in_generate => self.inside = Inside::Bag(1),
            _ if self.in_generate => {}
            b'`' => self.inside = Inside::Quotes(b'`'),
            b'"' if self.blocks > 0 => self.inside = Inside::Quotes(b'"'),
            b'{' => self.blocks += 1,
            b'}' => {
                self.blocks = self.blocks.saturating_sub(1);
                return self.blocks == 0;
            }
            _ => {}
        }
        false
    }

    fn step_in_schema(&mut self, text: &str) {
        let at = SCHEMA_STOPS.find(text, self.at);
        self.at = at + 1;
        let was_outermost = (self.parentheses, self.braces) == (0, 0);
        match byte(text, at) {
            b'(' => {
                self.parentheses += 1;
                return;
            }
            // Only in a macro's body does Grunt see the braces of `${NAME}`.
            b'{' if self.blocks == 0
                && let Some(end) = scan::placeholder(text, at - 1) =>
            {
                self.at = end;
                return;
            }
            b'{' => {
                self.braces += 1;
                return;
            }
            b')' => self.parentheses -= 1,
            b'}' => self.braces -= 1,
            b',' | b';' if was_outermost => self.at = at,
            _ => return,
        }
        if (self.parentheses, self.braces) == (0, 0) || (was_outermost && byte(text, at) == b')') {
            self.inside = Inside::Nothing;
        }
    }

    fn cut_short(&self, statement: TextRange) -> Diagnostic<TextRange> {
        let at = range(self.at - 1, self.at);
        if &self.text[at] == ";" {
            let message = "Pig ends the statement at this `;`, because it does not see comments after AS";
            return Diagnostic::pig_bug(at, message);
        }
        let diagnostic = Diagnostic::syntax(at, "Grunt ends the statement at this `}`");
        let before = &self.text[TextRange::new(statement.start(), at.start())];
        let keyword =
            crate::tokenize(before).filter(|token| scan::is_any(&before[token.range], &["AS", "GENERATE"])).last();
        let Some(keyword) = keyword else {
            return diagnostic.note("outside a GENERATE or a schema, Grunt takes any braces for a block");
        };
        // See the conformance case syntax-errors/bag-schema-after-as-at-line-start.
        let keyword = keyword.range + statement.start();
        let word = &self.text[keyword];
        let pad = |at: usize| if is_blank(byte(self.text, at)) { "" } else { " " };
        let padded = format!("{}{word}{}", pad(usize::from(keyword.start()) - 1), pad(keyword.end().into()));
        if padded == word {
            return diagnostic.note("a block must end its statement: give this FOREACH an alias of its own");
        }
        diagnostic
            .related(keyword, format!("Grunt sees `{word}` only with a space on each side"))
            .fix(format!("put spaces around `{word}`"), keyword, padded)
            .safe()
    }

    fn never_ends(&self, statement: TextRange, was_miscounted: bool) -> Diagnostic<TextRange> {
        let keyword = range(self.schema_start, self.schema_start + 2);
        if !statement.contains_range(keyword) || self.schema_start == 0 {
            return Diagnostic::grunt(statement, "Grunt does not find the end of this statement")
                .note("in a bag constant it counts braces even inside strings, and it takes \\` for an escape");
        }
        if was_miscounted || self.parentheses < 0 {
            return Diagnostic::pig_bug(keyword, "Pig never finds the end of this statement")
                .note("an earlier `AS name)` upsets Grunt's count of parentheses: write `AS (name))` there");
        }
        if matches!(self.inside, Inside::Quotes(_)) {
            return Diagnostic::pig_bug(keyword, "Pig never finds the end of this statement")
                .note("it takes a quote in a comment after AS for the start of a string");
        }
        Diagnostic::grunt(keyword, "Grunt never finds the end of this schema")
            .note("it counts the parentheses and braces in a schema's comments too, so they must be balanced")
    }
}
