//! What depends on a column's position: if the column were dropped, the columns after it would move up.

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::{Analysis, Key, Part};
use snout_data::Schema;
use snout_plan::{Form, NodeId};

use super::across::ReachedScripts;
use super::copies::copies;
use super::paths::spelled_in;
use super::{Trace, TracedPart};
use crate::SourcePosition;
use crate::contract::positions_read;
use crate::data::{Counterpart, Pairing, RowFormat};
use crate::folder::SymbolicEndpoint;
use crate::graph::NodeKind;

/// Columns that would get other values.
#[derive(Debug)]
pub(crate) struct Shift {
    pub columns: Vec<String>,
    pub at: SourcePosition,
    pub cause: ShiftCause,
}

/// What goes by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ShiftCause {
    Load,
    /// A STORE whose readers are outside the project.
    Store,
    Position,
    Union,
}

pub(super) fn of(trace: &Trace, scripts: &ReachedScripts<'_, '_>) -> Vec<Shift> {
    let mut shifts = Vec::new();
    // Whoever finds a column unused removes it from its LOAD, even if they asked about a later copy of it.
    let is_unused = matches!(&trace.uses[..], [only] if only.usages.is_empty());
    let dropped = if is_unused { copies(&trace.sources, vec![0]) } else { vec![&trace.sources[0]] };
    for origin in dropped.into_iter().filter(|origin| origin.script == 0) {
        shifts.extend(in_declared_schema(origin, scripts));
    }

    let mut positions = vec![FxHashMap::default(); scripts.analyses.len()];
    for copy in copies(&trace.uses, vec![0]) {
        let [Key::At(position)] = copy.part.path[..] else { continue };
        positions[copy.script].entry(copy.part.node).or_insert(position);
        let node = &scripts.graph(copy.script).nodes[copy.node];
        if node.kind == NodeKind::Store {
            shifts.extend(in_stored_data(copy, position, scripts));
        } else if node.form == Some(Form::Union { on_schema: false }) {
            let columns = shown_columns_after(scripts.analyses[copy.script], node.schema.as_ref(), position);
            shifts.push(Shift { columns, at: node.at.clone(), cause: ShiftCause::Union });
        }
    }
    for (analysis, positions) in scripts.analyses.iter().zip(&positions) {
        shifts.extend(in_written_positions(analysis, positions));
    }

    let mut seen = FxHashSet::default();
    shifts.retain(|shift| !shift.columns.is_empty() && seen.insert((shift.at.file.clone(), shift.at.span.range)));
    shifts
}

fn in_declared_schema(origin: &TracedPart, scripts: &ReachedScripts<'_, '_>) -> Option<Shift> {
    let Part { node, path } = &origin.part;
    let [Key::At(position)] = path[..] else { return None };
    let rows = RowFormat::of(scripts.analyses[origin.script], *node)?;
    if !rows.lists_positions() {
        return None;
    }
    Some(Shift {
        columns: columns_after(rows.schema.as_ref(), position),
        at: origin.at.clone(),
        cause: ShiftCause::Load,
    })
}

fn in_stored_data(stored: &TracedPart, position: usize, scripts: &ReachedScripts<'_, '_>) -> Vec<Shift> {
    let folder = scripts.folder;
    let Some(rows) = RowFormat::of(scripts.analyses[stored.script], stored.part.node) else { return Vec::new() };
    let mut loads = Vec::new();
    for launch in &scripts.launches[stored.script] {
        for store in folder.outputs_at(*launch, stored.part.node) {
            loads.extend(folder.loads_fed_by(store));
        }
    }
    if loads.is_empty() && rows.layout().is_some() && !rows.call.facts().may_write_names {
        let columns = shown_columns_after(scripts.analyses[stored.script], rows.schema.as_ref(), position);
        return vec![Shift { columns, at: stored.at.clone(), cause: ShiftCause::Store }];
    }
    loads.into_iter().filter_map(|load| in_reader(folder.input(load), &rows, position)).collect()
}

fn in_reader(input: &SymbolicEndpoint, stored: &RowFormat, position: usize) -> Option<Shift> {
    let loaded = &input.terms.as_ref()?.rows;
    let pairing = Pairing::new(loaded, stored);
    let Counterpart::Column(Key::At(position)) = pairing.loaded(&Key::At(position)) else { return None };
    // A LOAD without AS has no names to shift. The positions that its script reads are found on their own.
    (pairing.is_by_position() && loaded.lists_positions()).then(|| Shift {
        columns: columns_after(loaded.schema.as_ref(), position),
        at: input.endpoint.at.clone(),
        cause: ShiftCause::Load,
    })
}

/// `positions` has the column's position in each relation that holds it.
fn in_written_positions(analysis: &Analysis, positions: &FxHashMap<NodeId, usize>) -> Vec<Shift> {
    let mut shifts = Vec::new();
    for placed in analysis.statements.iter().filter(|placed| !placed.is_speculative) {
        let mut later = Vec::new();
        for (relation, read) in positions_read(placed) {
            if positions.get(&relation).is_some_and(|position| read.position > *position) {
                later.push(read.position);
            }
        }
        if later.is_empty() {
            continue;
        }
        later.sort_unstable();
        later.dedup();
        let columns = later.iter().map(|position| format!("${position}")).collect();
        shifts.push(Shift { columns, at: SourcePosition::new(analysis, placed.span()), cause: ShiftCause::Position });
    }
    shifts
}

fn shown_columns_after(analysis: &Analysis, row: Option<&Schema>, position: usize) -> Vec<String> {
    columns_after(row, position).iter().map(|name| analysis.without_generated_names(name)).collect()
}

fn columns_after(row: Option<&Schema>, position: usize) -> Vec<String> {
    let width = row.map_or(0, |row| row.len());
    (position + 1..width).map(|later| spelled_in(row, &[Key::At(later)])).collect()
}
