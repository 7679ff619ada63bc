//! Example rows for ILLUSTRATE, and for a preview that lacks its data.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_data::Unseen;
use snout_examples::{Request, Table};
use snout_exec::Target;
use snout_functions::regex::CancelScope;
use snout_plan::{NodeId, Operator, Plan};
use snout_project::Finding;
use snout_syntax::{Code, Diagnostic};

use crate::dependencies::{loaded, upstream};
use crate::preview::Rows;
use crate::runnable::{absent_input, require_runnable, users_code};
use crate::session::Session;
use crate::stopped::{Missing, Stopped, span_of};
use crate::trail::{stage, trail};

/// Some rows that were made up, or chosen from the data, to flow through every step.
#[derive(Debug, Default)]
pub struct Examples {
    /// What would let real rows take the place of those that are made up.
    pub absent: Vec<Missing>,
    /// Each relation on the way that has an alias or was asked for, in order.
    pub steps: Vec<Rows>,
}

pub(crate) struct Illustrated {
    /// One for each end.
    pub results: Vec<Rows>,
    pub examples: Examples,
    pub warnings: Vec<Finding>,
    pub reads: Vec<PathBuf>,
}

/// The LOADs behind the ends that have no data, and whose columns are known well enough to make some up.
pub(crate) fn absent_loads(session: &Session<'_>, ends: &[NodeId]) -> BTreeMap<NodeId, Missing> {
    let (analysis, plan) = (session.analysis(), session.plan());
    let absent = |node: NodeId| {
        let (path, folder) = loaded(&plan[node])?;
        if plan[node].schema.iter().flat_map(|schema| schema.iter()).any(|field| field.ty.unseen_within().is_some()) {
            return None;
        }
        match analysis.unseen_in(path).as_deref() {
            Some(Unseen::Parameter(name)) => Some((node, Missing::Parameter(name.to_string()))),
            Some(Unseen::Command(_)) => None,
            _ => Some((node, Missing::Input(absent_input(path, &session.files.inputs(path, folder).err()?)?))),
        }
    };
    upstream(plan, ends, &mut FxHashSet::default()).into_iter().filter_map(absent).collect()
}

pub(crate) fn illustrate(session: &Session<'_>, ends: &[NodeId]) -> Result<Illustrated, Stopped> {
    let (analysis, mut plan, absent) = (session.analysis(), session.plan().clone(), absent_loads(session, ends));
    absent.keys().for_each(|load| plan.nodes[load.0 as usize].give([].into()));
    let reads = require_runnable(session, &plan, ends)?.into_iter().map(|file| file.path).collect();
    let mut nodes = upstream(&plan, ends, &mut FxHashSet::default());
    nodes.sort_unstable();

    let at = ends.first().map(|end| span_of(analysis, *end)).unwrap_or_default();
    let zone = session.properties.zone().map_err(|refusal| refusal.at_span(analysis, at, None))?;
    let options = snout_exec::Options { zone, threads: NonZero::new(1), optimise: false, ..session.execution.clone() };
    let execute = |plan: &Plan, targets: Vec<Target<'_>>| {
        let options = snout_exec::Options { hosts: session.hosts().map(Into::into), ..options.clone() };
        snout_exec::execute(plan, targets, &session.files, &options)
    };
    let runs_code = nodes.iter().any(|node| users_code(analysis, &plan, *node).is_some());
    let request =
        Request { plan: &plan, nodes: &nodes, ends, runs_code, zone: options.zone.clone(), execute: &execute };
    let _cancel_scope = CancelScope::enter(&options.cancel);
    let found = snout_examples::examples(&request).map_err(|error| Stopped::by_job(analysis, at, error))?;

    let tables: FxHashMap<_, _> = found.tables.iter().map(|table| (table.node, table)).collect();
    let count = |node: NodeId| (!tables[&node].truncated).then(|| tables[&node].rows.len() as u64);
    let rows = |table: &Table, trail| Rows {
        alias: plan[table.node].alias.clone(),
        schema: plan[table.node].schema.clone(),
        rows: table.rows.iter().map(|row| row.cells.clone()).collect(),
        made_up: table.rows.iter().map(|row| row.is_made_up).collect(),
        truncated: table.truncated,
        stored: None,
        trail,
    };
    let result = |end: &NodeId| rows(tables[end], trail(session, *end, count));
    let shown = found.tables.iter().filter(|table| plan[table.node].alias.is_some() || ends.contains(&table.node));
    let steps = shown.map(|table| rows(table, vec![stage(session, table.node, count(table.node))]));

    let mut warnings = made_up_inputs(session, &found.tables, &absent);
    warnings.extend(dead_ends(session, &plan, &tables, found.failure.as_ref()));
    let mut seen = FxHashSet::default();
    let absent = absent.into_values().filter(|missing| seen.insert(missing.clone())).collect();
    let examples = Examples { absent, steps: steps.collect() };
    Ok(Illustrated { results: ends.iter().map(result).collect(), examples, warnings, reads })
}

fn made_up_inputs(session: &Session<'_>, tables: &[Table], absent: &BTreeMap<NodeId, Missing>) -> Vec<Finding> {
    let warn = |table: &Table| {
        let (path, _) = loaded(&session.plan()[table.node])?;
        let message = match absent.get(&table.node) {
            Some(Missing::Input(path)) => format!("`{path}` is not on this machine, so its rows are made up"),
            Some(Missing::Parameter(name)) => format!("the parameter `{name}` has no value, so these rows are made up"),
            None if table.rows.iter().any(|row| row.is_made_up) => {
                format!("no row that was read from `{path}` gets through every step, so some are made up")
            }
            None => return None,
        };
        Some(warning(session, Code::MadeUpRows, table.node, message))
    };
    tables.iter().filter_map(warn).collect()
}

/// The steps that rows reach and none leaves.
fn dead_ends(
    session: &Session<'_>,
    plan: &Plan,
    tables: &FxHashMap<NodeId, &Table>,
    failure: Option<&snout_exec::Error>,
) -> Vec<Finding> {
    if let Some((failure, statement)) = failure.and_then(|failure| Some((failure, failure.statement.as_ref()?))) {
        let message = format!("the example rows that were tried fail the job: {failure}");
        return vec![warning(session, Code::NoExampleRows, statement.node, message)];
    }
    let is_empty = |node: &NodeId| tables[node].rows.is_empty();
    let is_fed = |node: NodeId| match *plan[node].operator {
        Operator::Union => !plan[node].inputs.iter().all(is_empty),
        _ => !plan[node].inputs.iter().any(is_empty),
    };
    let mut dead: Vec<_> = tables.keys().copied().filter(|node| is_empty(node) && is_fed(*node)).collect();
    dead.sort_unstable();
    let message = "no example row was found that gets through this statement";
    dead.into_iter().map(|node| warning(session, Code::NoExampleRows, node, message.into())).collect()
}

fn warning(session: &Session<'_>, code: Code, node: NodeId, message: String) -> Finding {
    Finding::new(session.analysis(), Diagnostic::warning(code, span_of(session.analysis(), node), message))
}
