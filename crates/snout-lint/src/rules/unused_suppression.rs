use crate::rule::{Check, Rule, WARNING};

pub(crate) const RULE: Rule = Rule {
    name: "unused-suppression",
    level: WARNING,
    what: "Finds a `snout: allow` comment that allows nothing, or names no rule.",
    why: "It would hide a later mistake, and tells the reader of one that is gone.",
    example: [
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        -- snout: allow(null-comparison)\n\
        known = FILTER sales BY shop IS NOT NULL;",
        "sales = LOAD 'sales' AS (shop:chararray, units:int, price:double);\n\
        known = FILTER sales BY shop IS NOT NULL;",
    ],
    check: Check::Suppressions,
};

#[test]
fn tells_the_mistake_from_its_twins() {
    RULE.fixes("a = FILTER sales BY shop == null; -- snout: allow(null-comparisons)", "allow(null-comparison)");
    RULE.passes("a = LIMIT sales 1; -- snout: allow(header-row, dump-in-batch)");
}
