//! Reads the schema at the end of a Parquet file, and nothing else.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use parquet::file::FOOTER_SIZE;
use parquet::file::metadata::{FooterTail, ParquetMetaDataReader};
use parquet::schema::types::TypePtr;

use super::{guarded, not_parquet};
use crate::stored_schema::MOST_BYTES;
use crate::{FormatError, InputFile};

/// The schema begins the footer. The statistics that follow it may take megabytes.
const USUAL_SCHEMA_BYTES: u64 = 32 << 10;

pub(super) fn read_schema(input: &InputFile) -> Result<TypePtr, FormatError> {
    let (mut file, mut tail) = (File::open(&input.physical)?, [0; FOOTER_SIZE]);
    let end = input.size.checked_sub(FOOTER_SIZE as u64).ok_or_else(|| not_parquet("it is too short"))?;
    file.seek(SeekFrom::Start(end))?;
    file.read_exact(&mut tail)?;
    let length = FooterTail::try_new(&tail).map_err(not_parquet)?.metadata_length() as u64;
    let start = end.checked_sub(length).ok_or_else(|| not_parquet("its footer is longer than the file"))?;
    let mut decode_first = |most_bytes: u64| {
        let mut footer = vec![0; length.min(most_bytes) as usize];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut footer)?;
        guarded(|| Ok(ParquetMetaDataReader::decode_schema(&footer).map_err(not_parquet)?.root_schema_ptr()))
    };
    decode_first(USUAL_SCHEMA_BYTES).or_else(|_| decode_first(MOST_BYTES))
}
