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
    /// Whether to line up the `=` of neighbouring statements, and each AS in a GENERATE. The default is false.
    align: Option<bool>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "i64")]
struct Between<const LEAST: usize, const MOST: usize>(usize);

impl<const LEAST: usize, const MOST: usize> TryFrom<i64> for Between<LEAST, MOST> {
    type Error = String;

    fn try_from(number: i64) -> Result<Self, String> {
        match usize::try_from(number) {
            Ok(number) if (LEAST..=MOST).contains(&number) => Ok(Between(number)),
            _ => Err(format!("this must be a number from {LEAST} to {MOST}")),
        }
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
        if let Some(Between(width)) = self.width {
            options.width = width;
        }
        if let Some(Between(indent)) = self.indent {
            options.indent = indent;
        }
        if let Some(align) = self.align {
            options.align = align;
        }
        if let Some(case) = self.keyword_case {
            options.keyword_case = match case {
                Case::Upper => KeywordCase::Upper,
                Case::Lower => KeywordCase::Lower,
                Case::Preserve => KeywordCase::Preserve,
            };
        }
    }
}
