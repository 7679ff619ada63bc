//! What one statement needs to know of the paths in the others.

use rustc_hash::{FxHashMap, FxHashSet};
use snout_plan::{Action, Command, Operator, Plan};

#[derive(Default)]
pub(crate) struct Paths<'a> {
    /// By folder, a name such as `part-r-00000` under which a command or LOAD expects a file.
    named_parts: FxHashMap<&'a str, &'a str>,
    /// The outputs whose storers may write the names of the fields.
    named_outputs: FxHashSet<&'a str>,
}

impl<'a> Paths<'a> {
    pub(crate) fn of(plan: &'a Plan) -> Paths<'a> {
        let (mut paths, mut read) = (Paths::default(), Vec::new());
        for step in &plan.steps {
            match &step.action {
                Action::Command(Command::Files(command)) => read.extend(command.paths()),
                Action::Command(Command::Shell(line)) => read.extend(line.split([' ', '\'', '"'])),
                _ => {}
            }
        }
        for node in &plan.nodes {
            match &*node.operator {
                Operator::Load(load) => read.push(&load.path),
                Operator::Store(store) if store.storer.facts().may_write_names => {
                    paths.named_outputs.insert(&store.path);
                }
                _ => {}
            }
        }
        for (folder, name) in read.into_iter().filter_map(|path| path.rsplit_once('/')) {
            if name.starts_with("part-m") || name.starts_with("part-r") {
                paths.named_parts.entry(folder).or_insert(name);
            }
        }
        paths
    }

    pub(super) fn named_part(&self, output: &str) -> Option<&'a str> {
        self.named_parts.get(output.trim_end_matches('/')).copied()
    }

    pub(super) fn is_own_output(&self, input: &str) -> bool {
        self.named_outputs.contains(input)
    }
}
