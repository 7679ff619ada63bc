//! Safe fixes leave what an accepted script computes as it was.

use rayon::prelude::*;
use snout_project::{Buffers, FoundScript, Workspace, fix};

use super::case::{self, Case, SCRIPT};
use super::stages;

fn with_safe_fixes(case: &Case) -> Option<Case> {
    let sandbox = case.lay_out();
    let workspace = Workspace::new(stages::options(case, &sandbox));
    let script = FoundScript { path: sandbox.path(SCRIPT), walked: false };
    let (fixed, _) = fix(&workspace, &[script], &Buffers::default(), |finding| finding.automatic_fix(false));
    Some(case.with_script(&fixed.rewrites.first()?.0.new))
}

#[test]
fn a_fixed_script_still_gives_pigs_answers() {
    let mut cases = case::read_all();
    cases.retain(|case| {
        case.answer("check").is_some_and(|verdict| verdict.starts_with("accepted")) && !case.needs_java()
    });
    let pool = rayon::ThreadPoolBuilder::new().stack_size(snout_project::STACK_BYTES).build().unwrap();
    let changed: Vec<_> =
        pool.install(|| cases.par_iter().filter_map(|case| Some((case, with_safe_fixes(case)?))).collect());
    assert!(!changed.is_empty());
    for (case, fixed) in changed {
        assert!(stages::failures(&fixed).keys().eq(stages::failures(case).keys()), "{}", case.id);
    }
}
