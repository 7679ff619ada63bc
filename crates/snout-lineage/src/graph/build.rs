//! Builds a script's graph from its analysis.

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::{Analysis, Flow, Flows, Placed};
use snout_plan::{Action, NodeId, Operator, Step};
use snout_syntax::{FileId, Span, TextSize, ast};

use super::groups::Groups;
use super::{Edge, EdgeKind, Graph, Node, NodeKind, labels};
use crate::SourcePosition;
use crate::data::Endpoints;

pub(super) fn graph(analysis: &Analysis) -> Graph {
    let graph = Graph { drawn: vec![None; analysis.nodes().len()], ..Graph::default() };
    let mut builder = GraphBuilder { analysis, graph, groups: Groups::default() };
    let mut nodes = analysis.nodes().peekable();
    let mut steps = analysis.steps.iter().peekable();
    for (statement, placed) in analysis.statements.iter().enumerate() {
        if placed.is_speculative {
            continue;
        }
        builder.groups.enter_statement(placed);
        while let Some(node) = nodes.next_if(|node| analysis.statement_of(*node) <= statement) {
            builder.add_operator(node);
        }
        while let Some(step) = steps.next_if(|step| step.statement <= statement) {
            builder.add_dump(step);
        }
        if let ast::Statement::Realias { .. } = placed.statement.syntax {
            builder.add_other_aliases(placed);
        }
    }
    builder.link_stored_data();
    builder.mark_errors();
    builder.assign_ids();
    Graph { groups: builder.groups.finish(), ..builder.graph }
}

struct GraphBuilder<'a> {
    analysis: &'a Analysis,
    graph: Graph,
    groups: Groups,
}

impl GraphBuilder<'_> {
    fn add_operator(&mut self, plan: NodeId) {
        let analysis = self.analysis;
        let (placed, form) = (analysis.placed(plan), analysis.form(plan));
        if form.is_helper() {
            return;
        }
        let kind = match analysis.operator(plan) {
            None => NodeKind::Unseen,
            Some(Operator::Load(_)) => NodeKind::Load,
            Some(Operator::Store(_)) => NodeKind::Store,
            Some(_) => NodeKind::Transform,
        };
        // A branch of a SPLIT is not at the start of its statement.
        let span = if form.is_split_branch() { analysis.keyword_of(plan) } else { placed.span() };
        let node = Node {
            alias: analysis.written_alias(plan),
            form: Some(form.clone()),
            detail: labels::detail(analysis, plan),
            ..self.bare_node(plan, kind, labels::operator(analysis, plan), placed, span)
        };
        let reads = if kind == NodeKind::Unseen { self.possible_reads(plan) } else { self.reads(plan) };
        self.graph.drawn[plan.0 as usize] = Some(self.push(node, reads));
    }

    fn add_dump(&mut self, step: &Step) {
        let Action::Dump(plan) = step.action else { return };
        let placed = &self.analysis.statements[step.statement];
        let node = self.bare_node(plan, NodeKind::Dump, "DUMP".to_owned(), placed, step.span);
        self.push(node, vec![(plan, EdgeKind::Rows)]);
    }

    fn add_other_aliases(&mut self, placed: &Placed) {
        for (alias, node) in placed.bindings() {
            if let Some(drawn) = self.graph.drawn(node) {
                self.graph.nodes[drawn].other_aliases.push(alias.clone());
            }
        }
    }

    fn bare_node(&mut self, plan: NodeId, kind: NodeKind, operator: String, placed: &Placed, span: Span) -> Node {
        let analysis = self.analysis;
        let outermost = placed.outermost_span();
        Node {
            id: String::new(),
            alias: None,
            other_aliases: Vec::new(),
            form: None,
            operator,
            detail: None,
            schema: analysis.schema(plan).cloned(),
            at: SourcePosition::new(analysis, span),
            script_line: if outermost.file == FileId::SCRIPT { Some(analysis.line_of(outermost)) } else { None },
            group: self.groups.innermost(analysis, placed),
            error: None,
            plan,
            kind,
        }
    }

    /// Adds a node and its edges. Of two edges between the same nodes, the first is kept.
    fn push(&mut self, node: Node, reads: Vec<(NodeId, EdgeKind)>) -> usize {
        let to = self.graph.nodes.len();
        let mut seen = FxHashSet::default();
        for (read, kind) in reads {
            if let Some(from) = self.nearest_drawn(read)
                && seen.insert(from)
            {
                self.graph.edges.push(Edge { from, to, kind });
            }
        }
        self.graph.nodes.push(node);
        to
    }

    /// The node itself, or for a helper node the input that it prepares.
    fn nearest_drawn(&self, mut node: NodeId) -> Option<usize> {
        while self.graph.drawn(node).is_none() {
            node = self.analysis.inputs(node).next()?;
        }
        self.graph.drawn(node)
    }

    fn reads(&self, node: NodeId) -> Vec<(NodeId, EdgeKind)> {
        let mut reads: Vec<_> = self.analysis.inputs(node).map(|input| (input, EdgeKind::Rows)).collect();
        for input in self.analysis.inputs(node) {
            if self.graph.drawn(input).is_none() {
                self.add_reads_of_expressions(input, &mut reads);
            }
        }
        self.add_reads_of_expressions(node, &mut reads);
        reads
    }

    /// Finds scalars by following the columns. The plan's own list lacks the scalars whose columns are unseen, and
    /// the branches of a SPLIT share one list.
    fn add_reads_of_expressions(&self, node: NodeId, reads: &mut Vec<(NodeId, EdgeKind)>) {
        let mut flows = Flows::new(self.analysis, node);
        let mut sources = Vec::new();
        for condition in flows.conditions() {
            sources.extend(condition.reads);
        }
        sources.extend(flows.sources(&[]));
        sources.sort_by_key(|(_, flow)| *flow == Flow::Possible);
        for (part, flow) in sources {
            reads.push((part.node, if flow == Flow::Possible { EdgeKind::Possible } else { EdgeKind::Scalar }));
        }
    }

    fn possible_reads(&self, stand_in: NodeId) -> Vec<(NodeId, EdgeKind)> {
        self.analysis.possible_inputs(stand_in).into_iter().map(|node| (node, EdgeKind::Possible)).collect()
    }

    fn link_stored_data(&mut self) {
        let endpoints = Endpoints::of(self.analysis);
        for (input, own_outputs) in endpoints.inputs.iter().zip(&endpoints.own_outputs) {
            let Some(to) = self.graph.drawn(input.node) else { continue };
            let mut stores = Vec::new();
            for output in own_outputs.iter().flatten() {
                stores.extend(self.graph.drawn(endpoints.outputs[*output].node));
            }
            stores.sort_unstable();
            stores.dedup();
            for from in stores {
                self.graph.edges.push(Edge { from, to, kind: EdgeKind::Stored });
            }
        }
    }

    /// Gives each node the first error in its statement.
    fn mark_errors(&mut self) {
        let mut errors: Vec<_> = self.analysis.diagnostics.iter().filter(|found| found.is_error()).collect();
        errors.sort_by_key(|error| start_of(error.at));
        for node in &mut self.graph.nodes {
            if node.kind == NodeKind::Dump {
                continue;
            }
            let statement = self.analysis.placed(node.plan).span();
            let first = errors.partition_point(|error| start_of(error.at) < start_of(statement));
            if let Some(error) = errors.get(first)
                && error.at.file == statement.file
                && statement.range.contains_range(error.at.range)
            {
                node.error = Some(error.message.clone());
            }
        }
    }

    fn assign_ids(&mut self) {
        let mut counts = FxHashMap::<String, usize>::default();
        for node in &mut self.graph.nodes {
            let name = node.alias.as_deref().unwrap_or(&node.operator).to_owned();
            let count = counts.entry(name.clone()).or_default();
            *count += 1;
            node.id = if *count == 1 { name } else { format!("{name}#{count}") };
        }
    }
}

fn start_of(span: Span) -> (FileId, TextSize) {
    (span.file, span.range.start())
}
