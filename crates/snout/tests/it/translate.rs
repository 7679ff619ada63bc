//! `snout translate`: the code that it writes, and what it reports. The helper package's own tests run jobs on Spark.

use expect_test::{Expect, expect};
use serde_json::Value;

use crate::sandbox::Sandbox;

const SALES: &str = "sales = LOAD 'sales' AS (city:chararray, n:int);\n";

/// The functions of a module, without its imports and its last lines.
fn functions(sandbox: &Sandbox, file: &str) -> String {
    let text = sandbox.read(&format!("jobs/{file}"));
    let from_first = &text[text.find("\ndef ").unwrap() + 1..];
    from_first.trim_end_matches("\n\nif __name__ == \"__main__\":\n    pig.run(main)\n").to_owned()
}

/// Translates statements that follow [`SALES`], and compares the code and then the findings.
#[track_caller]
fn check(statements: &str, expected: &Expect) {
    let sandbox = Sandbox::new(&[("job.pig", &format!("{SALES}{statements}"))]);
    let output = sandbox.snout("translate job.pig --out jobs --partial --format json");
    let mut found = functions(&sandbox, "job.py");
    for finding in serde_json::from_str::<Vec<Value>>(&output.stdout).unwrap() {
        found += &format!("{}: {}\n", finding["severity"].as_str().unwrap(), finding["message"].as_str().unwrap());
    }
    expected.assert_eq(&found);
}

#[test]
fn a_group_that_is_only_aggregated_builds_no_bag() {
    check(
        "-- One row for each city.
        by_city = GROUP sales BY city;
        totals = FOREACH by_city {
            large = FILTER sales BY n > 9;
            sizes = DISTINCT sales.n;
            GENERATE group AS city, SUM(large.n) AS large, COUNT(sizes) AS sizes;
        };
        DUMP totals;",
        &expect![[""]],
    );
}

#[test]
fn a_filtered_cogroup_joins_the_aggregates_of_its_inputs() {
    check(
        "shops = LOAD 'shops' AS (city:chararray);
        both = COGROUP sales BY city, shops BY city;
        lone = FILTER both BY IsEmpty(shops);
        counts = FOREACH lone GENERATE group, COUNT_STAR(sales);
        DUMP counts;",
        &expect![[""]],
    );
}

#[test]
fn the_best_rows_of_each_group_are_a_window() {
    check(
        "best = FOREACH (GROUP sales BY city) {
            sorted = ORDER sales BY n DESC;
            top = LIMIT sorted 2;
            GENERATE FLATTEN(top), SUM(sales.n) AS total;
        };
        DUMP best;",
        &expect![[""]],
    );
}

#[test]
fn a_limit_warns_unless_the_sort_keys_identify_a_row() {
    check(
        "totals = FOREACH (GROUP sales BY city) GENERATE group AS city, SUM(sales.n) AS n, MAX(sales.n);
        sure = LIMIT (ORDER totals BY n DESC, city) 3;
        tied = LIMIT (ORDER totals BY n DESC) 3;
        any = LIMIT totals 3;
        all_three = UNION sure, tied, any;
        DUMP all_three;",
        &expect![[""]],
    );
}

#[test]
fn a_flatten_warns_only_where_a_short_tuple_would_show() {
    check(
        "last = FOREACH sales GENERATE n, FLATTEN(STRSPLIT(city, '-')) AS (a, b);
        first = FOREACH last GENERATE FLATTEN(STRSPLIT(a, ':')) AS (c, d), n;
        DUMP first;",
        &expect![[""]],
    );
}

#[test]
fn a_load_is_made_again_after_its_files_change() {
    check(
        "unused = DISTINCT sales;
        DUMP sales;
        rmf elsewhere
        cp more sales/more
        DUMP sales;",
        &expect![[""]],
    );
}

#[test]
fn parameters_become_arguments_unless_they_shape_the_job() {
    check(
        "%default LEAST 5
        %default KEY n
        %declare TARGET '$OUT/{large}'
        sales = FILTER sales BY n > $LEAST;
        sales = ORDER sales BY $KEY;
        STORE sales INTO '$TARGET';",
        &expect![[""]],
    );
}

#[test]
fn a_parameter_that_a_macro_uses_for_a_column_is_bound() {
    check(
        "%default KEY city
        DEFINE save(rows, key) RETURNS void { sorted = ORDER $rows BY $key; STORE sorted INTO 'by-$key'; };
        save(sales, '$KEY');",
        &expect![[""]],
    );
}

#[test]
fn calls_of_a_macro_share_a_function() {
    check(
        "-- The rows above a number.
        DEFINE above(rows, least) RETURNS kept { $kept = FILTER $rows BY n > $least; };
        some = above(sales, 3);
        few = above(some, 70);
        DUMP few;",
        &expect![[""]],
    );
}

#[test]
fn a_partial_job_quotes_what_is_refused() {
    check(
        "counts = MAPREDUCE 'count.jar' STORE sales INTO 'in' LOAD 'out' AS (n:long) `Count`;
        DUMP counts;",
        &expect![[""]],
    );
}

#[test]
fn names_and_comments_stay_harmless_in_python() {
    check(
        "/* \"\"\" \r import os # noqa */
        class = FILTER sales BY city == '\"\\'{x}\\n';
        pig = FOREACH class GENERATE n AS lambda;
        DUMP pig;",
        &expect![[""]],
    );
}

#[test]
fn a_refusal_or_a_mistake_writes_nothing() {
    let sandbox = Sandbox::new(&[
        ("unset.pig", &format!("{SALES}sorted = ORDER sales BY $KEY;\nDUMP sorted;")),
        ("absent.pig", "IMPORT 'absent-macros.pig';"),
        ("wrong.pig", &format!("{SALES}sorted = ORDER sales BY price;\nDUMP sorted;")),
    ]);
    sandbox.snout("translate unset.pig --out jobs").exits(3).says("-p KEY=VALUE");
    sandbox.snout("translate absent.pig --out jobs").exits(3).says("absent-macros.pig");
    sandbox.snout("translate wrong.pig --out jobs").exits(1).says("price");
    assert!(!sandbox.path("jobs").exists());
}

#[test]
fn an_edited_file_is_replaced_only_with_overwrite() {
    let sandbox = Sandbox::new(&[("daily-job.pig", &format!("{SALES}DUMP sales;"))]);
    sandbox.snout("translate daily-job.pig --out jobs").exits(0);
    sandbox.write("daily-job.pig", format!("{SALES}STORE sales INTO 'copy';"));
    sandbox.snout("translate daily-job.pig --out jobs").exits(0);
    let written = sandbox.read("jobs/daily-job.py");
    assert!(written.contains("\"copy\""));

    for (text, reason) in [(written.replace("copy", "mine"), "was edited"), ("mine".into(), "was not written by snout")]
    {
        sandbox.write("jobs/daily-job.py", &text);
        sandbox.snout("translate daily-job.pig --out jobs").exits(1).says(reason);
        assert_eq!(sandbox.read("jobs/daily-job.py"), text);
    }
    sandbox.snout("translate daily-job.pig --out jobs --overwrite").exits(0);
    assert_eq!(sandbox.read("jobs/daily-job.py"), written);
}

#[test]
fn scripts_share_the_module_of_an_imported_file() {
    let job = |call: &str| format!("IMPORT 'tools.pig';\n{SALES}kept = {call}(sales);\nDUMP kept;");
    let tools =
        "DEFINE unique(a) RETURNS b { $b = DISTINCT $a; };\nDEFINE sorted(a) RETURNS b { $b = ORDER $a BY n; };";
    let sandbox = Sandbox::new(&[("tools.pig", tools), ("one.pig", &job("unique")), ("two.pig", &job("sorted"))]);
    sandbox.snout("translate one.pig --out jobs").exits(0);
    sandbox.snout("translate two.pig --out jobs").exits(1).says("is imported by `one.py`");
    sandbox.snout("translate one.pig two.pig --out jobs").exits(0);
    assert!(sandbox.read("jobs/two.py").contains("kept = tools_macros.sorted(sales)"));
    expect![[""]].assert_eq(&functions(&sandbox, "tools_macros.py"));
}
