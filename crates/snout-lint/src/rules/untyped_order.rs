use snout_data::Type;
use snout_plan::{NodeId, Operator, SortKey};

use crate::context::Context;
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "untyped-order",
    level: HINT,
    what: "Finds ORDER or RANK by a column without a type.",
    why: "Pig sorts a bytearray byte by byte, so 10 comes before 9. Declare a numeric type to sort by value, or \
        chararray to show that text order is intended.",
    example: "scores = LOAD 'scores' AS (name, points);\n\
        best = ORDER scores BY points DESC;",
    corrected: "scores = LOAD 'scores' AS (name, points:int);\n\
        best = ORDER scores BY points DESC;",
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let (Operator::Order { keys, .. } | Operator::Rank { keys, .. }) = operator else { return };
    for SortKey { key, .. } in keys {
        if key.ty == Type::Bytearray
            && let Some((_, loader)) = context.loaded(&context.scope(node), key)
            && loader.is_plain_text
        {
            let quoted = context.quote(node, key.range);
            let message = format!("{quoted} has no type, so it sorts as bytes, with 10 before 9");
            return context.report(node, RULE.finding(key.range, message).note("give it a type in the LOAD's AS"));
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = ORDER sales BY shop, note;",
            expect![[r#"
                `note` has no type, so it sorts as bytes, with 10 before 9
                  | a = ORDER sales BY shop, note;
                  |                          ^^^^
                note: give it a type in the LOAD's AS
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = ORDER sales BY units;");
        RULE.passes("b = FOREACH sales GENERATE (int)note; a = ORDER b BY note;");
    }
}
