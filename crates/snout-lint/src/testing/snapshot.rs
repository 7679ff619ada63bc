//! Draws a finding as text that can be judged without the rule's source.

use std::ops::Range;

use snout_syntax::{Diagnostic, TextRange, apply_edits};

/// The message, the marked range, each label and note, and the lines that each fix changes.
pub(crate) fn draw(text: &str, finding: &Diagnostic) -> String {
    let mut drawn = format!("{}\n", finding.message);
    drawn += &underlined(text, finding.at.range, "^");
    for label in &finding.related {
        drawn += &format!("label: {}\n", label.message);
        drawn += &underlined(text, label.at.range, "-");
    }
    for note in &finding.notes {
        drawn += &format!("note: {note}\n");
    }
    for fix in &finding.fixes {
        let kind = if fix.is_safe { "safe fix" } else { "fix" };
        drawn += &format!("{kind}: {}\n", fix.title);
        for (before, after) in text.lines().zip(apply_edits(text, &fix.edits).lines()) {
            if before != after {
                drawn += format!("  | {after}").trim_end();
                drawn += "\n";
            }
        }
    }
    drawn
}

/// Each line that the range covers, with marks under the covered part.
fn underlined(text: &str, range: TextRange, mark: &str) -> String {
    let Range { start, end } = Range::<usize>::from(range);
    let mut drawn = String::new();
    let mut line_start = 0;
    for line in text.split('\n') {
        let line_end = line_start + line.len();
        if start <= line_end && line_start <= end {
            let first = start.max(line_start);
            let indent = " ".repeat(text[line_start..first].chars().count());
            let marks = mark.repeat(text[first..end.min(line_end)].chars().count());
            drawn += &format!("  | {line}\n  | {indent}{marks}\n");
        }
        line_start = line_end + 1;
    }
    drawn
}
