//! Runs statements one at a time, as Grunt does. Each statement that works becomes a file that is read before the next.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use snout_analysis::{Analysis, SourceFile};
use snout_data::Tuple;
use snout_data::batch::Batch;
use snout_exec::Target;
use snout_plan::{Action, Command, FileVerb, NodeId};
use snout_project::{Buffers, Context, Finding};
use snout_syntax::ast::{self, Statement};
use snout_syntax::{Diagnostic, Edit, FileId, apply_edits};

use crate::run::{Console, RunOptions, open_for_running, run_from, run_whole, warnings_about_rows};
use crate::session::Session;
use crate::stopped::Stopped;
use crate::trial::Tried;

/// The calling thread needs a stack of [`STACK_BYTES`](snout_project::STACK_BYTES).
pub struct Shell<'a> {
    session: Session<'a>,
    earlier: Vec<SourceFile>,
    /// What is worth saving of the earlier files.
    script: String,
    /// The statements so far, with those that failed.
    entered: usize,
}

/// What the analysis holds before a new statement.
struct Before {
    steps: usize,
    statements: usize,
    diagnostics: FxHashSet<Diagnostic>,
}

impl<'a> Shell<'a> {
    /// Runs Pig's start-up file, if there is one.
    pub fn open(
        context: &'a Context,
        buffers: &'a Buffers,
        options: &RunOptions,
        console: &mut dyn Console,
    ) -> Result<Shell<'a>, Stopped> {
        let mut session = open_for_running(context, buffers, "".into(), options);
        run_from(&mut session, 0, FxHashSet::default(), console)?;
        Ok(Shell { session, earlier: Vec::new(), script: String::new(), entered: 0 })
    }

    /// Runs the context's script as [`run()`](crate::run()) does, and goes on with its aliases.
    pub fn after_run(
        context: &'a Context,
        buffers: &'a Buffers,
        text: Arc<str>,
        options: &RunOptions,
        console: &mut dyn Console,
    ) -> Result<Shell<'a>, Stopped> {
        let mut session = open_for_running(context, buffers, text.clone(), options);
        run_whole(&mut session, options, console)?;
        let script = format!("{}\n", text.trim_end());
        Ok(Shell { session, earlier: vec![SourceFile { path: context.script.clone(), text }], script, entered: 0 })
    }

    /// Defines all that a script defines, and follows its SETs, but runs nothing else. Returns the script's errors.
    pub fn adopt(&mut self, file: SourceFile) -> Result<Vec<Finding>, Stopped> {
        let before = self.begin(&file);
        self.session.reach(usize::MAX)?;
        let analysis = self.session.analysis();
        let errors = Finding::of(analysis, new_errors(analysis, &before));
        self.script += &without_effects(analysis, &before);
        let steps = analysis.steps[before.steps..].to_vec();
        for step in steps {
            if let Action::Set { key: Some(key), value: Some(value) } = &step.action {
                self.session.properties.set(key, value);
            }
        }
        self.earlier.push(file);
        Ok(errors)
    }

    /// Runs one statement. If it fails, every alias and property stays as it was.
    pub fn enter(&mut self, statement: &str, console: &mut dyn Console) -> Result<(), Stopped> {
        self.entered += 1;
        let file = self.next_file(statement);
        let before = self.begin(&file);
        let properties = self.session.properties.clone();
        if let Err(stopped) = self.run(&before, console) {
            self.session.properties = properties;
            return Err(stopped);
        }
        if !is_about_the_shell(self.session.analysis(), &before) {
            self.script += statement;
            self.script.push('\n');
        }
        self.earlier.push(file);
        Ok(())
    }

    /// Analyses unfinished text as the script that follows the earlier statements. No file is read, and no code runs.
    pub fn analyse(&mut self, typed: &str) -> &Analysis {
        self.session.replace_script(&self.next_file(typed), &self.earlier);
        self.session.analysis()
    }

    /// The analysis of the statements that worked, with the files as they are now.
    pub fn current_analysis(&mut self) -> &Analysis {
        self.begin(&self.next_file(""));
        self.session.analysis()
    }

    /// Computes all the rows of a node of the [`current_analysis`](Shell::current_analysis).
    pub fn rows(&self, node: NodeId, console: &mut dyn Console) -> Result<Tried, Stopped> {
        self.session.require_sound(&[node])?;
        let mut rows = Vec::new();
        let mut visit = |batch: &Batch| {
            rows.extend((0..batch.len()).map(|row| batch.row(row).collect::<Tuple>()));
            Ok(())
        };
        let summary = self.session.execute(vec![Target::Visit { node, visit: &mut visit }])?;
        console.report(&[], &self.session.warnings(&summary));
        Ok(Tried { schema: self.session.analysis().schema(node).cloned(), rows })
    }

    /// The statements that worked, as a script.
    pub fn script(&self) -> &str {
        &self.script
    }

    /// Each statement has a path of its own, so that a file which it names is read anew.
    fn next_file(&self, text: &str) -> SourceFile {
        let path: Arc<Path> = self.session.context.working_folder.join(format!("<statement {}>", self.entered)).into();
        SourceFile { path, text: text.into() }
    }

    /// Brings the earlier statements up to date with the disk, and then makes the file the script.
    fn begin(&mut self, file: &SourceFile) -> Before {
        self.session.replace_script(&SourceFile { path: file.path.clone(), text: "".into() }, &self.earlier);
        self.session.pass_all();
        self.session.refresh();
        let analysis = self.session.analysis();
        let before = Before {
            steps: analysis.steps.len(),
            statements: analysis.statements.iter().filter(|placed| !placed.is_speculative).count(),
            diagnostics: analysis.diagnostics.iter().cloned().chain(warnings_about_rows(analysis)).collect(),
        };
        self.session.replace_script(file, &self.earlier);
        self.session.refresh();
        before
    }

    fn run(&mut self, before: &Before, console: &mut dyn Console) -> Result<(), Stopped> {
        self.session.reach(before.steps)?;
        let first = self.session.analysis().statements.get(before.statements);
        let calls_script = match first.map(|placed| &placed.statement.syntax) {
            Some(Statement::Command(ast::Command::Script { shares_aliases, .. })) => Some(*shares_aliases),
            _ => None,
        };
        // What a called script stores may mend its later statements, so it is judged as it runs.
        if calls_script.is_none() {
            self.require_no_new_error(before)?;
        }
        run_from(&mut self.session, before.steps, before.diagnostics.clone(), console)?;
        if calls_script == Some(true) {
            self.require_no_new_error(before)?;
        }
        Ok(())
    }

    fn require_no_new_error(&self, before: &Before) -> Result<(), Stopped> {
        let analysis = self.session.analysis();
        let errors = new_errors(analysis, before);
        if errors.is_empty() { Ok(()) } else { Err(Stopped::by_faults(analysis, errors)) }
    }
}

fn new_errors<'a>(analysis: &'a Analysis, before: &Before) -> Vec<&'a Diagnostic> {
    analysis.diagnostics.iter().filter(|found| found.is_error() && !before.diagnostics.contains(found)).collect()
}

fn is_about_the_shell(analysis: &Analysis, before: &Before) -> bool {
    match analysis.steps.get(before.steps..) {
        Some([only]) => {
            matches!(only.action, Action::Command(Command::Aliases | Command::History { .. } | Command::Interactive))
        }
        _ => false,
    }
}

/// The script's text, without the statements of its own that would store, print or change files.
fn without_effects(analysis: &Analysis, before: &Before) -> String {
    let mut removals: Vec<Edit> = Vec::new();
    for step in &analysis.steps[before.steps..] {
        let has_effect = match &step.action {
            Action::Set { .. } | Action::Register(_) | Action::Fail(_) => false,
            Action::Command(Command::Files(command)) => command.verb != FileVerb::Cd,
            _ => true,
        };
        let placed = &analysis.statements[step.statement];
        let at = placed.span();
        let is_repeat = removals.last().is_some_and(|last| last.at == at);
        if has_effect && at.file == FileId::SCRIPT && placed.call.is_none() && !is_repeat {
            removals.push(Edit { at, text: String::new() });
        }
    }
    let text = apply_edits(&analysis.files[0].text, &removals);
    format!("{}\n", text.trim_end())
}
