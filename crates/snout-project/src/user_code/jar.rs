//! Reads a jar's table of contents, and single files from it. Nothing else in it is touched.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rawzip::{
    CompressionMethod, FileReader, RECOMMENDED_BUFFER_SIZE, ZipArchive, ZipArchiveEntryWayfinder, ZipFileHeaderRecord,
};
use rustc_hash::FxHashMap;
use snout_analysis::{Jar, JarContents};
use snout_signatures::ClassNames;
use snout_udf::FileStamp;

/// The table of a jar of 100,000 classes takes about 12 MiB.
const MAX_TABLE_BYTES: u64 = 128 << 20;
const MAX_CLASS_BYTES: u64 = 16 << 20;

/// Many scripts register the same jars, and the editor asks again whenever any file changes.
static TABLES: LazyLock<Mutex<FxHashMap<Arc<Path>, Arc<Table>>>> = LazyLock::new(Mutex::default);

pub(crate) struct Table {
    pub jar: Jar,
    /// What the manifest's `Class-Path` lists, relative to the jar's folder.
    pub companions: Vec<String>,
    /// In the order of [`ClassNames::position`].
    classes: Vec<JarEntry>,
}

#[derive(Clone, Copy)]
struct JarEntry {
    wayfinder: ZipArchiveEntryWayfinder,
    is_deflated: bool,
}

impl JarEntry {
    fn of(record: &ZipFileHeaderRecord<'_>) -> JarEntry {
        JarEntry {
            wayfinder: record.wayfinder(),
            is_deflated: record.compression_method() == CompressionMethod::DEFLATE,
        }
    }
}

impl Table {
    pub(crate) fn of(path: &Path) -> Arc<Table> {
        let stamp = FileStamp::digest([path]);
        let tables = || TABLES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = tables().get(path)
            && known.jar.stamp == stamp
        {
            return known.clone();
        }
        tracing::debug!(path = %path.display(), "listing a jar");
        let (mut companions, mut classes) = Default::default();
        let contents = list(path, &mut companions, &mut classes).unwrap_or_else(|error| {
            JarContents::Corrupt(format!("is damaged or is not a jar, so Java finds no class in it ({error})").into())
        });
        let table = Arc::new(Table { jar: Jar { path: path.into(), stamp, contents }, companions, classes });
        tables().insert(table.jar.path.clone(), table.clone());
        table
    }

    /// The jar is opened for each class, since on Windows an open file could not be rebuilt.
    pub(super) fn class_bytes(&self, class: &str) -> io::Result<Vec<u8>> {
        let position = self.jar.classes().and_then(|names| names.position(class)).ok_or(io::ErrorKind::NotFound)?;
        extract(&open(&self.jar.path, &mut vec![0; RECOMMENDED_BUFFER_SIZE])?, self.classes[position])
    }
}

/// Any one file of a jar, if it is there. Few scripts ask, so the table does not keep these names.
pub(super) fn file_bytes(path: &Path, name: &str) -> io::Result<Option<Vec<u8>>> {
    let mut buffer = vec![0; RECOMMENDED_BUFFER_SIZE];
    let archive = open(path, &mut buffer)?;
    let mut records = archive.entries(&mut buffer);
    while let Some(record) = records.next_entry().map_err(io::Error::other)? {
        if record.file_path().as_ref() == name.as_bytes() {
            return extract(&archive, JarEntry::of(&record)).map(Some);
        }
    }
    Ok(None)
}

fn open(path: &Path, buffer: &mut [u8]) -> io::Result<ZipArchive<FileReader>> {
    ZipArchive::from_file(File::open(path)?, buffer).map_err(io::Error::other)
}

fn list(path: &Path, companions: &mut Vec<String>, classes: &mut Vec<JarEntry>) -> io::Result<JarContents> {
    let mut buffer = vec![0; RECOMMENDED_BUFFER_SIZE];
    let archive = open(path, &mut buffer)?;
    if archive.eocd_offset().saturating_sub(archive.directory_offset()) > MAX_TABLE_BYTES {
        let cause = format!("is not read, as its list of files is past the limit of {} MiB", MAX_TABLE_BYTES >> 20);
        return Ok(JarContents::Unread(cause.into()));
    }
    let (mut names, mut records) = (ClassNames::default(), archive.entries(&mut buffer));
    while let Some(record) = records.next_entry().map_err(io::Error::other)? {
        let entry = JarEntry::of(&record);
        match str::from_utf8(record.file_path().as_ref()).unwrap_or_default() {
            "META-INF/MANIFEST.MF" if companions.is_empty() => {
                *companions = class_path_of(&extract(&archive, entry).unwrap_or_default());
            }
            name if names.add_path(name) => classes.push(entry),
            _ => {}
        }
    }
    Ok(JarContents::Classes(Arc::new(names.sorted())))
}

fn extract(archive: &ZipArchive<FileReader>, entry: JarEntry) -> io::Result<Vec<u8>> {
    let file = archive.get_entry(entry.wayfinder).map_err(io::Error::other)?;
    if entry.is_deflated {
        read_limited(file.verifying_reader(flate2::read::DeflateDecoder::new(file.reader())))
    } else {
        read_limited(file.verifying_reader(file.reader()))
    }
}

pub(super) fn read_limited(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(MAX_CLASS_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_CLASS_BYTES {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", MAX_CLASS_BYTES >> 20)));
    }
    Ok(bytes)
}

fn class_path_of(manifest: &[u8]) -> Vec<String> {
    // A line that starts with a blank continues the line before it.
    let unfolded = String::from_utf8_lossy(manifest).replace("\r\n", "\n").replace("\n ", "");
    let list = unfolded.lines().find_map(|line| line.strip_prefix("Class-Path:")).unwrap_or_default();
    list.split_whitespace().map(str::to_owned).collect()
}
