//! Edits that the fixes of several bugs share.

use snout_plan::{Expr, ExprForm, ExprKind, NodeId};
use snout_syntax::{Diagnostic, TextRange, TextSize, ast};

use super::search::Search;

/// Offers to make a JOIN an ordinary one, which gives the rows that the script asks for.
pub(super) fn offer_plain_join(
    search: &Search<'_>,
    node: NodeId,
    finding: Diagnostic<TextRange>,
) -> Diagnostic<TextRange> {
    match using_clause(search, node) {
        Some(clause) => finding.fix("use an ordinary JOIN", clause, ""),
        None => finding,
    }
}

/// The USING of a JOIN, with the space before it. `None` if a comment is inside or directly before it.
fn using_clause(search: &Search<'_>, node: NodeId) -> Option<TextRange> {
    let ast::OperatorKind::Join { using: Some(strategy), .. } = &search.analysis.syntax_of(node)?.kind else {
        return None;
    };
    let before = search.text(node, TextRange::up_to(strategy.range.start())).trim_end();
    let (rest, keyword) = before.split_at_checked(before.len().checked_sub("USING".len())?)?;
    let rest = rest.trim_end();
    let is_plain = keyword.eq_ignore_ascii_case("USING") && !rest.lines().last()?.contains("--");
    is_plain.then(|| TextRange::new(TextSize::of(rest), strategy.range.end()))
}

/// Offers to put an item in a conditional, whose result is a new field to Pig.
pub(super) fn offer_conditional(
    search: &Search<'_>,
    node: NodeId,
    item: &Expr,
    finding: Diagnostic<TextRange>,
) -> Diagnostic<TextRange> {
    let written = match &item.kind {
        ExprKind::Cast(of) if item.form == ExprForm::AsCast => of,
        _ => item,
    };
    if !written.is_written() {
        return finding;
    }
    let conditional = format!("(true ? {} : null)", search.text(node, written.range));
    finding.fix("pass the value through a conditional", written.range, conditional)
}

/// Whether the item that contains a range has an AS, so that a rewrite cannot change its column's name.
pub(super) fn is_named_by_as(search: &Search<'_>, node: NodeId, range: TextRange) -> bool {
    let Some(ast::OperatorKind::Foreach { block, generate, .. }) = search.analysis.syntax_of(node).map(|own| &own.kind)
    else {
        return false;
    };
    let mut items: Vec<&ast::GenerateItem> = generate.iter().collect();
    for statement in block {
        if let ast::Nested::Foreach { generate, .. } = &statement.value {
            items.extend(generate);
        }
    }
    items.iter().any(|item| item.names.is_some() && item.range.contains_range(range))
}
