//! Tests of the catalogue through its public interface. Pig's own answers are in the conformance cases.

mod aggregates;
mod catalogue;
mod failures;
mod releases_page;
mod resolve;

use snout_data::Value;
use snout_functions::{Body, CallSite, Environment, Failure, function};

fn body(name: &str) -> Body {
    let environment = Environment { zone: jiff::tz::TimeZone::UTC, started_millis: 0, read_file: None };
    let site = CallSite { options: &[], arguments: None, environment: &environment };
    function(name).unwrap().body(&site).unwrap().unwrap()
}

fn call(name: &str, arguments: &[Value]) -> Result<Value, Failure> {
    body(name)(arguments)
}

fn text(text: &str) -> Value {
    Value::Chararray(text.into())
}
