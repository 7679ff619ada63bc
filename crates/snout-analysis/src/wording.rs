//! Small phrases that many messages share.

use std::fmt::Display;

use snout_data::Type;

const LISTED_ITEMS: usize = 12;
const SHOWN_CHARACTERS: usize = 60;

/// The candidate that the user most likely meant: one that differs only in case, or by a few letters.
pub fn nearest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = written.to_ascii_lowercase();
    let allowed = (wanted.len() / 3).min(3);
    let mut close = Vec::new();
    for candidate in candidates {
        let may_be_close = candidate.len().abs_diff(wanted.len()) <= allowed && candidate.len() <= SHOWN_CHARACTERS;
        if candidate == written || !may_be_close {
            continue;
        }
        let distance = strsim::osa_distance(&wanted, &candidate.to_ascii_lowercase());
        if distance <= allowed {
            close.push((distance, candidate));
        }
    }
    let (_, closest) = close.into_iter().min()?;
    Some(closest)
}

/// "`a`, `b` and `c`", cut short where there are many.
pub fn list<T: Display>(items: impl ExactSizeIterator<Item = T>, conjunction: &str) -> String {
    let total = items.len();
    let mut words: Vec<String> = items.take(LISTED_ITEMS).map(|item| format!("`{item}`")).collect();
    if total > LISTED_ITEMS {
        words.push(format!("{} more", total - LISTED_ITEMS));
    }
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// "1 column" or "3 columns".
pub fn count(number: usize, noun: &str) -> String {
    let ending = match (number, noun.ends_with('s')) {
        (1, _) => "",
        (_, true) => "es",
        (_, false) => "s",
    };
    format!("{number} {noun}{ending}")
}

/// "an int", or "a bag `{(n: int)}`".
pub fn a_type(ty: &Type) -> String {
    match ty {
        Type::Int => "an int".to_owned(),
        Type::Unset => "a value without a type".to_owned(),
        _ if ty.fields().is_some() || matches!(ty, Type::Map(Some(_))) => {
            format!("a {} `{}`", ty.keyword(), excerpt(&ty.to_string()))
        }
        _ => format!("a {}", ty.keyword()),
    }
}

/// The start of a text, on one line.
pub fn excerpt(text: &str) -> String {
    let mut words = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let mut shown: String = words.by_ref().take(SHOWN_CHARACTERS).collect();
    if words.next().is_some() {
        shown.push('…');
    }
    shown
}
