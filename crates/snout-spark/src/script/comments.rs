//! Gives each comment of a script to a statement.

use rustc_hash::FxHashMap;
use snout_analysis::{Analysis, Placed};
use snout_syntax::{FileId, TextRange, TextSize, ast};
use snout_translate::{Outline, Remark, SourceStatement};

use super::outline::written;

/// An outline that has a statement for each of the analysis's, and nothing but their remarks.
pub(super) fn of_script(analysis: &Analysis) -> Outline {
    let mut outline = Outline::default();
    let own_file = analysis.substituted.as_ref().map(|text| text.file());
    // For each file or call of a macro: its last statement so far, and where that ends.
    let mut last: FxHashMap<(FileId, Option<usize>), (usize, usize)> = FxHashMap::default();
    for (index, placed) in analysis.statements.iter().enumerate() {
        let span = placed.span();
        let (text, start) = (&analysis.files[span.file.0 as usize].text, usize::from(span.range.start()));
        let sequence = (span.file, placed.call.as_ref().map(|call| call.statement));
        let previous = last.insert(sequence, (index, span.range.end().into()));
        let gap_start = previous.map_or_else(|| start_of_sequence(placed), |(_, end)| end);
        let mut gap = text.get(gap_start..start).unwrap_or_default();
        if let Some((previous, _)) = previous {
            gap = give_rest_of_line(gap, &mut outline.statements[previous]);
        }
        let mut remarks = remarks_in(gap);
        if previous.is_none() && placed.call.is_none() {
            // What is set apart at the top of a file is about the whole file.
            let header = remarks.iter().rposition(|remark| *remark == Remark::BlankLine).map_or(0, |last| last + 1);
            let header: Vec<Remark> = remarks.drain(..header).collect();
            if Some(span.file) == own_file {
                outline.opening = header;
            }
        }
        // The words of a command may be globs, and a macro's comments go with its own statements.
        if !matches!(
            placed.statement.syntax,
            ast::Statement::Command(_) | ast::Statement::Register(_) | ast::Statement::Macro(_)
        ) {
            remarks.extend(remarks_in(written(analysis, span)).into_iter().filter(|it| *it != Remark::BlankLine));
        }
        outline.statements.push(SourceStatement { remarks, ..SourceStatement::default() });
    }
    if let Some(file) = own_file {
        let text = &analysis.files[file.0 as usize].text;
        outline.closing = remarks_in(match last.get(&(file, None)) {
            Some(&(index, end)) => {
                give_rest_of_line(text.get(end..).unwrap_or_default(), &mut outline.statements[index])
            }
            None => text,
        });
    }
    outline
}

fn start_of_sequence(placed: &Placed) -> usize {
    let Some(call) = &placed.call else { return 0 };
    let body = &call.called.body;
    body.span(TextRange::up_to(TextSize::of(body.as_str()))).range.start().into()
}

/// Gives a statement the comment at the end of its line, and returns the lines after that.
fn give_rest_of_line<'a>(gap: &'a str, statement: &mut SourceStatement) -> &'a str {
    let (line, later) = gap.split_once('\n').unwrap_or((gap, ""));
    if line.contains("/*") && !line.contains("*/") {
        return gap;
    }
    statement.remarks.extend(remarks_in(line));
    later
}

/// The comments and blank lines of a text that starts outside any string or comment.
fn remarks_in(mut text: &str) -> Vec<Remark> {
    let (mut remarks, mut is_line_blank) = (Vec::new(), true);
    while let Some(first) = text.chars().next() {
        let mut rest = &text[first.len_utf8()..];
        if text.starts_with("--") || text.starts_with("#!") {
            let (line, later) = text.split_at(text.find('\n').unwrap_or(text.len()));
            if let Some(comment) = line.strip_prefix("--") {
                remarks.push(comment_line(comment));
            }
            rest = later;
        } else if let Some((comment, later)) = text.strip_prefix("/*").and_then(|inside| inside.split_once("*/")) {
            remarks.extend(block_lines(comment));
            rest = later;
        } else if matches!(first, '\'' | '`') {
            rest = after_quote(rest, first);
        } else if first == '\n' && is_line_blank {
            remarks.push(Remark::BlankLine);
        }
        is_line_blank = first == '\n' || (is_line_blank && first.is_whitespace());
        text = rest;
    }
    remarks
}

fn after_quote(text: &str, quote: char) -> &str {
    let mut chars = text.char_indices();
    while let Some((index, char)) = chars.next() {
        if char == '\\' {
            chars.next();
        } else if char == quote {
            return &text[index + 1..];
        } else if char == '\n' {
            return &text[index..];
        }
    }
    ""
}

fn comment_line(line: &str) -> Remark {
    Remark::Comment(line.strip_prefix(' ').unwrap_or(line).trim_end().to_owned())
}

/// The lines of a block comment, without the stars that frame them.
fn block_lines(comment: &str) -> impl Iterator<Item = Remark> {
    let inside = comment.trim_matches(|char: char| char == '*' || char.is_whitespace());
    inside.lines().map(|line| comment_line(line.trim_start().trim_start_matches('*')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_inside_strings_start_no_comment() {
        let found = remarks_in("/**\n * One\n * two\n */\n\n%default IN 'logs/*/--x' -- three\r\n");
        let comment = |text: &str| Remark::Comment(text.to_owned());
        assert_eq!(found, [comment("One"), comment("two"), Remark::BlankLine, comment("three")]);
    }
}
