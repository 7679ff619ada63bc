use snout_plan::{JoinStrategy, NodeId, Operator, Written};
use snout_syntax::{TextRange, TextSize};

use crate::context::Context;
use crate::expressions::are_constant_keys;
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "useless-parallel",
    level: HINT,
    what: "Finds PARALLEL on an operator that has no reducers, or only one.",
    why: "PARALLEL sets the number of reducers. LOAD, FILTER, FOREACH, UNION, STORE and replicated joins use no \
        reducers, and GROUP ALL always uses one.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        dear = FILTER sales BY price > 10 PARALLEL 20;",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        dear = FILTER sales BY price > 10;",
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let reason = match operator {
        Operator::Load(_)
        | Operator::Filter(_)
        | Operator::Foreach(_)
        | Operator::Union
        | Operator::Store(_)
        | Operator::Sample(_) => "this operator needs no reducers",
        Operator::Join { strategy: JoinStrategy::Replicated | JoinStrategy::Merge, .. } => {
            "this kind of JOIN needs no reducers"
        }
        Operator::Group(inputs) if are_constant_keys(inputs) => "all rows go to one reducer",
        _ => return,
    };
    let Some(Written { parallel: Some(clause), .. }) = context.main_operator(node) else { return };
    // The fix also removes the spaces before the clause.
    let before = context.text(node, TextRange::up_to(clause.range.start())).trim_end_matches([' ', '\t']);
    let removed = TextRange::new(TextSize::of(before), clause.range.end());
    let finding = RULE.finding(clause.range, format!("PARALLEL has no effect here, because {reason}"));
    context.report(node, finding.fix("remove it", removed, "").safe());
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = GROUP sales ALL PARALLEL 5;",
            expect![[r#"
                PARALLEL has no effect here, because all rows go to one reducer
                  | a = GROUP sales ALL PARALLEL 5;
                  |                     ^^^^^^^^^^
                safe fix: remove it
                  | a = GROUP sales ALL;
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = GROUP sales BY shop PARALLEL 5;");
        RULE.passes("a = DISTINCT sales PARALLEL 5;");
    }
}
