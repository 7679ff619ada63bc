//! `snout diff`, which compares two outputs, two versions of a script, or a script and its port.

pub(super) mod fixtures;
mod outputs;
mod scripts;
mod since;

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use crate::exit::{Outcome, Stop};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Two scripts, the old one first, or two outputs. With --since, scripts or folders [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    outputs: outputs::Flags,
    #[command(flatten)]
    scripts: scripts::Flags,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// For a comment on a pull request
    Markdown,
}

pub(crate) fn main(arguments: Arguments) -> Outcome {
    let Arguments { paths, format, outputs, scripts } = arguments;
    if scripts.names_other_version() || paths.iter().any(|path| is_script(path)) {
        return scripts::main(&paths, scripts, outputs, format);
    }
    let [first, second] = &paths[..] else {
        return Err(Stop::usage("give two scripts, two outputs, `--since REVISION`, or a script and `--against`"));
    };
    if let Some(flag) = scripts.given_flag() {
        return Err(Stop::usage(format!("`{flag}` applies only to scripts, whose names end in `.pig`")));
    }
    outputs::main(first, second, outputs, format)
}

fn is_script(path: &Path) -> bool {
    snout_project::has_script_name(path) && !path.is_dir()
}
