//! What formatting must keep, over every script that Pig has been asked about.

use std::fs;
use std::path::Path;

use snout_fmt::{KeywordCase, Options, format};
use snout_syntax::ast::Statement;
use snout_syntax::{Dialect, FileId, MappedText, Parameters, TokenKind, cut, parse_statement, substitute, tokenize};

const NARROW: Options = Options { width: 30, indent: 2, keyword_case: KeywordCase::Lower, align: false };
const ALIGNED: Options = Options { width: 50, indent: 4, keyword_case: KeywordCase::Upper, align: true };

fn conformance_scripts() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance/cases");
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let mut scripts = Vec::new();
    for text in files.iter().map(|path| fs::read_to_string(path).unwrap()) {
        let sections = text.split("\n--- ").filter_map(|section| section.split_once(".pig\n"));
        let bodies = sections.filter(|(name, _)| !name.contains('\n')).map(|(_, rest)| rest.split("\n>>> ").next());
        scripts.extend(bodies.flatten().map(|body| format!("{body}\n")));
    }
    assert!(scripts.len() > 1500);
    scripts
}

/// Each statement's syntax tree without its ranges, and each diagnostic's code.
fn meaning(text: &str, dialect: Dialect) -> Vec<String> {
    let source = MappedText::of_file(FileId::SCRIPT, text.into());
    let substituted = substitute(&source, &mut Parameters::default(), &mut |_| None);
    let text = substituted.text.as_str();
    let cut = cut(text, dialect);
    let mut meaning: Vec<_> = substituted.diagnostics.iter().map(|diagnostic| diagnostic.code.to_string()).collect();
    meaning.extend(cut.diagnostics.iter().map(|diagnostic| diagnostic.code.to_string()));
    for statement in cut.statements.iter().map(|&at| &text[at]) {
        let parsed = parse_statement(statement, dialect);
        meaning.extend(parsed.diagnostics.iter().map(|diagnostic| diagnostic.code.to_string()));
        meaning.push(without_ranges(&format!("{:?}", parsed.statement)));
        if let Statement::Macro(definition) = parsed.statement {
            meaning.extend(self::meaning(&statement[definition.body].replace('$', "p"), Dialect::PigLatin));
        }
    }
    meaning
}

fn without_ranges(debug: &str) -> String {
    debug.split("..").map(|part| part.trim_matches(|character: char| character.is_ascii_digit())).collect()
}

fn comments(text: &str) -> Vec<&str> {
    let comments = tokenize(text).filter(|token| token.kind == TokenKind::Comment);
    // A command's glob only looks like a comment. That of `ls work/*` is never closed, and `rmf old/*.txt` may be.
    let comments = comments.map(|token| text[token.range].trim_end()).filter(|it| !it.starts_with("/*."));
    comments.filter(|it| it.starts_with("--") || it.ends_with("*/")).collect()
}

fn fault(script: &str, options: Options) -> Option<String> {
    let formatted = format(script, options);
    let again = format(&formatted, options);
    let fault = match () {
        () if again != formatted => format!("a second pass gives\n{again}"),
        () if comments(&formatted) != comments(script) => "the comments differ".to_owned(),
        () if meaning(&formatted, Dialect::Grunt) != meaning(script, Dialect::Grunt) => {
            "the meaning differs".to_owned()
        }
        () => return None,
    };
    Some(format!("{script}\n-- became\n{formatted}\n-- and {fault}\n========"))
}

fn assert_faultless(faults: Vec<String>) {
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(4)].join("\n"));
}

#[test]
fn conformance_scripts_keep_their_meaning_and_comments() {
    let scripts = conformance_scripts();
    let narrow = scripts.iter().step_by(4).filter_map(|script| fault(script, NARROW));
    let aligned = scripts.iter().skip(1).step_by(2).filter_map(|script| fault(script, ALIGNED));
    assert_faultless(
        scripts.iter().filter_map(|script| fault(script, Options::default())).chain(narrow).chain(aligned).collect(),
    );
}

#[test]
fn the_edits_at_a_cursor_are_those_of_the_whole_text() {
    let switched = "a=load 'a' -- snout: fmt-off\n;  b=load 'b';c=load 'c';\n-- snout: fmt-off\nd=load 'd';e=load 'e';";
    for script in conformance_scripts().iter().step_by(40).map(String::as_str).chain([switched]) {
        let all = snout_fmt::edits(script, ALIGNED, None);
        for (offset, _) in script.match_indices([';', '=']) {
            let cursor = snout_syntax::TextRange::empty((offset as u32 + 1).into());
            let mut expected = all.clone();
            expected.retain(|edit| edit.at.contains_range(cursor));
            assert_eq!(snout_fmt::edits(script, ALIGNED, Some(cursor)), expected, "at {offset} in\n{script}");
        }
    }
}

#[test]
fn comments_and_line_breaks_can_stand_anywhere() {
    const GAPS: [&str; 7] = ["\n", "\n\n", " -- a\n", "\n-- b\n", " /* c */ ", "\n/* d\n */\n", " -- it's (e;\n"];
    let scripts = conformance_scripts();
    let faults = (0..900).filter_map(|seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut script = random.choice(&scripts).unwrap().clone();
        for _ in 0..4 {
            let token = random.choice(tokenize(&script).collect::<Vec<_>>())?;
            script.insert_str(token.range.start().into(), random.choice(GAPS).unwrap());
        }
        fault(&script, random.choice([NARROW, ALIGNED, Options::default()])?)
    });
    assert_faultless(faults.collect());
}

#[test]
fn mixed_line_ends_take_the_kind_that_stays_first() {
    let formatted = format("a =\nLOAD 'in'; /* one\r\ntwo */\nDUMP a;\n", Options::default());
    assert_eq!(formatted, "a = LOAD 'in'; /* one\r\ntwo */\r\nDUMP a;\r\n");
    assert_eq!(format(&formatted, Options::default()), formatted);
}
