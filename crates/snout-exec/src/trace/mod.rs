//! Follows chosen rows through a run, for `snout trace`. See docs/explaining-runs.md.
//!
//! Each batch carries a [`Mark`] for each row beside its columns, so no expression of the script can see it. A traced
//! job runs without the optimiser and takes one task at a time, which makes "the first chosen rows" well defined.

mod blame;
mod flattening;
mod held;
mod journal;
mod nested;
mod tracer;

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use snout_data::Tuple;
use snout_plan::{Expr, NodeId, TextRange};
pub(crate) use tracer::Tracer;

/// A mark has one bit for each followed row.
pub const MOST_FOLLOWED_ROWS: usize = 64;

/// Which rows to follow. After the job it also holds what became of them.
#[derive(Debug)]
pub struct Trace {
    start: NodeId,
    condition: Option<Expr>,
    most_rows: usize,
    found: Mutex<Journeys>,
}

#[derive(Debug, Default)]
pub struct Journeys {
    /// How many rows meet the condition, whether or not they were followed.
    pub chosen: u64,
    /// For each followed row, what happened at each node that it reached.
    pub rows: Vec<BTreeMap<NodeId, Passage>>,
}

/// What one node did with the rows that derive from one followed row.
#[derive(Debug, Default)]
pub struct Passage {
    /// How many of the node's rows derive from it.
    pub rows: u64,
    /// The first of those, as text.
    pub examples: Vec<String>,
    /// How many went into the node, and gave no row.
    pub dropped: u64,
    /// The first few distinct events.
    pub events: Vec<Event>,
}

/// Ranges count from the start of the node's statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A FILTER or a branch of a SPLIT did not keep the row.
    Filtered(Vec<Cause>),
    NotSampled,
    /// The row's position in the input of a LIMIT, counted from 1.
    PastLimit(u64),
    /// The expression gave FLATTEN nothing to spread.
    EmptyFlatten(TextRange),
    /// The key of a row of this input of a JOIN or GROUP found no partner.
    Unmatched {
        input: usize,
        key: String,
        is_null: bool,
        is_kept: bool,
    },
    /// Another input of a CROSS has no rows.
    NothingToCross,
    /// The row is in a group's bag, and an expression over that bag leaves it out. Only a FILTER has causes.
    LeftOut {
        local: Option<usize>,
        by: TextRange,
        causes: Vec<Cause>,
    },
    /// The node reads the row as a scalar.
    ReadAsScalar,
    /// The row went into a command, whose output cannot be related to its input.
    Streamed,
}

/// A part of a condition that decided it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    pub range: TextRange,
    pub truth: Option<bool>,
    /// Its operands and columns, each with its value as text.
    pub values: Vec<(TextRange, String)>,
}

impl Trace {
    /// Follows the first rows of `start` that meet a condition, which may call only built-in functions.
    pub fn new(start: NodeId, condition: Option<Expr>, most_rows: usize) -> Trace {
        Trace { start, condition, most_rows: most_rows.min(MOST_FOLLOWED_ROWS), found: Mutex::default() }
    }

    pub fn take_journeys(&self) -> Journeys {
        std::mem::take(&mut self.found.lock())
    }
}

/// The followed rows from which a row derives.
#[derive(Clone, Default)]
pub(crate) struct Mark {
    /// A bit for each followed row from which the row derives as a whole.
    whole: u64,
    /// The followed rows that are inside the row's bags.
    members: Option<Arc<[Member]>>,
}

/// The tuples of one bag that derive from one followed row.
#[derive(Clone)]
struct Member {
    followed: usize,
    column: usize,
    tuples: Arc<[Tuple]>,
}

impl Mark {
    fn new(whole: u64, members: Vec<Member>) -> Mark {
        Mark { whole, members: if members.is_empty() { None } else { Some(members.into()) } }
    }

    fn members(&self) -> &[Member] {
        self.members.as_deref().unwrap_or_default()
    }

    /// A bit for each followed row, wherever in the row it is.
    fn bits(&self) -> u64 {
        self.members().iter().fold(self.whole, |bits, member| bits | 1 << member.followed)
    }

    /// Adds the mark of a row whose cells have moved `shift` columns to the right.
    fn merge(&mut self, other: &Mark, shift: usize) {
        self.whole |= other.whole;
        if other.members.is_some() {
            let moved = other.members().iter().map(|member| Member { column: member.column + shift, ..member.clone() });
            self.members = Some(self.members().iter().cloned().chain(moved).collect());
        }
    }
}

/// The numbers of the followed rows whose bits are set.
fn each_followed(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = bits.trailing_zeros();
        bits ^= 1u64.checked_shl(lowest)?;
        Some(lowest as usize)
    })
}
