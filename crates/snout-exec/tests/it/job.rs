//! A script and its files in a temporary folder.

use std::collections::BTreeMap;
use std::path::Path;

use snout_analysis::{Answers, Database, Script, Settings, analyze};
use snout_data::Release;
use snout_exec::{Error, Options, Summary, Target, execute};
use snout_plan::{Action, NodeId, Plan};
use snout_storage::FileSystem;
use tempfile::TempDir;

pub(crate) struct Job {
    pub folder: TempDir,
    pub plan: Plan,
    pub dumps: Vec<NodeId>,
    /// What DESCRIBE prints for each alias.
    pub schemas: BTreeMap<String, String>,
    pub sinks: Vec<NodeId>,
}

impl Job {
    pub(crate) fn new(script: &str, files: &[(&str, &str)]) -> Job {
        Job::checked(script, files, Release::default()).unwrap_or_else(|fault| panic!("{fault} in\n{script}"))
    }

    /// Gives the first error of a script that has one.
    pub(crate) fn checked(script: &str, files: &[(&str, &str)], release: Release) -> Result<Job, String> {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let db = Database::default();
        let analysis = analyze(&db, script_of(&db, script, release));
        let (mut dumps, mut sinks) = (Vec::new(), Vec::new());
        for step in &analysis.steps {
            match step.action {
                Action::Dump(node) => dumps.push(node),
                Action::Sink(node) => sinks.push(node),
                _ => {}
            }
        }
        if let Some(error) = analysis.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            return Err(error.message.clone());
        }
        let schemas =
            analysis.relations.iter().map(|(alias, node)| (alias.to_string(), analysis.describe(alias, *node)));
        Ok(Job { folder, plan: analysis.plan(), dumps, schemas: schemas.collect(), sinks })
    }

    /// Collects all the rows of each DUMP.
    pub(crate) fn collect(&self, options: &Options) -> Result<Summary, Error> {
        self.execute(self.dumps.iter().map(|&node| Target::Collect { node, limit: usize::MAX }).collect(), options)
    }

    /// Runs every DUMP and STORE at once, and gives what each DUMP printed.
    pub(crate) fn run(&self, options: &Options) -> Result<(Vec<String>, Summary), Error> {
        let mut printed = vec![Vec::new(); self.dumps.len()];
        let dumps = self.dumps.iter().zip(&mut printed).map(|(&node, out)| Target::Dump { node, out });
        let summary = self.execute(dumps.chain(self.sinks.iter().map(|&node| Target::Run(node))).collect(), options)?;
        Ok((printed.into_iter().map(|text| String::from_utf8(text).unwrap()).collect(), summary))
    }

    pub(crate) fn execute(&self, targets: Vec<Target<'_>>, options: &Options) -> Result<Summary, Error> {
        execute(&self.plan, targets, &FileSystem::real(self.folder.path()), options)
    }
}

pub(crate) fn script_of(db: &Database, text: &str, release: Release) -> Script {
    let settings = Settings { release, ..Settings::default() };
    Script::new(db, Path::new("job.pig").into(), text.into(), settings, Answers::default())
}

/// Many small tasks on several threads.
pub(crate) fn in_pieces() -> Options {
    Options { threads: 3.try_into().ok(), split_bytes: 200, ..Options::default() }
}

/// The numbers from 1, one a line.
pub(crate) fn numbers(count: usize) -> String {
    (1..=count).map(|number| format!("{number}\n")).collect()
}
