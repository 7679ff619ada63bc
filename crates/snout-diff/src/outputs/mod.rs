//! Compares two outputs as multisets of rows, in bounded memory.
//!
//! The rows pass through sieves. Each sieve spreads them over buckets by some key, pairs off rows that have the same
//! key, and hands on the rest. The first takes out identical rows without parsing them, the second rows that are
//! equal once parsed, and the later ones rows that nearly match.

mod buckets;
mod cells;
mod columns;
mod likely_keys;
mod order;
mod reading;
mod sieves;
mod tally;
mod wording;

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use columns::Columns;
pub use order::Disorder;
use sieves::Sieves;
use snout_data::Field;
use snout_exec::Progress;
use snout_fixture::{RowMatcher, RowPair};
pub use snout_storage::ChosenLoader;
use snout_storage::{FileError, SavedOutput};
pub use tally::Tally;

#[derive(Clone, Debug)]
pub struct Options {
    /// Whether the order of the rows counts.
    pub ordered: bool,
    /// How far two numbers with a fraction may be apart.
    pub tolerance: Option<f64>,
    /// The columns that identify a row, by name or as `$0`.
    pub key: Vec<String>,
    pub ignore: Vec<String>,
    /// One loader for both outputs, or one for each. Without any, the formats are recognised.
    pub loaders: Vec<ChosenLoader>,
    /// The bytes of rows that are held before they spill to disk.
    pub memory: u64,
    pub progress: Arc<Progress>,
    pub cancel: Arc<AtomicBool>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            ordered: false,
            tolerance: None,
            key: Vec::new(),
            ignore: Vec::new(),
            loaders: Vec::new(),
            memory: 1 << 30,
            progress: Arc::default(),
            cancel: Arc::default(),
        }
    }
}

impl Options {
    fn require_not_cancelled(&self) -> Result<(), Error> {
        if self.cancel.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Unreadable(#[from] FileError),
    /// `--key` or `--ignore` names no column, or several.
    #[error("{0}")]
    BadColumn(String),
    #[error("cannot spill rows to a temporary file: {0}")]
    Spill(#[from] io::Error),
    #[error("the comparison was cancelled")]
    Cancelled,
}

/// One of the two outputs.
#[derive(Debug)]
pub struct Side {
    /// How it was read, such as `CSV with a header`.
    pub format: String,
    pub rows: u64,
}

#[derive(Debug)]
pub struct Report {
    pub sides: [Side; 2],
    /// The columns that were compared. One without a name is called by its position in the first output.
    pub columns: Vec<Field>,
    pub tally: Tally,
    /// It is looked for only if the order counts and the rows are otherwise the same.
    pub disorder: Option<Disorder>,
    /// What a reader should know about how the outputs were read and lined up.
    pub notes: Vec<String>,
    matcher: RowMatcher,
}

impl Report {
    pub fn is_equal(&self) -> bool {
        !self.tally.has_differences() && self.disorder.is_none()
    }

    /// A few of the rows that differ, with the changed cells marked. `names` are those of the two sides.
    pub fn table(&self, names: [&str; 2]) -> String {
        self.matcher.table(&self.examples(), Some(&self.columns), names)
    }

    pub(crate) fn examples(&self) -> Vec<RowPair> {
        match &self.disorder {
            Some(disorder) => vec![disorder.first_pair.clone()],
            None => self.tally.examples(),
        }
    }
}

pub fn compare(paths: [&Path; 2], options: &Options) -> Result<Report, Error> {
    let outputs = SavedOutput::open_both(paths, &options.loaders)?;
    let columns = Columns::of(&outputs, options)?;
    let matcher = RowMatcher::new(options.tolerance);
    let read = reading::read_both(&outputs, &columns, options)?;
    columns.require_within(read.width)?;
    let tally = Sieves::new(&columns, matcher, options).sift(read.buckets)?;
    let disorder = if options.ordered && !tally.has_differences() {
        order::find_disorder(&outputs, &columns, matcher, options)?
    } else {
        None
    };
    let mut notes: Vec<String> = outputs.iter().flat_map(|output| output.warnings.clone()).collect();
    notes.extend(read.losses);
    notes.extend(columns.notes.clone());
    let sides = [0, 1].map(|side| Side { format: outputs[side].description.clone(), rows: read.counts[side] });
    Ok(Report { sides, columns: columns.fields(read.width), tally, disorder, notes, matcher })
}
