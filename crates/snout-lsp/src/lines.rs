//! Converts between the protocol's positions and byte offsets.

use std::sync::OnceLock;

use snout_syntax::{TextRange, TextSize};
use tower_lsp::lsp_types::{Position, Range};

use crate::ill_formed::{Fragment, STAND_IN_BYTES, Unmarked, unmark};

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
    /// The offset of each U+FFFD that stands for something else in the editor's text.
    fragments: Vec<(usize, Fragment)>,
    /// The end of each character that has more bytes than units, and how many more the text has up to there.
    surplus: OnceLock<Vec<(u32, u32)>>,
}

impl Lines {
    pub(crate) fn new(text: String, encoding: Encoding) -> Lines {
        let starts = std::iter::once(0).chain(line_starts(&text, 0..text.len())).collect();
        Lines { text, starts, encoding, fragments: Vec::new(), surplus: OnceLock::new() }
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
        let first = self.fragments.partition_point(|(start, _)| *start < old.start);
        let last = self.fragments.partition_point(|(start, _)| *start < old.end);
        self.fragments[last..].iter_mut().for_each(|(start, _)| *start = *start - old.len() + inserted.len());
        self.fragments.splice(first..last, fragments.iter().map(|&(start, fragment)| (old.start + start, fragment)));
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
            Encoding::Utf16 => column.min(line.len()),
            Encoding::Utf8 => {
                let mut bytes = column;
                for stray in self.stray_bytes_from(start) {
                    if stray >= start + bytes {
                        break;
                    }
                    bytes += STAND_IN_BYTES - 1;
                }
                line.floor_char_boundary(bytes)
            }
        };
        TextSize::new((start + bytes) as u32)
    }

    fn stray_bytes_from(&self, offset: usize) -> impl Iterator<Item = usize> {
        let later = &self.fragments[self.fragments.partition_point(|(start, _)| *start < offset)..];
        later.iter().filter(|(_, fragment)| *fragment == Fragment::StrayByte).map(|(start, _)| *start)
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
        let surplus = self.surplus.get_or_init(|| match self.encoding {
            Encoding::Utf16 => surplus(&self.text),
            Encoding::Utf8 => {
                let ends = self.stray_bytes_from(0).map(|start| (start + STAND_IN_BYTES) as u32);
                ends.zip((1..).map(|count| count * (STAND_IN_BYTES as u32 - 1))).collect()
            }
        });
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
    use crate::ill_formed::json_with_marks;

    #[test]
    fn every_small_edit_gives_the_lines_of_a_fresh_text() {
        let texts = ["", "a", "\r", "\n", "\r\n", "\n\r", "a\r\rb\n", "\ra\né😀\r\n\n"];
        let positions: Vec<_> = (0..5).flat_map(|line| (0..4).map(move |column| Position::new(line, column))).collect();
        for (text, inserted) in texts.iter().flat_map(|text| texts.map(|inserted| (text, inserted))) {
            for range in positions.iter().flat_map(|start| positions.iter().map(|end| Range::new(*start, *end))) {
                let mut lines = Lines::new(text.to_string(), Encoding::Utf16);
                lines.edit(Some(range), inserted);
                let fresh = Lines::new(lines.text.clone(), Encoding::Utf16);
                assert_eq!(lines.starts, fresh.starts, "{text:?} {range:?} {inserted:?}");
            }
        }
    }

    #[test]
    fn any_edits_of_utf16_units_leave_the_text_that_the_editor_has() {
        let pieces: [&[u16]; 6] = [&[], &[0x61], &[0xD83D], &[0xDE00], &[0xD83D, 0xDE01], &[0xDE02, 0xFDD0, 0xD83C]];
        let mut edits = Vec::new();
        for piece in pieces {
            edits.extend((0..4).flat_map(|start| (start..4).map(move |end| (start, end, piece))));
        }
        for pair in edits.iter().flat_map(|first| edits.iter().map(move |second| [first, second])) {
            let mut units: Vec<u16> = "😀😀x".encode_utf16().collect();
            let mut lines = Lines::new("😀😀x".into(), Encoding::Utf16);
            for &(start, end, piece) in pair {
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
