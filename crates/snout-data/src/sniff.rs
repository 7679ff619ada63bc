//! Guesses about a file from its first bytes or lines. Lint rules, runs and code actions share them.

use crate::{Field, Type};

/// The rarer a character is in ordinary values, the earlier it stands, since that settles a tie.
const USUAL_DELIMITERS: [char; 6] = ['\t', '\u{1}', ';', '|', ',', ' '];

const MOST_LINES: usize = 50;

/// The first lines of some text that are not blank.
pub struct FirstLines<'a> {
    /// There is at least one. Each has its number in the file, counted from 1.
    pub lines: Vec<(usize, &'a str)>,
}

/// The data is not separated by the delimiter with which it is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WrongDelimiter {
    pub used: char,
    /// Whether some lines have the used delimiter, as part of a value.
    pub occurs: bool,
    pub likely: Option<char>,
}

impl WrongDelimiter {
    /// What is wrong, without the remedy.
    pub fn cause(&self) -> String {
        let used = string_literal(&self.used.to_string());
        if self.occurs {
            format!("the data is not separated by {used}, so its columns are cut in the wrong places")
        } else {
            format!("no line of the data has the delimiter {used}, so only the first column is filled")
        }
    }
}

impl<'a> FirstLines<'a> {
    /// Gives `None` if every line is blank.
    pub fn new(lines: impl Iterator<Item = &'a str>) -> Option<FirstLines<'a>> {
        let filled = (1..).zip(lines).filter(|(_, line)| !line.trim().is_empty());
        let lines: Vec<_> = filled.take(MOST_LINES).collect();
        if lines.is_empty() { None } else { Some(FirstLines { lines }) }
    }

    pub fn of_text(text: &'a str) -> Option<FirstLines<'a>> {
        FirstLines::new(text.trim_start_matches('\u{feff}').lines())
    }

    /// The delimiter that cuts most lines into the same number of cells. `width` is the number of declared columns.
    pub fn delimiter(&self, width: Option<usize>) -> Option<char> {
        let (mut best, mut best_score) = (None, None);
        for delimiter in USUAL_DELIMITERS {
            let (cell_count, agreeing) = self.usual_width(delimiter);
            let is_wide_enough = width.is_none_or(|width| cell_count >= width);
            // Any sentence has spaces, so they count only where they give the declared columns.
            let is_prose = delimiter == ' ' && (width.is_none() || !is_wide_enough);
            if cell_count < 2 || agreeing * 2 <= self.lines.len() || is_prose {
                continue;
            }
            let is_exact = width == Some(cell_count);
            let score = (is_wide_enough, delimiter.is_control(), delimiter != ' ', is_exact, agreeing, cell_count);
            if Some(score) > best_score {
                (best, best_score) = (Some(delimiter), Some(score));
            }
        }
        best
    }

    /// The commonest number of cells, and the number of lines that have at least as many.
    fn usual_width(&self, delimiter: char) -> (usize, usize) {
        let widths: Vec<usize> = self.lines.iter().map(|(_, line)| cells(line, delimiter).len()).collect();
        // Of two equally common widths, the greater wins.
        let (mut highest_count, mut usual) = (0, 1);
        for &width in &widths {
            let count = widths.iter().filter(|other| **other == width).count();
            (highest_count, usual) = (highest_count, usual).max((count, width));
        }
        (usual, widths.iter().filter(|width| **width >= usual).count())
    }

    /// Whether `used` fails to cut the lines into the `width` columns that a LOAD declares.
    pub fn wrong_delimiter(&self, used: char, width: usize) -> Option<WrongDelimiter> {
        if width < 2 {
            return None;
        }
        let full_lines = self.lines.iter().filter(|(_, line)| line.split(used).count() >= width).count();
        if full_lines * 2 > self.lines.len() {
            return None;
        }
        let likely = self.delimiter(Some(width)).filter(|likely| *likely != used);
        if !self.lines.iter().any(|(_, line)| line.contains(used)) {
            return Some(WrongDelimiter { used, occurs: false, likely });
        }
        // The used delimiter does occur, so only another that gives exactly the declared columns is convincing.
        let other = likely?;
        if other == ' ' || self.usual_width(other).0 != width {
            return None;
        }
        Some(WrongDelimiter { used, occurs: true, likely })
    }

    /// Whether line 1 repeats the names of the columns, or has words where the later lines have numbers or booleans.
    pub fn starts_with_header(&self, delimiter: char, columns: &[Field]) -> bool {
        let [(1, first), later @ ..] = &self.lines[..] else { return false };
        let headings: Vec<&str> = cells(first, delimiter).into_iter().map(unquoted).collect();
        if repeats_names(&headings, columns) {
            return true;
        }
        if later.is_empty() || headings.iter().any(|heading| is_number(heading)) {
            return false;
        }
        let rows: Vec<Vec<&str>> = later.iter().map(|(_, line)| cells(line, delimiter)).collect();
        for (position, (column, heading)) in columns.iter().zip(&headings).enumerate() {
            let fits = match &column.ty {
                Type::Boolean => is_boolean,
                ty if ty.is_number() => is_number,
                _ => continue,
            };
            if is_title(heading, &values_at(&rows, position), fits) {
                return true;
            }
        }
        false
    }
}

/// Whether most headings are the names of their columns.
fn repeats_names(headings: &[&str], columns: &[Field]) -> bool {
    let mut repeated = 0;
    for (column, heading) in columns.iter().zip(headings) {
        // A single letter is as likely to be a value.
        if let Some(name) = column.name()
            && name.len() > 1
            && letters(name) == letters(heading)
        {
            repeated += 1;
        }
    }
    repeated * 2 > columns.len()
}

/// The cells of one column that are not empty, without their quotes.
fn values_at<'a>(rows: &[Vec<&'a str>], position: usize) -> Vec<&'a str> {
    let mut values = Vec::new();
    for row in rows {
        if let Some(cell) = row.get(position)
            && !unquoted(cell).is_empty()
        {
            values.push(unquoted(cell));
        }
    }
    values
}

/// Whether a heading is a word above values that mostly fit their column's type.
fn is_title(heading: &str, values: &[&str], fits: fn(&str) -> bool) -> bool {
    // A word that comes again, such as `NA`, stands for a missing value.
    if !heading.contains(char::is_alphabetic) || fits(heading) || values.contains(&heading) {
        return false;
    }
    values.iter().filter(|value| fits(value)).count() * 2 > values.len()
}

/// The cells of a line, with their quotes. A delimiter inside a quoted cell cuts nothing.
pub fn cells(line: &str, delimiter: char) -> Vec<&str> {
    let (mut cells, mut start, mut is_quoted) = (Vec::new(), 0, false);
    for (at, character) in line.char_indices() {
        if character == '"' && line[start..].starts_with('"') {
            is_quoted = !is_quoted;
        } else if character == delimiter && !is_quoted {
            cells.push(&line[start..at]);
            start = at + delimiter.len_utf8();
        }
    }
    cells.push(&line[start..]);
    cells
}

/// Whether a field, cut without regard to quotes, opens a quote that it does not close.
pub fn opens_quote(field: &[u8]) -> bool {
    field.starts_with(b"\"") && has_odd_quotes(field)
}

/// Whether these fields, which follow one that [opens a quote](opens_quote), close it at the end of a field.
pub fn closes_quote<'a>(fields: impl Iterator<Item = &'a [u8]>) -> bool {
    for field in fields {
        if has_odd_quotes(field) {
            return field.ends_with(b"\"");
        }
    }
    false
}

/// Whether PigStorage cuts a quoted value among the first `width` fields of a line.
pub fn cuts_quoted_value<'a>(mut fields: impl Iterator<Item = &'a [u8]>, delimiter: u8, width: usize) -> bool {
    // Web logs are split at spaces on purpose, quotes and all.
    delimiter != b' ' && fields.by_ref().take(width).any(opens_quote) && closes_quote(fields)
}

fn has_odd_quotes(field: &[u8]) -> bool {
    field.iter().filter(|byte| **byte == b'"').count() % 2 == 1
}

fn unquoted(cell: &str) -> &str {
    cell.trim().trim_matches('"')
}

fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_number(cell: &str) -> bool {
    cell.parse::<f64>().is_ok()
}

fn is_boolean(cell: &str) -> bool {
    cell.eq_ignore_ascii_case("true") || cell.eq_ignore_ascii_case("false")
}

/// The text as a string in a script, such as `'\t'` or `'\u0001'`.
pub fn string_literal(text: &str) -> String {
    let mut literal = String::from("'");
    for character in text.chars() {
        match character {
            '\\' | '\'' => literal.extend(['\\', character]),
            '\t' => literal.push_str("\\t"),
            '\n' => literal.push_str("\\n"),
            '\r' => literal.push_str("\\r"),
            _ if character.is_control() => literal.push_str(&format!("\\u{:04x}", u32::from(character))),
            _ => literal.push(character),
        }
    }
    literal.push('\'');
    literal
}

/// A kind of file that a text loader cannot read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotText {
    /// It completes "the file is".
    pub kind: &'static str,
    pub remedy: &'static str,
}

/// Recognises a file that is not UTF-8 text from its first bytes.
pub fn not_text(start: &[u8]) -> Option<NotText> {
    const RECOMPRESS: &str = "Pig cannot read that; decompress it, or compress it with gzip";
    // Text may well start with `ORC` or `PAR1`, but it has no zero bytes.
    let has_zero = start[..start.len().min(4096)].contains(&0);
    let (kind, remedy) = match start {
        [0x1F, 0x8B, ..] => ("compressed with gzip", "Pig decompresses it only if its name ends in .gz, and only once"),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', b'&', b'S', b'Y', ..] => {
            ("compressed with bzip2", "Pig decompresses it only if its name ends in .bz2, and only once")
        }
        [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => ("compressed with xz", RECOMPRESS),
        [0x28, 0xB5, 0x2F, 0xFD, ..] => ("compressed with zstd", "Pig decompresses it only if its name ends in .zst"),
        [0x04, 0x22, 0x4D, 0x18, ..] => ("compressed with lz4", RECOMPRESS),
        [b'P', b'K', 3, 4, ..] => ("a zip archive or an Excel workbook", "unpack it, or save it as CSV"),
        [0xD0, 0xCF, 0x11, 0xE0, ..] => ("an Excel workbook or another Office file", "save it as CSV"),
        [b'O', b'b', b'j', 1, ..] if has_zero => ("an Avro file", "load it with AvroStorage"),
        [b'P', b'A', b'R', b'1', ..] if has_zero => ("a Parquet file", "load it with ParquetLoader"),
        [b'O', b'R', b'C', ..] if has_zero => ("an ORC file", "load it with OrcStorage"),
        [b'S', b'E', b'Q', 1..=6, ..] if has_zero => {
            ("a Hadoop SequenceFile", "load it with piggybank's SequenceFileLoader")
        }
        [1, 2, 3, 0x6E, 0, ..] => ("BinStorage's output", "load it with BinStorage"),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] if has_zero => ("in UTF-16", "save it as UTF-8"),
        [1..=255, 0, 1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, 0, 1..=255, ..] => {
            ("in UTF-16", "save it as UTF-8")
        }
        _ if start.get(257..262) == Some(b"ustar") && has_zero => ("a tar archive", "unpack it"),
        _ => return None,
    };
    Some(NotText { kind, remedy })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn delimiter(text: &str, width: Option<usize>) -> Option<char> {
        FirstLines::of_text(text).unwrap().delimiter(width)
    }

    #[test]
    fn the_delimiter_is_the_one_that_gives_the_columns() {
        assert_eq!(delimiter("Lee, Ann\t31\nRoe, Bob\t40\n", Some(2)), Some('\t'));
        assert_eq!(delimiter("tea;1,5\nrye;2,5\n", Some(2)), Some(';'));
        assert_eq!(delimiter("1,Up,fun|sad\n2,Big,fun|old\n", None), Some(','));
        assert_eq!(delimiter("\"a;b\",1\n\"c;d\",2\n", None), Some(','));
        assert_eq!(delimiter("Sales report\na|1\nb|2\n", Some(2)), Some('|'));
        assert_eq!(delimiter("1 2\n3 4\n", Some(2)), Some(' '));
        assert_eq!(delimiter("some words\nmore words\n", None), None);
    }

    #[test]
    fn a_missing_value_is_not_a_header() {
        let columns = [Field::named("who", Type::Chararray), Field::named("years", Type::Int)];
        let has_header = |text| FirstLines::of_text(text).unwrap().starts_with_header(',', &columns);
        assert!(has_header("name,age\nann,31\nbob,NA\ncy,5\n"));
        assert!(!has_header("al,NA\nann,31\nbob,NA\ncy,5\n"));
    }

    #[test]
    fn text_that_starts_like_a_binary_format_is_text() {
        for text in ["ORC\t1\n", "PAR1,2\n", "SEQ\u{1}2\n", "Obj\u{1}2\n", "BZh9\n", "PK\n"] {
            assert_eq!(not_text(text.as_bytes()), None, "{text}");
        }
    }
}
