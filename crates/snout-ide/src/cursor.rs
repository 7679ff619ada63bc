//! Finds the statement that the cursor is in, or that typing there would continue.

use snout_analysis::{Analysis, Placed};
use snout_syntax::ast::{MacroDefinition, Statement};
use snout_syntax::{COMMANDS, TextRange, TextSize, TokenKind, tokenize};

use crate::script::{MacroBodies, after, outermost, script};
use crate::spellings::Spellings;

pub(crate) struct Cursor<'a> {
    pub analysis: &'a Analysis,
    /// The statement that the cursor is in, or that typing would continue.
    pub placed: Option<&'a Placed>,
    /// The index of the statement before which names are looked up.
    pub before: usize,
    /// Where the statement starts in the script. Between two statements, it is the end of the earlier one.
    pub start: TextSize,
    pub in_macro: bool,
    pub spellings: Spellings,
}

impl<'a> Cursor<'a> {
    pub(crate) fn at(analysis: &'a Analysis, offset: TextSize) -> Cursor<'a> {
        let mut cursor = Cursor {
            analysis,
            placed: None,
            before: 0,
            start: TextSize::default(),
            in_macro: false,
            spellings: Spellings::default(),
        };
        let Some((index, placed)) = outermost(analysis).rfind(|(_, placed)| start_of(placed) <= offset) else {
            return cursor;
        };
        if let Statement::Macro(definition) = &placed.statement.syntax {
            let body = placed.span_of(definition.body).range;
            if body.contains_inclusive(offset) {
                cursor.enter_macro(definition, body, offset);
                return cursor;
            }
        }
        cursor.enter_or_pass(placed, offset);
        cursor.before = if cursor.placed.is_some() { index } else { after(analysis, index) };
        cursor
    }

    fn enter_macro(&mut self, definition: &MacroDefinition, body: TextRange, offset: TextSize) {
        self.in_macro = true;
        self.start = body.start();
        let statements = MacroBodies::of(self.analysis).statements(body);
        let earlier = statements.iter().filter(|(_, placed)| start_of(placed) <= offset);
        let Some(&(index, placed)) = earlier.max_by_key(|(_, placed)| start_of(placed)) else { return };
        self.before = index;
        // Analysis puts a call inside a body ahead of the body's other statements, so its own index is too early.
        if is_call(placed) {
            let following = statements.iter().find(|(_, other)| !is_call(other) && start_of(other) > offset);
            if let Some((next, _)) = following.or(statements.last()) {
                self.before = *next;
            }
        }
        self.spellings = Spellings::in_macro(self.analysis, definition, placed.call.as_deref(), self.before);
        self.enter_or_pass(placed, offset);
    }

    /// `placed` is the last statement that starts before the offset.
    fn enter_or_pass(&mut self, placed: &'a Placed, offset: TextSize) {
        let written = placed.span().range;
        if offset < written.end() || continues(placed, &script(self.analysis)[TextRange::new(written.end(), offset)]) {
            self.placed = Some(placed);
            self.start = written.start();
        } else {
            self.start = written.end();
        }
    }

    /// The statement's text up to an offset of the script, with parameters and a macro's aliases as Pig sees them.
    pub(crate) fn text_before(&self, offset: TextSize) -> String {
        let Some(placed) = self.placed else { return String::new() };
        let text = match self.offset_in_statement(offset) {
            Some(end) => placed.text()[TextRange::up_to(end)].to_owned(),
            None => format!("{} ", placed.text()),
        };
        self.spellings.expand_all(&text)
    }

    pub(crate) fn offset_in_statement(&self, offset: TextSize) -> Option<TextSize> {
        let placed = self.placed?;
        let here = placed.source.offset_of(offset)?;
        if here > placed.range.end() {
            return None;
        }
        Some(here.checked_sub(placed.range.start()).unwrap_or_default())
    }

    /// The index before which DEFINEs and macros are looked up. A macro's body may use definitions that follow it.
    /// See the conformance case validators/macro-body-calls-later-macro-defined-after-call.
    pub(crate) fn definitions_before(&self) -> usize {
        if self.in_macro { usize::MAX } else { self.before }
    }
}

fn start_of(placed: &Placed) -> TextSize {
    placed.span().range.start()
}

fn is_call(placed: &Placed) -> bool {
    matches!(placed.statement.syntax, Statement::MacroCall(_))
}

/// Whether text that is typed after a statement, and after the text `between`, still belongs to the statement.
///
/// Such a statement is unfinished and has no syntax tree, so its tokens decide.
fn continues(placed: &Placed, between: &str) -> bool {
    let text = placed.text();
    let mut symbols = Vec::new();
    let mut open_braces = 0;
    for token in tokenize(text) {
        if token.kind == TokenKind::Comment {
            continue;
        }
        let symbol = &text[token.range];
        match symbol {
            "{" => open_braces += 1,
            "}" => open_braces -= 1,
            _ => {}
        }
        symbols.push(symbol);
    }
    let first = symbols.first().copied().unwrap_or_default();
    let is_command = COMMANDS.iter().any(|known| known.eq_ignore_ascii_case(first));
    if !is_command && open_braces > 0 {
        return true;
    }
    if matches!(symbols.last().copied(), Some(";" | "}")) {
        return false;
    }
    if is_command && symbols.get(1) != Some(&"=") {
        return !between.contains(['\n', '\r', ';']);
    }
    tokenize(between).all(|token| token.kind == TokenKind::Comment)
}
