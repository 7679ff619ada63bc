//! What other crates know about a call of a loader or storer, so that none of them compares a class's name.

use super::options::field_delimiter;

/// The facts of one call: a class with its constructor's arguments. See [`super::Storage::facts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StorageFacts<'a> {
    /// What the path of the LOAD or STORE names.
    pub target: Target,
    /// How a row's fields are laid out, for a format that tells fields apart only by their position.
    pub layout: Option<Layout<'a>>,
    /// Whether the data is nothing but unquoted lines of delimited fields, so that an empty field is null.
    pub is_plain_text: bool,
    /// Whether the loader returns each whole line as one field.
    pub reads_whole_lines: bool,
    /// Whether the loader finds each column by the name that it was stored under.
    pub reads_by_name: bool,
    /// Whether each value that the loader gives already has the type in the loader's own schema.
    pub gives_own_types: bool,
    /// Whether the names of the columns may end up in the output, as a header, a schema or a table's columns.
    pub may_write_names: bool,
    /// The column that the loader puts before the data's own, such as `INPUT_FILE_NAME` for `-tagFile`.
    pub tag_column: Option<&'static str>,
    /// Whether the storer replaces an output that exists.
    pub overwrites: bool,
    /// Whether the storer spreads its files over folders inside its output.
    pub writes_subfolders: bool,
    /// Whether the loader adds a Hive table's partition columns to those in the files.
    pub adds_partition_columns: bool,
    /// Whether Pig is known to refuse a malformed path while it parses the script.
    pub parses_path_early: bool,
    /// Whether the loader is known to be neither an IndexableLoadFunc nor a CollectableLoadFunc, which
    /// `USING 'merge-sparse'` and `USING 'collected'` need.
    pub lacks_key_access: bool,
}

/// What the path of a LOAD or STORE names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Files,
    HiveTable,
    HBaseTable,
    AccumuloTable,
    /// A list of rows in the memory of a Java unit test.
    Memory,
    /// The class ignores the path, as DBStorage does.
    Nothing,
}

/// How a row's fields are laid out. A loader reads each field where a storer with an equal layout wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout<'a> {
    /// Lines of fields, with this byte between them.
    Delimited(u8),
    /// Lines of fields whose delimiter cannot be decoded, for example because it is an unset parameter.
    DelimitedAsWritten(&'a str),
    Json,
    BinStorage,
    InterStorage,
}

impl<'a> Layout<'a> {
    /// The layout of a class whose first argument is its delimiter.
    pub(super) fn delimited(options: &'a [String], default: u8) -> Layout<'a> {
        let Some(written) = options.first() else { return Layout::Delimited(default) };
        match field_delimiter(written) {
            Ok(delimiter) => Layout::Delimited(delimiter),
            Err(_) => Layout::DelimitedAsWritten(written),
        }
    }
}

impl StorageFacts<'_> {
    /// What to assume of a class about which nothing more is known, such as one of the user's.
    pub const DEFAULT: StorageFacts<'static> = StorageFacts {
        target: Target::Files,
        layout: None,
        is_plain_text: false,
        reads_whole_lines: false,
        reads_by_name: false,
        gives_own_types: false,
        may_write_names: true,
        tag_column: None,
        overwrites: false,
        writes_subfolders: false,
        adds_partition_columns: false,
        parses_path_early: false,
        lacks_key_access: false,
    };

    /// Whether the path names files, rather than a table or nothing.
    pub fn uses_files(&self) -> bool {
        self.target == Target::Files
    }

    /// Whether a STORE fails if its output exists.
    pub fn needs_new_folder(&self) -> bool {
        self.uses_files() && !self.overwrites
    }

    /// The byte between fields, however the script spells it: `'\t'`, `'\\t'` and `'\u0009'` are all a tab.
    pub fn delimiter(&self) -> Option<u8> {
        match self.layout {
            Some(Layout::Delimited(delimiter)) => Some(delimiter),
            _ => None,
        }
    }

    /// The delimiter, if the data is [plain text](Self::is_plain_text).
    pub fn plain_delimiter(&self) -> Option<u8> {
        if self.is_plain_text { self.delimiter() } else { None }
    }
}
