//! Pig's properties and start-up files. The conformance suite has those whose effect shows in the rows.

use crate::sandbox::{Output, Sandbox};

const SHOW_ZONE: &str = "SET pig.datetime.default.tz;\n";

fn at_home(sandbox: &Sandbox, arguments: &str) -> Output {
    let mut command = sandbox.command(arguments);
    command.env("HOME", sandbox.path("home")).env("USERPROFILE", sandbox.path("home"));
    Output::of(command.env_remove("PIG_CONF_DIR").env("PIG_HOME", sandbox.path("pig")))
}

#[test]
fn each_source_of_properties_wins_over_those_that_pig_reads_earlier() {
    let sandbox = Sandbox::new(&[("a.pig", SHOW_ZONE)]);
    let sources = [
        ("home/.pigrc", "pig.datetime.default.tz=+01:00", "+01:00"),
        ("pig/conf/pig.properties", "pig.datetime.default.tz=+02:00", "+02:00"),
        ("snout.toml", "properties.'pig.datetime.default.tz' = '+03:00'", "+03:00"),
        ("home/.pigbootup", "SET pig.datetime.default.tz '+04:00';\n", "+04:00"),
    ];
    for (file, text, zone) in sources {
        sandbox.write(file, text);
        at_home(&sandbox, "run a.pig").exits(0).prints(&format!("pig.datetime.default.tz={zone}\n"));
    }
    at_home(&sandbox, "run -e 'SET pig.datetime.default.tz'").prints("pig.datetime.default.tz=+03:00\n");
}

#[test]
fn check_reads_the_start_up_files_and_tests_do_not() {
    let script = "a = LOAD 'in' AS (t:chararray);\nb = FOREACH a GENERATE GetHour(ToDate(0L));\nDUMP b;\n";
    let sandbox = Sandbox::new(&[
        ("a.pig", script),
        ("a.pigtest.toml", "[[test]]\nname = 'utc'\ngiven.a = [['x']]\nexpect.b = [[0]]\n"),
        ("shout.pig", "a = LOAD 'in' AS (t:chararray);\nb = FOREACH a GENERATE shout(t);\nDUMP b;\n"),
        ("in", "x\n"),
        ("home/.pigrc", "pig.datetime.default.tz=+05:00"),
        ("home/.pigbootup", "DEFINE shout UPPER();\nDEFINE unused LOWER();\n"),
    ]);
    let checked = at_home(&sandbox, "check --strict shout.pig").exits(0);
    assert!(!checked.stdout.contains("unused"), "{}", checked.stdout);
    at_home(&sandbox, "run a.pig").exits(0).prints("(5)\n");
    at_home(&sandbox, "test").exits(0);
}

#[test]
fn a_property_that_snout_cannot_honour_is_warned_of_and_refused_before_any_work() {
    let job = "rmf old\na = LOAD 'in';\nDUMP a;\n";
    let sandbox = Sandbox::new(&[("in", "x\n"), ("old/_SUCCESS", ""), ("plain.pig", job)]);
    sandbox.write("set.pig", format!("SET mapred.input.pathFilter.class 'my.Filter';\n{job}"));
    for arguments in ["set.pig", "-Dmapreduce.input.pathFilter.class=my.Filter plain.pig"] {
        sandbox.snout(&format!("check {arguments}")).says("warning[unsupported-property]");
        sandbox.snout(&format!("run {arguments}")).exits(3).prints("").says("pathFilter.class");
        assert!(sandbox.path("old").exists());
    }
}

#[test]
fn properties_choose_the_files_of_an_output() {
    let script = "SET pig.output.lazy true;\nSET mapreduce.fileoutputcommitter.marksuccessfuljobs false;\n\
        a = LOAD 'in'; none = FILTER a BY $0 == 'y'; STORE a INTO 'some'; STORE none INTO 'none';";
    let sandbox = Sandbox::new(&[("in", "x\n"), ("a.pig", script)]);
    sandbox.snout("run a.pig").exits(0);
    let count = |folder| std::fs::read_dir(sandbox.path(folder)).unwrap().count();
    assert_eq!((count("some"), count("none")), (1, 0));
    assert_eq!(sandbox.stored("some"), "x\n");
}

#[test]
fn without_multiquery_each_store_runs_at_once() {
    let script = "a = LOAD 'in'; STORE a INTO 'first'; b = LOAD 'absent'; STORE b INTO 'second';";
    let sandbox = Sandbox::new(&[("in", "x\n"), ("a.pig", script)]);
    sandbox.snout("run -Dopt.multiquery=false a.pig").exits(1);
    assert_eq!(sandbox.stored("first"), "x\n");
}
