//! A shell that has been given some statements already.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;

use tempfile::TempDir;

pub(crate) struct Shell {
    process: Child,
    answers: BufReader<ChildStdout>,
    earlier_statements: usize,
    _folder: TempDir,
}

impl Shell {
    /// Each statement reads the alias of the one before.
    pub(crate) fn after(earlier_statements: usize) -> Shell {
        let folder = TempDir::new().unwrap();
        let mut command = super::snout(folder.path());
        let mut process = command.arg("shell").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut shell = Shell { process, answers, earlier_statements, _folder: folder };
        shell.enter("r1 = LOAD 'in' AS (id:int, name:chararray);");
        for number in 2..=earlier_statements {
            shell.enter(&format!("r{number} = FILTER r{} BY id > {number};", number - 1));
        }
        shell.describe(&format!("r{earlier_statements}"));
        shell
    }

    fn enter(&mut self, line: &str) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn describe(&mut self, alias: &str) {
        self.enter(&format!("DESCRIBE {alias};"));
        let mut schema = String::new();
        self.answers.read_line(&mut schema).unwrap();
        assert!(schema.starts_with(alias), "{schema}");
    }

    /// Defines one more alias, and waits for its schema.
    pub(crate) fn next_statement(mut self) -> Duration {
        let statement = format!("last = FOREACH r{} GENERATE UPPER(name);", self.earlier_statements);
        let time = super::timed(|| {
            self.enter(&statement);
            self.describe("last");
        });
        self.process.wait().unwrap();
        time
    }
}
