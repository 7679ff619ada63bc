//! The values of parameters, and their expansion in a stretch of text.

use memchr::memchr;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, format_smolstr};
use snout_data::Unseen;
use text_size::TextRange;

use super::{Commands, Substituted, templates};
use crate::scan::{self, byte, range};
use crate::{Code, Diagnostic};

/// The most bytes that parameters' values may add to one script, with its macros and the files that it reads.
pub const MAX_EXPANSION: usize = 16 << 20;

/// The parameters in force, in nested scopes: a macro call or `exec` opens one.
#[derive(Clone, Debug, Default)]
pub struct Parameters {
    ignores_directives: bool,
    outermost: Scope,
    inner: Vec<Scope>,
    /// What hides each declared parameter that stands as its own placeholder.
    unseen: FxHashMap<SmolStr, Unseen>,
    is_strict: bool,
    /// The bytes that values have added so far.
    expanded: usize,
}

type Scope = FxHashMap<SmolStr, SmolStr>;

impl Parameters {
    /// Parameters that never get a value, so that each use stays a placeholder and the text keeps its written shape.
    pub fn never_set() -> Parameters {
        Parameters { ignores_directives: true, ..Parameters::default() }
    }

    pub fn push_scope(&mut self) {
        self.inner.push(Scope::default());
    }

    pub fn pop_scope(&mut self) {
        self.inner.pop();
    }

    /// Binds a macro's parameter or result, with no expansion of the value.
    pub fn bind(&mut self, name: &str, value: &str) {
        self.inner.last_mut().unwrap_or(&mut self.outermost).insert(name.into(), value.into());
    }

    pub fn get(&self, name: &str) -> Option<&SmolStr> {
        self.inner.iter().rev().chain([&self.outermost]).find_map(|scope| scope.get(name))
    }

    /// Says that no template engine will see the script, as under `--strict` or in a run. What looks like a template
    /// is then left alone where Pig could read it: in a string, and as the nested bags `{{x}}`.
    pub fn be_strict(&mut self) {
        self.is_strict = true;
    }

    /// Whether values have added more than [`MAX_EXPANSION`], after which none is replaced.
    pub fn is_past_limit(&self) -> bool {
        self.expanded > MAX_EXPANSION
    }

    pub(super) fn is_strict(&self) -> bool {
        self.is_strict
    }

    fn what_hides(&self, name: &str) -> Unseen {
        match self.unseen.get(name) {
            Some(hidden) => hidden.clone(),
            None if name.starts_with(templates::PREFIX) => Unseen::Template,
            None => Unseen::Parameter(name.into()),
        }
    }
}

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
            self.result.unset.push((name.into(), self.parameters.what_hides(name), span));
            return placeholder(name);
        };
        let was_within_limit = !self.parameters.is_past_limit();
        self.parameters.expanded = self.parameters.expanded.saturating_add(value.len());
        if self.parameters.is_past_limit() {
            if was_within_limit {
                let message = format!("parameters expand to more than the limit of {} MiB", MAX_EXPANSION >> 20);
                self.result.report(Diagnostic::error(Code::LimitExceeded, at, message));
            }
            self.result.unset.push((name.into(), Unseen::Mistake, span));
            return placeholder(name);
        }
        if value.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1 {
            let diagnostic =
                Diagnostic::error(Code::BadParameter, at, format!("the value of `{name}` ends in a lone backslash"));
            self.result.report(diagnostic.note("substitution removes one level of backslashes, so double each one"));
        } else if let Some(escaped) = lost_escape(&value) {
            self.result.report(lost_backslash(name, escaped, at));
        }
        let mut carried = Vec::from_iter(placeholders(&value).collect::<FxHashSet<_>>());
        carried.sort_unstable();
        self.result.unset.extend(carried.into_iter().map(|name| (name.into(), self.parameters.what_hides(name), span)));
        without_backslashes(value)
    }

    fn expanded_text(&mut self, within: TextRange) -> String {
        let mut replacements = Vec::new();
        self.expand(within, &mut replacements);
        let mut text = String::new();
        let mut copied = within.start();
        for (range, value) in replacements {
            text += &self.text[TextRange::new(copied, range.start())];
            text += &value;
            copied = range.end();
        }
        text + &self.text[TextRange::new(copied, within.end())]
    }

    /// Gives a parameter its value, unless it has one that is to be kept. Says whether it did.
    pub(super) fn assign(&mut self, name: &str, value: Value, overwrite: bool) -> bool {
        if self.parameters.ignores_directives {
            return false;
        }
        let takes_effect = overwrite || self.parameters.get(name).is_none();
        let inside = |at: TextRange| range(usize::from(at.start()) + 1, usize::from(at.end()) - 1);
        let value = match value {
            Value::Quoted(at) if self.text[at].starts_with('`') => {
                if !takes_effect {
                    return false;
                }
                let command = self.expanded_text(inside(at));
                self.output_of(name, &command, at)
            }
            Value::Quoted(at) => self.expanded_text(inside(at)),
            Value::Bare(at) => self.expanded_text(at),
        };
        if takes_effect {
            self.parameters.bind(name, &value);
        }
        takes_effect
    }

    fn output_of(&mut self, name: &str, command: &str, at: TextRange) -> String {
        let is_complete = placeholders(command).next().is_none();
        match is_complete.then(|| (self.commands)(command)).flatten() {
            Some(Ok(output)) => return output.trim_matches(|character| character <= ' ').to_owned(),
            Some(Err(reason)) => {
                self.result.report(Diagnostic::error(Code::FailedCommand, at, format!("the command failed: {reason}")));
                self.hide(name, Unseen::Mistake);
            }
            None => {
                let hidden = Unseen::Command(command.into());
                self.result.unset.push((name.into(), hidden.clone(), self.result.text.span(at)));
                self.hide(name, hidden);
            }
        }
        placeholder(name).into()
    }

    /// Makes a parameter stand as its own placeholder.
    pub(super) fn hide(&mut self, name: &str, cause: Unseen) {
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
        return scan::parameter_name(text, dollar + 1).map(|end| (&text[dollar + 1..end], end));
    };
    let name = &text[dollar + 2..end - 1];
    (!name.contains(':') || name.starts_with(templates::PREFIX)).then_some((name, end))
}

fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    let braced = memchr::memchr_iter(b'$', text.as_bytes()).filter(|dollar| byte(text, dollar + 1) == b'{');
    braced.filter_map(|dollar| Some(reference(text, dollar)?.0))
}

/// Java's regular expressions take one level of backslashes from a value, and Pig then takes any before a `$`.
fn without_backslashes(value: SmolStr) -> SmolStr {
    if !value.contains('\\') {
        return value;
    }
    let mut characters = value.chars();
    let unescaped =
        std::iter::from_fn(|| characters.next().and_then(|c| if c == '\\' { characters.next() } else { Some(c) }));
    unescaped.collect::<String>().replace("\\$", "$").into()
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

/// See the conformance case backslash-from-shell-command.
fn lost_backslash(name: &str, escaped: char, at: TextRange) -> Diagnostic<TextRange> {
    let message = format!("Pig drops a backslash from the value of `{name}`, so `\\{escaped}` becomes `{escaped}`");
    let remedy = if "tnr".contains(escaped) {
        format!(r"substitution removes one level of backslashes, so the value needs two: `\\{escaped}`")
    } else {
        format!(r"substitution and the string each remove one level, so the value needs four: `\\\\{escaped}`")
    };
    Diagnostic::warning(Code::BadParameter, at, message).note(remedy)
}

/// Passes a value in quotes as Pig's preprocessor does: any quote after a backslash is inside, if a later one follows.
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
