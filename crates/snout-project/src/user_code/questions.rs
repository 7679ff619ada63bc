//! Puts a question to the user's own code.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use snout_analysis::{Answer, CallQuestion, Computed, LoadedCode, Question};
use snout_functions::Refusal;
use snout_plan::{Class, StorageCall};
use snout_storage::FileSystem;
use snout_udf::{Call, ErrorKind, FileStamp, Hosts, Registration, Setup, Signature, StorageUse};

use crate::Context;
use crate::answer::answer_for;

/// Code that takes longer than this to load or to give a schema is taken to hang.
const PATIENCE: Duration = Duration::from_secs(120);

impl Context {
    /// Data is looked for in each of the `views`, until one has it.
    pub fn ask_host(
        &self,
        code: &LoadedCode,
        question: &Question,
        views: &[FileSystem],
        cancel: Arc<AtomicBool>,
    ) -> Computed {
        let data = match question {
            Question::Schema { path, folder, .. } => local_data(path, folder.as_deref(), views),
            _ => None,
        };
        let (files, local_path) = match data {
            Some((view, path)) => (view.clone(), Some(path)),
            None => (FileSystem::real(&self.working_folder), None),
        };
        let hosts = Hosts::new(Setup { cancel, files, ..self.setup_for(code) });
        match ask(&hosts, code, question, local_path.as_deref()) {
            Ok(computed) => computed,
            Err(error) => match error.kind {
                ErrorKind::Failed => Computed::Refused(Refusal { message: error.message, pig_error: error.pig_error }),
                ErrorKind::Unavailable | ErrorKind::Cancelled => Computed::Failed(error.message.into()),
            },
        }
    }

    fn setup_for(&self, code: &LoadedCode) -> Setup {
        let mut registrations = Vec::new();
        for jar in code.jars.iter() {
            registrations.push(Registration { path: jar.path.display().to_string(), language: None, namespace: None });
        }
        for script in code.scripts.iter() {
            registrations.push(Registration {
                path: script.path.display().to_string(),
                language: Some(script.language.clone()),
                namespace: script.namespace.clone(),
            });
        }
        Setup {
            working_folder: self.working_folder.clone(),
            class_path: self.class_path.clone(),
            release: self.settings.release,
            registrations,
            properties: self.settings.properties.clone(),
            patience: Some(PATIENCE),
            ..Setup::default()
        }
    }
}

/// `local_path` is where the data of a LOAD is on this machine, if the question is about one.
fn ask(
    hosts: &Hosts,
    code: &LoadedCode,
    question: &Question,
    local_path: Option<&str>,
) -> Result<Computed, snout_udf::Error> {
    match question {
        Question::Loading => {
            hosts.check_registration(code.jars.len() + code.scripts.len() - 1)?;
            Ok(Computed::Loaded)
        }
        Question::Result(CallQuestion { function, options, arguments }) => {
            let call = Call { name: function, options, arguments: arguments.as_deref() };
            let Signature { casts, result } = hosts.signature(&call)?;
            Ok(Computed::Result { casts, field: result })
        }
        Question::Schema { loader: StorageCall { class, options }, path, declared, .. } => {
            let class = match class {
                Class::User(name) => name,
                Class::Bundled(storage) => storage.class,
            };
            // A path that leads to no file may name a table.
            let location = local_path.unwrap_or(path);
            Ok(Computed::Schema(hosts.loader_schema(&StorageUse {
                class,
                options,
                location,
                schema: declared.as_ref(),
            })?))
        }
    }
}

/// The first view that has a LOAD's data, and its local path there.
fn local_data<'v>(path: &str, folder: Option<&Path>, views: &'v [FileSystem]) -> Option<(&'v FileSystem, String)> {
    let view = views.iter().find(|view| view.glob(path, folder, true).is_ok_and(|found| !found.is_empty()))?;
    Some((view, view.source(path, folder).ok()?.display().to_string()))
}

/// The stamp of the files and folders that a LOAD names, and of the files in those folders.
pub(crate) fn data_stamp(files: &FileSystem, path: &str, folder: Option<&Path>) -> Answer {
    match files.glob(path, folder, true) {
        Ok(found) if found.is_empty() => Answer::Absent,
        Ok(found) => {
            let inside = found.iter().flat_map(|folder| super::children(folder));
            Answer::Stamp(FileStamp::digest(inside.chain(found.iter().cloned())))
        }
        Err(error) => answer_for(error),
    }
}
