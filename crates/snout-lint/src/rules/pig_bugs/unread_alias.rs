//! Pig removes a nested operator if its first reader leads nowhere. See its class DanglingNestedNodeRemover.

use snout_plan::{NodeId, Operator};
use snout_syntax::{Diagnostic, TextRange, TextSize};

use super::bug::{Bug, Check, EVERY_RELEASE};
use super::search::Search;

pub(super) const BUG: Bug = Bug {
    title: "A nested alias that nothing reads",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: None,
    effect: "If the unread operator is the first reader of another, Pig removes both. It then fails with a \
        NullPointerException or an IndexOutOfBoundsException, or returns rows without the other operator.",
    remedy: "remove the unread alias",
    example: "r = FOREACH a { f = FILTER b BY x > 1; u = ORDER f BY x; GENERATE f; };",
    twin: "r = FOREACH a { f = FILTER b BY x > 1; u = ORDER b BY x; GENERATE f; };",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Some(block) = search.block(node, operator) else { return };
    for alias in block.aliases.iter().filter(|alias| alias.is_live) {
        let Some(unread) = alias.readers.first().map(|reader| &block.aliases[*reader]) else { continue };
        if unread.is_live {
            continue;
        }
        let (name, source) = (unread.name(), alias.name());
        let message =
            format!("nothing needs `{name}`, so Pig removes `{source}` with it, and crashes or gives wrong rows");
        let mut finding = Diagnostic::pig_bug(unread.statement.alias.range, message);
        // An expression that is not generated may still be pasted into an operator, or name one that is removed.
        if block.aliases.iter().all(|alias| alias.is_live || alias.is_operator()) {
            let all_unread = block.aliases.iter().filter(|alias| !alias.is_live);
            let removals = all_unread.map(|alias| Some((with_semicolon(search, node, alias.statement.range)?, "")));
            if let Some(removals) = removals.collect::<Option<Vec<_>>>() {
                finding = finding.fix_all("remove the aliases that nothing needs", removals).safe();
            }
        }
        return search.report(&BUG, node, finding);
    }
}

/// A nested statement with its semicolon and the space after that. `None` if a comment comes before the semicolon.
fn with_semicolon(search: &Search<'_>, node: NodeId, statement: TextRange) -> Option<TextRange> {
    let text = search.analysis.placed(node).text();
    let rest = text[usize::from(statement.end())..].trim_start().strip_prefix(';')?.trim_start();
    Some(TextRange::new(statement.start(), TextSize::of(text) - TextSize::of(rest)))
}
