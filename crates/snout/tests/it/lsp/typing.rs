//! What Enter inserts in an editor that suggests as the user types, and accepts the best suggestion on Enter.

use serde_json::{Value, json};

use super::client::Client;

const EARLIER: &str = "orders = LOAD 'o' AS (case_id:int, note:chararray, site:(town:chararray));\n\
    joined = DISTINCT orders;\ntable = LOAD 't' USING acme.Loader();\n";

fn editor() -> Client {
    let completion = json!({ "completionItem": { "snippetSupport": true } });
    Client::with(&[], json!({ "textDocument": { "completion": completion } }), Value::Null)
}

/// The list at the `▮`, or else at the end. A character that is not part of a word is sent as the trigger.
fn list(client: &mut Client, fixture: &str) -> Vec<Value> {
    let (before, after) = fixture.split_once('▮').unwrap_or((fixture, ""));
    let before = format!("{EARLIER}{before}");
    client.open("job.pig", &format!("{before}{after}"));
    let (line, last) = before.split('\n').enumerate().last().unwrap();
    let mut params = client.at("job.pig", line as u32, last.len() as u32);
    params["context"] = match last.chars().last() {
        Some(trigger @ ('.' | ':' | '/' | '$')) => json!({ "triggerKind": 2, "triggerCharacter": trigger }),
        _ => json!({ "triggerKind": 1 }),
    };
    client.request("textDocument/completion", params)["items"].as_array().unwrap().clone()
}

/// Ranks as VS Code does for prefixes: first by case, then a whole word, and then by the server's order.
fn best<'a>(items: &'a [Value], word: &str) -> Option<&'a str> {
    let mut ranked = Vec::new();
    for item in items {
        let text = item["filterText"].as_str().or(item["label"].as_str()).unwrap();
        if text.to_lowercase().starts_with(&word.to_lowercase()) {
            let rank = (!text.starts_with(word), text.len() != word.len(), item["sortText"].as_str());
            ranked.push((rank, item["textEdit"]["newText"].as_str().unwrap()));
        }
    }
    ranked.into_iter().min().map(|(_, inserted)| inserted)
}

#[test]
fn enter_after_a_whole_word_inserts_nothing_else() {
    let mut client = editor();
    for (start, word, inserted) in [
        ("u = ", "load", Some("LOAD")),
        ("u = ", "LOAD", Some("LOAD")),
        ("u = ", "order", Some("ORDER")),
        ("u = ", "join", Some("JOIN")),
        ("", "store", Some("STORE")),
        ("", "SPLIT", Some("SPLIT")),
        ("u = FOREACH orders GENERATE ", "case", Some("CASE")),
        ("u = FILTER orders BY ", "not", Some("NOT")),
        ("u = FOREACH orders GENERATE note AS ", "count", None),
        ("u = LOAD 'x' AS (a, ", "default", None),
        ("u = FOREACH orders { ", "filter", None),
        ("-- then ", "load", None),
    ] {
        // An editor asks at the first letter and filters that list, unless the user is faster.
        for typed in [&word[..1], word] {
            assert_eq!(best(&list(&mut client, &format!("{start}{typed}")), word), inserted, "{start}{typed}");
        }
    }
}

#[test]
fn a_name_that_may_be_an_unseen_column_is_not_taken_for_a_function() {
    let mut client = editor();
    assert_eq!(best(&list(&mut client, "u = FOREACH table GENERATE index"), "index"), Some("index"));
    assert_eq!(best(&list(&mut client, "u = FOREACH table GENERATE INDEX"), "INDEX"), Some("INDEXOF"));
    assert_eq!(best(&list(&mut client, "u = FOREACH orders GENERATE index"), "index"), Some("INDEXOF"));
}

#[test]
fn punctuation_opens_a_list_only_inside_a_name() {
    let mut client = editor();
    let generate = "u = FOREACH orders GENERATE";
    for end in ["case_id /", "(case_id > 1 ? 1 :", "case_id ..", "1.", "/* all */"] {
        assert_eq!(list(&mut client, &format!("{generate} {end}")).len(), 0, "{end}");
    }
    assert_eq!(list(&mut client, "/* Reads the orders. */").len(), 0);
    for (end, first) in [("site.", "town"), ("note AS n:", "boolean"), ("$", "$0")] {
        assert_eq!(list(&mut client, &format!("{generate} {end}"))[0]["label"], first);
    }
}

#[test]
fn a_snippet_is_offered_only_where_all_of_it_fits() {
    let snippet = |client: &mut Client, fixture: &str, label: &str| {
        let items = list(client, fixture);
        let found = items.iter().find(|item| item["label"] == label && item["insertTextFormat"] == 2)?;
        Some(found["textEdit"]["newText"].as_str().unwrap().to_owned())
    };
    let mut client = editor();
    assert_eq!(snippet(&mut client, "f", "filter").unwrap(), "${1:kept} = FILTER ${2:rows} BY ${3:condition};");
    assert_eq!(snippet(&mut client, "u = f", "filter").unwrap(), "FILTER ${2:rows} BY ${3:condition};");
    for (fixture, label) in [
        ("u = c", "countby"),
        ("u = f▮ orders BY case_id > 1;", "filter"),
        ("u = FOREACH (f", "filter"),
        ("DEFINE m() RETURNS void {\nm▮\n};", "macro"),
    ] {
        assert_eq!(snippet(&mut client, fixture, label), None, "{fixture}");
    }
    assert_eq!(snippet(&mut Client::new(&[]), "f", "filter"), None);
}
