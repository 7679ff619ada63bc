//! Times the commands and the server's requests through the real binary, and prints the tables of
//! docs/measurements.md. With the one argument `memory`, it prints those of the server's memory instead.

mod editor;
mod memory;
mod shell;
mod table;
#[path = "../../tests/it/lsp/wire.rs"]
mod wire;
mod workloads;

use std::cell::LazyCell;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::editor::{Editor, REQUESTS};
use crate::shell::Shell;
use crate::table::{Stopwatch, Table, grouped};
use crate::workloads::{COLUMNS, EDITED_COPY, PIPELINE, Project, SCRIPT, SHAPES, Workload};

/// `run` finds no input, and so ends when the script is analysed and planned.
const COMMANDS: [&str; 9] = [
    "check",
    "check --diff --unsafe-fixes",
    "fmt --check",
    "describe job.pig",
    "graph job.pig",
    "lineage job.pig result.id",
    "translate job.pig --out jobs",
    "run job.pig",
    "test",
];

fn main() {
    if std::env::args().nth(1).is_some_and(|argument| argument == "memory") {
        return memory::report().iter().for_each(Table::print);
    }
    let mut watch = Stopwatch::new();
    let tables = [
        in_full(&mut watch, &PIPELINE, &[30, 1_000, 10_000], &COMMANDS),
        in_full(&mut watch, &COLUMNS, &COLUMNS.sizes(), &COMMANDS[..8]),
        versions(&mut watch),
        statements_in_shell(&mut watch),
        shapes(&mut watch),
        workspace(&mut watch),
    ];
    tables.iter().for_each(Table::print);
}

/// The binary of this build, unless `SNOUT` names another to compare it with.
fn snout(folder: &Path) -> Command {
    let mut command = Command::new(std::env::var_os("SNOUT").unwrap_or(env!("CARGO_BIN_EXE_snout").into()));
    command.current_dir(folder);
    command
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn command(project: &Project, arguments: &str) -> Duration {
    let mut command = snout(project.folder());
    command.args(arguments.split(' ')).stdout(Stdio::null()).stderr(Stdio::null());
    let may_fail = project.has_errors || ["--diff", "--check", "run"].iter().any(|word| arguments.contains(word));
    timed(|| {
        let status = command.status().unwrap();
        assert!(status.success() || may_fail && status.code() == Some(1), "snout {arguments}: {status}");
    })
}

fn in_full(watch: &mut Stopwatch, workload: &Workload, sizes: &[usize], commands: &[&str]) -> Table {
    let mut table = Table::new(workload.name, sizes.iter().map(|size| grouped(*size)));
    for (column, size) in sizes.iter().enumerate() {
        let project = LazyCell::new(|| workload.project(*size));
        for arguments in commands {
            watch.time(&mut table, &format!("`{arguments}`"), column, || command(&project, arguments));
        }
        let mut editor = LazyCell::new(|| Editor::open(&project));
        watch.time(&mut table, "An edit, to its diagnostics", column, || editor.keystroke(project.cursor));
        watch.time(&mut table, "An edit of the first schema", column, || editor.keystroke(project.first_field));
        for method in REQUESTS {
            watch.time(&mut table, &format!("`{method}`"), column, || editor.about(method, project.cursor));
        }
    }
    table
}

/// A change that keeps the rows takes longest, because the search then uses all of its inputs.
fn versions(watch: &mut Stopwatch) -> Table {
    let sizes = [30, 300];
    let mut table = Table::new("Statements in two versions", sizes.map(grouped));
    for (column, size) in sizes.into_iter().enumerate() {
        for (row, condition, status) in
            [("`diff`, with a difference", "price) >= 1 ", 1), ("`diff`, with none", "-price) > 1 ", 0)]
        {
            // The search does not carry a boundary through thirty joins.
            if status == 1 && size > sizes[0] {
                continue;
            }
            let project = LazyCell::new(|| PIPELINE.project(size).with_edited_copy("price) > 1 ", condition));
            watch.time(&mut table, row, column, || {
                let mut command = snout(project.folder());
                command.args(["diff", SCRIPT, EDITED_COPY]).stdout(Stdio::null());
                timed(|| assert_eq!(command.status().unwrap().code(), Some(status)))
            });
        }
    }
    table
}

fn statements_in_shell(watch: &mut Stopwatch) -> Table {
    let sizes = [1, 200];
    let mut table = Table::new("Earlier statements in the shell", sizes.map(grouped));
    for (column, size) in sizes.into_iter().enumerate() {
        watch.time(&mut table, "A statement and its DESCRIBE", column, || Shell::after(size).next_statement());
    }
    table
}

fn shapes(watch: &mut Stopwatch) -> Table {
    let mut table = Table::new("Shape", ["n", "10 n"].map(String::from));
    for workload in &SHAPES {
        for (column, size) in workload.sizes().into_iter().enumerate() {
            let project = LazyCell::new(|| workload.project(size));
            let mut editor = LazyCell::new(|| Editor::open(&project));
            let row = |task| format!("{}: {task}", workload.title());
            watch.time(&mut table, &row("`check`"), column, || command(&project, "check"));
            watch.time(&mut table, &row("an edit"), column, || editor.keystroke(project.cursor));
            watch.time(&mut table, &row("all requests"), column, || {
                REQUESTS.iter().map(|method| editor.about(method, project.cursor)).sum()
            });
        }
    }
    table
}

fn workspace(watch: &mut Stopwatch) -> Table {
    let sizes = [200, 2_000];
    let mut table = Table::new("Scripts in the workspace", sizes.map(grouped));
    for (column, size) in sizes.into_iter().enumerate() {
        let project = LazyCell::new(|| workloads::workspace(size));
        let mut time = |row: &str, once: &mut dyn FnMut() -> Duration| watch.time(&mut table, row, column, once);
        time("`explain unused-alias`", &mut || command(&project, "explain unused-alias"));
        time("`check`", &mut || command(&project, "check"));
        time("`fmt --check`", &mut || command(&project, "fmt --check"));
        time("`graph .`", &mut || command(&project, "graph ."));
        time("From the server's start to its first hover", &mut || {
            let (project, start) = (&*project, Instant::now());
            let mut editor = Editor::start(project);
            editor.show(SCRIPT);
            editor.about("hover", project.cursor);
            start.elapsed()
        });
        let search = |editor: &mut Editor, query| editor.request("workspace/symbol", json!({ "query": query })).0;
        // Every script has this word, and no symbol does, so that none can be passed over.
        time("The first search for a symbol that is nowhere", &mut || search(&mut Editor::start(&project), "generate"));
        let mut editor = LazyCell::new(|| Editor::open(&project));
        time("That search again", &mut || search(&mut editor, "generate"));
        time("A search for a common symbol", &mut || search(&mut editor, "spent"));
        time("References to a field that all scripts have", &mut || editor.about("references", project.cursor));
        let call = || project.position_of("largest(");
        time("References to a macro that a tenth call", &mut || editor.about("references", call()));
        time("Renaming that macro", &mut || editor.about("rename", call()));
        time("Renaming its file", &mut || {
            let files = json!([{ "oldUri": editor.uri("lib/0.pig"), "newUri": editor.uri("lib/top.pig") }]);
            editor.request("workspace/willRenameFiles", json!({ "files": files })).0
        });
        time("A file event, to fresh diagnostics", &mut || {
            let changes = json!([{ "uri": editor.uri("lib/0.pig"), "type": 2 }]);
            timed(|| editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes })))
                + editor.about("diagnostic", project.cursor)
        });
    }
    table
}
