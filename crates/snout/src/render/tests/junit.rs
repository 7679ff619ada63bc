//! The results of tests as JUnit XML, with a suite for each fixture.

use std::io::{self, Write};

use snout_fixture::{Failure, Status};

use super::{Tested, Totals};
use crate::render::ci::{full_message, xml};
use crate::render::positions::Positions;
use crate::render::{path, visible, visible_lines, with_slashes};

pub(crate) fn junit(tested: &[Tested<'_>], out: &mut impl Write) -> io::Result<()> {
    let mut positions = Positions::default();
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="snout" {}>"#, totals(tested))?;
    for suite in tested.chunk_by(|(one, _), (next, _)| one.file.source.path == next.file.source.path) {
        let source = &suite[0].0.file.source;
        let file = xml(&visible(&with_slashes(&path(&source.path))));
        writeln!(out, r#"  <testsuite name="{file}" {}>"#, totals(suite))?;
        for (case, outcome) in suite {
            let (name, line) =
                (xml(&visible(&case.test.name.value)), positions.position(source, case.test.range.start()).line);
            let time = outcome.time.as_secs_f64();
            write!(
                out,
                r#"    <testcase name="{name}" classname="{file}" file="{file}" line="{line}" time="{time:.3}""#
            )?;
            let Some(first) = outcome.failures.first() else {
                writeln!(out, "/>")?;
                continue;
            };
            let first = &first.finding.diagnostic;
            let element = if outcome.status == Status::Failed { "failure" } else { "error" };
            let details: Vec<_> = outcome.failures.iter().map(|failure| details(failure, &mut positions)).collect();
            let (code, message, details) = (first.code.name(), xml(&visible(&first.message)), xml(&details.join("\n")));
            writeln!(
                out,
                ">\n      <{element} type=\"{code}\" message=\"{message}\">{details}</{element}>\n    </testcase>"
            )?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn totals(tested: &[Tested<'_>]) -> String {
    let Totals { failures, errors, .. } = Totals::of(tested);
    let tests = tested.len();
    let time: f64 = tested.iter().map(|(_, outcome)| outcome.time.as_secs_f64()).sum();
    format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" time="{time:.3}""#)
}

fn details(Failure { finding, diff, .. }: &Failure, positions: &mut Positions) -> String {
    let file = finding.file(finding.diagnostic.at.file);
    let start = positions.position(file, finding.diagnostic.at.range.start());
    let (name, table) = (with_slashes(&path(&file.path)), diff.as_ref().map_or("", |diff| &diff.table));
    visible_lines(&format!("{name}:{}:{}: {}\n{table}", start.line, start.column, full_message(finding)))
}
