//! Which statements reach each other through files.

use std::path::Path;

use rustc_hash::FxHashSet;
use snout_paths::PathMap;
use snout_plan::{Node, NodeId, Operator, Plan};
use snout_storage::FileSystem;

/// Some files and folders, with all that is in them. It may cover more than it was given, but never less.
pub(crate) struct Footprint<'a> {
    files: &'a FileSystem,
    paths: PathMap,
}

impl<'a> Footprint<'a> {
    pub(crate) fn new(files: &'a FileSystem) -> Footprint<'a> {
        Footprint { files, paths: PathMap::default() }
    }

    /// Adds what a LOAD or a file command can reach.
    pub(crate) fn add_read(&mut self, written: &str, folder: Option<&Path>) {
        for path in self.files.reachable_places(written, folder) {
            self.paths.insert(path, ());
        }
    }

    pub(crate) fn add_stored(&mut self, written: &str, folder: Option<&Path>) {
        self.paths.insert(self.files.written_place(written, folder), ());
    }

    /// Whether a LOAD or a file command can reach any of it.
    pub(crate) fn is_reached_by(&self, written: &str, folder: Option<&Path>) -> bool {
        !self.paths.is_empty()
            && self.files.reachable_places(written, folder).iter().any(|path| self.paths.overlaps(path))
    }

    pub(crate) fn is_changed_by_store(&self, written: &str, folder: Option<&Path>) -> bool {
        self.paths.overlaps(&self.files.written_place(written, folder))
    }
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
    match (&*plan[node].operator, plan[node].inputs.first()) {
        (Operator::Store(_), Some(input)) => *input,
        _ => node,
    }
}

/// Splits a batch of sinks into waves that run one after another. A sink starts a new wave if it loads what an earlier
/// sink of the current wave stores.
pub(crate) fn waves(plan: &Plan, sinks: &[NodeId], files: &FileSystem) -> Vec<Vec<NodeId>> {
    let (mut waves, mut wave) = (vec![], vec![]);
    let (mut written, mut seen) = (Footprint::new(files), FxHashSet::default());
    for sink in sinks {
        let mut loads = plan.upstream_except(&[*sink], &mut seen).into_iter().filter_map(|node| loaded(&plan[node]));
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
