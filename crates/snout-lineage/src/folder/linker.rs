//! Decides which inputs and outputs of different scripts are the same dataset.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_data::Name;
use snout_syntax::ast::placeholders;

use super::parameters::ParameterValues;
use super::{Dataset, EndpointId, Summary, SymbolicEndpoint};
use crate::data::{Location, OutputIndex, OwnOutputs, entries};

#[derive(Default)]
pub(super) struct Linker<'a> {
    /// One for each script.
    scopes: Vec<ParameterScope<'a>>,
    datasets: Vec<Dataset>,
    by_identity: FxHashMap<DatasetIdentity<'a>, usize>,
    /// Its numbers are indexes into `spellings`.
    index: OutputIndex,
    spellings: Vec<Spelling<'a>>,
    indexed: FxHashSet<(Location, Spelling<'a>)>,
}

/// Two endpoints with the same identity are one dataset.
#[derive(PartialEq, Eq, Hash)]
enum DatasetIdentity<'a> {
    /// `commands` are the backtick commands behind the placeholders in the locations.
    Shared { locations: Vec<Location>, commands: Vec<String> },
    /// Each scope has an `$OUTPUT` of its own.
    Private { scope: ParameterScope<'a>, path: String },
}

/// Where a parameter without a value is certain to have only one value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ParameterScope<'a> {
    Script(usize),
    /// The scripts that one workflow or shell script starts.
    Flow(&'a Path),
}

/// One spelling under which a dataset is in the index.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Spelling<'a> {
    dataset: usize,
    meanings: &'a ParameterValues,
    is_bare_parameter: bool,
}

/// One path of an endpoint. A LOAD may list several.
#[derive(Clone, Copy)]
struct EndpointPath<'a> {
    script: usize,
    of: &'a SymbolicEndpoint,
    symbolic: &'a str,
    with_defaults: &'a str,
}

impl<'a> Linker<'a> {
    pub(super) fn new(summaries: &'a [Arc<Summary>]) -> Linker<'a> {
        let mut scopes = Vec::new();
        for (script, summary) in summaries.iter().enumerate() {
            scopes.push(summary.flow().map_or(ParameterScope::Script(script), ParameterScope::Flow));
        }
        Linker { scopes, ..Linker::default() }
    }

    pub(super) fn finish(self) -> Vec<Dataset> {
        self.datasets
    }

    /// Returns the dataset of each output that the script does not remove again.
    pub(super) fn link_outputs(&mut self, script: usize, summary: &'a Summary) -> Vec<Option<usize>> {
        let mut writes = Vec::new();
        for (index, output) in summary.outputs.iter().enumerate() {
            if output.endpoint.is_removed {
                writes.push(None);
            } else {
                let dataset = self.link_output(script, output, &summary.base);
                self.datasets[dataset].stores.push(EndpointId { script, index });
                writes.push(Some(dataset));
            }
        }
        writes
    }

    fn link_output(&mut self, script: usize, output: &'a SymbolicEndpoint, base: &str) -> usize {
        let SymbolicEndpoint { endpoint, symbolic, meanings, .. } = output;
        let path = EndpointPath { script, of: output, symbolic, with_defaults: &endpoint.path };
        let dataset = self.dataset(path, Vec::from_iter(Location::written(&endpoint.path, endpoint, base)));
        self.datasets[dataset].writers.insert(script);
        for text in spellings_of(path) {
            let Some(location) = Location::written(text, endpoint, base) else { continue };
            let spelling = Spelling { dataset, meanings, is_bare_parameter: location.is_bare_parameter() };
            if self.indexed.insert((location.clone(), spelling)) {
                self.index.insert(&location, self.spellings.len(), endpoint.has_subfolders);
                self.spellings.push(spelling);
            }
        }
        dataset
    }

    /// Returns the datasets of each input. `writes` is what [`Linker::link_outputs`] returned for the script.
    pub(super) fn link_inputs(
        &mut self,
        script: usize,
        summary: &Summary,
        writes: &[Option<usize>],
    ) -> Vec<Vec<usize>> {
        let mut reads = Vec::new();
        for (index, (input, own_outputs)) in summary.inputs.iter().zip(&summary.own_outputs).enumerate() {
            reads.push(self.link_input(EndpointId { script, index }, input, &summary.base, own_outputs, writes));
        }
        reads
    }

    fn link_input(
        &mut self,
        load: EndpointId,
        input: &SymbolicEndpoint,
        base: &str,
        own_outputs: &OwnOutputs,
        writes: &[Option<usize>],
    ) -> Vec<usize> {
        let mut read = BTreeSet::new();
        for (path, own_outputs) in listed_paths(load.script, input).into_iter().zip(own_outputs) {
            let own_datasets: BTreeSet<usize> = own_outputs.iter().filter_map(|output| writes[*output]).collect();
            let is_scratch_folder = !own_outputs.is_empty() && own_datasets.is_empty();
            if is_scratch_folder {
                continue;
            }
            let mut found = self.stored_datasets(path, base);
            if found.is_empty() && own_outputs.is_empty() {
                found.push(self.dataset(path, Location::read(path.with_defaults, &input.endpoint, base)));
            }
            for dataset in found {
                // A script does not count as a reader of what it has just stored, even if others store there too.
                if !own_datasets.contains(&dataset) && read.insert(dataset) {
                    self.datasets[dataset].readers.insert(load.script);
                    self.datasets[dataset].loads.push(load);
                }
            }
            read.extend(own_datasets);
        }
        Vec::from_iter(read)
    }

    /// The datasets that some script stores, and that either spelling of an input's path reads.
    fn stored_datasets(&self, path: EndpointPath<'_>, base: &str) -> Vec<usize> {
        let mut datasets = Vec::new();
        for text in spellings_of(path) {
            for glob in Location::read(text, &path.of.endpoint, base) {
                datasets.extend(self.matching_datasets(&glob, path.script, path.of));
            }
        }
        datasets
    }

    fn matching_datasets(&self, glob: &Location, script: usize, input: &SymbolicEndpoint) -> Vec<usize> {
        let mut spellings = Vec::new();
        for number in self.index.read_by(glob) {
            if meanings_agree(&input.meanings, self.spellings[number].meanings) {
                spellings.push(self.spellings[number]);
            }
        }
        remove_conflicting_defaults(&mut spellings, input);

        let (mut certain, mut by_bare_parameter) = (Vec::new(), Vec::new());
        for spelling in spellings {
            if spelling.is_bare_parameter || glob.is_bare_parameter() {
                by_bare_parameter.push(spelling.dataset);
            } else {
                certain.push(spelling.dataset);
            }
        }
        // If several scripts store into `$OUTPUT`, the name is only a convention and does not identify a dataset.
        if self.have_several_writers(&by_bare_parameter) {
            let is_in_scope = |writer: &usize| self.scopes[*writer] == self.scopes[script];
            by_bare_parameter.retain(|dataset| self.datasets[*dataset].writers.iter().any(is_in_scope));
        }
        certain.append(&mut by_bare_parameter);
        certain
    }

    fn have_several_writers(&self, datasets: &[usize]) -> bool {
        let mut first_writer = None;
        for dataset in datasets {
            for writer in &self.datasets[*dataset].writers {
                if *first_writer.get_or_insert(writer) != writer {
                    return true;
                }
            }
        }
        false
    }

    /// Finds or adds the dataset at a path.
    fn dataset(&mut self, path: EndpointPath<'_>, locations: Vec<Location>) -> usize {
        let identity = identity(path, locations, self.scopes[path.script]);
        let dataset = *self.by_identity.entry(identity).or_insert(self.datasets.len());
        if dataset == self.datasets.len() {
            self.datasets.push(Dataset {
                path: path.symbolic.to_owned(),
                by_default: (path.with_defaults != path.symbolic).then_some(path.with_defaults.to_owned()),
                is_table: path.of.endpoint.is_table(),
                writers: BTreeSet::new(),
                readers: BTreeSet::new(),
                stores: Vec::new(),
                loads: Vec::new(),
            });
        }
        dataset
    }
}

/// The path with its defaults applied, and without them if that is different.
fn spellings_of(path: EndpointPath<'_>) -> impl Iterator<Item = &str> {
    std::iter::once(path.with_defaults).chain((path.symbolic != path.with_defaults).then_some(path.symbolic))
}

fn identity<'a>(path: EndpointPath<'_>, locations: Vec<Location>, scope: ParameterScope<'a>) -> DatasetIdentity<'a> {
    if locations.iter().all(Location::is_bare_parameter) {
        return DatasetIdentity::Private { scope, path: path.with_defaults.to_owned() };
    }
    let mut commands = Vec::new();
    for (name, command) in &path.of.meanings {
        if has_placeholder(path.with_defaults, name) {
            commands.push(command.clone());
        }
    }
    DatasetIdentity::Shared { locations, commands }
}

fn listed_paths(script: usize, input: &SymbolicEndpoint) -> Vec<EndpointPath<'_>> {
    let with_defaults = entries(&input.endpoint.path, input.endpoint.target);
    let mut symbolic = entries(&input.symbolic, input.endpoint.target);
    // A default may be a list itself, and then the two lists do not line up.
    if symbolic.len() != with_defaults.len() {
        symbolic = with_defaults.clone();
    }
    let mut paths = Vec::new();
    for (symbolic, with_defaults) in symbolic.into_iter().zip(with_defaults) {
        paths.push(EndpointPath { script, of: input, symbolic, with_defaults });
    }
    paths
}

fn meanings_agree(of_reader: &ParameterValues, of_writer: &ParameterValues) -> bool {
    for (name, expected) in of_reader {
        if let Some(actual) = of_writer.get(name)
            && actual != expected
        {
            return false;
        }
    }
    true
}

/// If writers give one of the reader's parameters different defaults, snout cannot tell which writer is meant, so it
/// links none of them.
fn remove_conflicting_defaults(spellings: &mut Vec<Spelling<'_>>, reader: &SymbolicEndpoint) {
    let mut first_values = FxHashMap::<&Name, &String>::default();
    let mut conflicting = FxHashSet::default();
    for spelling in spellings.iter() {
        for (name, value) in spelling.meanings {
            if *first_values.entry(name).or_insert(value) != value && has_placeholder(&reader.symbolic, name) {
                conflicting.insert(name);
            }
        }
    }
    spellings.retain(|spelling| !spelling.meanings.keys().any(|name| conflicting.contains(name)));
}

fn has_placeholder(path: &str, name: &str) -> bool {
    placeholders(path).any(|placeholder| placeholder.name == name)
}
