//! Renames in the Pig Latin that a test adds to its script: the macro call, overrides, `source` and parameters.

use std::path::Path;

use snout_analysis::{Analysis, SourceFile};
use snout_ide::{KnownName, NameUses, SymbolKind, words};
use snout_project::real_path;
use snout_syntax::ast::Statement;
use snout_syntax::{Edit, FileId, Span, TextRange, TextSize, apply_edits, parameter_references};

use super::{Changes, Respelling, TestRename};
use crate::engine::subject::{CALL_FILE, written_call, written_operator};
use crate::{Setup, Word};

/// `renamed` says for each definition of an alias with the name whether it is renamed.
pub(super) fn add_overridden_alias(
    analysis: &Analysis,
    setup: &Setup,
    renamed: &[bool],
    known: &mut KnownName,
    changes: &mut Changes,
) {
    let Some((alias, _)) = setup.overrides.iter().find(|(alias, _)| alias.value == known.name) else { return };
    if !renamed.contains(&true) {
        return;
    }
    if renamed.contains(&false) {
        changes.obstacle = Some(format!("one `override` replaces every definition of `{}`.", alias.value));
    }
    if let Some(file) = override_file(analysis, alias) {
        known.places.insert(Span { file, range: TextRange::up_to(TextSize::of(&alias.value)) });
    }
}

/// A `macro` without arguments or results passes the names of the macro's parameters, so those relations follow a
/// renamed parameter. They are then the only thing that the test has to rename.
pub(super) fn add_implied_names(analysis: &Analysis, setup: &Setup, known: &mut KnownName) {
    let (Some(call), Some(file)) = (&setup.call, call_file(analysis)) else { return };
    if known.kind != SymbolKind::MacroParameter || !is_parameter_of_called_macro(analysis, file, known) {
        return;
    }
    let text = &analysis.files[file.0 as usize].text;
    let written = range_in(text, written_call(call));
    let implied = words(text, &known.name).filter(|range| !written.contains_range(*range));
    let places = implied.filter(|range| range.start() >= call_start(text, written)).map(|range| Span { file, range });
    *known = KnownName { kind: SymbolKind::Alias, places: places.collect(), ..known.clone() };
}

fn is_parameter_of_called_macro(analysis: &Analysis, call_file: FileId, known: &KnownName) -> bool {
    let calls = analysis.statements.iter().filter(|placed| placed.source.file() == call_file);
    let Some(Statement::MacroCall(call)) = calls.map(|placed| &placed.statement.syntax).next_back() else {
        return false;
    };
    let Some(called) = analysis.macro_named(&call.name.text) else { return false };
    let head = called.at.range.cover(called.body.span(TextRange::default()).range);
    NameUses::new(analysis, known).places().any(|at| at.file == called.at.file && head.contains_range(at.range))
}

fn call_file(analysis: &Analysis) -> Option<FileId> {
    let index = analysis.files.iter().position(|file| *file.path == *Path::new(CALL_FILE))?;
    Some(FileId(index as u32))
}

fn override_file(analysis: &Analysis, alias: &Word) -> Option<FileId> {
    let statement = analysis.settings().replaced.statements.get(alias.value.as_str())?;
    Some(FileId(analysis.files.iter().position(|file| file == statement)? as u32))
}

/// The range of a text's last copy of a part.
fn range_in(text: &str, part: &str) -> TextRange {
    TextRange::at(TextSize::new(text.rfind(part).unwrap_or_default() as u32), TextSize::of(part))
}

/// The call comes after the LOADs of its given relations, on a line of its own.
fn call_start(text: &str, written: TextRange) -> TextSize {
    TextSize::of(text[..written.start().into()].trim_end_matches(|character| character != '\n'))
}

impl TestRename<'_> {
    pub(super) fn rename_in_added_text(&mut self) {
        let (analysis, setup) = (self.analysis, self.setup);
        if let Some(source) = &self.case.file.fixture.source {
            self.rename_in_copy(FileId::SCRIPT, source, &source.value);
        }
        if let (Some(call), Some(file)) = (&setup.call, call_file(analysis)) {
            self.rename_in_call(file, call);
        }
        for (alias, definition) in &setup.overrides {
            if let Some(file) = override_file(analysis, alias) {
                self.rename_in_override(file, alias, definition);
            }
        }
        self.rename_in_parameter_values();
        if self.known.kind == SymbolKind::Parameter {
            self.rename_in_parameter_files();
        }
    }

    /// The places in a file where the name is written out.
    fn places_in(&self, file: FileId) -> Vec<TextRange> {
        let text = &self.analysis.files[file.0 as usize].text;
        let places = self.uses.places().filter(|at| at.file == file && text[at.range] == *self.known.name);
        places.map(|at| at.range).collect()
    }

    /// `copied` is the part of a word's value that the file holds.
    fn rename_in_copy(&mut self, file: FileId, word: &Word, copied: &str) {
        let (in_file, in_word) =
            (range_in(&self.analysis.files[file.0 as usize].text, copied), range_in(&word.value, copied));
        for range in self.places_in(file) {
            if in_file.contains_range(range) {
                self.changes.words.in_string(word, range - in_file.start() + in_word.start(), self.new);
            }
        }
    }

    fn rename_in_call(&mut self, file: FileId, call: &Word) {
        let text = &*self.analysis.files[file.0 as usize].text;
        let written = range_in(text, written_call(call));
        let start = call_start(text, written);
        let mut places = self.places_in(file);
        places.retain(|range| range.start() >= start);
        let is_implied = places.iter().any(|range| !written.contains_range(*range));
        // An implied name follows the macro's parameter, and no alias or field of the script.
        if !is_implied || self.uses.places().all(|at| at.file == file) {
            return self.rename_in_copy(file, call, written_call(call));
        }
        let edits = Vec::from_iter(places.into_iter().map(|at| Edit { at, text: self.new.to_owned() }));
        self.changes.words.string(call, written_call(&Word::unplaced(&apply_edits(text, &edits)[start.into()..])));
    }

    fn rename_in_override(&mut self, file: FileId, alias: &Word, definition: &Word) {
        let operator = written_operator(alias, definition);
        self.rename_in_copy(file, definition, operator);
        if !self.places_in(file).iter().any(|range| range.start() == TextSize::default()) {
            return;
        }
        for (key, _) in self.setups().iter().flat_map(|setup| &setup.overrides) {
            if key.value == alias.value {
                self.changes.words.key(key, self.new);
            }
        }
        let before_operator = &definition.value[..range_in(&definition.value, operator).start().into()];
        for repeated in words(before_operator, &alias.value) {
            self.changes.words.in_string(definition, repeated, self.new);
        }
    }

    /// A test may pass the name of a field or alias, as in `params = { KEY = "price" }`.
    fn rename_in_parameter_values(&mut self) {
        for at in Vec::from_iter(self.uses.places()) {
            let written = &self.analysis.files[at.file.0 as usize].text[at.range];
            if let Some(used) = parameter_references(written).next()
                && let Some((_, value)) = self.setup.params.iter().find(|(name, _)| name.value == used.name)
            {
                for range in words(&value.value, &self.known.name) {
                    self.changes.words.in_string(value, range, self.new);
                }
            }
        }
    }

    /// Another script's tests may need the old name in the same file, so the places that stay are listed too.
    fn rename_in_parameter_files(&mut self) {
        let is_read = self.analysis.parameter_uses.iter().any(|(name, ..)| *name == self.known.name);
        for written in &self.setup.param_files {
            let path = self.case.file.beside(&written.value);
            let Some(index) = self.analysis.files.iter().position(|file| *file.path == path) else { continue };
            let (file, text) = (FileId(index as u32), &self.analysis.files[index].text);
            let renamed = self.places_in(file);
            for at in words(text, &self.known.name) {
                let is_shared_with_scripts = self.known.places.contains(&Span { file, range: at });
                if is_shared_with_scripts || !is_read && renamed.is_empty() {
                    continue;
                }
                let word = Word { value: self.known.name.to_string(), at };
                let new = if renamed.contains(&at) { self.new.to_owned() } else { word.value.clone() };
                let source = SourceFile { path: real_path(&path).into(), text: text.clone() };
                self.changes.in_other_files.push((source, Respelling { word, new, column: None }));
            }
        }
    }
}
