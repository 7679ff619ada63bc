use serde_json::{Value, json};

use crate::sandbox::Sandbox;

#[test]
fn it_prints_last_definitions_or_those_asked_for() {
    let script = "first = LOAD 'x';\nb = LOAD 'y';\nb = FOREACH first GENERATE (int)$0 AS n, com.example.F($1) AS f;\n";
    let sandbox = Sandbox::new(&[("a.pig", script)]);
    sandbox.snout("describe a.pig").exits(0).prints("Schema for first unknown.\nb: {n: int,f: ?}\n");
    sandbox.snout("describe a.pig b").exits(0).prints("b: {n: int,f: ?}\n");
    sandbox.snout("describe a.pig frist").exits(2).says("no relation `frist`; did you mean `first`?");
}

#[test]
fn errors_go_to_standard_error() {
    let sandbox = Sandbox::new(&[("a.pig", "a = LOAD 'x' AS (n:int);\nb = FILTER a BY m > 1;\n")]);
    sandbox.snout("describe a.pig a").exits(1).prints("a: {n: int}\n").says("error[unknown-field]");
}

#[test]
fn parameters_have_pigs_spellings_and_precedence() {
    let sandbox = Sandbox::new(&[("a.pig", "%default F default\na = LOAD 'x' AS ($F);\n"), ("p", "F=file\n")]);
    let field = |flags: &str, name: &str| {
        sandbox.snout(&format!("describe {flags} a.pig")).exits(0).prints(&format!("a: {{{name}: bytearray}}\n"));
    };
    field("", "default");
    sandbox.write("snout.toml", "params.F = 'configured'");
    field("", "configured");
    for flags in ["-m p", "-param_file p", "--param-file=p"] {
        field(flags, "file");
    }
    for flags in ["-p F=flag -m p", "-m p -param F=flag", "--param F=x -param=F=flag"] {
        field(flags, "flag");
    }
}

#[test]
fn a_property_file_wins_over_a_flag() {
    let files = [
        ("one/m.pig", "a = LOAD 'x' AS (one);"),
        ("two/m.pig", "a = LOAD 'x' AS (two);"),
        ("a.pig", "IMPORT 'm.pig';"),
    ];
    let sandbox = Sandbox::new(&files);
    sandbox.write("p", "# Where the macros are.\r\npig.import.search.path : two\r\n");
    sandbox.snout("describe -Dpig.import.search.path=one a.pig").prints("a: {one: bytearray}\n");
    sandbox.snout("describe -propertyFile p -Dpig.import.search.path=one a.pig").prints("a: {two: bytearray}\n");
}

#[test]
fn json_has_nested_types_and_tells_unknown_from_unseen() {
    let script =
        "a = LOAD 'x';\nb = LOAD 'y' AS (m:map[int], g:{(n:long)});\nc = FOREACH a GENERATE acme.F($0) AS f, 1;\n";
    let printed = Sandbox::new(&[("a.pig", script)]).snout("describe --format json a.pig").exits(0).stdout;
    let map = json!({ "name": "m", "type": "map", "values": { "type": "int" } });
    let bag = json!({ "name": "g", "type": "bag", "fields": [{ "name": "n", "type": "long" }] });
    let unseen = json!({ "name": "f", "type": "unseen", "cause": { "kind": "function", "name": "acme.F" } });
    assert_eq!(
        serde_json::from_str::<Value>(&printed).unwrap(),
        json!([
            { "alias": "a", "fields": null },
            { "alias": "b", "fields": [map, bag] },
            { "alias": "c", "fields": [unseen, { "name": null, "type": "int" }] },
        ])
    );
}
