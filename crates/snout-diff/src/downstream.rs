//! Names the scripts that a changed output reaches.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use snout_analysis::Database;
use snout_project::{ProjectLinks, SummarisedLaunch, Workspace};

use crate::{Conclusion, OutputReport, Report, Verdict, Version};

/// Keeps what it learns of each project's other scripts.
#[derive(Default)]
pub struct Downstream {
    projects: BTreeMap<PathBuf, ProjectLinks>,
}

impl Downstream {
    /// Both texts are taken to lie where `home` does, since the old one says who read an output that has moved.
    ///
    /// `old_copy` is a file that holds the old version, and so is no script of the project.
    pub fn add_to(
        &mut self,
        report: &mut Report,
        workspace: &Workspace,
        home: &Version,
        texts: [Option<&Version>; 2],
        old_copy: &Path,
    ) {
        let (script, folder) = (home.context.script.to_path_buf(), home.context.project_folder());
        for (side, version) in texts.into_iter().enumerate() {
            let Some(version) = version.filter(|_| report.outputs.iter().any(may_matter_downstream)) else { continue };
            let links = self.projects.entry(folder.to_owned()).or_insert_with(|| ProjectLinks::new(folder.to_owned()));
            let context = home.untrusted().context;
            let launch = SummarisedLaunch::load(&mut Database::default(), context, version.text.clone(), &home.buffers);
            links.insert(script.clone(), vec![launch]);
            let linked = links.link(workspace, &home.buffers, std::slice::from_ref(&script));
            for output in report.outputs.iter_mut().filter(|output| may_matter_downstream(output)) {
                let Some(line) = output.lines[side] else { continue };
                for reader in linked.scripts_downstream_of(&script, line) {
                    if *reader != *old_copy && !output.downstream.contains(&reader) {
                        output.downstream.push(reader);
                    }
                }
            }
        }
    }
}

fn may_matter_downstream(output: &OutputReport) -> bool {
    let has_changed = output.conclusion() != Conclusion::NoDifferenceFound || !output.changes.is_empty();
    output.path.is_some() && (has_changed || matches!(output.verdict, Verdict::Undefined(_)))
}
