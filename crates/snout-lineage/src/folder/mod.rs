//! Many scripts, joined by the data that one stores and another loads.

mod crossing;
mod feeds;
mod linker;
mod order;
mod parameters;
mod spellings;
mod summary;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::crossing::ScriptId;
pub use self::crossing::{Crossing, FeedingStore};
use self::linker::Linker;
pub use self::order::Turn;
pub(crate) use self::summary::SymbolicEndpoint;
pub use self::summary::{LaunchSummary, Summary};
use crate::render::Paths;

/// Scripts are linked through datasets, so that many writers and many readers of one path need no link for each pair.
#[derive(Debug, Default)]
pub struct Folder {
    /// A script is here once for each of its launches.
    pub(crate) scripts: Vec<LinkedScript>,
    pub(crate) datasets: Vec<Dataset>,
    by_path: FxHashMap<Arc<Path>, Vec<usize>>,
}

#[derive(Debug)]
pub(crate) struct LinkedScript {
    pub summary: Arc<Summary>,
    /// For each input, the datasets that it reads.
    pub reads: Vec<Vec<usize>>,
    /// For each output, its dataset, unless the script removes the output again.
    pub writes: Vec<Option<usize>>,
}

#[derive(Debug)]
pub(crate) struct Dataset {
    pub path: String,
    /// The path with the defaults applied, if that is different.
    pub by_default: Option<String>,
    pub is_table: bool,
    pub writers: BTreeSet<usize>,
    pub readers: BTreeSet<usize>,
    pub stores: Vec<EndpointId>,
    /// The LOADs of `readers`.
    pub loads: Vec<EndpointId>,
}

/// One of a script's inputs, or one of its outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EndpointId {
    pub script: usize,
    pub index: usize,
}

impl Folder {
    pub fn link<S: Into<Arc<Summary>>>(summaries: Vec<S>) -> Folder {
        let mut summaries: Vec<Arc<Summary>> = summaries.into_iter().map(Into::into).collect();
        remove_libraries(&mut summaries);
        // All outputs are indexed first, because a script may read what a later script stores.
        let mut linker = Linker::new(&summaries);
        let mut writes = Vec::new();
        for (script, summary) in summaries.iter().enumerate() {
            writes.push(linker.link_outputs(script, summary));
        }
        let mut reads = Vec::new();
        for (script, summary) in summaries.iter().enumerate() {
            reads.push(linker.link_inputs(script, summary, &writes[script]));
        }
        let datasets = linker.finish();
        let mut scripts = Vec::new();
        let mut by_path = FxHashMap::<_, Vec<_>>::default();
        for ((summary, reads), writes) in summaries.into_iter().zip(reads).zip(writes) {
            by_path.entry(summary.path.clone()).or_default().push(scripts.len());
            scripts.push(LinkedScript { summary, reads, writes });
        }
        Folder { scripts, datasets, by_path }
    }

    pub fn scripts_with_errors(&self) -> usize {
        self.by_path.values().filter(|launches| launches.iter().any(|script| self.summary(*script).errors > 0)).count()
    }

    /// The number of scripts, each counted once for each of its launches.
    pub fn size(&self) -> usize {
        self.scripts.len()
    }

    /// The paths that a script loads and stores, with the defaults applied.
    pub fn paths_of(&self, script: &Path) -> impl Iterator<Item = &str> {
        let summaries = self.launches_of(script).map(|launch| self.summary(launch));
        summaries.flat_map(|it| it.inputs.iter().chain(&it.outputs)).map(|spelled| &*spelled.endpoint.path)
    }

    pub(crate) fn launches_of(&self, path: &Path) -> impl Iterator<Item = usize> {
        self.by_path.get(path).into_iter().flatten().copied()
    }

    pub(crate) fn summary(&self, script: usize) -> &Summary {
        &self.scripts[script].summary
    }

    pub(crate) fn input(&self, load: EndpointId) -> &SymbolicEndpoint {
        &self.summary(load.script).inputs[load.index]
    }

    pub(crate) fn output(&self, store: EndpointId) -> &SymbolicEndpoint {
        &self.summary(store.script).outputs[store.index]
    }

    /// For each script, the scripts that its launcher starts directly before it.
    pub(crate) fn launched_before(&self) -> Vec<Vec<usize>> {
        let mut by_id = FxHashMap::default();
        for (index, script) in self.scripts.iter().enumerate() {
            if let Some(launch) = &script.summary.launch {
                by_id.insert((&launch.flow, launch.id), index);
            }
        }
        let mut all = vec![Vec::new(); self.scripts.len()];
        for (script, before) in self.scripts.iter().zip(&mut all) {
            if let Some(launch) = &script.summary.launch {
                before.extend(launch.after.iter().filter_map(|id| by_id.get(&(&launch.flow, *id))));
            }
        }
        all
    }

    /// A script's path, with the name of its launch if it has several.
    pub(crate) fn title(&self, script: usize, paths: Paths<'_>) -> String {
        let summary = self.summary(script);
        match &summary.launch {
            Some(launch) if self.by_path[&summary.path].len() > 1 => {
                format!("{} ({})", paths(&summary.path), launch.name)
            }
            _ => paths(&summary.path),
        }
    }
}

/// A file that others include, and that loads and stores nothing by itself, is not shown as a script.
fn remove_libraries(summaries: &mut Vec<Arc<Summary>>) {
    let mut included = FxHashSet::default();
    for summary in summaries.iter() {
        included.extend(summary.includes.iter().cloned());
    }
    summaries.retain(|file| file.has_endpoints() || !included.contains(&file.path));
}
