//! What a comparison has found.

use std::path::Path;
use std::sync::Arc;

use snout_data::{Name, Schema, Tuple};
use snout_fixture::comparing::RowDifference;

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub outputs: Vec<OutputReport>,
    /// Changes that belong to no one output, such as those to the inputs.
    pub changes: Vec<Change>,
    /// What was guessed or made up in order to run the script.
    pub assumptions: Vec<String>,
    /// What could not be compared, apart from whole outputs.
    pub gaps: Vec<String>,
    pub effort: Effort,
}

/// The worse is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conclusion {
    NoDifferenceFound,
    /// No difference was found, but something could not be compared.
    Incomplete,
    Different,
}

#[derive(Clone, Debug)]
pub struct OutputReport {
    /// Such as `STORE totals INTO 'out'` or `DUMP totals`.
    pub title: String,
    pub path: Option<String>,
    /// The line of the statement in the old version and in the new.
    pub lines: [Option<u32>; 2],
    pub changes: Vec<Change>,
    pub verdict: Verdict,
    /// The scripts that read the output, directly or through others. They are given only if it has changed.
    pub downstream: Vec<Arc<Path>>,
}

/// A change that shows without running anything.
#[derive(Clone, Debug)]
pub struct Change {
    pub description: String,
    /// False for a change that need not alter any result, such as a new name for a column.
    pub is_difference: bool,
}

/// What is known of an output's rows.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// Both versions compute it by the same steps, so nothing was run.
    SameSteps,
    NoDifferenceFound {
        /// The number of inputs for which the output had rows.
        fruitful: usize,
    },
    /// The results differ only where Pig leaves the order undefined, or where they are random.
    Undefined(Box<Example>),
    Different(Box<Example>),
    NotCompared(String),
    /// Only one version has the output.
    Unpaired,
}

/// An input on which the results differ.
#[derive(Clone, Debug)]
pub struct Example {
    pub source: Source,
    pub inputs: Vec<InputTable>,
    /// The rows or the failure of each side. A command's rows are only in the difference.
    pub results: Vec<Result<Vec<Tuple>, String>>,
    pub schema: Option<Schema>,
    /// `None` if a side fails.
    pub difference: Option<RowDifference>,
    /// What differed in the local data before it was shrunk.
    pub before_shrinking: Option<String>,
    /// Whether the second side's result is open to chance where the first side's is not.
    pub is_less_sorted: bool,
    /// The statement of the new version at which the results start to differ.
    pub parting: Option<Statement>,
    /// Each call of a made-up function with its result, such as `udfs.kind("a") = 3`.
    pub calls: Vec<String>,
    /// The keys of a test that expects the first side's result, if one can be written.
    pub test: Option<String>,
}

#[derive(Clone, Debug)]
pub struct InputTable {
    pub alias: Option<Name>,
    pub path: String,
    pub headings: Option<Schema>,
    pub rows: Vec<Tuple>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Generated,
    LocalData,
    /// The rows that the test with this name gives.
    Test(String),
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub alias: Option<Name>,
    pub file: Arc<Path>,
    pub line: u32,
}

/// How much was tried.
#[derive(Clone, Debug, Default)]
pub struct Effort {
    pub sets: usize,
    pub generated_rows: usize,
    pub local_rows: usize,
    pub has_more_local_rows: bool,
    pub tests: usize,
    /// How often the command of a port was run.
    pub command_runs: usize,
}

impl Change {
    pub(crate) fn difference(description: String) -> Change {
        Change { description, is_difference: true }
    }

    pub(crate) fn note(description: String) -> Change {
        Change { description, is_difference: false }
    }
}

impl OutputReport {
    pub fn conclusion(&self) -> Conclusion {
        match self.verdict {
            _ if self.changes.iter().any(|change| change.is_difference) => Conclusion::Different,
            Verdict::Different(_) => Conclusion::Different,
            Verdict::NotCompared(_) => Conclusion::Incomplete,
            _ => Conclusion::NoDifferenceFound,
        }
    }
}

impl Report {
    pub fn not_compared(reason: String) -> Report {
        Report { gaps: vec![reason], ..Report::default() }
    }

    pub fn conclusion(&self) -> Conclusion {
        if self.changes.iter().any(|change| change.is_difference) {
            return Conclusion::Different;
        }
        let own = if self.gaps.is_empty() { Conclusion::NoDifferenceFound } else { Conclusion::Incomplete };
        self.outputs.iter().map(OutputReport::conclusion).fold(own, Ord::max)
    }
}
