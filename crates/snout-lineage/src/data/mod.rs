//! What a script reads and writes, and which of its LOADs read what it has stored itself.

mod index;
mod location;
mod pairing;

use snout_analysis::Analysis;
use snout_data::Name;
use snout_functions::storage::{StorageFacts, Target, namesake};
use snout_plan::{Action, Class, Command, FileEffect, NodeId, Operator, Step, StorageCall};

pub(crate) use self::index::OutputIndex;
pub(crate) use self::location::{Location, entries};
pub(crate) use self::pairing::{Counterpart, Pairing, RowFormat};
use crate::SourcePosition;

/// A path or table from which a script loads, or in which it leaves data.
#[derive(Clone, Debug)]
pub(crate) struct Endpoint {
    pub node: NodeId,
    pub path: String,
    /// The loader, storer or file command.
    pub using: Name,
    pub at: SourcePosition,
    pub target: Target,
    /// Where `cd` had moved to, if anywhere.
    pub folder: Option<String>,
    /// The storer makes folders of its own inside the path.
    pub has_subfolders: bool,
    /// The script later removes the data, or moves it away.
    pub is_removed: bool,
}

/// For each entry of an input's list of paths, the indexes of the script's earlier outputs that the entry reads.
pub(crate) type OwnOutputs = Vec<Vec<usize>>;

#[derive(Debug, Default)]
pub(crate) struct Endpoints {
    pub inputs: Vec<Endpoint>,
    pub outputs: Vec<Endpoint>,
    /// One for each input.
    pub own_outputs: Vec<OwnOutputs>,
    stored: OutputIndex,
}

impl Endpoint {
    fn new(analysis: &Analysis, node: NodeId, path: &str, call: &StorageCall) -> Endpoint {
        let placed = analysis.placed(node);
        let facts = storage_facts(call);
        Endpoint {
            node,
            path: path.to_owned(),
            using: simple_name(call).into(),
            at: SourcePosition::new(analysis, placed.span()),
            // The lists of mock.Storage are named and matched like files.
            target: if facts.target == Target::Memory { Target::Files } else { facts.target },
            folder: placed.folder.as_ref().map(|folder| folder.display().to_string()),
            has_subfolders: facts.writes_subfolders,
            is_removed: false,
        }
    }

    pub(crate) fn is_table(&self) -> bool {
        self.target != Target::Files
    }
}

impl Endpoints {
    pub(crate) fn of(analysis: &Analysis) -> Endpoints {
        let mut endpoints = Endpoints::default();
        let mut steps = analysis.steps.iter().peekable();
        for node in analysis.nodes() {
            if analysis.placed(node).is_speculative {
                continue;
            }
            while let Some(step) = steps.next_if(|step| step.statement < analysis.statement_of(node)) {
                endpoints.follow_file_command(analysis, step);
            }
            endpoints.add_node(analysis, node);
        }
        for step in steps {
            endpoints.follow_file_command(analysis, step);
        }
        endpoints
    }

    fn add_node(&mut self, analysis: &Analysis, node: NodeId) {
        match analysis.operator(node) {
            Some(Operator::Load(load)) => self.add_input(Endpoint::new(analysis, node, &load.path, &load.loader)),
            Some(Operator::Store(store)) => self.add_output(Endpoint::new(analysis, node, &store.path, &store.storer)),
            // The jar writes what MAPREDUCE then loads, so both paths are outputs.
            Some(Operator::Native { store, load, .. }) => {
                self.add_output(Endpoint::new(analysis, node, &store.path, &store.storer));
                self.add_output(Endpoint::new(analysis, node, &load.path, &load.loader));
            }
            _ => {}
        }
    }

    fn add_input(&mut self, input: Endpoint) {
        let mut own_outputs = Vec::new();
        for entry in entries(&input.path, input.target) {
            own_outputs.push(self.outputs_at(&Location::read(entry, &input, "")));
        }
        self.own_outputs.push(own_outputs);
        self.inputs.push(input);
    }

    fn add_output(&mut self, output: Endpoint) {
        if let Some(location) = Location::written(&output.path, &output, "") {
            self.stored.insert(&location, self.outputs.len(), output.has_subfolders);
        }
        self.outputs.push(output);
    }

    fn outputs_at(&self, globs: &[Location]) -> Vec<usize> {
        globs.iter().flat_map(|glob| self.stored.read_by(glob)).collect()
    }

    /// Follows what the script has stored through a command that copies, moves or removes it.
    fn follow_file_command(&mut self, analysis: &Analysis, step: &Step) {
        let Action::Command(Command::Files(command)) = &step.action else { return };
        let (effect, paths) = (command.effect(), command.paths());
        let (source_paths, destination) = match (effect, &paths[..]) {
            (FileEffect::Removes, all) => (all, None),
            (FileEffect::Moves | FileEffect::Copies, [sources @ .., destination]) => (sources, Some(*destination)),
            _ => return,
        };
        let folder = step.origin.folder.as_ref().map(|folder| folder.display().to_string());
        let mut sources = Vec::new();
        for path in source_paths {
            sources.extend(Location::files(path, folder.as_deref(), ""));
        }

        // Each STORE counts once. Otherwise copies of copies would double with each command.
        let mut affected = self.outputs_at(&sources);
        affected.sort_by_key(|output| self.outputs[*output].node);
        affected.dedup_by_key(|output| self.outputs[*output].node);

        if effect != FileEffect::Copies {
            self.remove_outputs(&sources);
        }
        let Some(destination) = destination else { return };
        for output in affected {
            self.add_output(Endpoint {
                path: destination.to_owned(),
                using: if effect == FileEffect::Copies { "cp" } else { "mv" }.into(),
                at: SourcePosition::new(analysis, step.span),
                folder: folder.clone(),
                is_removed: false,
                ..self.outputs[output].clone()
            });
        }
    }

    fn remove_outputs(&mut self, globs: &[Location]) {
        for glob in globs {
            for output in self.stored.remove(glob) {
                self.outputs[output].is_removed = true;
            }
        }
    }
}

/// The paths of a script's LOADs and STOREs. This is quick enough for every keystroke.
pub fn data_paths(analysis: &Analysis) -> impl Iterator<Item = &str> {
    let nodes = analysis.nodes().filter(|node| !analysis.placed(*node).is_speculative);
    nodes.filter_map(|node| match analysis.operator(node)? {
        Operator::Load(load) => Some(&*load.path),
        Operator::Store(store) => Some(&*store.path),
        _ => None,
    })
}

/// A user's class that is named like a class in the catalogue is taken for a fork of it, such as an old HCatLoader.
pub(crate) fn storage_facts(call: &StorageCall) -> StorageFacts<'_> {
    if let Class::User(class) = &call.class
        && let Some(original) = namesake(class)
    {
        return original.facts(&call.options);
    }
    call.facts()
}

fn simple_name(call: &StorageCall) -> &str {
    match &call.class {
        Class::Bundled(storage) => storage.simple_name(),
        Class::User(class) => class.rsplit('.').next().unwrap_or(class),
    }
}
