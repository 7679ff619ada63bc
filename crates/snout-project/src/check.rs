//! Checks many scripts on all cores.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use snout_analysis::{Database, UnseenItem, UnseenUse, analyze};
use snout_syntax::Code;

use crate::links::{self, SummarisedLaunch};
use crate::parallel::each_script;
use crate::{Buffers, DiscoveryError, Finding, FoundScript, Workspace, buffer_or, load, read_source};

#[derive(Debug, Default)]
pub struct Checked {
    /// How many scripts were checked.
    pub scripts: usize,
    /// The findings, sorted by file and position. A mistake in a file that several scripts read is listed once.
    pub findings: Vec<Finding>,
    /// The findings that are not listed, because another script has found the same mistake.
    pub repeats: Vec<Finding>,
    /// What could not be seen, with the first line in each script that needs it.
    pub unseen: BTreeMap<UnseenItem, BTreeSet<UnseenUse>>,
    /// The scripts that were checked, and the files that they import or run.
    pub files: FxHashSet<Arc<Path>>,
    /// The scripts that could not be checked.
    pub errors: Vec<DiscoveryError>,
}

#[derive(Default)]
struct Report {
    findings: Vec<Finding>,
    unseen: Vec<(UnseenItem, UnseenUse)>,
    /// The other files that the script imports or runs.
    includes: Vec<Arc<Path>>,
    launches: Vec<SummarisedLaunch>,
}

/// A single script is checked on the calling thread, which then needs a stack of [`STACK_BYTES`](crate::STACK_BYTES).
pub fn check(workspace: &Workspace, scripts: &[FoundScript], buffers: &Buffers) -> Checked {
    let reports = each_script(scripts, |db: &mut Database, path| report(db, workspace, path, buffers));
    let fragments = fragments(scripts, &reports);
    let mut checked = Checked::default();
    let mut launches = Vec::new();
    for (script, report) in scripts.iter().zip(reports) {
        match report {
            Ok(report) => {
                checked.scripts += 1;
                checked.files.insert(script.path.as_path().into());
                checked.files.extend(report.includes);
                launches.push(report.launches);
                if !(script.walked && fragments.contains(&*script.path)) {
                    checked.findings.extend(report.findings);
                    for (item, used) in report.unseen {
                        checked.unseen.entry(item).or_default().insert(used);
                    }
                }
            }
            Err(error) => checked.errors.push(error),
        }
    }
    for finding in workspace.configuration_findings(scripts.iter().map(|script| &*script.path)) {
        checked.files.insert(finding.files[0].path.clone());
        checked.findings.push(finding);
    }
    checked.findings.extend(links::mismatches(workspace, buffers, launches));
    checked.repeats = Finding::remove_repeats(&mut checked.findings);
    checked
}

fn report(db: &mut Database, workspace: &Workspace, path: &Path, buffers: &Buffers) -> Result<Report, DiscoveryError> {
    let contexts = workspace.contexts(path)?;
    let text =
        buffer_or(buffers, path, read_source).map_err(|error| DiscoveryError::Unreadable(path.to_owned(), error))?;
    let mut report = Report::default();
    for context in contexts {
        let script = load(db, &context, text.clone(), buffers);
        let analysis = analyze(db, script);
        let findings = Finding::of(analysis, &snout_lint::check(db, script).diagnostics);
        if !findings.iter().any(|finding| finding.diagnostic.code == Code::NotText) {
            report.unseen.extend(analysis.unseen_items());
        }
        report.findings.extend(findings);
        for file in &analysis.files {
            if *file.path != *path {
                report.includes.push(file.path.clone());
            }
        }
        report.launches.push(SummarisedLaunch::new(db, script, context));
    }
    Ok(report)
}

/// The files that are checked as a part of another script. Alone they may lack the aliases, macros or parameters that
/// it gives them. Files that only include each other do not count, or none of them would be reported.
fn fragments(scripts: &[FoundScript], reports: &[Result<Report, DiscoveryError>]) -> FxHashSet<Arc<Path>> {
    let mut included = FxHashSet::<&Path>::default();
    for report in reports.iter().flatten() {
        included.extend(report.includes.iter().map(Arc::as_ref));
    }
    let mut fragments = FxHashSet::default();
    for (script, report) in scripts.iter().zip(reports) {
        if let Ok(report) = report
            && !included.contains(&*script.path)
        {
            fragments.extend(report.includes.iter().cloned());
        }
    }
    fragments
}
