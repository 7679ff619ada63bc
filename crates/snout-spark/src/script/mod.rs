//! Analyses a script, and gives the translator its plan, its outline and its surroundings.

mod comments;
mod jars;
mod outline;
mod own_outputs;
pub(crate) mod parameters;
mod surroundings;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_analysis::{Analysis, Answers, Database, Script, analyze};
use snout_data::Name;
use snout_plan::{Action, NodeId, Plan};
use snout_project::{Buffers, Context, Finding, settle};
use snout_syntax::{Code, Diagnostic};
use snout_translate::{Blocker, File, Held, Modules, Options, Outline, ScriptParameter};

/// A script that is ready to be translated.
pub struct Analysed {
    pub(crate) db: Database,
    pub(crate) script: Script,
    pub(crate) context: Context,
}

/// The worse is the greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    #[default]
    Translated,
    /// Pig would reject the script.
    Rejected,
    /// Something in it has no translation.
    Refused,
}

#[derive(Debug, Default)]
pub struct Translated {
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    /// The job, and then its users' functions. There are none if nothing may be written.
    pub files: Vec<File>,
    /// What holds the script up, each with the advice of its finding.
    pub(crate) blockers: BTreeMap<Blocker, Option<String>>,
    /// The parameters whose values are written into the job, or would have to be.
    pub(crate) bound: Vec<ScriptParameter>,
    held: FxHashMap<Definition, Held>,
}

/// An alias, and how often it was defined before. Unlike a node, it means the same in every analysis of a script.
type Definition = (Name, usize);

impl Analysed {
    pub fn new(context: Context, text: Arc<str>, buffers: &Buffers) -> Analysed {
        Analysed::with_answers(context, text, Answers::default(), buffers)
    }

    /// The `answers` are not asked for again, so the code that gave them does not run again.
    pub fn with_answers(mut context: Context, text: Arc<str>, answers: Answers, buffers: &Buffers) -> Analysed {
        context.settings.lints = false;
        let mut db = Database::default();
        let script = Script::new(&db, context.script.clone(), text, context.settings.clone(), answers);
        settle(&mut db, script, |need| Some(context.answer(need, buffers)));
        own_outputs::foresee_schemas(&mut db, &context, script, buffers);
        Analysed { db, script, context }
    }

    pub fn analysis(&self) -> &Analysis {
        analyze(&self.db, self.script)
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Whether it only defines macros and functions, for other scripts to import.
    pub fn is_library(&self) -> bool {
        let analysis = self.analysis();
        let has_relation = analysis.nodes().any(|node| !analysis.placed(node).is_speculative);
        let acts = analysis.steps.iter().any(|step| !matches!(step.action, Action::Register(_) | Action::Set { .. }));
        !has_relation && !acts
    }

    pub fn translate(&self, options: &Options, modules: &mut Modules) -> Translated {
        let file_name = self.context.script.file_name().unwrap_or_default().to_string_lossy();
        // A name such as `<stdin>` stands for a script that has no file.
        let file_name = if file_name.starts_with('<') { "job.pig" } else { &file_name };
        self.translate_plan(file_name, &self.analysis().plan(), self.outline(), options, modules)
    }

    pub(crate) fn outline(&self) -> Outline {
        outline::outline(self.analysis())
    }

    pub(crate) fn translate_plan(
        &self,
        file_name: &str,
        plan: &Plan,
        mut outline: Outline,
        options: &Options,
        modules: &mut Modules,
    ) -> Translated {
        let analysis = self.analysis();
        let mistakes = mistakes(analysis);
        if mistakes.iter().any(|mistake| mistake.is_error()) {
            // A backtick command may succeed once the script has run up to it, so the script need not be wrong.
            let is_command = mistakes.iter().any(|mistake| mistake.code == Code::FailedCommand);
            return Translated {
                verdict: if is_command { Verdict::Refused } else { Verdict::Rejected },
                blockers: [(Blocker::Feature(if is_command { FAILED_COMMAND } else { MISTAKE }), None)].into(),
                findings: Finding::of(analysis, mistakes),
                ..Translated::default()
            };
        }
        let script = snout_translate::Script {
            file_name,
            plan,
            outline: &outline,
            surroundings: &surroundings::surroundings(&self.context, analysis, plan),
            locate: &|node, range| analysis.placed(node).span_of(range),
        };
        let translation = snout_translate::translate(&script, options, modules);
        let pig_bugs = snout_lint::pig_bug_warnings(analysis);
        let own = translation.findings.iter().map(|finding| &finding.diagnostic);
        let mut blockers = BTreeMap::new();
        for finding in &translation.findings {
            blockers
                .extend(finding.blocker.clone().map(|blocker| (blocker, finding.diagnostic.notes.first().cloned())));
        }
        let (mut held, definitions) = (FxHashMap::default(), definitions_by_node(analysis));
        for one in &translation.held {
            held.extend(definitions.get(&one.node).map(|definition| (definition.clone(), one.clone())));
        }
        outline.parameters.retain(|parameter| translation.bound.contains(&parameter.name));
        Translated {
            verdict: if translation.is_refused() { Verdict::Refused } else { Verdict::Translated },
            findings: Finding::of(analysis, mistakes.into_iter().chain(&pig_bugs).chain(own)),
            blockers,
            files: translation.files,
            bound: outline.parameters,
            held,
        }
    }
}

const MISTAKE: &str = "an error that Pig reports too";
const FAILED_COMMAND: &str = "a backtick command that fails";

impl Translated {
    /// The variable of the job's `main` that holds a relation. `analysis` may be another of the same script.
    pub(crate) fn held(&self, analysis: &Analysis, node: NodeId) -> Option<&Held> {
        self.held.get(definitions_by_node(analysis).get(&node)?)
    }
}

fn definitions_by_node(analysis: &Analysis) -> FxHashMap<NodeId, Definition> {
    let mut definitions = FxHashMap::default();
    for found in analysis.alias_definitions().into_iter().filter(|found| !found.is_copy) {
        definitions.entry(found.node).or_insert((found.alias, found.earlier_definitions));
    }
    definitions
}

/// What stops the script on Pig, and Pig's bugs that it meets. The translation has neither.
fn mistakes(analysis: &Analysis) -> Vec<&Diagnostic> {
    let outputs: Vec<_> = analysis.steps.iter().filter_map(|step| step.output()).collect();
    let mut mistakes = analysis.faults(&outputs);
    for step in &analysis.steps {
        match step.action {
            Action::Fail(index) => mistakes.extend(analysis.diagnostics.get(index)),
            Action::Describe { node, .. } => {
                mistakes.extend(analysis.faults(&[node]).into_iter().filter(|fault| fault.is_error()));
            }
            _ => {}
        }
    }
    mistakes.extend(analysis.warnings_about_values().filter(|warning| warning.code == Code::PigBug));
    let mut distinct: Vec<&Diagnostic> = Vec::new();
    for mistake in mistakes {
        if !distinct.contains(&mistake) {
            distinct.push(mistake);
        }
    }
    distinct
}
