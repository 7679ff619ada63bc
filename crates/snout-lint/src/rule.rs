//! What a rule is, and its page.

use snout_plan::{Expr, NodeId, Operator};
use snout_syntax::{Code, Diagnostic, Severity};

use crate::RULES;
use crate::codes::Levels;
use crate::context::Context;
use crate::sample::Sample;
use crate::walk::ExprScope;

pub(crate) const WARNING: Option<Severity> = Some(Severity::Warning);
pub(crate) const HINT: Option<Severity> = Some(Severity::Hint);
pub(crate) const OPT_IN: Option<Severity> = None;

pub struct Rule {
    /// Names the bad pattern, so that it reads well after `allow`.
    pub name: &'static str,
    /// The default level. It is `None` for a rule that is off until the user gives it a level.
    pub level: Option<Severity>,
    /// One sentence on what the rule finds.
    pub what: &'static str,
    /// What goes wrong in Pig, and what to do instead.
    pub why: &'static str,
    /// A script in which the rule has exactly one finding.
    pub example: &'static str,
    /// The example with its mistake corrected.
    pub corrected: &'static str,
    pub(crate) check: Check,
}

/// What a rule looks at.
pub(crate) enum Check {
    /// Is called for every part of every expression, except for plain columns, constants and nested aliases.
    Expr(ExprCheck),
    /// Is called for every node of the plan that is written in the script itself.
    Node(NodeCheck),
    /// Is called once.
    Script(fn(&mut Context<'_>)),
    /// Is called with the first lines of each local file that PigStorage loads. The text is the example's data.
    Data(&'static str, DataCheck),
    /// Is reported while suppressions are applied.
    Suppressions,
}

pub(crate) type ExprCheck = fn(&mut Context<'_>, &ExprScope<'_>, &Expr);
pub(crate) type NodeCheck = fn(&mut Context<'_>, NodeId, &Operator);
pub(crate) type DataCheck = fn(&mut Context<'_>, &Sample<'_>);

pub fn rule(name: &str) -> Option<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.name == name)
}

impl Rule {
    /// A finding of this rule, at its default level. The user's level is applied later.
    pub(crate) fn finding<L: Copy>(&self, at: L, message: impl Into<String>) -> Diagnostic<L> {
        Diagnostic::new(self.level.unwrap_or(Severity::Warning), Code::Rule(self.name), at, message)
    }

    /// The user's level for this rule, or else its default. `None` means that the rule is off.
    pub(crate) fn level_in(&self, levels: &Levels) -> Option<Severity> {
        levels.get(self.name).copied().unwrap_or(self.level)
    }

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
        let Rule { what, why, example, corrected, .. } = self;
        let mut page = format!("{what} Default level: {}.\n\n{why}\n\n", self.default_level());
        if let Some(lines) = self.example_data() {
            page += &format!("With this data:\n\n```text\n{lines}\n```\n\n");
        }
        page + &format!("```pig\n{example}\n```\n\nWrite instead:\n\n```pig\n{corrected}\n```\n")
    }
}

/// The most common kind of fix.
pub(crate) trait Suggest<L> {
    /// Offers to replace some text, under the title "write `replacement`".
    fn suggest(self, at: L, replacement: &str) -> Self;
}

impl<L: Copy> Suggest<L> for Diagnostic<L> {
    fn suggest(self, at: L, replacement: &str) -> Self {
        self.fix(format!("write `{replacement}`"), at, replacement)
    }
}
