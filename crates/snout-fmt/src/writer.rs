//! Hands a statement's words to the printer in order, and puts its comments back among them.

use std::collections::VecDeque;

use snout_syntax::{MappedText, Node, TextRange, TextSize, Token, TokenKind, tokenize};

use crate::alignment::{Neighbour, paddings};
use crate::printer::Op;
use crate::{KeywordCase, is_followed_on_its_line, line_breaks};

/// The keywords that are spelt as types are.
const LOWER_CASE: [&str; 8] = ["simple_type", "boolean", "BAG", "TUPLE", "MAP", "VOID", "STDIN", "STDOUT"];

pub(crate) struct Word<'a> {
    kind: &'static str,
    /// Where it was written.
    pub(crate) at: TextRange,
    comments_before: VecDeque<Comment<'a>>,
    /// The line breaks since the word or comment before it.
    breaks_before: usize,
    /// The spaces that line it up with the same word in other statements.
    padding: usize,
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
    /// The comments that were written before the statement's `;`, and now follow it.
    closing_comments: VecDeque<Comment<'a>>,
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
            let mut word = Word { kind: node.kind(), at, comments_before, breaks_before, padding: 0 };
            match words.last_mut() {
                Some(comma) if comma.kind == "," => word.take_place_of(comma),
                Some(semicolon) if semicolon.is_stranded_semicolon() => word.take_comments_of(semicolon),
                _ => {}
            }
            words.push(word);
        }
        let closing_comments = match words.last_mut() {
            Some(last) if last.is_stranded_semicolon() && !is_followed_on_its_line(text, last.at) => {
                std::mem::take(&mut last.comments_before)
            }
            _ => VecDeque::new(),
        };
        Some(Writer { text, case, words, next: 0, closing_comments, ops: Vec::new() })
    }

    /// Lines up the statement's own `=` by `padding`, and those of its block with each other.
    pub(crate) fn pad_assignments(&mut self, padding: usize) {
        if let Some(equals) = self.words.iter_mut().find(|word| word.kind == "=") {
            equals.padding = padding;
        }
        let (mut positions, mut nested) = (Vec::new(), Vec::new());
        for (index, [before, alias, equals]) in self.words.array_windows().enumerate() {
            if matches!(before.kind, "{" | ";") && equals.kind == "=" && equals.comments_before.is_empty() {
                let follows_blank_line =
                    alias.breaks_before > 1 || alias.comments_before.iter().any(|comment| comment.breaks_before > 1);
                positions.push(index + 2);
                nested.push(Neighbour { target_width: Some(alias.at.len().into()), follows_blank_line });
            }
        }
        for (position, padding) in positions.into_iter().zip(paddings(&nested)) {
            self.words[position].padding = padding;
        }
    }

    /// Lines the next word up with the other marked words of its group.
    pub(crate) fn align(&mut self) {
        self.all_comments();
        self.ops.push(Op::Align);
    }

    pub(crate) fn closing_comments(&mut self) {
        for comment in self.closing_comments.drain(..) {
            self.ops.extend([Op::Space, Op::Remark(comment.text.to_owned())]);
        }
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
        let Word { kind, at, padding, .. } = self.words[self.next];
        if padding > 0 {
            self.ops.push(Op::Text(" ".repeat(padding)));
        }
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

    /// Whether this is a `;` that has a line to itself only because a comment ends the line before.
    ///
    /// A comment on a line of its own is often a clause that is switched off, so it stays inside its statement.
    fn is_stranded_semicolon(&self) -> bool {
        self.kind == ";"
            && self.comments_before.back().is_some_and(|last| last.ends_line)
            && self.comments_before.iter().all(|comment| comment.breaks_before == 0)
    }

    /// Moves the `;` before this word in front of its comments, unless it has a comment after it too.
    fn take_comments_of(&mut self, semicolon: &mut Word<'a>) {
        match self.comments_before.front_mut() {
            Some(first) if first.breaks_before == 0 && first.ends_line => return,
            Some(first) => first.breaks_before = first.breaks_before.max(1),
            None => self.breaks_before = self.breaks_before.max(1),
        }
        semicolon.comments_before.append(&mut self.comments_before);
        std::mem::swap(&mut semicolon.comments_before, &mut self.comments_before);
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
