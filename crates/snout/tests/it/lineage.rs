//! `snout graph` and `snout lineage`.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const DAILY: &str = "raw = LOAD 'raw/$DAY' AS (id:int, price:double);
dear = FILTER raw BY price > 3;
STORE dear INTO '$OUT/daily/$DAY';
";
const WEEKLY: &str = "REGISTER udfs.jar;\nweek = LOAD '${OUT}/daily/*/part-*';\n";

fn sandbox() -> Sandbox {
    Sandbox::new(&[("jobs/daily.pig", DAILY), ("jobs/weekly.pig", WEEKLY)])
}

fn json_of(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&sandbox.snout(&format!("{arguments} --format json")).exits(0).stdout).unwrap()
}

#[test]
fn a_script_is_drawn_in_each_format() {
    let sandbox = sandbox();
    sandbox.snout("graph jobs/daily.pig").exits(0).says("flowchart TD").says("price: double").says("n1 --> n2");
    sandbox.snout("graph jobs/daily.pig --format dot").exits(0).says("digraph {").says("n1 -> n2");
    sandbox.snout("graph jobs/daily.pig --format text --columns 1").exits(0).says("{id: int, and 1 more}");
    sandbox.write("snout.toml", "params.OUT = 'out'");
    let store = &json_of(&sandbox, "graph jobs/daily.pig -param DAY=monday")["nodes"][2];
    assert_eq!(store["detail"], "out/daily/monday");
    assert_eq!(store["at"], json!({ "path": "jobs/daily.pig", "line": 3 }));
}

#[test]
fn a_folder_or_several_scripts_are_linked() {
    let sandbox = sandbox();
    for paths in ["jobs", "", "jobs/weekly.pig jobs/daily.pig"] {
        let graph = json_of(&sandbox, &format!("graph {paths}"));
        let dataset = &graph["datasets"][0];
        assert_eq!(
            [&dataset["writers"], &dataset["readers"]],
            [&json!(["jobs/daily.pig"]), &json!(["jobs/weekly.pig"])]
        );
        assert_eq!(graph["scripts"][1]["jars"], json!(["udfs.jar"]));
    }
    sandbox.snout("graph absent").exits(2).prints("").says("`absent` does not exist");
}

#[test]
fn a_script_with_errors_is_drawn_and_fails() {
    let sandbox = sandbox();
    sandbox.write("jobs/broken.pig", "a = LOAD 'a' AS (x);\nb = FILTER a BY y > 1;\n");
    sandbox.snout("graph jobs/broken.pig").exits(1).says("n0 --> n1").says("error[unknown-field]");
    sandbox.snout("graph jobs").exits(1).says("flowchart LR").says("errors in 1 script may hide links");
}

#[cfg(unix)]
#[test]
fn a_backtick_runs_only_with_trust() {
    let sandbox = Sandbox::new(&[("a.pig", "%declare DAY `touch ran`\na = LOAD 'logs/$DAY' AS (x);\n")]);
    for command in ["graph a.pig", "graph .", "lineage a.pig a.x"] {
        sandbox.snout(command).exits(0).says("logs/${DAY}");
    }
    assert!(!sandbox.path("ran").exists());
    sandbox.snout("graph . --trust").exits(0);
    assert!(sandbox.path("ran").exists());
}

#[test]
fn a_column_is_traced_both_ways() {
    let sandbox = Sandbox::new(&[("daily.pig", DAILY)]);
    sandbox.snout("lineage daily.pig raw.price").exits(0).prints(
        "\
Sources
  raw.price  daily.pig:1  LOAD raw/${DAY}

Uses
  raw.price           daily.pig:1  LOAD raw/${DAY}
    • filter in dear  daily.pig:2  FILTER price > 3
  dear.price          daily.pig:2  FILTER
  dear.price          daily.pig:3  STORE ${OUT}/daily/${DAY}
",
    );
    let trace = json_of(&sandbox, "lineage daily.pig 'dear.$0'");
    assert_eq!(trace["sources"][0]["from"], json!([{ "step": 1, "flow": "copied" }]));
    assert_eq!([&trace["sources"][1]["node"], &trace["sources"][1]["field"]], ["raw", "id"]);
    sandbox.snout("lineage daily.pig dear.prise").exits(2).says("did you mean `dear.price`?");
}
