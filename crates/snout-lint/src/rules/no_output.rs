use snout_plan::Action;
use snout_syntax::ast::Statement;

use crate::context::Context;
use crate::rule::{Check, HINT, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "no-output",
    level: HINT,
    what: "Finds a script that neither stores nor prints anything.",
    why: "Pig computes a relation only when a STORE or a DUMP needs it. Without either, the script succeeds \
        immediately and does nothing.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        dear = FILTER sales BY price > 10;",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        dear = FILTER sales BY price > 10;\n\
        DUMP dear;",
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let analysis = context.analysis;
    let Some((alias, node)) = analysis.relations.last() else { return };
    if analysis.steps.iter().any(|step| has_visible_result(&step.action)) || context.has_stand_in() {
        return;
    }
    for placed in &analysis.statements {
        // Such a statement may hold the output.
        if let Statement::Unreadable(_) | Statement::MacroCall(_) = placed.statement.syntax {
            return;
        }
    }
    let finding = RULE.finding(analysis.keyword_of(*node), "this script has no STORE or DUMP, so Pig computes nothing");
    context.report_at_span(finding.note(format!("`DUMP {alias};` shows this relation")));
}

fn has_visible_result(action: &Action) -> bool {
    !matches!(
        action,
        Action::Set { .. } | Action::Register(_) | Action::Command(_) | Action::Barrier | Action::Call | Action::Return
    )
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
