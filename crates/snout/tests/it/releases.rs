//! `pig-version`, `--pig-version` and `--upgrade-to`. The conformance cases have each release's rows.

use crate::sandbox::Sandbox;

const NULL_TUPLE: [(&str, &str); 2] = [
    ("in", "\tk\n"),
    ("job.pig", "a = LOAD 'in' AS (t:(x:int, y:int), k:chararray);\nr = FOREACH a GENERATE FLATTEN(t), k;\nDUMP r;\n"),
];

#[test]
fn the_flag_wins_over_an_override_which_wins_over_the_file() {
    let sandbox = Sandbox::new(&NULL_TUPLE);
    sandbox.snout("run job.pig").exits(0).prints("(,k)\n");
    sandbox.write("snout.toml", "pig-version = \"0.18\"\n");
    sandbox.snout("run job.pig").exits(0).prints("(,,k)\n");
    sandbox
        .write("snout.toml", "pig-version = \"0.18\"\n[[override]]\nscripts = [\"job.pig\"]\npig-version = \"0.16\"\n");
    sandbox.snout("run job.pig").exits(0).prints("(,k)\n");
    sandbox.snout("run job.pig --pig-version 0.18.0").exits(0).prints("(,,k)\n");
}

#[test]
fn each_command_that_analyses_a_script_follows_the_flag() {
    let script = "a = LOAD 'in' AS (k:chararray);\nr = FOREACH a GENERATE REGEX_SEARCH(k, '(k)');\nSTORE r INTO 'r';\n";
    let sandbox = Sandbox::new(&[("in", "k\n"), ("job.pig", script)]);
    for command in [
        "check job.pig",
        "describe job.pig",
        "graph job.pig",
        "lineage job.pig a.k",
        "illustrate job.pig",
        "run job.pig",
        "show job.pig r",
    ] {
        sandbox.snout(&format!("{command} --pig-version 0.16")).says("REGEX_SEARCH").says("0.16");
        sandbox.snout(&format!("{command} --pig-version 0.18")).exits(0);
    }
}

#[test]
fn init_writes_the_release_that_it_is_given() {
    let sandbox = Sandbox::new(&NULL_TUPLE);
    sandbox.snout("init --print").exits(0).says("# pig-version = \"0.17\"");
    sandbox.snout("init --pig-version 0.18").exits(0);
    sandbox.snout("run job.pig").exits(0).prints("(,,k)\n");
}

#[test]
fn nested_folders_of_a_key_stay_inside_the_output() {
    let script =
        "a = LOAD 'in';\nSTORE a INTO 'out' USING org.apache.pig.piggybank.storage.MultiStorage('out', '0');\n";
    for key in ["../x", "x/../../y", "/x"] {
        let sandbox = Sandbox::new(&[("in", &format!("{key}\t1\n")), ("job.pig", script)]);
        sandbox.snout("run job.pig --pig-version 0.16").exits(1).says("cannot name a folder");
        sandbox.snout("run job.pig --pig-version 0.17").exits(0);
    }
}

#[test]
fn an_unknown_release_is_refused() {
    let sandbox = Sandbox::new(&NULL_TUPLE);
    sandbox.snout("check job.pig --pig-version 0.11").exits(2).says("Pig 0.12 to 0.18");
    sandbox.snout("check job.pig --upgrade-to 1.0").exits(2).says("Pig 0.12 to 0.18");
    sandbox.write("snout.toml", "pig-version = \"0.19\"\n");
    sandbox.snout("check job.pig").says("Pig 0.12 to 0.18");
}

#[test]
fn an_old_release_reports_what_it_lacks_and_the_next_does_not() {
    let sandbox = Sandbox::new(&[]);
    for (statements, lacks, has) in [
        ("r = FOREACH a GENERATE ROUND_TO(d, 2);", "0.12", "0.13"),
        ("r = FOREACH a GENERATE CONCAT(k, k, k);", "0.12", "0.13"),
        ("STORE a INTO 'r' USING PigStorage(',', '-overwrite true');", "0.12", "0.13"),
        ("r = FOREACH a GENERATE SPRINTF('%s', k);", "0.13", "0.14"),
        ("r = LOAD 'r' AS (m:map[v:int]);", "0.14", "0.15"),
        ("r = FOREACH a GENERATE TOMAP({(k, d)});", "0.15", "0.16"),
        ("SPLIT a INTO r IF d > 1, s OTHERWISE ALL;", "0.16", "0.17"),
    ] {
        sandbox.write("job.pig", format!("a = LOAD 'in' AS (k:chararray, d:double);\n{statements}\n"));
        sandbox.snout(&format!("check job.pig --pig-version {lacks}")).says("[needs-newer-pig]");
        let output = sandbox.snout(&format!("check job.pig --pig-version {has}")).exits(0);
        assert!(!output.stdout.contains("needs-newer-pig"), "{statements}");
    }
}

#[test]
fn a_functions_page_says_how_the_release_differs() {
    let sandbox = Sandbox::new(&[("snout.toml", "pig-version = \"0.13\"\n")]);
    sandbox.snout("explain SPRINTF").exits(0).says("Pig 0.13 does not have it");
    assert!(!sandbox.snout("explain SPRINTF --pig-version 0.14").exits(0).stdout.contains("does not have it"));
}

#[test]
fn the_rewrite_for_an_upgrade_gives_the_same_rows_on_both_releases() {
    let sandbox = Sandbox::new(&NULL_TUPLE);
    assert!(!sandbox.snout("check job.pig").stdout.contains("[upgrade]"));
    sandbox.snout("check job.pig --upgrade-to 0.18").exits(0).says("warning[upgrade]");
    sandbox.snout("check job.pig --upgrade-to 0.18 --fix --unsafe-fixes").exits(0);
    assert!(!sandbox.snout("check job.pig --upgrade-to 0.18").stdout.contains("[upgrade]"));
    for release in ["0.17", "0.18"] {
        sandbox.snout(&format!("run job.pig --pig-version {release}")).exits(0).prints("(,,k)\n");
    }
}
