//! Places in the files of a script.

use text_size::TextRange;

/// A file that takes part in one script's analysis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

impl FileId {
    /// The script itself, as opposed to what it imports.
    pub const SCRIPT: FileId = FileId(0);
}

/// A range in a file as the user wrote it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub range: TextRange,
}

impl From<Span> for TextRange {
    fn from(span: Span) -> TextRange {
        span.range
    }
}
