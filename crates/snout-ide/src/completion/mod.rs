//! What can be typed at a place.

mod classes;
mod fit;
mod names;
mod parameters;
mod snippets;
mod user_names;

use snout_analysis::Analysis;
use snout_syntax::{COMMANDS, TextRange, TextSize, TokenKind, tokenize};

use crate::Markup;
use crate::cursor::Cursor;
use crate::expected::{Expected, Operand, type_names};
use crate::hover::keyword_page;
use crate::script::script;
use crate::symbols::is_in_word;

/// The most names of one kind that one answer holds.
const MOST_NAMES: usize = 500;

#[derive(Debug, Default)]
pub struct Completions {
    /// The part of a word that has been typed, which each item replaces.
    pub range: TextRange,
    /// The likeliest come first. The editor filters them by what has been typed.
    pub items: Vec<Completion>,
    /// Templates of statements, which go below the items in an editor that can fill them in.
    pub snippets: Vec<Completion>,
    /// Whether a name is under way. After the `/` of a division or comment, or the `:` of a conditional, none is. A list
    /// that opened there by itself would take the Enter key that was meant to end the line.
    pub continues_name: bool,
    /// Some items were left out, so the editor must ask again as the word grows.
    pub is_incomplete: bool,
}

#[derive(Clone, Debug)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// What to insert, where that is not the label.
    pub insert: Option<String>,
    /// What to compare with the typed word, where that is not the label.
    pub filter: Option<String>,
    /// One line, such as a type or signature.
    pub detail: Option<String>,
    pub documentation: Option<Documentation>,
    /// The keyword of the item's type. For a function, it is the type of the result.
    ty: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub enum Documentation {
    Own(Markup),
    /// A keyword or a class, whose page [`page`] gives if it has one. A list has hundreds, and few are ever shown.
    Topic(&'static str),
}

pub fn page(topic: &str) -> Option<Markup> {
    classes::page(topic).or_else(|| keyword_page(topic))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Field,
    NestedAlias,
    Alias,
    Parameter,
    Function,
    Storage,
    Package,
    Macro,
    Type,
    Keyword,
    Snippet,
}

impl Completion {
    fn new(kind: CompletionKind, label: impl Into<String>) -> Completion {
        Completion {
            label: label.into(),
            kind,
            insert: None,
            filter: None,
            detail: None,
            documentation: None,
            ty: None,
        }
    }

    fn detail(self, detail: impl Into<String>) -> Completion {
        Completion { detail: Some(detail.into()), ..self }
    }
}

pub fn complete(analysis: &Analysis, offset: TextSize) -> Completions {
    let text = script(analysis);
    let range = typed_word(&text[TextRange::up_to(offset)]);
    let cursor = Cursor::at(analysis, range.start());
    let mut list = CompletionBuilder {
        cursor: &cursor,
        typed: &text[range],
        is_at_line_end: text[usize::from(offset)..].split(['\n', '\r']).next().unwrap_or_default().trim().is_empty(),
        out: Completions { range, continues_name: !range.is_empty(), ..Completions::default() },
    };
    let earlier = &text[TextRange::new(cursor.start, range.start())];
    if list.typed.starts_with(|first: char| first.is_ascii_digit()) {
        return list.out;
    }
    let free_text = free_text_at_end(earlier);
    if free_text.is_some() || earlier.ends_with("${") {
        if free_text != Some(TokenKind::Comment) {
            list.script_parameters(earlier);
        }
        return list.out;
    }
    let line = earlier.rsplit(['\n', '\r']).next().unwrap_or_default().trim_start();
    // Inside a statement, a `%` at the start of a line is the remainder operator.
    let is_directive = line.starts_with('%') && (cursor.placed.is_none() || earlier.starts_with('%'));
    if !is_directive {
        list.fill(&cursor.text_before(range.start()));
    } else if line == "%" {
        list.keywords(&["declare", "default"]);
    }
    list.script_parameters(earlier);
    list.favour_typed_word();
    list.out
}

/// Whether a name has the typed letters in order, in either case.
pub fn has_letters_of(name: &str, typed: &str) -> bool {
    let mut letters = name.bytes();
    typed.bytes().all(|typed| letters.any(|letter| letter.eq_ignore_ascii_case(&typed)))
}

/// The name at the end of a text, with its `::` prefixes or its `$`.
fn typed_word(text: &str) -> TextRange {
    let mut rest = text;
    loop {
        rest = rest.trim_end_matches(is_in_word);
        match rest.strip_suffix("::") {
            Some(before) => rest = before,
            None => return TextRange::new(TextSize::of(rest.strip_suffix('$').unwrap_or(rest)), TextSize::of(text)),
        }
    }
}

/// The string, command or comment that a text ends inside.
fn free_text_at_end(text: &str) -> Option<TokenKind> {
    // An added letter is a token of its own, unless an open string, command or comment takes it in.
    let text = format!("{text} x");
    let mut last = None;
    for token in tokenize(&text) {
        if token.kind == TokenKind::Unclosed {
            return Some(token.kind);
        }
        last = Some(token.kind);
    }
    if last == Some(TokenKind::Comment) { last } else { None }
}

struct CompletionBuilder<'a> {
    cursor: &'a Cursor<'a>,
    typed: &'a str,
    is_at_line_end: bool,
    out: Completions,
}

impl CompletionBuilder<'_> {
    fn fill(&mut self, before: &str) {
        let expected = Expected::after(before);
        self.out.continues_name |= match &expected {
            Expected::Member { .. } | Expected::Type => true,
            Expected::Class { package, .. } => !package.is_empty(),
            _ => false,
        };
        match expected {
            Expected::Value { row, .. } if self.typed.contains("::") => self.fields(&row, "", Operand::Column),
            Expected::Member { row, receiver } => {
                self.fields(&row, &receiver, Operand::Column);
                self.functions(&receiver);
                self.rank(&row, before, true);
            }
            _ if self.typed.contains("::") => {}
            Expected::Keywords(words) => self.keywords(&words),
            Expected::Statement => {
                self.keywords(&["STORE", "SPLIT", "DEFINE", "IMPORT", "ASSERT"]);
                self.keywords(if self.cursor.in_macro { &["REGISTER"] } else { COMMANDS });
                self.macros();
                self.statement_snippets();
            }
            Expected::Operator => {
                self.keywords(snout_syntax::OPERATORS);
                self.macros();
                self.aliases();
                // An operator in parentheses does not end its statement.
                if before.trim_end().ends_with('=') {
                    self.operator_snippets();
                }
            }
            Expected::Relation(words) => {
                self.aliases();
                self.keywords(words);
            }
            Expected::Value { row, operand, keywords } => {
                self.fields(&row, "", operand);
                self.parameters();
                self.keywords(&keywords);
                if operand == Operand::AnyOrType {
                    self.types();
                }
                if matches!(operand, Operand::Any | Operand::AnyOrType) {
                    self.functions("");
                    self.scalars(&row);
                    self.rank(&row, before, false);
                }
            }
            Expected::Class { role, package } => self.classes(role, &package),
            Expected::Command => self.commands(),
            Expected::Type => self.types(),
        }
    }

    /// Enter accepts the best match, so a word that is complete must be that match.
    fn favour_typed_word(&mut self) {
        let typed = self.typed;
        self.out.items.sort_by_key(|item| match item.kind {
            _ if item.label == typed => 0,
            CompletionKind::Keyword | CompletionKind::Type if item.label.eq_ignore_ascii_case(typed) => 1,
            _ => 2,
        });
        // An editor sorts the list again as the word grows, and prefers a match in the same case. It would then take
        // `order` for the start of the alias `orders`, and `store` for the snippet.
        let is_upper_case = typed.starts_with(|first: char| first.is_ascii_uppercase());
        for item in self.out.items.iter_mut().chain(&mut self.out.snippets) {
            match item.kind {
                CompletionKind::Keyword if !is_upper_case => item.filter = Some(item.label.to_ascii_lowercase()),
                CompletionKind::Snippet if is_upper_case => item.filter = Some(item.label.to_ascii_uppercase()),
                _ => {}
            }
        }
    }

    fn keywords(&mut self, words: &[&'static str]) {
        for word in words {
            let documentation = Some(Documentation::Topic(word));
            self.out.items.push(Completion { documentation, ..Completion::new(CompletionKind::Keyword, *word) });
        }
    }

    fn types(&mut self) {
        for name in type_names() {
            self.out.items.push(Completion::new(CompletionKind::Type, name));
        }
    }

    fn has_label(&self, label: &str) -> bool {
        self.out.items.iter().any(|item| item.label == label)
    }

    /// All the candidates or, where they are too many, the first that have the typed letters in order.
    fn bounded<T>(&mut self, mut candidates: Vec<(String, T)>) -> Vec<(String, T)> {
        if candidates.len() > MOST_NAMES {
            self.out.is_incomplete = true;
            candidates.retain(|(label, _)| has_letters_of(label, self.typed));
            candidates.sort_by_key(|(label, _)| !label.starts_with(self.typed));
            candidates.truncate(MOST_NAMES);
        }
        candidates
    }
}
