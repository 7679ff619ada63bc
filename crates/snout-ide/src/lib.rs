//! Editor features, as plain functions from an [`Analysis`](snout_analysis::Analysis) and a place in its script to
//! plain data. They know nothing of LSP, and they infer nothing: where a statement is unfinished, they write a small
//! one that parses and ask the ordinary resolver about it.
//!
//! Offsets count bytes in the script as the user wrote it, and must lie between characters.

#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod actions;
mod completion;
mod cursor;
mod diagnostics;
mod expected;
mod highlighting;
mod hints;
mod hover;
mod linked;
mod markup;
mod outline;
mod paths;
mod project;
mod rename;
mod script;
mod selection;
mod signature;
mod spellings;
mod structure;
mod symbols;
mod user_functions;

pub use actions::{Rewrite, expansion, rewrites};
pub use completion::{Completion, CompletionKind, Completions, Documentation, complete, has_letters_of, page};
pub use diagnostics::{anchor, unseen_files};
pub use highlighting::{ColouredName, NameKind, coloured_names};
pub use hints::{Hint, HintKind, hints};
pub use hover::{Hover, hover};
pub use linked::{
    SchemaRewrite, add_crossings, has_load_without_schema, is_on_column, references_elsewhere, schemas_from_stores,
};
pub use markup::Markup;
pub use outline::{OutlineEntry, may_have_symbol, outline};
pub use paths::{Link, LinkTarget, PathRole, TypedPath, is_plain_in_path, link_at, links, typed_path};
pub use project::{
    Destination, FileEdits, FileRanges, NamedPath, Project, ProjectError, ProjectName, ProjectScript, Readers,
    RenameError, Respelled, named_paths, project_prepare_rename, project_references, project_rename, ranges_by_file,
    respell,
};
pub use rename::{Refusal, prepare_rename, rename};
pub use selection::{
    RunScope, Selected, defined_relations, is_illustrate, output_relations, relation_at, selected_relations,
};
pub use signature::{Signature, SignatureHelp, signature_help};
pub use structure::{Fold, folds, selection_ranges};
pub use symbols::{KnownName, NameUses, References, SymbolKind, definitions, inner_definitions, references, words};
pub use user_functions::{Declaration, JavaSources, user_definition};
