//! Finds where a Pig Latin statement was meant to end, whether or not it is finished.

use crate::grunt::{INSPECTIONS, KEYWORD_STARTS, is_command};
use crate::scan::{self, Stops, byte, has, is_any};
use crate::tokens::{OPERATORS, Strings, is_keyword};

const STOPS: Stops = Stops::of(b";{}'\"`\n", &[b"--", b"/*"]);
const BLOCK_STOPS: Stops = Stops::of(b"{}'\"`", &[b"--", b"/*"]);

pub(crate) struct Extents<'a> {
    text: &'a str,
    strings: Strings,
    /// The offsets of the `{`s that nothing closes, known once one search has reached the end of the text.
    unclosed_blocks: Option<Vec<usize>>,
    last_comments: Comments,
}

/// Comments with nothing but white space between them.
#[derive(Clone, Copy, Default)]
struct Comments {
    end: usize,
    end_of_token_before: usize,
}

/// What is known about the statement whose end is being searched for.
struct OpenStatement {
    indentation: usize,
    is_define: bool,
    /// The statement is a MAPREDUCE, which contains a STORE.
    is_native: bool,
    /// The offset of the word after any `alias =`.
    operator: usize,
    in_unclosed_block: bool,
}

impl<'a> Extents<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Extents { text, strings: Strings::default(), unclosed_blocks: None, last_comments: Comments::default() }
    }

    /// Ends at a `;`, after a block, or at the last token before a line that can only start another statement.
    pub(crate) fn statement_end(&mut self, start: usize) -> usize {
        let text = self.text;
        let mut at = assigned(text, start, scan::whitespace).unwrap_or(start);
        let operator = scan::whitespace(text, at);
        let keyword = scan::name_at(text, operator);
        let mut open = OpenStatement {
            indentation: indentation(text, start),
            is_define: keyword.eq_ignore_ascii_case("define"),
            is_native: is_any(keyword, &["MAPREDUCE", "NATIVE"]),
            operator,
            in_unclosed_block: false,
        };
        loop {
            at = STOPS.find(text, at);
            at = match byte(text, at) {
                _ if at == text.len() => return self.token_end_before(at).max(text.ceil_char_boundary(start + 1)),
                b';' if !open.in_unclosed_block && !continues(text, at + 1) => return at + 1,
                b'\n' => {
                    let next = scan::whitespace(text, at);
                    if self.starts_another(&open, next) {
                        return self.token_end_before(at).max(text.ceil_char_boundary(start + 1));
                    }
                    next
                }
                b'{' if !open.in_unclosed_block && self.opens_block(&open, at) => match self.block_end(at) {
                    Some(end) => {
                        let next = scan::trivia(text, end);
                        match byte(text, next) {
                            b';' => return next + 1,
                            b')' | b',' => end,
                            _ if scan::name_at(text, next).eq_ignore_ascii_case("parallel") => end,
                            _ => return end,
                        }
                    }
                    None => {
                        open.in_unclosed_block = true;
                        self.own_generate(at + 1).unwrap_or(at + 1)
                    }
                },
                b'{' if let Some(end) = scan::placeholder(text, at.saturating_sub(1)) => end,
                // Grunt may take the brace of a bag for the end of a block.
                // See the conformance case syntax-rare/load-bag-same-line.
                b'}' if !open.in_unclosed_block && !open.is_native && starts_statement(text, at + 1) => return at + 1,
                _ => match self.pass(at) {
                    Err(end) if !open.in_unclosed_block && text[..end].trim_end().ends_with(';') => return end,
                    Ok(end) | Err(end) => end,
                },
            };
        }
    }

    /// Skips the quoted text or comment that starts here, or else one byte. An unclosed quote takes its line.
    fn pass(&mut self, at: usize) -> Result<usize, usize> {
        let text = self.text;
        match byte(text, at) {
            b'\'' => self.strings.end(text, at),
            b'"' => scan::quoted_in_line(text, at),
            b'`' => scan::backticks(text, at),
            _ => Ok(self.pass_comment(at).unwrap_or(at + 1)),
        }
    }

    fn pass_comment(&mut self, at: usize) -> Option<usize> {
        let text = self.text;
        let end = scan::comment(text, at)?;
        let is_unclosed = end == text.len() && scan::is_unclosed_comment(&text[at..]);
        if !is_unclosed {
            let end_of_token_before = self.token_end_before(at);
            self.last_comments = Comments { end: text[..end].trim_ascii_end().len(), end_of_token_before };
        }
        Some(end)
    }

    fn token_end_before(&self, at: usize) -> usize {
        let end = self.text[..at].trim_ascii_end().len();
        if end == self.last_comments.end { self.last_comments.end_of_token_before } else { end }
    }

    /// Whether a brace opens a FOREACH block or a macro's body, rather than a bag or a bag's type.
    fn opens_block(&self, open: &OpenStatement, brace: usize) -> bool {
        let text = self.text;
        let before = self.token_end_before(brace);
        if before == 0 || byte(text, brace - 1) == b'$' {
            return false;
        }
        let (word, first) = (scan::word_before(text, before), scan::trivia(text, brace + 1));
        let follows_name = (!word.is_empty() && !is_keyword(word)) || byte(text, before - 1) == b'@';
        open.is_define
            || (follows_name && byte(text, first) != b'(')
            || scan::name_at(text, first).eq_ignore_ascii_case("generate")
            || assigned(text, first, scan::trivia).is_some()
    }

    fn block_end(&mut self, brace: usize) -> Option<usize> {
        if self.unclosed_blocks.as_ref().is_some_and(|unclosed| unclosed.binary_search(&brace).is_ok()) {
            return None;
        }
        let last_comments = self.last_comments;
        let mut braces = vec![brace];
        let mut at = brace + 1;
        while !braces.is_empty() {
            at = BLOCK_STOPS.find(self.text, at);
            match byte(self.text, at) {
                b'{' => braces.push(at),
                b'}' => drop(braces.pop()),
                _ if at == self.text.len() => {
                    *self = Extents { unclosed_blocks: Some(braces), last_comments, ..Extents::new(self.text) };
                    return None;
                }
                _ => {}
            }
            let (Ok(end) | Err(end)) = self.pass(at);
            at = end;
        }
        Some(at)
    }

    /// Finds the GENERATE of an unclosed block, if only assignments come before it. Those assignments belong to the
    /// block, however they are indented.
    fn own_generate(&self, mut at: usize) -> Option<usize> {
        loop {
            at = scan::trivia(self.text, at);
            if scan::name_at(self.text, at).eq_ignore_ascii_case("generate") {
                return Some(at);
            }
            at = scan::until(self.text, assigned(self.text, at, scan::blanks)?, b";{");
            if byte(self.text, at) != b';' {
                return None;
            }
            at += 1;
        }
    }

    /// Whether the line whose first token is here cannot continue the open statement.
    fn starts_another(&self, open: &OpenStatement, at: usize) -> bool {
        let text = self.text;
        let word = scan::name_at(text, at);
        let next = scan::blanks(text, at + word.len());
        if at <= open.operator {
            // `alias =` was left unfinished.
            return assigned(text, at, scan::blanks).is_some() || (is_command(word) && scan::name(text, next) > next);
        }
        if open.in_unclosed_block && !self.is_outdented(open, at) {
            return false;
        }
        if let Some(end) = assigned(text, at, scan::blanks) {
            // Without an operator after it, the `=` may be a mistake for `==` in a condition.
            let operator = scan::name_at(text, scan::whitespace(text, end));
            return is_any(operator, OPERATORS) || (self.is_outdented(open, at) && !self.expects_condition(at));
        }
        if next == at + word.len() {
            return false;
        }
        if is_any(word, KEYWORD_STARTS) || word.eq_ignore_ascii_case("register") {
            let last = byte(text, self.token_end_before(at).saturating_sub(1));
            let is_input = (b"(.".contains(&last) && !self.is_outdented(open, at)) || open.is_native;
            return !is_input && byte(text, next) != b'(';
        }
        is_command(word) && self.is_used_as_command(open, at, next)
    }

    /// A command's name may also be a field or an alias, but not next to another name or after a finished operand.
    /// `next` is the offset of what follows the name.
    fn is_used_as_command(&self, open: &OpenStatement, at: usize, next: usize) -> bool {
        let text = self.text;
        let before = self.token_end_before(at);
        let (previous, following) = (scan::word_before(text, before), scan::name_at(text, next));
        let inspects = is_any(scan::name_at(text, at), INSPECTIONS)
            && self.is_outdented(open, at)
            && byte(text, next).is_ascii_alphabetic();
        let is_operand = (is_any(previous, &["LIMIT", "SAMPLE", "DEFINE"]) && !inspects) || is_keyword(following);
        if is_operand {
            return false;
        }
        let last = byte(text, before.saturating_sub(1));
        let follows_operand = b"')".contains(&last) || (!previous.is_empty() && !is_keyword(previous));
        !following.is_empty() || (follows_operand && b"-/'$.".contains(&byte(text, next)))
    }

    fn is_outdented(&self, open: &OpenStatement, at: usize) -> bool {
        indentation(self.text, at) <= open.indentation
    }

    fn expects_condition(&self, at: usize) -> bool {
        is_any(scan::word_before(self.text, self.token_end_before(at)), &["AND", "OR", "NOT", "BY"])
    }
}

/// Whether what follows on the line can only be another statement.
fn starts_statement(text: &str, at: usize) -> bool {
    let next = scan::blanks(text, at);
    let word = scan::name_at(text, next);
    next > at
        && (assigned(text, next, scan::blanks).is_some() || is_any(word, KEYWORD_STARTS) || is_any(word, INSPECTIONS))
}

/// Whether what follows a `;` can only be the rest of the statement before it.
fn continues(text: &str, at: usize) -> bool {
    const CLAUSES: &[&str] = &["AS", "USING", "BY", "GENERATE", "INTO", "AND", "OR", "PARALLEL"];
    let next = scan::whitespace(text, at);
    let end = scan::name(text, next);
    if end == next {
        return b",):".contains(&byte(text, next));
    }
    is_any(&text[next..end], CLAUSES) && !b"=\r\n\0".contains(&byte(text, scan::blanks(text, end)))
}

/// Skips `=>`, `alias =` or `alias, alias =`, using `skip_space` for the space between their parts.
fn assigned(text: &str, start: usize, skip_space: fn(&str, usize) -> usize) -> Option<usize> {
    if has(text, start, "=>") {
        return Some(start + 2);
    }
    let mut at = start;
    loop {
        let name_end = scan::name(text, at);
        if name_end == at {
            return None;
        }
        at = skip_space(text, name_end);
        match (byte(text, at), byte(text, at + 1)) {
            (b',', _) => at = skip_space(text, at + 1),
            (b'=', next) if !b"=<>".contains(&next) => return Some(at + 1),
            _ => return None,
        }
    }
}

fn indentation(text: &str, at: usize) -> usize {
    text.as_bytes()[..at].iter().rev().take_while(|&&byte| scan::is_blank(byte)).count()
}
