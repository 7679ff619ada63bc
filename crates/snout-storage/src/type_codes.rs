//! The numbers that stand for types in Pig's files.

use snout_data::Type;

pub(crate) const NULL: u8 = 1;
pub(crate) const BIG_CHARARRAY: u8 = 60;
pub(crate) const TUPLE: u8 = 110;

static CODES: [(u8, Type); 14] = [
    (NULL, Type::Unset),
    (5, Type::Boolean),
    (10, Type::Int),
    (15, Type::Long),
    (20, Type::Float),
    (25, Type::Double),
    (30, Type::DateTime),
    (50, Type::Bytearray),
    (55, Type::Chararray),
    (65, Type::BigInteger),
    (70, Type::BigDecimal),
    (100, Type::Map(None)),
    (TUPLE, Type::Tuple(None)),
    (120, Type::Bag(None)),
];

/// The type, with nothing inside it.
pub(crate) fn type_of(code: u8) -> Option<Type> {
    CODES.iter().find(|(known, _)| *known == code).map(|(_, ty)| ty.clone())
}

pub(crate) fn code_of(ty: &Type) -> u8 {
    CODES.iter().find(|(_, known)| known.same_kind(ty)).map_or(NULL, |(code, _)| *code)
}
