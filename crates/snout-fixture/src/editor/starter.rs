//! A first test for an alias, made of the rows that its preview reads and gives.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use snout_analysis::{Analysis, ParameterSource};
use snout_plan::{NodeId, Operator};
use snout_project::{Buffers, Context, Finding, Options, Workspace};
use snout_run::{PreviewOptions, Rows, Stopped, WhenToIllustrate, preview};
use snout_syntax::apply_edits;

use crate::engine::Engine;
use crate::engine::names::{Side, key_of};
use crate::file::ENDING;
use crate::format::{invalid, key_text};
use crate::recorder::is_inside;
use crate::update::{array, line_end};
use crate::values::{Style, columns, string};
use crate::{Case, FixtureFile, RunOptions, Status};

/// With more rows than this in an input, a few examples are chosen from them.
const MOST_GIVEN: usize = 50;

/// A test to add at the end of a fixture.
#[derive(Debug)]
pub struct Starter {
    pub path: PathBuf,
    /// The fixture's text so far, or `None` if it is to be made.
    pub old: Option<Arc<str>>,
    pub addition: String,
    pub name: String,
}

/// Writes nothing. `parameters` are those that the script has from elsewhere than its project. The test has been seen
/// to pass. The calling thread needs the stack that analysis does.
pub fn starter(
    context: &Context,
    text: Arc<str>,
    parameters: &[ParameterSource],
    options: PreviewOptions,
    choose: impl Fn(&Analysis) -> Option<NodeId>,
) -> Result<Starter, Stopped> {
    let keys = RefCell::new(vec![]);
    let rows = |illustrate| {
        let options = PreviewOptions { limit: MOST_GIVEN, illustrate, ..options.clone() };
        let found = preview(context, text.clone(), options, |analysis| {
            let Some(target) = choose(analysis) else { return vec![] };
            let mut nodes = loads(analysis, target);
            let named = nodes.iter().map(|load| key_of(analysis, *load, Side::Given)).chain([key_of(
                analysis,
                target,
                Side::Expected,
            )]);
            keys.replace(named.map(Option::unwrap_or_default).collect());
            // Examples are chosen so that they reach the alias.
            nodes.extend((illustrate == WhenToIllustrate::Always).then_some(target));
            nodes
        });
        found.map(|found| found.results)
    };
    let inputs = match rows(WhenToIllustrate::Never) {
        Ok(inputs) if inputs.iter().all(|input| !input.truncated) => inputs,
        Ok(_) | Err(Stopped::Needs(..)) => rows(WhenToIllustrate::Always)?,
        Err(stopped) => return Err(stopped),
    };
    let mut keys = keys.into_inner();
    let target = keys.pop().unwrap_or_default();

    let (old, start) = destination(context, &options.buffers);
    let names = (1..).map(|number| if number == 1 { target.clone() } else { format!("{target} {number}") });
    let is_free = |name: &String| old.fixture.tests.iter().all(|test| test.name.value != *name);
    let name = names.into_iter().find(is_free).unwrap_or_default();
    let test = test_text(&name, parameters, keys.iter().zip(&inputs), &target);
    let addition = format!("{start}\n{test}").replace('\n', line_end(&old.source.text));

    let workspace = Workspace::new(Options {
        trust: context.trust,
        open_folders: vec![context.root.clone()],
        ..Options::default()
    });
    let run_options = RunOptions { update: true, buffers: options.buffers.clone(), ..RunOptions::default() };
    let mut engine = Engine::new(&workspace, &run_options);
    let mut run = |text: String| {
        let file = FixtureFile::new(&old.source.path, text.into());
        let Some(test) = file.fixture.tests.iter().find(|test| test.name.value == name) else {
            let mistake = invalid(Default::default(), "no test can be added to this fixture");
            return Err(Stopped::Failed(vec![file.finding(&mistake)]));
        };
        let outcome = engine.run(Case { file: &file, test }, &options.cancel);
        Ok((apply_edits(&file.source.text, &outcome.update.edits), outcome))
    };
    let (recorded, _) = run(format!("{}{addition}", old.source.text))?;
    let (_, outcome) = run(recorded.clone())?;
    let has_diff = outcome.failures.iter().any(|failure| failure.diff.is_some());
    let mut findings: Vec<Finding> = outcome.failures.into_iter().map(|failure| failure.finding).collect();
    match outcome.status {
        Status::Passed => Ok(Starter {
            addition: recorded[old.source.text.len()..].to_owned(),
            old: Some(old.source.text.clone()).filter(|text| !text.is_empty() || old.source.path.exists()),
            path: old.source.path.to_path_buf(),
            name,
        }),
        Status::NeedsTrust => Err(Stopped::NeedsTrust(findings)),
        Status::Unsupported => Err(Stopped::Unsupported(findings)),
        _ => {
            let note = "its rows differ from one run to the next, so a test needs a stub for what is random";
            findings.iter_mut().filter(|_| has_diff).for_each(|finding| finding.diagnostic.notes.push(note.into()));
            Err(Stopped::Failed(findings))
        }
    }
}

/// The LOADs that a node reads, in order.
fn loads(analysis: &Analysis, target: NodeId) -> Vec<NodeId> {
    let mut needed = std::collections::BTreeSet::from([target]);
    for node in analysis.nodes().rev() {
        if needed.contains(&node) {
            needed.extend(analysis.inputs(node).chain(analysis.scalars(node)));
        }
    }
    needed.into_iter().filter(|node| matches!(analysis.operator(*node), Some(Operator::Load(_)))).collect()
}

/// The first of `NAME.pigtest.toml`, `NAME-2.pigtest.toml` and so on that is not there, or is a sound fixture of this
/// script, and what must come before a test in it. One that is not there has no text.
fn destination(context: &Context, buffers: &Buffers) -> (FixtureFile, String) {
    let script = &*context.script;
    let (stem, name) = (script.file_stem().unwrap_or_default().display(), script.file_name().unwrap_or_default());
    let mut number = 1;
    loop {
        let path = script.with_file_name(if number == 1 {
            format!("{stem}{ENDING}")
        } else {
            format!("{stem}-{number}{ENDING}")
        });
        if path.symlink_metadata().is_err() && !buffers.contains_key(&*path) {
            return (FixtureFile::new(&path, "".into()), format!("script = {}\n", string(&name.to_string_lossy())));
        }
        let file = FixtureFile::open(&path, buffers);
        // What its tests share could keep the new one from the rows that were previewed.
        let shared = &file.fixture.shared;
        let is_plain = shared.call.is_none() && shared.overrides.is_empty();
        // It may be a link to a file of another project.
        let is_own = is_inside(&path, &context.root);
        if file.fixture.mistakes.is_empty() && is_plain && is_own && file.script().as_deref() == Some(script) {
            let start = if file.source.text.ends_with('\n') { "" } else { "\n" };
            return (file, start.to_owned());
        }
        number += 1;
    }
}

fn test_text<'a>(
    name: &str,
    parameters: &[ParameterSource],
    inputs: impl Iterator<Item = (&'a String, &'a Rows)>,
    target: &str,
) -> String {
    let mut text = format!("[[test]]\nname = {}\n", string(name));
    let values = parameters
        .iter()
        .filter_map(|source| if let ParameterSource::Value(name, value) = source { Some((name, value)) } else { None });
    for (name, value) in values.collect::<std::collections::BTreeMap<_, _>>() {
        text += &format!("params.{} = {}\n", key_text(name), string(value));
    }
    for (key, input) in inputs {
        let columns = columns(input.schema.as_ref());
        if input.made_up.contains(&true) {
            text += if input.made_up.contains(&false) {
                "# Some of these rows are made up.\n"
            } else {
                "# These rows are made up.\n"
            };
        }
        let start = format!("given.{} = ", key_text(key));
        let rows: Vec<_> = input.rows.iter().map(|row| Style::Given.row(row, columns)).collect();
        text += &format!("{start}{}\n", array(&rows, &start, "\n"));
    }
    text + &format!("expect.{} = []\n", key_text(target))
}
