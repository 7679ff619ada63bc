//! Traces one column back to its sources and forward to its uses.

mod across;
mod copies;
mod forward;
mod paths;
mod query;
mod reached;
mod shifts;
mod stored;
mod wiring;

use rustc_hash::FxHashMap;
use snout_analysis::{Analysis, Flow, Part, Role};

pub use self::copies::Crossings;
pub(crate) use self::paths::{field_in, spelled_in};
pub use self::query::QueryError;
pub(crate) use self::shifts::{Shift, ShiftCause};
pub(crate) use self::stored::{loaded_path, stored_path};
use self::wiring::Wiring;
use crate::{Graph, SourcePosition};

/// Each list starts with the column itself, and has each part once, however many routes lead to it.
#[derive(Debug)]
pub struct Trace {
    pub(crate) sources: Vec<TracedPart>,
    pub(crate) uses: Vec<TracedPart>,
    pub(crate) shifts: Vec<Shift>,
    /// The graphs of the other scripts into which the column was followed.
    other_graphs: Vec<Graph>,
}

/// A column, or a field inside one, through which the traced value passes.
#[derive(Debug)]
pub(crate) struct TracedPart {
    /// 0 for the traced script. See [`Trace::graph`].
    pub script: usize,
    pub part: Part,
    /// An index into the nodes of the script's graph.
    pub node: usize,
    /// The path inside the relation, such as `sales.price`.
    pub field: String,
    /// The same without the names that Pig generates in macros.
    pub shown_field: String,
    pub ty: Option<String>,
    pub at: SourcePosition,
    /// The GENERATE item that computes the part. An item that only copies or casts has no formula.
    pub formula: Option<String>,
    /// The indexes of the parts that are one operator further from the column, and how the value flows between them.
    pub next: Vec<(usize, Flow)>,
    pub usages: Vec<Usage>,
}

/// A use that produces no column, such as a filter's condition or a join key.
#[derive(Debug)]
pub(crate) struct Usage {
    /// `None` for a DUMP.
    pub role: Option<Role>,
    pub node: usize,
    pub at: SourcePosition,
    pub text: Option<String>,
    pub is_certain: bool,
}

impl Trace {
    /// Traces `ALIAS.FIELD`, in the alias's last definition or in the one on a line of the script.
    pub fn of_name(analysis: &Analysis, graph: &Graph, name: &str, line: Option<u32>) -> Result<Trace, QueryError> {
        Ok(Trace::of(analysis, graph, query::column(analysis, graph, name, line)?))
    }

    /// Traces a field of the node that has this id in the graph's JSON.
    pub fn of_node(analysis: &Analysis, graph: &Graph, id: &str, field: &str) -> Result<Trace, QueryError> {
        Ok(Trace::of(analysis, graph, query::field_of_node(analysis, graph, id, field)?))
    }

    fn of(analysis: &Analysis, graph: &Graph, column: Part) -> Trace {
        let mut wiring = Wiring::new(analysis, graph);
        let (sources, uses) = (sources(&mut wiring, column.clone()), forward::uses(&mut wiring, column));
        Trace { sources, uses, shifts: Vec::new(), other_graphs: Vec::new() }
    }

    /// The graph of a part's script. `own` is the graph from which the trace was made.
    pub(crate) fn graph<'a>(&'a self, own: &'a Graph, part: &TracedPart) -> &'a Graph {
        if part.script == 0 { own } else { &self.other_graphs[part.script - 1] }
    }

    /// Every position that the trace mentions.
    pub(crate) fn positions(&self) -> Vec<&SourcePosition> {
        let mut positions: Vec<_> = self.shifts.iter().map(|shift| &shift.at).collect();
        for part in self.sources.iter().chain(&self.uses) {
            positions.push(&part.at);
            positions.extend(part.usages.iter().map(|usage| &usage.at));
        }
        positions
    }
}

/// The column and all that it comes from, in breadth-first order.
fn sources(wiring: &mut Wiring<'_>, column: Part) -> Vec<TracedPart> {
    let mut indexes = FxHashMap::from_iter([(column.clone(), 0)]);
    let mut discovered = vec![column];
    let mut traced = Vec::new();
    while let Some(part) = discovered.get(traced.len()).cloned() {
        let sources = wiring.sources(&part);
        let mut described = wiring.describe(&part, &sources);
        for (source, flow) in sources {
            let index = *indexes.entry(source.clone()).or_insert(discovered.len());
            if index == discovered.len() {
                discovered.push(source);
            }
            described.next.push((index, flow));
        }
        traced.push(described);
    }
    traced
}
