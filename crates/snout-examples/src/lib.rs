//! Example rows: a few input rows with which every step of a plan has something to show. See docs/example-rows.md.
//!
//! Rows are chosen from real data where there is some, and made up where there is none. Only the inputs are guessed:
//! the executor judges each guess and computes all that is shown, so a wrong guess costs time and misleads nobody.
//!
//! [`EdgeRows`] uses the same search for another purpose: many small inputs on which a change to a plan would show.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod choose;
mod edges;
mod goals;
mod invent;
mod search;
mod trials;

use snout_data::Tuple;
use snout_exec::{Error, Summary, Target};
use snout_plan::{NodeId, Operator, Plan};

pub use crate::edges::{ChosenCall, EdgeRequest, EdgeRows, EdgeSet, InputRows, Lead, Palette, Results};
pub use crate::search::{as_loaded, as_returned};
use crate::trials::Trials;

pub struct Request<'a> {
    /// A LOAD that has no data is [given](snout_plan::Node::give) no rows in it.
    pub plan: &'a Plan,
    /// The relations to reach, and all that they read, in order. None is a STORE.
    pub nodes: &'a [NodeId],
    /// Those among them that were asked for.
    pub ends: &'a [NodeId],
    /// Whether a run starts the user's code, which makes it slow.
    pub runs_code: bool,
    pub zone: jiff::tz::TimeZone,
    /// It must run every statement as it is written, so that each has a count of rows.
    pub execute: &'a Execute<'a>,
}

pub type Execute<'a> = dyn Fn(&Plan, Vec<Target<'_>>) -> Result<Summary, Error> + 'a;

impl Request<'_> {
    fn is_absent(&self, node: NodeId) -> bool {
        matches!(*self.plan[node].operator, Operator::Rows(_))
    }
}

#[derive(Debug)]
pub struct Examples {
    /// One for each of [`Request::nodes`].
    pub tables: Vec<Table>,
    /// How the job failed on rows that were therefore left out, if that may be why a table is empty.
    pub failure: Option<Error>,
}

#[derive(Debug)]
pub struct Table {
    pub node: NodeId,
    pub rows: Vec<Row>,
    /// Whether the node has more rows.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub cells: Tuple,
    /// It would not be there without a made-up input row.
    pub is_made_up: bool,
}

/// The same request gives the same rows, random and clock functions aside.
pub fn examples(request: &Request<'_>) -> Result<Examples, Error> {
    let mut trials = Trials::new(request);
    let real = choose::real_rows(&mut trials)?;
    if invent::make_up_rows(&mut trials, &real)? {
        choose::shrink(&mut trials)?;
    }
    trials.finish()
}
