//! Follows what values really are from each LOAD through the plan.

use rustc_hash::FxHashMap;
use snout_data::{Behaviour, Type, Value};
use snout_plan::{Class, Expr, ExprKind, Item, Load, Nested, Node, Operator, Plan};

use super::{Actual, calls};

/// What each expression of a plan gives. Expressions are known by their addresses.
#[derive(Default)]
pub(crate) struct Contents {
    expressions: FxHashMap<*const Expr, Actual>,
    /// The row of each node.
    rows: Vec<Actual>,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
struct Place<'a> {
    plan: &'a Plan,
    node: &'a Node,
    row: &'a Actual,
}

impl Contents {
    pub(crate) fn new(plan: &Plan) -> Contents {
        let mut contents = Contents::default();
        for node in &plan.nodes {
            let row = contents.row(plan, node);
            contents.rows.push(row.cast(&Type::Tuple(node.schema.clone())));
        }
        contents
    }

    pub(crate) fn of(&self, expr: &Expr) -> Actual {
        match self.expressions.get(&std::ptr::from_ref(expr)) {
            Some(known) => known.clone(),
            None => Actual::loaded(&expr.ty),
        }
    }

    /// The rows that a node reads.
    pub(crate) fn inputs(&self, node: &Node) -> Vec<Actual> {
        node.inputs.iter().map(|input| self.rows[input.0 as usize].clone()).collect()
    }

    fn row(&mut self, plan: &Plan, node: &Node) -> Actual {
        let inputs = self.inputs(node);
        let first = inputs.first().cloned().unwrap_or(Actual::Unknown);
        let place = Place { plan, node, row: &first };
        let mut keys = Vec::new();
        if let Operator::Group(keyed) | Operator::Join { inputs: keyed, .. } = &*node.operator {
            for (input, row) in keyed.iter().zip(&inputs) {
                let parts = self.list(Place { row, ..place }, &input.keys);
                keys.push(if matches!(&parts, Actual::Tuple(only) if only.len() == 1) {
                    parts.field(0)
                } else {
                    parts
                });
            }
        } else {
            for expr in node.operator.expressions() {
                self.record(place, expr);
            }
        }
        match &*node.operator {
            Operator::Load(load) | Operator::Native { load, .. } => loaded_row(load),
            Operator::Stream(_) => Actual::loaded(&Type::Tuple(None)),
            Operator::Rows(rows) => Actual::any_of(rows.iter().map(|row| Actual::of_value(&Value::Tuple(row.clone())))),
            Operator::Foreach(foreach) => self.generated(plan, &foreach.items),
            Operator::Group(_) => Actual::Tuple(
                [Actual::any_of(keys)].into_iter().chain(inputs.into_iter().map(Actual::in_bag)).collect(),
            ),
            Operator::Join { .. } | Operator::Cross => Actual::beside(inputs),
            Operator::Union => Actual::any_of(inputs),
            Operator::Rank { .. } => Actual::beside(vec![Actual::Tuple(vec![Actual::simple(Type::Long)]), first]),
            _ => first,
        }
    }

    /// The row that some items give, once their values are recorded.
    fn generated(&self, plan: &Plan, items: &[Item]) -> Actual {
        let mut parts = Vec::new();
        for item in items {
            let value = self.of(&item.value);
            let part = match &value {
                _ if matches!(item.value.kind, ExprKind::ColumnsFrom(_)) => value,
                _ if !item.flatten => Actual::Tuple(vec![value]),
                Actual::Bag(row) => (**row).clone(),
                Actual::Map(inner) if plan.release.has(Behaviour::FlattenOfMap) => {
                    Actual::Tuple(vec![Actual::simple(Type::Chararray), (**inner).clone()])
                }
                _ if value.is_tuple() => value,
                _ => Actual::Tuple(vec![value]),
            };
            parts.push(match item.width {
                Some(width) => Actual::Tuple((0..width).map(|index| part.field(index)).collect()),
                None => part,
            });
        }
        Actual::beside(parts)
    }

    /// A tuple of a list's values.
    fn list(&mut self, place: Place<'_>, list: &[Expr]) -> Actual {
        let mut parts = Vec::new();
        for expr in list {
            let value = self.record(place, expr);
            parts.push(if matches!(expr.kind, ExprKind::ColumnsFrom(_)) { value } else { Actual::Tuple(vec![value]) });
        }
        Actual::beside(parts)
    }

    fn record(&mut self, place: Place<'_>, expr: &Expr) -> Actual {
        let actual = self.value(place, expr);
        self.expressions.insert(expr, actual.clone());
        actual
    }

    fn value(&mut self, place: Place<'_>, expr: &Expr) -> Actual {
        match &expr.kind {
            ExprKind::Constant(value) => Actual::of_value(value),
            ExprKind::Column(index) => place.row.field(*index),
            ExprKind::ColumnsFrom(first) => match place.row {
                Actual::Tuple(fields) => Actual::Tuple(fields.iter().skip(*first).cloned().collect()),
                row => row.clone(),
            },
            ExprKind::Local(index) => match &*place.node.operator {
                Operator::Foreach(foreach) => self.of(&foreach.locals[*index]),
                _ => Actual::Unknown,
            },
            ExprKind::Scalar { relation, column } => self.rows[place.node.scalars[*relation].0 as usize].field(*column),
            ExprKind::Project { of, columns } => {
                let picked = |row: Actual| Actual::Tuple(columns.iter().map(|index| row.field(*index)).collect());
                match (self.record(place, of), &of.ty, &columns[..]) {
                    (bag, Type::Bag(_), _) => picked(bag.inner()).in_bag(),
                    (tuple, _, [only]) => tuple.field(*only),
                    (tuple, ..) => picked(tuple),
                }
            }
            ExprKind::Lookup { of, .. } => self.record(place, of).inner(),
            ExprKind::Cast(of) => self.record(place, of).cast(&expr.ty),
            ExprKind::Conditional { branches, otherwise } => {
                let mut any = self.record(place, otherwise);
                for (condition, value) in branches {
                    self.record(place, condition);
                    any = any.or(self.record(place, value));
                }
                any
            }
            ExprKind::Call(call) => {
                let arguments = self.list(place, &call.arguments);
                match call.function {
                    Class::Bundled(function) => calls::result(function, call, &arguments, &expr.ty),
                    Class::User(_) => Actual::of_type(&expr.ty, &Actual::Unknown),
                }
            }
            ExprKind::Nested(nested) => self.nested(place, expr, nested),
            _ => {
                for operand in expr.operands() {
                    self.record(place, operand);
                }
                Actual::loaded(&expr.ty)
            }
        }
    }

    fn nested(&mut self, place: Place<'_>, expr: &Expr, nested: &Nested) -> Actual {
        if let Nested::Cross(bags) = nested {
            return Actual::beside(bags.iter().map(|bag| self.record(place, bag).inner()).collect()).in_bag();
        }
        let operands = expr.operands();
        let row = self.record(place, operands[0]).inner();
        let inside = if matches!(nested, Nested::Limit { .. }) { place } else { Place { row: &row, ..place } };
        for operand in &operands[1..] {
            self.record(inside, operand);
        }
        match nested {
            Nested::Foreach { items, .. } => self.generated(place.plan, items).in_bag(),
            _ => row.in_bag(),
        }
    }
}

fn loaded_row(load: &Load) -> Actual {
    let untyped = match load.loader.class {
        Class::Bundled(storage) if storage.class.ends_with(".JsonLoader") => Actual::simple(Type::Chararray),
        // The values of its maps have Avro's types.
        Class::Bundled(storage) if storage.class.ends_with(".avro.AvroStorage") => Actual::Unknown,
        Class::Bundled(_) => Actual::simple(Type::Bytearray),
        Class::User(_) => Actual::Unknown,
    };
    Actual::of_type(&Type::Tuple(load.own_schema.clone()), &untyped)
}
