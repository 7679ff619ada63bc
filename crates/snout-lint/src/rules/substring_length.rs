use snout_plan::Expr;

use crate::context::{Context, Site, found};
use crate::expressions::{called, constant_number};
use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "substring-length",
    level: WARNING,
    what: "Finds SUBSTRING with a length where it takes an end.",
    why: "The third argument is the position after the last character, not a length as in SQL. An end before \
        the start gives null.",
    example: [
        "t = LOAD 'days' AS (day:chararray);\n\
        months = FOREACH t GENERATE SUBSTRING(day, 5, 2);",
        "t = LOAD 'days' AS (day:chararray);\n\
        months = FOREACH t GENERATE SUBSTRING(day, 5, 7);",
    ],
    check: Check::Expr(check),
};

fn check(context: &mut Context<'_>, site: &Site<'_>, expr: &Expr) {
    let Some(("SUBSTRING", [_, start, end])) = called(expr) else { return };
    let Some(length) = constant_number(end).filter(|length| *length > 0.0) else { return };
    let is_found = |part: &Expr| matches!(called(part), Some(("INDEXOF" | "LAST_INDEX_OF" | "StringSize" | "SIZE", _)));
    let (message, meant) = match constant_number(start) {
        Some(start) if length < start => {
            ("this is always null, because the end is before the start", (start + length).to_string())
        }
        Some(start) if length == start => {
            ("this is always empty, because it ends where it starts", (start + length).to_string())
        }
        None if start.find(&is_found).is_some() && length <= 10.0 => {
            ("this end is fixed, but the start moves", format!("{} + {length}", context.text(site.node, start.range)))
        }
        _ => return,
    };
    let finding = found(end.range, message).note("SUBSTRING takes an end, not a length");
    context.report(site.node, finding.fix(format!("write `{meant}`"), end.range, meant));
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
