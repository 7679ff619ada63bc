//! What only one of the releases refuses, and the bugs that only one of them has.

use rustc_hash::FxHashSet;
use snout_analysis::Analysis;
use snout_syntax::{Code, Diagnostic, Severity, Span};

use super::{Statements, Upgrade};
use crate::rules::pig_bugs;

pub(super) fn check(upgrade: &mut Upgrade<'_>) {
    let (from, to) = (upgrade.from, upgrade.to);
    let (old, new) = (from.release(), to.release());
    let (before, after) = (failures(from), failures(to));
    let mut changed = Vec::new();
    let statements = Statements::of(to);
    for failure in only_in(&after, &before) {
        let statement = statements.around(failure.at).unwrap_or(failure.at);
        if !upgrade.explained.contains(&statement) {
            let message = match failure.code {
                _ if failure.is_error() => format!("Pig {new} refuses this: {}", failure.message),
                Code::PigBug => format!("this meets a bug in Pig {new}, but not in {old}: {}", failure.message),
                _ => format!("this works on Pig {old}, but not on {new}: {}", failure.message),
            };
            upgrade.report(to, &as_upgrade(failure, message));
            changed.extend(failure.is_error().then_some(statement));
        }
    }
    upgrade.explained.extend(changed);
    // Nothing can be said to work in a script that the other release newly refuses.
    if only_in(&after, &before).any(Diagnostic::is_error) {
        return;
    }
    let statements = Statements::of(from);
    for failure in only_in(&before, &after) {
        let statement = statements.around(failure.at).unwrap_or(failure.at);
        if !upgrade.explained.contains(&statement) {
            let message = match failure.code {
                Code::PigBug => {
                    format!("Pig {new} does not have the bug that this meets in {old}, so the result changes")
                }
                _ => format!("this works on Pig {new}, but not on {old}"),
            };
            let mut finding = as_upgrade(failure, message);
            finding.notes = vec![failure.message.clone()];
            upgrade.report(from, &finding);
        }
    }
}

/// The errors, the certain failures of a job, and the bugs that a script meets.
fn failures(analysis: &Analysis) -> Vec<Diagnostic> {
    let mut found = analysis.diagnostics.clone();
    found.extend(pig_bugs::find(analysis, analysis.release()));
    found.retain(|it| it.is_error() || [Code::PigBug, Code::JobWillFail, Code::NeedsNewerPig].contains(&it.code));
    found
}

fn only_in<'a>(these: &'a [Diagnostic], others: &[Diagnostic]) -> impl Iterator<Item = &'a Diagnostic> + use<'a> {
    let shared: FxHashSet<(Span, Code)> = others.iter().map(|other| (other.at, other.code)).collect();
    these.iter().filter(move |it| !shared.contains(&(it.at, it.code)))
}

/// A fix keeps its edits, but is never applied unasked: the script may be right for its own release.
fn as_upgrade(failure: &Diagnostic, message: String) -> Diagnostic {
    let mut finding = Diagnostic { code: Code::Upgrade, severity: Severity::Warning, message, ..failure.clone() };
    for fix in &mut finding.fixes {
        fix.is_safe = false;
    }
    finding
}
