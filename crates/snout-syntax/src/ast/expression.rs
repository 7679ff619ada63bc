//! Expressions and conditions.

use smol_str::SmolStr;
use snout_data::{Arithmetic, Comparison};
use text_size::TextRange;

use super::{Name, Quoted, TypeName};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr {
    pub kind: ExprKind,
    pub range: TextRange,
}

/// Parentheses that only group leave no node. Around one constant they make a tuple, as in Pig.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExprKind {
    /// A literal, including a tuple, bag or map that holds only literals.
    Constant(Constant),
    Column(Column),
    Star,
    Range {
        from: Option<Column>,
        to: Option<Column>,
    },
    /// `of.field` or `of.(a, b)`.
    Project {
        of: Box<Expr>,
        fields: Vec<Column>,
    },
    /// `of#'key'`; no key for `of#null`.
    Lookup {
        of: Box<Expr>,
        key: Option<Quoted>,
    },
    Cast {
        to: TypeName,
        of: Box<Expr>,
    },
    Negate(Box<Expr>),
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
    IsNull {
        of: Box<Expr>,
        negated: bool,
    },
    In {
        of: Box<Expr>,
        options: Vec<Expr>,
    },
    Not(Box<Expr>),
    /// Two or more operands, so that a long chain is not a deep tree.
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// `(condition ? then : otherwise)`
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// With a subject each branch starts with a value, and without one with a condition.
    Case {
        subject: Option<Box<Expr>>,
        branches: Vec<(Expr, Expr)>,
        otherwise: Option<Box<Expr>>,
    },
    Call {
        name: Name,
        arguments: Vec<Expr>,
    },
    /// `(a, b)`, `{a, b}` or `[a, b]` with a part that is not a literal.
    Construct {
        kind: Collection,
        items: Vec<Expr>,
    },
    /// `INVOKE&Class.method(..)` or `INVOKE(receiver)method(..)`.
    Invoke {
        receiver: Option<Box<Expr>>,
        method: Name,
        arguments: Vec<Expr>,
    },
    /// A placeholder that is not part of a longer name. It may stand for any expression, or a list of them.
    Placeholder(SmolStr),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    /// The keyword `group` is a name here, in the case it was written in.
    Name(Name),
    Position {
        index: u32,
        range: TextRange,
    },
}

impl Column {
    pub fn range(&self) -> TextRange {
        match self {
            Column::Name(name) => name.range,
            Column::Position { range, .. } => *range,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Constant {
    Null,
    Boolean(bool),
    Int(i32),
    Long(i64),
    /// The digits of this and the next three come without their suffix.
    Float(SmolStr),
    Double(SmolStr),
    BigInteger(SmolStr),
    BigDecimal(SmolStr),
    Text(String),
    Tuple(Vec<Constant>),
    Bag(Vec<Constant>),
    Map(Vec<(String, Constant)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    Tuple,
    Bag,
    Map,
}
