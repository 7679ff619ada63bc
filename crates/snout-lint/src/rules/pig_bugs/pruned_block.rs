use snout_plan::{Expr, ExprKind, Foreach, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::block::Block;
use super::bug::{Bug, Check, EVERY_RELEASE, Optimisation};
use super::search::Search;
use super::usage::columns_read;
use crate::expressions::contains;

pub(super) const BUG: Bug = Bug {
    title: "A nested alias with two readers that the job does not need",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: Some(Optimisation::COLUMN_PRUNING),
    effect: "Pig removes only one of the readers, and fails with ERROR 2225.",
    remedy: "remove the columns that nothing reads from the GENERATE",
    example: "g = GROUP a BY k;\n\
        f = FOREACH g { x = FILTER a BY n > 0; y = FILTER x BY n > 1; GENERATE group, x, y; };\n\
        r = FOREACH f GENERATE group;",
    twin: "g = GROUP a BY k;\n\
        f = FOREACH g { x = FILTER a BY n > 0; y = FILTER a BY n > 1; GENERATE group, x, y; };\n\
        r = FOREACH f GENERATE group;",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let (Some(block), Operator::Foreach(foreach)) = (search.block(node, operator), operator) else { return };
    for (index, alias) in block.aliases.iter().enumerate() {
        if !alias.is_operator() || block.reader_count(index) < 2 || !keeps_a_reader(&block, foreach, index) {
            continue;
        }
        let Some(bags) = columns_read(vec![alias.value], &foreach.locals) else { continue };
        for usage in search.prunings(node) {
            let needed = usage.read_by(search.analysis, node, 0).unwrap_or_default();
            // A FOREACH that needs no column keeps the first.
            let is_kept = |bag: &usize| needed.contains(bag) || needed.is_empty() && *bag == 0;
            if !bags.iter().any(is_kept) {
                let message = format!(
                    "Pig fails with ERROR 2225 when it removes `{}`, which has two readers that the job does not need",
                    alias.name()
                );
                return search.report(&BUG, node, Diagnostic::pig_bug(alias.statement.alias.range, message));
            }
        }
    }
}

/// Pig follows the first readers to the GENERATE, and removes only the items that read the alias at which it arrives.
/// See its class ColumnPruneVisitor.
fn keeps_a_reader(block: &Block<'_>, foreach: &Foreach, shared: usize) -> bool {
    let last = std::iter::successors(Some(shared), |alias| block.live_readers(*alias).next()).last();
    let mut follows = vec![false; block.aliases.len()];
    follows[shared] = true;
    for alias in shared..follows.len() {
        for reader in block.live_readers(alias) {
            follows[reader] |= follows[alias];
        }
    }
    let reads_any = |part: &Expr| matches!(part.kind, ExprKind::Local(alias) if follows[alias]);
    let reads_last = |part: &Expr| matches!(part.kind, ExprKind::Local(alias) if Some(alias) == last);
    foreach.items.iter().any(|item| contains(&item.value, reads_any) && !contains(&item.value, reads_last))
}
