//! After the last key on the left, Pig's merge join reads one row too many if that key has no match, and compares the
//! row with null. See `getNextTuple` in its class POMergeJoin.

use snout_data::Release;
use snout_plan::{JoinStrategy, NodeId, Operator, Plan};

use super::DataBug;
use crate::mishap::Mishap;
use crate::notes::Notes;
use crate::sort::Piece;

/// PIG-5310.
const RELEASES: &[Release] = &[Release::V0_16, Release::V0_17];

/// Follows the sorted records of a merge join, to learn what comes after the last key on the left.
pub(crate) struct MergeJoinEnd {
    statement: NodeId,
    /// The rows of the current key, on the left and on the right.
    rows: [u64; 2],
    last_left_key: Option<LeftKey>,
}

struct LeftKey {
    has_match: bool,
    /// The rows on the right that have a greater key.
    later_rows: u64,
    /// How many of those Pig can read safely.
    safe_rows: u64,
}

impl MergeJoinEnd {
    /// Returns `None` unless the statement can meet the bug. Pig runs an outer merge join as a COGROUP.
    pub(crate) fn of(plan: &Plan, statement: NodeId) -> Option<MergeJoinEnd> {
        let Operator::Join { inputs, strategy: JoinStrategy::Merge } = &*plan[statement].operator else { return None };
        let has_bug = RELEASES.contains(&plan.release.modelled()) && inputs.iter().all(|input| input.required);
        has_bug.then_some(MergeJoinEnd { statement, rows: [0, 0], last_left_key: None })
    }

    /// The pieces must come in order.
    pub(crate) fn add(&mut self, piece: &Piece) {
        piece.each_record(|record, starts_group| {
            if starts_group {
                self.end_key();
            }
            let is_right = record.payload()[0] != 0;
            self.rows[usize::from(is_right)] += 1;
        });
    }

    fn end_key(&mut self) {
        let [left, right] = std::mem::take(&mut self.rows);
        if left > 0 {
            // If the right has no key between the last two on the left, Pig has read the first later row already.
            let has_read_ahead = self.last_left_key.as_ref().is_some_and(|earlier| earlier.later_rows == 0);
            let safe_rows = if has_read_ahead { 2 } else { 1 };
            self.last_left_key = Some(LeftKey { has_match: right > 0, later_rows: 0, safe_rows });
        } else if let Some(key) = &mut self.last_left_key {
            key.later_rows += right;
        }
    }

    pub(crate) fn finish(&mut self, notes: &mut Notes) {
        self.end_key();
        if let Some(key) = &self.last_left_key
            && !key.has_match
            && key.later_rows > key.safe_rows
        {
            notes.add(self.statement, Mishap::PigBug(DataBug::PastLastMergeKey), key.later_rows, None);
        }
    }
}
