//! What surrounds an operand: the call that it is an argument of, or the operand that it is compared with.

use snout_syntax::{TokenKind, is_reserved};

use super::brackets::{Item, items, joined};

pub(crate) struct OpenCall {
    pub name: String,
    /// How many arguments come before the one in hand.
    pub argument: usize,
    /// It follows USING or DEFINE, so its arguments go to a constructor.
    pub is_constructor: bool,
    /// Nothing of the argument has been written, but for the start of a projection.
    pub is_at_start: bool,
}

/// The innermost call that the start of a statement leaves open.
pub(crate) fn open_call(start_of_statement: &str) -> Option<OpenCall> {
    let items = items(start_of_statement);
    let start = items.iter().rposition(|item| item.is(";")).map_or(0, |end| end + 1);
    let items = &items[start..];
    let is_call =
        |at: &usize| items[*at].is("(") && items[at - 1].is_name() && !items[at - 1].is_any(&["group", "cube"]);
    let open = (1..items.len()).rfind(is_call)?;
    let (before, name) = split_dotted(&items[..open]);
    let arguments = items[open + 1..].split(Item::is_opener).next().unwrap_or_default();
    let (written, _) = split_dotted(items);
    Some(OpenCall {
        name: joined(name, ""),
        argument: arguments.iter().filter(|item| item.is(",")).count(),
        is_constructor: before.last().is_some_and(|last| last.is("USING"))
            || matches!(before, [define, _] if define.is("DEFINE")),
        is_at_start: written.len() <= open + 1 + arguments.len()
            && written.last().is_some_and(|last| last.is_any(&["(", ","])),
    })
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
    let tests = ["==", "!=", "<", "<=", ">", ">=", "eq", "neq", "lt", "lte", "gt", "gte"];
    match (left.last().filter(|_| operator.is_any(&tests))?.kind?, split_dotted(left).1) {
        (TokenKind::Number, _) => Some(Compared::Number),
        (TokenKind::String, _) => Some(Compared::Text),
        (_, [lead @ .., name]) => Some(Compared::Column { lead: joined(lead, ""), name: name.text.into() }),
        _ => None,
    }
}

/// Cuts off the names and dots at the end.
fn split_dotted<'a, 'b>(items: &'a [Item<'b>]) -> (&'a [Item<'b>], &'a [Item<'b>]) {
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
