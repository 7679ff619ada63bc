//! Translates the plan of a Pig script to PySpark. Where it gives no warning, the program gives Pig's rows.
//!
//! It does no I/O: [`translate`] returns the text of each file, and [`RUNTIME`] has the helper package that they import.

#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]
#![allow(dead_code, unused_imports)]

mod commands;
mod context;
mod expression;
mod finding;
mod functions;
mod job;
mod operators;
mod python;
mod relation;
mod scope;
mod settings;
mod storage;
mod surroundings;
mod types;

pub use finding::{Blocker, Finding};
use snout_diagnostic::Span;
use snout_plan::{NodeId, Plan, TextRange};
pub use surroundings::{PythonFile, Surroundings};

/// The path and text of each file of the helper package, which goes beside the translations.
pub const RUNTIME: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/runtime.rs"));

/// What is translated.
pub struct Script<'a> {
    /// The name of the script's file, such as `report.pig`.
    pub file_name: &'a str,
    pub plan: &'a Plan,
    pub surroundings: &'a Surroundings,
    /// Where a range that counts from the start of a node's statement is written.
    pub locate: &'a dyn Fn(NodeId, TextRange) -> Span,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// What is refused becomes a placeholder that raises, and the rest of the job is written.
    pub partial: bool,
}

#[derive(Debug, Default)]
pub struct Translation {
    /// The job, and then the modules that it imports. There are none if something was refused, unless that is allowed.
    pub files: Vec<File>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Relative to the output folder.
    pub path: String,
    pub text: String,
}

impl Translation {
    pub fn is_refused(&self) -> bool {
        self.findings.iter().any(|finding| finding.blocker.is_some())
    }
}

pub fn translate(script: &Script<'_>, options: &Options) -> Translation {
    job::translate(script, options)
}
