//! What is certain about the widths of rows.
//!
//! A schema is not enough: FLATTEN of a null, or of a tuple of another width, moves the columns after it.

use std::rc::Rc;

use crate::graph::{Expr, ExprOp, Foreach, Graph, Op, Purpose, Shuffle, Stage};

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
        match self {
            Shape::Tuple(fields) if index < fields.len() => fields[index].clone(),
            _ => Shape::Any,
        }
    }

    /// The shape of a bag's rows, or of a tuple itself.
    fn flattened(&self) -> Shape {
        if let Shape::Bag(row) = self { Shape::clone(row) } else { self.clone() }
    }

    fn end_to_end(parts: impl IntoIterator<Item = Shape>) -> Shape {
        let mut all = Vec::new();
        for part in parts {
            let Some(fields) = part.fields() else { return Shape::Any };
            all.extend_from_slice(fields);
        }
        Shape::Tuple(all.into())
    }
}

/// The shape of each stage's rows.
pub(super) fn shapes(graph: &Graph) -> Vec<Shape> {
    let mut shapes: Vec<Shape> = Vec::with_capacity(graph.stages.len());
    for stage in &graph.stages {
        let inputs = of_inputs(stage, &shapes);
        shapes.push(match &stage.op {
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

pub(super) fn of_inputs(stage: &Stage, shapes: &[Shape]) -> Vec<Shape> {
    stage.inputs.iter().map(|&input| shapes[input].clone()).collect()
}

fn of_shuffle(shuffle: &Shuffle, inputs: Vec<Shape>) -> Shape {
    match shuffle.purpose {
        Purpose::Group { .. } => {
            let count = shuffle.sides[0].keys.len();
            let key = if count == 1 { Shape::Any } else { Shape::of_width(count) };
            let mut fields = vec![key];
            for row in inputs {
                fields.push(Shape::Bag(Rc::new(row)));
            }
            Shape::Tuple(fields.into())
        }
        Purpose::Join { .. } => Shape::end_to_end(of_join_parts(shuffle, inputs)),
        Purpose::Order { .. } => inputs[0].clone(),
        Purpose::Rank { .. } => Shape::end_to_end([Shape::of_width(1), inputs[0].clone()]),
    }
}

/// What each input adds to a joined row.
pub(super) fn of_join_parts(shuffle: &Shuffle, inputs: Vec<Shape>) -> Vec<Shape> {
    let mut parts = Vec::new();
    for (side, row) in shuffle.sides.iter().zip(inputs) {
        if side.required {
            parts.push(row);
        } else if row.width() == Some(side.padding) {
            // The width is the same where nulls stand in for the row, but the fields' shapes are not.
            parts.push(Shape::of_width(side.padding));
        } else {
            parts.push(Shape::Any);
        }
    }
    parts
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
        ExprOp::Rest(first) => match row.fields() {
            Some(fields) => Shape::Tuple(fields.get(first..).unwrap_or_default().into()),
            None => Shape::Any,
        },
        ExprOp::Flatten { .. } => of_value(&item.operands[0], row, locals).flattened(),
        _ => Shape::Tuple([of_value(item, row, locals)].into()),
    }
}

pub(super) fn of_value(expr: &Expr, row: &Shape, locals: &[Shape]) -> Shape {
    let operand = || of_value(&expr.operands[0], row, locals);
    match &expr.kind {
        ExprOp::Column(index) => row.field(*index),
        ExprOp::Local(index) => locals.get(*index).cloned().unwrap_or(Shape::Any),
        ExprOp::Field(index) => operand().field(*index),
        ExprOp::Tuple => Shape::end_to_end(expr.operands.iter().map(|item| of_item(item, row, locals))),
        ExprOp::Project { columns, .. } => match operand() {
            Shape::Bag(row) => {
                Shape::Bag(Rc::new(Shape::Tuple(columns.iter().map(|&index| row.field(index)).collect())))
            }
            _ => Shape::Any,
        },
        ExprOp::Filter | ExprOp::Order(_) | ExprOp::Distinct | ExprOp::Limit => {
            Shape::Bag(Rc::new(operand().flattened()))
        }
        _ => Shape::Any,
    }
}
