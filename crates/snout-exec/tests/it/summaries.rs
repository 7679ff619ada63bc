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
        [
            "in a, no line of the data has the delimiter '\\t', so only the first column is filled; try `USING PigStorage(',')`"
        ]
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

/// The one notice of a script, which must be the same with and without the optimiser.
#[track_caller]
fn notice(script: &str, data: &str) -> String {
    let found = notices(script, data);
    let job = Job::new(script, &[("a", data)]);
    let plain = job.run(&snout_exec::Options { optimise: false, ..in_pieces() }).unwrap().1.notices;
    assert_eq!((found.len(), plain.len()), (1, 1), "{found:#?}");
    found[0].clone()
}

#[track_caller]
fn says(script: &str, data: &str, parts: &[&str]) {
    let notice = notice(script, data);
    assert!(parts.iter().all(|part| notice.contains(part)), "{notice}");
}

#[track_caller]
fn is_quiet(script: &str, data: &str) {
    assert_eq!(notices(script, data), [""; 0], "{script}");
}

const PATHS: &str = "a = LOAD 'a' AS (id:int, path:chararray);";

#[test]
fn a_flatten_that_moves_later_columns_is_counted() {
    let split = "FLATTEN(STRSPLIT(path, '/')) AS (x, y)";
    let data = format!("{}2\tp\n3\tp/q/r\n", "1\tp/q\n".repeat(99));
    let script = format!("{PATHS} b = FOREACH a GENERATE {split}, id; c = FOREACH b GENERATE id; DUMP c;");
    says(&script, &data, &["the schema's 2 columns in 2 rows", "the first is `(p)`, which has 1, at line 100 of a"]);
    let last = format!("{PATHS} b = FOREACH a GENERATE id, {split};");
    is_quiet(&format!("{last} DUMP b;"), "1\tp\n2\t\n");
    says(&format!("{last} DUMP b;"), "1\tp\n2\tp/q/r\n", &["in 1 row, so the extra values have no name"]);
    let joined = format!("{last} c = JOIN b BY id, a BY id; DUMP c;");
    says(&joined, "1\tp\n2\tp/q\n", &["1 row of an input did not have the schema's 3 columns", "the first has 2"]);
    let nested =
        format!("{PATHS} g = GROUP a ALL; b = FOREACH g {{ n = FOREACH a GENERATE {split}, id; GENERATE n; }};");
    says(&format!("{nested} DUMP b;"), "1\tp\n", &["the later columns moved"]);
}

#[test]
fn a_flattened_null_matters_unless_its_row_is_dropped() {
    let parsed =
        format!("{PATHS} b = FOREACH a GENERATE FLATTEN(REGEX_EXTRACT_ALL(path, '(.)/(.)')) AS (x:int, y), id;");
    says(&format!("{parsed} DUMP b;"), "1\t1/q\n2\tp\n", &["FLATTEN of a null gave 1 column", "line 2 of a"]);
    is_quiet(&format!("{parsed} c = FILTER b BY x IS NOT NULL; DUMP c;"), "1\t1/q\n2\tp\n");
    let bags = "a = LOAD 'a' AS (p:{(x, y)}, q:{(z)}); b = FOREACH a GENERATE FLATTEN(p), FLATTEN(q); DUMP b;";
    is_quiet(bags, "\t{}\n");
}

#[test]
fn overflow_is_counted() {
    let load = "a = LOAD 'a' AS (n:int, m:long);";
    let data = "1\t1\n1500000000\t5000000000\n";
    let generate = |item: &str| format!("{load} b = FOREACH a GENERATE {item}; DUMP b;");
    says(&generate("n * 1000"), data, &["1 result", "`1500000000 * 1000`, which gave 1056413696, at line 2 of a"]);
    says(&generate("m * m"), data, &["the type long"]);
    says(&generate("(int)m"), data, &["`(int)5000000000`, which gave 705032704"]);
    is_quiet(&generate("n * 1000L, n - n, (int)(m / 10)"), data);
}

#[test]
fn a_pattern_must_match_somewhere_in_the_run() {
    let extract = |call: &str| format!("{PATHS} b = FOREACH a GENERATE {call}; DUMP b;");
    let data = format!("{}2\tcode=7\n", "1\tnone\n".repeat(99));
    is_quiet(&extract("REGEX_EXTRACT(path, 'code=(.)', 1)"), &data);
    says(&extract("REGEX_EXTRACT(path, 'id=(.)', 1)"), &data, &["'id=(.)' matched none of 100 values", "`none`"]);
    says(&extract("REGEX_EXTRACT_ALL(path, 'o(n)')"), &data, &["matches only a part of `none`"]);
    let both = "b = LOAD 'a' AS (id:int, path:chararray); c = FILTER b BY id == 1; u = UNION c, a;";
    is_quiet(&format!("{PATHS} {both} d = FOREACH u GENERATE REGEX_EXTRACT(path, '=(.)', 1); DUMP d;"), &data);
}

#[test]
fn matches_is_told_of_where_the_script_counts_on_it() {
    let data = "1\tan error\n2\tfine\n";
    let generate = |items: &str| format!("{PATHS} b = FOREACH a GENERATE {items}; DUMP b;");
    let filter = |condition: &str| format!("{PATHS} b = FILTER a BY {condition}; DUMP b;");
    says(&generate("(path MATCHES 'x+' ? 1 : 0)"), data, &["'x+' matched none of 2 values, so MATCHES was never"]);
    says(&filter("id == 2 OR path MATCHES 'error'"), data, &["matches only a part of `an error`"]);
    is_quiet(&generate("(path MATCHES 'x+' ? 1 : 0), (path MATCHES 'f.*' ? 1 : 0)"), data);
    is_quiet(&filter("NOT path MATCHES '\\\\s+'"), data);
}

#[test]
fn a_stored_separator_is_counted() {
    let store =
        |items: &str, using: &str| format!("{PATHS} b = FOREACH a GENERATE {items}; STORE b INTO 'out' USING {using};");
    let found = |items: &str, using: &str| notices(&store(items, using), "1\tplain\n2\tLee, Ann\n").concat();
    assert!(found("id, path", "PigStorage(',')").contains("line 2 of a, `Lee, Ann` has the delimiter ','"));
    assert!(found("id, (id, id)", "PigStorage(',')").contains("FLATTEN it"));
    let (broken, csv) = ("id, REPLACE(path, ' ', '\\n')", "org.apache.pig.piggybank.storage.CSVExcelStorage");
    assert!(found(broken, "PigStorage()").contains("`Lee,\\nAnn` has a line break"));
    assert!(found(broken, &format!("{csv}()")).contains("has a line break"));
    let piggybank = |call: &str| format!("org.apache.pig.piggybank.storage.{call}");
    assert!(found("id, path", &piggybank("MultiStorage('out', '0', 'none', ',')")).contains("has the delimiter"));
    assert!(found("id, path", &piggybank("FixedWidthStorer('1-2, 3-8')")).contains("wider than its column of 6"));
    for (items, using) in [
        ("id, path", "PigStorage()".to_owned()),
        ("path", "PigStorage(',')".to_owned()),
        ("id, path", format!("{csv}()")),
        (broken, format!("{csv}(',', 'YES_MULTILINE')")),
    ] {
        assert_eq!(found(items, &using), "", "{items} with {using}");
    }
}

#[test]
fn a_limit_keeps_the_warnings_about_the_start() {
    let found = notices("a = LOAD 'a' AS (n:int); b = LIMIT a 2; DUMP b;", &format!("?\n{}", numbers(5000)));
    assert!(found.concat().starts_with("at least 1 value of `n`"), "{found:?}");
}
