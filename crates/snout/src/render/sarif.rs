//! SARIF 2.1.0.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use snout_project::Finding;
use snout_syntax::{Code, Fix, Severity, Span};

use super::ci::full_message;
use super::listing::write_json;
use super::places::Places;
use super::{path, with_slashes};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(crate) fn sarif(findings: &[Finding], out: &mut impl Write) -> io::Result<()> {
    let codes: BTreeSet<_> = findings.iter().map(|finding| finding.diagnostic.code.name()).collect();
    let rules: Vec<_> = codes.into_iter().map(rule).collect();
    let mut places = Places::default();
    let results: Vec<_> = findings.iter().map(|finding| Parts { finding, places: &mut places }.result()).collect();
    let run = json!({
        "tool": { "driver": { "name": "snout", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
        "columnKind": "unicodeCodePoints",
        "results": results,
    });
    write_json(&json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }), out)
}

fn rule(name: &str) -> Value {
    let of_rule = snout_lint::rule(name).map(|rule| (rule.what, rule.page()));
    let of_code = || Code::ALL.iter().find(|code| code.name() == name).map(|code| (code.title(), code.explanation()));
    let (title, page) = of_rule.or_else(of_code).unwrap_or((name, name.to_owned()));
    json!({ "id": name, "shortDescription": { "text": title }, "help": { "text": page, "markdown": page } })
}

/// In a message, braces mark placeholders and `[text](target)` is a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](") })
}

struct Parts<'a> {
    finding: &'a Finding,
    places: &'a mut Places,
}

impl Parts<'_> {
    fn result(&mut self) -> Value {
        let diagnostic = &self.finding.diagnostic;
        let related = diagnostic.related.iter().enumerate().map(|(id, label)| {
            json!({ "id": id, "physicalLocation": self.location(label.at), "message": message(&label.message) })
        });
        let related: Vec<_> = related.collect();
        let fixes: Vec<_> = diagnostic.fixes.iter().map(|fix| self.fix(fix)).collect();
        json!({
            "ruleId": diagnostic.code.name(),
            "level": match diagnostic.severity {
                Severity::Error => "error",
                Severity::Warning => "warning",
                Severity::Info | Severity::Hint => "note",
            },
            "message": message(&full_message(self.finding)),
            "locations": [{ "physicalLocation": self.location(diagnostic.at) }],
            "relatedLocations": related,
            "fixes": fixes,
        })
    }

    fn fix(&mut self, fix: &Fix) -> Value {
        let changes = fix.edits.chunk_by(|one, next| one.at.file == next.at.file).map(|edits| {
            let replacements = edits
                .iter()
                .map(|edit| json!({ "deletedRegion": self.region(edit.at), "insertedContent": { "text": edit.text } }));
            let replacements: Vec<_> = replacements.collect();
            json!({ "artifactLocation": self.artifact(edits[0].at), "replacements": replacements })
        });
        json!({ "description": message(&fix.title), "artifactChanges": changes.collect::<Vec<_>>() })
    }

    fn location(&mut self, at: Span) -> Value {
        json!({ "artifactLocation": self.artifact(at), "region": self.region(at) })
    }

    fn artifact(&self, at: Span) -> Value {
        let shown = path(&self.finding.file(at.file).path);
        let escaped = utf8_percent_encode(&with_slashes(&shown), ESCAPED_IN_URI).to_string();
        let is_absolute = Path::new(&shown).is_absolute();
        json!({ "uri": if is_absolute { format!("file:///{}", escaped.trim_start_matches('/')) } else { escaped } })
    }

    fn region(&mut self, at: Span) -> Value {
        let [start, end] =
            [at.range.start(), at.range.end()].map(|offset| self.places.position(self.finding.file(at.file), offset));
        json!({ "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column })
    }
}
