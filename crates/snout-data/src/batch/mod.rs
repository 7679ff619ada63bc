//! Rows in bulk, kept column by column.
//!
//! Columns are shared, so passing one on or leaving one out costs nothing, and text stays in the buffer into which
//! it was read.

mod builder;
mod column;
mod numbers;
mod strings;

use std::sync::Arc;

pub use builder::{BatchBuilder, ColumnBuilder};
pub use column::{Bags, Cell, Cells, Column};
pub use numbers::{Number, NumberKind, Numbers, double_of, word_of};
pub use strings::{Buffer, Span, Strings, is_plain};

use crate::Value;

/// Rows that may differ in width. Past its end, a row has null in every column.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    len: usize,
    columns: Vec<Column>,
    /// `None` where every row is as wide as the batch.
    widths: Option<Arc<[u32]>>,
}

impl Batch {
    pub fn new(len: usize, columns: Vec<Column>) -> Batch {
        Batch { len, columns, widths: None }
    }

    pub fn ragged(widths: Vec<u32>, mut columns: Vec<Column>) -> Batch {
        let (mut narrowest, mut widest) = (u32::MAX, 0);
        for &width in &widths {
            narrowest = narrowest.min(width);
            widest = widest.max(width);
        }
        columns.resize(widest as usize, Column::NULL);
        Batch { len: widths.len(), columns, widths: if narrowest < widest { Some(widths.into()) } else { None } }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn is_ragged(&self) -> bool {
        self.widths.is_some()
    }

    #[inline]
    pub fn width(&self, row: usize) -> usize {
        match &self.widths {
            Some(widths) => widths[row] as usize,
            None => self.columns.len(),
        }
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Null past the widest row.
    pub fn column(&self, index: usize) -> Column {
        self.columns.get(index).cloned().unwrap_or(Column::NULL)
    }

    /// The new column must have null where the old one has. One past the widest row is dropped.
    pub fn replace_column(&mut self, index: usize, column: Column) {
        if let Some(slot) = self.columns.get_mut(index) {
            *slot = column;
        }
    }

    pub fn cells(&self) -> Vec<Cells<'_>> {
        self.columns.iter().map(|column| column.cells(self.len)).collect()
    }

    #[inline]
    pub fn row(&self, row: usize) -> impl ExactSizeIterator<Item = Value> {
        self.columns[..self.width(row)].iter().map(move |column| column.value(row))
    }

    /// Pads or cuts every row to one width.
    pub fn fitted(mut self, width: usize) -> Batch {
        self.columns.resize(width, Column::NULL);
        Batch::new(self.len, self.columns)
    }

    /// Each row without its first cells.
    pub fn columns_from(&self, first: usize) -> Batch {
        let columns = self.columns.get(first..).unwrap_or_default().to_vec();
        match &self.widths {
            None => Batch::new(self.len, columns),
            Some(widths) => {
                Batch::ragged(widths.iter().map(|width| width.saturating_sub(first as u32)).collect(), columns)
            }
        }
    }

    pub fn take(&self, rows: &[u32]) -> Batch {
        if rows.len() == self.len && rows.iter().copied().eq(0..self.len as u32) {
            return self.clone();
        }
        let columns = self.columns.iter().map(|column| column.take(rows)).collect();
        match &self.widths {
            None => Batch::new(rows.len(), columns),
            Some(widths) => Batch::ragged(rows.iter().map(|&row| widths[row as usize]).collect(), columns),
        }
    }

    /// As [`Batch::take`], but an index past the last row stands for a row of `padding` nulls.
    pub fn take_padded(&self, rows: &[u32], padding: usize) -> Batch {
        let exists = |row: u32| (row as usize) < self.len;
        if rows.iter().all(|&row| exists(row)) {
            return self.take(rows);
        }
        let widths = rows.iter().map(|&row| if exists(row) { self.width(row as usize) } else { padding } as u32);
        Batch::ragged(widths.collect(), self.columns.iter().map(|column| column.take_or_null(rows, self.len)).collect())
    }

    /// Joins the rows of batches of `len` rows end to end, so a short row moves later cells to the left.
    pub fn beside(len: usize, mut parts: Vec<Batch>) -> Batch {
        let Some(last) = parts.pop() else { return Batch::new(len, Vec::new()) };
        if parts.iter().any(Batch::is_ragged) {
            parts.push(last);
            return Batch::beside_by_row(len, &parts);
        }
        let mut columns: Vec<Column> = parts.into_iter().flat_map(|part| part.columns).collect();
        let before = columns.len() as u32;
        columns.extend(last.columns);
        Batch { len, columns, widths: last.widths.map(|widths| widths.iter().map(|width| before + width).collect()) }
    }

    /// The rows of each batch in turn, in buffers of their own.
    pub fn end_to_end(parts: &[Batch]) -> Batch {
        let mut all = BatchBuilder::default();
        for part in parts {
            let cells = part.cells();
            for row in 0..part.len {
                for (index, column) in cells[..part.width(row)].iter().enumerate() {
                    all.column(index).push_cell(column.get(row));
                }
                all.end_row(part.width(row));
            }
        }
        all.finish()
    }

    fn beside_by_row(len: usize, parts: &[Batch]) -> Batch {
        let cells: Vec<Vec<Cells<'_>>> = parts.iter().map(Batch::cells).collect();
        let mut joined = BatchBuilder::default();
        for row in 0..len {
            let mut width = 0;
            for (part, cells) in parts.iter().zip(&cells) {
                for column in &cells[..part.width(row)] {
                    joined.column(width).push_cell(column.get(row));
                    width += 1;
                }
            }
            joined.end_row(width);
        }
        joined.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn batch(rows: &[&[Value]]) -> Batch {
        let mut builder = BatchBuilder::default();
        for row in rows {
            builder.push_row(row.iter().cloned());
        }
        builder.finish()
    }

    fn printed(batch: &Batch) -> Vec<String> {
        (0..batch.len()).map(|row| Value::Tuple(batch.row(row).collect()).to_string()).collect()
    }

    #[test]
    fn a_short_row_moves_later_cells_left() {
        let text = Value::Chararray("a".into());
        let left = batch(&[&[Value::Int(1), Value::Int(2)], &[Value::Null], &[]]);
        let right = Batch::new(3, vec![Column::Constant(text)]);
        assert_eq!(printed(&Batch::beside(3, vec![left.clone(), right.clone()])), ["(1,2,a)", "(,a)", "(a)"]);
        assert_eq!(printed(&Batch::beside(3, vec![right, left])), ["(a,1,2)", "(a,)", "(a)"]);
    }

    #[test]
    fn a_missing_row_is_padded() {
        let rows = Batch::new(1, vec![Column::Constant(Value::Int(7))]);
        assert_eq!(printed(&rows.take_padded(&[5, 0], 3)), ["(,,)", "(7)"]);
    }

    #[test]
    fn a_column_keeps_values_of_mixed_types() {
        let cells =
            [Cell::Other(&Value::Null), Cell::Chararray("a"), Cell::Bytearray(b"b"), Cell::Number(Number::int(1))];
        let mut builder = ColumnBuilder::default();
        for cell in cells {
            builder.push_cell(cell);
        }
        assert_eq!(*builder.finish().values(4), cells.map(Cell::to_value));
    }

    #[test]
    fn a_column_of_numbers_keeps_nulls_and_the_type_of_each_number() {
        let values = [Value::Null, Value::Int(1), Value::Null, Value::Int(2), Value::Long(3), Value::Null];
        for len in 1..=values.len() {
            let rows: Vec<&[Value]> = values[..len].chunks(1).collect();
            assert_eq!(*batch(&rows).column(0).values(len), values[..len]);
        }
    }
}
