//! Grunt's commands.

use std::io::{self, Write};
use std::process::Stdio;

use snout_analysis::Analysis;
use snout_plan::{Action, Command, NodeId, Step};
use snout_project::Finding;
use snout_storage::FileError;
use snout_syntax::ast::Statement;

use crate::dependencies::shown;
use crate::properties::require_supported;
use crate::session::Session;
use crate::stopped::{Refusal, Stopped};
use crate::{Run, examples};

pub(crate) fn refuse_by_name(session: &Session<'_>, step: &Step) -> Result<(), Stopped> {
    let name = match &step.action {
        Action::Command(Command::OnCluster(keyword)) => format!("`{keyword}`"),
        Action::Explain { flags, .. } => match flags.iter().find(|flag| !flag.ends_with("brief")) {
            Some(flag) => format!("EXPLAIN with `{flag}`"),
            None => return Ok(()),
        },
        Action::Set { key: Some(key), value: Some(value) } => {
            return require_supported(key, value).map_err(|refusal| refusal.at(session.analysis(), step));
        }
        _ => return Ok(()),
    };
    Err(Refusal::Unsupported(format!("snout cannot run {name}")).at(session.analysis(), step))
}

/// The lines of the Pig Latin statements so far. Grunt's own commands are not among them.
fn history(analysis: &Analysis, step: &Step, numbered: bool) -> Vec<String> {
    let written = analysis.statements[..step.statement].iter().filter(|placed| placed.call.is_none());
    let latin =
        written.filter(|placed| !matches!(placed.statement.syntax, Statement::Command(_) | Statement::Register(_)));
    let lines = latin.flat_map(|placed| placed.text().lines()).zip(1..);
    lines.map(|(line, number)| if numbered { format!("{number}   {line}") } else { line.to_owned() }).collect()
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

impl Run<'_> {
    pub(crate) fn command(&mut self, step: &Step, command: &Command) -> Result<(), Stopped> {
        match command {
            Command::Files(command) => self.session.file_command(step, command, &mut self.out),
            Command::Shell(line) => self.shell(step, line),
            Command::Aliases => {
                let aliases = self.session.analysis().aliases_before(step.statement);
                let names: Vec<_> = aliases.iter().map(|(name, _)| name.as_str()).collect();
                self.print(step, &format!("aliases: [{}]", names.join(", ")))
            }
            Command::History { numbered } => {
                let lines = history(self.session.analysis(), step, *numbered);
                lines.iter().try_for_each(|line| self.print(step, line))
            }
            Command::Interactive => Ok(()),
            Command::OnCluster(_) => refuse_by_name(&self.session, step),
        }
    }

    /// The command starts where Pig did, whatever `cd` has done.
    fn shell(&mut self, step: &Step, line: &str) -> Result<(), Stopped> {
        let analysis = self.session.analysis();
        let failed = |cause: String| Refusal::Failed(format!("`sh {line}` failed: {cause}")).at(analysis, step);
        let mut shell = snout_udf::shell_line(line);
        shell.current_dir(&self.session.context.working_folder).stdin(Stdio::null()).stdout(Stdio::piped());
        let mut child = shell.spawn().map_err(|error| failed(error.to_string()))?;
        let relayed = child.stdout.take().map_or(Ok(0), |mut output| io::copy(&mut output, &mut self.out));
        let status = child.wait().map_err(|error| failed(error.to_string()))?;
        relayed.map_err(|error| Stopped::by_output(analysis, step, &error))?;
        self.session.require_not_cancelled()?;
        if !status.success() {
            return Err(failed(status.to_string()));
        }
        self.session.refresh();
        Ok(())
    }

    pub(crate) fn describe(&mut self, step: &Step, node: NodeId, line: &str) -> Result<(), Stopped> {
        // The faults that are only warnings show when Pig builds a job.
        let analysis = self.session.analysis();
        let errors = Finding::of(analysis, analysis.faults(&[node]).into_iter().filter(|fault| fault.is_error()));
        if !errors.is_empty() {
            return Err(Stopped::Failed(errors));
        }
        let is_nested = line.split(' ').next().is_some_and(|alias| alias.contains("::"));
        match self.session.properties.is_on("pig.pretty.print.schema") && !is_nested {
            true => self.print(step, &indented(line)),
            false => self.print(step, line),
        }
    }

    pub(crate) fn illustrate(&mut self, step: &Step, node: Option<NodeId>) -> Result<(), Stopped> {
        let analysis = self.session.analysis();
        let node = node.or_else(|| analysis.alias_before("@", step.statement));
        let node =
            node.ok_or_else(|| Refusal::Failed("there is no relation to illustrate".into()).at(analysis, step))?;
        let found = examples::illustrate(&self.session, &[shown(self.session.plan(), node)])?;
        self.out.console.report(&[], &found.warnings);
        self.print(step, found.examples.to_string().trim_end())
    }

    pub(crate) fn explain(&mut self, step: &Step, nodes: &[NodeId], out: Option<&str>) -> Result<(), Stopped> {
        refuse_by_name(&self.session, step)?;
        self.session.require_sound(nodes)?;
        let analysis = self.session.analysis();
        let text = snout_exec::explain(self.session.plan(), nodes)
            .map_err(|error| Stopped::by_job(analysis, step.span, error))?;
        let Some(out) = out else { return self.print(step, text.trim_end()) };
        let is_folder = self.session.context.working_folder.join(out).is_dir();
        let out = if is_folder { format!("{out}/logical_plan.text") } else { out.to_owned() };
        let files = &self.session.files;
        let written = files.target(&out, None).and_then(|path| {
            files.write_file(&path, |file| file.write_all(text.as_bytes()).map_err(FileError::at(&path)))
        });
        written.map_err(|error| Stopped::by_file(analysis, step, &error))
    }
}
