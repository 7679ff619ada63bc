//! Navigation, rename and the script's structure, as a client sees them.

mod editing;
mod generated;
mod macro_findings;
mod moves;
mod renames;

use serde_json::{Value, json};

use super::client::{Client, range};
use super::{SALES, SALES_DATA};

const LIBRARY: (&str, &str) = ("lib.pig", "DEFINE top(r) RETURNS o { $o = LIMIT $r 1; };\n");
const JOB: &str = "IMPORT 'lib.pig';\r\na = LOAD 'sales.tsv';\r\n/*😀*/ b = top(a);\r\n";

fn with(mut params: Value, key: &str, value: Value) -> Value {
    params[key] = value;
    params
}

fn whole(client: &Client, name: &str) -> Value {
    json!({ "textDocument": { "uri": client.uri(name) }, "range": range((0, 0), (99, 0)), "context": { "diagnostics": [] } })
}

#[test]
fn a_macro_is_found_and_renamed_in_every_script_that_imports_it() {
    let mut client = Client::new(&[LIBRARY, ("other.pig", JOB), ("apart.pig", LIBRARY.1)]);
    client.open("job.pig", JOB);
    let at = client.at("job.pig", 2, 12);
    let definition = json!([{ "uri": client.uri("lib.pig"), "range": range((0, 7), (0, 10)) }]);
    assert_eq!(client.request("textDocument/definition", at.clone()), definition);
    assert_eq!(client.request("textDocument/prepareRename", at.clone())["placeholder"], "top");
    let uses =
        client.request("textDocument/references", with(at.clone(), "context", json!({ "includeDeclaration": false })));
    assert_eq!(uses.as_array().unwrap().len(), 2);

    let edit = |range| json!([{ "range": range, "newText": "first" }]);
    let changes = json!({
        client.uri("lib.pig"): edit(range((0, 7), (0, 10))),
        client.uri("job.pig"): edit(range((2, 11), (2, 14))),
        client.uri("other.pig"): edit(range((2, 11), (2, 14))),
    });
    assert_eq!(client.request("textDocument/rename", with(at.clone(), "newName", json!("first")))["changes"], changes);
    let refusal = client.refusal("textDocument/rename", with(at, "newName", json!("limit")));
    assert_eq!(refusal["message"], "`limit` is a reserved word in Pig.");
}

#[test]
fn paths_are_linked_followed_and_completed() {
    let mut client =
        Client::new(&[LIBRARY, SALES_DATA, ("other.pig", JOB), ("out/part-0", "1\n"), ("out/_SUCCESS", "")]);
    client.open("job.pig", &format!("{JOB}c = LOAD 'out';\nd = LOAD 'out/p"));
    let links = client.request("textDocument/documentLink", whole(&client, "job.pig"));
    let targets: Vec<_> = links.as_array().unwrap().iter().map(|link| link["target"].as_str().unwrap()).collect();
    assert_eq!(targets, ["lib.pig", "sales.tsv", "out/part-0"].map(|name| client.uri(name)));
    let at = with(client.at("job.pig", 0, 9), "context", json!({ "includeDeclaration": true }));
    assert_eq!(client.request("textDocument/definition", at.clone())["uri"], client.uri("lib.pig"));
    assert_eq!(client.request("textDocument/references", at).as_array().unwrap().len(), 2);
    let items = client.request("textDocument/completion", client.at("job.pig", 4, 15))["items"].take();
    let part = items.as_array().unwrap().iter().find(|item| item["label"] == "part-0").unwrap();
    assert_eq!(part["textEdit"]["range"], range((4, 14), (4, 15)));
}

#[test]
fn a_name_is_followed_into_scripts_that_reach_its_file_by_any_way() {
    let files = [
        LIBRARY,
        ("between.macro", "IMPORT 'lib.pig';"),
        ("through.pig", "IMPORT 'between.macro';\na = LOAD 'a'; b = top(a);"),
        ("named.pig", "%default L lib\nIMPORT '$L.pig';\na = LOAD 'a'; b = top(a);"),
        ("runs.pig", "run lib.pig\na = LOAD 'a'; b = top(a);"),
        ("unrelated.pig", "IMPORT 'other.pig';\na = LOAD 'a'; b = top(a);"),
    ];
    let mut client = Client::new(&files);
    client.open(LIBRARY.0, LIBRARY.1);
    let at = with(client.at(LIBRARY.0, 0, 8), "context", json!({ "includeDeclaration": false }));
    let uses = client.request("textDocument/references", at);
    let uris: Vec<_> = uses.as_array().unwrap().iter().map(|found| found["uri"].as_str().unwrap()).collect();
    assert_eq!(uris, ["named.pig", "runs.pig", "through.pig"].map(|name| client.uri(name)));
}

#[test]
fn paths_follow_a_file_or_folder_that_is_renamed() {
    let job = "%default DIR lib\nIMPORT 'lib/a/m.pig';\nIMPORT '$DIR/a/m.pig';\nrun ./lib/a/m.pig\nIMPORT 'm.pig';";
    let mut client =
        Client::new(&[("job.pig", job), ("lib/a/m.pig", ""), ("lib/a/n.pig", "IMPORT 'm.pig';"), ("m.pig", "")]);
    let mut spellings = |old: &str, new: &str, script: &str| {
        let files = json!([{ "oldUri": client.uri(old), "newUri": client.uri(new) }]);
        let edit = client.request("workspace/willRenameFiles", json!({ "files": files }));
        let edits = edit["changes"][client.uri(script)].as_array().cloned().unwrap_or_default();
        Vec::from_iter(edits.iter().map(|edit| edit["newText"].as_str().unwrap().to_owned()))
    };
    assert_eq!(spellings("lib/a/m.pig", "lib/a/k.pig", "job.pig"), ["lib/a/k.pig", "$DIR/a/k.pig", "./lib/a/k.pig"]);
    assert_eq!(spellings("lib/a/m.pig", "k/m.pig", "job.pig"), ["k/m.pig", "$DIR/../k/m.pig", "./k/m.pig"]);
    assert_eq!(spellings("lib/a/m.pig", "k/m.pig", "lib/a/n.pig"), ["../../k/m.pig"]);
    assert_eq!(spellings("lib/a", "lib/b", "job.pig"), ["lib/b/m.pig", "$DIR/b/m.pig", "./lib/b/m.pig"]);
    assert_eq!(spellings("lib/a", "lib/b", "lib/a/n.pig"), [""; 0]);
    assert_eq!(spellings("lib/a/m.pig", "lib/a/it's.pig", "job.pig"), [""; 0]);
}

#[test]
fn workspace_symbols_follow_edits_and_changed_files() {
    let mut client = Client::new(&[("a.pig", SALES), ("b.pig", SALES)]);
    let count =
        |client: &mut Client| client.request("workspace/symbol", json!({ "query": "shop" })).as_array().unwrap().len();
    assert_eq!(count(&mut client), 2);
    client.sandbox.write("a.pig", SALES.replace("shop", "city"));
    assert_eq!(count(&mut client), 1);
    client.open("b.pig", &SALES.repeat(600));
    assert_eq!(count(&mut client), 500);
}

#[test]
fn an_untitled_buffer_has_symbols_colours_hints_and_help() {
    let (mut client, name) = (Client::new(&[]), "untitled:Untitled-1");
    client.open(name, &format!("{SALES}x = FOREACH sales\n  GENERATE SUBSTRING($1, 0, 1);"));
    let mut ask = |method: &str, line, column| {
        let at = client.at(name, line, column)["position"].take();
        let params = with(with(whole(&client, name), "positions", json!([at])), "position", at);
        client.request(&format!("textDocument/{method}"), with(params, "context", Value::Null))
    };
    assert_eq!(ask("documentSymbol", 0, 0)[1]["containerName"], "sales");
    assert_eq!(ask("documentHighlight", 0, 0).as_array().unwrap().len(), 2);
    assert_eq!(ask("foldingRange", 0, 0), json!([{ "startLine": 1, "endLine": 2 }]));
    assert_eq!(ask("selectionRange", 2, 22)[0]["parent"]["range"], range((2, 21), (2, 23)));
    assert_eq!(ask("semanticTokens/full", 0, 0)["data"].as_array().unwrap()[..10], [0, 0, 5, 0, 1, 0, 29, 2, 1, 1]);
    assert_eq!(ask("inlayHint", 0, 0)[0]["label"], "shop");
    assert_eq!(ask("signatureHelp", 2, 25)["activeParameter"], 1);
}

#[test]
fn code_actions_read_the_data_and_show_the_expansion() {
    let capabilities = json!({ "window": { "showDocument": { "support": true } } });
    let mut client = Client::with(&[LIBRARY, SALES_DATA], capabilities, Value::Null);
    client.open("job.pig", JOB);
    let params = with(whole(&client, "job.pig"), "range", range((1, 5), (1, 5)));
    let actions = client.request("textDocument/codeAction", params);
    let of = |kind: &str| actions.as_array().unwrap().iter().find(|action| action["kind"] == kind).unwrap();
    let clauses = &of("refactor.rewrite")["edit"]["changes"][client.uri("job.pig")][0]["newText"];
    assert_eq!(clauses, " USING PigStorage('\\t') AS (c0:int, c1:chararray, c2:double)");
    let answer = client.request("workspace/executeCommand", of("source")["command"].clone());
    assert!(answer["text"].as_str().unwrap().ends_with("b = LIMIT a 1;\n"));
    let shown = client.wait_for(|message| message["method"] == "window/showDocument");
    assert!(shown["params"]["uri"].as_str().unwrap().ends_with(".pig"));
    client.request("shutdown", Value::Null);
}

#[test]
fn workspace_symbols_follow_the_open_folders() {
    let mut client = Client::uninitialized(&[("one/a.pig", SALES), ("two/b.pig", SALES)]);
    let [one, two] = ["one", "two"].map(|name| json!({ "uri": client.uri(name), "name": name }));
    client.request("initialize", json!({ "capabilities": {}, "workspaceFolders": [one] }));
    let count =
        |client: &mut Client| client.request("workspace/symbol", json!({ "query": "SLS" })).as_array().unwrap().len();
    assert_eq!(count(&mut client), 1);
    client.notify("workspace/didChangeWorkspaceFolders", json!({ "event": { "added": [two], "removed": [] } }));
    assert_eq!(count(&mut client), 2);
    client.notify("workspace/didChangeWorkspaceFolders", json!({ "event": { "added": [], "removed": [one, two] } }));
    assert_eq!(count(&mut client), 0);
}
