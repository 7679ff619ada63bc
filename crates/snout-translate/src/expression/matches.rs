//! MATCHES. Pig runs a simple constant pattern on another engine than Java's, which Spark has.

use snout_data::Type;
use snout_functions::regex::{JavaRegex, MatchesPattern, misreadings};
use snout_plan::{Expr, ExprKind};

use super::casts::undecoded;
use super::constants::is_folded_by_pig;
use super::{folded_text, translate_as};
use crate::context::Context;
use crate::finding::Result;
use crate::python::{BinaryOperator, Piece, Py, pig};
use crate::scope::Scope;

/// The flag that lets a dot match a line break, as it does in the other engine.
const DOT_MATCHES_ALL: &str = "(?s)";

pub(super) fn translate(cx: &mut Context<'_>, scope: &Scope, text: &Expr, pattern: &Expr) -> Result<Py> {
    let mut subject = translate_as(cx, scope, text, &Type::Chararray)?;
    let constant = folded_text(cx, pattern);
    if constant.as_deref().is_some_and(str::is_ascii) {
        subject = undecoded(subject);
    }
    let Some((written, translated)) = constant.as_deref().and_then(|text| Some((text, in_simple_dialect(text)?)))
    else {
        check_java_pattern(cx, pattern);
        if constant.is_none() && is_folded_by_pig(cx, pattern) {
            let message = "Pig computes this pattern before the job and may then read it in its simpler dialect; \
                Spark reads it as Java does";
            cx.warn(Some(pattern.range), message);
        }
        return Ok(pig("matches", [subject, translate_as(cx, scope, pattern, &Type::Chararray)?.or_value()]));
    };
    if counts_units(written) {
        if written.chars().any(|character| character.len_utf16() > 1) {
            let message = "Pig matches this pattern against UTF-16 units, and Spark against whole characters";
            cx.warn(Some(pattern.range), message);
        } else {
            subject = pig("units", [subject]);
        }
    }
    if !reads_the_same_in_java(written) {
        return Ok(pig("matches", [subject, Py::str(translated)]));
    }
    let flag = Piece::Text(DOT_MATCHES_ALL.into());
    let given = match pattern.kind {
        ExprKind::Constant(_) => translate_as(cx, scope, pattern, &Type::Chararray)?.or_value(),
        _ => Py::str(written),
    };
    let regex = match given {
        Py::Format(pieces) => Py::Format([flag].into_iter().chain(pieces).collect()),
        Py::Name(argument) => Py::Format(vec![flag, Piece::Variable(argument)]),
        _ if let Some(test) = as_text_test(&subject, written) => return Ok(test),
        _ if written.contains('.') => Py::str(format!("{DOT_MATCHES_ALL}{written}")),
        _ => Py::str(written),
    };
    Ok(pig("matches", [subject, regex]))
}

/// Warns of a constant pattern that Java 8, which Pig runs on, reads in another way than later releases do.
pub(crate) fn check_java_pattern(cx: &mut Context<'_>, pattern: &Expr) {
    if folded_text(cx, pattern).is_some_and(|text| negates_nested_class(&text)) {
        let message = "on Pig's Java 8, `^` negates neither a nested class nor what follows `&&`; on Spark it does";
        cx.warn(Some(pattern.range), message);
    }
}

fn negates_nested_class(pattern: &str) -> bool {
    let (mut characters, mut is_in_negated_class) = (pattern.chars().peekable(), false);
    while let Some(character) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            '[' if is_in_negated_class => return true,
            '&' if is_in_negated_class && characters.peek() == Some(&'&') => return true,
            '[' if characters.next_if_eq(&'^').is_some() => {
                is_in_negated_class = true;
                // A bracket that comes first is a member.
                characters.next_if_eq(&']');
            }
            ']' => is_in_negated_class = false,
            _ => {}
        }
    }
    false
}

/// What the other engine makes of a pattern, in a syntax that Java reads. `None` if Pig uses Java's engine.
fn in_simple_dialect(pattern: &str) -> Option<String> {
    let meaning = |is_constant| MatchesPattern::new(pattern, is_constant).ok()?.in_rust_syntax();
    let as_constant = meaning(true)?;
    if meaning(false).as_ref() == Some(&as_constant) { None } else { Some(as_constant) }
}

fn reads_the_same_in_java(pattern: &str) -> bool {
    let has_oddity = pattern.as_bytes().windows(2).any(|pair| match pair {
        [b'\\', escaped] => escaped.is_ascii_alphanumeric(),
        [b'*' | b'+' | b'?' | b'}', b'*' | b'{'] | [b'(' | b'|', b'{'] | [b'[', b']'] => true,
        _ => false,
    });
    !has_oddity && !pattern.starts_with('{') && misreadings(pattern).is_empty() && JavaRegex::new(pattern).is_ok()
}

/// Whether it shows that an emoji is two characters to the other engine.
fn counts_units(pattern: &str) -> bool {
    let rest = pattern.replace(r"\\", "").replace(r"\.", "").replace(".*", "");
    let has_wide_repeat =
        pattern.chars().any(|character| character.len_utf16() > 1) && rest.contains(['[', '*', '+', '?', '{']);
    has_wide_repeat || rest.replacen(".+", "", 1).contains('.')
}

/// A plain test, for a pattern that is literal text with or without `.*` on either side.
fn as_text_test(subject: &Py, pattern: &str) -> Option<Py> {
    let rest = pattern.strip_prefix(".*");
    let middle = rest.unwrap_or(pattern).strip_suffix(".*");
    let mut literal = String::new();
    let mut characters = middle.or(rest).unwrap_or(pattern).chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => literal.push(characters.next()?),
            '.' | '*' | '+' | '?' | '|' | '(' | ')' | '[' | ']' | '{' | '}' => return None,
            _ => literal.push(character),
        }
    }
    let method = match (rest, middle) {
        (Some(_), Some(_)) => "contains",
        (Some(_), None) => "endswith",
        (None, Some(_)) => "startswith",
        (None, None) => return Some(subject.clone().binary(BinaryOperator::Equal, Py::str(literal))),
    };
    Some(subject.clone().method(method, [Py::str(literal)]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literal_patterns_become_plain_tests() {
        let test = |pattern| as_text_test(&Py::name("x"), pattern);
        let call = |method, text| Some(Py::name("x").method(method, [Py::str(text)]));
        assert_eq!(test(r".*\.txt"), call("endswith", ".txt"));
        assert_eq!(test("2024-.*"), call("startswith", "2024-"));
        assert_eq!(test(".*pig.*"), call("contains", "pig"));
        assert_eq!(test(r"a\.*"), None);
        assert_eq!(test("a|b.*"), None);
    }

    #[test]
    fn only_simple_patterns_are_in_the_other_dialect() {
        assert_eq!(in_simple_dialect(r"\d+"), None);
        assert_eq!(in_simple_dialect(r#""a""#).as_deref(), Some(r"\x{61}"));
        assert!(reads_the_same_in_java("[a-z]+(x|y).*"));
        for pattern in ["*.txt", r#".*"the".*"#, r"a\tb", "a+{2}", "a||b"] {
            assert!(!reads_the_same_in_java(pattern), "{pattern}");
        }
    }

    #[test]
    fn only_a_class_inside_a_negated_one_differs_between_javas() {
        assert!(["[^a[b]]", "x[^a&&b]", "[a&&[^b[c]]]"].into_iter().all(negates_nested_class));
        assert!(![r"[^\[a]", "[^a][b]", "[a-c&&[^b]]", r"\[^[a]"].into_iter().any(negates_nested_class));
    }

    #[test]
    fn a_single_dot_counts_units() {
        assert!(counts_units("a.b") && counts_units(".+.+") && counts_units("[😀]"));
        assert!(!counts_units(r".*a\.b.+") && !counts_units(".*😀.*"));
    }
}
