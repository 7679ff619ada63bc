//! A relation's rows as a table, CSV or JSON, printed as they arrive.

mod json;
mod screenful;

use std::io::{self, Write};

use clap::ValueEnum;
pub(crate) use screenful::{LINES_AROUND_ROWS, screenful};
use snout_data::{Field, Schema, Tuple, Value};
use snout_run::{heading, on_one_line};
use snout_syntax::TableLayout;

use super::visible;

/// The first rows wait, since they decide the columns and their widths.
const ROWS_MEASURED: usize = 1000;

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum RowFormat {
    #[default]
    Table,
    Csv,
    Json,
}

pub(crate) struct RowPrinter<W> {
    format: RowFormat,
    schema: Option<Schema>,
    out: W,
    /// It is `None` once the headings are printed.
    waiting: Option<Vec<Tuple>>,
    columns: usize,
    layout: TableLayout,
    pub(crate) rows: u64,
    /// The cells of a CSV file that got an apostrophe.
    pub(crate) guarded_cells: u64,
}

impl<W: Write> RowPrinter<W> {
    pub(crate) fn new(format: RowFormat, schema: Option<Schema>, out: W) -> RowPrinter<W> {
        let (waiting, layout) = (Some(Vec::new()), TableLayout::default());
        RowPrinter { format, schema, out, waiting, columns: 0, layout, rows: 0, guarded_cells: 0 }
    }

    pub(crate) fn add(&mut self, rows: impl IntoIterator<Item = Tuple>) -> io::Result<()> {
        let Some(waiting) = &mut self.waiting else { return self.print(rows) };
        waiting.extend(rows);
        if waiting.len() >= ROWS_MEASURED { self.begin() } else { Ok(()) }
    }

    pub(crate) fn finish(&mut self) -> io::Result<()> {
        self.begin()?;
        match self.format {
            RowFormat::Table if self.rows > 0 => writeln!(self.out, "{}", self.layout.rule())?,
            RowFormat::Json => writeln!(self.out, "{}]", if self.rows > 0 { "\n" } else { "" })?,
            _ => {}
        }
        self.out.flush()
    }

    fn fields(&self) -> &[Field] {
        self.schema.as_deref().unwrap_or_default()
    }

    /// Prints the headings and the rows that wait, unless that has been done.
    fn begin(&mut self) -> io::Result<()> {
        let Some(rows) = self.waiting.take() else { return Ok(()) };
        self.columns = rows.iter().map(|row| row.len()).fold(self.fields().len(), usize::max);
        match self.format {
            RowFormat::Json => write!(self.out, "[")?,
            _ if self.columns == 0 => {}
            RowFormat::Table => {
                let headings: Vec<String> = (0..self.columns).map(|column| heading(self.fields(), column)).collect();
                self.layout = TableLayout::fitting(
                    rows.iter().map(|row| table_cells(row, self.columns)).chain([headings.clone()]),
                );
                writeln!(self.out, "{0}\n{1}\n{0}", self.layout.rule(), self.layout.boxed_row(&headings))?;
            }
            RowFormat::Csv => {
                let names: Vec<String> = (0..self.columns).map(|column| column_name(self.fields(), column)).collect();
                self.write_records([names.into_iter().map(String::into_bytes).collect()])?;
            }
        }
        self.print(rows)
    }

    fn print(&mut self, rows: impl IntoIterator<Item = Tuple>) -> io::Result<()> {
        let mut records = Vec::new();
        for row in rows {
            match self.format {
                RowFormat::Table => writeln!(self.out, "{}", self.layout.boxed_row(&table_cells(&row, self.columns)))?,
                RowFormat::Csv => records.push(self.csv_cells(&row)),
                RowFormat::Json => {
                    write!(self.out, "{}\n  ", if self.rows > 0 { "," } else { "" })?;
                    serde_json::to_writer(&mut self.out, &json::Row { cells: &row, schema: self.schema.as_ref() })?;
                }
            }
            self.rows += 1;
        }
        self.write_records(records)
    }

    fn csv_cells(&mut self, row: &[Value]) -> Vec<Vec<u8>> {
        let mut cells = vec![Vec::new(); row.len().max(self.columns)];
        for (cell, value) in cells.iter_mut().zip(row) {
            value.write_text(cell);
            if looks_like_formula(value, cell) {
                cell.insert(0, b'\'');
                self.guarded_cells += 1;
            }
        }
        cells
    }

    fn write_records(&mut self, records: impl IntoIterator<Item = Vec<Vec<u8>>>) -> io::Result<()> {
        // The library wraps an error of the output, which would hide a closed pipe, so it writes to memory.
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        for record in records {
            writer.write_record(record)?;
        }
        self.out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
    }
}

/// A row that is too short gets empty cells.
pub(crate) fn table_cells(row: &[Value], columns: usize) -> Vec<String> {
    let mut cells = Vec::new();
    for value in row {
        cells.push(match value {
            Value::Null => "null".to_owned(),
            _ => visible(&on_one_line(&value.to_string())).into_owned(),
        });
    }
    cells.resize(row.len().max(columns), String::new());
    cells
}

/// A column without a name is known by its position.
fn column_name(fields: &[Field], column: usize) -> String {
    match fields.get(column).and_then(Field::name) {
        Some(name) => name.to_string(),
        None => format!("${column}"),
    }
}

/// A spreadsheet runs text such as `=1+1` as a formula. A negative number that has no declared type is still a number.
fn looks_like_formula(value: &Value, text: &[u8]) -> bool {
    let has_sign = matches!(text.trim_ascii_start().first(), Some(b'=' | b'+' | b'-' | b'@'));
    match value {
        Value::Chararray(_) => has_sign,
        Value::Bytearray(_) => has_sign && !String::from_utf8_lossy(text).parse::<f64>().is_ok_and(f64::is_finite),
        _ => false,
    }
}
