//! Text that remembers where each part of it was written.

use std::sync::Arc;

use text_size::{TextRange, TextSize};

use crate::{Diagnostic, FileId, Span};

/// Text made from one file by any number of slicings and replacements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MappedText {
    text: Arc<str>,
    file: FileId,
}

impl MappedText {
    pub fn of_file(file: FileId, text: Arc<str>) -> MappedText {
        MappedText { text, file }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn file(&self) -> FileId {
        self.file
    }

    pub fn slice(&self, _range: TextRange) -> MappedText {
        todo!()
    }

    /// Applies replacements, which come in order and do not overlap.
    pub fn replace<S: AsRef<str>>(&self, _replacements: impl IntoIterator<Item = (TextRange, S)>) -> MappedText {
        todo!()
    }

    /// Where a range was written. A part of a replacement stands for all that it replaced.
    pub fn span(&self, _range: TextRange) -> Span {
        todo!()
    }

    /// Where a range was written, if the user wrote exactly this text there.
    pub fn exact_span(&self, _range: TextRange) -> Option<Span> {
        todo!()
    }

    /// Where an offset of the file ended up in this text.
    pub fn offset_of(&self, _written: TextSize) -> Option<TextSize> {
        todo!()
    }

    /// Places a diagnostic, whose ranges count from `start` in this text, in the file.
    pub fn locate(&self, diagnostic: &Diagnostic<TextRange>, start: TextSize) -> Diagnostic {
        diagnostic.relocate(|range| self.span(range + start), |range| self.exact_span(range + start))
    }
}
