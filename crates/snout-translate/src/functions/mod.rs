//! The functions that come with Pig.

use snout_functions::Function;
use snout_plan::Expr;

use crate::Blocker;
use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::Py;

/// COUNT, SUM, AVG, MIN or MAX as a Spark aggregate of the call's type.
///
/// `value` is the first field of the bag's tuples. It is null for the rows that are not in the bag.
pub(crate) fn aggregate(_cx: &mut Context<'_>, call: &Expr, function: &'static Function, _value: Py) -> Result<Py> {
    Err(Refusal::of(Blocker::Function(function.name().to_owned())).at(call.range))
}
