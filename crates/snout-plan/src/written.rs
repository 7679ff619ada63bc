//! How the script writes each node. The operator of a node says what it computes, and this says what the user typed.

use snout_data::Name;
use snout_diagnostic::Span;
use text_size::{TextRange, TextSize};

/// The written form of one node. Ranges count from the start of the statement, as those of expressions do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Written {
    pub form: Form,
    /// The operator's keyword. For a branch of a SPLIT it is the branch's alias, and for
    /// [`Form::UnionArrangement`] it is the input that is arranged.
    pub keyword: TextRange,
    /// The whole operator or branch, without the `alias =` before it.
    pub range: TextRange,
    /// The operator is in parentheses, as the input of another.
    pub is_inline: bool,
    pub parallel: Option<Parallel>,
    /// The class after PARTITION BY.
    pub partitioner: Option<Name>,
    /// The name of each of [`Foreach::locals`](crate::Foreach::locals).
    pub nested_aliases: Vec<Name>,
}

/// What a node is in the script. One written operator may become several nodes, of which the last stands for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    Load,
    Store,
    Filter,
    Assert,
    Foreach,
    /// The GENERATE of a FOREACH that both flattens and casts with AS. Its only reader is the [`Form::AsCasts`].
    ForeachBeforeCasts,
    /// The casts that the AS clauses of a FOREACH ask for. This node has the alias and the schema of the FOREACH.
    AsCasts,
    Group {
        is_cogroup: bool,
        /// Every input is grouped with ALL.
        is_all: bool,
        /// The hint after USING, such as `collected`.
        strategy: Option<Name>,
    },
    Join,
    Cross,
    Union {
        on_schema: bool,
    },
    /// A FOREACH that moves, casts and pads the columns of one input of a UNION.
    UnionArrangement,
    Distinct,
    Order,
    Rank,
    Limit,
    Sample,
    /// The FOREACH that gives each row of a CUBE once for each combination of dimensions.
    CubeExpansion,
    /// The GROUP that ends a CUBE. Its keys are the dimensions of all the clauses, in order. A CUBE that could not
    /// be checked lists no clauses.
    Cube {
        clauses: Vec<CubeClause>,
    },
    Stream,
    Native {
        is_mapreduce: bool,
    },
    /// `alias IF condition` in a SPLIT.
    SplitBranch,
    /// `alias OTHERWISE` in a SPLIT. Its condition is made from those of the other branches.
    Otherwise {
        /// `OTHERWISE ALL`, which also takes the rows whose conditions are null.
        all: bool,
        /// The word OTHERWISE.
        keyword: TextRange,
    },
    /// No operator is written. The node stands in for a relation that is unseen, undefined or replaced by a test.
    StandIn,
}

/// One `CUBE(..)` or `ROLLUP(..)` after the BY of a CUBE.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CubeClause {
    pub is_rollup: bool,
    /// The number of dimensions, after `*` and ranges are expanded.
    pub dimensions: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parallel {
    /// `None` where the number is an unset parameter.
    pub reducers: Option<u32>,
    /// The keyword and the number.
    pub range: TextRange,
}

/// A call of a macro whose body has a node's statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MacroCall {
    pub name: Name,
    /// The macro's name in the call.
    pub span: Span,
}

impl Written {
    /// A form with no clauses, of which only the keyword is written.
    pub const fn new(form: Form, keyword: TextRange) -> Written {
        Written {
            form,
            keyword,
            range: keyword,
            is_inline: false,
            parallel: None,
            partitioner: None,
            nested_aliases: Vec::new(),
        }
    }

    pub const fn stand_in() -> Written {
        Written::new(Form::StandIn, TextRange::empty(TextSize::new(0)))
    }
}

impl Form {
    /// Whether the node only prepares rows for a later node of the same written operator.
    pub fn is_helper(&self) -> bool {
        matches!(self, Form::ForeachBeforeCasts | Form::UnionArrangement | Form::CubeExpansion)
    }

    pub fn is_split_branch(&self) -> bool {
        matches!(self, Form::SplitBranch | Form::Otherwise { .. })
    }

    /// The keyword of the written operator that the node stands for. A helper and a stand-in have none.
    pub fn keyword(&self) -> Option<&'static str> {
        Some(match self {
            Form::Load => "LOAD",
            Form::Store => "STORE",
            Form::Filter => "FILTER",
            Form::Assert => "ASSERT",
            Form::Foreach | Form::AsCasts => "FOREACH",
            Form::Group { is_cogroup: false, .. } => "GROUP",
            Form::Group { is_cogroup: true, .. } => "COGROUP",
            Form::Join => "JOIN",
            Form::Cross => "CROSS",
            Form::Union { .. } => "UNION",
            Form::Distinct => "DISTINCT",
            Form::Order => "ORDER",
            Form::Rank => "RANK",
            Form::Limit => "LIMIT",
            Form::Sample => "SAMPLE",
            Form::Cube { .. } => "CUBE",
            Form::Stream => "STREAM",
            Form::Native { is_mapreduce: false } => "NATIVE",
            Form::Native { is_mapreduce: true } => "MAPREDUCE",
            Form::SplitBranch | Form::Otherwise { .. } => "SPLIT",
            Form::ForeachBeforeCasts | Form::UnionArrangement | Form::CubeExpansion | Form::StandIn => return None,
        })
    }
}

/// How an expression is written, where its kind does not tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExprForm {
    /// As its kind says: a column by its name, a cast as `(int) x`, a conditional as `?:`.
    Plain,
    /// A column, a scalar or a projection that is written with positions only, such as `$1` or `t.$0`.
    Position,
    /// The projection of a bag in `p = b.y;`. Pig makes it a nested operator, so a null bag gives an empty one.
    /// See the conformance case row-order/alias-of-a-projection-of-a-null-bag.
    NestedProjection { by_position: bool },
    /// One of the columns that `*` or `a .. c` stands for.
    Range,
    /// A cast that Pig inserts, as in `1 + 2.0`.
    ImplicitCast,
    /// A cast that the type in an AS asks for.
    AsCast,
    /// `x IS NOT NULL`, which is a NOT around an IS NULL.
    IsNotNull,
    /// `x IN (1, 2)`, which is an OR of comparisons. Each has `x` on its left.
    In,
    /// `CASE WHEN condition THEN ..`.
    Case,
    /// `CASE x WHEN 1 THEN ..`. Each condition compares `x`, on its left, with a value. The branches are in the order
    /// in which Pig tries them, which is from the last to the first.
    CaseOfValue,
    /// The later branches of a CASE, where they are cast together to the type of an earlier branch.
    RestOfCase,
    /// `(a, b)`, `{a, b}` or `[a, b]`, which is a call of the function that builds such a value.
    Collection,
    /// It is not written. Examples are the null of a CASE without ELSE, the key of GROUP ALL, the condition of
    /// OTHERWISE and the columns of a helper node.
    Added,
}
