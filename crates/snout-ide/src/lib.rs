//! Editor features, as plain functions from an [`Analysis`](snout_analysis::Analysis) and a place in its script to
//! plain data. They know nothing of LSP, and they infer nothing: where a statement is unfinished, they write a small
//! one that parses and ask the ordinary resolver about it.
//!
//! Offsets count bytes in the script as the user wrote it, and must lie between characters.

mod actions;
mod completion;
mod diagnostics;
mod highlighting;
mod hints;
mod hover;
mod markup;
mod outline;
mod paths;
mod place;
mod rename;
mod selection;
mod signature;
mod site;
mod spellings;
mod structure;
mod symbols;
mod user_functions;

pub use actions::{Rewrite, expansion, rewrites};
pub use completion::{Completion, CompletionKind, Completions, Documentation, complete, has_letters_of, page};
pub use diagnostics::anchor;
pub use highlighting::{ColouredName, NameKind, coloured_names};
pub use hints::{Hint, HintKind, hints};
pub use hover::{Hover, hover};
pub use markup::Markup;
pub use outline::{OutlineEntry, outline};
pub use paths::{Link, LinkTarget, TypedPath, is_plain_in_path, links, path_after_move, typed_path};
pub use rename::{Refusal, prepare_rename, rename};
pub use selection::{Selected, defined_relations, output_relations, selected_relations};
pub use signature::{Signature, SignatureHelp, signature_help};
pub use structure::{Fold, folds, selection_ranges};
pub use symbols::{References, SymbolKind, definitions, references};
pub use user_functions::{Declaration, JavaSources, user_definition};
