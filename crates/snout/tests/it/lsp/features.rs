//! Hover and completion, as a client sees them.

use serde_json::{Value, json};

use super::SALES;
use super::client::{Client, range};

#[test]
fn hover_is_markdown_only_for_a_client_that_takes_it() {
    let tree = "sales\n├─ id: int\n├─ shop: chararray\n└─ price: double";
    for (formats, kind, value) in [
        (json!(["markdown"]), "markdown", format!("```text\n{tree}\n```")),
        (Value::Null, "plaintext", tree.to_owned()),
    ] {
        let mut client =
            Client::with(&[], json!({ "textDocument": { "hover": { "contentFormat": formats } } }), Value::Null);
        client.open("untitled:Untitled-1", SALES);
        let found = client.request("textDocument/hover", client.at("untitled:Untitled-1", 0, 2));
        assert_eq!(found, json!({ "contents": { "kind": kind, "value": value }, "range": range((0, 0), (0, 5)) }));
    }
}

#[test]
fn hover_shows_every_column_of_a_wide_table() {
    let columns: Vec<String> = (0..400).map(|index| format!("c{index}:int")).collect();
    let mut client = Client::new(&[]);
    client.open("job.pig", &format!("x = LOAD 'x' AS ({});", columns.join(", ")));
    assert!(client.hover("job.pig", 0, 0).ends_with("└─ c399: int"));
}

#[test]
fn an_import_that_is_not_found_is_marked_until_it_is_there() {
    let mut client = Client::new(&[]);
    client.open("job.pig", "IMPORT 'lib.pig';");
    let found = client.diagnostics("job.pig");
    assert_eq!((&found[0]["code"], &found[0]["severity"]), (&json!("unseen-import"), &json!(3)));
    assert_eq!((&found[0]["range"], &found[1]), (&range((0, 7), (0, 16)), &Value::Null));
    client.sandbox.write("lib.pig", "");
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert!(client.diagnostics("job.pig").as_array().unwrap().iter().all(|found| found["code"] != "unseen-import"));
}

#[test]
fn a_completion_replaces_the_typed_part_of_a_name() {
    let mut client = Client::new(&[]);
    client.open("job.pig", &format!("{SALES}j = CROSS sales, (LOAD 'b' AS (id));\n/*😀*/ x = ORDER j BY sales::i"));
    let list = client.request("textDocument/completion", client.at("job.pig", 2, 30));
    let first = &list["items"][0];
    assert_eq!((&first["label"], &first["detail"], &first["kind"]), (&json!("sales::id"), &json!("int"), &json!(5)));
    assert_eq!(first["textEdit"], json!({ "range": range((2, 22), (2, 30)), "newText": "sales::id" }));
}

#[test]
fn documentation_is_left_out_of_a_list_for_a_client_that_asks_for_it() {
    let item = |lazy: Value, label: &str| {
        let completion = json!({ "completionItem": { "resolveSupport": { "properties": lazy } } });
        let mut client = Client::with(&[], json!({ "textDocument": { "completion": completion } }), Value::Null);
        client.open("job.pig", &format!("{SALES}x = FOREACH sales GENERATE "));
        let list = client.request("textDocument/completion", client.at("job.pig", 1, 27));
        let listed = list["items"].as_array().unwrap().iter().find(|item| item["label"] == label).unwrap();
        (
            listed["documentation"].clone(),
            client.request("completionItem/resolve", listed.clone())["documentation"].take(),
        )
    };
    for label in ["UPPER", "FLATTEN", "ISOToUnix"] {
        let (page, again) = item(json!([]), label);
        assert!(page["value"].is_string() && page == again, "{label}: {page}");
        assert_eq!(item(json!(["documentation"]), label), (Value::Null, page));
    }
}

#[test]
fn the_users_own_functions_are_known() {
    let udf = "@outputSchema('word:chararray')\ndef shout(text):\n    'Makes it loud.'\n    return text.upper()\n";
    let mut client = Client::new(&[("udf.py", udf)]);
    client.open(
        "job.pig",
        &format!("{SALES}REGISTER 'udf.py' USING jython AS my;\nx = FOREACH sales GENERATE my.shout(shop);"),
    );
    assert_eq!(client.hover("job.pig", 2, 32), "my.shout(text) -> word:chararray\n\nMakes it loud.");
    let list = client.request("textDocument/completion", client.at("job.pig", 2, 30));
    assert_eq!(list["items"][0]["detail"], "shout(text) -> word:chararray");

    client.open("udf.py", udf);
    client.edit("udf.py", Value::Null, &udf.replace("word", "loud"));
    assert_eq!(client.hover("job.pig", 2, 0), "x\n└─ loud: chararray");
}

#[test]
fn the_command_line_chooses_the_release() {
    let schema_with = |command: &str| {
        let sandbox = crate::sandbox::Sandbox::new(&[("snout.toml", "pig-version = \"0.18\"")]);
        let command = sandbox.command(command);
        let mut client = Client::spawn(sandbox, command);
        client.request("initialize", json!({ "rootUri": client.uri(""), "capabilities": {} }));
        client.open("job.pig", "a = LOAD 'a' AS (m:map[int]);\nb = FOREACH a GENERATE FLATTEN(m);");
        client.hover("job.pig", 1, 0)
    };
    assert_eq!(schema_with("lsp"), "b\n├─ m::key: chararray\n└─ m::value: int");
    assert_eq!(schema_with("lsp --pig-version 0.16"), "b\n└─ m: map of int");
}

#[test]
fn options_set_parameters_and_strictness() {
    let mut client = Client::with(&[], json!({}), json!({ "strict": true, "params": { "FIELDS": "a:int" } }));
    client.open("job.pig", "x = LOAD '$IN' AS ($FIELDS);");
    assert_eq!(client.pushed("job.pig", 1)["diagnostics"][0]["code"], "unset-parameter");
    assert_eq!(client.hover("job.pig", 0, 0), "x\n└─ a: int");
}
