//! Rows in a file of their own: a line for each, with a delimiter between the cells.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use snout_data::{Field, Value};
use snout_project::{Buffers, ReadError, buffer_or, read_exactly};
use snout_syntax::Code;

use crate::format::range;
use crate::values::{NULL_CELL, Style, TOML_CELL, Tolerance, ValueReader, column_name, column_of, type_at};
use crate::{Literal, LiteralKind, Mistake, RowFile, Word};

const MAPPINGS: &str = "to have the script's own loader read a file, name it under `mappings`";
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A row file, opened for the columns of one relation.
pub(crate) struct Sheet<'a> {
    pub path: PathBuf,
    /// `None` where the file is not there yet.
    pub text: Option<Arc<str>>,
    named: &'a RowFile,
    columns: Option<&'a [Field]>,
    /// `None` where a whole line is one cell.
    delimiter: Option<u8>,
    /// Whether each line is a tuple as DUMP prints it, which is how PigUnit's files have them.
    is_dump: bool,
}

/// The number of a line, and its cells.
type Record = (u64, Vec<String>);

impl<'a> Sheet<'a> {
    /// `own_delimiter` is that of the statement whose rows these are.
    pub(crate) fn open(
        named: &'a RowFile,
        path: PathBuf,
        columns: Option<&'a [Field]>,
        own_delimiter: Option<u8>,
        buffers: &Buffers,
    ) -> Result<Sheet<'a>, Mistake> {
        let usual = match extension(&path).as_str() {
            "csv" => Some(b','),
            "tsv" => Some(b'\t'),
            "json" | "jsonl" | "avro" | "parquet" | "orc" | "xml" | "xlsx" | "gz" | "bz2" => {
                return Err(unreadable(&named.path, "is not delimited text, as a row file is").note(MAPPINGS));
            }
            _ if matches!(columns, Some([_])) => None,
            _ => own_delimiter.or(Some(b'\t')),
        };
        let text = match buffer_or(buffers, &path, read_exactly) {
            Ok(text) if text.contains('\0') => return Err(unreadable(&named.path, "is not text in UTF-8")),
            Ok(text) => Some(text),
            Err(ReadError::Absent) => None,
            Err(ReadError::NotUtf8) => return Err(unreadable(&named.path, "is not text in UTF-8")),
            Err(error) => return Err(unreadable(&named.path, &error.to_string())),
        };
        let is_dump = named.delimiter.is_none()
            && !["csv", "tsv"].contains(&&*extension(&path))
            && !matches!(columns, Some([only]) if !only.ty.is_number())
            && looks_like_dump(text.as_deref().unwrap_or_default());
        let delimiter = if is_dump { None } else { named.delimiter.or(usual) };
        Ok(Sheet { path, text, named, columns, delimiter, is_dump })
    }

    /// Each row, with the number of its line.
    pub(crate) fn rows(&self) -> Result<Vec<(u64, Literal)>, Mistake> {
        match &self.text {
            Some(text) => Ok(self.rows_in(text)),
            None => Err(unreadable(&self.named.path, "does not exist")),
        }
    }

    fn rows_in(&self, text: &str) -> Vec<(u64, Literal)> {
        let records = self.records(text);
        let header = self.header(&records);
        let order = header.and_then(|header| self.named_columns(header));
        let mut rows = Vec::new();
        for (line, cells) in &records[usize::from(header.is_some())..] {
            rows.push((*line, self.row(cells, order.as_deref())));
        }
        rows
    }

    /// `order` holds the column of each cell, if the file's header names them.
    fn row(&self, cells: &[String], order: Option<&[usize]>) -> Literal {
        let at = self.named.path.at;
        if self.is_dump {
            return Literal { kind: LiteralKind::String(cells.concat().trim().to_owned()), at };
        }
        let cells = cells.iter().map(|cell| Literal { kind: LiteralKind::Cell(cell.clone()), at });
        let kind = match order {
            Some(order) if order.len() == cells.len() => {
                let positions = order.iter().map(|index| Word { value: format!("${index}"), at });
                LiteralKind::Table(positions.zip(cells).collect())
            }
            _ => LiteralKind::Array(cells.collect()),
        };
        Literal { kind, at }
    }

    /// Says where in the file a row's mistake is, and what its cause may be.
    pub(crate) fn mistake_on_line(&self, mistake: Mistake, line: u64, row: &Literal) -> Mistake {
        let message = format!("line {line} of `{}`: {}", self.named.path.value, mistake.message);
        let mistake = Mistake { message, fixes: vec![], ..mistake };
        if let Some(other) = self.likely_delimiter(row) {
            let in_quotes = format!("{:?}", other.to_string());
            mistake.note(format!("if {other:?} parts the cells, write `{{ file = …, delimiter = {in_quotes} }}`"))
        } else if line == 1 {
            mistake.note("if this line is a header, write `{ file = …, header = true }`")
        } else {
            mistake.note(MAPPINGS)
        }
    }

    /// A common delimiter in a row that has one cell where several are needed.
    fn likely_delimiter(&self, row: &Literal) -> Option<char> {
        let LiteralKind::Array(cells) = &row.kind else { return None };
        if cells.len() != 1 || self.columns?.len() <= 1 {
            return None;
        }
        let text = cells[0].text()?;
        ['\t', ';', '|', ','].into_iter().find(|other| text.contains(*other))
    }

    fn has_quotes(&self) -> bool {
        extension(&self.path) == "csv"
    }

    /// A NUL stands for no delimiter, because a row file cannot hold one.
    fn delimiter_byte(&self) -> u8 {
        self.delimiter.unwrap_or(0)
    }

    /// Blank rows are left out.
    fn records(&self, text: &str) -> Vec<Record> {
        let bytes = text.as_bytes();
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).quoting(self.has_quotes()).delimiter(self.delimiter_byte());
        let mut records = Vec::new();
        let (mut line, mut counted) = (1, 0);
        for record in builder.from_reader(bytes).into_records().flatten() {
            // The position of a record is that of the empty lines before it.
            let mut start = record.position().map_or(0, csv::Position::byte) as usize;
            while matches!(bytes.get(start), Some(b'\r' | b'\n')) {
                start += 1;
            }
            line += bytes[counted..start].iter().filter(|byte| **byte == b'\n').count() as u64;
            counted = start;
            let mut cells: Vec<_> = record.iter().map(str::to_owned).collect();
            if let Some(columns) = self.columns {
                // Some programs end each line with a delimiter.
                while cells.len() > columns.len() && cells.last().is_some_and(String::is_empty) {
                    cells.pop();
                }
            }
            if cells.iter().any(|cell| !cell.trim().is_empty()) {
                records.push((line, cells));
            }
        }
        records
    }

    fn header<'r>(&self, records: &'r [Record]) -> Option<&'r [String]> {
        let (_, first) = records.first()?;
        let has_header = match self.named.header {
            Some(as_written) => as_written,
            None => self.named_columns(first).is_some(),
        };
        has_header.then_some(first)
    }

    /// The cells of a header that names its columns, each with its place in the file and its column.
    pub(crate) fn headings(&self) -> Vec<(Word, usize)> {
        let text = self.text.as_deref().unwrap_or_default();
        let records = self.records(text);
        let Some(header) = self.header(&records) else { return Vec::new() };
        let (mut headings, mut end) = (Vec::new(), 0);
        for (cell, column) in header.iter().zip(self.named_columns(header).unwrap_or_default()) {
            let heading = cell.trim();
            let Some(skipped) = text[end..].find(heading) else { break };
            end += skipped + heading.len();
            headings.push((Word { value: heading.to_owned(), at: range(end - heading.len()..end) }, column));
        }
        headings
    }

    /// The column that each cell names, if each names a different one.
    fn named_columns(&self, cells: &[String]) -> Option<Vec<usize>> {
        let columns = self.columns?;
        let mut found = Vec::new();
        for cell in cells {
            let index = column_of_heading(columns, cell)?;
            if found.contains(&index) {
                return None;
            }
            found.push(index);
        }
        Some(found)
    }

    /// The file's text with these rows in it. Its header, line ends and byte-order mark stay.
    pub(crate) fn with_rows(&self, rows: &[&[Value]], reader: &ValueReader) -> Result<String, Mistake> {
        let old = self.text.as_deref().unwrap_or_default();
        let records = self.records(old);
        let mut writer = self.writer_like(old);
        let mut order = None;
        // Writing to a vector cannot fail.
        if let Some(header) = self.header(&records) {
            order = self.named_columns(header);
            _ = writer.write_record(header);
        } else if self.named.header == Some(true) {
            let width = self.columns.map_or(1, <[_]>::len);
            _ = writer.write_record((0..width).map(|index| column_name(self.columns, index)));
        }
        for row in rows {
            _ = writer.write_record(self.cells(row, order.as_deref(), reader));
        }
        let text = String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned();
        if !self.reads_back_as(&text, rows, reader) {
            return Err(unreadable(&self.named.path, "cannot hold these rows").note("write `[]` in its place"));
        }
        Ok(text)
    }

    fn writer_like(&self, old: &str) -> csv::Writer<Vec<u8>> {
        let mut builder = csv::WriterBuilder::new();
        builder.flexible(true).delimiter(self.delimiter_byte());
        builder.quote_style(if self.has_quotes() { csv::QuoteStyle::Necessary } else { csv::QuoteStyle::Never });
        builder.terminator(if old.contains("\r\n") { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') });
        let start = if old.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
        builder.from_writer(start.as_bytes().to_vec())
    }

    fn cells(&self, row: &[Value], order: Option<&[usize]>, reader: &ValueReader) -> Vec<String> {
        let order = match order {
            Some(order) => order.to_vec(),
            None => (0..row.len()).collect(),
        };
        let mut cells = Vec::new();
        for index in order {
            cells.push(self.cell(row.get(index).unwrap_or(&Value::Null), index, reader));
        }
        if self.is_dump {
            return vec![format!("({})", cells.join(","))];
        }
        // A blank line would not be read as a row.
        if !cells.is_empty() && cells.iter().all(String::is_empty) {
            cells[0] = NULL_CELL.to_owned();
        }
        cells
    }

    /// Pig's own text if that reads back as the same value, and otherwise the value in TOML.
    fn cell(&self, value: &Value, index: usize, reader: &ValueReader) -> String {
        let (text, ty) = (value.to_string(), type_at(self.columns, index));
        if value.is_null() {
            return text;
        }
        let literal = Literal { kind: LiteralKind::Cell(text.clone()), at: self.named.path.at };
        if self.can_hold(&text)
            && let Ok(again) = reader.value(&literal, ty)
            && Tolerance::NONE.same(&again, value)
        {
            return text;
        }
        format!("{TOML_CELL}{}", Style::Expected.value(value, ty))
    }

    /// Whether a text stays one unchanged cell when the file is read.
    fn can_hold(&self, text: &str) -> bool {
        let has_separator = text.bytes().any(|byte| b"\r\n".contains(&byte) || Some(byte) == self.delimiter);
        let is_split = has_separator && !self.has_quotes();
        !(is_split || text.contains('\0') || text.starts_with(BYTE_ORDER_MARK) || text.trim().is_empty())
    }

    fn reads_back_as(&self, text: &str, rows: &[&[Value]], reader: &ValueReader) -> bool {
        let literals = self.rows_in(text);
        if literals.len() != rows.len() {
            return false;
        }
        for ((_, literal), row) in literals.iter().zip(rows) {
            let Ok(again) = reader.row(literal, self.columns) else { return false };
            if !Tolerance::NONE.same_row(&again, row) {
                return false;
            }
        }
        true
    }
}

/// Whether the text has rows, and each is in parentheses and has no tab.
fn looks_like_dump(text: &str) -> bool {
    let mut has_rows = false;
    for line in text.trim_start_matches(BYTE_ORDER_MARK).lines().map(str::trim) {
        if line.is_empty() {
            continue;
        }
        if !line.starts_with('(') || !line.ends_with(')') || line.contains('\t') {
            return false;
        }
        has_rows = true;
    }
    has_rows
}

/// A heading may differ from its column's name in case, and may have blanks for underscores.
fn column_of_heading(columns: &[Field], heading: &str) -> Option<usize> {
    if let Some(index) = column_of(columns, heading) {
        return Some(index);
    }
    let heading = loose_spelling(heading);
    (0..columns.len()).find(|index| loose_spelling(&column_name(Some(columns), *index)) == heading)
}

fn loose_spelling(name: &str) -> String {
    name.trim().replace(' ', "_").to_lowercase()
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn unreadable(path: &Word, cause: &str) -> Mistake {
    Mistake::error(Code::BadRowFile, path.at, format!("`{}` {cause}", path.value))
}
