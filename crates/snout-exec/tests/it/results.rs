//! Rows, their order, and the shapes of script that need care.

use snout_data::{Tuple, Value};
use snout_exec::{Options, Target, explain};

use crate::job::{Job, in_pieces, numbers};

#[test]
fn a_long_chain_of_statements_needs_no_deep_stack() {
    let stage = |stage: usize| match stage % 100 {
        0 => format!("r{stage} = DISTINCT r{};\n", stage - 1),
        odd if odd % 2 == 1 => format!("r{stage} = FILTER r{} BY n > 0;\n", stage - 1),
        _ => format!("r{stage} = FOREACH r{} GENERATE n + 1 AS n;\n", stage - 1),
    };
    let script = format!("r0 = LOAD 'a' AS (n:int);\n{}DUMP r10000;", (1..=10_000).map(stage).collect::<String>());
    assert_eq!(Job::new(&script, &[("a", "0\n1\n")]).run(&Options::default()).unwrap().0, ["(4901)\n"]);
}

#[test]
fn a_preview_stops_reading_once_it_has_its_rows() {
    let job = Job::new("a = LOAD 'a' AS (n:int); b = FILTER a BY n % 2 == 0; DUMP b;", &[("a", &numbers(100_000))]);
    let options = in_pieces();
    let summary = job.execute(vec![Target::Collect { node: job.dumps[0], limit: 3 }], &options).unwrap();
    let firsts: Vec<String> = summary.collected[0].rows.iter().map(|row| row[0].to_string()).collect();
    assert_eq!(firsts, ["2", "4", "6"]);
    assert!(summary.collected[0].truncated);
    assert!(options.progress.bytes_done() < options.progress.bytes_total() / 10);
}

#[test]
fn a_limit_ends_a_cross_that_would_never_finish() {
    let script = "a = LOAD 'a'; b = LOAD 'a'; c = LOAD 'a'; x = CROSS a, b, c; l = LIMIT x 2; DUMP l;";
    assert_eq!(
        Job::new(script, &[("a", &numbers(20_000))]).run(&Options::default()).unwrap().0,
        ["(1,1,1)\n(1,1,2)\n"]
    );
}

#[test]
fn a_failure_past_the_limit_does_not_count() {
    let script = "a = LOAD 'a' AS (n:int); b = FOREACH a GENERATE 7 % (n - 100); l = LIMIT b 1; DUMP l;";
    assert_eq!(Job::new(script, &[("a", &numbers(1000))]).run(&in_pieces()).unwrap().0, ["(7)\n"]);
}

#[test]
fn a_sort_with_a_limit_keeps_the_rows_that_a_whole_sort_would() {
    let script = "a = LOAD 'a' AS (n:int); b = FOREACH a GENERATE n * 7919 % 1000 AS k, n;
        o = ORDER b BY k DESC; l = LIMIT o 25; DUMP l;";
    let job = Job::new(script, &[("a", &numbers(10_000))]);
    let whole = job.run(&Options { optimise: false, ..Options::default() }).unwrap().0;
    assert_eq!(job.run(&in_pieces()).unwrap().0, whole);
}

#[test]
fn a_large_sort_on_several_threads_is_in_order() {
    let script =
        "a = LOAD 'a' AS (n:int); b = FOREACH a GENERATE 'a shared prefix' AS k, n * 7 % 70000 + n / 10000 AS n;
        o = ORDER b BY k, n; f = FOREACH o GENERATE n; DUMP f;";
    let mut expected: Vec<usize> = (1..=70_000).map(|n| n * 7 % 70_000 + n / 10_000).collect();
    expected.sort_unstable();
    let options = Options { split_bytes: 64 << 10, ..in_pieces() };
    let printed = Job::new(script, &[("a", &numbers(70_000))]).run(&options).unwrap().0;
    assert!(printed[0].lines().eq(expected.iter().map(|n| format!("({n})"))));
}

#[test]
fn a_file_saved_with_a_mark_and_carriage_returns_gives_the_same_rows() {
    let script = "a = LOAD 'a' USING PigStorage(',') AS (k:chararray, n:int); DUMP a;";
    let job = Job::new(script, &[("a", "\u{feff}x,1\r\ny,2\r\n")]);
    assert_eq!(job.run(&Options::default()).unwrap().0, ["(x,1)\n(y,2)\n"]);
}

#[test]
fn explain_shows_what_the_optimiser_did() {
    let script = "a = LOAD 'a' AS (k:chararray, n:int, unused:int);
        b = LOAD 'b' AS (k:chararray, city:chararray);
        j = JOIN a BY k, b BY k;
        f = FILTER j BY n > 1;
        g = GROUP f BY city;
        t = FOREACH g GENERATE group, SUM(f.n);
        DUMP t;";
    let job = Job::new(script, &[]);
    let text = explain(&job.plan, &job.dumps).unwrap();
    let place = |words: &str| text.find(words).unwrap_or_else(|| panic!("no `{words}` in\n{text}"));
    assert!(place("'a' with PigStorage, reading $0, $1\n") < place("($1 > 1)"));
    assert!(place("($1 > 1)") < place("Hash join"));
    assert!(place("Hash join") < place("Aggregate"));
}

#[test]
fn given_rows_take_the_place_of_a_node_and_of_all_that_it_reads() {
    let script = "a = LOAD 'absent' AS (k:chararray, n:int); b = FILTER a BY n > 9; g = GROUP b BY k;
        t = FOREACH g GENERATE group, SUM(b.n), COUNT_STAR(b); DUMP t;";
    let mut job = Job::new(script, &[]);
    let b = job.plan.nodes.iter().position(|node| node.alias.as_deref() == Some("b")).unwrap();
    let row = |n| Tuple::from(vec![Value::Chararray("x".into()), Value::Int(n)]);
    job.plan.nodes[b].give((1..=5000).map(row).chain([vec![Value::Chararray("y".into())].into()]).collect());
    assert_eq!(job.run(&in_pieces()).unwrap().0, ["(x,12502500,5000)\n(y,,1)\n"]);
    job.plan.nodes[b].give([].into());
    assert_eq!(job.run(&in_pieces()).unwrap().0, [""]);
}

#[test]
fn a_remembered_result_is_given_only_for_the_same_arguments() {
    let script =
        "a = LOAD 'a' AS (s:chararray, p:chararray); b = FOREACH a GENERATE REPLACE(s, 'a', 'x'), REPLACE(s, p, 'x');
        DUMP b;";
    let job = Job::new(script, &[("a", "ab\ta\nab\tb\nba\tb\nab\n")]);
    for options in [Options::default(), Options { split_bytes: 1, threads: 1.try_into().ok(), ..Options::default() }] {
        assert_eq!(job.run(&options).unwrap().0[0], "(xb,xb)\n(xb,ax)\n(bx,xa)\n(xb,)\n");
    }
}

#[test]
fn a_long_chain_of_unions_keeps_every_row() {
    let links = "b = LOAD 'a' AS (n:int); a = UNION b, a; ".repeat(30);
    let job = Job::new(&format!("a = LOAD 'a' AS (n:int); {links} DUMP a;"), &[("a", "1\n")]);
    assert_eq!(job.run(&Options::default()).unwrap().0[0], "(1)\n".repeat(31));
}
