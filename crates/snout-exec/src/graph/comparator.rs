//! ORDER with a comparator class: the rows are gathered in one bag, which the JVM sorts.

use std::sync::Arc;

use snout_data::{Name, Value};
use snout_plan::{NodeId, SortKey};

use super::lower_expression::Lowering;
use super::{Expr, Foreach, Graph, Held, Kind, Need, Op, Purpose, Shuffle, Side, StepId};
use crate::fault::Result;
use crate::hosted::{Callee, HostedCall};

/// Pig ignores DESC here. See the conformance case comparator-ignores-desc.
pub(super) fn add_sort(
    graph: &mut Graph,
    lowering: Lowering<'_>,
    class: &Name,
    keys: &[SortKey],
    input: StepId,
    statement: NodeId,
) -> Result<StepId> {
    let keys = lowering.list(keys.iter().map(|key| &key.key))?;
    let key_column = match keys[..] {
        [Expr { kind: Kind::Column(index), .. }] => Some(index),
        _ => None,
    };
    let call = Arc::new(HostedCall::new(class.clone(), statement, Callee::Comparator { key_column }));
    graph.hosted.push(call.clone());
    let generate = |items| Op::Foreach(Foreach { locals: Vec::new(), items });

    let keyed = graph.add(generate(vec![Kind::Tuple.of(keys), Kind::Rest(0).into()]), vec![input], statement);
    let all = vec![Kind::Constant(Value::Chararray("all".into())).into()];
    let gather = Shuffle {
        purpose: Purpose::Group { gives_key: true },
        sides: vec![Side { keys: all, required: false, padding: 0, stored: Need::All, held: Held::Whole }],
        descending: Vec::new(),
        needs_sorted_inputs: false,
        totals: Vec::new(),
    };
    let gathered = graph.add(Op::Shuffle(gather), vec![keyed], statement);
    let sorted = Kind::Flatten { width: None }.of([Kind::Hosted(call).of([Expr::column(1)])]);
    Ok(graph.add(generate(vec![sorted]), vec![gathered], statement))
}
