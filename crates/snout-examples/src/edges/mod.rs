//! Many small inputs on which a change to a plan would show: boundaries, nulls, duplicates, ties and so on.
//!
//! The search gives rows that reach an end of the plan, with each condition at its edge in turn. Those are then
//! varied at random. Nothing here runs the plan, so the caller says which sets gave rows.

mod aims;
mod edits;
mod hints;
mod palette;
mod shapes;
mod variations;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use fastrand::Rng;
use snout_data::{Name, Tuple, Type, Value};
use snout_plan::{NodeId, Plan};

use self::aims::{aims_at, aims_with_several_rows};
pub use self::palette::Palette;
use self::variations::{Variation, group_sizes};
use crate::invent::{Aim, Aimed, Aimer, Reach};

/// The sets that are kept to be varied, of each kind.
const MOST_KEPT: usize = 48;
/// A set that is larger than this, and than any that the search has made, is not varied further.
const SMALL_SET: usize = 16;
/// Extreme values wait for this many sets, since a plainer example of the same difference reads better.
const TAME_SETS: usize = 80;

/// The rows of each LOAD, in its types.
pub type InputRows = BTreeMap<NodeId, Vec<Tuple>>;

pub struct EdgeRequest<'a> {
    /// Its inputs are LOADs or given rows. Any other function than the `unseen` is taken to return whatever is needed.
    pub plan: &'a Plan,
    /// The relations that rows should reach. None is a STORE.
    pub ends: &'a [NodeId],
    /// The nodes that get most of the attention. It may be empty.
    pub focus: &'a [NodeId],
    /// The functions whose results may be chosen: for each name in the plan, the unseen function that it stands for.
    pub unseen: &'a BTreeMap<Name, Name>,
    pub palette: &'a Palette,
    pub zone: jiff::tz::TimeZone,
}

#[derive(Clone, Debug, Default)]
pub struct EdgeSet {
    pub rows: InputRows,
    pub results: Results,
}

/// What the unseen functions return.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// If several have the same function and arguments, the first counts.
    pub calls: Arc<Vec<ChosenCall>>,
    /// The seed from which the caller makes up all other results. Most variations keep it.
    pub seed: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ChosenCall {
    pub function: Name,
    pub arguments: Tuple,
    pub result: Value,
    pub result_type: Type,
}

/// A row that a run has given, and that should get further.
pub struct Lead<'a> {
    pub node: NodeId,
    pub row: &'a Tuple,
    pub end: NodeId,
    /// The rows of other relations in that run, which may serve as partners.
    pub relations: &'a BTreeMap<NodeId, Vec<Tuple>>,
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
    waiting: VecDeque<(Aim, Reach)>,
    focused_aims: Vec<Aim>,
    /// Sets from the search.
    aimed: Vec<EdgeSet>,
    /// Sets that gave rows.
    fruitful: Vec<EdgeSet>,
    /// The aim of the last set, if that was the first attempt at it.
    last_aim: Option<Aim>,
    /// The last set from the search, if the job failed on it.
    failed: Option<EdgeSet>,
    focused_columns: BTreeSet<(NodeId, usize)>,
    used_columns: BTreeSet<(NodeId, usize)>,
    sizes: Vec<usize>,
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
            focused_aims.extend(aims_at(request.plan, node, &request.palette.edits));
        }
        for &node in request.focus {
            focused_aims.extend(aims_with_several_rows(request.plan, node));
        }
        let other_aims = others.into_iter().rev().flat_map(|node| aims_at(request.plan, node, &request.palette.edits));
        let waiting = focused_aims.iter().copied().chain(other_aims).map(|aim| (aim, Reach::End)).collect();
        let mut random = Rng::with_seed(0);
        EdgeRows {
            request,
            aimer: Aimer::new(request, &nodes, &mut random),
            random,
            waiting,
            focused_aims,
            aimed: Vec::new(),
            fruitful: Vec::new(),
            last_aim: None,
            failed: None,
            focused_columns: BTreeSet::new(),
            used_columns: BTreeSet::new(),
            sizes: group_sizes(request.plan, &nodes, &focus),
            count: 0,
        }
    }

    pub fn next_set(&mut self) -> EdgeSet {
        self.count += 1;
        self.last_aim = None;
        if let Some((aim, reach, attempt)) = self.next_aim() {
            self.last_aim = (attempt == 0).then_some(aim);
            return self.search(aim, reach, attempt);
        }
        if let Some(mut set) = self.failed.take() {
            self.variation(&mut set).use_numerals();
            return set;
        }
        let set = self.kept_set();
        self.varied(set)
    }

    /// Says that rows came out of the plan for this set, which makes it worth varying.
    pub fn note_fruitful(&mut self, set: EdgeSet) {
        let largest = self.aimed.iter().map(EdgeSet::row_count).fold(SMALL_SET, usize::max);
        if set.row_count() <= largest {
            keep(&mut self.fruitful, set, &mut self.random);
        }
    }

    /// Says that the job failed on the last set. The likeliest cause is text where a function needs a number.
    pub fn note_failed(&mut self, set: EdgeSet) {
        if self.last_aim.is_some() {
            self.failed = Some(set);
        }
    }

    /// Says that an end has no rows for the last set.
    pub fn note_barren(&mut self, end: NodeId) {
        if let Some(aim @ Aim::Pass(node)) = self.last_aim
            && node == end
            && self.aimer.disprove(end)
        {
            self.waiting.push_front((aim, Reach::End));
        }
    }

    /// Gives the search new fuel, for [`EdgeRows::carried`].
    pub fn refuel(&mut self) {
        self.aimer.refuel();
    }

    /// The set with the further rows and results that take the lead's row on, if the search finds any.
    pub fn carried(&mut self, set: &EdgeSet, lead: &Lead<'_>) -> Option<EdgeSet> {
        if !self.aimer.has_fuel() {
            return None;
        }
        let Aimed { rows, mut calls, .. } = self.aimer.carry(lead, &mut self.random)?;
        let mut set = set.clone();
        for (load, rows) in rows {
            set.rows.entry(load).or_default().extend(rows);
        }
        calls.extend_from_slice(&set.results.calls);
        set.results.calls = calls.into();
        Some(set)
    }

    /// The set with one small change.
    pub fn nudged(&mut self, mut set: EdgeSet) -> EdgeSet {
        let mut variation = self.variation(&mut set);
        if variation.random.u8(..12) == 0 {
            variation.use_numerals()
        } else {
            variation.apply_one()
        }
        set
    }

    /// Every other set is aimed until each aim has had a turn, and then one in eight is.
    fn next_aim(&mut self) -> Option<(Aim, Reach, usize)> {
        if !self.aimer.has_fuel() || self.count.is_multiple_of(2) {
            return None;
        }
        if let Some((aim, reach)) = self.waiting.pop_front() {
            return Some((aim, reach, 0));
        }
        if self.count % 8 != 1 {
            return None;
        }
        Some((*self.random.choice(&self.focused_aims)?, Reach::End, self.random.usize(1..12)))
    }

    fn search(&mut self, aim: Aim, reach: Reach, attempt: usize) -> EdgeSet {
        let aimed = self.aimer.aim(aim, reach, attempt, &mut self.random);
        if self.request.focus.contains(&aim.node()) {
            self.focused_columns.extend(aimed.used_at_aim);
            // Rows that only meet the aim are easier to get right, and can be carried on afterwards.
            let is_in_doubt = !aimed.is_complete || matches!(aim, Aim::Probe(_));
            if is_in_doubt && reach == Reach::End && attempt == 0 && !self.request.ends.contains(&aim.node()) {
                self.waiting.push_front((aim, Reach::Aim));
            }
        }
        self.used_columns.extend(aimed.used);
        let set =
            EdgeSet { rows: aimed.rows, results: Results { seed: self.random.u64(..), calls: aimed.calls.into() } };
        keep(&mut self.aimed, set.clone(), &mut self.random);
        set
    }

    fn varied(&mut self, mut set: EdgeSet) -> EdgeSet {
        let other = self.kept_set();
        match self.random.u8(..8) {
            0 => set.results.seed = self.random.u64(..),
            1 => set.results = Results { seed: self.random.u64(..), ..Results::default() },
            _ => {}
        }
        self.variation(&mut set).apply_some(&other);
        set
    }

    fn variation<'v>(&'v mut self, set: &'v mut EdgeSet) -> Variation<'v> {
        Variation {
            request: self.request,
            rows: &mut set.rows,
            calls: Arc::make_mut(&mut set.results.calls),
            focused_columns: &self.focused_columns,
            used_columns: &self.used_columns,
            sizes: &self.sizes,
            is_tame: self.count < TAME_SETS,
            random: &mut self.random,
        }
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
