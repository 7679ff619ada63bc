use rustc_hash::FxHashSet;
use snout_plan::{ExprKind, NodeId, Operator};

use crate::context::{Context, found};
use crate::expressions::is_aggregate;
use crate::rule::{Check, OPT_IN, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "unpruned-columns",
    level: OPT_IN,
    what: "Finds a GROUP that carries many columns of which few are used.",
    why: "Pig drops unused columns by itself, but not those inside a bag. Unless all the uses are \
        aggregates, each whole row crosses the shuffle. A FOREACH before the GROUP leaves the others \
        behind.",
    example: [
        "visits = LOAD 'visits' AS (user, page, at, agent, referrer, country, status, bytes);\n\
        by_user = GROUP visits BY user;\n\
        paths = FOREACH by_user GENERATE group, visits.page;",
        "visits = LOAD 'visits' AS (user, page, at, agent, referrer, country, status, bytes);\n\
        visits = FOREACH visits GENERATE user, page;\n\
        by_user = GROUP visits BY user;\n\
        paths = FOREACH by_user GENERATE group, visits.page;",
    ],
    check: Check::Node(check),
};

const WIDE: usize = 6;

fn check(context: &mut Context<'_>, node: NodeId, operator: &Operator) {
    let (Operator::Group(inputs), Some((reader, Operator::Foreach(foreach)))) = (operator, context.only_reader(node))
    else {
        return;
    };
    let width = context.input(node).and_then(|(input, _)| context.analysis.schema(input)).map_or(0, |row| row.len());
    let values = || foreach.items.iter().map(|item| &item.value);
    let is_combined = values().all(|value| value.kind == ExprKind::Column(0) || value.find(&is_aggregate).is_some());
    if inputs.len() > 1 || width < WIDE || is_combined || !foreach.locals.is_empty() {
        return;
    }
    let sources = values().flat_map(|value| context.analysis.sources_of(reader, node, value, &[]));
    let used: Option<FxHashSet<usize>> = sources
        .filter(|(column, _)| column.path.first() == Some(&1))
        .map(|(column, _)| column.path.get(1).copied())
        .collect();
    if let Some((used, syntax)) =
        used.zip(context.syntax(node)).filter(|(used, _)| !used.is_empty() && used.len() * 2 < width)
    {
        let message = format!("this carries {width} columns in its bag, to use {} of them", used.len());
        context.report(
            node,
            found(syntax.keyword, message)
                .note("Pig does not drop unused columns inside a bag: do it in a FOREACH first"),
        );
    }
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
