use snout_data::Type;
use snout_plan::{JoinStrategy, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, EVERY_RELEASE, FIXED_IN_0_17};
use super::rewrites::offer_plain_join;
use super::search::Search;

pub(super) const TUPLE_KEY: Bug = Bug {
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
    check: Check::Node(check_key),
};

pub(super) const COMPLEX_FIRST_COLUMN: Bug = Bug {
    title: "A skewed RIGHT or FULL JOIN whose first column is a tuple or bag",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: None,
    effect: "If a row on the right has no match, Pig takes its key for a value of the type of the left input's first \
        column, and fails the job with a ClassCastException. Columns that the job does not need do not count.",
    remedy: "put a column of a simple type first in the left input",
    example: "c = LOAD 'a' AS (k:int, n:int);\nf = FOREACH a GENERATE t, k;\n\
        r = JOIN f BY k RIGHT, c BY n USING 'skewed';",
    twin: "c = LOAD 'a' AS (k:int, n:int);\nf = FOREACH a GENERATE k, t;\n\
        r = JOIN f BY k RIGHT, c BY n USING 'skewed';",
    check: Check::Node(check_first_column),
};

fn check_key<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Operator::Join { inputs, strategy: JoinStrategy::Skewed } = operator else { return };
    if let Some(key) = inputs.iter().take(1).flat_map(|input| &input.keys).find(|key| matches!(key.ty, Type::Tuple(_)))
    {
        let message = "Pig fails the job on a skewed JOIN whose key is a tuple";
        let finding = offer_plain_join(search, node, Diagnostic::pig_bug(key.range, message));
        search.report(&TUPLE_KEY, node, finding);
    }
}

/// See `addEmptyBagOuterJoin` in Pig's class CompilerUtils.
fn check_first_column<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let analysis = search.analysis;
    let Operator::Join { inputs, strategy: JoinStrategy::Skewed } = operator else { return };
    let Some(left) = inputs.first().filter(|left| !left.required) else { return };
    let Some(schema) = analysis.inputs(node).next().and_then(|input| analysis.schema(input)) else { return };
    let is_key_a_tuple = left.keys.len() > 1 || left.keys.iter().any(|key| matches!(key.ty, Type::Tuple(_)));
    for job in search.jobs.needing(node) {
        let kept = search.usage(job).filter(|usage| usage.is_pruned).and_then(|usage| usage.read_by(analysis, node, 0));
        let first = kept.and_then(|columns| columns.into_iter().min()).unwrap_or(0);
        let kind = match schema.get(first).map(|field| &field.ty) {
            Some(Type::Bag(_)) => "bag",
            Some(Type::Tuple(_)) if !is_key_a_tuple => "tuple",
            _ => continue,
        };
        let message =
            format!("Pig fails this skewed JOIN on a row without a match, because the first column is a {kind}");
        let finding = offer_plain_join(search, node, Diagnostic::pig_bug(analysis.written(node).keyword, message));
        return search.report(&COMPLEX_FIRST_COLUMN, node, finding);
    }
}
