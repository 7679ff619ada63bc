//! SARIF 2.1.0.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use snout_project::Finding;
use snout_syntax::{Code, Fix, Severity, Span};

use super::ci::full_message;
use super::line_hashes::LineHashes;
use super::listing::write_json;
use super::positions::Positions;
use super::{path, with_slashes};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(crate) fn sarif(findings: &[Finding], out: &mut impl Write) -> io::Result<()> {
    let codes: BTreeSet<_> = findings.iter().map(|finding| finding.diagnostic.code.name()).collect();
    let rules: Vec<_> = codes.into_iter().map(rule).collect();
    let (mut positions, mut hashes) = (Positions::default(), LineHashes::default());
    let mut results = Vec::new();
    for finding in findings {
        results.push(ResultWriter { finding, positions: &mut positions }.result(&mut hashes));
    }
    let run = json!({
        "tool": { "driver": { "name": "snout", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
        "columnKind": "unicodeCodePoints",
        "results": results,
    });
    write_json(&json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }), out)
}

fn rule(name: &str) -> Value {
    let (title, description, page) = if let Some(rule) = snout_lint::rule(name) {
        (rule.what, format!("{} {}", rule.what, rule.why), rule.page())
    } else if let Some(code) = Code::ALL.iter().find(|code| code.name() == name) {
        (code.title(), code.explanation(), code.explanation())
    } else {
        (name, name.to_owned(), name.to_owned())
    };
    let paragraph = description.split("\n\n").next().unwrap_or_default().replace('\n', " ");
    json!({
        "id": name,
        "name": name,
        "shortDescription": { "text": title },
        "fullDescription": { "text": paragraph },
        "help": { "text": page, "markdown": page },
    })
}

/// In a message, braces mark placeholders and `[text](target)` is a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](") })
}

struct ResultWriter<'a> {
    finding: &'a Finding,
    positions: &'a mut Positions,
}

impl ResultWriter<'_> {
    fn result(&mut self, hashes: &mut LineHashes) -> Value {
        let diagnostic = &self.finding.diagnostic;
        let mut related = Vec::new();
        for (id, label) in diagnostic.related.iter().enumerate() {
            let location = self.location(label.at);
            related.push(json!({ "id": id, "physicalLocation": location, "message": message(&label.message) }));
        }
        let fixes: Vec<_> = diagnostic.fixes.iter().map(|fix| self.fix(fix)).collect();
        let file = self.finding.file(diagnostic.at.file);
        let line = self.positions.position(file, diagnostic.at.range.start()).line;
        json!({
            "ruleId": diagnostic.code.name(),
            "level": match diagnostic.severity {
                Severity::Error => "error",
                Severity::Warning => "warning",
                Severity::Info | Severity::Hint => "note",
            },
            "message": message(&full_message(self.finding)),
            "locations": [{ "physicalLocation": self.location(diagnostic.at) }],
            "partialFingerprints": { "primaryLocationLineHash": hashes.of_line(file, line) },
            "relatedLocations": related,
            "fixes": fixes,
        })
    }

    fn fix(&mut self, fix: &Fix) -> Value {
        let mut changes = Vec::new();
        for edits in fix.edits.chunk_by(|one, next| one.at.file == next.at.file) {
            let mut replacements = Vec::new();
            for edit in edits {
                let region = self.region(edit.at);
                replacements.push(json!({ "deletedRegion": region, "insertedContent": { "text": edit.text } }));
            }
            changes.push(json!({ "artifactLocation": self.artifact(edits[0].at), "replacements": replacements }));
        }
        json!({ "description": message(&fix.title), "artifactChanges": changes })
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
        let file = self.finding.file(at.file);
        let start = self.positions.position(file, at.range.start());
        let end = self.positions.position(file, at.range.end());
        json!({ "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_has_the_texts_that_github_requires_within_its_limit() {
        let codes = Code::ALL.iter().map(|code| code.name());
        for name in codes.chain(snout_lint::RULES.iter().map(|rule| rule.name)) {
            let rule = rule(name);
            for key in ["shortDescription", "fullDescription"] {
                let length = rule[key]["text"].as_str().unwrap().chars().count();
                assert!((1..=1024).contains(&length), "the {key} of {name} has {length} characters");
            }
            assert_ne!(rule["help"]["text"], "", "{name}");
        }
    }
}
