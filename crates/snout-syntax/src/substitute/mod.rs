//! Parameter substitution. Before it, snout handles text that Pig itself cannot read: programs that embed Pig,
//! templates and pasted text.

mod assignments;
mod embedded;
mod expander;
mod parameters;
mod pasted;
mod preprocessor;
mod references;
mod templates;
mod unicode;

use std::sync::Arc;

pub use expander::inserted_text;
pub use parameters::{MAX_EXPANSION, Parameters};
pub use references::{ParameterReference, parameter_references};
use smol_str::SmolStr;
use snout_data::Unseen;
use text_size::{TextRange, TextSize};

use crate::{Diagnostic, MappedText, Span};

/// Returns the output of a backtick command or the reason why it failed. `None` means that the command has not run.
pub type Commands<'a> = dyn FnMut(&str) -> Option<Result<Arc<str>, Arc<str>>> + 'a;

pub struct Substituted {
    /// Anything that has no value is left as a placeholder, `${NAME}`.
    pub text: MappedText,
    /// Each use of a parameter, backtick command or template that has no value, with the name in its placeholder.
    pub unset: Vec<(SmolStr, Unseen, Span)>,
    /// Each `$NAME` and `${NAME}`, with the value that it has there.
    pub uses: Vec<(SmolStr, Option<SmolStr>, Span)>,
    pub declarations: Vec<Declaration>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A `%default` or `%declare`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub name: SmolStr,
    pub name_at: Span,
    /// The value as it is written, with any quotes.
    pub value_at: Span,
    pub is_default: bool,
    /// This is false for a `%default` of a parameter that already has a value.
    pub takes_effect: bool,
}

/// Applies `%default` and `%declare` and replaces parameters, leaving the bodies of macros alone.
pub fn substitute(text: &MappedText, parameters: &mut Parameters, commands: &mut Commands<'_>) -> Substituted {
    let mut result = Substituted::of(text);
    embedded::set_aside(&mut result, parameters.is_strict());
    templates::replace(&mut result, parameters.is_strict());
    pasted::repair(&mut result);
    unicode::decode(&mut result);
    if preprocessor::run(&mut result, parameters, commands) {
        // Grunt decodes again, and so finds the escapes that values brought in.
        // See the conformance case syntax-more/doubled-unicode-escape-in-a-value.
        unicode::decode(&mut result);
    }
    result
}

impl Substituted {
    fn of(text: &MappedText) -> Substituted {
        Substituted { text: text.clone(), unset: vec![], uses: vec![], declarations: vec![], diagnostics: vec![] }
    }

    /// Reports a diagnostic whose ranges are in the text as it now stands.
    fn report(&mut self, diagnostic: Diagnostic<TextRange>) {
        self.diagnostics.push(self.text.locate(&diagnostic, TextSize::new(0)));
    }

    fn replace<S: AsRef<str>>(&mut self, replacements: Vec<(TextRange, S)>) {
        self.text = self.text.replace(replacements);
    }
}
