//! `SNOUT_LOG`.

use crate::sandbox::{Output, Sandbox};

fn run_with_log(setting: &str) -> Output {
    let sandbox = Sandbox::new(&[
        ("snout.toml", "params.TOKEN = 'secret-value'"),
        ("conf/pig.properties", "my.key=secret-property"),
        ("macros.pig", "DEFINE keep(r, t) RETURNS k { $k = FILTER $r BY word != '$t'; };"),
        ("a.pig", "IMPORT 'macros.pig'; a = LOAD 'in' AS (word:chararray); b = keep(a, '$TOKEN'); DUMP b;"),
        ("in", "secret-row\n"),
    ]);
    Output::of(sandbox.command("run a.pig").env("SNOUT_LOG", setting).env("PIG_CONF_DIR", sandbox.path("conf")))
}

#[test]
fn the_log_names_files_needs_and_jobs_but_no_values() {
    let output = run_with_log("trace").exits(0).prints("(secret-row)\n");
    for expected in ["snout.toml", "pig.properties", "answered a need", "macros.pig", "finished the job"] {
        assert!(output.stderr.contains(expected), "no {expected:?} in:\n{}", output.stderr);
    }
    assert!(!output.stderr.contains("secret"), "{}", output.stderr);
    assert!(!output.stderr.contains("salsa"), "{}", output.stderr);
}

#[test]
fn a_crate_can_have_a_level_of_its_own() {
    let output = run_with_log("snout_project=debug,warn").exits(0).says("answered a need");
    assert!(!output.stderr.contains("finished the job"), "{}", output.stderr);
    let output = run_with_log("snout_project=off,info").exits(0).says("finished the job");
    assert!(!output.stderr.contains("snout.toml"), "{}", output.stderr);
}

#[test]
fn an_empty_setting_logs_nothing() {
    assert_eq!(run_with_log("").exits(0).stderr, "");
}

#[test]
fn a_bad_setting_is_named() {
    for setting in ["verbose", "snout_lsp=loud"] {
        run_with_log(setting).exits(2).prints("").says(&format!("SNOUT_LOG is `{setting}`, which is not a log filter"));
    }
}
