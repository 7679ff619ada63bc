//! What the threads of one pipeline learn about the data.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use snout_plan::NodeId;
use snout_storage::InputFile;

use crate::mishap::{Mishap, Occurrences, Subject};
use crate::{InputLine, LineUnit};

/// A row's place in a source. Its line in the file is known only once the earlier blocks have been read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub task: usize,
    pub line: Option<u32>,
}

/// The part of a file that one task of a LOAD reads.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub file: usize,
    pub lines: u64,
    pub unit: LineUnit,
}

#[derive(Default)]
pub(crate) struct Notes {
    /// The task that the thread is working on.
    pub task: usize,
    extents: BTreeMap<usize, Extent>,
    /// By statement, subject and file.
    tallies: BTreeMap<(NodeId, Subject, Option<usize>), Tally>,
    /// The patterns that have matched something, with their statements.
    pub matched: BTreeSet<(NodeId, String)>,
    /// What a format says about a whole file, by task.
    pub losses: BTreeMap<usize, String>,
    /// The rows that a format has left out, because the FILTER after its LOAD would drop them.
    pub skipped_rows: u64,
}

struct Tally {
    mishap: Mishap,
    count: u64,
    count_in_first_task: u64,
    first: Position,
}

impl Notes {
    pub(crate) fn begin(&mut self, extent: Extent) {
        self.extents.insert(self.task, extent);
    }

    /// Completes the extent of the current task.
    pub(crate) fn set_line_count(&mut self, lines: usize) {
        if let Some(extent) = self.extents.get_mut(&self.task) {
            extent.lines = lines as u64;
        }
    }

    /// The file that the current task reads, in a LOAD.
    pub(crate) fn file(&self) -> Option<usize> {
        Some(self.extents.get(&self.task)?.file)
    }

    /// `line` is that of the first of `count` mishaps, counted from the start of the task.
    pub(crate) fn add(&mut self, statement: NodeId, mishap: Mishap, count: u64, line: Option<u32>) {
        let key = (statement, mishap.subject(), self.file());
        let count_in_first_task = if self.task == 0 { count } else { 0 };
        self.tally(key, Tally { mishap, count, count_in_first_task, first: Position { task: self.task, line } });
    }

    fn tally(&mut self, key: (NodeId, Subject, Option<usize>), mut tally: Tally) {
        match self.tallies.entry(key) {
            Entry::Vacant(slot) => drop(slot.insert(tally)),
            Entry::Occupied(mut known) => {
                let known = known.get_mut();
                if tally.first < known.first {
                    std::mem::swap(known, &mut tally);
                }
                known.count += tally.count;
                known.count_in_first_task += tally.count_in_first_task;
            }
        }
    }

    pub(crate) fn merge(&mut self, other: Notes) {
        self.extents.extend(other.extents);
        self.matched.extend(other.matched);
        self.losses.extend(other.losses);
        self.skipped_rows += other.skipped_rows;
        for (key, tally) in other.tallies {
            self.tally(key, tally);
        }
    }

    pub(crate) fn locate(&self, position: Position, files: &[InputFile]) -> Option<InputLine> {
        let Extent { file, unit, .. } = *self.extents.get(&position.task)?;
        let mut line = u64::from(position.line?) + 1;
        for (_, earlier) in self.extents.range(..position.task).rev() {
            if earlier.file != file {
                break;
            }
            line += earlier.lines;
        }
        Some(InputLine { file: files[file].path.clone(), line, unit })
    }

    /// Forgets all but the first task, which is the only one that is sure to run when a LIMIT stops the others.
    pub(crate) fn keep_first_task(&mut self) {
        self.losses.retain(|task, _| *task == 0);
        self.tallies.retain(|_, tally| tally.first.task == 0);
        for tally in self.tallies.values_mut() {
            tally.count = tally.count_in_first_task;
        }
    }

    /// Leaves out what follows from a file being of the wrong kind altogether.
    pub(crate) fn keep_causes(&mut self, source: NodeId) {
        let mut explained = BTreeSet::new();
        for ((_, _, file), tally) in &self.tallies {
            if tally.mishap.explains_the_file() {
                explained.insert(*file);
            }
        }
        self.tallies.retain(|(statement, _, file), tally| {
            *statement != source || !explained.contains(file) || tally.mishap.explains_the_file()
        });
        self.losses.retain(|task, _| !explained.contains(&self.extents.get(task).map(|extent| extent.file)));
    }

    /// The mishaps of each statement and subject, file by file.
    pub(crate) fn occurrences(&self, files: &[InputFile], is_partial: bool) -> Vec<(NodeId, Occurrences)> {
        let mut all = Vec::new();
        for ((statement, ..), tally) in &self.tallies {
            let (mishap, at) = (tally.mishap.clone(), self.locate(tally.first, files));
            all.push((*statement, Occurrences { mishap, count: tally.count, is_partial, at }));
        }
        all
    }
}
