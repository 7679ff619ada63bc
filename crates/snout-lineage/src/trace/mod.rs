//! One column's way back to its sources, and forward to its uses.

mod forward;
mod paths;
mod query;
mod reached;
mod wiring;

use rustc_hash::FxHashMap;
use snout_analysis::{Analysis, Flow, Part, Role};

pub use self::query::QueryError;
use self::wiring::Wiring;
use crate::{Graph, Place};

/// Each list starts with the column itself, and has each part once however many ways lead to it.
#[derive(Debug)]
pub struct Trace {
    pub(crate) sources: Vec<Step>,
    pub(crate) uses: Vec<Step>,
}

#[derive(Debug)]
pub(crate) struct Step {
    /// An index into the graph's nodes.
    pub node: usize,
    /// The path inside the relation, such as `sales.price`.
    pub field: String,
    pub ty: Option<String>,
    pub place: Place,
    /// The item of a GENERATE that gives it, unless that only copies.
    pub formula: Option<String>,
    /// The steps that are one further from the column, and what becomes of the value between.
    pub next: Vec<(usize, Flow)>,
    pub usages: Vec<Usage>,
}

/// A use that gives no column.
#[derive(Debug)]
pub(crate) struct Usage {
    /// `None` for a DUMP.
    pub role: Option<Role>,
    pub node: usize,
    pub place: Place,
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
        Trace { sources: backward(&mut wiring, column.clone()), uses: forward::uses(&mut wiring, column) }
    }
}

fn backward(wiring: &mut Wiring<'_>, column: Part) -> Vec<Step> {
    let mut numbers = FxHashMap::from_iter([(column.clone(), 0)]);
    let (mut parts, mut steps) = (vec![column], Vec::new());
    while let Some(part) = parts.get(steps.len()).cloned() {
        let sources = wiring.sources(&part);
        let mut step = wiring.step(&part, &sources);
        for (source, flow) in sources {
            let number = *numbers.entry(source).or_insert_with_key(|source| {
                parts.push(source.clone());
                parts.len() - 1
            });
            step.next.push((number, flow));
        }
        steps.push(step);
    }
    steps
}
