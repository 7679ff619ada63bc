//! Finds the mistakes that Pig lets through. Rules read the typed plan, and infer nothing again.

#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod codes;
mod columns;
mod context;
mod expressions;
mod items;
mod references;
mod row_count;
mod rule;
mod rules;
mod sample;
mod suppression;
#[cfg(test)]
mod testing;
mod upgrade;
mod walk;

use codes::Levels;
pub use codes::{ALL_RULES, is_unnecessary, names, set_levels};
use context::Context;
pub use rule::{Rule, rule};
pub use rules::RULES;
use snout_analysis::{Analysis, Need, Script, analyze};
use snout_syntax::{Code, Diagnostic};
pub use suppression::{Allowance, allowances};

#[derive(Debug, Default)]
pub struct Report {
    /// The diagnostics of the analysis and of the rules, at the user's levels and without those that are suppressed.
    pub diagnostics: Vec<Diagnostic>,
    /// What the rules looked up, beyond the needs of the analysis.
    pub needs: Vec<Need>,
    /// Those of `needs` that have no answer yet.
    pub unanswered: Vec<Need>,
}

#[salsa::tracked(returns(ref), no_eq)]
pub fn check(db: &dyn salsa::Database, script: Script) -> Report {
    let analysis = analyze(db, script);
    let levels = &script.settings(db).levels;
    let mut context = Context::new(db, analysis, script.answers(db));
    walk::run_rules(&mut context, levels);
    let mut report = context.finish();
    upgrade::add_findings(db, script, &mut report);

    // What Pig would refuse is always reported, so levels and suppressions do not apply to the analysis's errors.
    let (mut diagnostics, mut findings): (Vec<_>, Vec<_>) =
        analysis.diagnostics.iter().cloned().partition(Diagnostic::is_error);
    findings.extend(report.diagnostics);
    diagnostics.extend(suppression::apply(analysis, levels, at_levels(findings, levels)));
    Report { diagnostics, ..report }
}

/// The `pig-bug` warnings that [`check`] adds to the analysis's. A run shows them, since its rows may not be Pig's.
pub fn pig_bug_warnings(analysis: &Analysis) -> Vec<Diagnostic> {
    let levels = &analysis.settings().levels;
    let mut found = rules::pig_bugs::find(analysis, analysis.release());
    for finding in &mut found {
        analysis.remove_generated_names(finding);
    }
    let mut kept = suppression::apply(analysis, levels, at_levels(found, levels));
    kept.retain(|finding| finding.code == Code::PigBug);
    kept
}

/// Gives each finding the user's level, and drops those that the user has turned off.
fn at_levels(findings: Vec<Diagnostic>, levels: &Levels) -> Vec<Diagnostic> {
    let mut kept = Vec::with_capacity(findings.len());
    for finding in findings {
        match levels.get(finding.code.name()) {
            None => kept.push(finding),
            Some(Some(severity)) => kept.push(Diagnostic { severity: *severity, ..finding }),
            Some(None) => {}
        }
    }
    kept
}
