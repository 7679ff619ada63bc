//! What the Python package is told. Users' functions print to standard output too, so each event starts with a mark.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use snout_data::{Schema, Tuple};
use snout_exec::{Collected, Stored};
use snout_project::Finding;
use snout_run::{Console, heading};

use super::requests::TableSize;
use super::values::Cells;
use crate::exit::Stop;
use crate::render::rows::{screenful, table_cells};
use crate::render::{self, Column, ListedFinding, Terminal};

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event<'a> {
    Diagnostics {
        diagnostics: Vec<Explained<'a>>,
    },
    Stored {
        path: &'a str,
        rows: u64,
    },
    /// A file of a translation.
    File {
        path: &'a str,
        text: &'a str,
    },
    Relation {
        alias: &'a str,
        fields: Option<Vec<Column<'a>>>,
        rows: Vec<Cells<'a>>,
    },
    /// The first rows of a DUMP, as text.
    Table {
        headings: Vec<String>,
        cells: Vec<Vec<String>>,
        has_more: bool,
        text: String,
    },
    Done {
        status: u8,
        message: Option<&'a str>,
        diagnostics: Vec<Explained<'a>>,
    },
    Cancelled,
}

#[derive(Serialize)]
struct Explained<'a> {
    #[serde(flatten)]
    listed: ListedFinding<'a>,
    /// As a terminal shows it.
    text: String,
}

pub(super) struct Events {
    mark: String,
    /// Without a size, a DUMP prints its rows as Pig does.
    pub(super) table: Option<TableSize>,
}

impl Events {
    pub(super) fn new(mark: String) -> Events {
        Events { mark, table: None }
    }

    pub(super) fn diagnostics(&self, findings: &[Finding]) {
        if !findings.is_empty() {
            self.send(&Event::Diagnostics { diagnostics: explained(findings) });
        }
    }

    pub(super) fn file(&mut self, path: &str, text: &str) {
        self.send(&Event::File { path, text });
    }

    pub(super) fn relation(&self, alias: &str, schema: Option<&Schema>, rows: &[Tuple]) {
        let rows = rows.iter().map(|row| Cells(row)).collect();
        self.send(&Event::Relation { alias, fields: schema.map(render::columns), rows });
    }

    pub(super) fn done(&self, result: Result<(), Stop>) {
        let (status, message, findings) = match &result {
            Ok(()) => (0, None, &[][..]),
            Err(Stop::Message(status, message)) => (status.0, Some(message.as_str()), &[][..]),
            Err(Stop::Findings(status, findings)) => (status.0, None, &findings[..]),
        };
        self.send(&Event::Done { status, message, diagnostics: explained(findings) });
    }

    pub(super) fn cancelled(&self) {
        self.send(&Event::Cancelled);
    }

    /// If Python has gone, the end of standard input stops this process.
    fn send(&self, event: &Event<'_>) {
        _ = self.write_event(event, &mut BufWriter::new(io::stdout().lock()));
    }

    fn write_event(&self, event: &Event<'_>, out: &mut impl Write) -> io::Result<()> {
        out.write_all(self.mark.as_bytes())?;
        serde_json::to_writer(&mut *out, event)?;
        writeln!(out)?;
        out.flush()
    }
}

fn explained(findings: &[Finding]) -> Vec<Explained<'_>> {
    let (mut terminal, mut all) = (Terminal::plain(), Vec::new());
    for (finding, listed) in findings.iter().zip(render::listed(findings)) {
        let mut text = Vec::new();
        _ = terminal.findings(std::slice::from_ref(finding), &mut text);
        all.push(Explained { listed, text: String::from_utf8_lossy(&text).trim_end().to_owned() });
    }
    all
}

impl Write for Events {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

impl Console for Events {
    fn report(&mut self, stored: &[Stored], warnings: &[Finding]) {
        self.diagnostics(warnings);
        for Stored { path, rows, .. } in stored {
            self.send(&Event::Stored { path, rows: *rows });
        }
    }

    fn rows_to_show(&self) -> Option<usize> {
        self.table.map(|size| size.rows)
    }

    fn show(&mut self, schema: Option<&Schema>, first: &Collected) -> io::Result<()> {
        let fields = schema.map_or(&[][..], |schema| schema);
        let columns = first.rows.iter().map(|row| row.len()).fold(fields.len(), usize::max);
        let width = self.table.map_or(usize::MAX, |size| size.width);
        self.send(&Event::Table {
            headings: (0..columns).map(|column| heading(fields, column)).collect(),
            cells: first.rows.iter().map(|row| table_cells(row, columns)).collect(),
            has_more: first.truncated,
            text: screenful(fields, &first.rows, first.truncated, width),
        });
        Ok(())
    }
}
