//! `snout check` on a LOAD that disagrees with the STORE of another script.

use crate::sandbox::Sandbox;

pub(crate) const WRITER: &str = "raw = LOAD '$RAW' AS (id:int, price:double);\nSTORE raw INTO 'prices';\n";
pub(crate) const READER: &str = "rows = LOAD 'prices' AS (id:int, coupon:chararray, price:double);\nDUMP rows;\n";
const MESSAGE: &str = "the STORE at etl/daily.pig:2 puts `price` in column 2, but this LOAD takes it from column 3";

fn sandbox() -> Sandbox {
    Sandbox::new(&[("etl/daily.pig", WRITER), ("reports/weekly.pig", READER)])
}

#[track_caller]
fn warnings(sandbox: &Sandbox, arguments: &str) -> usize {
    let output = sandbox.snout(&format!("check {arguments} --format concise")).exits(0);
    assert!(!output.stdout.contains("unused-suppression"), "{}", output.stdout);
    output.stdout.matches("warning[store-load-mismatch]").count()
}

#[test]
fn every_format_names_both_ends() {
    let sandbox = sandbox();
    for format in ["full", "concise", "json", "sarif", "github", "gitlab", "junit"] {
        sandbox.snout(&format!("check --format {format}")).exits(0).says(MESSAGE).says("reports/weekly.pig");
    }
    sandbox.snout("check").says("STORE raw INTO 'prices'").says("the values of `price` land in `coupon`");
}

#[test]
fn checking_either_script_alone_sees_the_other() {
    let sandbox = sandbox();
    sandbox.write("other.pig", "a = LOAD '$IN';\nSTORE a INTO 'copy';\n");
    for (paths, expected) in [("reports/weekly.pig", 1), ("etl/daily.pig", 1), ("etl reports", 1), ("other.pig", 0)] {
        assert_eq!(warnings(&sandbox, paths), expected, "{paths}");
    }
}

#[test]
fn a_script_that_is_excluded_or_in_another_project_is_not_linked() {
    for (name, config) in [("snout.toml", "exclude = ['etl']"), ("etl/snout.toml", "")] {
        let sandbox = sandbox();
        sandbox.write(name, config);
        assert_eq!(warnings(&sandbox, ""), 0, "{name}");
    }
}

#[test]
fn a_comment_at_either_end_allows_it() {
    for (name, text) in [("etl/daily.pig", WRITER), ("reports/weekly.pig", READER)] {
        let sandbox = sandbox();
        let line = text.lines().find(|line| line.contains("'prices'")).unwrap();
        sandbox.write(name, text.replace(line, &format!("-- snout: allow(store-load-mismatch)\n{line}")));
        assert_eq!(warnings(&sandbox, ""), 0, "{name}");
    }
}

#[test]
fn it_has_a_level_and_a_baseline_like_other_warnings() {
    let sandbox = sandbox();
    assert_eq!(warnings(&sandbox, "--allow store-load-mismatch"), 0);
    sandbox.snout("check --write-baseline known.json").exits(0);
    assert_eq!(warnings(&sandbox, "etl --baseline known.json"), 0);
    sandbox.write("snout.toml", "rules = { store-load-mismatch = 'error' }");
    sandbox.snout("check").exits(1).says("error[store-load-mismatch]");
}

#[cfg(unix)]
#[test]
fn trust_does_not_reach_the_scripts_that_are_only_linked() {
    let sandbox = sandbox();
    sandbox.write("other.pig", "%declare DAY `touch ran`\na = LOAD 'logs/$DAY';\n");
    assert_eq!(warnings(&sandbox, "reports --trust"), 1);
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn a_launcher_links_its_scripts_through_a_value_that_is_not_known() {
    let launcher = "pig -p OUTPUT=$1 w.pig\npig -p INPUT=$1 r.pig\npig -p INPUT=other r.pig\n";
    let sandbox = Sandbox::new(&[
        ("snout.toml", "launchers = ['run.sh']"),
        ("run.sh", launcher),
        ("w.pig", &WRITER.replace("prices", "$OUTPUT")),
        ("r.pig", "rows = LOAD '$INPUT' AS (a, b, c);\nDUMP rows;\n"),
    ]);
    assert_eq!(warnings(&sandbox, "r.pig"), 1);
    sandbox.snout("graph --format text").exits(0).says("run.sh:2").says("after w.pig").says("from w.pig");
    sandbox.snout("graph").exits(0).says("then").says("r.pig (");
    sandbox.snout("lineage w.pig raw.price").exits(0).says("rows.b");
}

#[test]
fn a_comment_that_allows_no_mismatch_is_reported() {
    let allowed = |script: &str| script.replace(";\n", "; -- snout: allow(store-load-mismatch)\n");
    let sandbox = sandbox();
    sandbox.write("reports/weekly.pig", allowed(READER));
    let output =
        sandbox.snout("check reports --format concise").exits(0).says("weekly.pig:2:28: warning[unused-suppression]");
    assert!(!output.stdout.contains("weekly.pig:1:"), "{}", output.stdout);
    sandbox.write("reports/weekly.pig", allowed(&READER.replace("coupon:chararray, ", "")));
    sandbox.snout("check reports --format concise").exits(0).says("weekly.pig:1:").says("2 warnings");
    assert_eq!(warnings(&sandbox, "reports --allow unused-suppression"), 0);
}

#[test]
fn a_huge_folder_that_is_no_project_is_not_searched() {
    let sandbox = sandbox();
    sandbox.write("reports/monthly.pig", WRITER.replace("prices", "monthly"));
    sandbox.write("reports/yearly.pig", READER.replace("prices", "monthly"));
    for number in 0..20_000 {
        std::fs::File::create(sandbox.path(&number.to_string())).unwrap();
    }
    assert_eq!(warnings(&sandbox, "reports/weekly.pig"), 0);
    assert_eq!(warnings(&sandbox, "reports/yearly.pig"), 1);
    sandbox.write("snout.toml", "");
    assert_eq!(warnings(&sandbox, "reports/weekly.pig"), 1);
}
