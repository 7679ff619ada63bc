//! The cases as Pig's other releases answer them. See tests/conformance/README.md.

use std::collections::BTreeMap;
use std::{env, fs};

use super::case::{Case, folder, read_cases, read_table};
use crate::sandbox::files_in;

/// The topics whose cases are tried on every release, whether or not their answers differ.
const ON_EVERY_RELEASE: &str = "releases/";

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
