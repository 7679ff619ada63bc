//! The `snout.run` command.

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
