//! Functions that fit no family, and those that Pig's own operators are built from.

use snout_data::{Field, Type, Value};

use crate::call::{Outcome, chararray};
use crate::catalogue::Family;
use crate::declare::{builtin, class};
use crate::{Body, CallSite, Failure};

macro_rules! internal {
    ($($declaration:tt)+) => {
        class!("org.apache.pig.impl.builtin", $($declaration)+)
            .unlisted("A part of Pig's own operators, not meant for scripts.")
            .options(0, usize::MAX)
    };
}

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Other built-in functions", functions: &[
    builtin!(UniqueID, "() -> chararray")
        .doc("A text that no other row gets: the task's number, a hyphen, and a count from 0.")
        .example("UniqueID()", "0-0")
        .result(|_| Ok(Field::named("uniqueid", Type::Chararray))).nondeterministic().prepares(unique_id),
    builtin!(Assert, "(condition: boolean, message: chararray) -> boolean")
        .unlisted("Fails the job unless the condition is true. The ASSERT statement calls it.")
        .runs(assert),
    internal!(FindQuantiles, "(sample: tuple) -> map"),
    internal!(GFAny, "() -> int"),
    internal!(GFCross, "(inputs: int, input: int) -> bag"),
    internal!(GFReplicate, "() -> bag"),
    internal!(GetMemNumRows, "(row: any, ...) -> tuple"),
    internal!(IdentityColumn, "(value: any) -> any").result(|call| call.unseen()),
    internal!(IsFirstReduceOfKey, "(row: any, ...) -> boolean"),
    internal!(PartitionSkewedKeys, "(sample: tuple) -> map"),
    internal!(ReadScalars, "(column: int, path: chararray) -> any").result(|call| call.unseen()),
    internal!(StreamingUDF, "(value: any, ...) -> any").result(|call| call.unseen()),
]};

fn unique_id(_: &CallSite<'_>) -> Result<Body, Failure> {
    let mut count = -1i64;
    Ok(Box::new(move |_| {
        count += 1;
        Ok(chararray(format!("0-{count}")))
    }))
}

fn assert(arguments: &[Value]) -> Outcome {
    match arguments {
        [Value::Boolean(true), ..] => Ok(Value::Boolean(true)),
        [Value::Boolean(false)] => Err(Failure("the condition is false".into())),
        [Value::Boolean(false), message, ..] => Err(Failure(message.to_string())),
        _ => Err(Failure::wrong_arguments(arguments)),
    }
}
