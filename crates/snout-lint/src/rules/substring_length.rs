use snout_functions::Role;
use snout_plan::Expr;

use crate::context::Context;
use crate::expressions::{called, constant_number, contains};
use crate::rule::{Check, Rule, Suggest, WARNING};
use crate::walk::ExprScope;

pub(crate) const RULE: Rule = Rule {
    name: "substring-length",
    level: WARNING,
    what: "Finds SUBSTRING with a length as its third argument, which must be an end position.",
    why: "The third argument is the position after the last character, not a length as in SQL. If the end is before \
        the start, SUBSTRING returns null.",
    example: "t = LOAD 'days' AS (day:chararray);\n\
        months = FOREACH t GENERATE SUBSTRING(day, 5, 2);",
    corrected: "t = LOAD 'days' AS (day:chararray);\n\
        months = FOREACH t GENERATE SUBSTRING(day, 5, 7);",
    check: Check::Expr(check),
};

/// After a computed start, a larger number is probably meant as "to the end of the text".
const LONGEST_LIKELY_LENGTH: f64 = 10.0;

fn check(context: &mut Context<'_>, scope: &ExprScope<'_>, expr: &Expr) {
    let Some((Role::Substring, [_, start, end])) = called(expr) else { return };
    let Some(length) = constant_number(end) else { return };
    if length <= 0.0 {
        return;
    }
    let (message, intended) = match constant_number(start) {
        Some(start) if length < start => {
            ("this is always null, because the end is before the start", (start + length).to_string())
        }
        Some(start) if length == start => {
            ("this is always empty, because it ends where it starts", (start + length).to_string())
        }
        None if length <= LONGEST_LIKELY_LENGTH && contains(start, computes_a_position) => {
            ("this end is fixed, but the start moves", format!("{} + {length}", context.text(scope.node, start.range)))
        }
        _ => return,
    };
    let finding = RULE.finding(end.range, message).note("SUBSTRING takes an end, not a length");
    context.report(scope.node, finding.suggest(end.range, &intended));
}

fn computes_a_position(expr: &Expr) -> bool {
    matches!(called(expr), Some((Role::IndexOf | Role::LastIndexOf | Role::StringSize | Role::Size, _)))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FOREACH sales GENERATE SUBSTRING(item, 4, 4);",
            expect![[r#"
                this is always empty, because it ends where it starts
                  | a = FOREACH sales GENERATE SUBSTRING(item, 4, 4);
                  |                                               ^
                note: SUBSTRING takes an end, not a length
                fix: write `8`
                  | a = FOREACH sales GENERATE SUBSTRING(item, 4, 8);
            "#]],
        );
        RULE.finds(
            "a = FOREACH sales GENERATE SUBSTRING(item, INDEXOF(item, '-', 0), 3);",
            expect![[r#"
                this end is fixed, but the start moves
                  | a = FOREACH sales GENERATE SUBSTRING(item, INDEXOF(item, '-', 0), 3);
                  |                                                                   ^
                note: SUBSTRING takes an end, not a length
                fix: write `INDEXOF(item, '-', 0) + 3`
                  | a = FOREACH sales GENERATE SUBSTRING(item, INDEXOF(item, '-', 0), INDEXOF(item, '-', 0) + 3);
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = FOREACH sales GENERATE SUBSTRING(item, 0, 4);");
        RULE.passes("a = FOREACH sales GENERATE SUBSTRING(item, INDEXOF(item, '-', 0), 1000);");
    }
}
