//! Pig streams the last input of a COGROUP that is only flattened, with code that does not know of secondary keys.
//! See its classes LastInputStreamingOptimizer and JoinPackager.

use snout_plan::{Expr, ExprKind, KeyedInput, Nested, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, EVERY_RELEASE, Optimisation};
use super::search::Search;
use super::secondary_key::{group_before, is_cogroup, sorted_by_shuffle};

pub(super) const BUG: Bug = Bug {
    title: "A nested ORDER and a FLATTEN of a COGROUP's last bag",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: Some(Optimisation::SECONDARY_KEY),
    effect: "If the GENERATE only copies and flattens columns, Pig returns a pair of the group's key and the sort key, \
        such as `(1,3)`, wherever the key should be. If the ORDER is of an earlier bag, its tuples end up in the last.",
    remedy: "put the flattened input first in the COGROUP",
    example: "c = LOAD 'a' AS (k:int, n:int);\nf = FILTER a BY k > 0;\ng = COGROUP f BY k, c BY k;\n\
        r = FOREACH g { o = ORDER c BY n; GENERATE group, f.n, FLATTEN(o); };",
    twin: "c = LOAD 'a' AS (k:int, n:int);\nf = FILTER a BY k > 0;\ng = COGROUP c BY k, f BY k;\n\
        r = FOREACH g { o = ORDER c BY n; GENERATE group, f.n, FLATTEN(o); };",
    check: Check::NodesFrom(is_cogroup, check),
};

/// An item that Pig computes with nothing but projections, once the shuffle does the ORDER.
struct Copied<'a> {
    column: usize,
    /// The fields that it takes of the column, unless it takes all.
    fields: Option<&'a [usize]>,
    is_sorted: bool,
    is_flattened: bool,
}

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let (Operator::Foreach(foreach), Some(block)) = (operator, search.block(node, operator)) else { return };
    let Some((cogroup, inputs @ [_, _, ..])) = group_before(search, node) else { return };
    let Some(order) = sorted_by_shuffle(search, node, &block, inputs) else { return };
    if search.input(node).is_none_or(|(input, _)| input != cogroup) {
        return;
    }
    let mut items = Vec::new();
    for item in &foreach.items {
        if search.is_left_out(node, &item.value) {
            continue;
        }
        let Some(copied) = copied(&item.value, &foreach.locals, order.value) else { return };
        items.push(Copied { is_flattened: item.flatten, ..copied });
    }
    let mut of_last_bag = items.iter().filter(|item| item.column == inputs.len());
    let (Some(last @ Copied { is_flattened: true, .. }), None) = (of_last_bag.next(), of_last_bag.next()) else {
        return;
    };
    let mixes_bags = !last.is_sorted && items.iter().any(|item| item.is_sorted);
    if mixes_bags || last.is_sorted && items.iter().any(|item| shows_key(item, inputs)) {
        let message = "this makes Pig return wrong keys or bags, because the COGROUP's last bag is only flattened";
        let finding = Diagnostic::pig_bug(order.statement.range, message);
        search.report_with(&BUG, node, finding, Some((cogroup, "Pig streams the last input of this")));
    }
}

fn copied<'a>(mut value: &'a Expr, locals: &'a [Expr], order: &Expr) -> Option<Copied<'a>> {
    let (mut fields, mut is_sorted) = (None, false);
    loop {
        value = match &value.kind {
            ExprKind::Column(column) => {
                return Some(Copied { column: *column, fields, is_sorted, is_flattened: false });
            }
            ExprKind::Local(local) => locals.get(*local)?,
            ExprKind::Project { of, columns } => {
                fields = Some(&columns[..]);
                of
            }
            ExprKind::Nested(nested) if std::ptr::eq(value, order) => {
                let Nested::Order { bag, .. } = &**nested else { return None };
                is_sorted = true;
                bag
            }
            _ => return None,
        };
    }
}

/// Pig takes a key that is a plain column out of each tuple, and puts the wrong one back.
fn shows_key(item: &Copied<'_>, inputs: &[KeyedInput]) -> bool {
    let Some(input) = item.column.checked_sub(1).and_then(|bag| inputs.get(bag)) else { return true };
    input.keys.iter().any(|key| match key.kind {
        ExprKind::Column(column) => item.fields.is_none_or(|fields| fields.contains(&column)),
        _ => false,
    })
}
