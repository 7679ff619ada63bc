//! What each script gets from its launchers.

mod oozie;
mod shell;

use std::collections::BTreeMap;

use snout_analysis::ParameterSource;
use snout_project::{Context, Options, Workspace, discover};

use crate::Project;

/// A project with empty scripts `a.pig` to `d.pig`, all of whose launchers are read.
fn project(files: &[(&str, &str)]) -> Project {
    let scripts = ["a.pig", "b.pig", "c.pig", "d.pig"].map(|name| (name, ""));
    Project::new(&[&[("snout.toml", "launchers = ['.']")], &scripts[..], files].concat())
}

fn relative(project: &Project, text: &str) -> String {
    text.replace(&project.path("").display().to_string(), "ROOT").replace('\\', "/").replace("ROOT/", "")
}

fn launched(project: &Project, workspace: &Workspace) -> Vec<Context> {
    let scripts = discover(workspace, &[project.path("")]).0;
    let mut contexts: Vec<_> = scripts.iter().flat_map(|script| workspace.contexts(&script.path).unwrap()).collect();
    contexts.retain(|context| context.launch.is_some());
    contexts.sort_by_key(|context| context.launch.as_ref().map(|launch| launch.id));
    contexts
}

/// A line for each launch, with its script and parameters, and then one for each finding.
fn launches(project: &Project) -> Vec<String> {
    let workspace = Workspace::new(Options::default());
    let mut lines = Vec::new();
    for context in launched(project, &workspace) {
        let mut line = relative(project, &context.script.display().to_string());
        for source in &context.settings.parameters {
            line += &match source {
                ParameterSource::Value(name, value) => format!(" {name}={value}"),
                ParameterSource::File(path) | ParameterSource::Flag(path) => format!(" @{}", relative(project, path)),
            };
        }
        lines.push(line);
    }
    for finding in workspace.configuration_findings([&*project.path("a.pig")]) {
        lines.push(format!("! {}", finding.diagnostic.message));
    }
    lines
}

/// The name of each launch, and those of the launches directly before it.
fn order(project: &Project) -> Vec<String> {
    let contexts = launched(project, &Workspace::new(Options::default()));
    let by_id: BTreeMap<_, _> = contexts.into_iter().filter_map(|it| it.launch).map(|it| (it.id, it)).collect();
    let mut lines = Vec::new();
    for launch in by_id.values() {
        let before: Vec<&str> = launch.after.iter().map(|id| &*by_id[id].name).collect();
        lines.push(format!("{} > {}", before.join(" "), launch.name).trim_start().to_owned());
    }
    lines
}

#[test]
fn launchers_are_not_read_unless_the_configuration_lists_them() {
    let project = project(&[("snout.toml", ""), ("run.sh", "pig -p A=1 a.pig")]);
    assert_eq!(launches(&project), [""; 0]);
    for entry in ["run.sh", "*.sh", "**/run.*", "./"] {
        project.write("snout.toml", &format!("launchers = ['{entry}']"));
        assert_eq!(launches(&project), ["a.pig A=1"], "{entry}");
    }
}

#[test]
fn the_users_values_win_and_fill_in_what_is_unknown() {
    let config = "launchers = ['run.sh']\nparams = { N = 2, BASE = 'local', OUT = 'mine' }";
    let project =
        project(&[("snout.toml", config), ("run.sh", "pig -p N=1 -p IN=$BASE/in -p TMP=$OUT -p OUT=x a.pig")]);
    assert_eq!(launches(&project), ["a.pig N=1 IN=local/in TMP=${OUT} OUT=x BASE=local N=2 OUT=mine"]);
}

#[test]
fn a_run_gets_none_of_the_launchers_parameters() {
    let project = project(&[("run.sh", "pig -p OUT=precious a.pig")]);
    let context = Workspace::new(Options::default()).context_for_running(&project.path("a.pig")).unwrap();
    assert_eq!(context.settings.parameters, []);
}
