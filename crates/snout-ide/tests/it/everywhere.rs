//! No feature panics at any token boundary of the conformance scripts. `SNOUT_EVERYWHERE=1` tries all, not a sample.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use snout_analysis::{Analysis, Answer, Answers};
use snout_ide::*;
use snout_syntax::{FileId, TextRange, TextSize, tokenize};

use crate::fixture::{analysed, with_files};

const SAMPLED_SCRIPTS: usize = 150;
const SAMPLED_RENAMES: usize = 3;
const SAMPLED_PLACES: usize = 12;

fn scripts() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance/cases");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let mut scripts = Vec::new();
    for path in paths {
        for section in fs::read_to_string(path).unwrap().split("\n--- script.pig\n").skip(1) {
            let lines =
                section.lines().take_while(|line| !["--- ", ">>> ", "=== "].iter().any(|mark| line.starts_with(mark)));
            scripts.push(lines.flat_map(|line| [line, "\n"]).collect());
        }
    }
    scripts
}

/// Every range that these give must be a part of the text.
fn navigate(analysis: &Analysis, text: &str, offset: TextSize) {
    let mut spans = definitions(analysis, FileId::SCRIPT, offset);
    spans.extend(
        references(analysis, FileId::SCRIPT, offset).into_iter().flat_map(|found| found.places).map(|(at, _)| at),
    );
    spans.extend(prepare_rename(analysis, FileId::SCRIPT, offset).map(|found| found.here));
    let mut ranges: Vec<TextRange> = spans.iter().filter(|at| at.file == FileId::SCRIPT).map(|at| at.range).collect();
    let grown = selection_ranges(analysis, offset);
    assert!(grown.is_sorted_by(|inner, outer| outer.contains_range(*inner)));
    ranges.extend(grown);
    ranges.extend(typed_path(analysis, offset).map(|typed| typed.range));
    let rewritten = rewrites(analysis, offset, &|_| Answer::Output("é,b\n1,2\n".into()));
    ranges.extend(rewritten.iter().flat_map(|rewrite| &rewrite.edits).map(|(range, _)| range));
    assert!(signature_help(analysis, offset, &|_| None).is_none_or(|help| help.active < help.signatures.len()));
    if offset == TextSize::of(text) {
        ranges.extend(outline(analysis).iter().map(|entry| entry.range));
        ranges.extend(folds(analysis).iter().map(|fold| fold.range));
        ranges.extend(links(analysis, &Answers::default()).iter().map(|link| link.range));
        ranges.extend(coloured_names(analysis).iter().map(|name| name.range));
        ranges.extend(hints(analysis, TextRange::up_to(offset)).iter().map(|hint| TextRange::empty(hint.offset)));
        assert!(expansion(analysis).is_some() || analysis.parameter_uses.is_empty());
    }
    assert!(ranges.into_iter().all(|range| text.get(std::ops::Range::<usize>::from(range)).is_some()));
}

/// Gives the number of features that had something to say.
fn ask_all(analysis: &Analysis, text: &str, offset: TextSize) -> usize {
    let answers = catch_unwind(AssertUnwindSafe(|| {
        let (hovered, completions) = (hover(analysis, offset, &|_| None), complete(analysis, offset));
        assert!(hovered.iter().all(|found| found.range.contains_inclusive(offset) && !text[found.range].is_empty()));
        assert!(completions.range.end() == offset && text[completions.range].is_ascii());
        assert!(analysis.diagnostics.iter().all(|found| anchor(analysis, found.at).end() <= TextSize::of(text)));
        navigate(analysis, text, offset);
        let selected =
            [TextRange::empty(offset), TextRange::up_to(offset)].map(|range| selected_relations(analysis, range));
        usize::from(hovered.is_some())
            + usize::from(!completions.items.is_empty())
            + usize::from(!selected[0].is_empty())
    }));
    answers.unwrap_or_else(|_| panic!("at the mark in:\n{}▮{}", &text[..offset.into()], &text[offset.into()..]))
}

#[test]
fn every_feature_answers_at_token_boundaries_and_in_scripts_cut_off_there() {
    let is_sampled = std::env::var_os("SNOUT_EVERYWHERE").is_none();
    let mut random = fastrand::Rng::with_seed(17);
    let mut scripts = scripts();
    random.shuffle(&mut scripts);
    let (mut places, mut answers) = (0, 0);
    for script in scripts.iter().take(if is_sampled { SAMPLED_SCRIPTS } else { usize::MAX }) {
        let text = match random.u8(0..4) {
            0 => script.clone(),
            1 => script.replace('\n', "\r\n"),
            2 => script.replace(";\n", "; -- é😀\r\n").replace(" '", " /*語*/'ü"),
            _ => script
                .split_inclusive(' ')
                .flat_map(|word| [word, if random.u8(0..20) == 0 { "語" } else { "" }])
                .collect(),
        };
        let mut boundaries: Vec<_> =
            tokenize(&text).flat_map(|token| [token.range.start(), token.range.end()]).collect();
        boundaries.dedup();
        random.shuffle(&mut boundaries);
        boundaries.truncate(if is_sampled { SAMPLED_PLACES } else { usize::MAX });
        boundaries.push(TextSize::of(&text));
        for offset in boundaries.iter().take(SAMPLED_RENAMES) {
            let edits = with_files(&text, &[], |db, script| rename(db, script, FileId::SCRIPT, *offset, "fresh"));
            assert!(edits.iter().flatten().all(|edit| text[edit.at.range].is_ascii()));
        }
        answers += analysed(&text, |analysis| {
            boundaries.iter().map(|offset| ask_all(analysis, &text, *offset)).sum::<usize>()
        });
        for offset in &boundaries {
            let start = &text[TextRange::up_to(*offset)];
            answers += analysed(start, |analysis| ask_all(analysis, start, *offset));
        }
        places += 2 * boundaries.len();
    }
    assert!(places > 1000 && answers > places, "{answers} answers at {places} places");
}
