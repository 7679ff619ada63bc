use crate::context::{Context, found};
use crate::rule::{Check, OPT_IN, Rule};
use snout_plan::Action;

pub(crate) const RULE: Rule = Rule {
    name: "dump-in-batch",
    level: OPT_IN,
    what: "Finds a DUMP in a script that also stores.",
    why: "A DUMP runs a job of its own and keeps Pig from sharing work between the STOREs. It is usually \
        left over from debugging.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        DUMP sales;\n\
        STORE sales INTO 'out';",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        STORE sales INTO 'out';",
    ],
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let steps = &context.analysis.steps;
    if steps.iter().any(|step| matches!(step.action, Action::Sink(_))) {
        for step in steps.iter().filter(|step| matches!(step.action, Action::Dump(_))) {
            context.push(found(step.span, "this DUMP runs a job of its own, beside those of the STOREs"));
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
