//! Compression, which a file's ending chooses.

use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use bzip2::read::MultiBzDecoder;
use bzip2::write::BzEncoder;
use flate2::read::{MultiGzDecoder, ZlibDecoder};
use flate2::write::{GzEncoder, ZlibEncoder};

use super::hadoop_snappy;
use crate::PartFile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Bzip2,
    Deflate,
    Snappy,
    Zstandard,
}

impl Compression {
    pub fn of(path: &Path) -> Option<Compression> {
        match path.extension()?.to_str()? {
            "gz" => Some(Compression::Gzip),
            "bz2" | "bz" => Some(Compression::Bzip2),
            "deflate" => Some(Compression::Deflate),
            "snappy" => Some(Compression::Snappy),
            "zst" => Some(Compression::Zstandard),
            _ => None,
        }
    }

    /// The compression that a Hadoop class, as named by `output.compression.codec`, stands for.
    pub fn of_codec(class: &str) -> Option<Compression> {
        match class.strip_prefix("org.apache.hadoop.io.compress.")? {
            "GzipCodec" => Some(Compression::Gzip),
            "BZip2Codec" => Some(Compression::Bzip2),
            "DefaultCodec" | "DeflateCodec" => Some(Compression::Deflate),
            "SnappyCodec" => Some(Compression::Snappy),
            "ZStandardCodec" => Some(Compression::Zstandard),
            _ => None,
        }
    }

    /// The ending of a part file, with its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Compression::Gzip => ".gz",
            Compression::Bzip2 => ".bz2",
            Compression::Deflate => ".deflate",
            Compression::Snappy => ".snappy",
            Compression::Zstandard => ".zst",
        }
    }

    pub(super) fn decoder(self, bytes: impl Read + Send + 'static) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Compression::Gzip => Box::new(MultiGzDecoder::new(bytes)),
            Compression::Bzip2 => Box::new(MultiBzDecoder::new(bytes)),
            Compression::Deflate => Box::new(ZlibDecoder::new(bytes)),
            Compression::Snappy => Box::new(hadoop_snappy::Decoder::new(bytes)),
            Compression::Zstandard => Box::new(zstd::Decoder::new(bytes)?),
        })
    }

    pub(super) fn encoder(self, file: Box<dyn PartFile>) -> io::Result<Box<dyn PartFile>> {
        Ok(match self {
            Compression::Gzip => Encoder::boxed(GzEncoder::new(file, Default::default()), GzEncoder::finish),
            Compression::Bzip2 => Encoder::boxed(BzEncoder::new(file, bzip2::Compression::best()), BzEncoder::finish),
            Compression::Deflate => Encoder::boxed(ZlibEncoder::new(file, Default::default()), ZlibEncoder::finish),
            Compression::Snappy => Encoder::boxed(hadoop_snappy::Encoder(file), |encoder| Ok(encoder.0)),
            Compression::Zstandard => {
                Encoder::boxed(zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?, zstd::Encoder::finish)
            }
        })
    }
}

type Finish<E> = fn(E) -> io::Result<Box<dyn PartFile>>;

struct Encoder<E: Write> {
    encoder: BufWriter<E>,
    finish: Finish<E>,
}

impl<E: Write + Send + 'static> Encoder<E> {
    fn boxed(encoder: E, finish: Finish<E>) -> Box<dyn PartFile> {
        Box::new(Encoder { encoder: BufWriter::with_capacity(1 << 16, encoder), finish })
    }
}

impl<E: Write> Write for Encoder<E> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.encoder.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.encoder.flush()
    }
}

impl<E: Write + Send> PartFile for Encoder<E> {
    fn finish(self: Box<Self>) -> io::Result<()> {
        let encoder = self.encoder.into_inner().map_err(io::IntoInnerError::into_error)?;
        let file = (self.finish)(encoder)?;
        file.finish()
    }
}
