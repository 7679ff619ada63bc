//! The table of what differs between Pig's releases. `docs/releases.md` is generated from it.

use crate::Release;

/// When and how a behaviour came into Pig. The texts are Markdown, and each completes "Pig 0.N …".
#[derive(Debug)]
pub struct Change {
    /// The first release that has the behaviour.
    pub release: Release,
    /// The number in Pig's tracker, as in PIG-5201.
    pub ticket: u16,
    pub before: &'static str,
    pub after: &'static str,
}

macro_rules! behaviours {
    ($($name:ident, $release:ident, $ticket:literal, $before:literal, $after:literal;)*) => {
        /// Something that Pig does from one release on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Behaviour {
            $(#[doc = $after] $name,)*
        }

        impl Behaviour {
            /// In the order of the releases.
            pub const ALL: &[Behaviour] = &[$(Behaviour::$name,)*];

            pub const fn change(self) -> &'static Change {
                match self {
                    $(Behaviour::$name => {
                        &Change { release: Release::$release, ticket: $ticket, before: $before, after: $after }
                    })*
                }
            }
        }
    };
}

behaviours! {
    RoundTo, V0_13, 3926, "has no `ROUND_TO`", "has `ROUND_TO`";
    SumOfBigNumbers, V0_13, 3569, "has no `SUM` of bigintegers or bigdecimals", "has `SUM` of both";
    AggregatesOfBigNumbers, V0_13, 3580,
        "has no `MIN`, `MAX` or `AVG` of bigintegers or bigdecimals", "has `MIN`, `MAX` and `AVG` of both";
    ConcatOfMany, V0_13, 3444, "gives `CONCAT` exactly two arguments", "gives `CONCAT` two or more arguments";
    ToStringWithoutPattern, V0_13, 3805, "needs a pattern in `ToString`", "has `ToString` without a pattern";
    RegexExtractOption, V0_13, 3566,
        "takes no argument in a DEFINE of `REGEX_EXTRACT` or `REGEX_EXTRACT_ALL`",
        "takes an argument that says whether the whole text must match";
    Overwrite, V0_13, 259, "has no `-overwrite` in PigStorage", "has `-overwrite`";
    AccumuloStorage, V0_13, 3573, "has no `AccumuloStorage`", "has `AccumuloStorage`";
    Stuff, V0_13, 3238, "has no `Stuff` in piggybank", "has `Stuff`";
    XPath, V0_13, 3619, "has no `XPath` in piggybank", "has `XPath`";

    NativeKeyword, V0_14, 4114, "knows the operator NATIVE only as MAPREDUCE", "has both keywords";
    Sprintf, V0_14, 3939, "has no `SPRINTF`", "has `SPRINTF`";
    StrSplitToBag, V0_14, 3870, "has no `STRSPLITTOBAG`", "has `STRSPLITTOBAG`";
    UniqueId, V0_14, 4253, "has no `UniqueID`", "has `UniqueID`";
    AscendingTop, V0_14, 4062, "takes no argument in a DEFINE of `TOP`", "takes `'ASC'` or `'DESC'`";
    OrcStorage, V0_14, 3558, "has no `OrcStorage`", "has `OrcStorage`";

    NamedMapValues, V0_15, 4327, "allows no name before the type of a map's values", "allows `map[name:type]`";
    HiveFunctions, V0_15, 3294, "has no `HiveUDF`, `HiveUDAF` or `HiveUDTF`", "can call Hive's functions";
    RoundRobinPartitioner, V0_15, 4379, "has no `RoundRobinPartitioner`", "has `RoundRobinPartitioner`";
    PluckOthers, V0_15, 4511,
        "takes one argument in a DEFINE of `PluckTuple`", "takes a second, which can keep the other fields";
    XPathNamespaces, V0_15, 4355,
        "has no `XPathAll` in piggybank, and no fourth argument of `XPath`", "has both";

    RegisterFromRepository, V0_16, 4417, "cannot REGISTER an `ivy://` address", "fetches such a jar";
    MapOfPairs, V0_16, 4638, "has no `TOMAP` of a bag", "makes a map from a bag of pairs";
    AvroSchemaClass, V0_16, 4570, "has no `-schemaclass` in AvroStorage", "has `-schemaclass`";
    ReplaceMulti, V0_16, 4673, "has no `REPLACE_MULTI` in piggybank", "has `REPLACE_MULTI`";
    LogFormatLoader, V0_16, 4639, "has no `LogFormatLoader` in piggybank", "has `LogFormatLoader`";

    AsCasts, V0_17, 2315,
        "only labels a value with the type in a GENERATE's AS",
        "casts a value to the type in a GENERATE's AS";
    FlattenOfMap, V0_17, 5085,
        "leaves a map under FLATTEN as it is",
        "gives a row with the key and the value for each entry of a map under FLATTEN";
    OnSchemaRefusesClashes, V0_17, 5067,
        "lets UNION ONSCHEMA mix types such as int and chararray in a column that it calls a bytearray",
        "refuses a UNION ONSCHEMA of such types";
    RoundedDecimalDivision, V0_17, 4973,
        "divides bigdecimals exactly, and fails the job if the quotient has no end",
        "rounds a quotient of bigdecimals to six or more decimal places";
    ScriptsHaveOwnParameters, V0_17, 4897,
        "keeps the parameters of a script after its `run` or `exec`",
        "forgets the parameters of a script after its `run` or `exec`";
    RedeclarationExpandsAgain, V0_17, 4896,
        "ignores a `%declare` that is written as the parameter's last one was",
        "works out the value of each `%declare` again";
    QuoteOpensCsvField, V0_17, 5045,
        "reads `\"\"` at the start of a field in CSVExcelStorage as one quote",
        "reads the first quote of a field as its opening, so `\"\"` is empty";
    XPathTakesAnyPath, V0_17, 4938,
        "reads each part of a path in `XPath` as the name of an element at any depth",
        "evaluates a path in `XPath` as it is written";
    ShortStoredNames, V0_17, 5110,
        "ignores `pig.store.schema.disambiguate`",
        "drops prefixes such as `a::` from stored names if `pig.store.schema.disambiguate` is false";
    OtherwiseAll, V0_17, 3021, "has no `OTHERWISE ALL`", "has `OTHERWISE ALL`";
    BloomJoin, V0_17, 4963, "has no `USING 'bloom'`", "has `USING 'bloom'`";
    BigLiterals, V0_17, 4798, "has no literals such as `1BI` and `1.5BD`", "has both";
    SetShowsValue, V0_17, 5184, "needs a value after the key in SET", "prints the property's value for `SET key`";
    RegexSearch, V0_17, 5214, "has no `REGEX_SEARCH`", "has `REGEX_SEARCH`";
    BloomFilterArgument, V0_17, 4925,
        "needs the filter's folder in a DEFINE of `Bloom`", "also takes the filter as the first argument";
    OverOfDecimals, V0_17, 4906,
        "has no aggregates of bigdecimals in `Over`, and no `Over('true')`", "has both";
    MultiStorageKeys, V0_17, 4901,
        "has one key in MultiStorage, and always stores it", "takes several keys, and can leave them out of the rows";
    FlatKeyFolders, V0_17, 4901,
        "makes nested folders for a key with `/` in MultiStorage", "writes `-` for each `/` in such a key";
    OptionalEnums, V0_17, 5056,
        "fails the job when AvroStorage stores a value as an enum that may be null", "stores such a value";
    JobHistoryLoaderRemoved, V0_17, 5109,
        "has `HadoopJobHistoryLoader` in piggybank", "has no `HadoopJobHistoryLoader`";

    FlattenPadsNull, V0_18, 5201,
        "gives one null for a null under FLATTEN, so any later columns move left",
        "gives a null for each column of a null under FLATTEN";
    ParametersKeepBackslashes, V0_18, 5362,
        "removes one level of backslashes from a parameter's value",
        "keeps the backslashes in a parameter's value";
    BagToTupleHasNoFields, V0_18, 5272,
        "gives the result of `BagToTuple` the fields of one tuple of the bag",
        "gives the result of `BagToTuple` no fields";
    ScaledZeroIsZero, V0_18, 5328,
        "casts a bigdecimal such as 0.00 to true, and fails the job on a division by it",
        "casts a bigdecimal such as 0.00 to false, and gives null for a division by it";
    OffsetOfTheDate, V0_18, 3864,
        "gives every date in `ToDate(text, pattern, region)` the region's offset on the day of the run",
        "gives each date the region's offset on that date, and keeps the region for later arithmetic";
    ShortInnerNames, V0_18, 5325,
        "keeps the prefixes inside tuples and bags if `pig.store.schema.disambiguate` is false",
        "drops those prefixes too";
    RoundRobinPartitionerRemoved, V0_18, 5264, "has `RoundRobinPartitioner`", "has no `RoundRobinPartitioner`";
}
