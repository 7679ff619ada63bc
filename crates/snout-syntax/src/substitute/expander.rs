//! Replaces parameters with their values in a part of a text, and assigns values to parameters.

use std::collections::BTreeSet;

use memchr::memchr;
use smol_str::{SmolStr, format_smolstr};
use snout_data::{Behaviour, Release, Unseen};
use text_size::TextRange;

use super::{Commands, MAX_EXPANSION, Parameters, Substituted, templates};
use crate::scan::{self, byte, range};
use crate::{Code, Diagnostic};

/// Expands and assigns parameters in the text of a [`Substituted`], and records there what it finds.
pub(super) struct Expander<'a, 'c> {
    pub(super) text: &'a str,
    pub(super) result: &'a mut Substituted,
    pub(super) parameters: &'a mut Parameters,
    commands: &'a mut Commands<'c>,
}

/// A value as it is written after a parameter's name.
pub(super) enum Value {
    Bare(TextRange),
    /// In quotes or backticks, which the range includes.
    Quoted(TextRange),
}

impl<'a, 'c> Expander<'a, 'c> {
    pub(super) fn new(
        text: &'a str,
        result: &'a mut Substituted,
        parameters: &'a mut Parameters,
        commands: &'a mut Commands<'c>,
    ) -> Self {
        Expander { text, result, parameters, commands }
    }

    /// Adds the replacements that a stretch of the text needs.
    pub(super) fn expand(&mut self, within: TextRange, replacements: &mut Vec<(TextRange, SmolStr)>) {
        let text = &self.text[..within.end().into()];
        let mut at = usize::from(within.start());
        while let Some(found) = memchr(b'$', &text.as_bytes()[at..]) {
            let dollar = at + found;
            at = dollar + 1;
            if found > 0 && byte(text, dollar - 1) == b'\\' {
                replacements.push((range(dollar - 1, dollar), SmolStr::default()));
            } else if let Some((name, end)) = reference(text, dollar) {
                let written = range(dollar, end);
                let value = self.value_of(name, written);
                if value != text[written] {
                    replacements.push((written, value));
                }
                at = end;
            }
        }
    }

    fn value_of(&mut self, name: &str, at: TextRange) -> SmolStr {
        let span = self.result.text.span(at);
        let value = self.parameters.get(name).cloned();
        if !name.starts_with(templates::PREFIX) {
            self.result.uses.push((name.into(), value.clone(), span));
        }
        let Some(value) = value else {
            self.result.unset.push((name.into(), self.parameters.why_unseen(name), span));
            return placeholder(name);
        };
        if !self.fits_limit(&value, at) {
            self.result.unset.push((name.into(), Unseen::Mistake, span));
            return placeholder(name);
        }
        let release = self.parameters.release;
        if !release.has(Behaviour::ParametersKeepBackslashes) {
            self.check_backslashes(name, &value, at);
        }
        // The value may have been built from parameters that have no value.
        for carried in BTreeSet::from_iter(placeholders(&value)) {
            self.result.unset.push((carried.into(), self.parameters.why_unseen(carried), span));
        }
        inserted_text(value, release)
    }

    /// Counts a value towards [`MAX_EXPANSION`], and reports the first value that goes past it.
    fn fits_limit(&mut self, value: &str, at: TextRange) -> bool {
        let was_within_limit = !self.parameters.is_past_limit();
        self.parameters.expanded = self.parameters.expanded.saturating_add(value.len());
        if was_within_limit && self.parameters.is_past_limit() {
            let message = format!("parameters expand to more than the limit of {} MiB", MAX_EXPANSION >> 20);
            self.result.report(Diagnostic::error(Code::LimitExceeded, at, message));
        }
        !self.parameters.is_past_limit()
    }

    /// See the conformance case syntax-more/value-ending-in-a-backslash.
    fn check_backslashes(&mut self, name: &str, value: &str, at: TextRange) {
        let final_backslashes = value.len() - value.trim_end_matches('\\').len();
        if final_backslashes % 2 == 1 {
            let diagnostic =
                Diagnostic::error(Code::BadParameter, at, format!("the value of `{name}` ends in a lone backslash"));
            self.result.report(diagnostic.note("substitution removes one level of backslashes, so double each one"));
        } else if let Some(escaped) = lost_escape(value) {
            self.result.report(lost_backslash(name, escaped, at));
        }
    }

    /// A backslash before `escapable` is dropped.
    fn expanded_text(&mut self, within: TextRange, escapable: Option<u8>) -> String {
        let mut replacements = Vec::new();
        self.expand(within, &mut replacements);
        if let Some(quote) = escapable {
            for found in memchr::memmem::find_iter(self.text[within].as_bytes(), &[b'\\', quote]) {
                let backslash = usize::from(within.start()) + found;
                replacements.push((range(backslash, backslash + 1), SmolStr::default()));
            }
            replacements.sort_by_key(|(at, _)| at.start());
        }
        let mut text = String::new();
        let mut copied = within.start();
        for (range, value) in replacements {
            text += &self.text[TextRange::new(copied, range.start())];
            text += &value;
            copied = range.end();
        }
        text + &self.text[TextRange::new(copied, within.end())]
    }

    /// Gives a parameter its value, unless it has one that is to be kept. Returns whether the value was assigned.
    pub(super) fn assign(&mut self, name: &str, value: Value, overwrite: bool) -> bool {
        if self.parameters.ignores_directives {
            return false;
        }
        let takes_effect = overwrite || self.parameters.get(name).is_none();
        let release = self.parameters.release;
        if !release.has(Behaviour::RedeclarationExpandsAgain) && (!takes_effect || self.repeats(name, &value)) {
            return false;
        }
        let inside = |at: TextRange| range(usize::from(at.start()) + 1, usize::from(at.end()) - 1);
        let value = match value {
            Value::Quoted(at) if self.text[at].starts_with('`') => {
                if !takes_effect {
                    return false;
                }
                let command = self.expanded_text(inside(at), None);
                self.output_of(name, &command, at)
            }
            Value::Quoted(at) if release.has(Behaviour::ParametersKeepBackslashes) => {
                self.check_closing_quote(name, at);
                self.expanded_text(inside(at), Some(byte(self.text, at.start().into())))
            }
            Value::Quoted(at) => self.expanded_text(inside(at), None),
            Value::Bare(at) => self.expanded_text(at, None),
        };
        if takes_effect {
            self.parameters.bind(name, &value);
        }
        takes_effect
    }

    /// Records how a value is written, and returns whether the parameter's last one was written the same.
    fn repeats(&mut self, name: &str, value: &Value) -> bool {
        let written = match value {
            Value::Bare(at) => &self.text[*at],
            Value::Quoted(at) if self.text[*at].starts_with('`') => &self.text[*at],
            Value::Quoted(at) => &self.text[*at][1..usize::from(at.len()) - 1],
        };
        let last = self.parameters.written.insert(name.into(), written.into());
        last.is_some_and(|last| last == written) && self.parameters.get(name).is_some()
    }

    /// Where backslashes are kept, a quote after one never ends a value.
    fn check_closing_quote(&mut self, name: &str, value: TextRange) {
        if byte(self.text, usize::from(value.end()) - 2) == b'\\' {
            let message = format!("the value of `{name}` has no end, because a backslash escapes its last quote");
            self.result.report(Diagnostic::error(Code::BadParameter, value, message));
        }
    }

    fn output_of(&mut self, name: &str, command: &str, at: TextRange) -> String {
        let is_complete = placeholders(command).next().is_none();
        let outcome = if is_complete { (self.commands)(command) } else { None };
        match outcome {
            Some(Ok(output)) => return output.trim_matches(|character| character <= ' ').to_owned(),
            Some(Err(reason)) => {
                self.result.report(Diagnostic::error(Code::FailedCommand, at, format!("the command failed: {reason}")));
                self.mark_unseen(name, Unseen::Mistake);
            }
            None => {
                let cause = Unseen::Command(command.into());
                self.result.unset.push((name.into(), cause.clone(), self.result.text.span(at)));
                self.mark_unseen(name, cause);
            }
        }
        placeholder(name).into()
    }

    /// Gives a parameter its own placeholder as a value, and records why.
    pub(super) fn mark_unseen(&mut self, name: &str, cause: Unseen) {
        self.parameters.unseen.insert(name.into(), cause);
        self.parameters.bind(name, &placeholder(name));
    }
}

pub(super) fn placeholder(name: &str) -> SmolStr {
    format_smolstr!("${{{name}}}")
}

/// The name in the `$NAME` or `${NAME}` that starts here, and its end.
pub(super) fn reference(text: &str, dollar: usize) -> Option<(&str, usize)> {
    let Some(end) = scan::placeholder(text, dollar) else {
        let end = scan::parameter_name(text, dollar + 1)?;
        return Some((&text[dollar + 1..end], end));
    };
    let name = &text[dollar + 2..end - 1];
    (!name.contains(':') || name.starts_with(templates::PREFIX)).then_some((name, end))
}

fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    let braced = memchr::memchr_iter(b'$', text.as_bytes()).filter(|dollar| byte(text, dollar + 1) == b'{');
    braced.filter_map(|dollar| Some(reference(text, dollar)?.0))
}

/// The text that takes the place of a parameter with this value.
///
/// In older releases Java's regular expressions remove one level of backslashes. Pig then removes any before a `$`.
/// See `PreprocessorContext`, and the conformance case parameters/backslash-in-a-value-is-dropped.
pub fn inserted_text(value: SmolStr, release: Release) -> SmolStr {
    if !value.contains('\\') {
        return value;
    }
    if release.has(Behaviour::ParametersKeepBackslashes) {
        return value.replace("\\$", "$").into();
    }
    let mut unescaped = String::new();
    let mut characters = value.chars();
    while let Some(character) = characters.next() {
        if character == '\\' {
            unescaped.extend(characters.next());
        } else {
            unescaped.push(character);
        }
    }
    unescaped.replace("\\$", "$").into()
}

/// The first character whose lone backslash is dropped, where that changes what a string or a regex means.
fn lost_escape(value: &str) -> Option<char> {
    let mut rest = value;
    while let Some((_, after)) = rest.split_once('\\') {
        let escaped = after.chars().next()?;
        if escaped.is_ascii_alphanumeric() || ".|*+?()[]{}^".contains(escaped) {
            return Some(escaped);
        }
        rest = &after[escaped.len_utf8()..];
    }
    None
}

/// See the conformance case reports/backslash-from-shell-command.
fn lost_backslash(name: &str, escaped: char, at: TextRange) -> Diagnostic<TextRange> {
    let message = format!("Pig drops a backslash from the value of `{name}`, so `\\{escaped}` becomes `{escaped}`");
    let remedy = if "tnr".contains(escaped) {
        format!(r"substitution removes one level of backslashes, so the value needs two: `\\{escaped}`")
    } else {
        format!(r"substitution and the string each remove one level, so the value needs four: `\\\\{escaped}`")
    };
    Diagnostic::warning(Code::BadParameter, at, message).note(remedy)
}

/// Skips a value in quotes as Pig's PigFileParser.jj does: a quote after a backslash is part of the value, unless it is
/// the last quote in the text.
pub(super) fn literal(text: &str, start: usize) -> Option<usize> {
    let quote = byte(text, start);
    let mut end = None;
    for found in memchr::memchr_iter(quote, &text.as_bytes()[start + 1..]) {
        end = Some(start + found + 2);
        if quote == b'`' || byte(text, start + found) != b'\\' {
            break;
        }
    }
    end
}
