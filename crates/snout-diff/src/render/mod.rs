//! Reports as text, Markdown and JSON.

mod blocks;
mod json;

use std::path::Path;

use snout_analysis::wording::count;

use self::blocks::{Block, blocks};
pub use self::json::json;
use crate::{Conclusion, Report};

/// A report with the names of its sides.
pub struct Compared {
    /// The old script, unless the script is new. For a port, it is the script.
    pub old: Option<String>,
    /// The new script, unless the script is deleted. For a port, it is the command.
    pub new: Option<String>,
    /// For a port, its [noun](crate::Counterpart::noun).
    pub port: Option<&'static str>,
    pub report: Report,
}

/// Spells a path for the reader.
pub type ShowPath<'a> = &'a dyn Fn(&Path) -> String;

pub fn conclusion(all: &[Compared]) -> Conclusion {
    all.iter().map(|compared| compared.report.conclusion()).max().unwrap_or(Conclusion::NoDifferenceFound)
}

pub fn text(all: &[Compared], show: ShowPath<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for compared in all {
        for block in blocks(compared, show) {
            match block {
                Block::Script(title) => lines.push(title),
                Block::Output(title, verdict) => lines.extend([String::new(), format!("{title}: {verdict}")]),
                Block::Point(point) => lines.extend(point.lines().map(|line| format!("  {line}"))),
                Block::Table(caption, table) => {
                    lines.extend([String::new(), format!("  {caption}")]);
                    lines.extend(table.lines().map(|line| format!("    {line}")));
                }
                Block::Remarks(remarks) => lines.extend([String::new()].into_iter().chain(remarks)),
            }
        }
        lines.push(String::new());
    }
    lines.push(summary(all));
    lines
}

pub fn markdown(all: &[Compared], show: ShowPath<'_>) -> Vec<String> {
    let mut lines = vec![format!("**{}**", summary(all))];
    for block in all.iter().flat_map(|compared| blocks(compared, show)) {
        lines.push(String::new());
        match block {
            Block::Script(title) => lines.push(format!("### {}", code_span(&title))),
            Block::Output(title, verdict) => lines.push(format!("{}: **{}**", code_span(&title), prose(&verdict))),
            Block::Point(point) => lines.push(format!("- {}", prose(&point))),
            Block::Table(caption, table) => {
                let fence = fence(&table, 3);
                lines.extend([prose(&caption), String::new(), format!("{fence}diff")]);
                lines.extend(table.lines().map(str::to_owned).chain([fence]));
            }
            Block::Remarks(remarks) => lines.extend(remarks.iter().map(|remark| format!("- {}", prose(remark)))),
        }
    }
    lines
}

fn summary(all: &[Compared]) -> String {
    let with = |wanted| all.iter().filter(|compared| compared.report.conclusion() == wanted).count();
    match (conclusion(all), all.len()) {
        (_, 0) => "No script is affected.".into(),
        (Conclusion::NoDifferenceFound, 1) => "No difference found.".into(),
        (Conclusion::Incomplete, 1) => "Inconclusive: not everything could be compared.".into(),
        (Conclusion::Different, 1) => "Found a difference.".into(),
        (_, total) => format!(
            "{} {}: {} with a difference, {} not fully compared, {} with no difference found.",
            count(total, "script"),
            if all[0].port.is_some() { "tried" } else { "affected" },
            with(Conclusion::Different),
            with(Conclusion::Incomplete),
            with(Conclusion::NoDifferenceFound),
        ),
    }
}

/// More backticks than the text has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn code_span(text: &str) -> String {
    let (fence, text) = (fence(text, 1), text.replace(['\n', '\r'], " "));
    if text.contains('`') { format!("{fence} {text} {fence}") } else { format!("{fence}{text}{fence}") }
}

/// A message in which what stands between backticks is code, and nothing else is markup.
fn prose(message: &str) -> String {
    let mut markdown = String::new();
    for (index, part) in message.split('`').enumerate() {
        if index % 2 == 1 && !part.is_empty() {
            markdown += &code_span(part);
            continue;
        }
        for character in part.replace(['\n', '\r'], " ").chars() {
            if "\\*_[]<>&#|~!@$".contains(character) {
                markdown.push('\\');
            }
            markdown.push(character);
        }
    }
    markdown
}
