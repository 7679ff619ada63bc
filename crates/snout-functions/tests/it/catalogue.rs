use expect_test::expect_file;
use snout_functions::storage::{Layout, StorageFacts, Target, namesake, storage};
use snout_functions::{Role, function, functions, is_bundled_class, reference_page};

#[test]
fn names_are_found_as_pig_finds_them() {
    assert_eq!(function("COUNT").unwrap().class, "org.apache.pig.builtin.COUNT");
    assert_eq!(function("org.apache.pig.builtin.COUNT"), function("COUNT"));
    assert_eq!(function("GFAny").unwrap().name(), "GFAny");
    assert!(function("org.apache.pig.piggybank.evaluation.math.POW").is_some());
    for name in ["count", "builtin.COUNT", "OUNT", "POW", "PigStorage", ""] {
        assert_eq!(function(name), None, "{name}");
    }
    assert!(is_bundled_class("PigStorage") && is_bundled_class("RoundRobinPartitioner") && is_bundled_class("SUM"));
    assert!(!is_bundled_class("com.example.SUM"));
}

#[test]
fn each_class_is_declared_once() {
    for declared in functions() {
        assert!(std::ptr::eq(function(declared.name()).unwrap(), declared), "{declared:?}");
    }
}

#[test]
fn each_listed_function_that_runs_has_an_example() {
    for listed in functions().filter(|function| function.listed) {
        assert_eq!(listed.example.is_some(), listed.is_runnable(), "{listed:?}");
    }
}

#[test]
fn the_reference_page_is_current() {
    expect_file![concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/functions.md")]
        .assert_eq(&reference_page().to_string());
}

#[test]
fn a_role_finds_the_built_in_function_before_piggybanks_copy() {
    for (role, name) in [(Role::Random, "RANDOM"), (Role::ToDateWithPattern, "ToDate2ARGS"), (Role::Upper, "UPPER")] {
        assert_eq!(role.function().name(), name);
    }
    assert_eq!(function("org.apache.pig.piggybank.evaluation.string.UPPER").unwrap().role, Some(Role::Upper));
}

fn facts(class: &str, options: &[&str]) -> StorageFacts<'static> {
    storage(class).unwrap().facts(options.iter().map(ToString::to_string).collect::<Vec<_>>().leak())
}

#[test]
fn a_delimiter_is_the_same_however_it_is_spelled() {
    let stored = facts("PigStorage", &[]);
    for tab in ["\t", r"\t", r"\u0009", r"\x9"] {
        assert_eq!(facts("PigStorage", &[tab]).layout, stored.layout, "{tab}");
    }
    assert_ne!(facts("PigStorage", &[","]).layout, stored.layout);
    assert_eq!(facts("PigStorage", &["${D}"]).layout, Some(Layout::DelimitedAsWritten("${D}")));
}

#[test]
fn only_a_storer_of_files_that_does_not_overwrite_needs_a_new_folder() {
    assert!(facts("ParquetStorer", &[]).needs_new_folder());
    assert!(facts("PigStorage", &[",", "-overwrite false"]).needs_new_folder());
    assert!(!facts("PigStorage", &["${D}", "-overwrite true"]).needs_new_folder());
    assert!(!facts("org.apache.hcatalog.pig.HCatStorer", &[]).needs_new_folder());
    assert_eq!(namesake("com.example.HBaseStorage").unwrap().facts(&[]).target, Target::HBaseTable);
}
