//! Tests that cover every rule: its example, the example's snapshot, and its section in docs/rules.md.

use expect_test::expect_file;

use crate::RULES;

const INTRODUCTION: &str = "\
# Lint rules

This page is generated from the rules; `UPDATE_EXPECT=1 cargo test -p snout-lint` rewrites it.
`snout explain NAME` prints one rule's section, and [Linting](linting.md) describes how to set levels and suppress findings.

| Rule | Default | Finds |
|---|---|---|
";

/// A new rule fails here until its finding is in the file.
#[test]
fn every_rule_has_a_snapshot_of_its_example() {
    let mut snapshots = Vec::new();
    for rule in RULES {
        let snapshot = rule.snapshot(rule.example, rule.example_data().unwrap_or_default());
        snapshots.push(format!("== {}\n{snapshot}", rule.name));
    }
    expect_file!["examples.txt"].assert_eq(&snapshots.join("\n"));
}

#[test]
fn every_corrected_example_passes() {
    for rule in RULES {
        assert_eq!(rule.findings(rule.corrected, rule.example_data().unwrap_or_default()), [], "{}", rule.name);
    }
}

#[test]
fn rules_are_listed_once_in_alphabetical_order() {
    for pair in RULES.windows(2) {
        assert!(pair[0].name < pair[1].name, "{} is listed before {}", pair[0].name, pair[1].name);
    }
}

#[test]
fn the_reference_page_is_up_to_date() {
    let mut page = INTRODUCTION.to_owned();
    for rule in RULES {
        let what = rule.what.replace('|', "\\|");
        page += &format!("| [`{0}`](#{0}) | {1} | {what} |\n", rule.name, rule.default_level());
    }
    for rule in RULES {
        page += &format!("\n## {}\n\n{}", rule.name, rule.page());
    }
    expect_file!["../../../../docs/rules.md"].assert_eq(&page);
}
