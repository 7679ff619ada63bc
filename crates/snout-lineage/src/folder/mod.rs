//! Many scripts, joined by the data that one stores and another loads.

mod summary;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_data::Name;

pub(crate) use self::summary::Port;
pub use self::summary::Summary;
use crate::data::{Index, Location, Space, entries};

/// Scripts meet at datasets, so that many writers and many readers of one path need no link for each pair.
#[derive(Debug, Default)]
pub struct Folder {
    pub(crate) scripts: Vec<Linked>,
    pub(crate) datasets: Vec<Dataset>,
}

#[derive(Debug)]
pub(crate) struct Linked {
    pub summary: Summary,
    /// For each input, the datasets that it reads.
    pub reads: Vec<Vec<usize>>,
    /// For each output, its dataset, unless the script removes it again.
    pub writes: Vec<Option<usize>>,
}

#[derive(Debug)]
pub(crate) struct Dataset {
    pub path: String,
    /// The path when the defaults apply, where that is another.
    pub by_default: Option<String>,
    pub is_table: bool,
    pub writers: BTreeSet<usize>,
    pub readers: BTreeSet<usize>,
}

/// Two ends that have the same of these are one dataset.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    /// The places, and the backtick commands behind their placeholders.
    Shared(Vec<Location>, Vec<String>),
    /// Each script has an `$OUTPUT` of its own.
    Private(usize, String),
}

/// One spelling under which a dataset is in the index.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Spelling<'a> {
    dataset: usize,
    meanings: &'a BTreeMap<Name, String>,
    is_bare: bool,
}

#[derive(Default)]
struct Linker<'a> {
    datasets: Vec<Dataset>,
    identities: FxHashMap<Identity, usize>,
    index: Index,
    spellings: Vec<Spelling<'a>>,
    indexed: FxHashSet<(Location, Spelling<'a>)>,
}

impl Folder {
    /// A file that others include, and that loads and stores nothing by itself, is no script of its own.
    pub fn link(mut summaries: Vec<Summary>) -> Folder {
        let included: FxHashSet<Arc<Path>> = summaries.iter().flat_map(|it| it.includes.iter().cloned()).collect();
        summaries.retain(|it| !(it.inputs.is_empty() && it.outputs.is_empty() && included.contains(&it.path)));
        let mut linker = Linker::default();
        let writes: Vec<Vec<Option<usize>>> = (summaries.iter().enumerate())
            .map(|(script, summary)| summary.outputs.iter().map(|port| linker.write(script, summary, port)).collect())
            .collect();
        let reads_of = |(script, summary): (usize, &Summary)| {
            let datasets = |outputs: &Vec<usize>| outputs.iter().map(|output| writes[script][*output]).collect();
            let read = |(port, own): (&Port, &Vec<Vec<usize>>)| {
                linker.read(script, summary, port, own.iter().map(datasets).collect())
            };
            summary.inputs.iter().zip(&summary.own_outputs).map(read).collect()
        };
        let reads: Vec<Vec<Vec<usize>>> = summaries.iter().enumerate().map(reads_of).collect();
        let datasets = linker.datasets;
        let scripts = summaries.into_iter().zip(reads).zip(writes);
        Folder {
            scripts: scripts.map(|((summary, reads), writes)| Linked { summary, reads, writes }).collect(),
            datasets,
        }
    }

    pub fn scripts_with_errors(&self) -> usize {
        self.scripts.iter().filter(|script| script.summary.errors > 0).count()
    }
}

impl<'a> Linker<'a> {
    fn write(&mut self, script: usize, summary: &Summary, port: &'a Port) -> Option<usize> {
        if port.end.is_removed {
            return None;
        }
        let locate = |path: &str| Location::written(path, &port.end, &summary.base);
        let dataset =
            self.dataset(script, port, &port.symbolic, &port.end.path, Vec::from_iter(locate(&port.end.path)));
        self.datasets[dataset].writers.insert(script);
        for location in [&port.end.path, &port.symbolic].into_iter().filter_map(|path| locate(path)) {
            let spelling = Spelling { dataset, meanings: &port.meanings, is_bare: location.is_bare() };
            if self.indexed.insert((location.clone(), spelling.clone())) {
                self.index.insert(&location, self.spellings.len(), port.end.has_folders);
                self.spellings.push(spelling);
            }
        }
        Some(dataset)
    }

    /// `own` has, for each entry of the input's list, the datasets of the script's earlier outputs that it reads.
    fn read(&mut self, script: usize, summary: &Summary, port: &Port, own: Vec<Vec<Option<usize>>>) -> Vec<usize> {
        let [symbolic, valued] = [&port.symbolic, &port.end.path].map(|path| entries(path, port.end.space));
        // A default may be a list itself.
        let symbolic = if symbolic.len() == valued.len() { &symbolic } else { &valued };
        let mut read = BTreeSet::new();
        for ((symbolic, valued), own) in symbolic.iter().zip(&valued).zip(own) {
            let locate = |entry: &str| Location::read(entry, &port.end, &summary.base);
            let globs: Vec<Location> = [valued, symbolic].into_iter().flat_map(|entry| locate(entry)).collect();
            let mut found: Vec<usize> = globs.iter().flat_map(|glob| self.read_by(script, glob, port)).collect();
            if !own.is_empty() && own.iter().all(Option::is_none) {
                // It is a scratch folder, which the script removes again.
                found.clear();
            } else if found.is_empty() && own.is_empty() {
                found.push(self.dataset(script, port, symbolic, valued, locate(valued)));
            }
            // What the script has just stored is no input of it, whoever else stores under that name.
            let own: BTreeSet<usize> = own.into_iter().flatten().collect();
            for dataset in found.into_iter().filter(|dataset| !own.contains(dataset)) {
                self.datasets[dataset].readers.insert(script);
                read.insert(dataset);
            }
            read.extend(own);
        }
        read.into_iter().collect()
    }

    fn read_by(&self, script: usize, glob: &Location, port: &Port) -> Vec<usize> {
        let agrees = |spelling: &&Spelling<'_>| {
            port.meanings.iter().all(|(name, ours)| spelling.meanings.get(name).is_none_or(|theirs| theirs == ours))
        };
        let found = self.index.read_by(glob).into_iter().map(|spelling| &self.spellings[spelling]).filter(agrees);
        let found = without_rivals(found.collect(), port).into_iter();
        let (mut bare, mut sure): (Vec<_>, Vec<_>) = found.partition(|spelling| spelling.is_bare || glob.is_bare());
        // A name such as `$OUTPUT`, under which several scripts store, is a habit and not a place.
        let mut writers = bare.iter().flat_map(|spelling| &self.datasets[spelling.dataset].writers);
        if writers.next().is_some_and(|first| writers.any(|other| other != first)) {
            bare.retain(|spelling| self.datasets[spelling.dataset].writers.contains(&script));
        }
        sure.append(&mut bare);
        sure.into_iter().map(|spelling| spelling.dataset).collect()
    }

    fn dataset(&mut self, script: usize, port: &Port, symbolic: &str, valued: &str, places: Vec<Location>) -> usize {
        let identity = if places.iter().all(Location::is_bare) {
            Identity::Private(script, valued.to_owned())
        } else {
            let in_path = port.meanings.iter().filter(|(name, _)| has_placeholder(valued, name));
            Identity::Shared(places, in_path.map(|(_, command)| command.clone()).collect())
        };
        *self.identities.entry(identity).or_insert_with(|| {
            self.datasets.push(Dataset {
                path: symbolic.to_owned(),
                by_default: (valued != symbolic).then(|| valued.to_owned()),
                is_table: port.end.space != Space::Files,
                writers: BTreeSet::new(),
                readers: BTreeSet::new(),
            });
            self.datasets.len() - 1
        })
    }
}

/// Writers that give one of the reader's parameters different defaults cannot all be meant, and nothing says which is.
fn without_rivals<'s, 'a>(mut found: Vec<&'s Spelling<'a>>, reader: &Port) -> Vec<&'s Spelling<'a>> {
    let mut values = FxHashMap::<&Name, FxHashSet<&String>>::default();
    for (name, value) in found.iter().flat_map(|spelling| spelling.meanings) {
        values.entry(name).or_default().insert(value);
    }
    values.retain(|name, values| values.len() > 1 && has_placeholder(&reader.symbolic, name));
    found.retain(|spelling| spelling.meanings.keys().all(|name| !values.contains_key(name)));
    found
}

fn has_placeholder(path: &str, name: &str) -> bool {
    path.contains(&format!("${{{name}}}"))
}
