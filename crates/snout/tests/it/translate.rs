//! `snout translate`: the code that it writes, and what it reports. The helper package's own tests run jobs on Spark.

use expect_test::{Expect, expect};
use serde_json::Value;

use crate::java::require_java;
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
        &expect![[r#"
            def main(spark: SparkSession) -> None:
                sales = pig.load(spark, "sales", "city string, n int")
                # One row for each city.
                totals = sales.groupBy("city").agg(
                    F.sum(F.when(F.col("n") > 9, F.col("n"))).alias("large"),
                    F.count_distinct("n").alias("sizes"),
                )
                pig.dump(totals)
        "#]],
    );
}

#[test]
fn a_cogroup_that_is_filtered_by_an_empty_bag_is_an_anti_join() {
    check(
        "shops = LOAD 'shops' AS (city:chararray);
        both = COGROUP sales BY city, shops BY city;
        lone = FILTER both BY IsEmpty(shops);
        counts = FOREACH lone GENERATE group, COUNT_STAR(sales);
        DUMP counts;",
        &expect![[r#"
            def main(spark: SparkSession) -> None:
                sales = pig.load(spark, "sales", "city string, n int")
                shops = pig.load(spark, "shops", "city string")
                sales_groups = sales.groupBy("city").agg(F.count("*").alias("count"))
                counts = sales_groups.join(shops, "city", "left_anti").select("city", "count")
                pig.dump(counts)
        "#]],
    );
}

#[test]
fn a_cogroup_whose_bags_are_flattened_is_a_join() {
    check(
        "shops = LOAD 'shops' AS (city:chararray, n:int);
        both = COGROUP sales BY city, shops BY city;
        pairs = FOREACH both GENERATE FLATTEN(sales), FLATTEN(shops.n);
        DUMP pairs;",
        &expect![[r#"
            def main(spark: SparkSession) -> None:
                sales = pig.load(spark, "sales", "city string, n int")
                shops = pig.load(spark, "shops", "city string, n int")
                pairs = sales.join(
                    shops.select("city", F.col("n").alias("shops_n")), "city"
                ).select("city", F.col("n").alias("sales_n"), F.col("shops_n").alias("null_n"))
                pig.dump(pairs)
        "#]],
    );
}

#[test]
fn a_join_renames_columns_only_where_its_inputs_are_related() {
    check(
        "shops = LOAD 'shops' AS (city:chararray, size:int);
        placed = JOIN sales BY city, shops BY city;
        sorted = ORDER placed BY size DESC, n;
        DUMP sorted;
        visits = LOAD 'visits' AS (city:chararray, n:int, day:int);
        late = FILTER visits BY day > 9;
        pairs = JOIN visits BY city, late BY city;
        DUMP pairs;",
        &expect![[r#"
            def main(spark: SparkSession) -> None:
                sales = pig.load(spark, "sales", "city string, n int")
                shops = pig.load(spark, "shops", "city string, size int")
                placed = sales.join(shops, sales["city"] == shops["city"])
                sorted = placed.orderBy(F.desc("size"), "n")
                pig.dump(sorted)
                visits = pig.load(spark, "visits", "city string, n int, day int").cache()
                late = visits.where(F.col("day") > 9)
                pairs = visits.toDF("visits_city", "visits_n", "visits_day").join(
                    late.toDF("late_city", "late_n", "late_day"),
                    F.col("visits_city") == F.col("late_city"),
                )
                pig.dump(pairs)
                visits.unpersist()
        "#]],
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
        &expect![[r#"
            def main(spark: SparkSession) -> None:
                sales = pig.load(spark, "sales", "city string, n int")
                rows = Window.partitionBy("city")
                sorted = Window.partitionBy("city").orderBy(F.desc("n"))
                best = (
                    sales.withColumn("_total1", F.sum("n").over(rows))
                    .withColumn("_position", F.row_number().over(sorted))
                    .where(F.col("_position") <= 2)
                    .select("city", "n", F.col("_total1").alias("total"))
                )
                pig.dump(best)
        "#]],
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
        &expect![[r#"
            def main(spark: SparkSession) -> None:
                sales = pig.load(spark, "sales", "city string, n int")
                totals = (
                    sales.groupBy("city").agg(F.sum("n").alias("n"), F.max("n").alias("_2")).cache()
                )
                sure = pig.order_by(totals, "n", "city", ascending=[False, True]).limit(3)
                tied = totals.orderBy(F.desc("n")).limit(3)
                any = totals.limit(3)
                all_three = sure.union(tied).union(any)
                pig.dump(all_three)
                totals.unpersist()
            warning: where rows tie at this LIMIT, Spark may keep others than Pig; add sort keys to break ties
            warning: without an ORDER before this LIMIT, Spark may keep other rows than Pig
        "#]],
    );
}

#[test]
fn a_flatten_warns_only_where_a_short_tuple_would_show() {
    check(
        "last = FOREACH sales GENERATE n, FLATTEN(STRSPLIT(city, '-')) AS (a, b);
        first = FOREACH last GENERATE FLATTEN(STRSPLIT(a, ':')) AS (c, d), n;
        DUMP first;",
        &expect![[r#"
            def main(spark: SparkSession) -> None:
                sales = pig.load(spark, "sales", "city string, n int")
                last = sales.select(
                    "n",
                    F.get(pig.split(F.col("city"), "-"), 0).alias("a"),
                    F.get(pig.split(F.col("city"), "-"), 1).alias("b"),
                )
                first = last.select(
                    F.get(pig.split(F.col("a"), ":"), 0).alias("c"),
                    F.get(pig.split(F.col("a"), ":"), 1).alias("d"),
                    "n",
                )
                pig.dump(first)
            warning: where a tuple does not have exactly 2 fields, Pig moves the later columns; Spark keeps to the schema
        "#]],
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
        &expect![[r#"
            def main(spark: SparkSession) -> None:
                sales = pig.load(spark, "sales", "city string, n int").cache()
                # `unused` is left out: nothing stores or dumps it.
                pig.dump(sales)
                pig.rmf(spark, "elsewhere")
                pig.cp(spark, "more", "sales/more")
                spark.catalog.clearCache()
                sales = pig.load(spark, "sales", "city string, n int").cache()
                pig.dump(sales)
                sales.unpersist()
        "#]],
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
        &expect![[r#"
            def main(spark: SparkSession, out: str, least: int = 5) -> None:
                sales = pig.load(spark, "sales", "city string, n int")
                sales = sales.where(F.col("n") > least)
                sales = sales.orderBy("n")
                pig.store(sales, f"{out}/{{large}}")


            if __name__ == "__main__":
                pig.run(main, bound={"KEY": "n"})
            info: `KEY` shapes the job, so it is not an argument: the job has `n` written in
        "#]],
    );
}

#[test]
fn a_parameter_that_a_macro_uses_for_a_column_is_bound() {
    check(
        "%default KEY city
        DEFINE save(rows, key) RETURNS void { sorted = ORDER $rows BY $key; STORE sorted INTO 'by-$key'; };
        save(sales, '$KEY');",
        &expect![[r#"
            def save(rows: DataFrame, key: str) -> None:
                sorted = rows.orderBy(key)
                pig.store(sorted, f"by-{key}")


            def main(spark: SparkSession) -> None:
                sales = pig.load(spark, "sales", "city string, n int")
                save(sales, "city")


            if __name__ == "__main__":
                pig.run(main, bound={"KEY": "city"})
            info: `KEY` shapes the job, so it is not an argument: the job has `city` written in
        "#]],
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
        &expect![[r#"
            def above(rows: DataFrame, least: int) -> DataFrame:
                # The rows above a number.
                return rows.where(F.col("n") > least)


            def main(spark: SparkSession) -> None:
                sales = pig.load(spark, "sales", "city string, n int")
                some = above(sales, 3)
                few = above(some, 70)
                pig.dump(few)
        "#]],
    );
}

#[test]
fn a_partial_job_quotes_what_is_refused() {
    check(
        "counts = MAPREDUCE 'count.jar' STORE sales INTO 'in' LOAD 'out' AS (n:long) `Count`;
        DUMP counts;",
        &expect![[r#"
            def main(spark: SparkSession) -> None:
                sales = pig.load(spark, "sales", "city string, n int")
                # TODO: counts = MAPREDUCE 'count.jar' STORE sales INTO 'in' LOAD 'out' AS (n:long) `Count`;
                counts = pig.untranslated(
                    "MAPREDUCE has no translation to Spark", sales, columns="n bigint"
                )
                pig.dump(counts)
            error: MAPREDUCE has no translation to Spark
        "#]],
    );
}

#[test]
fn names_and_comments_stay_harmless_in_python() {
    check(
        "/* \"\"\" \r import os # noqa */
        class = FILTER sales BY city == '\"\\'{x}\\n';
        pig = FOREACH class GENERATE n AS lambda;
        DUMP pig;",
        &expect![[r#"
            def main(spark: SparkSession) -> None:
                sales = pig.load(spark, "sales", "city string, n int")
                # -- """   import os # -- noqa
                class_ = sales.where(F.col("city") == "\"'{x}\n")
                pig_ = class_.select(F.col("n").alias("lambda"))
                pig.dump(pig_)
        "#]],
    );
}

#[test]
fn a_type_that_pig_only_declares_gets_a_warning() {
    let totals = "totals = FOREACH (GROUP sales ALL) GENERATE SUM(sales.n) AS n;";
    let script = format!("{SALES}{totals}\nlabelled = FOREACH totals GENERATE n AS x:double;\nDUMP labelled;");
    let sandbox = Sandbox::new(&[("job.pig", &script)]);
    sandbox.snout("translate job.pig --out jobs").exits(0).says("Pig calls a value `double` here");
}

#[test]
fn bytes_are_decoded_unless_they_are_only_tested_against_ascii() {
    check(
        "raw = LOAD 'raw' AS (name, city);
        picked = FILTER raw BY city == 'York' OR name MATCHES 'A.*' OR city == 'Köln';
        names = FOREACH picked GENERATE (chararray) name, city;
        DUMP names;",
        &expect![[r#"
            def main(spark: SparkSession) -> None:
                # `sales` is left out: nothing stores or dumps it.
                raw = pig.load(spark, "raw", "name binary, city binary")
                picked = raw.where(
                    (F.col("city") == "York")
                    | F.col("name").startswith("A")
                    | (pig.to_chararray(F.col("city")) == "Köln")
                )
                names = picked.select(pig.to_chararray(F.col("name")).alias("name"), "city")
                pig.dump(names)
        "#]],
    );
}

#[test]
fn a_typed_map_in_json_and_a_named_part_of_parquet_get_warnings() {
    check(
        "stock = LOAD 'stock' USING JsonLoader('counts:map[int]');
        STORE stock INTO 'saved' USING org.apache.parquet.pig.ParquetStorer();
        cp saved/part-m-00000.parquet latest",
        &expect![[r#"
            def main(spark: SparkSession) -> None:
                # `sales` is left out: nothing stores or dumps it.
                stock = pig.load_json(spark, "stock", "counts map<string, int>")
                pig.store_parquet(stock, "saved", "counts map<string, int>")
                pig.cp(spark, "saved/part-m-00000.parquet", "latest")
            warning: Pig's JsonLoader leaves a map's values as text, whatever their type; Spark converts them
            warning: the script later reads `part-m-00000.parquet`, and Spark gives this output's files other names
        "#]],
    );
}

#[test]
fn a_plan_that_doubles_at_each_step_is_cut() {
    let step = "SPLIT sales INTO few IF n < 9, many OTHERWISE; sales = UNION few, many;\n";
    let sandbox = Sandbox::new(&[("job.pig", &format!("{SALES}{}DUMP sales;", step.repeat(12)))]);
    sandbox.snout("translate job.pig --out jobs").exits(0);
    let job = functions(&sandbox, "job.py");
    assert_eq!([".cache()", ".localCheckpoint()"].map(|call| job.matches(call).count()), [10, 2], "{job}");
}

#[test]
fn a_called_script_has_its_parameters_written_in_and_must_not_change() {
    let sandbox = Sandbox::new(&[
        ("called.pig", &format!("{SALES}STORE sales INTO '$OUT';")),
        ("job.pig", "exec -param OUT=copy called.pig"),
        ("rewriting.pig", "cp new.pig called.pig\nexec -param OUT=copy called.pig"),
    ]);
    sandbox.snout("translate job.pig --out jobs").exits(0);
    assert!(sandbox.read("jobs/job.py").contains("pig.store(sales, \"copy\")"));
    sandbox.snout("translate rewriting.pig --out jobs").exits(3).says("the file `called.pig`");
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
    expect![[r#"
        def unique(a: DataFrame) -> DataFrame:
            return a.distinct()


        def sorted(a: DataFrame) -> DataFrame:
            return a.orderBy("n")
    "#]]
    .assert_eq(&functions(&sandbox, "tools_macros.py"));
}

#[test]
fn a_big_number_gets_a_warning_only_if_it_may_have_too_many_digits() {
    let warns = |statements: &str| {
        let script = format!("a = LOAD 'a' AS (n:int, big:bigdecimal, text:chararray); {statements} DUMP b;");
        let output = Sandbox::new(&[("job.pig", &script)]).snout("translate job.pig --out jobs --format json");
        output.stdout.contains("38 digits")
    };
    assert!(!warns("b = FOREACH (FILTER a BY n > 1) GENERATE n * 1.25BD + 7BI, (bigdecimal)SQRT(n);"));
    assert!(warns("b = FILTER a BY n > 1;"));
    assert!(warns("b = FOREACH a GENERATE (biginteger)text;"));
    assert!(warns("b = FOREACH a GENERATE (biginteger)n * n * n * n;"));
    assert!(warns("c = FOREACH a GENERATE (bigdecimal)n AS n; b = FOREACH (GROUP c ALL) GENERATE SUM(c.n);"));
}

#[test]
fn a_filter_does_not_take_a_call_that_may_fail_ahead_of_a_join() {
    check(
        "visits = LOAD 'visits' AS (town:chararray, day:chararray);
        dated = FOREACH (JOIN sales BY city, visits BY town) GENERATE n, ToDate(day) AS day;
        recent = FILTER dated BY GetYear(day) > 2020;
        DUMP recent;",
        &expect![[r#"
            def main(spark: SparkSession) -> None:
                sales = pig.load(spark, "sales", "city string, n int")
                visits = pig.load(spark, "visits", "town string, day string")
                dated = pig.stop_pushdown(
                    sales.join(visits, F.col("city") == F.col("town"))
                ).select("n", pig.to_date(F.col("day")).alias("day"))
                recent = dated.where(pig.year(F.col("day")) > 2020)
                pig.dump(recent)
        "#]],
    );
}

#[test]
fn rank_without_keys_is_quiet_only_for_one_file() {
    check(
        "lines = LOAD 'lines.txt' AS (line:chararray);
        numbered = RANK lines;
        STORE numbered INTO 'numbered.txt';
        again = RANK (LOAD 'numbered.txt' AS (n:long));
        DUMP again;",
        &expect![[r#"
            def main(spark: SparkSession) -> None:
                # `sales` is left out: nothing stores or dumps it.
                lines = pig.load(spark, "lines.txt", "line string")
                pig.require_one_file(spark, "lines.txt")
                numbered = lines.select(
                    F.row_number()
                    .over(Window.orderBy(F.monotonically_increasing_id()))
                    .cast("long")
                    .alias("rank_lines"),
                    "*",
                )
                pig.store(numbered, "numbered.txt")
                again = pig.load(spark, "numbered.txt", "n bigint").select(
                    F.row_number()
                    .over(Window.orderBy(F.monotonically_increasing_id()))
                    .cast("long")
                    .alias("rank_1_0"),
                    "*",
                )
                pig.dump(again)
            warning: RANK without BY numbers the rows as they come, and Spark may give them in another order
        "#]],
    );
}

#[test]
fn a_script_that_meets_a_bug_of_pig_gets_its_warning() {
    let script = "t = LOAD 'a' USING PigStorage(',', '-tagFile') AS (file:chararray, k:int, n:int);
        r = FOREACH t GENERATE file, n;
        DUMP r;";
    let output = Sandbox::new(&[("job.pig", script)]).snout("translate job.pig --out jobs --format json");
    assert!(output.stdout.contains("pig-bug"), "{}", output.stdout);
}

#[test]
fn a_java_function_that_remembers_rows_gets_a_warning_but_a_cache_does_not() {
    require_java!();
    let classes = [
        ("Counter", "int n;", "return ++n;"),
        ("Previous", "Integer last;", "Integer old = last; last = row.size(); return old;"),
        ("Seen", "Set<Tuple> seen = new HashSet<>();", "return seen.add(row) ? 1 : 0;"),
        ("Lazy", "String text;", "if (text == null) { text = toString(); } return text.length();"),
        ("Scratch", "int size;", "size = row.size(); return size * size;"),
        ("Cache", "Map<Tuple, Integer> known = new HashMap<>();", "known.put(row, 1); return known.get(row);"),
        ("Waiting", "public boolean needEndOfAllInputProcessing() { return true; }", "return 1;"),
    ];
    let (mut script, mut files) = (format!("REGISTER udfs.jar; {SALES}"), Vec::new());
    for (name, member, body) in classes {
        script += &format!("r = FOREACH sales GENERATE {name}(n); DUMP r;\n");
        let source = format!(
            "import java.util.*; import org.apache.pig.data.Tuple;
            public class {name} extends org.apache.pig.EvalFunc<Integer> {{
                {member} public Integer exec(Tuple row) {{ {body} }}
            }}"
        );
        files.push((format!("{name}.java"), source));
    }
    let mut files: Vec<(&str, &str)> = files.iter().map(|(name, text)| (&name[..], &text[..])).collect();
    let sources: Vec<&str> = files.iter().map(|(name, _)| *name).collect();
    files.push(("job.pig", &script));
    let sandbox = Sandbox::new(&files);
    sandbox.build_jar("udfs.jar", &sources);

    let output = sandbox.snout("translate job.pig --out jobs --format json");
    let mut found = String::new();
    for finding in serde_json::from_str::<Vec<Value>>(&output.stdout).unwrap() {
        found += &format!("{}\n", finding["message"].as_str().unwrap().split(';').next().unwrap());
    }
    expect![[r#"
        `Counter` keeps state between rows in `n`
        `Previous` keeps state between rows in `last`
        `Seen` keeps state between rows in `seen`
        `Waiting` asks for a call after the last row, which Spark cannot give it
    "#]]
    .assert_eq(&found);
}
