//! The header line that piggybank's loaders can skip.

use memchr::memmem;

use super::first_line;
use crate::{ColumnLayout, FormatError, InputFile, LineFormat, Lines, Parsed, Row};

/// Skips the first line of a LOAD and every line that equals it, as piggybank's loaders do.
pub(super) struct AfterHeader<F> {
    format: F,
    header: Option<Vec<u8>>,
    covers_all_files: bool,
}

/// Whether Pig puts small files in one split. Only the first split skips headers.
/// See the conformance case header-splits/no-split-combination.
pub(super) fn combines_files(file: &InputFile) -> bool {
    file.properties.get("pig.splitCombination") != Some("false")
        && file.properties.get("pig.noSplitCombination") != Some("true")
}

impl<F: LineFormat + 'static> AfterHeader<F> {
    pub(super) fn wrap_if(skips_header: bool, format: F) -> Box<dyn LineFormat> {
        if skips_header {
            Box::new(AfterHeader { format, header: None, covers_all_files: true })
        } else {
            Box::new(format)
        }
    }
}

impl<F: LineFormat> LineFormat for AfterHeader<F> {
    fn begin(&mut self, files: &[InputFile]) -> Result<(), FormatError> {
        self.header = first_line(files)?;
        self.covers_all_files = files.first().is_none_or(combines_files);
        Ok(())
    }

    fn for_later_files(&self) -> Option<&dyn LineFormat> {
        if self.covers_all_files { None } else { Some(&self.format) }
    }

    fn parse(&self, line: &[u8], row: &mut Row<'_>) -> Result<Parsed, FormatError> {
        if self.header.as_deref() == Some(line) { Ok(Parsed::Skipped) } else { self.format.parse(line, row) }
    }

    fn quoted_delimiter(&self, lines: &Lines) -> Option<u8> {
        let delimiter = self.format.quoted_delimiter(lines)?;
        memmem::find(lines.bytes(), self.header.as_deref()?).is_none().then_some(delimiter)
    }

    fn columns(&self) -> Option<ColumnLayout> {
        Some(ColumnLayout { skips_header: true, ..self.format.columns()? })
    }

    fn misreading(&self, line: &[u8]) -> Option<String> {
        self.format.misreading(line)
    }
}
