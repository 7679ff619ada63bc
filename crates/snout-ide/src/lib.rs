//! Editor features, as plain functions from an [`Analysis`](snout_analysis::Analysis) and a place in its script to
//! plain data. They know nothing of LSP, and they infer nothing: where a statement is unfinished, they write a small
//! one that parses and ask the ordinary resolver about it.
//!
//! Offsets count bytes in the script as the user wrote it, and must lie between characters.

mod completion;
mod diagnostics;
mod hover;
mod markup;
mod place;
mod rename;
mod selection;
mod site;
mod spellings;
mod symbols;
mod user_functions;

pub use completion::{Completion, CompletionKind, Completions, complete};
pub use diagnostics::anchor;
pub use hover::{Hover, hover};
pub use markup::Markup;
pub use rename::{Refusal, prepare_rename, rename};
pub use selection::{Selected, defined_relations, output_relations, selected_relations};
pub use symbols::{References, SymbolKind, definitions, references};
pub use user_functions::{Declaration, JavaSources, user_definition};
