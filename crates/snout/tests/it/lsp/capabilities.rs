//! What the server makes of a client's options and capabilities.

use serde_json::{Value, json};

use super::SALES;
use super::client::{Client, range};

fn supporting(document: Value) -> Client {
    Client::with(&[], json!({ "textDocument": document }), Value::Null)
}

#[test]
fn numbers_are_parameters_and_a_wrong_option_costs_only_itself() {
    let options = json!({ "trust": "yes", "params": { "N": 7, "ON": true, "UNSET": null, "LIST": [1] } });
    let mut client = Client::with(&[], json!({}), options);
    let warning = client.wait_for(|message| message["method"] == "window/showMessage");
    assert_eq!(
        warning["params"]["message"],
        "snout ignores the option `trust`, because it is not true or false. \
         snout ignores `LIST` in `params`, because it is not a string, number or boolean."
    );
    client.open("job.pig", &format!("{SALES}x = FOREACH sales GENERATE $N AS n, $ON AS b;"));
    assert_eq!(client.hover("job.pig", 1, 0), "x\n├─ n: int\n└─ b: boolean");
}

#[test]
fn values_from_a_later_protocol_are_passed_over() {
    let mut client = Client::uninitialized(&[]);
    let capabilities = json!({
        "workspace": { "workspaceEdit": { "resourceOperations": ["copy"], "failureHandling": "retry" } },
        "textDocument": {
            "hover": { "contentFormat": ["asciidoc", "markdown"] },
            "foldingRange": { "foldingRangeKind": { "valueSet": ["block"] } },
            "completion": { "completionItemKind": { "valueSet": [5, 99, "new"] } },
        },
    });
    client.request("initialize", json!({ "capabilities": capabilities, "trace": "compact", "rootUri": "" }));
    client.open("job.pig", SALES);
    assert!(client.hover("job.pig", 0, 0).starts_with("```text"));
}

#[test]
fn an_unknown_dollar_request_is_refused_and_such_a_notification_is_ignored() {
    let mut client = Client::new(&[]);
    client.notify("$/unknown", json!({}));
    assert_eq!(client.refusal("$/unknown", json!({}))["code"], -32601);
    assert!(client.inbox.is_empty(), "{:?}", client.inbox);
}

#[test]
fn signature_help_has_only_what_the_client_takes() {
    let first_signature = |information: Value| {
        let completion = json!({ "completionItem": { "documentationFormat": ["markdown"] } });
        let mut client =
            supporting(json!({ "signatureHelp": { "signatureInformation": information }, "completion": completion }));
        client.open("job.pig", &format!("{SALES}x = FOREACH sales GENERATE UPPER("));
        client.request("textDocument/signatureHelp", client.at("job.pig", 1, 33))["signatures"][0].take()
    };
    let plain = first_signature(json!({}));
    let rich = first_signature(json!({
        "documentationFormat": ["markdown"],
        "parameterInformation": { "labelOffsetSupport": true },
        "activeParameterSupport": true,
    }));
    let parameter = plain["parameters"][0]["label"].as_str().unwrap();
    assert_eq!(rich["parameters"][0]["label"], json!([6, 6 + parameter.len()]));
    assert_eq!((&plain["documentation"]["kind"], &plain["activeParameter"]), (&json!("plaintext"), &Value::Null));
    assert_eq!((&rich["documentation"]["kind"], &rich["activeParameter"]), (&json!("markdown"), &json!(0)));
}

#[test]
fn a_client_without_literals_gets_a_command_that_applies_the_fix() {
    let capabilities = json!({ "textDocument": { "codeAction": {} }, "workspace": { "applyEdit": true } });
    let mut client = Client::with(&[], capabilities, Value::Null);
    assert_eq!(client.capabilities["codeActionProvider"], true);
    client.open("job.pig", &format!("{SALES}x = ORDER sales BY prize;"));
    let mut params = client.document("job.pig");
    (params["range"], params["context"]) = (range((1, 20), (1, 20)), json!({ "diagnostics": [] }));
    let command = client.request("textDocument/codeAction", params)[0].take();
    assert_eq!(command["title"], "Write `price`");
    assert!(
        client.capabilities["executeCommandProvider"]["commands"].as_array().unwrap().contains(&command["command"])
    );

    client.request("workspace/executeCommand", command);
    let applied = client.wait_for(|message| message["method"] == "workspace/applyEdit");
    let edits = json!([{ "range": range((1, 19), (1, 24)), "newText": "price" }]);
    assert_eq!(applied["params"]["edit"]["changes"][client.uri("job.pig")], edits);
}

#[test]
fn preparing_a_rename_is_offered_only_to_a_client_that_can() {
    assert_eq!(supporting(json!({})).capabilities["renameProvider"], true);
    let client = supporting(json!({ "rename": { "prepareSupport": true } }));
    assert_eq!(client.capabilities["renameProvider"], json!({ "prepareProvider": true }));
}

#[test]
fn completion_kinds_are_those_that_the_client_knows() {
    for (listed, of_folder, of_type) in [
        (Value::Null, json!(17), json!(7)),
        (json!([19, 22]), json!(19), json!(22)),
        (json!([7]), Value::Null, json!(7)),
    ] {
        let mut client = supporting(json!({ "completion": { "completionItemKind": { "valueSet": listed } } }));
        client.sandbox.write("data/part-0", "");
        client.open("job.pig", "x = LOAD 'da' AS (n:i");
        let mut kind_at = |column| {
            client.request("textDocument/completion", client.at("job.pig", 0, column))["items"][0]["kind"].take()
        };
        assert_eq!((kind_at(12), kind_at(21)), (of_folder, of_type));
    }
}

#[test]
fn a_changed_import_refreshes_what_the_client_can_refresh() {
    let library = "DEFINE read() RETURNS rows { $rows = LOAD 'x' AS (n:int); };";
    let can = json!({ "refreshSupport": true });
    for features in [&["inlayHint", "semanticTokens", "codeLens"][..], &["codeLens"]] {
        let workspace: Value = features.iter().map(|feature| (*feature, can.clone())).collect();
        let mut client = Client::with(&[("lib.pig", library)], json!({ "workspace": workspace }), Value::Null);
        client.open("job.pig", "IMPORT 'lib.pig';\na = read();\nDUMP a;");
        client.pushed("job.pig", 0);
        client.open("lib.pig", library);
        client.edit("lib.pig", Value::Null, &library.replace("int", "long"));
        for feature in features {
            client.wait_for(|message| message["method"] == format!("workspace/{feature}/refresh"));
        }
        assert_eq!(client.hover("job.pig", 1, 0), "a\n└─ n: long");
        assert!(client.inbox.iter().all(|message| message["id"].is_null()), "{:?}", client.inbox);
    }
}
