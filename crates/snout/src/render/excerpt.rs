//! Cuts out the source that a diagnostic shows, so that its cost does not grow with the file or the line.

use std::ops::Range;

use snout_syntax::TextRange;

use super::visible_lines;

/// How far a line is followed on either side of a label, and how much of one label is shown.
const REACH: usize = 400;
/// Labels that are further apart than this are shown in excerpts of their own.
const MAX_DISTANCE: usize = 2000;
const LINE_ENDS: [char; 2] = ['\r', '\n'];

pub(super) struct Excerpt {
    /// The text is safe to print, and its lines end in `\n`.
    pub(super) text: String,
    /// Where the excerpt starts in the file.
    pub(super) start: usize,
    /// Whether that is the start of a line, without which columns in the excerpt are not those of the file.
    pub(super) starts_line: bool,
    /// For each label in it: its index among those given, and its range in `text`.
    pub(super) labels: Vec<(usize, Range<usize>)>,
}

pub(super) fn excerpts(source: &str, labels: impl Iterator<Item = (usize, TextRange)>) -> Vec<Excerpt> {
    let mut labels: Vec<_> = labels.map(|(index, range)| (index, shortened(source, range))).collect();
    labels.sort_by_key(|(_, range)| range.start);
    labels.chunk_by(|(_, a), (_, b)| b.start <= a.end + MAX_DISTANCE).map(|near| excerpt(source, near)).collect()
}

fn shortened(source: &str, range: TextRange) -> Range<usize> {
    let start = source.floor_char_boundary(range.start().into());
    let end = source.ceil_char_boundary(usize::from(range.end()).min(start + REACH));
    before_crlf(source, start)..before_crlf(source, end)
}

/// Moves an offset that is inside a `\r\n` to its start.
fn before_crlf(source: &str, offset: usize) -> usize {
    if source[..offset].ends_with('\r') && source[offset..].starts_with('\n') { offset - 1 } else { offset }
}

fn excerpt(source: &str, labels: &[(usize, Range<usize>)]) -> Excerpt {
    let first = labels[0].1.start;
    let last = labels.iter().map(|(_, range)| range.end).fold(first, usize::max);
    let mut start = source.floor_char_boundary(first.saturating_sub(REACH));
    if let Some(line_end) = source[start..first].rfind(LINE_ENDS) {
        start += line_end + 1;
    }
    let mut end = source.ceil_char_boundary(last + REACH);
    if let Some(line_end) = source[last..end].find(LINE_ENDS) {
        end = last + line_end;
    }

    let mut shown_labels = Vec::new();
    for (index, range) in labels {
        shown_labels.push((*index, shown(&source[start..range.start]).len()..shown(&source[start..range.end]).len()));
    }
    let starts_line = start == 0 || source[..start].ends_with(LINE_ENDS);
    Excerpt { text: shown(&source[start..end]), start, starts_line, labels: shown_labels }
}

/// A bare `\r` ends a line, as it does in an editor, but the renderer counts only `\n`.
fn shown(source: &str) -> String {
    visible_lines(&source.replace("\r\n", "\n").replace('\r', "\n"))
}
