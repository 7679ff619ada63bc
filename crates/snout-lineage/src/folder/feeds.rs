//! Which STOREs feed a LOAD, and which LOADs a STORE feeds.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{EndpointId, Folder};

impl Folder {
    /// For each path that a LOAD reads, the STOREs of which one has left its data there.
    pub(crate) fn feeds(&self, load: EndpointId) -> Vec<Vec<EndpointId>> {
        let script = &self.scripts[load.script];
        let mut by_path = BTreeMap::<&str, Vec<EndpointId>>::new();
        let mut own_datasets = FxHashSet::default();
        for &index in script.summary.own_outputs[load.index].iter().flatten() {
            // A later STORE of the script has replaced the data of an earlier one.
            by_path.insert(&script.summary.outputs[index].symbolic, vec![EndpointId { script: load.script, index }]);
            own_datasets.extend(script.writes[index]);
        }
        let mut feeds: Vec<_> = std::mem::take(&mut by_path).into_values().collect();
        for dataset in script.reads[load.index].iter().filter(|dataset| !own_datasets.contains(*dataset)) {
            let dataset = &self.datasets[*dataset];
            // What the script stores after the LOAD is not there yet.
            for store in dataset.stores.iter().filter(|store| store.script != load.script) {
                by_path.entry(&dataset.path).or_default().push(*store);
            }
        }
        for mut rivals in by_path.into_values() {
            if rivals.iter().any(|store| self.are_in_one_flow(store.script, load.script)) {
                rivals.retain(|store| self.are_in_one_flow(store.script, load.script));
            }
            feeds.push(rivals);
        }
        feeds
    }

    /// The LOADs that a STORE feeds, in its own script and in others.
    pub(crate) fn loads_fed_by(&self, store: EndpointId) -> Vec<EndpointId> {
        let script = &self.scripts[store.script];
        let mut loads = BTreeSet::new();
        for (index, own_outputs) in script.summary.own_outputs.iter().enumerate() {
            if own_outputs.iter().flatten().any(|output| *output == store.index) {
                loads.insert(EndpointId { script: store.script, index });
            }
        }
        if let Some(dataset) = script.writes[store.index] {
            loads.extend(&self.datasets[dataset].loads);
        }
        loads.retain(|load| self.feeds(*load).iter().any(|rivals| rivals.contains(&store)));
        Vec::from_iter(loads)
    }

    /// Whether two scripts are the same, or are started by one workflow or shell script.
    pub(crate) fn are_in_one_flow(&self, one: usize, other: usize) -> bool {
        let flow = self.summary(one).flow();
        one == other || (flow.is_some() && flow == self.summary(other).flow())
    }

    /// Whether a script loads what some script stores, or stores what some script loads.
    pub fn has_links(&self, path: &Path) -> bool {
        for script in self.launches_of(path) {
            let script = &self.scripts[script];
            if script.summary.own_outputs.iter().flatten().any(|outputs| !outputs.is_empty())
                || script.reads.iter().flatten().any(|dataset| !self.datasets[*dataset].stores.is_empty())
                || script.writes.iter().flatten().any(|dataset| !self.datasets[*dataset].loads.is_empty())
            {
                return true;
            }
        }
        false
    }

    /// The other scripts that load what the STORE on a line writes, and then those that they feed, the nearest first.
    pub fn scripts_downstream_of(&self, path: &Path, store_line: u32) -> Vec<Arc<Path>> {
        let mut pending = VecDeque::new();
        for script in self.launches_of(path) {
            for (index, output) in self.summary(script).outputs.iter().enumerate() {
                let line = output.terms.as_ref().map(|terms| terms.line);
                if output.endpoint.at.line == store_line || line == Some(store_line) {
                    pending.push_back(EndpointId { script, index });
                }
            }
        }
        let mut visited: FxHashSet<usize> = self.launches_of(path).collect();
        let mut named = FxHashSet::default();
        let mut downstream = Vec::new();
        while let Some(store) = pending.pop_front() {
            for EndpointId { script, .. } in self.loads_fed_by(store) {
                if !visited.insert(script) {
                    continue;
                }
                let summary = self.summary(script);
                pending.extend((0..summary.outputs.len()).map(|index| EndpointId { script, index }));
                if named.insert(&summary.path) {
                    downstream.push(summary.path.clone());
                }
            }
        }
        downstream
    }
}
