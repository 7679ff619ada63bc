//! Writes down what happens to the followed rows. It keeps counts and a few examples, however many rows there are.

use snout_data::batch::{Batch, Column};
use snout_plan::NodeId;

use super::{Event, Journeys, Mark, Passage, each_followed};
use crate::statistics::counted_rows;
use crate::statistics::wording::{tuple_text, value_text};

const EXAMPLES_KEPT: usize = 3;
const EVENTS_KEPT: usize = 3;
const BAG_ROWS_SHOWN: usize = 2;
/// Explaining a row is slow, so the search for distinct events ends after this many dropped rows.
const DROPS_EXPLAINED: u64 = 100;

impl Journeys {
    fn passage(&mut self, followed: usize, node: NodeId) -> &mut Passage {
        self.rows[followed].entry(node).or_default()
    }

    pub(super) fn add_rows(&mut self, node: NodeId, rows: &Batch, marks: &[Mark]) {
        for (row, mark) in marks.iter().enumerate() {
            for followed in each_followed(mark.bits()) {
                let passage = self.passage(followed, node);
                passage.rows += 1;
                if passage.examples.len() < EXAMPLES_KEPT {
                    passage.examples.push(followed_row_text(rows, row, mark, followed));
                }
            }
        }
    }

    /// Counts a dropped row for the followed rows that have these bits.
    pub(super) fn add_drop(&mut self, node: NodeId, bits: u64, mut explain: impl FnMut() -> Option<Event>) {
        for followed in each_followed(bits) {
            let passage = self.passage(followed, node);
            passage.dropped += 1;
            if passage.dropped <= DROPS_EXPLAINED {
                passage.add_event(&mut explain);
            }
        }
    }

    pub(super) fn add_event(&mut self, node: NodeId, bits: u64, mut explain: impl FnMut() -> Event) {
        for followed in each_followed(bits) {
            self.passage(followed, node).add_event(|| Some(explain()));
        }
    }
}

impl Passage {
    fn add_event(&mut self, explain: impl FnOnce() -> Option<Event>) {
        if self.events.len() < EVENTS_KEPT
            && let Some(event) = explain()
            && !self.events.contains(&event)
        {
            self.events.push(event);
        }
    }
}

/// A bag that holds the followed row shows that row in place of its first ones.
fn followed_row_text(rows: &Batch, row: usize, mark: &Mark, followed: usize) -> String {
    let mut cells = Vec::new();
    for (index, column) in rows.columns()[..rows.width(row)].iter().enumerate() {
        let member = mark.members().iter().find(|member| member.followed == followed && member.column == index);
        cells.push(match (member, column) {
            (Some(member), Column::Bags(bags)) => {
                let own = member.tuples.iter().map(|tuple| tuple_text(tuple.iter().map(value_text)));
                bag_text(own, bags.range(row).len())
            }
            _ => cell_text(column, row),
        });
    }
    tuple_text(cells.into_iter())
}

fn row_text(rows: &Batch, row: usize) -> String {
    tuple_text(rows.columns()[..rows.width(row)].iter().map(|column| cell_text(column, row)))
}

/// A group's bag may have millions of rows, so only the first are looked at.
pub(super) fn cell_text(column: &Column, row: usize) -> String {
    let Column::Bags(bags) = column else { return value_text(&column.value(row)) };
    bag_text(bags.range(row).map(|inner| row_text(&bags.rows, inner as usize)), bags.range(row).len())
}

fn bag_text(rows: impl Iterator<Item = String>, len: usize) -> String {
    let mut parts: Vec<String> = rows.take(BAG_ROWS_SHOWN).collect();
    if len > parts.len() {
        parts.push(format!("… {} in all", counted_rows(len as u64)));
    }
    format!("{{{}}}", parts.join(", "))
}
