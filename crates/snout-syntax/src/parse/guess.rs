//! A guess at the mistake behind a syntax error.

use text_size::TextRange;

use super::failure_site::FailureSite;
use crate::Diagnostic;

/// A mistake that the author may have made. Its first fix, if it has one, is tried before the guess is accepted.
pub(super) struct Guess {
    pub(super) diagnostic: Diagnostic<TextRange>,
    /// The fix gives what the author meant, and not merely something that parses.
    pub(super) is_clear: bool,
}

pub(super) type Rule = fn(&FailureSite<'_>) -> Option<Guess>;

impl Guess {
    pub(super) fn clear(diagnostic: Diagnostic<TextRange>) -> Guess {
        Guess { diagnostic, is_clear: true }
    }

    pub(super) fn unclear(diagnostic: Diagnostic<TextRange>) -> Guess {
        Guess { diagnostic, is_clear: false }
    }

    /// A clear guess whose fix replaces the text at `at` with `meant`.
    pub(super) fn rewrite(at: TextRange, message: impl Into<String>, meant: &str) -> Guess {
        Guess::clear(Diagnostic::syntax(at, message).fix(format!("write `{}`", meant.trim()), at, meant))
    }

    /// A guess that has a note and no fix.
    pub(super) fn explain(at: TextRange, message: impl Into<String>, note: &str) -> Guess {
        Guess::unclear(Diagnostic::syntax(at, message).note(note))
    }

    pub(super) fn safe_if(self, is_safe: bool) -> Guess {
        Guess { diagnostic: self.diagnostic.safe_if(is_safe), ..self }
    }

    /// The edits of the first fix.
    pub(super) fn edits(&self) -> impl Iterator<Item = (TextRange, &str)> {
        let edits = match self.diagnostic.fixes.first() {
            Some(fix) => fix.edits.as_slice(),
            None => &[],
        };
        edits.iter().map(|edit| (edit.at, edit.text.as_str()))
    }
}
