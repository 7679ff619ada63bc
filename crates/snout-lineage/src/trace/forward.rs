//! Follows a column forward. Flow is known only backward, so each later node is asked where its parts come from.

use std::collections::BTreeSet;
use std::slice;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::{Flow, Key, Part, Role};
use snout_data::{Field, Type};
use snout_plan::{Form, NodeId, Operator};
use snout_syntax::Span;

use super::paths::{self, inside, whole_row};
use super::reached::{Overlap, ReachedParts};
use super::wiring::Wiring;
use super::{TracedPart, Usage};
use crate::graph::NodeKind;
use crate::{SourcePosition, excerpt_at};

pub(super) fn uses(wiring: &mut Wiring<'_>, column: Part) -> Vec<TracedPart> {
    let graph = wiring.graph;
    let sources = wiring.sources(&column);
    let mut search =
        ForwardSearch { wiring, traced: Vec::new(), reached: FxHashMap::default(), linked: FxHashSet::default() };
    search.add(&column, &sources);
    for node in search.traced[0].node + 1..graph.nodes.len() {
        let mut reached_inputs = search.wiring.read_by(node);
        reached_inputs.retain(|input| search.reached.contains_key(input));
        if reached_inputs.is_empty() {
            continue;
        }
        search.linked = FxHashSet::default();
        search.find_usages(node);
        if graph.nodes[node].kind != NodeKind::Dump {
            search.find_values(graph.nodes[node].plan, &reached_inputs);
        }
    }
    search.traced
}

struct ForwardSearch<'w, 'a> {
    wiring: &'w mut Wiring<'a>,
    traced: Vec<TracedPart>,
    reached: FxHashMap<NodeId, ReachedParts>,
    /// The sources that are already linked, with everything inside them, to a part of the current node. Each further
    /// part gets only one edge from such a source. Otherwise a STREAM with thousands of columns would need millions.
    linked: FxHashSet<Part>,
}

/// The keys to try where no schema lists the columns. They are the keys by which the column is known so far.
#[derive(Default)]
struct CandidateKeys {
    names: BTreeSet<Key>,
    positions: BTreeSet<Key>,
}

/// A condition, a key or a DUMP, with the parts that it reads.
struct Consumer {
    role: Option<Role>,
    span: Option<Span>,
    reads: Vec<(Part, Flow)>,
}

impl ForwardSearch<'_, '_> {
    fn find_usages(&mut self, node: usize) {
        let analysis = self.wiring.analysis;
        let mut seen = FxHashSet::default();
        for Consumer { role, span, reads } in self.consumers(node) {
            for (part, flow) in &reads {
                let Some(reached) = self.reached.get(&part.node) else { continue };
                for (index, overlap) in reached.overlapping(&part.path) {
                    if !seen.insert((index, role, span)) {
                        continue;
                    }
                    let (at, text) = match span {
                        Some(span) => (SourcePosition::new(analysis, span), Some(excerpt_at(analysis, span))),
                        None => (self.wiring.graph.nodes[node].at.clone(), None),
                    };
                    let is_certain = *flow != Flow::Possible && overlap != Overlap::Perhaps;
                    self.traced[index].usages.push(Usage { role, node, at, text, is_certain });
                }
            }
        }
    }

    fn consumers(&mut self, node: usize) -> Vec<Consumer> {
        let node = &self.wiring.graph.nodes[node];
        if node.kind == NodeKind::Dump {
            let reads = self.wiring.past_helpers(vec![(whole_row(node.plan), Flow::Copied)]);
            return vec![Consumer { role: None, span: None, reads }];
        }
        // The keys of a CUBE's GROUP and the condition of OTHERWISE are not written in the script.
        let is_written = !matches!(node.form, Some(Form::Cube { .. } | Form::Otherwise { .. }));
        let placed = self.wiring.analysis.placed(node.plan);
        let mut consumers = Vec::new();
        for condition in self.wiring.conditions(node.plan) {
            let span = match condition.range {
                Some(range) if is_written => Some(placed.span_of(range)),
                _ => None,
            };
            consumers.push(Consumer { role: Some(condition.role), span, reads: condition.reads });
        }
        consumers
    }

    /// Adds the parts of a node that the column reaches.
    fn find_values(&mut self, node: NodeId, reached_inputs: &[NodeId]) {
        let analysis = self.wiring.analysis;
        let has_helpers = analysis.inputs(node).any(|input| self.wiring.graph.drawn(input).is_none());
        if self.wiring.flows(node).keeps_places() && !has_helpers {
            return self.visit_same_paths(node);
        }
        let candidates = self.candidate_keys(node, reached_inputs);
        if let Some(schema) = analysis.schema(node) {
            self.visit_fields(&whole_row(node), schema, &candidates);
        } else {
            self.visit_positions(&whole_row(node), &candidates);
        }
    }

    /// An operator such as FILTER has each reached part at the same path as its input.
    fn visit_same_paths(&mut self, node: NodeId) {
        let mut paths = BTreeSet::new();
        for input in self.wiring.analysis.inputs(node) {
            if let Some(reached) = self.reached.get(&input) {
                paths.extend(reached.paths().map(<[Key]>::to_vec));
            }
        }
        for path in paths {
            let part = Part { node, path };
            let sources = self.wiring.sources(&part);
            self.link(&part, &sources);
        }
    }

    /// A row without a schema starts with some columns at known positions. After those, positions are not known.
    fn visit_positions(&mut self, row: &Part, candidates: &CandidateKeys) {
        let flows = self.wiring.flows(row.node);
        let (counted, unplaced) = (flows.counted(), flows.unplaced());
        let mut landings = BTreeSet::new();
        for key in &candidates.positions {
            landings.insert(match key {
                Key::From(position) => Key::From(flows.landing(*position)),
                Key::At(position) => Key::At(flows.landing(*position)),
                other => other.clone(),
            });
        }
        for position in 0..counted {
            self.visit(inside(row, Key::At(position)), candidates);
        }
        let unplaced = self.wiring.past_helpers(unplaced);
        if self.first_overlap(&unplaced).is_some() || !self.visit_keys(row, &landings, candidates) {
            let rest = inside(row, Key::From(counted));
            let sources = self.wiring.sources(&rest);
            self.link(&rest, &sources);
        }
    }

    /// Returns whether any of the keys leads to a reached part.
    fn visit_keys(&mut self, owner: &Part, keys: &BTreeSet<Key>, candidates: &CandidateKeys) -> bool {
        let mut is_any_reached = false;
        for key in keys {
            let part = inside(owner, key.clone());
            if self.copies_reached_part(&part) {
                is_any_reached |= self.visit(part, candidates);
            }
        }
        is_any_reached
    }

    /// Whether a candidate comes from a reached part itself, and not merely from a row or tuple around that part.
    fn copies_reached_part(&mut self, candidate: &Part) -> bool {
        for (source, flow) in self.wiring.sources(candidate) {
            if !source.path.is_empty()
                && flow != Flow::Computed
                && let Some(reached) = self.reached.get(&source.node)
                && reached.has_part_within(&source.path)
            {
                return true;
            }
        }
        false
    }

    fn candidate_keys(&self, node: NodeId, reached_inputs: &[NodeId]) -> CandidateKeys {
        let mut candidates = CandidateKeys::default();
        for input in reached_inputs {
            for path in self.reached[input].paths() {
                for (depth, key) in path.iter().enumerate() {
                    if !matches!(key, Key::Named(_)) {
                        candidates.positions.insert(key.clone());
                    } else if depth > 0 {
                        candidates.names.insert(key.clone());
                    }
                }
                if let Some(column) = path.first() {
                    candidates.names.extend(self.name_in_output(node, *input, column));
                }
            }
        }
        candidates
    }

    /// The name that a column of an input would have among the unseen columns of a node.
    fn name_in_output(&self, node: NodeId, input: NodeId, column: &Key) -> Option<Key> {
        let analysis = self.wiring.analysis;
        match (column, analysis.operator(node)) {
            (Key::Named(name), Some(Operator::Join { .. } | Operator::Cross))
                if let Some(alias) = analysis.alias(input) =>
            {
                Some(Key::Named(format!("{alias}::{name}").into()))
            }
            (Key::Named(_), _) => Some(column.clone()),
            // A column that the input's schema lists may be unseen after a UNION, or in a LOAD of what was stored.
            (_, Some(Operator::Union | Operator::Load(_))) => {
                let field = paths::field(analysis, &Part { node: input, path: vec![column.clone()] })?;
                Some(Key::Named(field.name()?.clone()))
            }
            _ => None,
        }
    }

    /// Returns whether any field is reached.
    fn visit_fields(&mut self, owner: &Part, fields: &[Field], candidates: &CandidateKeys) -> bool {
        let is_found_by_name =
            fields.iter().any(paths::has_unseen_name) && self.visit_keys(owner, &candidates.names, candidates);
        let mut is_any_reached = is_found_by_name;
        for (position, field) in fields.iter().enumerate() {
            let part = inside(owner, Key::At(position));
            // If unseen columns are only copied, the search by name has already found all that they hold.
            if is_found_by_name && matches!(field.ty, Type::UnseenColumns(_)) && self.is_only_copied(&part) {
                continue;
            }
            is_any_reached |= self.visit(part, candidates);
        }
        is_any_reached
    }

    fn is_only_copied(&mut self, part: &Part) -> bool {
        self.wiring.sources(part).iter().all(|(source, flow)| *flow == Flow::Copied || source.path.is_empty())
    }

    /// Adds a part if it is reached, or else the fields inside it if only some of them are.
    fn visit(&mut self, part: Part, candidates: &CandidateKeys) -> bool {
        let sources = self.wiring.sources(&part);
        if self.first_overlap(&sources).is_none() {
            return false;
        }
        let is_only_possible = sources.iter().all(|(_, flow)| *flow == Flow::Possible);
        if !is_only_possible && !self.are_wholly_reached(&sources) && self.visit_inside(&part, &sources, candidates) {
            return true;
        }
        self.link(&part, &sources)
    }

    fn are_wholly_reached(&self, sources: &[(Part, Flow)]) -> bool {
        sources.iter().all(|source| self.first_overlap(slice::from_ref(source)) == Some(Overlap::Whole))
    }

    fn visit_inside(&mut self, part: &Part, sources: &[(Part, Flow)], candidates: &CandidateKeys) -> bool {
        let Some(field) = paths::field(self.wiring.analysis, part) else { return false };
        if let Some(fields) = field.ty.fields()
            && !fields.is_empty()
        {
            // Every field of a function's result comes from all of the arguments, so the fields add no detail.
            if self.wiring.sources(&inside(part, Key::At(0))) == sources {
                return false;
            }
            return self.visit_fields(part, fields, candidates);
        }
        matches!(field.ty, Type::Tuple(_) | Type::Bag(_)) && self.visit_keys(part, &candidates.positions, candidates)
    }

    fn first_overlap(&self, sources: &[(Part, Flow)]) -> Option<Overlap> {
        for (source, _) in sources {
            if let Some(reached) = self.reached.get(&source.node)
                && let Some((_, overlap)) = reached.overlapping(&source.path).next()
            {
                return Some(overlap);
            }
        }
        None
    }

    /// Adds a part after the traced parts that its sources overlap. Returns whether there are any.
    fn link(&mut self, part: &Part, sources: &[(Part, Flow)]) -> bool {
        let mut earlier = Vec::new();
        for (source, flow) in sources {
            let Some(reached) = self.reached.get(&source.node) else { continue };
            let most_edges = if self.linked.insert(source.clone()) { usize::MAX } else { 1 };
            for (index, overlap) in reached.overlapping(&source.path).take(most_edges) {
                earlier.push((index, if overlap == Overlap::Perhaps { Flow::Possible } else { *flow }));
            }
        }
        if earlier.is_empty() {
            return false;
        }
        // Of several flows from one part, the most direct is kept.
        earlier.sort_unstable();
        earlier.dedup_by_key(|(index, _)| *index);
        let added = self.traced.len();
        for (index, flow) in earlier {
            self.traced[index].next.push((added, flow));
        }
        self.add(part, sources);
        true
    }

    fn add(&mut self, part: &Part, sources: &[(Part, Flow)]) {
        let has_unseen_name = paths::field(self.wiring.analysis, part).is_some_and(paths::has_unseen_name);
        self.reached.entry(part.node).or_default().insert(&part.path, self.traced.len(), has_unseen_name);
        self.traced.push(self.wiring.describe(part, sources));
    }
}
