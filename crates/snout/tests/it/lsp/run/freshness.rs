//! What a run shows is current and whole, or says that it is not.

use std::fs;

use serde_json::{Value, json};

use super::{EXECUTE, each, run_with};
use crate::lsp::client::{Client, range};
use crate::lsp::{SALES, SALES_DATA};

const PRINTING_FUNCTION: (&str, &str) = (
    "f.js",
    "same.outputSchema = 's:chararray';
     function same(s) { println('saw ' + s); if (s == 'bad') throw 'refused'; return s; }",
);
const CALL: &str = "REGISTER 'f.js' USING javascript AS f; a = LOAD 'a' AS (s:chararray);
                    b = FOREACH a GENERATE f.same(s); DUMP b;";

fn trusted(files: &[(&str, &str)]) -> Client {
    Client::with(files, json!({}), json!({ "trust": true }))
}

fn run(client: &mut Client, argument: Value) -> Value {
    client.request(EXECUTE, run_with(client, argument))
}

fn fingerprint(client: &mut Client, argument: Value) -> Value {
    let mut params = run_with(client, argument);
    params["command"] = "snout.fingerprint".into();
    client.request(EXECUTE, params)
}

fn numbers(count: usize) -> String {
    (0..count).map(|number| format!("{number}\n")).collect()
}

#[test]
fn a_live_run_delivers_the_aliases_before_and_after_a_slow_one() {
    let mut client = Client::new(&[("n", &"7\n".repeat(20_000)), SALES_DATA]);
    let loads = ["a", "b", "c"].map(|alias| format!("{alias} = LOAD 'n' AS (n:int);\n")).concat();
    let slow = "slow = FILTER (CROSS a, b, c) BY $0 + $1 < $2;\nbehind = DISTINCT slow;\n";
    client.open("job.pig", &format!("{loads}{slow}{SALES}late = FILTER sales BY id > 2;"));
    let id =
        client.start(EXECUTE, run_with(&client, json!({ "show": "live", "seconds": 3600, "partialResultToken": 7 })));
    for alias in ["a", "b", "c", "sales", "late"] {
        let sent = client.wait_for(|message| message["params"]["results"][0]["alias"] == alias);
        assert_eq!((&sent["method"], &sent["params"]["token"]), (&json!("snout/partialResults"), &json!(7)));
    }
    client.notify("$/cancelRequest", json!({ "id": id }));
    assert_eq!(client.response(id)["error"]["code"], -32800);
}

#[test]
fn the_fingerprint_changes_with_each_file_that_the_rows_depend_on() {
    let script = "IMPORT 'macros.pig'; REGISTER 'f.py' USING jython AS f;
                  a = LOAD 'logs' AS (n:int); b = LOAD 'later' AS (n:int); c = LOAD '*.csv' AS (n:int);
                  d = STREAM a THROUGH `python3 mapper.py`;";
    let mut client = Client::new(&[
        ("macros.pig", "-- none\n"),
        ("f.py", "import helper\n"),
        ("helper.py", ""),
        ("mapper.py", ""),
        ("logs/2024/part-0", "1\n"),
    ]);
    client.open("job.pig", script);
    let mut before = fingerprint(&mut client, json!({}));
    for (file, name) in [
        ("macros.pig", Some("macros.pig")),
        ("f.py", Some("f.py")),
        ("helper.py", Some("helper.py")),
        ("mapper.py", Some("mapper.py")),
        ("logs/2024/part-0", Some("logs")),
        ("logs/2024/part-1", Some("logs")),
        ("later", Some("later")),
        ("new.csv", Some("*.csv")),
        ("notes.txt", None),
    ] {
        let old = fs::read_to_string(client.sandbox.path(file)).unwrap_or_default();
        client.sandbox.write(file, old + "\n");
        let now = fingerprint(&mut client, json!({}));
        let files = now["files"].as_object().unwrap();
        let changed: Vec<_> = files.keys().filter(|key| files[*key] != before["files"][*key]).collect();
        assert_eq!(changed, Vec::from_iter(name), "{file}");
        assert_eq!(now["configuration"], before["configuration"]);
        before = now;
    }

    let unsaved = json!({ "unsaved": [client.sandbox.path("helper.py")] });
    assert_ne!(fingerprint(&mut client, unsaved)["files"]["helper.py"], before["files"]["helper.py"]);
    assert_ne!(fingerprint(&mut client, json!({ "params": { "N": "1" } }))["configuration"], before["configuration"]);
    client.sandbox.write("snout.toml", "params.N = '2'\n");
    assert_ne!(fingerprint(&mut client, json!({}))["configuration"], before["configuration"]);
}

#[test]
fn an_assert_fails_after_the_row_limit() {
    let mut client = Client::new(&[("n", &numbers(300_000))]);
    client.open("job.pig", "a = LOAD 'n' AS (n:int);\nASSERT a BY n < 299999, 'too large';\nDUMP a;");
    for argument in [json!({ "show": "outputs" }), json!({ "range": range((1, 0), (1, 0)) })] {
        let refusal = client.refusal(EXECUTE, run_with(&client, argument));
        assert!(refusal["message"].as_str().unwrap().contains("too large"), "{refusal}");
    }
}

#[test]
fn a_whole_script_shows_its_first_rows_and_then_runs_to_the_end() {
    let mut client = trusted(&[PRINTING_FUNCTION, ("a", &numbers(200_000))]);
    client.open("job.pig", CALL);
    let outputs = json!({ "show": "outputs", "limit": 2, "partialResultToken": "t" });
    let answer = run(&mut client, outputs.clone());
    assert_eq!(each(&answer["results"][0]["steps"], "/rows"), json!([200_000, 200_000]));
    assert!(answer["printed"].as_str().unwrap().ends_with("cut short after 20000 bytes)\n"));
    let first = client.wait_for(|message| message["method"] == "snout/partialResults");
    assert_eq!(first["params"]["results"][0]["rows"], json!([["0"], ["1"]]));

    client.sandbox.write("a", numbers(200_000) + "bad\n");
    let refusal = client.refusal(EXECUTE, run_with(&client, outputs));
    assert!(refusal["message"].as_str().unwrap().contains("refused"), "{refusal}");
}

#[cfg(unix)]
#[test]
fn a_whole_script_runs_its_code_once_on_a_small_input() {
    let mut client = trusted(&[("a", &numbers(50))]);
    client.open(
        "job.pig",
        "a = LOAD 'a' AS (n:int);\nb = STREAM a THROUGH `tee -a SEEN`;\nDUMP b;"
            .replace("SEEN", &client.sandbox.path("seen").to_string_lossy())
            .as_str(),
    );
    let answer = run(&mut client, json!({ "show": "outputs", "limit": 2 }));
    assert_eq!(answer["results"][0]["rows"].as_array().unwrap().len(), 2);
    assert_eq!(client.sandbox.read("seen"), numbers(50));
}

#[test]
fn a_script_that_runs_out_of_time_keeps_its_first_rows_and_says_so() {
    let mut client = Client::new(&[("n", &"7\n".repeat(20_000))]);
    let loads = ["a", "b", "c"].map(|alias| format!("{alias} = LOAD 'n' AS (n:int);\n")).concat();
    client.open("job.pig", &format!("{loads}abc = CROSS a, b, c;\nASSERT abc BY $0 + $1 > $2;"));
    let answer = run(&mut client, json!({ "show": "outputs", "seconds": 3, "limit": 1 }));
    assert_eq!(answer["results"][0]["rows"], json!([["7", "7", "7"]]));
    assert!(answer["warnings"][0].as_str().unwrap().ends_with("may still fail on later rows"), "{answer}");
}

#[test]
fn example_rows_from_real_data_say_what_they_are() {
    let mut client = Client::new(&[("n", &numbers(19))]);
    client.open("job.pig", "a = LOAD 'n' AS (n:int);\nb = FOREACH (GROUP a ALL) GENERATE COUNT(a);");
    let answer = run(&mut client, json!({ "alias": "b", "examples": "always" }));
    assert_eq!(answer["results"][0]["isExample"], true);
    assert!(answer["warnings"][0].as_str().unwrap().starts_with("These are example rows."), "{answer}");
}

#[test]
fn what_a_function_prints_comes_with_its_rows_or_its_failure() {
    let mut client = trusted(&[PRINTING_FUNCTION, ("a", "north\n")]);
    client.open("job.pig", CALL);
    for examples in ["never", "always"] {
        assert_eq!(run(&mut client, json!({ "alias": "b", "examples": examples }))["printed"], "saw north\n");
    }
    client.sandbox.write("a", "bad\n");
    assert_eq!(client.refusal(EXECUTE, run_with(&client, json!({ "alias": "b" })))["data"]["printed"], "saw bad\n");
}

#[cfg(unix)]
#[test]
fn what_a_command_writes_to_standard_error_comes_with_its_rows() {
    let mut client = trusted(&[("a", "north\n"), ("noisy.sh", "cat; echo done >&2")]);
    client.open("job.pig", "a = LOAD 'a'; b = STREAM a THROUGH `sh noisy.sh`;");
    assert_eq!(run(&mut client, json!({ "alias": "b" }))["printed"], "done\n");
}

#[test]
fn a_run_names_the_unsaved_files_that_it_read_from_disk() {
    let mut client = trusted(&[PRINTING_FUNCTION, ("a", "north\n"), ("macros.pig", "")]);
    client.open("job.pig", &format!("IMPORT 'macros.pig';\n{CALL}"));
    client.open("macros.pig", "-- not saved, but used");
    assert_eq!(run(&mut client, json!({ "alias": "b" }))["warnings"], json!([]));

    let named = json!({ "alias": "b", "unsaved": [client.sandbox.path("a"), client.sandbox.path("notes.txt")] });
    assert_eq!(run(&mut client, named)["unsaved"], json!(["a"]));
    client.open("f.js", &format!("{} // more", PRINTING_FUNCTION.1));
    let warning = "`f.js` has unsaved changes, which this run did not use; save it and run again";
    assert_eq!(run(&mut client, json!({ "alias": "b" }))["warnings"], json!([warning]));
}

#[test]
fn a_live_run_asks_for_a_save_where_it_already_has_trust() {
    let files = [SALES_DATA, ("job.pig", SALES)];
    for (mut client, remedy) in
        [(trusted(&files), "save job.pig to see these rows"), (Client::new(&files), "needs trust")]
    {
        client.open("job.pig", &format!("{SALES}same = STREAM sales THROUGH `cat`;\nlater = DISTINCT same;"));
        let skipped = run(&mut client, json!({ "show": "live" }))["skipped"].take();
        assert_eq!(each(&skipped, "/alias"), json!(["same"]));
        assert!(skipped[0]["message"].as_str().unwrap().ends_with(remedy), "{skipped}");
    }
}

#[test]
fn only_the_local_files_that_gave_the_rows_are_named() {
    let mut client = Client::new(&[SALES_DATA, ("other.tsv", "")]);
    client.open("job.pig", "a = LOAD '/cluster/a' AS (id:int);");
    let (sales, other) = (client.sandbox.path("sales.tsv"), client.sandbox.path("other.tsv"));
    let argument = json!({ "inputs": { "/cluster/a": sales, "/cluster/other": other } });
    assert_eq!(run(&mut client, argument.clone())["inputs"], json!({ "/cluster/a": sales }));

    fs::remove_file(sales).unwrap();
    let answer = run(&mut client, argument);
    assert_eq!(answer["warnings"][0], "the local data that was chosen for `/cluster/a` no longer exists");
    assert!(!answer.to_string().contains("sales.tsv"), "{answer}");
}

#[test]
fn ranks_put_the_rows_of_each_type_as_order_does() {
    for (ty, cells) in [
        ("chararray", "b\n\nB\nitem10\nitem9\né\n\u{ff21}\n\u{1f600}\n"),
        ("bytearray", "10\n9\n-3\n\nZ\n"),
        ("long", "9007199254740993\n9007199254740992\n-1\n\n"),
        ("double", "NaN\nInfinity\n0.0\n-0.0\n1e10\n-Infinity\n\n"),
        ("bigdecimal", "0.10000000000000000002\n0.10000000000000000001\n-2\n1E+3\n"),
        ("boolean", "true\n\nfalse\n"),
        ("datetime", "2024-01-01T00:00:00Z\n2024-01-01T05:00:00+09:00\n"),
        ("(n:int, s:chararray)", "(10,a)\n(9,b)\n(9,B)\n(,z)\n"),
    ] {
        let mut client = Client::new(&[("a", cells)]);
        client.open("job.pig", &format!("a = LOAD 'a' AS (x:{ty}); b = ORDER a BY x;"));
        let results = run(&mut client, json!({ "expand": true }))["results"].take();
        let ranks = results[0]["ranks"][0].as_array().unwrap().iter().map(|rank| rank.as_u64());
        let mut ranked: Vec<_> = ranks.zip(results[0]["rows"].as_array().unwrap()).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        assert_eq!(ranked.into_iter().map(|(_, row)| row.clone()).collect::<Value>(), results[1]["rows"], "{ty}");
    }
}
