//! The `snout.graph` command.

use serde_json::{Value, json};

use super::SALES;
use super::client::{Client, range};

const EXECUTE: &str = "workspace/executeCommand";

fn graph(client: &Client, column: Value) -> Value {
    json!({ "command": "snout.graph", "arguments": [{ "uri": client.uri("job.pig"), "column": column }] })
}

#[test]
fn it_follows_edits_and_traces_a_column_into_an_imported_macro() {
    let mut client = Client::new(&[("m.pig", "DEFINE few(r) RETURNS o {\n$o = LIMIT $r 1;\n};")]);
    assert_eq!(client.refusal(EXECUTE, graph(&client, Value::Null))["code"], -32602);
    client.open("job.pig", SALES);
    let column = json!({ "node": "first", "field": "shop" });
    let before = client.request(EXECUTE, graph(&client, column.clone()));
    assert_eq!(
        (&before["nodes"][0]["id"], &before["edges"], &before["trace"]),
        (&json!("sales"), &json!([]), &Value::Null)
    );

    client.edit("job.pig", range((1, 0), (1, 0)), "IMPORT 'm.pig';\nfirst = few(sales);");
    let after = client.request(EXECUTE, graph(&client, column));
    assert_eq!(after["edges"], json!([{ "from": "sales", "to": "first", "kind": "rows" }]));
    assert_eq!(after["nodes"][1]["at"], json!({ "uri": client.uri("m.pig"), "range": range((1, 0), (1, 16)) }));
    assert_eq!(after["groups"][0]["at"], json!({ "uri": client.uri("job.pig"), "range": range((2, 8), (2, 11)) }));
    assert_eq!([&after["trace"]["sources"][1]["node"], &after["trace"]["sources"][1]["field"]], ["sales", "shop"]);
}
