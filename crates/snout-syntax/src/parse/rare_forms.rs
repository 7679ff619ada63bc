//! Forms that only an accident of Pig's grammar allows. Each is read as the plain form that means the same, which keeps
//! them out of the grammar that editors use.

use text_size::TextRange;

use super::failure_site::FailureSite;
use super::reading::Reading;
use crate::TokenKind;

/// How many brackets before a failure are tried as the start of a cast.
const MOST_CANDIDATES: usize = 4;

/// Rewrites `alias = DEFINE ...` and `(DEFINE ...)` as the DEFINE alone, and `(DISTINCT a)` as `=> (DISTINCT a)`.
/// See the conformance cases syntax-rare/alias-before-define, syntax-rare/define-in-parens and
/// syntax-rare/bare-parens-macro.
pub(super) fn plain_head(reading: &Reading) -> Option<Reading> {
    let tokens = &reading.tokens;
    let first = tokens.first()?;
    let has_alias = reading.is_word(1, "=") && first.kind != TokenKind::Symbol && !crate::is_reserved(reading.word(0));
    let head = if has_alias { 2 } else { usize::from(reading.is_word(0, "=>")) };
    let before = |index: usize| TextRange::new(first.range.start(), tokens[index].range.start());
    if head > 0 && reading.is_word(head, "define") {
        return Some(reading.edited([(before(head), "")]));
    }
    let mut last = tokens.len() - 1;
    if last > 0 && reading.is_word(last, ";") {
        last -= 1;
    }
    if reading.is_word(head, "(") && reading.is_word(head + 1, "define") && reading.is_word(last, ")") {
        return Some(reading.edited([(before(head + 1), ""), (tokens[last].range, "")]));
    }
    if reading.is_word(0, "(") {
        return Some(reading.edited([(before(0), "=> ")]));
    }
    None
}

/// The readings in which a cast before the failure, such as `([(int)])m`, gets its keyword `map`.
/// See the conformance case syntax-rare/cast-map-tuple.
pub(super) fn spelt_map_casts(reading: &Reading, site: &FailureSite<'_>) -> impl Iterator<Item = Reading> {
    let may_start = |&at: &isize| site.is(at - 1, "(") && site.is(at, "[") && site.is_any(at + 1, &["(", "{", "["]);
    site.steps_back().filter(may_start).take(MOST_CANDIDATES).map(|step| reading.edited([(site.before(step), "map")]))
}
