use snout_plan::{NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, FIXED_IN_0_18, Optimisation};
use super::search::Search;

pub(super) const BUG: Bug = Bug {
    title: "`-tagFile` or `-tagPath` with unread columns",
    releases: FIXED_IN_0_18,
    ticket: Some(5341),
    optimisation: Some(Optimisation::COLUMN_PRUNING),
    effect: "If the job skips a column and reads a later one, PigStorage returns the wrong fields: here `n` gets the \
        values of `k`. The tag counts as a column.",
    remedy: "read every column up to the last one that the job needs",
    example: "t = LOAD 'a' USING PigStorage('\\t', '-tagFile') AS (file:chararray, k:int, n:int);\n\
        r = FOREACH t GENERATE file, n;",
    twin: "t = LOAD 'a' USING PigStorage('\\t', '-tagFile') AS (file:chararray, k:int, n:int);\n\
        r = FOREACH t GENERATE file, k;",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Operator::Load(load) = operator else { return };
    if load.loader.facts().tag_column.is_none() {
        return;
    }
    for usage in search.prunings(node) {
        let needed = usage.needed(node);
        let Some(skipped) = needed.windows(2).position(|pair| pair == [false, true]) else { continue };
        let name = search.analysis.schema(node).and_then(|schema| schema[skipped].name());
        let name = name.map_or(format!("${skipped}"), ToString::to_string);
        let message = format!("Pig loads the wrong fields, because this LOAD tags its rows and nothing reads `{name}`");
        return search.report(&BUG, node, Diagnostic::pig_bug(search.analysis.written(node).keyword, message));
    }
}
