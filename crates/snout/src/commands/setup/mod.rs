//! `snout setup`.

mod pig_link;

use std::io::Write;

use clap::{Args, Subcommand};
use snout_udf::{Call, ErrorKind, Hosts, Setup};

use crate::arguments::ReleaseFlag;
use crate::exit::{Outcome, Status, Stop, written};
use crate::render;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    what: What,
}

#[derive(Subcommand)]
enum What {
    /// Fetch Pig's jars with Maven, for functions in Java, Jython, JRuby and Groovy, and print their folder
    Java(ReleaseFlag),
    /// Make a link named `pig` to snout, which then takes Pig's own command line
    Pig(pig_link::Arguments),
}

pub(crate) fn main(arguments: Arguments) -> Outcome {
    match arguments.what {
        What::Java(version) => java(version),
        What::Pig(arguments) => pig_link::main(arguments),
    }
}

fn java(version: ReleaseFlag) -> Outcome {
    let release = version.in_working_folder()?.modelled();
    let stop = |error: snout_udf::Error| {
        let status = if error.kind == ErrorKind::Unavailable { Status::UNSUPPORTED } else { Status::FAILED };
        Stop::Message(status, format!("cannot set up Java: {error}"))
    };
    let announce = || render::aside(&format!("Fetching Pig {release}.0 and its libraries with Maven."));
    let folder = snout_udf::install_pig(release, announce).map_err(stop)?;
    // This builds the bridge, and shows that this Java can run Pig's classes.
    let hosts = Hosts::new(Setup { working_folder: folder.clone(), release, ..Setup::default() });
    hosts.signature(&Call { name: "RANDOM", options: &[], arguments: Some(&[]) }).map_err(stop)?;
    written(writeln!(render::stdout(), "{}", folder.display()))?;
    Ok(Status::FINE)
}
