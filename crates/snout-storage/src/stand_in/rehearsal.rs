//! A STORE whose output is thrown away, so that a test fails where a run would.

use std::path::Path;

use snout_data::{Release, Schema, Tuple};
use snout_functions::storage::avro::{AvroOptions, Consequence};
use snout_plan::{Class, StorageCall};

use crate::formats::avro;
use crate::{FileError, FileSystem, FormatError, Output, Overwrite, StoreSite, Storer, storer};

impl FileSystem {
    /// Fails as a STORE of these rows would. Where the rows are not known, only the schema is judged. A storer that
    /// snout cannot run passes, and so does a schema of which a part cannot be seen.
    pub fn rehearse_store(
        &self,
        call: &StorageCall,
        release: Release,
        folder: Option<&Path>,
        schema: Option<&Schema>,
        rows: Option<&[Tuple]>,
    ) -> Result<(), FileError> {
        let Class::Bundled(class) = call.class else { return Ok(()) };
        if schema.is_some_and(|schema| schema.iter().any(|field| field.ty.unseen_within().is_some())) {
            return Ok(());
        }
        // A schema file that is only on the cluster is no fault of the script.
        let Ok(call) = self.stand_in_storer(call, folder) else { return Ok(()) };
        let storer = match storer(class, &StoreSite { options: &call.options, schema, release }) {
            Err(FormatError::Unsupported(_)) => return Ok(()),
            storer => storer?,
        };
        let Some(rows) = rows else {
            if let (Some(Ok(options)), Some(schema)) = (AvroOptions::of(class, &call.options), schema)
                && let Some(misfit) = options.in_release(release).misfit(schema)
                && misfit.consequence >= Consequence::FailsOnValue
            {
                return Err(avro::refusal(misfit.message).into());
            }
            return Ok(());
        };
        self.write_and_discard(storer, rows)
    }

    fn write_and_discard(&self, storer: Storer, rows: &[Tuple]) -> Result<(), FileError> {
        match storer {
            Storer::Delimited(_) => {}
            Storer::Records(format) => {
                for row in rows {
                    format.write(row, &mut Vec::new())?;
                }
            }
            Storer::Files(format) => {
                let overlay = FileSystem::overlay(self.working_folder());
                let mut output = overlay.output("snout://rehearsal", None, Overwrite::JobOutput)?;
                let mut writer = format.create(&mut output, Output::part_name(false))?;
                for row in rows {
                    writer.write(row, &mut output)?;
                }
                writer.finish(&mut output)?;
            }
        }
        Ok(())
    }
}
