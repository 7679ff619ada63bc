//! Takes marks through a stage that holds rows.
//!
//! Once its keys are computed, each row gets a header cell in front, with its width and the number of a ticket. The
//! headers are removed as the rows leave the stage. A ticket that never leaves belongs to a dropped row.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_data::batch::{Bags, Batch, BatchBuilder, Column};
use snout_data::{Tuple, Value};

use super::{Mark, Member, each_followed};
use crate::encoding::{KeyForm, Keys};
use crate::graph::Side;

#[derive(Default)]
pub(super) struct HeldMarks {
    pub tickets: Vec<Ticket>,
    rows_in: u64,
    /// A DISTINCT has no tickets, because a header would keep equal rows apart.
    distinct_rows: FxHashMap<Vec<u8>, Mark>,
}

/// A marked row that has gone into the stage.
pub(super) struct Ticket {
    pub mark: Mark,
    pub input: usize,
    pub key: Tuple,
    /// Counted from 1.
    pub position: u64,
    pub has_left: bool,
    /// An outer join has filled another input's cells with nulls.
    pub is_padded: bool,
}

/// The ticket is counted from 1, and 0 stands for none.
fn header(ticket: usize, width: usize) -> Value {
    Value::Long((ticket as i64) << 24 | width as i64)
}

/// Returns the ticket's index and the row's width, or `None` for the nulls of an outer join.
fn read_header(cell: &Value) -> Option<(Option<usize>, usize)> {
    let Value::Long(header) = *cell else { return None };
    Some((((header >> 24) as usize).checked_sub(1), (header & 0xFF_FFFF) as usize))
}

fn whole_rows(rows: &Batch) -> Keys {
    Keys::new(rows, KeyForm { with_width: true, ..KeyForm::default() }, 0)
}

fn without_columns(rows: &Batch, removed: &[usize]) -> Batch {
    let kept = rows.columns().iter().enumerate().filter(|(index, _)| !removed.contains(index));
    let columns = kept.map(|(_, column)| column.clone()).collect();
    Batch::ragged((0..rows.len()).map(|row| (rows.width(row) - removed.len()) as u32).collect(), columns)
}

impl HeldMarks {
    pub(super) fn with_headers(&mut self, input: usize, keys: &Batch, rows: &Batch, marks: &[Mark]) -> Batch {
        let mut headers = Vec::with_capacity(rows.len());
        for row in 0..rows.len() {
            self.rows_in += 1;
            let mut ticket = 0;
            if let Some(mark) = marks.get(row).filter(|mark| mark.bits() != 0) {
                let (mark, key, position) = (mark.clone(), keys.row(row).collect(), self.rows_in);
                self.tickets.push(Ticket { mark, input, key, position, has_left: false, is_padded: false });
                ticket = self.tickets.len();
            }
            headers.push(header(ticket, rows.width(row)));
        }
        Batch::beside(rows.len(), vec![Batch::new(rows.len(), vec![headers.into()]), rows.clone()])
    }

    fn redeem(&mut self, header: &Value) -> Option<&mut Ticket> {
        let ticket = &mut self.tickets[read_header(header)?.0?];
        ticket.has_left = true;
        Some(ticket)
    }

    /// For rows that leave as they came, after `added` new cells such as a rank.
    pub(super) fn leave_singly(&mut self, rows: &Batch, added: usize) -> (Batch, Vec<Mark>) {
        let mut marks = vec![Mark::default(); rows.len()];
        for (mark, header) in marks.iter_mut().zip(rows.column(added).values(rows.len()).iter()) {
            if let Some(ticket) = self.redeem(header) {
                mark.merge(&ticket.mark, added);
            }
        }
        (without_columns(rows, &[added]), marks)
    }

    pub(super) fn leave_joined(&mut self, rows: &Batch, sides: &[Side]) -> (Batch, Vec<Mark>) {
        let mut marks = vec![Mark::default(); rows.len()];
        // The columns of each row's headers. They differ where widths do, or where an outer join has filled in nulls.
        let (mut places, mut ends) = (Vec::new(), Vec::with_capacity(rows.len()));
        let mut tickets = Vec::new();
        for (row, mark) in marks.iter_mut().enumerate() {
            let (mut column, mut headers_passed) = (0, 0);
            for side in sides {
                let cell = rows.columns()[column].value(row);
                let Some((ticket, width)) = read_header(&cell) else {
                    column += side.padding;
                    continue;
                };
                if let Some(redeemed) = self.redeem(&cell) {
                    mark.merge(&redeemed.mark, column - headers_passed);
                }
                tickets.extend(ticket);
                places.push(column);
                headers_passed += 1;
                column += 1 + width;
            }
            ends.push(places.len());
            for ticket in tickets.drain(..) {
                self.tickets[ticket].is_padded = headers_passed < sides.len();
            }
        }
        let places_of = |row: usize| &places[row.checked_sub(1).map_or(0, |before| ends[before])..ends[row]];
        if (1..rows.len()).all(|row| places_of(row) == places_of(0)) {
            return (without_columns(rows, places_of(0)), marks);
        }
        let (mut plain, cells) = (BatchBuilder::default(), rows.cells());
        for row in 0..rows.len() {
            let kept = (0..rows.width(row)).filter(|column| !places_of(row).contains(column));
            for (to, from) in kept.enumerate() {
                plain.column(to).push_cell(cells[from].get(row));
            }
            plain.end_row(rows.width(row) - places_of(row).len());
        }
        (plain.finish(), marks)
    }

    pub(super) fn leave_grouped(&mut self, groups: &Batch) -> (Batch, Vec<Mark>) {
        let mut plain = groups.clone();
        let mut members: Vec<Vec<Member>> = vec![Vec::new(); groups.len()];
        for (column, cells) in groups.columns().iter().enumerate().skip(1) {
            let Column::Bags(bags) = cells else { continue };
            let bare = bags.with_rows(bags.rows.columns_from(1));
            let headers = bags.rows.column(0);
            for (group, members) in members.iter_mut().enumerate() {
                members.extend(self.members_of(&bare, group, &headers, column));
            }
            plain.replace_column(column, bare.into());
        }
        (plain, members.into_iter().map(|members| Mark::new(0, members)).collect())
    }

    fn members_of(&mut self, bags: &Bags, group: usize, headers: &Column, column: usize) -> Vec<Member> {
        let mut tuples = FxHashMap::<usize, Vec<Tuple>>::default();
        for row in bags.range(group) {
            let Some(ticket) = self.redeem(&headers.value(row as usize)) else { continue };
            for followed in each_followed(ticket.mark.bits()) {
                tuples.entry(followed).or_default().push(bags.rows.row(row as usize).collect());
            }
        }
        tuples.into_iter().map(|(followed, tuples)| Member { followed, column, tuples: Arc::from(tuples) }).collect()
    }

    pub(super) fn enter_distinct(&mut self, rows: &Batch, marks: &[Mark]) {
        if marks.is_empty() {
            return;
        }
        let keys = whole_rows(rows);
        for (row, mark) in marks.iter().enumerate().filter(|(_, mark)| mark.bits() != 0) {
            let known = self.distinct_rows.entry(keys.get(row).to_vec()).or_default();
            if mark.bits() & !known.bits() != 0 {
                known.merge(mark, 0);
            }
        }
    }

    pub(super) fn leave_distinct(&mut self, rows: &Batch) -> Vec<Mark> {
        if self.distinct_rows.is_empty() {
            return Vec::new();
        }
        let keys = whole_rows(rows);
        (0..rows.len()).map(|row| self.distinct_rows.remove(keys.get(row)).unwrap_or_default()).collect()
    }
}
