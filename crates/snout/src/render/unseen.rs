//! The list of all that a check could not see.

use std::io::{self, Write};

use serde::Serialize;
use snout_analysis::{Audience, UnseenAdvice};
use snout_project::Checked;

use super::listing::write_json;
use super::{count, path, visible};

#[derive(Serialize)]
struct Row<'a> {
    kind: String,
    name: Option<&'a str>,
    remedy: &'static str,
    locations: Vec<Location>,
    #[serde(skip)]
    noun: &'static str,
}

#[derive(Serialize)]
struct Location {
    path: String,
    line: u32,
}

/// Sorted by kind, and then by name.
fn rows(checked: &Checked) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    for (item, uses) in &checked.unseen {
        let Some(advice) = item.advice(Audience::CommandLine) else { continue };
        let UnseenAdvice { noun, name, remedy } = advice;
        let locations = uses.iter().map(|used| Location { path: path(&used.path), line: used.line }).collect();
        rows.push(Row { kind: advice.kind(), name, remedy, locations, noun });
    }
    rows
}

/// A heading for each kind, and below it a line for each name.
pub(crate) fn unseen(checked: &Checked, out: &mut impl Write) -> io::Result<()> {
    let rows = rows(checked);
    if rows.is_empty() {
        return writeln!(out, "Nothing is unseen.");
    }
    for same in rows.chunk_by(|a, b| a.noun == b.noun) {
        let Row { noun, name, remedy, .. } = same[0];
        let subject = if name.is_some() { count(same.len(), noun) } else { format!("{noun}s") };
        writeln!(out, "Could not see {subject}; to check more, {remedy}.")?;
        for row in same {
            writeln!(out, "  {}", visible(&row.line()))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

pub(crate) fn unseen_as_json(checked: &Checked, out: &mut impl Write) -> io::Result<()> {
    write_json(&rows(checked), out)
}

impl Row<'_> {
    fn line(&self) -> String {
        let Location { path, line } = &self.locations[0];
        let mut places = format!("{path}:{line}");
        if self.locations.len() > 1 {
            places += &format!(" and {} more", self.locations.len() - 1);
        }
        match self.name {
            Some(name) => format!("{name} ({places})"),
            None => places,
        }
    }
}
