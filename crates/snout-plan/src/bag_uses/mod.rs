//! How the bags of each GROUP and COGROUP are read, which tells a back end whether it has to build them.
//!
//! ```pig
//! g = COGROUP orders BY shop, staff BY shop;
//! r = FOREACH g {
//!     large = FILTER orders BY price > 100;
//!     GENERATE group, SUM(large.price), FLATTEN(staff);
//! };
//! ```
//!
//! Here `orders` is only aggregated, through a filter, and `staff` is only flattened. Neither bag has to exist.
//!
//! A bag is followed through FILTER, SPLIT, ASSERT, SAMPLE, LIMIT and ORDER, and through a FOREACH that copies its
//! column. Whatever the analysis does not understand counts as needing the bag itself.

mod derived;
mod search;

use std::collections::{BTreeMap, BTreeSet};

pub use derived::{BagStep, DerivedBag};
use rustc_hash::FxHashMap;
use snout_functions::Function;

use crate::{Expr, NodeId, Plan};

/// The bag in which a GROUP or COGROUP gathers the rows of one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GroupBag {
    pub group: NodeId,
    /// An index into the group's inputs. The bag is column `input + 1` of the group's rows.
    pub input: usize,
}

/// One place where a statement reads a bag.
#[derive(Clone, Debug)]
pub struct BagUse<'p> {
    pub reader: NodeId,
    pub reading: BagReading<'p>,
}

#[derive(Clone, Debug)]
pub enum BagReading<'p> {
    Aggregated(BagAggregate<'p>),
    /// A GENERATE flattens the bag, or one that is derived from it.
    Flattened(DerivedBag<'p>),
    /// The reader needs the bag as a value: it stores or sorts the bag, or passes it to some other function.
    Whole,
}

/// A call of COUNT, COUNT_STAR, SUM, AVG, MIN, MAX, SIZE or IsEmpty on a bag.
#[derive(Clone, Debug)]
pub struct BagAggregate<'p> {
    pub call: &'p Expr,
    /// The overload that runs, such as `LongSum`. SIZE and IsEmpty have a [`Function::role`], and the others a
    /// [`Function::aggregate`].
    pub function: &'static Function,
    pub argument: DerivedBag<'p>,
}

/// The most that any reader needs of a bag. A later variant needs more than an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BagNeed {
    /// Nothing reads the bag. With INNER, it still matters whether the bag is empty.
    Nothing,
    Aggregates,
    /// The bag is flattened, and perhaps aggregated too.
    Rows,
    Whole,
}

/// The uses of every bag of every GROUP and COGROUP that some outputs depend on.
#[derive(Debug, Default)]
pub struct BagUses<'p> {
    uses: BTreeMap<GroupBag, Vec<BagUse<'p>>>,
    /// Where each aggregate call and each flattened value is in `uses`, by its reader and its address.
    positions: FxHashMap<(NodeId, usize), (GroupBag, usize)>,
}

impl<'p> BagUses<'p> {
    /// `outputs` are the nodes whose rows leave the plan, such as those of STORE and DUMP.
    /// A statement that none of them depends on is not a reader.
    pub fn of(plan: &'p Plan, outputs: &[NodeId]) -> BagUses<'p> {
        search::find_uses(plan, outputs)
    }

    /// Every bag, in the order of the plan.
    pub fn bags(&self) -> impl Iterator<Item = GroupBag> {
        self.uses.keys().copied()
    }

    pub fn uses(&self, bag: GroupBag) -> &[BagUse<'p>] {
        self.uses.get(&bag).map_or(&[], Vec::as_slice)
    }

    pub fn need(&self, bag: GroupBag) -> BagNeed {
        self.uses(bag).iter().map(|used| used.reading.need()).max().unwrap_or(BagNeed::Nothing)
    }

    /// What an expression of `reader` does with a bag, if it is an aggregate call or the value of a FLATTEN.
    /// The expression must be borrowed from the plan, because it is found by its address.
    pub fn reading_at(&self, reader: NodeId, expr: &Expr) -> Option<&BagReading<'p>> {
        let (bag, index) = self.positions.get(&(reader, address(expr)))?;
        Some(&self.uses[bag][*index].reading)
    }

    fn add(&mut self, bag: GroupBag, reader: NodeId, reading: BagReading<'p>) {
        self.uses.entry(bag).or_default().push(BagUse { reader, reading });
    }

    fn add_at(&mut self, expr: &Expr, bag: GroupBag, reader: NodeId, reading: BagReading<'p>) {
        self.positions.insert((reader, address(expr)), (bag, self.uses(bag).len()));
        self.add(bag, reader, reading);
    }
}

fn address(expr: &Expr) -> usize {
    std::ptr::from_ref(expr).addr()
}

impl BagReading<'_> {
    pub fn need(&self) -> BagNeed {
        match self {
            BagReading::Aggregated(_) => BagNeed::Aggregates,
            BagReading::Flattened(_) => BagNeed::Rows,
            BagReading::Whole => BagNeed::Whole,
        }
    }
}

impl BagAggregate<'_> {
    /// The columns of the group's input from which the aggregated value is computed.
    ///
    /// COUNT_STAR, SIZE and IsEmpty read none. COUNT reads the first field, since it skips nulls.
    pub fn columns(&self) -> BTreeSet<usize> {
        match self.function.aggregate() {
            Some(aggregate) if aggregate.reads_values() => self.argument.columns_behind(0),
            _ => BTreeSet::new(),
        }
    }
}
