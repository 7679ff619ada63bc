//! Finds the code behind a loader or storer class, by the [`Format`] that its catalogue entry names.

use snout_data::Schema;
use snout_functions::storage::{Format, Storage};

use crate::formats::ALL_FORMATS;
use crate::stand_in::{Sample, TableFiles};
use crate::stored_schema::SchemaRequest;
use crate::{FileError, FormatError, LoadSite, Loader, StoreSite, Storer};

type MakeLoader = fn(&LoadSite<'_>) -> Result<Loader, FormatError>;
type MakeStorer = fn(&StoreSite<'_>) -> Result<Storer, FormatError>;
type ReadSchema = fn(&SchemaRequest<'_>) -> Result<Option<Schema>, FileError>;

/// The code for one format. Each file in `formats` declares its own, in a constant named `FORMATS`.
#[derive(Clone, Copy)]
pub(crate) struct FormatCode {
    format: Format,
    make_loader: Option<MakeLoader>,
    make_storer: Option<MakeStorer>,
    read_schema: Option<ReadSchema>,
}

impl FormatCode {
    pub(crate) const fn of(format: Format) -> FormatCode {
        FormatCode { format, make_loader: None, make_storer: None, read_schema: None }
    }

    pub(crate) const fn loads(self, make_loader: MakeLoader) -> FormatCode {
        FormatCode { make_loader: Some(make_loader), ..self }
    }

    pub(crate) const fn stores(self, make_storer: MakeStorer) -> FormatCode {
        FormatCode { make_storer: Some(make_storer), ..self }
    }

    /// For a loader whose schema is in or beside its data.
    pub(crate) const fn reads_schema(self, read_schema: ReadSchema) -> FormatCode {
        FormatCode { read_schema: Some(read_schema), ..self }
    }
}

fn all_code() -> impl Iterator<Item = &'static FormatCode> {
    ALL_FORMATS.iter().copied().flatten()
}

fn code_of(class: &Storage) -> Option<&'static FormatCode> {
    let format = class.format?;
    all_code().find(|code| code.format == format)
}

/// Makes a loader ready. It reads no file.
pub fn loader(class: &Storage, site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    if let Some(sample) = Sample::of_options(site.options) {
        return Ok(Loader::Files(Box::new(TableFiles::new(sample, site)?)));
    }
    if class.loads
        && let Some(FormatCode { make_loader: Some(make_loader), .. }) = code_of(class)
    {
        return make_loader(site);
    }
    let mut message = format!("snout cannot load with {}", class.simple_name());
    if class.reads_sample {
        message +=
            "; map its input to a local .avro, .parquet, .json, .csv or .tsv file under `[mappings]` in snout.toml";
    }
    Err(FormatError::Unsupported(message))
}

/// Makes a storer ready. It writes no file.
pub fn storer(class: &Storage, site: &StoreSite<'_>) -> Result<Storer, FormatError> {
    match code_of(class) {
        Some(FormatCode { make_storer: Some(make_storer), .. }) if class.stores => make_storer(site),
        _ => Err(FormatError::Unsupported(format!("snout cannot store with {}", class.simple_name()))),
    }
}

pub(crate) fn read_schema(request: &SchemaRequest<'_>) -> Result<Option<Schema>, FileError> {
    let class = request.class;
    match code_of(class) {
        Some(FormatCode { read_schema: Some(read_schema), .. }) => read_schema(request),
        _ => Err(FileError::Unsupported(format!("snout cannot read the schema that {} finds", class.simple_name()))),
    }
}

#[cfg(test)]
mod tests {
    use snout_functions::storage::{OwnSchema, storages};

    use super::*;

    #[test]
    fn every_class_with_a_format_has_the_code_that_it_needs() {
        for class in storages().filter(|class| class.format.is_some()) {
            let Some(code) = code_of(class) else {
                panic!("the format of {class:?} is in no `FORMATS` that `ALL_FORMATS` lists");
            };
            if class.loads {
                assert!(code.make_loader.is_some(), "the format of {class:?} needs `.loads(..)`");
            }
            if class.stores && !class.stores_in_java() {
                assert!(code.make_storer.is_some(), "the format of {class:?} needs `.stores(..)`");
            }
            if matches!(class.own_schema(&[]), OwnSchema::BesideData | OwnSchema::InData) {
                assert!(code.read_schema.is_some(), "the format of {class:?} needs `.reads_schema(..)`");
            }
        }
    }

    #[test]
    fn every_format_is_declared_once_and_named_by_a_class() {
        for FormatCode { format, .. } in all_code() {
            assert_eq!(all_code().filter(|other| other.format == *format).count(), 1, "{format:?} is declared twice");
            assert!(storages().any(|class| class.format == Some(*format)), "no class has the format {format:?}");
        }
    }
}
