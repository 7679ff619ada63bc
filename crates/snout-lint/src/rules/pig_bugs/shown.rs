//! The columns whose values reach a job's outputs or decide which rows it has.

use rustc_hash::FxHashSet;
use snout_analysis::{Analysis, Flow, Flows, Key, Part, Role};
use snout_plan::{NodeId, Operator};

use super::jobs::Job;

/// A node's use of a column of one of its inputs or scalars.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Read {
    pub reader: NodeId,
    pub source: NodeId,
    pub column: usize,
    /// The UNION that the value reaches unchanged, if it does.
    pub union: Option<NodeId>,
}

/// Unlike Pig's own count of the needed columns, this follows single fields through bags and scalars.
/// Every relation of the job must have a schema.
pub(super) fn shown_reads(analysis: &Analysis, job: &Job) -> FxHashSet<Read> {
    let mut pending: Vec<(NodeId, Part, Option<NodeId>)> = Vec::new();
    for &output in &job.outputs {
        let whole_rows = Flows::new(analysis, output).sources(&[]);
        pending.extend(whole_rows.into_iter().map(|(part, _)| (output, part, None)));
    }
    for node in analysis.upstream(&job.outputs) {
        for condition in Flows::new(analysis, node).conditions() {
            if condition.role != Role::Counted {
                pending.extend(condition.reads.into_iter().map(|(part, _)| (node, part, None)));
            }
        }
    }
    let (mut reads, mut followed) = (FxHashSet::default(), FxHashSet::default());
    while let Some((reader, part, union)) = pending.pop() {
        let source = part.node;
        let Some(&Key::At(column)) = part.path.first() else {
            if part.path != [Key::Rows] {
                let columns = 0..analysis.schema(source).map_or(0, |schema| schema.len());
                pending.extend(columns.map(|at| (reader, Part { node: source, path: vec![Key::At(at)] }, union)));
            }
            continue;
        };
        reads.insert(Read { reader, source, column, union });
        let is_union = matches!(analysis.operator(source), Some(Operator::Union));
        let union = if is_union { Some(source) } else { union }.filter(|_| part.path.len() == 1);
        if followed.insert((part.clone(), union)) {
            for (earlier, flow) in Flows::new(analysis, source).sources(&part.path) {
                pending.push((source, earlier, union.filter(|_| flow == Flow::Copied)));
            }
        }
    }
    reads
}
