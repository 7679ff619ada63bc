//! Which of Pig's types AvroStorage can store as which of Avro's. The conformance cases avro/store-* and
//! avro/piggybank-store-* show the rules.

use snout_data::{Field, Schema, Type};

use super::{AvroField, AvroOptions, AvroSchema, AvroType, TypeId};

/// Where a value is in the Avro schema, which decides how much AvroStorage converts it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    /// A record's field or a map's value.
    Field,
    /// The other type of a field's union with null.
    Optional,
    /// An item of an array.
    Item,
    /// One branch of any other union.
    Branch,
}

/// How a relation differs from the Avro schema that it is stored with.
#[derive(Debug)]
pub struct Misfit {
    pub message: String,
    pub consequence: Consequence,
}

/// From the mildest to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Consequence {
    /// The job fails if a column of type bytearray holds real bytes. Such a column may hold a value of any type.
    FailsOnBytes,
    /// Pig stores other data than the relation has, without a word.
    ChangesData,
    /// The job fails on the first value that is not null.
    FailsOnValue,
    FailsAtLaunch,
}

impl AvroOptions {
    /// Whether a value of this type can be stored as an Avro type that is not a union. What is inside a tuple, bag or
    /// map is not considered.
    pub fn can_store(&self, pig: &Type, avro: &AvroType, slot: Slot) -> bool {
        // The built-in class leaves these values to Avro, which knows only Java's own types.
        let is_converted = self.piggybank || matches!(slot, Slot::Field | Slot::Optional);
        // A union's branch is chosen by the value's class.
        let is_in_union = matches!(slot, Slot::Optional | Slot::Branch);
        match (avro, pig) {
            (AvroType::Boolean, Type::Boolean)
            | (AvroType::Int, Type::Int)
            | (AvroType::Long, Type::Long)
            | (AvroType::Float, Type::Float)
            | (AvroType::Double, Type::Double)
            | (AvroType::String, Type::Chararray)
            | (AvroType::Map(_), Type::Map(_)) => true,
            (AvroType::Int, _) => pig.is_number() && !is_in_union,
            (AvroType::Boolean | AvroType::Long, Type::Int)
            | (AvroType::Float, Type::Int | Type::Long)
            | (AvroType::Double, Type::Int | Type::Long | Type::Float) => self.piggybank,
            (AvroType::Long, Type::DateTime) => !self.piggybank && slot != Slot::Item,
            (AvroType::Enum { .. }, _) if self.piggybank => *pig == Type::Chararray,
            (AvroType::Enum { .. }, _) if slot == Slot::Optional && self.refuses_optional_enums => false,
            (AvroType::Enum { .. }, _) => slot != Slot::Branch && !pig.is_complex(),
            (AvroType::Record { .. }, Type::Tuple(_)) => is_converted || slot == Slot::Item,
            (AvroType::Bytes | AvroType::Fixed { .. }, Type::Bytearray) | (AvroType::Array(_), Type::Bag(_)) => {
                is_converted
            }
            _ => false,
        }
    }

    /// The slot that the branches of a union are in.
    pub fn slot_of_branches(schema: &AvroSchema, union: TypeId, slot: Slot) -> Slot {
        if slot == Slot::Field && schema.without_null(union) != union { Slot::Optional } else { Slot::Branch }
    }

    /// The slot of the only field of a tuple, where such a tuple stands for that field: in an array, and for piggybank
    /// anywhere.
    pub fn slot_inside_tuple(&self, slot: Slot) -> Option<Slot> {
        if self.piggybank { Some(Slot::Branch) } else { (slot == Slot::Item).then_some(slot) }
    }

    /// The gravest way in which a relation does not fit the Avro schema that these options give, if they give one.
    pub fn misfit(&self, row: &Schema) -> Option<Misfit> {
        if row.unseen_columns().is_some() {
            return None;
        }
        let at_launch = |message| Some(Misfit { message, consequence: Consequence::FailsAtLaunch });
        if let Some(cause) = &self.schema_error {
            return at_launch(format!("its Avro schema is not valid: {cause}"));
        }
        let schema = self.schema.as_ref()?;
        // Pig makes a schema of its own first, even though it will not use it.
        if !self.piggybank
            && let Err(cause) = self.derive_schema(row)
        {
            return at_launch(cause);
        }
        let (comparison, root) = (Comparison { options: self, schema }, schema.root());
        match (&row[..], &schema[root]) {
            ([only], AvroType::Record { fields, .. }) if self.piggybank && fields.len() == 1 => {
                let consequence =
                    if only.ty.is_untyped() { Consequence::FailsOnBytes } else { Consequence::FailsOnValue };
                let message = "it stores a relation of one column as a bare value, but the Avro schema is a record";
                let may_be_tuple = matches!(only.ty, Type::Tuple(_) | Type::Unseen(_));
                (!may_be_tuple).then(|| Misfit { message: message.into(), consequence })
            }
            (_, AvroType::Record { fields, .. }) => comparison.record(row, fields, ""),
            ([only], _) if self.piggybank => comparison.column(&only.ty, root, Slot::Field, &label("", only, 0)),
            _ if self.piggybank => comparison.column(&Type::Tuple(Some(row.clone())), root, Slot::Field, "*"),
            _ => Some(Misfit {
                message: "the Avro schema is not a record".into(),
                consequence: Consequence::FailsOnValue,
            }),
        }
    }
}

struct Comparison<'a> {
    options: &'a AvroOptions,
    schema: &'a AvroSchema,
}

impl Comparison<'_> {
    /// Whether piggybank compares the two schemas before the job.
    fn is_checked_at_launch(&self) -> bool {
        self.options.piggybank && !self.options.skips_schema_check
    }

    fn record(&self, row: &Schema, fields: &[AvroField], path: &str) -> Option<Misfit> {
        if row.unseen_columns().is_some() {
            return None;
        }
        let mut misfits = Vec::new();
        if row.len() != fields.len() {
            let subject = if path.is_empty() { "the relation".to_owned() } else { format!("`{path}`") };
            let plural = if row.len() == 1 { "" } else { "s" };
            let message =
                format!("{subject} has {} column{plural}, but the Avro record has {}", row.len(), fields.len());
            misfits.push(match row.get(fields.len()) {
                _ if self.is_checked_at_launch() => Misfit { message, consequence: Consequence::FailsAtLaunch },
                None => Misfit { message, consequence: Consequence::FailsOnValue },
                Some(extra) => Misfit {
                    message: format!("{message}, so `{}` is left out", label(path, extra, fields.len())),
                    consequence: Consequence::ChangesData,
                },
            });
        }
        for (index, (column, field)) in row.iter().zip(fields).enumerate() {
            let column_path = label(path, column, index);
            misfits.extend(self.column(&column.ty, field.ty, Slot::Field, &column_path));
            if is_misplaced(column, field, fields) {
                let message = format!("`{column_path}` is stored by its position, in the Avro field `{}`", field.name);
                misfits.push(Misfit { message, consequence: Consequence::ChangesData });
            }
        }
        // Of those that are equally grave, this keeps the first.
        misfits.into_iter().rev().max_by_key(|misfit| misfit.consequence)
    }

    fn column(&self, pig: &Type, avro: TypeId, slot: Slot, path: &str) -> Option<Misfit> {
        if matches!(pig, Type::Unset | Type::Unseen(_) | Type::UnseenColumns(_)) {
            return None;
        }
        let (candidates, inner_slot) = match &self.schema[avro] {
            AvroType::Union(branches) => (branches.clone(), AvroOptions::slot_of_branches(self.schema, avro, slot)),
            _ => (vec![avro], slot),
        };
        let mut misfits = Vec::new();
        for candidate in candidates {
            if self.options.can_store(pig, &self.schema[candidate], inner_slot) {
                misfits.push(self.contents(pig, candidate, path)?);
            }
        }
        if let Some(mildest) = misfits.into_iter().min_by_key(|misfit| misfit.consequence) {
            return Some(mildest);
        }
        if let Type::Tuple(row) = pig
            && let Some(slot) = self.options.slot_inside_tuple(slot)
            && let [only] = &row.as_ref()?[..]
        {
            return self.column(&only.ty, avro, slot, &label(path, only, 0));
        }
        let message = format!("`{path}` is {} in Pig, but {} in Avro", pig.keyword(), self.schema.describe(avro));
        // Piggybank's comparison lets these three types pass for anything.
        let is_noticed = self.is_checked_at_launch() && !matches!(pig, Type::Int | Type::Long | Type::Float);
        let consequence = match pig {
            _ if is_noticed => Consequence::FailsAtLaunch,
            Type::Bytearray => Consequence::FailsOnBytes,
            _ => Consequence::FailsOnValue,
        };
        Some(Misfit { message, consequence })
    }

    /// Compares what is inside two types that fit outwardly.
    fn contents(&self, pig: &Type, avro: TypeId, path: &str) -> Option<Misfit> {
        match (pig, &self.schema[avro]) {
            (Type::Tuple(Some(row)), AvroType::Record { fields, .. }) => self.record(row, fields, path),
            (Type::Bag(Some(tuple)), AvroType::Array(item)) => self.column(&tuple.ty, *item, Slot::Item, path),
            (Type::Map(Some(inner)), AvroType::Map(value)) => {
                let misfit = self.column(&inner.ty, *value, Slot::Field, &format!("{path}#"))?;
                // Piggybank's comparison does not look into maps.
                let gravest = if inner.ty.is_untyped() { Consequence::FailsOnBytes } else { Consequence::FailsOnValue };
                Some(Misfit { consequence: misfit.consequence.min(gravest), ..misfit })
            }
            (Type::Float | Type::Double | Type::BigDecimal, AvroType::Int) => {
                let is_noticed = self.is_checked_at_launch() && *pig != Type::Float;
                Some(Misfit {
                    message: format!("`{path}` is {} in Pig, but int in Avro, which has no fraction", pig.keyword()),
                    consequence: if is_noticed { Consequence::FailsAtLaunch } else { Consequence::ChangesData },
                })
            }
            _ => None,
        }
    }
}

/// Whether a column goes into one field although another field has its name.
fn is_misplaced(column: &Field, field: &AvroField, fields: &[AvroField]) -> bool {
    let Some(name) = column.name() else { return false };
    name != &field.name && fields.iter().any(|other| other.name == *name)
}

fn label(parent: &str, column: &Field, index: usize) -> String {
    let own = column.name().map_or_else(|| format!("${index}"), ToString::to_string);
    if parent.is_empty() { own } else { format!("{parent}.{own}") }
}
