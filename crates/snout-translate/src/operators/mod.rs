//! The relational operators.

use snout_plan::{Node, Operator};

use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::{Py, col};
use crate::relation::Relation;
use crate::scope::Scope;
use crate::{Blocker, expression, storage};

pub(crate) fn translate(cx: &mut Context<'_>, node: &Node, inputs: &[Relation]) -> Result<Py> {
    match &*node.operator {
        Operator::Load(load) => storage::load(cx, load),
        Operator::Stream(stream) => storage::stream(cx, stream, &inputs[0]),
        _ => Err(Refusal::of(Blocker::Feature(node.written.form.keyword().unwrap_or("this operator")))),
    }
}
