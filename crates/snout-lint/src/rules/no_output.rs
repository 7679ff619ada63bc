use snout_plan::Action;
use snout_syntax::ast::Statement;

use crate::context::{Context, found};
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "no-output",
    level: HINT,
    what: "Finds a script that neither stores nor shows anything.",
    why: "Pig computes a relation only for a STORE or a DUMP. Without one the script ends at once, \
        successfully.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        dear = FILTER sales BY price > 10;",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        dear = FILTER sales BY price > 10;\n\
        DUMP dear;",
    ],
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let analysis = context.analysis;
    let shows = |action: &Action| {
        !matches!(
            action,
            Action::Set { .. }
                | Action::Register(_)
                | Action::Command(_)
                | Action::Barrier
                | Action::Call
                | Action::Return
        )
    };
    let is_all_seen =
        analysis.nodes().all(|node| analysis.operator(node).is_some() || context.placed(node).is_speculative)
            && analysis
                .statements
                .iter()
                .all(|placed| !matches!(placed.statement.syntax, Statement::Unreadable(_) | Statement::MacroCall(_)));
    if let Some((alias, node)) = analysis.relations.last()
        && is_all_seen
        && !analysis.steps.iter().any(|step| shows(&step.action))
    {
        let finding = found(analysis.keyword_of(*node), "this script has no STORE or DUMP, so Pig computes nothing");
        context.push(finding.note(format!("`DUMP {alias};` shows this relation")));
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = LIMIT sales 1;",
            expect![[r#"
            this script has no STORE or DUMP, so Pig computes nothing
              | a = LIMIT sales 1;
              |     ^^^^^
            note: `DUMP a;` shows this relation
        "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = LIMIT sales 1; DESCRIBE a;");
        RULE.passes("DEFINE few(r) RETURNS o { $o = LIMIT $r 1; };");
    }
}
