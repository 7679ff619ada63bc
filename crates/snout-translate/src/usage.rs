//! Who reads each relation. Only what a STORE or DUMP needs counts.

use snout_plan::{Action, Expr, ExprKind, NodeId, Operator, Plan};

use crate::operators::passes_rows_on;

pub(crate) struct Usage(Vec<NodeUsage>);

#[derive(Clone, Default)]
struct NodeUsage {
    is_needed: bool,
    readers: Vec<NodeId>,
    /// How many steps other than a STORE compute it.
    dumps: usize,
    is_scalar: bool,
    has_shared_source: bool,
    /// How many scans its plan has in Spark, which repeats a shared relation's plan for each reader.
    scans: usize,
}

/// Spark takes minutes to plan a query with hundreds of scans, even if they are cached.
const MOST_SCANS: usize = 16;

/// The nodes that are stored or dumped.
pub(crate) fn outputs(plan: &Plan) -> Vec<NodeId> {
    plan.steps.iter().filter_map(|step| step.output()).collect()
}

impl Usage {
    pub(crate) fn of(plan: &Plan) -> Usage {
        let mut nodes = vec![NodeUsage::default(); plan.nodes.len()];
        let mut needed = plan.upstream(&outputs(plan));
        needed.sort();
        for id in needed {
            nodes[id.0 as usize].is_needed = true;
            for input in &plan[id].inputs {
                nodes[input.0 as usize].readers.push(id);
            }
            for scalar in &plan[id].scalars {
                nodes[scalar.0 as usize].is_scalar = true;
            }
        }
        for step in &plan.steps {
            match step.action {
                Action::Sink(id) if matches!(*plan[id].operator, Operator::Store(_)) => {}
                Action::Sink(id) | Action::Dump(id) => nodes[id.0 as usize].dumps += 1,
                _ => {}
            }
        }
        let mut usage = Usage(nodes);
        for (index, node) in plan.nodes.iter().enumerate() {
            let inherits = node.inputs.iter().any(|input| usage.has_shared_source(*input));
            usage.0[index].has_shared_source = inherits || usage.is_shared(NodeId(index as u32));
            let scans_of = |id: &NodeId| if usage.is_checkpointed(*id) { 1 } else { usage.0[id.0 as usize].scans };
            usage.0[index].scans = node.inputs.iter().map(scans_of).fold(0, usize::saturating_add).max(1);
        }
        usage
    }

    pub(crate) fn is_needed(&self, id: NodeId) -> bool {
        self.0[id.0 as usize].is_needed
    }

    /// The nodes that have it as an input, in order.
    pub(crate) fn readers(&self, id: NodeId) -> &[NodeId] {
        &self.0[id.0 as usize].readers
    }

    /// Whether it is shared, or is computed from a node that is.
    pub(crate) fn has_shared_source(&self, id: NodeId) -> bool {
        self.0[id.0 as usize].has_shared_source
    }

    pub(crate) fn is_dumped(&self, id: NodeId) -> bool {
        self.0[id.0 as usize].dumps > 0
    }

    pub(crate) fn is_scalar(&self, id: NodeId) -> bool {
        self.0[id.0 as usize].is_scalar
    }

    /// The node, and each later one that gives some of its rows unchanged.
    pub(crate) fn carriers(&self, plan: &Plan, id: NodeId) -> Vec<NodeId> {
        let (mut carriers, mut pending) = (Vec::new(), vec![id]);
        while let Some(carrier) = pending.pop() {
            carriers.push(carrier);
            pending.extend(self.readers(carrier).iter().filter(|reader| passes_rows_on(&plan[**reader].operator)));
        }
        carriers
    }

    /// False only where a FOREACH drops the column before anything has read it.
    pub(crate) fn may_read(&self, plan: &Plan, id: NodeId, column: usize) -> bool {
        let is_the_column = |expr: &Expr| expr.kind == ExprKind::Column(column);
        let may_read = |reader: &NodeId| {
            let operator = &*plan[*reader].operator;
            let reads_whole_rows = !matches!(operator, Operator::Foreach(_)) && !passes_rows_on(operator);
            reads_whole_rows || operator.expressions().iter().any(|expr| expr.find(&is_the_column).is_some())
        };
        let shows = |id: NodeId| self.is_dumped(id) || self.is_scalar(id) || self.readers(id).iter().any(may_read);
        self.carriers(plan, id).into_iter().any(shows)
    }

    /// Whether it is shared, and its plan is too large to repeat.
    pub(crate) fn is_checkpointed(&self, id: NodeId) -> bool {
        self.is_shared(id) && self.0[id.0 as usize].scans > MOST_SCANS
    }

    /// Whether Spark would compute it more than once, unless it is cached. A scalar is fetched only once.
    pub(crate) fn is_shared(&self, id: NodeId) -> bool {
        let usage = &self.0[id.0 as usize];
        usage.readers.len() + usage.dumps + usize::from(usage.is_scalar) > 1
    }
}
