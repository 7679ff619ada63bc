//! `snout lsp`, over the real protocol.

mod capabilities;
mod client;
mod diagnostics;
mod edits;
mod faults;
mod features;
mod files;
mod fixtures;
mod formatting;
mod graph;
mod launchers;
mod links;
mod log;
mod navigation;
mod neovim;
mod run;
mod slow_documents;
mod surrogates;
mod translation;
mod typing;
mod user_functions;
mod wire;

const SALES: &str = "sales = LOAD 'sales.tsv' AS (id:int, shop:chararray, price:double);\n";
const SALES_DATA: (&str, &str) = ("sales.tsv", "1\tnorth\t2.5\n2\tsouth\t\n3\tnorth\t4\n");
