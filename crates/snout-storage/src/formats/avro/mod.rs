//! Pig's AvroStorage and piggybank's, which differ in their options and in the names that they give.
//!
//! The Avro library serves only for its codecs. It follows today's specification, and so refuses files that Pig's
//! Avro 1.7 reads, such as those with a default that does not fit its field.

mod container;
mod decode;
mod defaults;
mod encode;
mod loader;
mod resolution;
mod schema_source;
mod storer;
mod to_pig;

pub(crate) use loader::{AvroFiles, stored_schema};
pub(crate) use schema_source::schema_of_data;
use snout_functions::storage::Storage;
use snout_functions::storage::avro::{AvroOptions, AvroSchema, OptionError, TypeId};
pub(crate) use storer::{AvroFolder, refusal};

use super::measure::{Measure, TimeUnit};
use crate::FormatError;

impl From<OptionError> for FormatError {
    fn from(error: OptionError) -> FormatError {
        match error {
            OptionError::Unsupported(_) => FormatError::Unsupported(error.to_string()),
            OptionError::Invalid(message) => FormatError::Invalid(message),
        }
    }
}

/// The options of a call that is run, whose schema file should have been read by then.
pub(crate) fn ready_options(class: &Storage, options: &[String]) -> Result<AvroOptions, FormatError> {
    let options = AvroOptions::new(class, options)?;
    match &options.schema_file {
        Some(file) => Err(unreadable_schema(file)),
        None => Ok(options),
    }
}

fn unreadable_schema(file: &str) -> FormatError {
    FormatError::Invalid(format!("AvroStorage cannot read a schema from `{file}`"))
}

fn measure_of(schema: &AvroSchema, id: TypeId) -> Option<Measure> {
    let logical = schema.logical_type(id)?;
    Some(match logical.name.trim_start_matches("local-") {
        "date" => Measure::Date,
        "decimal" => Measure::Decimal { scale: logical.scale },
        "time-millis" => Measure::Time(TimeUnit::Millis),
        "time-micros" => Measure::Time(TimeUnit::Micros),
        "timestamp-millis" => Measure::Timestamp(TimeUnit::Millis),
        "timestamp-micros" => Measure::Timestamp(TimeUnit::Micros),
        "timestamp-nanos" => Measure::Timestamp(TimeUnit::Nanos),
        _ => return None,
    })
}
