//! Which column of a STORE each column of a LOAD reads back.

use snout_analysis::{Analysis, Key, positions_named, unprefixed};
use snout_data::{Field, FieldName, Schema, Type};
use snout_functions::storage::options::{MultiOptions, field_delimiter};
use snout_functions::storage::{Format, Layout};
use snout_plan::{Class, NodeId, Operator, StorageCall};

use super::storage_facts;

/// The rows that a LOAD reads or a STORE writes, and the class that does it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RowFormat {
    pub call: StorageCall,
    pub schema: Option<Schema>,
    /// A LOAD's schema is written after AS.
    pub is_declared: bool,
}

/// What a column at one end of stored data is at the other end.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Counterpart {
    Column(Key),
    /// The LOAD does not read the column, or the STORE does not write it.
    Absent,
    /// The formats or the schemas do not tell.
    Unknown,
}

/// How a LOAD finds the columns of a STORE.
pub(crate) struct Pairing<'a> {
    load: &'a RowFormat,
    store: &'a RowFormat,
    rule: PairingRule,
}

#[derive(PartialEq, Eq)]
enum PairingRule {
    ByPosition,
    ByName,
    Unknown,
}

impl RowFormat {
    /// `None` for a node that is neither a LOAD nor a STORE.
    pub(crate) fn of(analysis: &Analysis, node: NodeId) -> Option<RowFormat> {
        let (call, is_declared) = match analysis.operator(node)? {
            Operator::Load(load) => (&load.loader, load.declared.is_some()),
            Operator::Store(store) => (&store.storer, false),
            _ => return None,
        };
        Some(RowFormat { call: call.clone(), schema: analysis.schema(node).cloned(), is_declared })
    }

    /// The columns whose positions are known, which are those before the first run of unseen columns.
    pub(crate) fn placed_columns(&self) -> &[Field] {
        let fields = self.schema.as_deref().unwrap_or_default();
        let unseen = fields.iter().position(|field| matches!(field.ty, Type::UnseenColumns(_)));
        &fields[..unseen.unwrap_or(fields.len())]
    }

    /// The number of columns, if they can be counted.
    pub(crate) fn width(&self) -> Option<usize> {
        let schema = self.schema.as_ref()?;
        schema.unseen_columns().is_none().then_some(schema.len())
    }

    pub(crate) fn format(&self) -> Option<Format> {
        match self.call.class {
            Class::Bundled(storage) => storage.format,
            Class::User(_) => None,
        }
    }

    /// The layout of the fields, also for the classes that only write delimited lines in some special way.
    pub(crate) fn layout(&self) -> Option<Layout<'_>> {
        let written = match self.format() {
            Some(Format::MultiStorage) => self.call.options.get(3).map_or("\t", String::as_str),
            Some(Format::IndexedStorage) => self.call.options.first()?,
            _ => return storage_facts(&self.call).layout,
        };
        Some(match field_delimiter(written) {
            Ok(delimiter) => Layout::Delimited(delimiter),
            Err(_) => Layout::DelimitedAsWritten(written),
        })
    }

    /// Whether one class with the same arguments both writes and reads, so that it gives back the columns in order.
    pub(crate) fn has_class_of(&self, other: &RowFormat) -> bool {
        self.call == other.call && storage_facts(&self.call).uses_files()
    }

    pub(crate) fn delimiter(&self) -> Option<u8> {
        if let Some(Layout::Delimited(delimiter)) = self.layout() { Some(delimiter) } else { None }
    }

    /// The placed columns of a STORE as a LOAD gets them: after its tag, and without those that the storer omits.
    pub(crate) fn columns_read_by(&self, load: &RowFormat) -> Vec<Field> {
        let mut columns = Vec::from_iter(load.tag_column().map(|name| Field::named(name, Type::Chararray)));
        let omitted = self.omitted_columns();
        for (position, column) in self.placed_columns().iter().enumerate() {
            if !omitted.contains(&position) {
                columns.push(column.clone());
            }
        }
        columns
    }

    /// Whether the script lists a LOAD's columns in their order, after AS or as JsonLoader's argument.
    pub(crate) fn lists_positions(&self) -> bool {
        self.is_declared || (self.layout() == Some(Layout::Json) && !self.call.options.is_empty())
    }

    /// The positions of the columns that a storer leaves out of its lines, in order.
    fn omitted_columns(&self) -> Vec<usize> {
        let mut omitted = Vec::new();
        if self.format() == Some(Format::MultiStorage)
            && let Ok(options) = MultiOptions::new(&self.call.options)
            && options.removes_keys
        {
            omitted.extend(options.keys.iter().filter_map(|key| usize::try_from(*key).ok()));
        }
        omitted.sort_unstable();
        omitted.dedup();
        omitted
    }

    /// The column that a loader puts before those of the data.
    pub(crate) fn tag_column(&self) -> Option<&'static str> {
        storage_facts(&self.call).tag_column
    }

    fn is_position_known(&self, position: usize) -> bool {
        self.schema.is_none() || self.width().is_some() || position < self.placed_columns().len()
    }

    fn name_at(&self, position: usize) -> Option<&str> {
        Some(self.schema.as_ref()?.get(position)?.name()?)
    }

    fn column_at(&self, position: usize) -> Counterpart {
        match self.width() {
            Some(width) if position >= width => Counterpart::Absent,
            _ if self.is_position_known(position) => Counterpart::Column(Key::At(position)),
            _ => Counterpart::Unknown,
        }
    }

    fn column_named(&self, name: &str) -> Counterpart {
        let Some(row) = &self.schema else { return Counterpart::Unknown };
        match positions_named(row, name)[..] {
            [only] => Counterpart::Column(Key::At(only)),
            _ if row.iter().any(|field| matches!(field.name, FieldName::Unseen(_))) => {
                Counterpart::Column(Key::Named(name.into()))
            }
            _ => Counterpart::Unknown,
        }
    }
}

impl<'a> Pairing<'a> {
    pub(crate) fn new(load: &'a RowFormat, store: &'a RowFormat) -> Pairing<'a> {
        let loader = storage_facts(&load.call);
        // An AS renames the columns of a file's own schema in their order, whatever their names are.
        let renames_in_order = load.is_declared && loader.uses_files() && load.call.options.is_empty();
        let rule = if load.layout().is_some() && load.layout() == store.layout() {
            PairingRule::ByPosition
        } else if loader.reads_by_name {
            if renames_in_order { PairingRule::ByPosition } else { PairingRule::ByName }
        } else {
            PairingRule::Unknown
        };
        Pairing { load, store, rule }
    }

    pub(crate) fn is_by_position(&self) -> bool {
        self.rule == PairingRule::ByPosition
    }

    /// The STORE's column that a column of the LOAD reads.
    pub(crate) fn stored(&self, loaded: &Key) -> Counterpart {
        match (loaded, &self.rule) {
            (Key::Rows, _) => Counterpart::Column(Key::Rows),
            (Key::Named(name), _) => self.store.column_named(name),
            (Key::At(position), PairingRule::ByPosition) if self.load.is_position_known(*position) => {
                match self.stored_position(*position) {
                    Some(position) => self.store.column_at(position),
                    None => Counterpart::Absent,
                }
            }
            (Key::From(position), PairingRule::ByPosition) if self.store.is_position_known(*position) => {
                Counterpart::Column(Key::From(self.stored_position(*position).unwrap_or_default()))
            }
            (Key::At(position), PairingRule::ByName) if let Some(name) = self.load.name_at(*position) => {
                self.store.column_named(name)
            }
            (Key::At(_) | Key::From(_), _) => Counterpart::Unknown,
        }
    }

    /// The LOAD's column that reads a column of the STORE.
    pub(crate) fn loaded(&self, stored: &Key) -> Counterpart {
        // Such a LOAD takes its names from the schema that is stored with the data.
        let has_stored_names = self.load.schema.is_some() && self.load.placed_columns().is_empty();
        match (stored, &self.rule) {
            (Key::Rows, _) => Counterpart::Column(Key::Rows),
            (_, PairingRule::Unknown) => Counterpart::Unknown,
            (Key::At(position), rule) if *rule == PairingRule::ByName || has_stored_names => {
                match self.store.name_at(*position) {
                    Some(name) => self.loaded_by_name(name),
                    None => Counterpart::Unknown,
                }
            }
            (Key::Named(name), rule) if *rule == PairingRule::ByName || has_stored_names => self.loaded_by_name(name),
            (Key::At(position), _) if self.store.is_position_known(*position) => {
                match self.loaded_position(*position) {
                    Some(position) => self.load.column_at(position),
                    None => Counterpart::Absent,
                }
            }
            _ => Counterpart::Unknown,
        }
    }

    fn loaded_by_name(&self, stored_name: &str) -> Counterpart {
        let name = unprefixed(stored_name);
        match self.load.column_named(name) {
            Counterpart::Unknown if self.load.width().is_some() => Counterpart::Absent,
            found => found,
        }
    }

    fn stored_position(&self, loaded: usize) -> Option<usize> {
        let mut position = loaded.checked_sub(usize::from(self.load.tag_column().is_some()))?;
        for omitted in self.store.omitted_columns() {
            position += usize::from(omitted <= position);
        }
        Some(position)
    }

    fn loaded_position(&self, stored: usize) -> Option<usize> {
        let omitted_before = self.store.omitted_columns().binary_search(&stored).err()?;
        Some(stored - omitted_before + usize::from(self.load.tag_column().is_some()))
    }
}
