//! A key that has too many rows to decode at once. Rows that can be used a part at a time wait on disk.

use std::iter::once;
use std::sync::Arc;

use snout_data::batch::{Bags, Batch, BatchBuilder, Column};
use snout_data::{Tuple, Value};

use super::groups::{Groups, add_key};
use crate::context::Context;
use crate::encoding::decode_row;
use crate::evaluate::{Evaluator, Scope};
use crate::fault::{Fault, Result};
use crate::graph::{BagTotal, Held, Purpose, Shuffle};
use crate::sort::{Parts, Piece, Record};
use crate::task::{Source, Task};

/// How much more room rows take while a statement works on their bag than as records.
const BAG_GROWTH: usize = 6;

type Batches<'r> = Box<dyn Iterator<Item = Result<Batch>> + Send + 'r>;

struct LargeKey {
    cells: Batch,
    inputs: Vec<Parts>,
}

/// The tasks for one key of a GROUP or JOIN, which give the rows that one task would, in the same order.
pub(super) fn tasks<'r>(
    pieces: &mut dyn Iterator<Item = Result<Piece>>,
    shuffle: &'r Shuffle,
    context: &'r Context<'r>,
) -> Result<Source<'r>> {
    let key = Arc::new(LargeKey::gather(pieces, shuffle, context)?);
    let totals = shuffle.totals.iter().map(|total| key.total(total, context)).collect::<Result<Tuple>>()?;
    // In a join the first input varies slowest, so those before the last large one go a row at a time.
    let last_large = key.inputs.iter().rposition(|parts| parts.len() > 1).unwrap_or(0);
    let mut combinations: Box<dyn Iterator<Item = Result<Vec<Batch>>> + Send> = Box::new(once(Ok(Vec::new())));
    for (input, side) in shuffle.sides.iter().enumerate() {
        let is_join = matches!(shuffle.purpose, Purpose::Join { .. });
        let (key, held) = (key.clone(), side.held);
        let fixed = match held {
            Held::InParts if key.inputs[input].len() > 1 => None,
            Held::InParts | Held::Whole => Some(key.whole(input)?),
            // Whether there are rows still matters to INNER.
            Held::Totalled => Some(key.part(input, 0)?),
        };
        let portions = move || {
            let portions = fixed.clone().map_or_else(|| key.clone().parts(input), |rows| Box::new(once(Ok(rows))));
            if is_join && input < last_large { Box::new(portions.flat_map(one_by_one)) } else { portions }
        };
        combinations = Box::new(
            combinations
                .flat_map(move |before| portions().map(move |rows| Ok([before.clone()?, vec![rows?]].concat()))),
        );
    }
    Ok(Box::new(combinations.map(move |inputs| -> Task<'r> {
        let (keys, totals) = (key.cells.clone(), (!totals.is_empty()).then(|| Value::Tuple(totals.clone())));
        Box::new(move |_| {
            Ok(Groups { keys, bags: inputs?.into_iter().map(one_bag).collect() }.into_rows(shuffle, totals))
        })
    })))
}

fn one_bag(rows: Batch) -> Bags {
    Bags { offsets: vec![0, rows.len() as u32].into(), rows }
}

/// An input without rows stays one empty batch, which an outer join fills with nulls.
fn one_by_one(rows: Result<Batch>) -> Batches<'static> {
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
        self.decode(input, part, &mut rows).map(|()| rows.finish())
    }

    fn whole(&self, input: usize) -> Result<Batch> {
        let mut rows = BatchBuilder::default();
        (0..self.inputs[input].len()).try_for_each(|part| self.decode(input, part, &mut rows)).map(|()| rows.finish())
    }

    fn parts(self: Arc<Self>, input: usize) -> Batches<'static> {
        Box::new((0..self.inputs[input].len()).map(move |part| self.part(input, part)))
    }

    fn total(&self, total: &BagTotal, context: &Context<'_>) -> Result<Value> {
        let (mut evaluator, mut accumulator) = (Evaluator::new(context), total.aggregate.start());
        let (count, is_backwards) = (self.inputs[total.input].len(), total.call.adds_backwards);
        for part in (0..count).map(|part| if is_backwards { count - 1 - part } else { part }) {
            context.check_cancelled()?;
            let mut row = vec![Column::NULL; 1 + total.input];
            row.push(one_bag(self.part(total.input, part)?).into());
            let bag = evaluator.bags(&total.bag, &Scope::new(&Batch::new(1, row), &[]))?;
            total.call.add(&mut accumulator, &total.call.addends(bag.rows.column(0)), bag.range(0))?;
            evaluator.observed = Default::default();
        }
        Ok(accumulator.finish()?)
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
         SUM, AVG, MIN, MAX, SIZE or IsEmpty",
        bytes >> 20
    ));
    if key.width(0) == 0 { fault } else { fault.with_value(&Value::Tuple(key.row(0).collect())) }
}
