//! Two files: a script, and what it finds under any name that it imports or runs.

#![no_main]

use std::path::Path;

use salsa::Setter;
use snout_analysis::{Answer, Answers, Database, Need, Script, Settings, SourceFile, analyze};
use snout_fmt::{KeywordCase, Options, format};
use snout_fuzz::{NEXT_FILE, assert_well_placed, assert_within, parts};
use snout_lint::{ALL_RULES, check, set_levels};
use snout_syntax::{Diagnostic, Severity, Span};

const NARROW: Options = Options { width: 30, indent: 2, keyword_case: KeywordCase::Lower, align: true };

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = String::from_utf8_lossy(bytes);
    let [text, other] = parts(&input, NEXT_FILE);
    // The input's length picks the settings, so that a plain script is an input too.
    let (strict, options) = (bytes.len() & 1 == 0, if bytes.len() & 2 == 0 { Options::default() } else { NARROW });
    let mut db = Database::default();
    let schemas = checked(&mut db, text, other, strict);

    let formatted = format(text, options);
    assert_eq!(ink(&formatted), ink(text), "formatted as {formatted}");
    assert_eq!(format(&formatted, options), formatted);
    if schemas.is_some() && formatted != text {
        assert_eq!(checked(&mut db, &formatted, other, strict), schemas, "formatted as {formatted}");
    }
});

/// Checks a script with every rule, and gives the types of its relations' columns if it has no error.
fn checked(db: &mut Database, text: &str, other: &str, strict: bool) -> Option<Vec<Vec<&'static str>>> {
    let mut settings = Settings { strict, lints: true, ..Settings::default() };
    set_levels(&mut settings.levels, [(ALL_RULES.to_owned(), Some(Severity::Warning))].into());
    let script = Script::new(db, Path::new("a.pig").into(), text.into(), settings, Answers::default());
    let answer = |need: &Need| match need {
        Need::File { .. } => Answer::File(SourceFile { path: Path::new("b.pig").into(), text: other.into() }),
        Need::FirstLines { .. } => Answer::Output(other.into()),
        _ => Answer::Absent,
    };
    if !other.is_empty() {
        let needs = analyze(db, script).needs.iter().chain(&check(db, script).needs);
        let answers = needs.map(|need| (need.clone(), answer(need))).collect();
        script.set_answers(db).to(answers);
    }

    let (analysis, report) = (analyze(db, script), check(db, script));
    let text_of = |at: Span| &*analysis.files[at.file.0 as usize].text;
    report.diagnostics.iter().for_each(|diagnostic| assert_well_placed(diagnostic, text_of));
    analysis.statements.iter().for_each(|placed| assert_within(text_of(placed.span()), placed.span().range));
    let types =
        |node| analysis.schema(node).iter().flat_map(|fields| fields.iter()).map(|it| it.ty.keyword()).collect();
    let is_valid = !report.diagnostics.iter().any(Diagnostic::is_error);
    is_valid.then(|| analysis.relations.iter().map(|(_, node)| types(*node)).collect())
}

/// All but the white space, the case and the order, which is what formatting may change.
fn ink(text: &str) -> Vec<u8> {
    let mut ink: Vec<u8> = text.to_ascii_lowercase().bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    ink.sort_unstable();
    ink
}
