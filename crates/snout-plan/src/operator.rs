//! Relational operators. SPLIT is a filter for each branch.

use std::sync::Arc;

use snout_data::{Name, Schema, Tuple, Unseen};
use snout_functions::storage::{Storage, StorageFacts};

use crate::Expr;

#[derive(Clone, Debug, PartialEq)]
pub enum Operator {
    /// Gives rows of the node's schema: padded or cut to its width, and cast to its types.
    Load(Load),
    /// Rows that are given in place of computing them. No script has it: see [`Node::give`](crate::Node::give).
    Rows(Arc<[Tuple]>),
    Store(Store),
    /// Keeps the rows for which the condition is true.
    Filter(Expr),
    /// Passes rows on, and fails the job where the condition is not true.
    Assert {
        condition: Expr,
        message: Option<String>,
    },
    Foreach(Foreach),
    /// Gives the key, which is a tuple where there are several, and a bag for each input. ALL is the constant `all`.
    Group(Vec<KeyedInput>),
    Join {
        inputs: Vec<KeyedInput>,
        strategy: JoinStrategy,
    },
    Cross,
    /// The inputs have been cast and arranged to the node's schema already.
    Union,
    Distinct,
    Order {
        keys: Vec<SortKey>,
        comparator: Option<Name>,
    },
    /// Puts the rank before each row. Without keys it numbers the rows.
    Rank {
        keys: Vec<SortKey>,
        dense: bool,
    },
    /// The count is a long that reads no column.
    Limit(Expr),
    /// The share is a double that reads no column.
    Sample(Expr),
    Stream(Stream),
    /// MAPREDUCE: stores its input, runs a jar, and loads the result.
    Native {
        jar: String,
        store: Store,
        load: Load,
    },
    /// Stands for a relation that could not be checked. It cannot be run.
    Unchecked(Unseen),
}

impl Operator {
    /// Its outermost expressions.
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Operator::Filter(only)
            | Operator::Assert { condition: only, .. }
            | Operator::Limit(only)
            | Operator::Sample(only) => vec![only],
            Operator::Foreach(foreach) => {
                foreach.locals.iter().chain(foreach.items.iter().map(|item| &item.value)).collect()
            }
            Operator::Group(inputs) | Operator::Join { inputs, .. } => {
                inputs.iter().flat_map(|input| &input.keys).collect()
            }
            Operator::Order { keys, .. } | Operator::Rank { keys, .. } => keys.iter().map(|key| &key.key).collect(),
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Load {
    pub path: String,
    pub loader: StorageCall,
    /// The loader's own schema, which types the data before the node's schema does.
    pub own_schema: Option<Schema>,
    /// The AS clause as it is written.
    pub declared: Option<Schema>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Store {
    pub path: String,
    pub storer: StorageCall,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StorageCall {
    pub class: Class<Storage>,
    pub options: Vec<String>,
}

impl StorageCall {
    /// What the catalogue knows of this loader or storer. A class of the user's has the default facts.
    pub fn facts(&self) -> StorageFacts<'_> {
        match self.class {
            Class::Bundled(storage) => storage.facts(&self.options),
            Class::User(_) => StorageFacts::DEFAULT,
        }
    }
}

/// A class that comes with Pig, or one of the user's.
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Class<T: 'static> {
    Bundled(&'static T),
    User(Name),
}

impl<T> Clone for Class<T> {
    fn clone(&self) -> Self {
        match self {
            Class::Bundled(class) => Class::Bundled(class),
            Class::User(name) => Class::User(name.clone()),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Foreach {
    /// The aliases of a nested block. Each may read those before it, and is computed only if something reads it.
    pub locals: Vec<Expr>,
    pub items: Vec<Item>,
}

/// One entry of a GENERATE.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub value: Expr,
    pub flatten: bool,
    /// How many columns the schema gives this item, if it is known.
    pub width: Option<usize>,
    /// Whether Pig learns the fields of the value only after it has resolved names.
    /// See the conformance case random-pipelines/null-branch-flatten.
    pub is_shaped_late: bool,
}

impl Item {
    pub fn new(value: Expr, flatten: bool, width: Option<usize>) -> Item {
        Item { value, flatten, width, is_shaped_late: false }
    }
}

/// Whether Pig knows how many columns each item of a GENERATE gives. If not, it pads no null in a FLATTEN there.
/// See its class LOGenerate.
pub fn knows_all_widths(items: &[Item]) -> bool {
    items.iter().all(|item| item.width.is_some() && !(item.flatten && item.is_shaped_late))
}

/// One input of a GROUP or JOIN. The keys of all inputs have been cast to the same types.
#[derive(Clone, Debug, PartialEq)]
pub struct KeyedInput {
    pub keys: Vec<Expr>,
    /// A key gives a row only if this input has it: INNER in a GROUP, and the side that a JOIN never fills with nulls.
    pub required: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum JoinStrategy {
    #[default]
    Hash,
    Replicated,
    Skewed,
    Merge,
    MergeSparse,
    Bloom,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SortKey {
    pub key: Expr,
    pub descending: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stream {
    pub command: String,
    pub ship: Vec<String>,
    pub cache: Vec<String>,
    pub inputs: Vec<StreamEnd>,
    pub outputs: Vec<StreamEnd>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StreamEnd {
    /// `None` for the command's standard input or output.
    pub file: Option<String>,
    /// A class and its constructor's arguments.
    pub using: Option<(Name, Vec<String>)>,
}
