//! Follows a column forward. Flow is known only backward, so each later node is asked where its parts come from.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::{Flow, Key, Part};
use snout_data::{Field, Type};
use snout_plan::{NodeId, Operator};

use super::reached::{Overlap, Reached};
use super::wiring::Wiring;
use super::{Step, Usage, paths};
use crate::graph::NodeKind;
use crate::{Place, written};

pub(super) fn uses(wiring: &mut Wiring<'_>, column: Part) -> Vec<Step> {
    let graph = wiring.graph;
    let mut search = Search { wiring, steps: Vec::new(), reached: FxHashMap::default(), entered: FxHashSet::default() };
    let sources = search.wiring.sources(&column);
    search.add(&column, &sources);
    for node in search.steps[0].node + 1..graph.nodes.len() {
        let mut read = search.wiring.read_by(node);
        read.retain(|input| search.reached.contains_key(input));
        if read.is_empty() {
            continue;
        }
        search.entered = FxHashSet::default();
        search.find_usages(node);
        if graph.nodes[node].kind != NodeKind::Dump {
            search.find_values(graph.nodes[node].plan, &read);
        }
    }
    search.steps
}

struct Search<'w, 'a> {
    wiring: &'w mut Wiring<'a>,
    steps: Vec<Step>,
    reached: FxHashMap<NodeId, Reached>,
    /// The sources of the node in hand whose insides have been joined to one of its parts. Each other part gets one
    /// edge from there, or thousands of columns into a STREAM and thousands out of it would need millions.
    entered: FxHashSet<Part>,
}

/// The keys to try where no schema lists the columns: those by which the column is known so far.
#[derive(Default)]
struct Guesses {
    names: BTreeSet<Key>,
    positions: BTreeSet<Key>,
}

impl Search<'_, '_> {
    fn find_usages(&mut self, node: usize) {
        let (analysis, drawn) = (self.wiring.analysis, &self.wiring.graph.nodes[node]);
        let mut found = Vec::new();
        if drawn.kind == NodeKind::Dump {
            found.push((
                None,
                None,
                self.wiring.drawn(vec![(Part { node: drawn.plan, path: Vec::new() }, Flow::Copied)]),
            ));
        } else {
            found.extend(self.wiring.conditions(drawn.plan).into_iter().map(|it| (Some(it.role), it.range, it.reads)));
        }
        let mut seen = FxHashSet::default();
        for (role, range, reads) in found {
            let span = range.map(|range| analysis.statements[analysis.statement_of(drawn.plan)].span_of(range));
            // CUBE's keys and OTHERWISE have no text of their own.
            let span = span.filter(|span| *span != analysis.keyword_of(drawn.plan));
            for (part, flow) in &reads {
                for (step, overlap) in self.reached.get(&part.node).iter().flat_map(|it| it.overlapping(&part.path)) {
                    if !seen.insert((step, role, span)) {
                        continue;
                    }
                    self.steps[step].usages.push(Usage {
                        role,
                        node,
                        place: span.map_or_else(|| drawn.place.clone(), |span| Place::new(analysis, span)),
                        text: span.map(|span| written(analysis, span)),
                        is_certain: *flow != Flow::Possible && overlap != Overlap::Perhaps,
                    });
                }
            }
        }
    }

    fn find_values(&mut self, node: NodeId, read: &[NodeId]) {
        let analysis = self.wiring.analysis;
        let has_added_steps = analysis.inputs(node).any(|input| self.wiring.graph.drawn(input).is_none());
        if self.wiring.flows(node).keeps_places() && !has_added_steps {
            let inputs = analysis.inputs(node).filter_map(|input| self.reached.get(&input));
            let paths: BTreeSet<Vec<Key>> = inputs.flat_map(Reached::paths).map(<[Key]>::to_vec).collect();
            for part in paths.into_iter().map(|path| Part { node, path }) {
                let sources = self.wiring.sources(&part);
                self.join(&part, &sources);
            }
            return;
        }
        let (row, guesses) = (Part { node, path: Vec::new() }, self.guesses(node, read));
        match analysis.schema(node) {
            Some(schema) => _ = self.visit_fields(&row, schema, &guesses),
            None => self.visit_positions(&row, &guesses),
        }
    }

    /// A row without a schema has some counted columns, then a piece of unknown width, and perhaps more after that.
    fn visit_positions(&mut self, row: &Part, guesses: &Guesses) {
        let node = row.node;
        let flows = self.wiring.flows(node);
        let (counted, unplaced) = (flows.counted(), flows.unplaced());
        let mut landing = |key: &Key| match key {
            Key::From(at) => Key::From(flows.landing(*at)),
            Key::At(at) => Key::At(flows.landing(*at)),
            other => other.clone(),
        };
        let landings: BTreeSet<Key> = guesses.positions.iter().map(&mut landing).collect();
        (0..counted).for_each(|at| _ = self.visit(inside(row, Key::At(at)), guesses));
        let unplaced = self.wiring.drawn(unplaced);
        if self.overlaps(&unplaced).next().is_some() || !self.visit_guesses(row, &landings, guesses) {
            let rest = inside(row, Key::From(counted));
            let sources = self.wiring.sources(&rest);
            self.join(&rest, &sources);
        }
    }

    /// Says whether any of the keys leads to a reached part.
    fn visit_guesses(&mut self, owner: &Part, keys: &BTreeSet<Key>, guesses: &Guesses) -> bool {
        let mut any = false;
        for part in keys.iter().map(|key| inside(owner, key.clone())) {
            any |= self.is_right(&part) && self.visit(part, guesses);
        }
        any
    }

    /// A guess is right if it comes from just the part that was reached, and not from something around it.
    fn is_right(&mut self, guess: &Part) -> bool {
        let sources = self.wiring.sources(guess);
        let is_reached = |(source, flow): &(Part, Flow)| {
            let is_copy = !source.path.is_empty() && *flow != Flow::Computed;
            is_copy && self.reached.get(&source.node).is_some_and(|reached| reached.starts_with(&source.path))
        };
        sources.iter().any(is_reached)
    }

    fn guesses(&self, node: NodeId, read: &[NodeId]) -> Guesses {
        let (analysis, mut guesses) = (self.wiring.analysis, Guesses::default());
        let prefixes = matches!(analysis.operator(node), Some(Operator::Join { .. } | Operator::Cross));
        let is_listed = matches!(analysis.operator(node), Some(Operator::Union | Operator::Load(_)));
        for (input, path) in read.iter().flat_map(|input| self.reached[input].paths().map(move |path| (*input, path))) {
            for (depth, key) in path.iter().enumerate() {
                let name = match key {
                    Key::Named(name) => Some(name),
                    _ => {
                        guesses.positions.insert(key.clone());
                        // These two can hide a column that their input lists.
                        let top = Part { node: input, path: vec![key.clone()] };
                        paths::field(analysis, &top).filter(|_| is_listed && depth == 0).and_then(Field::name)
                    }
                };
                guesses.names.extend(name.map(|name| match analysis.alias(input).filter(|_| prefixes && depth == 0) {
                    Some(alias) => Key::Named(format!("{alias}::{name}").into()),
                    None => Key::Named(name.clone()),
                }));
            }
        }
        guesses
    }

    /// Says whether any field is reached.
    fn visit_fields(&mut self, owner: &Part, fields: &[Field], guesses: &Guesses) -> bool {
        let by_name = fields.iter().any(paths::is_nameless) && self.visit_guesses(owner, &guesses.names, guesses);
        let mut any = by_name;
        for (at, field) in fields.iter().enumerate() {
            let part = inside(owner, Key::At(at));
            // Hidden columns that are only copied hold nothing but what has just been found by name.
            let is_found = by_name
                && matches!(field.ty, Type::UnseenColumns(_))
                && self
                    .wiring
                    .sources(&part)
                    .iter()
                    .all(|(source, flow)| *flow == Flow::Copied || source.path.is_empty());
            any |= !is_found && self.visit(part, guesses);
        }
        any
    }

    /// Adds a part if it is reached, or else the fields inside it if only some of them are.
    fn visit(&mut self, part: Part, guesses: &Guesses) -> bool {
        let sources = self.wiring.sources(&part);
        if self.overlaps(&sources).next().is_none() {
            return false;
        }
        let is_whole =
            |source| self.overlaps(std::slice::from_ref(source)).next().is_some_and(|it| it == Overlap::Whole);
        let is_opaque = sources.iter().all(|(_, flow)| *flow == Flow::Possible);
        let ty = paths::field(self.wiring.analysis, &part).map(|field| &field.ty);
        if !is_opaque && !sources.iter().all(is_whole) && self.visit_inside(&part, ty, &sources, guesses) {
            return true;
        }
        self.join(&part, &sources)
    }

    fn visit_inside(&mut self, part: &Part, ty: Option<&Type>, sources: &[(Part, Flow)], guesses: &Guesses) -> bool {
        match ty.and_then(Type::fields).filter(|fields| !fields.is_empty()) {
            // A function's result is made of its arguments as a whole, so its fields tell no more.
            Some(_) if self.wiring.sources(&inside(part, Key::At(0))) == sources => false,
            Some(fields) => self.visit_fields(part, fields, guesses),
            None if matches!(ty, Some(Type::Tuple(_) | Type::Bag(_))) => {
                self.visit_guesses(part, &guesses.positions, guesses)
            }
            None => false,
        }
    }

    fn overlaps<'s>(&'s self, sources: &'s [(Part, Flow)]) -> impl Iterator<Item = Overlap> {
        let reached =
            sources.iter().filter_map(|(part, _)| Some(self.reached.get(&part.node)?.overlapping(&part.path)));
        reached.flatten().map(|(_, overlap)| overlap)
    }

    /// Adds a part after the steps that its sources overlap, and says whether there are any.
    fn join(&mut self, part: &Part, sources: &[(Part, Flow)]) -> bool {
        let mut earlier: Vec<(usize, Flow)> = Vec::new();
        for (source, flow) in sources {
            let Some(reached) = self.reached.get(&source.node) else { continue };
            let most = if self.entered.insert(source.clone()) { usize::MAX } else { 1 };
            let overlaps = reached.overlapping(&source.path).take(most);
            earlier
                .extend(overlaps.map(|(step, it)| (step, if it == Overlap::Perhaps { Flow::Possible } else { *flow })));
        }
        earlier.sort_unstable();
        earlier.dedup_by_key(|(step, _)| *step);
        for (step, flow) in &earlier {
            let added = self.steps.len();
            self.steps[*step].next.push((added, *flow));
        }
        if !earlier.is_empty() {
            self.add(part, sources);
        }
        !earlier.is_empty()
    }

    fn add(&mut self, part: &Part, sources: &[(Part, Flow)]) {
        let is_nameless = paths::field(self.wiring.analysis, part).is_some_and(paths::is_nameless);
        self.reached.entry(part.node).or_default().insert(&part.path, self.steps.len(), is_nameless);
        self.steps.push(self.wiring.step(part, sources));
    }
}

fn inside(owner: &Part, key: Key) -> Part {
    Part { node: owner.node, path: [&owner.path[..], &[key]].concat() }
}
