//! Writes random pipelines as conformance cases, which `scripts/test-spark` translates and runs.
//! See docs/random-pipelines.md.

use snout_data::Release;

use crate::random::{Judge, Order, Pipeline, pipeline};

#[test]
#[ignore = "scripts/test-spark runs it"]
fn write_random_pipelines() {
    let path = std::env::var("RANDOM_CASES").expect("RANDOM_CASES names the file to write");
    let mut cases = String::new();
    for seed in crate::seeds(0..12) {
        cases += &as_case(seed, &pipeline(seed, Judge::Pig, Release::default()));
    }
    std::fs::write(path, cases).unwrap();
}

/// The last relation is dumped, and any other output is stored. The case has no answers.
fn as_case(seed: u64, pipeline: &Pipeline) -> String {
    let mut outputs = pipeline.relations.iter().filter(|relation| relation.is_output);
    let is_ordered = pipeline.script.contains("= ORDER ") && outputs.all(|output| output.order == Order::Pig);
    let flag = if is_ordered { " ordered" } else { "" };
    let mut case = format!("=== seed-{seed}{flag}\n--- script.pig\n{}", pipeline.script);

    let mut stored = pipeline.outputs();
    let dumped = stored.pop().expect("a pipeline has an output");
    for alias in stored {
        case += &format!("STORE {alias} INTO 'out';\n");
    }
    case += &format!("DUMP {dumped};\n");
    for (name, text) in &pipeline.files {
        case += &format!("--- {name}\n{text}");
    }
    case
}
