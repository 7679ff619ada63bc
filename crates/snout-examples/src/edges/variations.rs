//! Random changes to a set of input rows.

use std::collections::BTreeSet;

use fastrand::Rng;
use snout_data::{Tuple, Type, Value};
use snout_functions::Role;
use snout_plan::{Expr, ExprKind, Nested, NodeId, Operator, Plan};

use super::{ChosenCall, EdgeRequest, EdgeSet, InputRows};
use crate::search::{as_loaded, is_ordinary_text, stepped};

/// The largest LIMIT that gets enough rows to reach it, among the nodes in focus and among the others.
pub(super) const LARGEST_LIMIT_IN_FOCUS: usize = 10_000;
const LARGEST_LIMIT: usize = 200;
/// A set is not multiplied beyond this many rows.
const MOST_ROWS: usize = 45_000;
/// The serial numbers of plain values stay below this, so copies that are stepped further meet none of them.
const FIRST_STEP: i64 = 100;

#[derive(Clone, Copy)]
struct CellAt {
    load: NodeId,
    row: usize,
    column: usize,
}

pub(super) struct Variation<'a> {
    pub request: &'a EdgeRequest<'a>,
    pub rows: &'a mut InputRows,
    pub calls: &'a mut Vec<ChosenCall>,
    pub focused_columns: &'a BTreeSet<(NodeId, usize)>,
    pub used_columns: &'a BTreeSet<(NodeId, usize)>,
    /// The numbers of copies that are worth making.
    pub sizes: &'a [usize],
    /// Whether extreme values are left out.
    pub is_tame: bool,
    pub random: &'a mut Rng,
}

impl<'a> Variation<'a> {
    /// `other` is a second set, which may be added to this one.
    pub(super) fn apply_some(&mut self, other: &EdgeSet) {
        match self.random.u8(..12) {
            0..3 => self.add(other),
            3..5 => {
                let copies = self.random.usize(1..4);
                self.multiply(copies);
            }
            5 if let Some(&size) = self.random.choice(self.sizes) => self.multiply(size),
            6 => self.use_numerals(),
            7 if !self.is_tame => {
                self.add(other);
                self.collapse();
            }
            _ => {}
        }
        for _ in 0..[1, 1, 1, 2, 2, 3, 5, 9][self.random.usize(..8)] {
            self.apply_one();
        }
    }

    pub(super) fn apply_one(&mut self) {
        if !self.calls.is_empty() && self.random.u8(..4) == 0 {
            self.change_result();
        } else if let Some(cell) = self.some_cell() {
            self.change(cell);
        }
    }

    fn add(&mut self, other: &EdgeSet) {
        for (load, rows) in &other.rows {
            self.rows.entry(*load).or_default().extend_from_slice(rows);
        }
        self.calls.extend_from_slice(&other.results.calls);
    }

    /// Leaves only a few different values, so that keys meet in ways that the search has not thought of.
    fn collapse(&mut self) {
        let (request, count) = (self.request, self.random.i64(2..=3));
        for (load, rows) in self.rows.iter_mut() {
            for row in rows {
                let mut cells = row.to_vec();
                for (column, cell) in cells.iter_mut().enumerate() {
                    let ty = column_type(request.plan, *load, column);
                    if is_ordinary_text(cell) || ty.is_number() && !request.palette.has_constant(cell) {
                        *cell = as_loaded(&Value::Long(self.random.i64(1..=count)), ty, &request.zone);
                    }
                }
                *row = cells.into();
            }
        }
    }

    fn change_result(&mut self) {
        let Some(index) = self.random.choice(0..self.calls.len()) else { return };
        let call = &self.calls[index];
        self.calls[index].result = match self.random.u8(..8) {
            0 => Value::Null,
            1 => self.calls[self.random.usize(..self.calls.len())].result.clone(),
            _ => self.request.palette.other_value(&call.result, &call.result_type, self.is_tame, self.random),
        };
    }

    fn change(&mut self, cell: CellAt) {
        let old = self.rows[&cell.load][cell.row][cell.column].clone();
        let new = match self.random.u8(..10) {
            0 | 1 => Value::Null,
            // Another cell's value makes a tie, a match or a shared group.
            2 if let Some(model) = self.some_cell() => self.rows[&model.load][model.row][model.column].clone(),
            3 if let Some(model) = self.random.choice(&self.rows[&cell.load]) => model[cell.column].clone(),
            _ => self.request.palette.other_value(&old, self.type_at(cell), self.is_tame, self.random),
        };
        let Some(rows) = self.rows.get_mut(&cell.load) else { return };
        match self.random.u8(..16) {
            0 => _ = rows.remove(cell.row),
            1 | 2 => rows.push(rows[cell.row].clone()),
            3..7 => {
                rows.push(rows[cell.row].clone());
                self.set(cell, &new);
            }
            // A key that changes everywhere still matches.
            7..11 if !old.is_null() => {
                let text = old.to_string();
                self.replace_all(|value| (!value.is_null() && value.to_string() == text).then(|| new.clone()));
            }
            _ => self.set(cell, &new),
        }
    }

    /// Most often a cell that the nodes in focus use, and seldom one that no node is known to use.
    fn some_cell(&mut self) -> Option<CellAt> {
        let columns = match self.random.u8(..8) {
            0..4 if !self.focused_columns.is_empty() => self.random.choice(self.focused_columns),
            0..7 => self.random.choice(self.used_columns),
            _ => None,
        };
        let (load, column) = match columns {
            Some(&(load, column)) if self.rows.contains_key(&load) => (load, Some(column)),
            _ => (*self.random.choice(self.rows.keys())?, None),
        };
        let rows = &self.rows[&load];
        let row = self.random.choice(0..rows.len())?;
        Some(CellAt { load, row, column: column.or_else(|| self.random.choice(0..rows[row].len()))? })
    }

    fn type_at(&self, cell: CellAt) -> &'a Type {
        column_type(self.request.plan, cell.load, cell.column)
    }

    fn set(&mut self, cell: CellAt, value: &Value) {
        let value = as_loaded(value, self.type_at(cell), &self.request.zone);
        if let Some(rows) = self.rows.get_mut(&cell.load) {
            let mut cells = rows[cell.row].to_vec();
            cells[cell.column] = value;
            rows[cell.row] = cells.into();
        }
    }

    fn replace_all(&mut self, replacement: impl Fn(&Value) -> Option<Value>) {
        for (load, rows) in self.rows.iter_mut() {
            for row in rows {
                *row = replaced(self.request, *load, row, &replacement);
            }
        }
        for call in self.calls.iter_mut() {
            *call = replaced_call(call, &replacement);
        }
    }

    /// The search leaves text such as `price_2` in a column that only a function reads as a number.
    pub(super) fn use_numerals(&mut self) {
        self.replace_all(|value| {
            let text = value.to_string();
            let (name, serial) = text.rsplit_once('_')?;
            let name_number: usize = name.bytes().map(usize::from).sum();
            let is_plain = is_ordinary_text(&Value::Chararray(text.as_str().into()));
            is_plain.then(|| Value::Chararray(format!("{}{serial}", name_number % 9 + 1).into()))
        });
    }

    /// Adds copies of the set, in which some values differ from copy to copy. That gives many groups if a key is
    /// among those values, and otherwise a large group.
    fn multiply(&mut self, copies: usize) {
        let (share, mut varying) = ([0.0, 0.3, 0.7, 0.9, 1.0, 1.0][self.random.usize(..6)], BTreeSet::new());
        let results = self.calls.iter().map(|call| &call.result);
        for value in self.rows.values().flatten().flat_map(|row| row.iter()).chain(results) {
            if !value.is_null() && !self.request.palette.has_constant(value) && self.random.f32() < share {
                varying.insert(value.to_string());
            }
        }
        if let Some(cell) = self.some_cell() {
            varying.insert(self.rows[&cell.load][cell.row][cell.column].to_string());
        }
        let first_step = if self.random.bool() { 1 } else { FIRST_STEP };
        let row_count: usize = self.rows.values().map(Vec::len).sum();
        let copies = copies.min(MOST_ROWS / row_count.max(1)) as i64;
        let (originals, original_calls) = (self.rows.clone(), self.calls.clone());
        for step in first_step..first_step + copies {
            let replacement = |value: &Value| varying.contains(&value.to_string()).then(|| stepped(value, step));
            for ((load, rows), originals) in self.rows.iter_mut().zip(originals.values()) {
                for original in originals {
                    // Equal copies on both sides of a join would multiply.
                    let copy = replaced(self.request, *load, original, &replacement);
                    if copy != *original {
                        rows.push(copy);
                    }
                }
            }
            self.calls.extend(original_calls.iter().map(|call| replaced_call(call, &replacement)));
        }
    }
}

fn column_type(plan: &Plan, load: NodeId, column: usize) -> &Type {
    plan[load].schema.as_ref().and_then(|schema| schema.get(column)).map_or(&Type::Bytearray, |field| &field.ty)
}

fn replaced(
    request: &EdgeRequest<'_>,
    load: NodeId,
    row: &[Value],
    replacement: &impl Fn(&Value) -> Option<Value>,
) -> Tuple {
    let mut cells = row.to_vec();
    for (column, cell) in cells.iter_mut().enumerate() {
        let Some(new) = replacement(cell) else { continue };
        *cell = as_loaded(&new, column_type(request.plan, load, column), &request.zone);
    }
    cells.into()
}

fn replaced_call(call: &ChosenCall, replacement: &impl Fn(&Value) -> Option<Value>) -> ChosenCall {
    let replaced = |value: &Value| replacement(value).unwrap_or_else(|| value.clone());
    ChosenCall {
        arguments: call.arguments.iter().map(replaced).collect(),
        result: replaced(&call.result),
        ..call.clone()
    }
}

/// Numbers of copies that take a relation past its LIMITs, and a few that make a group large.
pub(super) fn group_sizes(plan: &Plan, nodes: &[NodeId], focus: &[NodeId]) -> Vec<usize> {
    let mut sizes = BTreeSet::from([5, 12]);
    for node in nodes {
        // A change to a sort shows only in a LIMIT that drops rows.
        let follows_changed_sort =
            |input: &NodeId| focus.contains(input) && matches!(*plan[*input].operator, Operator::Order { .. });
        let is_in_focus = focus.contains(node) || plan[*node].inputs.iter().any(follows_changed_sort);
        let largest = if is_in_focus { LARGEST_LIMIT_IN_FOCUS } else { LARGEST_LIMIT };
        for limit in limits(&plan[*node].operator) {
            if limit <= largest {
                sizes.extend([limit + 2, limit * 2 + 2]);
            }
        }
    }
    Vec::from_iter(sizes)
}

fn constant_in(expr: &Expr) -> Option<&Value> {
    match &expr.find(&|part| matches!(part.kind, ExprKind::Constant(_)))?.kind {
        ExprKind::Constant(value) => Some(value),
        _ => None,
    }
}

/// The constants in the counts of LIMITs, nested LIMITs and TOPs.
pub(super) fn limits(operator: &Operator) -> Vec<usize> {
    let mut counts = if let Operator::Limit(count) = operator { vec![count] } else { vec![] };
    let mut pending = operator.expressions();
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::Nested(nested) if let Nested::Limit { count, .. } = &**nested => counts.push(count),
            ExprKind::Call(call) if call.role() == Some(Role::Top) => counts.extend(call.arguments.first()),
            _ => {}
        }
        pending.extend(expr.operands());
    }
    counts.into_iter().filter_map(|count| constant_in(count)?.to_string().parse().ok()).collect()
}
