//! Runs tree-sitter over a statement's tokens.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};

use tree_sitter::{ParseOptions, ParseState, Parser};

use super::failure::{Failure, first_failure};
use super::tree::{LANGUAGE, Tree};
use crate::{Token, TokenKind, scan};

thread_local! {
    pub(super) static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&LANGUAGE).expect("the grammar was generated for this version of tree-sitter");
        parser
    });
}

/// The text that tree-sitter parses in place of a statement. It is one line, on which each token keeps its offset but
/// has the simplest spelling of its kind: `total = LOAD 'a.tsv'` becomes `xxxxx = LOAD 'xxxxx'`.
///
/// This way our copy of Pig's lexer decides what is a name, and a column in the parser's log is an offset.
pub(super) struct Outline(Vec<u8>);

impl Outline {
    pub(super) fn new(text: &str, tokens: &[Token]) -> Outline {
        let mut bytes = vec![b' '; text.len()];
        for token in tokens {
            spell_simply(token.kind, &text[token.range], &mut bytes[Range::<usize>::from(token.range)]);
        }
        bytes.extend_from_slice(b" ;");
        Outline(bytes)
    }

    pub(super) fn parse(&self) -> Option<Tree> {
        let tree = PARSER.with_borrow_mut(|parser| parse_until_error(parser, &self.0))?;
        if tree.root_node().has_error() { None } else { Some(Tree::copy_of(&tree)) }
    }

    pub(super) fn failure(&self) -> Option<Failure> {
        first_failure(&self.0)
    }

    /// The failure that an invalid token directly after `offset` would cause.
    pub(super) fn failure_after(&self, offset: usize) -> Option<Failure> {
        first_failure(&[&self.0[..offset], b" ~"].concat())
    }

    /// Whether the parser would accept `token` after the text up to `offset`.
    pub(super) fn takes(&self, offset: usize, token: &str) -> bool {
        let probe = [&self.0[..offset], b" ", token.as_bytes()].concat();
        first_failure(&probe).is_none_or(|failure| failure.offset == probe.len())
    }
}

fn spell_simply(kind: TokenKind, written: &str, spelling: &mut [u8]) {
    spelling.fill(b'x');
    match kind {
        TokenKind::Name => {}
        TokenKind::Parameter if scan::placeholder(written, 0) == Some(written.len()) => spelling[0] = b'$',
        TokenKind::Parameter if written.len() > 2 => spelling[1] = b'$',
        TokenKind::String | TokenKind::Command => {
            let quote = written.as_bytes()[0];
            spelling[0] = quote;
            spelling[written.len() - 1] = quote;
        }
        TokenKind::Keyword | TokenKind::Position | TokenKind::Number | TokenKind::Symbol => {
            spelling.copy_from_slice(written.as_bytes());
        }
        _ => spelling.fill(b'~'),
    }
}

pub(super) fn parse_until_error(parser: &mut Parser, bytes: &[u8]) -> Option<tree_sitter::Tree> {
    let mut stop_at_error =
        |state: &ParseState| if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let options = ParseOptions::new().progress_callback(&mut stop_at_error);
    let tree = parser.parse_with_options(&mut |offset, _| bytes.get(offset..).unwrap_or_default(), None, Some(options));
    parser.reset();
    tree
}
