use rustc_hash::FxHashMap;
use snout_analysis::{FieldUse, Target, shortest_names};
use snout_syntax::is_reserved;

use crate::context::{Context, found};
use crate::rule::{Check, OPT_IN, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "position-for-name",
    level: OPT_IN,
    what: "Finds a position, such as `$3`, for a column that has a name.",
    why: "Positions count from 0, and shift without a word when a column is added further up or a JOIN keeps \
        both keys. A name does not.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        prices = FOREACH sales GENERATE $2;",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        prices = FOREACH sales GENERATE price;",
    ],
    check: Check::Script(check),
};

fn check(context: &mut Context<'_>) {
    let analysis = context.analysis;
    let mut names = FxHashMap::default();
    for placed in analysis.statements.iter().filter(|placed| placed.call.is_none() && placed.text().contains('$')) {
        for reference in placed.checked.iter().flat_map(|checked| &checked.references) {
            let written = &placed.text()[reference.range];
            let Target::Field(FieldUse { among: Some(row), index: Some(index), .. }) = &reference.target else {
                continue;
            };
            let name = || names.entry(row).or_insert_with(|| shortest_names(row))[*index];
            let Some(name) = written.starts_with('$').then(name).flatten() else { continue };
            if name != "group" && is_reserved(name) {
                continue;
            }
            let finding = found(reference.range, format!("`{written}` is `{name}`")).fix(
                format!("write `{name}`"),
                reference.range,
                name,
            );
            context.push(placed.source.locate(&finding, placed.range.start()));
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
