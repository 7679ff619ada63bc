//! Many small inputs on which a change to a plan would show: boundaries, nulls, duplicates, ties and so on.
//!
//! The search gives rows that reach an end of the plan, with each condition at its edge in turn. Those are then
//! varied at random. Nothing here runs the plan, so the caller says which sets gave rows.

mod aims;
mod hints;
mod palette;
mod shapes;
mod variations;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fastrand::Rng;
use snout_data::Tuple;
use snout_plan::{NodeId, Plan};

use self::aims::aims_at;
pub use self::palette::Palette;
use self::variations::{Variation, group_sizes, thresholds};
use crate::invent::{Aim, Aimed, Aimer};

/// The sets that are kept to be varied, of each kind.
const MOST_KEPT: usize = 48;
/// A set that is larger than this, and than any that the search has made, is not varied further.
const SMALL_SET: usize = 16;
/// Extreme values wait for this many sets, since a plainer example of the same difference reads better.
const TAME_SETS: usize = 80;
/// Among the early sets, one in so many has a group as large as a count that the plan looks for.
const FILLED_SET_PERIOD: usize = 6;
const LAST_FILLED_SET: usize = 72;

/// The rows of each LOAD, in its types.
pub type InputRows = BTreeMap<NodeId, Vec<Tuple>>;

pub struct EdgeRequest<'a> {
    /// Its inputs are LOADs or given rows. A function of the user's is taken to return whatever is needed.
    pub plan: &'a Plan,
    /// The relations that rows should reach. None is a STORE.
    pub ends: &'a [NodeId],
    /// The nodes that get most of the attention. It may be empty.
    pub focus: &'a [NodeId],
    pub palette: &'a Palette,
    pub zone: jiff::tz::TimeZone,
}

#[derive(Clone, Debug, Default)]
pub struct EdgeSet {
    pub rows: InputRows,
    /// A seed for whatever else the caller makes up, such as the results of functions. Most variations keep it.
    pub seed: u64,
}

impl EdgeSet {
    pub fn row_count(&self) -> usize {
        self.rows.values().map(Vec::len).sum()
    }
}

/// An endless series of inputs. The same request and the same calls give the same series.
pub struct EdgeRows<'a> {
    request: &'a EdgeRequest<'a>,
    aimer: Aimer<'a>,
    random: Rng,
    /// The aims that have not been tried yet.
    waiting: VecDeque<Aim>,
    focused_aims: Vec<Aim>,
    /// Sets from the search.
    aimed: Vec<EdgeSet>,
    /// Sets that gave rows.
    fruitful: Vec<EdgeSet>,
    focused_columns: BTreeSet<(NodeId, usize)>,
    used_columns: BTreeSet<(NodeId, usize)>,
    sizes: Vec<usize>,
    thresholds: Vec<usize>,
    count: usize,
}

impl<'a> EdgeRows<'a> {
    pub fn new(request: &'a EdgeRequest<'a>) -> EdgeRows<'a> {
        let mut nodes = request.plan.upstream(request.ends);
        nodes.sort_unstable();
        let (mut focus, mut others): (Vec<_>, Vec<_>) = nodes.iter().partition(|node| request.focus.contains(node));
        if focus.is_empty() {
            std::mem::swap(&mut focus, &mut others);
        }
        let mut focused_aims: Vec<_> = request.ends.iter().copied().map(Aim::Pass).collect();
        for &node in &focus {
            focused_aims.push(Aim::Pass(node));
            focused_aims.extend(aims_at(request.plan, node));
        }
        let mut waiting = VecDeque::from(focused_aims.clone());
        waiting.extend(others.into_iter().rev().flat_map(|node| aims_at(request.plan, node)));
        let mut random = Rng::with_seed(0);
        EdgeRows {
            request,
            aimer: Aimer::new(request, &nodes, &mut random),
            random,
            waiting,
            focused_aims,
            aimed: Vec::new(),
            fruitful: Vec::new(),
            focused_columns: BTreeSet::new(),
            used_columns: BTreeSet::new(),
            sizes: group_sizes(request.plan, &nodes, &focus),
            thresholds: thresholds(request.plan, &nodes),
            count: 0,
        }
    }

    pub fn next_set(&mut self) -> EdgeSet {
        self.count += 1;
        match self.next_aim() {
            Some((aim, attempt)) => self.search(aim, attempt),
            None => self.vary(),
        }
    }

    /// Whether the search has tried each of its aims, or has given up.
    pub fn has_tried_every_aim(&self) -> bool {
        self.waiting.is_empty() || !self.aimer.has_fuel()
    }

    /// Says that rows came out of the plan for this set, which makes it worth varying.
    pub fn note_fruitful(&mut self, set: EdgeSet) {
        let largest = self.aimed.iter().map(EdgeSet::row_count).fold(SMALL_SET, usize::max);
        if set.row_count() <= largest {
            keep(&mut self.fruitful, set, &mut self.random);
        }
    }

    /// Every other set is aimed until each aim has had a turn, and then one in eight is.
    fn next_aim(&mut self) -> Option<(Aim, usize)> {
        if !self.aimer.has_fuel() || self.count.is_multiple_of(2) {
            return None;
        }
        if let Some(aim) = self.waiting.pop_front() {
            return Some((aim, 0));
        }
        if self.count % 8 != 1 {
            return None;
        }
        Some((*self.random.choice(&self.focused_aims)?, self.random.usize(1..12)))
    }

    fn search(&mut self, aim: Aim, attempt: usize) -> EdgeSet {
        let Aimed { rows, used_at_aim, used } = self.aimer.aim(aim, attempt, &mut self.random);
        if self.request.focus.contains(&aim.node()) {
            self.focused_columns.extend(used_at_aim);
        }
        self.used_columns.extend(used);
        let set = EdgeSet { rows, seed: self.random.u64(..) };
        keep(&mut self.aimed, set.clone(), &mut self.random);
        set
    }

    fn vary(&mut self) -> EdgeSet {
        let (mut set, other) = (self.kept_set(), self.kept_set());
        if self.random.u8(..4) == 0 {
            set.seed = self.random.u64(..);
        }
        let mut variation = Variation {
            request: self.request,
            rows: &mut set.rows,
            focused_columns: &self.focused_columns,
            used_columns: &self.used_columns,
            sizes: &self.sizes,
            is_tame: self.count < TAME_SETS,
            random: &mut self.random,
        };
        if self.count.is_multiple_of(FILLED_SET_PERIOD)
            && self.count <= LAST_FILLED_SET
            && let Some(&threshold) = variation.random.choice(&self.thresholds)
        {
            // The count is at the boundary, above it, and below it, in turn.
            let turn = self.count / FILLED_SET_PERIOD % 5;
            variation.fill_group([threshold - 1, threshold, threshold + 1, threshold, threshold + 1][turn]);
        } else {
            variation.apply_some(&other.rows);
        }
        set
    }

    fn kept_set(&mut self) -> EdgeSet {
        let sets = if self.fruitful.is_empty() || self.random.bool() { &self.aimed } else { &self.fruitful };
        self.random.choice(sets).cloned().unwrap_or_default()
    }
}

/// The earliest sets are the plainest and the best aimed, so only the later half is ever replaced.
fn keep(kept: &mut Vec<EdgeSet>, set: EdgeSet, random: &mut Rng) {
    if kept.len() < MOST_KEPT {
        kept.push(set);
    } else {
        kept[random.usize(MOST_KEPT / 2..MOST_KEPT)] = set;
    }
}
