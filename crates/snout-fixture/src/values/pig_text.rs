//! Tuples, bags and maps in the text that Pig prints. Pig's own reader would turn what it cannot read into null.

use snout_data::Type;
use snout_syntax::TextRange;

use crate::{Literal, LiteralKind, Word};

/// The outermost level of a value, whose parts stay text.
pub(super) fn nested(text: &str, ty: &Type, at: TextRange) -> Option<Literal> {
    let kind = match ty {
        Type::Map(_) => {
            let mut entries = Vec::new();
            for item in bracketed_items(text, '[', ']')? {
                let (key, value) = item.split_once('#')?;
                entries.push((Word { value: key.into(), at }, cell(value, at)));
            }
            LiteralKind::Table(entries)
        }
        Type::Bag(_) => {
            let mut rows = Vec::new();
            for row in bracketed_items(text, '{', '}')? {
                rows.push(nested(row, &Type::Tuple(None), at)?);
            }
            LiteralKind::Array(rows)
        }
        _ => {
            let mut cells: Vec<_> = bracketed_items(text, '(', ')')?.into_iter().map(|item| cell(item, at)).collect();
            if cells.is_empty() {
                // Pig prints a tuple of one null as `()`. See its TupleFormat.
                cells.push(cell("", at));
            }
            LiteralKind::Array(cells)
        }
    };
    Some(Literal { kind, at })
}

pub(super) fn cell(text: &str, at: TextRange) -> Literal {
    Literal { kind: LiteralKind::Cell(text.to_owned()), at }
}

/// Splits the text inside a pair of brackets at the commas that are in no inner bracket.
pub fn bracketed_items(text: &str, open: char, close: char) -> Option<Vec<&str>> {
    let inside = text.trim().strip_prefix(open)?.strip_suffix(close)?;
    if inside.is_empty() {
        return Some(vec![]);
    }
    let mut items = Vec::new();
    let (mut start, mut depth) = (0, 0usize);
    for (index, char) in inside.char_indices() {
        match char {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            ',' if depth == 0 => {
                items.push(&inside[start..index]);
                start = index + 1;
            }
            _ => {}
        }
    }
    items.push(&inside[start..]);
    Some(items)
}
