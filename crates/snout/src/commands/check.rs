//! `snout check`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use snout_project::{Buffers, Checked, FoundScript, Workspace, absolute, check, discover};

use crate::arguments::{Assumptions, PigFlags, STDIN, read_script};
use crate::exit::{Outcome, Status, Stop, written};
use crate::render::{self, Terminal};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Scripts, folders to search for scripts, or - for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// How to print what is found
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    assumptions: Assumptions,
    #[command(flatten)]
    pig: PigFlags,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// With the source lines
    #[default]
    Full,
    /// One line for each
    Concise,
    /// One JSON array
    Json,
}

pub(crate) fn main(arguments: Arguments) -> Outcome {
    let (piped, paths): (Vec<_>, Vec<_>) = arguments.paths.into_iter().partition(|path| path == Path::new(STDIN));
    let mut options = arguments.pig.options(arguments.assumptions)?;
    options.open_folders.extend(paths.iter().map(|path| absolute(path)));
    let workspace = Workspace::new(options);

    let (mut scripts, mut errors) = discover(&workspace, &paths);
    let mut buffers = Buffers::default();
    if let Some(path) = piped.first() {
        let (path, text) = read_script(path)?;
        buffers.insert(path.as_path().into(), text);
        scripts.push(FoundScript { path, walked: false });
    }
    let mut checked = check(&workspace, &scripts, &buffers);
    errors.append(&mut checked.errors);
    errors.dedup_by_key(|error| error.to_string());

    let printed = written(print(&checked, arguments.format));
    let status =
        errors.into_iter().map(|error| Stop::from(error).report()).fold(Status::of(&checked.findings), Ord::max);
    printed.map(|()| status)
}

fn print(checked: &Checked, format: Format) -> io::Result<()> {
    let mut out = BufWriter::new(render::stdout());
    match format {
        Format::Json => render::json(&checked.findings, &mut out)?,
        Format::Concise => render::concise(&checked.findings, &mut out)?,
        Format::Full => Terminal::for_stdout().findings(&checked.findings, &mut out)?,
    }
    if checked.scripts > 0 && !matches!(format, Format::Json) {
        render::summary(checked, &mut out)?;
    }
    out.flush()
}
