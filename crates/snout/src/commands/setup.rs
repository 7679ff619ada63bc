//! `snout setup`.

use std::io::Write;

use clap::{Args, ValueEnum};
use snout_udf::{Call, ErrorKind, Hosts, Setup};

use crate::exit::{Outcome, Status, Stop, written};
use crate::render;

#[derive(Args)]
pub(crate) struct Arguments {
    what: What,
}

#[derive(Clone, ValueEnum)]
enum What {
    /// Fetch Pig's jars with Maven, for functions in Java, Jython, JRuby and Groovy, and print their folder
    Java,
}

pub(crate) fn main(Arguments { what: What::Java }: Arguments) -> Outcome {
    let stop = |error: snout_udf::Error| {
        let status = if error.kind == ErrorKind::Unavailable { Status::UNSUPPORTED } else { Status::FAILED };
        Stop::Message(status, format!("cannot set up Java: {error}"))
    };
    let folder =
        snout_udf::install_pig(|| render::aside("Fetching Pig 0.17.0 and its libraries with Maven.")).map_err(stop)?;
    // This builds the bridge, and shows that this Java can run Pig's classes.
    let hosts = Hosts::new(Setup { working_folder: folder.clone(), ..Setup::default() });
    hosts.signature(&Call { name: "RANDOM", options: &[], arguments: Some(&[]) }).map_err(stop)?;
    written(writeln!(render::stdout(), "{}", folder.display()))?;
    Ok(Status::FINE)
}
