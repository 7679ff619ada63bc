use snout_plan::{NodeId, Operator};

use crate::context::{Context, found};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "unchecked-assert",
    level: WARNING,
    what: "Finds an ASSERT after which nothing reads its relation.",
    why: "An ASSERT is a step in the flow, which takes over the alias. It is checked only for the statements \
        after it, so one at the end of a script checks nothing.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        STORE sales INTO 'out';\n\
        ASSERT sales BY price > 0;",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        ASSERT sales BY price > 0;\n\
        STORE sales INTO 'out';",
    ],
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Assert { .. } = operator else { return };
    let is_read = !context.readers(node).is_empty() || context.is_shown(node) || context.placed(node).is_speculative;
    if let Some(syntax) = context.syntax(node).filter(|_| !is_read && context.has_output) {
        let message = format!("this is never checked, because nothing after it reads {}", context.name(node));
        context
            .report(node, found(syntax.keyword, message).note("move it above the statements that read the relation"));
    }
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
