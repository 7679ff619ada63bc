//! What a thread learns about the data, and how that becomes notices.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use snout_plan::NodeId;
use snout_storage::InputFile;

use crate::evaluate::Nulled;
use crate::graph::Cast;
use crate::{InputLine, NoticeKind};

/// A row's place in a source. Its line in the file is known only once the earlier blocks have been read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub task: usize,
    pub line: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Notes {
    /// The task that the thread is working on.
    pub task: usize,
    /// For each task of a LOAD, its file and its number of lines.
    blocks: BTreeMap<usize, (usize, u64)>,
    tallies: BTreeMap<(NodeId, Subject), Tally>,
    pub doubts: Vec<(usize, NoticeKind)>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    ShortRows,
    /// Casts of one field to one type are told of together.
    Cast(Option<snout_data::Name>, &'static str),
}

struct Tally {
    count: u64,
    first: Position,
    detail: Detail,
}

enum Detail {
    ShortRows { expected: usize },
    Cast { cast: Arc<Cast>, value: String },
}

impl Notes {
    pub(crate) fn block(&mut self, file: usize, lines: usize) {
        self.blocks.insert(self.task, (file, lines as u64));
    }

    /// The file of the task in hand, in a LOAD.
    pub(crate) fn file(&self) -> Option<usize> {
        Some(self.blocks.get(&self.task)?.0)
    }

    pub(crate) fn short_rows(&mut self, statement: NodeId, expected: usize, count: usize, line: usize) {
        let first = Position { task: self.task, line: Some(line as u32) };
        self.tally(
            (statement, Subject::ShortRows),
            Tally { count: count as u64, first, detail: Detail::ShortRows { expected } },
        );
    }

    pub(crate) fn nulled(&mut self, statement: NodeId, nulled: Nulled, line: Option<u32>) {
        let subject = Subject::Cast(nulled.cast.field.clone(), nulled.cast.to.keyword());
        let detail = Detail::Cast { cast: nulled.cast, value: nulled.first };
        self.tally(
            (statement, subject),
            Tally { count: nulled.count, first: Position { task: self.task, line }, detail },
        );
    }

    fn tally(&mut self, key: (NodeId, Subject), mut tally: Tally) {
        match self.tallies.entry(key) {
            Entry::Vacant(slot) => drop(slot.insert(tally)),
            Entry::Occupied(mut known) => {
                let known = known.get_mut();
                if tally.first < known.first {
                    std::mem::swap(known, &mut tally);
                }
                known.count += tally.count;
            }
        }
    }

    pub(crate) fn merge(&mut self, other: Notes) {
        self.blocks.extend(other.blocks);
        self.doubts.extend(other.doubts);
        other.tallies.into_iter().for_each(|(key, tally)| self.tally(key, tally));
    }

    pub(crate) fn locate(&self, position: Position, files: &[InputFile]) -> Option<InputLine> {
        let &(file, _) = self.blocks.get(&position.task)?;
        let earlier = self.blocks.range(..position.task).rev().take_while(|(_, block)| block.0 == file);
        let line = earlier.map(|(_, block)| block.1).sum::<u64>() + u64::from(position.line?) + 1;
        Some(InputLine { file: files[file].path.clone(), line })
    }

    /// `source` is the statement that gave the rows, and `files` are those that it loads.
    pub(crate) fn into_notices(mut self, source: NodeId, files: &[InputFile]) -> Vec<(NodeId, NoticeKind)> {
        self.doubts.sort_by_key(|(task, _)| *task);
        let wrong_delimiter =
            self.doubts.iter().any(|(_, kind)| matches!(kind, NoticeKind::LikelyWrongDelimiter { .. }));
        let tallies = self.tallies.iter().filter_map(|(&(statement, _), tally)| {
            let (count, at) = (tally.count, self.locate(tally.first, files));
            let kind = match &tally.detail {
                Detail::ShortRows { expected } => NoticeKind::ShortRows { count, expected: *expected, first: at? },
                Detail::Cast { cast, value } => NoticeKind::NulledByCast {
                    field: cast.field.clone(),
                    ty: cast.to.clone(),
                    count,
                    first: value.clone(),
                    at,
                },
            };
            // A wrong delimiter explains all the rest that is wrong with a LOAD.
            (!(wrong_delimiter && statement == source)).then_some((statement, kind))
        });
        self.doubts.first().map(|(_, kind)| (source, kind.clone())).into_iter().chain(tallies).collect()
    }
}
