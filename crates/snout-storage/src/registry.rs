//! Finds the code behind a loader or storer class.

use snout_functions::storage::Storage;

use crate::{Delimited, FormatError, LoadSite, Loader, StoreSite, Storer};

/// Makes a loader ready. It reads no file.
pub fn loader(class: &Storage, site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    match class.name() {
        "PigStorage" => Delimited::new(site.options).map(Loader::Delimited),
        name => Err(FormatError::Unsupported(format!("snout cannot load with {name}"))),
    }
}

/// Makes a storer ready. It writes no file.
pub fn storer(class: &Storage, site: &StoreSite<'_>) -> Result<Storer, FormatError> {
    match class.name() {
        "PigStorage" => Delimited::new(site.options).map(Storer::Delimited),
        name => Err(FormatError::Unsupported(format!("snout cannot store with {name}"))),
    }
}
