//! What analysis asks of the world. Until a need is answered, what depends on it is unseen.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_data::{Name, Schema};
use snout_plan::StorageCall;
use snout_signatures::{JavaClass, Language, ScriptFile};

use crate::{Computed, Jar, LoadedCode, Question};

pub type Answers = FxHashMap<Need, Answer>;

/// A question about files or code. In each variant, `folder` is where `cd` had moved to, if anywhere.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    /// Answered by [`Answer::File`].
    File {
        role: FileRole,
        path: String,
        /// The file that names it.
        from: Arc<Path>,
        folder: Option<Arc<Path>>,
        /// The value of `pig.import.search.path` at that point.
        search_path: Option<String>,
    },
    /// A macro file in the first of the jars that holds it. Answered by [`Answer::File`].
    Resource { name: String, jars: Vec<Jar> },
    /// Whether a file that shows U+FFFD is valid UTF-8 nevertheless. Answered by [`Answer::Present`] if it is.
    Encoding(Arc<Path>),
    /// The output of a backtick command. Answered by [`Answer::Output`].
    Command(String),
    /// The schema that is kept in or beside a LOAD's data. Answered by [`Answer::Schema`].
    StoredSchema { path: String, loader: StorageCall, folder: Option<Arc<Path>> },
    /// The first lines of a LOAD's data, as text. Answered by [`Answer::Output`].
    FirstLines { path: String, folder: Option<Arc<Path>> },
    /// Whether a file that SHIP or CACHE names is there. Answered by [`Answer::Present`] or [`Answer::Folder`].
    Presence { path: String, folder: Option<Arc<Path>> },
    /// The jars that a REGISTER's path, glob or folder stands for. Answered by [`Answer::Jars`].
    Jars { path: String, folder: Option<Arc<Path>> },
    /// The jars and folders that are there without a REGISTER. Answered by [`Answer::Jars`].
    ClassPath,
    /// A class that one of the jars holds. Answered by [`Answer::Class`].
    Class { name: Name, jars: Vec<Jar> },
    /// The file of a REGISTER with USING. Answered by [`Answer::Functions`].
    Functions { path: String, language: Language, folder: Option<Arc<Path>> },
    /// A number that changes whenever a LOAD's data does. Answered by [`Answer::Stamp`].
    Stamp { path: String, folder: Option<Arc<Path>> },
    /// Answered by [`Answer::Computed`].
    Computed { code: LoadedCode, question: Question },
}

impl Need {
    /// Whether answering it runs the user's code, which takes trust and may take long.
    pub fn runs_code(&self) -> bool {
        matches!(self, Need::Command(_) | Need::Computed { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileRole {
    Import,
    /// Named by `run`, `exec` or `-script`.
    Script,
    Parameters,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    File(SourceFile),
    Output(Arc<str>),
    /// `None` where the data is there and has no schema.
    Schema(Option<Schema>),
    Present,
    Folder,
    Jars(Arc<[Jar]>),
    Class(Arc<JavaClass>),
    /// The stamp changes whenever the file or a module that it imports does.
    Functions {
        file: Arc<ScriptFile>,
        /// The files that it imports.
        modules: Vec<Arc<Path>>,
        stamp: u64,
    },
    Stamp(u64),
    Computed(Computed),
    /// It is not at the local path where it would be.
    Absent,
    /// We cannot look: the path is remote, or the code is not trusted.
    Withheld,
    /// It is there but cannot be read, or the command failed. The text names the cause.
    Failed(Arc<str>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceFile {
    pub path: Arc<Path>,
    pub text: Arc<str>,
}

impl SourceFile {
    /// A file inside a jar. Its path is written as Java writes it, `lib/kit.jar!/kit/macros.pig`.
    pub fn in_jar(jar: &Path, name: &str, text: &str) -> SourceFile {
        let mut path = jar.as_os_str().to_owned();
        path.push(format!("!/{name}"));
        SourceFile { path: Path::new(&path).into(), text: text.into() }
    }

    /// Such a file can be neither opened nor edited.
    pub fn is_in_jar(&self) -> bool {
        self.path.ancestors().any(|folder| folder.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jar!")))
    }
}
