//! A fixture together with its path and its text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use snout_analysis::SourceFile;
use snout_project::{Buffers, Finding, ReadError, absolute, buffer_or, read_exactly};
use snout_syntax::{FileId, Span, TextRange};

use crate::format::invalid;
use crate::{Fixture, Mistake, parse};

pub(crate) const ENDING: &str = ".pigtest.toml";

pub fn is_fixture(path: &Path) -> bool {
    stem(path).is_some()
}

fn stem(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    let (stem, ending) = name.split_at_checked(name.len().checked_sub(ENDING.len())?)?;
    ending.eq_ignore_ascii_case(ENDING).then_some(stem)
}

#[derive(Debug)]
pub struct FixtureFile {
    /// Its path is absolute.
    pub source: SourceFile,
    pub fixture: Fixture,
}

impl FixtureFile {
    pub fn new(path: &Path, text: Arc<str>) -> FixtureFile {
        FixtureFile { fixture: parse(&text), source: SourceFile { path: absolute(path).into(), text } }
    }

    /// A file that cannot be read has that as its mistake.
    pub fn open(path: &Path, buffers: &Buffers) -> FixtureFile {
        let cause = match buffer_or(buffers, path, read_exactly) {
            Ok(text) => return FixtureFile::new(path, text),
            Err(ReadError::NotUtf8) => "is not in UTF-8, as TOML must be".to_owned(),
            Err(error) => error.to_string(),
        };
        let mistakes = vec![invalid(TextRange::default(), format!("this file {cause}"))];
        FixtureFile { fixture: Fixture { mistakes, ..Fixture::default() }, ..FixtureFile::new(path, "".into()) }
    }

    /// The script that the fixture names, or else the one with the fixture's name. It is `None` for a fixture with `source`.
    pub fn script(&self) -> Option<PathBuf> {
        if self.fixture.source.is_some() {
            return None;
        }
        match &self.fixture.script {
            Some(script) => Some(self.beside(&script.value)),
            None => Some(self.beside(&format!("{}.pig", stem(&self.source.path).unwrap_or_default()))),
        }
    }

    pub(crate) fn beside(&self, written: &str) -> PathBuf {
        absolute(&self.source.path.parent().unwrap_or(&self.source.path).join(written))
    }

    pub fn finding(&self, mistake: &Mistake) -> Finding {
        let place = |range| Span { file: FileId::SCRIPT, range };
        Finding { diagnostic: mistake.relocate(place, |range| Some(place(range))), files: [self.source.clone()].into() }
    }
}
