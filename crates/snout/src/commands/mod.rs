//! One module for each command.

pub(crate) mod bridge;
pub(crate) mod check;
pub(crate) mod completions;
pub(crate) mod describe;
pub(crate) mod diff;
pub(crate) mod explain;
pub(crate) mod fmt;
pub(crate) mod graph;
pub(crate) mod illustrate;
pub(crate) mod init;
pub(crate) mod inspect;
pub(crate) mod lineage;
pub(crate) mod lsp;
pub(crate) mod run;
pub(crate) mod setup;
pub(crate) mod shell;
pub(crate) mod test;
pub(crate) mod translate;
