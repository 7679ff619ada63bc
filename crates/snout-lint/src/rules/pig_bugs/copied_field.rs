use rustc_hash::FxHashSet;
use snout_data::Type;
use snout_plan::{Expr, ExprForm, ExprKind, Nested, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::block::{BagSource, Block, NestedAlias};
use super::bug::{Bug, Check, EVERY_RELEASE, SINCE_0_17};
use super::field_tracks::InnerIds;
use super::rewrites::{is_named_by_as, offer_conditional};
use super::search::Search;
use super::usage::bags_of;
use crate::columns::REACH;
use crate::expressions::{contains, uncast};

pub(super) const IN_NESTED_FOREACH: Bug = Bug {
    title: "One field twice in a nested FOREACH",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: None,
    effect: "Pig fails with ERROR 2270. A cast of the field counts as the field.",
    remedy: "compute one of the two, as in `x + 0` or `(true ? x : null)`",
    example: "r = FOREACH a { f = FOREACH b GENERATE x AS v, x AS w; GENERATE f; };",
    twin: "r = FOREACH a { f = FOREACH b GENERATE x AS v, (true ? x : null) AS w; GENERATE f; };",
    check: Check::Node(check_nested_foreach),
};

pub(super) const IN_BAG: Bug = Bug {
    title: "Two copies of a column in a bag",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: None,
    effect: "Where a nested operator takes the first copy from the bag, Pig gives it the name of the last. A second \
        projection then fails with ERROR 1025.",
    remedy: "use the last copy, or name the field by its position",
    example: "f = FOREACH a GENERATE n, k, n AS m;\ng = GROUP f BY k;\n\
        r = FOREACH g { p = ORDER f.(n, k) BY n; d = DISTINCT p.(n, k); GENERATE d; };",
    twin: "f = FOREACH a GENERATE n, k, n AS m;\ng = GROUP f BY k;\n\
        r = FOREACH g { p = ORDER f.(m, k) BY m; d = DISTINCT p.(m, k); GENERATE d; };",
    check: Check::Node(check_projections),
};

pub(super) const IN_FLATTENED_MAP: Bug = Bug {
    title: "A map both looked up and flattened",
    releases: SINCE_0_17,
    ticket: None,
    optimisation: None,
    effect: "If the map's values have a declared type, Pig takes the two columns for one, and fails with ERROR 2270.",
    remedy: "compute the value that is looked up, as in `(true ? m#'key' : null)`",
    example: "c = LOAD 'a' AS (m:map[int]);\nr = FOREACH c GENERATE m#'p' AS p, FLATTEN(m);",
    twin: "c = LOAD 'a' AS (m:map[int]);\nr = FOREACH c GENERATE (true ? m#'p' : null) AS p, FLATTEN(m);",
    check: Check::Node(check_flattened_maps),
};

fn check_flattened_maps<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Operator::Foreach(foreach) = operator else { return };
    for map in foreach.items.iter().filter(|item| item.flatten && matches!(item.value.ty, Type::Map(_))) {
        let Some(mut values) = field_path(&map.value) else { continue };
        values.push(PathPart::MapValue);
        let Some(lookup) = foreach.items.iter().find(|item| field_path(&item.value).as_ref() == Some(&values)) else {
            continue;
        };
        let message = "Pig fails with ERROR 2270, because this GENERATE also flattens the map";
        let mut finding = Diagnostic::pig_bug(lookup.value.range, message);
        if is_named_by_as(search, node, lookup.value.range) {
            finding = offer_conditional(search, node, &lookup.value, finding);
        }
        return search.report(&IN_FLATTENED_MAP, node, finding);
    }
}

fn check_nested_foreach<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Some(block) = search.block(node, operator) else { return };
    for (_, _, nested) in block.operators() {
        let Nested::Foreach { bag, items } = nested else { continue };
        if bag.ty.fields().is_none() {
            continue;
        }
        let mut seen = FxHashSet::default();
        for item in items {
            if field_path(&item.value).is_some_and(|path| !seen.insert(path)) {
                let message = "Pig fails with ERROR 2270, because this nested FOREACH gives the same field twice";
                let mut finding = Diagnostic::pig_bug(item.value.range, message);
                if is_named_by_as(search, node, item.value.range) {
                    finding = offer_conditional(search, node, &item.value, finding);
                }
                search.report(&IN_NESTED_FOREACH, node, finding);
                break;
            }
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum PathPart {
    Field(usize),
    MapValue,
}

/// The field or map value that an item copies or casts.
fn field_path(expr: &Expr) -> Option<Vec<PathPart>> {
    let (mut path, last) = match &uncast(expr).kind {
        ExprKind::Column(column) => (Vec::new(), PathPart::Field(*column)),
        ExprKind::Project { of, columns } if matches!(of.ty, Type::Tuple(Some(_))) && columns.len() == 1 => {
            (field_path(of)?, PathPart::Field(columns[0]))
        }
        // Pig numbers the values of a map with a declared type as one field, whatever the key.
        ExprKind::Lookup { of, .. } if matches!(&of.ty, Type::Map(Some(value)) if !value.ty.is_untyped()) => {
            (field_path(of)?, PathPart::MapValue)
        }
        _ => return None,
    };
    path.push(last);
    Some(path)
}

fn check_projections<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Some(block) = search.block(node, operator) else { return };
    for (index, alias) in block.aliases.iter().enumerate() {
        let Some((projection, fields)) = projection_of(alias) else { continue };
        let Some(column) = unchanged_column(&block, alias).filter(|_| !alias.readers.is_empty()) else { continue };
        let columns = search.tracks().input_columns(search, node);
        let Some(bag) = columns.get(column).filter(|bag| bag.inner_ids == InnerIds::Distinct) else { continue };
        for (position, &field) in fields.iter().enumerate() {
            let Some([own, later @ ..]) = bag.inner.get(field..) else { continue };
            if later.iter().any(|other| other.id == own.id) && is_named_again(&block, index, position) {
                let message =
                    "Pig fails with ERROR 1025, because it confuses a field here with its copy in the same bag";
                return search.report(&IN_BAG, node, Diagnostic::pig_bug(projection.range, message));
            }
        }
    }
}

/// The projection that an alias is, or that its operator reads.
fn projection_of<'a>(alias: &NestedAlias<'a>) -> Option<(&'a Expr, &'a [usize])> {
    let bag = alias.nested().map_or(alias.value, |nested| &bags_of(nested)[0]);
    let ExprKind::Project { columns, .. } = &bag.kind else { return None };
    (alias.inputs.len() == 1).then_some((bag, columns))
}

/// The column whose whole tuples reach an alias.
fn unchanged_column(block: &Block<'_>, alias: &NestedAlias<'_>) -> Option<usize> {
    for input in block.chain(alias.inputs[0]).take(REACH) {
        if let BagSource::Column(column) = input.source {
            return Some(column);
        }
        if block.read_by(input)?.rebuilds_tuples() {
            return None;
        }
    }
    None
}

/// Pig renames the field only when a later projection makes it work out the schema again.
fn is_named_again(block: &Block<'_>, projecting: usize, field: usize) -> bool {
    let names_field = |part: &Expr| part.kind == ExprKind::Column(field) && part.form == ExprForm::Plain;
    let is_named_in = |alias: &NestedAlias<'_>| {
        alias.nested().is_some() && alias.value.operands().iter().skip(1).any(|operand| contains(operand, names_field))
    };
    let mut pending = vec![(projecting, is_named_in(&block.aliases[projecting]))];
    while let Some((index, is_named)) = pending.pop() {
        for reader in block.live_readers(index) {
            let alias = &block.aliases[reader];
            let is_named_here = match projection_of(alias) {
                Some((projection, fields)) => {
                    let by_position = matches!(
                        projection.form,
                        ExprForm::Position | ExprForm::NestedProjection { by_position: true }
                    );
                    !by_position && fields.contains(&field)
                }
                None => is_named_in(alias),
            };
            if alias.rebuilds_tuples() && (is_named || is_named_here) {
                return true;
            }
            if !alias.rebuilds_tuples() && alias.inputs.len() == 1 {
                pending.push((reader, is_named || is_named_here));
            }
        }
    }
    false
}
