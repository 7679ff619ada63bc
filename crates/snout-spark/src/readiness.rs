//! How far the scripts of a project are from running on Spark, and in which order to move them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use snout_analysis::ParameterSource;
use snout_data::{Name, Unseen};
use snout_lineage::{Folder, Summary, Turn};
use snout_project::{
    Buffers, Context, DiscoveryError, Finding, FoundScript, SummarisedLaunch, Workspace, each_script, read_source,
};
use snout_syntax::Severity;
use snout_translate::{Modules, Options};

use crate::{Analysed, Translated, Verdict};

/// What an unset parameter may stand for outside quotes: a number, a text, a condition, a column or a name.
const STAND_INS: [&str; 5] = ["1", "'text'", "true", "$0", "name"];

/// The worse is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Ready,
    ReadyWithWarnings,
    Blocked,
}

/// One script, over all its launches.
pub struct ScriptReadiness {
    pub turn: Turn,
    pub state: State,
    /// Its warnings and refusals.
    pub findings: Vec<Finding>,
    /// What holds it up, each with advice if there is any.
    pub blockers: BTreeMap<String, Option<String>>,
    /// The parameters that shape the job, and so need a value when it is translated. The rest is judged with stand-ins.
    pub unset_parameters: BTreeSet<Name>,
    /// The parameters that shape the job, and to which its launches give different values.
    pub varying_parameters: BTreeSet<Name>,
}

pub struct RankedBlocker {
    pub blocker: String,
    pub advice: Option<String>,
    pub scripts: Vec<Arc<Path>>,
    /// How many of those scripts nothing else holds up.
    pub alone: usize,
}

pub struct Readiness {
    /// In an order that follows the data.
    pub scripts: Vec<ScriptReadiness>,
    /// The blocker of the most scripts comes first.
    pub blockers: Vec<RankedBlocker>,
    pub errors: Vec<DiscoveryError>,
}

/// One launch of a script.
struct Attempt {
    summary: Arc<Summary>,
    translated: Translated,
    assumed: Vec<Name>,
}

/// Files that only define macros are judged through the scripts that import them.
pub fn readiness(workspace: &Workspace, scripts: &[FoundScript]) -> Readiness {
    let (mut attempts, mut errors) = (BTreeMap::new(), Vec::new());
    for (script, found) in scripts.iter().zip(each_script(scripts, |(), path| attempts_at(workspace, path))) {
        match found {
            Ok(found) => _ = attempts.insert(&*script.path, found),
            Err(error) => errors.push(error),
        }
    }
    let folder = Folder::link(attempts.values().flatten().map(|attempt| attempt.summary.clone()).collect());
    let mut judged = Vec::new();
    for turn in folder.order() {
        let own = attempts.remove(&*turn.script).unwrap_or_default();
        judged.push(judge(turn, own));
    }
    Readiness { blockers: ranked(&judged), scripts: judged, errors }
}

fn attempts_at(workspace: &Workspace, path: &Path) -> Result<Vec<Attempt>, DiscoveryError> {
    let text = read_source(path).map_err(|error| DiscoveryError::Unreadable(path.to_owned(), error))?;
    let mut attempts = Vec::new();
    for context in workspace.contexts(path)? {
        let script = Analysed::new(context, text.clone(), &Buffers::default());
        if script.is_library() {
            continue;
        }
        let summary = SummarisedLaunch::new(&script.db, script.script, script.context.clone()).summary;
        let (translated, assumed) = with_stand_ins(&script, &text);
        attempts.push(Attempt { summary, translated, assumed });
    }
    Ok(attempts)
}

/// Tries values for the unset parameters that shape the job, to see what else holds it up.
fn with_stand_ins(script: &Analysed, text: &Arc<str>) -> (Translated, Vec<Name>) {
    let translate = |script: &Analysed| script.translate(&Options::default(), &mut Modules::default());
    let (mut context, mut best) = (script.context.clone(), translate(script));
    let (mut tried, mut assumed) = (Vec::new(), Vec::new());
    while let Some(name) = unset_parameter(&best, &tried) {
        let mut choices: Vec<(Context, Translated)> = Vec::new();
        for value in STAND_INS {
            let mut context = context.clone();
            context.settings.parameters.push(ParameterSource::Value(name.to_string(), value.to_owned()));
            // The script's commands have run already, and must not run with made-up values.
            context.trust = false;
            let answers = script.script.answers(&script.db).clone();
            let guessed = Analysed::with_answers(context.clone(), text.clone(), answers, &Buffers::default());
            let translated = translate(&guessed);
            let is_enough = translated.verdict == Verdict::Translated;
            if translated.verdict != Verdict::Rejected && !lacks_new_file(script, &guessed) {
                choices.push((context, translated));
            }
            if is_enough {
                break;
            }
        }
        if let Some(choice) = choices.into_iter().min_by_key(|(_, translated)| translated.blockers.len()) {
            (context, best) = choice;
            assumed.push(name.clone());
        }
        tried.push(name);
    }
    (best, assumed)
}

fn unset_parameter(translated: &Translated, tried: &[Name]) -> Option<Name> {
    let mut unset = translated.bound.iter().filter(|it| it.value.is_none() && it.definition.is_none());
    unset.find(|parameter| !tried.contains(&parameter.name)).map(|parameter| parameter.name.clone())
}

fn lacks_file(script: &Analysed, name: &Unseen) -> bool {
    script.analysis().unseen.iter().any(|(cause, _)| **cause == *name)
}

/// Whether a stand-in has only made the script ask for a file that is not here, such as `1/macros.pig`.
fn lacks_new_file(before: &Analysed, after: &Analysed) -> bool {
    after.analysis().unseen.iter().any(|(cause, _)| matches!(**cause, Unseen::File(_)) && !lacks_file(before, cause))
}

fn judge(turn: Turn, attempts: Vec<Attempt>) -> ScriptReadiness {
    let mut script = ScriptReadiness {
        turn,
        state: State::Ready,
        findings: Vec::new(),
        blockers: BTreeMap::new(),
        unset_parameters: BTreeSet::new(),
        varying_parameters: BTreeSet::new(),
    };
    let mut values = BTreeMap::new();
    for Attempt { translated, assumed, .. } in attempts {
        for parameter in translated.bound.into_iter().filter(|it| it.value.is_some() && !assumed.contains(&it.name)) {
            if *values.entry(parameter.name.clone()).or_insert(parameter.value.clone()) != parameter.value {
                script.varying_parameters.insert(parameter.name);
            }
        }
        script.unset_parameters.extend(assumed);
        script.blockers.extend(translated.blockers.into_iter().map(|(blocker, advice)| (blocker.to_string(), advice)));
        let matters = |finding: &Finding| finding.diagnostic.severity >= Severity::Warning;
        script.findings.extend(translated.findings.into_iter().filter(matters));
    }
    Finding::remove_repeats(&mut script.findings);
    if !script.blockers.is_empty() {
        script.state = State::Blocked;
    } else if script.findings.len() + script.unset_parameters.len() + script.varying_parameters.len() > 0 {
        script.state = State::ReadyWithWarnings;
    }
    script
}

fn ranked(scripts: &[ScriptReadiness]) -> Vec<RankedBlocker> {
    let mut all = BTreeMap::new();
    for script in scripts {
        for (blocker, advice) in &script.blockers {
            let new =
                || RankedBlocker { blocker: blocker.clone(), advice: advice.clone(), scripts: Vec::new(), alone: 0 };
            let ranked = all.entry(blocker).or_insert_with(new);
            ranked.scripts.push(script.turn.script.clone());
            ranked.alone += usize::from(script.blockers.len() == 1);
        }
    }
    let mut all: Vec<RankedBlocker> = all.into_values().collect();
    all.sort_by_key(|ranked| std::cmp::Reverse((ranked.scripts.len(), ranked.alone)));
    all
}
