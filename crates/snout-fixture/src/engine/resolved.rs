//! A test with its keys resolved and its rows read, so that another test runner can take it over.

use std::path::Path;

use snout_analysis::Analysis;
use snout_data::Value;
use snout_plan::{NodeId, Operator, Plan};
use snout_project::Workspace;
use snout_run::Trial;

use super::giving::delimiter;
use super::names::{Side, resolve};
use super::uses::{named_uses, nodes_of};
use super::{Attempt, Engine, Halt};
use crate::values::{columns, whole};
use crate::{Case, Relation, RunOptions, Setup};

/// A row that names its columns has `None` for those that it leaves out.
pub type PartialRow = Vec<Option<Value>>;

pub struct ResolvedTest<'a> {
    pub analysis: &'a Analysis,
    /// All the rows that the expectations depend on. Those of a LOAD that the test gives none are from its file.
    pub given: Vec<(NodeId, Vec<PartialRow>)>,
    pub expected: Vec<Expectation>,
}

pub struct Expectation {
    /// For a STORE, it is the relation that is stored.
    pub node: NodeId,
    pub rows: Option<Vec<PartialRow>>,
    pub is_ordered: bool,
    pub tolerance: Option<f64>,
    pub count: Option<usize>,
    /// The test states the relation's schema, and rightly.
    pub has_schema: bool,
    /// A part of the message of the ASSERT that must fail.
    pub failure: Option<String>,
}

/// Lends a resolved test to `work`. An error says why the test needs more than rows and parameters.
pub fn with_resolved<T>(
    workspace: &Workspace,
    case: Case<'_>,
    work: impl FnOnce(ResolvedTest<'_>) -> Result<T, String>,
) -> Result<T, String> {
    let options = RunOptions::default();
    let mut result = None;
    let trust = workspace.options().trust;
    let (outcome, _) = Engine::new(workspace, &options).attempt(case, trust, &options.cancel, |attempt, trial| {
        result = Some(match attempt.resolved(trial) {
            Ok((given, expected)) => work(ResolvedTest { analysis: trial.analysis(), given, expected }),
            Err(Obstacle::Unportable(reason)) => Err(reason),
            Err(Obstacle::Halt(halt)) => return Err(halt),
        });
        Ok(())
    });
    match (outcome.failures.first(), result) {
        (None, Some(result)) => result,
        (failure, _) => {
            let cause = failure.map_or("", |failure| &failure.finding.diagnostic.message);
            Err(format!("`snout test` does not pass it either: {cause}"))
        }
    }
}

enum Obstacle {
    Unportable(String),
    Halt(Halt),
}

impl<T: Into<Halt>> From<T> for Obstacle {
    fn from(halt: T) -> Obstacle {
        Obstacle::Halt(halt.into())
    }
}

fn unportable<T>(reason: impl Into<String>) -> Result<T, Obstacle> {
    Err(Obstacle::Unportable(reason.into()))
}

type Given = Vec<(NodeId, Vec<PartialRow>)>;

impl Attempt<'_> {
    fn resolved(&mut self, trial: &mut Trial<'_>) -> Result<(Given, Vec<Expectation>), Obstacle> {
        let setup = self.setup.clone();
        for (is_used, reason) in [
            (setup.call.is_some(), "it calls a macro alone, and a macro is translated only for a script's calls"),
            (!setup.overrides.is_empty(), "it overrides a statement"),
            (!setup.properties.is_empty(), "it sets properties, which are fixed in the job"),
        ] {
            if is_used {
                return unportable(reason);
            }
        }
        let (analysis, test) = (trial.analysis(), self.case.test);
        let (written, mut plan) = (analysis.plan(), analysis.plan());
        let mistakes = self.edit(analysis, &mut plan, &mut Default::default());
        if !mistakes.is_empty() {
            return Err(Halt::Mistakes(mistakes).into());
        }
        let mut expected = Vec::new();
        match &test.fails {
            Some(text) => expected.push(failed_assertion(&plan, &text.value)?),
            None => trial.require_accepted()?,
        }
        for expect in &test.expect {
            expected.push(self.expectation(analysis, &plan, expect)?);
        }
        if expected.is_empty() {
            return unportable("it expects nothing");
        }

        let ends: Vec<NodeId> = expected.iter().map(|expectation| expectation.node).collect();
        let (mut given, mut loads) = (Given::new(), Vec::new());
        for node in plan.upstream(&ends) {
            let alias = plan[node].written_alias.as_deref().unwrap_or("…");
            match &*plan[node].operator {
                Operator::Rows(rows) => given.push((node, rows.iter().map(|row| whole(row)).collect())),
                Operator::Load(load) if is_stored_before(&plan, node, &load.path) => {
                    return unportable(format!("`{alias}` loads what the script itself stores"));
                }
                Operator::Load(_) => loads.push(node),
                edited if *edited != *written[node].operator || calls_replaced_class(&setup, analysis, node) => {
                    return unportable(format!("it stubs code that `{alias}` runs"));
                }
                _ => {}
            }
        }
        if !loads.is_empty() {
            let loaded = trial.run(|analysis, plan, stubs| {
                self.edit(analysis, plan, stubs);
                Ok::<_, Halt>(loads.clone())
            })?;
            for (node, tried) in loads.into_iter().zip(loaded) {
                given.push((node, tried.rows.iter().map(|row| whole(row)).collect()));
            }
        }
        given.sort_by_key(|(node, _)| *node);
        Ok((given, expected))
    }

    fn expectation(&mut self, analysis: &Analysis, plan: &Plan, expect: &Relation) -> Result<Expectation, Obstacle> {
        let named = resolve(analysis, &expect.key, Side::Expected)?[0].node;
        let node = if matches!(*plan[named].operator, Operator::Store(_)) { plan[named].inputs[0] } else { named };
        let schema = plan[node].schema.as_ref();
        if let Some(expected) = &expect.schema {
            self.judge_schema(&expect.key, expected, schema);
        }
        let mut rows = None;
        if let Some(written) = &expect.rows {
            let read = self.read(written, columns(schema), delimiter(analysis, named))?;
            if !read.mistakes.is_empty() {
                return Err(Halt::Mistakes(read.into_mistakes()).into());
            }
            rows = Some(read.rows);
        }
        Ok(Expectation {
            node,
            rows,
            is_ordered: expect.ordered.or(self.setup.ordered).unwrap_or(false),
            tolerance: expect.tolerance.or(self.setup.tolerance),
            count: expect.count.as_ref().map(|count| count.value),
            has_schema: expect.schema.is_some(),
            failure: None,
        })
    }
}

/// Other failures are Pig's own, with Pig's messages.
fn failed_assertion(plan: &Plan, text: &str) -> Result<Expectation, Obstacle> {
    let mut matching = Vec::new();
    for (id, node) in (0..).map(NodeId).zip(&plan.nodes) {
        if let Operator::Assert { message, .. } = &*node.operator
            && message.as_deref().unwrap_or_default().contains(text)
        {
            matching.push(id);
        }
    }
    let [node] = matching[..] else { return unportable("its `fails` is not the message of exactly one ASSERT") };
    let failure = Some(text.to_owned());
    Ok(Expectation { node, rows: None, is_ordered: false, tolerance: None, count: None, has_schema: false, failure })
}

/// A stub with `using` takes effect in the analysis, so the plan does not show it.
fn calls_replaced_class(setup: &Setup, analysis: &Analysis, node: NodeId) -> bool {
    let mut uses = Vec::new();
    for stub in setup.stubs.iter().filter(|stub| stub.using.is_some()) {
        uses.extend(named_uses(&stub.key, analysis).unwrap_or_default());
    }
    nodes_of(analysis, &uses).contains(&node)
}

fn is_stored_before(plan: &Plan, load: NodeId, path: &str) -> bool {
    let mut earlier = plan.nodes[..load.0 as usize].iter();
    earlier.any(|node| matches!(&*node.operator, Operator::Store(store) if Path::new(path).starts_with(&store.path)))
}
