//! What one script needs and leaves behind.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use snout_analysis::{Analysis, Answer, Answers, Database, FileRole, Need, Script, Settings, SourceFile, analyze};
use snout_data::Name;
use snout_lint::Allowance;
use snout_plan::{Action, Operator, Registration};

use super::parameters::{self, ParameterValues};
use super::spellings::without_defaults;
use crate::contract::{ScriptTerms, Terms};
use crate::data::{Endpoint, Endpoints, OwnOutputs};

/// All that linking needs to know about a script. It outlives the script's analysis.
#[derive(Clone, Debug)]
pub struct Summary {
    pub(crate) path: Arc<Path>,
    pub launch: Option<LaunchSummary>,
    /// The folder in which the script is started. Relative paths of two scripts match only if this is the same.
    pub(crate) base: String,
    pub(crate) inputs: Vec<SymbolicEndpoint>,
    pub(crate) outputs: Vec<SymbolicEndpoint>,
    /// One for each input.
    pub(crate) own_outputs: Vec<OwnOutputs>,
    /// Each parameter that a caller can set, with its `%default` if it has one.
    pub(crate) parameters: BTreeMap<Name, Option<String>>,
    pub(crate) jars: BTreeSet<String>,
    /// The files of functions that are registered with USING.
    pub(crate) function_files: BTreeSet<String>,
    /// The files that the script imports or runs.
    pub(crate) includes: BTreeSet<Arc<Path>>,
    pub(crate) errors: usize,
    /// The comments that allow a mismatch.
    pub(crate) allowances: Vec<Allowance>,
    /// The script and the files that it reads. With the settings and the answers, they give the analysis again.
    pub files: Arc<[SourceFile]>,
    pub answers: Answers,
    pub(crate) settings: Settings,
    node_count: usize,
}

/// The action of a workflow, or the command of a shell script, that starts a script.
#[derive(Clone, Debug)]
pub struct LaunchSummary {
    /// It is unique within the flow.
    pub id: usize,
    pub name: String,
    pub launcher: Arc<Path>,
    pub line: usize,
    /// The outermost workflow or shell script.
    pub flow: Arc<Path>,
    /// The launches that come directly before this one.
    pub after: Vec<usize>,
}

/// An endpoint with its path in two spellings: with the defaults applied, and without.
#[derive(Clone, Debug)]
pub(crate) struct SymbolicEndpoint {
    /// Its path has the values of the defaults.
    pub endpoint: Endpoint,
    /// The path in which the parameters that have a `%default` are placeholders too.
    pub symbolic: String,
    /// The default or the backtick command behind each placeholder that has one.
    pub meanings: ParameterValues,
    pub terms: Option<Terms>,
}

impl Summary {
    pub fn of(db: &Database, script: Script, working_folder: &Path) -> Summary {
        let analysis = analyze(db, script);
        let endpoints = Endpoints::of(analysis);
        let defaults = parameters::defaults_in_force(analysis);
        let (symbolic_inputs, symbolic_outputs) = without_defaults(db, script, &defaults, &endpoints);
        let terms = ScriptTerms::new(analysis);
        let mut summary = Summary {
            path: script.path(db).clone(),
            launch: None,
            base: working_folder.display().to_string(),
            inputs: pair_spellings(analysis, &defaults, &terms, endpoints.inputs, symbolic_inputs),
            outputs: pair_spellings(analysis, &defaults, &terms, endpoints.outputs, symbolic_outputs),
            own_outputs: endpoints.own_outputs,
            parameters: parameters::settable(analysis),
            jars: BTreeSet::new(),
            function_files: BTreeSet::new(),
            includes: includes(db, script),
            errors: analysis.diagnostics.iter().filter(|found| found.is_error()).count(),
            allowances: terms.allowances,
            files: analysis.files.as_slice().into(),
            answers: script.answers(db).clone(),
            settings: script.settings(db).clone(),
            node_count: analysis.nodes().len(),
        };
        summary.list_code(analysis);
        summary
    }

    pub(crate) fn has_endpoints(&self) -> bool {
        !self.inputs.is_empty() || !self.outputs.is_empty()
    }

    /// Whether a mismatch would be reported for the script, or a needless comment that allows one.
    pub fn can_mismatch(&self) -> bool {
        self.inputs.iter().chain(&self.outputs).flat_map(|spelled| &spelled.terms).any(|terms| !terms.is_allowed)
            || self.allowances.iter().any(|comment| comment.if_unused.is_some())
    }

    pub(crate) fn flow(&self) -> Option<&Path> {
        Some(&self.launch.as_ref()?.flow)
    }

    /// Whether the nodes of an analysis have the numbers that they have in this summary.
    pub(crate) fn has_nodes_of(&self, analysis: &Analysis) -> bool {
        self.node_count == analysis.nodes().len() && self.files[0] == analysis.files[0]
    }

    pub(crate) fn analysis<'db>(&self, db: &'db Database) -> &'db Analysis {
        let text = self.files[0].text.clone();
        analyze(db, Script::new(db, self.path.clone(), text, self.settings.clone(), self.answers.clone()))
    }

    /// A text about the script's fields, without the names that Pig generates in macros.
    pub(crate) fn without_generated_names(&self, text: &str) -> String {
        // Few texts have such a name, and only those are worth another analysis.
        if !text.contains("macro_") {
            return text.to_owned();
        }
        self.analysis(&Database::default()).without_generated_names(text)
    }

    fn list_code(&mut self, analysis: &Analysis) {
        for step in &analysis.steps {
            if let Action::Register(registration) = &step.action {
                self.add_registration(registration.clone());
            }
        }
        for registration in analysis.settings().additional_jars() {
            self.add_registration(registration);
        }
        for node in analysis.nodes() {
            if let Some(Operator::Native { jar, .. }) = analysis.operator(node) {
                self.jars.insert(jar.clone());
            }
        }
    }

    fn add_registration(&mut self, registration: Registration) {
        let list = if registration.language.is_some() { &mut self.function_files } else { &mut self.jars };
        list.insert(registration.path);
    }
}

fn pair_spellings(
    analysis: &Analysis,
    defaults: &ParameterValues,
    terms: &ScriptTerms<'_>,
    endpoints: Vec<Endpoint>,
    symbolic_paths: Vec<String>,
) -> Vec<SymbolicEndpoint> {
    let mut paired = Vec::with_capacity(endpoints.len());
    for (endpoint, symbolic) in endpoints.into_iter().zip(symbolic_paths) {
        let meanings = parameters::meanings(analysis, defaults, [&symbolic, &endpoint.path]);
        paired.push(SymbolicEndpoint { terms: terms.of(endpoint.node), endpoint, symbolic, meanings });
    }
    paired
}

fn includes(db: &Database, script: Script) -> BTreeSet<Arc<Path>> {
    let mut paths = BTreeSet::new();
    for need in &analyze(db, script).needs {
        if let Need::File { role: FileRole::Import | FileRole::Script, .. } = need
            && let Some(Answer::File(file)) = script.answers(db).get(need)
        {
            paths.insert(file.path.clone());
        }
    }
    paths
}
