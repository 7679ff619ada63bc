use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "unused-suppression",
    level: WARNING,
    what: "Finds a `snout: allow` comment that suppresses nothing, or that names an unknown rule.",
    why: "Such a comment describes a problem that no longer exists, and would suppress a real finding later.",
    example: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        -- snout: allow(null-comparison)\n\
        known = FILTER sales BY shop IS NOT NULL;",
    corrected: "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        known = FILTER sales BY shop IS NOT NULL;",
    check: Check::Suppressions,
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::RULE;

    #[test]
    fn finds_the_mistake() {
        RULE.finds(
            "a = FILTER sales BY shop == null; -- snout: allow(null-comparisons)",
            expect![[r#"
                there is no rule named `null-comparisons`
                  | a = FILTER sales BY shop == null; -- snout: allow(null-comparisons)
                  |                                                   ^^^^^^^^^^^^^^^^
                fix: write `null-comparison`
                  | a = FILTER sales BY shop == null; -- snout: allow(null-comparison)
            "#]],
        );
    }

    #[test]
    fn passes_similar_scripts() {
        RULE.passes("a = LIMIT sales 1; -- snout: allow(header-row, dump-in-batch)");
    }
}
