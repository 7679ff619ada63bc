//! The database, and its one kind of input.

use std::path::Path;
use std::sync::Arc;

use snout_data::Release;

use crate::{Analysis, Answers, Settings};

/// A clone is a snapshot: a write cancels the queries of all clones, and waits until they are dropped.
#[salsa::db]
#[derive(Clone, Default)]
pub struct Database {
    storage: salsa::Storage<Self>,
}

#[salsa::db]
impl salsa::Database for Database {}

impl Database {
    /// A database that reports what it does, for tests of incrementality.
    pub fn observed(observer: impl Fn(salsa::Event) + Send + Sync + 'static) -> Database {
        Database { storage: salsa::Storage::new(Some(Box::new(observer))) }
    }
}

/// A script, and all that its analysis may know of the world.
#[salsa::input]
pub struct Script {
    #[returns(ref)]
    pub path: Arc<Path>,
    #[returns(ref)]
    pub text: Arc<str>,
    #[returns(ref)]
    pub settings: Settings,
    #[returns(ref)]
    pub answers: Answers,
}

#[salsa::tracked]
impl Script {
    /// The analysis that the script would have on another release of Pig.
    #[salsa::tracked(returns(ref), no_eq)]
    pub fn analysis_on(self, db: &dyn salsa::Database, release: Release) -> Analysis {
        crate::script::walk_on(db, self, release)
    }
}
