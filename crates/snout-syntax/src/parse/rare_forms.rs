//! Forms that only an accident of Pig's grammar allows. Each is read as the plain form that means the same, which keeps
//! them out of the grammar that editors use.

use text_size::TextRange;

use super::reading::Reading;
use super::site::Site;
use crate::TokenKind;

/// How many brackets before a failure are tried as the start of a cast.
const MOST_CANDIDATES: usize = 4;

/// Without the idle alias of `alias = DEFINE ...`, and with a `=>` before an operator that stands alone in parentheses.
pub(super) fn plain_head(reading: &Reading) -> Option<Reading> {
    let (text, tokens) = (reading.text.as_str(), &reading.tokens);
    let is = |index: usize, word: &str| tokens.get(index).is_some_and(|at| text[at.range].eq_ignore_ascii_case(word));
    let first = tokens.first()?;
    let has_alias = is(1, "=") && first.kind != TokenKind::Symbol && !crate::is_reserved(&text[first.range]);
    let head = if has_alias { 2 } else { usize::from(is(0, "=>")) };
    let before = |index: usize| TextRange::new(first.range.start(), tokens[index].range.start());
    if head > 0 && is(head, "define") {
        return Some(reading.edited([(before(head), "")]));
    }
    let last = tokens.len() - 1 - usize::from(tokens.len() > 1 && is(tokens.len() - 1, ";"));
    if is(head, "(") && is(head + 1, "define") && is(last, ")") {
        return Some(reading.edited([(before(head + 1), ""), (tokens[last].range, "")]));
    }
    is(0, "(").then(|| reading.edited([(before(0), "=> ")]))
}

/// The readings in which a cast such as `([(int)])m` before the failure spells its `map`.
pub(super) fn spelt_map_casts(reading: &Reading, site: &Site<'_>) -> impl Iterator<Item = Reading> {
    let may_start = |&at: &isize| site.is(at - 1, "(") && site.is(at, "[") && site.is_any(at + 1, &["(", "{", "["]);
    site.steps_back().filter(may_start).take(MOST_CANDIDATES).map(|step| reading.edited([(site.before(step), "map")]))
}
