//! Says what keeps a statement from being run.

use snout_analysis::{Audience, UnseenAdvice};
use snout_plan::{ExprKind, Node, Operator};

use super::assumptions::parts;

/// `None` if all of the node has been checked.
pub(super) fn described(node: &Node) -> Option<String> {
    let mut cause = if let Operator::Unchecked(cause) = &*node.operator { Some(cause) } else { None };
    for expr in parts(node.operator.expressions()) {
        if let ExprKind::Unchecked(unchecked) = &expr.kind {
            cause = Some(&unchecked.cause);
        }
    }
    Some(match UnseenAdvice::of(cause?, Audience::CommandLine)? {
        UnseenAdvice { noun, name: Some(name), .. } => format!("snout cannot see the {noun} `{name}`"),
        UnseenAdvice { noun, .. } => format!("snout cannot see a {noun}"),
    })
}
