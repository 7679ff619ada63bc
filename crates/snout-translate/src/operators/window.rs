//! A FOREACH that flattens its group's bag again, as a window over the rows that were grouped.
//!
//! That covers the best rows of each group, and rows beside their group's total. No bag is built.

use snout_data::{Field, Type, Value};
use snout_plan::{Expr, ExprKind, Foreach, Nested, NodeId, SortKey};

use super::aggregates::{Needs, Search};
use super::foreach::{self, gives_one_row, plain_part};
use super::group::{KeyPart, key_of};
use super::may_vary;
use super::order::sort_keys;
use crate::context::Context;
use crate::finding::Result;
use crate::generate::{self, Part};
use crate::nested::{facts_of, warn_of_limit};
use crate::python::{BinaryOperator, Py, Statement, col, f, lit};
use crate::relation::{Aggregates, Relation, Row, fields_of};
use crate::scope::Scope;
use crate::variables::{Kind, name_of};
use crate::{expression, types};

/// What a nested block does to the bag before it is flattened.
enum Step<'p> {
    Filter(&'p Expr),
    Project(&'p [usize]),
    /// A LIMIT, and any ORDER before it. `limit` is the whole nested LIMIT.
    Best {
        keys: &'p [SortKey],
        limit: &'p Expr,
        sorted: &'p Expr,
        count: &'p Expr,
    },
}

/// `None` if the FOREACH needs the bag itself.
pub(super) fn translate<'p>(
    cx: &mut Context<'p>,
    id: NodeId,
    block: &'p Foreach,
    key: &[KeyPart],
    input: &Relation,
) -> Result<Option<Relation>> {
    let group = cx.plan[id].inputs[0];
    let mut flattened = block.items.iter().filter(|item| !gives_one_row(item));
    let (Some(bag), None) = (flattened.next(), flattened.next()) else { return Ok(None) };
    let Some(steps) = steps(block, &bag.value) else { return Ok(None) };
    let others = || block.items.iter().filter(|item| gives_one_row(item));
    let repeated = others().map(|item| &item.value).chain(&block.locals).chain(cx.plan[group].operator.expressions());
    if repeated.into_iter().any(may_vary) || key.iter().any(|part| part.grouped_by != part.value) {
        return Ok(None);
    }
    let partitions = Py::name("Window").method("partitionBy", key.iter().map(|part| part.value.clone().or_name()));
    let window = cx.variable(&name_of(&cx.plan[group]), Kind::Window);
    cx.emit(Statement::assign(&window, partitions.clone()));
    let mut search = Search::new(group, id, std::slice::from_ref(input), true).over(Py::name(window));
    let mut needs = Needs::default();
    for item in others() {
        search.read(cx, &item.value, &mut needs);
    }
    if !needs.whole_bags.is_empty() {
        return Ok(None);
    }

    let (mut frame, mut aggregates) = (input.frame.clone(), Aggregates::default());
    let drops_rows = steps.iter().any(|step| !matches!(step, Step::Project(_)));
    for (index, computed) in needs.computed.into_iter().enumerate() {
        let mut value = computed.code;
        if drops_rows {
            let name = format!("_total{}", index + 1);
            frame = frame.method("withColumn", [Py::str(&name), std::mem::replace(&mut value, col(&name))]);
        }
        aggregates.insert(computed.call, value);
    }
    let group_key = key_of(cx, group, key, key.iter().map(|part| part.value.clone()).collect())?;
    let scope = Scope::new(id, &Relation { aggregates, ..Relation::new(frame.clone(), Row::Columns(vec![group_key])) });

    let mut rows = Relation::new(frame, input.row.clone());
    for step in &steps {
        let source = (rows.row == input.row).then_some(cx.plan[group].inputs[0]);
        rows = apply(cx, &scope, step, &rows, &partitions, source)?;
    }
    let width_shows = foreach::width_shows(cx, id);
    generate::warn_of_widths(cx, &scope, &block.items, width_shows);
    let mut parts = Vec::new();
    for item in &block.items {
        parts.push(if gives_one_row(item) {
            plain_part(cx, &scope, item)?
        } else {
            let fields = types::fields(&item.value.ty).map(<[Field]>::to_vec);
            Part { row: rows.row.clone(), fields, width: item.width }
        });
    }
    let row = generate::joined(cx, parts, fields_of(&cx.plan[id]))?;
    Ok(Some(foreach::finish(cx, id, rows.frame, row)))
}

/// `source` is the relation whose columns the rows still have.
fn apply(
    cx: &mut Context<'_>,
    scope: &Scope,
    step: &Step<'_>,
    rows: &Relation,
    partitions: &Py,
    source: Option<NodeId>,
) -> Result<Relation> {
    let inside = scope.over(rows.row.clone());
    Ok(match *step {
        Step::Filter(condition) => rows.then("where", [expression::translate(cx, &inside, condition)?]),
        Step::Project(columns) => {
            let row = Row::Columns(columns.iter().map(|column| rows.row.column(*column)).collect());
            Relation::new(rows.frame.clone(), row)
        }
        Step::Best { keys, limit, sorted, count } => {
            warn_of_limit(cx, Some(limit.range), &facts_of(cx, scope, sorted), count);
            let mut order = sort_keys(cx, &inside, keys, source)?;
            if order.is_empty() {
                // Spark numbers the rows only of a window that has an order.
                order.push(lit(Py::int(0)));
            }
            let order = partitions.clone().method("orderBy", order);
            let alias = match sorted.kind {
                ExprKind::Local(index) => cx.plan[scope.node].written.nested_aliases.get(index),
                _ => None,
            };
            let window = cx.variable(alias.map_or("in_order", |alias| alias), Kind::Window);
            cx.emit(Statement::assign(&window, order));
            let count = expression::translate(cx, scope, count)?.or_value_of_any_type().unwrap_or_else(|column| column);
            let position = f("row_number", []).method("over", [Py::name(window)]);
            rows.then("withColumn", [Py::str("_position"), position])
                .then("where", [col("_position").binary(BinaryOperator::LessOrEqual, count)])
        }
    })
}

/// The steps from the group's bag to the one that is flattened, if a window can take them all.
fn steps<'p>(block: &'p Foreach, mut bag: &'p Expr) -> Option<Vec<Step<'p>>> {
    let reads_aliases = |expr: &Expr| expr.find(&|part| matches!(part.kind, ExprKind::Local(_))).is_some();
    let mut steps = Vec::new();
    loop {
        bag = match &defined(block, bag).kind {
            ExprKind::Column(1) => break,
            ExprKind::Project { of, columns } if matches!(of.ty, Type::Bag(_)) => {
                steps.push(Step::Project(columns));
                of
            }
            ExprKind::Nested(nested) => match &**nested {
                Nested::Filter { bag, condition } if !reads_aliases(condition) => {
                    steps.push(Step::Filter(condition));
                    bag
                }
                Nested::Limit { bag: sorted, count } => {
                    let (unsorted, keys) = match &defined(block, sorted).kind {
                        ExprKind::Nested(order) if let Nested::Order { bag, keys } = &**order => (bag, &keys[..]),
                        _ => (sorted, &[][..]),
                    };
                    let is_constant = matches!(expression::constant_value(count), Some(Value::Long(_)));
                    if !is_constant || keys.iter().any(|key| reads_aliases(&key.key)) {
                        return None;
                    }
                    steps.push(Step::Best { keys, limit: defined(block, bag), sorted, count });
                    unsorted
                }
                _ => return None,
            },
            _ => return None,
        };
    }
    steps.reverse();
    // A window forgets its order, which a second LIMIT would need.
    let mut later_limits = steps.iter().filter(|step| matches!(step, Step::Best { .. })).skip(1);
    if later_limits.any(|step| matches!(step, Step::Best { keys: [], .. })) {
        return None;
    }
    Some(steps)
}

/// The expression that a nested alias stands for.
pub(super) fn defined<'p>(block: &'p Foreach, mut expr: &'p Expr) -> &'p Expr {
    while let ExprKind::Local(index) = expr.kind {
        expr = &block.locals[index];
    }
    expr
}
