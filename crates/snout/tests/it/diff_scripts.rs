//! `snout diff` of two versions of a script.

use serde_json::{Value as Json, json};

use crate::sandbox::{Sandbox, files_in, repository};

pub(crate) const JOB: &str = "\
orders = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, shop:chararray, amount:double);
large = FILTER orders BY amount > 100;
by_shop = GROUP large BY shop;
totals = FOREACH by_shop GENERATE group AS shop, SUM(large.amount) AS total;
STORE totals INTO 'out/totals';
";
pub(crate) const READER: &str = "t = LOAD 'out/totals' AS (shop:chararray, total:double);\nSTORE t INTO 'out/copy';\n";

fn versions(old: &str, from: &str, to: &str) -> Sandbox {
    assert!(old.contains(from));
    Sandbox::new(&[("snout.toml", ""), ("old.pig", old), ("new.pig", &old.replace(from, to))])
}

pub(crate) fn report(sandbox: &Sandbox, arguments: &str, status: i32) -> Json {
    serde_json::from_str(&sandbox.snout(&format!("diff --format json {arguments}")).exits(status).stdout).unwrap()
}

fn first_output(sandbox: &Sandbox, status: i32) -> Json {
    report(sandbox, "old.pig new.pig", status)["scripts"][0]["outputs"][0].take()
}

#[test]
fn a_difference_is_shown_on_the_fewest_rows_and_no_file_changes() {
    let sandbox = versions(JOB, "> 100", ">= 100");
    let before = files_in(sandbox.folder());
    let page = std::fs::read_to_string(repository().join("docs/diff.md")).unwrap();
    let (_, example) = page.split_once("```text\n").unwrap();
    sandbox.snout("diff old.pig new.pig").exits(1).prints(example.split_once("```").unwrap().0);
    assert_eq!(files_in(sandbox.folder()), before);
}

#[test]
fn no_difference_comes_with_how_much_was_tried() {
    let output = versions(JOB, "amount > 100", "NOT (amount <= 100)").snout("diff old.pig new.pig").exits(0);
    output.says("made-up inputs").says("Other rows may still give a difference.").says("No difference found.");
}

#[test]
fn an_undefined_order_is_reported_and_is_no_failure() {
    let script = "a = LOAD 'a' AS (n:int);\nb = LOAD 'b' AS (n:int);\nu = UNION a, b;\nl = LIMIT u 1;\nDUMP l;\n";
    versions(script, "a, b", "b, a").snout("diff old.pig new.pig").exits(0).says("that Pig leaves undefined");
}

#[test]
fn schemas_and_places_are_reported_with_the_scripts_downstream() {
    for (from, to, change) in [
        ("'out/totals'", "'out/sums'", "it is stored in `out/sums`, not `out/totals`"),
        ("AS total", "AS total, COUNT(large) AS orders", "the column `orders` is new, at `$2`"),
        ("SUM(large.amount)", "(float) SUM(large.amount)", "`total` has the type `float`, not `double`"),
    ] {
        let sandbox = versions(JOB, from, to);
        sandbox.write("reader.pig", READER);
        sandbox.write("last.pig", "c = LOAD 'out/copy';\nDUMP c;\n");
        let output = first_output(&sandbox, 1);
        assert_eq!(output["changes"], json!([{ "description": change, "is_difference": true }]));
        let mut downstream: Vec<String> = serde_json::from_value(output["downstream"].clone()).unwrap();
        downstream.sort();
        assert_eq!(downstream, ["last.pig", "reader.pig"]);
    }
}

#[test]
fn local_data_and_the_rows_of_tests_are_tried_first() {
    let sandbox = versions(JOB, "> 100", "> 200");
    let test = "script = 'new.pig'\n[[test]]\nname = 'sums'\ngiven.orders = [[7, 'pier', 150.0]]\nexpect.totals = []\n";
    sandbox.write("new.pigtest.toml", test);
    let example = first_output(&sandbox, 1)["example"].take();
    assert_eq!(json!([example["source"], example["old"]["rows"]]), json!(["test", [["pier", 150.0]]]));

    sandbox.write("orders.csv", "1,north,20\r\n2,south,120\r\n3,north,300\r\n");
    let example = first_output(&sandbox, 1)["example"].take();
    assert_eq!(json!([example["source"], example["old"]["rows"]]), json!(["local-data", [["south", 120.0]]]));
    assert_eq!(example["parting"], json!({ "alias": "large", "path": "new.pig", "line": 2 }));
}

#[test]
fn a_saved_test_fails_until_the_change_is_undone() {
    for old in [JOB.to_owned(), JOB.replace("amount > 100", "acme.IsOpen(shop) AND amount > 100 + $MARGIN")] {
        let sandbox = versions(&old, "> 100", ">= 100");
        sandbox.snout("diff old.pig new.pig --save").exits(1).says("Added the test");
        sandbox.snout("diff old.pig new.pig --save").exits(1).says("has this test already");
        sandbox.snout("test").exits(1);
        sandbox.write("new.pig", old);
        sandbox.snout("test").exits(0).says("1 passed");
    }
}

#[test]
fn markdown_keeps_the_scripts_text_from_being_markup() {
    let sandbox = versions(&JOB.replace("amount > 100", "shop == '```<b>'"), "'```<b>'", "'```<b>' AND id > 0");
    let output = sandbox.snout("diff old.pig new.pig --format markdown").exits(1).says("**Found a difference.**");
    let (prose, tables) = output.stdout.split_once("\n````diff\n").unwrap();
    assert!(!prose.contains("<b>") && tables.contains("```<b>"), "{}", output.stdout);
}

#[cfg(unix)]
#[test]
fn code_runs_only_with_trust() {
    let script = "%declare LEAST `echo 5 | tee declared`\nsh touch flag\na = LOAD 'a' AS (n:int);\n\
                  b = STREAM a THROUGH `cat` AS (n:int);\nc = FILTER b BY n > $LEAST;\nSTORE c INTO 'c';\n";
    let sandbox = versions(script, "n >", "n >=");
    sandbox.snout("diff old.pig new.pig").exits(1).says("made-up results");
    assert!(!sandbox.path("declared").exists());

    sandbox.write("new.pig", script.replace("`cat`", "`cat -`"));
    sandbox.snout("diff old.pig new.pig").exits(1);
    sandbox.snout("diff old.pig new.pig --trust").exits(0);
    assert!(sandbox.path("declared").exists() && !sandbox.path("flag").exists() && !sandbox.path("c").exists());
}

#[test]
fn an_old_copy_outside_the_project_gets_its_macros_and_parameters() {
    let script = "IMPORT 'keep.pig';\na = LOAD 'a' AS (n:int);\nb = keep(a, $LEAST);\nSTORE b INTO '$OUT';\n";
    let sandbox = Sandbox::new(&[
        ("shop/snout.toml", "import-paths = ['lib']\nparams = { LEAST = '5', OUT = 'b' }\n"),
        ("shop/lib/keep.pig", "DEFINE keep(rows, least) RETURNS kept { $kept = FILTER $rows BY n > $least; };\n"),
        ("shop/job.pig", &script.replace("$LEAST", "5")),
        ("elsewhere/job.pig.orig", script),
    ]);
    sandbox.snout("diff elsewhere/job.pig.orig shop/job.pig").exits(0).says("by the same steps");
}

#[test]
fn each_copy_of_a_project_keeps_its_own_macros() {
    let script = "IMPORT 'keep.pig';\na = LOAD 'a' AS (n:int);\nb = keep(a);\nSTORE b INTO 'b';\n";
    let keep = "DEFINE keep(rows) RETURNS kept { $kept = FILTER $rows BY n > 1; };\n";
    let sandbox = Sandbox::new(&[("v1/job.pig", script), ("v2/job.pig", script), ("v1/keep.pig", keep)]);
    sandbox.write("v2/keep.pig", keep.replace("> 1", "> 2"));
    sandbox.snout("diff v1/job.pig v2/job.pig").exits(1).says("1 row lost");
}

#[test]
fn line_ends_are_no_difference() {
    versions(JOB, "\n", "\r\n").snout("diff old.pig new.pig").exits(0);
}

#[test]
fn a_broken_version_or_a_wrong_command_line_is_named() {
    let sandbox = versions(JOB, "BY amount", "BY amuont");
    sandbox.snout("diff old.pig new.pig").exits(1).says("Pig would refuse the new version").says("new.pig:2");
    sandbox.snout("diff new.pig old.pig").exits(3).says("Pig would refuse the old version");
    sandbox.snout("diff old.pig absent.pig").exits(2).says("absent.pig");
    sandbox.snout("diff old.pig").exits(2).says("give two scripts");
    sandbox.snout("diff old.pig new.pig --key id").exits(2).says("`--key`");
    sandbox.write("rows.tsv", "1\n");
    sandbox.snout("diff rows.tsv rows.tsv --save").exits(2).says("`--save`");
}
