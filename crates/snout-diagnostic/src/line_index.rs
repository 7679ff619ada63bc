//! Converts between byte offsets and lines and columns.

use std::ops::Range;
use std::sync::OnceLock;

use text_size::{TextRange, TextSize};

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnUnit {
    Character,
    Utf8,
    Utf16,
}

/// Both numbers count from 0. Add 1 to show them to a user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    pub line: u32,
    pub column: u32,
}

/// The starts of a text's lines. As in the Language Server Protocol, `\n`, `\r\n` and `\r` each end a line.
///
/// The index does not own the text. A method that takes `text` must be given the text that was indexed.
#[derive(Clone, Debug)]
pub struct LineIndex {
    starts: Vec<usize>,
    /// This is built on first use, because most edits are not followed by a question about columns.
    wide_characters: OnceLock<Vec<WideCharacter>>,
}

/// A character of several bytes, with the length of the text up to its end in each unit.
#[derive(Clone, Copy, Debug, Default)]
struct WideCharacter {
    bytes: u32,
    utf16_units: u32,
    characters: u32,
}

impl LineIndex {
    pub fn new(text: &str) -> LineIndex {
        let mut starts = vec![0];
        starts.extend(line_starts(text, 0..text.len()));
        LineIndex { starts, wide_characters: OnceLock::new() }
    }

    /// Follows an edit that replaced the bytes `replaced` with `inserted` bytes. Only the new bytes are scanned.
    pub fn update(&mut self, edited_text: &str, replaced: Range<usize>, inserted: usize) {
        self.wide_characters.take();
        // Whether a `\r` just before the edit ends a line depends on what now follows it.
        let scanned = replaced.start.saturating_sub(1)..replaced.start + inserted;
        let first = self.starts.partition_point(|start| *start <= scanned.start);
        let last = self.starts.partition_point(|start| *start <= replaced.end);
        for start in &mut self.starts[last..] {
            *start = *start - replaced.len() + inserted;
        }
        self.starts.splice(first..last, line_starts(edited_text, scanned));
    }

    /// The line that holds an offset, counted from 0.
    pub fn line(&self, offset: TextSize) -> u32 {
        self.starts.partition_point(|start| *start <= offset.into()) as u32 - 1
    }

    /// The range of a line without its line end, or `None` if the text has no such line.
    pub fn line_range(&self, text: &str, line: u32) -> Option<TextRange> {
        let start = *self.starts.get(line as usize)?;
        let end = self.starts.get(line as usize + 1).copied().unwrap_or(text.len());
        let content = text[start..end].trim_end_matches(['\r', '\n']);
        Some(TextRange::at(TextSize::new(start as u32), TextSize::of(content)))
    }

    /// An offset inside a character means the character's start, and one past the end of the text means that end.
    pub fn line_column(&self, text: &str, offset: TextSize, unit: ColumnUnit) -> LineColumn {
        let offset = text.floor_char_boundary(offset.into()) as u32;
        let line = self.line(offset.into());
        let line_start = self.starts[line as usize] as u32;
        LineColumn { line, column: self.units_before(text, offset, unit) - self.units_before(text, line_start, unit) }
    }

    /// A position past the end of its line, or of the text, means that end. One inside a character means its start.
    pub fn offset(&self, text: &str, position: LineColumn, unit: ColumnUnit) -> TextSize {
        let Some(range) = self.line_range(text, position.line) else { return TextSize::of(text) };
        let bytes = bytes_before_column(&text[range], position.column as usize, unit);
        range.start() + TextSize::new(bytes as u32)
    }

    /// This does not count along the line, because one very long line may have thousands of diagnostics.
    fn units_before(&self, text: &str, offset: u32, unit: ColumnUnit) -> u32 {
        if unit == ColumnUnit::Utf8 {
            return offset;
        }
        let wide = self.wide_characters.get_or_init(|| wide_characters(text));
        let earlier = &wide[..wide.partition_point(|character| character.bytes <= offset)];
        let Some(last) = earlier.last() else { return offset };
        let units = if unit == ColumnUnit::Utf16 { last.utf16_units } else { last.characters };
        units + (offset - last.bytes)
    }
}

impl PartialEq for LineIndex {
    fn eq(&self, other: &LineIndex) -> bool {
        self.starts == other.starts
    }
}

impl Eq for LineIndex {}

/// The offsets after the line ends whose last byte is in a part of the text.
fn line_starts(text: &str, part: Range<usize>) -> Vec<usize> {
    let bytes = text.as_bytes();
    let mut starts = Vec::new();
    for index in memchr::memchr2_iter(b'\n', b'\r', &bytes[part.clone()]) {
        let line_end = part.start + index;
        if !bytes[line_end..].starts_with(b"\r\n") {
            starts.push(line_end + 1);
        }
    }
    starts
}

fn wide_characters(text: &str) -> Vec<WideCharacter> {
    let mut wide = Vec::new();
    if text.is_ascii() {
        return wide;
    }
    let mut so_far = WideCharacter::default();
    for character in text.chars() {
        so_far.bytes += character.len_utf8() as u32;
        so_far.utf16_units += character.len_utf16() as u32;
        so_far.characters += 1;
        if !character.is_ascii() {
            wide.push(so_far);
        }
    }
    wide
}

fn bytes_before_column(line: &str, column: usize, unit: ColumnUnit) -> usize {
    if unit == ColumnUnit::Utf8 || line.is_ascii() {
        return line.floor_char_boundary(column);
    }
    let mut units = 0;
    for (index, character) in line.char_indices() {
        units += if unit == ColumnUnit::Utf16 { character.len_utf16() } else { 1 };
        if units > column {
            return index;
        }
    }
    line.len()
}

#[cfg(test)]
mod tests {
    use super::ColumnUnit::{Character, Utf8, Utf16};
    use super::*;

    const TEXT: &str = "é😀x\r\nab\r€c\n";

    #[test]
    fn each_kind_of_line_end_ends_a_line() {
        let index = LineIndex::new(TEXT);
        let lines = [0, 1, 2, 3, 4].map(|line| Some(&TEXT[index.line_range(TEXT, line)?]));
        assert_eq!(lines, [Some("é😀x"), Some("ab"), Some("€c"), Some(""), None]);
    }

    #[test]
    fn a_column_counts_the_units_of_its_own_line() {
        let index = LineIndex::new(TEXT);
        let at = |offset: u32, unit| {
            let LineColumn { line, column } = index.line_column(TEXT, offset.into(), unit);
            (line, column)
        };
        assert_eq!([at(7, Character), at(7, Utf16), at(7, Utf8)], [(0, 3), (0, 4), (0, 7)]);
        assert_eq!([at(16, Character), at(16, Utf16), at(16, Utf8)], [(2, 2), (2, 2), (2, 4)]);
        assert_eq!([at(3, Character), at(99, Character)], [(0, 1), (3, 0)]);
    }

    #[test]
    fn positions_are_clamped_to_characters_lines_and_the_text() {
        let index = LineIndex::new(TEXT);
        let at = |line, column, unit| u32::from(index.offset(TEXT, LineColumn { line, column }, unit));
        assert_eq!([0, 1, 2, 3, 99].map(|column| at(0, column, Character)), [0, 2, 6, 7, 7]);
        assert_eq!([0, 1, 2, 3, 4, 99].map(|column| at(0, column, Utf16)), [0, 2, 2, 6, 7, 7]);
        assert_eq!([0, 1, 2, 5, 6, 99].map(|column| at(0, column, Utf8)), [0, 0, 2, 2, 6, 7]);
        assert_eq!([1, 2, 3, u32::MAX].map(|line| at(line, u32::MAX, Utf16)), [11, 16, 17, 17]);
    }

    #[test]
    fn every_small_edit_gives_the_index_of_a_fresh_text() {
        let texts = ["", "a", "\r", "\n", "\r\n", "\n\r", "a\r\rb\n", "\ra\n\r\n\n"];
        for text in texts {
            for inserted in texts {
                for start in 0..=text.len() {
                    for end in start..=text.len() {
                        let edited = [&text[..start], inserted, &text[end..]].concat();
                        let mut index = LineIndex::new(text);
                        index.update(&edited, start..end, inserted.len());
                        assert_eq!(index, LineIndex::new(&edited), "{text:?} {start}..{end} {inserted:?}");
                    }
                }
            }
        }
    }

    #[test]
    fn columns_follow_an_edit() {
        let mut index = LineIndex::new("éx");
        assert_eq!(index.line_column("éx", 3.into(), Utf16).column, 2);
        index.update("😀x", 0..2, 4);
        assert_eq!(index.line_column("😀x", 5.into(), Utf16).column, 3);
    }
}
