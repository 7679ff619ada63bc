//! The lines that end `snout check`.

use std::fmt::Display;
use std::io::{self, Write};

use snout_analysis::{Audience, UnseenAdvice};
use snout_project::Checked;
use snout_syntax::Severity;

use super::{severity_name, visible};

pub(crate) fn summary(checked: &Checked, remarks: &[String], out: &mut impl Write) -> io::Result<()> {
    let mut found = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Info, Severity::Hint] {
        let number = checked.findings.iter().filter(|finding| finding.diagnostic.severity == severity).count();
        if number > 0 {
            found.push(count(number, severity_name(severity)));
        }
    }
    let found = if found.is_empty() { "no mistakes".to_owned() } else { list(&found) };
    writeln!(out, "Found {found} in {}.", count(checked.scripts, "script"))?;
    for remark in remarks {
        writeln!(out, "{}", visible(remark))?;
    }
    Ok(())
}

/// Names the first of each kind of thing that could not be seen.
pub(crate) fn unseen_summary(checked: &Checked) -> Option<String> {
    // The causes are sorted, so those of one kind stand together.
    let causes: Vec<_> = checked.unseen.keys().filter_map(|item| item.advice(Audience::CommandLine)).collect();
    let (mut kinds, mut remedies) = (vec![], vec![]);
    for same in causes.chunk_by(|a, b| a.noun == b.noun) {
        let UnseenAdvice { noun, name, remedy } = same[0];
        let more = if same.len() > 1 { ", ..." } else { "" };
        kinds.push(match name {
            Some(name) => format!("{} ({name}{more})", count(same.len(), noun)),
            None => format!("{noun}s"),
        });
        if !remedies.contains(&remedy.to_owned()) {
            remedies.push(remedy.to_owned());
        }
    }
    if kinds.is_empty() {
        return None;
    }
    let rest = if causes.len() > kinds.len() { " `snout check --unseen` lists them all." } else { "" };
    Some(format!("Could not see {}; to check more, {}.{rest}", list(&kinds), list(&remedies)))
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
