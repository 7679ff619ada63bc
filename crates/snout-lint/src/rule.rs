//! What a rule is, and its page.

use snout_plan::{Expr, NodeId, Operator};
use snout_syntax::Severity;

use crate::RULES;
use crate::context::{Context, Site};
use crate::sample::Sample;

pub(crate) const WARNING: Option<Severity> = Some(Severity::Warning);
pub(crate) const HINT: Option<Severity> = Some(Severity::Hint);
pub(crate) const OPT_IN: Option<Severity> = None;

pub struct Rule {
    /// Names the bad pattern, so that it reads well after `allow`.
    pub name: &'static str,
    /// `None` for a rule that is off until the user gives it a level.
    pub level: Option<Severity>,
    /// One sentence on what it finds.
    pub what: &'static str,
    pub why: &'static str,
    /// A script in which it finds something, and the same script mended.
    pub example: [&'static str; 2],
    pub(crate) check: Check,
}

pub(crate) enum Check {
    /// Sees every part of every expression.
    Expr(fn(&mut Context<'_>, &Site<'_>, &Expr)),
    Node(fn(&mut Context<'_>, NodeId, &Operator)),
    Script(fn(&mut Context<'_>)),
    /// Sees the first lines of each local input of PigStorage. The text is the data of the example.
    Data(&'static str, fn(&mut Context<'_>, &Sample<'_>)),
    /// Is reported while suppressions are applied.
    Suppressions,
}

pub fn rule(name: &str) -> Option<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.name == name)
}

impl Rule {
    pub(crate) fn default_level(&self) -> &'static str {
        match self.level {
            None => "off",
            Some(Severity::Hint | Severity::Info) => "hint",
            Some(Severity::Warning | Severity::Error) => "warning",
        }
    }

    /// The data that the example loads, if the rule looks at data.
    pub(crate) fn example_data(&self) -> Option<&'static str> {
        match self.check {
            Check::Data(lines, _) => Some(lines),
            _ => None,
        }
    }

    /// The page's Markdown, without its title.
    pub fn page(&self) -> String {
        let Rule { what, why, example: [wrong, mended], .. } = self;
        let data = match self.example_data() {
            Some(lines) => format!("With this data:\n\n```text\n{lines}\n```\n\n"),
            None => String::new(),
        };
        let level = self.default_level();
        format!(
            "{what} Default level: {level}.\n\n{why}\n\n{data}```pig\n{wrong}\n```\n\nWrite instead:\n\n```pig\n{mended}\n```\n"
        )
    }
}
