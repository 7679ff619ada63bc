//! Typed expressions over one row.

use snout_data::{Arithmetic, Comparison, Field, Name, Text, Type, Value};
use snout_functions::Function;
use text_size::TextRange;

use crate::{Class, Item, SortKey};

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    /// Counted from the start of the statement.
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Constant(Value),
    /// Null past the end of the row.
    Column(usize),
    /// The columns from here to the end of a row that has no schema. It stands only in a list (of items, arguments
    /// or keys), to which it adds any number of values. All other ranges have become single columns.
    ColumnsFrom(usize),
    /// An index into the enclosing FOREACH's locals.
    Local(usize),
    /// A column of the one row of a relation, which is an index into the node's scalars.
    Scalar {
        relation: usize,
        column: usize,
    },
    /// Of a tuple: one field, or a tuple of several. Of a bag: a bag of tuples of the fields.
    Project {
        of: Box<Expr>,
        columns: Vec<usize>,
    },
    Lookup {
        of: Box<Expr>,
        key: Option<Text>,
    },
    /// To this expression's type, inner types included. A bytearray operand may hold a value of any type.
    Cast(Box<Expr>),
    Negate(Box<Expr>),
    /// Here and in a comparison, both operands have the same type.
    Arithmetic {
        operator: Arithmetic,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Compare {
        operator: Comparison,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Matches {
        text: Box<Expr>,
        pattern: Box<Expr>,
    },
    IsNull(Box<Expr>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    /// IN has become this, over comparisons.
    Or(Vec<Expr>),
    /// `?:` and CASE: the value after the first true condition, or null if a null condition comes before that.
    Conditional {
        branches: Vec<(Expr, Expr)>,
        otherwise: Box<Expr>,
    },
    Call(Box<Call>),
    /// A nested operator over bags. Inside it, a column is a field of the bag's tuple.
    Nested(Box<Nested>),
    /// Stands for what could not be checked. It cannot be run.
    Unchecked,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub function: Class<Function>,
    /// The constructor's arguments, from a DEFINE.
    pub options: Vec<String>,
    pub arguments: Vec<Expr>,
    /// The arguments' names and types. `None` where an argument is [`ExprKind::ColumnsFrom`].
    pub fields: Option<Vec<Field>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Nested {
    Filter {
        bag: Expr,
        condition: Expr,
    },
    Order {
        bag: Expr,
        keys: Vec<SortKey>,
    },
    Distinct(Expr),
    /// The count is a long.
    Limit {
        bag: Expr,
        count: Expr,
    },
    Cross(Vec<Expr>),
    Foreach {
        bag: Expr,
        items: Vec<Item>,
    },
}

/// The name that stands for `INVOKE&Class.method(..)`, or for `INVOKE(receiver)method(..)` with the receiver as its
/// first argument.
pub fn invocation(method: &str, has_receiver: bool) -> Name {
    format!("INVOKE{}{method}", if has_receiver { "()" } else { "&" }).into()
}

impl Expr {
    /// The first part that passes a test, looking at an expression before what is inside it.
    pub fn find(&self, test: &impl Fn(&Expr) -> bool) -> Option<&Expr> {
        if test(self) { Some(self) } else { self.operands().into_iter().find_map(|operand| operand.find(test)) }
    }

    /// The expressions directly inside this one, those over a nested operator's bag included.
    pub fn operands(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Constant(_)
            | ExprKind::Column(_)
            | ExprKind::ColumnsFrom(_)
            | ExprKind::Local(_)
            | ExprKind::Scalar { .. }
            | ExprKind::Unchecked => Vec::new(),
            ExprKind::Project { of, .. }
            | ExprKind::Lookup { of, .. }
            | ExprKind::Cast(of)
            | ExprKind::Negate(of)
            | ExprKind::IsNull(of)
            | ExprKind::Not(of) => vec![of],
            ExprKind::Arithmetic { left, right, .. }
            | ExprKind::Compare { left, right, .. }
            | ExprKind::Matches { text: left, pattern: right } => vec![left, right],
            ExprKind::And(operands) | ExprKind::Or(operands) => operands.iter().collect(),
            ExprKind::Conditional { branches, otherwise } => {
                branches.iter().flat_map(|(condition, then)| [condition, then]).chain([&**otherwise]).collect()
            }
            ExprKind::Call(call) => call.arguments.iter().collect(),
            ExprKind::Nested(nested) => match &**nested {
                Nested::Filter { bag, condition: other } | Nested::Limit { bag, count: other } => vec![bag, other],
                Nested::Order { bag, keys } => [bag].into_iter().chain(keys.iter().map(|key| &key.key)).collect(),
                Nested::Distinct(bag) => vec![bag],
                Nested::Cross(bags) => bags.iter().collect(),
                Nested::Foreach { bag, items } => {
                    [bag].into_iter().chain(items.iter().map(|item| &item.value)).collect()
                }
            },
        }
    }
}
