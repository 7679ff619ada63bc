//! The loop in which analysis asks and the project answers.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use salsa::Setter;
use snout_analysis::{Answer, Answers, Database, Need, Script, analyze};

use crate::need_log::log_answer;
use crate::{Buffers, Context};

/// An answer can raise new needs, as an import that imports does. What is still unanswered after this stays unseen.
const MAX_ROUNDS: usize = 256;

/// Puts a script into the database, with all the answers that trust allows.
pub fn load(db: &mut Database, context: &Context, text: Arc<str>, buffers: &Buffers) -> Script {
    let script = Script::new(db, context.script.clone(), text, context.settings.clone(), Answers::default());
    settle(db, script, |need| Some(context.answer(need, buffers)));
    script
}

/// Analyses and answers until nothing is left that `answer` will answer. Says whether it answered anything.
pub fn settle(db: &mut Database, script: Script, mut answer: impl FnMut(&Need) -> Option<Answer>) -> bool {
    for round in 0..MAX_ROUNDS {
        let mut answers = Vec::new();
        for need in unanswered(db, script) {
            if let Some(found) = answer(&need) {
                answers.push((need, found));
            }
        }
        if !record(db, script, answers) {
            return round > 0;
        }
    }
    true
}

/// The needs to answer next. The user's code runs only once the files before it are read, since they may change the question.
/// Lints wait for all that the analysis needs.
pub fn unanswered(db: &dyn salsa::Database, script: Script) -> Vec<Need> {
    let mut ready = Vec::new();
    let mut is_after_a_file = false;
    for need in &analyze(db, script).unanswered {
        is_after_a_file |=
            matches!(need, Need::File { .. } | Need::Resource { .. } | Need::Jars { .. } | Need::Functions { .. });
        if !(is_after_a_file && need.runs_code()) {
            ready.push(need.clone());
        }
    }
    if !ready.is_empty() || !script.settings(db).lints {
        return ready;
    }
    let mut seen = FxHashSet::default();
    snout_lint::check(db, script).unanswered.iter().filter(|need| seen.insert(*need)).cloned().collect()
}

/// Writes answers, and says whether that changed anything. If not, no query is cancelled.
pub fn record(db: &mut Database, script: Script, answers: impl IntoIterator<Item = (Need, Answer)>) -> bool {
    let known = script.answers(db);
    let news: Vec<_> = answers.into_iter().filter(|(need, answer)| known.get(need) != Some(answer)).collect();
    if news.is_empty() {
        return false;
    }
    for (need, answer) in &news {
        log_answer(script.path(db), need, answer);
    }
    let mut all = known.clone();
    all.extend(news);
    script.set_answers(db).to(all);
    true
}

/// Asks again after files have changed, and gives the answers that differ. None of the user's code runs again.
///
/// A need that holds the stamps of its files is not asked again, as a change to them raises another.
pub fn outdated(answers: &Answers, mut answer: impl FnMut(&Need) -> Answer) -> Vec<(Need, Answer)> {
    let mut changed = Vec::new();
    for (need, old) in answers {
        if need.runs_code() || matches!(need, Need::Class { .. }) {
            continue;
        }
        let new = answer(need);
        if new != *old {
            changed.push((need.clone(), new));
        }
    }
    changed
}
