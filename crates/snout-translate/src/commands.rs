//! Grunt's commands.

use snout_plan::Step;

use crate::Blocker;
use crate::context::Context;
use crate::finding::{Refusal, Result};

/// Emits the statements for a DESCRIBE, EXPLAIN, ILLUSTRATE, SET, REGISTER or command.
pub(crate) fn translate(_cx: &mut Context<'_>, _step: &Step) -> Result<()> {
    Err(Refusal::of(Blocker::Feature("this command")))
}
