//! Compares random pipelines with a real Pig, which must differ where snout warns of a bug and nowhere else.
//! See docs/random-pipelines.md.

mod answer;
mod oracle;

use std::collections::BTreeMap;

use answer::Answer;
use oracle::Oracle;
use snout_data::Release;

use crate::random::{Judge, Pipeline, pipeline};

/// The share of Pig's failures that must have a warning, and of the warnings that must be right.
const LEAST_SHARE: f64 = 0.9;

/// A warning from `check` is about the script, and a few random rows often miss the bug or hide its effect.
const OTHER_INPUTS: u64 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    AgreeWithRows,
    AgreeWithoutRows,
    /// Both refuse the script or fail the job.
    BothFail,
    DifferWithWarning,
    /// `check` warns, and Pig differs only when the same script reads other rows.
    DifferOnOtherRows,
    DifferWithoutWarning,
    AgreeDespiteWarning,
}

#[test]
#[ignore = "it needs Pig's jars, and some minutes"]
fn random_pipelines_agree_with_pig_unless_snout_warns() {
    let release: Release = std::env::var("PIG_VERSION").map_or(Release::default(), |name| name.parse().unwrap());
    let (mut oracle, mut counts) = (Oracle::new(release), BTreeMap::<Verdict, u32>::new());
    for seed in crate::seeds(0..500) {
        let pipeline = pipeline(seed, Judge::Pig, release);
        let (verdict, details) = compare(&pipeline, &mut oracle);
        if matches!(verdict, Verdict::BothFail | Verdict::DifferWithoutWarning | Verdict::AgreeDespiteWarning) {
            println!("=== seed-{seed}\n{verdict:?}: {details}\n--- script.pig\n{}", pipeline.script_with_stores());
            for (name, text) in &pipeline.files {
                print!("--- {name}\n{text}");
            }
        }
        *counts.entry(verdict).or_default() += 1;
    }
    for (verdict, count) in &counts {
        println!("{count:6} {verdict:?}");
    }
    let count = |verdict| f64::from(counts.get(&verdict).copied().unwrap_or(0));
    let right = count(Verdict::DifferWithWarning);
    assert!(
        right >= LEAST_SHARE * (right + count(Verdict::DifferWithoutWarning)),
        "too many differences have no warning"
    );
    let right = right + count(Verdict::DifferOnOtherRows);
    assert!(right >= LEAST_SHARE * (right + count(Verdict::AgreeDespiteWarning)), "too many warnings are wrong");
}

/// The verdict, with the difference or the warnings.
fn compare(pipeline: &Pipeline, oracle: &mut Oracle) -> (Verdict, String) {
    let (pig, snout) = (oracle.ask(pipeline), Answer::of_snout(pipeline));
    let warnings = [&snout.script_warnings[..], &snout.data_warnings].concat();
    match (pig.difference(&snout, &pipeline.relations), &warnings[..]) {
        (Some(difference), []) => (Verdict::DifferWithoutWarning, difference),
        (Some(difference), _) => (Verdict::DifferWithWarning, difference),
        (None, _) if let Some(failure) = snout.failure => (Verdict::BothFail, failure),
        (None, []) if pig.has_rows() => (Verdict::AgreeWithRows, String::new()),
        (None, []) => (Verdict::AgreeWithoutRows, String::new()),
        (None, _) if !snout.script_warnings.is_empty() && differs_on_other_rows(pipeline, oracle) => {
            (Verdict::DifferOnOtherRows, String::new())
        }
        (None, warnings) => (Verdict::AgreeDespiteWarning, warnings.join("\n")),
    }
}

/// Rows that meet a bug of their own do not count.
fn differs_on_other_rows(pipeline: &Pipeline, oracle: &mut Oracle) -> bool {
    (0..OTHER_INPUTS).any(|seed| {
        let other = pipeline.with_other_rows(seed);
        let snout = Answer::of_snout(&other);
        snout.data_warnings.is_empty() && oracle.ask(&other).difference(&snout, &other.relations).is_some()
    })
}
