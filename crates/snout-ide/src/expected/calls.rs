//! What surrounds an operand: the call that it is an argument of, or the operand that it is compared with.

use snout_syntax::{TokenKind, is_reserved};

use super::brackets::{Piece, count, ends_with, items, joined, outside};

pub(crate) struct OpenCall {
    pub name: String,
    /// How many arguments come before the one at the cursor.
    pub argument: usize,
    /// The call follows USING or DEFINE, so its arguments go to a constructor.
    pub is_constructor: bool,
    /// Nothing of the argument has been written, but for the start of a projection.
    pub is_at_start: bool,
}

/// The innermost call that the start of a statement leaves open.
pub(crate) fn open_call(start_of_statement: &str) -> Option<OpenCall> {
    let items = items(start_of_statement);
    let items = items.rsplit(|item| item.is(";")).next()?;
    let open = items.windows(2).rposition(opens_call)? + 1;
    let (before, name) = split_dotted(&items[..open]);
    let arguments = outside(&items[open + 1..]);
    let (written, _) = split_dotted(items);
    Some(OpenCall {
        name: joined(name, ""),
        argument: count(arguments, ","),
        is_constructor: ends_with(before, &["USING"]) || matches!(before, [define, _] if define.is("DEFINE")),
        is_at_start: written.len() <= open + 1 + arguments.len() && ends_with(written, &["(", ","]),
    })
}

fn opens_call(pair: &[Piece<'_>]) -> bool {
    matches!(pair, [name, bracket] if bracket.is("(") && name.is_name() && !name.is_any(&["group", "cube"]))
}

/// What stands before the comparison that the start of a statement ends in.
pub(crate) enum Compared {
    /// A column, after the projections that lead to it.
    Column {
        lead: String,
        name: String,
    },
    Number,
    Text,
}

pub(crate) fn compared(start_of_statement: &str) -> Option<Compared> {
    let items = items(start_of_statement);
    let ([left @ .., operator], _) = split_dotted(&items) else { return None };
    if operator.is_any(&["+", "-", "/", "%"]) {
        return Some(Compared::Number);
    }
    if !operator.is_any(&["==", "!=", "<", "<=", ">", ">=", "eq", "neq", "lt", "lte", "gt", "gte"]) {
        return None;
    }
    match (left.last()?.kind?, split_dotted(left).1) {
        (TokenKind::Number, _) => Some(Compared::Number),
        (TokenKind::String, _) => Some(Compared::Text),
        (_, [lead @ .., name]) => Some(Compared::Column { lead: joined(lead, ""), name: name.text.into() }),
        _ => None,
    }
}

/// Cuts off the names and dots at the end.
fn split_dotted<'a, 'b>(items: &'a [Piece<'b>]) -> (&'a [Piece<'b>], &'a [Piece<'b>]) {
    let mut start = items.len();
    while let Some(item) = items[..start].last() {
        let follows = items.get(start);
        // A package may be named like a keyword.
        let is_word = item.is_name() || is_reserved(item.text) && follows.is_some();
        if !(item.is(".") || is_word && follows.is_none_or(|next| next.is("."))) {
            break;
        }
        start -= 1;
    }
    items.split_at(start)
}
