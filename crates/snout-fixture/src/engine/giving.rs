//! Puts a test's rows and stubs into the plan.

use snout_analysis::{Analysis, Audience, UnseenAdvice};
use snout_data::{Field, Unseen};
use snout_exec::Stubs;
use snout_plan::{Class, Load, NodeId, Operator, Plan, Store};
use snout_storage::Delimited;

use super::names::{is_load, resolve, statement};
use super::subject::needs_schema;
use super::{Job, NEEDS_TRUST};
use crate::row_files::Sheet;
use crate::values::{Row, columns, filled};
use crate::{Literal, Mistake, RowFile, Rows, Word};

/// A row file with more mistakes than this has one cause for them all.
const MOST_MISTAKES: usize = 3;

/// Rows as far as they could be read. One that could not is still there, to be shown.
#[derive(Default)]
pub(super) struct ReadRows {
    pub rows: Vec<Row>,
    /// Each with the index of its row.
    pub mistakes: Vec<(usize, Mistake)>,
}

impl<'a> Job<'a> {
    pub(super) fn edit(&mut self, analysis: &Analysis, plan: &mut Plan, stubs: &mut Stubs) -> Vec<Mistake> {
        if self.options.coverage {
            self.probes.insert(analysis, plan, stubs);
        }
        let (setup, mut mistakes) = (self.setup.clone(), vec![]);
        setup.stubs.iter().for_each(|stub| mistakes.extend(self.insert(stub, analysis, plan, stubs)));
        for (given, rows) in setup.given.iter().filter_map(|given| Some((given, given.rows.as_ref()?))) {
            match resolve(analysis, &given.key, self.side()) {
                Ok(found) => {
                    found.iter().for_each(|one| mistakes.extend(self.give(&given.key, rows, analysis, plan, one.node)))
                }
                Err(mistake) => mistakes.push(mistake),
            }
        }
        mistakes
    }

    pub(super) fn give(
        &mut self,
        key: &Word,
        rows: &Rows,
        analysis: &Analysis,
        plan: &mut Plan,
        node: NodeId,
    ) -> Vec<Mistake> {
        let schema = plan[node].schema.clone();
        if let Some(cause) = schema.iter().flat_map(|schema| schema.iter()).find_map(|field| field.ty.unseen_within()) {
            // The script's own mistake is reported as that.
            let Some(UnseenAdvice { noun, name, .. }) = UnseenAdvice::of(cause, Audience::CommandLine) else {
                return vec![];
            };
            let name = name.map_or(String::new(), |name| format!(" `{name}`"));
            let mistake = needs_schema(key, &format!("the {noun}{name} hides its columns"));
            let code = if matches!(**cause, Unseen::Code(_) | Unseen::Command(_)) { NEEDS_TRUST } else { mistake.code };
            return vec![Mistake { code, ..mistake }];
        }
        let read = match self.read(rows, columns(schema.as_ref()), delimiter(analysis, node)) {
            Ok(read) => read,
            Err(mistake) => return vec![mistake],
        };
        if !read.rows.is_empty() && is_load(statement(analysis, node)) {
            self.given_loads.push(analysis.statement_of(node));
        }
        plan.nodes[node.0 as usize].give(read.rows.into_iter().map(filled).collect());
        read.mistakes.into_iter().map(|(_, mistake)| mistake).collect()
    }

    pub(super) fn sheet<'s>(
        &mut self,
        named: &'s RowFile,
        columns: Option<&'s [Field]>,
        delimiter: Option<u8>,
    ) -> Result<Sheet<'s>, Mistake> {
        let path = self.case.file.beside(&named.path.value);
        self.outcome.reads.insert(path.clone());
        Sheet::open(named, path, columns, delimiter, &self.options.buffers)
    }

    pub(super) fn read(
        &mut self,
        rows: &Rows,
        columns: Option<&[Field]>,
        delimiter: Option<u8>,
    ) -> Result<ReadRows, Mistake> {
        let mut read = ReadRows::default();
        match rows {
            Rows::Inline(rows) => {
                rows.value.iter().for_each(|row| self.read_row(row, columns, &mut read, |mistake| mistake))
            }
            Rows::File(named) => {
                let sheet = self.sheet(named, columns, delimiter)?;
                for (line, row) in sheet.rows()? {
                    self.read_row(&row, columns, &mut read, |mistake| sheet.placed(mistake, line, &row));
                }
                read.mistakes.truncate(MOST_MISTAKES);
            }
        }
        Ok(read)
    }

    fn read_row(
        &self,
        row: &Literal,
        columns: Option<&[Field]>,
        read: &mut ReadRows,
        place: impl Fn(Mistake) -> Mistake,
    ) {
        let cells = self.reader.row(row, columns).unwrap_or_else(|mistake| {
            read.mistakes.push((read.rows.len(), place(mistake)));
            self.reader.misfit_row(row, columns)
        });
        read.rows.push(cells);
    }
}

/// That of a LOAD or STORE with PigStorage.
pub(super) fn delimiter(analysis: &Analysis, node: NodeId) -> Option<u8> {
    let (Operator::Load(Load { loader: call, .. }) | Operator::Store(Store { storer: call, .. })) =
        analysis.operator(node)?
    else {
        return None;
    };
    let is_plain = matches!(call.class, Class::Bundled(class) if class.name() == "PigStorage");
    Some(Delimited::new(&call.options).ok().filter(|_| is_plain)?.delimiter)
}
