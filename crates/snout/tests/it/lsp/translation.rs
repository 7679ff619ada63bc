//! The `snout.translate` command.

use serde_json::{Value, json};

use super::client::{Client, range};

const EXECUTE: &str = "workspace/executeCommand";

fn translate(client: &Client) -> Value {
    json!({ "command": "snout.translate", "arguments": [{ "uri": client.uri("job.pig") }] })
}

fn text(client: &mut Client) -> String {
    client.request(EXECUTE, translate(client))["text"].as_str().unwrap().to_owned()
}

#[test]
fn it_shows_the_unsaved_script_with_its_warnings_and_its_macros() {
    let mut client = Client::new(&[("m.pig", "DEFINE few(r) RETURNS o {\n$o = LIMIT $r 3;\n};")]);
    assert_eq!(client.refusal(EXECUTE, translate(&client))["code"], -32602);
    client.open("job.pig", "IMPORT 'm.pig';\nsales = LOAD 'sales' AS (n:int);\nfirst = few(sales);\nDUMP first;\n");
    let shown = text(&mut client);
    assert!(shown.starts_with("# m.pig:2: [may-differ] "), "{shown}");
    assert!(shown.contains("first = m_macros.few(sales)") && shown.contains("\ndef few("), "{shown}");

    client.edit("job.pig", range((3, 5), (3, 10)), "nothing");
    let shown = text(&mut client);
    assert!(shown.starts_with("# job.pig:4: ") && !shown.contains("def main"), "{shown}");
}
