//! What the check of one statement yields. Ranges count from the statement's start.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;
use snout_data::{Field, Name, Schema};
use snout_functions::Function;
use snout_functions::storage::Storage;
use snout_plan::{Operator, Stream, Written};
use snout_syntax::{Diagnostic, TextRange, ast};

use super::Relation;
use super::unknown_field::FieldProblem;
use crate::flow::Layout;

/// The index of a relation within one statement. The relations that it reads come first, and then those that it makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(pub(crate) usize);

/// The result of checking one statement.
///
/// Every edit reads `made` and `bindings` of every statement again, so their usual one item is stored inline.
#[derive(Debug, Default)]
pub struct Checked {
    pub(crate) made: SmallVec<[Made; 1]>,
    /// The aliases that the statement binds, in order.
    pub(crate) bindings: SmallVec<[(Name, Slot); 1]>,
    pub(crate) findings: Vec<Finding>,
    /// For each of `made`, the positions of its items' columns. They are computed when first needed.
    pub(crate) layouts: OnceLock<Box<[Arc<Layout>]>>,
    /// What a DEFINE of a command defines.
    pub(crate) command: Option<Arc<Stream>>,
    /// The calls whose results only a host can give, and for which the inputs have no answer.
    pub(crate) questions: Vec<crate::CallQuestion>,
    /// The calls whose results are unseen, each with the cause.
    pub(crate) unseen: Vec<(Arc<snout_data::Unseen>, TextRange)>,
    pub references: Vec<Reference>,
    /// The aliases of the statement's FOREACH blocks, in order.
    pub locals: Vec<Field>,
}

impl Checked {
    /// The relation in a slot, given those that the statement reads.
    pub(crate) fn relation<'a>(&'a self, inputs: &'a [Relation], slot: Slot) -> &'a Relation {
        match inputs.get(slot.0) {
            Some(input) => input,
            None => &self.made[slot.0 - inputs.len()].relation,
        }
    }
}

impl crate::Probe {
    /// What Pig would refuse in the statement. Syntax errors come first.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic<TextRange>> {
        let findings = self.checked.findings.iter().filter(|finding| finding.reach != Reach::Nothing);
        let syntax = self.statement.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        syntax.chain(findings.map(|finding| &finding.diagnostic))
    }

    /// The statement's last operator.
    pub fn operator(&self) -> Option<&Operator> {
        Some(&self.checked.made.last()?.operator)
    }
}

/// A plan node whose inputs are still slots.
#[derive(Debug)]
pub(crate) struct Made {
    pub operator: Arc<Operator>,
    pub inputs: SmallVec<[Slot; 2]>,
    pub scalars: Vec<Slot>,
    pub relation: Relation,
    /// Whether the script itself names the relation.
    pub named: bool,
    pub written: Arc<Written>,
    /// For a FOREACH with a schema, how many columns each item gives.
    pub widths: Vec<usize>,
    /// It is a LOAD whose data may have a schema that we cannot see.
    pub data_unseen: bool,
}

/// A diagnostic, with what the rest of the script needs to know about it.
#[derive(Debug)]
pub(crate) struct Finding {
    pub diagnostic: Diagnostic<TextRange>,
    pub reach: Reach,
    pub sought: Option<Sought>,
    pub field_problem: Option<FieldProblem>,
}

/// What a finding stops when the script is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    Nothing,
    /// Any job that needs the relation.
    Job,
    /// Whatever stores, dumps or describes the relation.
    Readers,
    Script,
}

/// A field that was not found. The earlier statements are then searched for where it was dropped.
#[derive(Debug)]
pub(crate) struct Sought {
    pub name: Name,
    pub input: Slot,
    /// The row in which it was sought has no schema.
    pub without_schema: bool,
}

/// What a name in the text means.
#[derive(Clone, Debug)]
pub struct Reference {
    pub range: TextRange,
    pub target: Target,
}

#[derive(Clone, Debug)]
pub enum Target {
    Relation(Slot),
    Field(FieldUse),
    /// The name after an AS.
    Declared(Field),
    /// An index into [`Checked::locals`].
    Local(usize),
    Function(&'static Function),
    Storage(&'static Storage),
    /// A class of the user's, or `namespace.name` in a script.
    UserFunction(Name),
    UserStorage(Name),
}

/// A place where a column is named or numbered, whether or not there is such a column.
#[derive(Clone, Debug)]
pub struct FieldUse {
    /// The name or the position, as it is written.
    pub written: ast::Column,
    /// The columns that were in reach.
    pub among: Option<Schema>,
    pub index: Option<usize>,
    /// The relation whose row `among` is, or lies inside.
    pub input: Slot,
    /// Where the relation, tuple or bag that has `among` is written.
    pub owner: TextRange,
    /// The nested aliases that were in reach, as indexes into [`Checked::locals`].
    pub locals: std::ops::Range<usize>,
    pub after_dot: bool,
    /// `among` is the row of `input` itself, and not of a tuple or bag inside that row.
    pub is_column_of_input: bool,
}
