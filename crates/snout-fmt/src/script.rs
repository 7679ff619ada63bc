//! Treats a text as a sequence of statements and comments, and the white space between them.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use snout_syntax::{
    Cut, Dialect, Edit, MappedText, Parameters, Substituted, TextRange, TextSize, TokenKind, concrete_tree, cut,
    tokenize,
};

use crate::{Style, alignment, command, is_followed_on_its_line, layout, line_breaks, substituted};

const MOST_BLANK_LINES: usize = 2;
const SWITCH_OFF: &str = "snout: fmt-off";
const SWITCH_ON: &str = "snout: fmt-on";

struct Piece {
    /// Where it was written.
    at: TextRange,
    kind: PieceKind,
}

#[derive(PartialEq)]
enum PieceKind {
    Statement(String),
    Comment,
    /// A `;` that is not part of a statement, such as one after a command.
    Semicolon,
    /// Text that does not parse, and text that substitution removes, such as directives and templates' tags.
    Other,
}

/// The edits that format a text, or the part that `within` touches, before the guard has checked them.
pub(crate) fn edits(text: &str, style: Style, within: Option<TextRange>) -> Vec<Edit<TextRange>> {
    let pieces = with_semicolons_before_comments(text, pieces(text, style, within));
    let is_wanted = |at: TextRange| within.is_none_or(|selection| is_selected(at, selection));
    let mut edits = Vec::new();
    let mut replace = |at: TextRange, new: &str| {
        if is_wanted(at) && &text[at] != new {
            edits.push(Edit { at, text: new.to_owned() });
        }
    };
    let (mut end, mut is_on) = (TextSize::new(0), true);
    let mut follows_statement = false;
    for (index, piece) in pieces.iter().enumerate() {
        let (space, written) = (TextRange::new(end, piece.at.start()), &text[piece.at]);
        if is_on && is_wanted(space) {
            replace(space, &space_before(piece, written, &text[space], index == 0, follows_statement, style));
        }
        match &piece.kind {
            PieceKind::Statement(formatted) if is_on => replace(piece.at, formatted),
            PieceKind::Comment | PieceKind::Other if written.contains(SWITCH_ON) => is_on = true,
            PieceKind::Comment | PieceKind::Other if written.contains(SWITCH_OFF) => is_on = false,
            _ => {}
        }
        follows_statement = matches!(piece.kind, PieceKind::Statement(_))
            || (follows_statement && piece.kind == PieceKind::Semicolon && line_breaks(&text[space]) == 0);
        end = piece.at.end();
    }
    if is_on {
        replace(TextRange::new(end, TextSize::of(text)), if pieces.is_empty() { "" } else { style.newline });
    }
    edits
}

fn is_selected(at: TextRange, selection: TextRange) -> bool {
    let Some(common) = at.intersect(selection) else { return false };
    // A selection of whole lines ends where the next statement starts, and does not include that statement.
    !common.is_empty() || selection.is_empty() || at.is_empty()
}

/// Moves a command's `;` in front of the comment that parts them. The layout does this for other statements.
fn with_semicolons_before_comments(text: &str, pieces: Vec<Piece>) -> Vec<Piece> {
    let is_on_one_line =
        |first: &Piece, next: &Piece| line_breaks(&text[TextRange::new(first.at.end(), next.at.start())]) == 0;
    let mut joined: Vec<Piece> = Vec::with_capacity(pieces.len());
    for piece in pieces {
        if let [.., command, comment] = &joined[..]
            && let (PieceKind::Statement(formatted), PieceKind::Comment, PieceKind::Semicolon) =
                (&command.kind, &comment.kind, &piece.kind)
            && !formatted.ends_with(';')
            && is_on_one_line(command, comment)
            && !is_on_one_line(comment, &piece)
            && !is_followed_on_its_line(text, piece.at)
            && !has_switch(&text[comment.at])
        {
            let kind = PieceKind::Statement(format!("{formatted}; {}", &text[comment.at]));
            let at = command.at.cover(piece.at);
            joined.truncate(joined.len() - 2);
            joined.push(Piece { at, kind });
        } else {
            joined.push(piece);
        }
    }
    joined
}

fn space_before(
    piece: &Piece,
    written: &str,
    space: &str,
    is_first: bool,
    follows_statement: bool,
    style: Style,
) -> String {
    let breaks = match (line_breaks(space), &piece.kind) {
        (0, PieceKind::Comment) if style.dialect == Dialect::PigLatin && is_first => return " ".to_owned(),
        _ if is_first => usize::from(style.dialect == Dialect::PigLatin),
        (0, PieceKind::Statement(_)) if follows_statement => 1,
        (0, PieceKind::Semicolon) if follows_statement => return String::new(),
        (0, PieceKind::Comment) if follows_statement => return " ".to_owned(),
        (0, _) => return space.to_owned(),
        (breaks, _) => breaks.min(MOST_BLANK_LINES + 1),
    };
    // The later lines of these pieces are never moved, so their first line keeps its indentation too.
    let stays = match piece.kind {
        PieceKind::Comment => line_breaks(written) > 0,
        PieceKind::Other => !written.starts_with('%'),
        PieceKind::Statement(_) | PieceKind::Semicolon => false,
    };
    let own_indentation = space.rsplit(['\r', '\n']).next().unwrap_or_default();
    style.newline.repeat(breaks) + &if stays { own_indentation.to_owned() } else { " ".repeat(style.margin()) }
}

/// Cuts the whole text into pieces with nothing but white space between them. A statement that has no bearing on
/// the edits `within` a range is not parsed, and counts as other text.
fn pieces(text: &str, style: Style, within: Option<TextRange>) -> Vec<Piece> {
    let substituted = substituted(text, Parameters::never_set());
    let source = &substituted.text;
    let cut = cut(source.as_str(), style.dialect);
    let errors = error_offsets(&substituted, &cut);

    let mut known = Vec::new();
    let mut end = TextSize::new(0);
    let written: Vec<TextRange> = cut.statements.iter().map(|&read| source.span(read).range).collect();
    let paddings =
        if style.options.align { alignment::top_level_paddings(text, &written) } else { vec![0; written.len()] };
    let near = within.map_or(0..written.len(), |selection| statements_near(&written, selection));
    for (index, &read) in cut.statements.iter().enumerate() {
        between_statements(source, TextRange::new(end, read.start()), &mut known);
        let at = written[index];
        let has_error = errors.range(at.start()..at.end()).next().is_some();
        // A switch inside a statement switches nothing, but one in other text does.
        let is_skipped = !near.contains(&index) && !has_switch(&text[at]);
        let formatted = if has_error || is_skipped {
            None
        } else {
            statement(text, &source.slice(read), at, style, paddings[index])
        };
        known.push(Piece { at, kind: formatted.map_or(PieceKind::Other, PieceKind::Statement) });
        end = read.end();
    }
    between_statements(source, TextRange::new(end, TextSize::of(source.as_str())), &mut known);
    let directive_ends = substituted.declarations.iter().map(|declaration| declaration.value_at.range.end());
    with_the_rest(text, known, directive_ends.collect())
}

/// The indexes of the statements that a selection touches, and of the one on each side, which decides the space there.
fn statements_near(statements: &[TextRange], selection: TextRange) -> Range<usize> {
    let first = statements.partition_point(|at| at.end() < selection.start());
    let end = statements.partition_point(|at| at.start() <= selection.end());
    first.saturating_sub(1)..end + 1
}

fn has_switch(text: &str) -> bool {
    text.contains('-') && (text.contains(SWITCH_ON) || text.contains(SWITCH_OFF))
}

/// The offsets in the written text at which an error of substitution or cutting points.
fn error_offsets(substituted: &Substituted, cut: &Cut) -> BTreeSet<TextSize> {
    let mut diagnostics = substituted.diagnostics.clone();
    for diagnostic in &cut.diagnostics {
        diagnostics.push(substituted.text.locate(diagnostic, TextSize::new(0)));
    }
    let mut offsets = BTreeSet::new();
    for diagnostic in diagnostics {
        if diagnostic.is_error() {
            offsets.insert(diagnostic.at.range.start());
            offsets.extend(diagnostic.related.iter().map(|label| label.at.range.start()));
        }
    }
    offsets
}

fn statement(text: &str, read: &MappedText, at: TextRange, style: Style, padding: usize) -> Option<String> {
    match concrete_tree(read.as_str(), style.dialect) {
        Some(tree) => layout::statement(text, read, tree.root(), style, padding),
        None => command::format(&text[at], read.as_str(), style.dialect, style.options.keyword_case),
    }
}

fn between_statements(source: &MappedText, space: TextRange, pieces: &mut Vec<Piece>) {
    let text = &source.as_str()[space];
    for token in tokenize(text) {
        let word = text[token.range].trim_ascii_end();
        let kind = match token.kind {
            TokenKind::Comment => PieceKind::Comment,
            _ if word == ";" => PieceKind::Semicolon,
            // This is a `#!` line, or text that Pig never reads.
            _ => return,
        };
        let at = source.span(TextRange::at(space.start() + token.range.start(), TextSize::of(word))).range;
        pieces.push(Piece { at, kind });
    }
}

/// Adds the text that no known piece covers, cut where a directive ends.
fn with_the_rest(text: &str, known: Vec<Piece>, mut directive_ends: VecDeque<TextSize>) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::with_capacity(known.len());
    let mut done = TextSize::new(0);
    for piece in known {
        let (start, end) = (piece.at.start(), piece.at.end());
        if start >= done {
            add_other_text(text, TextRange::new(done, start), &mut directive_ends, &mut pieces);
            pieces.push(piece);
        } else if let Some(last) = pieces.last_mut() {
            // Both pieces came from one replacement.
            *last = Piece { at: last.at.cover(piece.at), kind: PieceKind::Other };
        }
        done = done.max(end);
    }
    add_other_text(text, TextRange::new(done, TextSize::of(text)), &mut directive_ends, &mut pieces);
    pieces
}

fn add_other_text(text: &str, within: TextRange, directive_ends: &mut VecDeque<TextSize>, pieces: &mut Vec<Piece>) {
    let mut start = within.start();
    while start < within.end() {
        let end = directive_ends.pop_front_if(|end| *end <= within.end()).unwrap_or(within.end());
        if end <= start {
            continue;
        }
        let rest = text[TextRange::new(start, end)].trim_ascii_start();
        let at = TextRange::at(end - TextSize::of(rest), TextSize::of(rest.trim_ascii_end()));
        if !at.is_empty() {
            pieces.push(Piece { at, kind: PieceKind::Other });
        }
        start = end;
    }
}
