//! The log that `SNOUT_LOG` turns on.

use std::fs::{self, File};

use serde_json::{Value, json};

use super::client::{Client, range};
use super::{SALES, SALES_DATA};
use crate::sandbox::Sandbox;

/// Edits, hovers, reconfigures and previews a script, and returns what the server wrote to standard error.
///
/// The client accepts nothing but framed messages on standard output, so a stray line there fails the session.
fn logged_session(level: &str) -> String {
    let sandbox = Sandbox::new(&[SALES_DATA]);
    let log = sandbox.folder().join("server.log");
    let mut command = sandbox.command("lsp");
    command.env("SNOUT_LOG", level).stderr(File::create(&log).unwrap());
    let mut client = Client::spawn(sandbox, command);
    let params = json!({
        "rootUri": client.uri(""),
        "capabilities": {},
        "clientInfo": { "name": "Test Editor", "version": "7.1" },
        "initializationOptions": { "params": { "PASSWORD": "hunter2" } },
    });
    client.request("initialize", params);
    client.open("job.pig", SALES);
    client.edit("job.pig", range((1, 0), (1, 0)), "kept = FILTER sales BY shop != '$PASSWORD';\n");
    assert!(client.hover("job.pig", 1, 0).contains("shop"));

    fs::write(client.sandbox.folder().join("snout.toml"), "[params]\nTOKEN = \"swordfish\"\n").unwrap();
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    let answer = client.request("workspace/executeCommand", client.selection("job.pig", range((1, 0), (1, 0))));
    assert_eq!(answer["results"][0]["rows"][0][1], "north");
    client.refusal("workspace/executeCommand", json!({ "command": "absent" }));
    if cfg!(debug_assertions) && !level.is_empty() {
        client.refusal("snout/panic", json!({ "thread": "analysis" }));
    }

    client.request("shutdown", Value::Null);
    client.notify("exit", Value::Null);
    assert_eq!(client.status(), Some(0));
    fs::read_to_string(log).unwrap()
}

#[track_caller]
fn assert_has_line(log: &str, parts: &[&str]) {
    assert!(log.lines().any(|line| parts.iter().all(|part| line.contains(part))), "no line has {parts:?} in\n{log}");
}

#[test]
fn the_log_has_what_a_bug_report_needs_and_none_of_the_users_data() {
    let log = logged_session("debug");
    assert_has_line(&log, &["initialized the server", env!("CARGO_PKG_VERSION"), "Test Editor", "7.1", "PASSWORD"]);
    assert_has_line(&log, &["textDocument/didChange", "applied a change", "elapsed="]);
    assert_has_line(&log, &["textDocument/hover", "answered a request", "elapsed="]);
    assert_has_line(&log, &["workspace/executeCommand", "answered a request with an error"]);
    assert_has_line(&log, &["reloaded the configuration", "job.pig"]);
    assert_has_line(&log, &["started a preview", "job.pig"]);
    assert_has_line(&log, &["finished a preview", "elapsed="]);
    if cfg!(debug_assertions) {
        assert_has_line(&log, &["ERROR", "snout/panic", "recovered from a panic"]);
    }
    for private in ["hunter2", "swordfish", "north", "FILTER sales"] {
        assert!(!log.contains(private), "`{private}` is in\n{log}");
    }
}

#[test]
fn there_is_no_log_unless_it_is_asked_for() {
    assert_eq!(logged_session(""), "");
}
