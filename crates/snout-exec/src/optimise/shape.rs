//! What is certain about the widths of rows.
//!
//! A schema is not enough: FLATTEN of a null, or of a tuple of another width, moves the columns after it.

use std::rc::Rc;

use crate::graph::{Expr, Foreach, Graph, Kind, Op, Purpose, Shuffle};

#[derive(Clone, PartialEq)]
pub(super) enum Shape {
    Any,
    /// A row, or a tuple that is not null, of exactly these fields.
    Tuple(Rc<[Shape]>),
    /// A bag that is not null, and the shape of its rows.
    Bag(Rc<Shape>),
}

impl Shape {
    fn of_width(width: usize) -> Shape {
        Shape::Tuple(vec![Shape::Any; width].into())
    }

    pub(super) fn width(&self) -> Option<usize> {
        self.fields().map(<[Shape]>::len)
    }

    fn fields(&self) -> Option<&[Shape]> {
        if let Shape::Tuple(fields) = self { Some(fields) } else { None }
    }

    fn field(&self, index: usize) -> Shape {
        self.fields().and_then(|fields| fields.get(index)).cloned().unwrap_or(Shape::Any)
    }

    /// Of a bag's rows, or of a tuple itself.
    fn flattened(&self) -> Shape {
        if let Shape::Bag(row) = self { Shape::clone(row) } else { self.clone() }
    }

    fn end_to_end(parts: impl IntoIterator<Item = Shape>) -> Shape {
        let parts: Option<Vec<Vec<Shape>>> =
            parts.into_iter().map(|part| part.fields().map(<[Shape]>::to_vec)).collect();
        parts.map_or(Shape::Any, |parts| Shape::Tuple(parts.concat().into()))
    }
}

/// The shape of each step's rows.
pub(super) fn shapes(graph: &Graph) -> Vec<Shape> {
    let mut shapes: Vec<Shape> = Vec::with_capacity(graph.steps.len());
    for step in &graph.steps {
        let inputs: Vec<Shape> = step.inputs.iter().map(|&input| shapes[input].clone()).collect();
        shapes.push(match &step.op {
            Op::Load(load) => load.width.map_or(Shape::Any, Shape::of_width),
            Op::UserLoad { width, .. } | Op::Rows { width, .. } | Op::Stream { width, .. } => {
                width.map_or(Shape::Any, Shape::of_width)
            }
            Op::Foreach(foreach) => Shape::end_to_end(of_items(foreach, &inputs[0])),
            Op::Union if inputs.iter().any(|input| *input != inputs[0]) => Shape::Any,
            Op::Shuffle(shuffle) => of_shuffle(shuffle, inputs),
            Op::Aggregate(aggregation) => {
                let keys = aggregation.keys.iter().map(|key| of_item(key, &inputs[0], &[]));
                Shape::end_to_end(keys.chain([Shape::of_width(aggregation.totals.len())]))
            }
            _ => inputs[0].clone(),
        });
    }
    shapes
}

fn of_shuffle(shuffle: &Shuffle, inputs: Vec<Shape>) -> Shape {
    match shuffle.purpose {
        Purpose::Group { .. } => {
            let count = shuffle.sides[0].keys.len();
            let key = if count == 1 { Shape::Any } else { Shape::of_width(count) };
            Shape::Tuple([key].into_iter().chain(inputs.into_iter().map(|row| Shape::Bag(Rc::new(row)))).collect())
        }
        Purpose::Join { .. } => Shape::end_to_end(of_join_parts(shuffle, inputs)),
        Purpose::Order { .. } => inputs[0].clone(),
        Purpose::Rank { .. } => Shape::end_to_end([Shape::of_width(1), inputs[0].clone()]),
    }
}

/// What each input adds to a joined row.
pub(super) fn of_join_parts(shuffle: &Shuffle, inputs: Vec<Shape>) -> Vec<Shape> {
    let parts = shuffle.sides.iter().zip(inputs).map(|(side, row)| match row.width() {
        _ if side.required => row,
        Some(width) if width == side.padding => Shape::of_width(width),
        _ => Shape::Any,
    });
    parts.collect()
}

pub(super) fn of_locals(foreach: &Foreach, row: &Shape) -> Vec<Shape> {
    let mut locals = Vec::new();
    for local in &foreach.locals {
        locals.push(of_value(local, row, &locals));
    }
    locals
}

/// What each item adds to a generated row.
pub(super) fn of_items(foreach: &Foreach, row: &Shape) -> Vec<Shape> {
    let locals = of_locals(foreach, row);
    foreach.items.iter().map(|item| of_item(item, row, &locals)).collect()
}

fn of_item(item: &Expr, row: &Shape, locals: &[Shape]) -> Shape {
    match item.kind {
        Kind::Rest(first) => {
            row.fields().map_or(Shape::Any, |fields| Shape::Tuple(fields.iter().skip(first).cloned().collect()))
        }
        Kind::Flatten { .. } => of_value(&item.operands[0], row, locals).flattened(),
        _ => Shape::Tuple([of_value(item, row, locals)].into()),
    }
}

pub(super) fn of_value(expr: &Expr, row: &Shape, locals: &[Shape]) -> Shape {
    let operand = || of_value(&expr.operands[0], row, locals);
    match &expr.kind {
        Kind::Column(index) => row.field(*index),
        Kind::Local(index) => locals.get(*index).cloned().unwrap_or(Shape::Any),
        Kind::Field(index) => operand().field(*index),
        Kind::Tuple => Shape::end_to_end(expr.operands.iter().map(|item| of_item(item, row, locals))),
        Kind::Project(columns) => match operand() {
            Shape::Bag(row) => {
                Shape::Bag(Rc::new(Shape::Tuple(columns.iter().map(|&index| row.field(index)).collect())))
            }
            _ => Shape::Any,
        },
        Kind::Filter | Kind::Order(_) | Kind::Distinct | Kind::Limit => Shape::Bag(Rc::new(operand().flattened())),
        _ => Shape::Any,
    }
}
