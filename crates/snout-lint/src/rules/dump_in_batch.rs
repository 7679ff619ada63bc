use snout_plan::Action;

use crate::context::Context;
use crate::rule::{Check, OPT_IN, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "dump-in-batch",
    level: OPT_IN,
    what: "Finds a DUMP in a script that also has a STORE.",
    why: "A DUMP runs a separate job and stops Pig from sharing work between the STOREs. It is usually left over from \
        debugging.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        DUMP sales;\n\
        STORE sales INTO 'out';",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        STORE sales INTO 'out';",
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let steps = &context.analysis.steps;
    if !steps.iter().any(|step| matches!(step.action, Action::Sink(_))) {
        return;
    }
    for step in steps {
        if let Action::Dump(_) = step.action {
            context
                .report_at_span(RULE.finding(step.span, "this DUMP runs a job of its own, beside those of the STOREs"));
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
            "STORE sales INTO 'a'; DUMP shops;",
            expect![[r#"
                this DUMP runs a job of its own, beside those of the STOREs
                  | STORE sales INTO 'a'; DUMP shops;
                  |                       ^^^^^^^^^^^
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("DUMP sales;");
    }
}
