//! Boxes and arrows, before they are written as Mermaid or DOT.

use super::columns::column_lines;
use super::{Paths, action, edge_label, parameter_line};
use crate::folder::Dataset;
use crate::graph::{Node, NodeKind};
use crate::{Folder, Graph, Summary};

/// A longer line loses its middle.
const LONGEST_LINE: usize = 72;
/// How many parameters, and how many jars, a script's box lists.
const MOST_LISTED: usize = 6;

#[derive(Debug, Default)]
pub struct Drawing {
    pub(super) figures: Vec<Figure>,
    pub(super) arrows: Vec<Arrow>,
    frames: Vec<Frame>,
    pub(super) runs_across: bool,
}

#[derive(Debug)]
pub(super) struct Figure {
    pub shape: Shape,
    pub title: String,
    pub subtitle: Option<String>,
    pub lines: Vec<String>,
    pub frame: Option<usize>,
    pub has_error: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// An operator or a script.
    Process,
    Data,
    Unseen,
}

#[derive(Debug)]
pub(super) struct Arrow {
    pub from: usize,
    pub to: usize,
    /// An arrow with a label is dashed.
    pub label: Option<&'static str>,
}

/// A border around the figures of a macro call or a file.
#[derive(Debug)]
struct Frame {
    title: String,
    parent: Option<usize>,
}

/// A figure, or one side of a frame. Each has its index in the drawing.
#[derive(Clone)]
pub(super) enum Element<'a> {
    FrameStart(usize, &'a str),
    Figure(usize, &'a Figure),
    FrameEnd,
}

impl Drawing {
    /// Each box lists up to `columns` of its relation's columns.
    pub fn of_graph(graph: &Graph, columns: usize) -> Drawing {
        let mut drawing = Drawing::default();
        for node in &graph.nodes {
            drawing.figures.push(Figure::of_node(node, columns));
        }
        for edge in &graph.edges {
            drawing.arrows.push(Arrow { from: edge.from, to: edge.to, label: edge_label(edge.kind) });
        }
        for group in &graph.groups {
            let title = if group.is_macro { format!("{}()", group.name) } else { group.name.clone() };
            drawing.frames.push(Frame { title: clipped(&title), parent: group.parent });
        }
        drawing
    }

    pub fn of_folder(folder: &Folder, paths: Paths<'_>) -> Drawing {
        let mut drawing = Drawing { runs_across: true, ..Drawing::default() };
        for (script, before) in folder.launched_before().into_iter().enumerate() {
            drawing.figures.push(Figure::of_script(folder.summary(script), &folder.title(script, paths)));
            for earlier in before {
                let mut read = folder.scripts[script].reads.iter().flatten();
                // A dataset between two scripts already shows their order.
                if !read.any(|dataset| folder.datasets[*dataset].writers.contains(&earlier)) {
                    drawing.arrows.push(Arrow { from: earlier, to: script, label: Some("then") });
                }
            }
        }
        for dataset in &folder.datasets {
            let figure = drawing.figures.len();
            drawing.figures.push(Figure::of_dataset(dataset));
            for writer in &dataset.writers {
                drawing.arrows.push(Arrow { from: *writer, to: figure, label: None });
            }
            for reader in &dataset.readers {
                drawing.arrows.push(Arrow { from: figure, to: *reader, label: None });
            }
        }
        drawing
    }

    /// Every figure, between the start and the end of each frame that holds it.
    pub(super) fn elements(&self) -> Vec<Element<'_>> {
        // The last list is for what is outside all frames.
        let outside = self.frames.len();
        let mut contents = vec![Vec::new(); outside + 1];
        for (index, figure) in self.figures.iter().enumerate() {
            contents[figure.frame.unwrap_or(outside)].push(Element::Figure(index, figure));
        }
        for (index, frame) in self.frames.iter().enumerate() {
            contents[frame.parent.unwrap_or(outside)].push(Element::FrameStart(index, &frame.title));
        }
        let mut elements = Vec::new();
        let mut pending: Vec<_> = contents[outside].drain(..).rev().collect();
        while let Some(element) = pending.pop() {
            if let Element::FrameStart(frame, _) = element {
                pending.push(Element::FrameEnd);
                pending.extend(contents[frame].drain(..).rev());
            }
            elements.push(element);
        }
        elements
    }
}

impl Figure {
    fn new(shape: Shape, title: &str, lines: &[String]) -> Figure {
        let lines = lines.iter().map(|line| clipped(line)).collect();
        Figure { shape, title: clipped(title), subtitle: None, lines, frame: None, has_error: false }
    }

    fn of_node(node: &Node, columns: usize) -> Figure {
        let aliases: Vec<&str> = node.aliases().collect();
        let (title, subtitle) = if aliases.is_empty() {
            (node.operator.clone(), node.detail.clone())
        } else if node.kind == NodeKind::Unseen && node.detail.is_none() {
            (aliases.join(", "), None)
        } else {
            (aliases.join(", "), Some(action(node)))
        };
        let mut lines = Vec::new();
        if columns > 0 && matches!(node.kind, NodeKind::Load | NodeKind::Transform) {
            match &node.schema {
                Some(schema) => lines = column_lines(schema, columns),
                None => lines.push("no schema".to_owned()),
            }
        }
        if let Some(error) = &node.error {
            lines.push(format!("error: {error}"));
        }
        let shape = match node.kind {
            NodeKind::Load | NodeKind::Store | NodeKind::Dump => Shape::Data,
            NodeKind::Transform => Shape::Process,
            NodeKind::Unseen => Shape::Unseen,
        };
        Figure {
            subtitle: subtitle.as_deref().map(clipped),
            frame: node.group,
            has_error: node.error.is_some(),
            ..Figure::new(shape, &title, &lines)
        }
    }

    fn of_script(summary: &Summary, title: &str) -> Figure {
        let mut parameters = Vec::new();
        for (name, default) in &summary.parameters {
            parameters.push(parameter_line(name, default.as_deref()));
        }
        let code = summary.jars.iter().chain(&summary.function_files).cloned().collect();
        let lines = [shortened(parameters), shortened(code)].concat();
        Figure { has_error: summary.errors > 0, ..Figure::new(Shape::Process, title, &lines) }
    }

    fn of_dataset(dataset: &Dataset) -> Figure {
        let mut lines = Vec::new();
        if let Some(path) = &dataset.by_default {
            lines.push(format!("= {path}"));
        }
        if dataset.is_table {
            lines.push("table".to_owned());
        }
        Figure::new(Shape::Data, &dataset.path, &lines)
    }
}

fn shortened(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_LISTED {
        let left_out = lines.split_off(MOST_LISTED);
        lines.push(format!("and {} more", left_out.len()));
    }
    lines
}

/// One short line, without control characters.
fn clipped(text: &str) -> String {
    let mut letters = Vec::new();
    for letter in text.chars() {
        if letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') {
            letters.extend(letter.escape_default());
        } else {
            letters.push(letter);
        }
    }
    if letters.len() > LONGEST_LINE {
        letters.splice(LONGEST_LINE / 2..letters.len() - LONGEST_LINE / 2 + 1, ['…']);
    }
    String::from_iter(letters)
}
