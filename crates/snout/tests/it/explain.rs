use std::collections::BTreeSet;
use std::fs;

use regex::Regex;

use crate::sandbox::{Sandbox, files_in, repository};

#[test]
fn it_explains_numbers_codes_functions_and_loaders() {
    let sandbox = Sandbox::new(&[]);
    for (name, said) in [
        ("1025", "ERROR 1025: a field does not exist"),
        ("ERROR 1066:", "Unable to open iterator"),
        ("unknown-field", "A GROUP moves the fields into a bag"),
        ("null-comparison", "Write instead:"),
        ("substring", "org.apache.pig.builtin.SUBSTRING"),
        ("org.apache.pig.builtin.COUNT", "COUNT("),
        ("CSVExcelStorage", "org.apache.pig.piggybank.storage.CSVExcelStorage"),
    ] {
        sandbox.snout(&format!("explain {name}")).exits(0).says(said);
    }
}

#[test]
fn an_unknown_name_gets_a_hint() {
    let sandbox = Sandbox::new(&[]);
    sandbox.snout("explain TOKENISE").exits(2).says("did you mean `TOKENIZE`?");
    sandbox.snout("explain 6001").exits(2).says("blame the cluster");
}

#[test]
fn every_error_number_in_the_sources_has_an_entry() {
    let page = include_str!("../../../../docs/pig-errors.md");
    let given = Regex::new(r"(?-u)pig_error\((\d+)\)").unwrap();
    let mut names = BTreeSet::new();
    for member in fs::read_dir(repository().join("crates")).unwrap() {
        let sources = files_in(&member.unwrap().path().join("src"));
        for path in sources.iter().filter(|path| path.extension().is_some_and(|extension| extension == "rs")) {
            let text = fs::read_to_string(path).unwrap();
            names.extend(given.captures_iter(&text).map(|found| found.extract::<1>().1[0].to_owned()));
        }
    }
    assert!(names.contains("1025"));
    names.retain(|name| !page.contains(&format!("\n## {name}: ")));
    assert!(names.is_empty(), "add these to docs/pig-errors.md: {names:?}");
}
