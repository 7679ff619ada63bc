//! The ways in which Pig mangles data without a word, and what a run says about each.

use std::fmt;

use snout_data::sniff::{NotText, WrongDelimiter, string_literal};
use snout_data::{Name, Type};
use snout_diagnostic::Code;

use crate::{DataBug, InputLine};

/// Something that may happen to many rows or files. Its details are those of the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mishap {
    /// A file that a text loader reads is not text.
    NotText(NotText),
    WrongDelimiter {
        wrong: WrongDelimiter,
        loader: &'static str,
    },
    /// The first line of a file has the columns' names.
    Header,
    /// A line is not read as it was meant. The text completes "line 3 of the file".
    MisreadLine {
        fault: LineFault,
        text: String,
    },
    /// PigStorage leaves the quotes around every value of a column.
    KeptQuotes {
        delimiter: char,
        value: String,
    },
    /// A row has fewer fields than the schema.
    ShortRow {
        expected: usize,
    },
    /// A value became null because it could not be cast.
    NulledByCast {
        field: Option<Name>,
        ty: Type,
        value: String,
    },
    /// A number in a file has a fraction, and its column is an int or a long.
    LostFraction {
        field: Option<Name>,
        ty: Type,
        value: String,
    },
    /// FLATTEN gives another number of columns than the schema says.
    FlattenedWidth(FlattenedWidth),
    /// An input of a JOIN or CROSS, other than the last, has another number of columns than its schema says.
    JoinedWidth {
        expected: usize,
        found: usize,
    },
    /// Whole-number arithmetic or a cast left the range of its type.
    Overflow {
        computation: String,
        result: String,
        ty: Type,
    },
    /// A pattern matched none of the values in a batch. It is reported only if that goes for every batch.
    Unmatched(Unmatched),
    /// A STORE writes a value that does not load back. `fate` completes "a stored value".
    Unloadable {
        value: String,
        fate: String,
    },
    /// Pig's time-zone rules are not today's. The text is the whole message.
    OutdatedZone(String),
    /// Pig would not give these rows, because of a bug that snout does not copy.
    PigBug(DataBug),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LineFault {
    /// The delimiter is one byte of a character that takes several.
    CutCharacter,
    Encoding,
    /// PigStorage cuts a quoted value.
    CutQuotes,
    /// The line has more fields than the schema and than most other lines.
    ExtraFields,
    /// The line does not fit the loader's format.
    Format,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FlattenedWidth {
    pub expected: usize,
    pub found: usize,
    /// The tuple that was flattened, or `None` for a null.
    pub tuple: Option<String>,
    /// Where the item's columns start in the relation. It is `None` inside a nested block.
    pub column: Option<usize>,
    pub is_last: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unmatched {
    pub pattern: String,
    pub searcher: Searcher,
    pub value: String,
    /// Whether the pattern is found inside `value`, though that was not enough.
    pub is_near_miss: bool,
}

/// What a pattern is given to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Searcher {
    Matches,
    Function(&'static str),
    Loader,
}

/// The mishaps of one statement that have the same subject are counted together, and reported in this order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Subject {
    NotText(&'static str),
    Delimiter,
    Header,
    Line(LineFault),
    KeptQuotes,
    ShortRow,
    Cast(Option<Name>, &'static str),
    Fraction(Option<Name>),
    Flatten { column: Option<usize>, is_null: bool },
    Join,
    Overflow(&'static str),
    Pattern(String),
    Store,
    Zone,
    PigBug(DataBug),
}

impl Mishap {
    pub(crate) fn subject(&self) -> Subject {
        match self {
            Mishap::NotText(found) => Subject::NotText(found.kind),
            Mishap::WrongDelimiter { .. } => Subject::Delimiter,
            Mishap::Header => Subject::Header,
            Mishap::MisreadLine { fault, .. } => Subject::Line(*fault),
            Mishap::KeptQuotes { .. } => Subject::KeptQuotes,
            Mishap::ShortRow { .. } => Subject::ShortRow,
            Mishap::NulledByCast { field, ty, .. } => Subject::Cast(field.clone(), ty.keyword()),
            Mishap::LostFraction { field, .. } => Subject::Fraction(field.clone()),
            Mishap::FlattenedWidth(width) => Subject::Flatten { column: width.column, is_null: width.tuple.is_none() },
            Mishap::JoinedWidth { .. } => Subject::Join,
            Mishap::Overflow { ty, .. } => Subject::Overflow(ty.keyword()),
            Mishap::Unmatched(unmatched) => Subject::Pattern(unmatched.pattern.clone()),
            Mishap::Unloadable { .. } => Subject::Store,
            Mishap::OutdatedZone(_) => Subject::Zone,
            Mishap::PigBug(bug) => Subject::PigBug(*bug),
        }
    }

    /// Whether it is the cause of all else that a LOAD finds wrong with the same file.
    pub(crate) fn explains_the_file(&self) -> bool {
        matches!(
            self,
            Mishap::NotText(_)
                | Mishap::WrongDelimiter { .. }
                | Mishap::MisreadLine { fault: LineFault::CutCharacter, .. }
        )
    }

    /// The name under which `snout explain` describes it.
    pub fn code(&self) -> Code {
        match self {
            Mishap::MisreadLine { fault: LineFault::CutQuotes, .. } | Mishap::KeptQuotes { .. } => {
                Code::Rule("quoted-csv")
            }
            Mishap::NotText(_) | Mishap::MisreadLine { .. } => Code::MisreadFile,
            Mishap::WrongDelimiter { .. } => Code::LikelyWrongDelimiter,
            Mishap::Header => Code::LikelyHeader,
            Mishap::ShortRow { .. } => Code::ShortRows,
            Mishap::NulledByCast { .. } => Code::NulledByCast,
            Mishap::LostFraction { .. } => Code::Rule("narrow-type"),
            Mishap::FlattenedWidth(_) | Mishap::JoinedWidth { .. } => Code::ShiftedColumns,
            Mishap::Overflow { .. } => Code::Rule("integer-overflow"),
            Mishap::Unmatched(_) => Code::PatternMatchedNothing,
            Mishap::Unloadable { .. } => Code::UnloadableOutput,
            Mishap::OutdatedZone(_) => Code::TimeZone,
            Mishap::PigBug(_) => Code::PigBug,
        }
    }
}

/// A mishap, with how often it happened and where it did first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrences {
    pub mishap: Mishap,
    pub count: u64,
    /// Whether a LIMIT ended the reading early, so that there may be more.
    pub is_partial: bool,
    /// Known until the row has passed through a GROUP, JOIN or sort.
    pub at: Option<InputLine>,
}

impl Occurrences {
    fn counted(&self, noun: &str) -> String {
        format!("{}{}", if self.is_partial { "at least " } else { "" }, counted(self.count, noun))
    }

    /// How many lines or files are like the first, as a clause to append.
    fn others(&self, noun: &str) -> String {
        if self.count > 1 { format!(" ({} in all)", self.counted(noun)) } else { String::new() }
    }

    fn describe_flatten(&self, width: &FlattenedWidth, at: &str) -> String {
        let (rows, expected) = (self.counted("row"), counted(width.expected as u64, "column"));
        let Some(tuple) = &width.tuple else {
            return format!(
                "FLATTEN of a null gave 1 column where the schema has {}, so the later columns moved left in {rows}{}; \
                 FILTER out the nulls first, or put the FLATTEN last",
                width.expected,
                self.at.as_ref().map_or(String::new(), |at| format!("; the first is at {at}")),
            );
        };
        let (effect, remedy) = match (width.is_last, width.found > width.expected) {
            (true, _) => ("the extra values have no name and later steps drop them", "name them all with AS"),
            (false, true) => ("the later columns moved", "pick the fields by position, as in `t.$0`"),
            (false, false) => ("the later columns moved", "put the FLATTEN last, or pick the fields as in `t.$0`"),
        };
        format!(
            "FLATTEN did not give the schema's {expected} in {rows}, so {effect}; the first is `{tuple}`, which has \
             {}{at}; {remedy}",
            width.found
        )
    }

    fn describe_unmatched(&self, unmatched: &Unmatched, at: &str) -> String {
        let (pattern, value) = (string_literal(&unmatched.pattern), &unmatched.value);
        let (noun, effect) = match unmatched.searcher {
            Searcher::Matches => ("value", "MATCHES was never true".to_owned()),
            Searcher::Function(name) => ("value", format!("{name} gave only null")),
            Searcher::Loader => ("line", "the LOAD gave no rows".to_owned()),
        };
        let opening = format!("the pattern {pattern} matched none of {}, so {effect}", self.counted(noun));
        if !unmatched.is_near_miss {
            return format!("{opening}; compare it with the first, `{value}`{at}");
        }
        format!("{opening}; it matches only a part of `{value}`{at}; to match anywhere, put `.*` at both ends")
    }
}

impl fmt::Display for Occurrences {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = self.at.as_ref().map_or(String::new(), |at| format!(", at {at}"));
        let line = self.at.as_ref().map_or("a line".to_owned(), InputLine::to_string);
        let file = self.at.as_ref().map_or("a file".to_owned(), |at| at.file.display().to_string());
        match &self.mishap {
            Mishap::NotText(NotText { kind, remedy }) => {
                write!(f, "{file} is {kind}, but was read as UTF-8 text{}; {remedy}", self.others("file"))
            }
            Mishap::WrongDelimiter { wrong, loader } => {
                write!(f, "in {file}{}, {}", self.others("file"), wrong.cause())?;
                let Some(likely) = wrong.likely else { return Ok(()) };
                write!(f, "; try `USING {loader}({})`", string_literal(&likely.to_string()))
            }
            Mishap::Header => write!(f, "{line} looks like a header, and was loaded as a row{}", self.others("file")),
            Mishap::MisreadLine { text, .. } => write!(f, "{line}{} {text}", self.others("such line")),
            Mishap::KeptQuotes { delimiter, value } => write!(
                f,
                "PigStorage keeps the quotes of values such as `{value}`{at}; load with CSVExcelStorage({}), which \
                 removes them",
                string_literal(&delimiter.to_string())
            ),
            Mishap::ShortRow { expected } => {
                write!(f, "{} had fewer than {expected} fields; the first is {line}", self.counted("row"))
            }
            Mishap::NulledByCast { field, ty, value } => {
                let (values, of_field, ty) = (self.counted("value"), of_field(field.as_ref()), ty.keyword());
                write!(f, "{values}{of_field} could not be read as {ty} and became null; the first is `{value}`{at}")
            }
            Mishap::LostFraction { field, ty, value } => {
                let (values, of_field, ty) = (self.counted("value"), of_field(field.as_ref()), ty.keyword());
                write!(f, "{values}{of_field} lost a fraction as {ty}; the first is `{value}`{at}; declare a double")
            }
            Mishap::FlattenedWidth(width) => f.write_str(&self.describe_flatten(width, &at)),
            Mishap::JoinedWidth { expected, found } => write!(
                f,
                "{} of an input did not have the schema's {}, so the columns of the later inputs moved; the first has \
                 {found}{at}; after a FLATTEN, name the columns in another FOREACH",
                self.counted("row"),
                counted(*expected as u64, "column")
            ),
            Mishap::Overflow { computation, result, ty } => {
                let remedy = match ty {
                    Type::Int => "compute with longs, as in `(long)x` or `1000L`",
                    _ => "compute with bigintegers or doubles",
                };
                let (results, ty) = (self.counted("result"), ty.keyword());
                write!(
                    f,
                    "{results} overflowed the type {ty}; the first is `{computation}`, which gave {result}{at}; {remedy}"
                )
            }
            Mishap::Unmatched(unmatched) => f.write_str(&self.describe_unmatched(unmatched, &at)),
            Mishap::Unloadable { value, fate } => {
                write!(f, "{} will not load back as stored; in the first{at}, `{value}` {fate}", self.counted("row"))
            }
            Mishap::OutdatedZone(message) => f.write_str(message),
            Mishap::PigBug(bug) => {
                let [cause, effect, remedy] = bug.texts();
                let first = self.at.as_ref().map_or(String::new(), |at| format!("; the first is at {at}"));
                write!(f, "in {}, {cause}, so {effect}{first}; {remedy}", self.counted("row"))
            }
        }
    }
}

fn of_field(field: Option<&Name>) -> String {
    field.map_or(String::new(), |field| format!(" of `{field}`"))
}

pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A value as a message shows it: short, and on one line.
pub(crate) fn excerpt(value: &snout_data::Value) -> String {
    crate::fault::quote(value).replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t")
}
