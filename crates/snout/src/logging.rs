//! The log that `SNOUT_LOG` turns on. It goes to standard error, because standard output carries rows or the protocol.

use std::{env, io};

use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::exit::Stop;

/// The name of each of snout's crates starts with this.
const OWN_CRATES: &str = "snout";

/// Installs the log if `SNOUT_LOG` is set. Otherwise there is no subscriber, and no event is even formatted.
pub(crate) fn start() -> Result<(), Stop> {
    let setting = env::var_os("SNOUT_LOG").unwrap_or_default();
    let setting = setting.to_string_lossy();
    if setting.is_empty() {
        return Ok(());
    }
    let Some(filter) = parse_filter(&setting) else {
        return Err(Stop::usage(format!(
            "SNOUT_LOG is `{setting}`, which is not a log filter; write a level (off, error, warn, info, debug or \
             trace), or levels for snout's crates, as in `snout_lsp=debug,info`"
        )));
    };
    let format = tracing_subscriber::fmt::layer().with_writer(io::stderr).log_internal_errors(false);
    tracing_subscriber::registry().with(format).with(filter).init();
    tracing::info!(version = env!("CARGO_PKG_VERSION"), os = env::consts::OS, arch = env::consts::ARCH, "started");
    Ok(())
}

/// The filter covers only snout's own crates, because its libraries log the text of users' scripts.
fn parse_filter(setting: &str) -> Option<Targets> {
    let written: Targets = setting.parse().ok()?;
    let mut filter = Targets::new().with_target(OWN_CRATES, written.default_level().unwrap_or(LevelFilter::OFF));
    for (target, level) in &written {
        // `Targets` takes any word that is not a level, such as `verbose`, for the name of a crate.
        if !target.starts_with(OWN_CRATES) {
            return None;
        }
        filter = filter.with_target(target, level);
    }
    Some(filter)
}
