//! Which statements reach each other through files.

use std::path::Path;

use rustc_hash::FxHashSet;
use snout_paths::PathMap;
use snout_plan::{Node, NodeId, Operator, Plan};
use snout_storage::FileSystem;

/// Some files and folders, with all that is in them. It may cover more than it was given, but never less.
pub(crate) struct Footprint<'a> {
    files: &'a FileSystem,
    places: PathMap,
}

impl<'a> Footprint<'a> {
    pub(crate) fn new(files: &'a FileSystem) -> Footprint<'a> {
        Footprint { files, places: PathMap::default() }
    }

    /// Adds what a LOAD or a file command can reach.
    pub(crate) fn add_read(&mut self, written: &str, folder: Option<&Path>) {
        for place in self.files.reachable_places(written, folder) {
            self.places.insert(place, ());
        }
    }

    pub(crate) fn add_stored(&mut self, written: &str, folder: Option<&Path>) {
        self.places.insert(self.files.written_place(written, folder), ());
    }

    /// Whether a LOAD or a file command can reach any of it.
    pub(crate) fn is_reached_by(&self, written: &str, folder: Option<&Path>) -> bool {
        !self.places.is_empty()
            && self.files.reachable_places(written, folder).iter().any(|place| self.places.overlaps(place))
    }

    pub(crate) fn is_changed_by_store(&self, written: &str, folder: Option<&Path>) -> bool {
        self.places.overlaps(&self.files.written_place(written, folder))
    }
}

/// The nodes that `start` reads, itself included, but for those already `seen`.
pub(crate) fn upstream(plan: &Plan, start: &[NodeId], seen: &mut FxHashSet<NodeId>) -> Vec<NodeId> {
    let (mut found, mut open) = (vec![], start.to_vec());
    while let Some(id) = open.pop() {
        if seen.insert(id) {
            found.push(id);
            open.extend(plan[id].inputs.iter().chain(&plan[id].scalars));
        }
    }
    found
}

pub(crate) fn loaded(node: &Node) -> Option<(&str, Option<&Path>)> {
    let Operator::Load(load) = &*node.operator else { return None };
    Some((&load.path, node.origin.folder.as_deref()))
}

pub(crate) fn stored(node: &Node) -> Option<(&str, Option<&Path>)> {
    let Operator::Store(store) = &*node.operator else { return None };
    Some((&store.path, node.origin.folder.as_deref()))
}

/// The relation whose rows stand for a node: its input if it is a STORE.
pub(crate) fn shown(plan: &Plan, node: NodeId) -> NodeId {
    stored(&plan[node]).and(plan[node].inputs.first().copied()).unwrap_or(node)
}

/// Cuts a batch of sinks, in their order, wherever one loads what an earlier one of the same part stores.
pub(crate) fn waves(plan: &Plan, sinks: &[NodeId], files: &FileSystem) -> Vec<Vec<NodeId>> {
    let (mut waves, mut wave) = (vec![], vec![]);
    let (mut written, mut seen) = (Footprint::new(files), FxHashSet::default());
    for sink in sinks {
        let mut loads = upstream(plan, &[*sink], &mut seen).into_iter().filter_map(|node| loaded(&plan[node]));
        if loads.any(|(path, folder)| written.is_reached_by(path, folder)) {
            waves.push(std::mem::take(&mut wave));
            written = Footprint::new(files);
        }
        if let Some((path, folder)) = stored(&plan[*sink]) {
            written.add_stored(path, folder);
        }
        wave.push(*sink);
    }
    waves.push(wave);
    waves
}
