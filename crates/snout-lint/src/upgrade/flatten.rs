//! FLATTEN of a map, and of a null.

use snout_analysis::Analysis;
use snout_data::{Behaviour, Field, Type};
use snout_plan::{Class, ExprKind, Item, Nested, NodeId, Operator, knows_all_widths};
use snout_syntax::{Diagnostic, TextRange};

use super::origins::{NullSearch, keeps_rows};
use super::{Upgrade, live_expressions, live_operators, quote, text_at, written_at};
use crate::items::item_syntax;

pub(super) fn check_maps(upgrade: &mut Upgrade<'_>) {
    let Some(sides) = upgrade.sides(Behaviour::FlattenOfMap) else { return };
    let analysis = upgrade.from;
    let (old, new) = (sides.without.release(), sides.with.release());
    for (node, items, _) in generates(analysis) {
        for item in items.iter().filter(|item| item.flatten && matches!(item.value.ty, Type::Map(_))) {
            let (at, map) = (item.value.range, quote(analysis, node, item.value.range));
            let message = format!("FLATTEN leaves {map} a map on Pig {old}, but gives a row for each entry on {new}");
            let mut finding = sides.warning(at, message);
            if let (Some(syntax), Some(value)) = (item_syntax(analysis, node, item), written_at(analysis, node, at))
                && syntax.names.as_ref().is_none_or(|names| names.len() == 1)
            {
                let name = syntax.names.as_ref().map(|names| text_at(analysis, node, names[0].range));
                let text = name.map_or(value.to_owned(), |name| format!("{value} AS {name}"));
                finding = finding.fix("remove FLATTEN to keep the map", syntax.range, text);
            }
            upgrade.report_at(analysis, node, &finding);
            upgrade.explained.insert(analysis.placed(node).span());
        }
    }
}

pub(super) fn check_nulls(upgrade: &mut Upgrade<'_>) {
    let Some(sides) = upgrade.sides(Behaviour::FlattenPadsNull) else { return };
    let analysis = sides.with;
    let (old, new) = (sides.without.release(), sides.with.release());
    let shows_width = nodes_that_show_their_width(analysis);
    for (node, items, is_nested) in generates(analysis) {
        let Some(input) = analysis.inputs(node).next() else { continue };
        if !knows_all_widths(items) {
            continue;
        }
        for (index, item) in items.iter().enumerate() {
            let (true, Some(width @ 2..)) = (item.flatten, item.width) else { continue };
            let is_last = index + 1 == items.len();
            if is_last && !is_nested && !shows_width[node.0 as usize] {
                continue;
            }
            let may_be_null = if is_nested {
                matches!(item.value.kind, ExprKind::Column(_))
            } else {
                NullSearch::new(analysis).may_be_null(node, input, &item.value)
            };
            if !may_be_null {
                continue;
            }
            let value = quote(analysis, node, item.value.range);
            let effect = if is_last { "so the row gets wider" } else { "so the later columns no longer move left" };
            let effect = if old == upgrade.from.release() { format!(", {effect}") } else { String::new() };
            let message =
                format!("where {value} is null, FLATTEN gives 1 column on Pig {old} but {width} on {new}{effect}");
            let mut finding = sides.warning(item.value.range, message);
            if !is_nested {
                finding = with_padding_fix(finding, analysis, node, index, item);
            }
            upgrade.report_at(analysis, node, &finding);
        }
    }
}

/// The items of each GENERATE, and whether that is inside a block.
fn generates(analysis: &Analysis) -> Vec<(NodeId, &[Item], bool)> {
    let mut all = Vec::new();
    for (node, operator) in live_operators(analysis) {
        if let Operator::Foreach(foreach) = operator {
            all.push((node, &foreach.items[..], false));
        }
    }
    for (node, expr) in live_expressions(analysis) {
        if let ExprKind::Nested(nested) = &expr.kind
            && let Nested::Foreach { items, .. } = &**nested
        {
            all.push((node, &items[..], true));
        }
    }
    all
}

/// For each node, whether a short row of it shows in an output. A FOREACH reads a missing column as null.
pub(super) fn nodes_that_show_their_width(analysis: &Analysis) -> Vec<bool> {
    let mut shows = vec![false; analysis.nodes().len()];
    let mut has_output = false;
    for node in analysis.steps.iter().filter_map(|step| step.output()) {
        (shows[node.0 as usize], has_output) = (true, true);
    }
    let mut is_read = vec![false; shows.len()];
    for node in analysis.nodes().rev() {
        shows[node.0 as usize] |= !has_output && !is_read[node.0 as usize];
        let passes_on = match analysis.operator(node) {
            Some(Operator::Join { .. } | Operator::Cross | Operator::Stream(_) | Operator::Store(_)) => true,
            Some(Operator::Union | Operator::Group(_) | Operator::Rank { .. }) => shows[node.0 as usize],
            Some(operator) => keeps_rows(operator) && shows[node.0 as usize],
            None => false,
        };
        for input in analysis.inputs(node) {
            shows[input.0 as usize] |= passes_on;
            is_read[input.0 as usize] = true;
        }
    }
    shows
}

/// Adds a rewrite that gives every column for a null on all releases, where the value can be written several times.
/// See the conformance cases releases/rewrite-of-flatten-null-tuple and releases/rewrite-of-flatten-null-bag.
fn with_padding_fix(
    finding: Diagnostic<TextRange>,
    analysis: &Analysis,
    node: NodeId,
    index: usize,
    item: &Item,
) -> Diagnostic<TextRange> {
    match padded(analysis, node, index, item) {
        Some((at, text)) => finding.fix("give every column on both releases", at, text),
        None => finding.note("a FILTER that drops the nulls first gives the same rows on both"),
    }
}

fn padded(analysis: &Analysis, node: NodeId, index: usize, item: &Item) -> Option<(TextRange, String)> {
    let is_repeatable = match &item.value.kind {
        ExprKind::Column(_) | ExprKind::Local(_) => true,
        ExprKind::Call(call) => matches!(call.function, Class::Bundled(function) if function.is_deterministic()),
        _ => false,
    };
    let syntax = item_syntax(analysis, node, item).filter(|_| is_repeatable)?;
    let value = written_at(analysis, node, item.value.range)?;
    let start = *analysis.item_positions(node).get(index)?;
    let fields = analysis.schema(node)?.get(start..start + item.width?)?;
    let mut names = Vec::new();
    for (position, field) in fields.iter().enumerate() {
        names.push(match &syntax.names {
            Some(written) => written_at(analysis, node, written.get(position)?.range)?,
            None if matches!(item.value.kind, ExprKind::Call(_)) => return None,
            None => field.name()?.as_str(),
        });
    }
    let text = match &item.value.ty {
        // Pig would drop the prefix from `t.$0 AS t::x`, so this serves only for names that are written.
        Type::Tuple(_) if syntax.names.is_some() => {
            let columns = names.iter().enumerate().map(|(position, name)| format!("{value}.${position} AS {name}"));
            columns.collect::<Vec<_>>().join(", ")
        }
        Type::Tuple(_) | Type::Bag(_) => {
            let nulls: Vec<String> = item.value.ty.fields()?.iter().map(typed_null).collect::<Option<_>>()?;
            let row = format!("({})", nulls.join(", "));
            let padding = if matches!(item.value.ty, Type::Bag(_)) { format!("{{{row}}}") } else { row };
            format!("FLATTEN(({value} IS NOT NULL ? {value} : {padding})) AS ({})", names.join(", "))
        }
        _ => return None,
    };
    Some((syntax.range, text))
}

fn typed_null(field: &Field) -> Option<String> {
    match &field.ty {
        Type::Bytearray => Some("null".to_owned()),
        ty if Type::SIMPLE.contains(ty) => Some(format!("({ty})null")),
        _ => None,
    }
}
