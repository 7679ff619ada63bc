//! The files of a LOAD as tasks of a fixed size.

mod doubts;
mod parse;

use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use parse::{Gathered, Parser};
use snout_data::Schema;
use snout_functions::Environment;
use snout_functions::storage::OwnSchema;
use snout_plan::NodeId;
use snout_storage::{Blocks, LoadSite, Loader, RowReader};

use crate::context::Context;
use crate::fault::{Fault, Result};
use crate::graph::{Load, Need};
use crate::task::{Source, Task};
use crate::{NoticeKind, Progress};

/// A guess that turns the size of a task into rows, for formats that are read a row at a time.
const ROW_BYTES: usize = 256;

pub(crate) fn loader(load: &Load, schema: Option<&Schema>, environment: &Environment) -> Result<Loader> {
    let needed: Option<Vec<bool>> = load
        .width
        .filter(|_| load.needed != Need::All)
        .map(|width| (0..width).map(|index| load.needed.has(index)).collect());
    let site = LoadSite {
        options: &load.written.loader.options,
        own_schema: load.written.own_schema.as_ref(),
        schema,
        needed: needed.as_deref(),
        zone: &environment.zone,
    };
    Ok(snout_storage::loader(load.class, &site)?)
}

pub(crate) fn source<'r>(
    load: &'r Load,
    statement: NodeId,
    schema: Option<&'r Schema>,
    context: &'r Context<'r>,
) -> Result<Source<'r>> {
    let mut loader = loader(load, schema, &context.environment)?;
    if let Loader::Lines(format) = &mut loader {
        format.begin(load.files())?;
    }
    let lacks_schema = load.written.own_schema.is_none()
        && load.class.own_schema(&load.written.loader.options) == OwnSchema::BesideData;
    let first_file = load.files().iter().find(|file| file.size > 0);
    let mut misreading = first_file.and_then(|file| loader.misreading(file, lacks_schema));
    let parser = Parser { load, statement, schema, file: 0 };
    let mut tasks = Tasks { loader: Arc::new(loader), parser, context, open: None };
    let tasks = std::iter::from_fn(move || {
        tasks.next().unwrap_or_else(|fault| {
            let fault = fault.during(format_args!("cannot read {}", tasks.parser.input().path.display()));
            tasks.parser.file = load.files().len();
            Some(Box::new(move |_| Err(fault)))
        })
    });
    Ok(Box::new(tasks.map(move |task| -> Task<'r> {
        let Some(cause) = misreading.take() else { return task };
        Box::new(move |notes| {
            notes.doubts.push((notes.task, NoticeKind::MisreadFile(cause)));
            task(notes)
        })
    })))
}

struct Tasks<'r> {
    loader: Arc<Loader>,
    parser: Parser<'r>,
    context: &'r Context<'r>,
    open: Option<Open>,
}

enum Open {
    Text { blocks: Blocks<Box<dyn Read + Send>>, at_start: bool },
    Rows(Box<dyn RowReader>),
}

impl<'r> Tasks<'r> {
    fn next(&mut self) -> Result<Option<Task<'r>>> {
        while self.parser.file < self.parser.load.files().len() {
            let mut open = self.open.take().map_or_else(|| self.open_file(), Ok)?;
            let task = match &mut open {
                Open::Text { blocks, at_start } => self.next_block(blocks, std::mem::take(at_start))?,
                Open::Rows(reader) => {
                    let (task, ended) = self.next_rows(&mut **reader)?;
                    if ended {
                        self.parser.file += 1;
                        return Ok(Some(task));
                    }
                    Some(task)
                }
            };
            if task.is_some() {
                self.open = Some(open);
                return Ok(task);
            }
            self.parser.file += 1;
        }
        Ok(None)
    }

    fn open_file(&self) -> Result<Open> {
        let (input, options) = (self.parser.input(), self.context.options);
        let bytes =
            input.decompress(Counted { file: File::open(&input.physical)?, progress: options.progress.clone() });
        Ok(match &*self.loader {
            Loader::Files(format) => Open::Rows(format.open(input, bytes)?),
            _ => Open::Text { blocks: Blocks::new(bytes, options.split_bytes), at_start: true },
        })
    }

    fn next_block(&self, blocks: &mut Blocks<Box<dyn Read + Send>>, is_first: bool) -> Result<Option<Task<'r>>> {
        let Some(block) = blocks.read()? else { return Ok(None) };
        let (loader, parser) = (self.loader.clone(), self.parser);
        Ok(Some(Box::new(move |notes| match &*loader {
            Loader::Delimited(format) => Ok(parser.delimited(format, block.into_lines(), is_first, notes)),
            Loader::Lines(format) => parser.lines(&**format, &block.into_lines(), notes),
            Loader::Files(_) => Err(Fault::new("this loader reads whole files")),
        })))
    }

    /// Also tells whether the file has ended.
    fn next_rows(&self, reader: &mut dyn RowReader) -> Result<(Task<'r>, bool)> {
        let (parser, wanted) = (self.parser, self.context.options.split_bytes.div_ceil(ROW_BYTES).max(1));
        let (mut rows, mut row) = (Gathered::default(), Vec::new());
        while rows.len() < wanted && reader.read(&mut row)? {
            rows.push(parser.load, &mut row, rows.len() as u32);
        }
        let ended = rows.len() < wanted;
        let loss = reader.loss().map(|loss| format!("in {}, {loss}", parser.input().path.display()));
        let task: Task<'r> = Box::new(move |notes| {
            notes.block(parser.file, rows.len());
            notes.doubts.extend(loss.map(|loss| (notes.task, NoticeKind::MisreadFile(loss))));
            Ok(rows.finish(parser.load))
        });
        Ok((task, ended))
    }
}

struct Counted {
    file: File,
    progress: Arc<Progress>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.progress.done.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}
