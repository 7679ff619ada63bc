//! Example rows for ILLUSTRATE, and for a preview that lacks its data.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use snout_data::Unseen;
use snout_examples::{Request, Table};
use snout_exec::Target;
use snout_functions::regex::CancelScope;
use snout_plan::{Node, NodeId, Operator, Plan};
use snout_project::Finding;
use snout_syntax::{Code, Diagnostic};
use snout_udf::Echo;

use crate::dependencies::loaded;
use crate::preview::Rows;
use crate::runnable::{absent_input, require_runnable, users_code};
use crate::session::Session;
use crate::stopped::{Missing, Stopped, span_of};
use crate::trail::{Stage, stage, trail};

/// Some rows that were made up, or chosen from the data, to flow through every step.
#[derive(Debug, Default)]
pub struct Examples {
    /// What would let real rows take the place of those that are made up.
    pub absent: Vec<Missing>,
    /// Each relation on the way that has an alias or was asked for, in order.
    pub steps: Vec<Rows>,
}

impl Examples {
    /// Whoever shows example rows must say this too, since they look like a result.
    pub const CAUTION: &str = "These are example rows. Counts and totals cover only the examples, not the full data.";
}

pub(crate) struct Illustrated {
    /// One for each end.
    pub results: Vec<Rows>,
    pub examples: Examples,
    pub warnings: Vec<Finding>,
    pub reads: Vec<PathBuf>,
}

/// The LOADs upstream of the ends that have no data, but whose columns are known well enough to make some up.
pub(crate) fn absent_loads(session: &Session<'_>, ends: &[NodeId]) -> BTreeMap<NodeId, Missing> {
    let mut absent = BTreeMap::new();
    for node in session.plan().upstream(ends) {
        if let Some(missing) = missing_for_load(session, &session.plan()[node]) {
            absent.insert(node, missing);
        }
    }
    absent
}

fn missing_for_load(session: &Session<'_>, node: &Node) -> Option<Missing> {
    let (path, folder) = loaded(node)?;
    if node.schema.as_deref().unwrap_or_default().iter().any(|field| field.ty.unseen_within().is_some()) {
        return None;
    }
    match session.analysis().first_unset_in(path).as_deref() {
        Some(Unseen::Parameter(name)) => Some(Missing::Parameter(name.to_string())),
        Some(Unseen::Command(_)) => None,
        _ => {
            let error = session.files.inputs(path, folder).err()?;
            absent_input(path, &error).map(Missing::Input)
        }
    }
}

pub(crate) fn illustrate(session: &Session<'_>, ends: &[NodeId]) -> Result<Illustrated, Stopped> {
    let absent = absent_loads(session, ends);
    let mut plan = session.plan().clone();
    for load in absent.keys() {
        plan.nodes[load.0 as usize].give([].into());
    }
    let reads = require_runnable(session, &plan, ends)?.into_iter().map(|file| file.path).collect();
    let (tables, failure) = find_examples(session, &plan, ends)?;
    let by_node: FxHashMap<_, _> = tables.iter().map(|table| (table.node, table)).collect();

    let mut results = Vec::new();
    for end in ends {
        results.push(rows(&plan, by_node[end], trail(session, *end, |node| row_count(by_node[&node]))));
    }
    let mut examples = Examples::default();
    let mut warnings = Vec::new();
    for table in &tables {
        if plan[table.node].alias.is_some() || ends.contains(&table.node) {
            examples.steps.push(rows(&plan, table, vec![stage(session, table.node, row_count(table))]));
        }
        warnings.extend(made_up_input(session, table, absent.get(&table.node)));
    }
    warnings.extend(dead_ends(session, &plan, &by_node, failure.as_ref()));
    for missing in absent.into_values() {
        if !examples.absent.contains(&missing) {
            examples.absent.push(missing);
        }
    }
    Ok(Illustrated { results, examples, warnings, reads })
}

/// A table for each node upstream of the ends, and the error if the rows that were tried fail the job.
fn find_examples(
    session: &Session<'_>,
    plan: &Plan,
    ends: &[NodeId],
) -> Result<(Vec<Table>, Option<snout_exec::Error>), Stopped> {
    let analysis = session.analysis();
    let mut nodes = plan.upstream(ends);
    nodes.sort_unstable();
    let at = ends.first().map(|end| span_of(analysis, *end)).unwrap_or_default();
    let zone = session.properties.zone().map_err(|refusal| refusal.at_span(analysis, at, None))?;
    let options = snout_exec::Options { zone, threads: NonZero::new(1), optimise: false, ..session.execution.clone() };
    // The user's code runs for each set of rows that is tried, and may print only for the set that is shown.
    let unused_echo = Cell::new(session.echo.clone());
    let execute = |plan: &Plan, targets: Vec<Target<'_>>| {
        let collected = targets.iter().filter(|target| matches!(target, Target::Collect { .. })).count();
        let echo = if collected == nodes.len() { unused_echo.take() } else { Echo::Nowhere };
        let options = snout_exec::Options { hosts: session.hosts(echo).map(Into::into), ..options.clone() };
        snout_exec::execute(plan, targets, &session.files, &options)
    };
    let runs_code = nodes.iter().any(|node| users_code(analysis, plan, *node).is_some());
    let request = Request { plan, nodes: &nodes, ends, runs_code, zone: options.zone.clone(), execute: &execute };
    let _cancel_scope = CancelScope::enter(&options.cancel);
    match snout_examples::examples(&request) {
        Ok(found) => Ok((found.tables, found.failure)),
        Err(error) => Err(Stopped::by_job(analysis, at, error)),
    }
}

fn row_count(table: &Table) -> Option<u64> {
    if table.truncated { None } else { Some(table.rows.len() as u64) }
}

fn rows(plan: &Plan, table: &Table, trail: Vec<Stage>) -> Rows {
    Rows {
        alias: plan[table.node].alias.clone(),
        schema: plan[table.node].schema.clone(),
        rows: table.rows.iter().map(|row| row.cells.clone()).collect(),
        made_up: table.rows.iter().map(|row| row.is_made_up).collect(),
        is_example: true,
        truncated: table.truncated,
        stored: None,
        trail,
    }
}

/// A warning if the table is that of a LOAD and has rows that are made up.
fn made_up_input(session: &Session<'_>, table: &Table, missing: Option<&Missing>) -> Option<Finding> {
    let (path, _) = loaded(&session.plan()[table.node])?;
    let message = match missing {
        Some(Missing::Input(path)) => format!("`{path}` is not on this machine, so its rows are made up"),
        Some(Missing::Parameter(name)) => format!("the parameter `{name}` has no value, so these rows are made up"),
        None if table.rows.iter().any(|row| row.is_made_up) => {
            format!("no row that was read from `{path}` gets through every step, so some are made up")
        }
        None => return None,
    };
    Some(warning(session, Code::MadeUpRows, table.node, message))
}

/// A warning for each step that rows reach and no row leaves.
fn dead_ends(
    session: &Session<'_>,
    plan: &Plan,
    tables: &FxHashMap<NodeId, &Table>,
    failure: Option<&snout_exec::Error>,
) -> Vec<Finding> {
    if let Some(failure) = failure
        && let Some(statement) = &failure.statement
    {
        let message = format!("the example rows that were tried fail the job: {failure}");
        return vec![warning(session, Code::NoExampleRows, statement.node, message)];
    }
    let is_empty = |node: &NodeId| tables[node].rows.is_empty();
    let mut nodes: Vec<_> = tables.keys().copied().filter(is_empty).collect();
    nodes.sort_unstable();
    let mut warnings = Vec::new();
    for node in nodes {
        let has_input = match *plan[node].operator {
            Operator::Union => !plan[node].inputs.iter().all(is_empty),
            _ => !plan[node].inputs.iter().any(is_empty),
        };
        if has_input {
            let message = "no example row was found that gets through this statement";
            warnings.push(warning(session, Code::NoExampleRows, node, message.into()));
        }
    }
    warnings
}

fn warning(session: &Session<'_>, code: Code, node: NodeId, message: String) -> Finding {
    Finding::new(session.analysis(), Diagnostic::warning(code, span_of(session.analysis(), node), message))
}
