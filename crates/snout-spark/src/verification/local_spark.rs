//! One Python process with a local Spark, which runs jobs until it is dropped.

use std::io::{self, BufRead, BufReader, PipeWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, thread};

use serde::Deserialize;
use serde_json::Value;
use snout_storage::private_temp_dir;
use snout_translate::File;
use snout_udf::ChildProcess;
use tempfile::TempDir;

use crate::write_all;

const VERIFIER: &str = include_str!("../../python/verifier.py");
const LOG: &str = "spark.log";
const LOG_LINES_SHOWN: usize = 8;
const POLL: Duration = Duration::from_millis(50);
/// Each of these could send the jobs, or their paths, to a cluster.
const CLUSTER_VARIABLES: [&str; 6] = [
    "HADOOP_CONF_DIR",
    "YARN_CONF_DIR",
    "SPARK_REMOTE",
    "SPARK_CONNECT_MODE_ENABLED",
    "PYSPARK_SUBMIT_ARGS",
    "PYSPARK_GATEWAY_PORT",
];

/// Why no job can be run, and what to do about it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(pub String);

impl From<io::Error> for Unavailable {
    fn from(error: io::Error) -> Unavailable {
        Unavailable(format!("Spark cannot be started: {error}"))
    }
}

pub struct LocalSpark {
    /// The first job starts it. It ends before the folder is deleted.
    process: Option<Process>,
    folder: TempDir,
    code: PathBuf,
    /// Such as `Spark 4.0.1, ANSI mode on`, once it has started.
    pub release: Option<String>,
}

struct Process {
    _child: ChildProcess,
    requests: PipeWriter,
    replies: Receiver<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    Started(String),
    Unavailable(String),
    /// With the job's failure, if any.
    Ended(Option<String>),
}

impl LocalSpark {
    /// For jobs that snout has just translated. Nothing else is on Python's path.
    pub fn for_files(files: &[File]) -> Result<LocalSpark, Unavailable> {
        let mut spark = LocalSpark::for_folder(Path::new(""))?;
        spark.code = spark.folder.path().join("jobs");
        write_all(&spark.code, files)?;
        Ok(spark)
    }

    /// For the jobs in a folder of the user's, whose code must be trusted.
    pub fn for_folder(code: &Path) -> Result<LocalSpark, Unavailable> {
        let (folder, code) = (private_temp_dir("snout-spark-")?, snout_project::absolute(code));
        Ok(LocalSpark { process: None, folder, code, release: None })
    }

    /// Gives the job's complaint if it fails.
    pub(super) fn run(&mut self, request: &Value, cancel: &AtomicBool) -> Result<Option<String>, Unavailable> {
        let process = match &mut self.process {
            Some(process) => process,
            process => process.insert(start(self.folder.path(), &self.code)?),
        };
        // If the process has ended, its reply or its log tells why.
        _ = writeln!(process.requests, "{request}");
        while !cancel.load(Ordering::Relaxed) {
            match process.replies.recv_timeout(POLL).map(|line| serde_json::from_str(&line)) {
                Ok(Ok(Reply::Started(release))) => self.release = Some(release),
                Ok(Ok(Reply::Ended(failure))) => return Ok(failure),
                Ok(Ok(Reply::Unavailable(reason))) => return Err(Unavailable(reason)),
                // Python's own start-up files may print something.
                Ok(Err(_)) | Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(stopped(self.folder.path())),
            }
        }
        Err(Unavailable("it was interrupted".into()))
    }
}

fn start(folder: &Path, code: &Path) -> Result<Process, Unavailable> {
    let python = python()?;
    fs::write(folder.join("verifier.py"), VERIFIER)?;
    let ((input, requests), (output, replies_of_child)) = (io::pipe()?, io::pipe()?);
    let mut command = Command::new(&python);
    command.arg("verifier.py").arg(code).current_dir(folder);
    command.stdin(input).stdout(replies_of_child).stderr(fs::File::create(folder.join(LOG))?);
    command.env("SPARK_CONF_DIR", folder).env("TMPDIR", folder).env("PYTHONDONTWRITEBYTECODE", "1");
    for variable in CLUSTER_VARIABLES {
        command.env_remove(variable);
    }
    let child = ChildProcess::spawn(&mut command)
        .map_err(|error| Unavailable(format!("`{}` cannot be started: {error}", python.display())))?;
    let (sender, replies) = mpsc::channel();
    thread::spawn(move || {
        for line in BufReader::new(output).lines().map_while(Result::ok) {
            _ = sender.send(line);
        }
    });
    Ok(Process { _child: child, requests, replies })
}

fn python() -> Result<PathBuf, Unavailable> {
    if let Some(named) = env::var_os("PYSPARK_PYTHON").filter(|named| !named.is_empty()) {
        let message = format!("PYSPARK_PYTHON is `{}`, which is not a program", named.display());
        return which::which(named).map(|found| snout_project::absolute(&found)).map_err(|_| Unavailable(message));
    }
    which::which("python3").or_else(|_| which::which("python")).map_err(|_| {
        Unavailable("Python is missing; put `python3` on the PATH with PySpark installed, or set PYSPARK_PYTHON".into())
    })
}

fn stopped(folder: &Path) -> Unavailable {
    let log = String::from_utf8_lossy(&fs::read(folder.join(LOG)).unwrap_or_default()).into_owned();
    if log.contains("UnsupportedClassVersionError") {
        return Unavailable("this Java is too old for Spark; install Java 17, and set JAVA_HOME to it".into());
    }
    let lines: Vec<&str> = log.trim().lines().collect();
    Unavailable(format!("Spark has stopped:\n{}", lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n")))
}
