//! Many scripts, joined by the data that one stores and another loads.

mod linker;
mod parameters;
mod summary;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use self::linker::Linker;
pub use self::summary::Summary;
pub(crate) use self::summary::SymbolicEndpoint;

/// Scripts are linked through datasets, so that many writers and many readers of one path need no link for each pair.
#[derive(Debug, Default)]
pub struct Folder {
    pub(crate) scripts: Vec<LinkedScript>,
    pub(crate) datasets: Vec<Dataset>,
}

#[derive(Debug)]
pub(crate) struct LinkedScript {
    pub summary: Summary,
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
}

impl Folder {
    pub fn link(mut summaries: Vec<Summary>) -> Folder {
        remove_libraries(&mut summaries);
        // All outputs are indexed first, because a script may read what a later script stores.
        let mut linker = Linker::default();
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
        for ((summary, reads), writes) in summaries.into_iter().zip(reads).zip(writes) {
            scripts.push(LinkedScript { summary, reads, writes });
        }
        Folder { scripts, datasets }
    }

    pub fn scripts_with_errors(&self) -> usize {
        self.scripts.iter().filter(|script| script.summary.errors > 0).count()
    }
}

/// A file that others include, and that loads and stores nothing by itself, is not shown as a script.
fn remove_libraries(summaries: &mut Vec<Summary>) {
    let mut included = FxHashSet::default();
    for summary in summaries.iter() {
        included.extend(summary.includes.iter().cloned());
    }
    summaries.retain(|file| !file.inputs.is_empty() || !file.outputs.is_empty() || !included.contains(&file.path));
}
