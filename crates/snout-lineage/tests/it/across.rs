//! A column's way through several scripts, and what depends on its position.

use std::path::Path;

use snout_analysis::{Database, analyze};
use snout_lineage::render::trace_listing;
use snout_lineage::{Graph, Trace};

use crate::folders::folder;
use crate::{script, shown};

const DAILY: (&str, &str) =
    ("daily.pig", "raw = LOAD 'raw' AS (id:int, coupon, price:double);\nSTORE raw INTO 'daily';");

/// Traces a column of the first file. Blanks that only line up columns are left out.
fn listing(files: &[(&str, &str)], column: &str) -> String {
    let db = Database::default();
    let analysis = analyze(&db, script(&db, files));
    let graph = Graph::of(analysis);
    let mut trace = Trace::of_name(analysis, &graph, column, None).unwrap();
    trace.follow_into(&folder(files), analysis, &graph);
    let lines = trace_listing(&graph, &trace, &shown);
    lines.iter().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

#[test]
fn a_column_is_followed_both_ways_through_renames() {
    let weekly = "w = LOAD 'daily/part-*' AS (id, c, cost:double);\nSTORE w INTO 'weekly' USING AvroStorage();";
    let report = "r = LOAD 'weekly' USING AvroStorage();\ndear = FILTER r BY cost > 3;";
    let expected = "\
Sources
w.cost weekly.pig:1 LOAD daily/part-*
raw.price daily.pig:2 STORE daily
raw.price daily.pig:1 LOAD raw

Uses
w.cost weekly.pig:1 LOAD daily/part-*
w.cost weekly.pig:2 STORE weekly
r.cost report.pig:1 LOAD weekly
• filter in dear report.pig:2 FILTER cost > 3
dear.cost report.pig:2 FILTER
";
    assert_eq!(listing(&[("weekly.pig", weekly), DAILY, ("report.pig", report)], "w.cost"), expected);
}

#[test]
fn a_reader_of_the_leading_columns_does_not_use_the_others() {
    let files = [DAILY, ("r.pig", "r = LOAD 'daily' AS (id);")];
    assert!(!listing(&files, "raw.price").contains("r.pig") && listing(&files, "raw.id").contains("r.id r.pig:1"));
}

#[test]
fn a_tag_moves_the_columns_and_an_unknown_format_hides_them() {
    let tagged = r"r = LOAD 'daily' USING PigStorage('\t', '-tagFile') AS (file, a, b, c);";
    assert!(listing(&[DAILY, ("r.pig", tagged)], "raw.id").contains("\nr.a r.pig:1"));
    assert!(listing(&[DAILY, ("r.pig", "r = LOAD 'daily' USING acme.Loader();")], "raw.id").contains("possibly r.*"));
}

#[test]
fn scripts_that_feed_each_other_end_the_trace() {
    let one = ("a.pig", "a = LOAD 'left' AS (x); STORE a INTO 'right';");
    let traced = listing(&[one, ("b.pig", "b = LOAD 'right' AS (y); STORE b INTO 'left';")], "a.x");
    assert_eq!(traced.matches("(shown elsewhere)").count(), 2, "{traced}");
}

#[test]
fn dropping_an_unused_column_shifts_the_next() {
    let unused = ("job.pig", "raw = LOAD 'raw' AS (id, coupon, price);\nb = FOREACH raw GENERATE id, price;");
    let traced = listing(&[unused], "raw.coupon");
    assert!(traced.ends_with("the columns after it\nprice job.pig:1 LOAD reads its columns by position\n"), "{traced}");
    assert!(!traced.contains("Nothing uses"));
    assert!(listing(&[("job.pig", "raw = LOAD 'raw' AS (id, last);")], "raw.last").ends_with("Nothing uses it.\n"));
}

#[test]
fn dropping_a_stored_column_shifts_the_readers_that_go_by_position() {
    for (reader, expected) in [
        ("r = LOAD 'daily' AS (id, c, cost);", Some("cost r.pig:1 LOAD reads its columns by position")),
        ("r = LOAD 'daily';\ns = FOREACH r GENERATE $0, $2;", Some("$2 r.pig:2 the statement reads by position")),
        ("r = LOAD 'elsewhere';", Some("price daily.pig:2 STORE writes no names, so its readers go by position")),
        ("r = LOAD 'daily' AS (id, c);", None),
    ] {
        let traced = listing(&[DAILY, ("r.pig", reader)], "raw.coupon");
        let (_, shifts) = traced.split_once("price daily.pig:1 LOAD reads its columns by position\n").unwrap();
        assert_eq!(shifts.trim(), expected.unwrap_or_default());
    }
}

#[test]
fn a_path_is_written_once() {
    let files = [("jobs/nightly/a/job.pig", DAILY.1), ("jobs/nightly/b/job.pig", "r = LOAD 'daily' AS (id);")];
    let traced = listing(&files, "raw.id");
    assert!(traced.contains("r.id b/job.pig:1") && traced.ends_with("b/job.pig jobs/nightly/b/job.pig\n"), "{traced}");
    assert_eq!(traced.matches("jobs/nightly").count(), 2);
    let traced = listing(&[("similarity-of-documents-by-inverted-cosine.pig", DAILY.1)], "raw.id");
    assert!(traced.matches("similarity").count() == 1 && traced.contains("-by-inverted-cosine.pig:2"), "{traced}");
}

#[test]
fn the_scripts_downstream_of_a_store_are_listed_nearest_first() {
    let files = [("a.pig", "a = LOAD 'weekly';"), DAILY, ("z.pig", "z = LOAD 'daily'; STORE z INTO 'weekly';")];
    let downstream = folder(&files).scripts_downstream_of(Path::new("daily.pig"), 2);
    assert_eq!(downstream.iter().map(|path| shown(path)).collect::<Vec<_>>(), ["z.pig", "a.pig"]);
}
