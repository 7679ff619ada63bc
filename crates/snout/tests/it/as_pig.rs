//! snout under the name `pig`. The statuses are those that Pig 0.17.0 gives for the same scripts.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use crate::sandbox::{Output, Sandbox, isolate};

const LOAD: &str = "a = LOAD 'in.tsv' AS (k:chararray, n:int);";

fn with_link(script: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[("in.tsv", "a\t1\n"), ("job.pig", script)]);
    Output::of(sandbox.command("setup pig --into bin").env("PATH", "")).exits(0);
    sandbox
}

fn command(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = Command::new(sandbox.path("bin/pig"));
    command.args(shell_words::split(arguments).unwrap()).current_dir(sandbox.folder()).stdin(Stdio::null());
    isolate(&mut command);
    command.env("PATH", format!("{0}/bin:{0}/real:/usr/bin:/bin", sandbox.folder().display()));
    command
}

fn pig(sandbox: &Sandbox, arguments: &str) -> Output {
    Output::of(&mut command(sandbox, arguments))
}

/// `cp` writes the program, since a file that this process has open for writing may not be executable yet.
fn install_real_pig(sandbox: &Sandbox, body: &str) {
    sandbox.write("real/source", format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(sandbox.path("real/source"), Permissions::from_mode(0o755)).unwrap();
    Output::of(Command::new("cp").args(["source", "pig"]).current_dir(sandbox.path("real"))).exits(0);
}

#[test]
fn it_takes_pigs_command_line() {
    let sandbox = with_link("%default IN in.tsv\na = LOAD '$IN'; DUMP a;");
    for arguments in [
        "-x local job.pig",
        "-x local -f job.pig left over",
        "-Dteam=red -D other=blue --exectype LOCAL -x local -param IN=x -p IN=in.tsv -b -b -4 log4j job.pig more words",
        "-x local -execute 'run job.pig'",
        "-e -x local run job.pig",
        "-x local -e \"-- first\na = LOAD 'in.tsv'; DUMP a\"",
    ] {
        assert_eq!(pig(&sandbox, arguments).exits(0).prints("(a,1)\n").stderr, "", "{arguments}");
    }
    pig(&sandbox, "job.pig").exits(0).prints("(a,1)\n").says("runs in local mode");
    pig(&sandbox, "-x local job.pig -p IN=x").exits(0).prints("(a,1)\n").says("ignores the words after the script");
    pig(&sandbox, "-x local -check job.pig").exits(0).prints("").says("job.pig syntax OK");
    pig(&sandbox, "-help").exits(0).says("--param_file");
}

#[test]
fn the_version_is_the_configured_release() {
    let sandbox = with_link("");
    sandbox.write("snout.toml", "pig-version = '0.18'");
    let output = pig(&sandbox, "-version").exits(0).says("This is snout");
    assert!(output.stdout.starts_with("Apache Pig version 0.18.0 "));
}

#[test]
fn without_a_script_it_is_a_shell_that_ends_with_0() {
    let sandbox = with_link(&format!("{LOAD}\nDUMP b;\nDUMP a;\n"));
    let input = File::open(sandbox.path("job.pig")).unwrap();
    Output::of(command(&sandbox, "-x local").stdin(input)).exits(0).prints("(a,1)\n").says("`b`");
}

#[test]
fn its_statuses_are_pigs() {
    for (statements, status) in [
        ("b = FOREACH a GENERAT k; DUMP b;", 6),
        ("b = FOREACH a GENERATE z; STORE b INTO 'out';", 6),
        ("b = LOAD '$UNSET'; DUMP b;", 5),
        ("b = LOAD 'absent'; STORE b INTO 'out';", 2),
        ("b = LOAD 'absent'; DUMP b;", 6),
        ("STORE a INTO 'in.tsv';", 6),
        ("STORE a INTO 'one'; exec; b = LOAD 'absent'; STORE b INTO 'two';", 3),
        ("fs -ls absent", 5),
        ("sh false", 5),
        ("REGISTER absent.jar;", 6),
    ] {
        pig(&with_link(&format!("{LOAD}\n{statements}\n")), "-x local job.pig").exits(status);
    }
    let sandbox = with_link("");
    pig(&sandbox, "-x local absent.pig").exits(5);
    pig(&sandbox, "-x local -check").exits(4);
    pig(&sandbox, "-nonsense job.pig").exits(7).says("nonsense");
}

#[test]
fn a_dry_run_expands_macros() {
    let top = "DEFINE top(r, n) RETURNS o { s = ORDER $r BY $1 DESC; $o = LIMIT s $n; };";
    let sandbox =
        with_link(&format!("%default N 1\nIMPORT 'top.pig';\n{LOAD}\nb = top(a, $N);\nrun more.pig\nDUMP b;\n"));
    sandbox.write("top.pig", top);
    sandbox.write("more.pig", "c = LIMIT a 2;");
    pig(&sandbox, "-x local -dryrun job.pig").exits(0).prints("");
    let expanded = "macro_top_s_0 = ORDER a BY $1 DESC;\nb = LIMIT macro_top_s_0 1;\nrun more.pig\nDUMP b;\n";
    assert_eq!(sandbox.read("job.pig.expanded"), format!("{LOAD}\n{expanded}"));
    assert!(sandbox.read("job.pig.substituted").contains("top(a, 1)"));
}

#[test]
fn a_cluster_job_goes_to_a_real_pig_and_never_back_to_snout() {
    let sandbox = with_link(&format!("{LOAD} DUMP a;"));
    pig(&sandbox, "-x mapreduce job.pig").exits(8).prints("").says("`pig` is snout itself");

    install_real_pig(&sandbox, "echo real \"$1\" \"$2\"; exit 3");
    pig(&sandbox, "-x mapreduce job.pig").exits(3).prints("real -x mapreduce\n");

    install_real_pig(&sandbox, "exec bin/pig \"$@\"");
    pig(&sandbox, "-x mapreduce job.pig").exits(8).prints("").says("`pig` is snout itself");
}

#[test]
fn setup_neither_hides_nor_replaces_a_real_pig_unless_it_is_forced() {
    let sandbox = with_link("");
    install_real_pig(&sandbox, "echo real");
    let setup =
        |words: &str| Output::of(sandbox.command(&format!("setup pig {words}")).env("PATH", sandbox.path("real")));
    setup("--into bin").exits(0).says("`pig` still starts");
    setup("--into other").exits(1).says("could hide");
    setup("--into real").exits(1).says("could replace");
    assert!(!sandbox.path("other").exists());

    setup("--into real --force").exits(0).says("`pig` now starts snout");
    assert!(sandbox.read("real/pig.before-snout").contains("echo real"));
}
