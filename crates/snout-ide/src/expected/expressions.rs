//! What may come next inside an expression or a schema.

use snout_data::Type;
use snout_syntax::{TokenKind, tokenize};

use super::brackets::{Piece, count, ends_with, joined, outside};
use super::{Expected, Keywords, NOTHING, Operand, RowScope, keywords};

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

pub(super) fn condition(row: RowScope, items: &[Piece<'_>]) -> Expected {
    expression(row, items, Clause { is_condition: true, ..Clause::default() })
}

pub(super) fn expression(row: RowScope, items: &[Piece<'_>], clause: Clause) -> Expected {
    let is_in_brackets = outside(items).len() < items.len();
    let (around, innermost) = items.split_at(items.iter().rposition(Piece::is_opener).map_or(0, |index| index + 1));
    let is_in_case = count(innermost, "CASE") > count(innermost, "END");
    // A parenthesis that follows no name groups, casts, or begins `(condition ? a : b)`.
    let is_in_group = match around {
        [.., name, _] if name.is_name() || name.is_any(&["FLATTEN", "IN"]) => false,
        [.., bracket] => bracket.is("("),
        [] => false,
    };
    let may_test = clause.is_condition || is_in_case || is_in_group;

    match (around, items) {
        (_, [.., dot]) if dot.is(".") => Expected::Member { row, receiver: receiver(items) },
        ([.., dot, _], [.., last]) if dot.is(".") && last.is_any(&["(", ","]) => {
            Expected::Member { row, receiver: receiver(&around[..around.len() - 1]) }
        }
        (_, [.., last]) if last.is_any(&["#", "IN", "MATCHES", "FLATTEN"]) => NOTHING,
        (_, [.., last]) if last.is(":") && count(innermost, "?") == 0 => NOTHING,
        (_, [.., last]) if last.is("IS") => keywords(&["NULL", "NOT NULL"]),
        (_, [.., is, not]) if is.is("IS") && not.is("NOT") => keywords(&["NULL"]),
        _ if ends_with_operand(items) => {
            let mut keywords = if may_test { TESTS.to_vec() } else { Vec::new() };
            if is_in_case {
                keywords.extend(BRANCHES);
            } else if !is_in_brackets {
                keywords.extend(clause.follow);
            }
            Expected::Keywords(keywords)
        }
        _ if clause.operand != Operand::Any => Expected::Value { row, operand: clause.operand, keywords: Vec::new() },
        _ => {
            let mut keywords = if items.is_empty() { clause.start.to_vec() } else { Vec::new() };
            if ends_with(items, &["CASE"]) {
                keywords.push("WHEN");
            }
            if may_test {
                keywords.push("NOT");
            }
            keywords.extend(["CASE", "NULL", "TRUE", "FALSE"]);
            let operand = if is_in_group && innermost.is_empty() { Operand::AnyOrType } else { Operand::Any };
            Expected::Value { row, operand, keywords }
        }
    }
}

fn ends_with_operand(items: &[Piece<'_>]) -> bool {
    match items {
        [] => false,
        // A star after an operand multiplies, and any other stands for all columns.
        [before @ .., star] if star.is("*") => !before.last().is_some_and(is_operand),
        [.., name, last] if name.is_name() && last.is_parenthesised() => true,
        [.., last] => is_operand(last),
    }
}

fn is_operand(item: &Piece<'_>) -> bool {
    match item.kind {
        None => !is_cast(item),
        Some(TokenKind::Number | TokenKind::String | TokenKind::DoubleQuoted) => true,
        _ => item.is_name() || item.is_any(&["NULL", "TRUE", "FALSE"]),
    }
}

fn is_cast(item: &Piece<'_>) -> bool {
    if !item.is_parenthesised() {
        return false;
    }
    let Some(first_inside) = tokenize(item.text).nth(1) else { return false };
    type_names().any(|name| name.eq_ignore_ascii_case(&item.text[first_inside.range]))
}

pub(crate) fn type_names() -> impl Iterator<Item = &'static str> {
    Type::SIMPLE.into_iter().map(|ty| ty.keyword()).chain(["tuple", "bag", "map"])
}

/// The chain of projections and lookups that ends with the last item, which is a dot.
fn receiver(items: &[Piece<'_>]) -> String {
    let mut start = items.len().saturating_sub(1);
    while start > 0 {
        let (left, right) = (&items[start - 1], &items[start]);
        let is_linked = left.is_any(&[".", "#"]) || right.is_any(&[".", "#"]);
        let is_call = left.is_name() && right.is_parenthesised();
        if !is_linked && !is_call {
            break;
        }
        start -= 1;
    }
    joined(&items[start..], "")
}

/// `items` follow an AS.
pub(super) fn schema(items: &[Piece<'_>]) -> Expected {
    if ends_with(items, &[":", "["]) { Expected::Type } else { NOTHING }
}
