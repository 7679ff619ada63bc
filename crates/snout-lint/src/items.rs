//! Finds the items of a GENERATE.

use snout_analysis::{Analysis, Mention, mentions};
use snout_plan::{ExprKind, Foreach, Item, NodeId};
use snout_syntax::ast::{self, OperatorKind};

/// The item that gives a column of a FOREACH. Without a schema, that is known only up to the first FLATTEN.
pub(crate) fn item_of<'a>(analysis: &Analysis, node: NodeId, foreach: &'a Foreach, column: usize) -> Option<&'a Item> {
    let positions = analysis.item_positions(node);
    if !positions.is_empty() {
        return foreach.items.get(positions.partition_point(|start| *start <= column).checked_sub(1)?);
    }
    for (index, item) in foreach.items.iter().enumerate() {
        if item.flatten || matches!(item.value.kind, ExprKind::ColumnsFrom(_)) {
            return (index == column || index + 1 == foreach.items.len()).then_some(item);
        }
        if index == column {
            return Some(item);
        }
    }
    None
}

/// The written item of a GENERATE that has this value.
pub(crate) fn item_syntax<'a>(analysis: &'a Analysis, node: NodeId, item: &Item) -> Option<&'a ast::GenerateItem> {
    for mention in mentions(&analysis.placed(node).statement.syntax) {
        if let Mention::Operator(ast::Operator { kind: OperatorKind::Foreach { generate, .. }, .. }) = mention
            && let Some(found) = generate.iter().find(|written| written.value.range == item.value.range)
        {
            return Some(found);
        }
    }
    None
}
