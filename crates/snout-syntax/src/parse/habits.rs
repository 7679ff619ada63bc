//! Rules for mistakes that come from a wrong idea of Pig Latin. The comment on each rule shows a mistake that it finds.

use super::failure_site::FailureSite;
use super::guess::{Guess, Rule};
use crate::scan;
use crate::tokens::{OPERATORS, is_keyword};
use crate::{Diagnostic, KEYWORDS, TokenKind};

pub(super) const RULES: &[Rule] = &[
    block_after_generate,
    parallel_after_block,
    second_statement,
    second_operator,
    nameless_statement,
    macro_argument,
    keyword_before_colon,
    empty_type,
    all_fields,
    map_key,
    unquoted_string,
    clause_order,
    bare_keys,
    sort_keys,
    projected_input,
    bare_conditional,
    top_level_operator,
];

/// The rules that fit many mistakes, and so are tried after the others.
pub(super) const LAST_RESORTS: &[Rule] = &[odd_name, bad_number, misspelt_keyword, unknown_operator];

/// `b = FOREACH a { ... } PARALLEL 2;`
fn parallel_after_block(site: &FailureSite<'_>) -> Option<Guess> {
    if !(site.is(-1, "PARALLEL") && site.is(-2, "}") && site.is_kind(0, TokenKind::Number)) {
        return None;
    }
    let diagnostic = Diagnostic::syntax(site.cover(-1, 0), "PARALLEL cannot follow a block")
        .note("it belongs on the GROUP that feeds the block")
        .fix("remove PARALLEL", site.after(-2).cover(site.at(0)), "");
    Some(Guess::clear(diagnostic))
}

/// `b = DISTINCT a c = DISTINCT b;`
fn second_statement(site: &FailureSite<'_>) -> Option<Guess> {
    if !(site.is_word(0) && site.is(1, "=") && site.is_any(2, OPERATORS) && site.open_brackets().is_empty()) {
        return None;
    }
    let diagnostic = Diagnostic::syntax(site.at(-1), "expected `;` at the end of the statement");
    Some(Guess::unclear(diagnostic.fix("add `;`", site.after(-1), ";").safe()))
}

/// `b = ORDER a BY x LIMIT 3;`
fn second_operator(site: &FailureSite<'_>) -> Option<Guess> {
    let follows_operand = !site.is_kind(-1, TokenKind::Keyword) || site.is_any(-1, &["ASC", "DESC"]);
    let is_used_as_name = site.is_any(-1, &[",", "("]) || site.is_any(1, &[",", ")", ";", "="]);
    let is_operator = site.is_any(0, &["LIMIT", "ORDER", "GROUP", "FILTER"]) && !is_used_as_name;
    if !(is_operator && follows_operand && site.open_brackets().is_empty()) {
        return None;
    }
    let message = format!("{} needs a statement of its own", site.word(0).to_ascii_uppercase());
    Some(Guess::explain(site.at(0), message, "each statement applies one operator, and names its result"))
}

/// `b = SPLIT a INTO ...`
fn nameless_statement(site: &FailureSite<'_>) -> Option<Guess> {
    if !(site.is_any(-1, &["SPLIT", "ASSERT", "DUMP", "DESCRIBE"]) && site.is(-2, "=") && site.is_first(-3)) {
        return None;
    }
    let message = format!("{} gives no relation, so it takes no alias", site.word(-1).to_ascii_uppercase());
    let alias = site.at(-3).cover(site.before(-1));
    Some(Guess::unclear(Diagnostic::syntax(site.cover(-3, -1), message).fix("remove the alias", alias, "")))
}

/// `b = my_macro(a, x > 1);`
fn macro_argument(site: &FailureSite<'_>) -> Option<Guess> {
    let open = *site.open_brackets().last()?;
    let is_call = site.is_kind(open - 1, TokenKind::Name) && (site.is_first(open - 1) || site.is(open - 2, "="));
    let is_operator = site.is_kind(0, TokenKind::Symbol) && !site.is_any(0, &[",", ")", ";"]);
    if !(is_call && site.is(open, "(") && is_operator) {
        return None;
    }
    let at = site.cover(site.previous_outside(&[","])? + 1, site.next_outside(0, &[",", ";"]) - 1);
    let mut diagnostic =
        Diagnostic::syntax(at, "a macro's argument must be in quotes, unless it is a name or a plain number");
    if !site.text[at].contains('\'') {
        diagnostic = diagnostic.fix("add quotes", at, format!("'{}'", &site.text[at]));
    }
    Some(Guess::unclear(diagnostic))
}

/// `(c ? CASE ... END:0)`. See the conformance case syntax-more/end-touching-a-colon.
fn keyword_before_colon(site: &FailureSite<'_>) -> Option<Guess> {
    if !(site.is_kind(0, TokenKind::Name) && is_keyword(site.word(0)) && site.last_of(&["?"]).is_some()) {
        return None;
    }
    let diagnostic = Diagnostic::syntax(site.at(0), "Pig reads a keyword that touches `:` as a name");
    Some(Guess::clear(diagnostic.fix("add a space", site.after(0), " ").safe()))
}

/// `AS (tags:map)`
fn empty_type(site: &FailureSite<'_>) -> Option<Guess> {
    if !site.is_any(-2, &[":", "("]) {
        return None;
    }
    let meant = match site.word(-1).to_ascii_lowercase().as_str() {
        "bag" => "bag{}",
        "map" => "map[]",
        "tuple" => "tuple()",
        _ => return None,
    };
    Some(Guess::rewrite(site.at(-1), format!("the type is written `{meant}`"), meant))
}

/// `GENERATE t.*`
fn all_fields(site: &FailureSite<'_>) -> Option<Guess> {
    if !(site.is(-1, ".") && site.is(0, "*")) {
        return None;
    }
    let note = "`FLATTEN(t)` gives all the fields of a tuple, and `*` those of the row";
    Some(Guess::explain(site.cover(-1, 0), "Pig Latin has no `.*`", note))
}

/// `m['key']`, `t[0]` or `m#key`
fn map_key(site: &FailureSite<'_>) -> Option<Guess> {
    if site.is(0, "[") && site.is_kind(1, TokenKind::String) && site.is(2, "]") {
        return Some(Guess::rewrite(
            site.through(2),
            "a map is read with `#`, not with brackets",
            &format!("#{}", site.word(1)),
        ));
    }
    if site.is(0, "[") && site.is_kind(1, TokenKind::Number) && site.is(2, "]") {
        return Some(Guess::rewrite(
            site.through(2),
            "a tuple is read with `.$`, not with brackets",
            &format!(".${}", site.word(1)),
        ));
    }
    if site.is(-1, "#") && (site.is_word(0) || site.is_kind(0, TokenKind::Number)) {
        return Some(Guess::rewrite(
            site.at(0),
            "the key after `#` must be a string in quotes",
            &format!("'{}'", site.word(0)),
        ));
    }
    None
}

/// `LOAD data/x.tsv`, `USING replicated` or `PigStorage(|)`
fn unquoted_string(site: &FailureSite<'_>) -> Option<Guess> {
    if site.is_at_end() || site.is_kind(0, TokenKind::Keyword) || site.is_any(0, &[";", ")"]) {
        return None;
    }
    let is_path = site.is_any(-1, &["LOAD", "IMPORT"]) || (site.is(-1, "INTO") && site.is(-3, "STORE"));
    let is_strategy = site.is(-1, "USING") && site.is_any(0, &["replicated", "skewed", "merge", "collected", "bloom"]);
    let (message, enders): (_, &[&str]) = if is_path {
        ("a path must be in single quotes", &[";"])
    } else if is_strategy {
        ("the strategy after USING must be in single quotes", &[";"])
    } else if site.is_any(-1, &["(", ","]) && !site.is(site.last_of(&["USING", "DEFINE", "AS"])?, "AS") {
        ("these arguments must be strings in single quotes", &[",", ")"])
    } else {
        return None;
    };
    let last = site.steps_from(0).find(|&step| !site.touches(step) || site.is_any(step + 1, enders))?;
    let at = site.through(last);
    let text = &site.text[at];
    if text.contains(['\'', '\\']) {
        return None;
    }
    Some(Guess::clear(Diagnostic::syntax(at, message).fix("add quotes", at, format!("'{text}'"))))
}

/// `LOAD 'a' AS (x) USING PigStorage()`
fn clause_order(site: &FailureSite<'_>) -> Option<Guess> {
    let first = site.previous_outside(&["AS", "LOAD"])?;
    if !(site.is(0, "USING") && site.is(first, "AS")) {
        return None;
    }
    let last = site.next_outside(1, &[";", "PARALLEL"]) - 1;
    let using = format!("{} ", &site.text[site.through(last)]);
    let edits = [(site.before(first), using.as_str()), (site.after(-1).cover(site.at(last)), "")];
    let diagnostic = Diagnostic::syntax(site.at(0), "USING must come before AS");
    Some(Guess::unclear(diagnostic.fix_all("move USING before AS", edits)))
}

/// `GROUP a BY x, y`
fn bare_keys(site: &FailureSite<'_>) -> Option<Guess> {
    let by = site.previous_outside(&["BY"])?;
    if !(site.is(by, "BY") && site.is_any(by - 2, &["GROUP", "COGROUP"]) && site.has_since(by, &[","])) {
        return None;
    }
    let end = site.next_outside(by + 1, &[";", "USING", "PARALLEL", "PARTITION"]);
    let edits = [(site.before(by + 1), "("), (site.after(end - 1), ")")];
    let diagnostic = Diagnostic::syntax(site.cover(by + 1, end - 1), "several keys must be in parentheses");
    Some(Guess::clear(diagnostic.fix_all("add parentheses", edits)))
}

/// `ORDER a BY (x, y)` or `ORDER a BY x + 1`
fn sort_keys(site: &FailureSite<'_>) -> Option<Guess> {
    let by = site.last_of(&["BY"])?;
    if !site.is_any(by - 2, &["ORDER", "RANK"]) || site.has_since(by, &[";", "USING"]) {
        return None;
    }
    if site.is(0, ",") && site.is(by + 1, "(") {
        let close = site.next_outside(by + 2, &[]);
        let edits = [(site.at(by + 1), if site.touches(by) { " " } else { "" }), (site.at(close), "")];
        let diagnostic = Diagnostic::syntax(site.cover(by + 1, close), "sort keys are listed without parentheses");
        return Some(Guess::clear(diagnostic.fix_all("remove the parentheses", edits)));
    }
    let is_expression = site.is_any(0, &["(", ".", "#", "+", "-", "*", "/"]) && !site.is(-1, "BY");
    if !is_expression {
        return None;
    }
    let at = site.cover(-1, site.next_outside(0, &[",", ";", "ASC", "DESC"]) - 1);
    Some(Guess::explain(at, "a sort key must be a field, not an expression", "compute it with FOREACH first"))
}

/// `DISTINCT a.x`
fn projected_input(site: &FailureSite<'_>) -> Option<Guess> {
    if !(site.is(0, ".") && site.is_any(-2, OPERATORS) && site.open_brackets().is_empty()) {
        return None;
    }
    let message = format!("{} takes a whole relation, not its fields", site.word(-2).to_ascii_uppercase());
    Some(Guess::explain(site.cover(-1, 1), message, "pick the fields with FOREACH first"))
}

/// `GENERATE x > 1 ? a : b`
fn bare_conditional(site: &FailureSite<'_>) -> Option<Guess> {
    if !site.is(0, "?") {
        return None;
    }
    let first = site.previous_outside(&["GENERATE", "BY", ",", "=", ":", "THEN", "ELSE"])? + 1;
    let last = site.next_outside(1, &[",", ";", "AS", "WHEN", "END"]) - 1;
    let diagnostic = Diagnostic::syntax(site.at(0), "`condition ? a : b` must be in parentheses");
    Some(Guess::clear(diagnostic.fix_all("add parentheses", [(site.before(first), "("), (site.after(last), ")")])))
}

/// `FOREACH g { b = GROUP a BY x; ... }`
fn top_level_operator(site: &FailureSite<'_>) -> Option<Guess> {
    let is_nested = site.is(site.innermost_bracket()?, "{");
    let is_operator = site.is_any(-1, OPERATORS) || site.is_any(-1, &["SPLIT", "DUMP", "DESCRIBE"]);
    let is_allowed = site.is_any(-1, &["FILTER", "ORDER", "DISTINCT", "LIMIT", "CROSS", "FOREACH"]) && site.is(-2, "=");
    let has_input = site.is_kind(0, TokenKind::Name) || site.is_kind(0, TokenKind::String);
    if !(is_nested && is_operator && has_input && !is_allowed && site.is_any(-2, &["=", ";", "{"])) {
        return None;
    }
    let note = "a block holds `alias = ...;` with FILTER, ORDER, DISTINCT, LIMIT, CROSS, FOREACH or an expression";
    Some(Guess::explain(
        site.at(-1),
        format!("{} cannot stand here in a block", site.word(-1).to_ascii_uppercase()),
        note,
    ))
}

/// `FOREACH g GENERATE { b = ...; }`
fn block_after_generate(site: &FailureSite<'_>) -> Option<Guess> {
    let brace = site.innermost_bracket()?;
    if !(site.is(brace - 1, "GENERATE") && site.is(brace, "{") && site.is(brace + 2, "=")) {
        return None;
    }
    let note = "write `FOREACH relation { alias = ...; GENERATE ...; }`";
    Some(Guess::explain(site.cover(brace - 1, brace), "GENERATE belongs inside the block", note))
}

/// `b = SUMMARISE a;`
fn unknown_operator(site: &FailureSite<'_>) -> Option<Guess> {
    let has_input = site.is_word(0) || site.is_kind(0, TokenKind::String);
    let is_first = site.is(-2, "=") && site.is_kind(-1, TokenKind::Name) && site.open_brackets().is_empty();
    if !(has_input && is_first && !is_keyword(site.word(-1))) {
        return None;
    }
    let message = format!("expected an operator, such as LOAD, FILTER or FOREACH, found `{}`", site.word(-1));
    Some(Guess::unclear(Diagnostic::syntax(site.at(-1), message)))
}

/// `AS (first-name)`, `_x` or `2nd`
fn odd_name(site: &FailureSite<'_>) -> Option<Guess> {
    let is_odd = site.word(0).starts_with(|first: char| first == '_' || (!first.is_ascii() && first.is_alphabetic()));
    let is_joined =
        site.is_any(0, &["-", "."]) && site.is_word(-1) && site.touches(-1) && site.is_word(1) && site.touches(0);
    let starts_with_digit = site.is_kind(0, TokenKind::Number) && site.is_word(1) && site.touches(0);
    let is_declared = site.is_any(-2, &["(", ",", "AS"]) && site.last_of(&["AS"]).is_some();
    let note = "a name starts with a letter from A to Z, and holds only those letters, digits and `_`";
    if is_joined && is_declared {
        return Some(Guess::explain(site.cover(-1, 1), format!("a name cannot hold `{}`", site.word(0)), note));
    }
    if !(is_odd || starts_with_digit) {
        return None;
    }
    let verb = if site.is_word(-1) && site.touches(-1) { "hold" } else { "start with" };
    Some(Guess::explain(site.at(0), format!("a name cannot {verb} `{}`", site.word(0)), note))
}

/// `1.` or `1.5d`
fn bad_number(site: &FailureSite<'_>) -> Option<Guess> {
    if !(site.is_kind(-1, TokenKind::Number) && site.touches(-1)) {
        return None;
    }
    if site.is(0, ".") {
        return Some(Guess::rewrite(site.cover(-1, 0), "a number cannot end in `.`", &format!("{}.0", site.word(-1))));
    }
    if !site.is(0, "d") {
        return None;
    }
    let meant = if site.word(-1).contains('.') { site.word(-1).to_owned() } else { format!("{}.0", site.word(-1)) };
    Some(Guess::rewrite(site.cover(-1, 0), "a double is written without `d`", &meant))
}

/// `b = FITLER a BY x;`
fn misspelt_keyword(site: &FailureSite<'_>) -> Option<Guess> {
    let (step, meant) = if site.is(-2, "=") && site.is_kind(-1, TokenKind::Name) {
        (-1, scan::nearest(site.word(-1), OPERATORS.iter().copied())?)
    } else if site.is_word(0) && !is_keyword(site.word(0)) {
        (0, scan::nearest(site.word(0), keywords_that_fit(site))?)
    } else {
        return None;
    };
    Some(Guess::rewrite(site.at(step), format!("expected {meant}, found `{}`", site.word(step)), meant))
}

/// Keywords of two letters are left out, because too many names are close to one.
fn keywords_that_fit(site: &FailureSite<'_>) -> Vec<&'static str> {
    let candidates = site.failure.candidates();
    let mut keywords = Vec::new();
    for &keyword in KEYWORDS {
        let kind = if keyword == "NULL" { "null" } else { keyword };
        if keyword.len() > 2 && candidates.contains(&kind) {
            keywords.push(keyword);
        }
    }
    keywords
}
