//! The one diagnostic type, shared by every layer that finds fault with a script.

use text_size::TextRange;

use crate::{Code, Edit, Span};

/// How many repeats of one mistake a diagnostic points at. Its fix still corrects all of them.
pub const MOST_REPEATS_SHOWN: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Hint,
    Info,
    Warning,
    /// Pig would refuse the script.
    Error,
}

/// A finding, located by `L`: a range within one statement at first, and a [`Span`] in the end.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic<L = Span> {
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    pub at: L,
    /// Other places that explain the finding.
    pub related: Vec<Label<L>>,
    pub notes: Vec<String>,
    pub fixes: Vec<Fix<L>>,
    pub pig_error: Option<u16>,
    /// The mistake is in an imported macro, whatever its arguments are. The last label is then the script's call.
    pub is_in_imported_macro: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label<L = Span> {
    pub at: L,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fix<L = Span> {
    /// An imperative phrase, such as "write `sales.price`".
    pub title: String,
    pub edits: Vec<Edit<L>>,
    /// The fix is certainly what the user meant, and does not change the results of any script that Pig runs.
    pub is_safe: bool,
}

impl<L: Copy> Fix<L> {
    fn relocate<M>(&self, locate: impl Fn(L) -> Option<M>) -> Option<Fix<M>> {
        let mut edits = Vec::new();
        for edit in &self.edits {
            edits.push(Edit { at: locate(edit.at)?, text: edit.text.clone() });
        }
        Some(Fix { title: self.title.clone(), edits, is_safe: self.is_safe })
    }
}

impl<L: Copy> Diagnostic<L> {
    pub fn new(severity: Severity, code: Code, at: L, message: impl Into<String>) -> Self {
        let message = message.into();
        Diagnostic {
            code,
            severity,
            message,
            at,
            related: vec![],
            notes: vec![],
            fixes: vec![],
            pig_error: None,
            is_in_imported_macro: false,
        }
    }

    pub fn error(code: Code, at: L, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, at, message)
    }

    pub fn warning(code: Code, at: L, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, at, message)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// For a mistake in the body of an imported macro, the script's call that led to it.
    pub fn importing_call(&self) -> Option<L> {
        if self.is_in_imported_macro { Some(self.related.last()?.at) } else { None }
    }

    pub fn pig_error(mut self, number: u16) -> Self {
        self.pig_error = Some(number);
        self
    }

    pub fn related(mut self, at: L, message: impl Into<String>) -> Self {
        self.related.push(Label { at, message: message.into() });
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Offers to replace the text at one place.
    pub fn fix(mut self, title: impl Into<String>, at: L, text: impl Into<String>) -> Self {
        self.fixes.push(Fix { title: title.into(), edits: vec![Edit { at, text: text.into() }], is_safe: false });
        self
    }

    /// Marks the last fix as safe.
    pub fn safe(self) -> Self {
        self.safe_if(true)
    }

    pub fn safe_if(mut self, is_safe: bool) -> Self {
        if let Some(fix) = self.fixes.last_mut() {
            fix.is_safe = is_safe;
        }
        self
    }

    /// Moves the diagnostic to other coordinates. A fix is dropped where `edit` finds no place for a part of it.
    pub fn relocate<M>(&self, show: impl Fn(L) -> M, edit: impl Fn(L) -> Option<M>) -> Diagnostic<M> {
        let fixes = self.fixes.iter().filter_map(|fix| fix.relocate(&edit));
        let related = self.related.iter().map(|label| Label { at: show(label.at), message: label.message.clone() });
        Diagnostic {
            code: self.code,
            severity: self.severity,
            message: self.message.clone(),
            at: show(self.at),
            related: related.collect(),
            notes: self.notes.clone(),
            fixes: fixes.collect(),
            pig_error: self.pig_error,
            is_in_imported_macro: self.is_in_imported_macro,
        }
    }
}

impl Diagnostic<TextRange> {
    /// An error that Pig's parser reports.
    pub fn syntax(at: TextRange, message: impl Into<String>) -> Self {
        Self::error(Code::SyntaxError, at, message).pig_error(1200)
    }

    /// An error that Grunt, Pig's shell, reports before the parser sees the statement.
    pub fn grunt(at: TextRange, message: impl Into<String>) -> Self {
        Self::error(Code::SyntaxError, at, message).pig_error(1000)
    }

    /// A warning about code that Pig's manual allows but that fails because of a bug in Pig.
    pub fn pig_bug(at: TextRange, message: impl Into<String>) -> Self {
        Self::warning(Code::PigBug, at, message)
    }

    /// Offers to make several replacements at once.
    pub fn fix_all<S: Into<String>>(
        mut self,
        title: impl Into<String>,
        edits: impl IntoIterator<Item = (TextRange, S)>,
    ) -> Self {
        let edits = edits.into_iter().map(|(at, text)| Edit { at, text: text.into() }).collect();
        self.fixes.push(Fix { title: title.into(), edits, is_safe: false });
        self
    }
}
