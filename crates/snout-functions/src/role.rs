//! What other crates know about particular functions, so that none of them compares a function's name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::{Function, functions};

/// What a function does, for code that treats it specially: a lint, an optimisation, or the search for example rows.
///
/// A variant is named after its built-in function. Piggybank's outdated copy of a function has the same role as the
/// built-in one. Most functions have no role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Count,
    CountStar,
    /// SIZE itself. For a bag or a chararray Pig picks [`Role::BagSize`] or [`Role::StringSize`] instead.
    Size,
    BagSize,
    StringSize,
    IsEmpty,
    Top,
    /// The function Distinct, not the operator.
    Distinct,
    BagToString,
    ToTuple,
    ToBag,
    ToMap,
    CubeDimensions,
    RollupDimensions,

    /// CONCAT, and StringConcat, which Pig picks for chararrays.
    Concat,
    Length,
    Substring,
    IndexOf,
    LastIndexOf,
    StartsWith,
    EndsWith,
    EqualsIgnoreCase,
    Upper,
    Lower,
    UcFirst,
    Tokenize,
    Sprintf,
    StrSplit,
    StrSplitToBag,
    Replace,
    RegexExtract,
    RegexExtractAll,
    RegexSearch,
    RegexMatch,
    IsNumeric,
    IsInt,
    IsLong,
    IsFloat,
    IsDouble,

    /// FloatRound and FloatRoundTo, which Pig also picks for an int or a long.
    RoundOfFloat,
    /// IntAbs, LongAbs and FloatAbs, on which Pig fails for a null.
    AbsOfPrimitive,
    /// COV.
    Covariance,
    Floor,
    Sqrt,
    Exp,
    Log,
    Log10,
    Random,

    CurrentTime,
    /// ToDate itself, which takes milliseconds. For a chararray Pig picks one of the next two.
    ToDate,
    ToDateIso,
    /// ToDate2ARGS and ToDate3ARGS.
    ToDateWithPattern,
    ToString,
    ToUnixTime,
    ToMilliSeconds,
    AddDuration,
    SubtractDuration,
    /// GetYear, GetMonth and so on.
    Get(DateField),
    /// YearsBetween, MonthsBetween and so on.
    Between(TimeUnit),
    UnixToIso,
    CustomFormatToIso,
    DateExtractor,
    /// The piggybank functions whose arguments are all dates in ISO text, such as ISOToDay and ISODaysBetween.
    OfIsoDates,

    Bloom,
    /// InvokeForInt, InvokeForString and so on.
    InvokeFor,
    InvokerGenerator,
}

/// The part of a datetime that a [`Role::Get`] function returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DateField {
    Year,
    WeekYear,
    Month,
    Week,
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
}

/// The unit that a [`Role::Between`] function counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TimeUnit {
    Years,
    Months,
    Weeks,
    Days,
    Hours,
    Minutes,
    Seconds,
    Milliseconds,
}

impl Role {
    /// The first function in the catalogue with this role. Built-in functions come before piggybank's.
    pub fn function(self) -> &'static Function {
        static BY_ROLE: LazyLock<FxHashMap<Role, &Function>> = LazyLock::new(|| {
            let mut by_role = FxHashMap::default();
            for function in functions() {
                if let Some(role) = function.role {
                    by_role.entry(role).or_insert(function);
                }
            }
            by_role
        });
        BY_ROLE.get(&self).expect("every role is declared by a function")
    }

    /// Whether the second argument is a regular expression that the function searches the first with.
    pub fn takes_regex(self) -> bool {
        self.extracts_by_pattern()
            || matches!(self, Role::RegexSearch | Role::StrSplit | Role::StrSplitToBag | Role::Replace)
    }

    /// Whether the function returns groups of a regular expression, and null if there is no match.
    pub fn extracts_by_pattern(self) -> bool {
        matches!(self, Role::RegexExtract | Role::RegexExtractAll)
    }

    /// Whether the second argument is a Joda-Time pattern, such as `yyyy-MM-dd`.
    pub fn takes_date_pattern(self) -> bool {
        matches!(self, Role::ToDateWithPattern | Role::ToString | Role::CustomFormatToIso)
    }

    /// Whether the function is ToDate, or one of the classes that Pig picks for it.
    pub fn is_to_date(self) -> bool {
        matches!(self, Role::ToDate | Role::ToDateIso | Role::ToDateWithPattern)
    }

    /// Whether the result for a bag depends on its number of tuples. COUNT also skips those that start with a null.
    pub fn counts_rows(self) -> bool {
        matches!(self, Role::Count | Role::CountStar | Role::Size | Role::BagSize | Role::IsEmpty)
    }
}
