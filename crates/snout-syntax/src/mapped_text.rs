//! Text that remembers where each part of it was written.

use std::sync::Arc;

use text_size::{TextRange, TextSize};

use crate::{Diagnostic, FileId, Span};

/// Text made from one file by any number of slicings and replacements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MappedText {
    text: Arc<str>,
    file: FileId,
    /// The segments cover the text in order. Only an empty text has an empty segment.
    segments: Arc<[Segment]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Segment {
    here: TextRange,
    written: TextRange,
    /// The text is as it was written, rather than a replacement for it.
    verbatim: bool,
}

impl Segment {
    /// Where a part of the segment was written.
    fn source_of(&self, part: TextRange) -> TextRange {
        if self.verbatim { part - self.here.start() + self.written.start() } else { self.written }
    }
}

impl MappedText {
    pub fn of_file(file: FileId, text: Arc<str>) -> MappedText {
        let all = TextRange::up_to(TextSize::of(&*text));
        MappedText { text, file, segments: Arc::new([Segment { here: all, written: all, verbatim: true }]) }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn file(&self) -> FileId {
        self.file
    }

    pub fn slice(&self, range: TextRange) -> MappedText {
        let mut builder = MappedTextBuilder::new(self, range.len());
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
        let mut builder = MappedTextBuilder::new(self, end);
        let mut copied = TextSize::new(0);
        for (range, text) in replacements {
            builder.copy(TextRange::new(copied, range.start()));
            builder.push(text.as_ref(), self.span(range).range, false);
            copied = range.end();
        }
        builder.copy(TextRange::new(copied, end));
        builder.finish(TextRange::up_to(end))
    }

    /// Where a range was written. Any part of a replacement maps to all of the text that it replaced.
    pub fn span(&self, range: TextRange) -> Span {
        let source = |segment: &Segment| segment.source_of(segment.here.intersect(range).unwrap_or(segment.here));
        let segments = self.segments_in(range);
        Span { file: self.file, range: source(&segments[0]).cover(source(&segments[segments.len() - 1])) }
    }

    /// Where a range was written, if the user wrote exactly this text there.
    pub fn exact_span(&self, range: TextRange) -> Option<Span> {
        let [segment] = self.segments_in(range) else { return None };
        let range = if segment.verbatim {
            segment.source_of(segment.here.intersect(range)?)
        } else if range == TextRange::empty(segment.here.end()) {
            TextRange::empty(segment.written.end())
        } else if range == TextRange::empty(segment.here.start()) {
            TextRange::empty(segment.written.start())
        } else {
            return None;
        };
        Some(Span { file: self.file, range })
    }

    /// Where an offset of the file ended up in this text. Replaced text maps to the start of its replacement.
    pub fn offset_of(&self, written: TextSize) -> Option<TextSize> {
        let after = self.segments.partition_point(|segment| segment.written.start() <= written);
        let segment = self.segments[..after].last().filter(|segment| written <= segment.written.end())?;
        Some(if segment.verbatim {
            segment.here.start() + (written - segment.written.start())
        } else if written == segment.written.end() {
            segment.here.end()
        } else {
            segment.here.start()
        })
    }

    /// The replacements that lie inside a range, each with the text that it replaced.
    pub fn replacements(&self, range: TextRange) -> impl Iterator<Item = (TextRange, Span)> {
        let inside = self
            .segments_in(range)
            .iter()
            .filter(move |segment| !segment.verbatim && range.contains_range(segment.here));
        inside.map(|segment| (segment.here, Span { file: self.file, range: segment.written }))
    }

    /// Places a diagnostic, whose ranges count from `start` in this text, in the file.
    pub fn locate(&self, diagnostic: &Diagnostic<TextRange>, start: TextSize) -> Diagnostic {
        diagnostic.relocate(|range| self.span(range + start), |range| self.exact_span(range + start))
    }

    /// The segments that a range overlaps. An empty range belongs to the text before it.
    fn segments_in(&self, range: TextRange) -> &[Segment] {
        let last =
            self.segments.partition_point(|segment| segment.here.end() < range.end()).min(self.segments.len() - 1);
        let first = self.segments[..last].partition_point(|segment| segment.here.end() <= range.start());
        &self.segments[first..=last]
    }
}

struct MappedTextBuilder<'a> {
    source: &'a MappedText,
    text: String,
    segments: Vec<Segment>,
}

impl<'a> MappedTextBuilder<'a> {
    fn new(source: &'a MappedText, capacity: TextSize) -> Self {
        MappedTextBuilder { source, text: String::with_capacity(capacity.into()), segments: Vec::new() }
    }

    fn copy(&mut self, range: TextRange) {
        for segment in self.source.segments_in(range) {
            if let Some(part) = segment.here.intersect(range) {
                self.push(&self.source.as_str()[part], segment.source_of(part), segment.verbatim);
            }
        }
    }

    fn push(&mut self, text: &str, written: TextRange, verbatim: bool) {
        if !text.is_empty() {
            let here = TextRange::at(TextSize::of(&self.text), TextSize::of(text));
            self.segments.push(Segment { here, written, verbatim });
            self.text.push_str(text);
        }
    }

    fn finish(mut self, taken: TextRange) -> MappedText {
        if self.segments.is_empty() {
            self.segments.push(Segment {
                here: TextRange::default(),
                written: self.source.span(taken).range,
                verbatim: false,
            });
        }
        MappedText { text: self.text.into(), file: self.source.file, segments: self.segments.into() }
    }
}
