//! The `[format]` table.

use schemars::JsonSchema;
use serde::Deserialize;
use snout_fmt::{KeywordCase, Options};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Format {
    /// The number of columns that a line should not exceed. The default is 100.
    #[schemars(with = "Option<u16>", range(min = 20, max = 1000))]
    width: Option<Between<20, 1000>>,
    /// The number of spaces in one level of indentation. The default is 4.
    #[schemars(with = "Option<u8>", range(min = 1, max = 16))]
    indent: Option<Between<1, 16>>,
    /// The case of keywords. The default is upper.
    keyword_case: Option<Case>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "i64")]
struct Between<const LEAST: usize, const MOST: usize>(usize);

impl<const LEAST: usize, const MOST: usize> TryFrom<i64> for Between<LEAST, MOST> {
    type Error = String;

    fn try_from(number: i64) -> Result<Self, String> {
        let number = usize::try_from(number).ok().filter(|number| (LEAST..=MOST).contains(number));
        number.map(Between).ok_or_else(|| format!("this must be a number from {LEAST} to {MOST}"))
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Case {
    Upper,
    Lower,
    Preserve,
}

impl Format {
    pub(crate) fn apply(&self, options: &mut Options) {
        options.width = self.width.map_or(options.width, |width| width.0);
        options.indent = self.indent.map_or(options.indent, |indent| indent.0);
        options.keyword_case = self.keyword_case.map_or(options.keyword_case, |case| match case {
            Case::Upper => KeywordCase::Upper,
            Case::Lower => KeywordCase::Lower,
            Case::Preserve => KeywordCase::Preserve,
        });
    }
}
