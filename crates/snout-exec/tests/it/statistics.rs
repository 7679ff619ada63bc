//! The counts of `--stats` are exact however a job is run.

use std::sync::Arc;

use snout_exec::Options;
use snout_exec::statistics::{Statistics, StepStatistics};
use snout_plan::Release;

use crate::job::{Job, in_pieces, numbers};
use crate::random::{Judge, pipeline};
use crate::rows::typed_rows;

fn ways_of_running() -> [Options; 4] {
    let plain = Options { optimise: false, threads: 1.try_into().ok(), ..Options::default() };
    [plain, Options::default(), in_pieces(), Options { memory: Some(4 << 10), ..in_pieces() }]
}

/// The steps, and the sorted rows of each DUMP.
fn counted(job: &Job, options: Options) -> (Vec<StepStatistics>, Vec<Vec<String>>) {
    let statistics = Arc::<Statistics>::default();
    let summary = job.collect(&Options { statistics: Some(statistics.clone()), ..options }).unwrap();
    let mut outputs: Vec<_> = summary.collected.iter().map(|found| typed_rows(&found.rows, true)).collect();
    outputs.iter_mut().for_each(|rows| rows.sort());
    (statistics.steps(), outputs)
}

/// Checks the rows and remarks of one alias under every way of running.
fn check(script: &str, files: &[(&str, &str)], alias: &str, rows: u64, remarks: &[&str]) {
    let job = Job::new(script, files);
    for options in ways_of_running() {
        let (steps, _) = counted(&job, options.clone());
        let step = steps.iter().find(|step| step.node.alias.as_deref() == Some(alias)).unwrap();
        assert_eq!(
            (step.rows, step.remarks()),
            (Some(rows), Vec::from_iter(remarks.iter().map(ToString::to_string))),
            "{options:?}"
        );
    }
}

#[test]
fn random_pipelines_have_the_same_counts_and_rows_however_they_run() {
    let (mut known, mut all) = (0, 0);
    for seed in crate::seeds(0..40) {
        let pipeline = pipeline(seed, Judge::Snout, Release::default());
        let job = pipeline.job(&pipeline.outputs()).unwrap();
        let [(plain, rows), others @ ..] = ways_of_running().map(|options| counted(&job, options));
        for (steps, other_rows) in others {
            assert_eq!(other_rows, rows, "seed {seed}");
            assert_eq!(steps.len(), plain.len(), "seed {seed}");
            for (step, expected) in steps.iter().zip(&plain).filter(|(_, expected)| expected.rows.is_some()) {
                let place = format!("seed {seed}, line {}\n{}", step.node.origin.line, pipeline.script);
                assert!(step.rows.is_none() || step.rows == expected.rows, "{place}");
                assert!(step.keys.is_none() || step.keys == expected.keys, "{place}");
                assert!(step.null_conditions.is_none() || step.null_conditions == expected.null_conditions, "{place}");
                known += usize::from(step.rows.is_some());
                all += 1;
            }
        }
    }
    assert!(known * 10 > all * 9, "only {known} of {all} counts are known");
}

/// Keys from 1 to 1,000, then 1,500 times the key 7,777, and 10 nulls.
fn skewed_keys() -> String {
    numbers(1000) + &"7777\n".repeat(1500) + &"x\n".repeat(10)
}

#[test]
fn a_streamed_join_counts_a_late_heavy_key_that_has_no_partner() {
    let script = "a = LOAD 'a' AS (k:double); b = LOAD 'b' AS (k:double); j = JOIN a BY k, b BY k;
        g = GROUP j ALL; n = FOREACH g GENERATE COUNT(j); DUMP n;";
    let remarks = [
        "dropped 2,498 rows of `a` (over 99%) with no partner",
        "dropped 10 rows of `a` (under 1%) with a null key",
        "dropped 1 row of `b` (20%) with no partner",
        "dropped 1 row of `b` (20%) with a null key",
        "key 7777.0 has 1,500 rows of `a` (60%) and 0 rows of `b`",
        "key 2.0 has 1 row of `a` (under 1%) and 2 rows of `b` (40%)",
        "advice: `b` has only 5 rows, so add USING 'replicated' to avoid the shuffle",
        "advice: one reducer gets 60% of `a` for key 7777.0, so add USING 'skewed' to spread it",
    ];
    check(script, &[("a", &skewed_keys()), ("b", "1\n2\n2\n-1\nx\n")], "j", 3, &remarks);
}

#[test]
fn a_group_counts_its_keys_whether_it_is_totalled_or_flattened() {
    for items in ["COUNT(a)", "FLATTEN(a)", "group"] {
        let script = format!("a = LOAD 'a' AS (k:int); g = GROUP a BY k; n = FOREACH g GENERATE {items}; DUMP n;");
        let remarks = ["key 7777 has 1,500 rows of `a` (60%)", "key null has 10 rows of `a` (under 1%)"];
        check(&script, &[("a", &skewed_keys())], "g", 1002, &remarks);
    }
}

#[test]
fn rows_that_are_dropped_or_totalled_early_are_still_counted() {
    let rows: String = (0..20_000).map(|n| format!("k{}\t{}\n", (n % 5).min(2), n * 7919 % 1009)).collect();
    let load = "a = LOAD 'a' AS (k:chararray, n:int);";
    let first = "g = GROUP a BY k; r = FOREACH g { o = ORDER a BY n; l = LIMIT o 2; GENERATE FLATTEN(l); }; DUMP r;";
    let remarks = [
        "key 'k2' has 12,000 rows of `a` (60%)",
        "key 'k0' has 4,000 rows of `a` (20%)",
        "key 'k1' has 4,000 rows of `a` (20%)",
    ];
    check(&format!("{load} {first}"), &[("a", &rows)], "g", 3, &remarks);

    let cube = "t = FOREACH a GENERATE FLATTEN(RollupDimensions(k)) AS k, n; g = GROUP t BY k;
        r = FOREACH g GENERATE group, SUM(t.n); c = CUBE a BY ROLLUP(k); s = FOREACH c GENERATE MAX(cube.n); DUMP r; DUMP s;";
    let job = Job::new(&format!("{load} {cube}"), &[("a", &rows)]);
    let counts = |options| counted(&job, options).0.into_iter().map(|step| (step.inputs, step.rows, step.keys));
    let [plain, optimised, ..] = ways_of_running().map(|options| counts(options).collect::<Vec<_>>());
    assert_eq!(optimised, plain);
}

#[test]
fn a_filter_after_a_join_counts_the_joined_rows_whose_condition_is_null() {
    let script = "a = LOAD 'a' AS (k:int, x:int, y:int); b = LOAD 'b' AS (k:int); j = JOIN a BY k, b BY k;
        f = FILTER j BY x > 0 AND y > 0; DUMP f;";
    let files = [("a", "1\t\t1\n1\t\t0\n1\t1\t1\n2\t\t1\n"), ("b", "1\n1\n")];
    check(script, &files, "f", 2, &["dropped 2 rows of `j` (33%) because the condition was null"]);
}

#[test]
fn only_a_strategy_that_pig_accepts_is_advised() {
    let advice = |join: &str| {
        let script = format!(
            "a = LOAD 'a' AS (k:int); b = LOAD 'b' AS (k:int); c = LOAD 'b' AS (k:int); j = JOIN {join}; DUMP j;"
        );
        let (steps, _) = counted(&Job::new(&script, &[("a", &skewed_keys()), ("b", "7777\n")]), Options::default());
        let remarks = steps.last().unwrap().remarks().join("\n");
        ["'replicated'", "'skewed'", "put `a` first"].map(|words| remarks.contains(words))
    };
    assert_eq!(advice("a BY k LEFT, b BY k"), [true, true, false]);
    assert_eq!(advice("a BY k FULL, b BY k"), [false, true, false]);
    assert_eq!(advice("a BY k RIGHT, b BY k"), [false, true, false]);
    assert_eq!(advice("b BY k, a BY k"), [true, true, true]);
    assert_eq!(advice("b BY k LEFT, a BY k"), [false, false, false]);
    assert_eq!(advice("a BY k, b BY k, c BY k"), [true, false, false]);
    assert_eq!(advice("a BY k, b BY k USING 'replicated'"), [false, false, false]);
}

#[test]
fn a_step_that_a_limit_stopped_has_no_count() {
    let job =
        Job::new("a = LOAD 'a' AS (k:int); f = FILTER a BY k > 0; l = LIMIT f 3; DUMP l;", &[("a", &numbers(5000))]);
    let rows: Vec<_> = counted(&job, in_pieces()).0.iter().map(|step| step.rows).collect();
    assert_eq!(rows, [None, None, Some(3)]);
}
