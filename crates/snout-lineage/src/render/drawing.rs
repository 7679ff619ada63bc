//! Boxes and arrows, before they are spelled in Mermaid or DOT.

use snout_data::{Field, Schema, Type};

use super::{Paths, action};
use crate::graph::{EdgeKind, Node, NodeKind};
use crate::{Folder, Graph};

/// A longer line loses its middle.
const LONGEST_LINE: usize = 72;
/// The parameters or jars that a script's box lists, and the fields that are named inside a column.
const MOST_LISTED: usize = 6;

#[derive(Debug, Default)]
pub struct Drawing {
    pub(super) boxes: Vec<Figure>,
    pub(super) arrows: Vec<Arrow>,
    /// A title, and the frame that holds this one.
    pub(super) frames: Vec<(String, Option<usize>)>,
    pub(super) runs_across: bool,
}

#[derive(Debug)]
pub(super) struct Figure {
    pub look: Look,
    pub title: String,
    pub subtitle: Option<String>,
    pub lines: Vec<String>,
    pub frame: Option<usize>,
    pub has_error: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Look {
    Step,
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

/// What a walk through the frames meets.
pub(super) enum Event<'a> {
    Open(usize, &'a str),
    Figure(usize, &'a Figure),
    Close,
}

impl Drawing {
    /// Each box lists up to `columns` of its relation's columns.
    pub fn of_graph(graph: &Graph, columns: usize) -> Drawing {
        let arrows = graph.edges.iter().map(|edge| {
            let label = (edge.kind != EdgeKind::Rows).then(|| super::json::edge_kind(edge.kind));
            Arrow { from: edge.from, to: edge.to, label }
        });
        let frames = graph
            .groups
            .iter()
            .map(|group| (clipped(&format!("{}{}", group.name, if group.is_macro { "()" } else { "" })), group.parent));
        Drawing {
            boxes: graph.nodes.iter().map(|node| figure(node, columns)).collect(),
            arrows: arrows.collect(),
            frames: frames.collect(),
            runs_across: false,
        }
    }

    pub fn of_folder(folder: &Folder, paths: Paths<'_>) -> Drawing {
        let mut drawing = Drawing { runs_across: true, ..Drawing::default() };
        let plain = |look, title: &str, lines: Vec<String>| {
            let lines = lines.iter().map(|line| clipped(line)).collect();
            Figure { look, title: clipped(title), subtitle: None, lines, frame: None, has_error: false }
        };
        for summary in folder.scripts.iter().map(|script| &script.summary) {
            let parameters = summary.parameters.iter().map(|(name, default)| super::listing::parameter(name, default));
            let code = summary.jars.iter().chain(&summary.function_files).cloned();
            let lines = [at_most(parameters.collect(), MOST_LISTED), at_most(code.collect(), MOST_LISTED)].concat();
            drawing
                .boxes
                .push(Figure { has_error: summary.errors > 0, ..plain(Look::Step, &paths(&summary.path), lines) });
        }
        for dataset in &folder.datasets {
            let at = drawing.boxes.len();
            let notes =
                [dataset.by_default.as_ref().map(|path| format!("= {path}")), dataset.is_table.then(|| "table".into())];
            drawing.boxes.push(plain(Look::Data, &dataset.path, notes.into_iter().flatten().collect()));
            drawing.arrows.extend(dataset.writers.iter().map(|from| Arrow { from: *from, to: at, label: None }));
            drawing.arrows.extend(dataset.readers.iter().map(|to| Arrow { from: at, to: *to, label: None }));
        }
        drawing
    }

    /// Every box, inside its frames.
    pub(super) fn walk(&self) -> Vec<Event<'_>> {
        let slot = |frame: Option<usize>| frame.map_or(0, |frame| frame + 1);
        let mut contents: Vec<Vec<Event<'_>>> = (0..=self.frames.len()).map(|_| Vec::new()).collect();
        for (at, figure) in self.boxes.iter().enumerate() {
            contents[slot(figure.frame)].push(Event::Figure(at, figure));
        }
        for (at, (title, parent)) in self.frames.iter().enumerate() {
            contents[slot(*parent)].push(Event::Open(at, title));
        }
        let (mut events, mut pending) = (Vec::new(), std::mem::take(&mut contents[0]));
        pending.reverse();
        while let Some(event) = pending.pop() {
            if let Event::Open(frame, _) = event {
                pending.push(Event::Close);
                pending.extend(contents[frame + 1].drain(..).rev());
            }
            events.push(event);
        }
        events
    }
}

fn figure(node: &Node, columns: usize) -> Figure {
    let names: Vec<&str> = node.alias.iter().chain(&node.other_aliases).map(|alias| alias.as_str()).collect();
    let (title, subtitle) = match names.is_empty() {
        true => (node.operator.clone(), node.detail.clone()),
        false => (names.join(", "), Some(action(node)).filter(|action| action != "?")),
    };
    let mut lines = match &node.schema {
        _ if columns == 0 || matches!(node.kind, NodeKind::Store | NodeKind::Dump | NodeKind::Unseen) => Vec::new(),
        None => vec!["no schema".to_owned()],
        Some(schema) => column_lines(schema, columns),
    };
    lines.extend(node.error.as_ref().map(|error| format!("error: {error}")));
    Figure {
        look: match node.kind {
            NodeKind::Load | NodeKind::Store | NodeKind::Dump => Look::Data,
            NodeKind::Step => Look::Step,
            NodeKind::Unseen => Look::Unseen,
        },
        title: clipped(&title),
        subtitle: subtitle.as_deref().map(clipped),
        lines: lines.iter().map(|line| clipped(line)).collect(),
        frame: node.group,
        has_error: node.error.is_some(),
    }
}

/// Up to `most` columns, in time that does not depend on the schema's size.
pub(super) fn column_lines(schema: &Schema, most: usize) -> Vec<String> {
    let name = |(at, field): (usize, &Field)| match field.name() {
        None if matches!(field.ty, Type::UnseenColumns(_)) => "…".to_owned(),
        name => name.map_or_else(|| format!("${at}"), ToString::to_string),
    };
    let line = |(at, field): (usize, &Field)| {
        let inner = |fields: &Schema| {
            let more = (fields.len() > MOST_LISTED).then(|| "…".to_owned());
            fields.iter().enumerate().take(MOST_LISTED).map(name).chain(more).collect::<Vec<_>>().join(", ")
        };
        match (&field.ty, field.ty.fields()) {
            (Type::UnseenColumns(_), _) => name((at, field)),
            (Type::Bag(_), Some(fields)) => format!("{}: {{({})}}", name((at, field)), inner(fields)),
            (_, Some(fields)) => format!("{}: ({})", name((at, field)), inner(fields)),
            (ty, None) => format!("{}: {}", name((at, field)), ty.keyword()),
        }
    };
    let more = (schema.len() > most).then(|| format!("and {} more", schema.len() - most));
    schema.iter().enumerate().take(most).map(line).chain(more).collect()
}

fn at_most(mut lines: Vec<String>, most: usize) -> Vec<String> {
    if lines.len() > most {
        let more = format!("and {} more", lines.split_off(most).len());
        lines.push(more);
    }
    lines
}

/// One short line, without control characters.
fn clipped(text: &str) -> String {
    let escaped = |letter: char| match letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') {
        true => letter.escape_default().collect(),
        false => vec![letter],
    };
    let mut letters: Vec<char> = text.chars().flat_map(escaped).collect();
    if letters.len() > LONGEST_LINE {
        letters.splice(LONGEST_LINE / 2..letters.len() - LONGEST_LINE / 2 + 1, ['…']);
    }
    letters.into_iter().collect()
}
