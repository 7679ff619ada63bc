//! References and rename across scripts, with no server and no files.

use std::path::Path;
use std::sync::Arc;

use snout_analysis::{Database, Script, SourceFile};
use snout_ide::{
    FileEdits, Project, ProjectError, ProjectScript, Refusal, RenameError, project_references, project_rename,
};
use snout_syntax::{Edit, TextSize, apply_edits};

use crate::fixture::load;

type Files = &'static [(&'static str, &'static str)];

const FILES: Files = &[
    ("a.pig", "IMPORT 'lib.pig'; x = LOAD 'x'; y = top(x);"),
    ("b.pig", "IMPORT 'lib.pig'; DEFINE taken(r) RETURNS o { $o = LIMIT $r 2; }; x = LOAD 'x'; z = top(x);"),
    ("lib.pig", "DEFINE top(r) RETURNS o { $o = LIMIT $r 1; };"),
    ("other.pig", "DEFINE top(r) RETURNS o { $o = LIMIT $r 3; }; x = LOAD 'x'; y = top(x);"),
];

struct TextProject(Files);

struct TextScript {
    db: Database,
    source: SourceFile,
    files: Files,
}

impl Project for TextProject {
    fn each_script<T: Send>(
        &self,
        look: impl Fn(&mut dyn ProjectScript) -> Option<T> + Sync,
    ) -> Result<Vec<T>, ProjectError> {
        self.these_scripts(&Vec::from_iter(self.0.iter().map(|(name, _)| Path::new(name).into())), look)
    }

    fn these_scripts<T: Send>(
        &self,
        paths: &[Arc<Path>],
        look: impl Fn(&mut dyn ProjectScript) -> Option<T> + Sync,
    ) -> Result<Vec<T>, ProjectError> {
        let mut results = Vec::new();
        for &(name, text) in self.0.iter().filter(|(name, _)| paths.contains(&Path::new(name).into())) {
            let source = SourceFile { path: Path::new(name).into(), text: text.into() };
            results.extend(look(&mut TextScript { db: Database::default(), source, files: self.0 }));
        }
        Ok(results)
    }
}

impl ProjectScript for TextScript {
    fn source(&self) -> &SourceFile {
        &self.source
    }

    fn load(&mut self) -> (&Database, Script) {
        (&self.db, load(&self.db, self.source.path.to_str().unwrap(), &self.source.text, self.files))
    }
}

/// Loads the first script, and finds a word in it.
fn at(db: &Database, word: &str) -> (Script, TextSize) {
    let (name, text) = FILES[0];
    (load(db, name, text, FILES), TextSize::new(text.find(word).unwrap() as u32))
}

fn edited_texts(all_edits: Vec<FileEdits>) -> Vec<String> {
    let mut texts = Vec::new();
    for FileEdits { file, edits } in all_edits {
        let edits: Vec<_> = edits.into_iter().map(|(at, text)| Edit { at, text }).collect();
        texts.push(apply_edits(&file.text, &edits));
    }
    texts
}

fn references(word: &str, includes_definitions: bool) -> Vec<String> {
    let db = Database::default();
    let (script, offset) = at(&db, word);
    let mut lines = Vec::new();
    for found in project_references(&db, script, offset, includes_definitions, &TextProject(FILES)).unwrap().unwrap() {
        for range in found.ranges {
            lines.push(format!("{}: {}", found.file.path.display(), &found.file.text[range]));
        }
    }
    lines
}

#[test]
fn references_reach_the_scripts_that_share_a_file() {
    assert_eq!(references("top", true), ["a.pig: top", "b.pig: top", "lib.pig: top"]);
    assert_eq!(references("top", false), ["a.pig: top", "b.pig: top"]);
    assert_eq!(references("lib.pig", true), ["a.pig: lib.pig", "b.pig: lib.pig"]);
}

#[test]
fn a_rename_edits_the_scripts_that_share_a_file_and_no_others() {
    let db = Database::default();
    let (script, offset) = at(&db, "top");
    let edits = project_rename(&db, script, offset, "best", &TextProject(FILES)).unwrap();
    let expected: Vec<_> = FILES[..3].iter().map(|(_, text)| text.replace("top", "best")).collect();
    assert_eq!(edited_texts(edits), expected);
}

#[test]
fn a_rename_is_refused_if_it_would_break_another_script() {
    let db = Database::default();
    let (script, offset) = at(&db, "top");
    let refused = project_rename(&db, script, offset, "taken", &TextProject(FILES));
    assert!(
        matches!(&refused, Err(RenameError::Refused(Refusal(why))) if why.starts_with("In b.pig: ")),
        "{refused:?}"
    );
}
