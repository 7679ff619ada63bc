//! The server's resident memory: for each size of script, after long typing, and after many files.

use serde_json::json;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::editor::Editor;
use crate::table::{Table, grouped};
use crate::workloads::{self, COLUMNS, PIPELINE, SCRIPT, SHAPES};

pub(crate) fn report() -> [Table; 3] {
    [by_size(), while_typing(), while_browsing()]
}

fn megabytes(editor: &Editor) -> f64 {
    let (mut system, server) = (System::new().unwrap(), Pid::from_u32(editor.server.id()));
    let memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[server]), false, memory);
    system.process(server).unwrap().memory() as f64 / 1e6
}

fn by_size() -> Table {
    let mut table = Table::new("With one script open", ["n", "10 n"].map(String::from));
    for workload in [&PIPELINE, &COLUMNS].into_iter().chain(&SHAPES) {
        for (column, size) in workload.sizes().into_iter().enumerate() {
            table.set(&workload.title(), column, megabytes(&Editor::open(&workload.project(size))), "MB");
        }
    }
    table
}

/// Types new statements letter by letter all over a script, and deletes each again. Every letter gets its
/// diagnostics, every fifth a hover and every word a completion.
fn while_typing() -> Table {
    const LINES: usize = 300;
    let counts = [1_000, 100_000];
    let mut table = Table::new("Edits", counts.map(grouped));
    let project = PIPELINE.project(LINES);
    let (mut editor, mut random, mut edits) = (Editor::open(&project), fastrand::Rng::with_seed(0), 0);
    for (column, count) in counts.into_iter().enumerate() {
        while edits < count {
            let (line, statement) = workloads::new_statement(&mut random, LINES);
            for (character, letter) in statement.char_indices() {
                editor.replace((line, character), 0, &letter.to_string());
                editor.diagnose(SCRIPT);
                if character % 5 == 0 {
                    editor.about("hover", (line, character));
                }
                if letter == ' ' {
                    editor.about("completion", (line, character + 1));
                }
            }
            editor.replace((line, 0), statement.len(), "");
            edits += statement.len() + 1;
        }
        table.set(&format!("A script of {LINES} lines"), column, megabytes(&editor), "MB");
    }
    table
}

fn while_browsing() -> Table {
    let counts = [100, 10_000];
    let mut table = Table::new("Files opened and closed", counts.map(grouped));
    let project = workloads::workspace(2_000);
    let (mut editor, mut names) = (Editor::open(&project), (1..2_000).cycle().map(workloads::script_name).enumerate());
    for (column, count) in counts.into_iter().enumerate() {
        for (_, name) in names.by_ref().take_while(|(opened, _)| *opened < count) {
            editor.show(&name);
            editor.diagnose(&name);
            editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri(&name) } }));
        }
        table.set("A workspace of 2,000 scripts", column, megabytes(&editor), "MB");
    }
    table
}
