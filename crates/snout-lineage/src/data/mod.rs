//! What a script reads and writes, and which of its LOADs read what it has stored itself.

mod index;
mod location;

use snout_analysis::Analysis;
use snout_data::Name;
use snout_plan::{Action, Class, Command, FileEffect, NodeId, Operator, Step, StorageCall};

pub(crate) use self::index::Index;
pub(crate) use self::location::{Location, Space, entries};
use crate::Place;

/// One end of a script: a place from which it loads, or in which it leaves data.
#[derive(Clone, Debug)]
pub(crate) struct End {
    pub node: NodeId,
    pub path: String,
    /// The loader, storer or file command.
    pub using: Name,
    pub place: Place,
    pub space: Space,
    /// Where `cd` had moved to, if anywhere.
    pub folder: Option<String>,
    /// The storer makes folders of its own inside the path.
    pub has_folders: bool,
    /// The script goes on to remove it, or to move it away.
    pub is_removed: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Data {
    pub inputs: Vec<End>,
    pub outputs: Vec<End>,
    /// For each input, and each entry of its list, the earlier outputs that it reads.
    pub own_outputs: Vec<Vec<Vec<usize>>>,
    stored: Index,
}

impl End {
    fn new(analysis: &Analysis, node: NodeId, path: &str, call: &StorageCall) -> End {
        let placed = &analysis.statements[analysis.statement_of(node)];
        let using = simple_name(call);
        End {
            node,
            path: path.to_owned(),
            using: using.into(),
            place: Place::new(analysis, placed.span()),
            space: Space::of(using),
            folder: placed.folder.as_ref().map(|folder| folder.display().to_string()),
            has_folders: using == "MultiStorage",
            is_removed: false,
        }
    }
}

impl Data {
    pub(crate) fn of(analysis: &Analysis) -> Data {
        let mut data = Data::default();
        let mut steps = analysis.steps.iter().peekable();
        for node in analysis.nodes() {
            let statement = analysis.statement_of(node);
            if analysis.statements[statement].is_speculative {
                continue;
            }
            while let Some(step) = steps.next_if(|step| step.statement < statement) {
                data.command(analysis, step);
            }
            match analysis.operator(node) {
                Some(Operator::Load(load)) => data.load(End::new(analysis, node, &load.path, &load.loader)),
                Some(Operator::Store(store)) => data.store(End::new(analysis, node, &store.path, &store.storer)),
                // The jar writes what MAPREDUCE then loads.
                Some(Operator::Native { store, load, .. }) => {
                    data.store(End::new(analysis, node, &store.path, &store.storer));
                    data.store(End::new(analysis, node, &load.path, &load.loader));
                }
                _ => {}
            }
        }
        steps.for_each(|step| data.command(analysis, step));
        data
    }

    fn load(&mut self, end: End) {
        let own = |entry| Location::read(entry, &end, "").iter().flat_map(|glob| self.stored.read_by(glob)).collect();
        let own = entries(&end.path, end.space).into_iter().map(own).collect();
        self.own_outputs.push(own);
        self.inputs.push(end);
    }

    fn store(&mut self, end: End) {
        if let Some(location) = Location::written(&end.path, &end, "") {
            self.stored.insert(&location, self.outputs.len(), end.has_folders);
        }
        self.outputs.push(end);
    }

    /// Follows what the script has stored through the commands that copy, move and remove it.
    fn command(&mut self, analysis: &Analysis, step: &Step) {
        let Action::Command(Command::Files(command)) = &step.action else { return };
        let (effect, paths) = (command.effect(), command.paths());
        let (sources, target) = match (effect, &paths[..]) {
            (FileEffect::Removes, all) => (all, None),
            (FileEffect::Moves | FileEffect::Copies, [sources @ .., target]) => (sources, Some(*target)),
            _ => return,
        };
        let using = if effect == FileEffect::Copies { "cp" } else { "mv" };
        let folder = step.origin.folder.as_ref().map(|folder| folder.display().to_string());
        let sources: Vec<_> = sources.iter().flat_map(|path| Location::files(path, folder.as_deref(), "")).collect();
        let mut moved: Vec<usize> = sources.iter().flat_map(|source| self.stored.read_by(source)).collect();
        // Copies of copies would otherwise double with each command.
        moved.sort_by_key(|output| self.outputs[*output].node);
        moved.dedup_by_key(|output| self.outputs[*output].node);
        for source in sources.iter().filter(|_| effect != FileEffect::Copies) {
            self.stored.remove(source).into_iter().for_each(|output| self.outputs[output].is_removed = true);
        }
        let Some(target) = target else { return };
        for output in moved {
            let (path, place) = (target.to_owned(), Place::new(analysis, step.span));
            let from = self.outputs[output].clone();
            self.store(End { path, place, using: using.into(), folder: folder.clone(), is_removed: false, ..from });
        }
    }
}

pub(crate) fn simple_name(call: &StorageCall) -> &str {
    match &call.class {
        Class::Bundled(storage) => storage.simple_name(),
        Class::User(class) => class.rsplit('.').next().unwrap_or(class),
    }
}
