//! LoadFuncs and StoreFuncs, which reach their files through Hadoop, and the serialisers of STREAM.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use snout_data::{Bag, Name, Schema, Value};

use super::session::{Handle, Session};
use crate::error::Blame;
use crate::wire::{schema_from, schema_value, tuples_of};
use crate::{Error, Facts};

/// A preview wants few rows, so batches start small and grow.
const FIRST_BATCH_ROWS: i32 = 256;

/// A loader or storer as a statement uses it.
#[derive(Clone, Copy)]
pub struct StorageUse<'a> {
    pub class: &'a str,
    pub options: &'a [String],
    /// A local path, or else what the script wrote, which may name a table.
    pub location: &'a str,
    /// The AS clause of a LOAD, or the schema of the rows that are stored.
    pub schema: Option<&'a Schema>,
}

impl StorageUse<'_> {
    fn make(&self, java: &Arc<Session>, kind: &str) -> Result<Handle, Error> {
        let location = Value::Chararray(self.location.into());
        let schema = schema_value(self.schema.map(|schema| &**schema));
        java.make(kind, self.class, self.options, &[location, path_value(&java.setup.working_folder), schema])
    }
}

fn path_value(path: &Path) -> Value {
    Value::Chararray(path.to_string_lossy().as_ref().into())
}

pub struct JavaLoader {
    class: Name,
    handle: Handle,
    batch_rows: i32,
}

impl JavaLoader {
    pub(crate) fn new(java: &Arc<Session>, used: &StorageUse<'_>) -> Result<JavaLoader, Error> {
        Ok(JavaLoader { class: used.class.into(), handle: used.make(java, "loader")?, batch_rows: FIRST_BATCH_ROWS })
    }

    pub(crate) fn schema(&self) -> Result<Option<Schema>, Error> {
        Ok(self.handle.tell("schema")?.first().and_then(schema_from))
    }

    pub(crate) fn started(self) -> Result<Self, Error> {
        self.handle.tell("start")?;
        Ok(self)
    }

    /// The next rows, of which there are none at the end.
    pub fn read(&mut self) -> Result<Bag, Error> {
        let rows = self.handle.ask("read", &[Value::Int(self.batch_rows)]).blame(&self.class)?;
        self.batch_rows = self.batch_rows.saturating_mul(4);
        Ok(tuples_of(rows))
    }
}

/// Dropping one that has started and not finished tells the class that its job failed.
pub struct JavaStorer {
    class: Name,
    handle: Handle,
    is_under_way: bool,
}

/// Where a storer says that it will write.
pub struct Destination {
    /// `None` for a storer that writes to something else, such as a database.
    pub folder: Option<PathBuf>,
    pub overwrites: bool,
}

impl JavaStorer {
    pub(crate) fn new(java: &Arc<Session>, used: &StorageUse<'_>) -> Result<JavaStorer, Error> {
        Ok(JavaStorer { class: used.class.into(), handle: used.make(java, "storer")?, is_under_way: false })
    }

    pub fn facts(&self) -> Result<Facts, Error> {
        Ok(Facts::read(&self.handle.tell("facts").blame(&self.class)?))
    }

    pub fn destination(&self) -> Result<Destination, Error> {
        let reply = self.handle.tell("destination").blame(&self.class)?;
        let folder = match reply.first() {
            None | Some(Value::Null) => None,
            Some(folder) => Some(folder.to_string().into()),
        };
        Ok(Destination { folder, overwrites: matches!(reply.last(), Some(Value::Boolean(true))) })
    }

    /// Sends what it writes in `output` to `staging`. `stand_in` is the location that it got instead, if any.
    pub fn stage(&self, output: &Path, staging: &Path, stand_in: Option<&Path>) -> Result<(), Error> {
        let stand_in = stand_in.map_or(Value::Null, path_value);
        let staged = self.handle.ask("stage", &[path_value(output), path_value(staging), stand_in]);
        staged.map(drop).blame(&self.class)
    }

    /// Has a storer that is not staged check its destination, which [`JavaStorer::stage`] does for the others.
    pub fn check(&self) -> Result<(), Error> {
        self.handle.tell("check").map(drop).blame(&self.class)
    }

    /// `reduces` chooses Pig's name for the part file.
    pub fn start(&mut self, reduces: bool) -> Result<(), Error> {
        self.is_under_way = true;
        let started = self.handle.ask("start", &[Value::Boolean(reduces)]);
        started.map(drop).blame(&self.class)
    }

    pub fn write(&mut self, rows: &Bag) -> Result<(), Error> {
        self.handle.ask_with_rows("write", rows).map(drop).blame(&self.class)
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        self.handle.tell("finish").blame(&self.class)?;
        self.is_under_way = false;
        Ok(())
    }
}

impl Drop for JavaStorer {
    fn drop(&mut self) {
        if self.is_under_way {
            // The failure that led here is the one to report.
            _ = self.handle.tell("abort");
        }
    }
}

/// A PigToStream or StreamToPig.
pub(crate) struct JavaCodec {
    class: Name,
    handle: Handle,
}

impl JavaCodec {
    pub(crate) fn new(java: &Arc<Session>, class: &str, options: &[String], writes: bool) -> Result<Self, Error> {
        let handle = java.make("codec", class, options, &[Value::Boolean(writes)])?;
        Ok(JavaCodec { class: class.into(), handle })
    }

    pub(crate) fn convert(&self, verb: &str, rows: &Bag) -> Result<Vec<Value>, Error> {
        self.handle.ask_with_rows(verb, rows).blame(&self.class)
    }
}
