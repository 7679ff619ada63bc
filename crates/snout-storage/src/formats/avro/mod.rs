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
mod rows;
mod schema_source;
mod storer;
mod to_pig;

pub(crate) use loader::{AvroFiles, stored_schema};
pub(crate) use schema_source::schema_of_data;
use snout_data::Schema;
use snout_functions::storage::Format;
use snout_functions::storage::avro::{AvroOptions, AvroSchema, OptionError, TypeId};
use storer::AvroFolder;
pub(crate) use storer::refusal;

use super::Typing;
use super::measure::{Measure, TimeUnit};
use crate::registry::FormatCode;
use crate::stored_schema::SchemaRequest;
use crate::{FileError, FormatError, LoadSite, Loader, StoreSite, Storer};

pub(super) const FORMATS: &[FormatCode] = &[
    FormatCode::of(Format::Avro)
        .loads(|site| make_loader(Format::Avro, site))
        .stores(|site| make_storer(Format::Avro, site))
        .reads_schema(read_schema),
    FormatCode::of(Format::PiggybankAvro)
        .loads(|site| make_loader(Format::PiggybankAvro, site))
        .stores(|site| make_storer(Format::PiggybankAvro, site))
        .reads_schema(read_schema),
];

fn make_loader(format: Format, site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    let options = ready_options(format, site.options)?;
    Ok(Loader::Files(Box::new(AvroFiles::new(options, site, Typing::Files)?)))
}

fn make_storer(format: Format, site: &StoreSite<'_>) -> Result<Storer, FormatError> {
    let options = ready_options(format, site.options)?.in_release(site.release);
    Ok(Storer::Files(Box::new(AvroFolder::new(options, site)?)))
}

fn read_schema(request: &SchemaRequest<'_>) -> Result<Option<Schema>, FileError> {
    let options = AvroOptions::new(request.class, request.options).map_err(FormatError::from)?;
    stored_schema(&options, Typing::Files, request.files, request.path, request.folder)
}

impl From<OptionError> for FormatError {
    fn from(error: OptionError) -> FormatError {
        match error {
            OptionError::Unsupported(_) => FormatError::Unsupported(error.to_string()),
            OptionError::Invalid(message) => FormatError::Invalid(message),
        }
    }
}

/// The options of a call that is run, whose schema file should have been read by then.
fn ready_options(format: Format, options: &[String]) -> Result<AvroOptions, FormatError> {
    let options = AvroOptions::of_format(format, options)?;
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
