//! `snout run --engine spark`, with a `spark-submit` that prints its arguments and the job.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::sandbox::{Output, Sandbox};

const MOCK: &str = "#!/bin/sh\necho \"$@\"\nfor job; do :; done\nls \"${job%/*}\"\ncat \"$job\"\nexit ${STATUS:-0}\n";

/// The project is in `project/`, beside a folder `precious/`.
fn sandbox(script: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[
        ("project/job.pig", &format!("a = LOAD 'in' AS (n:int);\n{script}")),
        ("project/snout.toml", "mappings.'hdfs://warehouse/shop' = 'samples'"),
        ("project/in", "1\n"),
        ("project/samples/orders", "1\n"),
        ("project/notes/deep/plan.txt", ""),
        ("project/old/part-00000", ""),
        ("precious/file", ""),
        ("spark/bin/mock", MOCK),
    ]);
    symlink(sandbox.path("precious"), sandbox.path("project/link")).unwrap();
    // The mock is written by `cp`, since a file that this process has open for writing may not be executable yet.
    fs::set_permissions(sandbox.path("spark/bin/mock"), Permissions::from_mode(0o755)).unwrap();
    Output::of(Command::new("cp").args(["mock", "spark-submit"]).current_dir(sandbox.path("spark/bin"))).exits(0);
    sandbox
}

fn command(sandbox: &Sandbox, flags: &str) -> Command {
    let mut command = sandbox.command(&format!("run --engine spark job.pig {flags}"));
    command.current_dir(sandbox.path("project")).env("SPARK_HOME", sandbox.path("spark"));
    command
}

fn run(script: &str, flags: &str) -> Output {
    Output::of(&mut command(&sandbox(script), flags))
}

#[test]
fn spark_gets_the_job_with_its_parameters_its_helpers_and_its_jars() {
    let sandbox = sandbox(
        "REGISTER 'udfs.jar';\n%declare DAY `sh day.sh`\nb = FOREACH (LIMIT a 2) GENERATE com.example.Twice(n);\nSTORE b INTO '$OUT/$DAY';",
    );
    sandbox.write("project/snout.toml", "schemas.functions.'com.example.Twice' = 'int'");
    sandbox.write("project/day.sh", "echo x >> ran; echo monday");
    sandbox.write("project/udfs.jar", b"PK\x05\x06\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0");
    let output = Output::of(&mut command(&sandbox, "--master yarn -p OUT=totals")).exits(0);
    let output = output.says("--master yarn --deploy-mode client").says("project/udfs.jar\"");
    output.says("job.pig.py\npig\n").says("pig.store(b, \"totals/monday\")").says("warning[may-differ]");
    assert_eq!(sandbox.read("project/ran"), "x\n");
}

#[test]
fn only_a_local_spark_reads_the_mapped_samples() {
    let script = "b = LOAD 'hdfs://warehouse/shop/orders';\nDUMP b;";
    run(script, "").exits(0).says("--master local[*]").says("project/samples/orders\"");
    run(script, "--master yarn").exits(0).says("\"hdfs://warehouse/shop/orders\"");
}

#[test]
fn each_kind_of_failure_has_its_status() {
    run("DUMP nothing;", "").exits(1).prints("");
    run("STORE a INTO '$OUT';", "").exits(1).prints("").says("pass `-p OUT=VALUE`");
    run("STORE a INTO 'old';", "").exits(1).prints("").says("`old` already exists");
    run("STORE a INTO 'out' USING BinStorage();", "").exits(3).prints("").says("cannot-translate");
    run("DUMP a;", "-x spark").exits(2).says("`--master`");
    let sandbox = sandbox("DUMP a;");
    Output::of(command(&sandbox, "").env("STATUS", "7")).exits(1);
    Output::of(command(&sandbox, "").env("SPARK_HOME", "nowhere")).exits(3).says("cannot find `spark-submit`");
    sandbox.snout("run project/job.pig --master yarn").exits(2);
}

#[test]
fn what_a_run_may_not_change_stops_the_job_before_it_starts() {
    for (script, status) in [
        ("rmf ../precious", 3),
        ("rm link/file", 3),
        ("fs -rm -r ../prec*", 3),
        ("cd ..\nrmf precious", 3),
        ("mv ../precious/file here", 3),
        ("cp in ../precious/file", 3),
        ("sh touch made\ncp made ../precious/file", 3),
        ("fs -truncate 0 ../precious/file", 3),
        ("fs -expunge", 3),
        ("rmf .", 3),
        ("rmf hdfs://warehouse/shop/orders", 3),
        ("rmf hdfs://warehouse/other", 3),
        ("SET fs.defaultFS 'hdfs://warehouse';\nrmf old", 3),
        ("STORE a INTO 'hdfs://warehouse/other' USING PigStorage(',', '-overwrite true');", 3),
        ("STORE a INTO '../precious' USING PigStorage(',', '-overwrite true');", 3),
        ("STORE a INTO 'notes' USING PigStorage(',', '-overwrite true');", 1),
        ("STORE a INTO 'in' USING PigStorage(',', '-overwrite true');", 1),
    ] {
        let output = run(script, "");
        assert_eq!((output.status, &*output.stdout), (Some(status), ""), "{script}\n{}", output.stderr);
    }
    run("rmf old", "--master yarn").exits(3).says("--unconfined");
    run("rmf old", "--master yarn --unconfined").exits(0);
}

#[test]
fn changes_inside_the_project_and_new_outputs_are_allowed() {
    let sandbox = sandbox(
        "rmf old\nSTORE a INTO 'old';\nfs -getmerge old merged.txt\nmv old/part-r-00000 first\nrmf absent\n\
        STORE a INTO 'hdfs://warehouse/new';\nSTORE a INTO 'again' USING PigStorage(',', '-overwrite true');",
    );
    Output::of(&mut command(&sandbox, "")).exits(0);
    assert!(sandbox.path("project/old/part-00000").exists() && !sandbox.path("project/merged.txt").exists());
}
