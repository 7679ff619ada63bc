use snout_data::Type;
use snout_plan::{NodeId, Operator};

use crate::context::{Context, Site, found};
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "untyped-order",
    level: HINT,
    what: "Finds ORDER or RANK by a column without a type.",
    why: "A bytearray sorts as bytes, so 10 comes before 9. Declaring the type gives the order that was \
        meant, and for text it says that this is the one.",
    example: [
        "scores = LOAD 'scores' AS (name, points);\n\
        best = ORDER scores BY points DESC;",
        "scores = LOAD 'scores' AS (name, points:int);\n\
        best = ORDER scores BY points DESC;",
    ],
    check: Check::Node(check),
};

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let (Operator::Order { keys, .. } | Operator::Rank { keys, .. }) = operator else { return };
    let site = Site::new(node, context.analysis.inputs(node).next());
    let mut untyped = keys.iter().map(|key| &key.key).filter(|key| key.ty == Type::Bytearray);
    if let Some(key) = untyped.find(|key| context.loaded(&site, key).is_some_and(|(_, loader)| loader == "PigStorage"))
    {
        let message = format!("{} has no type, so it sorts as bytes, with 10 before 9", context.quote(node, key.range));
        context.report(node, found(key.range, message).note("give it a type in the LOAD's AS"));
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
