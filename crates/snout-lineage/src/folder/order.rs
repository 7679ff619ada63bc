//! An order of a folder's scripts in which each comes after those that feed it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::Folder;

/// One script's place in the order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    pub script: Arc<Path>,
    /// Counted from 1. The scripts of one stage do not depend on each other.
    pub stage: usize,
    /// The scripts whose outputs it reads, or that its launcher starts directly before it.
    pub after: BTreeSet<Arc<Path>>,
    /// It comes before a script that feeds it, because the two feed each other.
    pub breaks_cycle: bool,
}

type Feeders = BTreeMap<Arc<Path>, BTreeSet<Arc<Path>>>;

impl Folder {
    /// Each script is there once, however many launches it has.
    pub fn order(&self) -> Vec<Turn> {
        let feeders = self.feeders();
        let (mut waiting, mut turns) = (feeders.clone(), Vec::new());
        for stage in 1.. {
            let Some(first) = waiting.keys().next() else { break };
            let mut ready = Vec::from_iter(waiting.keys().filter(|script| waiting[*script].is_empty()).cloned());
            let breaks_cycle = ready.is_empty();
            if breaks_cycle {
                ready.push(on_cycle(&waiting, first));
            }
            for script in ready {
                waiting.remove(&script);
                for others in waiting.values_mut() {
                    others.remove(&script);
                }
                turns.push(Turn { after: feeders[&script].clone(), script, stage, breaks_cycle });
            }
        }
        turns
    }

    fn feeders(&self) -> Feeders {
        let mut feeders = Feeders::new();
        for (script, launched_before) in self.scripts.iter().zip(self.launched_before()) {
            let writers = script.reads.iter().flatten().flat_map(|dataset| &self.datasets[*dataset].writers);
            let others = writers.chain(&launched_before).map(|other| &self.summary(*other).path);
            let own = &script.summary.path;
            feeders.entry(own.clone()).or_default().extend(others.filter(|other| *other != own).cloned());
        }
        feeders
    }
}

/// Where every script waits for another, a walk back from any of them ends in a cycle.
fn on_cycle<'a>(waiting: &'a Feeders, mut script: &'a Arc<Path>) -> Arc<Path> {
    let mut seen = BTreeSet::new();
    while seen.insert(script)
        && let Some(feeder) = waiting[script].first()
    {
        script = feeder;
    }
    script.clone()
}
