//! Finds the comments that allow a mismatch where there is none.

use std::collections::BTreeSet;

use snout_syntax::{FileId, Span};

use super::{Allowed, Mismatch};
use crate::Folder;

impl Folder {
    pub(super) fn needless_allowances(&self, scripts: &BTreeSet<usize>) -> Vec<Mismatch> {
        let mut found = Vec::new();
        for &script in scripts {
            let summary = self.summary(script);
            let launches: BTreeSet<usize> = self.launches_of(&summary.path).collect();
            if summary.allowances.is_empty() || launches.first() != Some(&script) || !self.can_judge(&launches) {
                continue;
            }
            let ends = self.mismatched_ends(&launches);
            for comment in &summary.allowances {
                let is_needed =
                    ends.iter().any(|at| at.file == FileId::SCRIPT && comment.covers.contains(at.range.start()));
                if !is_needed && let Some(diagnostic) = comment.if_unused.clone() {
                    found.push(Mismatch { diagnostic, files: summary.files.clone() });
                }
            }
        }
        found
    }

    /// An error in a linked script may hide a mismatch, and a file that others include has their LOADs and STOREs too.
    fn can_judge(&self, launches: &BTreeSet<usize>) -> bool {
        for &launch in launches {
            let (linked, path) = (&self.scripts[launch], &self.summary(launch).path);
            let mut scripts = BTreeSet::from([launch]);
            for &dataset in linked.reads.iter().flatten().chain(linked.writes.iter().flatten()) {
                scripts.extend(self.datasets[dataset].writers.iter().chain(&self.datasets[dataset].readers));
            }
            if scripts.iter().any(|script| self.summary(*script).errors > 0)
                || self.scripts.iter().any(|other| other.summary.includes.contains(path))
            {
                return false;
            }
        }
        true
    }

    /// Where the launches of a script would have a mismatch without any comments.
    fn mismatched_ends(&self, launches: &BTreeSet<usize>) -> Vec<Span> {
        let mut ends = Vec::new();
        for breach in self.breaches_in(launches, Allowed::Compare) {
            let stores = breach.stores.iter().map(|store| (store.script, self.output(*store)));
            for (script, end) in stores.chain([(breach.load.script, self.input(breach.load))]) {
                if launches.contains(&script)
                    && let Some(terms) = &end.terms
                {
                    ends.push(terms.operator);
                    ends.extend(terms.macro_call);
                }
            }
        }
        ends
    }
}
