//! Mistakes that come from SQL and other languages.

use super::site::{Guess, Rule, Site};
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

fn foreign_operator(site: &Site<'_>) -> Option<Guess> {
    #[rustfmt::skip]
    const MEANINGS: &[(&[&str], &str)] = &[
        (&["<", ">"], "!="), (&["==", "="], "=="), (&["!=", "="], "!="), (&["=", "<"], "<="), (&["=", "="], "=="),
        (&["!", "="], "!="), (&["<", "="], "<="), (&[">", "="], ">="), (&["=>"], ">="), (&["="], "=="),
        (&["&", "&"], "AND"), (&["&"], "AND"), (&["|", "|"], "OR"), (&["|"], "OR"), (&["!"], "NOT"),
    ];
    let stands_at =
        |first: isize, symbols: &[&str]| symbols.iter().zip(first..).all(|(symbol, step)| site.is(step, symbol));
    let (first, (symbols, meant)) = [-1, 0].into_iter().find_map(|first| {
        let fits = |(symbols, _): &&(&[&str], _)| stands_at(first, symbols) && first + symbols.len() as isize > 0;
        Some((first, MEANINGS.iter().find(fits)?))
    })?;
    let last = first + symbols.len() as isize - 1;
    let at = site.cover(first, last);
    if symbols[0] == "|"
        && site.last_of(&["GENERATE", "BY", "IF", "WHEN", "("]).is_some_and(|step| site.is(step, "GENERATE"))
    {
        return Some(Guess::explain(at, "Pig Latin has no `||`", "`CONCAT(a, b)` joins text"));
    }
    let pad = |step| {
        if meant.starts_with(char::is_alphabetic) && site.touches(step) && !site.is(step, "(") { " " } else { "" }
    };
    let message = format!("Pig Latin writes `{meant}`, not `{}`", &site.text[at]);
    // Elsewhere `|` joins text, `&` works on bits, and `!` binds tighter than NOT.
    let is_safe = !matches!(symbols, ["|", ..] | ["&"] | ["!"]);
    Some(Guess::rewrite(at, message, &format!("{}{meant}{}", pad(first - 1), pad(last))).safe_if(is_safe))
}

fn foreign_keyword(site: &Site<'_>) -> Option<Guess> {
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
fn operand_start(site: &Site<'_>) -> Option<isize> {
    Some(site.previous_outside(&["BY", "IF", "WHEN", "AND", "OR", "NOT", ",", "GENERATE", "="])? + 1)
}

fn negated_test(site: &Site<'_>) -> Option<Guess> {
    site.is(0, "NOT").then_some(())?;
    if site.is(1, "NULL") {
        return Some(Guess::rewrite(site.at(0), "the test for a value is written `IS NOT NULL`", "IS NOT"));
    }
    let message = format!("Pig Latin has no `NOT {}`", site.word(1).to_ascii_uppercase());
    if site.is_any(1, &["LIKE", "BETWEEN"]) {
        return Some(Guess::explain(site.through(1), message, "it has `NOT x MATCHES 'regex'`, and `x < a OR x > b`"));
    }
    site.is_any(1, &["IN", "MATCHES"]).then_some(())?;
    let edits = [(site.before(operand_start(site)?), "NOT "), (site.at(0).cover(site.before(1)), "")];
    let diagnostic = Diagnostic::syntax(site.through(1), message);
    Some(Guess::clear(diagnostic.fix_all("put NOT before the whole test", edits)))
}

fn like(site: &Site<'_>) -> Option<Guess> {
    site.is_any(0, &["LIKE", "RLIKE", "REGEXP"]).then_some(())?;
    let message = format!("Pig Latin has MATCHES, not {}", site.word(0).to_ascii_uppercase());
    let diagnostic = Diagnostic::syntax(site.at(0), message).note("its regular expression must match the whole text");
    if !site.is(0, "LIKE") || !site.is_kind(1, TokenKind::String) {
        return Some(Guess::clear(diagnostic.fix("write `MATCHES`", site.at(0), "MATCHES")));
    }
    let translate = |character| match character {
        '%' => ".*".to_owned(),
        '_' => ".".to_owned(),
        '.' | '*' | '+' | '?' | '(' | ')' | '|' | '$' => format!("[{character}]"),
        '[' | ']' | '{' | '}' | '^' => format!("\\\\{character}"),
        _ => character.to_string(),
    };
    let meant = format!("MATCHES {}", site.word(1).chars().map(translate).collect::<String>());
    Some(Guess::clear(diagnostic.fix(format!("write `{meant}`"), site.through(1), meant)))
}

fn between(site: &Site<'_>) -> Option<Guess> {
    site.is(0, "BETWEEN").then_some(())?;
    let (first, and) = (operand_start(site)?, site.next_outside(1, &["AND"]));
    let last = site.next_outside(and + 1, &["AND", "OR", ";", ",", "?", "THEN", "PARALLEL"]) - 1;
    let upper = format!(" {} <=", &site.text[site.cover(first, -1)]);
    let edits = [(site.before(first), "("), (site.at(0), ">="), (site.after(and), &upper), (site.after(last), ")")];
    let diagnostic = Diagnostic::syntax(site.at(0), "Pig Latin has no BETWEEN");
    (site.is(and, "AND") && first < 0 && last > and)
        .then(|| Guess::clear(diagnostic.fix_all("compare with both ends", edits)))
}

fn cast_function(site: &Site<'_>) -> Option<Guess> {
    let open = *site.open_brackets().first().filter(|&&open| site.is(0, "AS") && site.is(open - 1, "CAST"))?;
    let close = site.next_outside(1, &[]);
    let ty = pig_type(site.word(1)).map_or_else(|| site.word(1).to_ascii_lowercase(), str::to_owned);
    let (before, after) = if open == -2 { (format!("({ty})"), "") } else { (format!("({ty})("), ")") };
    let edits = [(site.cover(open - 1, open), before.as_str()), (site.after(-1).cover(site.at(close)), after)];
    let diagnostic = Diagnostic::syntax(site.cover(open - 1, close), "a cast is written `(type)value`");
    Some(Guess::clear(diagnostic.fix_all(format!("cast with `({ty})`"), edits)))
}

fn sql_statement(site: &Site<'_>) -> Option<Guess> {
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
    let is_filter = site.is_any(0, &["WHERE", "HAVING"]) && !site.is(-2, "FILTER");
    is_filter.then(|| {
        Guess::explain(
            site.at(0),
            format!("Pig Latin has no {}", site.word(0)),
            "FILTER picks rows, in a statement of its own",
        )
    })
}

fn sql_join(site: &Site<'_>) -> Option<Guess> {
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
    (site.is(-2, "JOIN") && site.is(0, ","))
        .then(|| Guess::explain(site.at(-1), "each input of a JOIN needs its own BY", FORM))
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

fn type_name(site: &Site<'_>) -> Option<Guess> {
    let is_cast = site.is(-3, "(") && site.is(-1, ")");
    let step = if is_cast { -2 } else { 0 };
    (site.is_kind(step, TokenKind::Name) && (is_cast || site.is(-1, ":"))).then_some(())?;
    let word = site.word(step);
    let simple = snout_data::Type::SIMPLE.map(|ty| ty.keyword());
    let meant = pig_type(word).or_else(|| scan::nearest(word, simple.into_iter().chain(["tuple", "bag", "map"])))?;
    let has_size = !is_cast && site.is(1, "(") && site.is_kind(2, TokenKind::Number);
    let at = if has_size { site.through(site.next_outside(2, &[])) } else { site.at(step) };
    Some(Guess::rewrite(at, format!("Pig has no type `{word}`"), meant))
}

fn missing_colon(site: &Site<'_>) -> Option<Guess> {
    let is_type =
        pig_type(site.word(0)).is_some() || snout_data::Type::SIMPLE.iter().any(|ty| site.is(0, ty.keyword()));
    let is_type = is_type || site.is_any(0, &["tuple", "bag", "map"]);
    (is_type && site.is_word(-1) && site.is_any(-2, &["(", ",", "AS", "{"])).then_some(())?;
    let meant = format!(":{}", pig_type(site.word(0)).unwrap_or(site.word(0)));
    let diagnostic = Diagnostic::syntax(site.cover(-1, 0), "expected `:` between a field's name and its type");
    Some(Guess::clear(diagnostic.fix("add `:`", site.after(-1).cover(site.at(0)), meant)))
}

fn doubled_quote(site: &Site<'_>) -> Option<Guess> {
    (site.is_kind(-1, TokenKind::String) && site.is_kind(0, TokenKind::String) && site.touches(-1)).then_some(())?;
    let middle = usize::from(site.at(0).start());
    Some(Guess::rewrite(scan::range(middle - 1, middle + 1), "a quote inside a string is written `\\'`", "\\'"))
}
