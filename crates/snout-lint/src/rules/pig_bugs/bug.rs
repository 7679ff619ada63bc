//! The record of one of Pig's bugs.

use snout_analysis::Analysis;
use snout_data::Release;
use snout_plan::{Expr, NodeId, Operator};

use super::search::Search;

pub(super) const EVERY_RELEASE: &[Release] = &[Release::V0_16, Release::V0_17, Release::V0_18];
pub(super) const FIXED_IN_0_17: &[Release] = &[Release::V0_16];
pub(super) const FIXED_IN_0_18: &[Release] = &[Release::V0_16, Release::V0_17];
pub(super) const ONLY_IN_0_17: &[Release] = &[Release::V0_17];
pub(super) const SINCE_0_17: &[Release] = &[Release::V0_17, Release::V0_18];
pub(super) const SINCE_0_18: &[Release] = &[Release::V0_18];

const DISABLED_RULES: &str = "pig.optimizer.rules.disabled";

/// The texts are Markdown, and make up the bug's section of docs/pig-bugs.md.
#[cfg_attr(not(test), expect(dead_code, reason = "only the manual shows some of the texts"))]
pub(super) struct Bug {
    pub title: &'static str,
    pub releases: &'static [Release],
    /// The number in Pig's tracker, as in PIG-4548.
    pub ticket: Option<u16>,
    /// The optimisation that has the bug, if one does.
    pub optimisation: Option<Optimisation>,
    /// What Pig does with the example, and when else.
    pub effect: &'static str,
    /// How to avoid the bug. It completes "to avoid the bug,".
    pub remedy: &'static str,
    /// A script that meets the bug. It may read the relation `a`.
    pub example: &'static str,
    /// A script that is like the example, and that Pig gets right.
    pub twin: &'static str,
    pub check: Check,
}

pub(super) type NodeCheck = for<'a> fn(&mut Search<'a>, NodeId, &'a Operator);
pub(super) type CallCheck = for<'a> fn(&mut Search<'a>, NodeId, &'a Expr);
pub(super) type OperatorTest = fn(&Operator) -> bool;

pub(super) enum Check {
    /// Is called for every node that a STORE or DUMP needs.
    Node(NodeCheck),
    /// The same, but only from the first such node whose operator passes the test. Most scripts have none.
    NodesFrom(OperatorTest, NodeCheck),
    /// Is called for every call of a function in those nodes.
    Call(CallCheck),
    /// Is called once.
    Script(fn(&mut Search<'_>)),
    /// The check of another bug in the same file finds this one too.
    WithItsFamily,
}

/// A part of Pig that a script can turn off.
#[derive(Clone, Copy)]
pub(super) enum Optimisation {
    /// A rule of the logical optimiser, by the name that `pig -t` takes.
    Rule(&'static str),
    /// Is off while the property has this value.
    Property { key: &'static str, off: &'static str },
}

impl Optimisation {
    pub(super) const COLUMN_PRUNING: Optimisation = Optimisation::Rule("ColumnMapKeyPrune");
    pub(super) const COMBINER: Optimisation = Optimisation::Property { key: "pig.exec.nocombiner", off: "true" };
    pub(super) const MULTIQUERY: Optimisation = Optimisation::Property { key: "opt.multiquery", off: "false" };
    pub(super) const NESTED_LIMIT: Optimisation = Optimisation::Rule("NestedLimitOptimizer");
    pub(super) const SECONDARY_KEY: Optimisation =
        Optimisation::Property { key: "pig.exec.nosecondarykey", off: "true" };

    pub(super) fn key(self) -> &'static str {
        match self {
            Optimisation::Rule(_) => DISABLED_RULES,
            Optimisation::Property { key, .. } => key,
        }
    }

    /// Whether it is off for a job that starts at a step.
    pub(super) fn is_off(self, analysis: &Analysis, step: usize) -> bool {
        analysis.property_at_step(self.key(), step).is_some_and(|value| self.is_off_under(value))
    }

    /// Pig compares the names of rules exactly, with no trimming. See its class LogicalPlanOptimizer.
    pub(super) fn is_off_under(self, value: &str) -> bool {
        match self {
            Optimisation::Rule(name) => value.split(',').any(|disabled| disabled == name || disabled == "all"),
            Optimisation::Property { off, .. } => value.eq_ignore_ascii_case(off),
        }
    }

    /// The SET that turns it off. The rules in the property's `current` value stay off.
    pub(super) fn command(self, current: Option<&str>) -> String {
        match (self, current) {
            (Optimisation::Rule(name), Some(others)) => format!("SET {DISABLED_RULES} '{others},{name}';"),
            (Optimisation::Rule(name), None) => format!("SET {DISABLED_RULES} '{name}';"),
            (Optimisation::Property { key, off }, _) => format!("SET {key} {off};"),
        }
    }
}
