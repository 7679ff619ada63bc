//! The files of a LOAD as tasks of a fixed size.

mod doubts;
mod parse;
mod portions;

use std::sync::Arc;

use doubts::Doubt;
use parse::{Gathered, Parser};
use snout_data::Schema;
use snout_functions::Environment;
use snout_functions::storage::OwnSchema;
use snout_plan::{Node, NodeId};
use snout_storage::{Blocks, Condition, FileSystem, InputFile, LoadSite, Loader, Portions, RowReader, Sharing};

use crate::LineUnit;
use crate::context::Context;
use crate::fault::{Fault, Result};
use crate::graph::{Load, Need};
use crate::notes::Extent;
use crate::task::{Task, TaskSource};

/// A guess that turns the size of a task into rows, for formats that are read a row at a time.
const ROW_BYTES: usize = 256;

pub(crate) fn loader(load: &Load, schema: Option<&Schema>, environment: &Environment) -> Result<Loader> {
    let needed = if load.needed == Need::All { None } else { needed_columns(load) };
    let site = LoadSite {
        options: &load.written.loader.options,
        own_schema: load.written.own_schema.as_ref(),
        schema,
        needed: needed.as_deref(),
        zone: &environment.zone,
        release: load.release,
    };
    Ok(snout_storage::loader(load.class, &site)?)
}

/// For each column of the LOAD's schema, whether anything reads it.
fn needed_columns(load: &Load) -> Option<Vec<bool>> {
    Some((0..load.width?).map(|index| load.needed.has(index)).collect())
}

/// Shows the loader its files before any row is read, and gives what is wrong with them as a whole.
pub(crate) fn begin(loader: &mut Loader, load: &Load, node: &Node, files: &FileSystem) -> Result<Vec<String>> {
    let (path, folder) = (&load.written.path, node.origin.folder.as_deref());
    let mut warnings = Vec::new();
    match loader {
        Loader::Delimited(_) => {}
        Loader::Lines(format) => format.begin(load.files())?,
        Loader::Files(format) => warnings = format.begin(files, path, folder)?,
    }
    if load.written.own_schema.is_some() {
        warnings.extend(files.schema_file_conflict(path, folder, load.files()));
    } else if load.class.own_schema(&load.written.loader.options) == OwnSchema::BesideData {
        warnings.extend(load.files().iter().find(|file| file.size > 0).and_then(InputFile::broken_schema_file));
    }
    Ok(warnings)
}

/// A row that fails one of the `conditions` may be left out.
pub(crate) fn source<'r>(
    loader: Loader,
    load: &'r Load,
    statement: NodeId,
    schema: Option<&'r Schema>,
    conditions: Vec<Condition>,
    context: &'r Context<'r>,
) -> TaskSource<'r> {
    let parser = Parser { load, statement, schema, file: 0 };
    let mut tasks = Tasks { loader: Arc::new(loader), parser, conditions, context, open: None, has_given_rows: false };
    Box::new(std::iter::from_fn(move || tasks.next().unwrap_or_else(|fault| Some(tasks.give_up(fault)))))
}

struct Tasks<'r> {
    loader: Arc<Loader>,
    parser: Parser<'r>,
    conditions: Vec<Condition>,
    context: &'r Context<'r>,
    open: Option<OpenFile>,
    /// Whether a format that reads whole files has found a row in any of them.
    has_given_rows: bool,
}

enum OpenFile {
    Text { blocks: Box<Blocks>, at_start: bool },
    Rows(OpenRows),
    Shared(Portions),
}

/// A file that is read a row at a time.
struct OpenRows {
    reader: Box<dyn RowReader>,
    /// The lines before the one on which the last row began.
    passed_lines: u64,
    /// What the start of the file shows, until the first task takes it.
    doubt: Option<Doubt>,
}

impl<'r> Tasks<'r> {
    fn next(&mut self) -> Result<Option<Task<'r>>> {
        while self.parser.file < self.parser.load.files().len() {
            let mut open = match self.open.take() {
                Some(open) => open,
                None => self.open_file()?,
            };
            let task = match &mut open {
                OpenFile::Text { blocks, at_start } => self.next_block(blocks, std::mem::take(at_start))?,
                OpenFile::Shared(portions) => {
                    let portion = portions.next().transpose()?;
                    portion.map(|portion| portions::task(portion, self.parser, self.context.options.split_bytes))
                }
                OpenFile::Rows(rows) => {
                    let (task, ended) = self.next_rows(rows)?;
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

    /// Skips the remaining files, and returns a last task that reports the fault.
    fn give_up(&mut self, fault: Fault) -> Task<'r> {
        let fault = self.parser.unreadable(fault);
        self.parser.file = self.parser.load.files().len();
        Box::new(move |_| Err(fault))
    }

    fn open_file(&self) -> Result<OpenFile> {
        let (input, options) = (self.parser.input(), self.context.options);
        let Loader::Files(format) = &*self.loader else {
            let blocks = Blocks::open(input, options.split_bytes, options.progress.done.clone())?;
            return Ok(OpenFile::Text { blocks: Box::new(blocks), at_start: true });
        };
        let bytes = input.open_counting(options.progress.done.clone())?;
        if format.can_be_shared() {
            let only_tested = &self.parser.load.needed.only_tested();
            let sharing = Sharing { task_bytes: options.split_bytes, conditions: &self.conditions, only_tested };
            return Ok(OpenFile::Shared(format.portions(input, bytes, sharing)?));
        }
        let start = if format.reads_text() { input.first_block()? } else { None };
        let doubt = start.and_then(|start| self.parser.doubt_about_file(&self.loader, &start));
        Ok(OpenFile::Rows(OpenRows { reader: format.open(input, bytes)?, passed_lines: 0, doubt }))
    }

    fn next_block(&self, blocks: &mut Blocks, is_first: bool) -> Result<Option<Task<'r>>> {
        let Some(block) = blocks.read()? else { return Ok(None) };
        let (loader, parser) = (self.loader.clone(), self.parser);
        let unit = if blocks.has_records() { LineUnit::Record } else { LineUnit::Line };
        Ok(Some(Box::new(move |notes| {
            let lines = block.into_lines();
            notes.begin(Extent { file: parser.file, lines: 0, unit });
            if is_first {
                parser.note(parser.doubt_about_file(&loader, &lines), notes);
            }
            match &*loader {
                Loader::Delimited(format) => Ok(parser.delimited(format, lines, is_first, notes)),
                Loader::Lines(format) => parser.lines(&**format, lines, notes),
                Loader::Files(_) => Err(Fault::new("this loader reads whole files")),
            }
        })))
    }

    /// Returns a task for the next rows of the file, and whether the file has ended.
    fn next_rows(&mut self, open: &mut OpenRows) -> Result<(Task<'r>, bool)> {
        let (parser, wanted) = (self.parser, self.context.options.split_bytes.div_ceil(ROW_BYTES).max(1));
        let (mut rows, mut row) = (Gathered::default(), Vec::new());
        let mut extent = Extent { file: parser.file, lines: 0, unit: LineUnit::Line };
        let has_columns = self.loader.columns().is_some();
        while rows.len() < wanted && open.reader.read(&mut row)? {
            let offset = match open.reader.line() {
                Some(line) => line - 1 - open.passed_lines,
                None => {
                    extent.unit = LineUnit::Record;
                    rows.len() as u64
                }
            };
            if has_columns {
                rows.check_width(parser.load, row.len(), offset as u32);
            }
            rows.push(parser.load, &mut row, offset as u32);
            // The next row may begin on the same line.
            extent.lines = offset + u64::from(extent.unit == LineUnit::Record);
        }
        open.passed_lines += extent.lines;
        self.has_given_rows |= rows.len() > 0;
        let ended = rows.len() < wanted;
        let loss = match open.reader.loss() {
            Some(loss) => Some(parser.in_file(&loss)),
            None => self.why_no_rows(),
        };
        let doubt = open.doubt.take();
        let task: Task<'r> = Box::new(move |notes| {
            notes.begin(extent);
            parser.note(doubt, notes);
            if let Some(loss) = loss {
                notes.losses.insert(notes.task, loss);
            }
            Ok(rows.finish(parser, notes))
        });
        Ok((task, ended))
    }

    /// The format's explanation, once the last file has gone by without a row in any.
    fn why_no_rows(&self) -> Option<String> {
        let (Loader::Files(format), files) = (&*self.loader, self.parser.load.files()) else { return None };
        let is_futile = !self.has_given_rows && self.parser.file + 1 == files.len();
        if is_futile && files.iter().any(|file| file.size > 0) { format.why_no_rows() } else { None }
    }
}
