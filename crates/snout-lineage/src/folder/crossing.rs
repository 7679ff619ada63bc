//! Where a column is in other scripts, on the far side of a LOAD or STORE.

use snout_analysis::{Analysis, Database, Flow, Part};
use snout_data::{Field, Schema};
use snout_plan::{NodeId, StorageCall};

use super::{EndpointId, Folder};
use crate::SourcePosition;
use crate::contract::Terms;
use crate::data::RowFormat;
use crate::trace::{field_in, loaded_path, spelled_in, stored_path};

/// One launch of one script of a [`Folder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ScriptId(pub(crate) usize);

/// A column at the other end of stored data.
#[derive(Clone, Debug)]
pub struct Crossing {
    pub(crate) script: ScriptId,
    pub(crate) part: Part,
    pub(crate) flow: Flow,
    /// Where the LOAD or STORE is written.
    pub at: SourcePosition,
    /// Such as `price` or `$2`.
    pub name: String,
    pub field: Option<Field>,
}

/// A STORE that feeds a LOAD.
#[derive(Clone, Debug)]
pub struct FeedingStore<'a> {
    pub at: &'a SourcePosition,
    pub storer: &'a StorageCall,
    /// The byte between the fields of delimited text.
    pub delimiter: Option<u8>,
    /// The columns that arrive at the LOAD, if they can all be seen.
    pub columns: Option<Schema>,
    /// The LOAD's class can read the data, so that an AS would name these columns.
    pub is_readable: bool,
}

impl Folder {
    /// The launches of an analysed script, unless its text has changed since the folder was linked.
    pub(crate) fn scripts_of(&self, analysis: &Analysis) -> Vec<ScriptId> {
        let launches = self.launches_of(&analysis.files[0].path);
        launches.filter(|script| self.summary(*script).has_nodes_of(analysis)).map(ScriptId).collect()
    }

    /// Analyses a script again, from the answers that it had when it was summarised.
    pub(crate) fn analysis<'db>(&self, db: &'db Database, script: ScriptId) -> &'db Analysis {
        self.summary(script.0).analysis(db)
    }

    /// The columns of the STOREs that a column of a LOAD reads. Any other node has none.
    pub(crate) fn stored_as(&self, script: ScriptId, loaded: &Part) -> Vec<Crossing> {
        let mut found = Vec::new();
        let Some(load) = self.input_at(script, loaded.node) else { return found };
        let Some(reader) = &self.input(load).terms else { return found };
        for store in self.feeds(load).into_iter().flatten() {
            let output = self.output(store);
            if let Some(writer) = &output.terms
                && let Some((path, flow)) = stored_path(&reader.rows, &writer.rows, &loaded.path)
            {
                let part = Part { node: output.endpoint.node, path };
                let mut crossing = Crossing::new(store, part, flow, &output.endpoint.at, writer.rows.schema.as_ref());
                crossing.name = self.summary(store.script).without_generated_names(&crossing.name);
                found.push(crossing);
            }
        }
        found
    }

    /// The columns of the LOADs that read a column of a STORE. Any other node has none.
    pub(crate) fn loaded_as(&self, script: ScriptId, stored: &Part) -> Vec<Crossing> {
        let mut found = Vec::new();
        for store in self.outputs_at(script, stored.node) {
            let Some(writer) = &self.output(store).terms else { continue };
            for load in self.loads_fed_by(store) {
                let input = self.input(load);
                if let Some(reader) = &input.terms
                    && let Some((path, flow)) = loaded_path(&reader.rows, &writer.rows, &stored.path)
                {
                    let part = Part { node: input.endpoint.node, path };
                    found.push(Crossing::new(load, part, flow, &input.endpoint.at, reader.rows.schema.as_ref()));
                }
            }
        }
        found
    }

    pub fn feeding_stores(&self, analysis: &Analysis, load: NodeId) -> Vec<FeedingStore<'_>> {
        let mut found = Vec::new();
        let Some(reader) = RowFormat::of(analysis, load) else { return found };
        let loads = self.scripts_of(analysis).into_iter().filter_map(|script| self.input_at(script, load));
        for store in loads.flat_map(|load| self.feeds(load)).flatten() {
            let output = self.output(store);
            let Some(Terms { rows: writer, .. }) = &output.terms else { continue };
            found.push(FeedingStore {
                at: &output.endpoint.at,
                storer: &writer.call,
                delimiter: writer.delimiter(),
                columns: writer.width().map(|_| writer.columns_read_by(&reader).into()),
                is_readable: reader.has_class_of(writer)
                    || (reader.layout().is_some() && reader.layout() == writer.layout()),
            });
        }
        found
    }

    fn input_at(&self, ScriptId(script): ScriptId, node: NodeId) -> Option<EndpointId> {
        let index = self.summary(script).inputs.binary_search_by_key(&node, |input| input.endpoint.node).ok()?;
        Some(EndpointId { script, index })
    }

    /// A STORE has several outputs if the script copies or moves its data.
    pub(crate) fn outputs_at(&self, ScriptId(script): ScriptId, node: NodeId) -> Vec<EndpointId> {
        let mut found = Vec::new();
        for (index, output) in self.summary(script).outputs.iter().enumerate() {
            if output.endpoint.node == node {
                found.push(EndpointId { script, index });
            }
        }
        found
    }
}

impl Crossing {
    fn new(end: EndpointId, part: Part, flow: Flow, at: &SourcePosition, row: Option<&Schema>) -> Crossing {
        let (name, field) = (spelled_in(row, &part.path), field_in(row, &part.path).cloned());
        Crossing { script: ScriptId(end.script), part, flow, at: at.clone(), name, field }
    }
}
