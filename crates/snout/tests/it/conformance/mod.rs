//! Compares snout with the answers recorded from Apache Pig. See tests/conformance/README.md.

mod case;
mod compare;
mod fixes;
mod renames;
mod stages;

use std::collections::BTreeMap;
use std::{env, fs};

use rayon::prelude::*;

const LIST: &str = "expected-failures.tsv";

/// The stages of a case that are known to fail, and why.
struct Expected {
    stages: Vec<String>,
    reason: String,
}

fn read_list() -> BTreeMap<String, Expected> {
    let entry = |line: &str| match line.split('\t').collect::<Vec<_>>()[..] {
        [id, stages, reason] if !reason.trim().is_empty() => {
            (id.to_owned(), Expected { stages: stages.split(',').map(str::to_owned).collect(), reason: reason.into() })
        }
        _ => panic!("a line of {LIST} needs a case, its stages and a reason, with tabs between them: {line}"),
    };
    fs::read_to_string(case::folder().join(LIST)).unwrap().lines().map(entry).collect()
}

fn write_list(list: &BTreeMap<String, Expected>) {
    let lines = list.iter().map(|(id, Expected { stages, reason })| format!("{id}\t{}\t{reason}\n", stages.join(",")));
    fs::write(case::folder().join(LIST), lines.collect::<String>()).unwrap();
}

#[test]
fn snout_agrees_with_pig() {
    let only = env::var("CONFORMANCE_ONLY").unwrap_or_default();
    let update = env::var("CONFORMANCE_UPDATE").unwrap_or_default();
    assert!(["", "shrink", "all"].contains(&update.as_str()), "CONFORMANCE_UPDATE is `shrink` or `all`");
    let mut cases: Vec<_> = case::read_all().into_iter().filter(|case| case.id.contains(&only)).collect();
    assert!(!cases.is_empty(), "no case has `{only}` in its name");
    let unable: Vec<_> = cases.extract_if(.., |case| case.needs_java() && !crate::java::can_run(&case.id)).collect();

    let pool = rayon::ThreadPoolBuilder::new().stack_size(snout_project::STACK_BYTES).build().unwrap();
    let results: BTreeMap<_, _> =
        pool.install(|| cases.par_iter().map(|case| (&case.id, stages::failures(case))).collect());
    let agreeing = results.values().filter(|failures| failures.is_empty()).count();
    println!("{agreeing} of {} cases agree with Pig", results.len());

    let mut list = read_list();
    let mut stale = vec![];
    list.retain(|id, expected| {
        let fails = |stage: &String| results.get(id).is_some_and(|failures| failures.contains_key(stage.as_str()));
        let was_tried = id.contains(&only) && !unable.iter().any(|case| case.id == *id);
        let passing = expected.stages.extract_if(.., |stage| was_tried && !fails(stage));
        stale.extend(passing.map(|stage| format!("{id} [{stage}] no longer fails: take it off {LIST}")));
        !expected.stages.is_empty()
    });
    let mut unexpected = vec![];
    for (id, failures) in &results {
        for (stage, difference) in failures {
            let reason = difference.replace(char::is_control, " ");
            if list.get(*id).is_some_and(|expected| expected.stages.iter().any(|listed| listed == stage)) {
                continue;
            }
            match update.as_str() {
                "all" => list
                    .entry(id.to_string())
                    .or_insert(Expected { stages: vec![], reason })
                    .stages
                    .push(stage.to_string()),
                _ => unexpected.push(format!("{id} [{stage}] {reason}")),
            }
        }
    }
    match update.is_empty() {
        true => unexpected.extend(stale),
        false => write_list(&list),
    }
    assert!(unexpected.is_empty(), "{} surprises:\n{}", unexpected.len(), unexpected.join("\n"));
}
