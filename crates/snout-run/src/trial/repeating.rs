//! Runs many variations of one script's plan, as a comparison of two scripts does.

use std::sync::Arc;

use snout_exec::{Error, Options, Stubs, Summary, Target};
use snout_plan::{NodeId, Plan};
use snout_storage::FileSystem;

use super::Trial;
use crate::stopped::Stopped;

impl Trial<'_> {
    /// Takes on the working folder that suits the whole script, and the properties as they are after every SET.
    pub fn prepare_whole_script(&mut self) -> Result<(), Stopped> {
        let last: Vec<NodeId> = Vec::from_iter(self.analysis().nodes().next_back());
        self.session.find_working_folder(&last);
        self.session.properties = self.session.properties_after(usize::MAX);
        let supported = self.session.properties.require_supported().and_then(|()| self.session.properties.zone());
        self.session.execution.zone =
            supported.map_err(|refusal| refusal.at_span(self.analysis(), Default::default(), None))?;
        self.session.execution.properties = self.session.properties.of_job().clone();
        Ok(())
    }

    pub fn plan(&self) -> &Plan {
        self.session.plan()
    }

    /// The files as the script sees them, on an overlay.
    pub fn files(&self) -> &FileSystem {
        &self.session.files
    }

    /// Runs any plan with the script's files, properties and code. Call [`Trial::prepare_whole_script`] first.
    pub fn execute_plan(
        &self,
        plan: &Plan,
        targets: Vec<Target<'_>>,
        stubs: &Stubs,
        optimise: bool,
    ) -> Result<Summary, Error> {
        let hosts = self.session.hosts(self.session.echo.clone()).map(Arc::new);
        let options = Options { hosts, stubs: stubs.clone(), optimise, ..self.session.execution.clone() };
        snout_exec::execute(plan, targets, &self.session.files, &options)
    }
}
