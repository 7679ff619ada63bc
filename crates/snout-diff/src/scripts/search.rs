//! Runs both versions on one input after another, until each output has shown a difference or the effort is spent.

use snout_examples::{EdgeRequest, EdgeRows};
use snout_plan::NodeId;

use super::TestRows;
use super::datasets::{Datasets, Inputs};
use super::judge::{Care, Judge, Judgement};
use super::model::{MadeUp, Manner, Model, Obstacle, Outcome};
use super::pursuit::{Pursuit, Stranded, Trail};
use super::real_rows::{from_test, local_data};
use super::report::{Effort, Source};
use super::shrink::shrink;
use super::stages::stages;
use super::steps::Steps;

/// The rows that are read from each local input. The first number finds most differences quickly.
const LOCAL_ROWS: [usize; 2] = [1000, 100_000];
const MOST_SETS: usize = 1500;
/// A large script gets this many sets, unless they are large too and take several times the usual work.
const FEWEST_SETS: usize = 150;
/// Each run may start a JVM or a Python.
const MOST_SETS_WITH_CODE: usize = 60;
/// The [work](Model::work) that generated rows may take, and the same for shrinking one input.
const WORK: u64 = 2_500_000;
const MOST_WORK: u64 = 3 * WORK;
const SHRINKING_WORK: u64 = 1_500_000;
const MOST_SHRINKINGS_WITH_CODE: usize = 30;
/// The same for all pursuits together. A third may go to finding the sets to start from.
const PURSUIT_WORK: u64 = 1_500_000;
const MOST_PURSUED_SETS: usize = 400;
const MOST_PURSUED_SETS_WITH_CODE: usize = 10;
/// A pursuit starts from these many of the first sets if no set shows a difference. Later sets count only if small.
const FIRST_SETS: usize = 12;
const SMALL_SET: usize = 200;
/// How often one output's difference may be shrunk, only to prove undefined.
const FALSE_ALARMS: usize = 8;

/// An input on which the results differ.
pub(super) struct Witness {
    pub inputs: Inputs,
    /// The input before it was shrunk.
    pub original: Inputs,
    pub source: Source,
    pub judgement: Judgement,
}

/// What has been learnt about one output.
pub(super) struct Inquiry<'a> {
    pub judge: Judge<'a>,
    pub witness: Option<Witness>,
    /// The inputs for which either version gave rows.
    pub fruitful: usize,
    /// How the new version failed, on an input where both did.
    pub failure: Option<String>,
    pub stranded: Option<Stranded>,
    false_alarms: usize,
}

impl<'a> Inquiry<'a> {
    pub(super) fn new(judge: Judge<'a>) -> Inquiry<'a> {
        Inquiry { judge, witness: None, fruitful: 0, failure: None, stranded: None, false_alarms: 0 }
    }

    fn is_open(&self) -> bool {
        !self.witness.as_ref().is_some_and(|witness| witness.judgement.is_difference())
    }
}

pub(super) struct Search<'a> {
    pub models: [&'a Model<'a>; 2],
    pub datasets: &'a Datasets<'a>,
    pub steps: &'a Steps,
    pub made_up: &'a MadeUp,
    pub runs_code: bool,
    pub inquiries: Vec<Inquiry<'a>>,
    pub effort: Effort,
    pub notes: Vec<String>,
}

/// What came of one input.
#[derive(Default)]
struct Tried {
    gave_rows: [bool; 2],
    /// The outputs without rows, on each side.
    barren: [Vec<NodeId>; 2],
    has_failed: [bool; 2],
    was_too_large: bool,
}

impl Search<'_> {
    pub(super) fn run(&mut self, tests: &[TestRows]) -> Result<(), Obstacle> {
        self.try_local_data()?;
        for test in tests {
            if let Some(inputs) = from_test(&self.models, self.datasets, &test.given).filter(|_| self.is_open()) {
                self.try_inputs(&inputs, &Source::Test(test.name.clone()))?;
                self.effort.tests += 1;
            }
        }
        if self.is_open() {
            self.try_generated_rows()?;
        }
        for index in 0..self.inquiries.len() {
            if let Some(mut witness) = self.inquiries[index].witness.take() {
                if witness.judgement == Judgement::Undefined {
                    witness.inputs =
                        self.shrunk(index, witness.inputs, |judgement| judgement == Judgement::Undefined)?;
                }
                self.inquiries[index].witness = Some(witness);
            }
        }
        Ok(())
    }

    fn is_open(&self) -> bool {
        self.inquiries.iter().any(Inquiry::is_open)
    }

    fn work(&self) -> u64 {
        self.models.iter().map(|model| model.work.get()).sum()
    }

    fn try_local_data(&mut self) -> Result<(), Obstacle> {
        for limit in LOCAL_ROWS {
            let data = local_data(&self.models, self.datasets, limit);
            self.notes.extend(data.errors.into_iter().filter(|_| limit == LOCAL_ROWS[0]));
            if data.inputs.row_count() == 0 {
                break;
            }
            if self.try_inputs(&data.inputs, &Source::LocalData)?.was_too_large {
                self.notes.push(format!(
                    "a join of {} rows of local data gave too many rows to compare",
                    data.inputs.row_count()
                ));
                break;
            }
            (self.effort.local_rows, self.effort.has_more_local_rows) = (data.inputs.row_count(), data.is_cut);
            if !data.is_cut || !self.is_open() {
                break;
            }
        }
        Ok(())
    }

    /// The versions take turns to have rows made up for them, since each has edges that the other lacks.
    fn try_generated_rows(&mut self) -> Result<(), Obstacle> {
        let (models, ends) = (self.models, [0, 1].map(|side| self.open_relations(side)));
        let focus = [0, 1].map(|side| self.steps.edited(side, models[side], &models[side].plan.upstream(&ends[side])));
        let requests = [0, 1].map(|side| EdgeRequest {
            plan: &models[side].plan,
            ends: &ends[side],
            focus: &focus[side],
            unseen: &models[side].replaced.pure_functions,
            palette: &self.made_up.palette,
            zone: models[side].trial.zone(),
        });
        let mut generators = requests.each_ref().map(EdgeRows::new);
        let (start, mut trails) = (self.work(), Vec::new());
        for number in 0..if self.runs_code { MOST_SETS_WITH_CODE } else { MOST_SETS } {
            if !self.is_open() || self.work() - start > if number < FEWEST_SETS { MOST_WORK } else { WORK } {
                break;
            }
            let trail = Trail { side: number % 2, set: generators[number % 2].next_set() };
            let tried = self.try_trail(&trail)?;
            for &end in &tried.barren[trail.side] {
                generators[trail.side].note_barren(end);
            }
            if tried.has_failed[trail.side] {
                generators[trail.side].note_failed(trail.set.clone());
            }
            if tried.gave_rows[trail.side] {
                generators[trail.side].note_fruitful(trail.set.clone());
            }
            if number < FIRST_SETS || trail.set.row_count() <= SMALL_SET {
                trails.push(trail);
            }
        }
        generators.iter_mut().for_each(EdgeRows::refuel);
        let share = PURSUIT_WORK / self.open_relations(0).len().max(1) as u64;
        for index in 0..self.inquiries.len() {
            if self.inquiries[index].is_open() {
                self.pursue(index, &trails, &mut generators, share)?;
            }
        }
        Ok(())
    }

    /// Goes on from the inputs that show a difference before an output, or else from those that get nearest to it.
    fn pursue(
        &mut self,
        index: usize,
        trails: &[Trail],
        generators: &mut [EdgeRows<'_>; 2],
        work: u64,
    ) -> Result<(), Obstacle> {
        let (judge, start) = (self.inquiries[index].judge.clone(), self.work());
        let most_sets = if self.runs_code { MOST_PURSUED_SETS_WITH_CODE } else { MOST_PURSUED_SETS };
        let outputs = judge.outputs.map(|output| output.relation);
        let mut pursuit = Pursuit::new(&judge, self.made_up, stages(self.models, self.steps, outputs));
        for (number, trail) in trails.iter().enumerate().take(2 * most_sets) {
            if pursuit.is_full() || number >= FIRST_SETS && self.work() - start > work / 3 {
                break;
            }
            pursuit.consider(trail)?;
        }
        if pursuit.is_empty() && self.inquiries[index].fruitful < FIRST_SETS {
            for trail in trails.iter().take(FIRST_SETS.min(most_sets)) {
                pursuit.observe(trail.clone())?;
            }
        }
        for _ in 0..most_sets {
            if pursuit.is_empty() || !self.inquiries[index].is_open() || self.work() - start > work {
                break;
            }
            let trail = pursuit.next_trail(generators);
            self.try_trail(&trail)?;
            pursuit.observe(trail)?;
        }
        self.inquiries[index].stranded = pursuit.stranded;
        Ok(())
    }

    fn try_trail(&mut self, trail: &Trail) -> Result<Tried, Obstacle> {
        let inputs = self.datasets.made_up(trail.side, &trail.set);
        self.effort.sets += 1;
        self.effort.generated_rows += inputs.row_count();
        self.try_inputs(&inputs, &Source::Generated)
    }

    fn open_relations(&self, side: usize) -> Vec<NodeId> {
        let open = self.inquiries.iter().filter(|inquiry| inquiry.is_open());
        open.map(|inquiry| inquiry.judge.outputs[side].relation).collect()
    }

    fn try_inputs(&mut self, inputs: &Inputs, source: &Source) -> Result<Tried, Obstacle> {
        let run = |side: usize| {
            self.models[side].run(
                &self.datasets.given(side, inputs),
                &inputs.results,
                &self.open_relations(side),
                Manner::Plain,
            )
        };
        let (old, new) = (run(0)?, run(1)?);
        let open: Vec<_> = (0..self.inquiries.len()).filter(|index| self.inquiries[*index].is_open()).collect();
        let mut tried = Tried::default();
        for ((index, old), new) in open.into_iter().zip(old).zip(new) {
            let inquiry = &mut self.inquiries[index];
            let outcomes = [inquiry.judge.as_written(0, old), inquiry.judge.as_written(1, new)];
            let gave_rows = outcomes.each_ref().map(|outcome| outcome.rows().is_some_and(|rows| !rows.is_empty()));
            tried.gave_rows = [0, 1].map(|side| tried.gave_rows[side] || gave_rows[side]);
            for (side, outcome) in outcomes.iter().enumerate() {
                tried.has_failed[side] |= matches!(outcome, Outcome::Failed { .. });
                if !gave_rows[side] {
                    tried.barren[side].push(inquiry.judge.outputs[side].relation);
                }
            }
            if outcomes.iter().any(|outcome| matches!(outcome, Outcome::TooLarge)) {
                tried.was_too_large = true;
                continue;
            }
            inquiry.fruitful += usize::from(gave_rows.contains(&true));
            if let [Outcome::Failed { .. }, Outcome::Failed { message, .. }] = &outcomes {
                inquiry.failure.get_or_insert_with(|| message.clone());
            }
            let judgement = inquiry.judge.judge_outcomes(inputs, &outcomes, Care::Glance)?;
            self.follow_up(index, inputs, source, judgement)?;
        }
        Ok(tried)
    }

    /// Shrinks and checks what looks like a difference, and keeps it as the output's witness if it is the best so far.
    fn follow_up(
        &mut self,
        index: usize,
        original: &Inputs,
        source: &Source,
        mut judgement: Judgement,
    ) -> Result<(), Obstacle> {
        if judgement == Judgement::Same {
            return Ok(());
        }
        let mut inputs = original.clone();
        if judgement.is_difference() {
            if self.inquiries[index].false_alarms < FALSE_ALARMS {
                inputs = self.shrunk(index, inputs, Judgement::is_difference)?;
            }
            judgement = self.inquiries[index].judge.judge(&inputs, Care::Full)?;
            self.inquiries[index].false_alarms += usize::from(!judgement.is_difference());
        }
        let witness = &mut self.inquiries[index].witness;
        let is_smaller = witness.as_ref().is_none_or(|known| inputs.row_count() < known.inputs.row_count());
        if judgement.is_difference() || judgement == Judgement::Undefined && is_smaller {
            *witness = Some(Witness { inputs, original: original.clone(), source: source.clone(), judgement });
        }
        Ok(())
    }

    fn shrunk(&self, index: usize, inputs: Inputs, is_wanted: fn(Judgement) -> bool) -> Result<Inputs, Obstacle> {
        // A large input needs several halvings before anything else.
        let most_work = self.work() + SHRINKING_WORK + 200 * inputs.row_count() as u64;
        let mut tries = 0;
        shrink(inputs, |smaller| {
            tries += 1;
            if self.work() > most_work || self.runs_code && tries > MOST_SHRINKINGS_WITH_CODE {
                return Ok(None);
            }
            Ok(Some(is_wanted(self.inquiries[index].judge.judge(smaller, Care::Glance)?)))
        })
    }
}
