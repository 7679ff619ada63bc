//! One key with more rows than memory holds.

use snout_exec::Options;

use crate::job::{Job, in_pieces};

const LOADS: &str = "a = LOAD 'a' AS (k:int, n:int, x:double); b = LOAD 'b' AS (k:int, m:int);";

/// Key 7 has most of the rows of `a`, and comes late. It also has many of `b`.
fn job(statements: &str) -> Job {
    let a: String =
        (0..4000).map(|n| format!("{}\t{n}\t{}\n", if n < 500 { n + 8 } else { 7 }, f64::from(n) / 7.0)).collect();
    let b: String = (0..30).map(|m| format!("{}\t{m}\n", if m % 3 == 0 { m } else { 7 })).collect();
    Job::new(&format!("{LOADS} {statements} DUMP r;"), &[("a", &a), ("b", &b)])
}

fn on_a_tiny_machine() -> Options {
    Options { memory: Some(16 << 10), machine_memory: Some(32 << 10), ..in_pieces() }
}

#[test]
fn a_bag_that_is_only_flattened_or_totalled_need_not_fit() {
    let scripts = [
        "g = GROUP a BY k; r = FOREACH g GENERATE group, COUNT(a), SUM(a.x);",
        "g = GROUP a BY k; r = FOREACH g GENERATE group, FLATTEN(a);",
        "g = GROUP a ALL; r = FOREACH g { f = FILTER a BY n % 2 == 0; GENERATE FLATTEN(f.n), AVG(a.x), SIZE(f); };",
        "g = GROUP a BY k; f = FILTER g BY COUNT(a) > 1; r = FOREACH f GENERATE group, MAX(a.n);",
        "g = COGROUP a BY k, b BY k INNER; r = FOREACH g GENERATE group, COUNT(a), b;",
        "g = COGROUP a BY k, b BY k; f = FILTER g BY NOT IsEmpty(b); r = FOREACH f GENERATE FLATTEN(a);",
        "g = GROUP a BY k; c = FOREACH g GENERATE group, a; f = FILTER c BY SIZE(a) > 1; r = FOREACH f GENERATE group;",
        "g = GROUP a BY k; c = FOREACH g GENERATE BagToString(a.n), FLATTEN(a.x) AS x; r = FOREACH c GENERATE x;",
        "j = JOIN b BY k, a BY k; r = FILTER j BY n % 100 == m;",
        "j = JOIN a BY k FULL, b BY k; r = FILTER j BY n % 100 == m OR n IS NULL OR m IS NULL;",
    ];
    for statements in scripts {
        let job = job(statements);
        let expected = job.run(&Options { optimise: false, ..Options::default() }).unwrap().0;
        assert!(!expected[0].is_empty() && job.run(&on_a_tiny_machine()).unwrap().0 == expected, "{statements}");
    }
}

#[test]
fn a_bag_that_must_fit_and_cannot_is_refused_with_its_key() {
    let job = job("g = GROUP a BY k; r = FOREACH g GENERATE group, BagToString(a.n);");
    let error = job.run(&on_a_tiny_machine()).unwrap_err().to_string();
    assert!(error.starts_with("one key's bag is too large for memory") && error.ends_with(", for (7)"), "{error}");
    assert!(job.run(&Options { machine_memory: None, ..on_a_tiny_machine() }).is_ok());
}

#[test]
fn a_group_that_is_sorted_by_its_tuple_key_keeps_the_whole_of_a_large_bag() {
    let job = job("g = GROUP a BY (k, k); o = ORDER g BY group; r = FOREACH o GENERATE group, COUNT(a);");
    let printed = job.run(&Options { machine_memory: None, ..on_a_tiny_machine() }).unwrap().0;
    assert_eq!(printed[0].lines().next(), Some("((7,7),3500)"));
}

#[test]
fn a_nested_cross_that_cannot_fit_is_refused() {
    let job = job("g = COGROUP a BY k, b BY k; r = FOREACH g { c = CROSS a, b; GENERATE COUNT(c); };");
    let error = job.run(&Options { machine_memory: Some(2 << 20), ..on_a_tiny_machine() }).unwrap_err();
    assert_eq!(error.message, "a nested block gives 70000 tuples at once, which is too many for memory");
}

#[test]
fn a_bag_of_which_only_a_few_tuples_are_kept_need_not_fit() {
    let blocks = [
        "o = ORDER a BY x DESC; l = LIMIT o 3; GENERATE group, l;",
        "p = FOREACH a GENERATE n % 3 AS tie, n; o = ORDER p BY tie; l = LIMIT o 5; GENERATE FLATTEN(l.n), COUNT(a);",
        "f = FILTER a BY n > 900; l = LIMIT f 2; GENERATE l;",
        "p = FOREACH a GENERATE n % 4, n; GENERATE TOP(6, 0, p);",
        "p = FOREACH a GENERATE n % 5; d = DISTINCT p; GENERATE d;",
    ];
    for block in blocks {
        let job = job(&format!("g = GROUP a BY k; r = FOREACH g {{ {block} }};"));
        let expected = job.run(&Options { optimise: false, ..Options::default() }).unwrap().0;
        assert_eq!(job.run(&on_a_tiny_machine()).unwrap().0, expected, "{block}");
    }
}
