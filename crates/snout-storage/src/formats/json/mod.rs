//! JsonLoader and JsonStorage.

mod reader;
mod tokens;
mod writer;

use snout_functions::storage::Format;

use crate::registry::FormatCode;
use crate::stored_schema::beside_data::pig_schema_file;

pub(super) const FORMATS: &[FormatCode] =
    &[FormatCode::of(Format::Json).loads(reader::loader).stores(writer::storer).reads_schema(pig_schema_file)];
