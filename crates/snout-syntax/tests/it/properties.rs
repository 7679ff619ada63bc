//! What must hold for any text.

use snout_syntax::ast::Statement;
use snout_syntax::{Dialect, TextRange, TextSize, parse_schema, tokenize};

use crate::{fixtures, read};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "'", "\"", "`", "\\", "\\u", "\\u00e9", "$", "${", "$X", "${X}", "{{", "}}", "{%", "%}", "{", "}", "(", ")", "[", "]",
    ";", ",", ".", "..", ":", "::", "=", "=>", "#", "--", "/*", "*/", "//", "\n", "\r", " ", "\0", "é", "大", "’", "“", "–",
    "\u{a0}", "\u{feff}", "😀", " AS ", " BY ", "NOT", " GENERATE ", "DEFINE m(", "%default X ", "DUMP ", "SET ", "1", "?",
];

#[test]
fn no_text_panics_and_ranges_lie_on_characters() {
    let cases = ["mistakes", "cutting", "substitution", "imported"].map(fixtures::cases);
    let scripts: Vec<_> = cases.iter().flatten().map(|case| &case.script).collect();
    let rounds = std::env::var("PROPERTY_ROUNDS").map_or(600, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = if seed % 5 == 0 { String::new() } else { (*random.choice(&scripts).unwrap()).clone() };
        for _ in 0..random.usize(1..6) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end =
                if random.u8(..20) == 0 { text.len() } else { text.floor_char_boundary(start + random.usize(..4)) };
            text.replace_range(start..end, random.choice(PIECES).unwrap());
        }
        let dialect = if random.bool() { Dialect::Grunt } else { Dialect::PigLatin };
        assert!(std::panic::catch_unwind(|| check_ranges(&text, dialect)).is_ok(), "{dialect:?} on {text:?}");
    }
}

fn check_ranges(text: &str, dialect: Dialect) {
    let script = read(text, dialect);
    let mut ranges: Vec<_> =
        script.statements.iter().map(|(at, _)| *at).chain(tokenize(text).map(|token| token.range)).collect();
    ranges.extend(script.substituted.unset.iter().map(|(_, _, at)| at.range));
    ranges.extend(parse_schema(text).err().map(|diagnostic| diagnostic.at));
    for diagnostic in &script.diagnostics {
        ranges.push(diagnostic.at.range);
        ranges.extend(diagnostic.related.iter().map(|label| label.at.range));
        ranges.extend(diagnostic.fixes.iter().flat_map(|fix| &fix.edits).map(|edit| edit.at.range));
    }
    assert!(ranges.iter().all(|at| text.get(at.start().into()..at.end().into()).is_some()));
    let is_unreadable = |(_, statement): &(_, Statement)| matches!(statement, Statement::Unreadable(_));
    let is_excused = !script.diagnostics.is_empty() || script.substituted.text.as_str().contains("${");
    assert!(is_excused || !script.statements.iter().any(is_unreadable), "a statement is dropped in silence");
}

#[test]
fn a_half_typed_statement_leaves_its_neighbours_alone() {
    let typed = [
        "orders = LOAD 'in; put' USING PigStorage(',') AS (id:int, items:{(name:chararray)});",
        "by_shop = FOREACH g {\n  f = FILTER b BY x IN ('a', 'b');\n  GENERATE group, (x > 1 ? COUNT(f.y) : 0) AS n;\n};",
        "DEFINE top(rel) RETURNS best {\n  $best = LIMIT $rel 1;\n};",
        "SPLIT a INTO b IF m#'k' == 1,\n  c OTHERWISE;",
        "SET job.name 'a b';",
    ];
    let neighbours = ["next = FILTER a BY s == 'x';", "STORE a INTO 'out' USING PigStorage(',');", "DUMP a;"];
    const BEFORE: &str = "a = LOAD 'in';";
    for (statement, after) in typed.iter().flat_map(|statement| neighbours.map(|after| (statement, after))) {
        // `alias = STORE ...` is one valid statement.
        let is_whole = |length: &usize| statement[..*length].trim_end().ends_with('=') && after.starts_with("STORE");
        for length in (1..=statement.len()).filter(|length| !is_whole(length)) {
            let text = format!("{BEFORE}\n{}\n{after}\n", &statement[..length]);
            let script = read(&text, Dialect::Grunt);
            let middle = TextRange::at(TextSize::of(BEFORE), TextSize::new(length as u32 + 1));
            let outside = script.statements.iter().filter(|(at, _)| !middle.contains_range(*at));
            assert_eq!(outside.map(|(at, _)| &text[*at]).collect::<Vec<_>>(), [BEFORE, after], "in\n{text}");
            assert!(script.diagnostics.len() <= 1, "{:?} in\n{text}", script.diagnostics);
            assert!(
                script.diagnostics.iter().all(|diagnostic| middle.contains_range(diagnostic.at.range)),
                "in\n{text}"
            );
        }
    }
}
