//! `snout diff --since`, in real Git repositories.

use std::process::Command;

use serde_json::{Value as Json, json};

use crate::diff_scripts::{JOB, READER, report};
use crate::sandbox::{Output, Sandbox, isolate};

const KEEP: &str = "DEFINE keep(rows) RETURNS kept { $kept = FILTER $rows BY n > 1; };\n";
const FILES: [(&str, &str); 8] = [
    ("snout.toml", "import-paths = ['lib']\nparam-files = ['daily.params']\nparams = { LEAST = '5' }\n"),
    ("daily.params", "MOST=9\n"),
    ("lib/keep.pig", KEEP),
    ("job.pig", JOB),
    ("reader.pig", READER),
    ("jobs/macro.pig", "IMPORT 'keep.pig';\na = LOAD 'a' AS (n:int);\nb = keep(a);\nSTORE b INTO 'b';\n"),
    ("jobs/least.pig", "a = LOAD 'a' AS (n:int);\nb = FILTER a BY n > $LEAST;\nSTORE b INTO 'c';\n"),
    ("jobs/most.pig", "a = LOAD 'a' AS (n:int);\nb = FILTER a BY n < $MOST;\nSTORE b INTO 'd';\n"),
];

fn git(sandbox: &Sandbox, arguments: &str) -> String {
    let mut git = Command::new("git");
    isolate(&mut git);
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments.split(' '));
    Output::of(git.current_dir(sandbox.folder())).exits(0).stdout
}

fn committed() -> Sandbox {
    let sandbox = Sandbox::new(&FILES);
    for arguments in ["init", "add .", "commit -m Start"] {
        git(&sandbox, arguments);
    }
    sandbox
}

fn edit(sandbox: &Sandbox, name: &str, from: &str, to: &str) {
    sandbox.write(name, sandbox.read(name).replace(from, to));
}

/// The old path, the new path and the conclusion of each script.
fn affected(sandbox: &Sandbox, arguments: &str, status: i32) -> Json {
    let report = report(sandbox, arguments, status);
    let scripts = report["scripts"].as_array().unwrap();
    scripts.iter().map(|script| json!([script["old"], script["new"], script["conclusion"]])).collect()
}

#[test]
fn a_change_reaches_scripts_through_macros_and_configuration() {
    for (file, from, to, script) in [
        ("job.pig", "> 100", ">= 100", "job.pig"),
        ("lib/keep.pig", "> 1", "> 2", "jobs/macro.pig"),
        ("snout.toml", "'5'", "'6'", "jobs/least.pig"),
        ("daily.params", "9", "8", "jobs/most.pig"),
    ] {
        let sandbox = committed();
        edit(&sandbox, file, from, to);
        assert_eq!(affected(&sandbox, "--since HEAD", 1), json!([[script, script, "different"]]), "{file}");
        assert_eq!(git(&sandbox, "status --porcelain"), format!(" M {file}\n"));
    }
}

#[test]
fn every_launch_of_a_script_is_compared() {
    let sandbox = Sandbox::new(&[
        ("snout.toml", "launchers = ['nightly.sh']\n"),
        ("nightly.sh", "pig -p LEAST=5 job.pig\npig -p LEAST=70 job.pig\n"),
        ("job.pig", "a = LOAD 'a' AS (n:int);\nb = FILTER a BY n > $LEAST;\nSTORE b INTO 'b';\n"),
    ]);
    for arguments in ["init", "add .", "commit -m Start"] {
        git(&sandbox, arguments);
    }
    edit(&sandbox, "nightly.sh", "pig -p LEAST=5", "pig -p LEAST=1 job.pig\npig -p LEAST=5");
    sandbox.snout("diff --since HEAD").exits(0);
    edit(&sandbox, "nightly.sh", "=70", "=71");
    git(&sandbox, "commit -am Raise");
    edit(&sandbox, "nightly.sh", "=71", "=72");
    sandbox.snout("diff --since HEAD").exits(1).says("the launch `nightly.sh:3`").says("1 row lost");
}

#[test]
fn a_file_of_macros_stands_for_the_scripts_that_import_it() {
    let sandbox = committed();
    edit(&sandbox, "lib/keep.pig", "> 1", "> 2");
    edit(&sandbox, "job.pig", "> 100", "> 200");
    let expected = json!([["jobs/macro.pig", "jobs/macro.pig", "different"]]);
    assert_eq!(affected(&sandbox, "--since HEAD lib/keep.pig", 1), expected);
}

#[test]
fn only_changes_since_the_revision_count() {
    let sandbox = committed();
    edit(&sandbox, "job.pig", "> 100", "> 200");
    git(&sandbox, "commit -am Raise");
    sandbox.snout("diff --since HEAD").exits(0).prints("No script is affected.\n");
    sandbox.snout("diff --since HEAD~1 jobs").exits(0);
    sandbox.snout("diff --since HEAD~1").exits(1).says("downstream: `reader.pig`");

    let mut from_below = sandbox.command("diff --since HEAD~1 ..");
    Output::of(from_below.current_dir(sandbox.path("jobs"))).exits(1).says("1 row lost");
}

#[test]
fn renamed_new_and_deleted_scripts_are_followed() {
    let sandbox = committed();
    git(&sandbox, "mv jobs/least.pig jobs/lowest.pig");
    assert_eq!(sandbox.snout("diff --since HEAD").status, Some(0));

    git(&sandbox, "rm job.pig");
    sandbox.write("fresh.pig", "x = LOAD 'x';\nSTORE x INTO 'y';\n");
    let expected = json!([[null, "fresh.pig", "different"], ["job.pig", null, "different"]]);
    assert_eq!(affected(&sandbox, "--since HEAD", 1), expected);
    sandbox.snout("diff --since HEAD").says("downstream: `reader.pig`");
}

#[test]
fn unsaved_text_comes_from_standard_input() {
    let sandbox = committed();
    sandbox.write("unsaved.txt", JOB.replace("> 100", "> 200"));
    let mut command = sandbox.command("diff --since HEAD --stdin-filename job.pig");
    Output::of(command.stdin(std::fs::File::open(sandbox.path("unsaved.txt")).unwrap())).exits(1).says("1 row lost");
}

#[test]
fn a_wrong_revision_path_or_folder_is_named() {
    let sandbox = committed();
    sandbox.snout("diff --since nowhere").exits(2).says("`nowhere` is not a commit");
    sandbox.snout("diff --since HEAD absent.pig").exits(2).says("absent.pig");
    Sandbox::new(&FILES).snout("diff --since HEAD").exits(2).says("git says");
}
