//! What one script needs and leaves behind.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::{Analysis, Answer, Database, FileRole, Need, ParameterSource, Script, analyze};
use snout_data::{Name, Unseen};
use snout_plan::{Action, Operator};
use snout_syntax::{Span, ast};

use crate::data::{Data, End};

/// It outlives the script's analysis.
#[derive(Debug)]
pub struct Summary {
    pub(crate) path: Arc<Path>,
    /// Where the script is started. Relative paths meet only if this is the same.
    pub(crate) base: String,
    pub(crate) inputs: Vec<Port>,
    pub(crate) outputs: Vec<Port>,
    /// As in [`Data`].
    pub(crate) own_outputs: Vec<Vec<Vec<usize>>>,
    /// Each with its `%default`, if it has one.
    pub(crate) parameters: BTreeMap<Name, Option<String>>,
    pub(crate) jars: BTreeSet<String>,
    /// The files of functions that are registered with USING.
    pub(crate) function_files: BTreeSet<String>,
    /// The files that it imports or runs.
    pub(crate) includes: BTreeSet<Arc<Path>>,
    pub(crate) errors: usize,
}

/// An end, whose own path has the values of defaults in it.
#[derive(Debug)]
pub(crate) struct Port {
    pub end: End,
    /// The path with the parameters that have a `%default` left as placeholders too.
    pub symbolic: String,
    /// What the script says of the placeholders in that: a default, or a backtick command.
    pub meanings: BTreeMap<Name, String>,
}

impl Summary {
    pub fn of(db: &Database, script: Script, working_folder: &Path) -> Summary {
        let analysis = analyze(db, script);
        let (data, defaults) = (Data::of(analysis), defaults(analysis));
        let symbolic = without_defaults(db, script, &defaults, &data);
        let ports = |ends: Vec<End>, others: &[End]| {
            let mut paths = FxHashMap::<_, Vec<&str>>::default();
            others.iter().rev().for_each(|other| paths.entry(identity(other)).or_default().push(&other.path));
            let port = |end: End| {
                let symbolic = paths.get_mut(&identity(&end)).and_then(Vec::pop).unwrap_or(&end.path).to_owned();
                Port { meanings: meanings(analysis, &defaults, [&symbolic, &end.path]), symbolic, end }
            };
            ends.into_iter().map(port).collect()
        };
        let mut summary = Summary {
            path: script.path(db).clone(),
            base: working_folder.display().to_string(),
            inputs: ports(data.inputs, &symbolic.inputs),
            outputs: ports(data.outputs, &symbolic.outputs),
            own_outputs: data.own_outputs,
            parameters: parameters(analysis),
            jars: BTreeSet::new(),
            function_files: BTreeSet::new(),
            includes: includes(db, script),
            errors: analysis.diagnostics.iter().filter(|found| found.is_error()).count(),
        };
        summary.list_code(analysis);
        summary
    }

    fn list_code(&mut self, analysis: &Analysis) {
        let registered = analysis.steps.iter().filter_map(|step| match &step.action {
            Action::Register(registration) => Some(registration.clone()),
            _ => None,
        });
        for registration in registered.chain(analysis.settings().additional_jars()) {
            let list = if registration.language.is_some() { &mut self.function_files } else { &mut self.jars };
            list.insert(registration.path);
        }
        self.jars.extend(analysis.nodes().filter_map(|node| match analysis.operator(node)? {
            Operator::Native { jar, .. } => Some(jar.clone()),
            _ => None,
        }));
    }
}

/// Finds the same end in another analysis of the script.
fn identity(end: &End) -> (Arc<Path>, u32) {
    (end.place.file.clone(), end.place.span.range.start().into())
}

/// The values of the defaults that are in force.
fn defaults(analysis: &Analysis) -> BTreeMap<Name, String> {
    let in_force = analysis.declarations.iter().filter(|it| it.is_default && it.takes_effect);
    let names: FxHashSet<&Name> = in_force.map(|declaration| &declaration.name).collect();
    let uses = analysis.parameter_uses.iter().rev().filter(|(name, ..)| names.contains(name));
    uses.filter_map(|(name, value, _)| Some((name.clone(), value.as_ref()?.to_string()))).collect()
}

/// The script's ends when each default is overridden by its own placeholder. No new need is answered for it.
fn without_defaults(db: &Database, script: Script, defaults: &BTreeMap<Name, String>, data: &Data) -> Data {
    if defaults.is_empty() || data.inputs.is_empty() && data.outputs.is_empty() {
        return Data::default();
    }
    let mut settings = script.settings(db).clone();
    settings
        .parameters
        .extend(defaults.keys().map(|name| ParameterSource::Value(name.to_string(), format!("${{{name}}}"))));
    let twin = Script::new(db, script.path(db).clone(), script.text(db).clone(), settings, script.answers(db).clone());
    Data::of(analyze(db, twin))
}

fn meanings(analysis: &Analysis, defaults: &BTreeMap<Name, String>, paths: [&str; 2]) -> BTreeMap<Name, String> {
    let starts = paths.into_iter().flat_map(|path| path.match_indices("${").map(|(at, _)| &path[at..]));
    let meaning = |rest: &str| {
        let name = ast::placeholder_in(rest)?;
        match analysis.unseen_in(rest).as_deref() {
            Some(Unseen::Command(command)) => Some((name.into(), format!("`{command}`"))),
            _ => Some((name.into(), defaults.get(name)?.clone())),
        }
    };
    starts.filter_map(meaning).collect()
}

/// What a caller can set: neither what the script declares, nor a macro's own parameters.
fn parameters(analysis: &Analysis) -> BTreeMap<Name, Option<String>> {
    let mut macros = FxHashMap::<&Name, Vec<Span>>::default();
    for placed in &analysis.statements {
        if let ast::Statement::Macro(definition) = &placed.statement.syntax {
            for name in definition.parameters.iter().chain(&definition.results) {
                macros.entry(&name.text).or_default().push(placed.span());
            }
        }
    }
    let declared: FxHashSet<&Name> =
        analysis.declarations.iter().filter(|it| !it.is_default).map(|declaration| &declaration.name).collect();
    let is_open = |(name, value, at): &&(Name, Option<Name>, Span)| {
        let mut bodies = macros.get(name).into_iter().flatten();
        let is_in_macro = bodies.any(|body| body.file == at.file && body.range.contains_range(at.range));
        !is_in_macro && (value.is_none() || !declared.contains(name))
    };
    let mut parameters: BTreeMap<_, _> =
        analysis.parameter_uses.iter().filter(is_open).map(|(name, ..)| (name.clone(), None)).collect();
    for default in analysis.declarations.iter().rev().filter(|it| it.is_default) {
        let value = &analysis.files[default.value_at.file.0 as usize].text[default.value_at.range];
        let unquoted = ['\'', '"'].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
        parameters.insert(default.name.clone(), Some(unquoted.unwrap_or(value).to_owned()));
    }
    parameters
}

fn includes(db: &Database, script: Script) -> BTreeSet<Arc<Path>> {
    let file = |need: &Need| match (need, script.answers(db).get(need)?) {
        (Need::File { role: FileRole::Import | FileRole::Script, .. }, Answer::File(file)) => Some(file.path.clone()),
        _ => None,
    };
    analyze(db, script).needs.iter().filter_map(file).collect()
}
