//! The lines that end `snout check`.

use std::fmt::Display;
use std::io::{self, Write};

use snout_data::Hidden;
use snout_project::Checked;
use snout_syntax::Severity;

use super::{severity_name, visible};

const DECLARE: &str = "declare schemas in snout.toml";

pub(crate) fn summary(checked: &Checked, out: &mut impl Write) -> io::Result<()> {
    let counts = [Severity::Error, Severity::Warning, Severity::Info, Severity::Hint].map(|severity| {
        (checked.findings.iter().filter(|finding| finding.diagnostic.severity == severity).count(), severity)
    });
    let found: Vec<_> =
        counts.iter().filter(|(n, _)| *n > 0).map(|(n, kind)| count(*n, severity_name(*kind))).collect();
    let found = if found.is_empty() { "no mistakes".to_owned() } else { list(&found) };
    writeln!(out, "Found {found} in {}.", count(checked.scripts, "script"))?;
    match unseen(checked.hidden.iter().map(|cause| &**cause)) {
        Some(line) => writeln!(out, "{}", visible(&line)),
        None => Ok(()),
    }
}

/// The causes come sorted, so those of one kind stand together.
fn unseen<'a>(causes: impl Iterator<Item = &'a Hidden>) -> Option<String> {
    let causes: Vec<_> = causes.filter_map(classify).collect();
    let (mut kinds, mut remedies) = (vec![], vec![]);
    for same in causes.chunk_by(|a, b| a.noun == b.noun) {
        let Cause { noun, name, remedy } = same[0];
        let more = if same.len() > 1 { ", ..." } else { "" };
        kinds.push(match name {
            Some(name) => format!("{} ({name}{more})", count(same.len(), noun)),
            None => format!("{noun}s"),
        });
        if !remedies.contains(&remedy.to_owned()) {
            remedies.push(remedy.to_owned());
        }
    }
    (!kinds.is_empty()).then(|| format!("Could not see {}; to check more, {}.", list(&kinds), list(&remedies)))
}

#[derive(Clone, Copy)]
struct Cause<'a> {
    noun: &'static str,
    name: Option<&'a str>,
    remedy: &'static str,
}

fn classify(cause: &Hidden) -> Option<Cause<'_>> {
    let (noun, name, remedy) = match cause {
        Hidden::Parameter(name) => ("parameter", Some(name), "pass -p NAME=VALUE"),
        Hidden::Template => ("template expression", None, "check the rendered script"),
        Hidden::Command(name) => ("backtick command", Some(name), "pass --trust"),
        Hidden::Function(name) => ("function", Some(name), DECLARE),
        Hidden::Code(name) => ("computed schema", Some(name), "pass --trust"),
        Hidden::Loader(name) => ("loader", Some(name), DECLARE),
        Hidden::Data(name) => ("input", Some(name), "map inputs to local samples in snout.toml"),
        Hidden::File(name) => ("file", Some(name), "set import-paths in snout.toml"),
        Hidden::Macro(name) => ("macro", Some(name), "set import-paths in snout.toml"),
        Hidden::Mistake => return None,
    };
    Some(Cause { noun, name: name.map(|name| name.as_str()), remedy })
}

pub(crate) fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

fn list(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}
