//! The answer to a run, within bounds that keep it small enough to send and to show.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use serde::Serialize;
use snout_data::{Field, Schema, Type, Value};
use snout_ide::Selected;
use snout_run::{Preview, Rows, Stage};
use snout_syntax::TextRange;
use tower_lsp::lsp_types::Range;

use super::failure;
use super::ranks::{Sorted, ranks};
use crate::lines::Lines;

const CELL_BYTES: usize = 100_000;
const ANSWER_BYTES: usize = 32 << 20;
/// The rows that an expanded bag or map shows.
const NESTED_ROWS: usize = 100;
/// Enough for an editor to watch, where an input is a folder of many parts.
const MOST_READS: usize = 200;
const MESSAGE_ROWS: usize = 10;

#[derive(Default, Serialize)]
pub(super) struct RunAnswer {
    results: Vec<Table>,
    warnings: Vec<String>,
    reads: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    examples: Option<Examples>,
    /// The entries of the argument's `inputs` that the rows came from.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    inputs: BTreeMap<String, String>,
    /// The names of the files whose unsaved edits the run did not use.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    unsaved: BTreeSet<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    printed: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    skipped: Vec<Skipped>,
}

/// An alias for which a live run has no rows.
#[derive(Serialize)]
struct Skipped {
    alias: String,
    range: Range,
    message: String,
}

#[derive(Serialize)]
struct Examples {
    /// The inputs and parameters that are missing. Each has the form of the `data` of a failed run.
    absent: Vec<serde_json::Value>,
    steps: Vec<Table>,
}

#[derive(Serialize)]
struct Table {
    alias: String,
    schema: Option<String>,
    columns: Option<Vec<Column>>,
    rows: Vec<Vec<Option<String>>>,
    #[serde(rename = "madeUp", skip_serializing_if = "Vec::is_empty")]
    made_up: Vec<bool>,
    #[serde(rename = "isExample", skip_serializing_if = "std::ops::Not::not")]
    is_example: bool,
    truncated: bool,
    range: Range,
    stored: Option<String>,
    steps: Vec<TrailStep>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cells: Option<Vec<Vec<Cell>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ranks: Option<Vec<Vec<usize>>>,
}

#[derive(Serialize)]
struct Column {
    name: Option<String>,
    r#type: String,
}

#[derive(Serialize)]
struct TrailStep {
    alias: Option<String>,
    operator: &'static str,
    line: Option<u32>,
    rows: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remarks: Vec<String>,
}

/// A tuple, bag or map is a table of its own.
#[derive(Serialize)]
#[serde(untagged)]
enum Cell {
    Plain(Option<String>),
    Nested {
        kind: &'static str,
        text: String,
        size: usize,
        columns: Option<Vec<Column>>,
        cells: Vec<Vec<Cell>>,
        ranks: Vec<Vec<usize>>,
    },
}

pub(super) struct AnswerBuilder {
    answer: RunAnswer,
    lines: Lines,
    expands: bool,
    /// The bytes that may still be sent.
    room: usize,
}

impl AnswerBuilder {
    pub(super) fn new(lines: Lines, expands: bool) -> AnswerBuilder {
        AnswerBuilder { answer: RunAnswer::default(), lines, expands, room: ANSWER_BYTES }
    }

    /// Returns the results that were added. A warning names a file under `root` by its relative path.
    pub(super) fn add(&mut self, selected: &[Selected], found: Preview, root: &Path) -> serde_json::Value {
        for warning in &found.warnings {
            let inside = format!(" {}", root.join("").display());
            self.warn(failure::line(warning).replace(&inside, " "));
        }
        for path in found.reads.iter().take(MOST_READS.saturating_sub(self.answer.reads.len())) {
            self.answer.reads.insert(path.display().to_string());
        }
        let first_added = self.answer.results.len();
        let mut shown_stages = Vec::new();
        for (selected, rows) in selected.iter().zip(found.results) {
            shown_stages.extend(rows.trail.last().cloned());
            let table = self.table(selected.shown_alias(rows.alias.as_ref()).to_string(), selected.statement, rows);
            self.answer.results.push(table);
        }
        if let Some(examples) = found.examples {
            self.add_examples(examples, &shown_stages);
        }
        serde_json::json!(self.answer.results[first_added..])
    }

    fn add_examples(&mut self, found: snout_run::Examples, shown_stages: &[Stage]) {
        // Absent data has a warning of its own, which says that the rows are made up.
        if found.absent.is_empty() {
            self.warn(snout_run::Examples::CAUTION.into());
        }
        let mut examples = Examples { absent: found.absent.iter().map(failure::remedy).collect(), steps: Vec::new() };
        for rows in found.steps {
            let Some(stage) = rows.trail.last() else { continue };
            if !shown_stages.contains(stage) {
                let name = stage.alias.as_deref().unwrap_or(stage.operator).to_owned();
                examples.steps.push(self.table(name, stage.written.unwrap_or_default(), rows));
            }
        }
        self.answer.examples = Some(examples);
    }

    pub(super) fn warn(&mut self, warning: String) {
        if !self.answer.warnings.contains(&warning) {
            self.answer.warnings.push(warning);
        }
    }

    pub(super) fn add_input(&mut self, written: &str, local: &Path) {
        self.answer.inputs.insert(written.to_owned(), local.display().to_string());
    }

    pub(super) fn add_unsaved(&mut self, file: String) {
        self.warn(format!("`{file}` has unsaved changes, which this run did not use; save it and run again"));
        self.answer.unsaved.insert(file);
    }

    /// A function prints the same again for each alias of a live run that reads its rows.
    pub(super) fn add_printed(&mut self, printed: &str) {
        if !self.answer.printed.contains(printed) {
            self.answer.printed += printed;
        }
    }

    pub(super) fn skip(&mut self, selected: &Selected, message: String) {
        self.warn(message.clone());
        let (alias, range) = (selected.alias.to_string(), self.lines.range(selected.statement));
        self.answer.skipped.push(Skipped { alias, range, message });
    }

    pub(super) fn sort_by_statement(&mut self) {
        self.answer.results.sort_by_key(|table| table.range.start);
    }

    pub(super) fn finish(self) -> RunAnswer {
        self.answer
    }

    fn table(&mut self, alias: String, statement: TextRange, found: Rows) -> Table {
        let (mut rows, mut cells) = (vec![], vec![]);
        for row in &found.rows {
            if self.room == 0 {
                self.warn(format!("rows were left out to keep the results under {} MiB", ANSWER_BYTES >> 20));
                break;
            }
            rows.push(row.iter().map(|value| self.text(value)).collect());
            if self.expands {
                cells.push(self.cells(row, found.schema.as_ref()));
            }
        }
        let mut steps = Vec::new();
        for stage in &found.trail {
            steps.push(TrailStep {
                alias: stage.alias.as_ref().map(ToString::to_string),
                operator: stage.operator,
                line: stage.written.map(|range| self.lines.position(range.start()).line),
                rows: stage.rows,
                seconds: stage.time.map(|time| time.as_secs_f64()),
                remarks: stage.remarks.clone(),
            });
        }
        let sent: Vec<_> = found.rows.iter().take(rows.len()).map(|row| &row[..]).collect();
        Table {
            alias,
            ranks: self.expands.then(|| ranks(&sent, Sorted::Relation)),
            is_example: found.is_example,
            made_up: found.made_up.into_iter().take(rows.len()).collect(),
            schema: found.schema.as_ref().map(ToString::to_string),
            columns: found.schema.as_ref().map(columns),
            truncated: found.truncated || rows.len() < found.rows.len(),
            rows,
            range: self.lines.range(statement),
            steps,
            stored: found.stored,
            cells: self.expands.then_some(cells),
        }
    }

    fn text(&mut self, value: &Value) -> Option<String> {
        let mut bytes = Vec::new();
        value.write_text(&mut bytes);
        let mut text = String::from_utf8_lossy(&bytes[..bytes.len().min(CELL_BYTES)]).into_owned();
        if bytes.len() > CELL_BYTES {
            self.warn(format!("cells of more than {CELL_BYTES} bytes are cut short, and end in …"));
            text.push('…');
        }
        self.room = self.room.saturating_sub(text.len() + "null,".len());
        (!value.is_null()).then_some(text)
    }

    fn cells(&mut self, row: &[Value], schema: Option<&Schema>) -> Vec<Cell> {
        let mut cells = Vec::new();
        for (index, value) in row.iter().enumerate() {
            let ty = match schema {
                Some(schema) if let Some(field) = schema.get(index) => Some(&field.ty),
                _ => None,
            };
            cells.push(self.cell(value, ty));
        }
        cells
    }

    fn cell(&mut self, value: &Value, ty: Option<&Type>) -> Cell {
        let (text, fields) = (self.text(value), ty.and_then(Type::fields));
        let most = if self.room == 0 { 0 } else { NESTED_ROWS };
        let (kind, size, columns, cells, ranks) = match value {
            Value::Tuple(tuple) => ("tuple", 1, fields.map(columns), vec![self.cells(tuple, fields)], Vec::new()),
            Value::Bag(bag) => {
                let rows: Vec<_> = bag.rows().take(most).collect();
                let cells = rows.iter().map(|row| self.cells(row, fields)).collect();
                ("bag", bag.len(), fields.map(columns), cells, ranks(&rows, Sorted::Bag))
            }
            Value::Map(map) => {
                let values = if let Some(Type::Map(Some(field))) = ty { Some(&field.ty) } else { None };
                let (mut cells, mut entries) = (Vec::new(), Vec::new());
                for (key, value) in map.entries().take(most) {
                    entries.push([Value::Chararray(key.clone()), value.clone()]);
                    cells.push(vec![Cell::Plain(Some(String::from(&**key))), self.cell(value, values)]);
                }
                let value = Field::named("value", values.cloned().unwrap_or(Type::Bytearray));
                let columns = vec![column(&Field::named("key", Type::Chararray)), column(&value)];
                let rows: Vec<_> = entries.iter().map(|entry| &entry[..]).collect();
                ("map", map.len(), Some(columns), cells, ranks(&rows, Sorted::Bag))
            }
            _ => return Cell::Plain(text),
        };
        Cell::Nested { kind, text: text.unwrap_or_default(), size, columns, cells, ranks }
    }
}

fn columns(schema: &Schema) -> Vec<Column> {
    schema.iter().map(column).collect()
}

fn column(field: &Field) -> Column {
    Column { name: field.name().map(ToString::to_string), r#type: field.ty.to_string() }
}

/// The first rows as DUMP prints them, for an editor that can only show a message.
impl fmt::Display for RunAnswer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for table in &self.results {
            writeln!(f, "{}: {}", table.alias, table.schema.as_deref().unwrap_or("schema unknown"))?;
            for (index, row) in table.rows.iter().take(MESSAGE_ROWS).enumerate() {
                let cells: Vec<_> = row.iter().map(|cell| cell.as_deref().unwrap_or_default()).collect();
                let mark = if table.made_up.get(index) == Some(&true) { " made up" } else { "" };
                writeln!(f, "({}){mark}", cells.join(","))?;
            }
            if table.truncated || table.rows.len() > MESSAGE_ROWS {
                writeln!(f, "…")?;
            } else if table.rows.is_empty() {
                writeln!(f, "no rows")?;
            }
        }
        for warning in &self.warnings {
            writeln!(f, "{warning}")?;
        }
        f.write_str(&self.printed)
    }
}
