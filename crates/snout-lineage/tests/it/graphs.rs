//! The nodes and edges of one script.

use serde_json::{Value, json};
use snout_analysis::{Database, analyze};
use snout_lineage::Graph;
use snout_lineage::render::json;

use crate::{items, script, shown, word};

const A: &str = "a = LOAD 'a' AS (k:int, x:int);\n";

fn graph(files: &[(&str, &str)]) -> Value {
    let db = Database::default();
    let graph = Graph::of(analyze(&db, script(&db, files)));
    json::graph(&graph, &|place| format!("{}:{}", shown(&place.file), place.line).into())
}

fn after_a(rest: &str) -> Value {
    graph(&[("job.pig", &format!("{A}{rest}"))])
}

/// Such as `a>b b>c:scalar`.
fn edges(graph: &Value) -> String {
    let edge = |edge: &Value| format!("{}>{}:{}", word(&edge["from"]), word(&edge["to"]), word(&edge["kind"]));
    items(&graph["edges"]).map(edge).collect::<Vec<_>>().join(" ").replace(":rows", "")
}

fn each(list: &Value, key: &str) -> Value {
    items(list).map(|item| item[key].clone()).collect()
}

#[test]
fn each_written_operator_is_one_node() {
    let graph = after_a(
        "b = LOAD 'b' AS (x:long, s:{(v)}); u = UNION ONSCHEMA a, b; c = CUBE a BY CUBE(k, x);
        f = FOREACH (FILTER b BY x > 1) GENERATE FLATTEN(s) AS v:int; j = JOIN a BY k LEFT, f BY v;
        SPLIT a INTO low IF x < 1, rest OTHERWISE; same = low; DUMP same; STORE c INTO 'out';",
    );
    assert_eq!(edges(&graph), "a>u b>u a>c b>FILTER FILTER>f a>j f>j a>low a>rest low>DUMP c>STORE");
    let operators =
        ["LOAD", "LOAD", "UNION", "CUBE", "FILTER", "FOREACH", "LEFT JOIN", "SPLIT", "SPLIT", "DUMP", "STORE"];
    assert_eq!(each(&graph["nodes"], "operator"), json!(operators));
    let details = json!(["a", "b", null, "BY k, x", "x > 1", null, "BY k = v", "x < 1", "OTHERWISE", null, "out"]);
    assert_eq!(each(&graph["nodes"], "detail"), details);
    assert_eq!(graph["nodes"][7]["otherAliases"], json!(["same"]));
    let bag = json!({ "name": "s", "type": "bag", "fields": [{ "name": "v", "type": "bytearray" }] });
    assert_eq!(graph["schemas"][1], json!([{ "name": "x", "type": "long" }, bag]));
}

#[test]
fn redefined_aliases_are_numbered() {
    assert_eq!(edges(&after_a("a = LIMIT a 1; ASSERT a BY x > 0; b = DISTINCT a;")), "a>a#2 a#2>a#3 a#3>b");
}

#[test]
fn only_the_branch_that_reads_a_scalar_has_its_edge() {
    let graph = after_a("t = LIMIT a 1; SPLIT a INTO p IF x > t.x, q IF x < 0; o = FOREACH a GENERATE t.k;");
    assert_eq!(edges(&graph), "a>t a>p t>p:scalar a>q a>o t>o:scalar");
}

#[test]
fn macro_calls_and_other_files_are_groups() {
    let graph = graph(&[
        ("job.pig", &format!("IMPORT 'm.pig';\n{A}b = outer_one(a);\nrun more.pig\nexec apart.pig\n")),
        (
            "m.pig",
            "DEFINE inner_one(r) RETURNS o { $o = LIMIT $r 1; };
            DEFINE outer_one(r) RETURNS o { own = inner_one($r); $o = DISTINCT own; };",
        ),
        ("more.pig", "c = inner_one(b);"),
        ("apart.pig", "b = LOAD 'b'; DUMP b;"),
    ]);
    assert_eq!(edges(&graph), "a>outer_one.own outer_one.own>b b>c b#2>DUMP");
    assert_eq!(
        each(&graph["nodes"], "at"),
        json!(["job.pig:2", "m.pig:1", "m.pig:2", "m.pig:1", "apart.pig:1", "apart.pig:1"])
    );
    assert_eq!(each(&graph["nodes"], "scriptLine"), json!([2, 3, 3, null, null, null]));
    assert_eq!(each(&graph["nodes"], "group"), json!([null, 1, 0, 3, 4, 4]));
    assert_eq!(each(&graph["groups"], "name"), json!(["outer_one", "inner_one", "more.pig", "inner_one", "apart.pig"]));
    assert_eq!(each(&graph["groups"], "parent"), json!([null, 0, null, 2, null]));
    assert_eq!(edges(&after_a("DEFINE uncalled(r) RETURNS o { $o = LIMIT $r 1; };")), "");
}

#[test]
fn a_load_follows_the_store_that_it_reads() {
    for (between, expected) in [
        ("b = LOAD './$T/';", " STORE>b:stored"),
        ("b = LOAD '${T}2';", ""),
        ("rmf $T\nb = LOAD '$T';", ""),
        ("rmf $T\nSTORE a INTO '$T'; b = LOAD '$T';", " a>STORE#2 STORE#2>b:stored"),
        ("fs -mv $T final\nb = LOAD 'final'; c = LOAD '$T';", " STORE>b:stored"),
        ("STORE a INTO 'x/y';\ncd x\nb = LOAD 'y';", " a>STORE#2 STORE#2>b:stored"),
    ] {
        assert_eq!(
            edges(&after_a(&format!("STORE a INTO '$T';\n{between}"))),
            format!("a>STORE{expected}"),
            "{between}"
        );
    }
    assert_eq!(edges(&after_a("STORE a INTO 'a';")), "a>STORE");
}

#[test]
fn mistakes_and_unseen_parts_keep_their_place() {
    let graph = after_a("b = FILTER a BY ;\nc = FILTER b BY x > 1;\nd = ORDER a BY y;\ne = LIMIT absent 1;");
    assert_eq!(edges(&graph), "a>b:possible b>c a>d absent>e");
    let has_error: Vec<bool> = items(&graph["nodes"]).map(|node| node["error"].is_string()).collect();
    assert_eq!(has_error, [false, true, false, true, true, true]);
    let graph = after_a("IMPORT 'absent.pig'; b, c = unseen(a, 'k'); STORE c INTO 'c';");
    assert_eq!(edges(&graph), "a>b:possible a>c:possible c>STORE");
    assert_eq!((word(&graph["nodes"][1]["kind"]), word(&graph["nodes"][1]["detail"])), ("unseen", "unseen"));
}

#[test]
fn a_group_is_labelled_as_it_is_written() {
    let graph = after_a("b = GROUP a ALL; c = GROUP a BY 1;");
    assert_eq!(each(&graph["nodes"], "detail"), json!(["a", "ALL", "BY 1"]));
}
