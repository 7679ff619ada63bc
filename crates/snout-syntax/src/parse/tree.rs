//! Runs tree-sitter over a statement's tokens, and copies its tree into a flat list that is cheap to walk.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::{Arc, LazyLock, Mutex};

use text_size::TextRange;
use tree_sitter::{Language, LogType, ParseOptions, ParseState, Parser};

use crate::scan::{self, range};
use crate::{Token, TokenKind};

static LANGUAGE: LazyLock<Language> = LazyLock::new(|| tree_sitter_pig::LANGUAGE.into());
static KINDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    (0..LANGUAGE.node_kind_count() as u16).map(|id| LANGUAGE.node_kind_for_id(id).unwrap_or_default()).collect()
});
static FIELDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    (0..=LANGUAGE.field_count() as u16).map(|id| LANGUAGE.field_name_for_id(id).unwrap_or_default()).collect()
});

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&LANGUAGE).expect("the grammar was generated for this version of tree-sitter");
        parser
    });
}

/// A statement as tree-sitter gets it: one line, with each token in its place and spelt as the plainest of its kind.
/// So Pig's lexer decides what is a name, and a column in the parser's log is an offset.
pub(super) struct Outline(Vec<u8>);

/// Where the parser first found no way on.
#[derive(Clone, Copy, Default)]
pub(super) struct Failure {
    /// The end of the last token that it took.
    pub(super) offset: usize,
    state: u16,
}

impl Outline {
    pub(super) fn new(text: &str, tokens: &[Token]) -> Outline {
        let mut bytes = vec![b' '; text.len()];
        for token in tokens {
            let (written, spelt) = (&text[token.range], &mut bytes[std::ops::Range::<usize>::from(token.range)]);
            spelt.fill(b'x');
            match token.kind {
                TokenKind::Name => {}
                TokenKind::Parameter if scan::placeholder(written, 0) == Some(written.len()) => spelt[0] = b'$',
                TokenKind::Parameter if written.len() > 2 => spelt[1] = b'$',
                TokenKind::String | TokenKind::Command => {
                    (spelt[0], spelt[written.len() - 1]) = (written.as_bytes()[0], written.as_bytes()[0]);
                }
                TokenKind::Keyword | TokenKind::Position | TokenKind::Number | TokenKind::Symbol => {
                    spelt.copy_from_slice(written.as_bytes());
                }
                _ => spelt.fill(b'~'),
            }
        }
        bytes.extend_from_slice(b" ;");
        Outline(bytes)
    }

    pub(super) fn parse(&self) -> Option<Tree> {
        let tree = PARSER.with_borrow_mut(|parser| parse_until_error(parser, &self.0))?;
        (!tree.root_node().has_error()).then(|| Tree::copy_of(&tree))
    }

    pub(super) fn failure(&self) -> Option<Failure> {
        first_failure(&self.0)
    }

    /// The failure that there would be if nothing that fits came after `offset`.
    pub(super) fn failure_after(&self, offset: usize) -> Option<Failure> {
        first_failure(&[&self.0[..offset], b" ~"].concat())
    }

    /// Whether the parser would take `token` after the text up to `offset`.
    pub(super) fn takes(&self, offset: usize, token: &str) -> bool {
        let probe = [&self.0[..offset], b" ", token.as_bytes()].concat();
        first_failure(&probe).is_none_or(|failure| failure.offset == probe.len())
    }
}

impl Failure {
    /// The kinds of token that might have come next. Some of them fit only a like place in another statement.
    pub(super) fn candidates(self) -> Vec<&'static str> {
        let symbols = LANGUAGE.lookahead_iterator(self.state).into_iter().flatten();
        symbols.filter_map(|symbol| KINDS.get(usize::from(symbol)).copied()).collect()
    }
}

fn parse_until_error(parser: &mut Parser, bytes: &[u8]) -> Option<tree_sitter::Tree> {
    let mut stop_at_error =
        |state: &ParseState| if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let options = ParseOptions::new().progress_callback(&mut stop_at_error);
    let tree = parser.parse_with_options(&mut |offset, _| bytes.get(offset..).unwrap_or_default(), None, Some(options));
    parser.reset();
    tree
}

/// A tree shows only where recovery ended up, so the place where it began is read from the parser's log.
fn first_failure(bytes: &[u8]) -> Option<Failure> {
    let progress = Arc::new(Mutex::new((Failure::default(), false)));
    let shared = Arc::clone(&progress);
    let logger = move |kind: LogType, line: &str| {
        if kind == LogType::Lex {
            return;
        }
        let Ok(mut progress) = shared.lock() else { return };
        let (furthest, failed) = &mut *progress;
        *failed |= line.starts_with("resume version");
        if let Some(step) = logged_step(line).filter(|step| !*failed && step.offset >= furthest.offset) {
            *furthest = step;
        }
    };
    PARSER.with_borrow_mut(|parser| {
        parser.set_logger(Some(Box::new(logger)));
        parse_until_error(parser, bytes);
        parser.set_logger(None);
    });
    let (furthest, failed) = *progress.lock().ok()?;
    failed.then_some(furthest)
}

fn logged_step(line: &str) -> Option<Failure> {
    let (_, rest) = line.strip_prefix("process version")?.split_once("state:")?;
    Some(Failure { state: rest.split_once(',')?.0.parse().ok()?, offset: rest.split_once("col:")?.1.parse().ok()? })
}

/// The nodes of a tree, each before its descendants.
pub struct Tree(Vec<Entry>);

struct Entry {
    kind: &'static str,
    field: &'static str,
    at: TextRange,
    /// How many entries the node and its descendants take.
    size: usize,
}

impl Tree {
    fn copy_of(tree: &tree_sitter::Tree) -> Tree {
        let mut entries = Vec::with_capacity(tree.root_node().descendant_count());
        let mut cursor = tree.walk();
        loop {
            let node = cursor.node();
            entries.push(Entry {
                kind: KINDS[usize::from(node.kind_id())],
                field: cursor.field_id().map_or("", |id| FIELDS[usize::from(id.get())]),
                at: range(node.start_byte(), node.end_byte()),
                size: node.descendant_count(),
            });
            if !cursor.goto_first_child() {
                while !cursor.goto_next_sibling() {
                    if !cursor.goto_parent() {
                        return Tree(entries);
                    }
                }
            }
        }
    }

    pub fn root(&self) -> Node<'_> {
        Node(&self.0)
    }
}

/// A node and its descendants.
#[derive(Clone, Copy)]
pub struct Node<'t>(&'t [Entry]);

impl<'t> Node<'t> {
    pub fn kind(self) -> &'static str {
        self.0[0].kind
    }

    pub fn at(self) -> TextRange {
        self.0[0].at
    }

    pub fn children(self) -> impl Iterator<Item = Node<'t>> {
        let mut rest = &self.0[1..];
        std::iter::from_fn(move || {
            let child;
            (child, rest) = rest.split_at(rest.first()?.size);
            Some(Node(child))
        })
    }

    /// The children that are not punctuation.
    pub(super) fn items(self) -> impl Iterator<Item = Node<'t>> {
        self.children().filter(|child| child.kind().starts_with(char::is_alphabetic))
    }

    pub(super) fn fields(self, name: &'static str) -> impl Iterator<Item = Node<'t>> {
        self.children().filter(move |child| child.0[0].field == name)
    }

    pub(super) fn field(self, name: &'static str) -> Option<Node<'t>> {
        self.fields(name).next()
    }

    /// A field that the grammar requires.
    pub(super) fn part(self, name: &'static str) -> Node<'t> {
        self.field(name).expect("the grammar requires this field")
    }

    pub(super) fn all(self, kind: &'static str) -> impl Iterator<Item = Node<'t>> {
        self.children().filter(move |child| child.kind() == kind)
    }

    pub(super) fn child(self, kind: &'static str) -> Option<Node<'t>> {
        self.all(kind).next()
    }

    pub(super) fn has(self, kind: &'static str) -> bool {
        self.child(kind).is_some()
    }

    /// Whether the node or a descendant is of a kind that starts so.
    pub(super) fn holds(self, kind: &str) -> bool {
        self.0.iter().any(|entry| entry.kind.starts_with(kind))
    }

    /// The first child, or the node itself if it has none.
    pub fn first(self) -> Node<'t> {
        self.children().next().unwrap_or(self)
    }
}
