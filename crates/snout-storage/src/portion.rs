//! Parts of one file that threads read side by side.

use std::cmp::Ordering;

use snout_data::{Comparison, Value};

use crate::{FormatError, RowReader};

/// The portions of a file, in order. There is at least one.
pub type Portions = Box<dyn Iterator<Item = Result<Portion, FormatError>> + Send>;

pub struct Portion {
    pub reader: Box<dyn RowReader>,
    /// The rows before the reader's that are left out, because none of them meets the [`Condition`]s.
    pub skipped_rows: u64,
}

/// What the executor asks of the portions of a file.
#[derive(Clone, Copy)]
pub struct Sharing<'a> {
    /// About how many bytes of text make one task.
    pub task_bytes: usize,
    /// A row that fails any of these will be dropped, so a format may leave it out.
    pub conditions: &'a [Condition],
    /// The columns of which it only matters whether they are null, so a format may give any other value for theirs.
    pub only_tested: &'a [usize],
}

/// A comparison of a column, on the left, with a constant.
#[derive(Clone, Debug)]
pub struct Condition {
    pub column: usize,
    pub comparison: Comparison,
    pub constant: Value,
}

impl Condition {
    /// Whether any value can meet it, given how a lower and an upper bound of the values compare with the constant.
    pub(crate) fn may_hold(&self, lower: Ordering, upper: Ordering) -> bool {
        match self.comparison {
            Comparison::Equal => lower.is_le() && upper.is_ge(),
            Comparison::NotEqual => lower.is_ne() || upper.is_ne(),
            Comparison::Less => lower.is_lt(),
            Comparison::LessOrEqual => lower.is_le(),
            Comparison::Greater => upper.is_gt(),
            Comparison::GreaterOrEqual => upper.is_ge(),
        }
    }
}
