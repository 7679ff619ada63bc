//! The data flow of one script: a node for each operator that is written, and an edge for each that it reads.

mod groups;
mod labels;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::{Analysis, Flow, Flows};
use snout_data::{Name, Schema};
use snout_plan::{Action, NodeId, Operator, Step};
use snout_syntax::{FileId, Span, ast};

pub(crate) use self::groups::Group;
use self::groups::Groups;
use crate::Place;
use crate::data::Data;

#[derive(Debug, Default)]
pub struct Graph {
    /// Each comes after all that it reads.
    pub(crate) nodes: Vec<Node>,
    pub(crate) edges: Vec<Edge>,
    /// Each comes after the one that holds it.
    pub(crate) groups: Vec<Group>,
    /// For each node of the plan, its own node here.
    drawn: Vec<Option<usize>>,
}

#[derive(Debug)]
pub(crate) struct Node {
    /// The alias or operator, and a number from its second node on. Most edits leave it as it is.
    pub id: String,
    pub alias: Option<Name>,
    /// The names that `b = a;` gives it.
    pub other_aliases: Vec<Name>,
    pub operator: String,
    /// Its path, condition or keys.
    pub detail: Option<String>,
    pub schema: Option<Schema>,
    pub place: Place,
    /// The line of the script's own statement or macro call.
    pub script_line: Option<u32>,
    pub group: Option<usize>,
    pub error: Option<String>,
    /// For a DUMP, the node that it prints.
    pub plan: NodeId,
    pub kind: NodeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeKind {
    Load,
    Step,
    Store,
    Dump,
    /// It stands in for a relation that we cannot see.
    Unseen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Edge {
    pub from: usize,
    pub to: usize,
    pub kind: EdgeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum EdgeKind {
    Rows,
    Scalar,
    /// From a STORE to a LOAD of the same data.
    Stored,
    /// A statement that we cannot read, or a macro that we cannot see, names the relation.
    Possible,
}

impl Graph {
    pub fn of(analysis: &Analysis) -> Graph {
        let mut builder = Builder { analysis, graph: Graph::default(), groups: Groups::default() };
        builder.graph.drawn = vec![None; analysis.nodes().len()];
        let (mut nodes, mut steps) = (analysis.nodes().peekable(), analysis.steps.iter().peekable());
        for (statement, placed) in analysis.statements.iter().enumerate().filter(|(_, it)| !it.is_speculative) {
            builder.groups.pass(placed);
            while let Some(node) = nodes.next_if(|node| analysis.statement_of(*node) <= statement) {
                builder.add(node);
            }
            while let Some(step) = steps.next_if(|step| step.statement <= statement) {
                builder.add_dump(step);
            }
            if let ast::Statement::Realias { .. } = placed.statement.syntax {
                for (alias, node) in placed.bindings() {
                    let Some(drawn) = builder.graph.drawn(node) else { continue };
                    builder.graph.nodes[drawn].other_aliases.push(alias.clone());
                }
            }
        }
        builder.link_stored_data();
        builder.mark_errors();
        builder.number();
        Graph { groups: builder.groups.finish(), ..builder.graph }
    }

    /// `None` for a step that the checker adds, and in a macro that nothing calls.
    pub(crate) fn drawn(&self, node: NodeId) -> Option<usize> {
        self.drawn[node.0 as usize]
    }
}

struct Builder<'a> {
    analysis: &'a Analysis,
    graph: Graph,
    groups: Groups,
}

impl Builder<'_> {
    fn add(&mut self, plan: NodeId) {
        let analysis = self.analysis;
        let statement = analysis.statement_of(plan);
        let kind = match analysis.operator(plan) {
            None => NodeKind::Unseen,
            Some(_) if analysis.written_keyword(plan).is_none() => return,
            Some(Operator::Load(_)) => NodeKind::Load,
            Some(Operator::Store(_)) => NodeKind::Store,
            Some(_) => NodeKind::Step,
        };
        let (operator, detail) = labels::of(analysis, plan);
        // A branch of a SPLIT is not at the start of its statement.
        let span = if operator == "SPLIT" { analysis.keyword_of(plan) } else { analysis.statements[statement].span() };
        let node =
            Node { alias: analysis.written_alias(plan), detail, ..self.node(plan, kind, operator, statement, span) };
        let reads = if kind == NodeKind::Unseen { self.mentioned(statement) } else { self.reads(plan) };
        self.graph.drawn[plan.0 as usize] = Some(self.push(node, reads));
    }

    fn add_dump(&mut self, step: &Step) {
        let Action::Dump(plan) = step.action else { return };
        let node = self.node(plan, NodeKind::Dump, "DUMP".to_owned(), step.statement, step.span);
        self.push(node, vec![(plan, EdgeKind::Rows)]);
    }

    fn node(&mut self, plan: NodeId, kind: NodeKind, operator: String, statement: usize, span: Span) -> Node {
        let (analysis, placed) = (self.analysis, &self.analysis.statements[statement]);
        let outermost = placed.outermost_span();
        Node {
            id: String::new(),
            alias: None,
            other_aliases: Vec::new(),
            operator,
            detail: None,
            schema: analysis.schema(plan).cloned(),
            place: Place::new(analysis, span),
            script_line: (outermost.file == FileId::SCRIPT).then(|| analysis.line_of(outermost)),
            group: self.groups.of(analysis, placed),
            error: None,
            plan,
            kind,
        }
    }

    /// Of two edges between the same nodes, the first is kept.
    fn push(&mut self, node: Node, reads: Vec<(NodeId, EdgeKind)>) -> usize {
        let (to, mut seen) = (self.graph.nodes.len(), FxHashSet::default());
        for (read, kind) in reads {
            let mut earlier = std::iter::successors(Some(read), |node| self.analysis.inputs(*node).next());
            if let Some(from) = earlier.find_map(|node| self.graph.drawn(node)).filter(|from| seen.insert(*from)) {
                self.graph.edges.push(Edge { from, to, kind });
            }
        }
        self.graph.nodes.push(node);
        to
    }

    fn reads(&self, node: NodeId) -> Vec<(NodeId, EdgeKind)> {
        let analysis = self.analysis;
        let mut reads: Vec<_> = analysis.inputs(node).map(|input| (input, EdgeKind::Rows)).collect();
        let added = analysis.inputs(node).filter(|input| self.graph.drawn(*input).is_none());
        let steps: Vec<NodeId> = added.chain([node]).collect();
        // The plan's own list of scalars lacks those with hidden columns, and SPLIT shares one among its branches.
        for step in steps {
            let mut flows = Flows::new(analysis, step);
            let conditions = flows.conditions().into_iter().flat_map(|condition| condition.reads);
            let mut sources: Vec<_> = conditions.chain(flows.sources(&[])).collect();
            sources.sort_by_key(|(_, flow)| *flow == Flow::Possible);
            let kind = |flow| if flow == Flow::Possible { EdgeKind::Possible } else { EdgeKind::Scalar };
            reads.extend(sources.into_iter().map(|(part, flow)| (part.node, kind(flow))));
        }
        reads
    }

    /// The relations that are named in a statement which gives no plan.
    fn mentioned(&self, statement: usize) -> Vec<(NodeId, EdgeKind)> {
        let placed = &self.analysis.statements[statement];
        let text = placed.text().split_once('=').map_or("", |(_, right)| right);
        let words: Vec<&str> = match &placed.statement.syntax {
            ast::Statement::MacroCall(call) => call.arguments.iter().map(|argument| argument.text.as_str()).collect(),
            ast::Statement::Unreadable(_) => {
                let unquoted = text.split('\'').step_by(2);
                unquoted.flat_map(|text| text.split(|next: char| !next.is_alphanumeric() && next != '_')).collect()
            }
            _ => Vec::new(),
        };
        let relations = words.into_iter().filter_map(|word| self.analysis.alias_before(word, statement));
        relations.map(|node| (node, EdgeKind::Possible)).collect()
    }

    fn link_stored_data(&mut self) {
        let (data, graph) = (Data::of(self.analysis), &mut self.graph);
        for (input, outputs) in data.inputs.iter().zip(&data.own_outputs) {
            let mut stores: Vec<_> =
                outputs.iter().flatten().filter_map(|at| graph.drawn(data.outputs[*at].node)).collect();
            stores.sort_unstable();
            stores.dedup();
            let Some(to) = graph.drawn(input.node) else { continue };
            graph.edges.extend(stores.into_iter().map(|from| Edge { from, to, kind: EdgeKind::Stored }));
        }
    }

    fn mark_errors(&mut self) {
        let analysis = self.analysis;
        let start = |span: Span| (span.file.0, span.range.start());
        let mut errors: Vec<_> = analysis.diagnostics.iter().filter(|found| found.is_error()).collect();
        errors.sort_by_key(|error| start(error.at));
        for node in self.graph.nodes.iter_mut().filter(|node| node.kind != NodeKind::Dump) {
            let statement = analysis.statements[analysis.statement_of(node.plan)].span();
            let first = errors.get(errors.partition_point(|error| start(error.at) < start(statement)));
            let own = first.filter(|it| it.at.file == statement.file && statement.range.contains_range(it.at.range));
            node.error = own.map(|error| error.message.clone());
        }
    }

    fn number(&mut self) {
        let mut counts = FxHashMap::<Name, usize>::default();
        for node in &mut self.graph.nodes {
            let name = node.alias.clone().unwrap_or_else(|| node.operator.as_str().into());
            let count = counts.entry(name.clone()).or_default();
            *count += 1;
            node.id = if *count == 1 { name.into() } else { format!("{name}#{count}") };
        }
    }
}
