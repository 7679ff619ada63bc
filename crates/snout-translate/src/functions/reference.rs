//! The page that lists each function's translation, and the tests that keep the table whole.

use std::fmt::Write;

use expect_test::expect_file;
use snout_functions::functions;

use super::{FAMILIES, entries_of, short_name};

const INTRODUCTION: &str = "\
# Functions on Spark

This page lists what `snout translate` writes for each of Pig's functions. `F` is `pyspark.sql.functions`, and `pig` is
the helper package that is written beside the job. A name with a package, such as `string.Reverse`, or marked
\"piggybank\" is in `org.apache.pig.piggybank.evaluation`. [Values on Spark](spark-values.md) describes types and operators.

The page is generated from `crates/snout-translate/src/functions`. To update it, run
`UPDATE_EXPECT=1 cargo test -p snout-translate reference`.
";

fn shown(class: &str) -> String {
    match class.strip_prefix('.') {
        Some(name) if name.contains('.') => format!("`{name}`"),
        Some(name) => format!("`{name}` (piggybank)"),
        None => format!("`{class}`"),
    }
}

#[test]
fn the_page_is_up_to_date() {
    let is_listed = |class: &&str| functions().any(|function| function.listed && short_name(function) == *class);
    let mut page = INTRODUCTION.to_owned();
    for family in FAMILIES {
        let heading = if family.entries.iter().all(|entry| entry.translate.is_none()) { "Reason" } else { "On Spark" };
        write!(page, "\n## {}\n\n| Function | {heading} |\n|---|---|\n", family.title).unwrap();
        for entry in family.entries {
            let names: Vec<String> = entry.classes.split_whitespace().filter(is_listed).map(shown).collect();
            if !names.is_empty() {
                writeln!(page, "| {} | {} |", names.join(", "), entry.summary).unwrap();
            }
        }
    }
    expect_file!["../../../../docs/spark-functions.md"].assert_eq(&page);
}

#[test]
fn each_function_has_one_translation_or_refusal() {
    let wrong: Vec<&str> = functions().filter(|function| entries_of(function).count() != 1).map(short_name).collect();
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn each_entry_names_real_classes() {
    for entry in FAMILIES.into_iter().flat_map(|family| family.entries) {
        for class in entry.classes.split_whitespace() {
            assert!(functions().any(|function| short_name(function) == class), "{class}");
        }
    }
}
