//! Converts between the protocol's positions and byte offsets.

use std::sync::OnceLock;

use snout_syntax::{TextRange, TextSize};
use tower_lsp::lsp_types::{Position, Range};

/// The unit in which a position counts along its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    Utf16,
}

/// A text with the starts of its lines, which an edit adjusts rather than finds again.
///
/// `\n`, `\r\n` and `\r` each end a line. The line-index crate does not know the last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lines {
    text: String,
    starts: Vec<usize>,
    encoding: Encoding,
    /// The end of each character outside ASCII, and how many more bytes than UTF-16 units the text has up to there.
    surplus: OnceLock<Vec<(u32, u32)>>,
}

impl Lines {
    pub(crate) fn new(text: String, encoding: Encoding) -> Lines {
        let starts = std::iter::once(0).chain(line_starts(&text, 0..text.len())).collect();
        Lines { text, starts, encoding, surplus: OnceLock::new() }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Without a range, all of the text is replaced.
    pub(crate) fn edit(&mut self, range: Option<Range>, inserted: &str) {
        let old: std::ops::Range<usize> = range.map_or(0..self.text.len(), |range| self.offsets(range).into());
        self.text.replace_range(old.clone(), inserted);
        self.surplus.take();
        // Whether a `\r` just before the edit ends a line depends on what now follows it.
        let scanned = old.start.saturating_sub(1)..old.start + inserted.len();
        let first = self.starts.partition_point(|start| *start <= scanned.start);
        let last = self.starts.partition_point(|start| *start <= old.end);
        self.starts[last..].iter_mut().for_each(|start| *start = *start - old.len() + inserted.len());
        self.starts.splice(first..last, line_starts(&self.text, scanned));
    }

    /// A position past the end of its line, or of the text, means that end. One inside a character means its start.
    pub(crate) fn offset(&self, position: Position) -> TextSize {
        let (line, column) = (position.line as usize, position.character as usize);
        let Some(&start) = self.starts.get(line) else { return TextSize::of(&self.text) };
        let end = self.starts.get(line + 1).copied().unwrap_or(self.text.len());
        let line = self.text[start..end].trim_end_matches(['\r', '\n']);
        let bytes = match self.encoding {
            Encoding::Utf16 if !line.is_ascii() => {
                let mut units = 0;
                let beyond = line.char_indices().find(|(_, character)| {
                    units += character.len_utf16();
                    units > column
                });
                beyond.map_or(line.len(), |(index, _)| index)
            }
            _ => line.floor_char_boundary(column),
        };
        TextSize::new((start + bytes) as u32)
    }

    pub(crate) fn offsets(&self, range: Range) -> TextRange {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        TextRange::new(start.min(end), start.max(end))
    }

    pub(crate) fn position(&self, offset: TextSize) -> Position {
        let offset = self.text.floor_char_boundary(offset.into());
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        Position::new(line as u32, self.units_before(offset) - self.units_before(self.starts[line]))
    }

    /// It does not count along the line, since one answer may have thousands of positions on a very long one.
    fn units_before(&self, offset: usize) -> u32 {
        if self.encoding == Encoding::Utf8 {
            return offset as u32;
        }
        let surplus = self.surplus.get_or_init(|| surplus(&self.text));
        let earlier = &surplus[..surplus.partition_point(|(end, _)| *end as usize <= offset)];
        offset as u32 - earlier.last().map_or(0, |(_, bytes)| *bytes)
    }

    pub(crate) fn range(&self, range: TextRange) -> Range {
        Range::new(self.position(range.start()), self.position(range.end()))
    }
}

fn surplus(text: &str) -> Vec<(u32, u32)> {
    if text.is_ascii() {
        return Vec::new();
    }
    let wide = text.char_indices().filter(|(_, character)| !character.is_ascii());
    let totals = wide.scan(0, |total, (start, character)| {
        *total += character.len_utf8() - character.len_utf16();
        Some(((start + character.len_utf8()) as u32, *total as u32))
    });
    totals.collect()
}

/// Converts ranges in a file that may not be open. An editor does not count its byte order mark.
pub(crate) fn ranges_in(text: &str, encoding: Encoding) -> impl Fn(TextRange) -> Range + use<> {
    let shown = text.trim_start_matches('\u{feff}');
    let (mark, lines) = (TextSize::of(text) - TextSize::of(shown), Lines::new(shown.into(), encoding));
    move |range| lines.range(range.checked_sub(mark).unwrap_or(range))
}

/// The offsets after the line ends whose last byte is in a part of the text.
fn line_starts(text: &str, part: std::ops::Range<usize>) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[part.clone()]).map(move |index| part.start + index);
    ends.filter(|end| !bytes[*end..].starts_with(b"\r\n")).map(|end| end + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_small_edit_gives_the_lines_of_a_fresh_text() {
        let texts = ["", "a", "\r", "\n", "\r\n", "\n\r", "a\r\rb\n", "\ra\né😀\r\n\n"];
        let positions: Vec<_> = (0..5).flat_map(|line| (0..4).map(move |column| Position::new(line, column))).collect();
        for (text, inserted) in texts.iter().flat_map(|text| texts.map(|inserted| (text, inserted))) {
            for range in positions.iter().flat_map(|start| positions.iter().map(|end| Range::new(*start, *end))) {
                let mut lines = Lines::new(text.to_string(), Encoding::Utf16);
                lines.edit(Some(range), inserted);
                assert_eq!(lines, Lines::new(lines.text.clone(), Encoding::Utf16), "{text:?} {range:?} {inserted:?}");
            }
        }
    }

    #[test]
    fn a_column_counts_the_units_of_its_own_line_after_each_edit() {
        let mut lines = Lines::new("é😀\n€😀x".into(), Encoding::Utf16);
        let end = |lines: &Lines| lines.position(TextSize::of(lines.text()));
        assert_eq!(end(&lines), Position::new(1, 4));
        lines.edit(Some(Range::new(Position::new(1, 0), Position::new(1, 1))), "😀é");
        assert_eq!(end(&lines), Position::new(1, 6));
    }

    #[test]
    fn positions_are_clamped_to_characters_lines_and_the_text() {
        let offset = |encoding, line, column| {
            u32::from(Lines::new("é😀x\r\nab\rc".into(), encoding).offset(Position::new(line, column)))
        };
        assert_eq!([0, 1, 2, 3, 4, 99].map(|column| offset(Encoding::Utf16, 0, column)), [0, 2, 2, 6, 7, 7]);
        assert_eq!([0, 1, 2, 5, 6, 99].map(|column| offset(Encoding::Utf8, 0, column)), [0, 0, 2, 2, 6, 7]);
        assert_eq!([1, 2, 3, u32::MAX].map(|line| offset(Encoding::Utf16, line, u32::MAX)), [11, 13, 13, 13]);
    }
}
