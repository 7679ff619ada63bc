//! PigStorage: lines of fields between one-byte delimiters, with no quoting.

use snout_data::batch::Batch;
use snout_functions::storage::Format;
use snout_functions::storage::options::PigStorageOptions;

use super::argument;
use crate::registry::FormatCode;
use crate::stored_schema::beside_data::pig_schema_file;
use crate::{FormatError, LoadSite, Loader, StoreSite, Storer};

pub(super) const FORMATS: &[FormatCode] = &[
    FormatCode::of(Format::PigStorage).loads(loader).stores(storer).reads_schema(pig_schema_file),
    FormatCode::of(Format::PigStorageSchema).loads(loader).stores(storer_with_schema).reads_schema(pig_schema_file),
    FormatCode::of(Format::IndexedStorage).loads(indexed_loader).reads_schema(pig_schema_file),
];

fn loader(site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    Ok(Loader::Delimited(Delimited::new(site.options)?))
}

/// IndexedStorage's second argument names its keys, which do not matter to a LOAD.
fn indexed_loader(site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    Ok(Loader::Delimited(Delimited::new(&[argument(site.options, 0).to_owned()])?))
}

fn storer(site: &StoreSite<'_>) -> Result<Storer, FormatError> {
    Ok(Storer::Delimited(Delimited::new(site.options)?))
}

fn storer_with_schema(site: &StoreSite<'_>) -> Result<Storer, FormatError> {
    Ok(Storer::Delimited(Delimited { writes_schema: true, ..Delimited::new(site.options)? }))
}

/// PigStorage's arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delimited {
    pub delimiter: u8,
    /// What is put before the fields of each row that is loaded.
    pub tag: Option<Tag>,
    /// Whether a STORE writes `.pig_schema` and `.pig_header`.
    pub writes_schema: bool,
    /// Whether a STORE replaces an output that exists.
    pub overwrites: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    FileName,
    Path,
}

impl Delimited {
    pub fn new(options: &[String]) -> Result<Delimited, FormatError> {
        let options = PigStorageOptions::new(options).map_err(FormatError::Invalid)?;
        let PigStorageOptions { delimiter, has_schema: writes_schema, overwrites, .. } = options;
        let tag = if options.tags_file { Some(Tag::FileName) } else { options.tags_path.then_some(Tag::Path) };
        Ok(Delimited { delimiter, tag, writes_schema, overwrites })
    }

    /// Appends a line for each row.
    pub fn write(&self, rows: &Batch, out: &mut Vec<u8>) {
        let columns = rows.cells();
        for row in 0..rows.len() {
            for (index, column) in columns[..rows.width(row)].iter().enumerate() {
                if index > 0 {
                    out.push(self.delimiter);
                }
                match column.span(row) {
                    Some((buffer, span)) => span.append(buffer, out),
                    None => column.get(row).write_text(out),
                }
            }
            out.push(b'\n');
        }
    }
}
