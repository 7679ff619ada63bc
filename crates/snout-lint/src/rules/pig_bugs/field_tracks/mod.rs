//! Follows each field's number and caster through the operators, as Pig's planner does, with its mistakes.

mod expressions;
mod track;

use std::rc::Rc;

use snout_analysis::Analysis;
use snout_data::Type;
use snout_plan::{Expr, KeyedInput, Load, NodeId, Operator};
pub(super) use track::{Caster, InnerIds, Loss, Track, has_bytearrays};

use super::search::Search;
use super::{after_union, lost_caster};

/// A schema with more fields than this, inner ones included, counts as unseen. Each GROUP can double the number.
const MOST_FIELDS: u32 = 5000;

pub(super) struct FieldTracks<'a> {
    /// For each node.
    rows: Vec<Row>,
    pub doomed_casts: Vec<DoomedCast<'a>>,
}

/// A cast of a bytearray for which Pig has no caster.
pub(super) struct DoomedCast<'a> {
    pub node: NodeId,
    pub cast: &'a Expr,
    /// The item, nested alias, key or condition that has the cast.
    pub whole: &'a Expr,
    pub loss: Loss,
}

#[derive(Clone)]
struct Row {
    /// Empty without a schema.
    columns: Rc<[Track]>,
    /// The caster of the relation as a whole, which the columns of one without a schema get.
    caster: Caster,
}

struct Tracker<'s, 'a> {
    search: &'s Search<'a>,
    analysis: &'a Analysis,
    tracks: FieldTracks<'a>,
    last_id: u32,
    no_fields: Rc<[Track]>,
}

impl<'a> FieldTracks<'a> {
    pub(super) fn new(search: &Search<'a>) -> FieldTracks<'a> {
        let (analysis, tracks) = (search.analysis, FieldTracks { rows: Vec::new(), doomed_casts: Vec::new() });
        let mut tracker = Tracker { search, analysis, tracks, last_id: 0, no_fields: Rc::default() };
        for node in analysis.nodes() {
            let row = tracker.row(node);
            let row = row.unwrap_or_else(|| Row { columns: tracker.no_fields.clone(), caster: Caster::Unseen });
            tracker.tracks.rows.push(row);
        }
        tracker.tracks
    }

    /// The columns of a node's first input, as they reach the node.
    pub(super) fn input_columns(&self, search: &Search<'_>, node: NodeId) -> Rc<[Track]> {
        let Some(input) = search.analysis.inputs(node).next() else { return Rc::default() };
        self.arriving(search, node, input).columns
    }

    /// Pig puts a SPLIT after each relation that has several readers.
    fn arriving(&self, search: &Search<'_>, node: NodeId, input: NodeId) -> Row {
        let row = &self.rows[input.0 as usize];
        let is_written = search.analysis.form(node).is_split_branch();
        let has_inner_fields = row.columns.iter().any(|column| !column.inner.is_empty());
        if !has_inner_fields || !(is_written || search.jobs.may_share(node, input)) {
            return row.clone();
        }
        let loses_casters = search.release_has(&lost_caster::AFTER_SPLIT);
        let mut columns = Vec::with_capacity(row.columns.len());
        for column in row.columns.iter() {
            let is_kept = column.caster.is_known() && !loses_casters;
            let column = column.with_inner_changed(&|field| {
                field.caster = if is_kept { column.caster } else { field.caster.lost(Loss::Renumbered) };
            });
            columns.push(column.changed(&|field| {
                if field.inner_ids == InnerIds::Missing {
                    field.inner_ids = InnerIds::Equal { were_missing_when_parsed: !is_written };
                }
            }));
        }
        Row { columns: columns.into(), caster: row.caster }
    }
}

impl<'a> Tracker<'_, 'a> {
    fn row(&mut self, node: NodeId) -> Option<Row> {
        let analysis = self.analysis;
        let schema = analysis.schema(node);
        let is_unseen = schema.is_some_and(|schema| schema.size() > MOST_FIELDS || schema.unseen_columns().is_some());
        if is_unseen {
            return None;
        }
        let inputs: Vec<Row> =
            analysis.inputs(node).map(|input| self.tracks.arriving(self.search, node, input)).collect();
        let mut caster = Caster::common(inputs.iter().map(|input| input.caster));
        let operator = analysis.operator(node)?;
        let columns: Rc<[Track]> = match operator {
            Operator::Load(load) => {
                caster = caster_of(load);
                schema.iter().flat_map(|schema| schema.iter()).map(|field| self.fresh(&field.ty, caster)).collect()
            }
            Operator::Foreach(foreach) => return self.foreach(node, foreach, inputs.first()?),
            Operator::Group(keyed) => self.group(node, keyed, &inputs)?.into(),
            Operator::Join { inputs: keyed, .. } => {
                self.keys(node, keyed, &inputs);
                self.side_by_side(&inputs)
            }
            Operator::Cross => self.side_by_side(&inputs),
            Operator::Union => self.union(node, &inputs),
            Operator::Rank { .. } => {
                let rank = self.fresh(&Type::Long, Caster::Unneeded);
                std::iter::once(rank).chain(inputs.first()?.columns.iter().cloned()).collect()
            }
            Operator::Filter(condition) | Operator::Assert { condition, .. } => {
                self.whole(node, condition, inputs.first()?, &[]);
                inputs.first()?.columns.clone()
            }
            Operator::Distinct | Operator::Order { .. } | Operator::Limit(_) | Operator::Sample(_) => {
                inputs.first()?.columns.clone()
            }
            _ => return None,
        };
        Some(self.finished(node, columns, caster))
    }

    /// A relation has the caster that all its columns have, or else `fallback`.
    fn finished(&self, node: NodeId, columns: Rc<[Track]>, fallback: Caster) -> Row {
        if self.analysis.schema(node).is_none_or(|schema| schema.len() != columns.len()) {
            let caster = if self.analysis.schema(node).is_none() { fallback } else { Caster::Unseen };
            return Row { columns: self.no_fields.clone(), caster };
        }
        let common = Caster::common(columns.iter().map(|column| column.caster));
        Row { columns, caster: if common.is_known() { common } else { fallback } }
    }

    fn next_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    fn fresh(&mut self, ty: &Type, caster: Caster) -> Track {
        let inner = match ty.fields() {
            Some(fields) => fields.iter().map(|field| self.fresh(&field.ty, caster)).collect(),
            None => self.no_fields.clone(),
        };
        self.around(inner, caster)
    }

    /// A new tuple or bag of fields that exist already.
    fn around(&mut self, inner: Rc<[Track]>, caster: Caster) -> Track {
        Track { id: self.next_id(), caster, inner, inner_ids: InnerIds::Distinct }
    }

    fn side_by_side(&mut self, inputs: &[Row]) -> Rc<[Track]> {
        let columns = inputs.iter().flat_map(|input| input.columns.iter());
        columns.map(|column| Track { id: self.next_id(), ..column.clone() }).collect()
    }

    fn keys(&mut self, node: NodeId, keyed: &'a [KeyedInput], inputs: &[Row]) -> Vec<Track> {
        let mut keys = Vec::new();
        for (keyed, input) in keyed.iter().zip(inputs) {
            keys.extend(keyed.keys.iter().map(|key| self.whole(node, key, input, &[])));
        }
        keys
    }

    fn group(&mut self, node: NodeId, keyed: &'a [KeyedInput], inputs: &[Row]) -> Option<Vec<Track>> {
        let keys = self.keys(node, keyed, inputs);
        let of_inputs = Caster::common(inputs.iter().map(|input| input.caster));
        let caster = Caster::common(keys.iter().map(|key| key.caster)).or(of_inputs);
        let key = match (&keys[..], inputs) {
            ([only], _) => Track { caster, ..only.clone() },
            (_, [_]) => self.around(
                keys.iter().map(|key| Track { caster: key.caster.or(caster), ..key.clone() }).collect(),
                caster,
            ),
            _ => self.fresh(&self.analysis.schema(node)?.first()?.ty, caster),
        };
        let mut columns = vec![key];
        for input in inputs {
            columns.push(self.around(input.columns.clone(), input.caster));
        }
        Some(columns)
    }

    fn union(&mut self, node: NodeId, inputs: &[Row]) -> Rc<[Track]> {
        let numbers_inner_fields = !self.search.release_has(&after_union::BUG);
        let mut columns = Vec::new();
        for (index, field) in self.analysis.schema(node).iter().flat_map(|schema| schema.iter()).enumerate() {
            let casters = inputs.iter().map(|input| input.columns.get(index).map_or(Caster::Unseen, |own| own.caster));
            // Where only some inputs have a caster, Pig's choice depends on the order of a hash set.
            let is_mixed = casters.clone().any(Caster::is_known) && !casters.clone().all(Caster::is_known);
            let caster = if is_mixed { Caster::Unseen } else { Caster::common(casters) };
            let column = self.fresh(&field.ty, caster);
            if numbers_inner_fields {
                columns.push(column);
                continue;
            }
            let column = column.with_inner_changed(&|field| field.caster = field.caster.lost(Loss::Renumbered));
            columns.push(column.changed(&|field| field.inner_ids = InnerIds::Missing));
        }
        columns.into()
    }
}

fn caster_of(load: &Load) -> Caster {
    let facts = load.loader.facts();
    if facts.reads_whole_lines {
        Caster::WholeLines
    } else if facts.is_plain_text {
        Caster::DelimitedText
    } else {
        Caster::Unseen
    }
}
