//! Places inside an expression or a schema.

use snout_data::Type;
use snout_syntax::{TokenKind, tokenize};

use super::brackets::{Item, joined, outside};
use super::{Keywords, NOTHING, Operand, Place, Row, keywords};

const TESTS: Keywords = &["AND", "OR", "IS NULL", "IS NOT NULL", "MATCHES", "IN"];
const BRANCHES: Keywords = &["WHEN", "THEN", "ELSE", "END"];

/// What the clause around an expression allows.
#[derive(Clone, Copy)]
pub(super) struct Clause {
    pub operand: Operand,
    pub is_condition: bool,
    /// Words that may stand in the place of the whole expression.
    pub start: Keywords,
    /// Words that may follow the whole expression.
    pub follow: Keywords,
}

impl Default for Clause {
    fn default() -> Clause {
        Clause { operand: Operand::Any, is_condition: false, start: &[], follow: &[] }
    }
}

pub(super) fn condition(row: Row, items: &[Item<'_>]) -> Place {
    expression(row, items, Clause { is_condition: true, ..Clause::default() })
}

pub(super) fn expression(row: Row, items: &[Item<'_>], clause: Clause) -> Place {
    let is_in_brackets = outside(items).len() < items.len();
    let (around, innermost) = items.split_at(items.iter().rposition(Item::is_opener).map_or(0, |index| index + 1));
    let count = |word| innermost.iter().filter(|item| item.is(word)).count();
    let is_in_case = count("CASE") > count("END");
    // A parenthesis that follows no name groups, casts, or begins `(condition ? a : b)`.
    let is_in_group = match around {
        [.., name, _] if name.is_name() || name.is_any(&["FLATTEN", "IN"]) => false,
        [.., bracket] => bracket.is("("),
        [] => false,
    };
    let may_test = clause.is_condition || is_in_case || is_in_group;

    match (around, items) {
        (_, [.., dot]) if dot.is(".") => Place::Member { row, receiver: receiver(items) },
        ([.., dot, _], [.., last]) if dot.is(".") && last.is_any(&["(", ","]) => {
            Place::Member { row, receiver: receiver(&around[..around.len() - 1]) }
        }
        (_, [.., last]) if last.is_any(&["#", "IN", "MATCHES", "FLATTEN"]) => NOTHING,
        (_, [.., last]) if last.is(":") && count("?") == 0 => NOTHING,
        (_, [.., last]) if last.is("IS") => keywords(&["NULL", "NOT NULL"]),
        (_, [.., is, not]) if is.is("IS") && not.is("NOT") => keywords(&["NULL"]),
        _ if ends_with_operand(items) => {
            let groups = [(may_test, TESTS), (is_in_case, BRANCHES), (!is_in_brackets && !is_in_case, clause.follow)];
            Place::Keywords(
                groups.into_iter().filter(|(fits, _)| *fits).flat_map(|(_, words)| words).copied().collect(),
            )
        }
        _ if clause.operand != Operand::Any => Place::Value { row, operand: clause.operand, keywords: Vec::new() },
        _ => {
            let mut keywords = if items.is_empty() { clause.start.to_vec() } else { Vec::new() };
            keywords.extend(items.last().is_some_and(|last| last.is("CASE")).then_some("WHEN"));
            keywords.extend(may_test.then_some("NOT"));
            keywords.extend(["CASE", "NULL", "TRUE", "FALSE"]);
            let operand = if is_in_group && innermost.is_empty() { Operand::AnyOrType } else { Operand::Any };
            Place::Value { row, operand, keywords }
        }
    }
}

fn ends_with_operand(items: &[Item<'_>]) -> bool {
    match items {
        [] => false,
        // A star after an operand multiplies, and any other stands for all columns.
        [before @ .., star] if star.is("*") => !before.last().is_some_and(is_operand),
        [.., name, last] if name.is_name() && last.is_parenthesised() => true,
        [.., last] => is_operand(last),
    }
}

fn is_operand(item: &Item<'_>) -> bool {
    match item.kind {
        None => !is_cast(item),
        Some(TokenKind::Number | TokenKind::String | TokenKind::DoubleQuoted) => true,
        _ => item.is_name() || item.is_any(&["NULL", "TRUE", "FALSE"]),
    }
}

fn is_cast(item: &Item<'_>) -> bool {
    let is_type = |word: &str| type_names().any(|name| name.eq_ignore_ascii_case(word));
    item.is_parenthesised() && tokenize(item.text).nth(1).is_some_and(|token| is_type(&item.text[token.range]))
}

pub(crate) fn type_names() -> impl Iterator<Item = &'static str> {
    Type::SIMPLE.into_iter().map(|ty| ty.keyword()).chain(["tuple", "bag", "map"])
}

/// The chain of projections and lookups that ends with the last item, which is a dot.
fn receiver(items: &[Item<'_>]) -> String {
    let is_link = |item: &Item<'_>| item.is_any(&[".", "#"]);
    let belongs =
        |pair: &[Item<'_>]| is_link(&pair[1]) || is_link(&pair[0]) || pair[0].is_name() && pair[1].is_parenthesised();
    let start = items.windows(2).rposition(|pair| !belongs(pair)).map_or(0, |index| index + 1);
    joined(&items[start..], "")
}

/// `items` follow an AS.
pub(super) fn schema(items: &[Item<'_>]) -> Place {
    if items.last().is_some_and(|last| last.is_any(&[":", "["])) { Place::Type } else { NOTHING }
}
