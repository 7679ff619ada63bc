//! The `snout.run` command.

mod freshness;
mod statistics;

use std::fs;

use serde_json::{Value, json};

use super::client::{Client, range};
use super::{SALES, SALES_DATA};

const EXECUTE: &str = "workspace/executeCommand";

#[test]
fn a_selection_of_the_unsaved_buffer_gives_rows() {
    let mut client = Client::new(&[SALES_DATA, ("job.pig", "-- saved")]);
    client.open("job.pig", &format!("{SALES}late = FILTER sales BY id > 1;\nbroken = FILTER sales BY ;\n"));
    let answer = client.request(EXECUTE, client.selection("job.pig", range((1, 0), (2, 0))));
    let expected = json!([{
        "alias": "late",
        "schema": "{id: int,shop: chararray,price: double}",
        "columns": [{ "name": "id", "type": "int" }, { "name": "shop", "type": "chararray" }, { "name": "price", "type": "double" }],
        "rows": [["2", "south", null], ["3", "north", "4.0"]],
        "truncated": false,
        "range": range((1, 0), (1, 30)),
        "stored": null,
        "steps": [
            { "alias": "sales", "operator": "LOAD", "line": 0, "rows": 3 },
            { "alias": "late", "operator": "FILTER", "line": 1, "rows": 2 },
        ],
    }]);
    assert_eq!(answer["results"], expected);
}

#[test]
fn rows_are_bounded() {
    let mut client = Client::new(&[("n", &"7\n".repeat(20_000))]);
    client.open("untitled:1", "a = LOAD 'n';\nb = a;");
    for (limit, count) in [(Value::Null, 100), (json!(2), 2), (json!(1_000_000), 10_000)] {
        let mut params = client.selection("untitled:1", range((1, 0), (1, 0)));
        params["arguments"][0]["limit"] = limit;
        let result = &client.request(EXECUTE, params)["results"][0];
        assert_eq!((result["rows"].as_array().unwrap().len(), &result["truncated"]), (count, &json!(true)));
        assert_eq!((&result["alias"], &result["schema"]), (&json!("b"), &Value::Null));
    }
}

#[test]
fn no_file_changes() {
    let mut client = Client::new(&[SALES_DATA]);
    client
        .open("job.pig", &format!("{SALES}STORE sales INTO 'out';\nrmf sales.tsv\nagain = LOAD 'out' AS (id:int);\n"));
    let answer = client.request(EXECUTE, client.selection("job.pig", range((3, 0), (4, 0))));
    assert_eq!(answer["results"][0]["rows"], json!([["1"], ["2"], ["3"]]));
    let names: Vec<_> =
        fs::read_dir(client.sandbox.folder()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(names, ["sales.tsv"]);
}

#[test]
fn a_failure_names_its_cause() {
    let mut client = Client::new(&[SALES_DATA]);
    for (statement, cause) in [
        ("x = FILTER sales BY prise > 1;", "`prise`"),
        ("x = FILTER sales BY ;", "job.pig:2: "),
        ("STORE sales;", "job.pig:2: "),
        ("DUMP nothing;", "`nothing`"),
        ("x = LOAD 'absent.tsv';", "absent.tsv"),
        ("x = LOAD '$IN';", "`IN`"),
        ("x = STREAM sales THROUGH `cat`;", "trust"),
    ] {
        client.open("job.pig", &format!("{SALES}{statement}"));
        let refusal = client.refusal(EXECUTE, client.selection("job.pig", range((1, 0), (2, 0))));
        assert!(
            refusal["code"] == -32803 && refusal["message"].as_str().unwrap().contains(cause),
            "{statement}: {refusal}"
        );
    }
    for (params, cause) in [
        (client.selection("closed.pig", Value::Null), "is not open"),
        (json!({ "command": "snout.run" }), "{uri, range}"),
        (json!({ "command": "snout.fly" }), "no command"),
    ] {
        let refusal = client.refusal(EXECUTE, params);
        assert!(refusal["code"] == -32602 && refusal["message"].as_str().unwrap().contains(cause), "{refusal}");
    }
}

/// The parameters of a run of `job.pig`, with these further fields.
fn run_with(client: &Client, mut argument: Value) -> Value {
    argument["uri"] = client.uri("job.pig").into();
    json!({ "command": "snout.run", "arguments": [argument] })
}

fn each(list: &Value, pointer: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap().clone()).collect()
}

#[test]
fn each_alias_has_a_lens_that_shows_its_rows() {
    let mut client = Client::new(&[SALES_DATA]);
    let split = "SPLIT sales INTO first IF id == 1, rest OTHERWISE;\nDUMP rest;\nSTORE first INTO 'out';";
    client.open("job.pig", &format!("{SALES}{split}"));
    let lenses = client.request("textDocument/codeLens", client.document("job.pig"));
    assert_eq!(each(&lenses, "/command/title"), json!(["Preview sales", "Preview first", "Preview rest"]));
    assert_eq!(each(&lenses, "/range/start/line"), json!([0, 1, 1]));
    let answer = client.request(EXECUTE, lenses[2]["command"].clone());
    assert_eq!(each(&answer["results"], "/alias"), json!(["rest"]));
    let message = client.wait_for(|message| message["method"] == "window/showMessage");
    let expected = "rest: {id: int,shop: chararray,price: double}\n(2,south,)\n(3,north,4.0)\n";
    assert_eq!(message["params"]["message"], expected);
}

#[test]
fn a_whole_script_gives_its_outputs_or_else_its_last_relation() {
    let mut client = Client::new(&[SALES_DATA]);
    let outputs = run_with(&client, json!({ "show": "outputs" }));
    let script = format!("{SALES}one = LIMIT sales 1;\ntwo = LIMIT sales 2;\n");
    client.open("job.pig", &script);
    assert_eq!(each(&client.request(EXECUTE, outputs.clone())["results"], "/alias"), json!(["two"]));

    client.open("job.pig", &format!("{script}STORE one INTO 'out';\nDUMP sales;"));
    let results = client.request(EXECUTE, outputs.clone())["results"].take();
    assert_eq!((each(&results, "/alias"), each(&results, "/stored")), (json!(["one", "sales"]), json!(["out", null])));

    client.open("job.pig", &format!("{script}DUMP sales;\nSTORE one;"));
    assert!(client.refusal(EXECUTE, outputs)["message"].as_str().unwrap().starts_with("job.pig:5: "));
}

#[test]
fn what_is_missing_is_named_and_can_be_supplied() {
    let mut client = Client::new(&[SALES_DATA]);
    client.open("job.pig", "a = LOAD 'hdfs://cluster/$DAY/*.tsv' AS (id:int);");
    let mut argument = json!({});
    let refusal = client.refusal(EXECUTE, run_with(&client, argument.clone()));
    assert_eq!(refusal["data"], json!({ "reason": "needsParameter", "name": "DAY" }));
    argument = json!({ "params": { "DAY": "monday" }, "examples": "never" });
    let refusal = client.refusal(EXECUTE, run_with(&client, argument.clone()));
    assert_eq!(refusal["data"], json!({ "reason": "needsInput", "name": "hdfs://cluster/monday/*.tsv" }));
    argument["inputs"] = json!({ "hdfs://cluster/monday/*.tsv": client.sandbox.path("sales.tsv") });
    let answer = client.request(EXECUTE, run_with(&client, argument));
    assert_eq!(answer["results"][0]["rows"], json!([["1"], ["2"], ["3"]]));
    assert_eq!(answer["reads"], json!([client.sandbox.path("sales.tsv")]));
}

#[test]
fn an_absent_input_gives_made_up_rows_and_leaves_the_other_results_real() {
    let mut client = Client::new(&[SALES_DATA]);
    let rest = "shops = LOAD '/cluster/shops' AS (shop:chararray, staff:int);\nbig = FILTER shops BY staff > 40;\n\
                both = JOIN sales BY shop, big BY shop;";
    client.open("job.pig", &format!("{SALES}{rest}"));
    let answer = client.request(EXECUTE, run_with(&client, json!({ "alias": "both" })));
    let (result, examples) = (&answer["results"][0], &answer["examples"]);
    let row = result["rows"][0].as_array().unwrap();
    assert_eq!(row[..4], ["1", "north", "2.5", "north"]);
    assert!(row[4].as_str().unwrap().parse::<i32>().unwrap() > 40);
    assert_eq!(result["madeUp"][0], true);
    assert_eq!(examples["absent"], json!([{ "reason": "needsInput", "name": "/cluster/shops" }]));
    assert_eq!(
        answer["warnings"],
        json!(["job.pig:2: `/cluster/shops` is not on this machine, so its rows are made up"])
    );
    let steps = examples["steps"].as_array().unwrap().iter().map(|step| json!([step["alias"], step["madeUp"][0]]));
    assert_eq!(steps.collect::<Value>(), json!([["sales", false], ["shops", true], ["big", true]]));

    let live = client.request(EXECUTE, run_with(&client, json!({ "show": "live" })));
    let sales = &live["results"][0];
    assert_eq!((sales["rows"].as_array().unwrap().len(), &sales["madeUp"]), (3, &Value::Null));
    assert_eq!(live["results"][3]["madeUp"][0], true);
}

#[test]
fn a_selected_illustrate_gives_example_rows() {
    let mut client = Client::new(&[SALES_DATA]);
    client.open("job.pig", &format!("{SALES}late = FILTER sales BY id > 2;\nILLUSTRATE late;"));
    let answer = client.request(EXECUTE, client.selection("job.pig", range((2, 0), (2, 0))));
    assert_eq!(answer["results"][0]["rows"], json!([["3", "north", "4.0"]]));
    assert_eq!(answer["examples"]["steps"][0]["rows"], json!([["1", "north", "2.5"], ["3", "north", "4.0"]]));
}

#[cfg(unix)]
#[test]
fn one_run_can_be_trusted() {
    let mut client = Client::new(&[SALES_DATA]);
    client.open("job.pig", &format!("%declare N `echo 1`\n{SALES}few = LIMIT sales $N;"));
    assert_eq!(client.refusal(EXECUTE, run_with(&client, json!({ "alias": "few" })))["data"]["reason"], "needsTrust");
    let answer = client.request(EXECUTE, run_with(&client, json!({ "alias": "few", "trust": true })));
    assert_eq!(answer["results"][0]["rows"], json!([["1", "north", "2.5"]]));
    assert_eq!(client.refusal(EXECUTE, run_with(&client, json!({ "alias": "few" })))["data"]["reason"], "needsTrust");
}

#[test]
fn a_live_run_gives_every_alias_that_can_be_computed() {
    let mut client = Client::new(&[SALES_DATA]);
    let rest =
        "gone = LOAD 'absent';\nwrong = FILTER sales BY prise > 1;\nhalf = FILTER sales BY ;\none = LIMIT sales 1;";
    client.open("job.pig", &format!("{SALES}{rest}"));
    let answer = client.request(EXECUTE, run_with(&client, json!({ "show": "live" })));
    assert_eq!(each(&answer["results"], "/alias"), json!(["sales", "one"]));
    assert_eq!(answer["warnings"], json!(["job.pig:2: `absent` does not exist"]));
}

#[cfg(unix)]
#[test]
fn a_live_run_starts_no_command_that_is_not_saved() {
    let mut client = Client::with(&[SALES_DATA], json!({}), json!({ "trust": true }));
    client.open("job.pig", SALES);
    client.edit("job.pig", range((1, 0), (1, 0)), "same = STREAM sales THROUGH `cat`;");
    let live = run_with(&client, json!({ "show": "live" }));
    assert_eq!(each(&client.request(EXECUTE, live.clone())["results"], "/alias"), json!(["sales"]));
    client.notify("textDocument/didSave", client.document("job.pig"));
    assert_eq!(each(&client.request(EXECUTE, live)["results"], "/alias"), json!(["sales", "same"]));
}

#[cfg(unix)]
#[test]
fn a_buffer_that_is_opened_with_unsaved_edits_starts_no_command() {
    let script = format!("{SALES}same = STREAM sales THROUGH `cat`;\n");
    let as_on_windows = format!("\u{feff}{}", script.trim_end().replace('\n', "\r\n"));
    for (saved, aliases) in [(SALES, json!(["sales"])), (&as_on_windows, json!(["sales", "same"]))] {
        let mut client = Client::with(&[SALES_DATA, ("job.pig", saved)], json!({}), json!({ "trust": true }));
        client.open("job.pig", &script);
        let answer = client.request(EXECUTE, run_with(&client, json!({ "show": "live" })));
        assert_eq!(each(&answer["results"], "/alias"), aliases);
    }
}

#[test]
fn a_bag_expands_into_a_table_and_large_cells_are_cut() {
    let mut client = Client::new(&[("n", &"7\n".repeat(30_000))]);
    client.open("job.pig", "a = LOAD 'n' AS (n:int);\nb = GROUP a ALL;");
    let answer = client.request(EXECUTE, run_with(&client, json!({ "alias": "b", "expand": true })));
    let (text, bag) = (answer["results"][0]["rows"][0][1].as_str().unwrap(), &answer["results"][0]["cells"][0][1]);
    assert!(text.starts_with("{(7),(7)") && text.ends_with('…') && text.len() < 100_010);
    assert!(answer["warnings"][0].as_str().unwrap().contains("cut short"));
    assert_eq!((&bag["kind"], &bag["size"]), (&json!("bag"), &json!(30_000)));
    assert_eq!(bag["columns"], json!([{ "name": "n", "type": "int" }]));
    assert_eq!(bag["cells"], json!(vec![["7"]; 100]));
}

#[test]
fn a_long_run_reports_progress_and_ends_when_cancelled_or_out_of_time() {
    let mut client = Client::new(&[("n", &"7\n".repeat(20_000))]);
    let loads: String = ["a", "b", "c"].map(|alias| format!("{alias} = LOAD 'n' AS (n:int);\n")).concat();
    client.open("job.pig", &format!("{loads}abc = CROSS a, b, c;\nnone = FILTER abc BY $0 + $1 < $2;"));
    let mut endless = run_with(&client, json!({ "alias": "none", "seconds": 3600 }));
    endless["workDoneToken"] = "run".into();
    let id = client.start(EXECUTE, endless);
    client.wait_for(|message| message["params"]["token"] == "run" && message["params"]["value"]["kind"] == "report");
    assert!(client.hover("job.pig", 0, 0).contains("n: int"));
    client.notify("$/cancelRequest", json!({ "id": id }));
    assert_eq!(client.response(id)["error"]["code"], -32800);

    let refusal = client.refusal(EXECUTE, run_with(&client, json!({ "alias": "none", "seconds": 0.05 })));
    assert_eq!(refusal["data"]["reason"], "timedOut");
}

#[test]
fn a_warning_names_its_data_from_the_root() {
    let mut client = Client::new(&[("n.txt", "1\ntwo\n")]);
    client.open("job.pig", "a = LOAD 'n.txt' AS (n:int);");
    let answer = client.request(EXECUTE, run_with(&client, json!({})));
    assert!(answer["warnings"][0].as_str().unwrap().ends_with("the first is `two`, at line 2 of n.txt"), "{answer}");
}

#[test]
fn a_preview_names_a_skipped_command_and_has_the_properties_of_a_run() {
    let mut client = Client::new(&[("t", "0\n")]);
    let script = "sh touch made;
a = LOAD 't' AS (t:long);
b = FOREACH a GENERATE GetHour(ToDate(t));
SET pig.datetime.default.tz '+09:00';
DUMP b;";
    client.open("job.pig", script);
    let answer = client.request(EXECUTE, client.selection("job.pig", range((2, 0), (2, 0))));
    assert_eq!(answer["results"][0]["rows"], json!([["9"]]));
    assert!(answer["warnings"].to_string().contains("this `sh` command was skipped"), "{answer}");
}
