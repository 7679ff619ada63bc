//! Levels, baselines, and the formats of CI systems.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const LOAD: &str = "a = LOAD 'x' AS (s:chararray);\n";
const WARNED: &str = "a = LOAD 'x' AS (s:chararray);\nb = FILTER a BY s == null;\nDUMP b;\n";

fn parsed(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&sandbox.snout(arguments).stdout).unwrap()
}

#[test]
fn flags_win_over_overrides_and_those_over_the_top_level() {
    let config = "rules.null-comparison = 'error'\n[[override]]\nscripts = ['old']\nrules.all = 'off'";
    let sandbox = Sandbox::new(&[("snout.toml", config), ("a.pig", WARNED), ("old/a.pig", WARNED)]);
    sandbox.snout("check a.pig").exits(1).says("error[null-comparison]");
    sandbox.snout("check old").exits(0).says("no mistakes");
    sandbox.snout("check --allow all --warn null-comparison").exits(0).says("Found 2 warnings");
    sandbox.snout("check --warn null-comparison --deny-warnings").exits(1);
    sandbox.snout("check old --deny null-comparison").exits(1);
}

#[test]
fn an_unknown_rule_gets_the_nearest_name() {
    let sandbox = Sandbox::new(&[("a.pig", WARNED)]);
    sandbox.snout("check --allow null-comparisn").exits(2).says("did you mean `null-comparison`?");
    sandbox.write("snout.toml", "[rules]\nnull-comparisn = 'off'");
    sandbox.snout("check").exits(2).says("snout.toml:2:1").says("help: write `null-comparison`");
}

#[test]
fn any_warning_of_the_analysis_can_be_allowed() {
    let sandbox = Sandbox::new(&[("a.pig", "%default D=monday\na = LOAD '$D';\nDUMP a;\n")]);
    sandbox.snout("check").says("warning[bad-parameter]");
    sandbox.snout("check --allow bad-parameter").says("no mistakes");
    sandbox.write("a.pig", format!("-- snout: allow(bad-parameter)\n{}", sandbox.read("a.pig")));
    sandbox.snout("check").says("no mistakes");
}

#[test]
fn hints_are_shown_for_one_script_and_counted_for_many() {
    let hinted = format!("%default UNUSED 1\n{LOAD}DUMP a;\n");
    let sandbox = Sandbox::new(&[("a.pig", &hinted), ("b.pig", &hinted)]);
    sandbox
        .snout("check --deny-warnings")
        .exits(0)
        .prints("Found no mistakes in 2 scripts.\nPass --hints to see 2 hints.\n");
    sandbox.snout("check --hints").says("hint[unused-parameter]");
    sandbox.snout("check a.pig").says("hint[unused-parameter]");
    sandbox.snout("check --statistics").says("     2  hint     unused-parameter");
    assert_eq!(parsed(&sandbox, "check --format json")[1]["severity"], "hint");
}

#[test]
fn a_baseline_survives_moved_lines_and_counts_repeats() {
    let sandbox = Sandbox::new(&[("jobs/a.pig", WARNED), ("ci/empty", "")]);
    sandbox.snout("check --write-baseline ci/known.json").exits(0).says("Listed 1 finding");
    let entry = json!({ "path": "../jobs/a.pig", "code": "null-comparison", "text": "s==null", "count": 1 });
    let written: Value = serde_json::from_str(&sandbox.read("ci/known.json")).unwrap();
    assert_eq!(written, json!({ "version": 1, "findings": [entry] }));

    let check = "check --deny-warnings --baseline ci/known.json";
    sandbox.write("jobs/a.pig", format!("-- moved\n\n{}", WARNED.replace("s == null", "s==NULL")));
    sandbox.snout(check).exits(0).says("Left out 1 finding");
    sandbox.write("jobs/a.pig", format!("{WARNED}c = FILTER a BY s == null;\nDUMP c;\n"));
    sandbox.snout(check).exits(1).says("Found 1 warning").says("a.pig:4:");
}

#[test]
fn writing_a_baseline_keeps_the_entries_of_files_that_were_not_checked() {
    let sandbox =
        Sandbox::new(&[("fixed.pig", WARNED), ("gone.pig", WARNED), ("jobs/other.pig", WARNED), ("ci/empty", "")]);
    sandbox.snout("check --write-baseline ci/known.json").exits(0).says("Listed 3 findings");
    sandbox.write("fixed.pig", format!("{LOAD}DUMP a;\n"));
    std::fs::remove_file(sandbox.path("gone.pig")).unwrap();
    sandbox
        .snout("check --write-baseline ci/known.json fixed.pig")
        .exits(0)
        .says("Kept 1 finding of files that were not checked");
    let entry = json!({ "path": "../jobs/other.pig", "code": "null-comparison", "text": "s==null", "count": 1 });
    let written: Value = serde_json::from_str(&sandbox.read("ci/known.json")).unwrap();
    assert_eq!(written["findings"], json!([entry]));
}

#[test]
fn writing_a_baseline_again_does_not_count_findings_twice() {
    let sandbox = Sandbox::new(&[("a.pig", "RUN part.txt\n"), ("part.txt", "DUMP undefined;\n"), ("b.pig", WARNED)]);
    sandbox.snout("check --write-baseline known.json").exits(0).says("Listed 2 findings");
    let first = sandbox.read("known.json");
    sandbox.snout("check --write-baseline known.json").exits(0);
    assert_eq!(sandbox.read("known.json"), first);
}

#[test]
fn writing_a_baseline_replaces_a_broken_one_but_not_a_newer_one() {
    let sandbox = Sandbox::new(&[("a.pig", WARNED), ("newer", r#"{"version": 2}"#), ("broken", "{")]);
    sandbox.snout("check --write-baseline newer").exits(2).says("has version 2");
    assert_eq!(sandbox.read("newer"), r#"{"version": 2}"#);
    sandbox.snout("check --write-baseline broken").exits(0);
    sandbox.snout("check --deny-warnings --baseline broken").exits(0);
}

#[test]
fn a_baseline_that_cannot_be_used_says_why() {
    let sandbox = Sandbox::new(&[("a.pig", WARNED), ("newer", r#"{"version": 2}"#), ("broken", "{")]);
    sandbox.snout("check --baseline gone").exits(2).says("does not exist; --write-baseline makes one");
    sandbox.snout("check --baseline newer").exits(2).says("has version 2");
    sandbox.snout("check --baseline broken").exits(2).says("is malformed");
}

#[test]
fn each_format_escapes_what_users_wrote() {
    let sandbox = Sandbox::new(&[("a b,&%.pig", "IMPORT '<{\\n%\u{1}](x)';\n")]);
    let check = |format: &str| sandbox.snout(&format!("check --strict --format {format}")).exits(1);
    let github = check("github").says("::error title=snout (missing-file),file=a b%2C&%25.pig,line=1,endLine=1,col=8,");
    assert_eq!(github.says("%25␁").stdout.lines().count(), 1);
    check("junit").says(r#"<testsuite name="a b,&amp;%.pig" tests="1" failures="1">"#).says("&lt;{").says("%␁");

    let gitlab = parsed(&sandbox, "check --strict --format gitlab");
    assert_eq!(gitlab[0]["location"]["path"], "a b,&%.pig");
    assert_eq!(gitlab[0]["location"]["positions"]["begin"], json!({ "line": 1, "column": 8 }));
    let run = &parsed(&sandbox, "check --strict --format sarif")["runs"][0];
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], "missing-file");
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%20b%2C%26%25.pig");
    let fingerprint = run["results"][0]["partialFingerprints"]["primaryLocationLineHash"].as_str().unwrap();
    assert!(fingerprint.ends_with(":1"), "{fingerprint}");
    let message = run["results"][0]["message"]["text"].as_str().unwrap();
    assert!(message.contains("<{{") && message.contains("\\](x)"), "{message}");
}
