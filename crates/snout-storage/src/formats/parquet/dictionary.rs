//! Reads a column of strings as positions in its dictionary, so that no string is copied for each row.
//!
//! The library gives only the values themselves. So it is shown the pages as those of a column of ints, with a
//! dictionary in which each entry is its own position.

use std::sync::Arc;

use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::{ColumnReader, get_column_reader};
use parquet::errors::Result as ParquetResult;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::schema::types::{ColumnDescriptor, Type as StoredType};
use snout_data::batch::{Column, ColumnBuilder};

use super::damaged;
use crate::FormatError;

/// Strings are copied 32 bytes at a time where their buffer is long enough.
const PADDING: [u8; 32] = [b' '; 32];

/// A reader for one column chunk.
pub(super) struct ChunkReader {
    pub(super) values: ColumnReader,
    pub(super) gives: Gives,
}

pub(super) enum Gives {
    Values,
    Positions(Dictionary),
    /// No value is null, and nothing else matters about them, so the chunk is not read.
    Nothing,
}

pub(super) struct Dictionary {
    pub(super) entries: Column,
    pub(super) len: usize,
}

impl ChunkReader {
    pub(super) fn of_values(chunk: &ColumnChunkMetaData, pages: Box<dyn PageReader>) -> ChunkReader {
        ChunkReader { values: get_column_reader(chunk.column_descr_ptr(), pages), gives: Gives::Values }
    }

    /// The dictionary has bytearrays. The chunk must be [all in its dictionary](is_all_in_dictionary).
    pub(super) fn of_positions(
        chunk: &ColumnChunkMetaData,
        mut pages: Box<dyn PageReader>,
    ) -> Result<ChunkReader, FormatError> {
        if !pages.peek_next_page()?.is_some_and(|page| page.is_dict) {
            return Ok(ChunkReader::of_values(chunk, pages));
        }
        let Some(Page::DictionaryPage { buf, num_values, .. }) = pages.get_next_page()? else { return Err(damaged()) };
        let dictionary = Dictionary::read(&buf, num_values as usize).ok_or_else(damaged)?;
        let positions: Vec<u8> = (0..num_values).flat_map(u32::to_le_bytes).collect();
        let first =
            Page::DictionaryPage { buf: positions.into(), num_values, encoding: Encoding::PLAIN, is_sorted: false };
        let (strings, ints) = (chunk.column_descr(), StoredType::primitive_type_builder("position", Physical::INT32));
        let ints = ColumnDescriptor::new(Arc::new(ints.build()?), strings.max_def_level(), 0, strings.path().clone());
        let values = get_column_reader(Arc::new(ints), Box::new(PositionPages { first: Some(first), rest: pages }));
        Ok(ChunkReader { values, gives: Gives::Positions(dictionary) })
    }
}

/// Whether a chunk has strings, and every page of them refers to the dictionary.
pub(super) fn is_all_in_dictionary(chunk: &ColumnChunkMetaData) -> bool {
    // Without the statistics, the encodings of the pages are listed together with those of their levels.
    #[expect(deprecated)]
    let is_of_levels = |encoding| matches!(encoding, Encoding::RLE | Encoding::BIT_PACKED);
    let encodings = chunk.page_encoding_stats_mask().unwrap_or(chunk.encodings_mask());
    chunk.column_type() == Physical::BYTE_ARRAY
        && encodings.encodings().any(uses_dictionary)
        && encodings.encodings().all(|encoding| uses_dictionary(encoding) || is_of_levels(encoding))
}

fn uses_dictionary(encoding: Encoding) -> bool {
    matches!(encoding, Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY)
}

impl Dictionary {
    /// Each entry of the page is a length of four bytes and then the string.
    fn read(mut page: &[u8], len: usize) -> Option<Dictionary> {
        let mut entries = ColumnBuilder::default();
        for _ in 0..len {
            let (length, rest) = page.split_first_chunk()?;
            let (entry, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            entries.push_bytearray(entry);
            page = rest;
        }
        entries.push_bytearray(&PADDING);
        Some(Dictionary { entries: entries.finish(), len })
    }
}

/// The pages of a chunk, with another dictionary.
struct PositionPages {
    first: Option<Page>,
    rest: Box<dyn PageReader>,
}

impl Iterator for PositionPages {
    type Item = ParquetResult<Page>;

    fn next(&mut self) -> Option<ParquetResult<Page>> {
        self.get_next_page().transpose()
    }
}

impl PageReader for PositionPages {
    fn get_next_page(&mut self) -> ParquetResult<Option<Page>> {
        if self.first.is_some() {
            return Ok(self.first.take());
        }
        match self.rest.get_next_page()? {
            Some(page) if !uses_dictionary(page.encoding()) || page.is_dictionary_page() => {
                Err(parquet::errors::ParquetError::General("a page's encoding is not listed in the footer".into()))
            }
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> ParquetResult<Option<PageMetadata>> {
        if self.first.is_some() {
            return Ok(Some(PageMetadata { num_rows: None, num_levels: None, is_dict: true }));
        }
        self.rest.peek_next_page()
    }

    fn skip_next_page(&mut self) -> ParquetResult<()> {
        if self.first.take().is_some() { Ok(()) } else { self.rest.skip_next_page() }
    }
}
