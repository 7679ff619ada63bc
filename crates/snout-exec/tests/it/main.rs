//! Runs scripts through the checker and the executor.

mod against_pig;
mod agreement;
mod bag_uses;
mod failures;
mod for_spark;
#[cfg(unix)]
mod full_disk;
mod job;
mod large_keys;
mod random;
mod results;
mod rows;
mod shortcuts;
mod statistics;
mod summaries;
mod traces;

use std::ops::Range;

/// The seeds of a test of random pipelines: those of `SEEDS=FIRST..END`, or else the usual ones.
fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var("SEEDS") else { return usual };
    let (first, end) = range.split_once("..").expect("SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}
