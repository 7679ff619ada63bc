use snout_functions::Role;
use snout_plan::{Expr, ExprKind, Nested, NodeId, Operator};
use snout_syntax::{Diagnostic, Span, TextRange, ast};

use super::block::{BagSource, Block, NestedAlias};
use super::bug::{Bug, Check, FIXED_IN_0_18};
use super::field_tracks::InnerIds;
use super::search::Search;
use super::usage::{bags_of, columns_read};
use crate::expressions::{called, contains};

pub(super) const BUG: Bug = Bug {
    title: "A nested operator after UNION",
    releases: FIXED_IN_0_18,
    ticket: Some(5312),
    optimisation: None,
    effect: "A UNION, with or without ONSCHEMA, loses track of the fields inside its bags. A nested operator on such a \
        bag fails with ERROR 2271 or 2270. A nested FOREACH or a projection such as `DISTINCT b.y` reads the bag's \
        first field, with the type of the last, in place of the one that it names.",
    remedy: "put a FOREACH that copies the columns directly after the UNION, as in `u = FOREACH u GENERATE *;`",
    example: "c = FILTER a BY n > 0;\nu = UNION a, c;\nr = FOREACH u { o = ORDER b BY x; GENERATE o; };",
    twin: "c = FILTER a BY n > 0;\nu = UNION a, c;\nu = FOREACH u GENERATE *;\n\
        r = FOREACH u { o = ORDER b BY x; GENERATE o; };",
    check: Check::Script(check),
};

/// Pig can fail while it parses, so a relation that no output needs counts too.
fn check(search: &mut Search<'_>) {
    let analysis = search.analysis;
    let from_first_union =
        analysis.nodes().skip_while(|node| !matches!(analysis.operator(*node), Some(Operator::Union)));
    for node in from_first_union {
        if let Some(operator) = analysis.operator(node)
            && !analysis.placed(node).is_speculative
        {
            check_block(search, node, operator);
        }
    }
}

fn check_block<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Some(block) = search.block(node, operator) else { return };
    let columns = search.tracks().input_columns(search, node);
    let is_run = search.jobs.is_needed(node);
    for (position, alias) in block.aliases.iter().enumerate() {
        for (index, input) in alias.inputs.iter().enumerate() {
            let BagSource::Column(column) = input.source else { continue };
            let Some(bag) = columns.get(column).filter(|bag| !bag.inner.is_empty()) else { continue };
            let fails_when_parsed = match bag.inner_ids {
                InnerIds::Distinct => continue,
                InnerIds::Missing => true,
                InnerIds::Equal { were_missing_when_parsed } => were_missing_when_parsed,
            };
            let is_rebuilt = input.is_projected || matches!(alias.statement.value, ast::Nested::Foreach { .. });
            let misreading = misreading(alias, index);
            let is_misread = misreading.has_wrong_value && !search.is_left_out(node, alias.value)
                || misreading.has_wrong_type && !is_only_stored(search, node, &block, position);
            let effect = if is_rebuilt && is_run && is_misread {
                "confuses the fields of this bag, and fails or reads the wrong one"
            } else if !is_rebuilt && (fails_when_parsed || is_run && alias.is_live && bag.inner.len() > 1) {
                "fails on a nested operator over this bag"
            } else {
                continue;
            };
            let message = format!("Pig {effect}, because the bag comes from a UNION");
            let mut finding = search.located(node, Diagnostic::pig_bug(alias.statement.range, message), None);
            if let Some((at, copy)) = copy_after_union(search, node) {
                finding = finding.fix("copy the columns after the UNION", at, copy);
            }
            return search.report_at_span(&BUG, finding);
        }
    }
}

/// The end of the UNION that a node reads, directly or through operators with one input, and the FOREACH to put there.
fn copy_after_union(search: &Search<'_>, mut node: NodeId) -> Option<(Span, String)> {
    let analysis = search.analysis;
    while !matches!(analysis.operator(node)?, Operator::Union) {
        let mut inputs = analysis.inputs(node);
        let (Some(input), None) = (inputs.next(), inputs.next()) else { return None };
        node = input;
    }
    let (placed, alias) = (analysis.placed(node), analysis.alias(node)?);
    let ast::Statement::Operator { operator, .. } = &placed.statement.syntax else { return None };
    let is_whole_statement = operator.keyword == analysis.written(node).keyword && placed.text().ends_with(';');
    if placed.call.is_some() || !is_whole_statement {
        return None;
    }
    let end = placed.source.exact_span(TextRange::empty(placed.range.end()))?;
    Some((end, format!("\n{alias} = FOREACH {alias} GENERATE *;")))
}

#[derive(Default)]
struct Misreading {
    has_wrong_value: bool,
    has_wrong_type: bool,
}

/// A projection or a nested FOREACH gets the values of the bag's first field, with the type of its last.
fn misreading(alias: &NestedAlias<'_>, input: usize) -> Misreading {
    let read: &Expr = alias.nested().and_then(|nested| bags_of(nested).get(input)).unwrap_or(alias.value);
    let (bag, fields) = match (&read.kind, alias.nested()) {
        (ExprKind::Project { of, columns }, _) => (&**of, columns.clone()),
        (_, Some(Nested::Foreach { items, .. })) => {
            (read, columns_read(items.iter().map(|item| &item.value).collect(), &[]).unwrap_or_default())
        }
        _ => return Misreading::default(),
    };
    let all = bag.ty.fields().map_or(&[][..], |all| &all[..]);
    let type_of = |field: usize| all.get(field).map(|field| &field.ty);
    Misreading {
        has_wrong_value: fields.iter().any(|field| *field > 0),
        has_wrong_type: fields.iter().any(|field| type_of(*field) != all.last().map(|last| &last.ty)),
    }
}

/// Whether a nested alias's fields are only copied and sorted on their way to a STORE, where a wrong type does no harm.
fn is_only_stored(search: &Search<'_>, node: NodeId, block: &Block<'_>, first: usize) -> bool {
    let Some(Operator::Foreach(foreach)) = search.analysis.operator(node) else { return false };
    let mut carriers = vec![first];
    for (index, alias) in block.aliases.iter().enumerate().skip(first) {
        if index != first && !reads_any(alias.value, &carriers) {
            continue;
        }
        let only_copies = match alias.nested() {
            Some(Nested::Foreach { items, .. }) => {
                items.iter().all(|item| matches!(item.value.kind, ExprKind::Column(_)))
            }
            Some(Nested::Filter { .. }) => false,
            Some(_) => true,
            None => alias.is_operator(),
        };
        if !only_copies {
            return false;
        }
        carriers.push(index);
    }
    let is_harmless = |value: &Expr| {
        let is_count = matches!(called(value), Some((Role::Count | Role::CountStar | Role::BagSize, _)));
        is_count || matches!(value.kind, ExprKind::Local(_)) || !reads_any(value, &carriers)
    };
    foreach.items.iter().all(|item| is_harmless(&item.value)) && has_only_stores(search, node)
}

fn has_only_stores(search: &Search<'_>, node: NodeId) -> bool {
    let mut readers = search.jobs.needing(node).flat_map(|job| search.jobs.readers(node, job));
    readers.all(|reader| {
        let is_its_casts = search.analysis.generating_node(reader) == node;
        matches!(search.analysis.operator(reader), Some(Operator::Store(_)))
            || is_its_casts && has_only_stores(search, reader)
    })
}

fn reads_any(expr: &Expr, aliases: &[usize]) -> bool {
    contains(expr, |part| matches!(&part.kind, ExprKind::Local(alias) if aliases.contains(alias)))
}
