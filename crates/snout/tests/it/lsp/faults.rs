//! The faults of tower-lsp 0.20 that the server has to remedy, malformed messages, and files that vanish.

use serde_json::{Value, json};

use super::client::{Client, range};
use super::{SALES, SALES_DATA, wire};

#[track_caller]
fn assert_serves(client: &mut Client) {
    client.open("alive.pig", SALES);
    assert_eq!(client.hover("alive.pig", 0, 29), "id: int");
}

/// Every request about a document, with a place that serves as its position, its range and its selection.
fn every_request(client: &Client, name: &str, line: u32, character: u32) -> Vec<(String, Value)> {
    let mut params = client.at(name, line, character);
    params["positions"] = json!([params["position"]]);
    params["range"] = range((line, character), (line / 2, character / 2));
    params["context"] =
        json!({ "includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false });
    params["options"] = json!({ "tabSize": 4, "insertSpaces": true });
    params["newName"] = "renamed".into();
    let methods = "diagnostic hover completion signatureHelp definition references documentHighlight prepareRename \
        rename documentSymbol foldingRange selectionRange documentLink semanticTokens/full inlayHint codeLens \
        codeAction formatting rangeFormatting";
    let about_the_document = methods.split(' ').map(|method| (format!("textDocument/{method}"), params.clone()));
    about_the_document.chain([("workspace/symbol".into(), json!({ "query": "a" }))]).collect()
}

/// A refused rename counts as an answer, and a cancelled request too.
#[track_caller]
fn assert_answered(response: &Value) {
    assert!(matches!(response["error"]["code"].as_i64(), None | Some(-32803 | -32800)), "{response}");
}

#[track_caller]
fn assert_answers_all(client: &mut Client, name: &str, line: u32, character: u32) {
    for (method, params) in every_request(client, name, line, character) {
        let id = client.start(&method, params);
        assert_answered(&client.response(id));
    }
}

/// Starts a run that would take hours.
fn start_slow_run(client: &mut Client) -> i64 {
    client.sandbox.write("n", (0..3000).map(|number| format!("{number}\n")).collect::<String>());
    let loads = ["a", "b", "c", "d"].map(|alias| format!("{alias} = LOAD 'n' AS (n:int);")).concat();
    client.open("slow.pig", &format!("{loads} all4 = CROSS a, b, c, d;\nnone = FILTER all4 BY $0 + $1 + $2 + $3 < 0;"));
    client.start("workspace/executeCommand", client.selection("slow.pig", range((1, 0), (1, 1))))
}

#[track_caller]
fn cancel(client: &mut Client, id: i64) {
    client.notify("$/cancelRequest", json!({ "id": id }));
    let response = client.response(id);
    assert_eq!(response["error"]["code"], -32800, "{response}");
}

#[test]
fn changes_and_requests_keep_their_order() {
    let mut client = Client::new(&[]);
    client.open("job.pig", "a = LOAD 'a' AS (x:int);");
    let requests: Vec<i64> = (0..150)
        .map(|typed| {
            client.edit("job.pig", range((0, 18 + typed), (0, 18 + typed)), &(typed % 10).to_string());
            client.start("textDocument/hover", client.at("job.pig", 0, 17))
        })
        .collect();
    let mut name = "x".to_owned();
    for (typed, id) in requests.into_iter().enumerate() {
        name += &(typed % 10).to_string();
        assert_eq!(client.response(id)["result"]["contents"]["value"], format!("{name}: int"));
    }
}

#[test]
fn slow_requests_block_neither_others_nor_their_own_cancellation() {
    let mut client = Client::new(&[]);
    let runs: Vec<i64> = (0..6).map(|_| start_slow_run(&mut client)).collect();
    assert_serves(&mut client);
    runs.into_iter().for_each(|id| cancel(&mut client, id));
    assert_serves(&mut client);
}

#[test]
fn a_request_is_cancelled_in_the_middle_of_analysis() {
    let mut client = Client::new(&[]);
    let chain: String = (0..100_000).map(|n| format!("r{} = FILTER r{n} BY id > {n};\n", n + 1)).collect();
    client.open("job.pig", &format!("r0 = LOAD 'a' AS (id:int);\n{chain}"));
    let id = client.start("textDocument/diagnostic", client.document("job.pig"));
    cancel(&mut client, id);
    client.edit("job.pig", Value::Null, "DUMP nothing;");
    assert_eq!(client.codes("job.pig"), ["undefined-alias"]);
}

#[test]
fn exit_ends_the_process_while_its_input_is_open() {
    let mut client = Client::new(&[]);
    start_slow_run(&mut client);
    client.open("job.pig", SALES);
    let hover = client.start("textDocument/hover", client.at("job.pig", 0, 0));
    client.send(json!({ "id": 1000, "method": "shutdown" }));
    client.send(json!({ "method": "exit" }));
    assert_eq!(client.status(), Some(0));
    assert!(client.response(hover)["result"].is_object());
    assert_eq!(client.response(1000), json!({ "jsonrpc": "2.0", "id": 1000, "result": null }));
}

#[test]
fn leaving_without_a_shutdown_is_a_failure() {
    let mut client = Client::new(&[]);
    client.notify("exit", Value::Null);
    assert_eq!(client.status(), Some(1));

    let mut client = Client::new(&[]);
    client.write("Content-Length: 100\r\n\r\n{");
    drop(client.process.stdin.take());
    assert_eq!(client.status(), Some(1));
}

#[test]
fn a_reply_may_come_after_a_cancellation_or_twice_or_unasked() {
    let capabilities = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    let mut client = Client::with(&[], capabilities, Value::Null);
    let run = start_slow_run(&mut client);
    let asked = client.wait_for(|message| message["method"] == "client/registerCapability");
    assert_eq!(asked["params"]["registrations"][0]["method"], "workspace/didChangeWatchedFiles");
    cancel(&mut client, run);
    for id in [&asked["id"], &asked["id"], &json!("unasked")] {
        client.send(json!({ "id": id, "result": null }));
    }
    assert_serves(&mut client);
}

#[test]
fn shutdown_takes_null_or_empty_parameters() {
    for params in [Value::Null, json!({})] {
        let mut client = Client::new(&[]);
        assert_eq!(client.request("shutdown", params), Value::Null);
        assert_eq!(client.refusal("textDocument/hover", client.at("job.pig", 0, 0))["code"], -32600);
    }
}

#[test]
#[cfg(debug_assertions)]
fn a_panic_costs_only_its_own_request() {
    let mut client = Client::new(&[]);
    for thread in ["reader", "analysis"] {
        let refusal = client.refusal("snout/panic", json!({ "thread": thread }));
        assert_eq!(refusal, json!({ "code": -32603, "message": "snout has a bug: a test asked for a panic" }));
        assert_serves(&mut client);
    }
}

#[test]
fn a_malformed_message_is_refused_and_the_next_is_served() {
    let framed = |body: &[u8]| [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat();
    let mut client = Client::new(&[]);
    for (bytes, code) in [
        (framed(b"{ not json"), -32700),
        (framed(b"\xff\xfe"), -32700),
        (framed(b""), -32700),
        (framed(&b"[".repeat(100_000)), -32700),
        (framed(b"[1, 2]"), -32600),
        (framed(b"{}"), -32600),
        (framed(br#"{"jsonrpc": "1.0", "id": 900, "method": "shutdown"}"#), -32600),
        (framed(br#"{"jsonrpc": "2.0", "id": 901, "method": "no/such"}"#), -32601),
        (framed(br#"{"jsonrpc": "2.0", "id": 902, "method": "textDocument/hover", "params": 3}"#), -32602),
        (b"Content-Length: many\r\n\r\n{}".to_vec(), -32700),
        (b"Content-Length: 99999999999999\r\n\r\n".to_vec(), -32700),
        (b"Content-Length: 2\r\n\r\n{\"cut\": 1}".to_vec(), -32700),
        (b"hello\r\n\r\n".to_vec(), -32700),
    ] {
        client.write(&bytes);
        assert_eq!(client.wait_for(|message| message["error"].is_object())["error"]["code"], code);
        assert_serves(&mut client);
    }
    client.notify("textDocument/didChange", json!({ "textDocument": 3 }));
    client.edit("never-opened.pig", Value::Null, "a");
    assert_serves(&mut client);
}

#[test]
fn bytes_that_are_not_utf8_do_not_cost_the_document() {
    let mut client = Client::new(&[]);
    let item = json!({ "uri": client.uri("job.pig"), "languageId": "pig", "version": 0, "text": "-- caf~\nDUMP a;" });
    let message = wire::framed(json!({ "method": "textDocument/didOpen", "params": { "textDocument": item } }));
    let at = message.rfind("caf~").unwrap() + 3;
    client.write([&message.as_bytes()[..at], b"\xe9", &message.as_bytes()[at + 1..]].concat());
    assert_eq!(client.codes("job.pig"), ["undefined-alias"]);
}

#[test]
fn nothing_is_served_before_initialize_and_that_is_taken_once() {
    let mut client = Client::uninitialized(&[]);
    client.open("early.pig", SALES);
    assert_eq!(client.refusal("textDocument/hover", client.at("early.pig", 0, 0))["code"], -32002);
    assert_eq!(client.refusal("initialize", json!({ "capabilities": 3 }))["code"], -32602);
    client.request("initialize", json!({ "capabilities": {} }));
    assert_eq!(client.refusal("initialize", json!({ "capabilities": {} }))["code"], -32600);
    assert_serves(&mut client);
}

#[test]
fn every_request_takes_any_position_and_any_document() {
    for encoding in ["utf-8", "utf-16"] {
        let mut client = Client::with(&[], json!({ "general": { "positionEncodings": [encoding] } }), Value::Null);
        client.open("job.pig", &format!("{SALES}a = FILTER sales BY shop=='😀é'😀;\r\n"));
        client.open("empty.pig", "");
        for (line, character) in [(1, 28), (1, 29), (1, 32), (1, 35), (1, 900), (2, 0), (900, 0), (u32::MAX, u32::MAX)]
        {
            assert_answers_all(&mut client, "job.pig", line, character);
        }
        for name in ["empty.pig", "never-opened.pig", "other://host/job.pig"] {
            assert_answers_all(&mut client, name, 1, 1);
            client.notify("textDocument/didSave", client.document(name));
            client.notify("textDocument/didClose", client.document(name));
        }
        assert_serves(&mut client);
    }
}

#[test]
fn files_and_folders_may_vanish() {
    let job = format!("IMPORT 'lib/few.pig';\nREGISTER 'udf.py' USING jython AS my;\n{SALES}b = few(sales);\nDUMP b;");
    let mut client = Client::new(&[
        ("job.pig", &job),
        ("lib/few.pig", "DEFINE few(r) RETURNS o { $o = ORDER $r BY absent; };"),
        ("udf.py", "def f(x): return x"),
        ("snout.toml", "param-files = ['a.params']"),
        ("a.params", "A=1"),
        SALES_DATA,
    ]);
    client.open("job.pig", &job);
    assert_eq!(client.codes("job.pig"), ["unknown-field"]);
    // Windows does not remove the folder that a process works in, so there only what is in it goes.
    _ = std::fs::remove_dir_all(client.sandbox.folder());
    assert_answers_all(&mut client, "job.pig", 3, 5);
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": client.uri("lib"), "type": 3 }] }));
    assert_eq!(client.codes("job.pig"), [""; 0]);
    assert_answers_all(&mut client, "job.pig", 3, 5);
    assert_serves(&mut client);
}

#[test]
fn a_storm_of_edits_and_cancellations_leaves_no_request_unanswered() {
    let (mut client, mut random) = (Client::with(&[], json!({}), Value::Null), fastrand::Rng::with_seed(9));
    let chain: String = (0..200).map(|n| format!("sales = FILTER sales BY id > {n};\n")).collect();
    client.open("job.pig", &format!("{SALES}{chain}"));
    let (requests, mut started) = (every_request(&client, "job.pig", 100, 24), Vec::new());
    for _ in 0..300 {
        let line = random.u32(1..200);
        client.edit("job.pig", range((line, 29), (line, 30)), &random.digit(10).to_string());
        let (method, params) = random.choice(&requests).unwrap();
        started.push(client.start(method, params.clone()));
        let recent = &started[started.len().saturating_sub(3)..];
        client.notify("$/cancelRequest", json!({ "id": random.choice(recent) }));
    }
    client.edit("job.pig", range((7, 24), (7, 26)), "absent");
    started.into_iter().for_each(|id| assert_answered(&client.response(id)));
    assert_eq!(client.pushed("job.pig", 1)["diagnostics"][0]["range"], range((7, 24), (7, 30)));
    assert!(client.inbox.iter().all(|message| message["id"].is_null()), "a request was answered twice");
}
