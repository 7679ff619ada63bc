//! `snout diff` of two outputs.

use std::path::Path;

use clap::Args;

use super::Format;
use crate::exit::{Outcome, Stop};

#[derive(Args)]
#[command(next_help_heading = "Comparing outputs")]
#[group(id = "outputs")]
pub(super) struct Flags {}

pub(super) fn main(_first: &Path, _second: &Path, _flags: Flags, _format: Format) -> Outcome {
    Err(Stop::usage("snout cannot compare two outputs yet"))
}
