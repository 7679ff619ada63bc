//! Rules for mistakes that come from SQL and other languages.

use super::failure_site::FailureSite;
use super::guess::{Guess, Rule};
use crate::scan::{self, is_any};
use crate::tokens::OPERATORS;
use crate::{Diagnostic, TokenKind};

pub(super) const RULES: &[Rule] = &[
    foreign_operator,
    foreign_keyword,
    negated_test,
    like,
    between,
    cast_function,
    sql_statement,
    sql_join,
    type_name,
    missing_colon,
    doubled_quote,
];

/// The tokens of an operator in another language, and how Pig Latin writes that operator.
#[rustfmt::skip]
const FOREIGN_OPERATORS: &[(&[&str], &str)] = &[
    (&["<", ">"], "!="), (&["==", "="], "=="), (&["!=", "="], "!="), (&["=", "<"], "<="), (&["=", "="], "=="),
    (&["!", "="], "!="), (&["<", "="], "<="), (&[">", "="], ">="), (&["=>"], ">="), (&["="], "=="),
    (&["&", "&"], "AND"), (&["&"], "AND"), (&["|", "|"], "OR"), (&["|"], "OR"), (&["!"], "NOT"),
];

fn foreign_operator(site: &FailureSite<'_>) -> Option<Guess> {
    // The parser may have accepted the first of two symbols before it failed.
    for first in [-1, 0] {
        for &(symbols, meant) in FOREIGN_OPERATORS {
            let includes_failure = first + symbols.len() as isize > 0;
            if includes_failure && symbols.iter().zip(first..).all(|(symbol, step)| site.is(step, symbol)) {
                return Some(translate_operator(site, first, symbols, meant));
            }
        }
    }
    None
}

fn translate_operator(site: &FailureSite<'_>, first: isize, symbols: &[&str], meant: &str) -> Guess {
    let last = first + symbols.len() as isize - 1;
    let at = site.cover(first, last);
    if symbols[0] == "|"
        && let Some(clause) = site.last_of(&["GENERATE", "BY", "IF", "WHEN", "("])
        && site.is(clause, "GENERATE")
    {
        return Guess::explain(at, "Pig Latin has no `||`", "`CONCAT(a, b)` joins text");
    }
    let space_after = |step| {
        if meant.starts_with(char::is_alphabetic) && site.touches(step) && !site.is(step, "(") { " " } else { "" }
    };
    let message = format!("Pig Latin writes `{meant}`, not `{}`", &site.text[at]);
    // In some languages `|` joins text, `&` works on bits, and `!` binds tighter than NOT.
    let is_safe = !matches!(symbols, ["|", ..] | ["&"] | ["!"]);
    Guess::rewrite(at, message, &format!("{}{meant}{}", space_after(first - 1), space_after(last))).safe_if(is_safe)
}

fn foreign_keyword(site: &FailureSite<'_>) -> Option<Guess> {
    let (at, meant) = match (site.word(-1).to_ascii_uppercase().as_str(), site.word(0).to_ascii_uppercase().as_str()) {
        ("FOR", "EACH") => (site.cover(-1, 0), "FOREACH"),
        ("ON", "SCHEMA") => (site.cover(-1, 0), "ONSCHEMA"),
        ("SORT", _) => (site.at(-1), "ORDER"),
        ("ALL", _) if site.is(-2, "UNION") => {
            let diagnostic = Diagnostic::syntax(site.at(-1), "UNION takes no ALL, and always keeps duplicates");
            return Some(Guess::clear(diagnostic.fix("remove ALL", site.at(-1).cover(site.before(0)), "").safe()));
        }
        (_, "WHERE" | "ON") => (site.at(0), "BY"),
        (_, "TO" | "IN") if site.is_any(-2, &["STORE", "SPLIT"]) => (site.at(0), "INTO"),
        (_, "ASCENDING") => (site.at(0), "ASC"),
        (_, "DESCENDING") => (site.at(0), "DESC"),
        (_, "WITH") => (site.at(0), "USING"),
        (_, "ELSE") if site.last_of(&["SPLIT"]).is_some() => (site.at(0), "OTHERWISE"),
        (_, "SELECT") => (site.at(0), "GENERATE"),
        _ => return None,
    };
    Some(
        Guess::rewrite(at, format!("Pig Latin writes {meant} here, not `{}`", &site.text[at]), meant)
            .safe_if(matches!(meant, "FOREACH" | "ONSCHEMA" | "INTO" | "ASC" | "DESC")),
    )
}

/// The first token of the operand that ends before the failing token.
fn operand_start(site: &FailureSite<'_>) -> Option<isize> {
    Some(site.previous_outside(&["BY", "IF", "WHEN", "AND", "OR", "NOT", ",", "GENERATE", "="])? + 1)
}

fn negated_test(site: &FailureSite<'_>) -> Option<Guess> {
    if !site.is(0, "NOT") {
        return None;
    }
    if site.is(1, "NULL") {
        return Some(Guess::rewrite(site.at(0), "the test for a value is written `IS NOT NULL`", "IS NOT"));
    }
    let message = format!("Pig Latin has no `NOT {}`", site.word(1).to_ascii_uppercase());
    if site.is_any(1, &["LIKE", "BETWEEN"]) {
        return Some(Guess::explain(site.through(1), message, "it has `NOT x MATCHES 'regex'`, and `x < a OR x > b`"));
    }
    if !site.is_any(1, &["IN", "MATCHES"]) {
        return None;
    }
    let edits = [(site.before(operand_start(site)?), "NOT "), (site.at(0).cover(site.before(1)), "")];
    let diagnostic = Diagnostic::syntax(site.through(1), message);
    Some(Guess::clear(diagnostic.fix_all("put NOT before the whole test", edits)))
}

fn like(site: &FailureSite<'_>) -> Option<Guess> {
    if !site.is_any(0, &["LIKE", "RLIKE", "REGEXP"]) {
        return None;
    }
    let message = format!("Pig Latin has MATCHES, not {}", site.word(0).to_ascii_uppercase());
    let diagnostic = Diagnostic::syntax(site.at(0), message).note("its regular expression must match the whole text");
    if !site.is(0, "LIKE") || !site.is_kind(1, TokenKind::String) {
        return Some(Guess::clear(diagnostic.fix("write `MATCHES`", site.at(0), "MATCHES")));
    }
    let meant = format!("MATCHES {}", like_as_regex(site.word(1)));
    Some(Guess::clear(diagnostic.fix(format!("write `{meant}`"), site.through(1), meant)))
}

fn like_as_regex(pattern: &str) -> String {
    let mut regex = String::new();
    for character in pattern.chars() {
        match character {
            '%' => regex.push_str(".*"),
            '_' => regex.push('.'),
            '.' | '*' | '+' | '?' | '(' | ')' | '|' | '$' => regex.extend(['[', character, ']']),
            '[' | ']' | '{' | '}' | '^' => regex.extend(['\\', '\\', character]),
            _ => regex.push(character),
        }
    }
    regex
}

fn between(site: &FailureSite<'_>) -> Option<Guess> {
    if !site.is(0, "BETWEEN") {
        return None;
    }
    let (first, and) = (operand_start(site)?, site.next_outside(1, &["AND"]));
    let last = site.next_outside(and + 1, &["AND", "OR", ";", ",", "?", "THEN", "PARALLEL"]) - 1;
    if !(site.is(and, "AND") && first < 0 && last > and) {
        return None;
    }
    let upper = format!(" {} <=", &site.text[site.cover(first, -1)]);
    let edits = [(site.before(first), "("), (site.at(0), ">="), (site.after(and), &upper), (site.after(last), ")")];
    let diagnostic = Diagnostic::syntax(site.at(0), "Pig Latin has no BETWEEN");
    Some(Guess::clear(diagnostic.fix_all("compare with both ends", edits)))
}

fn cast_function(site: &FailureSite<'_>) -> Option<Guess> {
    let open = site.innermost_bracket()?;
    if !(site.is(0, "AS") && site.is(open - 1, "CAST")) {
        return None;
    }
    let close = site.next_outside(1, &[]);
    let ty = pig_type(site.word(1)).unwrap_or(site.word(1)).to_ascii_lowercase();
    let (before, after) = if open == -2 { (format!("({ty})"), "") } else { (format!("({ty})("), ")") };
    let edits = [(site.cover(open - 1, open), before.as_str()), (site.after(-1).cover(site.at(close)), after)];
    let diagnostic = Diagnostic::syntax(site.cover(open - 1, close), "a cast is written `(type)value`");
    Some(Guess::clear(diagnostic.fix_all(format!("cast with `({ty})`"), edits)))
}

fn sql_statement(site: &FailureSite<'_>) -> Option<Guess> {
    if site.is(-1, "SELECT") {
        return Some(Guess::explain(
            site.at(-1),
            "Pig Latin has no SELECT",
            "`FOREACH relation GENERATE a, b` picks fields",
        ));
    }
    if site.is(-1, "DISTINCT") && site.is(-2, "(") && site.is_word(-3) && !is_any(site.word(-3), OPERATORS) {
        let note = "write a block: `FOREACH g { unique = DISTINCT bag.field; GENERATE COUNT(unique); }`";
        return Some(Guess::explain(site.at(-1), "DISTINCT cannot stand in a function's arguments", note));
    }
    if site.is_any(0, &["WHERE", "HAVING"]) && !site.is(-2, "FILTER") {
        let message = format!("Pig Latin has no {}", site.word(0));
        return Some(Guess::explain(site.at(0), message, "FILTER picks rows, in a statement of its own"));
    }
    None
}

fn sql_join(site: &FailureSite<'_>) -> Option<Guess> {
    const FORM: &str = "a join is written `JOIN a BY x, b BY y`, and an outer one `JOIN a BY x LEFT OUTER, b BY y`";
    if site.is_any(-1, &["LEFT", "RIGHT", "FULL", "INNER", "OUTER"]) && site.is(-2, "=") {
        return Some(Guess::explain(
            site.cover(-1, 0),
            format!("a statement cannot start with {}", site.word(-1)),
            FORM,
        ));
    }
    site.last_of(&["JOIN"])?;
    if site.is(0, "INNER") {
        let diagnostic = Diagnostic::syntax(site.at(0), "JOIN takes no INNER, and is inner unless it says otherwise");
        return Some(Guess::clear(diagnostic.fix("remove INNER", site.after(-1).cover(site.at(0)), "").safe()));
    }
    if site.is(0, "OUTER") && !site.is(-1, "OUTER") {
        return Some(Guess::explain(site.at(0), "expected LEFT, RIGHT or FULL before OUTER", FORM));
    }
    if site.is(-2, "JOIN") && site.is(0, ",") {
        return Some(Guess::explain(site.at(-1), "each input of a JOIN needs its own BY", FORM));
    }
    None
}

fn pig_type(foreign: &str) -> Option<&'static str> {
    Some(match foreign.to_ascii_lowercase().as_str() {
        "string" | "str" | "text" | "varchar" | "char" | "character" => "chararray",
        "integer" | "smallint" | "tinyint" | "short" => "int",
        "bigint" => "long",
        "real" | "number" | "numeric" => "double",
        "decimal" => "bigdecimal",
        "bool" => "boolean",
        "date" | "time" | "timestamp" => "datetime",
        "byte" | "bytes" | "binary" | "blob" => "bytearray",
        _ => return None,
    })
}

fn type_keywords() -> Vec<&'static str> {
    let mut keywords = snout_data::Type::SIMPLE.map(|ty| ty.keyword()).to_vec();
    keywords.extend(["tuple", "bag", "map"]);
    keywords
}

/// `AS (name:string)` or `(string)name`
fn type_name(site: &FailureSite<'_>) -> Option<Guess> {
    let is_cast = site.is(-3, "(") && site.is(-1, ")");
    let step = if is_cast { -2 } else { 0 };
    if !(site.is_kind(step, TokenKind::Name) && (is_cast || site.is(-1, ":"))) {
        return None;
    }
    let word = site.word(step);
    let meant = pig_type(word).or_else(|| scan::nearest(word, type_keywords()))?;
    let has_size = !is_cast && site.is(1, "(") && site.is_kind(2, TokenKind::Number);
    let at = if has_size { site.through(site.next_outside(2, &[])) } else { site.at(step) };
    Some(Guess::rewrite(at, format!("Pig has no type `{word}`"), meant))
}

/// `AS (name chararray)`
fn missing_colon(site: &FailureSite<'_>) -> Option<Guess> {
    let is_type = pig_type(site.word(0)).is_some() || site.is_any(0, &type_keywords());
    if !(is_type && site.is_word(-1) && site.is_any(-2, &["(", ",", "AS", "{"])) {
        return None;
    }
    let meant = format!(":{}", pig_type(site.word(0)).unwrap_or(site.word(0)));
    let diagnostic = Diagnostic::syntax(site.cover(-1, 0), "expected `:` between a field's name and its type");
    Some(Guess::clear(diagnostic.fix("add `:`", site.after(-1).cover(site.at(0)), meant)))
}

/// `'it''s'`
fn doubled_quote(site: &FailureSite<'_>) -> Option<Guess> {
    if !(site.is_kind(-1, TokenKind::String) && site.is_kind(0, TokenKind::String) && site.touches(-1)) {
        return None;
    }
    let middle = usize::from(site.at(0).start());
    Some(Guess::rewrite(scan::range(middle - 1, middle + 1), "a quote inside a string is written `\\'`", "\\'"))
}
