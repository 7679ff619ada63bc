//! Compares two outputs, two versions of a script, or a script and its port. See docs/diff.md.

mod downstream;
mod links;
pub mod outputs;
mod port;
pub mod render;
mod revision;
mod scripts;

pub use downstream::Downstream;
pub use port::{Counterpart, Misuse, PortRequest, Program, ProgramFile, ProgramRun, judge_port};
pub use revision::{Revision, RevisionError};
pub use scripts::report::*;
pub use scripts::{
    Request, TestRows, Version, affected_files, compare, outputs_of_one, paired_launches, settle_surroundings,
};
