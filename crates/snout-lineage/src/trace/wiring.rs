//! Column flow between the graph's nodes. It skips the plan's helper nodes, and continues through stored data.

use rustc_hash::FxHashMap;
use snout_analysis::{Analysis, Condition, Flow, Flows, Key, Part};
use snout_plan::{NodeId, Operator};
use snout_syntax::Span;

use super::paths::{self, whole_row};
use super::{TracedPart, stored};
use crate::data::RowFormat;
use crate::graph::{Edge, EdgeKind};
use crate::{Graph, SourcePosition, excerpt_at};

pub(super) struct Wiring<'a> {
    pub analysis: &'a Analysis,
    pub graph: &'a Graph,
    /// For each node of the graph, the edges that end there.
    edges_to: Vec<Vec<Edge>>,
    flows: FxHashMap<NodeId, Flows<'a>>,
}

impl<'a> Wiring<'a> {
    pub(super) fn new(analysis: &'a Analysis, graph: &'a Graph) -> Wiring<'a> {
        let mut edges_to = vec![Vec::new(); graph.nodes.len()];
        for edge in &graph.edges {
            edges_to[edge.to].push(*edge);
        }
        Wiring { analysis, graph, edges_to, flows: FxHashMap::default() }
    }

    pub(super) fn flows(&mut self, node: NodeId) -> &mut Flows<'a> {
        self.flows.entry(node).or_insert_with(|| Flows::new(self.analysis, node))
    }

    /// The plan's ids of the nodes that a node of the graph reads.
    pub(super) fn read_by(&self, node: usize) -> Vec<NodeId> {
        self.edges_to[node].iter().map(|edge| self.graph.nodes[edge.from].plan).collect()
    }

    pub(super) fn sources(&mut self, part: &Part) -> Vec<(Part, Flow)> {
        let mut sources = self.flows(part.node).sources(&part.path);
        // A LOAD and a stand-in have no inputs in the plan, but may have edges in the graph.
        if matches!(self.analysis.operator(part.node), None | Some(Operator::Load(_)))
            && let Some(node) = self.graph.drawn(part.node)
        {
            for edge in &self.edges_to[node] {
                sources.extend(self.source_over_edge(part, edge));
            }
        }
        self.past_helpers(sources)
    }

    fn source_over_edge(&self, part: &Part, edge: &Edge) -> Option<(Part, Flow)> {
        let from = self.graph.nodes[edge.from].plan;
        if edge.kind == EdgeKind::Stored
            && let Some(load) = RowFormat::of(self.analysis, part.node)
            && let Some(store) = RowFormat::of(self.analysis, from)
        {
            let (path, flow) = stored::stored_path(&load, &store, &part.path)?;
            return Some((Part { node: from, path }, flow));
        }
        Some((whole_row(from), Flow::Possible))
    }

    pub(super) fn conditions(&mut self, node: NodeId) -> Vec<Condition> {
        let generating = self.analysis.generating_node(node);
        let mut conditions = self.flows(generating).conditions();
        if generating != node {
            conditions.extend(self.flows(node).conditions());
        }
        for condition in &mut conditions {
            condition.reads = self.past_helpers(std::mem::take(&mut condition.reads));
        }
        conditions
    }

    /// Replaces each part of a helper node with its own sources.
    pub(super) fn past_helpers(&mut self, mut pending: Vec<(Part, Flow)>) -> Vec<(Part, Flow)> {
        let mut found = Vec::with_capacity(pending.len());
        while let Some((part, flow)) = pending.pop() {
            if self.graph.drawn(part.node).is_some() {
                found.push((part, flow));
                continue;
            }
            for (source, earlier_flow) in self.flows(part.node).sources(&part.path) {
                pending.push((source, flow.max(earlier_flow)));
            }
        }
        found.sort();
        found.dedup_by(|later, first| later.0 == first.0);
        found
    }

    /// A part as a trace shows it, with no links yet.
    pub(super) fn describe(&mut self, part: &Part, sources: &[(Part, Flow)]) -> TracedPart {
        let analysis = self.analysis;
        let node = self.graph.drawn(part.node).expect("a trace skips the nodes that are not drawn");
        let is_copy = matches!(sources, [(_, Flow::Copied | Flow::Cast)]);
        let (at, formula) = match self.generate_item(part) {
            Some(item) if is_copy => (SourcePosition::new(analysis, item), None),
            Some(item) => (SourcePosition::new(analysis, item), Some(excerpt_at(analysis, item))),
            None => (self.graph.nodes[node].at.clone(), None),
        };
        let ty = match paths::field(analysis, part) {
            Some(field) if field.ty.unseen_cause().is_none() => Some(field.ty.keyword().to_owned()),
            _ => None,
        };
        let field = paths::spelled_in(analysis.schema(part.node), &part.path);
        let shown_field = analysis.without_generated_names(&field);
        TracedPart {
            script: 0,
            part: part.clone(),
            node,
            field,
            shown_field,
            ty,
            at,
            formula,
            next: Vec::new(),
            usages: Vec::new(),
        }
    }

    /// Where the GENERATE item that produces a part is written.
    fn generate_item(&mut self, part: &Part) -> Option<Span> {
        let analysis = self.analysis;
        let (Key::At(position), Operator::Foreach(_)) = (part.path.first()?, analysis.operator(part.node)?) else {
            return None;
        };
        let range = self.flows(analysis.generating_node(part.node)).formula(*position)?;
        Some(analysis.placed(part.node).span_of(range))
    }
}
