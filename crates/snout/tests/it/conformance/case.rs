//! Reads the case files. See tests/conformance/README.md.

use std::fs;
use std::path::PathBuf;

use crate::sandbox::{Sandbox, files_in, repository};

pub(super) const SCRIPT: &str = "script.pig";

#[derive(Clone, Default)]
pub(super) struct Case {
    /// `topic/name`.
    pub(super) id: String,
    flags: Vec<String>,
    /// The title, comment and all sections, as they are written.
    pub(super) source: String,
    inputs: Vec<(String, String)>,
    pub(super) answers: Vec<(String, String)>,
}

pub(super) fn folder() -> PathBuf {
    repository().join("tests").join("conformance")
}

pub(super) fn read_all() -> Vec<Case> {
    let mut cases = vec![];
    for path in files_in(&folder().join("cases")) {
        let (topic, text) = (path.file_stem().unwrap().to_str().unwrap(), fs::read_to_string(&path).unwrap());
        cases.extend(if path.extension().unwrap() == "table" {
            read_table(topic, &text)
        } else {
            read_cases(topic, &text)
        });
    }
    cases
}

pub(super) fn read_cases(topic: &str, text: &str) -> Vec<Case> {
    let mut cases: Vec<Case> = vec![];
    for line in text.split_inclusive('\n') {
        if let Some(title) = line.strip_prefix("=== ") {
            let mut words = title.split_whitespace().map(str::to_owned);
            cases.push(Case {
                id: format!("{topic}/{}", words.next().unwrap()),
                flags: words.collect(),
                ..Case::default()
            });
        }
        let Some(case) = cases.last_mut() else { continue };
        case.source += line;
        if let Some(header) = line.strip_prefix("--- ").filter(|header| *header != "\n") {
            case.inputs.push((header.trim().to_owned(), String::new()));
        } else if let Some(header) = line.strip_prefix(">>> ").filter(|header| *header != "\n") {
            case.answers.push((header.trim().to_owned(), String::new()));
        } else if let Some((_, section)) = case.answers.last_mut().or(case.inputs.last_mut()) {
            *section += line;
        }
    }
    cases
}

pub(super) fn read_table(topic: &str, text: &str) -> Vec<Case> {
    let (prelude, rows) = text.split_once("\n\n").unwrap();
    let row = |row: &str| {
        let (statement, schema) = row.split_once('\t').unwrap();
        let answers = match schema {
            "rejected" => vec![("check".into(), format!("rejected line {}\n", prelude.lines().count() + 1))],
            _ => vec![("check".into(), "accepted\n".into()), ("schemas".into(), format!("{schema}\n"))],
        };
        let inputs = vec![(SCRIPT.into(), format!("{prelude}\n{statement}\n"))];
        Case { id: format!("{topic}/{statement}"), flags: vec![], source: row.into(), inputs, answers }
    };
    rows.lines().map(row).collect()
}

impl Case {
    pub(super) fn has_flag(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }

    pub(super) fn with_script(&self, text: &str) -> Case {
        let mut case = self.clone();
        case.inputs.retain(|(header, _)| header.split(' ').next() != Some(SCRIPT));
        case.inputs.push((SCRIPT.into(), text.into()));
        case
    }

    /// The case as another release answers it. `changes` has the answers that differ, if any do.
    pub(super) fn on_release(&self, release: &str, changes: Option<&Case>) -> Case {
        let mut case = Case { id: format!("{release}/{}", self.id), ..self.clone() };
        let arguments = format!("{} --pig-version {release}", self.arguments().trim());
        case.inputs.retain(|(header, _)| header != "args");
        case.inputs.push(("args".into(), arguments));
        let Some(changes) = changes else { return case };
        // The rows that snout had to warn about are not this release's.
        case.flags.retain(|flag| flag != "warns");
        if changes.answer("check").is_some_and(|verdict| verdict.starts_with("rejected")) {
            case.answers.clear();
        } else if changes.answer("run").is_some() {
            case.answers.retain(|(header, _)| header == "check" || header == "schemas");
        }
        case.answers.retain(|(header, _)| changes.answer(header).is_none());
        case.answers.extend(changes.answers.iter().cloned());
        case
    }

    fn java_sources(&self) -> Vec<&str> {
        self.inputs.iter().map(|(name, _)| name.as_str()).filter(|name| name.ends_with(".java")).collect()
    }

    pub(super) fn has_java(&self) -> bool {
        !self.java_sources().is_empty()
    }

    /// Whether running or checking it with trust may start a JVM.
    pub(super) fn needs_java(&self) -> bool {
        let source = self.source.to_lowercase();
        self.has_java() || ["jython", "jruby", "groovy", "invoke"].iter().any(|mark| source.contains(mark))
    }

    /// Pig's flags, as a shell would get them.
    pub(super) fn arguments(&self) -> &str {
        section(&self.inputs, "args").unwrap_or_default()
    }

    pub(super) fn answer(&self, header: &str) -> Option<&str> {
        section(&self.answers, header)
    }

    /// Writes the case's files, the common data files that it names, and its jar.
    pub(super) fn lay_out(&self) -> Sandbox {
        let sandbox = Sandbox::new(&[]);
        for path in files_in(&folder().join("data")) {
            let name = path.file_name().unwrap().to_str().unwrap();
            if self.inputs.iter().any(|(_, text)| text.contains(name)) {
                sandbox.write(name, fs::read(&path).unwrap());
            }
        }
        for (header, text) in self.inputs.iter().filter(|(header, _)| header != "args") {
            match header.strip_suffix(" escaped") {
                Some(name) => sandbox.write(name, unescape(text)),
                None => sandbox.write(header, text),
            }
        }
        if self.has_java() {
            sandbox.build_jar("udfs.jar", &self.java_sources());
        }
        sandbox
    }
}

fn section<'a>(sections: &'a [(String, String)], header: &str) -> Option<&'a str> {
    sections.iter().find(|(own, _)| own == header).map(|(_, text)| text.as_str())
}

fn unescape(text: &str) -> Vec<u8> {
    let (mut bytes, mut rest) = (vec![], text.as_bytes());
    loop {
        let (byte, length) = match rest {
            [] => return bytes,
            [b'\\', b'x', digits @ ..] => {
                (Some(u8::from_str_radix(str::from_utf8(&digits[..2]).unwrap(), 16).unwrap()), 4)
            }
            [b'\\', b'\n', ..] => (None, 2),
            [b'\\', b't', ..] => (Some(b'\t'), 2),
            [b'\\', b'r', ..] => (Some(b'\r'), 2),
            [b'\\', b'n', ..] => (Some(b'\n'), 2),
            [b'\\', same @ (b'\\' | b'\'' | b'"'), ..] => (Some(*same), 2),
            [byte, ..] => (Some(*byte), 1),
        };
        bytes.extend(byte);
        rest = &rest[length..];
    }
}
