//! Column flow between the graph's nodes: past the steps that the checker adds, and through stored data.

use rustc_hash::FxHashMap;
use snout_analysis::{Analysis, Condition, Flow, Flows, Key, Part, positions_named};
use snout_data::Type;
use snout_plan::{Class, Load, NodeId, Operator, StorageCall, Store};

use super::{Step, paths};
use crate::data::simple_name;
use crate::graph::{Edge, EdgeKind};
use crate::{Graph, Place, written};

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
        graph.edges.iter().for_each(|edge| edges_to[edge.to].push(*edge));
        Wiring { analysis, graph, edges_to, flows: FxHashMap::default() }
    }

    pub(super) fn flows(&mut self, node: NodeId) -> &mut Flows<'a> {
        self.flows.entry(node).or_insert_with(|| Flows::new(self.analysis, node))
    }

    pub(super) fn sources(&mut self, part: &Part) -> Vec<(Part, Flow)> {
        let mut sources = self.flows(part.node).sources(&part.path);
        let is_source = matches!(self.analysis.operator(part.node), None | Some(Operator::Load(_)));
        for edge in self.graph.drawn(part.node).filter(|_| is_source).iter().flat_map(|at| &self.edges_to[*at]) {
            let node = self.graph.nodes[edge.from].plan;
            let stored = (edge.kind == EdgeKind::Stored).then(|| self.as_stored(part, node)).flatten();
            sources.push(stored.unwrap_or((Part { node, path: Vec::new() }, Flow::Possible)));
        }
        self.drawn(sources)
    }

    pub(super) fn conditions(&mut self, node: NodeId) -> Vec<Condition> {
        let mut conditions = Vec::new();
        for step in self.first_step(node).into_iter().chain([node]) {
            conditions.extend(self.flows(step).conditions());
        }
        conditions.into_iter().map(|condition| Condition { reads: self.drawn(condition.reads), ..condition }).collect()
    }

    pub(super) fn step(&mut self, part: &Part, sources: &[(Part, Flow)]) -> Step {
        let analysis = self.analysis;
        let node = self.graph.drawn(part.node).expect("a trace passes over the nodes that are not drawn");
        let item = match (part.path.first(), analysis.operator(part.node)) {
            (Some(Key::At(at)), Some(Operator::Foreach(_))) => {
                let generating = self.first_step(part.node).unwrap_or(part.node);
                self.flows(generating).formula(*at)
            }
            _ => None,
        };
        let item = item.map(|range| analysis.statements[analysis.statement_of(part.node)].span_of(range));
        let is_copy = matches!(sources, [(_, Flow::Copied | Flow::Cast)]);
        let ty = paths::field(analysis, part).map(|field| &field.ty).filter(|ty| ty.unseen_cause().is_none());
        Step {
            node,
            field: paths::spelled(analysis, part),
            ty: ty.map(|ty| Type::keyword(ty).to_owned()),
            place: item.map_or_else(|| self.graph.nodes[node].place.clone(), |span| Place::new(analysis, span)),
            formula: item.filter(|_| !is_copy).map(|span| written(analysis, span)),
            next: Vec::new(),
            usages: Vec::new(),
        }
    }

    /// Replaces each part of a step that the checker added by its own sources.
    pub(super) fn drawn(&mut self, mut pending: Vec<(Part, Flow)>) -> Vec<(Part, Flow)> {
        let mut found = Vec::with_capacity(pending.len());
        while let Some((part, flow)) = pending.pop() {
            if self.graph.drawn(part.node).is_some() {
                found.push((part, flow));
                continue;
            }
            let sources = self.flows(part.node).sources(&part.path);
            pending.extend(sources.into_iter().map(|(source, earlier)| (source, flow.max(earlier))));
        }
        found.sort();
        found.dedup_by(|later, first| later.0 == first.0);
        found
    }

    /// The GENERATE itself, where the node only casts its results.
    fn first_step(&self, node: NodeId) -> Option<NodeId> {
        let is_foreach = matches!(self.analysis.operator(node), Some(Operator::Foreach(_)));
        let is_own = |input: &NodeId| self.analysis.statement_of(*input) == self.analysis.statement_of(node);
        self.analysis
            .inputs(node)
            .next()
            .filter(|input| is_foreach && is_own(input) && self.graph.drawn(*input).is_none())
    }

    /// The part of a STORE that a LOAD reads back, where the formats tell.
    fn as_stored(&self, part: &Part, store: NodeId) -> Option<(Part, Flow)> {
        let analysis = self.analysis;
        let (Operator::Load(Load { loader, .. }), Operator::Store(Store { storer, .. })) =
            (analysis.operator(part.node)?, analysis.operator(store)?)
        else {
            return None;
        };
        let is_hidden = |node| analysis.schema(node).is_some_and(|row| row.unseen_columns().is_some());
        let first = match part.path.first()? {
            Key::Rows => Key::Rows,
            key @ (Key::At(_) | Key::From(_))
                if keeps_positions(loader, storer) && !is_hidden(part.node) && !is_hidden(store) =>
            {
                key.clone()
            }
            Key::At(at) if keeps_names(loader) => self.by_name(store, analysis.schema(part.node)?[*at].name()?)?,
            Key::Named(name) => self.by_name(store, name)?,
            _ => return None,
        };
        let stored = Part { node: store, path: [&[first], &part.path[1..]].concat() };
        let types = [part, &stored].map(|part| paths::field(analysis, part).map(|field| &field.ty));
        let flow = match types {
            [Some(ours), Some(theirs)] if ours.unseen_cause().is_none() && !ours.same_kind(theirs) => Flow::Cast,
            _ => Flow::Copied,
        };
        Some((stored, flow))
    }

    fn by_name(&self, store: NodeId, name: &str) -> Option<Key> {
        let row = self.analysis.schema(store)?;
        match positions_named(row, name)[..] {
            [only] => Some(Key::At(only)),
            _ => row.iter().any(paths::is_nameless).then(|| Key::Named(name.into())),
        }
    }

    /// The graph's nodes that a node reads, as the plan numbers them.
    pub(super) fn read_by(&self, node: usize) -> Vec<NodeId> {
        self.edges_to[node].iter().map(|edge| self.graph.nodes[edge.from].plan).collect()
    }
}

fn keeps_positions(loader: &StorageCall, storer: &StorageCall) -> bool {
    fn format(call: &StorageCall) -> Option<(&str, &str)> {
        let first = call.options.first().map(String::as_str).filter(|delimiter| !delimiter.is_empty());
        match simple_name(call) {
            "PigStorage" | "PigStorageSchema" => Some(("text", first.unwrap_or("\t"))),
            "CSVExcelStorage" | "CSVLoader" => Some(("text", first.unwrap_or(","))),
            "JsonLoader" | "JsonStorage" => Some(("json", "")),
            name @ ("BinStorage" | "InterStorage") => Some((name, "")),
            _ => None,
        }
    }
    let adds_tags = matches!(loader.class, Class::Bundled(class) if !class.tag_columns(&loader.options).is_empty());
    let tabs = |(kind, delimiter): (&str, &str)| (kind.to_owned(), delimiter.replace("\\t", "\t"));
    format(loader).is_some() && format(loader).map(tabs) == format(storer).map(tabs) && !adds_tags
}

fn keeps_names(loader: &StorageCall) -> bool {
    matches!(simple_name(loader), "AvroStorage" | "ParquetLoader" | "OrcStorage" | "HCatLoader")
}
