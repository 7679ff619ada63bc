//! The functions, loaders and storers that differ between Pig's releases.

use snout_data::{Behaviour, Field, Release, Type, Value};

use crate::builtin::bags::BAG_TO_TUPLE_WITHOUT_FIELDS;
use crate::builtin::dates::TO_DATE_THAT_KEEPS_THE_REGION;
use crate::catalogue::simple_name;
use crate::piggybank::window::OVER_WITHOUT_INNER_TYPE;
use crate::piggybank::xml::XPATH_OF_NAMES;
use crate::storage::{AVRO_STORAGE, Storage};
use crate::{Function, is_bundled_class};

/// The classes, without their packages, that each behaviour added.
const ADDED: &[(Behaviour, &[&str])] = &[
    (Behaviour::RoundTo, &["ROUND_TO", "DoubleRoundTo", "FloatRoundTo"]),
    (Behaviour::SumOfBigNumbers, &["BigDecimalSum", "BigIntegerSum"]),
    (
        Behaviour::AggregatesOfBigNumbers,
        &["BigDecimalAvg", "BigDecimalMax", "BigDecimalMin", "BigIntegerAvg", "BigIntegerMax", "BigIntegerMin"],
    ),
    (Behaviour::AccumuloStorage, &["AccumuloStorage"]),
    (Behaviour::Stuff, &["Stuff"]),
    (Behaviour::XPath, &["XPath"]),
    (Behaviour::Sprintf, &["SPRINTF"]),
    (Behaviour::StrSplitToBag, &["STRSPLITTOBAG"]),
    (Behaviour::UniqueId, &["UniqueID"]),
    (Behaviour::OrcStorage, &["OrcStorage"]),
    (Behaviour::HiveFunctions, &["HiveUDF", "HiveUDAF", "HiveUDTF"]),
    (Behaviour::RoundRobinPartitioner, &["RoundRobinPartitioner"]),
    (Behaviour::XPathNamespaces, &["XPathAll"]),
    (Behaviour::ReplaceMulti, &["REPLACE_MULTI"]),
    (Behaviour::LogFormatLoader, &["LogFormatLoader"]),
    (Behaviour::RegexSearch, &["REGEX_SEARCH"]),
];

/// What a call needs that its release lacks, by where Pig notices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Class(Behaviour),
    Constructor(Behaviour),
    Overload(Behaviour),
    AtRunTime(Behaviour),
}

/// The behaviour that added one of Pig's classes, if the oldest release lacks it.
pub fn added_by(class: &str) -> Option<Behaviour> {
    let (behaviour, _) = ADDED.iter().find(|(_, classes)| classes.contains(&simple_name(class)))?;
    is_bundled_class(class).then_some(*behaviour)
}

/// The behaviour that removed one of Pig's classes.
pub fn removed_by(class: &str) -> Option<Behaviour> {
    match class {
        "org.apache.pig.piggybank.storage.HadoopJobHistoryLoader" => Some(Behaviour::JobHistoryLoaderRemoved),
        "org.apache.pig.builtin.RoundRobinPartitioner" | "RoundRobinPartitioner" => {
            Some(Behaviour::RoundRobinPartitionerRemoved)
        }
        _ => None,
    }
}

pub fn has_class(release: Release, class: &str) -> bool {
    added_by(class).is_none_or(|addition| release.has(addition))
}

/// Sentences, in Markdown, on how a class has changed. Each says what the release does, and what others do.
pub fn notes(release: Release, class: &str) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(addition) = added_by(class)
        && !release.has(addition)
    {
        return vec![format!("Pig {release} does not have it. It came in Pig {}.", addition.change().release)];
    }
    for behaviour in changes_of(class) {
        let change = behaviour.change();
        if !release.has(*behaviour) {
            notes.push(format!("Pig {release} {}. Pig {} {}.", change.before, change.release, change.after));
        }
    }
    notes
}

/// The same for the reference page, which is about all releases.
pub(crate) fn history(class: &str) -> Vec<String> {
    let mut sentences = Vec::new();
    if let Some(addition) = added_by(class) {
        sentences.push(format!("It needs Pig {} or later.", addition.change().release));
    }
    for behaviour in changes_of(class) {
        let change = behaviour.change();
        sentences.push(format!("Before {}, Pig {}.", change.release, change.before));
    }
    sentences
}

/// The behaviours that changed a class after it was added.
fn changes_of(class: &str) -> &'static [Behaviour] {
    match class.strip_prefix("org.apache.pig.").unwrap_or_default() {
        "builtin.SUM" => &[Behaviour::SumOfBigNumbers],
        "builtin.MIN" | "builtin.MAX" | "builtin.AVG" => &[Behaviour::AggregatesOfBigNumbers],
        "builtin.CONCAT" => &[Behaviour::ConcatOfMany],
        "builtin.ToString" => &[Behaviour::ToStringWithoutPattern],
        "builtin.REGEX_EXTRACT" | "builtin.REGEX_EXTRACT_ALL" => &[Behaviour::RegexExtractOption],
        "builtin.ToDate" | "builtin.ToDate3ARGS" => &[Behaviour::OffsetOfTheDate],
        "builtin.TOP" => &[Behaviour::AscendingTop],
        "builtin.PluckTuple" => &[Behaviour::PluckOthers],
        "builtin.TOMAP" => &[Behaviour::MapOfPairs],
        "builtin.Bloom" => &[Behaviour::BloomFilterArgument],
        "builtin.BagToTuple" => &[Behaviour::BagToTupleHasNoFields],
        "builtin.PigStorage" => &[Behaviour::Overwrite],
        "builtin.AvroStorage" => &[Behaviour::AvroSchemaClass, Behaviour::OptionalEnums],
        "piggybank.evaluation.Over" => &[Behaviour::OverOfDecimals],
        "piggybank.evaluation.xml.XPath" => &[Behaviour::XPathNamespaces, Behaviour::XPathTakesAnyPath],
        "piggybank.storage.CSVExcelStorage" => &[Behaviour::QuoteOpensCsvField],
        "piggybank.storage.MultiStorage" => &[Behaviour::MultiStorageKeys, Behaviour::FlatKeyFolders],
        _ => &[],
    }
}

impl Function {
    /// The function as a release has it.
    pub fn in_release(&'static self, release: Release) -> &'static Function {
        if *self == BAG_TO_TUPLE_WITHOUT_FIELDS && release.has(Behaviour::BagToTupleHasNoFields) {
            return &BAG_TO_TUPLE_WITHOUT_FIELDS;
        }
        if *self == TO_DATE_THAT_KEEPS_THE_REGION && release.has(Behaviour::OffsetOfTheDate) {
            return &TO_DATE_THAT_KEEPS_THE_REGION;
        }
        if *self == XPATH_OF_NAMES && !release.has(Behaviour::XPathTakesAnyPath) {
            return &XPATH_OF_NAMES;
        }
        if *self == OVER_WITHOUT_INNER_TYPE && !release.has(Behaviour::OverOfDecimals) {
            return &OVER_WITHOUT_INNER_TYPE;
        }
        self
    }

    /// Whether a behaviour changed this function.
    pub fn is_changed_by(&self, behaviour: Behaviour) -> bool {
        changes_of(self.class).contains(&behaviour)
    }

    /// What a call needs that the release lacks. `constants` has each argument's value, where that is a constant.
    pub fn need(
        &self,
        options: &[String],
        arguments: Option<&[Field]>,
        constants: &[Option<&Value>],
        release: Release,
    ) -> Option<Need> {
        if let Some(addition) = added_by(self.class)
            && !release.has(addition)
        {
            // The script calls an older function, for which Pig picks this class.
            let is_overload = self.aggregate().is_some();
            return Some(if is_overload { Need::Overload(addition) } else { Need::Class(addition) });
        }
        let arguments = arguments.unwrap_or_default();
        let is_counted = !arguments.iter().any(|argument| matches!(argument.ty, Type::UnseenColumns(_)));
        let count = if is_counted { arguments.len() } else { 0 };
        let need = match self.class.strip_prefix("org.apache.pig.")? {
            "builtin.CONCAT" | "builtin.StringConcat" if count > 2 => Need::Overload(Behaviour::ConcatOfMany),
            "builtin.ToString" if count == 1 => Need::Overload(Behaviour::ToStringWithoutPattern),
            "builtin.REGEX_EXTRACT" | "builtin.REGEX_EXTRACT_ALL" if !options.is_empty() => {
                Need::Constructor(Behaviour::RegexExtractOption)
            }
            "builtin.TOP" if !options.is_empty() => Need::Constructor(Behaviour::AscendingTop),
            "builtin.PluckTuple" if options.len() > 1 => Need::Constructor(Behaviour::PluckOthers),
            "builtin.TOMAP" if count == 1 => Need::AtRunTime(Behaviour::MapOfPairs),
            "builtin.Bloom" if options.is_empty() => Need::Constructor(Behaviour::BloomFilterArgument),
            "piggybank.evaluation.xml.XPath" if count > 3 => Need::Overload(Behaviour::XPathNamespaces),
            "piggybank.evaluation.Over" => match constants.get(1) {
                Some(Some(Value::Chararray(name))) if name.to_lowercase().ends_with("(bigdecimal)") => {
                    Need::AtRunTime(Behaviour::OverOfDecimals)
                }
                _ => return None,
            },
            _ => return None,
        };
        need.unless_met_by(release)
    }
}

impl Storage {
    /// What a call with these arguments needs that the release lacks.
    pub fn need(&self, options: &[String], release: Release) -> Option<Need> {
        let has_flag =
            |flags: &[&str]| options.get(1).is_some_and(|words| words.split(' ').any(|word| flags.contains(&word)));
        let need = if let Some(addition) = added_by(self.class) {
            Need::Class(addition)
        } else if self.is_changed_by(Behaviour::Overwrite) && has_flag(&["-overwrite", "--overwrite"]) {
            Need::Constructor(Behaviour::Overwrite)
        } else if *self == AVRO_STORAGE && has_flag(&["-c", "-schemaclass", "--schemaclass"]) {
            Need::Constructor(Behaviour::AvroSchemaClass)
        } else if self.is_changed_by(Behaviour::MultiStorageKeys)
            && (options.len() > 4 || options.get(1).is_some_and(|keys| keys.contains(',')))
        {
            Need::Constructor(Behaviour::MultiStorageKeys)
        } else {
            return None;
        };
        need.unless_met_by(release)
    }

    /// Whether a behaviour changed this class.
    pub fn is_changed_by(&self, behaviour: Behaviour) -> bool {
        changes_of(self.class).contains(&behaviour)
    }
}

impl Need {
    fn unless_met_by(self, release: Release) -> Option<Need> {
        let (Need::Class(behaviour)
        | Need::Constructor(behaviour)
        | Need::Overload(behaviour)
        | Need::AtRunTime(behaviour)) = self;
        if release.has(behaviour) { None } else { Some(self) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::functions;
    use crate::storage::storages;

    #[test]
    fn each_added_class_is_in_the_catalogue() {
        let mut known: Vec<&str> = functions().map(Function::simple_name).collect();
        known.extend(storages().map(Storage::simple_name).chain(["RoundRobinPartitioner"]));
        for name in ADDED.iter().flat_map(|(_, classes)| *classes) {
            assert!(known.contains(name), "{name}");
        }
    }
}
