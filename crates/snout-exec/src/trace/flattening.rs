//! Takes marks through a FOREACH. FLATTEN of a group's bag passes a mark only to the rows of the followed tuples.

use std::ops::Range;
use std::rc::Rc;

use snout_data::batch::{Batch, Column};
use snout_data::{Tuple, Value};
use snout_plan::{self as plan, NodeId};

use super::blame::Paired;
use super::nested::{BagWalk, positions};
use super::{Event, Journeys, Mark, Member};
use crate::evaluate::{Evaluator, Scope};
use crate::graph::Foreach;
use crate::product::{Factor, Product};
use crate::task::{Batches, Rows};

/// One batch on its way through a FOREACH.
pub(super) struct Generation<'a, 'r> {
    pub evaluator: Evaluator<'r>,
    pub journeys: &'a mut Journeys,
    pub node: NodeId,
    pub written: &'a plan::Foreach,
    pub lowered: &'a Foreach,
    /// What each item gives.
    pub factors: Vec<Factor>,
}

/// For each factor, the bits that each of its rows passes on. It is empty for a factor that passes on none.
type FactorBits = Vec<Vec<u64>>;

impl Generation<'_, '_> {
    pub(super) fn expand(mut self, rows: &Rows, marks: &[Mark]) -> Batches {
        let mut factor_bits: FactorBits = vec![Vec::new(); self.factors.len()];
        let mut new_marks = Vec::with_capacity(marks.len());
        for (row, mark) in marks.iter().enumerate() {
            let mut new_mark = mark.clone();
            if mark.members.is_some() {
                new_mark = self.follow_members(&rows.batch, row, mark, &mut factor_bits);
            }
            new_marks.push(new_mark);
        }
        for (row, mark) in marks.iter().enumerate() {
            if mark.bits() != 0
                && let Some(item) = self.factors.iter().position(|factor| range(factor, row).is_empty())
            {
                let flattened = self.written.items[item].value.range;
                self.journeys.add_drop(self.node, mark.bits(), || Some(Event::EmptyFlatten(flattened)));
            }
        }
        let rows = Rows { marks: Some(new_marks.into()), ..rows.clone() };
        if factor_bits.iter().all(Vec::is_empty) {
            return rows.expand(self.factors);
        }
        expand_with_bits(rows, self.factors, factor_bits)
    }

    /// Returns the mark that all the rows made from this one have, and adds to `factor_bits` what only some have.
    fn follow_members(&mut self, batch: &Batch, row: usize, mark: &Mark, factor_bits: &mut FactorBits) -> Mark {
        let alone = batch.take(&[row as u32]);
        let scope = Scope::new(&alone, &self.lowered.locals);
        let pairs = self.written.locals.iter().zip(&self.lowered.locals);
        let locals: Vec<Paired<'_>> = pairs.map(|(written, lowered)| Paired { written, lowered }).collect();
        let (mut whole, mut members) = (mark.whole, Vec::new());
        for member in mark.members() {
            let bit = 1 << member.followed;
            let mut walk = BagWalk::new(&mut self.evaluator, &scope, &locals, member);
            let (mut carried, mut is_flattened, mut is_in_some_row, mut column) = (Vec::new(), false, false, 0);
            for (index, (item, factor)) in self.lowered.items.iter().zip(&self.factors).enumerate() {
                let lowered = if item.is_flatten() { &item.operands[0] } else { item };
                match walk.follow(Paired { written: &self.written.items[index].value, lowered }, None) {
                    Some(tuples) if item.is_flatten() => {
                        is_flattened = true;
                        is_in_some_row |= !tuples.is_empty();
                        set_bit(bit, &tuples, factor, row, &mut factor_bits[index]);
                    }
                    Some(tuples) if !tuples.is_empty() => {
                        carried.push(Member { followed: member.followed, column, tuples: tuples.into() });
                    }
                    _ => {}
                }
                column += factor.rows.columns().len();
            }
            for event in walk.events {
                self.journeys.add_event(self.node, bit, || event.clone());
            }
            let gives_rows = self.factors.iter().all(|factor| !range(factor, row).is_empty());
            if is_flattened && !is_in_some_row && gives_rows {
                self.journeys.add_drop(self.node, bit, || None);
            } else if !is_flattened && carried.is_empty() {
                // The group's row stands for the followed row from here on, as after SUM.
                whole |= bit;
            } else if !is_flattened {
                members.append(&mut carried);
            }
        }
        Mark::new(whole, members)
    }
}

/// The rows of a factor that go with one row of the input.
fn range(factor: &Factor, row: usize) -> Range<u32> {
    match &factor.ranges {
        Some(ranges) => ranges[row].clone(),
        None => row as u32..row as u32 + 1,
    }
}

fn set_bit(bit: u64, tuples: &[Tuple], factor: &Factor, row: usize, bits: &mut Vec<u64>) {
    bits.resize(factor.rows.len(), 0);
    let range = range(factor, row);
    for position in positions(tuples, range.clone().map(|inner| factor.rows.row(inner as usize).collect())) {
        bits[range.start as usize + position] |= bit;
    }
}

/// A second product, of the bits alone, makes the same choices as that of the rows.
fn expand_with_bits(rows: Rows, factors: Vec<Factor>, factor_bits: FactorBits) -> Batches {
    let mut twins = Vec::new();
    for (factor, bits) in factors.iter().zip(factor_bits) {
        let mut columns = Vec::new();
        if !bits.is_empty() {
            columns.push(bits.into_iter().map(|bits| Value::Long(bits as i64)).collect::<Column>());
        }
        twins.push(Factor { rows: Batch::new(factor.rows.len(), columns), ranges: factor.ranges.clone(), padding: 0 });
    }
    let len = rows.batch.len();
    Box::new(Product::new(len, factors).zip(Product::new(len, twins)).map(move |((batch, parents), (bits, _))| {
        let derived = rows.derive(batch, &parents);
        let mut marks = derived.marks.as_deref().unwrap_or_default().to_vec();
        for (row, mark) in marks.iter_mut().enumerate() {
            for cell in bits.row(row) {
                if let Value::Long(bits) = cell {
                    mark.whole |= bits as u64;
                }
            }
        }
        Rows { marks: Some(Rc::from(marks)), ..derived }
    }))
}
