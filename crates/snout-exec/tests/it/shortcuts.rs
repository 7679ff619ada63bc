//! The rewrites that only a large input gets, and the formats that threads share.

use snout_exec::Options;

use crate::job::{Job, in_pieces};

const LOAD: &str = "a = LOAD 'a' AS (k:chararray, g:int, n:long, x:double);";

fn rows() -> String {
    let key = |n: u64| ["north", "", "south", "é", "unknown"][(n * n % 7 % 5) as usize];
    let number = |n: u64| if n.is_multiple_of(11) { String::new() } else { (n * 7919 % 97).to_string() };
    (0..6000).map(|n| format!("{}\t{}\t{n}\t{}\n", key(n), number(n), n as f64 / 7.0)).collect()
}

fn as_written() -> Options {
    Options { optimise: false, ..Options::default() }
}

#[track_caller]
fn assert_same_rows(statements: &str) {
    let job = Job::new(&format!("{LOAD} {statements} DUMP r;"), &[("a", &rows())]);
    let expected = job.run(&as_written()).unwrap().0;
    assert!(!expected[0].is_empty() && job.run(&in_pieces()).unwrap().0 == expected, "{statements}");
}

#[test]
fn a_cube_has_the_same_totals_when_they_are_taken_first() {
    for (dimensions, totals) in [
        ("ROLLUP(k, g)", "COUNT_STAR(cube), MAX(cube.x), SUM(cube.n)"),
        ("CUBE(k), ROLLUP(g)", "COUNT(cube.n), MIN(cube.n)"),
        ("CUBE(k, g)", "COUNT(cube), AVG(cube.n)"),
    ] {
        let cube = format!("t = FOREACH a GENERATE k, (chararray)g, n, x; c = CUBE t BY {dimensions};");
        assert_same_rows(&format!("{cube} r = FOREACH c GENERATE FLATTEN(group), {totals};"));
    }
}

#[test]
fn the_first_rows_of_each_group_are_the_same_with_their_ties() {
    for order in ["g DESC", "g, n DESC", "x", "n DESC"] {
        let block = format!("o = ORDER a BY {order}; l = LIMIT o 40; GENERATE group, FLATTEN(l.(g, n));");
        assert_same_rows(&format!("b = GROUP a BY k; r = FOREACH b {{ {block} }};"));
    }
}

#[test]
fn keys_that_start_alike_are_sorted_even_if_one_in_the_middle_does_not() {
    for odd in ["user", "a"] {
        let key = |n: usize| if n == 3000 { odd.to_owned() } else { format!("user{}", n * 7919 % 6007 * n % 100_003) };
        let mut keys: Vec<String> = (0..6000).map(key).collect();
        let job = Job::new("a = LOAD 'a' AS (k:chararray); r = ORDER a BY k; DUMP r;", &[("a", &keys.join("\n"))]);
        keys.sort();
        let expected: String = keys.iter().map(|key| format!("({key})\n")).collect();
        assert!(job.run(&in_pieces()).unwrap().0 == [expected], "{odd}");
    }
}

#[test]
fn top_keeps_the_same_rows_where_none_tie() {
    for (define, top) in
        [("", "TOP(7, 2, a)"), ("", "TOP(3, 0, a.(x, k))"), ("DEFINE least TOP('ASC');", "least(5, 3, a)")]
    {
        assert_same_rows(&format!(
            "{define} b = GROUP a BY g; t = FOREACH b GENERATE FLATTEN({top}); r = ORDER t BY *;"
        ));
    }
}

#[test]
fn top_breaks_ties_in_one_way_for_any_number_of_threads() {
    let script = format!("{LOAD} b = GROUP a BY k; r = FOREACH b GENERATE FLATTEN(TOP(30, 1, a)); DUMP r;");
    let job = Job::new(&script, &[("a", &rows())]);
    let on_one_thread = job.run(&Options { threads: 1.try_into().ok(), ..Options::default() }).unwrap().0;
    assert!(job.run(&in_pieces()).unwrap().0 == on_one_thread);
}

/// A job that loads what an earlier one has stored.
fn over_parquet(statements: &str) -> Job {
    let loader = "ParquetLoader('k:chararray, g:int, n:long, x:double')";
    let stored = Job::new(&format!("{LOAD} STORE a INTO 'out' USING ParquetStorer();"), &[("a", &rows())]);
    stored.run(&Options::default()).unwrap();
    let job = Job::new(&format!("a = LOAD 'out' USING {loader}; {statements} DUMP r;"), &[]);
    Job { folder: stored.folder, ..job }
}

#[test]
fn parquet_gives_the_same_rows_in_portions() {
    let text = Job::new(&format!("{LOAD} DUMP a;"), &[("a", &rows())]).run(&as_written()).unwrap().0;
    assert!(over_parquet("r = FOREACH a GENERATE *;").run(&in_pieces()).unwrap().0 == text);
}

#[test]
fn a_row_group_that_a_filter_rules_out_is_still_counted() {
    for condition in
        ["n > 5999L", "n >= 5999L", "n < 0L", "k == 'zebra'", "k < 'north'", "k > 'z'", "g != 0 AND n == 0L"]
    {
        let job = over_parquet(&format!("r = FILTER a BY {condition};"));
        let (expected, found) = (job.run(&as_written()).unwrap(), job.run(&in_pieces()).unwrap());
        assert_eq!((found.0, found.1.notices), (expected.0, expected.1.notices), "{condition}");
    }
}

#[test]
fn a_parquet_column_that_is_only_counted_keeps_its_nulls() {
    for statements in [
        "b = GROUP a ALL; r = FOREACH b GENERATE COUNT(a), COUNT(a.g), COUNT(a.n), COUNT(a.x);",
        "f = FILTER a BY n IS NOT NULL AND k IS NULL; r = FOREACH f GENERATE g;",
        "f = FILTER a BY n IS NOT NULL; b = GROUP f BY k; r = FOREACH b GENERATE COUNT(f.n), MAX(f.n);",
    ] {
        let job = over_parquet(statements);
        assert!(job.run(&in_pieces()).unwrap().0 == job.run(&as_written()).unwrap().0, "{statements}");
    }
}
