use crate::sandbox::Sandbox;

/// A folder whose `a.pig` loads the numbers 1 to 3 as `a`, and goes on with `rest`.
fn job(rest: &str) -> Sandbox {
    Sandbox::new(&[("a.pig", &format!("a = LOAD 'n.txt' AS (n:int);\n{rest}\n")), ("n.txt", "1\n2\n3\n")])
}

const ROWS: &str = "(1)\n(2)\n(3)\n";

#[test]
fn a_command_line_for_pig_works_unchanged() {
    let sandbox = job("DUMP a;");
    for flags in [
        "a.pig",
        "-x local -f a.pig",
        "-exectype LOCAL -file a.pig",
        "-useHCatalog -4 log4j -l log -d WARN -b -v -w -F -N -M -t All -x tez_local a.pig",
        "--memory 256M --threads 1 a.pig",
        "-e \"a = LOAD 'n.txt'; DUMP a\"",
        "-e run a.pig",
    ] {
        let output = sandbox.snout(&format!("run {flags}")).exits(0).prints(ROWS);
        assert_eq!(output.stderr, "");
    }
    for flags in ["", "a.pig -f a.pig", "-x cloud a.pig", "--memory lots a.pig", "--memory 256 a.pig", "gone.pig"] {
        sandbox.snout(&format!("run {flags}")).exits(2).prints("");
    }
}

#[test]
fn the_summary_is_on_standard_error() {
    let sandbox = job("b = FILTER a BY n > 5;\nSTORE b INTO 'out';");
    sandbox
        .snout("run a.pig")
        .exits(0)
        .prints("")
        .says("a.pig:2:1: warning[filter-kept-nothing]")
        .says("Stored 0 rows in out.");
    assert_eq!(sandbox.snout("run --quiet --overwrite a.pig").exits(0).stderr, "");
}

#[test]
fn an_existing_output_is_refused_before_any_work() {
    let sandbox = job("DUMP a;\nSTORE a INTO 'out';");
    sandbox.write("out/part-old", "old\n");
    sandbox.snout("run a.pig").exits(1).prints("").says("`out` already exists").says("--overwrite");
    assert_eq!(sandbox.stored("out"), "old\n");
    sandbox.snout("run --overwrite a.pig").exits(0).prints(ROWS);
    assert_eq!(sandbox.stored("out"), "1\n2\n3\n");
}

#[test]
fn what_cannot_be_run_is_refused_by_name_before_any_work() {
    for (rest, name) in [
        ("sql drop table t;", "`sql`"),
        ("b = LOAD 't' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage('f:c');\nDUMP b;", "HBaseStorage"),
        ("STORE a INTO 's3://bucket/out';", "`s3://bucket/out` is not on this machine"),
        ("run hdfs://cluster/more.pig", "`hdfs://cluster/more.pig` is not on this machine"),
    ] {
        job(&format!("DUMP a;\n{rest}")).snout("run a.pig").exits(3).prints("").says(name);
    }
}

#[test]
fn an_unset_parameter_stops_the_run_and_an_absent_piggybank_does_not() {
    let sandbox = job("REGISTER /opt/pig/lib/piggybank.jar;\nDUMP a;\nb = LIMIT a $N;");
    sandbox.snout("run a.pig").exits(1).prints("").says("the parameter `N` has no value");
    sandbox.snout("run -p N=1 a.pig").exits(0).prints(ROWS);
}

#[test]
fn a_failure_shows_its_statement_and_input() {
    let sandbox = job("b = FOREACH a GENERATE 6 % (n - 2);\nSTORE b INTO 'out';");
    sandbox.snout("run a.pig").exits(1).says("--> a.pig:2:1").says("line 2 of");
    assert!(!sandbox.path("out").exists());
}

#[test]
fn files_outside_the_working_folder_are_safe_by_default() {
    let sandbox = Sandbox::new(&[
        ("work/a.pig", "rmf ../precious\n"),
        ("work/snout.toml", "working-folder = '.'"),
        ("precious", ""),
    ]);
    sandbox.snout("run work/a.pig").exits(3).says("--unconfined");
    assert!(sandbox.path("precious").exists());
    sandbox.snout("run --unconfined work/a.pig").exits(0);
    assert!(!sandbox.path("precious").exists());
}

#[test]
fn without_multiquery_a_store_runs_before_a_later_mistake() {
    let sandbox = job("STORE a INTO 'out';\nb = DISTINCT nothing;");
    sandbox.snout("run a.pig").exits(1);
    assert!(!sandbox.path("out").exists());
    sandbox.snout("run -no_multiquery a.pig").exits(1);
    assert_eq!(sandbox.stored("out"), "1\n2\n3\n");
}

#[test]
fn check_and_dryrun_execute_nothing() {
    let sandbox = job("STORE a INTO '$OUT';");
    sandbox.snout("run -check a.pig").exits(1);
    sandbox.snout("run -c -p OUT=out a.pig").exits(0);
    sandbox.snout("run -dryrun -p OUT=out a.pig").exits(0);
    let substituted = std::fs::read_to_string(sandbox.path("a.pig.substituted")).unwrap();
    assert!(substituted.ends_with("STORE a INTO 'out';\n") && !sandbox.path("out").exists());
}

#[test]
fn grunt_lists_aliases_and_history_and_explains() {
    let listed = "aliases: [a, b]\n1   a = LOAD 'n.txt' AS (n:int);\n2   b = DISTINCT a;\n";
    job("b = DISTINCT a;\naliases\nhistory\nc = DISTINCT b;").snout("run a.pig").exits(0).prints(listed);
    let sandbox = job("EXPLAIN a;\nEXPLAIN -out plan.txt a;");
    let output = sandbox.snout("run a.pig").exits(0).says("n.txt");
    assert_eq!(std::fs::read_to_string(sandbox.path("plan.txt")).unwrap().trim_end(), output.stdout.trim_end());
}

#[test]
fn a_closed_pipe_is_quiet_and_costs_no_store() {
    for rest in ["DUMP a;", "DESCRIBE a;", "cat n.txt", "sh seq 100000"] {
        let sandbox = job(&format!("{rest}\nDUMP a;\nSTORE a INTO 'out';"));
        assert_eq!(sandbox.snout_without_reader("run a.pig").exits(0).stderr, "Stored 3 rows in out.\n");
        assert_eq!(sandbox.stored("out"), "1\n2\n3\n");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_stops_the_run_before_its_next_step() {
    // The shell's parent is snout. Its pause gives the signal time to arrive.
    let sandbox = job("sh bash interrupt.sh \\$PPID\nSTORE a INTO 'out';");
    sandbox.write("interrupt.sh", "kill -INT $1; sleep 1");
    sandbox.snout("run a.pig").exits(130).says("interrupted");
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_property_file_is_latin_1_as_in_java() {
    let sandbox = Sandbox::new(&[("a.pig", "SET greeting\n")]);
    sandbox.write("job.properties", b"greeting=ol\xe9\r\n");
    sandbox.snout("run -P job.properties a.pig").exits(0).prints("greeting=olé\n");
}
