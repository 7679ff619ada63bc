//! Rows in a file of their own: a line for each, with a delimiter between the cells.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use snout_data::{Field, Value};
use snout_project::{Buffers, ReadError, read_exactly};
use snout_syntax::Code;

use crate::values::{NULL_CELL, Reader, Row, Style, TOML_CELL, Tolerance, column_name, column_of, type_at};
use crate::{Kind, Literal, Mistake, RowFile, Word};

const MAPPINGS: &str = "to have the script's own loader read a file, name it under `mappings`";
const BYTE_ORDER_MARK: &str = "\u{feff}";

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

/// The cells of one line, and its number.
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
            _ if columns.is_some_and(|columns| columns.len() == 1) => None,
            _ => own_delimiter.or(Some(b'\t')),
        };
        let text = match buffers.get(&*path).map_or_else(|| read_exactly(&path), |text| Ok(text.clone())) {
            Ok(text) if text.contains('\0') => return Err(unreadable(&named.path, "is not text in UTF-8")),
            Ok(text) => Some(text),
            Err(ReadError::Absent) => None,
            Err(ReadError::NotUtf8) => return Err(unreadable(&named.path, "is not text in UTF-8")),
            Err(error) => return Err(unreadable(&named.path, &error.to_string())),
        };
        let lines = text.as_deref().unwrap_or_default().trim_start_matches(BYTE_ORDER_MARK).lines().map(str::trim);
        let mut lines = lines.filter(|line| !line.is_empty()).peekable();
        let is_dump = named.delimiter.is_none()
            && !["csv", "tsv"].contains(&&*extension(&path))
            && !matches!(columns, Some([only]) if !only.ty.is_number())
            && lines.peek().is_some()
            && lines.all(|line| line.starts_with('(') && line.ends_with(')') && !line.contains('\t'));
        Ok(Sheet { path, text, named, columns, delimiter: named.delimiter.or(usual).filter(|_| !is_dump), is_dump })
    }

    /// Each row, with the number of its line.
    pub(crate) fn rows(&self) -> Result<Vec<(u64, Literal)>, Mistake> {
        let text = self.text.as_ref().ok_or_else(|| unreadable(&self.named.path, "does not exist"))?;
        Ok(self.rows_in(text))
    }

    fn rows_in(&self, text: &str) -> Vec<(u64, Literal)> {
        let (records, at) = (self.records(text), self.named.path.at);
        let header = self.header(&records);
        let names = header.and_then(|header| self.named_columns(header));
        let row = |cells: &[String]| {
            if self.is_dump {
                return Literal { kind: Kind::String(cells.concat().trim().to_owned()), at };
            }
            let cells = cells.iter().map(|cell| Literal { kind: Kind::Cell(cell.clone()), at });
            let name = |index: &usize| Word { value: format!("${index}"), at };
            match names.as_ref().filter(|names| names.len() == cells.len()) {
                Some(names) => Literal { kind: Kind::Table(names.iter().map(name).zip(cells).collect()), at },
                None => Literal { kind: Kind::Array(cells.collect()), at },
            }
        };
        records[usize::from(header.is_some())..].iter().map(|(line, cells)| (*line, row(cells))).collect()
    }

    /// Says where in the file a row's mistake is, and what its cause may be.
    pub(crate) fn placed(&self, mistake: Mistake, line: u64, row: &Literal) -> Mistake {
        let message = format!("line {line} of `{}`: {}", self.named.path.value, mistake.message);
        let mistake = Mistake { message, fixes: vec![], ..mistake };
        let only = match &row.kind {
            Kind::Array(cells) if cells.len() == 1 && self.columns.is_some_and(|all| all.len() > 1) => cells[0].text(),
            _ => None,
        };
        match only.and_then(|only| ['\t', ';', '|', ','].into_iter().find(|other| only.contains(*other))) {
            Some(other) => mistake.note(format!(
                "if {other:?} parts the cells, write `{{ file = …, delimiter = {:?} }}`",
                other.to_string()
            )),
            None if line == 1 => mistake.note("if this line is a header, write `{ file = …, header = true }`"),
            None => mistake.note(MAPPINGS),
        }
    }

    fn has_quotes(&self) -> bool {
        extension(&self.path) == "csv"
    }

    /// Blank rows are left out.
    fn records(&self, text: &str) -> Vec<Record> {
        let mut builder = csv::ReaderBuilder::new();
        // No text holds a NUL, so it parts nothing.
        builder.has_headers(false).flexible(true).quoting(self.has_quotes()).delimiter(self.delimiter.unwrap_or(0));
        let (mut line, mut counted) = (1, 0);
        let records = builder.from_reader(text.as_bytes()).into_records().flatten().map(|record| {
            // The reader takes a row to begin with the empty lines before it.
            let before = record.position().map_or(0, |position| position.byte() as usize);
            let start = before + text.as_bytes()[before..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
            line += text.as_bytes()[counted..start].iter().filter(|byte| **byte == b'\n').count() as u64;
            counted = start;
            let mut cells: Vec<_> = record.iter().map(str::to_owned).collect();
            // Some programs end each line with a delimiter.
            while self.columns.is_some_and(|columns| cells.len() > columns.len())
                && cells.pop_if(|last| last.is_empty()).is_some()
            {}
            (line, cells)
        });
        records.filter(|(_, cells)| !cells.iter().all(|cell| cell.trim().is_empty())).collect()
    }

    fn header<'r>(&self, records: &'r [Record]) -> Option<&'r [String]> {
        let (_, first) = records.first()?;
        self.named.header.unwrap_or_else(|| self.named_columns(first).is_some()).then_some(first)
    }

    /// The column that each cell names, if all name one, and no two the same.
    fn named_columns(&self, cells: &[String]) -> Option<Vec<usize>> {
        let columns = self.columns?;
        let plain = |name: &str| name.trim().replace(' ', "_").to_lowercase();
        let alike =
            |cell: &str| (0..columns.len()).find(|index| plain(&column_name(self.columns, *index)) == plain(cell));
        let found: Vec<_> =
            cells.iter().map(|cell| column_of(columns, cell).or_else(|| alike(cell))).collect::<Option<_>>()?;
        found.iter().enumerate().all(|(place, index)| !found[..place].contains(index)).then_some(found)
    }

    /// The file with these rows in it. Its header, line ends and byte-order mark stay.
    pub(crate) fn with_rows(&self, rows: &[&[Value]], reader: &Reader) -> Result<String, Mistake> {
        let old = self.text.as_deref().unwrap_or_default();
        let records = self.records(old);
        let header = self.header(&records);
        let places = header.and_then(|header| self.named_columns(header));
        let names = (0..self.columns.map_or(1, <[_]>::len)).map(|index| column_name(self.columns, index)).collect();
        let header = header.map(<[_]>::to_vec).or((self.named.header == Some(true)).then_some(names));

        let mut builder = csv::WriterBuilder::new();
        builder.flexible(true).delimiter(self.delimiter.unwrap_or(0));
        builder.quote_style(if self.has_quotes() { csv::QuoteStyle::Necessary } else { csv::QuoteStyle::Never });
        builder.terminator(if old.contains("\r\n") { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') });
        let start = if old.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
        let mut writer = builder.from_writer(start.as_bytes().to_vec());
        let lines = rows.iter().map(|row| {
            let places = places.clone().unwrap_or_else(|| (0..row.len()).collect());
            let cell = |index: usize| self.cell(row.get(index).unwrap_or(&Value::Null), index, reader);
            let mut cells: Vec<_> = places.into_iter().map(cell).collect();
            if self.is_dump {
                return vec![format!("({})", cells.join(","))];
            }
            if let Some(first) = cells.iter().all(String::is_empty).then(|| cells.first_mut()).flatten() {
                *first = NULL_CELL.to_owned();
            }
            cells
        });
        // Nothing fails on the way to a vector.
        header.into_iter().chain(lines).for_each(|cells| _ = writer.write_record(cells));
        let text = String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned();

        let again: Result<Vec<Row>, _> =
            self.rows_in(&text).iter().map(|(_, row)| reader.row(row, self.columns)).collect();
        let is_kept = |(again, row): (&Row, &&[Value])| Tolerance::NONE.same_row(again, row);
        match again.is_ok_and(|again| again.len() == rows.len() && again.iter().zip(rows).all(is_kept)) {
            true => Ok(text),
            false => Err(unreadable(&self.named.path, "cannot hold these rows").note("write `[]` in its place")),
        }
    }

    /// Pig's own text, where that reads as the same value.
    fn cell(&self, value: &Value, index: usize, reader: &Reader) -> String {
        let (text, ty) = (value.to_string(), type_at(self.columns, index));
        let is_parted =
            !self.has_quotes() && text.bytes().any(|byte| b"\r\n".contains(&byte) || Some(byte) == self.delimiter);
        let is_lost = is_parted || text.contains('\0') || text.starts_with(BYTE_ORDER_MARK) || text.trim().is_empty();
        let again = reader.value(&Literal { kind: Kind::Cell(text.clone()), at: self.named.path.at }, ty);
        match value.is_null() || !is_lost && again.is_ok_and(|again| Tolerance::NONE.same(&again, value)) {
            true => text,
            false => format!("{TOML_CELL}{}", Style::Expected.value(value, ty)),
        }
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn unreadable(path: &Word, cause: &str) -> Mistake {
    Mistake::error(Code::BadRowFile, path.at, format!("`{}` {cause}", path.value))
}
