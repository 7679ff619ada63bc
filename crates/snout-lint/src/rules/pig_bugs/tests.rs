//! Tests that cover every bug. tests/conformance/pig-bugs has what Pig makes of the same scripts.

use std::fmt::Write;
use std::path::Path;

use expect_test::expect_file;
use salsa::Setter;
use snout_analysis::{Answer, Answers, Database, Need, Script, Settings, analyze};
use snout_data::Release;
use snout_signatures::{ScriptFile, ScriptSource};
use snout_syntax::{Code, Diagnostic, apply_edits};

use super::BUGS;
use super::bug::{Bug, EVERY_RELEASE};
use crate::check;
use crate::testing::snapshot;

const LOAD: &str = "a = LOAD 'a' AS (k:int, n:int, b:bag{(x:int, y:int)}, t:tuple(p:int, q:int), raw);\n";
const JAVASCRIPT: &str = "pair.outputSchema = 'both:chararray';\nfunction pair(a, b) { return a + '/' + b; }\n";

fn warnings(text: &str, release: Release) -> Vec<Diagnostic> {
    let mut db = Database::default();
    let settings = Settings { release, ..Settings::default() };
    let script = Script::new(&db, Path::new("test.pig").into(), text.into(), settings, Answers::default());
    let mut answers = Answers::default();
    while !check(&db, script).unanswered.is_empty() || !analyze(&db, script).unanswered.is_empty() {
        for need in check(&db, script).unanswered.iter().chain(&analyze(&db, script).unanswered) {
            answers.insert(need.clone(), answer(need));
        }
        script.set_answers(&mut db).to(answers.clone());
    }
    let mut found = check(&db, script).diagnostics.clone();
    assert!(!found.iter().any(Diagnostic::is_error), "Pig {release} would refuse:\n{text}\n{found:#?}");
    found.retain(|finding| finding.code == Code::PigBug);
    found
}

fn answer(need: &Need) -> Answer {
    let Need::Functions { path, language, .. } = need else { return Answer::Withheld };
    let source = ScriptSource { path: Path::new(path).into(), text: JAVASCRIPT.into() };
    Answer::Functions { file: ScriptFile::read(source, *language, &mut |_| None).into(), modules: Vec::new(), stamp: 0 }
}

/// The example's one warning on the last release that has the bug.
fn warning_of(bug: &Bug) -> (String, Release, Diagnostic) {
    let (text, release) = (format!("{LOAD}{}", bug.example), *bug.releases.last().unwrap());
    let found = warnings(&text, release);
    let [warning] = &found[..] else { panic!("expected one warning in:\n{text}\n{found:#?}") };
    (text, release, warning.clone())
}

#[test]
fn every_bug_has_a_snapshot_of_its_example() {
    let mut snapshots = Vec::new();
    for bug in BUGS {
        let (text, _, warning) = warning_of(bug);
        snapshots.push(format!("== {}\n{}", bug.title, snapshot::draw(&text, &warning)));
    }
    expect_file!["examples.txt"].assert_eq(&snapshots.join("\n"));
}

#[test]
fn an_example_warns_on_the_releases_that_have_its_bug() {
    for bug in BUGS {
        for &release in EVERY_RELEASE {
            // An example may have syntax that is newer than the bug's first release, or meet an older bug too.
            if release >= bug.releases[0] {
                let found = warnings(&format!("{LOAD}{}", bug.example), release);
                assert_eq!(!found.is_empty(), bug.releases.contains(&release), "{} on {release}", bug.title);
            }
        }
    }
}

#[test]
fn a_twin_does_not_warn() {
    for bug in BUGS {
        for &release in bug.releases {
            assert_eq!(warnings(&format!("{LOAD}{}", bug.twin), release), [], "{} on {release}", bug.title);
        }
    }
}

#[test]
fn a_fix_removes_its_warning() {
    for bug in BUGS {
        let (text, release, warning) = warning_of(bug);
        assert!(bug.optimisation.is_none() || !warning.fixes.is_empty(), "{} cannot be turned off", bug.title);
        for fix in &warning.fixes {
            let fixed = apply_edits(&text, &fix.edits);
            assert_eq!(warnings(&fixed, release), [], "after the fix:\n{fixed}");
        }
    }
}

fn fixed(script: &str) -> Option<String> {
    let text = format!("{LOAD}{script}");
    let fix = warnings(&text, Release::V0_17).remove(0).fixes.into_iter().next()?;
    Some(apply_edits(&text, &fix.edits)[LOAD.len()..].to_owned())
}

#[test]
fn a_fix_keeps_the_rest_of_a_join() {
    let join = "c = LOAD 'a' AS (k:int); f = FOREACH a GENERATE b, k; r = JOIN f BY k FULL, c BY k";
    assert_eq!(fixed(&format!("{join}\n  using 'skewed' PARALLEL 2;")), Some(format!("{join} PARALLEL 2;")));
    assert_eq!(fixed(&format!("{join} -- few keys\n USING 'skewed';")), None);
}

#[test]
fn no_fix_takes_away_the_name_of_a_column() {
    assert_eq!(fixed("r = FOREACH a { f = FOREACH b GENERATE x AS v, x; GENERATE f; };"), None);
    assert_eq!(fixed("r = FOREACH a GENERATE b AS before, (bag{tuple(double, double)})b;"), None);
    assert_eq!(
        fixed("r = FOREACH a GENERATE b, (bag{tuple(double, double)})b AS after;").unwrap(),
        "r = FOREACH a GENERATE b, (bag{tuple(double, double)})b.($0, $1) AS after;"
    );
}

#[test]
fn only_the_readers_in_one_job_count() {
    let count = |outputs: &str| {
        warnings(&format!("{LOAD}f = FOREACH a GENERATE k AS v:double; {outputs}"), Release::V0_17).len()
    };
    assert_eq!(count("STORE f INTO 'x'; STORE f INTO 'y';"), 1);
    assert_eq!(count("STORE f INTO 'x'; DUMP f;"), 0);
    assert_eq!(count("STORE f INTO 'x'; exec; STORE f INTO 'y';"), 0);
    assert_eq!(count("SET opt.multiquery false; STORE f INTO 'x'; STORE f INTO 'y';"), 0);
    assert_eq!(count("g = FILTER f BY v > 0; STORE f INTO 'x';"), 0);
    assert_eq!(count("SPLIT f INTO x IF v > 0, y OTHERWISE; STORE x INTO 'x'; STORE y INTO 'y';"), 0);
}

#[test]
fn a_rule_is_off_only_under_its_exact_name() {
    let example = super::nested_limit::BUG.example;
    let count = |rules: &str| {
        warnings(&format!("SET pig.optimizer.rules.disabled '{rules}';\n{LOAD}{example}"), Release::V0_17).len()
    };
    assert_eq!([count("all"), count("MergeForEach,NestedLimitOptimizer")], [0, 0]);
    assert_eq!([count("MergeForEach"), count("MergeForEach, NestedLimitOptimizer")], [1, 1]);
}

#[test]
fn the_manual_has_a_section_for_each_bug() {
    const PAGE: &str = include_str!("../../../../../docs/pig-bugs.md");
    let (before, rest) = PAGE.split_once("<!-- start of the generated part -->\n").unwrap();
    let (_, after) = rest.split_once("<!-- end of the generated part -->\n").unwrap();
    let mut page = format!("{before}<!-- start of the generated part -->\n");
    for bug in BUGS {
        page += &section(bug);
    }
    page += &format!("\n<!-- end of the generated part -->\n{after}");
    expect_file!["../../../../../docs/pig-bugs.md"].assert_eq(&page);
}

fn section(bug: &Bug) -> String {
    let releases: Vec<&str> = bug.releases.iter().map(|release| release.name()).collect();
    let ticket = bug.ticket.map_or(String::new(), |ticket| format!(" (PIG-{ticket})"));
    let Bug { title, example, effect, remedy, .. } = bug;
    let mut text = format!("\n### {title}\n\nIn Pig {}{ticket}.\n\n```pig\n{example}\n```\n\n", releases.join(", "));
    write!(text, "{effect}\n\nTo avoid the bug, {remedy}.").unwrap();
    if let Some(optimisation) = bug.optimisation {
        write!(text, " Or turn the optimisation off with `{}`", optimisation.command(None)).unwrap();
    }
    text + "\n"
}
