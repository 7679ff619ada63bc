//! The commands, and the flags that several of them share.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, Parser, Subcommand};
use snout_analysis::{Analysis, ParameterSource, nearest};
use snout_plan::{NodeId, Release};
use snout_project::{
    Context, DiscoveryError, Options, PropertyFile, StartUp, Workspace, absolute, read_source, read_source_from,
};

use crate::exit::{Status, Stop};
use crate::{commands, render};

/// Checks and runs Apache Pig Latin scripts, without Hadoop or Java.
#[derive(Parser)]
#[command(name = "snout", version, after_help = "Pig's spelling of a long flag, such as -param, works too.")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Report the mistakes in scripts
    Check(Box<commands::check::Arguments>),
    /// Find a project's launchers, jars and macro folders, and write a snout.toml for them
    Init(commands::init::Arguments),
    /// Format scripts
    Fmt(commands::fmt::Arguments),
    /// Print the schemas of a script's relations
    Describe(commands::describe::Arguments),
    /// Run a script, as `pig -x local` does
    Run(Box<commands::run::Arguments>),
    /// Type statements at a prompt, as in Grunt
    Shell(Box<commands::shell::Arguments>),
    /// Run the tests in *.pigtest.toml files
    Test(Box<commands::test::Arguments>),
    /// Compare two outputs, two versions of a script, or a script and its port
    Diff(Box<commands::diff::Arguments>),
    /// Show a few rows going through every step, made up where there is no data
    Illustrate(commands::illustrate::Arguments),
    /// Print the real rows of a relation, without running the script's STOREs
    Show(commands::inspect::show::Arguments),
    /// Follow chosen rows through every step, and say where each is dropped and why
    Trace(commands::inspect::trace::Arguments),
    /// Draw the data flow of a script, or how the scripts of a folder feed each other
    Graph(commands::graph::Arguments),
    /// Trace a column back to its sources and forward to its uses
    Lineage(commands::lineage::Arguments),
    /// Translate scripts to PySpark, verify the translations, or report what holds them up
    Translate(Box<commands::translate::Arguments>),
    /// Explain one of Pig's error numbers, a diagnostic, a lint rule, a function or a loader
    Explain(commands::explain::Arguments),
    /// Fetch what users' functions need in order to run, or make a `pig` command
    Setup(commands::setup::Arguments),
    /// Serve an editor, over standard input and output
    Lsp(commands::lsp::Arguments),
    /// Serve the Python package
    #[command(hide = true)]
    Bridge(Box<commands::bridge::Arguments>),
    /// Print a script that makes a shell complete snout's commands and flags
    Completions(commands::completions::Arguments),
}

#[derive(Args)]
#[command(next_help_heading = "Pig's flags")]
pub(crate) struct PigFlags {
    /// Set a parameter
    #[arg(short = 'p', long = "param", value_name = "NAME=VALUE")]
    parameters: Vec<String>,
    /// Read parameters from a file
    #[arg(short = 'm', long = "param_file", alias = "param-file", value_name = "FILE")]
    parameter_files: Vec<PathBuf>,
    /// Set a property
    #[arg(short = 'D', value_name = "KEY=VALUE")]
    properties: Vec<String>,
    /// Read properties from a file
    #[arg(short = 'P', long = "propertyFile", alias = "property-file", value_name = "FILE")]
    property_files: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) version: ReleaseFlag,
}

#[derive(Args, Clone, Copy)]
pub(crate) struct ReleaseFlag {
    /// The release of Pig to follow, from 0.12 to 0.18 [default: pig-version in snout.toml, or 0.17]
    #[arg(long = "pig-version", value_name = "RELEASE")]
    pub(crate) release: Option<Release>,
}

impl ReleaseFlag {
    /// For a command without a script, the release that a script in the working folder would have.
    pub(crate) fn in_working_folder(self) -> Result<Release, Stop> {
        let workspace = Workspace::new(Options { release: self.release, ..Options::default() });
        Ok(workspace.context(Path::new(STDIN_NAME))?.settings.release)
    }
}

#[derive(Args)]
#[command(next_help_heading = "What may be assumed")]
pub(crate) struct Assumptions {
    /// What is here is all there is: an unset parameter, absent import or unknown function is an error
    #[arg(long)]
    pub(crate) strict: bool,
    /// Let analysis run the script's own code, such as backtick commands
    #[arg(long)]
    pub(crate) trust: bool,
}

impl PigFlags {
    pub(crate) fn options(&self, assumptions: Assumptions) -> Result<Options, Stop> {
        let here =
            std::env::current_dir().map_err(|error| Stop::usage(format!("cannot use the working folder: {error}")))?;
        // In Pig, -p wins over -m in whichever order they come. See its PreprocessorContext.
        let mut parameters = Vec::new();
        for path in &self.parameter_files {
            parameters.push(ParameterSource::File(absolute(path).display().to_string()));
        }
        parameters.extend(self.parameters.iter().cloned().map(ParameterSource::Flag));
        let start_up = StartUp::of_this_machine();
        for warning in &start_up.warnings {
            render::warning(warning);
        }
        Ok(Options {
            start_up,
            release: self.version.release,
            strict: assumptions.strict,
            trust: assumptions.trust,
            parameters,
            properties: self.properties()?,
            open_folders: vec![here.clone()],
            working_folder: Some(here),
            ..Options::default()
        })
    }

    /// For a command that works on one script.
    pub(crate) fn context(&self, assumptions: Assumptions, script: &Path) -> Result<Context, Stop> {
        Ok(Workspace::new(self.options(assumptions)?).context(script)?)
    }

    /// In Pig, a property file wins over -D, because its Main reads the file later.
    fn properties(&self) -> Result<BTreeMap<String, String>, Stop> {
        let mut properties = BTreeMap::new();
        for flag in &self.properties {
            let (key, value) = flag.split_once('=').unwrap_or((flag, ""));
            properties.insert(key.to_owned(), value.to_owned());
        }
        for path in &self.property_files {
            let file = PropertyFile::read(path).map_err(|error| {
                Stop::Message(Status::FAILED, format!("the property file `{}` {error}", path.display()))
            })?;
            if let Some(warning) = &file.warning {
                render::warning(warning);
            }
            properties.extend(file.properties);
        }
        Ok(properties)
    }
}

/// The path that stands for standard input.
pub(crate) const STDIN: &str = "-";
/// What a script from standard input is called.
pub(crate) const STDIN_NAME: &str = "<stdin>";

/// A script's absolute path and its text. One from standard input is taken to lie in the working folder.
pub(crate) fn read_script(path: &Path) -> Result<(PathBuf, Arc<str>), Stop> {
    let (path, text) = if path == Path::new(STDIN) {
        (Path::new(STDIN_NAME), read_source_from(std::io::stdin()))
    } else {
        (path, read_source(path))
    };
    match text {
        Ok(text) => Ok((absolute(path), text)),
        Err(error) => Err(DiscoveryError::Unreadable(path.to_owned(), error).into()),
    }
}

/// The last definition of an alias that the command line names.
pub(crate) fn relation(analysis: &Analysis, alias: &str) -> Result<NodeId, Stop> {
    if let Some((_, node)) = analysis.relations.iter().find(|(name, _)| name == alias) {
        return Ok(*node);
    }
    let mut message = format!("the script has no relation `{alias}`");
    if let Some(meant) = nearest(alias, analysis.relations.iter().map(|(name, _)| name.as_str())) {
        message += &format!("; did you mean `{meant}`?");
    }
    Err(Stop::usage(message))
}
