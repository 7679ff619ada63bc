//! The flags of `snout run`, most of which are those of the `pig` launcher.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use snout_run::RunOptions;

use crate::arguments::PigFlags;

#[derive(Args)]
#[command(group = clap::ArgGroup::new("source").required(true))]
pub(crate) struct Arguments {
    /// The script, or - for standard input
    #[arg(group = "source")]
    script: Option<PathBuf>,
    /// The script
    #[arg(short, long, group = "source", value_name = "SCRIPT")]
    file: Option<PathBuf>,
    /// Statements to run in place of a script
    #[arg(short, long, group = "source", value_name = "TEXT", num_args = 1..)]
    pub(super) execute: Vec<String>,
    /// Where to run. Any mode that is not local goes to your own `pig` [default: local]
    #[arg(short = 'x', long = "exectype", value_enum, ignore_case = true)]
    pub(super) mode: Option<Mode>,
    /// What runs the script, unless -x hands it to `pig`
    #[arg(long, value_enum, default_value_t)]
    pub(super) engine: Engine,
    /// The master of `--engine spark`, such as yarn or spark://HOST:7077 [default: local[*]]
    #[arg(long, value_name = "URL")]
    pub(super) master: Option<String>,
    /// Hand the script to `pig` even if it has errors
    #[arg(long)]
    pub(super) no_check: bool,
    /// Take the parameters of this launch: an Oozie action's name, or FILE:LINE of a shell script's `pig` command
    #[arg(long, value_name = "NAME")]
    pub(super) launch: Option<String>,
    /// Afterwards, print the rows, time, unmatched rows and heaviest keys of each step to standard error
    #[arg(long)]
    pub(super) stats: bool,
    /// Whether the program was started under the name `pig`.
    #[arg(skip)]
    pub(super) is_as_pig: bool,
    #[command(flatten)]
    pub(super) local: LocalFlags,
    #[command(flatten)]
    pub(super) pig: PigFlags,
    #[command(flatten)]
    pub(super) launcher: LauncherFlags,
}

impl Arguments {
    /// There is none where `-e` gives the statements.
    pub(super) fn script(&self) -> Option<&Path> {
        self.script.as_deref().or(self.file.as_deref())
    }

    /// Whether snout's own engine runs the script.
    pub(super) fn is_ours(&self) -> bool {
        self.is_local_mode() && self.engine == Engine::Snout
    }

    pub(super) fn is_local_mode(&self) -> bool {
        matches!(self.mode.unwrap_or_default(), Mode::Local | Mode::TezLocal | Mode::SparkLocal)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub(super) enum Mode {
    #[default]
    Local,
    TezLocal,
    SparkLocal,
    #[value(alias = "mr", alias = "mapred")]
    Mapreduce,
    Tez,
    Spark,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum Engine {
    #[default]
    Snout,
    Pig,
    Spark,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "For snout's own engine")]
pub(crate) struct LocalFlags {
    /// How much data is held before it spills to disk, such as 256M or 4G [default: half of the machine's memory]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    pub(super) memory: Option<u64>,
    /// How many threads do the work [default: one for each core]
    #[arg(long, value_name = "N")]
    pub(super) threads: Option<NonZero<usize>>,
    /// Let a STORE replace the output of an earlier job, unless the script reads it first
    #[arg(long)]
    pub(super) overwrite: bool,
    /// Let the script delete, move or overwrite files outside the project, mapped samples, and what no job wrote
    #[arg(long)]
    pub(super) unconfined: bool,
    /// Print no summary and no progress bar
    #[arg(short, long)]
    pub(crate) quiet: bool,
}

impl LocalFlags {
    pub(crate) fn run_options(&self) -> RunOptions {
        let LocalFlags { memory, threads, overwrite, unconfined, .. } = *self;
        let execution = snout_exec::Options { memory, threads, overwrite, ..Default::default() };
        RunOptions { execution, unconfined, store_at_once: false }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Pig's flags")]
pub(super) struct LauncherFlags {
    /// Only check the script, as `snout check --strict --trust` does
    #[arg(short, long)]
    pub(super) check: bool,
    /// Only write the script with its parameters filled in, to SCRIPT.substituted
    #[arg(short = 'r', long = "dryrun")]
    pub(super) dry_run: bool,
    /// Run each STORE at once, not together with the others
    #[arg(short = 'M', long = "no_multiquery")]
    pub(super) no_multiquery: bool,
    /// Turn one of Pig's optimisations off. `All` turns snout's off too
    #[arg(short = 't', long = "optimizer_off", value_name = "RULE")]
    pub(super) optimizer_off: Vec<String>,

    // The rest mean nothing to snout's engine. They are accepted so that a command line for `pig` works unchanged.
    #[arg(short = '4', long, hide = true)]
    log4jconf: Option<String>,
    #[arg(short, long, hide = true)]
    debug: Option<String>,
    #[arg(short, long, hide = true)]
    logfile: Option<String>,
    #[arg(short, long, hide = true)]
    brief: bool,
    #[arg(short, long, hide = true)]
    verbose: bool,
    #[arg(short, long, hide = true)]
    warning: bool,
    #[arg(short = 'F', long = "stop_on_failure", hide = true)]
    stop_on_failure: bool,
    #[arg(short = 'N', long = "no_fetch", hide = true)]
    no_fetch: bool,
    #[arg(long = "useHCatalog", hide = true)]
    use_hcatalog: bool,
}

impl LauncherFlags {
    /// The same flags again, for the real launcher.
    pub(super) fn words(&self) -> Vec<&str> {
        let switches = [
            ("-useHCatalog", self.use_hcatalog),
            ("-check", self.check),
            ("-dryrun", self.dry_run),
            ("-no_multiquery", self.no_multiquery),
            ("-brief", self.brief),
            ("-verbose", self.verbose),
            ("-warning", self.warning),
            ("-stop_on_failure", self.stop_on_failure),
            ("-no_fetch", self.no_fetch),
        ];
        let valued = [
            ("-optimizer_off", self.optimizer_off.as_slice()),
            ("-log4jconf", self.log4jconf.as_slice()),
            ("-debug", self.debug.as_slice()),
            ("-logfile", self.logfile.as_slice()),
        ];
        let mut words = Vec::new();
        for (flag, is_given) in switches {
            if is_given {
                words.push(flag);
            }
        }
        for (flag, values) in valued {
            for value in values {
                words.extend([flag, value.as_str()]);
            }
        }
        words
    }
}

/// A size as Java's `-Xmx` takes it, where K, M and G are powers of 1024.
pub(crate) fn bytes(text: &str) -> Result<u64, &'static str> {
    let text = text.to_uppercase();
    let text = text.trim_end_matches("IB").trim_end_matches('B');
    let digits = text.trim_end_matches(['K', 'M', 'G', 'T']);
    let unit = &text[digits.len()..];
    if let Some(power) = ["", "K", "M", "G", "T"].iter().position(|known| *known == unit)
        && let Ok(number) = digits.trim().parse::<f64>()
    {
        let size = number * 1024f64.powi(power as i32);
        if size >= 1024.0 * 1024.0 {
            return Ok(size as u64);
        }
    }
    Err("give a size of at least 1M, such as 256M or 4G")
}
