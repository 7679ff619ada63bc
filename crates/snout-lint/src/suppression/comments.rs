//! Reads the `snout:` comments of a script.

use snout_analysis::Analysis;
use snout_syntax::{FileId, LineIndex, TextRange, TextSize, TokenKind, tokenize};

const MARK: &str = "snout:";

/// One name in an `allow` or `allow-file` comment.
pub(super) struct Suppression<'a> {
    pub name: &'a str,
    pub name_at: TextRange,
    /// The comment, if it has no other name.
    pub whole_comment: Option<TextRange>,
    /// The suppression allows the findings that start in this range.
    pub covers: TextRange,
}

pub(super) fn suppressions(analysis: &Analysis, file: FileId) -> Vec<Suppression<'_>> {
    let text = &*analysis.files[file.0 as usize].text;
    let mut found = Vec::new();
    if !text.contains(MARK) {
        return found;
    }
    let statements = statement_ranges(analysis, file);
    let lines = LineIndex::new(text);
    for (offset, _) in text.match_indices(MARK) {
        let mark = TextRange::at(TextSize::new(offset as u32), TextSize::of(MARK));
        let Some(line) = lines.line_range(text, lines.line(mark.start())) else { continue };
        let Some(comment) = comment_around(text, line, mark.start()) else { continue };
        let directive = &text[TextRange::new(mark.end(), comment.end())];
        let Some((verb, rest)) = directive.split_once('(') else { continue };
        let Some((names, _)) = rest.split_once(')') else { continue };
        let covers = match verb.trim() {
            "allow-file" => TextRange::up_to(TextSize::of(text)),
            "allow" => covered_statement(&statements, text, line, comment),
            _ => continue,
        };
        let whole_comment = (!names.contains(',')).then_some(comment);
        let mut start = mark.end() + TextSize::of(verb) + TextSize::of('(');
        for padded in names.split(',') {
            let name = padded.trim();
            let indent = TextSize::of(padded) - TextSize::of(padded.trim_start());
            let name_at = TextRange::at(start + indent, TextSize::of(name));
            found.push(Suppression { name, name_at, whole_comment, covers });
            start += TextSize::of(padded) + TextSize::of(',');
        }
    }
    found
}

/// A file's statements, and its `%default` and `%declare` lines, in order.
fn statement_ranges(analysis: &Analysis, file: FileId) -> Vec<TextRange> {
    let mut ranges = Vec::new();
    for placed in &analysis.statements {
        let span = placed.span();
        if span.file == file {
            ranges.push(span.range);
        }
    }
    for declaration in &analysis.declarations {
        if declaration.name_at.file == file {
            ranges.push(declaration.name_at.range.cover(declaration.value_at.range));
        }
    }
    ranges.sort_by_key(|range| (range.start(), range.end()));
    ranges
}

fn comment_around(text: &str, line: TextRange, offset: TextSize) -> Option<TextRange> {
    for token in tokenize(&text[line]) {
        let range = token.range + line.start();
        if token.kind == TokenKind::Comment && range.contains(offset) {
            return Some(range);
        }
    }
    None
}

/// The statement on the comment's line, or else the one around the comment, or else the next one.
fn covered_statement(statements: &[TextRange], text: &str, line: TextRange, comment: TextRange) -> TextRange {
    let (before, after) = statements.split_at(statements.partition_point(|range| range.start() < comment.start()));
    let follows_code = !text[TextRange::new(line.start(), comment.start())].trim().is_empty();
    let earliest_end = if follows_code { line.start() } else { comment.start() };
    match (before.last(), after.first()) {
        (Some(previous), _) if previous.end() > earliest_end => *previous,
        (_, Some(next)) => *next,
        (_, None) => comment,
    }
}
