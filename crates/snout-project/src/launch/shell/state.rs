//! What is known about a shell at one point of its script.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::launch::LaunchId;
use crate::launch::symbols::Symbols;

#[derive(Clone, Default)]
pub(super) struct State {
    /// A string is an array of one element. A variable that is not here comes from the environment.
    pub variables: FxHashMap<String, Vec<String>>,
    pub exported: FxHashSet<String>,
    /// `set -a` is in force.
    pub exports_all: bool,
    pub arguments: Arguments,
    /// The working folder. A relative one begins where the job is started.
    pub folder: String,
    /// What has been printed inside `$(…)`. Outside, it is `None`.
    pub output: Option<String>,
    /// An `exit`, `return`, `break` or `continue` has been reached.
    pub has_left: bool,
    /// The launches that the next one comes after.
    pub latest: Vec<LaunchId>,
    /// The launches that a `wait` would wait for.
    pub in_background: Vec<LaunchId>,
}

/// The positional parameters.
#[derive(Clone, Default)]
pub(super) struct Arguments {
    pub known: Vec<String>,
    /// If the job's own arguments follow the known ones: how many of them have been shifted away.
    pub then_from_job: Option<usize>,
}

impl State {
    /// Joins the states in which several branches end. A variable on which they differ becomes unknown.
    pub(super) fn merge(mut branches: Vec<State>, symbols: &mut Symbols) -> State {
        if branches.iter().any(|branch| !branch.has_left) {
            branches.retain(|branch| !branch.has_left);
        }
        let mut branches = branches.into_iter();
        let mut merged = branches.next().unwrap_or_default();
        let mut differing = Vec::new();
        for other in branches {
            for (name, value) in merged.variables.iter().chain(&other.variables) {
                if other.variables.get(name) != Some(value) || merged.variables.get(name) != Some(value) {
                    differing.push(name.clone());
                }
            }
            if merged.output != other.output {
                merged.output = Some(symbols.fresh("output"));
            }
            merged.exported.extend(other.exported);
            merged.latest.extend(other.latest);
            merged.in_background.extend(other.in_background);
        }
        for launches in [&mut merged.latest, &mut merged.in_background] {
            launches.sort();
            launches.dedup();
        }
        differing.sort();
        differing.dedup();
        merged.forget(&differing, symbols);
        merged
    }

    pub(super) fn forget(&mut self, names: &[String], symbols: &mut Symbols) {
        for name in names {
            self.variables.insert(name.clone(), vec![symbols.fresh(name)]);
        }
    }

    pub(super) fn print(&mut self, text: &str) {
        if let Some(output) = &mut self.output {
            *output += text;
        }
    }
}

impl Arguments {
    pub(super) fn shift(&mut self, count: usize) {
        let from_known = count.min(self.known.len());
        self.known.drain(..from_known);
        if let Some(shifted) = &mut self.then_from_job {
            *shifted = shifted.saturating_add(count - from_known);
        }
    }
}
