//! Text that JSON can spell and a Rust string cannot hold.

use serde_json::{Value, json};

use super::client::{Client, range};
use super::wire;

/// `<high>` and `<low_>` become the escapes of the two halves of 😀.
fn notify(client: &mut Client, method: &str, params: Value) {
    let message = wire::framed(json!({ "method": method, "params": params }));
    client.write(message.replace("<high>", r"\ud83d").replace("<low_>", r"\ude00"));
}

fn edit(client: &mut Client, start: u32, end: u32, text: &str) {
    let document = json!({ "uri": client.uri("job.pig"), "version": 1 });
    let changes = json!([{ "range": range((0, start), (0, end)), "text": text }]);
    notify(client, "textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
}

/// The column of the undefined alias.
fn column(client: &mut Client) -> Value {
    client.errors("job.pig")[0]["range"]["start"]["character"].clone()
}

#[test]
fn the_buffer_stays_in_step_when_edits_split_and_join_a_pair() {
    let mut client = Client::new(&[]);
    let item = json!({ "uri": client.uri("job.pig"), "languageId": "pig", "version": 0, "text": "/*<high>*/ b = a;" });
    notify(&mut client, "textDocument/didOpen", json!({ "textDocument": item }));
    assert_eq!(column(&mut client), 10);
    edit(&mut client, 3, 3, "<low_>");
    assert_eq!(column(&mut client), 11);
    let expand = json!({ "command": "snout.expand", "arguments": [{ "uri": client.uri("job.pig") }] });
    edit(&mut client, 3, 4, "");
    assert_eq!(column(&mut client), 10);
    edit(&mut client, 0, 12, "a = LOAD '<high>';");
    edit(&mut client, 11, 11, "<low_>");
    assert!(client.request("workspace/executeCommand", expand)["text"].as_str().unwrap().contains("'😀'"));
}

#[test]
fn a_change_with_a_null_version_or_a_huge_column_is_applied() {
    let mut client = Client::new(&[]);
    client.open("job.pig", "a = LOAD 'a';");
    let mut whole_line = range((0, 0), (0, 0));
    whole_line["end"]["character"] = json!(9_007_199_254_740_991_u64);
    let document = json!({ "uri": client.uri("job.pig"), "version": null });
    let changes = json!([{ "range": whole_line, "text": "DUMP a;" }]);
    client.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    assert_eq!(client.codes("job.pig"), ["undefined-alias"]);
}
