use snout_plan::{NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, FIXED_IN_0_17, Optimisation};
use super::search::Search;
use crate::expressions::constant;

pub(super) const BUG: Bug = Bug {
    title: "A JOIN by a constant with a FILTER that gives no column",
    releases: FIXED_IN_0_17,
    ticket: Some(5055),
    optimisation: Some(Optimisation::COLUMN_PRUNING),
    effect: "Pig never finishes optimising the script.",
    remedy: "use CROSS, or keep a column of the FILTER",
    example: "c = LOAD 'a' AS (k:int, n:int);\nf = FILTER c BY k == 2;\nj = JOIN a BY 1, f BY 1;\n\
        r = FOREACH j GENERATE a::n;",
    twin: "c = LOAD 'a' AS (k:int, n:int);\nf = FILTER c BY k == 2;\nj = JOIN a BY 1, f BY 1;\n\
        r = FOREACH j GENERATE a::n, f::n;",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let (analysis, Operator::Join { inputs, .. }) = (search.analysis, operator) else { return };
    for (input, keyed) in analysis.inputs(node).zip(inputs) {
        let is_filter = matches!(analysis.operator(input), Some(Operator::Filter(_)));
        if is_filter
            && !analysis.form(input).is_split_branch()
            && keyed.keys.iter().all(|key| constant(key).is_some())
            && search.prunings(node).iter().any(|usage| !usage.needed(input).contains(&true))
        {
            let message = "Pig never finishes optimising this JOIN, because nothing reads a column of one input";
            let finding = Diagnostic::pig_bug(analysis.written(node).keyword, message);
            return search.report_with(&BUG, node, finding, Some((input, "no column of this is read")));
        }
    }
}
