//! Finds the statement at a place in the script.

use std::sync::Arc;

use snout_analysis::{Analysis, Placed};
use snout_syntax::ast::Statement;
use snout_syntax::{FileId, Span, TextRange, TextSize, TokenKind, tokenize};

use crate::spellings::Spellings;

pub(crate) struct Site<'a> {
    pub analysis: &'a Analysis,
    /// The statement that the place is in, or that it would continue.
    pub placed: Option<&'a Placed>,
    /// The index of the statement before which names are looked up.
    pub before: usize,
    /// Where the statement starts in the script, or else where the text between statements does.
    pub start: TextSize,
    pub in_macro: bool,
    pub spellings: Spellings,
}

pub(crate) fn script(analysis: &Analysis) -> &str {
    &analysis.files[FileId::SCRIPT.0 as usize].text
}

/// The script's own statements, without those of its macros and imports.
pub(crate) fn outermost(analysis: &Analysis) -> impl DoubleEndedIterator<Item = (usize, &Placed)> {
    analysis.statements.iter().enumerate().filter(|(_, placed)| is_outermost(placed))
}

pub(crate) fn is_outermost(placed: &Placed) -> bool {
    placed.call.is_none() && !placed.is_speculative && placed.source.file() == FileId::SCRIPT
}

/// The index before which all that a statement stands for has happened, as with a macro call.
pub(crate) fn after(analysis: &Analysis, statement: usize) -> usize {
    let later = &analysis.statements[statement + 1..];
    later.iter().position(is_outermost).map_or(usize::MAX, |passed| statement + 1 + passed)
}

impl<'a> Site<'a> {
    pub(crate) fn at(analysis: &'a Analysis, offset: TextSize) -> Site<'a> {
        let starts_before = |placed: &Placed| placed.span().range.start() <= offset;
        let mut last = outermost(analysis).rfind(|(_, placed)| starts_before(placed));
        let body = last.and_then(|(_, placed)| match &placed.statement.syntax {
            Statement::Macro(definition) => Some((definition, placed.span_of(definition.body).range)),
            _ => None,
        });
        let body = body.filter(|(_, range)| range.contains_inclusive(offset));
        let mut site = Site {
            analysis,
            placed: None,
            before: 0,
            start: TextSize::default(),
            in_macro: body.is_some(),
            spellings: Spellings::default(),
        };
        if let Some((definition, range)) = body {
            let statements = Bodies::of(analysis).statements(range);
            let earlier = statements.iter().copied().filter(|(_, placed)| starts_before(placed));
            last = earlier.max_by_key(|(_, placed)| placed.span().range.start());
            site.start = range.start();
            if let Some((index, placed)) = last {
                // A call inside a body is placed ahead of the body's other statements.
                let follows = |(_, other): &&(usize, &Placed)| !is_call(other) && !starts_before(other);
                site.before = match is_call(placed) {
                    true => statements.iter().find(follows).or(statements.last()).map_or(index, |(next, _)| *next),
                    false => index,
                };
                site.spellings = Spellings::in_macro(analysis, definition, placed.call.as_deref(), site.before);
            }
        }
        let Some((index, placed)) = last else { return site };
        let written = placed.span().range;
        let is_inside =
            offset < written.end() || continues(placed, &script(analysis)[TextRange::new(written.end(), offset)]);
        (site.placed, site.start) = if is_inside { (Some(placed), written.start()) } else { (None, written.end()) };
        if !site.in_macro {
            site.before = if is_inside { index } else { after(analysis, index) };
        }
        site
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
        let here = placed.source.offset_of(offset).filter(|here| *here <= placed.range.end())?;
        Some(here.checked_sub(placed.range.start()).unwrap_or_default())
    }

    /// The index before which DEFINEs and macros are looked up. A body may use those that follow it.
    pub(crate) fn definitions_before(&self) -> usize {
        if self.in_macro { usize::MAX } else { self.before }
    }
}

fn is_call(placed: &Placed) -> bool {
    matches!(placed.statement.syntax, Statement::MacroCall(_))
}

/// The statements in the bodies of the script's own macros, by where they are written.
pub(crate) struct Bodies<'a>(Vec<(TextRange, usize, &'a Placed)>);

impl<'a> Bodies<'a> {
    pub(crate) fn of(analysis: &'a Analysis) -> Bodies<'a> {
        let is_inner = |placed: &Placed| !is_outermost(placed) && placed.source.file() == FileId::SCRIPT;
        let inner = analysis.statements.iter().enumerate().filter(|(_, placed)| is_inner(placed));
        let mut inner: Vec<_> = inner.map(|(index, placed)| (placed.span().range, index, placed)).collect();
        inner.sort_by_key(|(range, ..)| range.start());
        Bodies(inner)
    }

    /// Those of one body at its first call, or as they were checked without one, in the order of reading.
    pub(crate) fn statements(&self, body: TextRange) -> Vec<(usize, &'a Placed)> {
        let from = &self.0[self.0.partition_point(|(range, ..)| range.start() < body.start())..];
        let inside = from.iter().take_while(|(range, ..)| range.start() <= body.end());
        let inside = inside.filter(|(range, ..)| body.contains_range(*range));
        let mut statements: Vec<_> = inside.map(|&(_, index, placed)| (index, placed)).collect();
        statements.sort_by_key(|(index, _)| *index);
        let call = |placed: &Placed| placed.call.as_ref().map(Arc::as_ptr);
        let first = statements.first().and_then(|(_, placed)| call(placed));
        statements.retain(|(_, placed)| call(placed) == first);
        statements
    }
}

/// Whether what is typed after a statement and this gap still belongs to it.
fn continues(placed: &Placed, gap: &str) -> bool {
    let text = placed.text();
    let symbols: Vec<&str> =
        tokenize(text).filter(|token| token.kind != TokenKind::Comment).map(|token| &text[token.range]).collect();
    let count = |symbol| symbols.iter().filter(|found| **found == symbol).count();
    let is_command =
        symbols.first().is_some_and(|word| snout_syntax::COMMANDS.iter().any(|known| known.eq_ignore_ascii_case(word)));
    match symbols.last().copied() {
        _ if !is_command && count("{") > count("}") => true,
        Some(";" | "}") => false,
        _ if is_command && symbols.get(1) != Some(&"=") => !gap.contains(['\n', '\r', ';']),
        _ => tokenize(gap).all(|token| token.kind == TokenKind::Comment),
    }
}

/// Such as `line 3`, or `line 3 of macros.pig`.
pub(crate) fn line_of(analysis: &Analysis, at: Span) -> String {
    let line = analysis.line_of(at);
    match analysis.files[at.file.0 as usize].path.file_name() {
        Some(name) if at.file != FileId::SCRIPT => format!("line {line} of {}", name.display()),
        _ => format!("line {line}"),
    }
}
