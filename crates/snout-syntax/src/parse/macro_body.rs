//! A macro's body, which Pig tokenises and skims at its definition, but parses only when it is called.
//! See Pig's class `PigMacro`, and the conformance case macros/syntax-error-in-an-uncalled-body.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use text_size::TextRange;

use super::lexical::{self, tokens_without_comments};
use crate::scan::{self, is_any, range};
use crate::tokens::brace_depth_change;
use crate::{Diagnostic, Token, TokenKind};

/// The indices of the tokens between the braces of a DEFINE, or after a brace that is never closed.
pub(super) fn inside(text: &str, tokens: &[Token]) -> Option<Range<usize>> {
    if !text[tokens.first()?.range].eq_ignore_ascii_case("define") {
        return None;
    }
    let open = tokens.iter().position(|token| &text[token.range] == "{")?;
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().skip(open) {
        depth += brace_depth_change(&text[token.range]);
        if depth == 0 {
            return Some(open + 1..index);
        }
    }
    Some(open + 1..tokens.len())
}

/// Where the body is, in a statement that defines a macro.
pub(crate) fn range_in(statement: &str) -> Option<TextRange> {
    let tokens = tokens_without_comments(statement);
    let body = inside(statement, &tokens)?;
    Some(TextRange::new(tokens[body.start - 1].range.end(), tokens.get(body.end)?.range.start()))
}

/// What Pig's lexer refuses in the body. Ranges count from its start.
pub(crate) fn lexical_mistakes(body: &str) -> Vec<Diagnostic<TextRange>> {
    let tokens = tokens_without_comments(body);
    let mistakes = lexical::mistakes(body, &tokens).into_iter().map(|guess| guess.diagnostic);
    mistakes.chain(tokens.iter().find_map(|token| unreadable_character(body, token))).collect()
}

/// See the conformance cases macros/underscore-after-a-braced-parameter and
/// syntax-more/parameter-after-two-colons-in-a-macro.
fn unreadable_character(body: &str, token: &Token) -> Option<Diagnostic<TextRange>> {
    const CAUSE: &str = "Pig cuts the body into words before it replaces parameters";
    let word = &body[token.range];
    match token.kind {
        TokenKind::Unknown => Some(Diagnostic::syntax(token.range, format!("Pig Latin has no use for `{word}` here"))),
        TokenKind::Parameter if !word.contains("${template:") => {
            let start = usize::from(token.range.start());
            let Some(found) = ["}_", "$_", "{_"].iter().find_map(|pair| word.find(pair)) else {
                return Some(lexical::dangling_colons(word, start)?.note(format!("{CAUSE}: `${{x}}::$y` works")));
            };
            let underscore = range(start + found + 1, start + found + 2);
            let diagnostic = Diagnostic::syntax(underscore, "no word of a macro can start with `_`");
            Some(diagnostic.note(format!("{CAUSE}: `total_$x` works")))
        }
        _ => None,
    }
}

/// The `$name`s that the body visibly assigns: before `=`, IF or OTHERWISE, in a list before `=`, or after DEFINE.
pub(super) fn assigned_names(body: &str) -> FxHashSet<&str> {
    let tokens = tokens_without_comments(body);
    let word = |index: usize| tokens.get(index).map_or("", |token| &body[token.range]);
    let mut names = FxHashSet::default();
    let mut is_before_equals = false;
    for index in (0..tokens.len()).rev() {
        let (current, next) = (word(index), word(index + 1));
        let continues_list = current == "," || next == ",";
        is_before_equals = next == "=" || (is_before_equals && continues_list);
        let is_defined = index > 0 && word(index - 1).eq_ignore_ascii_case("define");
        let is_assigned = is_before_equals || is_defined || is_any(next, &["IF", "OTHERWISE"]);
        if is_assigned
            && let Some(name) = current.strip_prefix('$')
            && scan::parameter_name(name, 0).is_some()
        {
            names.insert(name);
        }
    }
    names
}

/// Finds each `$name` whose only assignment is a SPLIT branch that follows `$parameter,`, as `$b` does in
/// `SPLIT r INTO $a IF x < $n, $b OTHERWISE`. Pig takes `$n, $b` for a list of results, and so does not see that
/// `$b` is assigned. See `PigMacro.validate`.
pub(super) fn overlooked_branches(body: &str) -> FxHashMap<&str, TextRange> {
    let tokens = tokens_without_comments(body);
    let word = |index: usize| tokens.get(index).map_or("", |token| &body[token.range]);
    let mut assigned = FxHashSet::default();
    let mut branches = FxHashMap::default();
    for (index, token) in tokens.iter().enumerate() {
        let Some(name) = word(index).strip_prefix('$') else { continue };
        if !is_any(word(index + 1), &["=", "IF", "OTHERWISE"]) {
            continue;
        }
        let follows_list =
            index > 1 && word(index - 1) == "," && word(index - 2).starts_with('$') && !word(index - 2).ends_with('}');
        if !assigned.insert(name) {
            branches.remove(name);
        } else if follows_list && word(index + 1) != "=" {
            branches.insert(name, token.range);
        }
    }
    branches
}

/// Where a result is assigned as `name` or `${name}`, neither of which Pig accepts.
/// See the conformance case syntax-more/macro-result-in-braces.
pub(super) fn misspellings(body: &str, name: &str) -> Vec<TextRange> {
    let braced = crate::ast::placeholder_for(name);
    let mut misspellings = Vec::new();
    for pair in tokens_without_comments(body).windows(2) {
        let word = &body[pair[0].range];
        if (word == name || word == braced) && &body[pair[1].range] == "=" {
            misspellings.push(pair[0].range);
        }
    }
    misspellings
}
