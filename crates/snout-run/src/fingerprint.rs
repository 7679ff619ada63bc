//! Tells whether anything that a script's rows depend on has changed, without computing them.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};
use snout_analysis::{Answer, Answers, Database, Need, Script, Settings, analyze};
use snout_plan::{Action, Command, FileEffect};
use snout_project::{Buffers, Context, outdated, settle};
use snout_storage::FileSystem;
use snout_udf::FileStamp;

use crate::code_inputs::files_given_to_code;
use crate::dependencies::loaded;

/// Digests of all that a script reads, apart from its own text. A digest changes when its subject does.
#[derive(Debug, Default)]
pub struct Fingerprint {
    /// The parameters, properties, mappings and search paths.
    pub configuration: u64,
    /// Imports and parameter files, which a preview reads from the editor's buffers.
    pub sources: BTreeMap<PathBuf, u64>,
    /// Jars, and the files of functions and commands.
    pub code: BTreeMap<PathBuf, u64>,
    /// The data, by its path in the script.
    pub inputs: BTreeMap<String, u64>,
}

/// Keeps a script's analysis between fingerprints, because an editor asks every second and little changes.
#[derive(Default)]
pub struct Fingerprinter(Option<Analysed>);

struct Analysed {
    context: Context,
    /// What the user's code had said.
    given_answers: Answers,
    db: Database,
    script: Script,
}

impl Fingerprinter {
    /// Runs none of the user's code, and takes what that code would say from `answers`.
    /// The calling thread needs a stack of [`STACK_BYTES`](snout_project::STACK_BYTES).
    pub fn fingerprint(
        &mut self,
        context: &Context,
        text: Arc<str>,
        buffers: &Buffers,
        answers: Answers,
    ) -> Fingerprint {
        let answer = |need: &Need| if need.runs_code() { Answer::Withheld } else { context.answer(need, buffers) };
        let is_current = |last: &Analysed| {
            last.context == *context
                && *last.script.text(&last.db) == text
                && last.given_answers == answers
                && outdated(last.script.answers(&last.db), answer).is_empty()
        };
        let analysed = self.0.take().filter(is_current).unwrap_or_else(|| {
            let mut db = Database::default();
            let settings = Settings { lints: false, levels: BTreeMap::new(), ..context.settings.clone() };
            let script = Script::new(&db, context.script.clone(), text, settings, answers.clone());
            settle(&mut db, script, |need| Some(answer(need)));
            Analysed { context: context.clone(), given_answers: answers, db, script }
        });
        digests(self.0.insert(analysed))
    }
}

fn digests(Analysed { context, db, script, .. }: &Analysed) -> Fingerprint {
    let Context { working_folder, import_paths, class_path, mappings, .. } = context;
    // Settings have no hash, and their debug form has every field.
    let settings = format!("{:?}", script.settings(db));
    let configuration = digest((settings, working_folder, import_paths, class_path, mappings));
    let mut found = Fingerprint { configuration, ..Fingerprint::default() };
    let analysis = analyze(db, *script);
    // A preview picks its working folder by where the data is, so each candidate counts.
    let views: Vec<_> = context.data_folders().map(|folder| context.files(folder)).collect();
    let mut stamped = FxHashSet::default();
    for node in &analysis.plan().nodes {
        if let Some((path, folder)) = loaded(node)
            && stamped.insert((path, folder))
        {
            found.add_input(&views, path, folder);
        }
        for file in views.iter().flat_map(|files| files_given_to_code(files, &node.operator)) {
            found.code.insert(file.clone(), FileStamp::digest([file]));
        }
    }
    for step in &analysis.steps {
        if let Action::Command(Command::Files(command)) = &step.action
            && matches!(command.effect(), FileEffect::Moves | FileEffect::Copies)
            && let [sources @ .., _target] = &command.paths()[..]
        {
            for path in sources {
                found.add_input(&views, path, step.origin.folder.as_deref());
            }
        }
    }
    for need in &analysis.needs {
        if let Some(answer) = script.answers(db).get(need) {
            found.add_answer(need, answer);
        }
    }
    found
}

impl Fingerprint {
    fn add_input(&mut self, views: &[FileSystem], path: &str, folder: Option<&Path>) {
        let files = views.iter().flat_map(|files| files.present_inputs(path, folder));
        self.add_to_input(path, FileStamp::digest(files));
    }

    fn add_to_input(&mut self, path: &str, more: impl Hash) {
        let input = self.inputs.entry(path.to_owned()).or_default();
        *input = digest((*input, more));
    }

    fn add_answer(&mut self, need: &Need, answer: &Answer) {
        match (need, answer) {
            (_, Answer::File(file)) => _ = self.sources.insert(file.path.to_path_buf(), digest(&file.text)),
            (_, Answer::Functions { file, modules, .. }) => {
                for path in modules.iter().chain([&file.source.path]) {
                    self.code.insert(path.to_path_buf(), FileStamp::digest([path]));
                }
            }
            (_, Answer::Jars(jars)) => self.code.extend(jars.iter().map(|jar| (jar.path.to_path_buf(), digest(jar)))),
            // A schema is kept in a hidden file, which is not among a LOAD's inputs.
            (Need::StoredSchema { path, .. }, Answer::Schema(schema)) => self.add_to_input(path, schema),
            _ => {}
        }
    }
}

fn digest(subject: impl Hash) -> u64 {
    FxBuildHasher.hash_one(subject)
}
