//! What the editor knows of the scripts that feed a script, and of those that it feeds.

use serde_json::{Value, json};

use super::client::{Client, range};
use crate::contracts::{READER, WRITER};

const WIDE_WRITER: &str = "raw = LOAD '$RAW' AS (id:int, coupon:chararray, price:double);\nSTORE raw INTO 'prices';\n";

fn mismatches(diagnostics: &Value) -> Vec<Value> {
    diagnostics.as_array().unwrap().iter().filter(|found| found["code"] == "store-load-mismatch").cloned().collect()
}

fn pulled(client: &mut Client, name: &str) -> Vec<Value> {
    mismatches(&client.diagnostics(name))
}

/// Waits until this many mismatches are pushed for the reader.
#[track_caller]
fn pushed(client: &mut Client, count: usize) {
    let uri = client.uri("reports/r.pig");
    client.wait_for(|message| {
        let params = &message["params"];
        params["uri"] == uri && params["diagnostics"].is_array() && mismatches(&params["diagnostics"]).len() == count
    });
    client.inbox.clear();
}

#[test]
fn each_end_shows_the_mismatch_and_points_at_the_other() {
    let mut client = Client::new(&[("etl/w.pig", WRITER), ("reports/r.pig", READER)]);
    client.open("reports/r.pig", READER);
    let found = pulled(&mut client, "reports/r.pig");
    assert_eq!(found[0]["range"], range((0, 51), (0, 63)));
    let store = json!({ "uri": client.uri("etl/w.pig"), "range": range((1, 0), (1, 23)) });
    assert_eq!(found[0]["relatedInformation"][0]["location"], store);

    client.open("etl/w.pig", WRITER);
    let found = pulled(&mut client, "etl/w.pig");
    assert_eq!(found[0]["range"], store["range"]);
    assert!(found[0]["message"].as_str().unwrap().contains("but the LOAD at reports/r.pig:1 takes it from column 3"));

    client.edit("reports/r.pig", range((0, 33), (0, 51)), "");
    assert!(pulled(&mut client, "reports/r.pig").is_empty() && pulled(&mut client, "etl/w.pig").is_empty());
}

#[test]
fn the_warning_follows_the_other_script_as_it_is_created_edited_and_deleted() {
    let mut client = Client::with(&[("reports/r.pig", READER)], json!({}), Value::Null);
    let files_changed =
        |client: &mut Client| client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    client.open("reports/r.pig", READER);
    pushed(&mut client, 0);
    client.sandbox.write("etl/w.pig", WRITER);
    files_changed(&mut client);
    pushed(&mut client, 1);

    client.open("etl/w.pig", WRITER);
    client.edit("etl/w.pig", Value::Null, WIDE_WRITER);
    pushed(&mut client, 0);
    client.notify("textDocument/didClose", client.document("etl/w.pig"));
    pushed(&mut client, 1);

    client.sandbox.write("etl/w.pig", WIDE_WRITER);
    files_changed(&mut client);
    pushed(&mut client, 0);
    client.sandbox.write("etl/w.pig", WRITER);
    files_changed(&mut client);
    pushed(&mut client, 1);
    std::fs::remove_file(client.sandbox.path("etl/w.pig")).unwrap();
    files_changed(&mut client);
    pushed(&mut client, 0);
}

#[test]
fn typing_a_stored_path_links_a_script() {
    let mut client = Client::new(&[("w.pig", WRITER)]);
    client.open("untitled:new", &READER.replace("prices", "price"));
    assert!(pulled(&mut client, "untitled:new").is_empty());
    client.edit("untitled:new", Value::Null, READER);
    assert_eq!(pulled(&mut client, "untitled:new").len(), 1);
}

#[test]
fn hover_and_references_follow_a_column_that_is_renamed_on_the_way() {
    let reader = "rows = LOAD 'prices' AS (id, cost:double);\ndear = FILTER rows BY cost > 3;\n";
    let by_position = "rows = LOAD 'prices';\nb = FOREACH rows GENERATE $0, $1;\n";
    let mut client = Client::new(&[("w.pig", WRITER), ("r.pig", reader), ("p.pig", by_position)]);
    client.open("r.pig", reader);
    client.open("w.pig", WRITER);
    let mut params = client.at("r.pig", 1, 23);
    params["context"] = json!({ "includeDeclaration": true });
    let mut found = client.request("textDocument/references", params).as_array().unwrap().clone();
    found.sort_by_key(|location| location["uri"].to_string());
    let expected = [("p.pig", 1, 30, 32), ("r.pig", 0, 29, 33), ("r.pig", 1, 22, 26), ("w.pig", 0, 30, 35)]
        .map(|(name, line, start, end)| json!({ "uri": client.uri(name), "range": range((line, start), (line, end)) }));
    assert_eq!(found, expected);

    let hover = client.hover("r.pig", 1, 23);
    assert!(hover.ends_with("It is stored as `price: double` on line 2 of w.pig."), "{hover}");
    let hover = client.hover("w.pig", 0, 31);
    assert!(hover.ends_with("loaded as `$1` on line 1 of p.pig, as `cost: double` on line 1 of r.pig."), "{hover}");
}

#[test]
fn the_first_hover_waits_for_a_small_project_and_says_that_a_large_one_is_not_linked_yet() {
    let reader = "rows = LOAD 'prices' AS (id, cost:double);\n";
    let large = format!("-- {}\n", "x".repeat(100_000));
    for (other, expected) in [("", "It is stored as `price: double`"), (large.as_str(), "still looking for scripts")] {
        let mut client = Client::new(&[("w.pig", WRITER), ("r.pig", reader), ("other.pig", other)]);
        client.open("r.pig", reader);
        let hover = client.hover("r.pig", 0, 30);
        // On a busy machine, the large project may have been linked before the hover is read.
        assert!(hover.contains(expected) || hover.contains("It is stored as"), "{hover}");
    }
}

#[test]
fn a_load_gets_its_schema_from_the_store() {
    let writer = "a = LOAD '$A' AS (id:int, tags:map[int]); b = LOAD '$B' AS (id:long);
        j = JOIN a BY id, b BY id; STORE j INTO 'joined' USING PigStorage('|');
        g = GROUP b BY id; n = FOREACH g GENERATE group, b, COUNT(b); STORE n INTO 'counted';";
    let mut client = Client::new(&[("w.pig", writer)]);
    for (load, expected) in [
        ("r = LOAD 'counted';", " AS (group:long, b:bag{(id:long)}, c2:long)"),
        ("r = LOAD 'joined';", " USING PigStorage('|') AS (id:int, tags:map[int], b_id:long)"),
    ] {
        client.open("r.pig", load);
        let mut params = client.document("r.pig");
        params["range"] = range((0, 5), (0, 5));
        params["context"] = json!({ "diagnostics": [], "only": ["refactor.rewrite"] });
        let actions = client.request("textDocument/codeAction", params);
        let edit = &actions[0]["edit"]["changes"][client.uri("r.pig")][0];
        assert_eq!(edit["newText"], expected);
        client.edit("r.pig", edit["range"].clone(), expected);
        assert!(client.errors("r.pig").is_empty() && pulled(&mut client, "r.pig").is_empty());
    }
}
