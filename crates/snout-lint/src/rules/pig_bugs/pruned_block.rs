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
    effect: "Pig removes only one of the readers, and fails with ERROR 2225. It also fails if it removes a column such as \
        `group + COUNT(x)`, and with it `x`, while another column needs an operator that reads `x` or that `x` reads.",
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
        if !alias.is_operator() || block.reader_count(index) < 2 {
            continue;
        }
        let Some(bags) = columns_read(vec![alias.value], &foreach.locals) else { continue };
        for usage in search.prunings(node) {
            let needed = usage.read_by(search.analysis, node, 0).unwrap_or_default();
            // A FOREACH that needs no column keeps the first.
            let is_kept = |bag: &usize| needed.contains(bag) || needed.is_empty() && *bag == 0;
            let readers = if bags.iter().any(is_kept) {
                if !is_removed_and_needed(&block, foreach, index, &needed) {
                    continue;
                }
                "of which the job needs only one"
            } else if keeps_a_reader(&block, foreach, index) {
                "that the job does not need"
            } else {
                continue;
            };
            let name = alias.name();
            let message =
                format!("Pig fails with ERROR 2225 when it removes `{name}`, which has two readers {readers}");
            return search.report(&BUG, node, Diagnostic::pig_bug(alias.statement.alias.range, message));
        }
    }
}

/// Pig follows the first readers to the GENERATE, and removes only the items that read the alias at which it arrives.
/// See its class ColumnPruneVisitor.
fn keeps_a_reader(block: &Block<'_>, foreach: &Foreach, shared: usize) -> bool {
    let last = std::iter::successors(Some(shared), |alias| block.live_readers(*alias).next()).last();
    let follows = followers(block, shared);
    let reads_any = |part: &Expr| matches!(part.kind, ExprKind::Local(alias) if follows[alias]);
    let reads_last = |part: &Expr| matches!(part.kind, ExprKind::Local(alias) if Some(alias) == last);
    foreach.items.iter().any(|item| contains(&item.value, reads_any) && !contains(&item.value, reads_last))
}

/// Pig removes each item that reads an unneeded column. With an alias that no other item names, it removes all that
/// leads to the alias.
fn is_removed_and_needed(block: &Block<'_>, foreach: &Foreach, shared: usize, needed: &[usize]) -> bool {
    let (mut kept, mut removed) = (Vec::new(), Vec::new());
    for item in &foreach.items {
        let Some(columns) = columns_read(vec![&item.value], &foreach.locals) else { return false };
        let list = if columns.iter().all(|column| needed.contains(column)) { &mut kept } else { &mut removed };
        list.push(&item.value);
    }
    let follows = followers(block, shared);
    let named_followers = |items: Vec<&Expr>| {
        let mut named = block.operators_named_by(items);
        named.retain(|alias| follows[*alias]);
        named
    };
    let (kept, removed) = (named_followers(kept), named_followers(removed));
    !kept.is_empty() && removed.iter().any(|alias| !kept.contains(alias))
}

/// For each alias, whether it is `first` or reads it through other operators.
fn followers(block: &Block<'_>, first: usize) -> Vec<bool> {
    let mut follows = vec![false; block.aliases.len()];
    follows[first] = true;
    for alias in first..follows.len() {
        for reader in block.live_readers(alias) {
            follows[reader] |= follows[alias];
        }
    }
    follows
}
