//! Checks that a LOAD reads its data as the STORE that feeds it wrote the data. See docs/contracts.md.

mod allowances;
mod columns;
mod formats;
mod report;
mod terms;

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::report::Mismatch;
pub(crate) use self::terms::{ScriptTerms, Terms, positions_read};
use crate::Folder;
use crate::folder::EndpointId;

/// Names that unrelated scripts give their data by habit.
const HABITUAL_NAMES: [&str; 10] = ["data", "in", "input", "out", "output", "path", "result", "results", "temp", "tmp"];

/// One way in which a LOAD differs from a STORE.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Disagreement {
    clause: Clause,
    /// It completes "the STORE".
    written: String,
    /// It completes "the LOAD".
    read: String,
    /// What becomes of the values.
    note: String,
}

/// The part of the loading script that a disagreement is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Clause {
    Using,
    Field(usize),
    LastPosition,
}

/// A disagreement of one LOAD, with all the STOREs with which it has that disagreement.
struct Breach {
    load: EndpointId,
    stores: Vec<EndpointId>,
    disagreement: Disagreement,
}

/// What to do with a LOAD or STORE at which a mismatch is allowed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Allowed {
    Skip,
    Compare,
}

impl Allowed {
    fn skips(self, terms: &Terms) -> bool {
        self == Allowed::Skip && terms.is_allowed
    }
}

impl Folder {
    /// The mismatches with either end in a wanted script. Each is shown at its LOAD.
    ///
    /// `root` is the folder from which messages name scripts.
    pub fn mismatches(&self, is_wanted: impl Fn(&Path) -> bool, root: &Path) -> Vec<Mismatch> {
        let scripts = (0..self.scripts.len()).filter(|script| is_wanted(&self.summary(*script).path)).collect();
        let breaches = self.breaches_in(&scripts, Allowed::Skip);
        let mut found = self.needless_allowances(&scripts);
        found.extend(breaches.iter().filter_map(|breach| breach.at_load(self, root)));
        found
    }

    /// The mismatches of one script, each shown at the end that is in that script.
    pub fn mismatches_in(&self, path: &Path, root: &Path) -> Vec<Mismatch> {
        let scripts = self.launches_of(path).collect();
        let mut found = self.needless_allowances(&scripts);
        for breach in self.breaches_in(&scripts, Allowed::Skip) {
            if scripts.contains(&breach.load.script) {
                found.extend(breach.at_load(self, root));
                continue;
            }
            for store in breach.stores.iter().filter(|store| scripts.contains(&store.script)) {
                found.extend(breach.at_store(self, *store, root));
            }
        }
        let mut seen = FxHashSet::default();
        found.retain(|mismatch| seen.insert((mismatch.diagnostic.at, mismatch.diagnostic.message.clone())));
        found
    }

    fn breaches_in(&self, scripts: &BTreeSet<usize>, allowed: Allowed) -> Vec<Breach> {
        let mut loads = BTreeSet::new();
        let mut datasets = BTreeSet::<usize>::new();
        for &script in scripts {
            loads.extend((0..self.summary(script).inputs.len()).map(|index| EndpointId { script, index }));
            datasets.extend(self.scripts[script].writes.iter().flatten());
        }
        for dataset in datasets {
            loads.extend(&self.datasets[dataset].loads);
        }
        let mut breaches = Vec::new();
        for load in loads {
            for breach in self.breaches_of(load, allowed) {
                if scripts.contains(&load.script) || breach.stores.iter().any(|store| scripts.contains(&store.script)) {
                    breaches.push(breach);
                }
            }
        }
        breaches
    }

    fn breaches_of(&self, load: EndpointId, allowed: Allowed) -> Vec<Breach> {
        let mut breaches = Vec::<Breach>::new();
        let mut numbers = FxHashMap::default();
        for rivals in self.feeds(load) {
            for (store, disagreement) in self.disagreements_with_all(load, &rivals, allowed).unwrap_or_default() {
                let number = *numbers.entry(disagreement.clone()).or_insert(breaches.len());
                if number == breaches.len() {
                    breaches.push(Breach { load, stores: Vec::new(), disagreement });
                }
                breaches[number].stores.push(store);
            }
        }
        breaches
    }

    /// A path holds the data of only one of the STOREs that write there, so the LOAD is right if it fits any of them.
    /// Otherwise this gives its disagreements with the closest.
    fn disagreements_with_all(
        &self,
        load: EndpointId,
        rivals: &[EndpointId],
        allowed: Allowed,
    ) -> Option<Vec<(EndpointId, Disagreement)>> {
        let loaded = self.input(load).terms.as_ref().filter(|terms| !allowed.skips(terms))?;
        let mut by_rows = FxHashMap::default();
        let mut closest = None;
        for &store in rivals {
            let stored = self.output(store).terms.as_ref()?;
            let (shared_names, found) = by_rows
                .entry(&stored.rows)
                .or_insert_with(|| (shared_names(loaded, stored), formats::disagreements(loaded, stored)));
            if found.is_empty() {
                return None;
            }
            if !allowed.skips(stored)
                && self.is_same_data(load, store, *shared_names)
                && closest.is_none_or(|(most, _)| *shared_names > most)
            {
                closest = Some((*shared_names, &stored.rows));
            }
        }
        let (_, closest_rows) = closest?;
        let (shared_names, found) = &by_rows[closest_rows];
        let mut all = Vec::new();
        for &store in rivals {
            let stored = self.output(store).terms.as_ref()?;
            if stored.rows == *closest_rows && !allowed.skips(stored) && self.is_same_data(load, store, *shared_names) {
                all.extend(found.iter().map(|disagreement| (store, disagreement.clone())));
            }
        }
        Some(all)
    }

    /// Two scripts may both use `'output'` or `'$INPUT'` for different data. Such a link needs more evidence: a launcher
    /// that starts both, or columns of the same names.
    fn is_same_data(&self, load: EndpointId, store: EndpointId, shared_names: usize) -> bool {
        if self.are_in_one_flow(load.script, store.script) || !is_habitual(&self.output(store).endpoint.path) {
            return true;
        }
        let are_neighbours = self.summary(load.script).path.parent() == self.summary(store.script).path.parent();
        shared_names >= if are_neighbours { 1 } else { 2 }
    }
}

fn shared_names(load: &Terms, store: &Terms) -> usize {
    let stored: FxHashSet<String> = store.rows.placed_columns().iter().filter_map(columns::comparable_name).collect();
    load.rows.placed_columns().iter().filter_map(columns::comparable_name).filter(|name| stored.contains(name)).count()
}

/// Whether a path or parameter has only habitual words and digits, as `./output2`, `/tmp/out` and `${OUTPUT_PATH}` do.
fn is_habitual(path: &str) -> bool {
    let mut words = path.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
    words.all(|word| HABITUAL_NAMES.iter().any(|habitual| word.eq_ignore_ascii_case(habitual)))
}
