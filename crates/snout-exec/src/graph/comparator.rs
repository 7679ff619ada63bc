//! ORDER with a comparator class: the rows are gathered in one bag, which the JVM sorts.

use std::sync::Arc;

use snout_data::{Name, Value};
use snout_plan::{NodeId, SortKey};

use super::lower_expression::Lowering;
use super::{Expr, ExprOp, Graph, Op, Purpose, Shuffle, Side, StageId};
use crate::fault::Result;
use crate::hosted::{Callee, HostedCall};

/// Pig ignores DESC here. See the conformance case java-contracts/comparator-ignores-desc.
pub(super) fn add_sort(
    graph: &mut Graph,
    lowering: Lowering<'_>,
    class: &Name,
    keys: &[SortKey],
    input: StageId,
    statement: NodeId,
) -> Result<StageId> {
    let keys = lowering.list(keys.iter().map(|key| &key.key))?;
    let key_column = match keys[..] {
        [Expr { kind: ExprOp::Column(index), .. }] => Some(index),
        _ => None,
    };
    let call = Arc::new(HostedCall::new(class.clone(), statement, Callee::Comparator { key_column }));
    graph.hosted.push(call.clone());

    let keyed = graph.add(Op::generate(vec![ExprOp::Tuple.of(keys), ExprOp::Rest(0).into()]), vec![input], statement);
    let all = vec![ExprOp::Constant(Value::Chararray("all".into())).into()];
    let gather = Shuffle::new(Purpose::Group { gives_key: true }, vec![Side::alone(all)]);
    let gathered = graph.add(Op::Shuffle(gather), vec![keyed], statement);
    let sorted = ExprOp::Flatten { width: None, null_width: 1, group_input: None }
        .of([ExprOp::Hosted(call).of([Expr::column(1)])]);
    Ok(graph.add(Op::generate(vec![sorted]), vec![gathered], statement))
}
