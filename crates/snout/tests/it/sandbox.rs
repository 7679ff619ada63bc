//! A temporary folder in which a test runs the binary as a user would.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use etcetera::BaseStrategy;
use tempfile::TempDir;

/// The root of the repository.
pub(crate) fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// All the files in and below a folder, in order.
pub(crate) fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries.into_iter().flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// Keeps the machine's settings, such as Pig's start-up files in the home folder, away from a command.
pub(crate) fn isolate(command: &mut Command) {
    let usual_cache = etcetera::choose_base_strategy().unwrap().cache_dir().join("snout");
    command.env("SNOUT_CACHE_DIR", env::var_os("SNOUT_CACHE_DIR").unwrap_or(usual_cache.into()));
    let empty = Path::new(env!("CARGO_TARGET_TMPDIR")).join("empty-home");
    fs::create_dir_all(&empty).unwrap();
    command.env("HOME", &empty).env("USERPROFILE", &empty).env("PIG_CONF_DIR", &empty);
    command.env("TZ", "UTC").env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR").env_remove("PIG_HOME");
    command.env_remove("SNOUT_LOG").env_remove("COLUMNS");
}

pub(crate) struct Sandbox(TempDir);

#[derive(Debug)]
pub(crate) struct Output {
    /// `None` after a signal.
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Sandbox {
    pub(crate) fn new(files: &[(&str, &str)]) -> Sandbox {
        // The default name begins with a dot, and loaders pass over such folders.
        let sandbox = Sandbox(TempDir::with_prefix("snout-test-").unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub(crate) fn folder(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The binary, started here, with its arguments split as a shell would.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_snout"));
        command.args(shell_words::split(arguments).unwrap()).current_dir(self.folder()).stdin(Stdio::null());
        isolate(&mut command);
        command
    }

    pub(crate) fn snout(&self, arguments: &str) -> Output {
        Output::of(&mut self.command(arguments))
    }

    /// Runs it with its standard output going into a pipe that nobody reads any more.
    pub(crate) fn snout_without_reader(&self, arguments: &str) -> Output {
        let (_, writer) = std::io::pipe().unwrap();
        Output::of(self.command(arguments).stdout(writer))
    }

    /// The part files of an output, joined.
    pub(crate) fn stored(&self, folder: &str) -> String {
        let is_part = |path: &PathBuf| path.file_name().unwrap().to_string_lossy().starts_with("part-");
        files_in(&self.path(folder)).into_iter().filter(is_part).map(|path| fs::read_to_string(path).unwrap()).collect()
    }
}

impl Output {
    pub(crate) fn of(command: &mut Command) -> Output {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Output { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Output {
        assert_eq!(self.status, Some(status), "standard output:\n{}\nstandard error:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn prints(self, stdout: &str) -> Output {
        assert_eq!(self.stdout, stdout, "standard error:\n{}", self.stderr);
        self
    }

    /// Looks in both streams.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Output {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }
}
