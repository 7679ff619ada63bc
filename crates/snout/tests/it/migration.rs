//! `snout translate --report`, `--tests` and `--verify`, as far as they need no Spark. `scripts/test-spark` has the rest.

use std::fs;

use expect_test::expect;
use regex::Regex;
use serde_json::{Value, json};

use crate::sandbox::{Output, Sandbox, files_in, repository};

const SALES: &str = "sales = LOAD 'sales' AS (city:chararray, n:int);\n";
const NATIVE: &str = "b = MAPREDUCE 'x.jar' STORE a INTO 'in' LOAD 'mid' AS (n:int);\n";

fn project() -> Sandbox {
    Sandbox::new(&[
        ("z-clean.pig", "a = LOAD '$IN' AS (n:int);\nSTORE a INTO 'clean';\n"),
        ("top.pig", "IMPORT 'lib.pig';\na = LOAD 'clean' AS (n:int);\nb = few(a);\nSTORE b INTO 'top';\n"),
        ("lib.pig", "DEFINE few(r) RETURNS o { $o = LIMIT $r 3; };\n"),
        ("large.pig", "a = LOAD 'top' AS (n:int);\nb = FILTER a BY n > $MIN;\nDUMP b;\n"),
        ("native.pig", &format!("a = LOAD 'x' AS (n:int);\n{NATIVE}c = FILTER b BY n > $MIN;\nDUMP c;\n")),
        ("both.pig", &format!("a = LOAD 'x' USING BinStorage() AS (n:int);\n{NATIVE}DUMP b;\nDUMP a;\n")),
        ("broken.pig", "DUMP nothing;\n"),
    ])
}

#[test]
fn a_report_follows_the_data_ranks_the_blockers_and_writes_nothing() {
    let sandbox = project();
    let before = files_in(sandbox.folder());
    expect![[r#"
        Stage 1
          both.pig: blocked
              line 1: the loader or storer `BinStorage` has no translation to Spark
              line 2: MAPREDUCE has no translation to Spark
              line 2: Pig fails unless the job's arguments follow in backticks
          broken.pig: blocked
              line 1: there is no relation named `nothing`
          native.pig: blocked
              to translate it, set `MIN` with `-p`
              line 2: MAPREDUCE has no translation to Spark
              line 2: Pig fails unless the job's arguments follow in backticks
          z-clean.pig: ready

        Stage 2
          top.pig: ready with warnings
              after z-clean.pig
              lib.pig:1: without an ORDER before this LIMIT, Spark may keep other rows than Pig

        Stage 3
          large.pig: ready with warnings
              after top.pig
              to translate it, set `MIN` with `-p`

        Scripts  Alone  Held up by
              2      1  MAPREDUCE
              1      1  an error that Pig reports too
              1      0  the loader or storer `BinStorage`

        6 scripts: 1 ready, 2 ready with warnings, 3 blocked.
        If workflows or shell scripts set the parameters, `snout init` finds them.
    "#]]
    .assert_eq(&sandbox.snout("translate --report").exits(0).stdout);
    assert_eq!(files_in(sandbox.folder()), before);

    let report: Value = serde_json::from_str(&sandbox.snout("translate --report . --format json").stdout).unwrap();
    assert_eq!(report["totals"], json!({ "ready": 1, "ready-with-warnings": 2, "blocked": 3 }));
    assert_eq!(
        report["blockers"][0],
        json!({ "blocker": "MAPREDUCE", "scripts": ["both.pig", "native.pig"], "alone": 1, "advice": null })
    );
    let last = report["scripts"].as_array().unwrap().last().unwrap();
    assert_eq!([&last["path"], &last["after"][0], &last["unset_parameters"][0]], ["large.pig", "top.pig", "MIN"]);
}

#[test]
fn a_report_takes_parameters_and_order_from_launchers_and_survives_a_cycle() {
    let launcher = "pig -p KEY=city b.pig\npig -p KEY=n b.pig\npig a.pig\n";
    let sandbox = Sandbox::new(&[
        ("snout.toml", "launchers = ['daily.sh']"),
        ("daily.sh", launcher),
        ("b.pig", &format!("{SALES}keys = FOREACH sales GENERATE $KEY;\nDUMP keys;\n")),
        ("a.pig", &format!("{SALES}DUMP sales;\n")),
        ("ping.pig", "a = LOAD 'left';\nSTORE a INTO 'right';\n"),
        ("pong.pig", "a = LOAD 'right';\nSTORE a INTO 'left';\n"),
    ]);
    expect![[r#"
        Stage 1
          b.pig: ready with warnings
              its launches differ in `KEY`, so each needs its own job

        Stage 2
          a.pig: ready
              after b.pig

        Stage 3
          ping.pig: ready
              after pong.pig, in a cycle

        Stage 4
          pong.pig: ready
              after ping.pig

        4 scripts: 3 ready, 1 ready with warnings, 0 blocked.
    "#]]
    .assert_eq(&sandbox.snout("translate --report .").exits(0).stdout);
}

#[test]
fn a_report_says_how_to_lift_a_blocker() {
    let script = format!("{SALES}b = FOREACH sales GENERATE com.example.Clean(city);\nDUMP b;\n");
    let output = Sandbox::new(&[("job.pig", &script)]).snout("translate --report");
    output.says("1      1  the function `com.example.Clean`\n                  ").says("jar");
}

#[test]
fn the_guide_and_the_readme_show_todays_translation() {
    let pair = Regex::new(r"```pig\n([^`]*)```\s+```python\n(def main[^`]*)```").unwrap();
    let pages = ["docs/spark.md", "README.md"].map(|page| fs::read_to_string(repository().join(page)).unwrap());
    assert!(pair.is_match(&pages[0]));
    for (_, [before, after]) in pages.iter().flat_map(|page| pair.captures_iter(page)).map(|found| found.extract()) {
        let sandbox = Sandbox::new(&[("job.pig", before)]);
        sandbox.snout("translate job.pig --out jobs").exits(0);
        assert!(sandbox.read("jobs/job.py").contains(after), "{}", sandbox.read("jobs/job.py"));
    }
}

#[test]
fn a_folder_is_translated_without_its_macro_files() {
    let sandbox = project();
    sandbox.snout("translate . --out jobs -p MIN=1").exits(3).says("Translated 3 of 6 scripts into jobs.");
    assert!(sandbox.path("jobs/lib_macros.py").exists() && !sandbox.path("jobs/lib.py").exists());
}

#[test]
fn fixtures_become_pytest_tests_and_the_rest_are_named() {
    let script = "%default CITY 'Leeds'
        sales = LOAD 'sales' AS (city:chararray, n:int);
        ASSERT sales BY n > 0, 'no sale';
        kept = FILTER sales BY city == '$CITY' AND n > $MIN;
        by_city = GROUP kept BY city;
        totals = FOREACH by_city GENERATE group AS city, SUM(kept.n) AS n;
        STORE totals INTO '$OUT';";
    let fixture = r#"
        [[test]]
        name = "quotes \"\"\" stay text\nimport os"
        params.CITY = '{x}"'
        given.sales = [['{x}"', 2], ["\\", 3]]
        expect.STORE = { ordered = true, rows = [{ n = 2 }] }

        [[test]]
        name = "reads the sample"
        expect.totals.count = 1

        [[test]]
        name = "rejects an empty sale"
        given.sales = [["Leeds", 0]]
        fails = "no sale"

        [[test]]
        name = "looks at a group"
        expect.by_city.count = 1

        [[test]]
        name = "overrides"
        override.kept = "LIMIT sales 1"
        expect.totals.count = 1
    "#;
    let files = [("job.pig", script), ("job.pigtest.toml", fixture), ("sales", "Leeds\t4\n")];
    let sandbox = Sandbox::new(&[&files[..], &[("own.pigtest.toml", "source = 'a = LOAD \"x\";'\n[[test]]")]].concat());
    let output = sandbox.snout("translate . --out jobs --tests -p MIN=1").exits(0).says("with 3 tests");
    output.says("job.pigtest.toml:18").says("it overrides a statement").says("own.pigtest.toml:2");
    assert!(sandbox.read("jobs/conftest.py").contains("def spark("));
    expect![[r#"
        import pytest
        from pyspark.sql import SparkSession

        # isort: split
        from pig.testing import ANY, Job

        SALES_1 = "city string, n int"


        def test_quotes_stay_text_import_os(spark: SparkSession) -> None:
            # quotes """ stay text
            # import os
            job = Job(spark, "job.py", params={"MIN": "1", "CITY": '{x}"'})
            job.give("sales#1", SALES_1, [('{x}"', 2), ("\\", 3)])
            job.expect("totals", [(ANY, 2)], ordered=True)


        def test_reads_the_sample(spark: SparkSession) -> None:
            job = Job(spark, "job.py", params={"MIN": "1"})
            job.give("sales#1", SALES_1, [("Leeds", 4)])
            job.expect_count("totals", 1)


        def test_rejects_an_empty_sale(spark: SparkSession) -> None:
            job = Job(spark, "job.py", params={"MIN": "1"})
            job.give("sales#1", SALES_1, [("Leeds", 0)])
            job.expect_failure("sales#2", "no sale")


        def test_looks_at_a_group() -> None:
            pytest.skip(
                "not exported, because the job has no DataFrame for `by_city`: it is inside a macro, merged into its reader, or not needed by any output"
            )


        def test_overrides() -> None:
            pytest.skip("not exported, because it overrides a statement")
    "#]].assert_eq(sandbox.read("jobs/tests/test_job.py").split_once('\n').unwrap().1);
}

#[test]
fn a_test_of_another_value_than_the_job_has_written_in_is_not_exported() {
    let script = format!("%default KEY 'city'\n{SALES}keys = FOREACH sales GENERATE $KEY;\nDUMP keys;\n");
    let fixture = "[[test]]\nparams.KEY = 'n'\ngiven.sales = [['a', 1]]\nexpect.keys = [1]\n";
    let sandbox = Sandbox::new(&[("job.pig", &script), ("job.pigtest.toml", fixture)]);
    sandbox
        .snout("translate job.pig --out jobs --tests")
        .says("it sets `KEY` to `n`, and the job is translated for `city`");
}

#[test]
fn verifying_says_that_python_is_missing() {
    let sandbox = Sandbox::new(&[("job.pig", &format!("{SALES}DUMP sales;"))]);
    let mut command = sandbox.command("translate job.pig --verify");
    Output::of(command.env("PATH", "").env_remove("PYSPARK_PYTHON")).exits(3).says("Python is missing");
    Output::of(command.env("PYSPARK_PYTHON", "no-python")).exits(3).says("PYSPARK_PYTHON is `no-python`");
}

#[test]
fn verifying_runs_neither_commands_nor_an_edited_job_without_trust() {
    let script = format!("{SALES}b = STREAM sales THROUGH `touch ran`;\nDUMP b;");
    let sandbox = Sandbox::new(&[("job.pig", &script)]);
    sandbox.snout("translate job.pig --verify --out jobs").exits(3).says("`--trust` runs code");
    sandbox.write("jobs/job.py", sandbox.read("jobs/job.py") + "open('ran', 'w')\n");
    sandbox.snout("translate job.pig --verify --out jobs").exits(1).says("`--trust` verifies it as it is");
    assert!(!sandbox.path("ran").exists());
}
