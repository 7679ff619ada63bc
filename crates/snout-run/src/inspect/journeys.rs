//! Puts what became of each followed row into words, for the operators that the script writes.

use std::collections::BTreeMap;

use snout_analysis::wording::excerpt;
use snout_exec::statistics::{counted_rows, grouped_digits, input_name};
use snout_exec::trace::{Cause, Event, Journeys, Passage};
use snout_plan::{Action, Node, NodeId, Operator, Plan, TextRange};

use crate::dependencies::{Footprint, loaded, stored};
use crate::session::Session;

#[derive(Debug)]
pub struct Traced {
    /// How many rows meet the condition, whether or not they were followed.
    pub chosen: u64,
    pub journeys: Vec<Journey>,
}

/// One followed row. The first step is the relation from which it was chosen.
#[derive(Debug)]
pub struct Journey {
    pub steps: Vec<JourneyStep>,
    /// The path of each STORE that it reaches, in quotes, and each DUMP.
    pub outputs: Vec<String>,
    /// Whether it goes on where it cannot be followed, as in a STREAM.
    pub is_incomplete: bool,
}

#[derive(Debug)]
pub struct JourneyStep {
    pub node: Node,
    /// The rows that derive from the followed one, and what happened on the way to them.
    pub lines: Vec<String>,
}

pub(super) fn tell(session: &Session<'_>, start: NodeId, found: Journeys) -> Traced {
    let mut journeys = Vec::new();
    for passages in &found.rows {
        journeys.push(Teller { session, plan: session.plan(), passages }.journey(start));
    }
    Traced { chosen: found.chosen, journeys }
}

struct Teller<'a> {
    session: &'a Session<'a>,
    plan: &'a Plan,
    passages: &'a BTreeMap<NodeId, Passage>,
}

impl Teller<'_> {
    fn journey(&self, start: NodeId) -> Journey {
        let (mut steps, mut outputs) = (Vec::new(), Vec::new());
        for (id, node) in (0..).map(NodeId).zip(&self.plan.nodes) {
            let lines = match stored(node) {
                _ if node.written.form.is_helper() => continue,
                Some((path, _)) if self.rows(node.inputs[0]) > 0 => {
                    outputs.push(format!("'{path}'"));
                    self.store_lines(id, path)
                }
                _ => self.lines(id, id == start),
            };
            if !lines.is_empty() {
                steps.push(JourneyStep { node: node.clone(), lines });
            }
        }
        for step in &self.plan.steps {
            if let Action::Dump(node) = step.action
                && self.rows(node) > 0
            {
                outputs.push(format!("DUMP {}", input_name(self.plan, node)));
            }
        }
        let mut events = self.passages.values().flat_map(|passage| &passage.events);
        let is_incomplete = events.any(|event| matches!(event, Event::Streamed | Event::ReadAsScalar));
        Journey { steps, outputs, is_incomplete }
    }

    fn rows(&self, node: NodeId) -> u64 {
        self.passages.get(&node).map_or(0, |passage| passage.rows)
    }

    fn store_lines(&self, store: NodeId, path: &str) -> Vec<String> {
        let node = &self.plan[store];
        let mut lines = vec![format!("{} would be stored in '{path}'", counted_rows(self.rows(node.inputs[0])))];
        let mut written = Footprint::new(&self.session.files);
        written.add_stored(path, node.origin.folder.as_deref());
        for (id, later) in (0..).map(NodeId).zip(&self.plan.nodes).skip(store.0 as usize) {
            if let Some((path, folder)) = loaded(later)
                && written.is_reached_by(path, folder)
            {
                lines.push(format!("`{0}` loads that output; trace `{0}` to go on", input_name(self.plan, id)));
            }
        }
        lines
    }

    fn lines(&self, id: NodeId, is_start: bool) -> Vec<String> {
        let node = &self.plan[id];
        let mut lines = Vec::new();
        // What a helper node does belongs to the operator that it prepares rows for.
        let helpers = node.inputs.iter().filter(|input| self.plan[**input].written.form.is_helper());
        for &part in helpers.chain([&id]) {
            let Some(passage) = self.passages.get(&part) else { continue };
            for event in &passage.events {
                lines.push(self.describe(part, event));
            }
            if passage.dropped > 1 {
                lines.push(format!("{} that derive from it end here", counted_rows(passage.dropped)));
            } else if passage.dropped == 1 && passage.events.iter().all(|event| matches!(event, Event::LeftOut { .. }))
            {
                lines.push("dropped: it is not in the bag that FLATTEN spreads".to_owned());
            }
        }
        let Some(passage) = self.passages.get(&id).filter(|passage| passage.rows > 0) else { return lines };
        if !is_start && passes_rows_unchanged(&node.operator) && passage.dropped == 0 {
            lines.push(if passage.rows == 1 {
                "kept".to_owned()
            } else {
                format!("kept {}", counted_rows(passage.rows))
            });
            return lines;
        }
        lines.extend(passage.examples.iter().cloned());
        if passage.rows > passage.examples.len() as u64 {
            lines.push(format!("… {} in all", counted_rows(passage.rows)));
        }
        lines
    }

    fn describe(&self, id: NodeId, event: &Event) -> String {
        let node = &self.plan[id];
        match event {
            Event::Filtered(causes) if node.written.form.is_split_branch() => {
                format!("not in this branch: {}", self.causes(id, causes))
            }
            Event::Filtered(causes) => format!("dropped: {}", self.causes(id, causes)),
            Event::NotSampled => "dropped: SAMPLE did not pick it, and picks other rows in each run".to_owned(),
            Event::PastLimit(position) => {
                let input = input_name(self.plan, node.inputs[0]);
                format!("dropped: it is row {} of `{input}`, which is past the limit", grouped_digits(*position))
            }
            Event::EmptyFlatten(bag) => format!("dropped: `{}` is empty, so FLATTEN gives no row", self.text(id, *bag)),
            Event::Unmatched { input, key, is_null, is_kept } => {
                let fate = if *is_kept { "kept and filled with nulls" } else { "dropped" };
                if *is_null {
                    return format!("{fate}: its key is {key}, and null matches nothing");
                }
                format!("{fate}: key {key} has no partner in {}", self.other_inputs(node, *input))
            }
            Event::NothingToCross => "dropped: another input has no rows".to_owned(),
            Event::LeftOut { local, by, causes } => {
                match local.and_then(|local| node.written.nested_aliases.get(local)) {
                    Some(alias) if !causes.is_empty() => format!("left out of `{alias}`: {}", self.causes(id, causes)),
                    _ => format!("left out by `{}`", self.text(id, *by)),
                }
            }
            Event::ReadAsScalar => "read as a scalar, so it may affect every row from here on".to_owned(),
            Event::Streamed => "sent to the command, whose output cannot be related to its input".to_owned(),
        }
    }

    /// The inputs of a JOIN or GROUP, of which at least one lacks a key of this input.
    fn other_inputs(&self, node: &Node, own: usize) -> String {
        let mut names = Vec::new();
        for (index, input) in node.inputs.iter().enumerate() {
            let is_optional = matches!(&*node.operator, Operator::Group(inputs) if !inputs[index].required);
            if index != own && !is_optional {
                names.push(format!("`{}`", input_name(self.plan, *input)));
            }
        }
        if names.len() > 1 { format!("at least one of {}", names.join(", ")) } else { names.concat() }
    }

    fn causes(&self, node: NodeId, causes: &[Cause]) -> String {
        let mut parts = Vec::new();
        for Cause { range, truth, values } in causes {
            let truth = truth.map_or("null".to_owned(), |truth| truth.to_string());
            let mut known: Vec<String> = Vec::new();
            for (range, value) in values {
                let fact = format!("{} is {value}", self.text(node, *range));
                if !known.contains(&fact) {
                    known.push(fact);
                }
            }
            let known = if known.is_empty() { String::new() } else { format!(" ({})", known.join(", ")) };
            parts.push(format!("`{}` is {truth}{known}", self.text(node, *range)));
        }
        parts.join(", and ")
    }

    /// A part of a node's statement, with the values of its parameters.
    fn text(&self, node: NodeId, range: TextRange) -> String {
        excerpt(&self.session.analysis().placed(node).text()[range])
    }
}

fn passes_rows_unchanged(operator: &Operator) -> bool {
    matches!(
        operator,
        Operator::Filter(_)
            | Operator::Assert { .. }
            | Operator::Distinct
            | Operator::Order { .. }
            | Operator::Limit(_)
            | Operator::Sample(_)
    )
}
