//! Compares snout with the answers recorded from Apache Pig. See tests/conformance/README.md.

mod case;
mod compare;
mod fixes;
mod pig_bugs;
mod releases;
mod renames;
mod stages;
#[cfg(unix)]
mod typed;

use std::collections::{BTreeMap, BTreeSet};
use std::{env, fs};

use rayon::prelude::*;

const LIST: &str = "expected-failures.tsv";

/// The stages of each case that are known to fail.
fn expected_failures() -> BTreeSet<(String, String)> {
    let mut expected = BTreeSet::new();
    for line in fs::read_to_string(case::folder().join(LIST)).unwrap().lines() {
        match line.split('\t').collect::<Vec<_>>()[..] {
            [id, stages, reason] if !reason.trim().is_empty() => {
                for stage in stages.split(',') {
                    expected.insert((id.to_owned(), stage.to_owned()));
                }
            }
            _ => panic!("a line of {LIST} needs a case, its stages and a reason, with tabs between them: {line}"),
        }
    }
    expected
}

#[test]
fn snout_agrees_with_pig() {
    let only = env::var("CONFORMANCE_ONLY").unwrap_or_default();
    let mut cases: Vec<_> =
        releases::with_other_releases(case::read_all()).into_iter().filter(|case| case.id.contains(&only)).collect();
    assert!(!cases.is_empty(), "no case has `{only}` in its name");
    cases.retain(|case| !case.needs_java() || crate::java::can_run(&case.id));

    let pool = rayon::ThreadPoolBuilder::new().stack_size(snout_project::STACK_BYTES).build().unwrap();
    let results: BTreeMap<_, _> =
        pool.install(|| cases.par_iter().map(|case| (&case.id, stages::failures(case))).collect());
    let agreeing = results.values().filter(|failures| failures.is_empty()).count();
    println!("{agreeing} of {} cases agree with Pig", results.len());

    let mut expected = expected_failures();
    let mut surprises = Vec::new();
    for (id, failures) in &results {
        for (stage, difference) in failures {
            if !expected.remove(&(id.to_string(), stage.to_string())) {
                surprises.push(format!("{id} [{stage}] {}", difference.replace(char::is_control, " ")));
            }
        }
    }
    for (id, stage) in expected {
        let was_tried = results.contains_key(&id);
        if was_tried {
            surprises.push(format!("{id} [{stage}] no longer fails: take it off {LIST}"));
        }
    }
    assert!(surprises.is_empty(), "{} surprises:\n{}", surprises.len(), surprises.join("\n"));
}
