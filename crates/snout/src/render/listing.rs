//! The formats that other programs read.

use std::io::{self, Write};

use serde::Serialize;
use snout_project::Finding;

use super::positions::{Position, Positions};
use super::{path, severity_name, stand_in, visible};

#[derive(Serialize)]
pub(crate) struct ListedFinding<'a> {
    pub(super) path: String,
    pub(super) code: &'a str,
    pub(super) severity: &'a str,
    pub(super) message: &'a str,
    pub(super) start: Position,
    pub(super) end: Position,
    pig_error: Option<u16>,
}

impl ListedFinding<'_> {
    pub(crate) fn line(&self) -> impl std::fmt::Display {
        self.start.line
    }
}

pub(crate) fn listed(findings: &[Finding]) -> impl Iterator<Item = ListedFinding<'_>> {
    let mut positions = Positions::default();
    findings.iter().map(move |finding| {
        let diagnostic = &finding.diagnostic;
        let file = finding.file(diagnostic.at.file);
        ListedFinding {
            path: path(&file.path),
            code: diagnostic.code.name(),
            severity: severity_name(diagnostic.severity),
            message: &diagnostic.message,
            start: positions.position(file, diagnostic.at.range.start()),
            end: positions.position(file, diagnostic.at.range.end()),
            pig_error: diagnostic.pig_error,
        }
    })
}

pub(crate) fn json(findings: &[Finding], out: &mut impl Write) -> io::Result<()> {
    write_json(&listed(findings).collect::<Vec<_>>(), out)
}

pub(super) fn write_json(value: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    // JSON may hold some characters raw that a terminal would obey.
    for char in serde_json::to_string_pretty(value)?.chars() {
        if char == '\n' || stand_in(char) == char {
            out.write_all(char.encode_utf8(&mut [0; 4]).as_bytes())?;
        } else {
            write!(out, "\\u{:04x}", u32::from(char))?;
        }
    }
    writeln!(out)
}

pub(crate) fn concise(findings: &[Finding], out: &mut impl Write) -> io::Result<()> {
    for ListedFinding { path, code, severity, message, start: Position { line, column }, .. } in listed(findings) {
        writeln!(out, "{}:{line}:{column}: {severity}[{code}]: {}", visible(&path), visible(message))?;
    }
    Ok(())
}
