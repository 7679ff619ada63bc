//! `NAME=value`, as in a `-p` flag or a parameter file. See Pig's ParamLoader.jj.

use snout_data::Unseen;
use text_size::{TextRange, TextSize};

use super::expander::{Expander, Value, literal};
use super::{Commands, Parameters, Substituted, unicode};
use crate::scan::{self, byte, range};
use crate::{Code, Diagnostic, MappedText};

impl Parameters {
    /// Reads the `NAME=value` assignments of a parameter file.
    pub fn assign(&mut self, text: &MappedText, commands: &mut Commands<'_>) -> Vec<Diagnostic> {
        self.assign_up_to(usize::MAX, text, commands)
    }

    /// Reads a `-p` flag, in which Pig ignores whatever follows the first value.
    /// See the conformance case parameters/flag-value-of-several-bare-words.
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
            if byte(text, at) != b'#'
                && let Some(end) = assignment(&mut expander, at)
            {
                at = end;
            } else {
                at = scan::line_end(text, at);
            }
        }
        result.diagnostics
    }
}

/// Applies the assignment that starts here and returns its end, or reports why it is malformed.
fn assignment(expander: &mut Expander<'_, '_>, start: usize) -> Option<usize> {
    let text = expander.text;
    let refuse = |message: String| mistake(range(start, scan::line_end(text, start)), message);
    let Some(name_end) = scan::parameter_name(text, start) else {
        expander.result.report(refuse("expected `NAME=value`".into()));
        return None;
    };
    let name = &text[start..name_end];
    let equals = scan::whitespace(text, name_end);
    let diagnostic = if byte(text, equals) != b'=' {
        let note = "a name holds only letters, digits and `_`, and a value of several words needs quotes";
        refuse(format!("expected `=` after `{name}`")).note(note)
    } else if let Some((value, end)) = value_after(text, equals) {
        if let Value::Bare(at) = value
            && let Some(warning) = unmeant_tail(text, at, name)
        {
            expander.result.report(warning);
        }
        expander.assign(name, value, true);
        return Some(end);
    } else {
        refuse(format!("expected a value for `{name}`")).note("an empty value is written `''`")
    };
    expander.mark_unseen(name, Unseen::Mistake);
    expander.result.report(diagnostic);
    None
}

fn value_after(text: &str, equals: usize) -> Option<(Value, usize)> {
    let (value, end) = value(text, scan::whitespace(text, equals + 1))?;
    // Pig looks for a missing value on the next line, and then fails at that line's `=`.
    let is_next_name = end > scan::line_end(text, equals) && byte(text, scan::blanks(text, end)) == b'=';
    if is_next_name { None } else { Some((value, end)) }
}

fn value(text: &str, start: usize) -> Option<(Value, usize)> {
    if b"\"'`".contains(&byte(text, start)) {
        let end = literal(text, start)?;
        return Some((Value::Quoted(range(start, end)), end));
    }
    let word_end = scan::parameter_name(text, start);
    let rest = word_end.map_or(start, |end| scan::blanks(text, end));
    let next = byte(text, rest);
    let starts_other_token = b"\"'`_#=".contains(&next) || next.is_ascii_alphabetic() || next.is_ascii_whitespace();
    let end = if rest < text.len() && !starts_other_token { scan::line_end(text, rest) } else { word_end? };
    Some((Value::Bare(range(start, end)), end))
}

/// A value that runs to the end of its line includes any spaces and comment there.
/// See the conformance case parameters/file-comment-after-a-value.
fn unmeant_tail(text: &str, value: TextRange, name: &str) -> Option<Diagnostic<TextRange>> {
    let written = &text[value];
    let comment = written.match_indices('#').find(|(at, _)| written[..*at].ends_with([' ', '\t'])).map(|(at, _)| at);
    let meant = written[..comment.unwrap_or(written.len())].trim_end_matches([' ', '\t']);
    let tail = TextRange::new(value.start() + TextSize::of(meant), value.end());
    if tail.is_empty() {
        return None;
    }
    let what = if comment.is_some() { "this comment" } else { "the blanks at the end of the line" };
    let warning = Diagnostic::warning(Code::BadParameter, tail, format!("Pig keeps {what} in the value of `{name}`"));
    Some(warning.note("quotes around a value say where it ends").fix("remove this", tail, ""))
}

fn mistake(at: TextRange, message: impl Into<String>) -> Diagnostic<TextRange> {
    Diagnostic::error(Code::BadParameter, at, message)
}
