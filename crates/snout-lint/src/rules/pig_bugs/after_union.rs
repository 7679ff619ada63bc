use snout_plan::{Expr, ExprKind, Nested, NodeId, Operator};
use snout_syntax::{Diagnostic, Span, TextRange, ast};

use super::block::{BagSource, NestedAlias};
use super::bug::{Bug, Check, FIXED_IN_0_18};
use super::field_tracks::InnerIds;
use super::search::Search;
use super::usage::{bags_of, columns_read};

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
    for alias in &block.aliases {
        for (index, input) in alias.inputs.iter().enumerate() {
            let BagSource::Column(column) = input.source else { continue };
            let Some(bag) = columns.get(column).filter(|bag| !bag.inner.is_empty()) else { continue };
            let fails_when_parsed = match bag.inner_ids {
                InnerIds::Distinct => continue,
                InnerIds::Missing => true,
                InnerIds::Equal { were_missing_when_parsed } => were_missing_when_parsed,
            };
            let is_rebuilt = input.is_projected || matches!(alias.statement.value, ast::Nested::Foreach { .. });
            let effect = if is_rebuilt && is_run && misreads_a_field(alias, index) {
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

/// A projection or a nested FOREACH gets the values of the bag's first field, with the type of its last.
fn misreads_a_field(alias: &NestedAlias<'_>, input: usize) -> bool {
    let read: &Expr = alias.nested().and_then(|nested| bags_of(nested).get(input)).unwrap_or(alias.value);
    let (bag, fields) = match (&read.kind, alias.nested()) {
        (ExprKind::Project { of, columns }, _) => (&**of, columns.clone()),
        (_, Some(Nested::Foreach { items, .. })) => {
            (read, columns_read(items.iter().map(|item| &item.value).collect(), &[]).unwrap_or_default())
        }
        _ => return false,
    };
    let has_two_types = matches!(bag.ty.fields().map(|all| &all[..]), Some([first, .., last]) if first.ty != last.ty);
    fields.iter().any(|field| *field > 0 || has_two_types)
}
