//! What the untyped places of a script really hold. Spark holds only the text of such a value, so a cast or a
//! comparison needs to know whether that text was loaded bytes, a chararray or a number.

mod calls;
mod flow;

pub(crate) use flow::Contents;
use snout_data::{Type, Value};

use crate::types;

/// The types that a value may have when the job runs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Actual {
    /// One of these simple types. With none, the value is always null.
    Simple(Vec<Type>),
    Tuple(Vec<Actual>),
    /// A tuple of any width.
    AnyTuple(Box<Actual>),
    Bag(Box<Actual>),
    Map(Box<Actual>),
    Unknown,
}

impl Actual {
    pub(crate) const NULL: Actual = Actual::Simple(Vec::new());

    /// A value of a type, with `untyped` in each of its untyped places.
    pub(crate) fn of_type(ty: &Type, untyped: &Actual) -> Actual {
        match (ty, types::fields(ty)) {
            (Type::Tuple(_), Some(fields)) => {
                Actual::Tuple(fields.iter().map(|field| Actual::of_type(&field.ty, untyped)).collect())
            }
            (Type::Tuple(_), None) => Actual::AnyTuple(untyped.clone().into()),
            (Type::Bag(_), _) => Actual::of_type(&types::row_type(ty), untyped).in_bag(),
            (Type::Map(_), _) => Actual::Map(Actual::of_type(types::value_type(ty), untyped).into()),
            _ if ty.is_untyped() => untyped.clone(),
            _ => Actual::simple(ty.clone()),
        }
    }

    /// A value of a type whose untyped places hold bytes, as they do after a LOAD of text.
    pub(crate) fn loaded(ty: &Type) -> Actual {
        Actual::of_type(ty, &Actual::simple(Type::Bytearray))
    }

    pub(crate) fn simple(ty: Type) -> Actual {
        Actual::Simple(vec![ty])
    }

    fn of_value(value: &Value) -> Actual {
        let of_row = |row: &[Value]| Actual::Tuple(row.iter().map(Actual::of_value).collect());
        match value {
            Value::Tuple(row) => of_row(row),
            Value::Bag(bag) => Actual::any_of(bag.rows().map(of_row)).in_bag(),
            Value::Map(map) => Actual::Map(Actual::any_of(map.entries().map(|(_, one)| Actual::of_value(one))).into()),
            _ => Actual::Simple(Type::SIMPLE.into_iter().filter(|ty| ty.keyword() == value.type_name()).collect()),
        }
    }

    fn in_bag(self) -> Actual {
        Actual::Bag(self.into())
    }

    pub(crate) fn any_of(choices: impl IntoIterator<Item = Actual>) -> Actual {
        choices.into_iter().fold(Actual::NULL, Actual::or)
    }

    pub(crate) fn or(self, other: Actual) -> Actual {
        match (self, other) {
            (only, null) | (null, only) if null == Actual::NULL => only,
            (Actual::Simple(mut all), Actual::Simple(mut more)) => {
                more.retain(|ty| !all.contains(ty));
                all.extend(more);
                Actual::Simple(all)
            }
            (Actual::Tuple(left), Actual::Tuple(right)) if left.len() == right.len() => {
                Actual::Tuple(left.into_iter().zip(right).map(|(left, right)| left.or(right)).collect())
            }
            (left, right) if left.is_tuple() && right.is_tuple() => {
                Actual::AnyTuple(left.any_field().or(right.any_field()).into())
            }
            (Actual::Bag(left), Actual::Bag(right)) => left.or(*right).in_bag(),
            (Actual::Map(left), Actual::Map(right)) => Actual::Map(left.or(*right).into()),
            _ => Actual::Unknown,
        }
    }

    fn is_tuple(&self) -> bool {
        matches!(self, Actual::Tuple(_) | Actual::AnyTuple(_))
    }

    /// One field of a tuple. The parts of loaded bytes are bytes.
    pub(crate) fn field(&self, index: usize) -> Actual {
        match self {
            Actual::Tuple(fields) => fields.get(index).cloned().unwrap_or(Actual::NULL),
            _ => self.any_field(),
        }
    }

    fn any_field(&self) -> Actual {
        match self {
            Actual::Tuple(fields) => Actual::any_of(fields.iter().cloned()),
            Actual::AnyTuple(field) => (**field).clone(),
            Actual::Simple(_) => self.clone(),
            _ => Actual::Unknown,
        }
    }

    /// The tuples of a bag, or the values of a map.
    pub(crate) fn inner(&self) -> Actual {
        match self {
            Actual::Bag(inner) | Actual::Map(inner) => (**inner).clone(),
            Actual::Simple(_) => self.clone(),
            _ => Actual::Unknown,
        }
    }

    /// The fields of several tuples, side by side.
    fn beside(tuples: Vec<Actual>) -> Actual {
        let mut fields = Vec::new();
        for tuple in &tuples {
            let Actual::Tuple(more) = tuple else {
                return Actual::AnyTuple(Actual::any_of(tuples.iter().map(Actual::any_field)).into());
            };
            fields.extend(more.iter().cloned());
        }
        Actual::Tuple(fields)
    }

    /// The value after a cast, which leaves what goes to an untyped place as it is.
    fn cast(&self, to: &Type) -> Actual {
        match (to, types::fields(to)) {
            _ if to.is_untyped() => self.clone(),
            (Type::Tuple(_), Some(fields)) => {
                Actual::Tuple(fields.iter().enumerate().map(|(at, field)| self.field(at).cast(&field.ty)).collect())
            }
            (Type::Tuple(_), None) if self.is_tuple() => self.clone(),
            (Type::Tuple(_), None) => Actual::AnyTuple(self.any_field().into()),
            (Type::Bag(_), _) => self.inner().cast(&types::row_type(to)).in_bag(),
            (Type::Map(_), _) => Actual::Map(self.inner().cast(types::value_type(to)).into()),
            _ => Actual::simple(to.clone()),
        }
    }

    /// The one simple type that the value has. A value that is always null counts as bytes.
    pub(crate) fn only_type(&self) -> Option<&Type> {
        match self {
            Actual::Simple(types) if types.len() < 2 => Some(types.first().unwrap_or(&Type::Bytearray)),
            _ => None,
        }
    }

    /// Whether each simple value inside has a type that passes a test.
    pub(crate) fn is_all(&self, test: &dyn Fn(&Type) -> bool) -> bool {
        match self {
            Actual::Simple(types) => types.iter().all(test),
            Actual::Tuple(fields) => fields.iter().all(|field| field.is_all(test)),
            Actual::AnyTuple(inner) | Actual::Bag(inner) | Actual::Map(inner) => inner.is_all(test),
            Actual::Unknown => false,
        }
    }

    /// Whether each place inside has one type, so that values with equal text are equal.
    pub(crate) fn is_uniform(&self) -> bool {
        match self {
            Actual::Tuple(fields) => fields.iter().all(Actual::is_uniform),
            Actual::AnyTuple(inner) | Actual::Bag(inner) | Actual::Map(inner) => inner.is_uniform(),
            _ => self.only_type().is_some(),
        }
    }

    /// Whether the value has the type that the script declares. Pig does not always convert it.
    pub(crate) fn fits(&self, ty: &Type) -> bool {
        match (self, ty, types::fields(ty)) {
            _ if ty.is_untyped() || *self == Actual::NULL => true,
            (Actual::Tuple(actual), Type::Tuple(_), Some(fields)) => {
                actual.len() == fields.len() && actual.iter().zip(fields).all(|(one, field)| one.fits(&field.ty))
            }
            (_, Type::Tuple(_), None) => self.is_tuple(),
            (Actual::Bag(row), Type::Bag(_), _) => row.fits(&types::row_type(ty)),
            (Actual::Map(value), Type::Map(_), _) => value.fits(types::value_type(ty)),
            _ => self.only_type() == Some(ty),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair(left: Type, right: Type) -> Actual {
        Actual::Tuple(vec![Actual::simple(left), Actual::simple(right)])
    }

    #[test]
    fn tuples_of_one_width_merge_field_by_field() {
        let merged = pair(Type::Int, Type::Chararray).or(Actual::NULL).or(pair(Type::Int, Type::Double));
        assert_eq!(merged.field(0).only_type(), Some(&Type::Int));
        assert_eq!(merged.field(1), Actual::Simple(vec![Type::Chararray, Type::Double]));
        assert!(!merged.is_uniform());
    }

    #[test]
    fn tuples_of_different_widths_lose_their_positions() {
        let merged = pair(Type::Int, Type::Int).or(Actual::Tuple(vec![Actual::simple(Type::Long)]));
        assert_eq!(merged.field(5), Actual::Simple(vec![Type::Int, Type::Long]));
        assert_eq!(merged.or(Actual::simple(Type::Int)), Actual::Unknown);
    }

    #[test]
    fn a_cast_leaves_an_untyped_field_as_it_is() {
        let fields = [Type::Long, Type::Bytearray].map(snout_data::Field::unnamed);
        let to = Type::Tuple(Some(fields.into_iter().collect()));
        let before = pair(Type::Int, Type::Float);
        assert!(!before.fits(&to));
        assert_eq!(before.cast(&to), pair(Type::Long, Type::Float));
    }
}
