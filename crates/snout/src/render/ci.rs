//! The formats of CI systems.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde_json::json;
use snout_project::Finding;
use snout_syntax::Severity;

use super::listing::{ListedFinding, listed, write_json};
use super::{visible, visible_lines, with_slashes};

/// The message with its help and notes, a line for each.
pub(super) fn full_message(finding: &Finding) -> String {
    let diagnostic = &finding.diagnostic;
    let mut text = diagnostic.message.clone();
    for fix in &diagnostic.fixes {
        text += &format!("\nhelp: {}", fix.title);
    }
    for note in &diagnostic.notes {
        text += &format!("\nnote: {note}");
    }
    visible_lines(&text)
}

fn escape_for_github(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

pub(crate) fn github(findings: &[Finding], out: &mut impl Write) -> io::Result<()> {
    for (finding, ListedFinding { path, code, start, end, .. }) in findings.iter().zip(listed(findings)) {
        let command = match finding.diagnostic.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info | Severity::Hint => "notice",
        };
        let path = visible(&with_slashes(&path)).into_owned();
        let file = escape_for_github(&path).replace(':', "%3A").replace(',', "%2C");
        write!(out, "::{command} title=snout ({code}),file={file},line={},endLine={}", start.line, end.line)?;
        // GitHub refuses columns in an annotation of several lines.
        if start.line == end.line {
            write!(out, ",col={},endColumn={}", start.column, end.column)?;
        }
        // The log shows only the message, so the place is repeated there.
        writeln!(
            out,
            "::{}",
            escape_for_github(&format!("{path}:{}:{}: {}", start.line, start.column, full_message(finding)))
        )?;
    }
    Ok(())
}

pub(crate) fn gitlab(findings: &[Finding], out: &mut impl Write) -> io::Result<()> {
    let mut repeats = FxHashMap::<String, usize>::default();
    let mut issues = Vec::new();
    for (finding, ListedFinding { path, code, message, start, end, .. }) in findings.iter().zip(listed(findings)) {
        let path = with_slashes(&path);
        // GitLab treats a finding as new when its fingerprint changes, so the fingerprint holds no line number.
        let identity = format!("{path}:{code}:{}", finding.gist());
        let repeat = repeats.entry(identity.clone()).or_default();
        issues.push(json!({
            "check_name": code,
            "description": message,
            "fingerprint": format!("{identity}:{repeat}"),
            "severity": match finding.diagnostic.severity {
                Severity::Error => "critical",
                Severity::Warning => "major",
                Severity::Info | Severity::Hint => "info",
            },
            "location": { "path": path, "positions": { "begin": start, "end": end } },
        }));
        *repeat += 1;
    }
    write_json(&issues, out)
}

/// A suite for each file, and a failed case for each finding.
pub(crate) fn junit(findings: &[Finding], out: &mut impl Write) -> io::Result<()> {
    let cases: Vec<_> = findings.iter().zip(listed(findings)).collect();
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="snout" tests="{}" failures="{}">"#, cases.len().max(1), cases.len())?;
    if cases.is_empty() {
        // Some servers fail a report that has no case.
        writeln!(out, r#"  <testsuite name="snout" tests="1" failures="0"><testcase name="check"/></testsuite>"#)?;
    }
    for suite in cases.chunk_by(|(_, one), (_, next)| one.path == next.path) {
        let (path, count) = (xml(&visible(&with_slashes(&suite[0].1.path))), suite.len());
        writeln!(out, r#"  <testsuite name="{path}" tests="{count}" failures="{count}">"#)?;
        for (finding, ListedFinding { code, severity, message, start, .. }) in suite {
            let (line, column, message, details) =
                (start.line, start.column, xml(&visible(message)), xml(&full_message(finding)));
            writeln!(
                out,
                r#"    <testcase name="{code} at {line}:{column}" classname="{path}" file="{path}" line="{line}">"#
            )?;
            writeln!(
                out,
                r#"      <failure type="{severity}" message="{message}">{path}:{line}:{column}: {details}</failure>"#
            )?;
            writeln!(out, "    </testcase>")?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

/// Escapes text that has no control characters. XML has no way at all to write U+FFFE and U+FFFF.
pub(super) fn xml(text: &str) -> String {
    quick_xml::escape::escape(text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}
