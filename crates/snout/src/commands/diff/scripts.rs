//! `snout diff` of two versions of a script, or of a script and its port.

use std::path::PathBuf;

use clap::Args;

use super::Format;
use crate::exit::{Outcome, Stop};

#[derive(Args)]
#[command(next_help_heading = "Comparing scripts")]
#[group(id = "scripts")]
pub(super) struct Flags {
    /// Compare every script that has changed since this Git revision
    #[arg(long, value_name = "REVISION")]
    since: Option<String>,
    /// Compare the script with a command that is meant to do the same job
    #[arg(long, value_name = "COMMAND", conflicts_with = "since")]
    against: Option<String>,
}

impl Flags {
    pub(super) fn names_other_version(&self) -> bool {
        self.since.is_some() || self.against.is_some()
    }
}

pub(super) fn main(_paths: &[PathBuf], _flags: Flags, _format: Format) -> Outcome {
    Err(Stop::usage("snout cannot compare scripts yet"))
}
