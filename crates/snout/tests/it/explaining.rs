//! `snout run --stats`, `snout trace` and `snout show`.

use crate::sandbox::{Output, Sandbox};

const LOADS: &str = "orders = LOAD 'orders' AS (id:int, customer:chararray, amount:int);
customers = LOAD 'customers' AS (id:chararray, city:chararray);
";

fn project(statements: &str) -> Sandbox {
    Sandbox::new(&[
        ("job.pig", &format!("{LOADS}{statements}")),
        ("orders", "1\tann\t50\n2\tann\t5\n3\tzoe\t70\n4\t\t80\n5\tann\t\n6\tann\t90\n"),
        ("customers", "ann\t=Oslo\nbo\tLima, Peru\n"),
    ])
}

const JOB: &str = "large = FILTER orders BY id > 0 AND amount > 10;
joined = JOIN large BY customer, customers BY id;
STORE joined INTO 'out';
";

fn trace(sandbox: &Sandbox, alias: &str, condition: &str) -> Output {
    Output::of(sandbox.command(&format!("trace job.pig {alias} --where")).arg(condition))
}

#[test]
fn statistics_go_to_standard_error_and_count_a_step_once_across_barriers() {
    let output = project(&format!("{JOB}DUMP large;")).snout("run job.pig --stats").exits(0);
    let output = output.prints("(1,ann,50)\n(3,zoe,70)\n(4,,80)\n(6,ann,90)\n");
    let large = output.stderr.lines().find(|line| line.contains("FILTER")).unwrap();
    assert!(
        large.starts_with("   3  large      FILTER          6         4") && large.ends_with("(in 2 jobs)"),
        "{large}"
    );
    output
        .says("dropped 1 row of `orders` (17%) because the condition was null")
        .says("dropped 1 row of `large` (25%) with no partner")
        .says("dropped 1 row of `large` (25%) with a null key")
        .says("dropped 1 row of `customers` (50%) with no partner")
        .says("key 'ann' has 2 rows of `large` (50%) and 1 row of `customers` (50%)");
}

#[test]
fn a_trace_says_where_each_row_is_dropped_and_stores_nothing() {
    let sandbox = project(JOB);
    trace(&sandbox, "orders", "id == 3").exits(0).prints(
        "Following 1 row of `orders` (line 1) where id == 3.

1  orders  LOAD    (3, 'zoe', 70)
3  large   FILTER  kept
4  joined  JOIN    dropped: key 'zoe' has no partner in `customers`
The row reaches no STORE or DUMP.
",
    );
    trace(&sandbox, "orders", "id != 3")
        .exits(0)
        .says("The row reaches 'out'.")
        .says("dropped: `amount > 10` is false (amount is 5)")
        .says("dropped: `amount > 10` is null (amount is null)")
        .says("dropped: its key is null, and null matches nothing");
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_trace_follows_one_tuple_through_a_nested_block() {
    let sandbox = project(
        "g = GROUP orders BY customer;
        top = FOREACH g { f = FILTER orders BY amount > 10; o = ORDER f BY amount DESC; l = LIMIT o 1; GENERATE FLATTEN(l); };
        DUMP top;",
    );
    trace(&sandbox, "orders", "id == 2").says("left out of `f`: `amount > 10` is false").says("reaches no STORE");
    trace(&sandbox, "orders", "id == 1").says("left out by `l = LIMIT o 1`").says("reaches no STORE");
    trace(&sandbox, "orders", "id == 6").says("FOREACH  (6, 'ann', 90)\nThe row reaches DUMP top.");
}

#[test]
fn a_trace_says_when_a_total_leaves_the_row_out() {
    let sandbox = project(
        "g = GROUP orders BY customer;
        sums = FOREACH g { big = FILTER orders BY amount > 60; n = SUM(big.amount); GENERATE group, n + 1; };
        DUMP sums;",
    );
    trace(&sandbox, "orders", "id == 1").says("left out of `big`: `amount > 60` is false (amount is 50)");
    let counted = trace(&sandbox, "orders", "id == 6").says("('ann', 91)");
    assert!(!counted.stdout.contains("left out"), "{}", counted.stdout);
}

#[test]
fn show_and_trace_follow_the_chosen_release() {
    let sandbox = project("SPLIT orders INTO low IF amount < 60, rest OTHERWISE ALL;");
    for command in ["show", "trace"] {
        sandbox.snout(&format!("{command} job.pig rest --pig-version 0.17")).exits(0).says("zoe");
        sandbox.snout(&format!("{command} job.pig rest --pig-version 0.12")).exits(1).says("error[");
    }
}

#[test]
fn a_run_that_cannot_start_prints_no_statistics() {
    let output = project("x = FILTER orders BY; DUMP x;").snout("run job.pig --stats").exits(1);
    assert!(output.stderr.starts_with("error["), "{}", output.stderr);
}

#[test]
fn a_followed_row_is_told_from_an_equal_one_and_still_merges_in_a_distinct() {
    let sandbox = project(
        "names = FOREACH orders GENERATE customer; both = JOIN names BY customer FULL, customers BY id;
        unique = DISTINCT both; g = GROUP unique ALL; n = FOREACH g GENERATE COUNT_STAR(unique); DUMP n;",
    );
    let output = trace(&sandbox, "orders", "id == 2").says("FOREACH   (4)\n");
    assert_eq!(output.stdout.matches("JOIN      ('ann', 'ann', '=Oslo')\n4  unique").count(), 1, "{}", output.stdout);
    trace(&sandbox, "customers", "id == 'bo'").says("kept and filled with nulls: key 'bo' has no partner in `names`");
}

#[test]
fn a_trace_explains_a_split_in_a_macro_over_rows_without_a_schema() {
    let sandbox = project(
        "DEFINE m(r) RETURNS o { SPLIT $r INTO low IF $2 < 60, high OTHERWISE;
        $o = FOREACH high GENERATE FLATTEN(TOKENIZE((chararray) $1, 'zoe')); };
        raw = LOAD 'orders'; words = m(raw); DUMP words;",
    );
    trace(&sandbox, "raw", "$0 == 2").says("m.high  SPLIT  not in this branch: `$2 < 60` is true ($2 is '5')");
    trace(&sandbox, "raw", "$0 == 3").says("m.high  SPLIT    kept").says("FLATTEN gives no row");
}

#[test]
fn a_condition_that_does_not_fit_is_refused() {
    let sandbox = project(JOB);
    trace(&sandbox, "orders", "idd == 1").exits(2).says("`orders` has no field `idd`");
    trace(&sandbox, "orders", "id == 99").exits(1).says("there is no row of `orders` (line 1) where id == 99");
}

#[test]
fn show_reads_an_earlier_store_without_writing_it() {
    let sandbox = project(&format!("{JOB}again = LOAD 'out' AS (id:int);"));
    sandbox.snout("show job.pig again --format json").exits(0).prints("[\n  {\"id\":6},\n  {\"id\":1}\n]\n");
    sandbox.snout("show job.pig again -n 1").says("| 6      |").says("Showing only the first 1 row of `again`");
    assert!(!sandbox.path("out").exists());
}

#[test]
fn show_keeps_text_as_text_in_csv() {
    let output = project("").snout("show job.pig customers --format csv").exits(0);
    output.prints("id,city\nann,'=Oslo\nbo,\"Lima, Peru\"\n").says("Put an apostrophe before 1 cell");
}

#[test]
fn show_makes_up_no_rows_and_runs_no_untrusted_code() {
    let sandbox = project("absent = LOAD 'absent' AS (n:int); piped = STREAM orders THROUGH `cat`;");
    sandbox.snout("show job.pig absent").exits(1).prints("");
    sandbox.snout("show job.pig piped").exits(3).says("--trust");
    trace(&sandbox, "orders", "id == 1").exits(3).says("--trust");
}
