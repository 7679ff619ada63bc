//! STORE and DUMP. Text is made on all cores and written in order.

use std::io::Write;

use snout_data::batch::Batch;
use snout_data::{Schema, Value, write_printed_row};
use snout_storage::{Folder, FormatError, MangledRows, Output, PartFile, RowWriter, Storer, write_schema_files};

use super::in_order::{Consumer, InOrder};
use super::{Delivery, Outcome, Sink, Turns};
use crate::context::Context;
use crate::fault::{Fault, Result};
use crate::options::Visitor;

/// Pig prints nothing of a job that fails. A DUMP holds back this many bytes, so that a short one does the same.
const HELD_BACK: usize = 4 << 20;

pub(crate) fn store<'r>(
    storer: &'r Storer,
    schema: Option<&'r Schema>,
    reduces: bool,
    mut output: Output,
    context: &Context<'_>,
) -> Result<Box<dyn Sink<'r> + 'r>> {
    let part = Output::part_name(reduces);
    let (compression, header) = match storer {
        Storer::Files(format) => {
            let writer = format.create(&mut output, part)?;
            return Ok(Box::new(FolderStore {
                storer,
                rows: InOrder::new(RowByRow { writer, output }, context.threads()),
            }));
        }
        Storer::Delimited(_) => (output.compression(), Vec::new()),
        Storer::Records(format) => (format.compression(&output), format.header()),
    };
    let name = format!("{part}{}", compression.map_or("", |compression| compression.extension()));
    let file = Part { file: output.create(&name)?, header };
    Ok(Box::new(TextStore { storer, schema, output, file: InOrder::new(file, context.threads()) }))
}

pub(crate) fn dump<'r>(out: &'r mut (dyn Write + Send), context: &Context<'_>) -> Box<dyn Sink<'r> + 'r> {
    Box::new(InOrder::new(Printer { out, held: Some(Vec::new()) }, context.threads()))
}

pub(crate) fn visit<'r>(visitor: Visitor<'r>, context: &Context<'_>) -> Box<dyn Sink<'r> + 'r> {
    Box::new(InOrder::new(Visits(visitor), context.threads()))
}

fn each_row(rows: &Batch, mut visit: impl FnMut(&[Value]) -> Result<(), FormatError>) -> Result<()> {
    let (columns, mut cells) = (rows.cells(), vec![Value::Null; rows.columns().len()]);
    for row in 0..rows.len() {
        let cells = &mut cells[..rows.width(row)];
        for (cell, column) in cells.iter_mut().zip(&columns) {
            column.get(row).assign_to(cell);
        }
        match visit(cells) {
            Ok(()) => {}
            Err(FormatError::Io(error)) => return Err(error.into()),
            Err(error) => return Err(Fault::from(error).with_value(&Value::Tuple((&*cells).into())).at(row as u32)),
        }
    }
    Ok(())
}

struct TextStore<'r> {
    storer: &'r Storer,
    schema: Option<&'r Schema>,
    file: InOrder<Part>,
    output: Output,
}

struct Part {
    file: Box<dyn PartFile>,
    /// Written with the first row, so that a relation without rows gives an empty file.
    header: Vec<u8>,
}

impl Consumer for Part {
    type Item = Vec<u8>;

    fn consume(&mut self, text: Vec<u8>) -> Result<()> {
        let header = if text.is_empty() { Vec::new() } else { std::mem::take(&mut self.header) };
        self.file.write_all(&header)?;
        Ok(self.file.write_all(&text)?)
    }
}

impl<'r> Sink<'r> for TextStore<'r> {
    fn push(&self, delivery: Delivery) -> Result<()> {
        self.push_and_check(delivery).map(drop)
    }

    fn push_and_check(&self, Delivery { turn, rows, .. }: Delivery) -> Result<Option<MangledRows>> {
        let mut text = Vec::with_capacity(rows.len() * 64);
        match self.storer {
            Storer::Delimited(format) => format.write(&rows, &mut text),
            Storer::Records(format) => each_row(&rows, |row| format.write(row, &mut text))?,
            Storer::Files(_) => {}
        }
        let mangled = self.storer.mangled(&rows, Some(&text));
        self.file.push(turn, text)?;
        Ok(mangled)
    }

    fn turns(&self) -> Vec<&dyn Turns> {
        vec![&self.file]
    }

    fn finish(mut self: Box<Self>) -> Result<Outcome<'r>> {
        self.file.into_consumer().file.finish()?;
        match (self.storer, self.schema) {
            (Storer::Delimited(format), Some(schema)) if format.writes_schema => {
                write_schema_files(&mut self.output, schema, format.delimiter)?;
            }
            (Storer::Records(format), _) => format.finish(&mut self.output)?,
            _ => {}
        }
        Ok(Outcome::Written(self.output))
    }
}

struct FolderStore<'r> {
    storer: &'r Storer,
    rows: InOrder<RowByRow>,
}

struct RowByRow {
    writer: Box<dyn RowWriter>,
    output: Output,
}

impl Consumer for RowByRow {
    type Item = Batch;

    fn consume(&mut self, rows: Batch) -> Result<()> {
        // The batch may be another thread's, so its row numbers mean nothing to the caller.
        each_row(&rows, |row| self.writer.write(row, &mut self.output)).map_err(|fault| Fault { row: None, ..fault })
    }
}

impl<'r> Sink<'r> for FolderStore<'r> {
    fn push(&self, delivery: Delivery) -> Result<()> {
        self.rows.push(delivery.turn, delivery.rows)
    }

    fn push_and_check(&self, delivery: Delivery) -> Result<Option<MangledRows>> {
        let mangled = self.storer.mangled(&delivery.rows, None);
        self.push(delivery)?;
        Ok(mangled)
    }

    fn turns(&self) -> Vec<&dyn Turns> {
        vec![&self.rows]
    }

    fn finish(self: Box<Self>) -> Result<Outcome<'r>> {
        let RowByRow { writer, mut output } = self.rows.into_consumer();
        writer.finish(&mut output)?;
        Ok(Outcome::Written(output))
    }
}

struct Printer<'r> {
    out: &'r mut (dyn Write + Send),
    held: Option<Vec<u8>>,
}

impl Consumer for Printer<'_> {
    type Item = Vec<u8>;

    fn consume(&mut self, text: Vec<u8>) -> Result<()> {
        match &mut self.held {
            Some(held) if held.len() < HELD_BACK => held.extend(text),
            held => {
                print(self.out, &held.take().unwrap_or_default())?;
                print(self.out, &text)?;
            }
        }
        Ok(())
    }
}

impl<'r> Sink<'r> for InOrder<Printer<'r>> {
    fn push(&self, Delivery { turn, rows, .. }: Delivery) -> Result<()> {
        let mut text = Vec::with_capacity(rows.len() * 64);
        each_row(&rows, |row| {
            write_printed_row(row, &mut text);
            text.push(b'\n');
            Ok(())
        })?;
        InOrder::push(self, turn, text)
    }

    fn turns(&self) -> Vec<&dyn Turns> {
        vec![self]
    }

    fn finish(self: Box<Self>) -> Result<Outcome<'r>> {
        let Printer { out, held } = self.into_consumer();
        print(out, &held.unwrap_or_default())?;
        Ok(Outcome::Printed)
    }
}

struct Visits<'r>(Visitor<'r>);

impl Consumer for Visits<'_> {
    type Item = Batch;

    fn consume(&mut self, rows: Batch) -> Result<()> {
        self.0(&rows).map_err(|error| Fault::from(error).during("cannot print the rows"))
    }
}

impl<'r> Sink<'r> for InOrder<Visits<'r>> {
    fn push(&self, Delivery { turn, rows, .. }: Delivery) -> Result<()> {
        InOrder::push(self, turn, rows)
    }

    fn turns(&self) -> Vec<&dyn Turns> {
        vec![self]
    }

    fn finish(self: Box<Self>) -> Result<Outcome<'r>> {
        Ok(Outcome::Printed)
    }
}

fn print(out: &mut dyn Write, text: &[u8]) -> Result<()> {
    out.write_all(text).and_then(|()| out.flush()).map_err(|error| Fault::from(error).during("cannot print the rows"))
}
