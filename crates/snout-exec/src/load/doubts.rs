//! Signs that a LOAD does not read its text as its author meant.

use memchr::memchr_iter;
use snout_data::sniff::{self, FirstLines, string_literal};
use snout_data::{Field, Value};
use snout_storage::{ColumnLayout, Fields, Lines, NOT_UTF_8};

use crate::mishap::{LineFault, Mishap, excerpt};
use crate::pig_bugs::DataBug;

/// No more of a block is sniffed, however long its lines are.
const SNIFFED_BYTES: usize = 16 << 10;

/// A quoted value with line breaks in it is looked for this far.
const MOST_LINES_OF_A_VALUE: usize = 20;

/// A mishap in some lines of a block.
pub(super) struct Doubt {
    pub mishap: Mishap,
    pub count: usize,
    pub first_line: u32,
}

impl Doubt {
    fn about_whole_file(mishap: Mishap) -> Option<Doubt> {
        Some(Doubt { mishap, count: 1, first_line: 0 })
    }

    /// Gives `None` if there are no lines.
    pub(super) fn in_lines(mut lines: impl Iterator<Item = u32>, mishap: impl FnOnce() -> Mishap) -> Option<Doubt> {
        let first_line = lines.next()?;
        Some(Doubt { mishap: mishap(), count: 1 + lines.count(), first_line })
    }
}

pub(super) fn not_utf_8() -> Mishap {
    Mishap::MisreadLine { fault: LineFault::Encoding, text: NOT_UTF_8.to_owned() }
}

/// What the first block of a file says about all of it.
pub(super) fn about_file(start: &Lines, layout: Option<ColumnLayout>, columns: Option<&[Field]>) -> Option<Doubt> {
    if let Some(found) = sniff::not_text(start.bytes()) {
        return Doubt::about_whole_file(Mishap::NotText(found));
    }
    let layout = layout?;
    if let Some(cut) = cut_character(start, layout.delimiter) {
        return Some(cut);
    }
    let texts = decoded(start, layout.delimiter);
    let (lines, columns) = (FirstLines::new(texts.iter().map(String::as_str))?, columns?);
    let delimiter = char::from(layout.delimiter);
    if let Some(wrong) = lines.wrong_delimiter(delimiter, columns.len()) {
        return Doubt::about_whole_file(Mishap::WrongDelimiter { wrong, loader: layout.loader });
    }
    if !layout.skips_header && lines.starts_with_header(delimiter, columns) {
        return Doubt::about_whole_file(Mishap::Header);
    }
    None
}

/// The first lines as text, in which the delimiter is the character that has its byte's code.
fn decoded(start: &Lines, delimiter: u8) -> Vec<String> {
    let (mut texts, mut bytes) = (Vec::new(), 0);
    for (_, line) in start.iter() {
        let line = &line[..line.len().min(SNIFFED_BYTES)];
        texts.push(match delimiter.is_ascii() {
            true => String::from_utf8_lossy(line).into_owned(),
            false => line.iter().copied().map(char::from).collect(),
        });
        bytes += line.len() + 1;
        if bytes > SNIFFED_BYTES {
            break;
        }
    }
    texts
}

/// Pig keeps one byte of a delimiter, which suits Latin-1 but not UTF-8. See the case `reports/non-ascii-delimiter`.
fn cut_character(start: &Lines, delimiter: u8) -> Option<Doubt> {
    if delimiter.is_ascii() || str::from_utf8(start.bytes()).is_err() {
        return None;
    }
    let (first_line, _) = start.iter().find(|(_, line)| !line.is_ascii())?;
    let text = format!(
        "is in UTF-8, where the delimiter takes several bytes, but Pig splits at the one byte 0x{delimiter:X}; load \
         with TextLoader and cut the lines with STRSPLIT"
    );
    Some(Doubt { mishap: Mishap::MisreadLine { fault: LineFault::CutCharacter, text }, count: 1, first_line })
}

/// The checks of one block of PigStorage's. A clean block costs only a search or two over its bytes.
pub(super) struct DelimitedBlock<'a> {
    pub fields: &'a Fields,
    pub delimiter: u8,
    /// The number of columns in the schema.
    pub width: Option<usize>,
    pub is_needed: &'a dyn Fn(usize) -> bool,
}

impl DelimitedBlock<'_> {
    fn lines_where(&self, test: impl Fn(usize) -> bool) -> impl Iterator<Item = u32> {
        (0..self.fields.line_count()).filter(move |line| test(*line)).map(|line| self.fields.line_number(line))
    }

    fn shown_delimiter(&self) -> String {
        string_literal(&char::from(self.delimiter).to_string())
    }

    fn needed_fields(&self, line: usize) -> impl Iterator<Item = (usize, &[u8])> {
        let declared = self.fields.line(line).take(self.width.unwrap_or(usize::MAX));
        declared.enumerate().filter(|(column, _)| (self.is_needed)(*column))
    }

    pub(super) fn short_rows(&self) -> Option<Doubt> {
        let expected = self.width.filter(|width| self.fields.common_width() != Some(*width))?;
        let short = self.fields.widths().enumerate().filter(|(_, width)| (*width as usize) < expected);
        Doubt::in_lines(short.map(|(line, _)| self.fields.line_number(line)), || Mishap::ShortRow { expected })
    }

    /// A schema may well name only the first fields. But if it fits most lines, a longer one has a stray delimiter.
    pub(super) fn long_rows(&self) -> Option<Doubt> {
        let expected = self.width?;
        if expected <= 1 || self.delimiter == b' ' || self.fields.common_width().is_some() {
            return None;
        }
        let fitting = self.fields.widths().filter(|width| *width as usize == expected).count();
        if fitting == self.fields.line_count() || fitting * 2 <= self.fields.line_count() {
            return None;
        }
        let loses_values = |line| self.fields.line(line).skip(expected).any(|field| !field.is_empty());
        let is_long = |line| loses_values(line) && !self.fields.opens_quote(line);
        Doubt::in_lines(self.lines_where(is_long), || {
            let shown = self.shown_delimiter();
            let text = format!(
                "has more than the {expected} fields of the schema and of most lines, so the last are dropped; if a \
                 value has {shown} in it, the later columns have moved"
            );
            Mishap::MisreadLine { fault: LineFault::ExtraFields, text }
        })
    }

    pub(super) fn extra_fields(&self) -> Option<Doubt> {
        let expected = self.width?;
        let long = self.fields.widths().enumerate().filter(|(_, width)| *width as usize > expected);
        Doubt::in_lines(long.map(|(line, _)| self.fields.line_number(line)), || Mishap::PigBug(DataBug::ExtraFields))
    }

    pub(super) fn undecodable(&self) -> Option<Doubt> {
        if self.fields.buffer().text().is_some() {
            return None;
        }
        let is_undecodable = |line| self.needed_fields(line).any(|(_, field)| str::from_utf8(field).is_err());
        Doubt::in_lines(self.lines_where(is_undecodable), not_utf_8)
    }

    pub(super) fn cut_quotes(&self) -> Option<Doubt> {
        if !self.fields.may_have_quotes() {
            return None;
        }
        let shown = self.shown_delimiter();
        let mut lines = (0..self.fields.line_count()).filter(|&line| self.is_cut_in_quotes(line));
        let first = lines.next()?;
        let text = if self.has_delimiter_in_quotes(first) {
            format!("has {shown} inside quotes, where PigStorage splits it too; load with CSVExcelStorage({shown})")
        } else {
            format!(
                "ends inside quotes, and PigStorage ends the row there; load with CSVExcelStorage({shown}, 'YES_MULTILINE')"
            )
        };
        let mishap = Mishap::MisreadLine { fault: LineFault::CutQuotes, text };
        Some(Doubt { mishap, count: 1 + lines.count(), first_line: self.fields.line_number(first) })
    }

    fn is_cut_in_quotes(&self, line: usize) -> bool {
        self.fields.opens_quote(line) && (self.has_delimiter_in_quotes(line) || self.breaks_in_quotes(line))
    }

    fn has_delimiter_in_quotes(&self, line: usize) -> bool {
        sniff::cuts_quoted_value(self.fields.line(line), self.delimiter, self.width.unwrap_or(usize::MAX))
    }

    fn count_quotes(&self, line: usize) -> usize {
        self.fields.line(line).map(|field| memchr_iter(b'"', field).count()).sum()
    }

    /// Whether the line has a quote that a later line closes, and the two do not look like whole rows.
    fn breaks_in_quotes(&self, line: usize) -> bool {
        let later = line + 1..self.fields.line_count().min(line + MOST_LINES_OF_A_VALUE);

        if later.is_empty() || self.delimiter == b' ' || self.count_quotes(line).is_multiple_of(2) {
            return false;
        }
        let width = self.fields.line(line).count();
        let is_ragged = width != self.fields.line(line + 1).count() || width < self.width.unwrap_or(0);
        is_ragged && sniff::closes_quote(later.flat_map(|line| self.fields.line(line)))
    }

    /// A column whose values are all in quotes, as in a CSV export. The first line may be a header without them.
    pub(super) fn kept_quotes(&self) -> Option<Doubt> {
        if self.fields.line_count() < 2 || self.delimiter == b' ' {
            return None;
        }
        let last = self.fields.line_count() - 1;
        for (column, field) in self.needed_fields(last) {
            if is_quoted(field) && (1..last).all(|line| self.fields.line(line).nth(column).is_some_and(is_quoted)) {
                let first = self.fields.line(1).nth(column).unwrap_or(field);
                let value = excerpt(&Value::Bytearray(first.into()));
                let mishap = Mishap::KeptQuotes { delimiter: self.delimiter.into(), value };
                return Some(Doubt { mishap, count: 1, first_line: self.fields.line_number(1) });
            }
        }
        None
    }
}

fn is_quoted(field: &[u8]) -> bool {
    matches!(field, [b'"', .., b'"'])
}
