//! The salsa database from a script's text to its typed plan. It does no I/O: it asks, and is answered.
//!
//! [`analyze`] walks the whole script on every edit, which is cheap. Parsing and checking, which are not, happen in
//! queries that are keyed on one statement's text and on the schemas that it reads.

#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod analysis;
mod code;
mod database;
mod environment;
mod flow;
mod infer;
mod limits;
mod names;
mod needs;
mod parameters;
mod properties;
mod script;
mod settings;
mod statement;
mod unseen;
pub mod wording;
mod written;

pub use analysis::{Analysis, CallSite, Placed, Probe};
pub use code::{CallQuestion, Computed, Jar, JarContents, LoadedCode, Question, ScriptRegistration};
pub use database::{Database, Script};
pub use environment::{Definition, Macro, UserFunction, UserName};
pub use flow::{Column, Condition, Flow, Flows, Key, Part, Role};
pub use infer::{Checked, FieldUse, Reference, Slot, Target, is_found_by, positions_named, shortest_names, unprefixed};
pub use names::{Mention, mentions};
pub use needs::{Answer, Answers, FileRole, Need, SourceFile};
pub use parameters::UnsetParameter;
pub use settings::{Declared, ParameterSource, Replaced, Settings};
pub use statement::Statement;
pub use unseen::{Audience, UnseenAdvice, UnseenItem, UnseenUse};
pub use wording::nearest;
pub use written::AliasDefinition;

#[salsa::tracked(returns(ref), no_eq)]
pub fn analyze(db: &dyn salsa::Database, script: Script) -> Analysis {
    script::walk(db, script)
}
