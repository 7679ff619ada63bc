use serde_json::{Value, json};

use crate::sandbox::{Output, Sandbox};

const GOOD: &str = "a = LOAD 'x' AS (n:int); DUMP a;\n";
const BAD: &str = "a = LOAD 'x' AS (n:int);\nb = FOREACH a GENERATE nothing;\nSTORE b INTO 'y';\n";

fn paths(output: &Output) -> Vec<String> {
    let found: Vec<Value> = serde_json::from_str(&output.stdout).unwrap();
    found.iter().map(|entry| entry["path"].as_str().unwrap().replace('\\', "/")).collect()
}

#[test]
fn the_manual_shows_what_is_printed() {
    let script = "sales = LOAD '$INPUT' AS (shop:chararray, price:double);\nby_shop = GROUP sales BY shop;\n\
        totals = FOREACH by_shop GENERATE group, SUM(price);\nDUMP totals;\n";
    let manual = include_str!("../../../../docs/cli.md");
    let shown = manual.split("$ snout check report.pig\n").nth(1).unwrap().split("```").next().unwrap();
    Sandbox::new(&[("report.pig", script)]).snout("check report.pig").exits(1).prints(shown);
}

#[test]
fn json_counts_characters_from_one() {
    let script = "a = LOAD 'x' AS (n:int);\r\nb = FOREACH a GENERATE '🐷é', m;\r\nDUMP b;\r\n";
    let output = Sandbox::new(&[("a.pig", script)]).snout("check --format json a.pig").exits(1);
    let entry = json!({
        "path": "a.pig", "code": "unknown-field", "severity": "error", "message": "`a` has no field `m`",
        "start": { "line": 2, "column": 30 }, "end": { "line": 2, "column": 31 }, "pig_error": 1025,
    });
    assert_eq!(serde_json::from_str::<Value>(&output.stdout).unwrap(), json!([entry]));
}

#[test]
fn json_escapes_what_a_terminal_would_obey() {
    let name = "a\u{9b}\u{202e}.pig";
    let output = Sandbox::new(&[(name, BAD)]).snout("check --format json");
    assert!(output.stdout.is_ascii() && paths(&output) == [name], "{}", output.stdout);
}

#[test]
fn clean_empty_and_latin_1_scripts_pass() {
    let sandbox = Sandbox::new(&[("a.pig", GOOD), ("empty.pig", "")]);
    sandbox.write("latin.pig", b"-- caf\xe9\n");
    sandbox.snout("check").exits(0).prints("Found no mistakes in 3 scripts.\n");
    sandbox.snout("check --format json").exits(0).prints("[]\n");
}

#[test]
fn what_is_unseen_is_an_error_only_when_strict() {
    let sandbox = Sandbox::new(&[("a.pig", "IMPORT 'gone.pig';\na = LOAD '$IN';\n")]);
    sandbox
        .snout("check")
        .exits(0)
        .says("Could not see 1 parameter (IN) and 1 file (gone.pig); to check more, pass -p");
    sandbox.snout("check --strict").exits(1).says("error[unset-parameter]").says("error[missing-file]");
}

#[test]
fn a_search_is_sorted_and_passes_over_what_is_ignored() {
    let scripts = ["z.pig", "b/a.PIG", "a.piglet", "built/a.pig", "attic/a.pig", ".unseen/a.pig", "a.txt"];
    let sandbox = Sandbox::new(&[(".gitignore", "built"), ("snout.toml", "exclude = ['attic']")]);
    scripts.iter().for_each(|name| sandbox.write(name, BAD));
    assert_eq!(paths(&sandbox.snout("check --format json . z.pig")), ["a.piglet", "b/a.PIG", "z.pig"]);
    assert_eq!(
        paths(&sandbox.snout("check --format json attic built/a.pig a.txt")),
        ["a.txt", "attic/a.pig", "built/a.pig"]
    );
}

#[test]
fn force_exclude_passes_over_named_files_too() {
    let sandbox = Sandbox::new(&[("snout.toml", "exclude = ['attic']"), ("attic/old.pig", BAD), ("new.pig", BAD)]);
    assert_eq!(paths(&sandbox.snout("check --format json --force-exclude attic/old.pig new.pig attic")), ["new.pig"]);
    sandbox.snout("check --force-exclude attic/old.pig").exits(0);
    sandbox.write("attic/old.pig", "dump   a ;");
    sandbox.snout("fmt --check --force-exclude attic/old.pig").exits(0);
    sandbox.snout("fmt --check attic/old.pig").exits(1);
}

#[test]
fn a_mistake_in_a_shared_file_is_reported_once() {
    let import = "IMPORT 'shared.pig';\n";
    let sandbox =
        Sandbox::new(&[("shared.pig", BAD), ("one.pig", import), ("sub/two.pig", "IMPORT '../shared.pig';\n")]);
    assert_eq!(paths(&sandbox.snout("check --format json")), ["shared.pig"]);
}

#[test]
fn a_fragment_is_judged_with_its_callers_aliases() {
    let sandbox = Sandbox::new(&[("main.pig", &format!("{GOOD}run part.pig\n")), ("part.pig", "b = DISTINCT a;\n")]);
    sandbox.snout("check").exits(0);
    sandbox.snout("check part.pig").exits(1);
}

#[test]
fn a_label_in_another_file_is_shown_there() {
    let macros = "DEFINE m(r) RETURNS o {\n  $o = FOREACH $r GENERATE nothing;\n};\n";
    let sandbox = Sandbox::new(&[("a.pig", &format!("IMPORT 'm.pig';\n{GOOD}b = m(a);\n")), ("m.pig", macros)]);
    sandbox.snout("check a.pig").exits(1).says("--> a.pig:3:").says("::: m.pig:2:28").says("here in the body of `m`");
}

#[test]
fn bad_input_is_named() {
    let sandbox = Sandbox::new(&[("empty/notes.txt", ""), ("ok.pig", GOOD)]);
    sandbox.write("junk.pig", (0..=255).cycle().take(4000).collect::<Vec<u8>>());
    sandbox.write("wide.pig", format!("\u{feff}{GOOD}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    std::fs::File::create(sandbox.path("huge.pig")).unwrap().set_len(snout_project::MAX_SOURCE_BYTES + 1).unwrap();
    sandbox.snout("check junk.pig").exits(1).says("binary data").says("Found 1 error");
    sandbox.snout("check wide.pig").exits(1).says("UTF-16").says("Found 1 error");
    sandbox.snout("check huge.pig").exits(2).says("`huge.pig` is larger than the limit of 16 MiB");
    sandbox.snout("check gone.pig ok.pig").exits(2).says("`gone.pig` does not exist").says("no mistakes in 1 script");
    sandbox.snout("check empty").exits(2).says("there is no Pig script in `empty`");
    sandbox.snout("check ok.pig -m gone.params").exits(1).says("does not exist");
    sandbox.snout("check ok.pig -P gone.properties").exits(1).says("`gone.properties` does not exist");
    sandbox.snout("check --nonsense").exits(2);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_never_opened() {
    let sandbox = Sandbox::new(&[("a.pig", "IMPORT 'pipe.pig';\n")]);
    assert!(std::process::Command::new("mkfifo").arg(sandbox.path("pipe.pig")).status().unwrap().success());
    sandbox.snout("check pipe.pig").exits(2).says("is a pipe or device");
    sandbox.snout("check").exits(0).says("is a pipe or device").says("in 1 script");
}

#[test]
fn a_broken_configuration_is_shown_once_in_its_place() {
    let sandbox = Sandbox::new(&[("snout.toml", "\nimport-path = []\n"), ("a.pig", GOOD), ("b.pig", GOOD)]);
    for arguments in ["check", "check a.pig b.pig", "describe a.pig", "run a.pig"] {
        let output = sandbox.snout(arguments).exits(2).says("--> snout.toml:2:1").says("help: write `import-paths`");
        assert_eq!(output.stderr.matches("unknown key").count(), 1);
    }
}

#[test]
fn colour_is_only_ours_and_only_on_request() {
    let sandbox =
        Sandbox::new(&[("a.pig", "a = LOAD 'x' AS (n:int);\nb = FILTER a BY /* \x1b[2J\u{9b}\x07\u{202e} */ m > 1;")]);
    let plain = sandbox.snout("check").says("/* ␛[2J\u{fffd}␇\u{fffd} */ m");
    assert!(!plain.stdout.contains(|char: char| char.is_control() && char != '\n'));
    let coloured = Output::of(sandbox.command("check").env("CLICOLOR_FORCE", "1")).says("\x1b[1m");
    assert!(!coloured.stdout.contains("\x1b[2J"));
}

#[test]
fn a_very_long_line_is_cut_and_keeps_its_column() {
    let script = format!("{GOOD}b = FOREACH a GENERATE /*{}*/ nothing;", "é".repeat(100_000));
    let output = Sandbox::new(&[("a.pig", &script)]).snout("check").says("--> a.pig:2:100029").says("*/ nothing;");
    assert!(output.stdout.len() < 1000 && !output.stdout.contains(":::"), "{}", output.stdout);
}

#[test]
fn standard_input_is_a_script() {
    let sandbox = Sandbox::new(&[("piped", BAD)]);
    let piped = std::fs::File::open(sandbox.path("piped")).unwrap();
    Output::of(sandbox.command("check --format concise -").stdin(piped))
        .exits(1)
        .says("<stdin>:2:24: error[unknown-field]");
}

#[test]
fn a_closed_pipe_ends_quietly_with_the_verdict() {
    let output = Sandbox::new(&[("a.pig", BAD)]).snout_without_reader("check").exits(1);
    assert_eq!(output.stderr, "");
}

/// The server's positions for the same line ends are tested in lsp/diagnostics.rs.
#[test]
fn lines_are_counted_as_in_an_editor_whatever_ends_them() {
    let script = "a = LOAD 'x' AS (n:int);\ng = GROUP a BY n;\n\nb = FOREACH g GENERATE SUM(n);\nDUMP b;\n";
    let sandbox = Sandbox::new(&[("a.pig", script)]);
    let with_newlines = sandbox.snout("check a.pig").exits(1).says("a.pig:4:28").says("2 | g = GROUP a BY n;").stdout;
    for line_end in ["\r\n", "\r"] {
        sandbox.write("a.pig", script.replace('\n', line_end));
        sandbox.snout("check a.pig").exits(1).prints(&with_newlines);
        sandbox.snout("check a.pig --format concise").says("a.pig:4:28: error[unknown-field]");
    }
}
