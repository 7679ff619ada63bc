//! Mistakes that come from a wrong idea of Pig Latin.

use super::site::{Guess, Rule, Site};
use crate::scan;
use crate::tokens::{OPERATORS, is_keyword};
use crate::{Diagnostic, KEYWORDS, TokenKind};

pub(super) const RULES: &[Rule] = &[
    block_after_generate,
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

fn second_operator(site: &Site<'_>) -> Option<Guess> {
    if site.is(-1, "PARALLEL") && site.is(-2, "}") && site.is_kind(0, TokenKind::Number) {
        let diagnostic = Diagnostic::syntax(site.cover(-1, 0), "PARALLEL cannot follow a block")
            .note("it belongs on the GROUP that feeds the block")
            .fix("remove PARALLEL", site.after(-2).cover(site.at(0)), "");
        return Some(Guess::clear(diagnostic));
    }
    if site.is_word(0) && site.is(1, "=") && site.is_any(2, OPERATORS) && site.open_brackets().is_empty() {
        let diagnostic = Diagnostic::syntax(site.at(-1), "expected `;` at the end of the statement");
        return Some(Guess::unclear(diagnostic.fix("add `;`", site.after(-1), ";").safe()));
    }
    let follows_operand = !site.is_kind(-1, TokenKind::Keyword) || site.is_any(-1, &["ASC", "DESC"]);
    let is_second =
        site.is_any(0, &["LIMIT", "ORDER", "GROUP", "FILTER"]) && follows_operand && !site.is_any(-1, &[",", "("]);
    let is_second = is_second && !site.is_any(1, &[",", ")", ";", "="]) && site.open_brackets().is_empty();
    let message = format!("{} needs a statement of its own", site.word(0).to_ascii_uppercase());
    is_second.then(|| Guess::explain(site.at(0), message, "each statement applies one operator, and names its result"))
}

fn nameless_statement(site: &Site<'_>) -> Option<Guess> {
    (site.is_any(-1, &["SPLIT", "ASSERT", "DUMP", "DESCRIBE"]) && site.is(-2, "=") && site.is_first(-3))
        .then_some(())?;
    let message = format!("{} gives no relation, so it takes no alias", site.word(-1).to_ascii_uppercase());
    let alias = site.at(-3).cover(site.before(-1));
    Some(Guess::unclear(Diagnostic::syntax(site.cover(-3, -1), message).fix("remove the alias", alias, "")))
}

fn macro_argument(site: &Site<'_>) -> Option<Guess> {
    let open = *site.open_brackets().last()?;
    let is_call = site.is_kind(open - 1, TokenKind::Name) && (site.is_first(open - 1) || site.is(open - 2, "="));
    (is_call && site.is(open, "(") && site.is_kind(0, TokenKind::Symbol) && !site.is_any(0, &[",", ")", ";"]))
        .then_some(())?;
    let at = site.cover(site.previous_outside(&[","])? + 1, site.next_outside(0, &[",", ";"]) - 1);
    let diagnostic =
        Diagnostic::syntax(at, "a macro's argument must be in quotes, unless it is a name or a plain number");
    let is_plain = !site.text[at].contains('\'');
    Some(Guess::unclear(if is_plain {
        diagnostic.fix("add quotes", at, format!("'{}'", &site.text[at]))
    } else {
        diagnostic
    }))
}

fn keyword_before_colon(site: &Site<'_>) -> Option<Guess> {
    (site.is_kind(0, TokenKind::Name) && is_keyword(site.word(0)) && site.last_of(&["?"]).is_some()).then_some(())?;
    let diagnostic = Diagnostic::syntax(site.at(0), "Pig reads a keyword that touches `:` as a name");
    Some(Guess::clear(diagnostic.fix("add a space", site.after(0), " ").safe()))
}

fn empty_type(site: &Site<'_>) -> Option<Guess> {
    let (keyword, brackets) =
        [("bag", "{}"), ("map", "[]"), ("tuple", "()")].into_iter().find(|(ty, _)| site.is(-1, ty))?;
    let message = format!("the type is written `{keyword}{brackets}`");
    site.is_any(-2, &[":", "("]).then(|| Guess::rewrite(site.at(-1), message, &format!("{keyword}{brackets}")))
}

fn all_fields(site: &Site<'_>) -> Option<Guess> {
    let note = "`FLATTEN(t)` gives all the fields of a tuple, and `*` those of the row";
    (site.is(-1, ".") && site.is(0, "*")).then(|| Guess::explain(site.cover(-1, 0), "Pig Latin has no `.*`", note))
}

fn map_key(site: &Site<'_>) -> Option<Guess> {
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

fn unquoted_string(site: &Site<'_>) -> Option<Guess> {
    let is_path = site.is_any(-1, &["LOAD", "IMPORT"]) || (site.is(-1, "INTO") && site.is(-3, "STORE"));
    let is_strategy = site.is(-1, "USING") && site.is_any(0, &["replicated", "skewed", "merge", "collected", "bloom"]);
    let is_argument = site.is_any(-1, &["(", ","])
        && site.last_of(&["USING", "DEFINE", "AS"]).is_some_and(|step| !site.is(step, "AS"));
    (!site.is_at_end() && !site.is_kind(0, TokenKind::Keyword) && !site.is_any(0, &[";", ")"])).then_some(())?;
    let (message, enders): (_, &[&str]) = match () {
        () if is_path => ("a path must be in single quotes", &[";"]),
        () if is_strategy => ("the strategy after USING must be in single quotes", &[";"]),
        () if is_argument => ("these arguments must be strings in single quotes", &[",", ")"]),
        () => return None,
    };
    let last = site.steps_from(0).find(|&step| !site.touches(step) || site.is_any(step + 1, enders))?;
    let text = &site.text[site.through(last)];
    let diagnostic = Diagnostic::syntax(site.through(last), message);
    (!text.contains(['\'', '\\']))
        .then(|| Guess::clear(diagnostic.fix("add quotes", site.through(last), format!("'{text}'"))))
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
        .then(|| Guess::explain(at, "a sort key must be a field, not an expression", "compute it with FOREACH first"))
}

fn projected_input(site: &Site<'_>) -> Option<Guess> {
    (site.is(0, ".") && site.is_any(-2, OPERATORS) && site.open_brackets().is_empty()).then_some(())?;
    let message = format!("{} takes a whole relation, not its fields", site.word(-2).to_ascii_uppercase());
    Some(Guess::explain(site.cover(-1, 1), message, "pick the fields with FOREACH first"))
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
    Some(Guess::explain(
        site.at(-1),
        format!("{} cannot stand here in a block", site.word(-1).to_ascii_uppercase()),
        note,
    ))
}

fn block_after_generate(site: &Site<'_>) -> Option<Guess> {
    let brace = *site.open_brackets().first().filter(|&&step| site.is(step, "{") && site.is(step - 1, "GENERATE"))?;
    let note = "write `FOREACH relation { alias = ...; GENERATE ...; }`";
    site.is(brace + 2, "=")
        .then(|| Guess::explain(site.cover(brace - 1, brace), "GENERATE belongs inside the block", note))
}

fn unknown_operator(site: &Site<'_>) -> Option<Guess> {
    let has_input = site.is_word(0) || site.is_kind(0, TokenKind::String);
    let is_first = site.is(-2, "=") && site.is_kind(-1, TokenKind::Name) && site.open_brackets().is_empty();
    let message = format!("expected an operator, such as LOAD, FILTER or FOREACH, found `{}`", site.word(-1));
    (has_input && is_first && !is_keyword(site.word(-1)))
        .then(|| Guess::unclear(Diagnostic::syntax(site.at(-1), message)))
}

fn odd_name(site: &Site<'_>) -> Option<Guess> {
    let is_odd = site.word(0).starts_with(|first: char| first == '_' || (!first.is_ascii() && first.is_alphabetic()));
    let is_joined =
        site.is_any(0, &["-", "."]) && site.is_word(-1) && site.touches(-1) && site.is_word(1) && site.touches(0);
    let starts_with_digit = site.is_kind(0, TokenKind::Number) && site.is_word(1) && site.touches(0);
    let is_declared = site.is_any(-2, &["(", ",", "AS"]) && site.last_of(&["AS"]).is_some();
    let note = "a name starts with a letter from A to Z, and holds only those letters, digits and `_`";
    if is_joined && is_declared {
        return Some(Guess::explain(site.cover(-1, 1), format!("a name cannot hold `{}`", site.word(0)), note));
    }
    let verb = if site.is_word(-1) && site.touches(-1) { "hold" } else { "start with" };
    (is_odd || starts_with_digit)
        .then(|| Guess::explain(site.at(0), format!("a name cannot {verb} `{}`", site.word(0)), note))
}

fn bad_number(site: &Site<'_>) -> Option<Guess> {
    (site.is_kind(-1, TokenKind::Number) && site.touches(-1)).then_some(())?;
    if site.is(0, ".") {
        return Some(Guess::rewrite(site.cover(-1, 0), "a number cannot end in `.`", &format!("{}.0", site.word(-1))));
    }
    let meant = if site.word(-1).contains('.') { site.word(-1).to_owned() } else { format!("{}.0", site.word(-1)) };
    site.is(0, "d").then(|| Guess::rewrite(site.cover(-1, 0), "a double is written without `d`", &meant))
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
    Some(Guess::rewrite(site.at(step), format!("expected {meant}, found `{}`", site.word(step)), meant))
}
