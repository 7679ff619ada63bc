use rustc_hash::FxHashMap;
use snout_analysis::{Target, shortest_names};
use snout_syntax::{ast, is_reserved};

use crate::context::Context;
use crate::rule::{Check, OPT_IN, Rule, Suggest};

pub(crate) const RULE: Rule = Rule {
    name: "position-for-name",
    level: OPT_IN,
    what: "Finds a position, such as `$3`, that refers to a column which has a name.",
    why: "Positions count from 0, and they shift without a warning when a column is added upstream or a JOIN keeps \
        both keys. A name keeps referring to the same column.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        prices = FOREACH sales GENERATE $2;",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        prices = FOREACH sales GENERATE price;",
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let mut names_by_row = FxHashMap::default();
    for placed in &context.analysis.statements {
        // In a macro, the same position may have another name in each call.
        let (Some(checked), None) = (&placed.checked, &placed.call) else { continue };
        for reference in &checked.references {
            let Target::Field(used) = &reference.target else { continue };
            let ast::Column::Position { index: position, range } = used.written else { continue };
            let (Some(row), Some(index)) = (&used.among, used.index) else { continue };
            let names = names_by_row.entry(row).or_insert_with(|| shortest_names(row));
            let Some(name) = names[index] else { continue };
            if name != "group" && is_reserved(name) {
                continue;
            }
            let finding = RULE.finding(range, format!("`${position}` is `{name}`")).suggest(range, name);
            context.report_at_span(placed.source.locate(&finding, placed.range.start()));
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
            "a = FOREACH either GENERATE $6;",
            expect![[r#"
                `$6` is `shops::shop`
                  | a = FOREACH either GENERATE $6;
                  |                             ^^
                fix: write `shops::shop`
                  | a = FOREACH either GENERATE shops::shop;
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("b = LOAD 'b'; a = FOREACH b GENERATE $0;");
    }
}
