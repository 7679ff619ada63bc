//! Walks a script to apply its directives and to replace parameters outside comments and macros.
//! See Pig's PigFileParser.jj.

use memchr::{memchr_iter, memchr2};
use smol_str::SmolStr;
use snout_data::{Behaviour, Unseen};
use text_size::TextRange;

use super::expander::{Expander, Value, literal, reference};
use super::{Commands, Declaration, Parameters, Substituted};
use crate::cut::Extents;
use crate::scan::{self, Stops, byte, has, range};
use crate::{Code, Diagnostic, grunt};

/// What starts quoted text, a comment or a directive, and the middles of `define` and `register`.
const STOPS: Stops = Stops::of(b"'\"`", &[b"--", b"#!", b"/*", b"%d", b"fi", b"gi"]);
const DIRECTIVE_LENGTH: usize = "%default".len();

/// Returns whether anything was replaced.
pub(super) fn run(result: &mut Substituted, parameters: &mut Parameters, commands: &mut Commands<'_>) -> bool {
    let source = result.text.clone();
    let text = source.as_str();
    if memchr2(b'$', b'%', text.as_bytes()).is_none() {
        return false;
    }
    let mut preprocessor = Preprocessor {
        text,
        expander: Expander::new(text, result, parameters, commands),
        replacements: Vec::new(),
        done: 0,
        comments_close: true,
    };
    preprocessor.walk();
    let replacements = preprocessor.replacements;
    let changed = !replacements.is_empty();
    result.replace(replacements);
    changed
}

struct Preprocessor<'a, 'c> {
    text: &'a str,
    expander: Expander<'a, 'c>,
    replacements: Vec<(TextRange, SmolStr)>,
    /// The text before this offset needs no more expansion.
    done: usize,
    /// False once a search for `*/` has failed, so that it is not repeated.
    comments_close: bool,
}

impl Preprocessor<'_, '_> {
    fn walk(&mut self) {
        let text = self.text;
        let mut extents = Extents::new(text);
        let mut at = STOPS.find(text, 0);
        while at < text.len() {
            let end = match byte(text, at) {
                b'\'' | b'"' | b'`' => literal(text, at),
                b'%' if has(text, at, "%default") || has(text, at, "%declare") => {
                    self.expand_up_to(at);
                    self.done = self.directive(at);
                    self.replacements.push((range(at, self.done), SmolStr::default()));
                    Some(self.done)
                }
                b'f' | b'F' if let Some(start) = macro_start(text, at) => {
                    Some(self.pass_over(start, extents.statement_end(start)))
                }
                // A glob in the path, such as `lib/*.jar`, starts no comment.
                b'g' | b'G' if let Some((_, end)) = keyword_around(text, at, "register") => {
                    Some(scan::until(text, scan::whitespace(text, end), b"(); \t\r\n"))
                }
                _ if let Some(end) = self.comment(at) => {
                    self.check_false_comment(at, end);
                    Some(self.pass_over(at, end))
                }
                _ => None,
            };
            at = STOPS.find(text, end.unwrap_or(at + 1));
        }
        self.expand_up_to(text.len());
    }

    fn expand_up_to(&mut self, end: usize) {
        self.expander.expand(range(self.done, end), &mut self.replacements);
    }

    fn pass_over(&mut self, start: usize, end: usize) -> usize {
        self.expand_up_to(start);
        self.done = end;
        end
    }

    fn comment(&mut self, at: usize) -> Option<usize> {
        match (byte(self.text, at), byte(self.text, at + 1)) {
            (b'-', b'-') | (b'#', b'!') => Some(scan::line_end(self.text, at)),
            (b'/', b'*') if self.comments_close => {
                let end = scan::past(self.text, at + 2, "*/");
                self.comments_close = end.is_some();
                end
            }
            _ => None,
        }
    }

    /// To Grunt, `old/*.txt` in a command is one word. To the preprocessor it starts a comment, in which nothing is
    /// replaced. See the conformance case reports/register-glob-then-parameter-in-path.
    fn check_false_comment(&mut self, start: usize, end: usize) {
        const LONGEST_COMMAND: usize = 4096;
        let text = self.text;
        let before = &text[text.floor_char_boundary(start.saturating_sub(LONGEST_COMMAND))..start];
        if before.ends_with(char::is_whitespace) {
            return;
        }
        let mut words = before.rsplit([';', '\n', '\r']).next().unwrap_or_default().split_ascii_whitespace();
        let (Some(keyword), Some(operand)) = (words.next(), words.next()) else { return };
        if !grunt::is_command(keyword) || scan::is_any(keyword, grunt::INSPECTIONS) || operand.starts_with('=') {
            return;
        }
        let Some(skipped) = first_parameter(text, start, end) else { return };
        let (opener, parameter) = (range(start, start + 2), &text[skipped]);
        let message = format!("Pig does not replace `{parameter}`, because it takes it to be in a comment");
        let diagnostic = Diagnostic::pig_bug(skipped, message)
            .related(opener, format!("parameter substitution reads this `{}` as the start of a comment", &text[opener]))
            .note("put the path in single quotes, or give it to the command through a parameter");
        self.expander.result.report(diagnostic);
    }

    fn skip_blanks_and_comments(&mut self, mut at: usize) -> usize {
        loop {
            at = scan::blanks(self.text, at);
            match self.comment(at) {
                Some(end) => at = end,
                None => return at,
            }
        }
    }

    /// Applies a directive and gives its end. A broken one takes the rest of its line with it.
    fn directive(&mut self, start: usize) -> usize {
        let text = self.text;
        let keyword = &text[start..start + DIRECTIVE_LENGTH];
        let name_start = self.skip_blanks_and_comments(start + DIRECTIVE_LENGTH);
        let Some(name_end) = scan::parameter_name(text, name_start) else {
            return self.nameless(keyword, start, name_start);
        };
        let name = &text[name_start..name_end];
        let value_start = self.skip_blanks_and_comments(name_end);
        let quoted = quoted_value(text, value_start);
        let end = quoted.unwrap_or_else(|| self.bare_value(value_start));
        let written = range(value_start, end);
        if quoted.is_none()
            && let Some(diagnostic) = self.mistake_in_bare_value(name_end, written)
        {
            self.expander.result.report(diagnostic);
            self.expander.mark_unseen(name, Unseen::Mistake);
            return scan::line_end(text, end);
        }
        if byte(text, value_start) == b'=' {
            let equals = range(value_start, value_start + 1);
            let diagnostic =
                Diagnostic::warning(Code::BadParameter, equals, format!("this `=` is part of the value of `{name}`"));
            self.expander.result.report(diagnostic.fix("remove the `=`", range(name_end, value_start + 1), " "));
        }
        let is_default = keyword.eq_ignore_ascii_case("%default");
        let value = if quoted.is_some() { Value::Quoted(written) } else { Value::Bare(written) };
        let takes_effect = self.expander.assign(name, value, !is_default);
        let result = &mut *self.expander.result;
        let (name_at, value_at) = (result.text.span(range(name_start, name_end)), result.text.span(written));
        result.declarations.push(Declaration { name: name.into(), name_at, value_at, is_default, takes_effect });
        end
    }

    fn nameless(&mut self, keyword: &str, start: usize, name_start: usize) -> usize {
        let text = self.text;
        let end = scan::line_end(text, name_start);
        let mut diagnostic = mistake(range(start, end), format!("expected a parameter's name after `{keyword}`"));
        if byte(text, name_start) == b'$'
            && let Some(name_end) = scan::parameter_name(text, name_start + 1)
        {
            let dollar = range(name_start, name_start + 1);
            diagnostic =
                mistake(dollar, "a parameter is declared without its `$`").fix("remove the `$`", dollar, "").safe();
            self.expander.mark_unseen(&text[name_start + 1..name_end], Unseen::Mistake);
        }
        self.expander.result.report(diagnostic);
        end
    }

    /// Skips a value that ends at white space or a comment.
    fn bare_value(&mut self, mut at: usize) -> usize {
        while at < self.text.len() && !byte(self.text, at).is_ascii_whitespace() && self.comment(at).is_none() {
            at = quoted_value(self.text, at).unwrap_or(at + 1);
        }
        at
    }

    fn mistake_in_bare_value(&mut self, name_end: usize, value: TextRange) -> Option<Diagnostic<TextRange>> {
        let text = self.text;
        let (start, end) = (usize::from(value.start()), usize::from(value.end()));
        let name = scan::word_before(text, name_end);
        if value.is_empty() {
            let diagnostic = mistake(range(name_end - name.len(), name_end), format!("expected a value for `{name}`"));
            return Some(diagnostic.fix("give it an empty value", range(name_end, name_end), " ''"));
        }
        // See the conformance case releases/bare-value-with-quotes.
        if text[value].contains(['\'', '"'])
            && self.expander.parameters.release.has(Behaviour::ParametersKeepBackslashes)
        {
            return Some(mistake(
                value,
                format!("the value of `{name}` needs quotes around it, because it holds a quote"),
            ));
        }
        let rest = self.skip_blanks_and_comments(end);
        // After a lone word Pig goes on to read the line as part of the script.
        let is_word = scan::parameter_name(text, start) == Some(end);
        if matches!(byte(text, rest), b'\n' | b'\r' | 0) || (is_word && byte(text, rest) == b';') {
            return None;
        }
        if start == name_end && b".-".contains(&byte(text, start)) {
            return Some(mistake(
                range(name_end - name.len(), end),
                "a parameter's name holds only letters, digits and `_`",
            ));
        }
        if &text[value] == "=" {
            let diagnostic = mistake(value, "a parameter is declared without `=`");
            return Some(diagnostic.fix("remove the `=`", range(name_end, rest), " ").safe());
        }
        let all = text[start..scan::line_end(text, rest)].trim_end();
        let at = range(start, start + all.len());
        let diagnostic = mistake(at, format!("the value of `{name}` needs quotes, because it holds a blank"));
        let is_plain = !all.contains('\'') && !all.contains("--");
        Some(if is_plain { diagnostic.fix("quote the value", at, format!("'{all}'")) } else { diagnostic })
    }
}

fn mistake(at: TextRange, message: impl Into<String>) -> Diagnostic<TextRange> {
    Diagnostic::error(Code::BadParameter, at, message)
}

/// The end of the value in quotes or backticks that starts here, if one does.
fn quoted_value(text: &str, at: usize) -> Option<usize> {
    if b"'\"`".contains(&byte(text, at)) { literal(text, at) } else { None }
}

fn first_parameter(text: &str, start: usize, end: usize) -> Option<TextRange> {
    for found in memchr_iter(b'$', &text.as_bytes()[start..end]) {
        if let Some((_, parameter_end)) = reference(text, start + found) {
            return Some(range(start + found, parameter_end));
        }
    }
    None
}

/// The start and end of a keyword whose third letter is here.
fn keyword_around(text: &str, third: usize, keyword: &str) -> Option<(usize, usize)> {
    let start = third.checked_sub(2)?;
    if !has(text, start, keyword) {
        return None;
    }
    let end = start + keyword.len();
    let before = if start == 0 { b' ' } else { byte(text, start - 1) };
    let is_part_of_word = scan::is_word_byte(before) || before == b'$' || scan::is_word_byte(byte(text, end));
    if is_part_of_word { None } else { Some((start, end)) }
}

/// The start of `DEFINE name (`.
fn macro_start(text: &str, third: usize) -> Option<usize> {
    let (start, end) = keyword_around(text, third, "define")?;
    let name_end = scan::parameter_name(text, scan::whitespace(text, end))?;
    (byte(text, scan::whitespace(text, name_end)) == b'(').then_some(start)
}
