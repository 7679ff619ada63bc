//! Runs scripts through the checker and the executor.

mod agreement;
mod failures;
mod job;
mod results;
mod summaries;
