//! Where each column's values come from, one operator at a time. Lints, rename and lineage all follow this.

use snout_data::{Field, Schema};
use snout_plan::{Expr, ExprKind, Item, Nested, NodeId, Operator};

use crate::Analysis;

/// A column of a relation, or a field inside one. A path steps from a bag straight to a field of its tuples.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Column {
    pub node: NodeId,
    /// An empty path is the whole row.
    pub path: Vec<usize>,
}

/// What becomes of a value on its way. Of two in a row, the greater holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Flow {
    Copied,
    Cast,
    Computed,
}

impl Analysis {
    /// `None` for a whole row, and where the schema does not reach.
    pub fn field(&self, column: &Column) -> Option<&Field> {
        let (first, rest) = column.path.split_first()?;
        rest.iter().try_fold(self.schema(column.node)?.get(*first)?, |field, index| field.ty.fields()?.get(*index))
    }

    /// The columns of a node's inputs and scalars from which one of its own is made. A LOAD's has none.
    pub fn sources(&self, column: &Column) -> Vec<(Column, Flow)> {
        let Column { node, path } = column;
        let inputs: Vec<NodeId> = self.inputs(*node).collect();
        let mut tracer = Tracer { analysis: self, node: *node, locals: &[], found: Vec::new(), steps: 0 };
        let of_each = |path: &[usize], flow| {
            inputs.iter().map(|node| (Column { node: *node, path: path.to_vec() }, flow)).collect()
        };
        match (self.operator(*node), &path[..]) {
            (None | Some(Operator::Load(_)), _) => {}
            (Some(Operator::Stream(_) | Operator::Native { .. } | Operator::Unknown(_)), _) => {
                return of_each(&[], Flow::Computed);
            }
            (Some(Operator::Foreach(foreach)), _) => {
                tracer.locals = &foreach.locals;
                let widths = self.made(self.linked(*node)).map_or(&[][..], |made| &made.widths);
                tracer.items(&foreach.items, widths, path, Flow::Copied, &Row::Input(inputs[0]));
            }
            (Some(Operator::Rank { keys, .. }), [0, ..]) => {
                keys.iter().for_each(|key| tracer.expr(&key.key, &[], Flow::Computed, &Row::Input(inputs[0])));
            }
            (Some(Operator::Rank { .. }), [position, rest @ ..]) => {
                return of_each(&joined(position - 1, rest), Flow::Copied);
            }
            (Some(Operator::Group(keyed)), [0, rest @ ..]) => {
                for (input, keyed) in inputs.iter().zip(keyed) {
                    match &keyed.keys[..] {
                        [only] => tracer.expr(only, rest, Flow::Copied, &Row::Input(*input)),
                        keys => tracer.tuple(keys, rest, Flow::Copied, &Row::Input(*input)),
                    }
                }
            }
            (Some(Operator::Group(_)), [bag, rest @ ..]) => {
                tracer.found.extend(
                    inputs.get(bag - 1).map(|node| (Column { node: *node, path: rest.to_vec() }, Flow::Copied)),
                );
            }
            (Some(Operator::Join { .. } | Operator::Cross), [position, rest @ ..]) => {
                let widths = inputs.iter().map(|input| self.schema(*input).map(|row| row.len()));
                let Some((input, position)) = locate(widths, *position) else { return of_each(&[], Flow::Computed) };
                tracer.found.push((Column { node: inputs[input], path: joined(position, rest) }, Flow::Copied));
            }
            _ => return of_each(path, Flow::Copied),
        }
        tracer.finish()
    }

    /// The columns that an expression of a node reads from the row of `input`, and from the node's scalars.
    pub fn sources_of(&self, node: NodeId, input: NodeId, expr: &Expr, path: &[usize]) -> Vec<(Column, Flow)> {
        let locals = if let Some(Operator::Foreach(foreach)) = self.operator(node) { &foreach.locals[..] } else { &[] };
        let mut tracer = Tracer { analysis: self, node, locals, found: Vec::new(), steps: 0 };
        tracer.expr(expr, path, Flow::Copied, &Row::Input(input));
        tracer.finish()
    }

    /// For each item of a FOREACH, the position of its first column. It is empty without a schema.
    pub fn item_positions(&self, node: NodeId) -> Vec<usize> {
        let widths = self.made(self.linked(node)).map_or(&[][..], |made| &made.widths);
        widths.iter().scan(0, |next, width| Some(std::mem::replace(next, *next + width))).collect()
    }
}

/// The row that an expression's columns belong to.
enum Row<'a> {
    Input(NodeId),
    /// A tuple of a nested operator's bag, which is itself an expression over an outer row.
    Of(&'a Expr, &'a Row<'a>),
}

struct Tracer<'a> {
    analysis: &'a Analysis,
    node: NodeId,
    locals: &'a [Expr],
    found: Vec<(Column, Flow)>,
    steps: usize,
}

impl Tracer<'_> {
    fn finish(mut self) -> Vec<(Column, Flow)> {
        self.found.sort();
        self.found.dedup();
        self.found
    }

    /// Follows the part of an expression's value that `path` leads to.
    fn expr(&mut self, expr: &Expr, path: &[usize], flow: Flow, row: &Row<'_>) {
        // Nested aliases that read each other twice would double the work at each step.
        self.steps += 1;
        if self.steps > crate::limits::EXPRESSION_PARTS {
            return;
        }
        match &expr.kind {
            ExprKind::Column(position) => self.row(row, &joined(*position, path), flow),
            ExprKind::ColumnsFrom(_) => self.row(row, &[], Flow::Computed),
            ExprKind::Local(index) => self.expr(&self.locals[*index], path, flow, outermost(row)),
            ExprKind::Scalar { relation, column } => {
                let node = self.analysis.scalars(self.node).nth(*relation);
                self.found.extend(node.map(|node| (Column { node, path: joined(*column, path) }, flow)));
            }
            ExprKind::Cast(of) if of.ty.same_kind(&expr.ty) => self.expr(of, path, flow.max(Flow::Cast), row),
            ExprKind::Cast(of) if path.is_empty() => self.expr(of, path, flow.max(Flow::Cast), row),
            ExprKind::Project { of, columns } => match (&columns[..], path) {
                ([only], _) if !matches!(of.ty, snout_data::Type::Bag(_)) => {
                    self.expr(of, &joined(*only, path), flow, row)
                }
                (_, [field, rest @ ..]) => {
                    columns.get(*field).into_iter().for_each(|at| self.expr(of, &joined(*at, rest), flow, row))
                }
                (_, []) => columns.iter().for_each(|at| self.expr(of, &[*at], Flow::Computed, row)),
            },
            ExprKind::Conditional { branches, otherwise } => {
                for (condition, then) in branches {
                    self.expr(condition, &[], Flow::Computed, row);
                    self.expr(then, path, Flow::Computed, row);
                }
                self.expr(otherwise, path, Flow::Computed, row);
            }
            ExprKind::Call(call) if matches!(call.function, snout_plan::Class::Bundled(function) if function.name() == "TOTUPLE") =>
            {
                self.tuple(&call.arguments, path, flow, row);
            }
            ExprKind::Nested(nested) => self.nested(nested, path, flow, row),
            _ => expr.operands().into_iter().for_each(|operand| self.expr(operand, &[], Flow::Computed, row)),
        }
    }

    fn row(&mut self, row: &Row<'_>, path: &[usize], flow: Flow) {
        match row {
            Row::Input(node) => self.found.push((Column { node: *node, path: path.to_vec() }, flow)),
            Row::Of(bag, outer) => self.expr(bag, path, flow, outer),
        }
    }

    fn tuple(&mut self, fields: &[Expr], path: &[usize], flow: Flow, row: &Row<'_>) {
        match path.split_first().and_then(|(field, rest)| Some((fields.get(*field)?, rest))) {
            Some((field, rest)) => self.expr(field, rest, flow, row),
            None => fields.iter().for_each(|field| self.expr(field, &[], Flow::Computed, row)),
        }
    }

    fn nested(&mut self, nested: &Nested, path: &[usize], flow: Flow, row: &Row<'_>) {
        match nested {
            Nested::Filter { bag, .. }
            | Nested::Order { bag, .. }
            | Nested::Limit { bag, .. }
            | Nested::Distinct(bag) => {
                self.expr(bag, path, flow, row);
            }
            Nested::Foreach { bag, items } => {
                let widths: Option<Vec<usize>> = items.iter().map(plain_width).collect();
                self.items(items, &widths.unwrap_or_default(), path, flow, &Row::Of(bag, row));
            }
            Nested::Cross(bags) => {
                let widths = bags.iter().map(|bag| bag.ty.fields().map(|fields| fields.len()));
                match path.first().and_then(|position| locate(widths, *position)) {
                    Some((bag, position)) => self.expr(&bags[bag], &joined(position, &path[1..]), flow, row),
                    None => bags.iter().for_each(|bag| self.expr(bag, &[], Flow::Computed, row)),
                }
            }
        }
    }

    fn items(&mut self, items: &[Item], widths: &[usize], path: &[usize], flow: Flow, row: &Row<'_>) {
        let Some((index, offset)) =
            path.first().and_then(|position| locate(widths.iter().copied().map(Some), *position))
        else {
            return items.iter().for_each(|item| self.expr(&item.value, &[], Flow::Computed, row));
        };
        let (Item { value, flatten }, rest) = (&items[index], &path[1..]);
        match value.ty.fields() {
            _ if !flatten => self.expr(value, rest, flow, row),
            Some(fields) if fields.uncounted().is_none() => self.expr(value, &joined(offset, rest), flow, row),
            _ if value.ty.is_complex() || value.ty.hidden().is_some() => self.expr(value, &[], Flow::Computed, row),
            _ => self.expr(value, rest, flow, row),
        }
    }
}

fn outermost<'a>(row: &'a Row<'a>) -> &'a Row<'a> {
    if let Row::Of(_, outer) = row { outermost(outer) } else { row }
}

fn plain_width(item: &Item) -> Option<usize> {
    if item.flatten && item.value.ty.is_complex() {
        item.value.ty.fields().map(|fields: &Schema| fields.len())
    } else {
        Some(1)
    }
}

/// Which of several parts, laid side by side, holds a position, and where in it.
fn locate(widths: impl Iterator<Item = Option<usize>>, mut position: usize) -> Option<(usize, usize)> {
    for (part, width) in widths.enumerate() {
        match position.checked_sub(width?) {
            Some(rest) => position = rest,
            None => return Some((part, position)),
        }
    }
    None
}

fn joined(first: usize, rest: &[usize]) -> Vec<usize> {
    [&[first], rest].concat()
}
