//! Moves a project to PySpark. See docs/spark.md.
//!
//! [`Analysed`] gives the translator what it needs of one script. The other modules plan a move, check a translation on
//! a local Spark, write fixtures as pytest tests, and start a job.

mod preview;
mod pytest;
pub mod readiness;
mod script;
mod submission;
mod verification;

use std::path::Path;
use std::{fs, io};

pub use preview::preview;
pub use pytest::{Exported, export_tests, pytest_configuration};
pub use script::{Analysed, Translated, Verdict};
pub use snout_translate::{File, Modules, Options};
pub use submission::{Submission, SubmitOptions};
pub use verification::{LocalSpark, Unavailable, verify};

/// What the jobs of one folder import: the modules for macros, and the helper package.
pub fn shared_files(modules: &Modules) -> Vec<File> {
    let mut files = modules.files();
    for &(path, text) in snout_translate::RUNTIME {
        files.push(File { path: path.to_owned(), text: text.to_owned() });
    }
    files
}

/// For a temporary folder, in which there is nothing to protect.
fn write_all(folder: &Path, files: &[File]) -> io::Result<()> {
    for file in files {
        let path = folder.join(&file.path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, &file.text)?;
    }
    Ok(())
}
