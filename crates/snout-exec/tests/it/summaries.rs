//! What a run tells about its data.

use crate::job::{Job, in_pieces, numbers};

fn notices(script: &str, data: &str) -> Vec<String> {
    let job = Job::new(script, &[("a", data)]);
    let path = job.folder.path().join("a").display().to_string();
    job.run(&in_pieces()).unwrap().1.notices.iter().map(|notice| notice.to_string().replace(&path, "a")).collect()
}

#[test]
fn values_lost_in_a_cast_are_counted_from_the_first() {
    let data = format!("{}n/a\n{}?\n", numbers(500), numbers(500));
    assert_eq!(
        notices("a = LOAD 'a' AS (n:int); DUMP a;", &data),
        ["2 values of `n` could not be read as int and became null; the first is `n/a`, at line 501 of a"]
    );
}

#[test]
fn short_rows_are_counted() {
    let found = notices("a = LOAD 'a' AS (k, v); DUMP a;", "a\tb\nc\n");
    assert_eq!(found, ["1 row had fewer than 2 fields; the first is line 2 of a"]);
}

#[test]
fn a_header_is_noticed() {
    let found = notices("a = LOAD 'a' AS (name, city); DUMP a;", "Name\tCity\nann\trome\n");
    assert_eq!(found, ["line 1 of a looks like a header, and was loaded as a row"]);
}

#[test]
fn a_wrong_delimiter_explains_the_rest() {
    assert_eq!(
        notices("a = LOAD 'a' AS (n:int, k); DUMP a;", "1,a\n2,b\n"),
        ["no line holds the delimiter '\\t', so only the first column has values; try `USING PigStorage(',')`"]
    );
}

#[test]
fn a_filter_that_keeps_nothing_is_noticed() {
    let found = notices("a = LOAD 'a' AS (n:int); b = FILTER a BY n < 0; DUMP b;", &numbers(300));
    assert_eq!(found, ["the condition was true for none of 300 rows"]);
}

#[test]
fn each_node_has_its_count_of_rows() {
    let script = "a = LOAD 'a' AS (n:int); b = FILTER a BY n > 100; g = GROUP b BY n % 7;
        c = FOREACH g GENERATE COUNT(b); DUMP c;";
    let summary = Job::new(script, &[("a", &numbers(300))]).run(&in_pieces()).unwrap().1;
    assert_eq!(summary.row_counts.into_values().collect::<Vec<_>>(), [300, 200, 7, 7]);
}
