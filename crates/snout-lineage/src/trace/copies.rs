//! Where a column's values are in other scripts, unchanged but for casts and names. Hover and references show these.

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::{Analysis, Database, Flow, Part};

use super::across::{Direction, ReachedScripts, append};
use super::{Trace, TracedPart};
use crate::{Crossing, Folder, Graph};

/// A column's nearest copies on the far side of stored data.
#[derive(Debug, Default)]
pub struct Crossings {
    /// The STOREs from which the column is loaded.
    pub stored: Vec<Crossing>,
    /// The LOADs that read the column after the script has stored it.
    pub loaded: Vec<Crossing>,
}

impl Folder {
    /// This analyses no other script, so it is quick enough for a hover.
    pub fn crossings(&self, analysis: &Analysis, column: Part) -> Crossings {
        let mut crossings = Crossings::default();
        let Some(graph) = self.graph_with(analysis, &column) else { return crossings };
        let trace = Trace::of(analysis, &graph, column);
        for script in self.scripts_of(analysis) {
            for copy in copies(&trace.sources, vec![0]) {
                crossings.stored.extend(self.stored_as(script, &copy.part));
            }
            for copy in copies(&trace.uses, vec![0]) {
                crossings.loaded.extend(self.loaded_as(script, &copy.part));
            }
        }
        for found in [&mut crossings.stored, &mut crossings.loaded] {
            let mut seen = FxHashSet::default();
            found.retain(|it| it.flow <= Flow::Cast && seen.insert((it.at.file.clone(), it.at.span, it.name.clone())));
        }
        crossings
    }

    /// Follows a column back to where its values first appear, and from there into every script that gets them.
    /// Returns each script but the column's own, with its parts that hold the values.
    pub fn copies_elsewhere<'a>(
        &self,
        db: &'a Database,
        analysis: &'a Analysis,
        column: Part,
    ) -> Vec<(&'a Analysis, Vec<Part>)> {
        let Some(graph) = self.graph_with(analysis, &column) else { return Vec::new() };
        let mut scripts = ReachedScripts::new(self, db, analysis, &graph);
        let mut sources = scripts.trace(0, column, Direction::ToSources);
        scripts.extend(&mut sources, Direction::ToSources);
        let (mut uses, mut indexes, mut roots) = (Vec::new(), FxHashMap::default(), Vec::new());
        // The farthest sources come last, and their uses include most of the nearer ones.
        for origin in copies(&sources, vec![0]).into_iter().rev() {
            let start = (origin.script, origin.part.clone());
            if !indexes.contains_key(&start) {
                let onward = scripts.trace(origin.script, origin.part.clone(), Direction::ToUses);
                append(&mut uses, &mut indexes, origin.script, onward);
            }
            roots.push(indexes[&start]);
        }
        scripts.extend(&mut uses, Direction::ToUses);

        let mut by_script: Vec<_> = scripts.analyses.iter().map(|reached| (*reached, Vec::new())).collect();
        for copy in copies(&uses, roots) {
            by_script[copy.script].1.push(copy.part.clone());
        }
        by_script.retain(|(reached, _)| reached.files[0].path != analysis.files[0].path);
        by_script
    }

    /// A script's graph, if the script has links and the graph has the column.
    fn graph_with(&self, analysis: &Analysis, column: &Part) -> Option<Graph> {
        if !self.has_links(&analysis.files[0].path) {
            return None;
        }
        Some(Graph::of(analysis)).filter(|graph| graph.drawn(column.node).is_some())
    }
}

/// The parts of a trace at some indexes, and those that they reach by copies and casts alone.
pub(super) fn copies(traced: &[TracedPart], mut pending: Vec<usize>) -> Vec<&TracedPart> {
    let mut is_found = vec![false; traced.len()];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_found[index], true) {
            pending.extend(traced[index].next.iter().filter(|(_, flow)| *flow <= Flow::Cast).map(|(next, _)| *next));
        }
    }
    traced.iter().zip(is_found).filter(|(_, is_found)| *is_found).map(|(part, _)| part).collect()
}
