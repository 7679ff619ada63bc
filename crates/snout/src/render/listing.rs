//! The formats that other programs read.

use std::io::{self, Write};

use serde::Serialize;
use snout_project::Finding;

use super::places::{Places, Position};
use super::{path, severity_name, stand_in, visible};

#[derive(Serialize)]
pub(super) struct Entry<'a> {
    pub(super) path: String,
    pub(super) code: &'a str,
    pub(super) severity: &'a str,
    pub(super) message: &'a str,
    pub(super) start: Position,
    pub(super) end: Position,
    pig_error: Option<u16>,
}

pub(super) fn entries(findings: &[Finding]) -> impl Iterator<Item = Entry<'_>> {
    let mut places = Places::default();
    findings.iter().map(move |finding| {
        let diagnostic = &finding.diagnostic;
        let file = finding.file(diagnostic.at.file);
        Entry {
            path: path(&file.path),
            code: diagnostic.code.name(),
            severity: severity_name(diagnostic.severity),
            message: &diagnostic.message,
            start: places.position(file, diagnostic.at.range.start()),
            end: places.position(file, diagnostic.at.range.end()),
            pig_error: diagnostic.pig_error,
        }
    })
}

pub(crate) fn json(findings: &[Finding], out: &mut impl Write) -> io::Result<()> {
    write_json(&entries(findings).collect::<Vec<_>>(), out)
}

pub(super) fn write_json(value: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    // JSON may hold some characters raw that a terminal would obey.
    for char in serde_json::to_string_pretty(value)?.chars() {
        match char == '\n' || stand_in(char) == char {
            true => out.write_all(char.encode_utf8(&mut [0; 4]).as_bytes())?,
            false => write!(out, "\\u{:04x}", u32::from(char))?,
        }
    }
    writeln!(out)
}

pub(crate) fn concise(findings: &[Finding], out: &mut impl Write) -> io::Result<()> {
    entries(findings).try_for_each(
        |Entry { path, code, severity, message, start: Position { line, column }, .. }| {
            writeln!(out, "{}:{line}:{column}: {severity}[{code}]: {}", visible(&path), visible(message))
        },
    )
}
