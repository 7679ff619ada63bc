//! Where a Pig Latin statement was meant to end, whether or not it is finished.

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
    /// The end of the last comments passed, and of the token before them.
    comments: (usize, usize),
}

/// What is known of the statement being passed.
struct Open {
    indentation: usize,
    is_define: bool,
    /// It is a MAPREDUCE, which holds a STORE.
    is_native: bool,
    /// The offset of the word after any `alias =`.
    operator: usize,
    in_unclosed_block: bool,
}

impl<'a> Extents<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Extents { text, strings: Strings::default(), unclosed_blocks: None, comments: (0, 0) }
    }

    /// Ends at a `;`, after a block, or at the last token before a line that can only start another statement.
    pub(crate) fn statement_end(&mut self, start: usize) -> usize {
        let text = self.text;
        let mut at = assigned(text, start, scan::whitespace).unwrap_or(start);
        let operator = scan::whitespace(text, at);
        let keyword = scan::name_at(text, operator);
        let mut open = Open {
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
                b'}' if !open.in_unclosed_block && !open.is_native && starts_statement(text, at + 1) => return at + 1,
                _ => match self.pass(at) {
                    Err(end) if !open.in_unclosed_block && text[..end].trim_end().ends_with(';') => return end,
                    Ok(end) | Err(end) => end,
                },
            };
        }
    }

    /// Passes the quoted text or comment that starts here, or else one byte. An unclosed quote takes its line.
    fn pass(&mut self, at: usize) -> Result<usize, usize> {
        let text = self.text;
        match byte(text, at) {
            b'\'' => self.strings.end(text, at),
            b'"' => scan::quoted_in_line(text, at),
            b'`' => scan::past(text, at + 1, "`").ok_or_else(|| scan::line_end(text, at)),
            _ => Ok(scan::comment(text, at).map_or(at + 1, |end| {
                let is_unclosed = end == text.len() && scan::is_unclosed_comment(&text[at..]);
                if !is_unclosed {
                    self.comments = (text[..end].trim_ascii_end().len(), self.token_end_before(at));
                }
                end
            })),
        }
    }

    fn token_end_before(&self, at: usize) -> usize {
        let end = self.text[..at].trim_ascii_end().len();
        if end == self.comments.0 { self.comments.1 } else { end }
    }

    /// Tells the brace of a FOREACH block or a macro's body from that of a bag or its type.
    fn opens_block(&self, open: &Open, brace: usize) -> bool {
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
        let comments = self.comments;
        let mut braces = vec![brace];
        let mut at = brace + 1;
        while !braces.is_empty() {
            at = BLOCK_STOPS.find(self.text, at);
            match byte(self.text, at) {
                b'{' => braces.push(at),
                b'}' => drop(braces.pop()),
                _ if at == self.text.len() => {
                    *self = Extents { unclosed_blocks: Some(braces), comments, ..Extents::new(self.text) };
                    return None;
                }
                _ => {}
            }
            at = self.pass(at).unwrap_or_else(|line_end| line_end);
        }
        Some(at)
    }

    /// The GENERATE of an unclosed block, if only assignments come before it. They are inside, however indented.
    fn own_generate(&self, mut at: usize) -> Option<usize> {
        loop {
            at = scan::trivia(self.text, at);
            if scan::name_at(self.text, at).eq_ignore_ascii_case("generate") {
                return Some(at);
            }
            at = scan::skip(self.text, assigned(self.text, at, scan::blanks)?, |byte| !b";{".contains(&byte));
            (byte(self.text, at) == b';').then_some(())?;
            at += 1;
        }
    }

    /// Whether the line whose first token is here cannot continue the open statement.
    fn starts_another(&self, open: &Open, at: usize) -> bool {
        let text = self.text;
        let word = scan::name_at(text, at);
        let next = scan::blanks(text, at + word.len());
        if at <= open.operator {
            // `alias =` was left unfinished.
            return assigned(text, at, scan::blanks).is_some() || (is_command(word) && scan::name(text, next) > next);
        }
        let is_outdented = || indentation(text, at) <= open.indentation;
        if open.in_unclosed_block && !is_outdented() {
            return false;
        }
        if let Some(end) = assigned(text, at, scan::blanks) {
            let operator = scan::name_at(text, scan::whitespace(text, end));
            let follows_logic =
                || is_any(scan::word_before(text, self.token_end_before(at)), &["AND", "OR", "NOT", "BY"]);
            return is_any(operator, OPERATORS) || (is_outdented() && !follows_logic());
        }
        let is_statement = is_any(word, KEYWORD_STARTS) || word.eq_ignore_ascii_case("register");
        if !(is_statement || is_command(word)) || next == at + word.len() {
            return false;
        }
        let before = self.token_end_before(at);
        let last = byte(text, before.saturating_sub(1));
        if is_statement {
            let is_input = (b"(.".contains(&last) && !is_outdented()) || open.is_native;
            return !is_input && byte(text, next) != b'(';
        }
        // A command's name may be a field or an alias, but not next to another name or a finished operand.
        let (previous, following) = (scan::word_before(text, before), scan::name_at(text, next));
        let follows_operand = b"')".contains(&last) || (!previous.is_empty() && !is_keyword(previous));
        let inspects = is_any(word, INSPECTIONS) && is_outdented() && byte(text, next).is_ascii_alphabetic();
        let is_operand = (is_any(previous, &["LIMIT", "SAMPLE", "DEFINE"]) && !inspects) || is_keyword(following);
        !is_operand && (!following.is_empty() || (follows_operand && b"-/'$.".contains(&byte(text, next))))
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

/// Passes `=>`, `alias =` or `alias, alias =`, with the given gaps between their parts.
fn assigned(text: &str, start: usize, gap: fn(&str, usize) -> usize) -> Option<usize> {
    if has(text, start, "=>") {
        return Some(start + 2);
    }
    let mut at = start;
    loop {
        at = gap(text, Some(scan::name(text, at)).filter(|&end| end > at)?);
        match (byte(text, at), byte(text, at + 1)) {
            (b',', _) => at = gap(text, at + 1),
            (b'=', next) if !b"=<>".contains(&next) => return Some(at + 1),
            _ => return None,
        }
    }
}

fn indentation(text: &str, at: usize) -> usize {
    text.as_bytes()[..at].iter().rev().take_while(|&&byte| scan::is_blank(byte)).count()
}
