//! Typed expressions over one row.

use std::sync::Arc;

use snout_data::{Arithmetic, Comparison, Field, Name, Text, Type, Unseen, Value};
use snout_functions::{Function, Role};
pub use text_size::TextRange;

use crate::{Class, ExprForm, Item, SortKey};

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    /// Counted from the start of the statement.
    pub range: TextRange,
    pub form: ExprForm,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Constant(Value),
    /// The column at this position. It is null if the row is shorter.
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
    /// From a tuple this gives one field, or a tuple of several. From a bag it gives a bag of tuples of the fields.
    Project {
        of: Box<Expr>,
        columns: Vec<usize>,
    },
    Lookup {
        of: Box<Expr>,
        key: Option<Text>,
    },
    /// Casts to this expression's type, inner types included. A bytearray operand may hold a value of any type.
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
    /// IN is an OR of comparisons, with the form [`ExprForm::In`].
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
    Unchecked(Box<UncheckedExpr>),
}

/// What is known of an expression that could not be checked.
#[derive(Clone, Debug, PartialEq)]
pub struct UncheckedExpr {
    pub cause: Arc<Unseen>,
    /// The columns and fields that are written in the expression, in the order of the text.
    pub paths: Vec<WrittenPath>,
}

/// A name or position and the fields that are written after it, such as `order.customer.id`.
#[derive(Clone, Debug, PartialEq)]
pub struct WrittenPath {
    pub start: PathStart,
    /// From a row or a relation, the first of these is the column.
    pub fields: Vec<FieldKey>,
    /// Counted from the start of the statement.
    pub range: TextRange,
    /// False for both readings of `totals.n` where `totals` is a relation, but may also be an unseen column.
    pub is_certain: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PathStart {
    /// The row that the expression's columns belong to.
    Row,
    /// An index into the enclosing FOREACH's locals.
    Local(usize),
    /// The alias of a relation that is read as a scalar.
    Relation(Name),
}

#[derive(Clone, Debug, PartialEq)]
pub enum FieldKey {
    /// The index of a field that was found in the schema.
    Resolved(usize),
    /// A name that was not found, as it is written.
    Name(Name),
    /// A position, such as `$2`, that was not found.
    Position(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub function: Class<Function>,
    /// The name by which the script calls the function, which a DEFINE may have given. `None` if no name is written.
    pub written_name: Option<Name>,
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

impl Call {
    /// Which of the catalogue's well-known functions is called, if any.
    pub fn role(&self) -> Option<Role> {
        match self.function {
            Class::Bundled(function) => function.role,
            Class::User(_) => None,
        }
    }
}

impl ExprKind {
    /// An unchecked expression whose paths are not recorded yet.
    pub fn unchecked(cause: Arc<Unseen>) -> ExprKind {
        ExprKind::Unchecked(Box::new(UncheckedExpr { cause, paths: Vec::new() }))
    }

    pub fn is_unchecked(&self) -> bool {
        matches!(self, ExprKind::Unchecked(_))
    }
}

impl Expr {
    /// An expression that the script does not write.
    pub fn added(kind: ExprKind, ty: Type, range: TextRange) -> Expr {
        Expr { kind, ty, range, form: ExprForm::Added }
    }

    /// Whether the script writes this value. A cast that Pig inserts counts as the value that it casts.
    pub fn is_written(&self) -> bool {
        match (&self.kind, self.form) {
            (ExprKind::Cast(of), ExprForm::ImplicitCast) => of.is_written(),
            (_, form) => !matches!(form, ExprForm::Added | ExprForm::RestOfCase),
        }
    }

    /// Whether this is the whole of a nested statement such as `p = b.y;`.
    pub fn is_nested_projection(&self) -> bool {
        matches!(self.form, ExprForm::NestedProjection { .. })
    }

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
            | ExprKind::Unchecked(_) => Vec::new(),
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
