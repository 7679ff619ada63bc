//! Prepares a script for `spark-submit`.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use snout_functions::storage::Target;
use snout_paths::split_list;
use snout_plan::{Action, Command as GruntCommand, FileCommand, Operator, Plan, Registration, Step};
use snout_project::{Context, Finding};
use snout_run::{Stopped, Subject, rehearse};
use snout_storage::{FileSystem, private_temp_dir};
use snout_syntax::{Code, Diagnostic};
use snout_translate::{File, Modules, Options};
use tempfile::TempDir;

use crate::{Analysed, Verdict, shared_files, write_all};

/// As in Pig's local mode, relative paths are this machine's, and no other machine can connect.
const LOCAL_SETTINGS: [&str; 3] =
    ["spark.hadoop.fs.defaultFS=file:///", "spark.driver.host=127.0.0.1", "spark.ui.enabled=false"];

pub struct SubmitOptions<'a> {
    /// Spark's URL for its master, such as `local[*]` or `yarn`.
    pub master: &'a str,
    pub unconfined: bool,
}

/// A job with the values of its parameters written in, and all that it needs.
pub struct Submission {
    pub warnings: Vec<Finding>,
    /// The job comes first.
    files: Vec<File>,
    flags: Vec<OsString>,
    pig_jars: Vec<PathBuf>,
    working_folder: PathBuf,
}

impl Submission {
    /// Refuses a script that would change more files than `snout run` allows.
    pub fn new(script: &Analysed, options: &SubmitOptions<'_>) -> Result<Submission, Stopped> {
        let (context, analysis) = (&script.context, script.analysis());
        let is_local = options.master == "local" || options.master.starts_with("local[");
        let (mut plan, mut outline) = (analysis.plan(), script.outline());
        let mut unset = Vec::new();
        for parameter in outline.parameters.drain(..).filter(|it| it.value.is_none() && it.definition.is_none()) {
            let message = format!("the parameter `{0}` has no value; pass `-p {0}=VALUE`", parameter.name);
            unset.extend(parameter.uses.first().map(|at| Diagnostic::error(Code::JobFailed, *at, message)));
        }
        if !unset.is_empty() {
            return Err(Stopped::Failed(Finding::of(analysis, &unset)));
        }
        write_values_in(&mut plan);
        register_jars(&mut plan, &script.users_jars());
        if is_local {
            map_paths(&mut plan, context);
        }

        // The job is `NAME.pig.py`, which hides none of Python's modules.
        let name = context.script.file_name().unwrap_or_default().to_string_lossy().replace(['<', '>'], "");
        let mut modules = Modules::default();
        let job = script.translate_plan(&format!("{name}.py"), &plan, outline, &Options::default(), &mut modules);
        match job.verdict {
            Verdict::Translated => {}
            Verdict::Rejected => return Err(Stopped::Failed(job.findings)),
            Verdict::Refused => return Err(Stopped::Unsupported(job.findings)),
        }
        if !options.unconfined {
            let (text, answers) = (analysis.files[0].text.clone(), script.script.answers(&script.db).clone());
            rehearse(&Subject { context: context.clone(), text, answers }, is_local)?;
        }
        Ok(Submission {
            warnings: job.findings,
            files: [job.files, shared_files(&modules)].concat(),
            flags: flags(&plan, options.master, is_local),
            pig_jars: script.pig_jars(),
            working_folder: context.working_folder.clone(),
        })
    }

    /// Writes the job into a temporary folder, which must be kept until the command has ended.
    pub fn command(&self, spark_submit: &Path) -> io::Result<(Command, TempDir)> {
        let folder = private_temp_dir("snout-spark-")?;
        write_all(folder.path(), &self.files)?;
        let mut command = Command::new(spark_submit);
        command.args(&self.flags).arg(folder.path().join(&self.files[0].path)).current_dir(&self.working_folder);
        // Spark sends Python's warnings to standard output, where they would pass for rows of a DUMP.
        command.env("PYTHONWARNINGS", std::env::var_os("PYTHONWARNINGS").unwrap_or("ignore".into()));
        if !self.pig_jars.is_empty() {
            command.env("PIG_CLASSPATH", std::env::join_paths(&self.pig_jars).map_err(io::Error::other)?);
        }
        Ok((command, folder))
    }
}

/// The job then runs with the very values that were checked, no backtick command runs twice, and no value shows in
/// the list of processes.
fn write_values_in(plan: &mut Plan) {
    for node in &mut plan.nodes {
        node.parameterised_texts.clear();
    }
    for step in &mut plan.steps {
        step.parameterised_texts.clear();
    }
}

fn flags(plan: &Plan, master: &str, is_local: bool) -> Vec<OsString> {
    // In client mode the driver runs here, where it finds the helper package and the Python functions beside the job.
    let mut flags = vec!["--master", master, "--deploy-mode", "client", "--conf", "spark.log.level=WARN"];
    if is_local {
        flags.extend(LOCAL_SETTINGS.into_iter().flat_map(|setting| ["--conf", setting]));
    }
    let uses_table = plan.nodes.iter().any(|node| match &*node.operator {
        Operator::Load(load) => load.loader.facts().target == Target::HiveTable,
        Operator::Store(store) => store.storer.facts().target == Target::HiveTable,
        _ => false,
    });
    if uses_table {
        flags.extend(["--conf", "spark.sql.catalogImplementation=hive"]);
    }
    flags.into_iter().map(Into::into).collect()
}

/// Makes the job start by registering its jars where snout has found them.
///
/// With `--jars` they would be in an earlier class loader than Pig's jars, and could not find Pig's classes.
fn register_jars(plan: &mut Plan, jars: &[PathBuf]) {
    let Some(first) = plan.steps.first().cloned() else { return };
    let step = |jar: &PathBuf| {
        let registration = Registration { path: jar.display().to_string(), language: None, namespace: None };
        Step { action: Action::Register(registration), statement: 0, ..first.clone() }
    };
    plan.steps.splice(..0, jars.iter().map(step));
}

/// Gives each path that snout.toml maps its local place, as `snout run` does.
fn map_paths(plan: &mut Plan, context: &Context) {
    let plain = FileSystem::real(&context.working_folder);
    let mapped = plain.clone().with_mappings(context.mappings.clone());
    let local = |path: &str, folder: Option<&Path>, is_read: bool| {
        let locate = if is_read { FileSystem::source } else { FileSystem::target };
        match locate(&mapped, path, folder) {
            Ok(place) if locate(&plain, path, folder).ok().as_ref() != Some(&place) => place.display().to_string(),
            _ => path.to_owned(),
        }
    };
    for node in &mut plan.nodes {
        let folder = node.origin.folder.as_deref();
        match Arc::make_mut(&mut node.operator) {
            Operator::Load(load) if load.loader.facts().uses_files() => {
                load.path = Vec::from_iter(split_list(&load.path).iter().map(|it| local(it, folder, true))).join(",");
            }
            Operator::Store(store) if store.storer.facts().uses_files() => {
                store.path = local(&store.path, folder, false);
            }
            _ => {}
        }
    }
    for step in &mut plan.steps {
        let Action::Command(GruntCommand::Files(command)) = &mut step.action else { continue };
        let written = FileCommand::clone(command);
        for word in command.words.iter_mut().filter(|word| !word.starts_with('-')) {
            let is_read = !written.changed_paths().contains(&word.as_str());
            *word = local(word, step.origin.folder.as_deref(), is_read).into();
        }
    }
}
