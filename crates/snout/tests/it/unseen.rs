//! `snout check --unseen`.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const FILES: &[(&str, &str)] = &[
    (
        "a.pig",
        "REGISTER lib/acme.jar;\nREGISTER piggybank.jar;\nIMPORT 'gone.pig';\na = LOAD '$IN';\nSTORE a INTO '$OUT';\n",
    ),
    ("b.pig", "b = LOAD '$IN';\nc = FOREACH b GENERATE acme.F($0);\nDUMP c;\n"),
];

#[test]
fn everything_is_listed_with_where_it_is_needed() {
    let sandbox = Sandbox::new(FILES);
    sandbox.snout("check").exits(0).says("2 parameters (IN, ...)").says("`snout check --unseen` lists them all.");
    sandbox.snout("check --unseen").exits(0).prints(
        "\
Could not see 2 parameters; to check more, pass -p NAME=VALUE.
  IN (a.pig:4 and 1 more)
  OUT (a.pig:5)

Could not see 1 function; to check more, declare schemas in snout.toml.
  acme.F (b.pig:2)

Could not see 1 file; to check more, set import-paths in snout.toml.
  gone.pig (a.pig:3)

Could not see 1 registered file; to check more, map registered files to local copies in snout.toml.
  lib/acme.jar (a.pig:1)

Found no mistakes in 2 scripts.
",
    );
}

#[test]
fn json_has_every_location() {
    let sandbox = Sandbox::new(FILES);
    let listed: Value = serde_json::from_str(&sandbox.snout("check --unseen --format json").exits(0).stdout).unwrap();
    let locations = json!([{ "path": "a.pig", "line": 4 }, { "path": "b.pig", "line": 1 }]);
    assert_eq!(
        listed[0],
        json!({ "kind": "parameter", "name": "IN", "remedy": "pass -p NAME=VALUE", "locations": locations })
    );
    assert_eq!(listed[4]["kind"], "registered-file");
    sandbox.snout("check --unseen --format sarif").exits(2).says("only as text or as JSON");
}

#[test]
fn a_mapping_reveals_a_registered_file() {
    let script = "REGISTER '/opt/etl/f.py' USING jython AS f;\n";
    let sandbox = Sandbox::new(&[("a.pig", script), ("udfs/f.py", "")]);
    sandbox.snout("check --unseen").says("/opt/etl/f.py (a.pig:1)");
    sandbox.write("snout.toml", "mappings.'/opt/etl' = 'udfs'");
    sandbox.snout("check --unseen").says("Nothing is unseen.");
}
