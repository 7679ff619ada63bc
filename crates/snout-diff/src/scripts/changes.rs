//! The changes that show without running anything: places, formats, schemas and commands.

use std::collections::BTreeSet;
use std::path::PathBuf;

use snout_data::{Field, Schema, Value};
use snout_paths::comparable;
use snout_plan::{Action, Class, Command, ExprKind, FileEffect, JoinStrategy, Node, Operator, StorageCall};
use snout_syntax::ast::placeholders;

use super::assumptions::parts;
use super::datasets::{Dataset, Shape};
use super::model::{Model, Output, OutputKind};
use super::pairing::pair_up;
use super::report::{Change, OutputReport, Verdict};
use super::steps::{Steps, unnamed_type};

fn path_and_class(node: &Node) -> Option<(&str, &StorageCall)> {
    match &*node.operator {
        Operator::Load(load) => Some((&load.path, &load.loader)),
        Operator::Store(store) => Some((&store.path, &store.storer)),
        _ => None,
    }
}

/// Where a LOAD reads or a STORE writes, in one spelling.
pub(crate) fn place(node: &Node) -> Option<PathBuf> {
    let path = comparable(path_and_class(node)?.0);
    Some(node.origin.folder.as_deref().map_or(path.clone(), |folder| folder.join(path)))
}

pub(crate) fn stored_path<'a>(model: &'a Model<'_>, output: Output) -> Option<&'a str> {
    if let Operator::Store(store) = &*model.plan[output.node].operator { Some(&store.path) } else { None }
}

fn title(model: &Model<'_>, output: Output) -> String {
    let alias = model.plan[output.relation].written_alias.as_deref().unwrap_or("(…)");
    match stored_path(model, output) {
        Some(path) => format!("STORE {alias} INTO '{path}'"),
        None if output.kind == OutputKind::Dump => format!("DUMP {alias}"),
        None => alias.to_owned(),
    }
}

pub(super) fn paired_outputs([old, new]: [&Model<'_>; 2], steps: &Steps) -> Vec<[Option<Output>; 2]> {
    let has_same_place = |a: &Output, b: &Output| {
        a.kind == OutputKind::Store && b.kind == a.kind && place(&old.plan[a.node]) == place(&new.plan[b.node])
    };
    let has_same_steps = |a: &Output, b: &Output| a.kind == b.kind && steps.are_same([a.relation, b.relation]);
    let has_same_alias =
        |a: &Output, b: &Output| old.plan[a.relation].written_alias == new.plan[b.relation].written_alias;
    let is_same_twice = |a: &Output, b: &Output| a.kind == b.kind && has_same_alias(a, b);
    let has_same_kind = |a: &Output, b: &Output| a.kind == b.kind;
    // An alias may be defined several times, and only one of its definitions renamed.
    let is_unchanged = |a: &Output, b: &Output| has_same_alias(a, b) && has_same_steps(a, b);
    let is_renamed =
        |a: &Output, b: &Output| has_same_steps(a, b) && !old.outputs.iter().any(|other| has_same_alias(other, b));
    let mut pairs = pair_up(
        &old.outputs,
        &new.outputs,
        &[
            &has_same_place,
            &is_unchanged,
            &is_renamed,
            &is_same_twice,
            &has_same_steps,
            &has_same_alias,
            &has_same_kind,
        ],
    );
    // A relation that nothing reads is no output that anyone could miss.
    pairs.retain(|pair| {
        pair.iter().all(Option::is_some) || pair.iter().flatten().all(|output| output.kind != OutputKind::Unread)
    });
    pairs
}

/// The report on one output, apart from its rows.
pub(crate) fn of_pair(models: [&Model<'_>; 2], pair: [Option<Output>; 2]) -> OutputReport {
    let side = usize::from(pair[1].is_some());
    let (model, Some(output)) = (models[side], pair[side]) else { unreachable!("a pair has an output") };
    OutputReport {
        title: title(model, output),
        path: stored_path(model, output).map(str::to_owned),
        lines: [0, 1].map(|side| Some(models[side].plan[pair[side]?.node].origin.line)),
        changes: match pair {
            [Some(old), Some(new)] => of_output(models, [old, new]),
            _ => vec![of_unpaired_output(side, output)],
        },
        verdict: Verdict::Unpaired,
        downstream: Vec::new(),
    }
}

fn of_unpaired_output(side: usize, output: Output) -> Change {
    let description = if side == 0 { "the new version does not have this output" } else { "this output is new" };
    Change { description: description.into(), is_difference: output.kind == OutputKind::Store }
}

fn of_output(models: [&Model<'_>; 2], outputs: [Output; 2]) -> Vec<Change> {
    let nodes = [0, 1].map(|side| &models[side].linked[outputs[side].node]);
    let storers = [0, 1].map(|side| path_and_class(nodes[side]).filter(|_| outputs[side].kind == OutputKind::Store));
    let mut changes = Vec::new();
    let mut writes_names = false;
    if let [Some((_, old)), Some((_, new))] = storers {
        changes.extend(of_place("it is stored in", nodes));
        if !is_same_format(old, new) {
            changes.push(Change::difference(format!("it is stored with `{}`, not `{}`", spelled(new), spelled(old))));
        }
        writes_names = matches!(new.class, Class::Bundled(_)) && new.facts().may_write_names;
    } else if outputs[0].kind != outputs[1].kind {
        let description = format!("it was `{}`", title(models[0], outputs[0]));
        changes.push(Change { description, is_difference: storers.iter().any(Option::is_some) });
    }
    match [0, 1].map(|side| models[side].plan[outputs[side].relation].schema.as_ref()) {
        [Some(old), Some(new)] if old.unseen_columns().or(new.unseen_columns()).is_none() => {
            // Guessed columns and results say nothing certain about the real schema.
            let is_guessed =
                models.iter().any(|model| !model.assumed.tables.is_empty() || !model.assumed.functions.is_empty());
            changes.extend(of_schema(old, new, writes_names, is_guessed));
        }
        [Some(_), None] => changes.push(Change::note("it no longer has a schema".into())),
        [None, Some(new)] => changes.push(Change::note(format!("it now has the schema `{}`", new.columns()))),
        _ => {}
    }
    changes
}

fn of_place(start: &str, nodes: [&Node; 2]) -> Option<Change> {
    let [old, new] = nodes.map(|node| place(node).unwrap_or_default().display().to_string());
    if old == new {
        return None;
    }
    let unset = |path: &str| placeholders(path).map(|placeholder| placeholder.name.to_owned()).collect::<BTreeSet<_>>();
    let description = format!("{start} `{new}`, not `{old}`");
    if unset(&old) == unset(&new) {
        return Some(Change::difference(description));
    }
    Some(Change::note(format!("{description}, which may be one place once the parameters are set")))
}

fn is_same_format(old: &StorageCall, new: &StorageCall) -> bool {
    let (old_facts, new_facts) = (old.facts(), new.facts());
    let other_options = |call: &StorageCall| {
        call.options.iter().skip(1).filter(|option| !option.is_empty()).cloned().collect::<Vec<_>>()
    };
    let has_same_layout = old_facts.layout.is_some() && old_facts.layout == new_facts.layout;
    old.class == new.class
        && (old.options == new.options || has_same_layout && other_options(old) == other_options(new))
}

fn spelled(call: &StorageCall) -> String {
    let name = match &call.class {
        Class::Bundled(storage) => storage.name(),
        Class::User(name) => name,
    };
    let options: Vec<_> = call.options.iter().map(|option| format!("'{}'", option.replace('\t', "\\t"))).collect();
    format!("{name}({})", options.join(", "))
}

fn of_schema(old: &Schema, new: &Schema, writes_names: bool, is_guessed: bool) -> Vec<Change> {
    let numbered = |schema: &Schema| -> Vec<(usize, Field)> { schema.iter().cloned().enumerate().collect() };
    let short_name = |field: &Field| field.name().map(|name| snout_analysis::unprefixed(name).to_owned());
    let label = |(index, field): &(usize, Field)| field.name().map_or(format!("${index}"), ToString::to_string);
    let pairs = pair_up(
        &numbered(old),
        &numbered(new),
        &[
            &|a, b| a.0 == b.0 && short_name(&a.1) == short_name(&b.1),
            &|a, b| a.1.name().is_some() && short_name(&a.1) == short_name(&b.1),
            &|a, b| a.0 == b.0,
        ],
    );
    let mut changes = Vec::new();
    for pair in &pairs {
        match pair {
            [Some(a), Some(b)] => {
                if label(a) != label(b) && a.1.name() != b.1.name() {
                    changes.push(Change {
                        description: format!("`{}` is now called `{}`", label(a), label(b)),
                        is_difference: writes_names && !is_guessed,
                    });
                }
                // Where only names have moved, the rows may be as they were.
                if a.0 != b.0 && old.len() == new.len() {
                    changes.push(Change {
                        description: format!("`{}` has moved from `${}` to `${}`", label(b), a.0, b.0),
                        is_difference: writes_names && !is_guessed,
                    });
                }
                let is_seen = a.1.ty.unseen_within().or(b.1.ty.unseen_within()).is_none();
                if is_seen && unnamed_type(&a.1.ty) != unnamed_type(&b.1.ty) {
                    changes.push(Change {
                        description: format!("`{}` has the type `{}`, not `{}`", label(b), b.1.ty, a.1.ty),
                        is_difference: !is_guessed,
                    });
                }
            }
            [Some(a), None] => changes.push(Change::difference(format!("the column `{}` is gone", label(a)))),
            [None, Some(b)] => {
                changes.push(Change::difference(format!("the column `{}` is new, at `${}`", label(b), b.0)))
            }
            [None, None] => {}
        }
    }
    changes
}

pub(super) fn of_input(models: [&Model<'_>; 2], dataset: &Dataset<'_>) -> Vec<Change> {
    let [old, new] = [0, 1].map(|side| dataset.readings.iter().find(|reading| reading.side == side));
    let (Some(old), Some(new)) = (old, new) else {
        let verb = if old.is_some() { "no longer" } else { "now" };
        return vec![Change::note(format!("`{}` is {verb} read", dataset.readings[0].load.path))];
    };
    let nodes = [&models[0].plan[old.node], &models[1].plan[new.node]];
    let alias = nodes[1].written_alias.as_deref().unwrap_or("a LOAD");
    let mut changes = Vec::from_iter(of_place(&format!("`{alias}` is loaded from"), nodes));
    let mut old_loaders = dataset.readings.iter().filter(|reading| reading.side == 0);
    if !old_loaders.any(|reading| is_same_format(&reading.load.loader, &new.load.loader)) {
        let description =
            format!("`{alias}` is loaded with `{}`, not `{}`", spelled(&new.load.loader), spelled(&old.load.loader));
        // Where both loaders are given the same lines, the rows tell whether it matters.
        changes.push(Change { description, is_difference: !matches!(dataset.shape, Shape::Line) });
    }
    changes
}

/// Changes to what is never run, because it is a matter of chance or of the order of the data.
pub(super) fn of_unrun_operators(models: [&Model<'_>; 2]) -> Vec<Change> {
    let [old, new] = models.map(|model| {
        let (mut shares, mut merge_joins) = (Vec::<Value>::new(), 0);
        for node in model.linked.upstream(&Vec::from_iter(model.outputs.iter().map(|output| output.node))) {
            match &*model.linked[node].operator {
                Operator::Sample(share) => {
                    for part in parts(vec![share]) {
                        shares.extend(if let ExprKind::Constant(value) = &part.kind {
                            Some(value.clone())
                        } else {
                            None
                        });
                    }
                }
                Operator::Join { strategy: JoinStrategy::Merge | JoinStrategy::MergeSparse, .. } => merge_joins += 1,
                _ => {}
            }
        }
        shares.sort();
        (shares, merge_joins)
    });
    let mut changes = Vec::new();
    if old.0 != new.0 {
        changes
            .push(Change::note("a SAMPLE has changed; its rows are random, so every SAMPLE kept all rows here".into()));
    }
    if old.1 < new.1 {
        changes
            .push(Change::note("a new merge join needs sorted inputs; whether they are sorted was not checked".into()));
    }
    changes
}

/// Each command that only one version has, and whether it may alter a result.
pub(super) fn of_commands(models: [&Model<'_>; 2]) -> Vec<(String, bool)> {
    let commands = models.map(|model| {
        let steps = model.plan.steps.iter();
        Vec::from_iter(steps.filter_map(|step| {
            if let Action::Command(command) = &step.action { Some((command, step.statement)) } else { None }
        }))
    });
    let mut found = Vec::new();
    for pair in pair_up(&commands[0], &commands[1], &[&|old, new| old.0 == new.0]) {
        let (side, (command, statement)) = match pair {
            [Some(old), None] => (0, old),
            [None, Some(new)] => (1, new),
            _ => continue,
        };
        let may_alter_results = match command {
            Command::Files(command) if command.effect() == FileEffect::Reads => continue,
            Command::Files(command) => matches!(command.effect(), FileEffect::Moves | FileEffect::Copies),
            Command::Shell(_) | Command::OnCluster(_) => true,
            _ => continue,
        };
        let text = snout_analysis::wording::excerpt(models[side].analysis().statements[statement].text());
        found.push((
            format!("only the {} version has `{text}`, which was not run", ["old", "new"][side]),
            may_alter_results,
        ));
    }
    found
}
