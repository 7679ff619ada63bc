//! `snout translate --report`.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};
use snout_analysis::wording::list;
use snout_data::Name;
use snout_project::{CONFIG_FILE, FoundScript, Workspace};
use snout_spark::readiness::{Readiness, ScriptReadiness, State, readiness};

use super::Format;
use crate::commands::graph::print_json;
use crate::exit::{Outcome, Status, Stop};
use crate::render::{self, count};

/// A script's line in the text names this many of those before it, and it has this many warnings below it.
const SHOWN: usize = 3;
const STATES: [State; 3] = [State::Ready, State::ReadyWithWarnings, State::Blocked];

pub(super) fn main(workspace: &Workspace, scripts: &[FoundScript], format: Format) -> Outcome {
    let readiness = readiness(workspace, scripts);
    match format {
        Format::Full => render::lines(&text(&readiness)),
        Format::Json => print_json(&as_json(&readiness)),
    }?;
    Ok(readiness.errors.into_iter().map(|error| Stop::from(error).report()).max().unwrap_or(Status::FINE))
}

fn words(state: State) -> &'static str {
    match state {
        State::Ready => "ready",
        State::ReadyWithWarnings => "ready with warnings",
        State::Blocked => "blocked",
    }
}

fn with_state(readiness: &Readiness, state: State) -> usize {
    readiness.scripts.iter().filter(|script| script.state == state).count()
}

fn text(readiness: &Readiness) -> Vec<String> {
    let mut lines = Vec::new();
    for stage in readiness.scripts.chunk_by(|a, b| a.turn.stage == b.turn.stage) {
        lines.push(format!("Stage {}", stage[0].turn.stage));
        for script in stage {
            lines.push(format!("  {}: {}", render::path(&script.turn.script), words(script.state)));
            lines.extend(details(script).into_iter().map(|detail| format!("      {detail}")));
        }
        lines.push(String::new());
    }
    if !readiness.blockers.is_empty() {
        lines.push("Scripts  Alone  Held up by".into());
        let mut advised = BTreeSet::new();
        for ranked in &readiness.blockers {
            lines.push(format!("{:>7}  {:>5}  {}", ranked.scripts.len(), ranked.alone, ranked.blocker));
            if let Some(advice) = ranked.advice.as_ref().filter(|advice| advised.insert(*advice)) {
                lines.push(format!("{:18}{advice}", ""));
            }
        }
        lines.push(String::new());
    }
    let totals = STATES.map(|state| format!("{} {}", with_state(readiness, state), words(state)));
    lines.push(format!("{}: {}.", count(readiness.scripts.len(), "script"), totals.join(", ")));
    let lacks_values = readiness.scripts.iter().any(|script| !script.unset_parameters.is_empty());
    let is_configured = |script: &Path| script.ancestors().any(|folder| folder.join(CONFIG_FILE).is_file());
    if lacks_values && !readiness.scripts.iter().any(|script| is_configured(&script.turn.script)) {
        lines.push("If workflows or shell scripts set the parameters, `snout init` finds them.".into());
    }
    lines
}

fn details(script: &ScriptReadiness) -> Vec<String> {
    let mut details = Vec::new();
    let after = &script.turn.after;
    if !after.is_empty() {
        let mut names: Vec<String> = after.iter().take(SHOWN).map(|path| render::path(path)).collect();
        names.extend((after.len() > SHOWN).then(|| format!("{} more", after.len() - SHOWN)));
        let cycle = if script.turn.breaks_cycle { ", in a cycle" } else { "" };
        details.push(format!("after {}{cycle}", names.join(", ")));
    }
    let named = |names: &BTreeSet<Name>| list(names.iter(), "and");
    if !script.unset_parameters.is_empty() {
        details.push(format!("to translate it, set {} with `-p`", named(&script.unset_parameters)));
    }
    if !script.varying_parameters.is_empty() {
        details
            .push(format!("its launches differ in {}, so each needs its own job", named(&script.varying_parameters)));
    }
    // What blocks the script comes before its warnings.
    let mut findings = script.findings.clone();
    findings.sort_by_key(|finding| !finding.diagnostic.is_error());
    let mut messages = BTreeSet::new();
    findings.retain(|finding| messages.insert(finding.diagnostic.message.clone()));
    for (finding, listed) in findings.iter().zip(render::listed(&findings)).take(SHOWN) {
        let file = &finding.file(finding.diagnostic.at.file).path;
        let place = if *file == script.turn.script { "line ".to_owned() } else { format!("{}:", render::path(file)) };
        details.push(format!("{place}{}: {}", listed.line(), finding.diagnostic.message));
    }
    if findings.len() > SHOWN {
        details.push(format!("and {} more", findings.len() - SHOWN));
    }
    details
}

fn as_json(readiness: &Readiness) -> Value {
    let path = |path: &Path| render::with_slashes(&render::path(path));
    let key = |state: State| words(state).replace(' ', "-");
    let names = |names: &BTreeSet<Name>| Vec::from_iter(names.iter().map(Name::to_string));
    let mut scripts = Vec::new();
    for script in &readiness.scripts {
        scripts.push(json!({
            "path": path(&script.turn.script),
            "state": key(script.state),
            "stage": script.turn.stage,
            "after": Vec::from_iter(script.turn.after.iter().map(|other| path(other))),
            "breaks_cycle": script.turn.breaks_cycle,
            "unset_parameters": names(&script.unset_parameters),
            "varying_parameters": names(&script.varying_parameters),
            "blockers": Vec::from_iter(script.blockers.keys()),
            "findings": Vec::from_iter(render::listed(&script.findings)),
        }));
    }
    let mut blockers = Vec::new();
    for ranked in &readiness.blockers {
        let scripts = Vec::from_iter(ranked.scripts.iter().map(|script| path(script)));
        blockers.push(
            json!({ "blocker": ranked.blocker, "scripts": scripts, "alone": ranked.alone, "advice": ranked.advice }),
        );
    }
    let totals = Value::from_iter(STATES.map(|state| (key(state), with_state(readiness, state))));
    json!({ "scripts": scripts, "blockers": blockers, "totals": totals })
}
