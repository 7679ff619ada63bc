//! A text as a row of statements and comments, and the white space between them.

use snout_syntax::{
    Dialect, Edit, MappedText, Parameters, TextRange, TextSize, TokenKind, concrete_tree, cut, tokenize,
};

use crate::{Style, command, layout, line_breaks, substituted};

const MOST_BLANK_LINES: usize = 2;
const SWITCH_OFF: &str = "snout: fmt-off";
const SWITCH_ON: &str = "snout: fmt-on";

struct Piece {
    /// Where it was written.
    at: TextRange,
    kind: Kind,
}

#[derive(PartialEq)]
enum Kind {
    Statement(String),
    Comment,
    /// One that is no part of a statement, such as that after a command.
    Semicolon,
    /// What does not parse, and what substitution removes, such as directives and templates' tags.
    Other,
}

/// The edits that would format a text, if none of them did harm.
pub(crate) fn edits(text: &str, style: Style) -> Vec<Edit<TextRange>> {
    let pieces = pieces(text, style);
    let mut edits = Vec::new();
    let mut replace = |at: TextRange, new: &str| {
        edits.extend((&text[at] != new).then(|| Edit { at, text: new.to_owned() }));
    };
    let (mut end, mut is_on) = (TextSize::new(0), true);
    let mut follows_statement = false;
    for (index, piece) in pieces.iter().enumerate() {
        let (gap, written) = (TextRange::new(end, piece.at.start()), &text[piece.at]);
        if is_on {
            replace(gap, &space_before(piece, written, &text[gap], index == 0, follows_statement, style));
        }
        match &piece.kind {
            Kind::Statement(formatted) if is_on => replace(piece.at, formatted),
            Kind::Comment | Kind::Other if written.contains(SWITCH_ON) => is_on = true,
            Kind::Comment | Kind::Other if written.contains(SWITCH_OFF) => is_on = false,
            _ => {}
        }
        follows_statement = matches!(piece.kind, Kind::Statement(_))
            || (follows_statement && piece.kind == Kind::Semicolon && line_breaks(&text[gap]) == 0);
        end = piece.at.end();
    }
    if is_on {
        replace(TextRange::new(end, TextSize::of(text)), if pieces.is_empty() { "" } else { style.newline });
    }
    edits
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
        (0, Kind::Comment) if style.reader == Dialect::PigLatin && is_first => return " ".to_owned(),
        _ if is_first => usize::from(style.reader == Dialect::PigLatin),
        (0, Kind::Statement(_)) if follows_statement => 1,
        (0, Kind::Semicolon) if follows_statement => return String::new(),
        (0, Kind::Comment) if follows_statement => return " ".to_owned(),
        (0, _) => return space.to_owned(),
        (breaks, _) => breaks.min(MOST_BLANK_LINES + 1),
    };
    // The later lines of these are never moved, so their first line stays where it is too.
    let stays = match piece.kind {
        Kind::Comment => line_breaks(written) > 0,
        Kind::Other => !written.starts_with('%'),
        Kind::Statement(_) | Kind::Semicolon => false,
    };
    let own_indentation = space.rsplit(['\r', '\n']).next().unwrap_or_default();
    style.newline.repeat(breaks) + &if stays { own_indentation.to_owned() } else { " ".repeat(style.margin()) }
}

/// Cuts the whole text into pieces with nothing but white space between them.
fn pieces(text: &str, style: Style) -> Vec<Piece> {
    let substituted = substituted(text, Parameters::never_set());
    let source = &substituted.text;
    let cut = cut(source.as_str(), style.reader);
    let located = cut.diagnostics.iter().map(|diagnostic| source.locate(diagnostic, TextSize::new(0)));
    let errors = located.chain(substituted.diagnostics.iter().cloned()).filter(|diagnostic| diagnostic.is_error());
    let places = errors.flat_map(|error| error.related.into_iter().map(|label| label.at).chain([error.at]));
    let mut faults: Vec<_> = places.map(|at| at.range.start()).collect();
    faults.sort();

    let mut known = Vec::new();
    let mut end = TextSize::new(0);
    for &read in &cut.statements {
        between_statements(source, TextRange::new(end, read.start()), &mut known);
        let at = source.span(read).range;
        let is_faulty =
            faults.get(faults.partition_point(|fault| *fault < at.start())).is_some_and(|fault| at.contains(*fault));
        let formatted = (!is_faulty).then(|| statement(text, &source.slice(read), at, style)).flatten();
        known.push(Piece { at, kind: formatted.map_or(Kind::Other, Kind::Statement) });
        end = read.end();
    }
    between_statements(source, TextRange::new(end, TextSize::of(source.as_str())), &mut known);
    let directive_ends = substituted.declarations.iter().map(|declaration| declaration.value_at.range.end());
    with_the_rest(text, known, directive_ends)
}

fn statement(text: &str, read: &MappedText, at: TextRange, style: Style) -> Option<String> {
    match concrete_tree(read.as_str(), style.reader) {
        Some(tree) => layout::statement(text, read, tree.root(), style),
        None => command::format(&text[at], read.as_str(), style.reader, style.options.keyword_case),
    }
}

fn between_statements(source: &MappedText, gap: TextRange, pieces: &mut Vec<Piece>) {
    let text = &source.as_str()[gap];
    for token in tokenize(text) {
        let word = text[token.range].trim_ascii_end();
        let kind = match token.kind {
            TokenKind::Comment => Kind::Comment,
            _ if word == ";" => Kind::Semicolon,
            // This is a `#!` line, or text that Pig never reads.
            _ => return,
        };
        let at = source.span(TextRange::at(gap.start() + token.range.start(), TextSize::of(word))).range;
        pieces.push(Piece { at, kind });
    }
}

/// Adds the text that no known piece covers, cut where a directive ends.
fn with_the_rest(text: &str, known: Vec<Piece>, directive_ends: impl Iterator<Item = TextSize>) -> Vec<Piece> {
    let mut directive_ends = directive_ends.peekable();
    let mut pieces: Vec<Piece> = Vec::with_capacity(known.len());
    let mut done = TextSize::new(0);
    for piece in known.into_iter().map(Some).chain([None]) {
        let start = piece.as_ref().map_or(TextSize::of(text), |piece| piece.at.start());
        for end in std::iter::from_fn(|| directive_ends.next_if(|end| *end <= start)).chain([start]) {
            if end > done {
                let rest = text[TextRange::new(done, end)].trim_ascii_start();
                let at = TextRange::at(end - TextSize::of(rest), TextSize::of(rest.trim_ascii_end()));
                pieces.extend((!at.is_empty()).then_some(Piece { at, kind: Kind::Other }));
                done = end;
            }
        }
        let Some(piece) = piece else { break };
        let end = piece.at.end();
        match pieces.last_mut() {
            // Both came from one replacement.
            Some(last) if start < done => *last = Piece { at: last.at.cover(piece.at), kind: Kind::Other },
            _ => pieces.push(piece),
        }
        done = done.max(end);
    }
    pieces
}
