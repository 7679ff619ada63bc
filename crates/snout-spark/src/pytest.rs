//! Writes a script's fixtures as pytest tests of its translation.

use snout_analysis::Analysis;
use snout_fixture::{Case, FixtureFile, PartialRow, ResolvedTest, with_resolved};
use snout_plan::NodeId;
use snout_project::{Finding, Workspace};
use snout_syntax::{Code, Diagnostic, TextRange};
use snout_translate::pytest::{Expected, Test, TestBody, test_module};
use snout_translate::{File, Held, ValuePart};

use crate::Translated;
use crate::script::parameters;

/// A relation's rows are written into its test, which nobody could read if it had more.
const MOST_ROWS: usize = 1000;

#[derive(Default)]
pub struct Exported {
    pub file: Option<File>,
    /// How many tests the file has, without those that it skips.
    pub tests: usize,
    /// A warning for each test that is not exported.
    pub findings: Vec<Finding>,
}

/// The file that gives the tests their Spark session.
pub fn pytest_configuration() -> File {
    File { path: "conftest.py".into(), text: include_str!("../python/conftest.py").into() }
}

/// `job` is the translation of the fixtures' script, or else the reason why there is none.
pub fn export_tests(workspace: &Workspace, fixtures: &[&FixtureFile], job: Result<&Translated, &str>) -> Exported {
    let (mut exported, mut tests) = (Exported::default(), Vec::new());
    for &file in fixtures {
        if let (Some(mistake), []) = (file.fixture.mistakes.first(), &file.fixture.tests[..]) {
            exported.findings.push(not_exported(file, mistake.at, "this fixture", &mistake.message));
        }
        for test in &file.fixture.tests {
            let body = match job {
                Ok(job) => with_resolved(workspace, Case { file, test }, |resolved| body(job, resolved)),
                Err(reason) => Err(reason.to_owned()),
            };
            match &body {
                Ok(_) => exported.tests += 1,
                Err(reason) => exported.findings.push(not_exported(file, test.name.at, "this test", reason)),
            }
            let body = body.map_err(|reason| format!("not exported, because {reason}"));
            tests.push(Test { name: test.name.value.clone(), body });
        }
    }
    if let (Ok(job), false) = (job, tests.is_empty()) {
        exported.file = job.files.first().map(|job| test_module(&job.path, &tests));
    }
    exported
}

fn not_exported(file: &FixtureFile, at: TextRange, subject: &str, reason: &str) -> Finding {
    file.finding(&Diagnostic::warning(
        Code::CannotTranslate,
        at,
        format!("{subject} is not exported, because {reason}"),
    ))
}

fn body(job: &Translated, test: ResolvedTest<'_>) -> Result<TestBody, String> {
    let mut body = TestBody { parameters: parameter_values(job, test.analysis)?, ..TestBody::default() };
    for (node, rows) in test.given {
        body.given.push((held(job, test.analysis, node)?, few(rows)?));
    }
    for expectation in test.expected {
        let held = held(job, test.analysis, expectation.node)?;
        let (is_ordered, tolerance) = (expectation.is_ordered, expectation.tolerance);
        let mut all = Vec::from_iter(expectation.has_schema.then_some(Expected::Columns));
        all.extend(expectation.count.map(Expected::Count));
        all.extend(expectation.failure.map(Expected::Failure));
        if let Some(rows) = expectation.rows {
            all.push(Expected::Rows { rows: few(rows)?, is_ordered, tolerance });
        }
        body.expected.extend(all.into_iter().map(|expected| (held.clone(), expected)));
    }
    Ok(body)
}

fn few(rows: Vec<PartialRow>) -> Result<Vec<PartialRow>, String> {
    if rows.len() > MOST_ROWS {
        return Err(format!("one of its relations has more than {MOST_ROWS} rows"));
    }
    // An untyped value is written as text, which would change other bytes.
    if rows.iter().flatten().flatten().any(|cell| cell.to_string().contains(char::REPLACEMENT_CHARACTER)) {
        return Err("its rows have bytes that are not UTF-8".into());
    }
    Ok(rows)
}

fn held(job: &Translated, analysis: &Analysis, node: NodeId) -> Result<Held, String> {
    let alias = analysis.alias_definitions().into_iter().find(|definition| definition.node == node);
    let name = alias.map_or("one of its relations".into(), |alias| format!("`{}`", alias.written));
    let Some(held) = job.held(analysis, node) else {
        return Err(format!(
            "the job has no DataFrame for {name}: it is inside a macro, merged into its reader, or not needed by any output"
        ));
    };
    if (Held { schema: analysis.schema(node).cloned(), ..held.clone() }).columns() != held.columns() {
        return Err(format!("{name} has other columns in the test than in the job"));
    }
    Ok(held.clone())
}

/// The values that the job would not have by itself.
fn parameter_values(job: &Translated, analysis: &Analysis) -> Result<Vec<(String, String)>, String> {
    let mut values = Vec::new();
    for parameter in parameters::of_script(analysis) {
        let (name, Some(value)) = (&parameter.name, &parameter.value) else { continue };
        if let Some(bound) = job.bound.iter().find(|bound| bound.name == *name) {
            match &bound.value {
                Some(fixed) if fixed != value => {
                    return Err(format!("it sets `{name}` to `{value}`, and the job is translated for `{fixed}`"));
                }
                _ => continue,
            }
        }
        let is_known = parameter.definition.as_ref().is_some_and(|definition| {
            let is_default = matches!(&definition.parts[..], [ValuePart::Text(text)] if text == value.as_str());
            !definition.is_command && (is_default || !definition.is_default)
        });
        if !is_known && !parameter.is_irregular {
            values.push((name.to_string(), value.to_string()));
        }
    }
    Ok(values)
}
