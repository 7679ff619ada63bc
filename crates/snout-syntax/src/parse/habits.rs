//! Mistakes that come from SQL and other languages, or from a wrong idea of Pig Latin.

use text_size::TextRange;

use super::site::{Guess, Site};
use crate::scan::{self, is_any};
use crate::tokens::{OPERATORS, is_keyword};
use crate::{Diagnostic, KEYWORDS, TokenKind};

type Rule = fn(&Site<'_>) -> Option<Guess>;

const RULES: &[Rule] = &[
    foreign_operator,
    foreign_keyword,
    negated_test,
    like,
    between,
    cast_function,
    sql_statement,
    sql_join,
    second_operator,
    type_name,
    missing_colon,
    map_key,
    unquoted_string,
    doubled_quote,
    clause_order,
    bare_keys,
    sort_keys,
    projected_input,
    bare_conditional,
    top_level_operator,
    odd_name,
    bad_number,
    misspelt_keyword,
];

pub(super) fn guesses<'a>(site: &'a Site<'_>) -> impl Iterator<Item = Guess> + 'a {
    RULES.iter().filter_map(move |rule| rule(site))
}

fn rewrite(at: TextRange, message: impl Into<String>, meant: &str) -> Guess {
    Guess::clear(Diagnostic::syntax(at, message).fix(format!("write `{}`", meant.trim()), at, meant))
}

fn explain(at: TextRange, message: impl Into<String>, note: &str) -> Option<Guess> {
    Some(Guess::unclear(Diagnostic::syntax(at, message).note(note)))
}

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
        return explain(at, "Pig Latin has no `||`", "`CONCAT(a, b)` joins text");
    }
    let pad = |step| {
        if meant.starts_with(char::is_alphabetic) && site.touches(step) && !site.is(step, "(") { " " } else { "" }
    };
    let message = format!("Pig Latin writes `{meant}`, not `{}`", &site.text[at]);
    Some(rewrite(at, message, &format!("{}{meant}{}", pad(first - 1), pad(last))))
}

fn foreign_keyword(site: &Site<'_>) -> Option<Guess> {
    let (at, meant) = match (site.word(-1).to_ascii_uppercase().as_str(), site.word(0).to_ascii_uppercase().as_str()) {
        ("FOR", "EACH") => (site.cover(-1, 0), "FOREACH"),
        ("ON", "SCHEMA") => (site.cover(-1, 0), "ONSCHEMA"),
        ("SORT", _) => (site.at(-1), "ORDER"),
        ("ALL", _) if site.is(-2, "UNION") => {
            let diagnostic = Diagnostic::syntax(site.at(-1), "UNION takes no ALL, and always keeps duplicates");
            return Some(Guess::clear(diagnostic.fix("remove ALL", site.at(-1).cover(site.before(0)), "")));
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
    Some(rewrite(at, format!("Pig Latin writes {meant} here, not `{}`", &site.text[at]), meant))
}

/// The first token of the operand that ends before the failing token.
fn operand_start(site: &Site<'_>) -> Option<isize> {
    Some(site.previous_outside(&["BY", "IF", "WHEN", "AND", "OR", "NOT", ",", "GENERATE", "="])? + 1)
}

fn negated_test(site: &Site<'_>) -> Option<Guess> {
    site.is(0, "NOT").then_some(())?;
    if site.is(1, "NULL") {
        return Some(rewrite(site.at(0), "the test for a value is written `IS NOT NULL`", "IS NOT"));
    }
    site.is_any(1, &["IN", "MATCHES", "LIKE", "BETWEEN"]).then_some(())?;
    let test = site.word(1).to_ascii_uppercase();
    let edits = [(site.before(operand_start(site)?), "NOT "), (site.at(0).cover(site.before(1)), "")];
    let diagnostic = Diagnostic::syntax(site.through(1), format!("Pig Latin has no `NOT {test}`"));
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
        return explain(site.at(-1), "Pig Latin has no SELECT", "`FOREACH relation GENERATE a, b` picks fields");
    }
    if site.is(-1, "DISTINCT") && site.is(-2, "(") && site.is_word(-3) && !is_any(site.word(-3), OPERATORS) {
        let note = "write a block: `FOREACH g { unique = DISTINCT bag.field; GENERATE COUNT(unique); }`";
        return explain(site.at(-1), "DISTINCT cannot stand in a function's arguments", note);
    }
    let is_filter = site.is_any(0, &["WHERE", "HAVING"]) && !site.is(-2, "FILTER");
    is_filter.then(|| {
        explain(
            site.at(0),
            format!("Pig Latin has no {}", site.word(0)),
            "FILTER picks rows, in a statement of its own",
        )
    })?
}

fn sql_join(site: &Site<'_>) -> Option<Guess> {
    const FORM: &str = "a join is written `JOIN a BY x, b BY y`, and an outer one `JOIN a BY x LEFT OUTER, b BY y`";
    if site.is_any(-1, &["LEFT", "RIGHT", "FULL", "INNER", "OUTER"]) && site.is(-2, "=") {
        return explain(site.cover(-1, 0), format!("a statement cannot start with {}", site.word(-1)), FORM);
    }
    site.last_of(&["JOIN"])?;
    if site.is(0, "INNER") {
        let diagnostic = Diagnostic::syntax(site.at(0), "JOIN takes no INNER, and is inner unless it says otherwise");
        return Some(Guess::clear(diagnostic.fix("remove INNER", site.after(-1).cover(site.at(0)), "")));
    }
    if site.is(0, "OUTER") && !site.is(-1, "OUTER") {
        return explain(site.at(0), "expected LEFT, RIGHT or FULL before OUTER", FORM);
    }
    (site.is(-2, "JOIN") && site.is(0, ","))
        .then(|| explain(site.at(-1), "each input of a JOIN needs its own BY", FORM))?
}

fn second_operator(site: &Site<'_>) -> Option<Guess> {
    if site.is(0, "PARALLEL") && site.is(-1, "}") && site.is_kind(1, TokenKind::Number) {
        let diagnostic = Diagnostic::syntax(site.through(1), "PARALLEL cannot follow a block")
            .note("it belongs on the GROUP that feeds the block")
            .fix("remove PARALLEL", site.after(-1).cover(site.at(1)), "");
        return Some(Guess::clear(diagnostic));
    }
    if site.is_word(0) && site.is(1, "=") && site.is_any(2, OPERATORS) && site.open_brackets().is_empty() {
        let diagnostic = Diagnostic::syntax(site.at(-1), "expected `;` at the end of the statement");
        return Some(Guess::unclear(diagnostic.fix("add `;`", site.after(-1), ";")));
    }
    let follows_operand = !site.is_kind(-1, TokenKind::Keyword) || site.is_any(-1, &["ASC", "DESC"]);
    let is_second =
        site.is_any(0, &["LIMIT", "ORDER", "GROUP", "FILTER"]) && follows_operand && !site.is_any(-1, &[",", "("]);
    let is_second = is_second && !site.is_any(1, &[",", ")", ";", "="]) && site.open_brackets().is_empty();
    let message = format!("{} needs a statement of its own", site.word(0).to_ascii_uppercase());
    is_second.then(|| explain(site.at(0), message, "each statement applies one operator, and names its result"))?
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
    Some(rewrite(at, format!("Pig has no type `{word}`"), meant))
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

fn map_key(site: &Site<'_>) -> Option<Guess> {
    if site.is(0, "[") && site.is_kind(1, TokenKind::String) && site.is(2, "]") {
        return Some(rewrite(
            site.through(2),
            "a map is read with `#`, not with brackets",
            &format!("#{}", site.word(1)),
        ));
    }
    if site.is(0, "[") && site.is_kind(1, TokenKind::Number) && site.is(2, "]") {
        return Some(rewrite(
            site.through(2),
            "a tuple is read with `.$`, not with brackets",
            &format!(".${}", site.word(1)),
        ));
    }
    if site.is(-1, "#") && (site.is_word(0) || site.is_kind(0, TokenKind::Number)) {
        return Some(rewrite(
            site.at(0),
            "the key after `#` must be a string in quotes",
            &format!("'{}'", site.word(0)),
        ));
    }
    None
}

fn unquoted_string(site: &Site<'_>) -> Option<Guess> {
    let is_path = site.is_any(-1, &["LOAD", "IMPORT"]) || (site.is(-1, "INTO") && site.is(-3, "STORE"));
    let is_strategy = site.is(-1, "USING") && site.is_any(0, &["replicated", "skewed", "merge", "collected", "bloom"]);
    let is_argument = site.is_any(-1, &["(", ","])
        && site.last_of(&["USING", "DEFINE", "AS"]).is_some_and(|step| !site.is(step, "AS"));
    (!site.is_at_end() && !site.is_kind(0, TokenKind::Keyword) && !site.is_any(0, &[";", ")"])).then_some(())?;
    let (message, enders): (_, &[&str]) = match () {
        () if is_path => ("a path must be in single quotes", &[";"]),
        () if is_strategy => ("the strategy after USING must be in single quotes", &[";"]),
        () if is_argument => ("a constructor's arguments must be strings in single quotes", &[",", ")"]),
        () => return None,
    };
    let last = site.steps_from(0).find(|&step| !site.touches(step) || site.is_any(step + 1, enders))?;
    let text = &site.text[site.through(last)];
    let diagnostic = Diagnostic::syntax(site.through(last), message);
    (!text.contains(['\'', '\\']))
        .then(|| Guess::clear(diagnostic.fix("add quotes", site.through(last), format!("'{text}'"))))
}

fn doubled_quote(site: &Site<'_>) -> Option<Guess> {
    (site.is_kind(-1, TokenKind::String) && site.is_kind(0, TokenKind::String) && site.touches(-1)).then_some(())?;
    let middle = usize::from(site.at(0).start());
    Some(rewrite(scan::range(middle - 1, middle + 1), "a quote inside a string is written `\\'`", "\\'"))
}

fn clause_order(site: &Site<'_>) -> Option<Guess> {
    let first = site.previous_outside(&["AS", "LOAD"]).filter(|&step| site.is(0, "USING") && site.is(step, "AS"))?;
    let last = site.next_outside(1, &[";", "PARALLEL"]) - 1;
    let using = format!("{} ", &site.text[site.through(last)]);
    let edits = [(site.before(first), using.as_str()), (site.after(-1).cover(site.at(last)), "")];
    let diagnostic = Diagnostic::syntax(site.at(0), "USING must come before AS");
    Some(Guess::unclear(diagnostic.fix_all("move USING before AS", edits)))
}

fn bare_keys(site: &Site<'_>) -> Option<Guess> {
    let by = site.previous_outside(&["BY"]).filter(|&by| site.is(by, "BY"))?;
    (site.is_any(by - 2, &["GROUP", "COGROUP"])
        && site.steps_back().take_while(|&step| step > by).any(|step| site.is(step, ",")))
    .then_some(())?;
    let end = site.next_outside(by + 1, &[";", "USING", "PARALLEL", "PARTITION"]);
    let edits = [(site.before(by + 1), "("), (site.after(end - 1), ")")];
    let diagnostic = Diagnostic::syntax(site.cover(by + 1, end - 1), "several keys must be in parentheses");
    Some(Guess::clear(diagnostic.fix_all("add parentheses", edits)))
}

fn sort_keys(site: &Site<'_>) -> Option<Guess> {
    let by = site.last_of(&["BY"]).filter(|&by| site.is_any(by - 2, &["ORDER", "RANK"]))?;
    site.steps_back().take_while(|&step| step > by).all(|step| !site.is_any(step, &[";", "USING"])).then_some(())?;
    if site.is(0, ",") && site.is(by + 1, "(") {
        let close = site.next_outside(by + 2, &[]);
        let edits = [(site.at(by + 1), if site.touches(by) { " " } else { "" }), (site.at(close), "")];
        let diagnostic = Diagnostic::syntax(site.cover(by + 1, close), "sort keys are listed without parentheses");
        return Some(Guess::clear(diagnostic.fix_all("remove the parentheses", edits)));
    }
    let is_expression = site.is_any(0, &["(", ".", "#", "+", "-", "*", "/"]) && !site.is(-1, "BY");
    let at = site.cover(-1, site.next_outside(0, &[",", ";", "ASC", "DESC"]) - 1);
    is_expression
        .then(|| explain(at, "a sort key must be a field, not an expression", "compute it with FOREACH first"))?
}

fn projected_input(site: &Site<'_>) -> Option<Guess> {
    (site.is(0, ".") && site.is_any(-2, OPERATORS) && site.open_brackets().is_empty()).then_some(())?;
    let message = format!("{} takes a whole relation, not its fields", site.word(-2).to_ascii_uppercase());
    explain(site.cover(-1, 1), message, "pick the fields with FOREACH first")
}

fn bare_conditional(site: &Site<'_>) -> Option<Guess> {
    site.is(0, "?").then_some(())?;
    let first = site.previous_outside(&["GENERATE", "BY", ",", "=", ":", "THEN", "ELSE"])? + 1;
    let last = site.next_outside(1, &[",", ";", "AS", "WHEN", "END"]) - 1;
    let diagnostic = Diagnostic::syntax(site.at(0), "`condition ? a : b` must be in parentheses");
    Some(Guess::clear(diagnostic.fix_all("add parentheses", [(site.before(first), "("), (site.after(last), ")")])))
}

fn top_level_operator(site: &Site<'_>) -> Option<Guess> {
    let is_nested = site.open_brackets().first().is_some_and(|&step| site.is(step, "{"));
    let is_operator = site.is_any(-1, OPERATORS) || site.is_any(-1, &["SPLIT", "DUMP", "DESCRIBE"]);
    let is_allowed = site.is_any(-1, &["FILTER", "ORDER", "DISTINCT", "LIMIT", "CROSS", "FOREACH"]) && site.is(-2, "=");
    let has_input = site.is_kind(0, TokenKind::Name) || site.is_kind(0, TokenKind::String);
    (is_nested && is_operator && has_input && !is_allowed && site.is_any(-2, &["=", ";", "{"])).then_some(())?;
    let note = "a block holds `alias = ...;` with FILTER, ORDER, DISTINCT, LIMIT, CROSS, FOREACH or an expression";
    explain(site.at(-1), format!("{} cannot stand here in a block", site.word(-1).to_ascii_uppercase()), note)
}

fn odd_name(site: &Site<'_>) -> Option<Guess> {
    let is_odd = site.word(0).starts_with(|first: char| first == '_' || (!first.is_ascii() && first.is_alphabetic()));
    let is_joined =
        site.is_any(0, &["-", "."]) && site.is_word(-1) && site.touches(-1) && site.is_word(1) && site.touches(0);
    let starts_with_digit = site.is_kind(0, TokenKind::Number) && site.is_word(1) && site.touches(0);
    let is_declared = site.is_any(-2, &["(", ",", "AS"]) && site.last_of(&["AS"]).is_some();
    let note = "a name starts with a letter from A to Z, and holds only those letters, digits and `_`";
    if is_joined && is_declared {
        return explain(site.cover(-1, 1), format!("a name cannot hold `{}`", site.word(0)), note);
    }
    let verb = if site.is_word(-1) && site.touches(-1) { "hold" } else { "start with" };
    (is_odd || starts_with_digit)
        .then(|| explain(site.at(0), format!("a name cannot {verb} `{}`", site.word(0)), note))?
}

fn bad_number(site: &Site<'_>) -> Option<Guess> {
    (site.is_kind(-1, TokenKind::Number) && site.touches(-1)).then_some(())?;
    if site.is(0, ".") {
        return Some(rewrite(site.cover(-1, 0), "a number cannot end in `.`", &format!("{}.0", site.word(-1))));
    }
    let meant = if site.word(-1).contains('.') { site.word(-1).to_owned() } else { format!("{}.0", site.word(-1)) };
    site.is(0, "d").then(|| rewrite(site.cover(-1, 0), "a double is written without `d`", &meant))
}

fn misspelt_keyword(site: &Site<'_>) -> Option<Guess> {
    let candidates = site.failure.candidates();
    let (step, meant) = match (site.is(-2, "="), site.is_word(0)) {
        (true, _) if site.is_kind(-1, TokenKind::Name) => {
            (-1, scan::nearest(site.word(-1), OPERATORS.iter().copied())?)
        }
        (_, true) if !is_keyword(site.word(0)) => {
            let fits =
                |keyword: &&str| candidates.contains(keyword) || (*keyword == "NULL" && candidates.contains(&"null"));
            (0, scan::nearest(site.word(0), KEYWORDS.iter().copied().filter(fits).filter(|keyword| keyword.len() > 2))?)
        }
        _ => return None,
    };
    Some(rewrite(site.at(step), format!("expected {meant}, found `{}`", site.word(step)), meant))
}
