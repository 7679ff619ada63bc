//! Tests of the `snout` binary. They share one test binary, since each would take long to link.

mod adoption;
#[cfg(unix)]
mod as_pig;
mod check;
mod completions;
mod conformance;
mod contracts;
mod describe;
mod diff_outputs;
#[cfg(unix)]
mod diff_ports;
mod diff_scripts;
mod diff_since;
mod example;
mod explain;
mod explaining;
mod fix;
mod fixtures;
mod fmt;
mod front_end;
mod function_examples;
mod hosts;
mod illustrate;
mod init;
mod java;
#[cfg(unix)]
mod launcher;
mod lineage;
mod logging;
mod lsp;
mod manifests;
#[cfg(unix)]
mod migration;
mod outputs;
mod properties;
mod releases;
mod run;
mod sandbox;
mod saved_files;
mod shell;
mod signatures;
#[cfg(unix)]
mod spark_engine;
#[cfg(unix)]
mod terminal;
mod translate;
#[cfg(unix)]
mod tutorial;
mod unseen;
#[cfg(unix)]
mod writing;
