//! Finds the code behind a loader or storer class.

use snout_functions::storage::Storage;
use snout_functions::storage::options::{CsvOptions, MultiOptions};

use crate::formats::avro::{AvroFiles, AvroFolder, ready_options};
use crate::formats::binary::{BinaryFiles, BinaryWriter};
use crate::formats::csv::{self, CsvWriter, Dialect};
use crate::formats::json::{JsonReader, JsonWriter};
use crate::formats::multi::ByKey;
use crate::formats::parquet::{ParquetFiles, ParquetFolder};
use crate::formats::text::{Pattern, WholeLines};
use crate::formats::{Typing, fixed_width, xml};
use crate::stand_in::{Sample, TableFiles, needs_sample};
use crate::{Delimited, FormatError, LoadSite, Loader, StoreSite, Storer};

/// Makes a loader ready. It reads no file.
pub fn loader(class: &Storage, site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    if let Some(sample) = Sample::of_options(site.options) {
        return Ok(Loader::Files(Box::new(TableFiles::new(sample, site)?)));
    }
    let first = site.options.first().map_or("", String::as_str);
    Ok(match class.simple_name() {
        "PigStorage" | "PigStorageSchema" => Loader::Delimited(Delimited::new(site.options)?),
        "IndexedStorage" => Loader::Delimited(Delimited::new(&[first.to_owned()])?),
        "TextLoader" => Loader::Lines(Box::new(WholeLines::new(site))),
        "JsonLoader" => Loader::Lines(Box::new(JsonReader::new(site)?)),
        "BinStorage" => Loader::Files(Box::new(BinaryFiles::new(site)?)),
        "CSVLoader" => Loader::Lines(Box::new(Dialect::Plain)),
        "CSVExcelStorage" => csv::excel_loader(CsvOptions::new(site.options).map_err(FormatError::Invalid)?),
        "XMLLoader" => Loader::Files(Box::new(xml::Elements::named(first)?)),
        "MyRegExLoader" => Loader::Lines(Box::new(Pattern::new(first)?)),
        "CommonLogLoader" => Loader::Lines(Box::new(Pattern::common_log()?)),
        "CombinedLogLoader" => Loader::Lines(Box::new(Pattern::combined_log()?)),
        "FixedWidthLoader" => fixed_width::loader(site)?,
        "AvroStorage" => {
            Loader::Files(Box::new(AvroFiles::new(ready_options(class, site.options)?, site, Typing::Files)?))
        }
        "ParquetLoader" => Loader::Files(Box::new(ParquetFiles::new(site, Typing::Files))),
        name if !needs_sample(class) => return Err(FormatError::Unsupported(format!("snout cannot load with {name}"))),
        name => {
            let advice =
                "map its input to a local .avro, .parquet, .json, .csv or .tsv file under `[mappings]` in snout.toml";
            return Err(FormatError::Unsupported(format!("snout cannot load with {name}; {advice}")));
        }
    })
}

/// Makes a storer ready. It writes no file.
pub fn storer(class: &Storage, site: &StoreSite<'_>) -> Result<Storer, FormatError> {
    Ok(match class.simple_name() {
        "PigStorage" => Storer::Delimited(Delimited::new(site.options)?),
        "PigStorageSchema" => Storer::Delimited(Delimited { writes_schema: true, ..Delimited::new(site.options)? }),
        "JsonStorage" => Storer::Records(Box::new(JsonWriter::new(site)?)),
        "BinStorage" => Storer::Records(Box::new(BinaryWriter)),
        "CSVExcelStorage" => Storer::Records(Box::new(CsvWriter::new(
            CsvOptions::new(site.options).map_err(FormatError::Invalid)?,
            site,
        ))),
        "FixedWidthStorer" => Storer::Records(Box::new(fixed_width::Writer::new(site)?)),
        "MultiStorage" => {
            Storer::Files(Box::new(ByKey(MultiOptions::new(site.options).map_err(FormatError::Invalid)?)))
        }
        "AvroStorage" => Storer::Files(Box::new(AvroFolder::new(ready_options(class, site.options)?, site)?)),
        "ParquetStorer" => Storer::Files(Box::new(ParquetFolder::new(site)?)),
        name => return Err(FormatError::Unsupported(format!("snout cannot store with {name}"))),
    })
}
