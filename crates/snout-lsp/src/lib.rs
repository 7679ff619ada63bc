//! The language server: the only crate that knows LSP. See docs/editors.md.
//!
//! Three threads share the work. One reads messages and starts their handlers, strictly in order. One owns the
//! documents and analyses them. One finishes the handlers and writes. A fourth only interrupts an analysis that holds up
//! other documents. Each `snout.run` gets a thread of its own.

mod actions;
mod annotations;
mod backlog;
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
mod navigation;
mod paths;
mod profile;
mod run;
mod server;
mod session;
mod structure;
mod survey;
mod symbol_search;
mod transport;
mod user_functions;
mod worker;

pub use transport::{Ending, serve};
