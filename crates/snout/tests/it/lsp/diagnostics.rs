//! Synchronisation, positions, diagnostics and their fixes.

use serde_json::{Value, json};

use super::SALES;
use super::client::{Client, range};

const MISSPELT: &str = "/* é😀 */ dear = FILTER sales BY prise > 3;\n";

#[test]
fn a_diagnostic_has_its_code_pigs_number_and_related_places() {
    let mut client = Client::new(&[]);
    client.open("job.pig", &format!("{SALES}g = GROUP sales BY shop;\nt = FOREACH g GENERATE SUM(price);\n"));
    let [found] = &client.errors("job.pig")[..] else { panic!() };
    assert_eq!((&found["code"], &found["severity"]), (&json!("unknown-field"), &json!(1)));
    assert_eq!(found["range"], range((2, 27), (2, 32)));
    assert_eq!(found["data"]["pigError"], 1025);
    assert!(found["message"].as_str().unwrap().ends_with("ERROR 1025"), "{found}");
    assert_eq!(
        found["relatedInformation"][0]["location"],
        json!({ "uri": client.uri("job.pig"), "range": range((1, 4), (1, 9)) })
    );
    assert_eq!(client.inbox, [] as [Value; 0], "a client that pulls gets nothing pushed");
}

#[test]
fn the_editor_and_the_command_line_agree() {
    let script = format!("{SALES}a = FILTER sales BY price == NULL;\nb = ORDER a BY prise;\nDUMP a;\n");
    let mut client = Client::new(&[("job.pig", &script)]);
    client.open("job.pig", &script);
    let checked: Value = serde_json::from_str(&client.sandbox.snout("check --format json job.pig").stdout).unwrap();
    let [served, checked] = [client.diagnostics("job.pig"), checked].map(|all| {
        let mut codes: Vec<String> = all.as_array().unwrap().iter().map(|found| found["code"].to_string()).collect();
        codes.sort();
        codes
    });
    assert!(served == checked && served.len() > 1, "{served:?} and {checked:?}");
}

#[test]
fn positions_count_in_the_agreed_encoding_whatever_ends_the_lines() {
    for (offered, agreed, column) in [(json!(null), "utf-16", 33), (json!(["utf-16", "utf-8"]), "utf-8", 36)] {
        let capabilities = json!({ "general": { "positionEncodings": offered }, "textDocument": { "diagnostic": {} } });
        let mut client = Client::with(&[], capabilities, Value::Null);
        assert_eq!(client.capabilities["positionEncoding"], agreed);
        for line_end in ["\n", "\r\n", "\r"] {
            client.open("job.pig", &format!("{SALES}{MISSPELT}").replace('\n', line_end));
            let word = range((1, column), (1, column + 5));
            assert_eq!(client.errors("job.pig")[0]["range"], word);
            client.edit("job.pig", word, "price");
            assert_eq!(client.codes("job.pig"), [""; 0]);
        }
    }
}

#[test]
fn positions_out_of_range_are_clamped() {
    let mut client = Client::new(&[]);
    client.open("job.pig", SALES);
    client.edit("job.pig", range((7, 0), (u32::MAX, 9)), "DUMP sales");
    client.edit("job.pig", range((1, 500), (1, 600)), "_2;");
    assert_eq!(client.errors("job.pig")[0]["range"], range((1, 5), (1, 12)));
    assert_eq!(client.request("textDocument/hover", client.at("job.pig", 99, 99)), Value::Null);
}

#[test]
fn diagnostics_are_pushed_to_a_client_that_does_not_pull() {
    let mut client = Client::with(&[], json!({}), Value::Null);
    client.open("job.pig", &format!("{SALES}{MISSPELT}"));
    assert_eq!(client.pushed("job.pig", 1)["version"], 0);
    client.edit("job.pig", Value::Null, "DUMP a;\nDUMP b;");
    assert_ne!(client.pushed("job.pig", 2)["version"], 0);
    client.notify("textDocument/didClose", client.document("job.pig"));
    client.pushed("job.pig", 0);
}

#[test]
fn a_relation_from_before_a_grouped_join_has_a_fix_that_names_its_bag() {
    let mut client = Client::new(&[]);
    let script = "orders = LOAD 'o' AS (id:int, total:int); shops = LOAD 's' AS (key:int);\n\
        j = JOIN orders BY id, shops BY key; g = GROUP j BY key;\nsums = FOREACH g GENERATE SUM(orders.total);\n";
    client.open("job.pig", script);
    let mut params = client.document("job.pig");
    params["range"] = client.errors("job.pig")[0]["range"].clone();
    params["context"] = json!({ "diagnostics": [], "only": ["quickfix"] });
    let actions = client.request("textDocument/codeAction", params);
    let edit = &actions[0]["edit"]["changes"][client.uri("job.pig")][0];
    assert_eq!(edit["newText"], "j.orders::total");
    client.edit("job.pig", edit["range"].clone(), "j.orders::total");
    assert!(client.errors("job.pig").is_empty());
}

#[test]
fn neither_an_import_list_nor_an_unset_path_hides_a_typo() {
    let mut client = Client::new(&[]);
    let imports = "SET udf.import.list 'org.apache.pig.piggybank.evaluation.string.';";
    let schema = r#"{"type":"record","name":"r","fields":[{"name":"id","type":"long"}]}"#;
    for (script, code) in [
        (format!("{imports}\n{SALES}loud = FOREACH sales GENERATE UPPPER(shop);"), "unknown-function"),
        (format!("a = LOAD '$IN' USING AvroStorage('{schema}');\nb = ORDER a BY idd;"), "unknown-field"),
    ] {
        client.open("job.pig", &script);
        let found = client.diagnostics("job.pig");
        assert!(found.as_array().unwrap().iter().any(|found| found["code"] == code), "{found}");
    }
}

#[test]
fn a_fix_is_a_quick_fix() {
    let mut client = Client::new(&[]);
    client.open("job.pig", &format!("{SALES}{MISSPELT}"));
    let mut actions = |place: (u32, u32), only: Value| {
        let mut params = client.document("job.pig");
        (params["range"], params["context"]) = (range(place, place), json!({ "diagnostics": [], "only": only }));
        client.request("textDocument/codeAction", params)
    };
    assert_eq!(actions((0, 10), Value::Null), json!([]));
    assert_eq!(actions((1, 35), json!(["refactor"])), json!([]));
    let action = &actions((1, 35), json!(["quickfix"]))[0];
    assert_eq!((&action["title"], &action["kind"]), (&json!("Write `price`"), &json!("quickfix")));
    assert_eq!(
        action["edit"]["changes"][client.uri("job.pig")],
        json!([{ "range": range((1, 33), (1, 38)), "newText": "price" }])
    );
}

#[test]
fn what_is_not_a_script_gets_one_message_or_none() {
    let mut client = Client::new(&[]);
    client.open("junk.pig", &"\0\u{1}x = ;\n".repeat(50));
    assert_eq!(client.codes("junk.pig"), ["not-text"]);
    client.open("snout.toml", "[params]\n");
    client.open("empty.pig", "");
    for name in ["snout.toml", "empty.pig", "never-opened.pig"] {
        assert_eq!(client.codes(name), [""; 0]);
    }
    client.open("huge.pig", &" ".repeat(17 << 20));
    assert!(client.diagnostics("huge.pig")[0]["message"].as_str().unwrap().contains("larger than the limit"));
}

#[test]
#[cfg(target_os = "linux")]
fn memory_stays_flat_over_edits_and_reopenings() {
    let mut client = Client::new(&[]);
    let kilobytes_after = |client: &mut Client, edits: std::ops::Range<u32>| -> u32 {
        for edit in edits {
            if edit % 20 == 0 {
                client.notify("textDocument/didClose", client.document("other.pig"));
                client.open("other.pig", SALES);
            }
            client.edit(
                "job.pig",
                Value::Null,
                &format!("a = LOAD 'in{edit}' AS (x{edit}:int);\nb = GROUP a BY x{edit};"),
            );
            assert_eq!(client.codes("job.pig"), [""; 0]);
        }
        let status = std::fs::read_to_string(format!("/proc/{}/status", client.process.id())).unwrap();
        status.split_once("RssAnon:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    };
    client.open("job.pig", "");
    let (early, late) = (kilobytes_after(&mut client, 0..500), kilobytes_after(&mut client, 500..3000));
    assert!(late < early + 1000, "{early} kB grew to {late} kB");
}
