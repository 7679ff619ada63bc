//! Breaks lines as `ruff format` does: a group stays on one line if it fits there, and else breaks at all its own breaks.

use unicode_width::UnicodeWidthStr;

pub(super) const WIDTH: usize = 88;
pub(super) const INDENT: usize = 4;

#[derive(Clone, Debug)]
pub(super) enum Layout {
    Text(String),
    /// A line break, or this text if the group stays on one line.
    Break(&'static str),
    /// Text that appears only if the group breaks.
    IfBroken(&'static str),
    Sequence(Vec<Layout>),
    Indented(Vec<Layout>),
    Group(Vec<Layout>),
}

pub(super) fn text(text: impl Into<String>) -> Layout {
    Layout::Text(text.into())
}

#[derive(Clone, Copy)]
struct Pending<'a> {
    layout: &'a Layout,
    indent: usize,
    is_flat: bool,
}

/// The text of a layout that starts on a line with this indentation, which is not included.
pub(super) fn render(layout: &Layout, indent: usize) -> String {
    let mut out = String::new();
    let mut column = indent;
    let mut stack = vec![Pending { layout, indent, is_flat: false }];
    while let Some(mut next) = stack.pop() {
        let mut write = |text: &str| {
            out.push_str(text);
            column += text.width();
        };
        match next.layout {
            Layout::Text(text) => write(text),
            Layout::Break(flat) if next.is_flat => write(flat),
            Layout::Break(_) => {
                out.push('\n');
                out.push_str(&" ".repeat(next.indent));
                column = next.indent;
            }
            Layout::IfBroken(_) if next.is_flat => {}
            Layout::IfBroken(text) => write(text),
            Layout::Sequence(parts) => push_parts(&mut stack, parts, next),
            Layout::Indented(parts) => push_parts(&mut stack, parts, Pending { indent: next.indent + INDENT, ..next }),
            Layout::Group(parts) => {
                next.is_flat = next.is_flat || fits(Pending { is_flat: true, ..next }, &stack, column);
                push_parts(&mut stack, parts, next);
            }
        }
    }
    out
}

fn push_parts<'a>(stack: &mut Vec<Pending<'a>>, parts: &'a [Layout], like: Pending<'a>) {
    stack.extend(parts.iter().rev().map(|layout| Pending { layout, ..like }));
}

/// Whether a group, and what follows it up to the next place where the line can break, fits on the line.
fn fits(group: Pending<'_>, following: &[Pending<'_>], mut column: usize) -> bool {
    let mut following = following.iter().rev();
    let mut stack = vec![group];
    while column <= WIDTH {
        let Some(next) = stack.pop().or_else(|| following.next().copied()) else { return true };
        match next.layout {
            Layout::Text(text) => column += text.width(),
            Layout::Break(flat) if next.is_flat => column += flat.len(),
            Layout::Break(_) => return true,
            Layout::IfBroken(_) if next.is_flat => {}
            Layout::IfBroken(text) => column += text.len(),
            Layout::Sequence(parts) | Layout::Indented(parts) | Layout::Group(parts) => {
                push_parts(&mut stack, parts, next);
            }
        }
    }
    false
}
