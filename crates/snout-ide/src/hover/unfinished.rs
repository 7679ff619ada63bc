//! Hover in a statement that does not parse, where only the text to the left of the name counts.

use snout_analysis::Target;
use snout_syntax::{TextRange, TextSize, Token, TokenKind, tokenize};

use super::{Hover, alias, callables, target};
use crate::Markup;
use crate::cursor::Cursor;
use crate::expected::{ClassRole, Expected, RowScope};

pub(super) fn hover(cursor: &Cursor<'_>, offset: TextSize) -> Option<Hover> {
    let placed = cursor.placed?;
    let word = WordUnderCursor::find(placed.text(), cursor.offset_in_statement(offset)?)?;
    let name = cursor.spellings.expanded(&placed.text()[word.range]);
    let contents = match expected_at(cursor, placed.text(), &word)? {
        Expected::Value { row, .. } => in_expression(cursor, &row, "", &word, &name),
        Expected::Member { row, receiver } => in_expression(cursor, &row, &receiver, &word, &name),
        Expected::Statement | Expected::Operator if word.is_called => callables::macro_named(cursor, &name),
        Expected::Relation(_) => alias(cursor, &name, cursor.before),
        Expected::Class { role, package } => {
            callables::named(cursor, &format!("{package}{}", word.dotted), role != ClassRole::Any)
        }
        Expected::Command => callables::named(cursor, &name, false),
        _ => None,
    };
    Some(Hover { range: placed.span_of(word.range).range, contents: contents? })
}

struct WordUnderCursor<'a> {
    range: TextRange,
    /// The word with the dots and names that follow it, as in `udfs.clean`.
    dotted: &'a str,
    /// A parenthesis follows the dotted name.
    is_called: bool,
    /// An `=` follows the word.
    is_assigned: bool,
}

impl WordUnderCursor<'_> {
    fn find(text: &str, offset: TextSize) -> Option<WordUnderCursor<'_>> {
        let tokens: Vec<Token> = tokenize(text).skip_while(|token| token.range.end() <= offset).collect();
        let [word, following @ ..] = &tokens[..] else { return None };
        let is_word =
            matches!(word.kind, TokenKind::Name | TokenKind::Keyword | TokenKind::Position | TokenKind::Parameter);
        if !is_word || !word.range.contains(offset) {
            return None;
        }
        let mut dotted = word.range;
        let mut rest = following;
        while let [dot, name, after @ ..] = rest
            && &text[dot.range] == "."
        {
            dotted = dotted.cover(name.range);
            rest = after;
        }
        Some(WordUnderCursor {
            range: word.range,
            dotted: &text[dotted],
            is_called: matches!(rest, [next, ..] if &text[next.range] == "("),
            is_assigned: matches!(following, [next, ..] if &text[next.range] == "="),
        })
    }
}

fn expected_at(cursor: &Cursor<'_>, text: &str, word: &WordUnderCursor<'_>) -> Option<Expected> {
    let expected = Expected::after(&cursor.spellings.expand_all(&text[TextRange::up_to(word.range.start())]));
    if !word.is_assigned || !matches!(expected, Expected::Keywords(_)) {
        return Some(expected);
    }
    // The word defines a nested alias, which has a meaning only after its own statement.
    let end = tokenize(text).find(|token| token.range.start() >= word.range.end() && &text[token.range] == ";")?;
    let block = cursor.spellings.expand_all(&text[TextRange::up_to(end.range.end())]);
    Some(Expected::after(&format!("{block} GENERATE ")))
}

fn in_expression(
    cursor: &Cursor<'_>,
    row: &RowScope,
    receiver: &str,
    word: &WordUnderCursor<'_>,
    name: &str,
) -> Option<Markup> {
    let (expression, name) = if word.is_called {
        (format!("{}()", word.dotted), format!("{receiver}{}", word.dotted))
    } else {
        (name.to_owned(), name.to_owned())
    };
    let (probe, found) = row.resolve(cursor, receiver, &expression)?;
    let schema = match found {
        Target::Relation(slot) => probe.schema(slot),
        _ => None,
    };
    target(cursor, &name, &found, &probe.checked, schema)
}
