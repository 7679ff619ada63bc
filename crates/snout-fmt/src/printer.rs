//! Chooses line breaks. A group goes on one line if it fits, and otherwise takes all of its own breaks.

use unicode_width::UnicodeWidthStr;

use crate::Style;

pub(crate) enum Op {
    Text(String),
    /// A comment that ends a line, and may run past its width.
    Remark(String),
    Space,
    /// A new line if its group is broken, and otherwise a space or nothing. A closing break is indented one level less.
    Break {
        is_spaced: bool,
        closes: bool,
    },
    /// A new line unless one has just begun. It breaks every group around it.
    Newline,
    /// An empty line, if a new line has just begun.
    BlankLine,
    /// Starts a group. With `indents`, its breaks are indented one level more than the line on which it starts.
    /// Otherwise they line up with the breaks of the enclosing group.
    Open {
        indents: bool,
    },
    /// Breaks every group around it.
    Expand,
    Close,
    /// Lines up the next word with those after the group's other marks, if the group is broken.
    Align,
}

/// Where an [`Op::Align`] came to stand.
struct Mark {
    group: usize,
    offset: usize,
    column: usize,
    /// The column at which its line ends, not counting a remark.
    line_end: usize,
}

#[derive(Clone, Copy)]
struct Group {
    /// The index of the op that opens it.
    id: usize,
    is_broken: bool,
    indentation: usize,
}

struct Printer {
    style: Style,
    text: String,
    column: usize,
    /// The indentation of the current line, or of the next one if a line break is owed.
    indentation: usize,
    owed_breaks: usize,
    owes_space: bool,
    marks: Vec<Mark>,
    is_line_marked: bool,
}

/// The text of a statement that starts at the margin.
pub(crate) fn print(ops: &[Op], style: Style) -> String {
    let (margin, step) = (style.margin(), style.options.indent);
    let expanded = expanded_groups(ops);
    let mut out = Printer {
        style,
        text: String::new(),
        column: margin,
        indentation: margin,
        owed_breaks: 0,
        owes_space: false,
        marks: Vec::new(),
        is_line_marked: false,
    };
    let mut group = Group { id: usize::MAX, is_broken: true, indentation: margin + step };
    let mut outer = Vec::new();
    for (index, op) in ops.iter().enumerate() {
        match *op {
            Op::Text(ref text) => {
                out.write(text);
                out.extend_marked_line();
            }
            Op::Remark(ref text) => out.write(text),
            Op::Align if group.is_broken && out.owed_breaks == 0 => out.mark(group.id),
            Op::Break { closes, .. } if group.is_broken => {
                out.newline(group.indentation - if closes { step } else { 0 })
            }
            Op::Space | Op::Break { is_spaced: true, .. } => out.owes_space = true,
            Op::Newline if out.owed_breaks == 0 => out.newline(group.indentation),
            Op::BlankLine if out.owed_breaks > 0 => out.owed_breaks = 2,
            Op::Open { indents } => {
                outer.push(group);
                group = Group {
                    id: index,
                    is_broken: group.is_broken && (expanded[index] || !fits(&ops[index..], out.room())),
                    indentation: if indents { out.indentation + step } else { group.indentation },
                };
            }
            Op::Close => group = outer.pop().unwrap_or(group),
            Op::Break { .. } | Op::Newline | Op::BlankLine | Op::Expand | Op::Align => {}
        }
    }
    out.aligned_text()
}

impl Printer {
    fn newline(&mut self, indentation: usize) {
        (self.owed_breaks, self.indentation, self.column) = (self.owed_breaks.max(1), indentation, indentation);
        self.is_line_marked = false;
    }

    fn mark(&mut self, group: usize) {
        self.marks.push(Mark { group, offset: self.text.len(), column: self.column, line_end: self.column });
        self.is_line_marked = true;
    }

    fn extend_marked_line(&mut self) {
        if self.is_line_marked
            && let Some(mark) = self.marks.last_mut()
        {
            mark.line_end = self.column;
        }
    }

    fn aligned_text(self) -> String {
        let (mut text, mut done) = (String::with_capacity(self.text.len()), 0);
        for marks in self.marks.chunk_by(|first, next| first.group == next.group) {
            let column = shared_column(marks, self.style.options.width);
            for mark in marks {
                text += &self.text[done..mark.offset];
                text.extend(std::iter::repeat_n(' ', column.saturating_sub(mark.column)));
                done = mark.offset;
            }
        }
        text + &self.text[done..]
    }

    fn room(&self) -> usize {
        self.style.options.width.saturating_sub(self.column + usize::from(self.owes_space && self.owed_breaks == 0))
    }

    fn write(&mut self, text: &str) {
        if self.owed_breaks > 0 {
            self.text.extend(std::iter::repeat_n(self.style.newline, self.owed_breaks));
            self.text.extend(std::iter::repeat_n(' ', self.indentation));
        } else if self.owes_space {
            self.text.push(' ');
            self.column += 1;
        }
        (self.owed_breaks, self.owes_space) = (0, false);
        self.text += text;
        self.column = match text.rsplit_once(['\r', '\n']) {
            Some((_, last_line)) => last_line.width(),
            None => self.column + text.width(),
        };
    }
}

/// The rightmost column of a mark to which all the marks left of it can move without making a line too long.
fn shared_column(marks: &[Mark], width: usize) -> usize {
    let mut from_the_left: Vec<&Mark> = marks.iter().collect();
    from_the_left.sort_by_key(|mark| mark.column);
    let (mut column, mut longest_rest) = (0, 0);
    for mark in from_the_left {
        if mark.column + longest_rest > width {
            break;
        }
        column = mark.column;
        longest_rest = longest_rest.max(mark.line_end.saturating_sub(mark.column));
    }
    column
}

/// For each op, whether it opens a group that is broken whatever its width.
fn expanded_groups(ops: &[Op]) -> Vec<bool> {
    let mut expanded = vec![false; ops.len()];
    let mut open = Vec::new();
    for (index, op) in ops.iter().enumerate() {
        let expands_enclosing = match op {
            Op::Open { .. } => {
                open.push(index);
                false
            }
            Op::Close => open.pop().is_some_and(|start| expanded[start]),
            _ => matches!(op, Op::Newline | Op::Expand),
        };
        if let Some(&around) = open.last()
            && expands_enclosing
        {
            expanded[around] = true;
        }
    }
    expanded
}

/// Whether the group that starts the ops fits, with what follows it up to the next place for a break.
fn fits(ops: &[Op], room: usize) -> bool {
    let (mut width, mut depth) = (0, 0);
    let (mut is_past, mut owes_space) = (false, false);
    for op in ops {
        match op {
            Op::Break { .. } | Op::Newline | Op::Remark(_) if is_past => break,
            Op::Space | Op::Break { is_spaced: true, .. } => owes_space = true,
            Op::Text(text) => {
                width += usize::from(std::mem::take(&mut owes_space)) + text.lines().next().map_or(0, str::width);
                if width > room || text.contains('\n') {
                    break;
                }
            }
            Op::Open { .. } => depth += 1,
            Op::Close => {
                depth -= 1;
                is_past |= depth == 0;
            }
            _ => {}
        }
    }
    width <= room
}
