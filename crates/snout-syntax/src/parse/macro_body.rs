//! A macro's body, which Pig tokenises and skims at its definition, but parses only when it is called.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use text_size::TextRange;

use super::lexical;
use crate::scan::{self, is_any, range};
use crate::{Diagnostic, Token, TokenKind, tokenize};

/// The indices of the tokens between the braces of a DEFINE, or after a brace that is never closed.
pub(super) fn inside(text: &str, tokens: &[Token]) -> Option<Range<usize>> {
    text[tokens.first()?.range].eq_ignore_ascii_case("define").then_some(())?;
    let open = tokens.iter().position(|token| &text[token.range] == "{")?;
    let mut depth = 0;
    let length = tokens[open..].iter().position(|token| {
        depth += isize::from(&text[token.range] == "{") - isize::from(&text[token.range] == "}");
        depth == 0
    });
    Some(open + 1..length.map_or(tokens.len(), |length| open + length))
}

/// Where the body is, in a statement that defines a macro.
pub(crate) fn range_in(statement: &str) -> Option<TextRange> {
    let tokens = tokens_of(statement);
    let body = inside(statement, &tokens)?;
    Some(TextRange::new(tokens[body.start - 1].range.end(), tokens.get(body.end)?.range.start()))
}

/// What Pig's lexer refuses in the body. Ranges count from its start.
pub(crate) fn lexical_mistakes(body: &str) -> Vec<Diagnostic<TextRange>> {
    let tokens = tokens_of(body);
    let mistakes = lexical::mistakes(body, &tokens).into_iter().map(|guess| guess.diagnostic);
    mistakes.chain(tokens.iter().find_map(|token| unreadable_character(body, token))).collect()
}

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

fn tokens_of(body: &str) -> Vec<Token> {
    tokenize(body).filter(|token| !lexical::is_trivia(body, token)).collect()
}

/// The `$name`s that the body visibly assigns: before `=`, IF or OTHERWISE, in a list before `=`, or after DEFINE.
pub(super) fn assigned_names(body: &str) -> FxHashSet<&str> {
    let words: Vec<_> = tokens_of(body).iter().map(|token| &body[token.range]).collect();
    let word = |index: usize| words.get(index).copied().unwrap_or_default();
    let mut names = FxHashSet::default();
    let mut is_before_equals = false;
    for index in (0..words.len()).rev() {
        is_before_equals = word(index + 1) == "=" || (is_before_equals && is_any(",", &[word(index), word(index + 1)]));
        let is_defined = index > 0 && word(index - 1).eq_ignore_ascii_case("define");
        let name = word(index).strip_prefix('$').filter(|name| scan::parameter_name(name, 0).is_some());
        names.extend(name.filter(|_| is_before_equals || is_defined || is_any(word(index + 1), &["IF", "OTHERWISE"])));
    }
    names
}

/// Each `$name` whose only assignment is a SPLIT branch that follows `$parameter,`. Pig takes the two for a list of
/// results, and so fails to see the name assigned.
pub(super) fn overlooked_branches(body: &str) -> FxHashMap<&str, Option<TextRange>> {
    let tokens = tokens_of(body);
    let word = |index: usize| tokens.get(index).map_or("", |token| &body[token.range]);
    let mut branches = FxHashMap::default();
    for index in (0..tokens.len()).filter(|index| is_any(word(index + 1), &["=", "IF", "OTHERWISE"])) {
        let Some(name) = word(index).strip_prefix('$') else { continue };
        let follows_list =
            index > 1 && word(index - 1) == "," && word(index - 2).starts_with('$') && !word(index - 2).ends_with('}');
        let branch = (follows_list && word(index + 1) != "=").then_some(tokens[index].range);
        branches.entry(name).and_modify(|earlier| *earlier = None).or_insert(branch);
    }
    branches
}

/// Where a result is assigned as `name` or `${name}`, neither of which Pig accepts.
pub(super) fn misspellings(body: &str, name: &str) -> Vec<TextRange> {
    let braced = format!("${{{name}}}");
    let is_misspelt = |word: &str| word == name || word == braced;
    let tokens = tokens_of(body);
    let assignments = tokens.windows(2).filter(|pair| is_misspelt(&body[pair[0].range]) && &body[pair[1].range] == "=");
    assignments.map(|pair| pair[0].range).collect()
}
