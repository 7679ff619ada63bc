//! Hover in a statement that does not parse, where only the text to the left of the name counts.

use snout_analysis::Target;
use snout_syntax::{TextRange, TextSize, Token, TokenKind, tokenize};

use super::{Hover, alias, callables, target};
use crate::place::{Place, Role};
use crate::site::Site;

pub(super) fn hover(site: &Site<'_>, offset: TextSize) -> Option<Hover> {
    let (placed, here) = (site.placed?, site.offset_in_statement(offset)?);
    let text = placed.text();
    let tokens: Vec<Token> = tokenize(text).skip_while(|token| token.range.end() <= here).collect();
    let is_word = |token: &&Token| {
        matches!(token.kind, TokenKind::Name | TokenKind::Keyword | TokenKind::Position | TokenKind::Parameter)
    };
    let word = tokens.first().filter(is_word).filter(|word| word.range.contains(here))?.range;
    let symbol = |index: usize| tokens.get(index).map_or("", |token| &text[token.range]);
    let parts = (1..).step_by(2).take_while(|index| symbol(*index) == "." && *index + 1 < tokens.len()).count();
    let dotted = &text[word.cover(tokens[parts * 2].range)];
    let is_called = symbol(parts * 2 + 1) == "(";

    let place_at =
        |end: TextSize, more: &str| Place::after(&(site.spellings.expand_all(&text[TextRange::up_to(end)]) + more));
    let mut place = place_at(word.start(), "");
    if symbol(1) == "=" && matches!(place, Place::Keywords(_)) {
        // A nested alias has its meaning once its statement has ended.
        place = place_at(tokens.iter().find(|token| &text[token.range] == ";")?.range.end(), " GENERATE ");
    }
    let name = site.spellings.expanded(&text[word]);
    let (row, receiver) = match place {
        Place::Value { row, .. } => (row, String::new()),
        Place::Member { row, receiver } => (row, receiver),
        other => {
            let contents = match other {
                Place::Statement | Place::Operator if is_called => callables::macro_named(site, &name),
                Place::Relation(_) => alias(site, &name, site.before),
                Place::Class { role, package } => {
                    callables::named(site, &format!("{package}{dotted}"), role != Role::Any)
                }
                Place::Command => callables::named(site, &name, false),
                _ => None,
            };
            return Some(Hover { range: placed.span_of(word).range, contents: contents? });
        }
    };
    let (expression, name) =
        if is_called { (format!("{dotted}()"), format!("{receiver}{dotted}")) } else { (name.clone(), name) };
    let (probe, found) = row.resolve(site, &receiver, &expression)?;
    let schema = match found {
        Target::Relation(slot) => probe.schema(slot),
        _ => None,
    };
    Some(Hover { range: placed.span_of(word).range, contents: target(site, &name, &found, &probe.checked, schema)? })
}
