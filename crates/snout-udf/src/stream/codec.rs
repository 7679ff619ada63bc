//! Turns rows into a command's input, and its lines into rows.

use snout_data::{Bag, BagBuilder, Name, Value};
use snout_functions::storage::options::PigStorageOptions;
use snout_functions::storage::{PIG_STREAMING, storage};
use snout_plan::StreamEnd;

use crate::error::Blame;
use crate::java::JavaCodec;
use crate::wire::tuples_of;
use crate::{Error, Hosts};

pub(super) enum Codec {
    /// PigStreaming, with its delimiter.
    Delimited(u8),
    Java(JavaCodec),
}

/// The class and arguments of a command's serialiser, unless it is PigStreaming, which needs no Java.
pub fn java_codec(end: Option<&StreamEnd>) -> Option<&(Name, Vec<String>)> {
    end?.using.as_ref().filter(|(class, _)| storage(class) != Some(&PIG_STREAMING))
}

impl Codec {
    pub(super) fn new(hosts: &Hosts, end: Option<&StreamEnd>, writes: bool) -> Result<Codec, Error> {
        let Some((class, options)) = java_codec(end) else {
            let options: &[String] = match end {
                Some(StreamEnd { using: Some((_, options)), .. }) => options,
                _ => &[],
            };
            return Ok(Codec::Delimited(PigStorageOptions::new(options).map_err(Error::failed)?.delimiter));
        };
        let java = hosts.java().blame(class)?;
        JavaCodec::new(&java, class, options, writes).map(Codec::Java).blame(class)
    }

    pub(super) fn write(&self, rows: &Bag) -> Result<Vec<u8>, Error> {
        let mut block = Vec::new();
        match self {
            Codec::Java(codec) => {
                for bytes in codec.convert("serialize", rows)? {
                    bytes.write_text(&mut block);
                }
            }
            Codec::Delimited(delimiter) => {
                for row in rows.rows() {
                    for (index, cell) in row.iter().enumerate() {
                        cell.write_text(&mut block);
                        block.push(if index + 1 == row.len() { b'\n' } else { *delimiter });
                    }
                }
            }
        }
        Ok(block)
    }

    pub(super) fn read(&self, block: &[u8]) -> Result<Bag, Error> {
        let bytearray = |bytes: &[u8]| Value::Bytearray(bytes.into());
        match self {
            Codec::Java(codec) => {
                let rows = codec.convert("deserialize", &Bag::of_cells(lines(block).map(bytearray).collect()))?;
                Ok(tuples_of(rows))
            }
            Codec::Delimited(delimiter) => {
                let mut rows = BagBuilder::default();
                for line in lines(block) {
                    let fields = line.split(|byte| byte == delimiter);
                    rows.push(fields.map(|field| if field.is_empty() { Value::Null } else { bytearray(field) }));
                }
                Ok(rows.finish())
            }
        }
    }
}

/// A line ends with LF, CR or both.
fn lines(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (line, ending) = rest.split_at(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
        let is_line = !rest.is_empty();
        rest = ending.strip_prefix(b"\r\n").or(ending.get(1..)).unwrap_or_default();
        is_line.then_some(line)
    })
}
