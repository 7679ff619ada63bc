//! Translates the plan of a Pig script to PySpark. Where it gives no warning, the program gives Pig's rows.
//!
//! It does no I/O: [`translate`] returns the text of each file, and [`RUNTIME`] has the helper package that they import.

#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod binding;
mod commands;
mod context;
mod expression;
mod facts;
mod finding;
mod functions;
mod generate;
mod held;
mod job;
mod macros;
mod module;
mod naming;
mod nested;
mod operators;
mod outline;
mod parameters;
pub mod pytest;
mod python;
mod relation;
mod schedule;
mod scope;
mod settings;
mod storage;
mod surroundings;
mod types;
mod untyped;
mod usage;
mod user_functions;
mod variables;

pub use finding::{Blocker, Finding};
pub use held::Held;
pub use module::Modules;
pub use outline::{MacroUse, Outline, ParameterDefinition, Remark, ScriptParameter, SourceStatement, ValuePart};
use rustc_hash::FxHashSet;
use snout_data::Name;
use snout_diagnostic::Span;
use snout_plan::{NodeId, Plan, TextRange};
pub use surroundings::{PythonFile, Surroundings};

use crate::context::Context;

/// The path and text of each file of the helper package, which goes beside the translations.
pub const RUNTIME: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/runtime.rs"));

/// What is translated.
pub struct Script<'a> {
    /// The name of the script's file, such as `report.pig`.
    pub file_name: &'a str,
    pub plan: &'a Plan,
    pub outline: &'a Outline,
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
    /// The job, and then its users' functions. There are none if something was refused, unless that is allowed.
    pub files: Vec<File>,
    pub findings: Vec<Finding>,
    pub held: Vec<Held>,
    /// The parameters that cannot be arguments of the job.
    pub bound: Vec<Name>,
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

/// The functions for imported macros are added to `modules`, which has their files once all scripts are translated.
pub fn translate(script: &Script<'_>, options: &Options, modules: &mut Modules) -> Translation {
    let mut names_bound = FxHashSet::default();
    loop {
        let mut cx = Context::new(script, &names_bound);
        let lines = job::lines(&mut cx);
        let (bound, known) = (binding::bound(&cx), names_bound.len());
        names_bound.extend(bound.iter().map(|parameter| parameter.name.clone()));
        if names_bound.len() > known {
            continue;
        }
        binding::report(&mut cx, &bound);
        let (mut files, mut held) = (Vec::new(), Vec::new());
        if options.partial || cx.findings.iter().all(|finding| finding.blocker.is_none()) {
            files.push(module::job(&mut cx, lines, &bound, modules, &mut held));
            files.extend(user_functions::files(&cx));
        }
        let bound = bound.iter().map(|parameter| parameter.name.clone()).collect();
        return Translation { files, findings: cx.findings, held, bound };
    }
}

/// Any text as lines of Python comments.
pub fn comment(text: &str) -> String {
    python::print_module(&[python::Statement::Comment(text.to_owned())])
}
