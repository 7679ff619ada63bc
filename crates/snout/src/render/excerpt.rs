//! Cuts out the source that a diagnostic shows, so that its cost does not grow with the file or the line.

use std::ops::Range;

use snout_syntax::TextRange;

use super::visible_lines;

/// How far a line is followed on either side of a label, and how much of one label is shown.
const REACH: usize = 400;
/// Labels that are further apart than this are shown in excerpts of their own.
const MAX_GAP: usize = 2000;

pub(super) struct Excerpt {
    /// Safe to print.
    pub(super) text: String,
    /// Where it starts in the file.
    pub(super) start: usize,
    /// Whether that is the start of a line, without which columns in the excerpt are not those of the file.
    pub(super) starts_line: bool,
    /// For each label in it: its index among those given, and its range in `text`.
    pub(super) labels: Vec<(usize, Range<usize>)>,
}

pub(super) fn excerpts(source: &str, labels: impl Iterator<Item = (usize, TextRange)>) -> Vec<Excerpt> {
    let mut labels: Vec<_> = labels.map(|(index, range)| (index, shortened(source, range))).collect();
    labels.sort_by_key(|(_, range)| range.start);
    labels.chunk_by(|(_, a), (_, b)| b.start <= a.end + MAX_GAP).map(|near| excerpt(source, near)).collect()
}

fn shortened(source: &str, range: TextRange) -> Range<usize> {
    let start = source.floor_char_boundary(range.start().into());
    start..source.ceil_char_boundary(usize::from(range.end()).min(start + REACH))
}

fn excerpt(source: &str, labels: &[(usize, Range<usize>)]) -> Excerpt {
    let first = labels[0].1.start;
    let last = labels.iter().map(|(_, range)| range.end).fold(first, usize::max);
    let earliest = source.floor_char_boundary(first.saturating_sub(REACH));
    let start = source[earliest..first].rfind('\n').map_or(earliest, |newline| earliest + newline + 1);
    let latest = source.ceil_char_boundary(last + REACH);
    let end = source[last..latest].find('\n').map_or(latest, |newline| last + newline);

    let shown = |end: usize| visible_lines(source[start..end].trim_end_matches('\r'));
    let labels = labels.iter().map(|(index, range)| (*index, shown(range.start).len()..shown(range.end).len()));
    let starts_line = start == 0 || source[..start].ends_with('\n');
    Excerpt { text: shown(end), start, starts_line, labels: labels.collect() }
}
