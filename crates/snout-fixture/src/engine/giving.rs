//! Puts a test's rows and stubs into the plan.

use snout_analysis::{Analysis, Audience, UnseenAdvice};
use snout_data::{Field, Unseen};
use snout_exec::Stubs;
use snout_plan::{Load, NodeId, Operator, Plan, Store};
use snout_syntax::ast::{OperatorKind, Statement};

use super::names::resolve;
use super::subject::needs_schema;
use super::{Attempt, Engine, Halt, NEEDS_TRUST};
use crate::comparing::GivenRelation;
use crate::row_files::Sheet;
use crate::values::{Row, columns, filled, first_unseen};
use crate::{Case, Literal, Mistake, RowFile, Rows, Word};

/// If a row file has more mistakes than this, they most likely have one cause.
const MOST_MISTAKES: usize = 3;

/// The rows of a `given` or `expect`. A row with a mistake is kept too, so that a diff can show it.
#[derive(Default)]
pub(super) struct ReadRows {
    pub rows: Vec<Row>,
    /// Each with the index of its row.
    pub mistakes: Vec<(usize, Mistake)>,
}

impl ReadRows {
    pub(super) fn into_mistakes(self) -> Vec<Mistake> {
        self.mistakes.into_iter().map(|(_, mistake)| mistake).collect()
    }
}

impl Engine<'_> {
    /// The relations to which a test gives rows, or none if the test has a mistake.
    pub(crate) fn given_relations(&mut self, case: Case<'_>) -> Vec<GivenRelation> {
        let mut given = Vec::new();
        self.attempt(case, false, &Default::default(), |attempt, trial| {
            let mut plan = trial.analysis().plan();
            let mistakes = attempt.edit(trial.analysis(), &mut plan, &mut Stubs::default());
            if !mistakes.is_empty() {
                return Err(Halt::Mistakes(mistakes));
            }
            for node in plan.nodes {
                if let (Operator::Rows(rows), Some(alias)) = (&*node.operator, node.written_alias) {
                    given.push(GivenRelation { alias, schema: node.schema, rows: rows.to_vec() });
                }
            }
            Ok(())
        });
        given
    }
}

impl Attempt<'_> {
    /// Puts the test's probes, stubs and given rows into the plan.
    pub(super) fn edit(&mut self, analysis: &Analysis, plan: &mut Plan, stubs: &mut Stubs) -> Vec<Mistake> {
        if self.options.coverage {
            self.probes.insert(analysis, plan, stubs);
        }
        let setup = self.setup.clone();
        let mut mistakes = Vec::new();
        for stub in &setup.stubs {
            mistakes.extend(self.insert_stub(stub, analysis, plan, stubs));
        }
        for given in &setup.given {
            let Some(rows) = &given.rows else { continue };
            match resolve(analysis, &given.key, self.side()) {
                Ok(found) => {
                    for named in found {
                        mistakes.extend(self.give(&given.key, rows, analysis, plan, named.node));
                    }
                }
                Err(mistake) => mistakes.push(mistake),
            }
        }
        mistakes
    }

    /// Makes a node give these rows in place of its own.
    pub(super) fn give(
        &mut self,
        key: &Word,
        rows: &Rows,
        analysis: &Analysis,
        plan: &mut Plan,
        node: NodeId,
    ) -> Vec<Mistake> {
        let schema = plan[node].schema.clone();
        if let Some(cause) = first_unseen(schema.as_deref().unwrap_or_default()) {
            return Vec::from_iter(unseen_columns_mistake(key, cause));
        }
        let mut read = match self.read(rows, columns(schema.as_ref()), delimiter(analysis, node)) {
            Ok(read) => read,
            Err(mistake) => return vec![mistake],
        };
        if !read.rows.is_empty() && is_load_statement(analysis, node) {
            self.given_loads.push(analysis.statement_of(node));
        }
        plan.nodes[node.0 as usize].give(read.rows.drain(..).map(filled).collect());
        read.into_mistakes()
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
                for (index, row) in rows.value.iter().enumerate() {
                    if let Err(mistake) = self.add_row(row, columns, &mut read.rows) {
                        read.mistakes.push((index, mistake));
                    }
                }
            }
            Rows::File(named) => {
                let sheet = self.sheet(named, columns, delimiter)?;
                for (index, (line, row)) in sheet.rows()?.into_iter().enumerate() {
                    if let Err(mistake) = self.add_row(&row, columns, &mut read.rows) {
                        read.mistakes.push((index, sheet.mistake_on_line(mistake, line, &row)));
                    }
                }
                read.mistakes.truncate(MOST_MISTAKES);
            }
        }
        Ok(read)
    }

    /// Adds the row even if it has a mistake.
    fn add_row(&self, row: &Literal, columns: Option<&[Field]>, rows: &mut Vec<Row>) -> Result<(), Mistake> {
        match self.reader.row(row, columns) {
            Ok(cells) => {
                rows.push(cells);
                Ok(())
            }
            Err(mistake) => {
                rows.push(self.reader.misfit_row(row, columns));
                Err(mistake)
            }
        }
    }
}

/// Returns `None` if the cause is a mistake in the script, which is reported on its own.
fn unseen_columns_mistake(key: &Word, cause: &Unseen) -> Option<Mistake> {
    let UnseenAdvice { noun, name, .. } = UnseenAdvice::of(cause, Audience::CommandLine)?;
    let subject = match name {
        Some(name) => format!("the {noun} `{name}`"),
        None => format!("the {noun}"),
    };
    let mut mistake = needs_schema(key, &format!("{subject} hides its columns"));
    if matches!(cause, Unseen::Code(_) | Unseen::Command(_)) {
        mistake.code = NEEDS_TRUST;
    }
    Some(mistake)
}

/// A LOAD that is given a schema becomes a stand-in, so its node's form does not tell.
fn is_load_statement(analysis: &Analysis, node: NodeId) -> bool {
    let Statement::Operator { operator, .. } = &analysis.placed(node).statement.syntax else { return false };
    matches!(operator.kind, OperatorKind::Load(_))
}

/// The delimiter of a LOAD or STORE of plain delimited text.
pub(super) fn delimiter(analysis: &Analysis, node: NodeId) -> Option<u8> {
    let (Operator::Load(Load { loader: call, .. }) | Operator::Store(Store { storer: call, .. })) =
        analysis.operator(node)?
    else {
        return None;
    };
    call.facts().plain_delimiter()
}
