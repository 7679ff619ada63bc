//! A script does not differ from its formatted, renamed or safely fixed self.
//!
//! Most of those have the very same steps, which need no run. `SNOUT_RUN_EVERY=N` runs every Nth of them all the same.

use std::collections::BTreeMap;

use snout_analysis::{Database, analyze};
use snout_diff::{Conclusion, Request, Version, compare};
use snout_ide::{SymbolKind, references, rename};
use snout_project::{Buffers, FoundScript, Workspace, fix, load};
use snout_syntax::{FileId, TokenKind, apply_edits, tokenize};

use crate::corpus::{is_own, on_large_stack, scripts, with_text};

const RENAMES: usize = 4;

fn formatted(version: &Version) -> String {
    snout_fmt::format(&version.text, version.context.format)
}

fn fixed(version: &Version) -> String {
    let script = FoundScript { path: version.context.script.to_path_buf(), walked: false };
    let workspace = Workspace::new(Default::default());
    let (fixed, _) = fix(&workspace, &[script], &Buffers::default(), |finding| finding.automatic_fix(false));
    fixed.rewrites.first().map_or(&version.text, |(rewrite, _)| &rewrite.new).to_string()
}

/// Renames some aliases and some fields.
fn renamed(version: &Version) -> String {
    let (mut text, mut random, mut db) = (version.text.to_string(), fastrand::Rng::with_seed(0), Database::default());
    let mut context = version.context.clone();
    context.settings.lints = false;
    for round in 0..RENAMES {
        let script = load(&mut db, &context, text.as_str().into(), &version.buffers);
        let mut names: Vec<_> = tokenize(&text).filter(|token| token.kind == TokenKind::Name).collect();
        random.shuffle(&mut names);
        let kind = if round % 2 == 0 { SymbolKind::Field } else { SymbolKind::Alias };
        let mut found =
            names.iter().filter_map(|name| references(analyze(&db, script), FileId::SCRIPT, name.range.end()));
        let chosen =
            found.find(|found| found.kind == kind && found.places.iter().all(|(at, _)| at.file == FileId::SCRIPT));
        if let Some(chosen) = chosen
            && let Ok(edits) = rename(&db, script, FileId::SCRIPT, chosen.here.range.start(), &format!("fresh{round}"))
        {
            text = apply_edits(&text, &edits);
        }
    }
    text
}

#[test]
fn a_script_does_not_differ_from_its_formatted_renamed_or_fixed_self() {
    on_large_stack(|| {
        let run_every = std::env::var("SNOUT_RUN_EVERY").map_or(usize::MAX, |number| number.parse().unwrap());
        let (mut counts, mut different, mut number) = (BTreeMap::<_, usize>::new(), Vec::new(), 0);
        for version in scripts() {
            for (kind, text) in
                [("formatted", formatted(&version)), ("renamed", renamed(&version)), ("fixed", fixed(&version))]
            {
                if text == *version.text {
                    continue;
                }
                number += 1;
                let request = Request { runs_same_steps: number % run_every == 0, ..Request::default() };
                let report = compare(&version, &with_text(&version, &text), &request);
                *counts.entry((kind, report.conclusion(), report.effort.sets > 0)).or_default() += 1;
                if report.conclusion() == Conclusion::Different {
                    let changes = report.outputs.iter().flat_map(|output| &output.changes).chain(&report.changes);
                    let changes: Vec<_> =
                        changes.filter(|change| change.is_difference).map(|change| &change.description).collect();
                    different.push(format!("{kind} {}: {changes:?}", version.context.script.display()));
                }
            }
        }
        println!("(change, conclusion, whether it was run): {counts:?}");
        assert!(different.is_empty(), "{different:#?}");
        assert!(!is_own() || number > 5);
    });
}
