//! A key that has too many rows to decode at once. Rows that can be used a part at a time wait on disk.

use std::iter::once;
use std::sync::Arc;

use snout_data::Value;
use snout_data::batch::{Bags, Batch, BatchBuilder, Column};
use snout_functions::Accumulators;

use super::groups::{Groups, add_key};
use crate::context::Context;
use crate::encoding::decode_row;
use crate::evaluate::{Evaluator, Scope};
use crate::fault::{Fault, Result};
use crate::graph::{BagTotal, Expr, Fold, Held, Purpose, Shuffle};
use crate::sort::{Parts, Piece, Record};
use crate::task::{Task, TaskSource};

/// How much more room rows take while a statement works on their bag than as records.
const BAG_GROWTH: usize = 6;

type Batches = Box<dyn Iterator<Item = Result<Batch>> + Send>;

/// Each item has some rows of every input.
type Combinations = Box<dyn Iterator<Item = Result<Vec<Batch>>> + Send>;

struct LargeKey {
    cells: Batch,
    inputs: Vec<Parts>,
}

/// The tasks for one key of a GROUP or JOIN, which give the rows that one task would, in the same order.
pub(super) fn tasks<'r>(
    pieces: &mut dyn Iterator<Item = Result<Piece>>,
    shuffle: &'r Shuffle,
    context: &'r Context<'r>,
) -> Result<TaskSource<'r>> {
    tracing::debug!("a key has too many rows for one task, so they are handled in parts");
    let key = Arc::new(LargeKey::gather(pieces, shuffle, context)?);
    let mut totals = Vec::new();
    for total in &shuffle.totals {
        totals.push(key.total(total, context)?);
    }
    let totals = if totals.is_empty() { None } else { Some(Value::Tuple(totals.into())) };
    let combinations = combinations(&key, shuffle)?;
    Ok(Box::new(combinations.map(move |inputs| -> Task<'r> {
        let keys = key.cells.clone();
        let totals = totals.clone();
        Box::new(move |_| {
            let bags = inputs?.into_iter().map(one_bag).collect();
            Ok(Groups { keys, bags }.into_rows(shuffle, totals))
        })
    })))
}

/// Every way to take one portion of each input's rows. The first input varies slowest.
fn combinations(key: &Arc<LargeKey>, shuffle: &Shuffle) -> Result<Combinations> {
    let is_join = matches!(shuffle.purpose, Purpose::Join { .. });
    let last_large = key.inputs.iter().rposition(|parts| parts.len() > 1).unwrap_or(0);
    let mut combinations: Combinations = Box::new(once(Ok(Vec::new())));
    for (input, side) in shuffle.sides.iter().enumerate() {
        let in_memory = match side.held {
            Held::InParts if key.inputs[input].len() > 1 => None,
            Held::InParts | Held::Whole => Some(key.whole(input)?),
            // Whether there are rows still matters to INNER.
            Held::Totalled => Some(key.part(input, 0)?),
        };
        // To keep a join's order, each row of an input must meet all the parts of the later ones before the next row.
        let portions = Portions { key: key.clone(), input, in_memory, is_row_by_row: is_join && input < last_large };
        combinations = Box::new(combinations.flat_map(move |earlier| portions.each_after(earlier)));
    }
    Ok(combinations)
}

/// The rows of one input, in the portions that one task takes.
struct Portions {
    key: Arc<LargeKey>,
    input: usize,
    /// The only portion, unless the rows are read from disk in parts.
    in_memory: Option<Batch>,
    is_row_by_row: bool,
}

impl Portions {
    /// Each portion, after the portions of the earlier inputs.
    fn each_after(&self, earlier: Result<Vec<Batch>>) -> Combinations {
        let mut portions: Batches = match &self.in_memory {
            Some(rows) => Box::new(once(Ok(rows.clone()))),
            None => self.key.clone().parts(self.input),
        };
        if self.is_row_by_row {
            portions = Box::new(portions.flat_map(one_by_one));
        }
        Box::new(portions.map(move |rows| {
            let mut combination = earlier.clone()?;
            combination.push(rows?);
            Ok(combination)
        }))
    }
}

fn one_bag(rows: Batch) -> Bags {
    Bags { offsets: vec![0, rows.len() as u32].into(), rows }
}

/// An input without rows stays one empty batch, which an outer join fills with nulls.
fn one_by_one(rows: Result<Batch>) -> Batches {
    match rows {
        Ok(rows) if rows.len() > 1 => Box::new((0..rows.len() as u32).map(move |row| Ok(rows.take(&[row])))),
        other => Box::new(once(other)),
    }
}

impl LargeKey {
    fn gather(
        pieces: &mut dyn Iterator<Item = Result<Piece>>,
        shuffle: &Shuffle,
        context: &Context<'_>,
    ) -> Result<LargeKey> {
        let mut inputs: Vec<Parts> = shuffle.sides.iter().map(|_| Parts::default()).collect();
        let (mut cells, mut bytes_held) = (None, 0usize);
        for piece in pieces {
            context.check_cancelled()?;
            for record in piece?.records() {
                let cells = cells.get_or_insert_with(|| key_cells(record, shuffle));
                let input = usize::from(record.payload()[0]);
                let is_held = shuffle.sides[input].held == Held::Whole;
                inputs[input].push(record, if is_held { usize::MAX } else { context.options.split_bytes })?;
                bytes_held += if is_held { record.len() } else { 0 };
                if !context.memory.could_hold(bytes_held.saturating_mul(BAG_GROWTH)) {
                    return Err(too_large(cells, bytes_held));
                }
            }
        }
        Ok(LargeKey { cells: cells.unwrap_or_default(), inputs })
    }

    fn decode(&self, input: usize, part: usize, rows: &mut BatchBuilder) -> Result<()> {
        self.inputs[input].read(part, |record| decode_row(&mut &record.payload()[1..], rows))
    }

    fn part(&self, input: usize, part: usize) -> Result<Batch> {
        let mut rows = BatchBuilder::default();
        self.decode(input, part, &mut rows)?;
        Ok(rows.finish())
    }

    fn whole(&self, input: usize) -> Result<Batch> {
        let mut rows = BatchBuilder::default();
        for part in 0..self.inputs[input].len() {
            self.decode(input, part, &mut rows)?;
        }
        Ok(rows.finish())
    }

    fn parts(self: Arc<Self>, input: usize) -> Batches {
        Box::new((0..self.inputs[input].len()).map(move |part| self.part(input, part)))
    }

    /// The tuples that one part adds to the bag of a total.
    fn bag_of_part(&self, total: &BagTotal, part: usize, evaluator: &mut Evaluator<'_>) -> Result<Bags> {
        let mut row = vec![Column::NULL; 1 + total.input];
        row.push(one_bag(self.part(total.input, part)?).into());
        evaluator.observed = Default::default();
        evaluator.bags(&total.bag, &Scope::new(&Batch::new(1, row), &[]))
    }

    fn total(&self, total: &BagTotal, context: &Context<'_>) -> Result<Value> {
        let (call, mut accumulators) = match &total.fold {
            Fold::Aggregate(call, aggregate) => (call, Accumulators::new(*aggregate, 1)),
            Fold::Reduce(reduce) => return self.reduced(total, reduce, context),
        };
        let (mut evaluator, count) = (Evaluator::new(context), self.inputs[total.input].len());
        for index in 0..count {
            context.check_cancelled()?;
            let part = if call.adds_backwards { count - 1 - index } else { index };
            let bag = self.bag_of_part(total, part, &mut evaluator)?;
            call.add(&mut accumulators, 0, &bag.rows.column(0), bag.range(0))?;
        }
        Ok(accumulators.result(0))
    }

    fn reduced(&self, total: &BagTotal, reduce: &Expr, context: &Context<'_>) -> Result<Value> {
        let (mut evaluator, count) = (Evaluator::new(context), self.inputs[total.input].len());
        let (mut kept, mut added) = (Batch::default(), Vec::new());
        for part in 0..count {
            context.check_cancelled()?;
            added.push(self.bag_of_part(total, part, &mut evaluator)?.rows);
            // Waiting for as many rows as are kept makes the time linear, however many that is.
            if part + 1 < count && added.iter().map(Batch::len).sum::<usize>() < kept.len() {
                continue;
            }
            added.insert(0, kept);
            let row = Batch::new(1, vec![one_bag(Batch::end_to_end(&added)).into()]);
            added.clear();
            kept = evaluator.bags(reduce, &Scope::new(&row, &[]))?.rows;
            let bytes = kept.len() * kept.columns().len() * size_of::<Value>();
            if !context.memory.could_hold(bytes.saturating_mul(BAG_GROWTH)) {
                return Err(too_large(&self.cells, bytes));
            }
        }
        Ok(Column::from(one_bag(kept)).value(0))
    }
}

fn key_cells(record: Record<'_>, shuffle: &Shuffle) -> Batch {
    let (mut bytes, mut cells) = (&record.payload()[1..], BatchBuilder::default());
    decode_row(&mut bytes, &mut BatchBuilder::default());
    add_key(record.key(), bytes, shuffle, &mut cells);
    cells.finish()
}

fn too_large(key: &Batch, bytes: usize) -> Fault {
    let fault = Fault::new(format!(
        "one key's bag is too large for memory: it has over {} MB of rows, and is used other than by FLATTEN, COUNT, \
         SUM, AVG, MIN, MAX, SIZE, IsEmpty, TOP or a LIMIT",
        bytes >> 20
    ));
    if key.width(0) == 0 { fault } else { fault.with_value(&Value::Tuple(key.row(0).collect())) }
}
