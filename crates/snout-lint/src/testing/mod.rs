//! Runs one rule on a small script, for the tests beside each rule.

mod pages;
pub(crate) mod snapshot;

use std::path::Path;

use expect_test::Expect;
use salsa::Setter;
use snout_analysis::{Answer, Answers, Database, Need, Script, Settings};
use snout_syntax::{Diagnostic, Severity, apply_edits};

use crate::{Rule, check};

/// A test's script may use these relations without defining them.
const RELATIONS: [(&str, &str); 4] = [
    ("sales", "sales = LOAD 'sales' AS (shop:chararray, item:chararray, units:int, price:double, at:long, note);"),
    ("shops", "shops = LOAD 'shops' AS (shop:chararray, city:chararray, staff:int);"),
    ("by_shop", "by_shop = GROUP sales BY shop;"),
    ("either", "either = JOIN sales BY shop LEFT OUTER, shops BY shop;"),
];

impl Rule {
    /// Asserts that the rule has one finding, which matches the snapshot, and none after the finding's fix.
    #[track_caller]
    pub(crate) fn finds(&self, script: &str, expected: Expect) {
        self.finds_with_data(script, "", expected);
    }

    /// The same as [`Rule::finds`], where every LOAD reads `data`.
    #[track_caller]
    pub(crate) fn finds_with_data(&self, script: &str, data: &str, expected: Expect) {
        expected.assert_eq(&self.snapshot(&with_relations(script), data));
    }

    /// Asserts that the rule has no finding.
    #[track_caller]
    pub(crate) fn passes(&self, script: &str) {
        self.passes_with_data(script, "");
    }

    #[track_caller]
    pub(crate) fn passes_with_data(&self, script: &str, data: &str) {
        assert_eq!(self.findings(&with_relations(script), data), [], "{} in:\n{script}", self.name);
    }

    #[track_caller]
    fn snapshot(&self, text: &str, data: &str) -> String {
        let findings = self.findings(text, data);
        let [finding] = &findings[..] else { panic!("expected one {} in:\n{text}\n{findings:#?}", self.name) };
        for fix in &finding.fixes {
            let fixed = apply_edits(text, &fix.edits);
            assert_eq!(self.findings(&fixed, data), [], "after the fix:\n{fixed}");
        }
        snapshot::draw(text, finding)
    }

    #[track_caller]
    fn findings(&self, text: &str, data: &str) -> Vec<Diagnostic> {
        let levels = [(self.name.to_owned(), Some(Severity::Warning))].into();
        let mut findings = diagnostics(text, Settings { levels, ..Settings::default() }, data);
        assert!(!findings.iter().any(Diagnostic::is_error), "Pig would refuse:\n{text}\n{findings:#?}");
        findings.retain(|finding| finding.code.name() == self.name);
        findings
    }
}

/// The codes of all that is reported at the default levels.
pub(crate) fn codes(script: &str) -> Vec<&'static str> {
    let findings = diagnostics(&with_relations(script), Settings::default(), "");
    findings.iter().map(|finding| finding.code.name()).collect()
}

fn with_relations(script: &str) -> String {
    let mut text = script.to_owned();
    for (alias, definition) in RELATIONS.iter().rev() {
        if text.contains(alias) && !text.contains(&format!("{alias} = LOAD")) {
            text = format!("{definition}\n{text}");
        }
    }
    text
}

/// Every path holds `data`, except that a path which starts with `absent` does not exist.
fn diagnostics(text: &str, settings: Settings, data: &str) -> Vec<Diagnostic> {
    let mut db = Database::default();
    let script = Script::new(&db, Path::new("test.pig").into(), text.into(), settings, Answers::default());
    let mut answers = Answers::default();
    for need in &check(&db, script).needs {
        let answer = match need {
            Need::FirstLines { path, .. } if path.starts_with("absent") => Answer::Absent,
            _ => Answer::Output(data.into()),
        };
        answers.insert(need.clone(), answer);
    }
    script.set_answers(&mut db).to(answers);
    check(&db, script).diagnostics.clone()
}
