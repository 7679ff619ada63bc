//! Reads a registered Python, JavaScript or Ruby file, and the modules that it imports.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use snout_analysis::{Answer, SourceFile};
use snout_signatures::{Language, ScriptFile, ScriptSource};
use snout_udf::FileStamp;

use crate::answer::read;
use crate::{Buffers, Context};

impl Context {
    pub(crate) fn script_functions(
        &self,
        path: &str,
        language: Language,
        moved_to: Option<&Path>,
        buffers: &Buffers,
    ) -> Answer {
        let source = match self.locate(path, moved_to).map(|mut found| read(found.swap_remove(0), buffers)) {
            Ok(Answer::File(SourceFile { path, text })) => ScriptSource { path, text },
            Ok(other) | Err(other) => return other,
        };
        let own = source.path.clone();
        let mut modules = Vec::new();
        let mut module = |name: &str| {
            let found = self.python_module(name, &own, buffers)?;
            modules.push(found.path.clone());
            Some(found)
        };
        let file = Arc::new(ScriptFile::read(source, language, &mut module));
        // A host reads the disk, so what it says changes when a file is saved.
        let stamp = FileStamp::digest([&own].into_iter().chain(&modules));
        Answer::Functions { file, modules, stamp }
    }

    /// Jython looks in the working folder. Files commonly add their own folder to its path.
    fn python_module(&self, name: &str, importer: &Path, buffers: &Buffers) -> Option<ScriptSource> {
        if name.split('.').any(str::is_empty) {
            return None;
        }
        let relative: PathBuf = name.split('.').collect();
        for folder in self.data_folders().chain(importer.parent()) {
            let module = folder.join(&relative);
            for path in [module.join("__init__.py"), module.with_extension("py")] {
                if let Answer::File(SourceFile { path, text }) = read(path, buffers) {
                    return Some(ScriptSource { path, text });
                }
            }
        }
        None
    }
}
