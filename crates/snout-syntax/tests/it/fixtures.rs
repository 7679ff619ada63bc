//! Each case in `fixtures/` is a script and a report on it. `UPDATE_EXPECT=1` rewrites the reports.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect_file;
use snout_syntax::ast::{Name, Statement};
use snout_syntax::{Diagnostic, Dialect, apply_edits};

use crate::read;

pub(crate) struct Case {
    title: String,
    pub(crate) script: String,
}

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join("it").join("fixtures").join(name).with_extension("txt")
}

pub(crate) fn cases(name: &str) -> Vec<Case> {
    let file = format!("\n{}", fs::read_to_string(path(name)).unwrap());
    let case = |text: &str| {
        let (title, rest) = text.split_once('\n').unwrap();
        Case { title: title.to_owned(), script: rest.split("\n---\n").next().unwrap().trim_end().to_owned() }
    };
    file.split("\n=== ").skip(1).map(case).collect()
}

fn check(name: &str, dialect: Dialect) {
    let mut rendered = Vec::new();
    for Case { title, script } in cases(name) {
        rendered.push(format!("=== {title}\n{script}\n---\n{}", report(&script, dialect)));
    }
    assert!(!rendered.is_empty());
    expect_file![path(name)].assert_eq(&rendered.join("\n"));
}

fn report(text: &str, dialect: Dialect) -> String {
    let script = read(text, dialect);
    let mut report = String::new();
    if script.substituted.text.as_str() != text {
        writeln!(report, "read as: {}", script.substituted.text.as_str().trim().replace('\n', "⏎")).unwrap();
    }
    for (name, cause, at) in &script.substituted.unset {
        writeln!(report, "unset: {name} at `{}`, {cause:?}", &text[at.range]).unwrap();
    }
    let statements: Vec<_> = script.statements.iter().map(|(_, statement)| outline(statement)).collect();
    writeln!(report, "statements: {}", statements.join(" | ")).unwrap();
    for diagnostic in &script.diagnostics {
        let place = text[diagnostic.at.range].replace('\n', "⏎");
        writeln!(report, "{:?} at `{place}`: {}", diagnostic.severity, diagnostic.message).unwrap();
    }
    if script.diagnostics.iter().any(|diagnostic| !diagnostic.fixes.is_empty()) {
        let fixed = fixed(text, &script.diagnostics);
        assert_eq!(read(&fixed, dialect).diagnostics, [], "the fixes leave a mistake in\n{fixed}");
        writeln!(report, "fixed: {}", fixed.replace('\n', "⏎")).unwrap();
    }
    report
}

fn fixed(text: &str, diagnostics: &[Diagnostic]) -> String {
    let fixes = diagnostics.iter().filter_map(|found| found.fixes.first());
    apply_edits(text, fixes.flat_map(|fix| &fix.edits))
}

fn outline(statement: &Statement) -> String {
    let variant = |debug: String| debug.split(|letter: char| !letter.is_alphabetic()).next().unwrap().to_owned();
    let list = |names: &mut dyn Iterator<Item = &Name>| names.map(|name| format!(" {}", name.text)).collect::<String>();
    match statement {
        Statement::Operator { alias, operator } => variant(format!("{:?}", operator.kind)) + &list(&mut alias.iter()),
        Statement::Command(command) => variant(format!("{command:?}")),
        Statement::Unreadable(unreadable) => {
            let names = list(&mut unreadable.aliases.iter().chain(&unreadable.defined));
            format!("Unreadable{names}{}", if unreadable.anything { " ..." } else { "" })
        }
        other => variant(format!("{other:?}")),
    }
}

#[test]
fn mistakes() {
    check("mistakes", Dialect::Grunt);
}

#[test]
fn cutting() {
    check("cutting", Dialect::Grunt);
}

#[test]
fn substitution() {
    check("substitution", Dialect::Grunt);
}

#[test]
fn imported_files() {
    check("imported", Dialect::PigLatin);
}
