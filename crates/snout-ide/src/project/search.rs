//! Follows a name from script to script, through the files that they share.
//!
//! One script's `price` may be read in a macro, which another script calls with a `price` of its own. So the search
//! goes on until no script adds a place to a file that another reads.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::{Analysis, Database, Script, SourceFile, analyze};
use snout_data::Name;
use snout_syntax::{FileId, Span, TextRange, TextSize};

use super::readers::{Readers, ScriptFiles};
use super::{FileEdits, FileRanges, Project, ProjectError};
use crate::rename::Refusal;
use crate::symbols::{KnownName, NameUses, References, SymbolKind, name_of_use, references, word_at};

/// A name, and all the places where the files of a project have it.
pub struct ProjectName {
    pub kind: SymbolKind,
    pub name: Name,
    /// The real paths of the scripts that read any of those files.
    pub scripts: BTreeSet<Arc<Path>>,
    /// By their real paths.
    files: BTreeMap<Arc<Path>, NameInFile>,
    /// Some script has found out what the word means.
    pub(super) is_resolved: bool,
    /// What a rename must write besides the new name, by real path.
    pub(super) further_edits: BTreeMap<Arc<Path>, FileEdits>,
}

struct NameInFile {
    file: SourceFile,
    /// Each place, and whether it is a definition.
    places: FxHashMap<TextRange, bool>,
}

/// One script as the search comes to it.
pub(super) struct Visited<'a> {
    pub db: &'a Database,
    pub script: Script,
    /// The places in the script's files, whichever script found them.
    pub known: KnownName,
    pub found: Option<References>,
    /// Whether the configuration or a launcher gives the parameter its value, under a key that is renamed too.
    pub is_configured: Result<bool, Refusal>,
}

/// What one script adds to the search.
struct Finds {
    kind: Option<SymbolKind>,
    /// By real path.
    files: Vec<(Arc<Path>, NameInFile)>,
}

impl ProjectName {
    /// What one script knows of the word at an offset. In a macro or a script that is run, that may be nothing.
    pub(super) fn at(analysis: &Analysis, offset: TextSize, project: &impl Project) -> Option<ProjectName> {
        let (kind, name, places, is_resolved) = match references(analysis, FileId::SCRIPT, offset) {
            Some(found) => (found.kind, found.name, found.places, true),
            None => {
                let text = &analysis.files[0].text;
                let range = word_at(text, offset)?;
                (SymbolKind::Field, text[range].into(), vec![(Span { file: FileId::SCRIPT, range }, false)], false)
            }
        };
        let mut own = ProjectName {
            kind,
            name,
            scripts: BTreeSet::new(),
            files: BTreeMap::new(),
            is_resolved,
            further_edits: BTreeMap::new(),
        };
        for (path, in_file) in by_file(analysis, &places, project) {
            own.add(&path, &in_file);
        }
        Some(own)
    }

    /// The places that lie in the files of an analysis.
    pub fn known_in(&self, analysis: &Analysis, real_path: impl Fn(&Arc<Path>) -> Arc<Path>) -> KnownName {
        let mut places = FxHashSet::default();
        for (file, source) in (0..).map(FileId).zip(&analysis.files) {
            if let Some(known) = self.files.get(&real_path(&source.path))
                && known.file.text == source.text
            {
                places.extend(known.places.keys().map(|range| Span { file, range: *range }));
            }
        }
        KnownName { kind: self.kind, name: self.name.clone(), places, is_in_fragment: false }
    }

    /// The places by file, under real paths. Files in jars are left out, since no editor opens them.
    pub fn ranges(&self, includes_definitions: bool) -> Vec<FileRanges> {
        let mut all = Vec::new();
        for (path, NameInFile { file, places }) in &self.files {
            let wanted = places.iter().filter(|(_, is_definition)| includes_definitions || !**is_definition);
            let mut ranges: Vec<TextRange> = wanted.map(|(range, _)| *range).collect();
            ranges.sort_by_key(|range| range.start());
            if !ranges.is_empty() && !file.is_in_jar() {
                all.push(FileRanges { file: SourceFile { path: path.clone(), text: file.text.clone() }, ranges });
            }
        }
        all
    }

    /// The edits of a rename, in all files but those of tests.
    pub fn edits(&self, new: &str) -> Vec<FileEdits> {
        let mut by_path = self.further_edits.clone();
        for FileRanges { file, ranges } in self.ranges(true) {
            let known = by_path.entry(file.path.clone()).or_insert(FileEdits { file, edits: Vec::new() });
            known.edits.extend(ranges.into_iter().map(|range| (range, new.to_owned())));
        }
        let mut all = Vec::new();
        for (path, FileEdits { file, mut edits }) in by_path {
            edits.sort_by_key(|(range, _)| (range.start(), range.end()));
            all.push(FileEdits { file: SourceFile { path, ..file }, edits });
        }
        all
    }

    pub(super) fn has_definition(&self) -> bool {
        self.files.values().any(|file| file.places.values().any(|is_definition| *is_definition))
    }

    /// Visits the scripts until the name is found everywhere. Returns what `judge` said of each at its last visit.
    pub(super) fn spread<T: Send>(
        &mut self,
        db: &Database,
        script: Script,
        project: &impl Project,
        judge: impl Fn(Visited<'_>) -> T + Sync,
    ) -> Result<BTreeMap<Arc<Path>, T>, ProjectError> {
        let own = script.path(db);
        let parameter = (self.kind == SymbolKind::Parameter).then_some(&*self.name);
        let readers = Readers::find(ScriptFiles::of(db, script, parameter, project), parameter, project)?;
        let mut pending = BTreeSet::new();
        for path in self.files.keys() {
            pending.extend(readers.of(path).iter().cloned());
        }
        let mut verdicts = BTreeMap::new();
        while !pending.is_empty() {
            let visit = |db: &Database, script: Script| {
                let (finds, visited) = self.visit(db, script, &readers, project);
                (script.path(db).clone(), finds, judge(visited))
            };
            let own_visit = pending.remove(own).then(|| visit(db, script));
            let mut visits = project.these_scripts(&Vec::from_iter(pending), |other| {
                let (db, script) = other.load();
                Some(visit(db, script))
            })?;
            visits.extend(own_visit);
            let mut all_finds = FxHashMap::default();
            for (path, finds, verdict) in visits {
                self.scripts.insert(project.real_path(&path));
                verdicts.insert(path.clone(), verdict);
                all_finds.insert(path, finds);
            }
            pending = self.add_finds(&all_finds, &readers);
        }
        Ok(verdicts)
    }

    fn visit<'a>(
        &self,
        db: &'a Database,
        script: Script,
        readers: &Readers,
        project: &impl Project,
    ) -> (Finds, Visited<'a>) {
        let (analysis, path) = (analyze(db, script), script.path(db));
        let mut known = self.known_in(analysis, |path| project.real_path(path));
        known.is_in_fragment = readers.is_fragment(&project.real_path(path));
        let keys = readers.parameter_keys(path);
        let mut sought = known.clone();
        if keys.is_some_and(|keys| self.files.contains_key(&project.real_path(&keys.file.path))) {
            for (name, _, at) in &analysis.parameter_uses {
                sought.places.insert(name_of_use(analysis, name, *at));
            }
            sought.places.extend(analysis.declarations.iter().map(|declared| declared.name_at));
        }
        let found = NameUses::new(analysis, &sought).found;
        let mut finds = Finds { kind: None, files: Vec::new() };
        let mut launched = Ok(Vec::new());
        if let Some(found) = &found {
            known.places.extend(found.places.iter().map(|(at, _)| *at));
            finds = Finds { kind: Some(found.kind), files: by_file(analysis, &found.places, project) };
            if found.kind == SymbolKind::Parameter {
                launched = project.parameter_in_launchers(path, &self.name);
            }
            for FileRanges { file, ranges } in keys.into_iter().chain(launched.iter().flatten()) {
                let places = ranges.iter().map(|range| (*range, true)).collect();
                finds.files.push((project.real_path(&file.path), NameInFile { file: file.clone(), places }));
            }
        }
        let is_configured = launched.map(|places| keys.is_some() || !places.is_empty());
        (finds, Visited { db, script, known, found, is_configured })
    }

    /// Returns the scripts that have yet to see one of the new places.
    fn add_finds(&mut self, all_finds: &FxHashMap<Arc<Path>, Finds>, readers: &Readers) -> BTreeSet<Arc<Path>> {
        let mut news = BTreeMap::<&Arc<Path>, Vec<TextRange>>::new();
        for finds in all_finds.values() {
            if let Some(kind) = finds.kind
                && (!self.is_resolved || self.kind == SymbolKind::GivenField)
            {
                (self.kind, self.is_resolved) = (kind, true);
            }
            for (path, in_file) in &finds.files {
                news.entry(path).or_default().extend(self.add(path, in_file));
            }
        }
        let mut behind = BTreeSet::new();
        for (path, ranges) in news {
            for reader in readers.of(path) {
                let has_seen = |range| all_finds.get(reader).is_some_and(|finds| finds.has(path, range));
                if !ranges.iter().all(has_seen) {
                    behind.insert(reader.clone());
                }
            }
        }
        behind
    }

    /// Returns the places that are new.
    fn add(&mut self, path: &Arc<Path>, more: &NameInFile) -> Vec<TextRange> {
        let empty = || NameInFile { file: more.file.clone(), places: FxHashMap::default() };
        let known = &mut self.files.entry(path.clone()).or_insert_with(empty).places;
        let mut new = Vec::new();
        for (range, is_definition) in &more.places {
            if !known.contains_key(range) {
                new.push(*range);
            }
            *known.entry(*range).or_default() |= *is_definition;
        }
        new
    }
}

impl Finds {
    fn has(&self, path: &Arc<Path>, range: &TextRange) -> bool {
        self.files.iter().any(|(own, in_file)| own == path && in_file.places.contains_key(range))
    }
}

/// The places are in the order of their files.
fn by_file(analysis: &Analysis, places: &[(Span, bool)], project: &impl Project) -> Vec<(Arc<Path>, NameInFile)> {
    let mut files = Vec::new();
    for in_file in places.chunk_by(|(one, _), (next, _)| one.file == next.file) {
        let file = analysis.files[in_file[0].0.file.0 as usize].clone();
        let places = in_file.iter().map(|(at, is_definition)| (at.range, *is_definition)).collect();
        files.push((project.real_path(&file.path), NameInFile { file, places }));
    }
    files
}
