//! Which columns of the two outputs are compared with each other, and as what types.

use snout_analysis::positions_named;
use snout_data::{Field, Schema, Type, Value, unprefixed};
use snout_storage::SavedOutput;

use super::{Error, Options, cells};

pub(super) struct Columns {
    /// The columns that either output names or types, in the order of the first, before any is ignored.
    known: Vec<Field>,
    /// If the second output has the same names in another order, its column for each column of the first.
    second_order: Option<Vec<usize>>,
    /// In ascending order.
    ignored: Vec<usize>,
    /// Positions among the columns that are not ignored.
    pub(super) key: Vec<usize>,
    /// The last position that an option names.
    last_named: Option<usize>,
    /// The types of the columns that are not ignored.
    types: Vec<Type>,
    /// Text cannot tell null from the empty string, or a number from its digits. So if one output is text, the
    /// values of the other are compared as the text that Pig would store for them.
    is_text: bool,
    pub(super) notes: Vec<String>,
}

impl Columns {
    pub(super) fn of(outputs: &[SavedOutput; 2], options: &Options) -> Result<Columns, Error> {
        let [first, second] = [0, 1].map(|side| outputs[side].schema.clone().unwrap_or_default());
        let second_order = order_by_name(&first, &second);
        let mut notes = Vec::new();
        let mut second = second.to_vec();
        if let Some(order) = &second_order {
            second = order.iter().map(|&column| second[column].clone()).collect();
            notes.push("the outputs have their columns in different orders, so columns were matched by name".into());
        }
        let known = merged(&first, &second, &mut notes);
        let mut ignored = positions(&options.ignore, &known)?;
        ignored.sort_unstable();
        ignored.dedup();
        let named_as_key = positions(&options.key, &known)?;
        let mut key = Vec::new();
        for (&column, name) in named_as_key.iter().zip(&options.key) {
            match ignored.binary_search(&column) {
                Ok(_) => return Err(Error::BadColumn(format!("`{name}` cannot be both a key and ignored"))),
                Err(ignored_before) => key.push(column - ignored_before),
            }
        }
        let last_named = named_as_key.iter().chain(&ignored).copied().max();
        let mut types: Vec<Type> = known.iter().map(|field| field.ty.clone()).collect();
        remove_all(&mut types, &ignored);
        let is_text = outputs.iter().any(|output| output.is_text);
        Ok(Columns { known, second_order, ignored, key, last_named, types, is_text, notes })
    }

    /// Refuses a position that is past the end of the widest row.
    pub(super) fn require_within(&self, width: usize) -> Result<(), Error> {
        match self.last_named {
            Some(last) if width > 0 && last >= width.max(self.known.len()) => {
                Err(Error::BadColumn(format!("there is no column `${last}`; the last one is `${}`", width - 1)))
            }
            _ => Ok(()),
        }
    }

    /// Makes a row as it was read comparable with those of the other output, without parsing its text.
    pub(super) fn line_up(&self, side: usize, row: &mut Vec<Value>) {
        if let (1, Some(order)) = (side, &self.second_order) {
            let beyond = row.get(order.len()..).unwrap_or_default().iter().cloned();
            *row = order.iter().map(|&column| row.get(column).cloned().unwrap_or_default()).chain(beyond).collect();
        }
        remove_all(row, &self.ignored);
        if self.is_text {
            row.iter_mut().for_each(cells::make_text);
        }
    }

    pub(super) fn parse(&self, row: &mut [Value]) {
        for (column, cell) in row.iter_mut().enumerate() {
            *cell = cells::parsed(std::mem::take(cell), self.types.get(column).unwrap_or(&Type::Bytearray));
        }
    }

    /// The compared columns of rows that had up to `width` cells when they were read.
    pub(super) fn fields(&self, width: usize) -> Vec<Field> {
        let mut fields = Vec::new();
        for column in 0..width.max(self.known.len()) {
            let known = self.known.get(column);
            fields.push(match known {
                Some(field) if field.name().is_some() => field.clone(),
                _ => Field::named(format!("${column}"), known.map_or(Type::Bytearray, |field| field.ty.clone())),
            });
        }
        remove_all(&mut fields, &self.ignored);
        fields
    }
}

fn remove_all<T>(items: &mut Vec<T>, ascending: &[usize]) {
    for &index in ascending.iter().rev() {
        if index < items.len() {
            items.remove(index);
        }
    }
}

fn has_same_name(one: &Field, other: &Field) -> bool {
    one.name().zip(other.name()).is_some_and(|(one, other)| unprefixed(one).eq_ignore_ascii_case(unprefixed(other)))
}

fn order_by_name(first: &Schema, second: &Schema) -> Option<Vec<usize>> {
    let mut order = Vec::new();
    for field in first.iter() {
        let is_partner = |&column: &usize| has_same_name(field, &second[column]) && !order.contains(&column);
        order.extend((0..second.len()).find(is_partner));
    }
    let is_complete = order.len() == first.len().min(second.len());
    if !is_complete || first.len() > second.len() {
        return None;
    }
    // The columns that only the second output has go last.
    let unmatched: Vec<usize> = (0..second.len()).filter(|column| !order.contains(column)).collect();
    order.extend(unmatched);
    (!order.is_sorted()).then_some(order)
}

/// A type is taken from whichever output has one. A float is compared as a float, although the other is a double.
fn merged(first: &[Field], second: &[Field], notes: &mut Vec<String>) -> Vec<Field> {
    let mut known = if first.len() >= second.len() { first.to_vec() } else { second.to_vec() };
    for (column, (own, other)) in first.iter().zip(second).enumerate() {
        let takes_other = own.ty.is_untyped() || (own.ty == Type::Double && other.ty == Type::Float);
        let named = if own.name().is_some() { own } else { other };
        known[column] = named.with_type(if takes_other { other.ty.clone() } else { own.ty.clone() });
        if let (Some(name), Some(other_name), false) = (own.name(), other.name(), has_same_name(own, other)) {
            notes.push(format!("the column `{name}` was compared with `{other_name}`, which is in its position"));
        }
    }
    known
}

fn positions(written: &[String], known: &[Field]) -> Result<Vec<usize>, Error> {
    written.iter().map(|name| position(name, known)).collect()
}

/// A shell takes `$0` for its own, so a bare number is a position too.
fn position(name: &str, known: &[Field]) -> Result<usize, Error> {
    let named = positions_named(known, name);
    if let [only] = named[..] {
        return Ok(only);
    }
    if let Ok(position) = name.strip_prefix('$').unwrap_or(name).parse() {
        return Ok(position);
    }
    let names: Vec<String> = known.iter().filter_map(Field::name).map(|name| format!("`{name}`")).collect();
    Err(Error::BadColumn(if names.is_empty() {
        format!("the outputs do not name their columns, so give `{name}` as a position, where 0 is the first column")
    } else if named.is_empty() {
        format!("there is no column `{name}`; the columns are {}", names.join(", "))
    } else {
        format!("`{name}` fits several of the columns {}", names.join(", "))
    }))
}
