//! The rows over which an expression is computed.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use snout_data::batch::{Bags, Batch, Column};

use crate::fault::Fault;
use crate::graph::Expr;

pub(crate) struct Scope<'a> {
    rows: Rows<'a>,
    pub(super) locals: &'a [Expr],
    /// Each local, once something has read it.
    pub(super) computed: RefCell<FxHashMap<usize, Column>>,
}

#[derive(Clone, Copy)]
enum Rows<'a> {
    Whole(&'a Batch),
    /// Those that reach a branch of a condition.
    Selected(&'a Scope<'a>, &'a [u32]),
    /// The tuples of one bag for each row.
    Inside(&'a Scope<'a>, &'a Bags),
}

impl<'a> Scope<'a> {
    pub(crate) fn new(batch: &'a Batch, locals: &'a [Expr]) -> Scope<'a> {
        Scope::of(Rows::Whole(batch), locals)
    }

    fn of(rows: Rows<'a>, locals: &'a [Expr]) -> Scope<'a> {
        Scope { rows, locals, computed: RefCell::default() }
    }

    /// The rows are in ascending order.
    pub(super) fn select(&'a self, rows: &'a [u32]) -> Scope<'a> {
        Scope::of(Rows::Selected(self, rows), self.locals)
    }

    pub(super) fn inside(&'a self, bags: &'a Bags) -> Scope<'a> {
        Scope::of(Rows::Inside(self, bags), self.locals)
    }

    pub(super) fn len(&self) -> usize {
        match self.rows {
            Rows::Whole(batch) => batch.len(),
            Rows::Selected(_, rows) => rows.len(),
            Rows::Inside(_, bags) => bags.rows.len(),
        }
    }

    /// Whether the rows are those of a relation, rather than the tuples of its bags.
    pub(super) fn is_outermost(&self) -> bool {
        matches!(self.rows, Rows::Whole(_))
    }

    pub(super) fn column(&self, index: usize) -> Column {
        match self.rows {
            Rows::Whole(batch) => batch.column(index),
            Rows::Selected(parent, rows) if rows.len() == parent.len() => parent.column(index),
            Rows::Selected(parent, rows) => parent.column(index).take(rows),
            Rows::Inside(_, bags) => bags.rows.column(index),
        }
    }

    pub(super) fn columns_from(&self, first: usize) -> Batch {
        match self.rows {
            Rows::Whole(batch) => batch.columns_from(first),
            Rows::Selected(parent, rows) => parent.columns_from(first).take(rows),
            Rows::Inside(_, bags) => bags.rows.columns_from(first),
        }
    }

    pub(super) fn known_local(&self, index: usize) -> Option<Column> {
        match (self.computed.borrow().get(&index), self.rows) {
            (None, Rows::Selected(parent, rows)) => Some(parent.known_local(index)?.take(rows)),
            (known, _) => known.cloned(),
        }
    }

    /// Inside a nested operator: the scope that has the bags, and the row there of each row here.
    pub(super) fn outside(&self) -> Option<(&'a Scope<'a>, Vec<u32>)> {
        match self.rows {
            Rows::Whole(_) => None,
            Rows::Selected(parent, rows) => {
                let (outer, owners) = parent.outside()?;
                Some((outer, rows.iter().map(|&row| owners[row as usize]).collect()))
            }
            Rows::Inside(outer, bags) => Some((outer, bags.owners())),
        }
    }

    /// The row of the stage's batch from which one of these comes.
    pub(super) fn origin(&self, row: usize) -> u32 {
        match self.rows {
            Rows::Whole(_) => row as u32,
            Rows::Selected(parent, rows) => parent.origin(rows[row] as usize),
            Rows::Inside(outer, bags) => outer.origin(bags.offsets.partition_point(|&start| start as usize <= row) - 1),
        }
    }

    /// Computes something for each row, and marks a failure with the row.
    #[inline]
    pub(super) fn map<T, E: Into<Fault>>(
        &self,
        mut compute: impl FnMut(usize) -> Result<T, E>,
    ) -> Result<Vec<T>, Fault> {
        let mut results = Vec::with_capacity(self.len());
        for row in 0..self.len() {
            match compute(row) {
                Ok(result) => results.push(result),
                Err(error) => return Err(error.into().at(self.origin(row))),
            }
        }
        Ok(results)
    }
}
