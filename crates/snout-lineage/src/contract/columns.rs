//! Compares the columns of a LOAD with those of a STORE, where the LOAD reads them by position.

use rustc_hash::FxHashMap;
use snout_analysis::unprefixed;
use snout_analysis::wording::{a_type, count, list};
use snout_data::{Field, Type};

use super::{Clause, Disagreement, Terms};

pub(super) struct ColumnComparison<'a> {
    load: &'a Terms,
    /// The stored columns, as the loader returns them.
    stored: Vec<Field>,
    /// No unseen columns follow `stored`.
    is_complete: bool,
    /// The data has a schema of its own, and Pig refuses an AS that has fewer columns.
    pub needs_every_column: bool,
    /// The commas inside a tuple or bag separate columns too.
    pub splits_at_commas: bool,
}

/// The first field that is read at another position than the field of the same name is stored at.
struct MovedField {
    loaded_at: usize,
    stored_at: usize,
}

impl<'a> ColumnComparison<'a> {
    pub(super) fn new(load: &'a Terms, store: &Terms) -> ColumnComparison<'a> {
        let stored = store.rows.columns_read_by(&load.rows);
        let is_complete = store.rows.width().is_some();
        ColumnComparison { load, stored, is_complete, needs_every_column: false, splits_at_commas: false }
    }

    /// A column in the wrong place makes the later ones look wrong too, so only the first such cause is given.
    pub(super) fn disagreements(mut self) -> Vec<Disagreement> {
        let loaded = self.load.rows.placed_columns();
        if self.splits_at_commas
            && let Some(position) = self.stored.iter().position(|column| has_commas(&column.ty))
        {
            if loaded.get(position).is_some_and(|column| column.ty.is_complex()) {
                return vec![self.split_value(position)];
            }
            // The LOAD may mean to take the value apart, and then the later positions are not the STORE's.
            self.stored.truncate(position);
            self.is_complete = false;
        }
        if let Some(found) = self.moved_column().or_else(|| self.other_width()).or_else(|| self.position_past_end()) {
            return vec![found];
        }
        let mut found = Vec::new();
        if is_typing_of_text(loaded, &self.stored) {
            return found;
        }
        for (position, (loaded, stored)) in loaded.iter().zip(&self.stored).enumerate() {
            let names = FieldNames { loaded: label(loaded, position), stored: label(stored, position) };
            found.extend(lost_values(&names, &loaded.ty, &stored.ty, Clause::Field(position)));
        }
        found
    }

    fn split_value(&self, position: usize) -> Disagreement {
        let column = &self.stored[position];
        Disagreement {
            clause: Clause::Field(position),
            written: format!("writes commas inside the {} `{}`", column.ty.keyword(), label(column, position)),
            read: "splits columns at every comma".to_owned(),
            note: "the value is cut into several columns; use another delimiter at both ends".to_owned(),
        }
    }

    fn moved_column(&self) -> Option<Disagreement> {
        let loaded = self.load.rows.placed_columns();
        let MovedField { loaded_at, stored_at } = moved_field(loaded, &self.stored)?;
        let name = label(&loaded[loaded_at], loaded_at);
        let mut note = match (loaded.get(stored_at), self.stored.get(loaded_at)) {
            (Some(receiver), _) => format!("the values of `{name}` land in `{}`", label(receiver, stored_at)),
            (None, Some(giver)) => format!("`{name}` gets the values of `{}`", label(giver, loaded_at)),
            (None, None) => format!("`{name}` gets the values of another column"),
        };
        note += ", because Pig reads columns by position";
        if self.tags() > 0 {
            note += "; the loader puts the file's name first";
        }
        Some(Disagreement {
            clause: Clause::Field(loaded_at),
            written: format!("puts `{name}` in column {}", stored_at + 1),
            read: format!("takes it from column {}", loaded_at + 1),
            note,
        })
    }

    fn other_width(&self) -> Option<Disagreement> {
        let (loaded, stored) = (self.load.rows.placed_columns(), self.stored.len());
        // Analysis has already compared an AS with the schema of the data, if that is on this machine.
        if !self.is_complete || (self.load.has_seen_own_schema && self.load.rows.is_declared) {
            return None;
        }
        let is_refused = self.needs_every_column && self.load.rows.is_declared;
        let is_too_narrow = is_refused && self.load.rows.width().is_some_and(|width| width < stored);
        if loaded.len() <= stored && !is_too_narrow {
            return None;
        }
        let note = if is_refused {
            "the data has a schema of its own, so Pig refuses an AS of another width with ERROR 1031".to_owned()
        } else {
            let extra: Vec<String> =
                (stored..loaded.len()).map(|position| label(&loaded[position], position)).collect();
            format!("{} {} always null", list(extra.iter(), "and"), if extra.len() == 1 { "is" } else { "are" })
        };
        Some(Disagreement {
            clause: Clause::Field(stored.min(loaded.len().saturating_sub(1))),
            written: self.written_width(),
            read: format!("expects {}", loaded.len().saturating_sub(self.tags())),
            note,
        })
    }

    fn position_past_end(&self) -> Option<Disagreement> {
        let position = self.load.last_position?.position;
        (self.is_complete && position >= self.stored.len()).then(|| Disagreement {
            clause: Clause::LastPosition,
            written: self.written_width(),
            read: format!("is read up to `${position}`"),
            note: format!("`${position}` is always null; positions start at `$0`"),
        })
    }

    fn tags(&self) -> usize {
        usize::from(self.load.rows.tag_column().is_some())
    }

    fn written_width(&self) -> String {
        format!("writes {}", count(self.stored.len() - self.tags(), "column"))
    }
}

pub(super) fn short_name(field: &Field) -> Option<&str> {
    Some(unprefixed(field.name()?))
}

fn label(field: &Field, position: usize) -> String {
    match short_name(field) {
        Some(name) => name.to_owned(),
        None => format!("${position}"),
    }
}

/// A script that keeps every column as text says nothing of what they hold. A LOAD that reads several as numbers knows.
fn is_typing_of_text(loaded: &[Field], stored: &[Field]) -> bool {
    stored.iter().all(|column| column.ty == Type::Chararray)
        && loaded.iter().take(stored.len()).filter(|column| column.ty.is_number()).count() > 1
}

fn has_commas(ty: &Type) -> bool {
    match ty {
        Type::Bag(_) => true,
        Type::Tuple(_) => ty.fields().is_none_or(|fields| fields.len() > 1),
        _ => false,
    }
}

fn moved_field(loaded: &[Field], stored: &[Field]) -> Option<MovedField> {
    let is_in_place = |position: usize| stored.get(position).map(short_name) == Some(short_name(&loaded[position]));
    if (0..loaded.len()).all(is_in_place) || are_numbered(loaded) {
        return None;
    }
    // A name that a stored column keeps in its place tells nothing about a second column of that name.
    let mut unclaimed = FxHashMap::default();
    for (position, field) in stored.iter().enumerate() {
        if let Some(name) = comparable_name(field)
            && loaded.get(position).and_then(comparable_name).as_ref() != Some(&name)
        {
            unclaimed.entry(name).or_insert(position);
        }
    }
    for (loaded_at, field) in loaded.iter().enumerate() {
        if let Some(name) = comparable_name(field)
            && stored.get(loaded_at).and_then(comparable_name).as_ref() != Some(&name)
            && let Some(stored_at) = unclaimed.get(&name)
        {
            return Some(MovedField { loaded_at, stored_at: *stored_at });
        }
    }
    None
}

/// `docId` and `doc_id` are one name.
pub(super) fn comparable_name(field: &Field) -> Option<String> {
    Some(short_name(field)?.replace('_', "").to_ascii_lowercase())
}

/// Names such as `f1, f2, f3` only count the columns, and mean another column in each schema.
fn are_numbered(fields: &[Field]) -> bool {
    let Some(first) = fields.first().and_then(short_name) else { return false };
    let Some((stem, start)) = first.strip_suffix('0').map(|it| (it, 0)).or(first.strip_suffix('1').map(|it| (it, 1)))
    else {
        return false;
    };
    fields.iter().zip(start..).all(|(field, number)| short_name(field) == Some(&format!("{stem}{number}")))
}

/// What each end calls a column, or a field inside one.
struct FieldNames {
    loaded: String,
    stored: String,
}

/// The first way in which the values of a column do not survive being read as another type.
fn lost_values(names: &FieldNames, loaded: &Type, stored: &Type, clause: Clause) -> Option<Disagreement> {
    if loaded.same_kind(stored) {
        return match (loaded, stored) {
            (Type::Map(Some(loaded)), Type::Map(Some(stored))) => {
                let names =
                    FieldNames { loaded: format!("{}#…", names.loaded), stored: format!("{}#…", names.stored) };
                lost_values(&names, &loaded.ty, &stored.ty, clause)
            }
            _ => lost_inner_values(names, loaded.fields()?, stored.fields()?, clause),
        };
    }
    let note = loss(loaded, stored)?.to_owned();
    let subject = if names.loaded == names.stored { "it".to_owned() } else { format!("it into `{}`", names.loaded) };
    Some(Disagreement {
        clause,
        written: format!("writes `{}` as {}", names.stored, a_type(stored)),
        read: format!("reads {subject} as {}", a_type(loaded)),
        note,
    })
}

fn lost_inner_values(names: &FieldNames, loaded: &[Field], stored: &[Field], clause: Clause) -> Option<Disagreement> {
    let is_counted =
        |fields: &[Field]| !fields.is_empty() && !fields.iter().any(|field| matches!(field.ty, Type::UnseenColumns(_)));
    if !is_counted(loaded) || !is_counted(stored) {
        return None;
    }
    if let Some(MovedField { loaded_at, stored_at }) = moved_field(loaded, stored) {
        let name = label(&loaded[loaded_at], loaded_at);
        return Some(Disagreement {
            clause,
            written: format!("puts `{name}` in field {} of `{}`", stored_at + 1, names.stored),
            read: format!("takes it from field {}", loaded_at + 1),
            note: "Pig reads the fields of a tuple by position".to_owned(),
        });
    }
    if loaded.len() != stored.len() {
        return Some(Disagreement {
            clause,
            written: format!("writes {} in `{}`", count(stored.len(), "field"), names.stored),
            read: format!("expects {}", loaded.len()),
            note: "a tuple of another width becomes null, or has the rest of its text in its last field".to_owned(),
        });
    }
    for (position, (loaded, stored)) in loaded.iter().zip(stored).enumerate() {
        let inner_names = FieldNames {
            loaded: format!("{}.{}", names.loaded, label(loaded, position)),
            stored: format!("{}.{}", names.stored, label(stored, position)),
        };
        if let Some(found) = lost_values(&inner_names, &loaded.ty, &stored.ty, clause) {
            return Some(found);
        }
    }
    None
}

/// What becomes of the values of one type when they are read as a type of another kind, if any are lost.
fn loss(loaded: &Type, stored: &Type) -> Option<&'static str> {
    use Type::*;
    if loaded.is_untyped() || stored.is_untyped() {
        return None;
    }
    match (stored, loaded) {
        (_, Chararray) => None,
        (Float | Double | BigDecimal, Int | Long | BigInteger) => Some("the digits after the point are lost"),
        (Long | BigInteger, Int) | (BigInteger, Long) => Some("a number that is too large for the type becomes null"),
        (Double, Float) | (BigInteger | BigDecimal, Float | Double) => Some("the numbers lose their last digits"),
        _ if stored.is_number() && loaded.is_number() => None,
        (Chararray, _) if loaded.is_number() => Some("any text that is not a number becomes null"),
        (Chararray, Boolean) => Some("any text but `true` and `false` becomes null"),
        // Scripts write dates, and sometimes tuples, as text on purpose.
        (Chararray, _) => None,
        _ => Some("the values become null"),
    }
}
