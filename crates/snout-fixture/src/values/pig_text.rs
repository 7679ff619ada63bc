//! Tuples, bags and maps in the text that Pig prints. Pig's own reader would turn what it cannot read into null.

use snout_data::Type;
use snout_syntax::TextRange;

use crate::{Kind, Literal, Word};

/// The outermost level of a value, whose parts stay text.
pub(super) fn nested(text: &str, ty: &Type, at: TextRange) -> Option<Literal> {
    let cell = |text: &str| Literal { kind: Kind::Cell(text.to_owned()), at };
    let kind = match ty {
        Type::Map(_) => {
            let entry =
                |item: &str| item.split_once('#').map(|(key, value)| (Word { value: key.into(), at }, cell(value)));
            Kind::Table(items(text, '[', ']')?.into_iter().map(entry).collect::<Option<_>>()?)
        }
        Type::Bag(_) => {
            let rows = items(text, '{', '}')?.into_iter().map(|row| nested(row, &Type::Tuple(None), at));
            Kind::Array(rows.collect::<Option<_>>()?)
        }
        // Pig prints a tuple of one null as `()`.
        _ => Kind::Array(
            Some(items(text, '(', ')')?)
                .filter(|items| !items.is_empty())
                .unwrap_or(vec![""])
                .into_iter()
                .map(cell)
                .collect(),
        ),
    };
    Some(Literal { kind, at })
}

/// What stands between the commas that are in no inner bracket.
fn items(text: &str, open: char, close: char) -> Option<Vec<&str>> {
    let inside = text.trim().strip_prefix(open)?.strip_suffix(close)?;
    let mut depth = 0usize;
    let is_end = |char| {
        match char {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        char == ',' && depth == 0
    };
    Some(if inside.is_empty() { vec![] } else { inside.split(is_end).collect() })
}
