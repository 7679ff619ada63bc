//! Compares the schemas and rows of random pipelines with those of a real Pig. See docs/random-pipelines.md.

mod answer;
mod oracle;

use std::collections::BTreeMap;

use answer::Answer;
use oracle::Oracle;

use crate::random::{Judge, Pipeline, pipeline};

/// The optimisations that docs/pig-bugs.md lists, and the property that turns each off.
const SWITCHES: &[(&str, &str)] = &[
    ("MergeForEach", "pig.optimizer.rules.disabled=MergeForEach"),
    ("the secondary key", "pig.exec.nosecondarykey=true"),
    ("ColumnMapKeyPrune", "pig.optimizer.rules.disabled=ColumnMapKeyPrune"),
    ("NestedLimitOptimizer", "pig.optimizer.rules.disabled=NestedLimitOptimizer"),
    ("PushUpFilter", "pig.optimizer.rules.disabled=PushUpFilter"),
    ("ConstantCalculator", "pig.optimizer.rules.disabled=ConstantCalculator"),
];

const ALL_OFF: &[&str] = &[
    "pig.optimizer.rules.disabled=all",
    "pig.exec.nocombiner=true",
    "pig.exec.nosecondarykey=true",
    "opt.accumulator=false",
    "opt.multiquery=false",
];

/// Crashes that no switch avoids: the bug's heading in docs/pig-bugs.md, and parts of Pig's message.
const CRASHES: &[(&str, &[&str])] = &[
    ("A nested operator after UNION", &["ERROR 2271", "invalid uid -1"]),
    ("One field twice in a nested FOREACH", &["ERROR 2270", "duplicate uid"]),
    ("A bytearray that has lost its loader", &["ERROR 1075"]),
    ("Two copies of a column in a bag", &["ERROR 1025", "in ProjectExpression"]),
    ("A bag or scalar that a short row lacks", &["IndexOutOfBoundsException", "in DefaultTuple"]),
    ("CONCAT of empty bytearrays", &["NullPointerException in DataByteArray"]),
    ("CONCAT of empty bytearrays", &["NullPointerException in SizeUtil"]),
    ("A nested CROSS of an alias and its source", &["multiple outputs"]),
];

#[test]
#[ignore = "it needs Pig's jars, and some minutes"]
fn random_pipelines_agree_with_pig() {
    let (mut oracle, mut counts, mut differing) = (Oracle::new(), BTreeMap::<String, usize>::new(), Vec::new());
    for seed in crate::seeds(0..1000) {
        let pipeline = pipeline(seed, Judge::Pig);
        let verdict = compare(&pipeline, &mut oracle);
        if let Err(difference) = &verdict {
            differing.push(seed);
            println!("=== seed-{seed}\n{difference}\n--- script.pig\n{}", pipeline.script);
            for (name, text) in &pipeline.files {
                print!("--- {name}\n{text}");
            }
        }
        *counts.entry(verdict.unwrap_or("differ".into())).or_default() += 1;
    }
    for (verdict, count) in &counts {
        println!("{count:6} {verdict}");
    }
    assert!(differing.is_empty(), "these seeds differ: {differing:?}");
}

/// How the two agree, or else how they differ.
fn compare(pipeline: &Pipeline, oracle: &mut Oracle) -> Result<String, String> {
    let all: Vec<&str> = pipeline.relations.iter().map(|relation| relation.alias.as_str()).collect();
    let outputs = pipeline.outputs();
    let (pig, snout) = (oracle.ask(pipeline, &all, &outputs, &[]), Answer::of_snout(pipeline, &outputs));
    let Some(difference) = pig.difference(&snout, &pipeline.relations) else {
        return match (&pig.failure, &snout.failure) {
            (Some(pig), Some(snout)) => Err(format!("the pipeline is not valid\n  Pig   {pig}\n  snout {snout}")),
            _ => Ok(if pig.has_rows() { "agree, with rows" } else { "agree, without rows" }.into()),
        };
    };
    if difference.starts_with("the schemas") || snout.failure.is_some() {
        return Err(difference);
    }
    let is_cause = |parts: &[&str]| pig.failure.iter().any(|cause| parts.iter().all(|part| cause.contains(part)));
    if let Some((bug, _)) = CRASHES.iter().find(|(_, parts)| is_cause(parts)) {
        return Ok(format!("Pig crashes: {bug}"));
    }
    let mut differs =
        |settings: &[&str]| oracle.ask(pipeline, &[], &outputs, settings).difference(&snout, &pipeline.relations);
    if let Some((name, _)) = SWITCHES.iter().find(|(_, setting)| differs(&[setting]).is_none()) {
        return Ok(format!("agree once Pig is without {name}"));
    }
    let Some(plain) = differs(ALL_OFF) else { return Err(format!("only with Pig's optimisations, {difference}")) };
    // The first relation that differs tells more than the last.
    let mut earliest = all.iter().filter(|_| pig.failure.is_none()).skip(1).filter_map(|alias| {
        let pig = oracle.ask(pipeline, &[], &[alias], ALL_OFF);
        pig.difference(&Answer::of_snout(pipeline, &[alias]), &pipeline.relations)
    });
    Err(earliest.next().unwrap_or(plain))
}
