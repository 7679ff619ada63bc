//! A statement as it is read after any repairs, and the loop that makes them.

use snout_diagnostic::MOST_REPEATS_SHOWN;
use text_size::{TextRange, TextSize};

use super::site::{Guess, Site};
use super::tree::{Outline, Tree};
use super::{Parsed, expected, habits, lexical, lower, macro_body, rare_forms, slips, sql, unreadable};
use crate::ast::Statement;
use crate::cut::ends_for_grunt;
use crate::{Diagnostic, Dialect, FileId, MappedText, Token, TokenKind, tokenize};

/// Each repair costs a few parses, so these keep the work on a broken statement in proportion to its length.
const MAX_REPAIRS: usize = 12;
const LONGEST_REPAIRED: usize = 64 << 10;

#[derive(Clone)]
pub(super) struct Reading {
    pub(super) text: MappedText,
    pub(super) reader: Dialect,
    /// Without comments, or the inside of a macro's body.
    pub(super) tokens: Vec<Token>,
    /// Where keywords were written that are read as names.
    names: Vec<TextSize>,
}

impl Reading {
    pub(super) fn new(text: &str, reader: Dialect) -> Reading {
        Reading::of(MappedText::of_file(FileId::SCRIPT, text.into()), reader, Vec::new())
    }

    fn of(text: MappedText, reader: Dialect, names: Vec<TextSize>) -> Reading {
        let mut tokens: Vec<_> =
            tokenize(text.as_str()).filter(|token| !lexical::is_trivia(text.as_str(), token)).collect();
        if let Some(body) = macro_body::inside(text.as_str(), &tokens) {
            tokens.drain(body);
        }
        if !names.is_empty() {
            for token in tokens.iter_mut().filter(|token| token.kind == TokenKind::Keyword) {
                if text.exact_span(token.range).is_some_and(|span| names.contains(&span.range.start())) {
                    token.kind = TokenKind::Name;
                }
            }
        }
        Reading { text, reader, tokens, names }
    }

    pub(super) fn edited<S: AsRef<str>>(&self, edits: impl IntoIterator<Item = (TextRange, S)>) -> Reading {
        Reading::of(self.text.replace(edits), self.reader, self.names.clone())
    }

    fn with_name(&self, keyword: TextRange) -> Reading {
        let names = self.names.iter().copied().chain([self.written(keyword).start()]).collect();
        Reading::of(self.text.clone(), self.reader, names)
    }

    pub(super) fn written(&self, at: TextRange) -> TextRange {
        self.text.span(at).range
    }

    fn locate(&self, diagnostic: &Diagnostic<TextRange>) -> Diagnostic<TextRange> {
        diagnostic.relocate(|at| self.written(at), |at| Some(self.text.exact_span(at)?.range))
    }

    fn outline(&self) -> Outline {
        Outline::new(self.text.as_str(), &self.tokens)
    }

    pub(super) fn is_grammatical(&self) -> bool {
        self.unrepaired_tree().is_some()
    }

    fn unrepaired_tree(&self) -> Option<Tree> {
        let is_whole =
            lexical::mistakes(self.text.as_str(), &self.tokens).is_empty() && self.early_semicolon().is_none();
        is_whole.then(|| self.outline().parse())?
    }

    pub(super) fn faultless_tree(&self) -> Option<Tree> {
        let tree = self.unrepaired_tree()?;
        let (statement, found) = lower::statement(self, tree.root());
        // Whether a bag can end a statement hangs on the layout, which the tree does not show.
        let is_ended = |statement| !self.ends_in_bag(&statement) && self.missing_semicolon(&statement).is_none();
        (!found.iter().any(Diagnostic::is_error) && statement.is_some_and(is_ended)).then_some(tree)
    }

    pub(super) fn parse(self) -> Parsed {
        self.early_semicolon().map_or_else(|| self.parse_whole(), |index| self.parse_around(index))
    }

    /// The index of a `;` outside any block that is not the last token.
    fn early_semicolon(&self) -> Option<usize> {
        let mut depth = 0;
        self.tokens.split_last()?.1.iter().position(|token| {
            let symbol = &self.text.as_str()[token.range];
            depth += isize::from(symbol == "{") - isize::from(symbol == "}");
            depth <= 0 && symbol == ";"
        })
    }

    /// Reads on past a `;` if that makes one good statement, and otherwise only up to it.
    fn parse_around(&self, index: usize) -> Parsed {
        let (semicolon, next) = (self.tokens[index].range, self.tokens[index + 1].range);
        let mut joined = self.edited([(semicolon, " ")]).parse_whole();
        if joined.diagnostics.is_empty() && !matches!(joined.statement, Statement::Unreadable(_)) {
            let diagnostic = Diagnostic::grunt(semicolon, "this `;` ends the statement too early");
            joined.diagnostics.push(self.locate(&diagnostic.fix("remove the `;`", semicolon, "")));
            return joined;
        }
        let rest = TextRange::new(semicolon.end(), TextSize::of(self.text.as_str()));
        let mut before = self.edited([(rest, "")]).parse_whole();
        if before.diagnostics.is_empty() {
            let message = format!("a statement cannot start with `{}`", &self.text.as_str()[next]);
            before.diagnostics.push(self.locate(&Diagnostic::grunt(next, message)));
        }
        before
    }

    fn parse_whole(&self) -> Parsed {
        let mut diagnostics = Vec::new();
        let statement = self.statement(&mut diagnostics);
        let statement = statement.unwrap_or_else(|| Statement::Unreadable(unreadable::names(self)));
        Parsed { statement, diagnostics: merge_repeats(diagnostics) }
    }

    fn statement(&self, diagnostics: &mut Vec<Diagnostic<TextRange>>) -> Option<Statement> {
        let mistakes = lexical::mistakes(self.text.as_str(), &self.tokens);
        diagnostics.extend(mistakes.iter().map(|guess| self.locate(&guess.diagnostic)));
        mistakes.iter().all(|guess| guess.is_clear).then_some(())?;
        let mut repaired = (!mistakes.is_empty()).then(|| self.edited(mistakes.iter().flat_map(Guess::edits)));
        for _ in 0..MAX_REPAIRS {
            let reading = repaired.as_ref().unwrap_or(self);
            let outline = reading.outline();
            if let Some(tree) = outline.parse() {
                let (statement, mut found) = lower::statement(reading, tree.root());
                // An error that reaches the end may only mean that the statement is still being typed.
                let reaches_end = |reading: &Reading, all: &[Diagnostic<TextRange>]| {
                    let end = reading.tokens.last().map(|last| last.range.end());
                    all.iter().any(|diagnostic| diagnostic.is_error() && Some(diagnostic.at.end()) == end)
                };
                if !reaches_end(self, diagnostics) && !reaches_end(reading, &found) {
                    found.extend(statement.as_ref().and_then(|statement| reading.missing_semicolon(statement)));
                }
                // Brackets that were closed for the author say nothing about what belongs in them.
                found.retain(|diagnostic| !reading.written(diagnostic.at).is_empty());
                diagnostics.extend(found.iter().map(|diagnostic| reading.locate(diagnostic)));
                return statement;
            }
            repaired = Some(reading.repair(&outline, diagnostics)?);
        }
        None
    }

    /// Reports why the parser fails, and gives the statement as it was meant if that is clear.
    fn repair(&self, outline: &Outline, diagnostics: &mut Vec<Diagnostic<TextRange>>) -> Option<Reading> {
        let site = Site::new(self, outline, outline.failure()?);
        if site.is_at_end() && !diagnostics.is_empty() {
            // The statement is still being typed, and one complaint is enough.
            return None;
        }
        if self.text.as_str().len() > LONGEST_REPAIRED {
            let diagnostic = Diagnostic::syntax(site.place(), format!("unexpected {}", site.found()));
            diagnostics.extend((!site.follows_placeholder()).then(|| self.locate(&diagnostic)));
            return None;
        }
        if site.is(0, "=") && site.is_first(-1) && site.is_kind(-1, TokenKind::Keyword) {
            return Some(self.with_name(site.at(-1)));
        }
        let failing = self.written(site.place());
        if let Some(reading) = rare_forms::spelt_map_casts(self, &site).find(|reading| reading.passes(failing)) {
            return Some(reading);
        }
        let may_be_valid = site.follows_placeholder();
        let habit = habits::RULES
            .iter()
            .chain(sql::RULES)
            .chain(habits::LAST_RESORTS)
            .find_map(|rule| self.believed(rule(&site)?, &site, false));
        if let Some((guess, reading)) =
            habit.filter(|(guess, _)| !may_be_valid || (guess.is_clear && !site.touches_placeholder()))
        {
            diagnostics.push(self.locate(&guess.diagnostic));
            return reading.filter(|_| guess.is_clear);
        }
        if may_be_valid {
            return None;
        }
        // Lowering reports the keyword, now that it stands as a name.
        let mut as_names = site.keywords_meant_as_names().map(|keyword| self.with_name(keyword));
        if let Some(reading) = as_names.find(|reading| reading.passes(self.written(site.through(1)))) {
            return Some(reading);
        }
        let site = site.before_misread_keyword();
        let expected = expected::at(&site);
        let Some((guess, reading)) =
            slips::guesses(&site, &expected).find_map(|guess| self.believed(guess, &site, true))
        else {
            diagnostics.push(self.locate(&expected::diagnostic(&site, &expected)));
            return None;
        };
        diagnostics.push(self.locate(&guess.diagnostic));
        reading.filter(|_| guess.is_clear)
    }

    /// Tries a guess's fix. A weak guess must repair the whole statement, and a strong one only get past its place.
    fn believed(&self, guess: Guess, site: &Site<'_>, is_weak: bool) -> Option<(Guess, Option<Reading>)> {
        let Some(edited) = guess.edits().map(|(at, _)| at).reduce(TextRange::cover) else { return Some((guess, None)) };
        let reading = self.edited(guess.edits());
        let place = self.written(site.and_one_more(edited));
        let is_believed = match reading.outline().parse() {
            None => !is_weak && reading.passes(place),
            Some(tree) => {
                let (_, found) = lower::statement(&reading, tree.root());
                let spoils = |at: TextRange| (is_weak || at.contains_range(self.written(edited))) && !at.is_empty();
                !found.iter().any(|diagnostic| diagnostic.is_error() && spoils(reading.written(diagnostic.at)))
            }
        };
        is_believed.then_some((guess, Some(reading)))
    }

    /// Whether the parser takes all that was written up to the end of a place.
    fn passes(&self, place: TextRange) -> bool {
        let taken = |offset: usize| self.written(crate::scan::range(offset, offset)).end();
        self.outline().failure().is_none_or(|failure| taken(failure.offset) >= place.end())
    }

    /// Whether the last token is a `}` that closes neither a block nor a macro.
    fn ends_in_bag(&self, statement: &Statement) -> bool {
        let from_end = |back| self.tokens.iter().nth_back(back).map(|token: &Token| &self.text.as_str()[token.range]);
        from_end(0) == Some("}") && from_end(1) != Some(";") && !matches!(statement, Statement::Macro(_))
    }

    fn missing_semicolon(&self, statement: &Statement) -> Option<Diagnostic<TextRange>> {
        let last = self.tokens.last()?;
        let text = &self.text.as_str()[last.range];
        // Grunt supplies the `;` after any `}` that it takes for the end of a block, and a value may end in one.
        let may_end_in_brace = match statement {
            Statement::Macro(_) => self.reader == Dialect::Grunt,
            _ if self.ends_in_bag(statement) => self.reader == Dialect::Grunt && ends_for_grunt(self.text.as_str()),
            _ => true,
        };
        if text == ";" || (text == "}" && may_end_in_brace) || last.kind == TokenKind::Parameter {
            return None;
        }
        let diagnostic = Diagnostic::syntax(last.range, "expected `;` at the end of the statement");
        Some(diagnostic.fix("add `;`", TextRange::empty(last.range.end()), ";").safe())
    }
}

/// The same mistake made twice in one statement is reported once, with one fix for both.
fn merge_repeats(diagnostics: Vec<Diagnostic<TextRange>>) -> Vec<Diagnostic<TextRange>> {
    let mut merged: Vec<Diagnostic<TextRange>> = Vec::new();
    let mut by_message = rustc_hash::FxHashMap::default();
    for diagnostic in diagnostics {
        let index = *by_message.entry(diagnostic.message.clone()).or_insert(merged.len());
        let Some(first) = merged.get_mut(index) else {
            merged.push(diagnostic);
            continue;
        };
        if first.related.len() < MOST_REPEATS_SHOWN {
            first.related.push(crate::Label { at: diagnostic.at, message: "and here".to_owned() });
        }
        if let (Some(fix), Some(more)) = (first.fixes.first_mut(), diagnostic.fixes.into_iter().next()) {
            fix.edits.extend(more.edits);
        }
    }
    for fix in merged.iter_mut().flat_map(|diagnostic| &mut diagnostic.fixes) {
        fix.edits.sort_by_key(|edit| edit.at.start());
    }
    merged
}
