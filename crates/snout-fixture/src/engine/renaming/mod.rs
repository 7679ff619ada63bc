//! Finds what must change in one test when a name in its script is renamed.
//!
//! The test is analysed as it would be run, so that its macro call, overrides and schemas are linked to the name as
//! the statements of a script are.

mod added_text;
mod columns;
mod keys;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use snout_analysis::{Analysis, SourceFile};
use snout_ide::{KnownName, NameUses, ProjectName, Refusal};
use snout_project::{Buffers, real_path};
use snout_run::Stopped;
use snout_syntax::{TextRange, TextSize};

use super::names::Side;
use super::{Attempt, Engine};
use crate::following::edits::WordEdits;
use crate::{Case, Setup, Word};

/// What the tests of one fixture need.
#[derive(Default)]
pub(crate) struct Changes {
    words: WordEdits,
    /// The keys that name columns in rows, by where they are written.
    cells: BTreeMap<TextSize, Vec<Respelling>>,
    /// The words in row files and parameter files. The files have their real paths.
    pub in_other_files: Vec<(SourceFile, Respelling)>,
    /// Why the rename is impossible.
    pub obstacle: Option<String>,
}

/// The text that one test needs for a word which other tests may read too. It may be the old text.
pub(crate) struct Respelling {
    pub word: Word,
    new: String,
    /// The position of the column that the word names, if it names one.
    column: Option<usize>,
}

impl Respelling {
    /// Where tests need different names for a column, its position suits them all.
    pub(crate) fn agreed(wishes: &[Respelling]) -> Result<(&Word, String), Refusal> {
        let Respelling { word, new, column } = &wishes[0];
        if wishes.iter().all(|other| other.new == *new) {
            return Ok((word, new.clone()));
        }
        match column {
            Some(position) if wishes.iter().all(|other| other.column == *column) => Ok((word, format!("${position}"))),
            _ => Err(Refusal(format!("Tests share `{}`, and only some of them need the new name.", word.value))),
        }
    }
}

impl Changes {
    /// The other files in which this fixture needs an edit.
    pub(crate) fn other_files(&self) -> impl Iterator<Item = Arc<Path>> {
        let changed = self.in_other_files.iter().filter(|(_, wish)| wish.word.value != wish.new);
        changed.map(|(file, _)| file.path.clone())
    }

    pub(crate) fn finish(mut self, text: &str) -> Result<Vec<(TextRange, String)>, Refusal> {
        for wishes in self.cells.values() {
            let (key, new) = Respelling::agreed(wishes)?;
            self.words.key(key, &new);
        }
        Ok(self.words.finish(text))
    }
}

/// One test with its analysis.
struct TestRename<'a> {
    case: Case<'a>,
    /// The test's keys on top of its file's.
    setup: &'a Setup,
    side: Side,
    buffers: &'a Buffers,
    analysis: &'a Analysis,
    uses: NameUses<'a>,
    known: KnownName,
    new: &'a str,
    changes: &'a mut Changes,
}

impl Engine<'_> {
    pub(crate) fn follow_rename(&mut self, case: Case<'_>, name: &ProjectName, new: &str, changes: &mut Changes) {
        let attempt = Attempt::new(self.workspace, self.options, &mut self.snippets, case);
        let (setup, side, buffers) = (attempt.setup.clone(), attempt.side(), &self.options.buffers);
        let mut overridden = Vec::new();
        if !setup.overrides.is_empty()
            && let Ok(mut subject) = attempt.plain_subject(false)
        {
            // An override hides the statement in which the alias is renamed.
            subject.context.settings.replaced.statements.clear();
            _ = self.trials.with(&subject, buffers, &Arc::default(), |trial| {
                overridden = keys::definitions_renamed(trial.analysis(), &known_in(trial.analysis(), name));
                Ok::<_, Stopped>(())
            });
        }
        self.analysed(case, |analysis| {
            let mut known = known_in(analysis, name);
            added_text::add_overridden_alias(analysis, &setup, &overridden, &mut known, changes);
            added_text::add_implied_names(analysis, &setup, &mut known);
            let uses = NameUses::new(analysis, &known);
            let mut test = TestRename { case, setup: &setup, side, buffers, analysis, uses, known, new, changes };
            test.follow_given_schemas();
            test.rename_in_added_text();
            test.rename_keys();
            test.rename_columns();
        });
    }
}

fn known_in(analysis: &Analysis, name: &ProjectName) -> KnownName {
    name.known_in(analysis, |path| real_path(path).into())
}

impl<'a> TestRename<'a> {
    /// The file's keys and the test's, also those that the test replaces. They must go on replacing each other.
    fn setups(&self) -> [&'a Setup; 2] {
        [&self.case.file.fixture.shared, &self.case.test.setup]
    }

    fn is_used(&self) -> bool {
        self.uses.places().next().is_some()
    }
}
