//! The `[rules]` table.

use schemars::JsonSchema;
use serde::Deserialize;
use snout_syntax::Severity;

#[derive(Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
pub(crate) struct RuleName(pub(crate) String);

impl TryFrom<String> for RuleName {
    type Error = String;

    fn try_from(name: String) -> Result<RuleName, String> {
        if name == snout_lint::ALL_RULES || snout_lint::names().any(|known| known == name) {
            return Ok(RuleName(name));
        }
        Err(format!("there is no rule named `{name}`"))
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    Off,
    Hint,
    Warning,
    Error,
}

impl Level {
    pub(crate) fn severity(self) -> Option<Severity> {
        match self {
            Level::Off => None,
            Level::Hint => Some(Severity::Hint),
            Level::Warning => Some(Severity::Warning),
            Level::Error => Some(Severity::Error),
        }
    }
}
