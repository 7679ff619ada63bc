//! Which statements reach each other through files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf, is_separator};

use rustc_hash::FxHashSet;
use snout_plan::{Node, NodeId, Operator, Plan};
use snout_storage::without_file_scheme;

use crate::absolute;

/// Some files and folders, with all that is in them. It may cover more than it was given, but never less.
pub(super) struct Footprint<'a> {
    working_folder: &'a Path,
    paths: BTreeSet<PathBuf>,
}

impl<'a> Footprint<'a> {
    pub(super) fn new(working_folder: &'a Path) -> Footprint<'a> {
        Footprint { working_folder, paths: BTreeSet::new() }
    }

    pub(super) fn add(&mut self, written: &str, folder: Option<&Path>) {
        self.paths.extend(self.roots(written, folder));
    }

    pub(super) fn touches(&self, written: &str, folder: Option<&Path>) -> bool {
        // Paths sort name by name, so all that is in a folder comes straight after it.
        let holds_one =
            |root: &PathBuf| self.paths.range(root.clone()..).next().is_some_and(|next| next.starts_with(root));
        let is_in_one = |root: &PathBuf| root.ancestors().any(|folder| self.paths.contains(folder));
        self.roots(written, folder).iter().any(|root| holds_one(root) || is_in_one(root))
    }

    /// For each path of a list, the folder above its first glob.
    fn roots(&self, written: &str, folder: Option<&Path>) -> Vec<PathBuf> {
        let base = self.working_folder.join(folder.unwrap_or(Path::new("")));
        let root = |path: &str| {
            let path = without_file_scheme(path);
            let plain = path
                .find(['*', '?', '[', '{'])
                .map_or(path, |glob| &path[..path[..glob].rfind(is_separator).unwrap_or(0)]);
            absolute(&base.join(plain))
        };
        // The braces of an unset parameter are no glob.
        written.replace("${", "$").split(',').map(root).collect()
    }
}

/// The nodes that `start` reads, itself included, but for those already `seen`.
pub(super) fn upstream(plan: &Plan, start: &[NodeId], seen: &mut FxHashSet<NodeId>) -> Vec<NodeId> {
    let (mut found, mut open) = (vec![], start.to_vec());
    while let Some(id) = open.pop() {
        if seen.insert(id) {
            found.push(id);
            open.extend(plan[id].inputs.iter().chain(&plan[id].scalars));
        }
    }
    found
}

pub(super) fn loaded(node: &Node) -> Option<(&str, Option<&Path>)> {
    let Operator::Load(load) = &*node.operator else { return None };
    Some((&load.path, node.origin.folder.as_deref()))
}

pub(super) fn stored(node: &Node) -> Option<(&str, Option<&Path>)> {
    let Operator::Store(store) = &*node.operator else { return None };
    Some((&store.path, node.origin.folder.as_deref()))
}

/// The relation whose rows stand for a node: its input if it is a STORE.
pub(super) fn shown(plan: &Plan, node: NodeId) -> NodeId {
    stored(&plan[node]).and(plan[node].inputs.first().copied()).unwrap_or(node)
}

/// Cuts a batch of sinks, in their order, wherever one loads what an earlier one of the same part stores.
pub(super) fn waves(plan: &Plan, sinks: &[NodeId], working_folder: &Path) -> Vec<Vec<NodeId>> {
    let (mut waves, mut wave) = (vec![], vec![]);
    let (mut written, mut seen) = (Footprint::new(working_folder), FxHashSet::default());
    for sink in sinks {
        let mut loads = upstream(plan, &[*sink], &mut seen).into_iter().filter_map(|node| loaded(&plan[node]));
        if loads.any(|(path, folder)| written.touches(path, folder)) {
            waves.push(std::mem::take(&mut wave));
            written = Footprint::new(working_folder);
        }
        if let Some((path, folder)) = stored(&plan[*sink]) {
            written.add(path, folder);
        }
        wave.push(*sink);
    }
    waves.push(wave);
    waves
}
