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
}

#[derive(Clone, Copy)]
struct Group {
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
}

/// The text of a statement that starts at the margin.
pub(crate) fn print(ops: &[Op], style: Style) -> String {
    let (margin, step) = (style.margin(), style.options.indent);
    let expanded = expanded_groups(ops);
    let mut out =
        Printer { style, text: String::new(), column: margin, indentation: margin, owed_breaks: 0, owes_space: false };
    let mut group = Group { is_broken: true, indentation: margin + step };
    let mut outer = Vec::new();
    for (index, op) in ops.iter().enumerate() {
        match *op {
            Op::Text(ref text) | Op::Remark(ref text) => out.write(text),
            Op::Break { closes, .. } if group.is_broken => {
                out.newline(group.indentation - if closes { step } else { 0 })
            }
            Op::Space | Op::Break { is_spaced: true, .. } => out.owes_space = true,
            Op::Newline if out.owed_breaks == 0 => out.newline(group.indentation),
            Op::BlankLine if out.owed_breaks > 0 => out.owed_breaks = 2,
            Op::Open { indents } => {
                outer.push(group);
                group = Group {
                    is_broken: group.is_broken && (expanded[index] || !fits(&ops[index..], out.room())),
                    indentation: if indents { out.indentation + step } else { group.indentation },
                };
            }
            Op::Close => group = outer.pop().unwrap_or(group),
            Op::Break { .. } | Op::Newline | Op::BlankLine | Op::Expand => {}
        }
    }
    out.text
}

impl Printer {
    fn newline(&mut self, indentation: usize) {
        (self.owed_breaks, self.indentation, self.column) = (self.owed_breaks.max(1), indentation, indentation);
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
