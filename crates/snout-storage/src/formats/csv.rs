//! Piggybank's CSVLoader and CSVExcelStorage, whose handling of stray quotes is their own. See the conformance cases
//! storage-more/csvloader-stray-quotes and storage-more/csvexcel-stray-quotes.

use std::borrow::Cow;
use std::io::Read;
use std::sync::OnceLock;

use memchr::{memchr2, memmem};
use snout_data::batch::Batch;
use snout_data::{Behaviour, Field, Schema, Type, Value};
use snout_functions::storage::options::CsvOptions;
use snout_functions::storage::{CSV_EXCEL_STORAGE, Format};

use super::header::{AfterHeader, combines_files};
use super::line_reader::LineReader;
use super::reread_names;
use crate::format::separators::with_line_breaks;
use crate::marks::Marks;
use crate::registry::FormatCode;
use crate::stored_schema::MOST_BYTES;
use crate::stored_schema::beside_data::pig_schema_file;
use crate::{
    ColumnLayout, Compression, FileFormat, FormatError, InputFile, LineFormat, Lines, LoadSite, Loader, MangledRows,
    Output, Parsed, RecordFormat, Row, RowReader, StoreSite, Storer,
};

pub(super) const FORMATS: &[FormatCode] = &[
    FormatCode::of(Format::Csv).loads(plain_loader),
    FormatCode::of(Format::ExcelCsv).loads(excel_loader).stores(excel_storer).reads_schema(pig_schema_file),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Plain,
    Excel {
        delimiter: u8,
        /// Whether a quote at the start of a field opens it, even if another quote follows.
        opens_first: bool,
    },
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Quotes {
    #[default]
    None,
    Open,
    /// The quotes have closed, so a delimiter ends the field, and another quote opens them again.
    Closed,
}

/// The field that is being read. It is copied only if it is not one piece of its line.
#[derive(Default)]
struct Cutter<'a> {
    quotes: Quotes,
    field: Cow<'a, [u8]>,
}

impl<'a> Cutter<'a> {
    /// Adds the fields that end in the line, and gives whether the last is still within quotes.
    #[inline(always)]
    fn cut(&mut self, dialect: Dialect, line: &'a [u8], row: &mut Row<'_>) -> bool {
        let (delimiter, excel, opens_first) = match dialect {
            Dialect::Plain => (b',', false, true),
            Dialect::Excel { delimiter, opens_first } => (delimiter, true, opens_first),
        };
        let (mut marks, mut start) = (Marks::new(line, [b'"', delimiter]), 0);
        while let Some(mark) = marks.next() {
            let (text, is_quote) = (&line[start..mark], line[mark] == b'"');
            if !is_quote && self.quotes == Quotes::Open {
                continue;
            }
            start = mark + 1;
            if !is_quote && self.field.is_empty() {
                row.push_bytearray(text);
                self.quotes = Quotes::None;
                continue;
            }
            self.add(text);
            let opens = opens_first && self.quotes == Quotes::None && self.field.is_empty();
            let doubled = excel && line.get(start) == Some(&b'"') && !opens;
            match self.quotes {
                _ if !is_quote => self.end_field(row),
                _ if doubled => {
                    self.add(b"\"");
                    marks.next();
                    start += 1;
                }
                Quotes::None => self.quotes = Quotes::Open,
                Quotes::Open if start == line.len() => return false,
                Quotes::Open => self.quotes = Quotes::Closed,
                Quotes::Closed => {
                    self.add(b"\"");
                    self.quotes = Quotes::Open;
                }
            }
        }
        self.add(&line[start..]);
        self.quotes != Quotes::None
    }

    #[inline(always)]
    fn add(&mut self, text: &'a [u8]) {
        if self.field.is_empty() {
            self.field = Cow::Borrowed(text);
        } else if !text.is_empty() {
            self.field.to_mut().extend_from_slice(text);
        }
    }

    #[inline(always)]
    fn end_field(&mut self, row: &mut Row<'_>) {
        row.push_bytearray(&self.field);
        *self = Cutter { quotes: Quotes::None, field: Cow::Borrowed(&[]) };
    }

    /// A field that goes on in the next line.
    fn into_owned(self) -> Cutter<'static> {
        Cutter { quotes: self.quotes, field: Cow::Owned(self.field.into_owned()) }
    }
}

impl LineFormat for Dialect {
    fn parse(&self, line: &[u8], row: &mut Row<'_>) -> Result<Parsed, FormatError> {
        let mut cutter = Cutter::default();
        let is_unclosed = cutter.cut(*self, line, row) && cutter.quotes == Quotes::Open;
        // CSVLoader gives no field after a last comma, and none for a blank line.
        if *self != Dialect::Plain || cutter.quotes != Quotes::None || !cutter.field.is_empty() {
            cutter.end_field(row);
        }
        Ok(if is_unclosed { Parsed::MisreadRow } else { Parsed::Row })
    }

    fn quoted_delimiter(&self, lines: &Lines) -> Option<u8> {
        let has = |bytes: &[u8]| memmem::find(lines.bytes(), bytes).is_some();
        match *self {
            Dialect::Plain if lines.bytes().starts_with(b"\n") || has(b"\n\n") || has(b",\n") => None,
            Dialect::Plain => Some(b','),
            Dialect::Excel { opens_first: false, .. } if has(b"\"\"") => None,
            Dialect::Excel { delimiter, .. } => Some(delimiter),
        }
    }

    fn columns(&self) -> Option<ColumnLayout> {
        let delimiter = if let Dialect::Excel { delimiter, .. } = *self { delimiter } else { b',' };
        Some(ColumnLayout { loader: CSV_EXCEL_STORAGE.simple_name(), delimiter, skips_header: false })
    }

    fn misreading(&self, _line: &[u8]) -> Option<String> {
        let remedy = "if a value has a line break in it, load with CSVExcelStorage and 'YES_MULTILINE'";
        Some(format!("ends inside quotes, and Pig ends the row there; {remedy}"))
    }
}

/// The schema that the first line of a sample spells, as in `id:int,name`. A column without a type is a chararray.
pub(crate) fn header_schema(file: &InputFile) -> Result<Option<Schema>, FormatError> {
    let mut lines = LineReader::new(file, Box::new(file.open()?.take(MOST_BYTES)))?;
    let Some((_, line)) = lines.read()? else { return Ok(None) };
    let mut headings = Vec::new();
    Dialect::Excel { delimiter: b',', opens_first: true }.parse(line, &mut Row::from(&mut headings))?;
    let mut fields = Vec::new();
    for heading in headings.iter().map(Value::to_string) {
        let (name, word) = heading.split_once(':').unwrap_or((&heading, "chararray"));
        let Some(ty) = Type::SIMPLE.into_iter().find(|ty| ty.keyword().eq_ignore_ascii_case(word.trim())) else {
            return Err(FormatError::Invalid(format!("the heading `{heading}` does not end in a simple type")));
        };
        fields.push(Field::named(name.trim(), ty));
    }
    Ok(Some(fields.into()))
}

fn plain_loader(_site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    Ok(Loader::Lines(Box::new(Dialect::Plain)))
}

fn excel_loader(site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    let options = CsvOptions::new(site.options).map_err(FormatError::Invalid)?;
    let opens_first = site.release.has(Behaviour::QuoteOpensCsvField);
    let dialect = Dialect::Excel { delimiter: options.delimiter, opens_first };
    if options.multiline {
        return Ok(Loader::Files(Box::new(Multiline { dialect, header: options.skips_header.then(OnceLock::new) })));
    }
    Ok(Loader::Lines(AfterHeader::wrap_if(options.skips_header, dialect)))
}

struct Multiline {
    dialect: Dialect,
    /// The first line of the first file, if it is to be skipped.
    header: Option<OnceLock<Option<Vec<u8>>>>,
}

impl FileFormat for Multiline {
    fn open(&self, file: &InputFile, bytes: Box<dyn Read + Send>) -> Result<Box<dyn RowReader>, FormatError> {
        let header = match &self.header {
            Some(header) if file.size > 0 && (header.get().is_none() || combines_files(file)) => {
                let first = super::first_line(std::slice::from_ref(file))?;
                header.get_or_init(|| first).clone()
            }
            _ => None,
        };
        Ok(Box::new(MultilineReader {
            dialect: self.dialect,
            header,
            lines: LineReader::new(file, bytes)?,
            row_start: None,
            has_ended: false,
        }))
    }

    fn reads_text(&self) -> bool {
        true
    }

    fn columns(&self) -> Option<ColumnLayout> {
        Some(ColumnLayout { skips_header: self.header.is_some(), ..self.dialect.columns()? })
    }
}

struct MultilineReader {
    dialect: Dialect,
    header: Option<Vec<u8>>,
    lines: LineReader,
    /// The line on which the last row began. After the end of the file, that is a row that never ended.
    row_start: Option<u64>,
    has_ended: bool,
}

impl RowReader for MultilineReader {
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        let mut unfinished = Cutter::default();
        self.row_start = None;
        while let Some((number, line)) = self.lines.read()? {
            let (mut cutter, row) = (std::mem::take(&mut unfinished), &mut Row::from(&mut *row));
            if cutter.quotes == Quotes::None && self.header.as_deref() == Some(line) {
                continue;
            }
            self.row_start.get_or_insert(number);
            if !cutter.cut(self.dialect, line, row) {
                cutter.end_field(row);
                return Ok(true);
            }
            // Text after the closing quote makes Pig take the line end for a delimiter.
            // See the conformance case storage-more/csvexcel-multiline-stray-quotes.
            if cutter.quotes == Quotes::Closed {
                cutter.end_field(row);
            } else {
                cutter.add(b"\n");
            }
            unfinished = cutter.into_owned();
        }
        // Pig drops a last row whose quotes never close.
        row.clear();
        self.has_ended = true;
        Ok(false)
    }

    fn line(&self) -> Option<u64> {
        if self.lines.counts_lines() { self.row_start } else { None }
    }

    fn loss(&self) -> Option<String> {
        if !self.has_ended {
            return None;
        }
        let mut losses = Vec::new();
        if let Some(line) = self.row_start {
            losses.push(format!(
                "a quote in the row on line {line} is never closed, so Pig drops all from there to the end"
            ));
        }
        self.lines.with_encoding_loss(losses)
    }
}

fn excel_storer(site: &StoreSite<'_>) -> Result<Storer, FormatError> {
    let options = CsvOptions::new(site.options).map_err(FormatError::Invalid)?;
    let names = match site.schema {
        Some(schema) if options.writes_header => Some(reread_names(schema)),
        _ => None,
    };
    Ok(Storer::Records(Box::new(CsvWriter { options, names })))
}

struct CsvWriter {
    options: CsvOptions,
    /// The header, if one is written.
    names: Option<Vec<String>>,
}

impl CsvWriter {
    fn line_end(&self) -> &[u8] {
        self.options.line_end.unwrap_or("\n").as_bytes()
    }

    /// Quotes and escapes the field that begins at `start`, if it needs that.
    fn escape(&self, start: usize, out: &mut Vec<u8>) {
        let CsvOptions { delimiter, multiline, line_end, .. } = self.options;
        let has_breaks = memchr2(b'\n', b'\r', &out[start..]).is_some();
        let quoted = memchr2(b'"', delimiter, &out[start..]).is_some() || (multiline && has_breaks);
        if !quoted && !has_breaks {
            return;
        }
        let mut text = String::from_utf8_lossy(&out.split_off(start)).replace('"', "\"\"");
        if let Some(line_end) = line_end {
            text = text.replace("\r\n", "\n").replace('\n', line_end);
        }
        let quote = if quoted { "\"" } else { "" };
        out.extend_from_slice([quote, &text, quote].concat().as_bytes());
    }
}

impl RecordFormat for CsvWriter {
    fn compression(&self, output: &Output) -> Option<Compression> {
        output.compression()
    }

    fn header(&self) -> Vec<u8> {
        let Some(names) = &self.names else { return Vec::new() };
        let names: Vec<_> = names.iter().map(String::as_bytes).collect();
        [&names.join(&self.options.delimiter), self.line_end()].concat()
    }

    fn write(&self, row: &[Value], out: &mut Vec<u8>) -> Result<(), FormatError> {
        for (index, value) in row.iter().enumerate() {
            if index > 0 {
                out.push(self.options.delimiter);
            }
            let start = out.len();
            match value {
                Value::Map(_) | Value::Bytearray(_) => out.extend_from_slice(value.java_string().as_bytes()),
                _ => value.write_text(out),
            }
            self.escape(start, out);
        }
        out.extend_from_slice(self.line_end());
        Ok(())
    }

    fn mangled(&self, rows: &Batch, written: Option<&[u8]>) -> Option<MangledRows> {
        if self.options.multiline { None } else { with_line_breaks(rows, written) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Fields;

    #[test]
    fn a_block_that_is_cut_at_once_has_the_fields_of_its_lines() {
        let excel = |opens_first| Dialect::Excel { delimiter: b',', opens_first };
        let mut cut_at_once = 0;
        for code in 0..4usize.pow(6) {
            let odd: Vec<u8> = (0..6).map(|place| b"a,\"\n"[code >> (2 * place) & 3]).collect();
            // The odd bytes lie on both sides of the end of a chunk.
            let text = [&b"\"x,y\","[..], &vec![b'z'; 51 + code % 7], b"\n", &odd, b"\n"].concat();
            for dialect in [Dialect::Plain, excel(true), excel(false)] {
                let lines = Lines { text: text.clone(), records: None };
                let Some(delimiter) = dialect.quoted_delimiter(&lines) else { continue };
                let mut expected = Vec::new();
                for (_, line) in lines.iter() {
                    let mut row = Vec::new();
                    expected.push((dialect.parse(line, &mut Row::from(&mut row)).unwrap(), row));
                }
                let Ok(fields) = Fields::find_quoted(lines, delimiter, 0) else { continue };
                let batch = fields.batch(0..fields.line_count(), None, |_| true);
                let rows: Vec<_> = (0..batch.len()).map(|row| (Parsed::Row, batch.row(row).collect())).collect();
                assert_eq!(rows, expected, "{}", text.escape_ascii());
                cut_at_once += 1;
            }
        }
        assert!(cut_at_once > 1000);
    }
}
