//! The executor's own plan: a few kinds of step, from which all of Pig's operators are made.

mod comparator;
mod explain;
mod expression;
mod lower;
mod lower_expression;
mod need;
mod tuple_keys;

use std::sync::Arc;

pub(crate) use explain::explain;
pub(crate) use expression::{Call, Cast, Expr, Kind};
pub(crate) use lower::{Goal, lower};
pub(crate) use need::Need;
use snout_data::{Name, Tuple};
use snout_functions::Aggregate;
use snout_functions::storage::Storage;
use snout_plan::NodeId;
use snout_storage::{InputFile, Storer};

use crate::Options;
use crate::hosted::{HostedCall, HostedStream, UserStorer};

pub(crate) type StepId = usize;

/// Steps in the order in which they run. Each comes after its inputs, except while the optimiser is at work.
#[derive(Default)]
pub(crate) struct Graph {
    pub steps: Vec<Step>,
    /// One for each target.
    pub ends: Vec<StepId>,
    pub scalar_count: usize,
    pub hosted: Vec<Arc<HostedCall>>,
}

pub(crate) struct Step {
    pub op: Op,
    pub inputs: Vec<StepId>,
    /// The node that messages name.
    pub statement: NodeId,
    /// The node that has as many rows as this step gives.
    pub counts_for: Option<NodeId>,
}

#[derive(Default)]
pub(crate) enum Op {
    Load(Load),
    /// The width of its rows is `None` without a schema, here and in the next two.
    UserLoad {
        class: UserClass,
        path: String,
        width: Option<usize>,
    },
    Rows {
        rows: Arc<[Tuple]>,
        width: Option<usize>,
    },
    Stream {
        command: HostedStream,
        width: Option<usize>,
    },
    /// Casts some columns in place.
    Convert(Vec<Option<Arc<Cast>>>),
    Filter(Expr),
    Assert(Expr, Option<String>),
    Foreach(Foreach),
    Union,
    /// Passes on the rows of its first input, once the others, which are scalars, are known.
    Wait,
    Shuffle(Shuffle),
    /// Gives each distinct key, followed by its totals.
    Aggregate(Aggregation),
    Limit(Expr),
    /// Keeps the one row of a relation in a slot.
    Scalar(usize),
    Store(Store),
    /// The number is that of the target.
    Dump(usize),
    Collect,
    #[default]
    Discard,
}

pub(crate) struct Load {
    pub class: &'static Storage,
    pub written: snout_plan::Load,
    pub width: Option<usize>,
    pub needed: Need,
    /// `None` until they have been looked for.
    pub files: Option<Vec<InputFile>>,
}

pub(crate) struct Store {
    pub path: String,
    pub storer: StoreWith,
    /// Whether Pig would write it from a reduce task, which shows in the part file's name.
    pub reduces: bool,
}

pub(crate) enum StoreWith {
    Bundled(Storer),
    User(UserStorer),
}

#[derive(Clone)]
pub(crate) struct UserClass {
    pub name: Name,
    pub options: Vec<String>,
}

#[derive(Clone, Default)]
pub(crate) struct Foreach {
    pub locals: Vec<Expr>,
    pub items: Vec<Expr>,
}

/// Sorts the rows of its inputs by their keys.
pub(crate) struct Shuffle {
    pub purpose: Purpose,
    pub sides: Vec<Side>,
    /// For each key. It is empty where the keys only bring rows together.
    pub descending: Vec<bool>,
    /// Whether it is a merge join.
    pub needs_sorted_inputs: bool,
    /// What a GROUP puts after the bags of a large key, as one tuple.
    pub totals: Vec<BagTotal>,
}

/// An aggregate over a bag that is made from the rows of one input, each by itself.
pub(crate) struct BagTotal {
    pub call: Arc<Call>,
    pub aggregate: Aggregate,
    pub input: usize,
    pub bag: Expr,
}

/// How much of one input's rows for a large key must be in memory at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Held {
    Whole,
    InParts,
    /// Only their totals are read.
    Totalled,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Group {
        gives_key: bool,
    },
    /// The `streamed` input is looked up in a table of the others and keeps its order, if they fit in memory.
    Join {
        streamed: Option<usize>,
    },
    /// No more than `limit` rows are read from it.
    Order {
        limit: Option<usize>,
    },
    Rank {
        dense: bool,
    },
}

pub(crate) struct Side {
    pub keys: Vec<Expr>,
    pub required: bool,
    /// The nulls that an outer join puts in place of a row.
    pub padding: usize,
    pub stored: Need,
    pub held: Held,
}

pub(crate) struct Aggregation {
    pub keys: Vec<Expr>,
    pub totals: Vec<Total>,
}

/// An aggregate over one column of the input.
#[derive(Clone)]
pub(crate) struct Total {
    pub call: Arc<Call>,
    pub aggregate: Aggregate,
    pub column: usize,
    /// A column that is true in the rows that count.
    pub only_where: Option<usize>,
}

impl Load {
    pub(crate) fn files(&self) -> &[InputFile] {
        self.files.as_deref().unwrap_or_default()
    }
}

impl Store {
    pub(crate) fn overwrites(&self, options: &Options) -> snout_storage::Overwrite {
        let is_asked_by_script = match &self.storer {
            StoreWith::Bundled(Storer::Delimited(format)) => format.overwrites,
            StoreWith::Bundled(_) => false,
            StoreWith::User(storer) => storer.overwrites,
        };
        snout_storage::Overwrite::new(options.overwrite, is_asked_by_script)
    }
}

impl Step {
    /// The inputs that must be complete before rows can stream through this step from the other one.
    pub(crate) fn prerequisites(&self) -> impl Iterator<Item = StepId> {
        let streamed = self.streamed_input();
        let others = self.inputs.iter().enumerate().filter(move |(index, _)| streamed.is_some_and(|own| own != *index));
        others.map(|(_, &input)| input)
    }

    pub(crate) fn streamed_input(&self) -> Option<usize> {
        match self.op {
            Op::Wait => Some(0),
            Op::Shuffle(Shuffle { purpose: Purpose::Join { streamed }, .. }) => streamed,
            _ => None,
        }
    }
}

impl Graph {
    pub(crate) fn add(&mut self, op: Op, inputs: Vec<StepId>, statement: NodeId) -> StepId {
        self.steps.push(Step { op, inputs, statement, counts_for: None });
        self.steps.len() - 1
    }

    /// For each step, the steps that read it and which of their inputs it is.
    pub(crate) fn readers(&self) -> Vec<Vec<(StepId, usize)>> {
        let mut readers = vec![Vec::new(); self.steps.len()];
        for (id, step) in self.steps.iter().enumerate() {
            step.inputs.iter().enumerate().for_each(|(index, &input)| readers[input].push((id, index)));
        }
        readers
    }

    /// Drops the steps that no target needs, and puts each step's prerequisites before its other inputs.
    pub(crate) fn arrange(&mut self) {
        let mut places = vec![None; self.steps.len()];
        let mut order = Vec::new();
        let mut stack: Vec<(StepId, bool)> = self.ends.iter().rev().map(|&end| (end, false)).collect();
        while let Some((id, inputs_placed)) = stack.pop() {
            if places[id].is_some() {
                continue;
            }
            if inputs_placed {
                places[id] = Some(order.len());
                order.push(id);
                continue;
            }
            stack.push((id, true));
            let step = &self.steps[id];
            stack.extend(step.inputs.iter().rev().copied().chain(step.prerequisites()).map(|input| (input, false)));
        }
        let renumber = |ids: &[StepId]| ids.iter().filter_map(|&id| places[id]).collect::<Vec<_>>();
        let mut old: Vec<Option<Step>> = self.steps.drain(..).map(Some).collect();
        let placed = order.iter().filter_map(|&id| old[id].take());
        self.steps = placed.map(|step| Step { inputs: renumber(&step.inputs), ..step }).collect();
        self.ends = renumber(&self.ends);
    }
}
