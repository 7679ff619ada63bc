//! PARTITION BY, which has nothing to do in a job that writes one part file.

use snout_exec::{Notice, NoticeKind, Statement};
use snout_plan::{NodeId, Operator, Plan};
use snout_syntax::Code;

/// A warning for each statement that names a partitioner, on the way to these nodes.
pub(crate) fn unused_partitioners(plan: &Plan, targets: &[NodeId]) -> Vec<Notice> {
    let mut notices = Vec::new();
    for id in plan.upstream(targets) {
        let node = &plan[id];
        if !matches!(*node.operator, Operator::Group(_) | Operator::Join { .. } | Operator::Distinct | Operator::Cross)
        {
            continue;
        }
        let Some(class) = &node.written.partitioner else { continue };
        let message = format!(
            "snout does not call the partitioner `{class}`: it runs one reducer, so every row goes to one part file. \
             With several reducers, as under PARALLEL, Pig divides the same rows among several files"
        );
        let statement = Statement { node: id, origin: node.origin.clone(), alias: node.alias.clone() };
        notices.push(Notice { statement, kind: NoticeKind::Other { code: Code::UnusedPartitioner, message } });
    }
    notices
}
