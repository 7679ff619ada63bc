use std::path::Path;
use std::{env, fs};

use snout_functions::{function, functions, is_bundled_class, reference_page};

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
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/functions.md");
    let page = reference_page().to_string();
    if env::var_os("UPDATE_EXPECTATIONS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    let stored = fs::read_to_string(path).unwrap();
    assert!(stored.lines().eq(page.lines()), "docs/functions.md is stale: run this test with UPDATE_EXPECTATIONS=1");
}
