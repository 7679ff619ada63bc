//! The tree-sitter grammar of Apache Pig Latin 0.17, and its queries.

#![expect(unsafe_code, reason = "the parser is generated C")]

use tree_sitter_language::LanguageFn;

unsafe extern "C" {
    fn tree_sitter_pig() -> *const ();
}

// SAFETY: tree-sitter generated the function, which returns a pointer to a static language.
pub const LANGUAGE: LanguageFn = unsafe { LanguageFn::from_raw(tree_sitter_pig) };

pub const HIGHLIGHTS_QUERY: &str = include_str!("../../queries/highlights.scm");
pub const FOLDS_QUERY: &str = include_str!("../../queries/folds.scm");
pub const INDENTS_QUERY: &str = include_str!("../../queries/indents.scm");
pub const LOCALS_QUERY: &str = include_str!("../../queries/locals.scm");

#[cfg(test)]
mod tests;
