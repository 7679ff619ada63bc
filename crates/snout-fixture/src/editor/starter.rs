//! A first test for an alias, made of the rows that its preview reads and gives.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use snout_analysis::{Analysis, ParameterSource};
use snout_plan::{NodeId, Operator};
use snout_project::{Buffers, Context, Options, Workspace};
use snout_run::{PreviewOptions, Rows, Stopped, WhenToIllustrate, preview};
use snout_syntax::{TextSize, apply_edits};

use crate::engine::Engine;
use crate::engine::names::{Side, key_of};
use crate::file::ENDING;
use crate::format::{invalid, key_text};
use crate::recorder::is_inside;
use crate::update::{array, line_end};
use crate::values::{Style, columns, string};
use crate::{Case, FixtureFile, Outcome, RunOptions, Status};

/// With more rows than this in an input, a few examples are chosen from them.
const MOST_GIVEN: usize = 50;
const HEADER: &str = "[[test]]\n";

/// A test to add at the end of a fixture.
#[derive(Debug)]
pub struct Starter {
    pub path: PathBuf,
    /// The fixture's text so far, or `None` if it is to be made.
    pub old: Option<Arc<str>>,
    pub addition: String,
    pub name: String,
    /// The offset of the test's `name` key in the fixture's new text.
    pub name_at: TextSize,
}

/// Makes a test and checks that it passes. Nothing is written.
///
/// `parameters` are those that do not come from the script's project. The calling thread needs the stack that analysis
/// does.
pub fn starter(
    context: &Context,
    text: Arc<str>,
    parameters: &[ParameterSource],
    options: PreviewOptions,
    choose: impl Fn(&Analysis) -> Option<NodeId>,
) -> Result<Starter, Stopped> {
    let inputs = match preview_inputs(context, &text, &options, WhenToIllustrate::Never, &choose) {
        Ok(inputs) if inputs.given.iter().all(|(_, rows)| !rows.truncated) => inputs,
        Ok(_) | Err(Stopped::Needs(..)) => preview_inputs(context, &text, &options, WhenToIllustrate::Always, &choose)?,
        Err(stopped) => return Err(stopped),
    };
    let (old, start) = destination(context, &options.buffers);
    let old_text = &old.source.text;
    let name = unused_name(&old, &inputs.target_key);
    let test = test_text(&name, parameters, &inputs);
    let addition = format!("{start}\n{test}").replace('\n', line_end(old_text));

    // The first run records the expected rows, and the second shows that the script gives them again.
    let workspace = Workspace::new(Options {
        trust: context.trust,
        open_folders: vec![context.root.clone()],
        ..Options::default()
    });
    let run_options = RunOptions { update: true, buffers: options.buffers.clone(), ..RunOptions::default() };
    let mut engine = Engine::new(&workspace, &run_options);
    let draft = FixtureFile::new(&old.source.path, format!("{old_text}{addition}").into());
    let recording = engine.run(case_named(&draft, &name)?, &options.cancel);
    let recorded = FixtureFile::new(&old.source.path, apply_edits(&draft.source.text, &recording.update.edits).into());
    require_passed(engine.run(case_named(&recorded, &name)?, &options.cancel))?;

    let exists = !old_text.is_empty() || old.source.path.exists();
    let before_name = format!("{start}\n{HEADER}").replace('\n', line_end(old_text));
    Ok(Starter {
        name_at: TextSize::of(&**old_text) + TextSize::of(&before_name),
        addition: recorded.source.text[old_text.len()..].to_owned(),
        old: exists.then_some(old_text.clone()),
        path: old.source.path.to_path_buf(),
        name,
    })
}

/// What a test of one alias needs.
struct Inputs {
    /// The key and the rows of each LOAD that the alias reads.
    given: Vec<(String, Rows)>,
    target_key: String,
    is_ordered: bool,
}

fn preview_inputs(
    context: &Context,
    text: &Arc<str>,
    options: &PreviewOptions,
    illustrate: WhenToIllustrate,
    choose: &impl Fn(&Analysis) -> Option<NodeId>,
) -> Result<Inputs, Stopped> {
    let options = PreviewOptions { limit: MOST_GIVEN, illustrate, ..options.clone() };
    let (given_keys, target_key) = (RefCell::new(Vec::new()), RefCell::new(String::new()));
    let is_ordered = Cell::new(false);
    let found = preview(context, text.clone(), options, |analysis| {
        let Some(target) = choose(analysis) else { return vec![] };
        let mut nodes = loads(analysis, target);
        given_keys.replace(nodes.iter().map(|load| key_of(analysis, *load, Side::Given).unwrap_or_default()).collect());
        target_key.replace(key_of(analysis, target, Side::Expected).unwrap_or_default());
        is_ordered.set(is_sorted(analysis, target));
        if illustrate == WhenToIllustrate::Always {
            // This makes the preview choose examples that reach the alias.
            nodes.push(target);
        }
        nodes
    })?;
    let given = given_keys.into_inner().into_iter().zip(found.results).collect();
    Ok(Inputs { given, target_key: target_key.into_inner(), is_ordered: is_ordered.get() })
}

/// Whether the script sorts a relation's rows, in its own statement or in one whose order it keeps.
fn is_sorted(analysis: &Analysis, mut node: NodeId) -> bool {
    loop {
        match analysis.operator(node) {
            Some(Operator::Order { .. }) => return true,
            Some(Operator::Limit(_) | Operator::Foreach(_) | Operator::Filter(_) | Operator::Rank { .. }) => {}
            _ => return false,
        }
        let Some(input) = analysis.inputs(node).next() else { return false };
        node = input;
    }
}

/// The LOADs that a node reads, in order.
fn loads(analysis: &Analysis, target: NodeId) -> Vec<NodeId> {
    let mut nodes = analysis.upstream(&[target]);
    nodes.retain(|node| matches!(analysis.operator(*node), Some(Operator::Load(_))));
    nodes.sort_unstable();
    nodes
}

/// The first of `stem`, `stem 2` and so on that no test in the fixture has as its name.
pub(crate) fn unused_name(file: &FixtureFile, stem: &str) -> String {
    let mut name = stem.to_owned();
    let mut number = 1;
    while file.fixture.tests.iter().any(|test| test.name.value == name) {
        number += 1;
        name = format!("{stem} {number}");
    }
    name
}

fn case_named<'a>(file: &'a FixtureFile, name: &str) -> Result<Case<'a>, Stopped> {
    let Some(test) = file.fixture.tests.iter().find(|test| test.name.value == name) else {
        let mistake = invalid(Default::default(), "no test can be added to this fixture");
        return Err(Stopped::Failed(vec![file.finding(&mistake)]));
    };
    Ok(Case { file, test })
}

fn require_passed(outcome: Outcome) -> Result<(), Stopped> {
    let has_diff = outcome.failures.iter().any(|failure| failure.diff.is_some());
    let mut findings: Vec<_> = outcome.failures.into_iter().map(|failure| failure.finding).collect();
    match outcome.status {
        Status::Passed => Ok(()),
        Status::NeedsTrust => Err(Stopped::NeedsTrust(findings)),
        Status::Unsupported => Err(Stopped::Unsupported(findings)),
        Status::Failed | Status::Invalid | Status::Misconfigured => {
            if has_diff {
                let note = "its rows differ from one run to the next, so a test needs a stub for what is random";
                for finding in &mut findings {
                    finding.diagnostic.notes.push(note.into());
                }
            }
            Err(Stopped::Failed(findings))
        }
    }
}

/// The fixture that gets the test, and the text that must come before the test.
///
/// It is the first of `NAME.pigtest.toml`, `NAME-2.pigtest.toml` and so on that either does not exist, or is a valid
/// fixture of this script. A fixture that does not exist has an empty text.
pub(crate) fn destination(context: &Context, buffers: &Buffers) -> (FixtureFile, String) {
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
        // A shared macro call or override would give the new test other rows than the preview had.
        let shared = &file.fixture.shared;
        let is_plain = shared.call.is_none() && shared.overrides.is_empty();
        // The fixture may be a link to a file of another project.
        let is_own = is_inside(&path, &context.root);
        if file.fixture.mistakes.is_empty() && is_plain && is_own && file.script().as_deref() == Some(script) {
            let start = if file.source.text.ends_with('\n') { "" } else { "\n" };
            return (file, start.to_owned());
        }
        number += 1;
    }
}

fn test_text(name: &str, parameters: &[ParameterSource], inputs: &Inputs) -> String {
    let mut values = BTreeMap::new();
    for source in parameters {
        if let ParameterSource::Value(name, value) = source {
            values.insert(name, value);
        }
    }
    let mut text = format!("{HEADER}name = {}\n", string(name));
    if inputs.is_ordered {
        text += "ordered = true\n";
    }
    for (name, value) in values {
        text += &format!("params.{} = {}\n", key_text(name), string(value));
    }
    for (key, input) in &inputs.given {
        match (input.made_up.contains(&true), input.made_up.contains(&false)) {
            (true, true) => text += "# Some of these rows are made up.\n",
            (true, false) => text += "# These rows are made up.\n",
            (false, _) => {}
        }
        let columns = columns(input.schema.as_ref());
        let start = format!("given.{} = ", key_text(key));
        let rows: Vec<_> = input.rows.iter().map(|row| Style::Given.row(row, columns)).collect();
        text += &format!("{start}{}\n", array(&rows, &start, "\n"));
    }
    text + &format!("expect.{} = []\n", key_text(&inputs.target_key))
}
