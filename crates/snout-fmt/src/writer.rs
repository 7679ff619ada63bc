//! Hands a statement's words to the printer in order, and puts its comments back among them.

use std::collections::VecDeque;

use snout_syntax::{MappedText, Node, TextRange, TextSize, Token, TokenKind, tokenize};

use crate::printer::Op;
use crate::{KeywordCase, line_breaks};

/// The keywords that are spelt as types are.
const LOWER_CASE: [&str; 8] = ["simple_type", "boolean", "BAG", "TUPLE", "MAP", "VOID", "STDIN", "STDOUT"];

pub(crate) struct Word<'a> {
    kind: &'static str,
    /// Where it was written.
    pub(crate) at: TextRange,
    comments_before: VecDeque<Comment<'a>>,
    /// The line breaks since the word or comment before it.
    breaks_before: usize,
}

struct Comment<'a> {
    text: &'a str,
    breaks_before: usize,
    ends_line: bool,
}

pub(crate) struct Writer<'a> {
    text: &'a str,
    case: KeywordCase,
    words: Vec<Word<'a>>,
    next: usize,
    pub(crate) ops: Vec<Op>,
}

impl<'a> Writer<'a> {
    /// Returns `None` if anything but comments is written between the words, such as a directive.
    pub(crate) fn new(text: &'a str, read: &MappedText, nodes: &[Node<'_>], case: KeywordCase) -> Option<Writer<'a>> {
        let mut words: Vec<Word<'a>> = Vec::new();
        for node in leaves(nodes) {
            let at = read.span(node.at()).range;
            let start = words.last().map_or(at.start(), |last| last.at.end());
            let between = text.get(start.into()..at.start().into())?;
            // The layout takes care of a macro's body.
            let is_body = nodes[0].kind() == "macro_definition" && node.kind() == "}";
            let (comments_before, breaks_before) = comments(if is_body { "" } else { between })?;
            let mut word = Word { kind: node.kind(), at, comments_before, breaks_before };
            if let Some(previous) = words.last_mut()
                && previous.kind == ","
            {
                word.take_place_of(previous);
            }
            words.push(word);
        }
        Some(Writer { text, case, words, next: 0, ops: Vec::new() })
    }

    pub(crate) fn upcoming(&self) -> &Word<'a> {
        &self.words[self.next]
    }

    pub(crate) fn written_end(&self) -> TextSize {
        self.words[self.next - 1].at.end()
    }

    /// Whether the author began a line with the next word.
    pub(crate) fn is_at_line_start(&self) -> bool {
        self.upcoming().breaks_before > 0
    }

    pub(crate) fn has_line_comments(&self) -> bool {
        self.upcoming().comments_before.iter().any(|comment| comment.ends_line)
    }

    /// An operator that ended a line is about to start one, so the comments after it go before it.
    pub(crate) fn move_comments_before_operator(&mut self) {
        let [operator, operand, ..] = &mut self.words[self.next..] else { return };
        if operator.comments_before.is_empty() && operand.comments_before.back().is_some_and(|last| last.ends_line) {
            std::mem::swap(&mut operator.comments_before, &mut operand.comments_before);
            operator.breaks_before = operand.breaks_before;
        }
    }

    /// Writes the next word.
    pub(crate) fn word(&mut self) {
        self.all_comments();
        let Word { kind, at, .. } = self.words[self.next];
        let written = &self.text[at];
        self.ops.push(Op::Text(match kind {
            _ if LOWER_CASE.contains(&kind) => self.case.of_type(written),
            _ if kind == "null" || kind.starts_with(char::is_uppercase) => self.case.of_keyword(written),
            _ => written.to_owned(),
        }));
        self.next += 1;
    }

    pub(crate) fn space(&mut self) {
        self.ops.push(Op::Space);
    }

    /// A place for a line break, or else a space.
    pub(crate) fn line(&mut self) {
        self.possible_break(true);
    }

    /// A place for a line break.
    pub(crate) fn possible_break(&mut self, is_spaced: bool) {
        self.comments_while(|comment| comment.breaks_before == 0 && comment.ends_line);
        self.ops.push(Op::Break { is_spaced, closes: false });
    }

    /// A place for a line break before a closing bracket, whose comments stay inside.
    pub(crate) fn closing_break(&mut self, is_spaced: bool) {
        self.all_comments();
        self.ops.push(Op::Break { is_spaced, closes: true });
    }

    /// Keeps the author's empty line before the next comment or word.
    pub(crate) fn blank_line(&mut self) {
        if self.upcoming().follows_blank_line() {
            self.ops.push(Op::BlankLine);
        }
    }

    pub(crate) fn expand_if(&mut self, condition: bool) {
        if condition {
            self.ops.push(Op::Expand);
        }
    }

    /// Starts a group. The comments before it must not break it.
    pub(crate) fn open(&mut self) {
        self.all_comments();
        self.ops.push(Op::Open { indents: true });
    }

    /// Starts a group that the comments before its first word belong to.
    pub(crate) fn open_here(&mut self, indents: bool) {
        self.ops.push(Op::Open { indents });
    }

    pub(crate) fn close(&mut self) {
        self.ops.push(Op::Close);
    }

    fn all_comments(&mut self) {
        self.comments_while(|_| true);
    }

    fn comments_while(&mut self, is_due: impl Fn(&Comment<'_>) -> bool) {
        let word = &mut self.words[self.next];
        while let Some(comment) = word.comments_before.pop_front_if(|comment| is_due(comment)) {
            let text = comment.text.to_owned();
            self.ops.push(if comment.breaks_before > 0 { Op::Newline } else { Op::Space });
            if comment.ends_line {
                self.ops.extend([Op::Remark(text), Op::Newline]);
            } else {
                self.ops.push(Op::Text(text));
            }
            if comment.breaks_before > 0 && word.follows_blank_line() {
                self.ops.push(Op::BlankLine);
            }
            if !matches!(word.kind, "," | ";") {
                self.ops.push(Op::Space);
            }
        }
    }
}

impl<'a> Word<'a> {
    /// Whether an empty line comes before the word's first unwritten comment, or before the word if there is none.
    fn follows_blank_line(&self) -> bool {
        match self.comments_before.front() {
            Some(comment) => comment.breaks_before > 1,
            None => self.breaks_before > 1,
        }
    }

    /// Moves the comma before this word to the end of the previous line, if the comma began a line.
    fn take_place_of(&mut self, comma: &mut Word<'a>) {
        if comma.breaks_before == 0 && comma.comments_before.iter().all(|comment| !comment.ends_line) {
            return;
        }
        let first = self.comments_before.front_mut().map_or(&mut self.breaks_before, |first| &mut first.breaks_before);
        *first = (*first).max(comma.breaks_before);
        comma.comments_before.append(&mut self.comments_before);
        std::mem::swap(&mut comma.comments_before, &mut self.comments_before);
    }
}

/// The comments between two words, and the line breaks after the last of them.
fn comments(between: &str) -> Option<(VecDeque<Comment<'_>>, usize)> {
    let mut comments = VecDeque::new();
    let mut tokens = tokenize(between).peekable();
    let mut breaks = line_breaks(&between[..start_of(tokens.peek(), between)]);
    while let Some(token) = tokens.next() {
        if token.kind != TokenKind::Comment {
            return None;
        }
        let breaks_after = line_breaks(&between[token.range.end().into()..start_of(tokens.peek(), between)]);
        let text = between[token.range].trim_ascii_end();
        comments.push_back(Comment { text, breaks_before: breaks, ends_line: breaks_after > 0 });
        breaks = breaks_after;
    }
    Some((comments, breaks))
}

/// Where a token starts, or the end of the text if there is no token.
fn start_of(token: Option<&Token>, text: &str) -> usize {
    token.map_or(text.len(), |token| token.range.start().into())
}

/// The nodes without children, in the order of the text.
fn leaves<'t>(nodes: &[Node<'t>]) -> Vec<Node<'t>> {
    let mut leaves = Vec::new();
    let mut pending: Vec<_> = nodes.iter().rev().copied().collect();
    while let Some(node) = pending.pop() {
        let count = pending.len();
        pending.extend(node.children());
        pending[count..].reverse();
        if pending.len() == count {
            leaves.push(node);
        }
    }
    leaves
}
