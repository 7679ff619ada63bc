//! The language server. It is the only crate that knows LSP, and it leaves Pig's rules to the crates below it.
//! See docs/editors.md.
//!
//! The main thread reads messages and starts their handlers, strictly in order. The analysis thread owns the documents
//! and analyses them. The protocol thread finishes the handlers and writes. The patience thread only interrupts an
//! analysis that holds up other documents. Each `snout.run` gets a thread of its own.
//!
//! The log never has a document's text, a parameter's value or an error's message, which may quote either.

mod actions;
mod annotations;
mod backlog;
mod capabilities;
mod commands_only;
mod configuration;
mod decode;
mod diagnostics;
mod document;
mod features;
mod fixtures;
mod formatting;
mod framing;
mod graph;
mod ill_formed;
mod lines;
mod links;
mod long_answers;
mod macro_findings;
mod navigation;
mod paths;
mod profile;
mod run;
mod server;
mod session;
mod settings;
mod structure;
mod survey;
mod symbol_search;
mod translation;
mod transport;
mod user_functions;
mod worker;

pub use transport::{Ending, serve};
