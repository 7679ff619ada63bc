use snout_data::Type;
use snout_plan::{JoinStrategy, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, FIXED_IN_0_17};
use super::search::Search;

pub(super) const BUG: Bug = Bug {
    title: "A skewed JOIN by a tuple",
    releases: FIXED_IN_0_17,
    ticket: Some(3417),
    optimisation: None,
    effect: "Pig fails the job with a ClassCastException.",
    remedy: "list the tuple's fields as the keys",
    example: "c = LOAD 'a' AS (k:int, n:int);\nj = JOIN a BY t, c BY TOTUPLE(k, n) USING 'skewed';\n\
        r = FOREACH j GENERATE a::n;",
    twin: "c = LOAD 'a' AS (k:int, n:int);\nj = JOIN a BY (k, n), c BY (k, n) USING 'skewed';\n\
        r = FOREACH j GENERATE a::n;",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Operator::Join { inputs, strategy: JoinStrategy::Skewed } = operator else { return };
    if let Some(key) = inputs.iter().take(1).flat_map(|input| &input.keys).find(|key| matches!(key.ty, Type::Tuple(_)))
    {
        let message = "Pig fails the job on a skewed JOIN whose key is a tuple";
        search.report(&BUG, node, Diagnostic::pig_bug(key.range, message));
    }
}
