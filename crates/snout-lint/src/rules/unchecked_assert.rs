use snout_plan::{NodeId, Operator};

use crate::context::Context;
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "unchecked-assert",
    level: WARNING,
    what: "Finds an ASSERT whose relation is not used afterwards.",
    why: "An ASSERT is an operator that redefines its alias, so Pig checks it only when a later statement uses that \
        alias. An ASSERT at the end of a script checks nothing.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        STORE sales INTO 'out';\n\
        ASSERT sales BY price > 0;",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        ASSERT sales BY price > 0;\n\
        STORE sales INTO 'out';",
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Assert { .. } = operator else { return };
    let Some(written) = context.main_operator(node) else { return };
    if !context.has_output || context.is_used(node) || context.analysis.placed(node).is_speculative {
        return;
    }
    let message = format!("this is never checked, because nothing after it reads {}", context.name(node));
    let finding = RULE.finding(written.keyword, message).note("move it above the statements that read the relation");
    context.report(node, finding);
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = LIMIT sales 1; ASSERT sales BY units > 0; DUMP a;",
            expect![[r#"
                this is never checked, because nothing after it reads `sales`
                  | a = LIMIT sales 1; ASSERT sales BY units > 0; DUMP a;
                  |                    ^^^^^^
                note: move it above the statements that read the relation
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("ASSERT sales BY units > 0; a = LIMIT sales 1; DUMP a;");
    }
}
