//! Runs the corpus and the queries, so that neither needs tree-sitter's command line.

use std::fs;
use std::path::Path;

use tree_sitter::{Parser, Query, QueryCursor, StreamingIterator, Tree};

use super::*;

fn parse(text: &str) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(&LANGUAGE.into()).unwrap();
    parser.parse(text, None).unwrap()
}

#[test]
fn corpus_parses_as_recorded() {
    let words = |tree: &str| tree.split_whitespace().collect::<Vec<_>>().join(" ");
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("test").join("corpus")).unwrap() {
        let file = fs::read_to_string(entry.unwrap().path()).unwrap();
        let sections: Vec<_> = file.split(&"=".repeat(80)).skip(1).collect();
        assert!(!sections.is_empty());
        for case in sections.chunks(2) {
            let (script, tree) = case[1].split_once(&"-".repeat(80)).unwrap();
            assert_eq!(parse(script).root_node().to_sexp(), words(tree), "{}", case[0].trim());
        }
    }
}

#[test]
fn queries_compile() {
    for query in [HIGHLIGHTS_QUERY, FOLDS_QUERY, INDENTS_QUERY, LOCALS_QUERY] {
        assert!(Query::new(&LANGUAGE.into(), query).unwrap().pattern_count() > 0);
    }
}

#[test]
fn highlights_tell_names_apart() {
    let script = "b = foreach a generate group, my.Udf(x) as n:int, $N;";
    let (tree, query) = (parse(script), Query::new(&LANGUAGE.into(), HIGHLIGHTS_QUERY).unwrap());
    let mut cursor = QueryCursor::new();
    let mut matches = cursor.matches(&query, tree.root_node(), script.as_bytes());
    let mut found = Vec::new();
    while let Some(matched) = matches.next() {
        for capture in matched.captures() {
            let (text, name) = (&script[capture.node.byte_range()], query.capture_names()[capture.index as usize]);
            found.push((matched.pattern_index, text, name));
        }
    }
    let winner = |word| found.iter().filter(|(_, text, _)| *text == word).max().unwrap().2;
    let expected = [
        ("b", "variable"),
        ("foreach", "keyword"),
        ("a", "variable"),
        ("group", "variable.builtin"),
        ("my", "module"),
        ("Udf", "function.call"),
        ("x", "variable.member"),
        ("int", "type.builtin"),
        ("$N", "constant.macro"),
    ];
    assert_eq!(expected.map(|(word, _)| (word, winner(word))), expected);
}
