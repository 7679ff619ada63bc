use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::sandbox::{Output, Sandbox};

fn install_mock(sandbox: &Sandbox, body: &str) {
    // The mock is written by `cp`, since a file that this process has open for writing may not be executable yet.
    sandbox.write("home/bin/mock", format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(sandbox.path("home/bin/mock"), Permissions::from_mode(0o755)).unwrap();
    Output::of(std::process::Command::new("cp").args(["mock", "pig"]).current_dir(sandbox.path("home/bin"))).exits(0);
}

/// Runs snout with a `pig` that prints its arguments and exits with 7.
fn with_mock(sandbox: &Sandbox, arguments: &str) -> Output {
    install_mock(sandbox, "printf '%s\\n' \"$@\"\necho from pig >&2\nexit 7");
    let mut output = Output::of(sandbox.command(arguments).env("PIG_HOME", "home"));
    output.stdout = output.stdout.replace(sandbox.folder().canonicalize().unwrap().to_str().unwrap(), ".");
    output
}

#[test]
fn pig_gets_the_script_its_parameters_and_the_configuration() {
    let config = "import-paths = ['macros']\nparams.NOTE = \"it's $5\"";
    let sandbox = Sandbox::new(&[("a.pig", "a = LOAD '$IN';\n"), ("p", "X=1\n"), ("snout.toml", config)]);
    let words = [
        "-Dpig.import.search.path=./macros",
        "-Dqueue=etl",
        "-x\ntez",
        "-useHCatalog",
        "-logfile\nlog",
        "-param\nNOTE='it\\'s \\$5'",
        "-param_file\n./p",
        "-param\nIN=/data",
        "-f\n./a.pig\n",
    ];
    let output = with_mock(&sandbox, "run -x tez -p IN=/data -m p -Dqueue=etl -l log -useHCatalog a.pig");
    output.exits(7).prints(&words.join("\n")).says("from pig");
}

#[test]
fn local_mode_goes_to_pig_on_request() {
    with_mock(&Sandbox::new(&[]), "run --engine pig -e pwd").exits(7).prints("-x\nlocal\n-e\n pwd;\n");
}

#[test]
fn a_script_from_standard_input_reaches_pig_in_a_file_that_is_then_deleted() {
    let sandbox = Sandbox::new(&[("a.pig", "a = LOAD '$IN';\n")]);
    install_mock(&sandbox, "for last; do :; done\ncat \"$last\"\nprintf %s \"$last\" > given\necho \"$@\" >&2\nexit 7");
    let mut command = sandbox.command("run -x tez -p IN=/data -");
    command.env("PIG_HOME", "home").stdin(fs::File::open(sandbox.path("a.pig")).unwrap());
    Output::of(&mut command).exits(7).prints("a = LOAD '$IN';\n").says("-x tez -param IN=/data -f /");
    assert!(!fs::exists(sandbox.read("given")).unwrap());
}

#[test]
fn start_up_files_are_left_for_pig_to_read() {
    let sandbox = Sandbox::new(&[("a.pig", ""), ("conf/pig.properties", "fs.s3a.secret.key=hush")]);
    install_mock(&sandbox, "echo $1");
    let mut command = sandbox.command("run -x tez a.pig");
    Output::of(command.env("PIG_HOME", "home").env("PIG_CONF_DIR", "conf")).exits(0).prints("-x\n");
}

#[test]
fn a_script_with_an_error_is_not_handed_over() {
    let sandbox = Sandbox::new(&[("a.pig", "DUMP nothing;\n")]);
    with_mock(&sandbox, "run -x mapreduce a.pig").exits(1).prints("").says("error[undefined-alias]");
    with_mock(&sandbox, "run -x mapreduce --no-check a.pig").exits(7);
}

#[test]
fn backticks_are_left_for_pig_to_run() {
    let sandbox = Sandbox::new(&[("a.pig", "%declare X `touch ran`\n")]);
    with_mock(&sandbox, "run -x spark a.pig").exits(7);
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn what_cannot_be_handed_over_is_named() {
    let sandbox = Sandbox::new(&[("a.pig", "")]);
    with_mock(&sandbox, "run -x tez --overwrite a.pig").exits(2).says("--overwrite");
    Output::of(sandbox.command("run -x tez a.pig").env("PIG_HOME", "nowhere")).exits(3).says("set PIG_HOME");
}
