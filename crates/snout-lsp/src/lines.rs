//! Converts between the protocol's positions and byte offsets.

use snout_syntax::{ColumnUnit, LineColumn, LineIndex, TextRange, TextSize};
use tower_lsp::lsp_types::{Position, Range};

use crate::ill_formed::{Fragment, STAND_IN_BYTES, Unmarked, unmark};

/// The unit in which a position counts along its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    Utf16,
}

/// A text with its line index, and with the ill-formed fragments that the editor's copy has in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lines {
    text: String,
    index: LineIndex,
    encoding: Encoding,
    /// The offset of each U+FFFD that stands for something else in the editor's text.
    fragments: Vec<(usize, Fragment)>,
    /// The offsets of the fragments that are stray bytes. Each is one byte in the editor, and three bytes here.
    stray_bytes: Vec<usize>,
}

impl Lines {
    pub(crate) fn new(text: String, encoding: Encoding) -> Lines {
        Lines { index: LineIndex::new(&text), text, encoding, fragments: Vec::new(), stray_bytes: Vec::new() }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Without a range, all of the text is replaced. The new text may have the marks of [`crate::ill_formed`].
    pub(crate) fn edit(&mut self, range: Option<Range>, marked: &str) {
        let old = match range {
            Some(range) => {
                self.split_pair_at(range.start);
                self.split_pair_at(range.end);
                self.offsets(range).into()
            }
            None => 0..self.text.len(),
        };
        let inserted = unmark(marked);
        self.splice(old.clone(), &inserted);
        self.join_pair_at(old.start + inserted.text.len());
        self.join_pair_at(old.start);
    }

    /// An editor that counts UTF-16 units can edit between the two halves of a character.
    fn split_pair_at(&mut self, position: Position) {
        let start = self.offset(position);
        let Some(character) = self.text[start.into()..].chars().next() else { return };
        let is_inside = self.encoding == Encoding::Utf16 && character.len_utf16() == 2 && {
            let found = self.position(start);
            found.line == position.line && found.character + 1 == position.character
        };
        if is_inside {
            let mut halves = [0; 2];
            character.encode_utf16(&mut halves);
            let fragments = vec![(0, Fragment::Surrogate(halves[0])), (STAND_IN_BYTES, Fragment::Surrogate(halves[1]))];
            let start = usize::from(start);
            self.splice(start..start + character.len_utf8(), &Unmarked { text: "\u{fffd}\u{fffd}".into(), fragments });
        }
    }

    /// Two halves that an edit has brought together are one character again.
    fn join_pair_at(&mut self, offset: usize) {
        let Ok(second @ 1..) = self.fragments.binary_search_by_key(&offset, |(start, _)| *start) else { return };
        if let [(start, Fragment::Surrogate(high)), (_, Fragment::Surrogate(low))] = self.fragments[second - 1..=second]
            && start + STAND_IN_BYTES == offset
            && self.encoding == Encoding::Utf16
            && let Ok(character) = String::from_utf16(&[high, low])
        {
            self.splice(start..offset + STAND_IN_BYTES, &Unmarked { text: character.into(), fragments: Vec::new() });
        }
    }

    fn splice(&mut self, old: std::ops::Range<usize>, Unmarked { text: inserted, fragments }: &Unmarked<'_>) {
        self.text.replace_range(old.clone(), inserted);
        self.index.update(&self.text, old.clone(), inserted.len());

        let first = self.fragments.partition_point(|(start, _)| *start < old.start);
        let last = self.fragments.partition_point(|(start, _)| *start < old.end);
        for (start, _) in &mut self.fragments[last..] {
            *start = *start - old.len() + inserted.len();
        }
        self.fragments.splice(first..last, fragments.iter().map(|&(start, fragment)| (old.start + start, fragment)));
        self.stray_bytes.clear();
        for &(start, fragment) in &self.fragments {
            if fragment == Fragment::StrayByte {
                self.stray_bytes.push(start);
            }
        }
    }

    /// A position past the end of its line, or of the text, means that end. A position inside a character means the
    /// character's start.
    pub(crate) fn offset(&self, Position { line, character }: Position) -> TextSize {
        if self.encoding == Encoding::Utf16 {
            return self.index.offset(&self.text, LineColumn { line, column: character }, ColumnUnit::Utf16);
        }
        let Some(line_range) = self.index.line_range(&self.text, line) else { return TextSize::of(&self.text) };
        let start = usize::from(line_range.start());
        let mut column = character;
        for &stray in &self.stray_bytes[self.stray_bytes_before(start)..] {
            if stray - start >= column as usize {
                break;
            }
            column = column.saturating_add(STAND_IN_BYTES as u32 - 1);
        }
        self.index.offset(&self.text, LineColumn { line, column }, ColumnUnit::Utf8)
    }

    pub(crate) fn position(&self, offset: TextSize) -> Position {
        if self.encoding == Encoding::Utf16 {
            let LineColumn { line, column } = self.index.line_column(&self.text, offset, ColumnUnit::Utf16);
            return Position::new(line, column);
        }
        let LineColumn { line, column } = self.index.line_column(&self.text, offset, ColumnUnit::Utf8);
        let end = self.text.floor_char_boundary(offset.into());
        let strays = self.stray_bytes_before(end) - self.stray_bytes_before(end - column as usize);
        Position::new(line, column - (strays * (STAND_IN_BYTES - 1)) as u32)
    }

    fn stray_bytes_before(&self, offset: usize) -> usize {
        self.stray_bytes.partition_point(|start| *start < offset)
    }

    pub(crate) fn offsets(&self, range: Range) -> TextRange {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        TextRange::new(start.min(end), start.max(end))
    }

    pub(crate) fn range(&self, range: TextRange) -> Range {
        Range::new(self.position(range.start()), self.position(range.end()))
    }
}

/// Converts ranges in a file that may not be open. An editor does not count the file's byte order mark.
pub(crate) struct FileLines {
    byte_order_mark: TextSize,
    lines: Lines,
}

impl FileLines {
    pub(crate) fn new(text: &str, encoding: Encoding) -> FileLines {
        let shown = text.trim_start_matches('\u{feff}');
        let byte_order_mark = TextSize::of(text) - TextSize::of(shown);
        FileLines { byte_order_mark, lines: Lines::new(shown.into(), encoding) }
    }

    pub(crate) fn range(&self, range: TextRange) -> Range {
        self.lines.range(range.checked_sub(self.byte_order_mark).unwrap_or(range))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ill_formed::json_with_marks;

    fn pairs<T: Copy>(items: &[T]) -> Vec<[T; 2]> {
        let mut pairs = Vec::new();
        for first in items {
            for second in items {
                pairs.push([*first, *second]);
            }
        }
        pairs
    }

    #[test]
    fn every_small_edit_gives_the_lines_of_a_fresh_text() {
        let texts = ["", "a", "\r", "\n", "\r\n", "\n\r", "a\r\rb\n", "\ra\né😀\r\n\n"];
        let positions: Vec<_> = (0..20).map(|number| Position::new(number / 4, number % 4)).collect();
        for [text, inserted] in pairs(&texts) {
            for [start, end] in pairs(&positions) {
                let range = Range::new(start, end);
                let mut lines = Lines::new(text.to_string(), Encoding::Utf16);
                lines.edit(Some(range), inserted);
                let fresh = Lines::new(lines.text.clone(), Encoding::Utf16);
                assert_eq!(lines.index, fresh.index, "{text:?} {range:?} {inserted:?}");
            }
        }
    }

    #[test]
    fn any_edits_of_utf16_units_leave_the_text_that_the_editor_has() {
        let pieces: [&[u16]; 6] = [&[], &[0x61], &[0xD83D], &[0xDE00], &[0xD83D, 0xDE01], &[0xDE02, 0xFDD0, 0xD83C]];
        let mut edits = Vec::new();
        for piece in pieces {
            for start in 0..4 {
                edits.extend((start..4).map(|end| (start, end, piece)));
            }
        }
        for pair in pairs(&edits) {
            let mut units: Vec<u16> = "😀😀x".encode_utf16().collect();
            let mut lines = Lines::new("😀😀x".into(), Encoding::Utf16);
            for (start, end, piece) in pair {
                let escapes: String = piece.iter().map(|unit| format!("\\u{unit:04x}")).collect();
                let json = format!("\"{escapes}\"");
                let marked: String = serde_json::from_str(&json_with_marks(json.as_bytes())).unwrap();
                lines.edit(Some(Range::new(Position::new(0, start as u32), Position::new(0, end as u32))), &marked);
                units.splice(start.min(units.len())..end.min(units.len()), piece.iter().copied());
                assert_eq!(lines.text, String::from_utf16_lossy(&units), "{pair:x?}");
            }
        }
    }

    #[test]
    fn a_stray_byte_is_one_column_in_utf8() {
        let mut lines = Lines::new(String::new(), Encoding::Utf8);
        lines.edit(None, &json_with_marks(b"\xe9\n\xe9t\xe9 x"));
        lines.edit(Some(Range::new(Position::new(1, 4), Position::new(1, 5))), "yz");
        assert_eq!(lines.text, "\u{fffd}\n\u{fffd}t\u{fffd} yz");
        assert_eq!(lines.position(TextSize::of(lines.text())), Position::new(1, 6));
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
