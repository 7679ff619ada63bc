use rustc_hash::FxHashSet;
use snout_plan::{ExprKind, Item, NodeId, Operator};

use crate::context::Context;
use crate::expressions::{contains, is_aggregate};
use crate::rule::{Check, OPT_IN, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "unpruned-columns",
    level: OPT_IN,
    what: "Finds a GROUP whose bags hold many columns, of which only a few are used.",
    why: "Pig drops unused columns automatically, but not those inside a bag. Unless every use of the bag is an \
        aggregate, each whole row goes through the shuffle. Add a FOREACH before the GROUP that keeps only the needed \
        columns.",
    example: "visits = LOAD 'visits' AS (user, page, at, agent, referrer, country, status, bytes);\n\
        by_user = GROUP visits BY user;\n\
        paths = FOREACH by_user GENERATE group, visits.page;",
    corrected: "visits = LOAD 'visits' AS (user, page, at, agent, referrer, country, status, bytes);\n\
        visits = FOREACH visits GENERATE user, page;\n\
        by_user = GROUP visits BY user;\n\
        paths = FOREACH by_user GENERATE group, visits.page;",
    check: Check::Node(check),
};

/// A relation with fewer columns is not worth an extra FOREACH.
const WIDE: usize = 6;

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let Operator::Group(inputs) = operator else { return };
    let Some((reader, Operator::Foreach(foreach))) = context.only_reader(node) else { return };
    let Some((input, _)) = context.input(node) else { return };
    let (Some(row), Some(written)) = (context.analysis.schema(input), context.main_operator(node)) else { return };
    let width = row.len();
    if inputs.len() > 1 || width < WIDE || !foreach.locals.is_empty() || foreach.items.iter().all(is_key_or_aggregate) {
        return;
    }
    let mut used_fields = FxHashSet::default();
    for item in &foreach.items {
        for (column, _) in context.analysis.sources_of(reader, node, &item.value, &[]) {
            // Column 1 is the bag. An item that reads the bag as a whole uses all of its fields.
            if let [1, inside @ ..] = &column.path[..] {
                let Some(field) = inside.first() else { return };
                used_fields.insert(*field);
            }
        }
    }
    let used = used_fields.len();
    if used > 0 && used * 2 < width {
        let finding = RULE
            .finding(written.keyword, format!("this carries {width} columns in its bag, to use {used} of them"))
            .note("Pig does not drop unused columns inside a bag: do it in a FOREACH first");
        context.report(node, finding);
    }
}

fn is_key_or_aggregate(item: &Item) -> bool {
    item.value.kind == ExprKind::Column(0) || contains(&item.value, is_aggregate)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH by_shop GENERATE group, sales.item;",
            expect![[r#"
                this carries 6 columns in its bag, to use 1 of them
                  | by_shop = GROUP sales BY shop;
                  |           ^^^^^
                note: Pig does not drop unused columns inside a bag: do it in a FOREACH first
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH by_shop GENERATE group, SUM(sales.units);");
        RULE.passes("a = FOREACH by_shop GENERATE group, FLATTEN(sales);");
    }
}
