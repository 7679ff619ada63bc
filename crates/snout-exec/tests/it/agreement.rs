//! Seeded random pipelines give the same rows optimised, in parallel and spilling as they do run plainly.

use fastrand::Rng;
use snout_data::Release;
use snout_exec::Options;

use crate::job::{Job, in_pieces};
use crate::random::{Judge, Order, Pipeline, pipeline};
use crate::rows::typed_rows;

#[test]
fn every_way_of_running_gives_the_same_rows() {
    let (seeds, mut spilling, mut with_rows) = (crate::seeds(0..100), 0, 0);
    for seed in seeds.clone() {
        let pipeline = pipeline(seed, Judge::Snout, Release::default());
        let (has_rows, spills) =
            compare(&pipeline).unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{}", pipeline.script));
        with_rows += usize::from(has_rows);
        spilling += usize::from(spills);
    }
    println!("of {} pipelines, {with_rows} gave rows and {spilling} spilled", seeds.clone().count());
    assert!(with_rows.min(spilling) * 2 > seeds.count());
}

/// Tells whether there were rows, and whether any spilled.
fn compare(pipeline: &Pipeline) -> Result<(bool, bool), String> {
    let job = pipeline.job(&pipeline.outputs())?;
    let run = |options: &Options| job.collect(options).map_err(|error| format!("{error}, with {options:?}"));
    let plain = run(&Options { optimise: false, threads: 1.try_into().ok(), ..Options::default() })?;
    // The order of a bag is that of the rows from which it was made.
    let sorts_bags = pipeline.relations.iter().any(|relation| relation.order == Order::Nobody);
    let mut spills = false;
    for options in [Options::default(), in_pieces(), Options { memory: Some(4 << 10), ..in_pieces() }] {
        let summary = run(&options)?;
        let outputs = pipeline.relations.iter().filter(|relation| relation.is_output);
        for (relation, (expected, got)) in outputs.zip(plain.collected.iter().zip(&summary.collected)) {
            let [mut expected, mut got] = [expected, got].map(|collected| typed_rows(&collected.rows, sorts_bags));
            if relation.order == Order::Nobody {
                expected.sort();
                got.sort();
            }
            if let Some(row) = (0..expected.len().max(got.len())).find(|&row| expected.get(row) != got.get(row)) {
                let (alias, expected, got) = (&relation.alias, expected.get(row), got.get(row));
                return Err(format!("row {row} of {alias} is {got:?}, not {expected:?}, with {options:?}"));
            }
        }
        let is_miscounted = |(node, count): &(_, &u64)| plain.row_counts.get(*node).is_some_and(|own| own != *count);
        if let Some((node, _)) = summary.row_counts.iter().find(is_miscounted) {
            return Err(format!("the rows of {node:?} are miscounted, with {options:?}"));
        }
        spills |= summary.spilled_bytes > 0;
    }
    Ok((plain.collected.iter().any(|collected| !collected.rows.is_empty()), spills))
}

#[test]
fn floating_sums_do_not_depend_on_threads_splits_or_memory() {
    let mut random = Rng::with_seed(1);
    let rows: Vec<(usize, f64)> =
        (0..6000).map(|row| (row % 500, random.f64() * 10f64.powi(random.i32(0..6)))).collect();
    let text: String = rows.iter().map(|(key, number)| format!("{key}\t{number}\n")).collect();
    let script = "a = LOAD 'a' AS (k:int, x:double); g = GROUP a BY k; s = FOREACH g GENERATE SUM(a.x); DUMP s;";
    let sum = |key| rows.iter().filter(|row| row.0 == key).map(|row| row.1).sum();
    let expected: String = (0..500).map(|key| format!("({})\n", snout_data::Value::Double(sum(key)))).collect();
    let job = Job::new(script, &[("a", &text)]);
    for options in [Options::default(), in_pieces(), Options { memory: Some(16 << 10), ..in_pieces() }] {
        assert_eq!(job.run(&options).unwrap().0[0], expected, "{options:?}");
    }
}
