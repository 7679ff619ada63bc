use crate::sandbox::{Output, Sandbox};

const LOAD: &str = "a = LOAD 'x' AS (n:int, s:chararray);\n";

#[test]
fn safe_fixes_are_applied_until_none_is_left() {
    let written = "a=LOAD ‘x’ AS (n:int, s:chararray);\r\nb = FILTER a BY n = 1 && upper(s) <> \"A\"\r\nDUMP b;\r\n";
    let sandbox = Sandbox::new(&[("a.pig", written)]);
    sandbox.snout("check").exits(1).says("Pass --fix to fix");
    sandbox.snout("check --diff").exits(1).says("+a = LOAD 'x'");
    assert_eq!(sandbox.read("a.pig"), written);
    sandbox.snout("check --fix").exits(0).says("Fixed 8 findings in 1 script.");
    let fixed = "a = LOAD 'x' AS (n:int, s:chararray);\r\nb = FILTER a BY n == 1 AND UPPER(s) != 'A';\r\nDUMP b;\r\n";
    assert_eq!(sandbox.read("a.pig"), fixed);
}

#[test]
fn a_fix_that_changes_results_must_be_asked_for() {
    let written = format!("{LOAD}b = FILTER a BY s == null;\nDUMP b;\n");
    let sandbox = Sandbox::new(&[("a.pig", &written)]);
    sandbox.snout("check --fix").exits(0).says("null-comparison");
    assert_eq!(sandbox.read("a.pig"), written);
    sandbox.snout("check --fix --unsafe-fixes").exits(0).says("no mistakes");
    assert_eq!(sandbox.read("a.pig"), written.replace("== null", "IS NULL"));
}

#[test]
fn a_choice_is_never_made() {
    let written =
        format!("{LOAD}b = LOAD 'y' AS (n:int);\nj = JOIN a BY n, b BY n;\nc = FOREACH j GENERATE n;\nDUMP c;\n");
    let sandbox = Sandbox::new(&[("a.pig", &written)]);
    sandbox.snout("check --fix --unsafe-fixes").exits(1).says("ambiguous-field");
    assert_eq!(sandbox.read("a.pig"), written);
}

#[test]
fn an_import_is_changed_only_if_it_is_named_too() {
    let shared = "a = LOAD \"x\";\n";
    let sandbox = Sandbox::new(&[("a.pig", "IMPORT 'shared.pig';\nDUMP a;\n"), ("shared.pig", shared)]);
    sandbox.snout("check --fix a.pig").exits(1);
    assert_eq!(sandbox.read("shared.pig"), shared);
    sandbox.snout("check --fix").exits(0);
    assert_eq!(sandbox.read("shared.pig"), "a = LOAD 'x';\n");
}

#[test]
fn a_script_from_standard_input_goes_to_standard_output() {
    let sandbox = Sandbox::new(&[("piped", "a=LOAD 'x';\nDUMP nothing;\n")]);
    let piped = std::fs::File::open(sandbox.path("piped")).unwrap();
    let output = Output::of(sandbox.command("check --fix -").stdin(piped));
    output.exits(1).prints("a = LOAD 'x';\nDUMP nothing;\n").says("undefined-alias");
}
