//! Renaming leaves what an accepted script computes as it was. `SNOUT_EVERYWHERE=1` tries all scripts, not a sample.

use rayon::prelude::*;
use snout_analysis::{Database, analyze};
use snout_ide::{SymbolKind, references, rename};
use snout_project::{Buffers, Workspace, load, read_source};
use snout_syntax::{FileId, TokenKind, apply_edits, tokenize};

use super::case::{self, Case, SCRIPT};
use super::stages;

const SAMPLED_CASES: usize = 300;
const RENAMES_IN_EACH: usize = 4;

/// The case after some renames, with how many were made and the reasons of those that were refused.
fn renamed(case: &Case, seed: u64) -> (Case, usize, Vec<String>) {
    let sandbox = case.lay_out();
    let context = Workspace::new(stages::options(case, &sandbox)).context(&sandbox.path(SCRIPT)).unwrap();
    let mut text = read_source(&context.script).unwrap().to_string();
    let (mut random, mut made, mut refused) = (fastrand::Rng::with_seed(seed), 0, Vec::new());
    for round in 0..RENAMES_IN_EACH {
        let mut db = Database::default();
        let script = load(&mut db, &context, text.as_str().into(), &Buffers::default());
        let mut names: Vec<_> =
            tokenize(&text).filter(|token| token.kind == TokenKind::Name).map(|name| name.range).collect();
        random.shuffle(&mut names);
        let kind = if round % 2 == 0 { SymbolKind::Field } else { SymbolKind::Alias };
        let found = names.iter().filter_map(|name| references(analyze(&db, script), FileId::SCRIPT, name.end()));
        let mut found =
            found.filter(|found| found.kind == kind && found.places.iter().all(|(at, _)| at.file == FileId::SCRIPT));
        let Some(chosen) = found.next() else { continue };
        // A name that is taken must be refused, or do no harm.
        let taken = names.last().filter(|_| random.u8(0..4) == 0).map(|name| text[*name].to_owned());
        match rename(
            &db,
            script,
            FileId::SCRIPT,
            chosen.here.range.start(),
            taken.as_ref().unwrap_or(&format!("fresh{round}")),
        ) {
            Ok(edits) => {
                text = apply_edits(&text, &edits);
                made += 1;
            }
            Err(why) => refused.extend(taken.is_none().then(|| format!("{}: {}", case.id, why.0))),
        }
    }
    (case.with_script(&text), made, refused)
}

#[test]
fn a_renamed_script_still_gives_pigs_rows() {
    let mut cases = case::read_all();
    cases.retain(|case| {
        // What DESCRIBE prints among the rows has the old names.
        let describes = case.source.to_ascii_lowercase().contains("describe ");
        case.answer("check").is_some_and(|verdict| verdict.starts_with("accepted")) && !case.needs_java() && !describes
    });
    fastrand::Rng::with_seed(6).shuffle(&mut cases);
    cases.truncate(if std::env::var_os("SNOUT_EVERYWHERE").is_some() { usize::MAX } else { SAMPLED_CASES });
    let attempt = |(seed, case): (usize, &mut Case)| {
        case.answers.retain(|(header, _)| !header.starts_with("schemas"));
        let (changed, made, refused) = renamed(case, seed as u64);
        let failures = stages::failures(&changed);
        let is_harmed = !failures.is_empty() && !failures.keys().eq(stages::failures(case).keys());
        (made, refused, is_harmed.then(|| format!("{}: {failures:?}", case.id)))
    };
    let pool = rayon::ThreadPoolBuilder::new().stack_size(snout_project::STACK_BYTES).build().unwrap();
    let results: Vec<_> = pool.install(|| cases.par_iter_mut().enumerate().map(attempt).collect());
    let made: usize = results.iter().map(|(made, ..)| made).sum();
    let refused: Vec<_> = results.iter().flat_map(|(_, refused, _)| refused).collect();
    let harmed: Vec<_> = results.iter().filter_map(|(.., harm)| harm.as_ref()).collect();
    println!("{made} renames in {} scripts; refused: {refused:#?}", cases.len());
    assert!(harmed.is_empty(), "{harmed:#?}");
    assert!(made > 2 * cases.len() && refused.len() * 10 < made);
}
