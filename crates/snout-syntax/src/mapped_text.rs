//! Text that remembers where each part of it was written.

use std::sync::Arc;

use text_size::{TextRange, TextSize};

use crate::{Diagnostic, FileId, Span};

/// Text made from one file by any number of slicings and replacements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MappedText {
    text: Arc<str>,
    file: FileId,
    /// They cover the text in order. Only an empty text has an empty piece.
    pieces: Arc<[Piece]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Piece {
    here: TextRange,
    written: TextRange,
    /// The text is as it was written, rather than a replacement for it.
    verbatim: bool,
}

impl Piece {
    /// Where a part of the piece was written.
    fn source_of(&self, part: TextRange) -> TextRange {
        if self.verbatim { part - self.here.start() + self.written.start() } else { self.written }
    }
}

impl MappedText {
    pub fn of_file(file: FileId, text: Arc<str>) -> MappedText {
        let all = TextRange::up_to(TextSize::of(&*text));
        MappedText { text, file, pieces: Arc::new([Piece { here: all, written: all, verbatim: true }]) }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn file(&self) -> FileId {
        self.file
    }

    pub fn slice(&self, range: TextRange) -> MappedText {
        let mut builder = Builder::new(self, range.len());
        builder.copy(range);
        builder.finish(range)
    }

    /// Applies replacements, which come in order and do not overlap.
    pub fn replace<S: AsRef<str>>(&self, replacements: impl IntoIterator<Item = (TextRange, S)>) -> MappedText {
        let mut replacements = replacements.into_iter().peekable();
        if replacements.peek().is_none() {
            return self.clone();
        }
        let end = TextSize::of(self.as_str());
        let mut builder = Builder::new(self, end);
        let mut copied = TextSize::new(0);
        for (range, text) in replacements {
            builder.copy(TextRange::new(copied, range.start()));
            builder.push(text.as_ref(), self.span(range).range, false);
            copied = range.end();
        }
        builder.copy(TextRange::new(copied, end));
        builder.finish(TextRange::up_to(end))
    }

    /// Where a range was written. A part of a replacement stands for all that it replaced.
    pub fn span(&self, range: TextRange) -> Span {
        let source = |piece: &Piece| piece.source_of(piece.here.intersect(range).unwrap_or(piece.here));
        let pieces = self.pieces_in(range);
        Span { file: self.file, range: source(&pieces[0]).cover(source(&pieces[pieces.len() - 1])) }
    }

    /// Where a range was written, if the user wrote exactly this text there.
    pub fn exact_span(&self, range: TextRange) -> Option<Span> {
        let [piece] = self.pieces_in(range) else { return None };
        let range = if piece.verbatim {
            piece.source_of(piece.here.intersect(range)?)
        } else if range == TextRange::empty(piece.here.end()) {
            TextRange::empty(piece.written.end())
        } else if range == TextRange::empty(piece.here.start()) {
            TextRange::empty(piece.written.start())
        } else {
            return None;
        };
        Some(Span { file: self.file, range })
    }

    /// Where an offset of the file ended up in this text. What was replaced ends up where its replacement starts.
    pub fn offset_of(&self, written: TextSize) -> Option<TextSize> {
        let after = self.pieces.partition_point(|piece| piece.written.start() <= written);
        let piece = self.pieces[..after].last().filter(|piece| written <= piece.written.end())?;
        Some(if piece.verbatim {
            piece.here.start() + (written - piece.written.start())
        } else if written == piece.written.end() {
            piece.here.end()
        } else {
            piece.here.start()
        })
    }

    /// The replacements that lie inside a range, each with the text that it replaced.
    pub fn replacements(&self, range: TextRange) -> impl Iterator<Item = (TextRange, Span)> {
        let inside =
            self.pieces_in(range).iter().filter(move |piece| !piece.verbatim && range.contains_range(piece.here));
        inside.map(|piece| (piece.here, Span { file: self.file, range: piece.written }))
    }

    /// Places a diagnostic, whose ranges count from `start` in this text, in the file.
    pub fn locate(&self, diagnostic: &Diagnostic<TextRange>, start: TextSize) -> Diagnostic {
        diagnostic.relocate(|range| self.span(range + start), |range| self.exact_span(range + start))
    }

    /// The pieces that a range overlaps. An empty range belongs to the text before it.
    fn pieces_in(&self, range: TextRange) -> &[Piece] {
        let last = self.pieces.partition_point(|piece| piece.here.end() < range.end()).min(self.pieces.len() - 1);
        let first = self.pieces[..last].partition_point(|piece| piece.here.end() <= range.start());
        &self.pieces[first..=last]
    }
}

struct Builder<'a> {
    source: &'a MappedText,
    text: String,
    pieces: Vec<Piece>,
}

impl<'a> Builder<'a> {
    fn new(source: &'a MappedText, capacity: TextSize) -> Self {
        Builder { source, text: String::with_capacity(capacity.into()), pieces: Vec::new() }
    }

    fn copy(&mut self, range: TextRange) {
        for piece in self.source.pieces_in(range) {
            if let Some(part) = piece.here.intersect(range) {
                self.push(&self.source.as_str()[part], piece.source_of(part), piece.verbatim);
            }
        }
    }

    fn push(&mut self, text: &str, written: TextRange, verbatim: bool) {
        if !text.is_empty() {
            let here = TextRange::at(TextSize::of(&self.text), TextSize::of(text));
            self.pieces.push(Piece { here, written, verbatim });
            self.text.push_str(text);
        }
    }

    fn finish(mut self, taken: TextRange) -> MappedText {
        if self.pieces.is_empty() {
            self.pieces.push(Piece {
                here: TextRange::default(),
                written: self.source.span(taken).range,
                verbatim: false,
            });
        }
        MappedText { text: self.text.into(), file: self.source.file, pieces: self.pieces.into() }
    }
}
