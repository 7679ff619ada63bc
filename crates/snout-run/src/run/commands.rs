//! Grunt's commands.

use std::io::{self, Write};
use std::process::Stdio;

use snout_analysis::Analysis;
use snout_plan::{Command, NodeId, Step};
use snout_project::Finding;
use snout_storage::{FileError, FileSystem};
use snout_syntax::ast::Statement;
use snout_udf::{ChildProcess, RelayError};

use super::Run;
use super::early_refusals::require_supported_step;
use crate::dependencies::shown;
use crate::examples;
use crate::stopped::{Refusal, Stopped};

/// The lines of the Pig Latin statements so far. Grunt's own commands are not among them.
fn history(analysis: &Analysis, step: &Step, numbered: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for placed in &analysis.statements[..step.statement] {
        if placed.call.is_some() || matches!(placed.statement.syntax, Statement::Command(_) | Statement::Register(_)) {
            continue;
        }
        for line in placed.text().lines() {
            lines.push(if numbered { format!("{}   {line}", lines.len() + 1) } else { line.to_owned() });
        }
    }
    lines
}

/// A line of DESCRIBE with each field on a line of its own.
fn indented(line: &str) -> String {
    let (mut text, mut depth, mut previous) = (String::new(), 0usize, ' ');
    for char in line.chars() {
        let closes = matches!(char, '}' | ')' | ']');
        depth = depth.saturating_sub(closes.into());
        if (closes || matches!(previous, '{' | '(' | '[' | ',')) && (previous, char) != ('[', ']') {
            text += &format!("\n{}", "    ".repeat(depth));
        }
        depth += usize::from(matches!(char, '{' | '(' | '['));
        text.push(char);
        previous = char;
    }
    text
}

impl Run<'_, '_> {
    pub(super) fn command(&mut self, step: &Step, command: &Command) -> Result<(), Stopped> {
        match command {
            Command::Files(command) => self.session.file_command(step, command, &mut self.out),
            Command::Shell(line) => self.shell(step, line),
            Command::Aliases => {
                let aliases = self.session.analysis().aliases_before(step.statement);
                let names: Vec<_> = aliases.iter().map(|(name, _)| name.as_str()).collect();
                self.print(step, &format!("aliases: [{}]", names.join(", ")))
            }
            Command::History { numbered } => {
                for line in history(self.session.analysis(), step, *numbered) {
                    self.print(step, &line)?;
                }
                Ok(())
            }
            Command::Interactive => Ok(()),
            Command::OnCluster(_) => require_supported_step(self.session, step),
        }
    }

    /// The command starts where Pig did, whatever `cd` has done.
    fn shell(&mut self, step: &Step, line: &str) -> Result<(), Stopped> {
        let analysis = self.session.analysis();
        let failed = |cause: String| Refusal::Failed(format!("`sh {line}` failed: {cause}")).at(analysis, step);
        let mut shell = snout_udf::shell_line(line);
        shell.current_dir(&self.session.context.working_folder).stdin(Stdio::null()).stdout(Stdio::piped());
        let mut child = ChildProcess::spawn_in_foreground(&mut shell).map_err(|error| failed(error.to_string()))?;
        let status = match child.relay(&mut self.out, &mut io::sink(), &self.session.execution.cancel) {
            Ok(status) => status,
            Err(RelayError::Cancelled) => return Err(Stopped::Cancelled),
            Err(RelayError::Write(error)) => return Err(Stopped::by_output(analysis, step, &error)),
            Err(RelayError::Wait(error)) => return Err(failed(error.to_string())),
        };
        self.session.require_not_cancelled()?;
        if !status.success() {
            return Err(failed(status.to_string()));
        }
        self.session.refresh();
        Ok(())
    }

    pub(super) fn describe(&mut self, step: &Step, node: NodeId, line: &str) -> Result<(), Stopped> {
        // A fault that is only a warning stops a job, but not a DESCRIBE.
        let analysis = self.session.analysis();
        let errors = Finding::of(analysis, analysis.faults(&[node]).into_iter().filter(|fault| fault.is_error()));
        if !errors.is_empty() {
            return Err(Stopped::Failed(errors));
        }
        let is_nested = line.split(' ').next().unwrap_or_default().contains("::");
        if self.session.properties.is_on("pig.pretty.print.schema") && !is_nested {
            return self.print(step, &indented(line));
        }
        self.print(step, line)
    }

    pub(super) fn illustrate(&mut self, step: &Step, node: Option<NodeId>) -> Result<(), Stopped> {
        let analysis = self.session.analysis();
        let Some(node) = node.or(analysis.alias_before("@", step.statement)) else {
            return Err(Refusal::Failed("there is no relation to illustrate".into()).at(analysis, step));
        };
        let found = examples::illustrate(self.session, &[shown(self.session.plan(), node)])?;
        self.out.console.report(&[], &found.warnings);
        self.print(step, found.examples.to_text(self.out.console.width()).trim_end())
    }

    pub(super) fn explain(&mut self, step: &Step, nodes: &[NodeId], out: Option<&str>) -> Result<(), Stopped> {
        require_supported_step(self.session, step)?;
        self.session.require_sound(nodes)?;
        let analysis = self.session.analysis();
        let text = snout_exec::explain(self.session.plan(), nodes)
            .map_err(|error| Stopped::by_job(analysis, step.span, error))?;
        let Some(out) = out else { return self.print(step, text.trim_end()) };
        let is_folder = self.session.context.working_folder.join(out).is_dir();
        let out = if is_folder { format!("{out}/logical_plan.text") } else { out.to_owned() };
        write_text(&self.session.files, &out, &text).map_err(|error| Stopped::by_file(analysis, step, &error))
    }
}

fn write_text(files: &FileSystem, written_path: &str, text: &str) -> Result<(), FileError> {
    let path = files.target(written_path, None)?;
    files.write_file(&path, |file| file.write_all(text.as_bytes()).map_err(FileError::at(&path)))
}
