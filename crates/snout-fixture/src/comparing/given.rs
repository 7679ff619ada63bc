//! The rows that a test gives, for use outside the test.

use snout_data::{Name, Schema, Tuple};
use snout_project::Workspace;

use crate::engine::Engine;
use crate::{Case, RunOptions};

#[derive(Clone, Debug)]
pub struct GivenRelation {
    pub alias: Name,
    pub schema: Option<Schema>,
    pub rows: Vec<Tuple>,
}

/// The relations to which each test gives rows. A test with a mistake gives none. No test is run.
pub fn given_relations(workspace: &Workspace, cases: &[Case<'_>]) -> Vec<Vec<GivenRelation>> {
    let options = RunOptions::default();
    let mut engine = Engine::new(workspace, &options);
    cases.iter().map(|case| engine.given_relations(*case)).collect()
}
