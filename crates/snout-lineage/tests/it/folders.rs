//! Which scripts meet at which data.

use std::path::Path;

use serde_json::{Value, json};
use snout_analysis::Database;
use snout_lineage::render::{folder_listing, json};
use snout_lineage::{Folder, Summary};

use crate::{items, script, shown};

pub(crate) fn folder(files: &[(&str, &str)]) -> Folder {
    let db = Database::default();
    let summary =
        |file| Summary::of(&db, script(&db, &[&[file], &files[..files.len().min(9)]].concat()), Path::new("here"));
    Folder::link(files.iter().copied().map(summary).collect())
}

pub(crate) fn as_json(folder: &Folder) -> Value {
    json::folder(folder, &shown, &|place| place.line.into())
}

/// Each script is its declarations, and what follows INTO or LOAD.
fn links(writer: (&str, &str), reader: (&str, &str)) -> bool {
    let writer = format!("{}\na = LOAD 'source';\nSTORE a INTO {};", writer.0, writer.1);
    let reader = format!("{}\nb = LOAD {};", reader.0, reader.1);
    let folder = as_json(&folder(&[("w.pig", &writer), ("r.pig", &reader)]));
    items(&folder["datasets"])
        .any(|dataset| dataset["writers"] == json!(["w.pig"]) && dataset["readers"] == json!(["r.pig"]))
}

#[track_caller]
fn check(stored: &str, meets: &[&str], misses: &[&str]) {
    for (loaded, expected) in meets.iter().map(|it| (it, true)).chain(misses.iter().map(|it| (it, false))) {
        assert_eq!(
            links(("", &format!("'{stored}'")), ("", &format!("'{loaded}'"))),
            expected,
            "{stored} and {loaded}"
        );
    }
}

#[test]
fn parameters_are_symbols() {
    let meets =
        ["${OUT}/daily/${DAY}/part-*", "$OUT/daily/*", "$OUT/daily", "$OUT/*/$DAY/", "$OUT/{daily,weekly}/$DAY"];
    let misses = [
        "$IN/daily/$DAY",
        "$OUT/daily/$DAY2",
        "$OUT/daily/2024-*",
        "$OUT/daily/*DAY*",
        "$OUT/daily/?*",
        "*/daily/$DAY",
    ];
    check("$OUT/daily/$DAY", &meets, &misses);
    check("out/2024", &["out/20??", "out/[0-9]*"], &["out/$DAY", "$OUT/2024", "out/$DAY/../2024"]);
    check("logs/day=$DAY", &["logs/day=*"], &["logs/day=2*"]);
}

#[test]
fn spellings_of_one_path() {
    let meets =
        ["./out/a/", "out//a", "x,out/a", "out/b/../a", "out/a/part-r-00001", "out/a/*", "out/a/p*0", "{x,out/a}"];
    check("out/a", &meets, &["out/ab", "/out/a", "out/a/b", "out/a/*.csv", "OUT/a", ".", "out/a/part-*/x"]);
    check("/data/a", &["hdfs:///data/a", "/data"], &["hdfs://one/data/a", "file:///data/a", "data/a", "/"]);
    check("s3://bucket/a", &["s3n://bucket/a/", "S3A://bucket/a"], &["s3://other/a"]);
    check("out/_scratch", &["out/_scratch"], &["out", "out/*"]);
}

#[test]
fn a_storer_that_makes_folders() {
    let multi = "'out' USING org.apache.pig.piggybank.storage.MultiStorage('out', '0')";
    assert!(links(("", multi), ("", "'out/north'")));
}

#[test]
fn defaults_and_declarations() {
    let stored = ("%default OUT 'out'", "'$OUT/a'");
    assert!(links(stored, ("", "'out/a'")) && links(stored, ("", "'$OUT/a'")));
    assert!(
        links(stored, ("%declare IN 'out/a'", "'$IN'")) && links(("", "'$OUT/a'"), ("%default OUT 'x'", "'$OUT/a'"))
    );
    assert!(!links(stored, ("%default OUT 'other'", "'$OUT/a'")));
    assert!(!links(("%declare OUT 'out'", "'$OUT/a'"), ("", "'$OUT/a'")));
    assert!(links(("%default OUT 'out'\n%declare TO '$OUT/a'", "'$TO'"), ("", "'$OUT/a'")));
    let in_macro =
        "%default OUT 'out'\nDEFINE save(r, p) RETURNS void { STORE $r INTO '$p/a'; };\nz = LOAD 'z'; save(z, '$OUT');";
    assert!(links((in_macro, "'other'"), ("", "'$OUT/a'")));
    let today = ("%declare DAY `date +%F`", "'logs/$DAY'");
    assert!(links(today, today) && !links(today, ("%declare DAY `date -d yesterday +%F`", "'logs/$DAY'")));
}

#[test]
fn tables() {
    let hive = |name: &str, class: &str| format!("'{name}' USING org.apache.hive.hcatalog.pig.HCat{class}()");
    let stored = hive("default.Sales", "Storer");
    assert!(links(("", &stored), ("", &hive("sales", "Loader"))));
    assert!(!links(("", &stored), ("", &hive("shop.sales", "Loader"))) && !links(("", &stored), ("", "'sales'")));
    let hbase = |name: &str| format!("'{name}' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage('f:c')");
    assert!(links(("", &hbase("hbase://users")), ("", &hbase("users"))));
}

#[test]
fn a_bare_parameter_links_only_if_one_script_stores_there() {
    check("$DAILY", &["$DAILY", "$DAILY/part-*"], &["$OTHER"]);
    let job = "a = LOAD '$INPUT'; STORE a INTO '$OUTPUT';";
    let folder = as_json(&folder(&[("a.pig", job), ("b.pig", job), ("c.pig", "a = LOAD '$OUTPUT';")]));
    assert!(items(&folder["datasets"]).all(|it| items(&it["writers"]).count() + items(&it["readers"]).count() == 1));
}

#[test]
fn writers_whose_defaults_differ_are_not_both_meant() {
    let writer = |out: &str| format!("%default OUT '{out}'\na = LOAD 'in'; STORE a INTO '$OUT/a';");
    for (second, expected) in [("one", json!(["r.pig"])), ("two", json!([]))] {
        let files = [("a.pig", &*writer("one")), ("b.pig", &*writer(second)), ("r.pig", "a = LOAD '$OUT/a';")];
        assert_eq!(as_json(&folder(&files))["datasets"][0]["readers"], expected);
    }
}

#[test]
fn the_listing() {
    let daily = "%default OUT 'out'\n%declare TMP 'tmp'\nREGISTER lib/udfs.jar;\nREGISTER 'f.py' USING jython AS f;
        IMPORT 'm.pig'; a = LOAD 'raw/$DAY'; b = few(a, 3); STORE b INTO '$TMP/b';
        c = LOAD '$TMP/b'; STORE c INTO '$TMP/c';\nmv $TMP/c $OUT/$DAY\nrmf $TMP\n";
    let files = [
        ("daily.pig", daily),
        ("m.pig", "DEFINE few(rows, n) RETURNS out { $out = LIMIT $rows $n; };"),
        ("weekly.pig", "a = LOAD '$OUT/*,extra'; STORE a INTO 'tmp/b';"),
    ];
    let expected = "\
daily.pig
  loads      raw/${DAY}
  loads      tmp/b          from itself
  stores     tmp/b          until it removes or moves it
  stores     tmp/c          until it removes or moves it
  stores     ${OUT}/${DAY}  for weekly.pig
  parameter  $DAY
  parameter  $OUT = out
  jar        lib/udfs.jar
  functions  f.py
  includes   m.pig

weekly.pig
  loads      ${OUT}/*,extra  from daily.pig
  stores     tmp/b
  parameter  $OUT";
    assert_eq!(folder_listing(&folder(&files), &shown).join("\n"), expected);
}
