//! The classes that users' classes extend, implement or return, and that their jars do not hold.

use snout_data::Type;

use super::Role;

/// What a class gets from an ancestor that comes with Pig or Java.
#[derive(Clone, Copy, Default)]
pub(super) struct Heritage {
    pub roles: &'static [Role],
    pub result: ResultType,
    pub has_own_schema: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) enum ResultType {
    /// The ancestor is no function.
    #[default]
    None,
    /// An index into the ancestor's type arguments.
    Argument(usize),
    Boolean,
    /// The ancestor's own code has a say in the result, and perhaps in the arguments.
    Computed,
}

/// Interfaces that give a class no role.
const NEUTRAL: &[&str] = &[
    "Accumulator",
    "Algebraic",
    "CollectableLoadFunc",
    "ErrorHandling",
    "IndexableLoadFunc",
    "LoadCaster",
    "LoadPredicatePushdown",
    "LoadPushDown",
    "LoadStoreCaster",
    "OrderedLoadFunc",
    "OverwritableStoreFunc",
    "StoreCaster",
    "StoreMetadata",
    "StoreResources",
    "TerminatingAccumulator",
];

pub(super) fn heritage(class: &str) -> Option<Heritage> {
    let with = |roles| Heritage { roles, ..Heritage::default() };
    let function = |result| Heritage { result, ..with(&[Role::Function]) };
    Some(match class.strip_prefix("org.apache.pig.").unwrap_or_default() {
        "EvalFunc" | "AccumulatorEvalFunc" | "AlgebraicEvalFunc" | "IteratingAccumulatorEvalFunc" => {
            function(ResultType::Argument(0))
        }
        "TypedOutputEvalFunc" => function(ResultType::Argument(0)),
        "PrimitiveEvalFunc" => function(ResultType::Argument(1)),
        "FilterFunc" => Heritage { result: ResultType::Boolean, ..with(&[Role::Function, Role::Filter]) },
        "LoadFunc" | "FileInputLoadFunc" | "LoadFuncWrapper" | "piggybank.storage.RegExLoader" => with(&[Role::Loader]),
        "LoadFuncMetadataWrapper" => Heritage { has_own_schema: true, ..with(&[Role::Loader]) },
        "LoadMetadata" => Heritage { has_own_schema: true, ..Heritage::default() },
        "StoreFunc" | "StoreFuncInterface" | "StoreFuncWrapper" | "StoreFuncMetadataWrapper" => with(&[Role::Storer]),
        "ComparisonFunc" => with(&[Role::Comparator]),
        "PigToStream" | "StreamToPig" | "PigStreamingBase" => with(&[Role::Serializer]),
        name if NEUTRAL.contains(&name) || class.starts_with("java.") || class.starts_with("javax.") => {
            Heritage::default()
        }
        "" => return None,
        _ if snout_functions::function(class).is_some() => function(ResultType::Computed),
        _ => {
            let storage = snout_functions::storage::storage(class)?;
            let roles: &[Role] = match (storage.loads, storage.stores) {
                (true, true) => &[Role::Loader, Role::Storer],
                (true, false) => &[Role::Loader],
                (false, true) => &[Role::Storer],
                (false, false) => &[Role::Serializer],
            };
            Heritage { has_own_schema: storage.loads, ..with(roles) }
        }
    })
}

/// The Pig type of a function that returns this class.
pub(super) fn pig_type(class: &str) -> Option<Type> {
    Some(match class {
        "java.lang.Boolean" => Type::Boolean,
        "java.lang.Integer" => Type::Int,
        "java.lang.Long" => Type::Long,
        "java.lang.Float" => Type::Float,
        "java.lang.Double" => Type::Double,
        "java.lang.String" => Type::Chararray,
        "java.math.BigInteger" => Type::BigInteger,
        "java.math.BigDecimal" => Type::BigDecimal,
        "java.util.Map" | "java.util.HashMap" | "java.util.LinkedHashMap" | "java.util.SortedMap" => Type::Map(None),
        "org.joda.time.DateTime" => Type::DateTime,
        "org.apache.pig.data.DataByteArray" => Type::Bytearray,
        "org.apache.pig.data.Tuple" => Type::Tuple(None),
        "org.apache.pig.data.DataBag" => Type::Bag(None),
        _ => return None,
    })
}
