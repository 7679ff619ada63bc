//! The flags that set the levels of rules.

use std::collections::BTreeMap;

use clap::Args;
use snout_analysis::nearest;
use snout_lint::{ALL_RULES, names};
use snout_syntax::Severity;

#[derive(Args)]
#[command(next_help_heading = "What is reported")]
pub(super) struct Levels {
    /// Switch these rules off; `all` stands for every rule
    #[arg(long, value_name = "RULES", value_delimiter = ',', value_parser = known)]
    allow: Vec<String>,
    /// Make these rules warnings
    #[arg(long, value_name = "RULES", value_delimiter = ',', value_parser = known)]
    warn: Vec<String>,
    /// Make these rules errors
    #[arg(long, value_name = "RULES", value_delimiter = ',', value_parser = known)]
    deny: Vec<String>,
}

impl Levels {
    /// A rule that is named twice gets the stricter level.
    pub(super) fn by_name(self) -> BTreeMap<String, Option<Severity>> {
        let given = [(self.allow, None), (self.warn, Some(Severity::Warning)), (self.deny, Some(Severity::Error))];
        let mut levels = BTreeMap::new();
        for (names, level) in given {
            for name in names {
                levels.insert(name, level);
            }
        }
        levels
    }
}

fn known(name: &str) -> Result<String, String> {
    if name == ALL_RULES || names().any(|known| known == name) {
        return Ok(name.to_owned());
    }
    match nearest(name, names()) {
        Some(meant) => Err(format!("there is no such rule; did you mean `{meant}`?")),
        None => Err("there is no such rule".to_owned()),
    }
}
