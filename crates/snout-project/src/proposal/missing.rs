//! The code that one script asks for and does not find.

use std::path::PathBuf;

use snout_analysis::{Answer, Database, FileRole, Need, analyze};
use snout_data::Unseen;
use snout_plan::Action;
use snout_syntax::ast::placeholder_in;

use crate::{Buffers, Context, load, read_source};

#[derive(Default)]
pub(super) struct Missing {
    pub path: PathBuf,
    /// The paths as they are written.
    pub imports: Vec<String>,
    pub function_files: Vec<String>,
    /// The file names, which may be globs.
    pub jars: Vec<String>,
    pub classes: Vec<String>,
    /// Each import that is found, with its file.
    pub found_imports: Vec<(String, PathBuf)>,
}

impl Missing {
    pub(super) fn of(db: &mut Database, mut context: Context) -> Missing {
        let mut missing = Missing { path: context.script.to_path_buf(), ..Missing::default() };
        let Ok(text) = read_source(&context.script) else { return missing };
        context.settings.lints = false;
        let script = load(db, &context, text, &Buffers::default());
        let analysis = analyze(db, script);
        for need in &analysis.needs {
            match (need, script.answers(db).get(need)) {
                (Need::File { role: FileRole::Import, path, .. }, Some(Answer::File(file))) => {
                    missing.found_imports.push((path.clone(), file.path.to_path_buf()));
                }
                (Need::File { role: FileRole::Import, path, .. }, _) => missing.imports.push(path.clone()),
                _ => {}
            }
        }
        for step in &analysis.steps {
            let Action::Register(registration) = &step.action else { continue };
            if context.locate(&registration.path, None).is_ok() {
                continue;
            }
            let name = registration.path.rsplit('/').next().unwrap_or_default();
            if registration.language.is_some() {
                missing.function_files.push(registration.path.clone());
            } else if placeholder_in(name).is_none() && !name.starts_with('*') {
                missing.jars.push(name.to_owned());
            }
        }
        missing.function_files.retain(|path| placeholder_in(path).is_none());
        for (cause, _) in &analysis.unseen {
            if let Unseen::Function(class) | Unseen::Loader(class) = &**cause {
                missing.classes.push(class.to_string());
            }
        }
        missing
    }
}
