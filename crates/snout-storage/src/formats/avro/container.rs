//! The frame of an Avro data file: a header with the schema, and then compressed blocks of rows.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};

use apache_avro::Codec;
use snout_functions::storage::avro::AvroSchema;

use crate::FormatError;
use crate::stored_schema::MOST_BYTES;

const MAGIC: [u8; 4] = *b"Obj\x01";
const SCHEMA_KEY: &str = "avro.schema";
const CODEC_KEY: &str = "avro.codec";

/// What stands between blocks. It is the same in every file so that equal runs write equal bytes.
const SYNC_MARKER: [u8; 16] = *b"\x9d\x1c\xe2snout\xf7\x03\x5b\xa8\xc4\x71\x0e\xd6";

pub(super) type Metadata = BTreeMap<String, Vec<u8>>;

pub(super) fn damaged(cause: &str) -> FormatError {
    FormatError::Invalid(format!("the Avro file is damaged: {cause}"))
}

fn cut_short(error: io::Error) -> FormatError {
    if error.kind() == io::ErrorKind::UnexpectedEof { damaged("it ends too early") } else { error.into() }
}

#[inline]
pub(super) fn read_long(bytes: &mut impl Read) -> Result<i64, FormatError> {
    let mut zigzag = 0u64;
    for shift in (0..64).step_by(7) {
        let [byte] = read_array(bytes)?;
        zigzag |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Ok((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64));
        }
    }
    Err(damaged("a number is too long"))
}

#[inline]
pub(super) fn read_array<const N: usize>(bytes: &mut impl Read) -> Result<[u8; N], FormatError> {
    let mut array = [0; N];
    bytes.read_exact(&mut array).map_err(cut_short)?;
    Ok(array)
}

pub(super) fn read_length(bytes: &mut impl Read) -> Result<u64, FormatError> {
    read_long(bytes)?.try_into().map_err(|_| damaged("a length is negative"))
}

/// The number of items in the next block of an array or map, which is 0 at its end.
pub(super) fn read_item_count(bytes: &mut impl Read) -> Result<u64, FormatError> {
    let count = read_long(bytes)?;
    if count < 0 {
        // A negative count is followed by the size of the block.
        read_long(bytes)?;
    }
    Ok(count.unsigned_abs())
}

/// Memory grows with the bytes that are really there, whatever length a damaged file gives.
fn read_bytes(bytes: &mut impl Read) -> Result<Vec<u8>, FormatError> {
    let (length, mut read) = (read_length(bytes)?, Vec::new());
    bytes.take(length).read_to_end(&mut read)?;
    if (read.len() as u64) < length { Err(damaged("it ends too early")) } else { Ok(read) }
}

pub(super) fn write_long(number: i64, out: &mut Vec<u8>) {
    let mut zigzag = ((number << 1) ^ (number >> 63)) as u64;
    while zigzag >= 0x80 {
        out.push(zigzag as u8 | 0x80);
        zigzag >>= 7;
    }
    out.push(zigzag as u8);
}

pub(super) fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    write_long(bytes.len() as i64, out);
    out.extend_from_slice(bytes);
}

/// An Avro file whose header has been read.
pub(super) struct Container {
    bytes: BufReader<Box<dyn Read + Send>>,
    metadata: Metadata,
    marker: [u8; 16],
}

impl Container {
    pub(super) fn open(bytes: Box<dyn Read + Send>) -> Result<Container, FormatError> {
        let mut bytes = BufReader::new(bytes);
        let mut header = (&mut bytes).take(MOST_BYTES);
        if read_array(&mut header).ok() != Some(MAGIC) {
            return Err(FormatError::Invalid("it is not an Avro file".into()));
        }
        let mut metadata = Metadata::new();
        while let count @ 1.. = read_item_count(&mut header)? {
            for _ in 0..count {
                let key = String::from_utf8_lossy(&read_bytes(&mut header)?).into_owned();
                metadata.insert(key, read_bytes(&mut header)?);
            }
        }
        let marker = read_array(&mut header)?;
        Ok(Container { bytes, metadata, marker })
    }

    pub(super) fn schema(&self) -> Result<AvroSchema, FormatError> {
        let text = self.metadata.get(SCHEMA_KEY).ok_or_else(|| damaged("it has no schema"))?;
        AvroSchema::parse_with_any_names(&String::from_utf8_lossy(text))
            .map_err(|cause| FormatError::Invalid(format!("its Avro schema is not valid: {cause}")))
    }

    fn next_block(&mut self) -> Result<Option<Block>, FormatError> {
        if self.bytes.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let (rows, compressed) = (read_length(&mut self.bytes)?, read_bytes(&mut self.bytes)?);
        if read_array(&mut self.bytes)? != self.marker {
            return Err(damaged("a block does not end in the file's marker"));
        }
        let name = self.metadata.get(CODEC_KEY).map_or("null".into(), |name| String::from_utf8_lossy(name));
        let Ok(codec) = name.parse::<Codec>() else {
            return Err(FormatError::Unsupported(format!("snout cannot decompress Avro's codec `{name}`")));
        };
        Ok(Some(Block { rows, compressed, codec }))
    }
}

impl Iterator for Container {
    type Item = Result<Block, FormatError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_block().transpose()
    }
}

pub(super) struct Block {
    pub(super) rows: u64,
    pub(super) compressed: Vec<u8>,
    codec: Codec,
}

impl Block {
    pub(super) fn decompress(self) -> Result<Vec<u8>, FormatError> {
        let mut bytes = self.compressed;
        self.codec.decompress(&mut bytes).map_err(|error| damaged(&error.to_string()))?;
        Ok(bytes)
    }
}

pub(super) fn write_header(
    schema: &AvroSchema,
    codec: Codec,
    mut metadata: Metadata,
    file: &mut dyn Write,
) -> io::Result<()> {
    metadata.insert(SCHEMA_KEY.into(), schema.text().into_bytes());
    metadata.insert(CODEC_KEY.into(), <&str>::from(codec).into());
    let mut header = MAGIC.to_vec();
    write_long(metadata.len() as i64, &mut header);
    for (key, value) in metadata {
        write_bytes(key.as_bytes(), &mut header);
        write_bytes(&value, &mut header);
    }
    header.push(0);
    header.extend(SYNC_MARKER);
    file.write_all(&header)
}

pub(super) fn write_block(rows: usize, compressed: &[u8], file: &mut dyn Write) -> io::Result<()> {
    let mut block = Vec::new();
    write_long(rows as i64, &mut block);
    write_bytes(compressed, &mut block);
    block.extend(SYNC_MARKER);
    file.write_all(&block)
}
