//! Continues a trace in the scripts that store what it starts from, and in those that load what it ends in.

use rustc_hash::FxHashMap;
use snout_analysis::{Analysis, Database, Part};

use super::wiring::Wiring;
use super::{Trace, TracedPart, forward, shifts, sources};
use crate::folder::ScriptId;
use crate::graph::NodeKind;
use crate::{Folder, Graph};

/// The scripts that a trace has reached. The traced script is number 0.
pub(super) struct ReachedScripts<'a, 'db> {
    pub folder: &'a Folder,
    db: &'db Database,
    own_graph: &'a Graph,
    other_graphs: Vec<Graph>,
    pub analyses: Vec<&'db Analysis>,
    /// The traced script stands for all of its launches, and each other script for one.
    pub launches: Vec<Vec<ScriptId>>,
    numbers: FxHashMap<ScriptId, usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    ToSources,
    ToUses,
}

impl Trace {
    /// Follows the column through the data that the folder's scripts store and load. `analysis` and `graph` are those
    /// from which the trace was made.
    pub fn follow_into(&mut self, folder: &Folder, analysis: &Analysis, graph: &Graph) {
        let db = Database::default();
        let mut scripts = ReachedScripts::new(folder, &db, analysis, graph);
        scripts.extend(&mut self.sources, Direction::ToSources);
        scripts.extend(&mut self.uses, Direction::ToUses);
        self.shifts = shifts::of(self, &scripts);
        self.other_graphs = scripts.other_graphs;
    }
}

impl<'a, 'db> ReachedScripts<'a, 'db> {
    pub(super) fn new(folder: &'a Folder, db: &'db Database, analysis: &'db Analysis, own_graph: &'a Graph) -> Self {
        let own_launches = folder.scripts_of(analysis);
        ReachedScripts {
            folder,
            db,
            own_graph,
            other_graphs: Vec::new(),
            analyses: vec![analysis],
            numbers: own_launches.first().map(|first| (*first, 0)).into_iter().collect(),
            launches: vec![own_launches],
        }
    }

    pub(super) fn graph(&self, script: usize) -> &Graph {
        if script == 0 { self.own_graph } else { &self.other_graphs[script - 1] }
    }

    pub(super) fn extend(&mut self, traced: &mut Vec<TracedPart>, direction: Direction) {
        let mut indexes = FxHashMap::default();
        for (index, known) in traced.iter().enumerate() {
            indexes.insert((known.script, known.part.clone()), index);
        }
        let mut next = 0;
        while let Some(TracedPart { script, node, part, .. }) = traced.get(next) {
            let mut crossings = Vec::new();
            for launch in &self.launches[*script] {
                let mut found = match (direction, self.graph(*script).nodes[*node].kind) {
                    (Direction::ToSources, NodeKind::Load) => self.folder.stored_as(*launch, part),
                    (Direction::ToUses, NodeKind::Store) => self.folder.loaded_as(*launch, part),
                    _ => Vec::new(),
                };
                // The script's own graph already leads through what it stores and loads again.
                found.retain(|crossing| crossing.script != *launch);
                crossings.extend(found);
            }
            for crossing in crossings {
                let start = (self.number(crossing.script), crossing.part);
                if !indexes.contains_key(&start) {
                    append(traced, &mut indexes, start.0, self.trace(start.0, start.1.clone(), direction));
                }
                let link = (indexes[&start], crossing.flow);
                if !traced[next].next.contains(&link) {
                    traced[next].next.push(link);
                }
            }
            next += 1;
        }
    }

    fn number(&mut self, script: ScriptId) -> usize {
        let number = *self.numbers.entry(script).or_insert(self.analyses.len());
        if number == self.analyses.len() {
            let analysis = self.folder.analysis(self.db, script);
            self.other_graphs.push(Graph::of(analysis));
            self.analyses.push(analysis);
            self.launches.push(vec![script]);
        }
        number
    }

    pub(super) fn trace(&self, script: usize, start: Part, direction: Direction) -> Vec<TracedPart> {
        let mut wiring = Wiring::new(self.analyses[script], self.graph(script));
        match direction {
            Direction::ToSources => sources(&mut wiring, start),
            Direction::ToUses => forward::uses(&mut wiring, start),
        }
    }
}

/// Adds the parts of one script's trace that are new. Scripts that feed each other therefore end the search.
pub(super) fn append(
    traced: &mut Vec<TracedPart>,
    indexes: &mut FxHashMap<(usize, Part), usize>,
    script: usize,
    more: Vec<TracedPart>,
) {
    let first_new = traced.len();
    let mut renumbered = Vec::with_capacity(more.len());
    for found in more {
        let index = *indexes.entry((script, found.part.clone())).or_insert(traced.len());
        if index == traced.len() {
            traced.push(TracedPart { script, ..found });
        }
        renumbered.push(index);
    }
    for added in &mut traced[first_new..] {
        for (index, _) in &mut added.next {
            *index = renumbered[*index];
        }
    }
}
