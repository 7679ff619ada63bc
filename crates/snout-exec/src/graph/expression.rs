//! Expressions in one uniform shape, so that the optimiser can walk and rewrite them.

use std::sync::Arc;

use snout_data::{Arithmetic, Comparison, Field, Name, Text, Type, Value};
use snout_functions::{Body, CallSite, Environment, Failure, Function};

use crate::hosted::HostedCall;

#[derive(Clone)]
pub(crate) struct Expr {
    pub kind: Kind,
    pub operands: Vec<Expr>,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Constant(Value),
    Column(usize),
    /// The columns from here on. It stands only in a list.
    Rest(usize),
    /// It stands only in a list of items. `width` is the number of columns that the schema expects of it.
    Flatten {
        width: Option<usize>,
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
    Project(Vec<usize>),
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
}

impl Call {
    pub(crate) fn bundled(name: &str, result: Type) -> Option<Arc<Call>> {
        let function = snout_functions::function(name)?;
        let (options, constants) = Default::default();
        Some(Arc::new(Call { function, options, fields: None, constants, result, adds_backwards: false }))
    }

    pub(crate) fn body(&self, environment: &Environment) -> Option<Result<Body, Failure>> {
        let arguments = self.fields.as_deref();
        self.function.body(&CallSite { options: &self.options, arguments, environment })
    }

    /// Whether it rounds at each step, so that the order of a bag shows in the last digits of its result.
    pub(crate) fn rounds(&self) -> bool {
        let picks = ["min", "max"].iter().any(|ending| self.function.class.to_ascii_lowercase().ends_with(ending));
        matches!(self.result, Type::Float | Type::Double) && !picks
    }
}

impl Kind {
    pub(crate) fn of(self, operands: impl IntoIterator<Item = Expr>) -> Expr {
        Expr { kind: self, operands: operands.into_iter().collect() }
    }
}

impl From<Kind> for Expr {
    fn from(kind: Kind) -> Expr {
        kind.of([])
    }
}

impl Expr {
    pub(crate) const NULL: Expr = Expr { kind: Kind::Constant(Value::Null), operands: Vec::new() };

    pub(crate) const TRUE: Expr = Expr { kind: Kind::Constant(Value::Boolean(true)), operands: Vec::new() };

    pub(crate) fn column(index: usize) -> Expr {
        Kind::Column(index).into()
    }

    pub(crate) fn long(number: usize) -> Expr {
        Kind::Constant(Value::Long(number.try_into().unwrap_or(i64::MAX))).into()
    }

    pub(crate) fn all_of(mut conditions: Vec<Expr>) -> Option<Expr> {
        if conditions.len() > 1 { Some(Kind::And.of(conditions)) } else { conditions.pop() }
    }

    /// How many of the operands are over the same row as this expression.
    pub(crate) fn outer_count(&self) -> usize {
        if matches!(self.kind, Kind::Filter | Kind::Order(_) | Kind::Foreach) { 1 } else { self.operands.len() }
    }

    pub(crate) fn contains(&self, test: &impl Fn(&Kind) -> bool) -> bool {
        test(&self.kind) || self.operands.iter().any(|operand| operand.contains(test))
    }

    /// Adds the calls of the user's code that it holds.
    pub(crate) fn collect_hosted<'e>(&'e self, calls: &mut Vec<&'e HostedCall>) {
        if let Kind::Hosted(call) = &self.kind {
            calls.push(call);
        }
        for operand in &self.operands {
            operand.collect_hosted(calls);
        }
    }

    /// Whether it depends on nothing but the row, so that it may be computed anywhere, and more than once.
    pub(crate) fn is_movable(&self) -> bool {
        self.is_repeatable()
            && !self.contains(&|kind| {
                matches!(kind, Kind::Local(_) | Kind::Scalar { .. } | Kind::Rest(_) | Kind::Flatten { .. })
            })
    }

    /// Whether computing it again gives the same value.
    pub(crate) fn is_repeatable(&self) -> bool {
        !self.contains(&|kind| match kind {
            Kind::Call(call) => !call.function.is_deterministic(),
            _ => matches!(kind, Kind::Hosted(_)),
        })
    }

    /// The same expression over another row, or `None` if a column has no counterpart there.
    pub(crate) fn with_columns(&self, replace: &impl Fn(usize) -> Option<Expr>) -> Option<Expr> {
        if let Kind::Column(index) = self.kind {
            return replace(index);
        }
        let (outer, inner) = self.operands.split_at(self.outer_count());
        let outer: Vec<Expr> = outer.iter().map(|operand| operand.with_columns(replace)).collect::<Option<_>>()?;
        Some(self.kind.clone().of(outer.into_iter().chain(inner.iter().cloned())))
    }
}
