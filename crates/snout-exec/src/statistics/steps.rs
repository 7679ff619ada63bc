//! Turns what was measured at the optimiser's stages into counts for the operators that the script writes.

use std::collections::BTreeMap;
use std::time::Duration;

use rustc_hash::FxHashMap;
use snout_data::Value;
use snout_plan::{ExprKind, NodeId, Operator, Plan};

use super::meters::{Reading, worked_for};
use super::wording::{input_name, written_input};
use super::{InputRows, KeyCensus, Meters, Statistics, StepStatistics};
use crate::graph::{Graph, Op};

/// What the stages of one node have measured.
#[derive(Default)]
struct Measured<'m> {
    rows: Option<u64>,
    time: Duration,
    filter: Option<Reading>,
    /// Only a census that has seen every key is here.
    census: Option<&'m KeyCensus>,
}

impl Meters {
    /// `counts` has the rows that each stage gave, unless a LIMIT stopped it early.
    pub(crate) fn report(&self, plan: &Plan, graph: &Graph, counts: &[Option<u64>], statistics: &Statistics) {
        let measured = self.by_node(plan, graph, counts);
        let mut rows = FxHashMap::<NodeId, Option<u64>>::default();
        for (&id, own) in &measured {
            let node = &plan[id];
            let rows_in: Option<Vec<u64>> = node.inputs.iter().map(|input| rows[input]).collect();
            // The rows of a large key may pass a filter once for each part of their bag.
            let filter = own.filter.filter(|filter| rows_in.as_deref() == Some(&[filter.tested]));
            let counted = match &*node.operator {
                Operator::Store(_) => None,
                Operator::Group(_) => own.census.map(KeyCensus::groups),
                _ => own.rows.or(filter.map(|filter| filter.kept)),
            };
            rows.insert(id, counted.or(implied_rows(&node.operator, rows_in.as_deref())));
            if node.written.form.keyword().is_none() {
                continue;
            }
            let mut time = own.time;
            let mut inputs = Vec::new();
            for input in &node.inputs {
                if plan[*input].written.form.is_helper() {
                    time += measured[input].time;
                }
                inputs.push(InputRows { name: input_name(plan, *input), rows: rows[&written_input(plan, *input)] });
            }
            statistics.add(StepStatistics {
                id,
                node: node.clone(),
                inputs,
                rows: rows[&id],
                time,
                jobs: 1,
                null_conditions: filter.map(|filter| filter.nulls),
                keys: own.census.zip(rows_in).map(|(census, rows_in)| census.result(&rows_in)),
            });
        }
    }

    /// It has every node of the job, including those that the optimiser has left no stage for.
    fn by_node(&self, plan: &Plan, graph: &Graph, counts: &[Option<u64>]) -> BTreeMap<NodeId, Measured<'_>> {
        let named: Vec<NodeId> =
            graph.stages.iter().flat_map(|stage| stage.counts_for.into_iter().chain([stage.statement])).collect();
        let mut measured: BTreeMap<NodeId, Measured<'_>> =
            plan.upstream(&named).into_iter().map(|node| (node, Measured::default())).collect();
        for (id, stage) in graph.stages.iter().enumerate() {
            if let (Some(node), Some(count)) = (stage.counts_for, counts[id]) {
                measured.entry(node).or_default().rows = Some(count);
            }
            let reading = *self.readings[id].lock();
            let own = measured.entry(worked_for(stage)).or_default();
            own.time += reading.time;
            if matches!(stage.op, Op::Filter(_)) {
                own.filter = Some(reading);
            }
            if let (Some(census), Some(_)) = (&self.censuses[id], counts[id]) {
                own.census = Some(census);
                // The rows that a CUBE repeats are totalled before they are made, so no stage counts them.
                if let Some(input) = measured.get_mut(&plan[worked_for(stage)].inputs[0]) {
                    input.rows = input.rows.or(census.rows_of_only_input());
                }
            }
        }
        measured
    }
}

/// The rows that an operator gives for so many rows of each input, if that does not depend on their values.
fn implied_rows(operator: &Operator, rows_in: Option<&[u64]>) -> Option<u64> {
    let rows_in = rows_in?;
    match operator {
        Operator::Foreach(foreach) if foreach.items.iter().any(|item| item.flatten) => None,
        Operator::Foreach(_)
        | Operator::Store(_)
        | Operator::Assert { .. }
        | Operator::Order { .. }
        | Operator::Rank { .. }
        | Operator::Union => Some(rows_in.iter().sum()),
        Operator::Cross => rows_in.iter().try_fold(1u64, |product, &rows| product.checked_mul(rows)),
        Operator::Limit(count) if let ExprKind::Constant(Value::Long(count)) = count.kind => {
            Some(rows_in[0].min(count.try_into().ok()?))
        }
        _ => None,
    }
}
