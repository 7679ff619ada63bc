//! The executor's own plan: a few kinds of stage, from which all of Pig's operators are made.

mod comparator;
mod early_filters;
mod explain;
mod expression;
mod group_bags;
mod lower;
mod lower_expression;
mod need;
mod tuple_keys;

use std::sync::Arc;

pub(crate) use explain::explain;
pub(crate) use expression::{Call, Cast, Expr, ExprOp};
pub(crate) use group_bags::{GroupRows, RowChange};
pub(crate) use lower::{Goal, lower};
pub(crate) use need::Need;
use snout_data::{Name, Tuple};
use snout_functions::Aggregate;
use snout_functions::storage::Storage;
use snout_plan::NodeId;
use snout_storage::{InputFile, Storer};

use crate::Options;
use crate::hosted::{HostedCall, HostedStream, UserStorer};

pub(crate) type StageId = usize;

/// Stages in the order in which they run. Each comes after its inputs, except while the optimiser is at work.
#[derive(Default)]
pub(crate) struct Graph {
    pub stages: Vec<Stage>,
    /// One for each target.
    pub ends: Vec<StageId>,
    pub scalar_count: usize,
    pub hosted: Vec<Arc<HostedCall>>,
}

pub(crate) struct Stage {
    pub op: Op,
    pub inputs: Vec<StageId>,
    /// The node that messages name.
    pub statement: NodeId,
    /// The node that has as many rows as this stage gives.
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
    pub release: snout_data::Release,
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
    /// The only rows of each bag that are read, in a GROUP of one input.
    pub first_rows: Option<FirstRows>,
}

/// A result over a bag that is made from the rows of one input, each by itself.
pub(crate) struct BagTotal {
    pub input: usize,
    pub bag: Expr,
    pub fold: Fold,
}

/// How a result is computed from a bag that comes in parts.
pub(crate) enum Fold {
    Aggregate(Arc<Call>, Aggregate),
    /// An expression over one column, which is its own earlier result followed by the next parts.
    Reduce(Expr),
}

/// A nested ORDER and LIMIT.
pub(crate) struct FirstRows {
    pub columns: Vec<usize>,
    pub descending: Vec<bool>,
    pub count: usize,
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

impl Op {
    /// A FOREACH without a nested block.
    pub(crate) fn generate(items: Vec<Expr>) -> Op {
        Op::Foreach(Foreach { locals: Vec::new(), items })
    }
}

impl Shuffle {
    pub(super) fn new(purpose: Purpose, sides: Vec<Side>) -> Shuffle {
        Shuffle {
            purpose,
            sides,
            descending: Vec::new(),
            needs_sorted_inputs: false,
            totals: Vec::new(),
            first_rows: None,
        }
    }
}

impl Side {
    /// The only input of a sort or a GROUP.
    pub(super) fn alone(keys: Vec<Expr>) -> Side {
        Side { keys, required: false, padding: 0, stored: Need::All, held: Held::Whole }
    }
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

impl Stage {
    /// The inputs that must be complete before rows can stream through this stage from the other one.
    pub(crate) fn prerequisites(&self) -> Vec<StageId> {
        let Some(streamed) = self.streamed_input() else { return Vec::new() };
        let mut others = self.inputs.clone();
        others.remove(streamed);
        others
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
    pub(crate) fn add(&mut self, op: Op, inputs: Vec<StageId>, statement: NodeId) -> StageId {
        self.stages.push(Stage { op, inputs, statement, counts_for: None });
        self.stages.len() - 1
    }

    /// For each stage, the stages that read it and which of their inputs it is.
    pub(crate) fn readers(&self) -> Vec<Vec<(StageId, usize)>> {
        let mut readers = vec![Vec::new(); self.stages.len()];
        for (id, stage) in self.stages.iter().enumerate() {
            for (index, &input) in stage.inputs.iter().enumerate() {
                readers[input].push((id, index));
            }
        }
        readers
    }

    /// Drops the stages that no target needs, and puts each stage's prerequisites before its other inputs.
    pub(crate) fn arrange(&mut self) {
        let order = self.running_order();
        let mut new_ids = vec![0; self.stages.len()];
        for (new_id, &old_id) in order.iter().enumerate() {
            new_ids[old_id] = new_id;
        }
        let mut old_stages: Vec<Option<Stage>> = self.stages.drain(..).map(Some).collect();
        for old_id in order {
            self.stages.extend(old_stages[old_id].take());
        }
        for stage in &mut self.stages {
            for input in &mut stage.inputs {
                *input = new_ids[*input];
            }
        }
        for end in &mut self.ends {
            *end = new_ids[*end];
        }
    }

    /// A depth-first walk from the ends. It has a stack of its own, because a long script would overflow the thread's.
    fn running_order(&self) -> Vec<StageId> {
        enum Visit {
            Enter(StageId),
            Leave(StageId),
        }
        let mut order = Vec::new();
        let mut is_placed = vec![false; self.stages.len()];
        let mut stack: Vec<Visit> = self.ends.iter().rev().copied().map(Visit::Enter).collect();
        while let Some(visit) = stack.pop() {
            match visit {
                Visit::Enter(id) | Visit::Leave(id) if is_placed[id] => {}
                Visit::Enter(id) => {
                    let stage = &self.stages[id];
                    stack.push(Visit::Leave(id));
                    stack.extend(stage.inputs.iter().rev().copied().map(Visit::Enter));
                    stack.extend(stage.prerequisites().into_iter().map(Visit::Enter));
                }
                Visit::Leave(id) => {
                    is_placed[id] = true;
                    order.push(id);
                }
            }
        }
        order
    }
}
