//! Changes one thing at a time in real scripts, and counts the changes that a comparison finds without any data.
//!
//! `SNOUT_MUTANTS` is the size of the sample. Each mutant that is not found is printed, for reading, since
//! some compute just what the original does.

use std::collections::BTreeMap;
use std::ops::Range;

use snout_analysis::{Analysis, Database, analyze};
use snout_diff::{Conclusion, Report, Request, Verdict, Version, compare};
use snout_plan::{Operator, Step};
use snout_project::load;
use snout_syntax::{FileId, TokenKind, tokenize};

use crate::corpus::{is_own, on_large_stack, scripts, with_text};

const COMPARISONS: [(&str, &str); 6] = [("==", "!="), ("!=", "=="), ("<", "<="), ("<=", "<"), (">", ">="), (">=", ">")];
const JOIN_TYPES: [(&str, &str); 3] = [("LEFT", "FULL"), ("RIGHT", "FULL"), ("FULL", "LEFT")];
const DIRECTIONS: [(&str, &str); 2] = [("ASC", "DESC"), ("DESC", "ASC")];
const FUNCTIONS: [(&str, &str); 19] = [
    ("COUNT", "COUNT_STAR"),
    ("COUNT_STAR", "COUNT"),
    ("SUM", "MAX"),
    ("AVG", "SUM"),
    ("MAX", "MIN"),
    ("MIN", "MAX"),
    ("UPPER", "LOWER"),
    ("LOWER", "UPPER"),
    ("TRIM", "LTRIM"),
    ("FLOOR", "CEIL"),
    ("CEIL", "FLOOR"),
    ("ROUND", "FLOOR"),
    ("SQRT", "CBRT"),
    ("LOG", "LOG10"),
    ("INDEXOF", "LAST_INDEX_OF"),
    ("STARTSWITH", "ENDSWITH"),
    ("GetYear", "GetWeekYear"),
    ("GetMonth", "GetDay"),
    ("GetDay", "GetMonth"),
];

struct Mutant<'a> {
    original: &'a Version,
    kind: &'static str,
    range: Range<usize>,
    replacement: String,
}

impl Mutant<'_> {
    fn version(&self) -> Version {
        let mut text = self.original.text.to_string();
        text.replace_range(self.range.clone(), &self.replacement);
        with_text(self.original, &text)
    }

    fn described(&self) -> String {
        let (before, after) = (&self.original.text[..self.range.start], &self.original.text[self.range.end..]);
        let (start, end) = (before.rsplit('\n').next().unwrap(), after.split('\n').next().unwrap());
        let (path, line) = (self.original.context.script.display(), before.matches('\n').count() + 1);
        let old = &self.original.text[self.range.clone()];
        format!("{path}:{line}\n    {}«{old}→{}»{}", start.trim_start(), self.replacement, end.trim_end())
    }
}

fn with_analysis<T>(version: &Version, look: impl FnOnce(&Analysis) -> T) -> T {
    let (mut db, mut context) = (Database::default(), version.context.clone());
    context.settings.lints = false;
    let script = load(&mut db, &context, version.text.clone(), &version.buffers);
    look(analyze(&db, script))
}

fn has_errors(analysis: &Analysis) -> bool {
    analysis.diagnostics.iter().any(|diagnostic| diagnostic.is_error())
}

/// The operators that lead to an output, if Pig accepts the script and all of their inputs have a schema.
fn mutable_ranges(analysis: &Analysis) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for node in analysis.upstream(&Vec::from_iter(analysis.steps.iter().filter_map(Step::output))) {
        let span = analysis.span(node);
        match analysis.operator(node) {
            _ if has_errors(analysis) => return vec![],
            Some(Operator::Load(_)) if analysis.schema(node).is_none_or(|schema| schema.unseen_columns().is_some()) => {
                return vec![];
            }
            Some(Operator::Load(_) | Operator::Store(_) | Operator::Sample(_) | Operator::Unchecked(_)) | None => {}
            _ if span.file == FileId::SCRIPT => ranges.push(Range::<usize>::from(span.range)),
            _ => {}
        }
    }
    ranges
}

fn mutants_of(original: &Version) -> Vec<Mutant<'_>> {
    let (ranges, text) = (with_analysis(original, mutable_ranges), &*original.text);
    let tokens: Vec<_> = tokenize(text).filter(|token| token.kind != TokenKind::Comment).collect();
    let word = |index: usize| tokens.get(index).map_or("", |token| &text[token.range]);
    let is = |index: usize, keywords: &[&str]| keywords.iter().any(|keyword| word(index).eq_ignore_ascii_case(keyword));
    let (mut mutants, mut operator) = (Vec::new(), 0);
    for (index, token) in tokens.iter().enumerate() {
        if is(index, &["JOIN", "ORDER", ";"]) {
            operator = index;
        }
        let range = Range::<usize>::from(token.range);
        if !ranges.iter().any(|mutable| mutable.contains(&range.start))
            || is(index.wrapping_sub(1), &["PARALLEL", "USING"])
        {
            continue;
        }
        let swap = |table: &[(&str, &str)]| Some(table.iter().find(|(old, _)| is(index, &[old]))?.1.to_owned());
        let mut add = |kind, range, replacement| mutants.push(Mutant { original, kind, range, replacement });
        let own = word(index);
        match token.kind {
            _ if let Some(other) = swap(&COMPARISONS) => add("comparison", range, other),
            _ if let Some(other) = swap(&JOIN_TYPES) => add("join type", range, other),
            _ if let Some(other) = swap(&DIRECTIONS) => add("sort direction", range, other),
            _ if is(index + 1, &["("])
                && let Some(other) = swap(&FUNCTIONS) =>
            {
                add("function", range, other)
            }
            TokenKind::Number => {
                let digits = own.find(|character: char| !character.is_ascii_digit()).unwrap_or(own.len());
                if let Ok(number) = own[..digits].parse::<u128>() {
                    add("constant", range, format!("{}{}", number + 1, &own[digits..]));
                }
            }
            TokenKind::String => add("constant", range, format!("'x{}", &own[1..])),
            _ if is(index, &["DISTINCT"]) => {
                add(
                    "DISTINCT",
                    range.start..tokens[index + 1].range.end().into(),
                    format!("FILTER {} BY 1 == 1", word(index + 1)),
                );
            }
            _ if is(operator, &["JOIN"])
                && own == ","
                && is(index + 2, &["BY"])
                && !is(index - 1, &["OUTER", "LEFT", "RIGHT", "FULL"]) =>
            {
                add("join type", range, " LEFT OUTER,".into());
            }
            _ if is(operator, &["ORDER"]) && is(index + 1, &[";", "PARALLEL"]) => {
                add("sort direction", range, format!("{own} DESC"))
            }
            _ => {}
        }
    }
    mutants
}

fn outcome(report: &Report) -> (&'static str, String) {
    let verdicts = || report.outputs.iter().map(|output| &output.verdict);
    match report.conclusion() {
        Conclusion::Different => ("found", String::new()),
        Conclusion::Incomplete => {
            let reasons = verdicts()
                .filter_map(|verdict| if let Verdict::NotCompared(reason) = verdict { Some(reason) } else { None });
            ("not compared", reasons.chain(&report.gaps).next().cloned().unwrap_or_default())
        }
        _ if verdicts().any(|verdict| matches!(verdict, Verdict::Undefined(_))) => ("undefined", String::new()),
        _ => ("not found", format!("{} sets", report.effort.sets)),
    }
}

#[test]
fn a_change_to_one_thing_is_found() {
    on_large_stack(|| {
        let scripts = scripts();
        let mut mutants: Vec<_> = scripts.iter().flat_map(mutants_of).collect();
        println!("{} mutants of {} scripts", mutants.len(), scripts.len());
        fastrand::Rng::with_seed(1).shuffle(&mut mutants);
        let size = std::env::var("SNOUT_MUTANTS").map_or(usize::MAX, |size| size.parse().unwrap());
        let mut counts = BTreeMap::<_, usize>::new();
        for mutant in mutants.iter().filter(|mutant| !with_analysis(&mutant.version(), has_errors)).take(size) {
            let (outcome, detail) = outcome(&compare(mutant.original, &mutant.version(), &Request::default()));
            *counts.entry((outcome, mutant.kind)).or_default() += 1;
            if outcome != "found" {
                println!("{outcome} {detail}: {}", mutant.described());
            }
        }
        let found: usize = counts.iter().filter(|((outcome, _), _)| *outcome == "found").map(|(_, count)| count).sum();
        let total: usize = counts.values().sum();
        println!("{counts:?}\nfound {found} of {total}");
        // One mutant of the examples counts nulls in a column that has none.
        assert!(!is_own() || total > 10 && found == total - 1);
    });
}
