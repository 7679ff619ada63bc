//! snout warns of a bug on exactly the scripts on which a release of Pig differs from it.
//!
//! Each file in tests/conformance/pig-bugs has the answers of the release that it is named after.

use std::fs;

use rayon::prelude::*;

use super::case::{self, Case, SCRIPT};
use super::stages;
use crate::sandbox::files_in;

#[test]
fn snout_warns_where_a_bug_makes_pig_differ() {
    let mut cases = Vec::new();
    for path in files_in(&case::folder().join("pig-bugs")) {
        let release = path.file_stem().unwrap().to_str().unwrap();
        for case in case::read_cases("pig-bugs", &fs::read_to_string(&path).unwrap()) {
            cases.push(case.on_release(release, None));
        }
    }
    let pool = rayon::ThreadPoolBuilder::new().stack_size(snout_project::STACK_BYTES).build().unwrap();
    let judge = |case: &Case| Some(format!("{}: {}", case.id, surprise(case)?));
    let surprises: Vec<String> = pool.install(|| cases.par_iter().filter_map(judge).collect());
    assert!(surprises.is_empty(), "{} surprises:\n{}", surprises.len(), surprises.join("\n"));
}

/// With the flag `pig-bug`, both `check` and `run` must warn. With `pig-bug-in-data`, only `run` must.
fn surprise(case: &Case) -> Option<String> {
    let is_in_script = case.has_flag("pig-bug");
    let has_bug = is_in_script || case.has_flag("pig-bug-in-data");
    let differences = stages::failures(case);
    if differences.is_empty() == has_bug {
        return Some(if has_bug { "snout agrees with Pig".to_owned() } else { format!("{differences:?}") });
    }
    for (command, should_warn) in [("check", is_in_script), ("run", has_bug)] {
        if command == "run" && case.has_flag("check-only") {
            continue;
        }
        let output = case.lay_out().snout(&format!("{command} {} {SCRIPT}", case.arguments()));
        if (output.stdout + &output.stderr).contains("warning[pig-bug]") != should_warn {
            return Some(format!("{command} {}", if should_warn { "does not warn" } else { "warns" }));
        }
    }
    None
}
