//! LoadFuncs and StoreFuncs, which reach their files through Hadoop, and the serialisers of STREAM.

use std::path::Path;
use std::sync::Arc;

use snout_data::{Bag, Name, Schema, Value};

use super::session::{Handle, Session};
use crate::Error;
use crate::wire::{schema_from, schema_value};

/// A preview wants few rows, so batches start small and grow.
const FIRST_BATCH_ROWS: i32 = 256;

pub struct JavaLoader {
    class: Name,
    handle: Handle,
    batch_rows: i32,
}

pub struct JavaStorer {
    class: Name,
    handle: Handle,
}

impl JavaLoader {
    pub(crate) fn new(java: &Arc<Session>, class: &str, options: &[String], location: &str) -> Result<Self, Error> {
        let folder = java.setup.working_folder.to_string_lossy();
        let handle = java.make("loader", class, options, |request| request.text(location).text(&folder))?;
        Ok(JavaLoader { class: class.into(), handle, batch_rows: FIRST_BATCH_ROWS })
    }

    pub(crate) fn schema(&self) -> Result<Option<Schema>, Error> {
        Ok(self.handle.tell("schema")?.first().and_then(schema_from))
    }

    pub(crate) fn started(self, schema: Option<&Schema>) -> Result<Self, Error> {
        self.handle.ask("start", |request| request.value(&schema_value(schema.map(|schema| &**schema))))?;
        Ok(self)
    }

    /// The next rows, of which there are none at the end.
    pub fn read(&mut self) -> Result<Bag, Error> {
        let rows = self.handle.ask("read", |request| request.value(&Value::Int(self.batch_rows)));
        self.batch_rows = self.batch_rows.saturating_mul(4);
        let tuple = |row| if let Value::Tuple(row) = row { Some(row) } else { None };
        Ok(rows.map_err(|error| error.of(&self.class))?.into_iter().filter_map(tuple).collect())
    }
}

impl JavaStorer {
    pub(crate) fn new(
        java: &Arc<Session>,
        class: &str,
        options: &[String],
        folder: &Path,
        schema: Option<&Schema>,
        reduces: bool,
    ) -> Result<JavaStorer, Error> {
        let schema = schema_value(schema.map(|schema| &**schema));
        let handle = java.make("storer", class, options, |request| {
            request.text(&folder.to_string_lossy()).value(&schema).value(&Value::Boolean(reduces))
        })?;
        Ok(JavaStorer { class: class.into(), handle })
    }

    pub fn write(&mut self, rows: &Bag) -> Result<(), Error> {
        self.handle.ask("write", |request| request.rows(rows.rows())).map(drop).map_err(|error| error.of(&self.class))
    }

    pub fn finish(self) -> Result<(), Error> {
        self.handle.tell("finish").map(drop).map_err(|error| error.of(&self.class))
    }
}

/// A PigToStream or StreamToPig.
pub(crate) struct JavaCodec {
    class: Name,
    handle: Handle,
}

impl JavaCodec {
    pub(crate) fn new(java: &Arc<Session>, class: &str, options: &[String], writes: bool) -> Result<Self, Error> {
        let handle = java.make("codec", class, options, |request| request.value(&Value::Boolean(writes)))?;
        Ok(JavaCodec { class: class.into(), handle })
    }

    pub(crate) fn convert(&self, verb: &str, rows: &Bag) -> Result<Vec<Value>, Error> {
        self.handle.ask(verb, |request| request.rows(rows.rows())).map_err(|error| error.of(&self.class))
    }
}
