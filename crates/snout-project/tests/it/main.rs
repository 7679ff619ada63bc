//! Tests of the parts that an editor uses. Those that the command line reaches are tested through it.

mod config;
mod launchers;
mod memory;
mod needs;

use std::fs;
use std::path::PathBuf;

use snout_project::{Context, Options, Workspace};
use tempfile::TempDir;

struct Project(TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Project {
        let project = Project(TempDir::with_prefix("snout-test-").unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        snout_project::absolute(&self.0.path().join(name))
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// As in an editor that has the project's folder open.
    fn context(&self, script: &str) -> Context {
        let options = Options { open_folders: vec![self.path("")], ..Options::default() };
        Workspace::new(options).context(&self.path(script)).unwrap()
    }
}
