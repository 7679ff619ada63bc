//! Pig computes a null tuple or bag before the job starts, and later takes the type from that value, which has no fields.
//! UNION ONSCHEMA puts such a null in a column that an input lacks. See Pig's class ConstantCalculator.

use snout_analysis::{Analysis, Column, Flow, Mention, mentions};
use snout_data::{Type, Value};
use snout_plan::{Expr, ExprKind, Form, Item, NodeId, Operator};
use snout_syntax::{Diagnostic, ast};

use super::bug::{Bug, Check, EVERY_RELEASE, SINCE_0_17, SINCE_0_18};
use super::search::Search;
use crate::columns::REACH;
use crate::expressions::constant;
use crate::items::{item_of, item_syntax};

pub(super) const ARITHMETIC: Bug = Bug {
    title: "Arithmetic on a field of a tuple or bag that may be a constant null",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: None,
    effect: "Pig forgets the fields' types if one input of a UNION ONSCHEMA lacks the tuple or bag, or if it comes from a \
        conditional whose first branch is null. It fails the job when such a field is the left operand of arithmetic.",
    remedy: "cast the field, as in `(int)t.p + 1`",
    example: "c = FOREACH a GENERATE n;\nu = UNION ONSCHEMA a, c;\nr = FOREACH u GENERATE t.p + 1;",
    twin: "c = FOREACH a GENERATE n;\nu = UNION ONSCHEMA a, c;\nr = FOREACH u GENERATE (int)t.p + 1;",
    check: Check::NodesFrom(makes_constant_null, check),
};

pub(super) const UNPADDED: Bug = Bug {
    title: "A FLATTEN of a tuple or bag that may be a constant null",
    releases: SINCE_0_18,
    ticket: None,
    optimisation: None,
    effect: "If one input of a UNION ONSCHEMA lacks the tuple or bag, or if it comes from a cast of `null`, Pig gives one \
        column for a null, as earlier releases do, so the later columns move left. snout gives a null for each field.",
    remedy: "name the columns, as in `FLATTEN(t) AS (p, q)`",
    example: "c = FOREACH a GENERATE n;\nu = UNION ONSCHEMA a, c;\nr = FOREACH u GENERATE FLATTEN(t), n;",
    twin: "c = FOREACH a GENERATE n;\nu = UNION ONSCHEMA a, c;\nr = FOREACH u GENERATE FLATTEN(t) AS (p, q), n;",
    check: Check::WithItsFamily,
};

pub(super) const BESIDE_AS: Bug = Bug {
    title: "An AS that casts beside a FLATTEN of a conditional that starts with null",
    releases: SINCE_0_17,
    ticket: None,
    optimisation: None,
    effect: "Pig casts the row as if the FLATTEN gave one column. It drops the last columns, or fails the job.",
    remedy: "put the null in the last branch of the conditional",
    example: "r = FOREACH a GENERATE n AS m:long, FLATTEN((k > 1 ? null : t));",
    twin: "r = FOREACH a GENERATE n AS m:long, FLATTEN((k <= 1 ? t : null));",
    check: Check::WithItsFamily,
};

const ORIGIN_LABEL: &str = "Pig forgets the fields here, because of a constant null";

fn makes_constant_null(operator: &Operator) -> bool {
    matches!(operator, Operator::Foreach(foreach) if foreach.items.iter().any(|item| starts_with_null(&item.value)))
}

fn check(search: &mut Search<'_>, node: NodeId, operator: &Operator) {
    if let Operator::Foreach(_) | Operator::Filter(_) = operator {
        check_flattens(search, node);
        check_arithmetic(search, node, operator);
    }
}

fn check_flattens(search: &mut Search<'_>, node: NodeId) {
    let analysis = search.analysis;
    let items = items(analysis, node);
    for (index, item) in items.iter().enumerate() {
        let is_wide = item.flatten && item.width.is_some_and(|width| width > 1);
        if !is_wide || item_syntax(analysis, node, item).is_none_or(|written| written.names.is_some()) {
            continue;
        }
        if item.is_shaped_late {
            if *analysis.form(node) == Form::ForeachBeforeCasts && starts_with_null(&item.value) {
                let message = "Pig takes this for one column when it casts the row, and drops columns or fails the job";
                search.report(&BESIDE_AS, node, Diagnostic::pig_bug(item.value.range, message));
            }
            continue;
        }
        let origin = if starts_with_null(&item.value) {
            Some(node)
        } else {
            copied_column(analysis, node, &item.value).and_then(|column| origin(analysis, column, false))
        };
        if let Some(origin) = origin
            && (index + 1 < items.len() || is_written_out(search, node))
        {
            let message = "Pig gives only one column where this is null";
            let label = (origin != node).then_some((origin, ORIGIN_LABEL));
            search.report_with(&UNPADDED, node, Diagnostic::pig_bug(item.value.range, message), label);
        }
    }
}

/// Whether a row that is too short shows in an output.
fn is_written_out(search: &Search<'_>, node: NodeId) -> bool {
    let is_store = |reader: NodeId| matches!(search.analysis.operator(reader), Some(Operator::Store(_)));
    search
        .jobs
        .needing(node)
        .any(|job| search.jobs.get(job).outputs.contains(&node) || search.jobs.readers(node, job).any(is_store))
}

fn check_arithmetic(search: &mut Search<'_>, node: NodeId, operator: &Operator) {
    let analysis = search.analysis;
    for whole in operator.expressions() {
        let mut pending = vec![whole];
        while let Some(expr) = pending.pop() {
            if let ExprKind::Arithmetic { left, .. } = &expr.kind
                && let Some(origin) =
                    copied_column(analysis, node, left).and_then(|field| origin(analysis, field, true))
                && !search.is_left_out(node, whole)
            {
                let message = "Pig fails the job here, because it has forgotten this value's type";
                let finding = Diagnostic::pig_bug(left.range, message);
                return search.report_with(&ARITHMETIC, node, finding, Some((origin, ORIGIN_LABEL)));
            }
            if !matches!(expr.kind, ExprKind::Nested(_)) {
                pending.extend(expr.operands());
            }
        }
    }
}

/// The part of a node's input that an expression is, with no cast or computation.
fn copied_column(analysis: &Analysis, node: NodeId, expr: &Expr) -> Option<Column> {
    if !matches!(expr.kind, ExprKind::Column(_) | ExprKind::Project { .. }) || is_written_cast(analysis, node, expr) {
        return None;
    }
    only_copy(analysis.sources_of(node, analysis.inputs(node).next()?, expr, &[]))
}

/// The plan has no cast of a value to its own type, but such a cast gives Pig the type again.
fn is_written_cast(analysis: &Analysis, node: NodeId, expr: &Expr) -> bool {
    mentions(&analysis.placed(node).statement.syntax).into_iter().any(|mention| {
        matches!(mention, Mention::Expression(ast::Expr { kind: ast::ExprKind::Cast { .. }, range }) if *range == expr.range)
    })
}

fn only_copy(mut sources: Vec<(Column, Flow)>) -> Option<Column> {
    let (column, Flow::Copied) = sources.pop()? else { return None };
    sources.is_empty().then_some(column)
}

/// The node that forgets the fields of a tuple or bag. `column` is a copy of that, or with `is_field` of one of its fields.
fn origin(analysis: &Analysis, mut column: Column, is_field: bool) -> Option<NodeId> {
    for _ in 0..REACH {
        let (node, position) = (column.node, *column.path.first()?);
        let is_inside = column.path.len() > 1;
        match analysis.operator(node)? {
            Operator::Union => {
                let lacks_it = |input: NodeId| {
                    *analysis.form(input) == Form::UnionArrangement
                        && items(analysis, input).get(position).is_some_and(|item| starts_with_null(&item.value))
                };
                return (is_inside == is_field && analysis.inputs(node).any(lacks_it)).then_some(node);
            }
            Operator::Foreach(foreach) => {
                let item = item_of(analysis, node, foreach, position)?;
                let names = item_syntax(analysis, node, item).and_then(|written| written.names.as_ref());
                if names.is_some_and(|names| names.iter().any(|name| name.ty.is_some())) {
                    return None;
                }
                if starts_with_null(&item.value) {
                    return ((is_inside || item.flatten) == is_field).then_some(node);
                }
                if is_written_cast(analysis, node, &item.value) {
                    return None;
                }
            }
            _ => {}
        }
        column = only_copy(analysis.sources(&column))?;
    }
    None
}

fn items(analysis: &Analysis, node: NodeId) -> &[Item] {
    if let Some(Operator::Foreach(foreach)) = analysis.operator(node) { &foreach.items } else { &[] }
}

/// Whether a tuple or bag is a constant null, or a conditional whose first branch is. Pig takes the type from that branch.
fn starts_with_null(value: &Expr) -> bool {
    if !matches!(value.ty, Type::Tuple(_) | Type::Bag(_)) {
        return false;
    }
    match &value.kind {
        ExprKind::Conditional { branches, .. } => branches.first().is_some_and(|(_, then)| starts_with_null(then)),
        _ => constant(value) == Some(&Value::Null),
    }
}
