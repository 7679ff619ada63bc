//! Finds the mistakes that Pig lets through. Rules read the typed plan, and infer nothing again.

mod codes;
mod columns;
mod context;
mod expressions;
mod rule;
mod rules;
mod sample;
mod suppression;
#[cfg(test)]
mod testing;

pub use codes::{ALL_RULES, is_unnecessary, names, set_levels};
use context::Context;
pub use rule::{Rule, rule};
pub use rules::RULES;
use snout_analysis::{Need, Script, analyze};
use snout_syntax::Diagnostic;

#[derive(Debug, Default)]
pub struct Report {
    /// Those of the analysis and those of the rules, at the user's levels and without those that are suppressed.
    pub diagnostics: Vec<Diagnostic>,
    /// What the rules looked up, beyond the needs of the analysis.
    pub needs: Vec<Need>,
    /// Those of them that have no answer.
    pub unanswered: Vec<Need>,
}

#[salsa::tracked(returns(ref), no_eq)]
pub fn check(db: &dyn salsa::Database, script: Script) -> Report {
    let (analysis, levels) = (analyze(db, script), &script.settings(db).levels);
    let mut context = Context::new(db, analysis, script.answers(db));
    let enabled = RULES.iter().filter_map(|rule| Some((*rule, levels.get(rule.name).copied().unwrap_or(rule.level)?)));
    context.run(&enabled.collect::<Vec<_>>());
    let report = context.finish();

    // What Pig would refuse is never hidden, so the levels apply to the analysis's warnings alone.
    let (mut diagnostics, warnings): (Vec<_>, Vec<_>) =
        analysis.diagnostics.iter().cloned().partition(Diagnostic::is_error);
    let leveled = warnings.into_iter().filter_map(|warning| {
        let severity = levels.get(warning.code.name()).copied().unwrap_or(Some(warning.severity))?;
        Some(Diagnostic { severity, ..warning })
    });
    diagnostics.extend(suppression::apply(analysis, levels, leveled.chain(report.diagnostics).collect()));
    Report { diagnostics, ..report }
}
