//! Finds the rows on which a bug of Pig's would show. `snout-lint` finds the bugs that the script alone leads to.
//!
//! Each check first looks at the operator, so that most batches cost nothing. See tests/conformance/pig-bugs.

mod extra_fields;
mod lost_region;
mod merge_join;
mod missing_key;

pub(crate) use extra_fields::{loads_extra_fields, shows_whole_rows};
pub(crate) use lost_region::shifts_shuffled_datetime;
pub(crate) use merge_join::MergeJoinEnd;
use snout_data::batch::{Batch, Column};
use snout_data::{Behaviour, DateTime, Release, Type, Value};
use snout_functions::Role;
use snout_functions::storage::Format;
use snout_functions::storage::options::{CsvOptions, column_ranges};
use snout_plan::{self as plan, Class, ExprKind, Node, NodeId, Operator, Plan};
use snout_udf::Adapter;

use crate::graph::{Call, Expr, ExprOp, Foreach, Op, Stage};
use crate::hosted::{Callee, HostedCall};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DataBug {
    EmptyConcat,
    NullArgument,
    RegionOffset,
    LostRegion,
    TwoZeros,
    ExtraFields,
    MissingKey,
    MissingBag,
    MissingScalar,
    PastLastMergeKey,
    NullBeforeWindowsLineEnd,
    ShortRoundedNumber,
    NullForJavaScript,
    EmptyPythonList,
}

impl DataBug {
    /// What the rows have, what Pig then does, and how to avoid that.
    pub(crate) fn texts(self) -> [&'static str; 3] {
        match self {
            DataBug::EmptyConcat => [
                "CONCAT joined bytearrays that are all empty",
                "Pig fails the job, or takes the result for null in a cast",
                "cast the arguments to chararray",
            ],
            DataBug::NullArgument => [
                "ABS got a null int, long or float, or COUNT_STAR a null bag",
                "Pig fails the job with a NullPointerException",
                "test for the null first, as in `(x IS NULL ? null : ABS(x))`",
            ],
            DataBug::RegionOffset => [
                "ToDate got a region whose offset changes",
                "Pig uses the offset on the day of the run, not on that date",
                "put the region at the end of the text, and ` ZZZ` at the end of the pattern",
            ],
            DataBug::LostRegion => [
                "a duration took a grouped, joined or sorted datetime past a change of its region's offset",
                "Pig, which has forgotten the region by then, keeps the old offset",
                "add the duration before the GROUP, JOIN or ORDER, or call ToDate after it",
            ],
            DataBug::TwoZeros => [
                "the key was -0.0",
                "Pig may rank those rows on the wrong side of the rows whose key is 0.0",
                "add 0.0 to the key in an earlier FOREACH",
            ],
            DataBug::ExtraFields => [
                "the line had more fields than its `.pig_schema`",
                "Pig keeps the extra fields in the row",
                "copy the columns in a FOREACH directly after the LOAD",
            ],
            DataBug::MissingKey => [
                "the row ended before its key",
                "Pig adds a null to the row or fails the job",
                "give the LOAD a schema, or cast the key",
            ],
            DataBug::MissingBag => [
                "the row ended before a bag that is read here",
                "Pig fails the job",
                "FILTER out the nulls and short tuples before the FLATTEN",
            ],
            DataBug::MissingScalar => [
                "the row ended before a column that is read as a scalar",
                "Pig fails the job",
                "copy the columns in another FOREACH, which adds the missing nulls",
            ],
            DataBug::PastLastMergeKey => [
                "the key on the right was greater than the last key on the left, which has no match",
                "Pig fails the merge join with a NullPointerException",
                "use an ordinary JOIN",
            ],
            DataBug::NullBeforeWindowsLineEnd => [
                "the last column was null",
                "Pig's CSVExcelStorage ends such a line with a line feed alone, despite 'WINDOWS'",
                "replace the null with ''",
            ],
            DataBug::ShortRoundedNumber => [
                "FixedWidthStorer rounded a number to no decimals",
                "Pig writes it one character short, which moves the later columns",
                "widen the column",
            ],
            DataBug::NullForJavaScript => [
                "a JavaScript function got a null bag or map",
                "Pig fails the job with a NullPointerException",
                "test for the null before the call",
            ],
            DataBug::EmptyPythonList => [
                "a streaming_python function returned an empty list",
                "Pig makes it a bag with one empty tuple",
                "return None in place of the empty list",
            ],
        }
    }
}

/// A bug that some rows of one batch meet.
pub(crate) struct Met {
    pub bug: DataBug,
    pub count: usize,
    pub first_row: usize,
}

fn met_where(bug: DataBug, rows: usize, test: impl Fn(usize) -> bool) -> Option<Met> {
    let mut meeting = (0..rows).filter(|row| test(*row));
    let first_row = meeting.next()?;
    Some(Met { bug, count: 1 + meeting.count(), first_row })
}

pub(crate) fn in_call(call: &Call, arguments: &Batch, results: &Column, release: Release) -> Option<Met> {
    let rows = arguments.len();
    match (call.function.role?, arguments.columns()) {
        (Role::Concat, _) if call.result == Type::Bytearray => {
            let results = results.values(rows);
            met_where(
                DataBug::EmptyConcat,
                rows,
                |row| matches!(&results[row], Value::Bytearray(bytes) if bytes.is_empty()),
            )
        }
        (Role::CountStar, [Column::Bags(_)]) => None,
        (Role::CountStar | Role::AbsOfPrimitive, [argument]) => {
            let values = argument.values(rows);
            met_where(DataBug::NullArgument, rows, |row| matches!(values[row], Value::Null))
        }
        (Role::ToDateWithPattern, [_, _, zones]) if !release.has(Behaviour::OffsetOfTheDate) => {
            call.constants.get(2)?.is_none().then_some(())?;
            in_zones(&zones.values(rows))
        }
        (Role::AddDuration | Role::SubtractDuration, [times, _]) => lost_region::in_shift(rows, times, results),
        _ => None,
    }
}

/// Whether a statement does more with a CONCAT of bytearrays than cast it to a type in which an empty one is null anyway.
pub(crate) fn uses_concatenated_bytes(plan: &Plan, statement: NodeId) -> bool {
    let is_concat = |expr: &plan::Expr| expr.ty == Type::Bytearray && role_of(expr) == Some(Role::Concat);
    let mut pending = plan[statement].operator.expressions();
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::Cast(of) if expr.ty != Type::Chararray && is_concat(of) => pending.extend(of.operands()),
            _ if is_concat(expr) => return true,
            _ => pending.extend(expr.operands()),
        }
    }
    false
}

fn role_of(expr: &plan::Expr) -> Option<Role> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    let Class::Bundled(function) = &call.function else { return None };
    function.role
}

fn in_zones(zones: &[Value]) -> Option<Met> {
    let mut changes = rustc_hash::FxHashMap::default();
    for zone in zones {
        if let Value::Chararray(zone) = zone {
            changes.entry(&**zone).or_insert_with(|| DateTime::has_changing_offset(zone));
        }
    }
    met_where(
        DataBug::RegionOffset,
        zones.len(),
        |row| matches!(&zones[row], Value::Chararray(zone) if changes[&**zone]),
    )
}

pub(crate) fn in_hosted_call(call: &HostedCall, arguments: &Batch, results: &Column) -> Option<Met> {
    let rows = arguments.len();
    match (call.facts().adapter?, &call.code) {
        (Adapter::JavaScript, Callee::Function { fields: Some(fields), .. }) => {
            let mut complex = Vec::new();
            for (field, column) in fields.iter().zip(arguments.columns()) {
                if field.ty.is_complex() {
                    complex.push((&field.ty, column.values(rows)));
                }
            }
            met_where(DataBug::NullForJavaScript, rows, |row| {
                complex.iter().any(|(ty, values)| has_null_bag_or_map(&values[row], ty))
            })
        }
        (Adapter::StreamingPython, _) => {
            let results = results.values(rows);
            met_where(DataBug::EmptyPythonList, rows, |row| has_empty_bag(&results[row]))
        }
        _ => None,
    }
}

/// Pig converts the fields of tuples and bags by their declared types. See its class JsFunction.
fn has_null_bag_or_map(value: &Value, ty: &Type) -> bool {
    let is_in_row = |cells: &[Value]| {
        let Some(fields) = ty.fields() else { return false };
        cells.iter().zip(fields.iter()).any(|(cell, field)| has_null_bag_or_map(cell, &field.ty))
    };
    match value {
        Value::Null => matches!(ty, Type::Bag(_) | Type::Map(_)),
        Value::Tuple(cells) => is_in_row(cells),
        Value::Bag(bag) => bag.rows().any(is_in_row),
        _ => false,
    }
}

fn has_empty_bag(value: &Value) -> bool {
    match value {
        Value::Tuple(cells) => cells.iter().any(has_empty_bag),
        Value::Bag(bag) => bag.is_empty() || bag.rows().flatten().any(has_empty_bag),
        _ => false,
    }
}

/// Looks at the rows that reach one input of a stage.
pub(crate) fn in_rows(plan: &Plan, stage: &Stage, input: usize, rows: &Batch) -> Option<Met> {
    let node = &plan[stage.statement];
    match (&stage.op, &*node.operator) {
        (Op::Shuffle(shuffle), _) => missing_key::in_rows(plan, stage.statement, shuffle, input, rows),
        (Op::Foreach(foreach), Operator::Foreach(_)) => missing_bag(plan, node, foreach, rows),
        (Op::Scalar(_), _) => missing_scalar(node, rows),
        (Op::Store(_), Operator::Store(store)) => in_storer(&store.storer, rows),
        _ => None,
    }
}

/// Pig groups the rows of a RANK by their key, and then sorts the groups with the two zeros as equal.
pub(crate) fn in_keys(plan: &Plan, stage: &Stage, keys: &Batch) -> Option<Met> {
    let (Operator::Rank { keys: written, .. }, [column]) = (&*plan[stage.statement].operator, keys.columns()) else {
        return None;
    };
    matches!(written.first()?.key.ty, Type::Float | Type::Double).then_some(())?;
    let values = column.values(keys.len());
    let is_zero = |row: usize, is_negative: bool| match values[row] {
        Value::Float(number) => number == 0.0 && number.is_sign_negative() == is_negative,
        Value::Double(number) => number == 0.0 && number.is_sign_negative() == is_negative,
        _ => false,
    };
    let met = met_where(DataBug::TwoZeros, keys.len(), |row| is_zero(row, true))?;
    (0..keys.len()).any(|row| is_zero(row, false)).then_some(met)
}

fn is_short_of(rows: &Batch, column: usize) -> bool {
    rows.is_ragged() || rows.columns().len() <= column
}

/// Pig reads a missing column as null, unless it is a bag outside a nested operator. See its class POProject.
fn missing_bag(plan: &Plan, node: &Node, foreach: &Foreach, rows: &Batch) -> Option<Met> {
    let mut source = &plan[*node.inputs.first()?];
    let schema = source.schema.as_ref().filter(|schema| is_short_of(rows, schema.len().saturating_sub(1)))?;
    while let Operator::Filter(_) | Operator::Limit(_) = *source.operator {
        source = &plan[*source.inputs.first()?];
    }
    let is_flattened =
        matches!(&*source.operator, Operator::Foreach(earlier) if earlier.items.iter().any(|item| item.flatten));
    if !is_flattened {
        return None;
    }
    let aliases =
        foreach.locals.iter().filter(|local| !matches!(local.kind, ExprOp::Project { empties_null: true, .. }));
    let (mut pending, mut last_bag): (Vec<&Expr>, _) = (aliases.chain(&foreach.items).collect(), None);
    while let Some(expr) = pending.pop() {
        match expr.kind {
            ExprOp::Column(column) if matches!(schema.get(column)?.ty, Type::Bag(_)) => {
                last_bag = last_bag.max(Some(column))
            }
            ExprOp::Filter | ExprOp::Order(_) | ExprOp::Foreach | ExprOp::Distinct | ExprOp::Limit | ExprOp::Cross => {}
            _ => pending.extend(&expr.operands),
        }
    }
    let last_bag = last_bag?;
    met_where(DataBug::MissingBag, rows.len(), |row| rows.width(row) <= last_bag)
}

/// The stage of a scalar belongs to the first statement that reads it.
fn missing_scalar(reader: &Node, rows: &Batch) -> Option<Met> {
    let width = (0..rows.len()).map(|row| rows.width(row)).next().filter(|_| reader.scalars.len() == 1)?;
    let is_past_end = |part: &plan::Expr| matches!(part.kind, ExprKind::Scalar { column, .. } if column >= width);
    let is_missing = reader.operator.expressions().iter().any(|expr| expr.find(&is_past_end).is_some());
    is_missing.then_some(Met { bug: DataBug::MissingScalar, count: 1, first_row: 0 })
}

fn in_storer(storer: &plan::StorageCall, rows: &Batch) -> Option<Met> {
    let Class::Bundled(class) = storer.class else { return None };
    match class.format? {
        Format::ExcelCsv if CsvOptions::new(&storer.options).ok()?.line_end == Some("\r\n") => {
            let is_last_null = |row: usize| {
                rows.width(row) == 0 || matches!(rows.columns()[rows.width(row) - 1].value(row), Value::Null)
            };
            met_where(DataBug::NullBeforeWindowsLineEnd, rows.len(), is_last_null)
        }
        Format::FixedWidth => {
            let ranges = column_ranges(storer.options.first()?).ok()?;
            met_where(DataBug::ShortRoundedNumber, rows.len(), |row| {
                rows.columns().iter().zip(&ranges).any(|(column, range)| rounds_short(&column.value(row), range.len()))
            })
        }
        _ => None,
    }
}

/// Pig keeps room for a decimal point, also where no decimal fits after it.
fn rounds_short(value: &Value, width: usize) -> bool {
    let number = match value {
        Value::Float(number) => f64::from(*number),
        Value::Double(number) => *number,
        _ => return false,
    };
    number > 0.0 && number.log10().ceil() + 1.0 == width as f64 && value.java_string().len() > width
}
