//! A statement's text after any repairs, and the loop that parses and repairs it.

use snout_diagnostic::MOST_REPEATS_SHOWN;
use text_size::{TextRange, TextSize};

use super::guess::Guess;
use super::outline::Outline;
use super::tree::Tree;
use super::{Parsed, lexical, lower, macro_body, unreadable};
use crate::ast::Statement;
use crate::cut::ends_for_grunt;
use crate::tokens::brace_depth_change;
use crate::{Diagnostic, Dialect, FileId, MappedText, Token, TokenKind};

/// Each repair costs a few parses, so this limit keeps the work on a broken statement in proportion to its length.
const MAX_REPAIRS: usize = 12;

/// One way to read a statement: as it was written, or with some repairs.
#[derive(Clone)]
pub(super) struct Reading {
    pub(super) text: MappedText,
    pub(super) dialect: Dialect,
    /// The tokens, except for comments and those inside a macro's body.
    pub(super) tokens: Vec<Token>,
    /// The offsets, in the written text, of the keywords that are read as names.
    names: Vec<TextSize>,
}

impl Reading {
    pub(super) fn new(text: &str, dialect: Dialect) -> Reading {
        Reading::of(MappedText::of_file(FileId::SCRIPT, text.into()), dialect, Vec::new())
    }

    fn of(text: MappedText, dialect: Dialect, names: Vec<TextSize>) -> Reading {
        let mut tokens = lexical::tokens_without_comments(text.as_str());
        if let Some(body) = macro_body::inside(text.as_str(), &tokens) {
            tokens.drain(body);
        }
        if !names.is_empty() {
            for token in &mut tokens {
                if token.kind == TokenKind::Keyword
                    && let Some(span) = text.exact_span(token.range)
                    && names.contains(&span.range.start())
                {
                    token.kind = TokenKind::Name;
                }
            }
        }
        Reading { text, dialect, tokens, names }
    }

    /// The text of a token, which is empty past the last token.
    pub(super) fn word(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| &self.text.as_str()[token.range])
    }

    pub(super) fn is_word(&self, index: usize, word: &str) -> bool {
        self.word(index).eq_ignore_ascii_case(word)
    }

    pub(super) fn edited<S: AsRef<str>>(&self, edits: impl IntoIterator<Item = (TextRange, S)>) -> Reading {
        Reading::of(self.text.replace(edits), self.dialect, self.names.clone())
    }

    pub(super) fn with_name(&self, keyword: TextRange) -> Reading {
        let names = self.names.iter().copied().chain([self.written(keyword).start()]).collect();
        Reading::of(self.text.clone(), self.dialect, names)
    }

    /// Where a range of this reading is in the statement as it was written.
    pub(super) fn written(&self, at: TextRange) -> TextRange {
        self.text.span(at).range
    }

    pub(super) fn locate(&self, diagnostic: &Diagnostic<TextRange>) -> Diagnostic<TextRange> {
        diagnostic.relocate(|at| self.written(at), |at| Some(self.text.exact_span(at)?.range))
    }

    pub(super) fn outline(&self) -> Outline {
        Outline::new(self.text.as_str(), &self.tokens)
    }

    pub(super) fn is_grammatical(&self) -> bool {
        self.unrepaired_tree().is_some()
    }

    fn unrepaired_tree(&self) -> Option<Tree> {
        if !lexical::mistakes(self.text.as_str(), &self.tokens).is_empty() || self.early_semicolon().is_some() {
            return None;
        }
        self.outline().parse()
    }

    pub(super) fn faultless_tree(&self) -> Option<Tree> {
        let tree = self.unrepaired_tree()?;
        let (statement, found) = lower::statement(self, tree.root());
        let statement = statement?;
        // Whether a bag can end a statement depends on the layout, which the tree does not show.
        let is_ended = !self.ends_in_bag(&statement) && self.missing_semicolon(&statement).is_none();
        (is_ended && !found.iter().any(Diagnostic::is_error)).then_some(tree)
    }

    pub(super) fn parse(self) -> Parsed {
        match self.early_semicolon() {
            Some(index) => self.parse_around(index),
            None => self.parse_whole(),
        }
    }

    /// The index of a `;` outside any block that is not the last token.
    fn early_semicolon(&self) -> Option<usize> {
        let (_, before_last) = self.tokens.split_last()?;
        let mut depth = 0;
        for (index, token) in before_last.iter().enumerate() {
            let symbol = &self.text.as_str()[token.range];
            depth += brace_depth_change(symbol);
            if depth <= 0 && symbol == ";" {
                return Some(index);
            }
        }
        None
    }

    /// Ignores the `;` at `index` if the result is one valid statement. Otherwise the statement ends at that `;`.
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
        for mistake in &mistakes {
            diagnostics.push(self.locate(&mistake.diagnostic));
        }
        if mistakes.iter().any(|mistake| !mistake.is_clear) {
            return None;
        }
        let mut repaired = None;
        if !mistakes.is_empty() {
            repaired = Some(self.edited(mistakes.iter().flat_map(Guess::edits)));
        }
        for _ in 0..MAX_REPAIRS {
            let reading = repaired.as_ref().unwrap_or(self);
            let outline = reading.outline();
            if let Some(tree) = outline.parse() {
                let is_unfinished = self.has_error_at_end(diagnostics);
                return reading.lower(&tree, is_unfinished, diagnostics);
            }
            repaired = Some(reading.repair(&outline, diagnostics)?);
        }
        None
    }

    fn lower(
        &self,
        tree: &Tree,
        is_unfinished: bool,
        diagnostics: &mut Vec<Diagnostic<TextRange>>,
    ) -> Option<Statement> {
        let (statement, mut found) = lower::statement(self, tree.root());
        if let Some(statement) = &statement
            && !is_unfinished
            && !self.has_error_at_end(&found)
        {
            found.extend(self.missing_semicolon(statement));
        }
        for diagnostic in &found {
            // An empty range is text that a repair added, such as a closing bracket. The author is not to blame for it.
            if !self.written(diagnostic.at).is_empty() {
                diagnostics.push(self.locate(diagnostic));
            }
        }
        statement
    }

    /// An error that reaches the last token may only mean that the statement is still being typed.
    fn has_error_at_end(&self, diagnostics: &[Diagnostic<TextRange>]) -> bool {
        let Some(last) = self.tokens.last() else { return false };
        diagnostics.iter().any(|diagnostic| diagnostic.is_error() && diagnostic.at.end() == last.range.end())
    }

    /// Whether the last token is a `}` that closes neither a block nor a macro.
    fn ends_in_bag(&self, statement: &Statement) -> bool {
        let from_end = |back| self.tokens.iter().nth_back(back).map(|token: &Token| &self.text.as_str()[token.range]);
        from_end(0) == Some("}") && from_end(1) != Some(";") && !matches!(statement, Statement::Macro(_))
    }

    fn missing_semicolon(&self, statement: &Statement) -> Option<Diagnostic<TextRange>> {
        let last = self.tokens.last()?;
        let text = &self.text.as_str()[last.range];
        // Grunt supplies the `;` after any `}` that it takes for the end of a block, even if the `}` ends a bag.
        // See the conformance case syntax-rare/load-bag-no-semicolon.
        let may_end_in_brace = match statement {
            Statement::Macro(_) => self.dialect == Dialect::Grunt,
            _ if self.ends_in_bag(statement) => self.dialect == Dialect::Grunt && ends_for_grunt(self.text.as_str()),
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
    for diagnostic in &mut merged {
        for fix in &mut diagnostic.fixes {
            fix.edits.sort_by_key(|edit| edit.at.start());
        }
    }
    merged
}
