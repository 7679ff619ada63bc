//! Runs rules on small scripts, and checks every rule's page.

use std::path::Path;

use salsa::Setter;
use snout_analysis::{Answer, Answers, Database, Need, Script, Settings};
use snout_syntax::{Diagnostic, Severity};

use crate::rule::Check;
use crate::{RULES, Rule, check};

/// Stands before every script of a test. Only what the script uses is kept.
const RELATIONS: [(&str, &str); 4] = [
    ("sales", "sales = LOAD 'sales' AS (shop:chararray, item:chararray, units:int, price:double, at:long, note);"),
    ("shops", "shops = LOAD 'shops' AS (shop:chararray, city:chararray, staff:int);"),
    ("by_shop", "by_shop = GROUP sales BY shop;"),
    ("either", "either = JOIN sales BY shop LEFT OUTER, shops BY shop;"),
];

fn with_relations(script: &str) -> String {
    let mut text = script.to_owned();
    for (alias, definition) in RELATIONS.iter().rev() {
        if text.contains(alias) && !text.contains(&format!("{alias} = LOAD")) {
            text = format!("{definition}\n{text}");
        }
    }
    text
}

fn diagnostics(text: &str, settings: Settings, data: Option<&str>) -> Vec<Diagnostic> {
    let mut db = Database::default();
    let script = Script::new(&db, Path::new("test.pig").into(), text.into(), settings, Answers::default());
    let answer = |need: &Need| match (need, data) {
        (Need::FirstLines { path, .. }, _) if path.starts_with("absent") => Answer::Absent,
        (_, data) => Answer::Output(data.unwrap_or_default().into()),
    };
    let answers = check(&db, script).needs.iter().map(|need| (need.clone(), answer(need))).collect();
    script.set_answers(&mut db).to(answers);
    check(&db, script).diagnostics.clone()
}

/// What all rules find at their default levels.
pub(crate) fn codes(script: &str) -> Vec<&'static str> {
    diagnostics(&with_relations(script), Settings::default(), None).iter().map(|found| found.code.name()).collect()
}

#[track_caller]
fn findings(rule: &Rule, text: &str, data: Option<&str>) -> Vec<Diagnostic> {
    let settings = Settings { levels: [(rule.name.to_owned(), Some(Severity::Warning))].into(), ..Settings::default() };
    let all = diagnostics(text, settings, data);
    assert!(!all.iter().any(Diagnostic::is_error), "Pig would refuse:\n{text}\n{all:#?}");
    all.into_iter().filter(|found| found.code.name() == rule.name).collect()
}

fn with_fix(text: &str, finding: &Diagnostic) -> Option<String> {
    let mut edits = finding.fixes.first()?.edits.clone();
    edits.sort_by_key(|edit| std::cmp::Reverse(edit.at.range.start()));
    let mut fixed = text.to_owned();
    edits.iter().for_each(|edit| fixed.replace_range(std::ops::Range::<usize>::from(edit.at.range), &edit.text));
    Some(fixed)
}

impl Rule {
    /// The rule finds one thing, and where it has a fix, nothing once that is applied.
    #[track_caller]
    pub(crate) fn fires_on(&self, script: &str, data: Option<&str>) -> Option<String> {
        let text = with_relations(script);
        let found = findings(self, &text, data);
        assert_eq!(found.len(), 1, "{} in:\n{text}\n{found:#?}", self.name);
        let fixed = with_fix(&text, &found[0])?;
        assert_eq!(findings(self, &fixed, data), [], "after the fix:\n{fixed}");
        Some(fixed)
    }

    #[track_caller]
    pub(crate) fn fires(&self, script: &str) {
        self.fires_on(script, None);
    }

    #[track_caller]
    pub(crate) fn fixes(&self, script: &str, mended: &str) {
        let fixed = self.fires_on(script, None).expect("a fix");
        assert!(fixed.contains(mended), "expected {mended} in:\n{fixed}");
    }

    #[track_caller]
    pub(crate) fn passes_on(&self, script: &str, data: Option<&str>) {
        assert_eq!(findings(self, &with_relations(script), data), [], "{} in:\n{script}", self.name);
    }

    #[track_caller]
    pub(crate) fn passes(&self, script: &str) {
        self.passes_on(script, None);
    }
}

#[test]
fn every_example_fires_and_its_mended_form_does_not() {
    for rule in RULES {
        let data = if let Check::Data(lines, _) = rule.check { Some(lines) } else { None };
        assert_eq!(findings(rule, rule.example[0], data).len(), 1, "{}", rule.name);
        assert_eq!(findings(rule, rule.example[1], data), [], "{}", rule.name);
    }
}

#[test]
fn the_reference_page_is_up_to_date() {
    let row = |rule: &&Rule| {
        format!("| [`{0}`](#{0}) | {1} | {2} |\n", rule.name, rule.default_level(), rule.what.replace('|', "\\|"))
    };
    let section = |rule: &&Rule| format!("\n## {}\n\n{}", rule.name, rule.page());
    let page = format!(
        "# Lint rules\n\nThis page is generated from the rules; `UPDATE_EXPECTATIONS=1 cargo test -p snout-lint` rewrites it.\n\
         `snout explain NAME` prints one rule's section, and [Linting](linting.md) tells how to set levels and allow findings.\n\n\
         | Rule | Default | Finds |\n|---|---|---|\n{}{}",
        RULES.iter().map(row).collect::<String>(),
        RULES.iter().map(section).collect::<String>(),
    );
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/rules.md");
    if std::env::var_os("UPDATE_EXPECTATIONS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "docs/rules.md is stale: set UPDATE_EXPECTATIONS=1");
}
