//! Expressions in one uniform shape, so that the optimiser can walk and rewrite them.

use std::sync::Arc;

use snout_data::{Arithmetic, Comparison, Field, Name, Text, Type, Value};
use snout_functions::{Aggregate, Body, CallSite, Environment, Failure, Function};

use super::GroupRows;
use crate::hosted::HostedCall;

#[derive(Clone)]
pub(crate) struct Expr {
    pub kind: ExprOp,
    pub operands: Vec<Expr>,
}

#[derive(Clone)]
pub(crate) enum ExprOp {
    Constant(Value),
    Column(usize),
    /// The columns from here on. It stands only in a list.
    Rest(usize),
    /// It stands only in a list of items.
    Flatten {
        /// The number of columns that the schema expects of this item.
        width: Option<usize>,
        /// The number of nulls that a null gives.
        null_width: usize,
        /// The input of a GROUP from whose rows the flattened tuples come, each from one row by itself.
        group_input: Option<usize>,
    },
    Local(usize),
    Scalar {
        slot: usize,
        column: usize,
    },
    Tuple,
    /// One field of a tuple.
    Field(usize),
    /// A tuple of some fields of a tuple.
    Fields(Vec<usize>),
    /// A bag of some fields of a bag's tuples.
    Project {
        columns: Vec<usize>,
        /// Whether a null bag gives an empty one, as in a nested operator.
        empties_null: bool,
    },
    Lookup(Option<Text>),
    Cast(Arc<Cast>),
    Negate,
    Arithmetic(Arithmetic),
    Compare(Comparison),
    Matches,
    IsNull,
    Not,
    And,
    Or,
    /// Each condition is followed by its value, and the last operand is the value where none holds.
    Conditional,
    Call(Arc<Call>),
    Hosted(Arc<HostedCall>),
    /// Here and in the next two, the first operand is a bag and the others are over its tuples.
    Filter,
    /// Whether each key is descending.
    Order(Vec<bool>),
    Foreach,
    Distinct,
    Limit,
    Cross,
}

pub(crate) struct Cast {
    pub to: Type,
    /// Whether the operand is typed bytearray.
    pub untyped: bool,
    /// Whether a bigdecimal such as 0.00 counts as zero where it becomes a boolean.
    pub zeros_become_false: bool,
    /// The type that each value must have already, where an AS may have labelled another with it.
    pub labelled: Option<Type>,
    /// For notices.
    pub field: Option<Name>,
}

#[derive(Clone)]
pub(crate) struct Call {
    pub function: &'static Function,
    pub options: Vec<String>,
    pub fields: Option<Vec<Field>>,
    pub constants: Vec<Option<Value>>,
    pub result: Type,
    /// Whether an aggregate takes its bag from the last tuple to the first.
    pub adds_backwards: bool,
    /// For an aggregate over a group's bag, how its argument comes from the rows of the GROUP's input.
    pub group_rows: Option<Arc<GroupRows>>,
}

impl Call {
    /// A call without options, about whose arguments nothing is known.
    pub(crate) fn new(function: &'static Function, result: Type) -> Call {
        Call {
            function,
            options: Vec::new(),
            fields: None,
            constants: Vec::new(),
            result,
            adds_backwards: false,
            group_rows: None,
        }
    }

    pub(crate) fn body(&self, environment: &Environment) -> Option<Result<Body, Failure>> {
        self.function.body(&self.site(environment))
    }

    pub(crate) fn site<'a>(&'a self, environment: &'a Environment) -> CallSite<'a> {
        CallSite { options: &self.options, arguments: self.fields.as_deref(), environment }
    }

    /// Whether it rounds at each step, so that the order of a bag shows in the last digits of its result.
    pub(crate) fn rounds(&self) -> bool {
        matches!(self.result, Type::Float | Type::Double)
            && !self.function.aggregate().is_some_and(Aggregate::picks_a_value)
    }
}

impl ExprOp {
    fn is_tied_to_its_stage(&self) -> bool {
        matches!(self, ExprOp::Local(_) | ExprOp::Scalar { .. } | ExprOp::Rest(_) | ExprOp::Flatten { .. })
    }

    /// Whether the same operands may give another value next time.
    fn may_vary(&self) -> bool {
        match self {
            ExprOp::Call(call) => !call.function.is_deterministic(),
            ExprOp::Hosted(_) => true,
            _ => false,
        }
    }

    pub(crate) fn of(self, operands: impl IntoIterator<Item = Expr>) -> Expr {
        Expr { kind: self, operands: operands.into_iter().collect() }
    }
}

impl From<ExprOp> for Expr {
    fn from(kind: ExprOp) -> Expr {
        kind.of([])
    }
}

impl Expr {
    pub(crate) const NULL: Expr = Expr { kind: ExprOp::Constant(Value::Null), operands: Vec::new() };

    pub(crate) const TRUE: Expr = Expr { kind: ExprOp::Constant(Value::Boolean(true)), operands: Vec::new() };

    pub(crate) fn column(index: usize) -> Expr {
        ExprOp::Column(index).into()
    }

    pub(crate) fn long(number: usize) -> Expr {
        ExprOp::Constant(Value::Long(number.try_into().unwrap_or(i64::MAX))).into()
    }

    pub(crate) fn all_of(mut conditions: Vec<Expr>) -> Option<Expr> {
        if conditions.len() > 1 { Some(ExprOp::And.of(conditions)) } else { conditions.pop() }
    }

    /// How many of the operands are over the same row as this expression.
    pub(crate) fn outer_count(&self) -> usize {
        if matches!(self.kind, ExprOp::Filter | ExprOp::Order(_) | ExprOp::Foreach) { 1 } else { self.operands.len() }
    }

    pub(crate) fn contains(&self, test: &impl Fn(&ExprOp) -> bool) -> bool {
        test(&self.kind) || self.operands.iter().any(|operand| operand.contains(test))
    }

    /// Adds the calls of the user's code that it holds.
    pub(crate) fn collect_hosted<'e>(&'e self, calls: &mut Vec<&'e HostedCall>) {
        if let ExprOp::Hosted(call) = &self.kind {
            calls.push(call);
        }
        for operand in &self.operands {
            operand.collect_hosted(calls);
        }
    }

    /// Whether it depends on nothing but the row, so that it may be computed anywhere, and more than once.
    pub(crate) fn is_movable(&self) -> bool {
        self.is_repeatable() && !self.contains(&ExprOp::is_tied_to_its_stage)
    }

    pub(crate) fn is_flatten(&self) -> bool {
        matches!(self.kind, ExprOp::Flatten { .. })
    }

    pub(crate) fn is_rest(&self) -> bool {
        matches!(self.kind, ExprOp::Rest(_))
    }

    pub(crate) fn reads_local(&self) -> bool {
        self.contains(&|kind| matches!(kind, ExprOp::Local(_)))
    }

    /// Whether computing it again gives the same value.
    pub(crate) fn is_repeatable(&self) -> bool {
        !self.contains(&ExprOp::may_vary)
    }

    /// The same expression over another row, or `None` if a column has no counterpart there.
    pub(crate) fn with_columns(&self, replace: &impl Fn(usize) -> Option<Expr>) -> Option<Expr> {
        if let ExprOp::Column(index) = self.kind {
            return replace(index);
        }
        let (outer, inner) = self.operands.split_at(self.outer_count());
        let mut operands = Vec::new();
        for operand in outer {
            operands.push(operand.with_columns(replace)?);
        }
        operands.extend_from_slice(inner);
        Some(self.kind.clone().of(operands))
    }
}
