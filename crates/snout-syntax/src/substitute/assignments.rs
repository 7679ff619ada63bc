//! `NAME=value`, as in a `-p` flag or a parameter file.

use snout_data::Unseen;
use text_size::{TextRange, TextSize};

use super::parameters::{Expander, Value, literal};
use super::{Commands, Parameters, Substituted, unicode};
use crate::scan::{self, byte, range};
use crate::{Code, Diagnostic, MappedText};

impl Parameters {
    /// Reads the `NAME=value` assignments of a parameter file.
    pub fn assign(&mut self, text: &MappedText, commands: &mut Commands<'_>) -> Vec<Diagnostic> {
        self.assign_up_to(usize::MAX, text, commands)
    }

    /// Reads a `-p` flag, in which Pig ignores whatever follows the first value.
    pub fn assign_flag(&mut self, text: &MappedText, commands: &mut Commands<'_>) -> Vec<Diagnostic> {
        self.assign_up_to(1, text, commands)
    }

    fn assign_up_to(&mut self, count: usize, text: &MappedText, commands: &mut Commands<'_>) -> Vec<Diagnostic> {
        let mut result = Substituted::of(text);
        unicode::decode(&mut result);
        let source = result.text.clone();
        let text = source.as_str();
        let mut expander = Expander::new(text, &mut result, self, commands);
        let mut at = 0;
        if text.starts_with('\u{feff}') {
            at = '\u{feff}'.len_utf8();
            let diagnostic =
                mistake(range(0, at), "Pig cannot read a parameter file that starts with a byte order mark");
            expander.result.report(diagnostic.fix("remove the byte order mark", range(0, at), "").safe());
        }
        for _ in 0..count {
            at = scan::whitespace(text, at);
            if at == text.len() {
                break;
            }
            at = match byte(text, at) {
                b'#' => scan::line_end(text, at),
                _ => assignment(&mut expander, at).unwrap_or_else(|diagnostic| {
                    expander.result.report(*diagnostic);
                    scan::line_end(text, at)
                }),
            };
        }
        result.diagnostics
    }
}

fn assignment(expander: &mut Expander<'_, '_>, start: usize) -> Result<usize, Box<Diagnostic<TextRange>>> {
    let text = expander.text;
    let line = || range(start, scan::line_end(text, start));
    let name_end = scan::parameter_name(text, start).ok_or_else(|| mistake(line(), "expected `NAME=value`"))?;
    let name = &text[start..name_end];
    let equals = scan::whitespace(text, name_end);
    // Pig looks for a missing value on the next line, and then fails at that line's `=`.
    let is_next_name = |end| end > scan::line_end(text, equals) && byte(text, scan::blanks(text, end)) == b'=';
    let diagnostic = if byte(text, equals) != b'=' {
        let note = "a name holds only letters, digits and `_`, and a value of several words needs quotes";
        mistake(line(), format!("expected `=` after `{name}`")).note(note)
    } else if let Some((value, end)) = value(text, scan::whitespace(text, equals + 1))
        && !is_next_name(end)
    {
        if let Value::Bare(at) = value {
            unmeant_tail(text, at, name).into_iter().for_each(|warning| expander.result.report(warning));
        }
        expander.assign(name, value, true);
        return Ok(end);
    } else {
        mistake(line(), format!("expected a value for `{name}`")).note("an empty value is written `''`")
    };
    expander.hide(name, Unseen::Mistake);
    Err(diagnostic.into())
}

fn value(text: &str, start: usize) -> Option<(Value, usize)> {
    let runs_to_line_end =
        |at| at < text.len() && !b"\"'`_#=".contains(&byte(text, at)) && !byte(text, at).is_ascii_alphabetic();
    if b"\"'`".contains(&byte(text, start)) {
        return literal(text, start).map(|end| (Value::Quoted(range(start, end)), end));
    }
    let word_end = scan::parameter_name(text, start);
    let rest = word_end.map_or(start, |end| scan::blanks(text, end));
    let end = if runs_to_line_end(rest) && !byte(text, rest).is_ascii_whitespace() {
        scan::line_end(text, rest)
    } else {
        word_end?
    };
    Some((Value::Bare(range(start, end)), end))
}

/// A value that runs to the end of its line takes any blanks and comment there with it.
fn unmeant_tail(text: &str, value: TextRange, name: &str) -> Option<Diagnostic<TextRange>> {
    let written = &text[value];
    let comment = written.match_indices('#').find(|(at, _)| written[..*at].ends_with([' ', '\t'])).map(|(at, _)| at);
    let meant = written[..comment.unwrap_or(written.len())].trim_end_matches([' ', '\t']);
    let tail = TextRange::new(value.start() + TextSize::of(meant), value.end());
    let what = if comment.is_some() { "this comment" } else { "the blanks at the end of the line" };
    let warning = Diagnostic::warning(Code::BadParameter, tail, format!("Pig keeps {what} in the value of `{name}`"));
    (!tail.is_empty()).then(|| warning.note("quotes around a value say where it ends").fix("remove this", tail, ""))
}

fn mistake(at: TextRange, message: impl Into<String>) -> Diagnostic<TextRange> {
    Diagnostic::error(Code::BadParameter, at, message)
}
