//! Runs the Markdown files in `documents/`, in which each script shows what is found in it.
//!
//! A `pig` block is a script, checked with `--strict` if it is marked `strict`. A block that is marked with a file's
//! name is there for the scripts after it. A `--!` line shows a diagnostic of the line above, and `--= alias` shows a
//! schema. With `UPDATE_EXPECT=1` the test rewrites those lines.

use std::fmt::Write;
use std::path::Path;

use expect_test::expect_file;
use snout_analysis::{Analysis, Settings};
use snout_syntax::{Diagnostic, FileId, Span};

use crate::with_analysis;

#[test]
fn documents_show_what_is_found() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/documents");
    let paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let document = std::fs::read_to_string(&path).unwrap();
        expect_file![path].assert_eq(&redraw_document(&document));
    }
}

fn redraw_document(document: &str) -> String {
    let mut files = Vec::new();
    let mut parts = Vec::new();
    for (index, part) in document.split("```").enumerate() {
        let is_block = index % 2 == 1;
        match part.split_once('\n') {
            Some((mark @ ("pig" | "pig strict"), script)) if is_block => {
                parts.push(format!("{mark}\n{}", redraw_script(script, mark.ends_with("strict"), &files)));
            }
            Some((mark, text)) if is_block => {
                files.push((mark.trim_start_matches("pig ").to_owned(), text.to_owned()));
                parts.push(part.to_owned());
            }
            _ => parts.push(part.to_owned()),
        }
    }
    parts.join("```")
}

fn redraw_script(script: &str, strict: bool, files: &[(String, String)]) -> String {
    let text: String = script.split_inclusive('\n').filter(|line| !line.starts_with("--!")).collect();
    with_analysis(&text, Settings { strict, ..Settings::default() }, files, |analysis| {
        let mut drawn = String::new();
        for (index, line) in text.lines().enumerate() {
            match line.strip_prefix("--= ") {
                Some(request) => {
                    let alias = request.split(':').next().unwrap();
                    let (_, node) = analysis.relations.iter().find(|(name, _)| name == alias).expect(alias);
                    let schema = analysis.schema(*node).map_or("no schema".to_owned(), ToString::to_string);
                    writeln!(drawn, "--= {alias}: {schema}").unwrap();
                }
                None => writeln!(drawn, "{line}").unwrap(),
            }
            for diagnostic in &analysis.diagnostics {
                assert_eq!(diagnostic.at.file, FileId::SCRIPT, "{diagnostic:?}");
                if line_of(analysis, diagnostic.at) == index + 1 {
                    draw(&mut drawn, analysis, diagnostic);
                }
            }
        }
        drawn
    })
}

fn draw(drawn: &mut String, analysis: &Analysis, diagnostic: &Diagnostic) {
    let text = |span: Span| &analysis.files[span.file.0 as usize].text[span.range];
    let severity = format!("{:?}", diagnostic.severity).to_lowercase();
    let number = diagnostic.pig_error.map_or(String::new(), |number| format!(" {number}"));
    let Diagnostic { code, message, .. } = diagnostic;
    writeln!(drawn, "--! {severity}[{code}]{number} at «{}»: {message}", text(diagnostic.at)).unwrap();
    for label in &diagnostic.related {
        writeln!(drawn, "--!   line {} «{}»: {}", line_of(analysis, label.at), text(label.at), label.message).unwrap();
    }
    for fix in &diagnostic.fixes {
        let edits: Vec<_> = fix.edits.iter().map(|edit| format!("«{}» to «{}»", text(edit.at), edit.text)).collect();
        writeln!(drawn, "--!   fix: {}", edits.join(", ")).unwrap();
    }
    for note in &diagnostic.notes {
        writeln!(drawn, "--!   note: {note}").unwrap();
    }
}

fn line_of(analysis: &Analysis, span: Span) -> usize {
    analysis.files[span.file.0 as usize].text[..span.range.start().into()].matches('\n').count() + 1
}
