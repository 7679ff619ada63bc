//! The cases as Pig's other releases answer them. See tests/conformance/README.md.

use std::collections::BTreeMap;
use std::{env, fs};

use rayon::prelude::*;

use super::case::{Case, SCRIPT, folder, read_all, read_cases, read_table};
use crate::sandbox::files_in;

/// The topics whose cases are tried on every release, whether or not their answers differ.
const ON_EVERY_RELEASE: &str = "releases/";

/// The cases whose answers differ, but on which `--upgrade-to` is silent.
const WITHOUT_UPGRADE_WARNING: &[&str] = &[
    // Only the data shows the difference.
    "releases/extra-fields-beyond-a-stored-schema",
    "releases/flatten-map-inside-a-bytearray",
    "releases/multi-storage-key-with-a-slash",
    "reports/flatten-short-tuple-shifts-columns",
    // Only the code of a user's function shows the difference.
    "java-contracts/end-of-input-in-a-dump",
    "java-contracts/end-of-input-without-rows",
    "java-contracts/function-with-its-own-caster",
    "java-contracts/rows-held-until-the-end-of-input",
    "udf-java/bytearray-in-and-out",
    // An unset type is described as bytearray.
    "builtins/tobag-of-mixed-types",
    "functions-more/tobag-of-mixed-types-has-no-type",
    "schemas/builtin-tobag-of-complex",
    // The names differ, but the script neither describes nor stores them.
    "front-end-edges/short-names-after-a-dump",
    "front-end-edges/short-names-inside-a-bag",
    // Both releases refuse the script, on different lines.
    "syntax-errors/missing-semicolon-before-blank-lines-and-comment",
    "syntax-errors/missing-semicolon-before-dump",
    "validators/macro-with-otherwise-all",
];

#[test]
fn an_upgrade_is_reported_where_pigs_answers_differ() {
    let cases = read_all();
    let by_id: BTreeMap<&str, &Case> = cases.iter().map(|case| (case.id.as_str(), case)).collect();
    for (release, recorded) in recorded_answers() {
        let is_missed = |id: &&str| {
            if WITHOUT_UPGRADE_WARNING.contains(id) {
                return false;
            }
            let flags = format!("--strict --trust --upgrade-to {release} {}", by_id[id].arguments().trim());
            let output = by_id[id].lay_out().snout(&format!("check {flags} {SCRIPT}"));
            !output.stdout.contains("warning[upgrade]")
        };
        let ids = recorded.par_iter().map(|case| &case.id[release.len() + 1..]);
        assert_eq!(ids.filter(is_missed).collect::<Vec<_>>(), [""; 0], "on Pig {release}");
    }
}

/// Adds each case whose answers differ on another release. `CONFORMANCE_RELEASE` names one that gets all the cases.
pub(super) fn with_other_releases(cases: Vec<Case>) -> Vec<Case> {
    let whole = env::var("CONFORMANCE_RELEASE").ok();
    let mut all = if whole.is_none() { cases.clone() } else { Vec::new() };
    for (release, recorded) in recorded_answers() {
        if whole.as_ref().is_some_and(|whole| *whole != release) {
            continue;
        }
        let mut changes: BTreeMap<&str, &Case> = recorded.iter().map(|case| (case.id.as_str(), case)).collect();
        for case in &cases {
            let changed = changes.remove(format!("{release}/{}", case.id).as_str());
            if changed.is_some() || whole.is_some() || case.id.starts_with(ON_EVERY_RELEASE) {
                all.push(case.on_release(&release, changed));
            }
        }
        assert!(changes.is_empty(), "these answers have no case: {:?}", changes.keys());
    }
    all
}

/// The differing answers of each release, from `RELEASE.cases` and `RELEASE.TOPIC.table`.
fn recorded_answers() -> BTreeMap<String, Vec<Case>> {
    let mut answers = BTreeMap::<String, Vec<Case>>::new();
    for path in files_in(&folder().join("releases")) {
        let (stem, text) = (path.file_stem().unwrap().to_str().unwrap(), fs::read_to_string(&path).unwrap());
        let (release, cases) = if path.extension().unwrap() == "table" {
            let (release, topic) = stem.rsplit_once('.').unwrap();
            (release, read_table(&format!("{release}/{topic}"), &text))
        } else {
            (stem, read_cases(stem, &text))
        };
        answers.entry(release.to_owned()).or_default().extend(cases);
    }
    answers
}
