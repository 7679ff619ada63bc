//! What a fixture says, before anything is known of its script.

pub(crate) mod keys;
mod literal;
mod parse;

use std::time::Duration;

pub(crate) use literal::range;
pub use literal::{Literal, LiteralKind};
pub use parse::parse;
use snout_analysis::nearest;
use snout_analysis::wording::list;
use snout_syntax::{Code, Diagnostic, TextRange, TextSize};

/// A fault in a fixture, at its place in that file.
pub type Mistake = Diagnostic<TextRange>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Located<T> {
    pub value: T,
    pub at: TextRange,
}

pub type Word = Located<String>;

impl Word {
    /// A word that is not in the fixture's text.
    pub fn unplaced(text: &str) -> Word {
        Word { value: text.to_owned(), at: TextRange::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Fixture {
    pub script: Option<Word>,
    /// The script's text, where it has no file.
    pub source: Option<Word>,
    /// What stands above the first test.
    pub shared: Setup,
    pub tests: Vec<Test>,
    /// The mistakes that keep every test from running.
    pub mistakes: Vec<Mistake>,
}

#[derive(Clone, Debug, Default)]
pub struct Test {
    pub name: Word,
    /// From its header to the end of its last value.
    pub range: TextRange,
    pub setup: Setup,
    pub expect: Vec<Relation>,
    /// What the script's failure must say. An empty text matches any failure.
    pub fails: Option<Word>,
    pub mistakes: Vec<Mistake>,
    /// The end of the value after whose line an `expect` key can be added, if the test has none.
    pub open_end: Option<TextSize>,
}

/// The keys that a test and a whole file both have.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub params: Vec<(Word, Word)>,
    pub param_files: Vec<Word>,
    pub properties: Vec<(Word, Word)>,
    pub mappings: Vec<(Word, Word)>,
    pub overrides: Vec<(Word, Word)>,
    pub given: Vec<Relation>,
    pub stubs: Vec<Stub>,
    /// The call of the macro under test.
    pub call: Option<Word>,
    pub ordered: Option<bool>,
    pub tolerance: Option<f64>,
    pub timeout: Option<Duration>,
}

/// An entry of `given` or `expect`.
#[derive(Clone, Debug, Default)]
pub struct Relation {
    pub key: Word,
    pub rows: Option<Rows>,
    pub schema: Option<Word>,
    pub count: Option<Located<usize>>,
    pub ordered: Option<bool>,
    pub tolerance: Option<f64>,
}

#[derive(Clone, Debug)]
pub enum Rows {
    Inline(Located<Vec<Literal>>),
    File(RowFile),
}

#[derive(Clone, Debug, Default)]
pub struct RowFile {
    pub path: Word,
    pub header: Option<bool>,
    pub delimiter: Option<u8>,
}

#[derive(Clone, Debug, Default)]
pub struct Stub {
    pub key: Word,
    pub schema: Option<Word>,
    /// A function's result, a command's output, or the rows of a loader or STREAM.
    pub returns: Option<Literal>,
    /// Arguments, and the result for them.
    pub cases: Vec<(Literal, Literal)>,
    pub expression: Option<Word>,
    pub using: Option<Word>,
}

impl Fixture {
    /// The file's own mistakes, and then those of each test.
    pub fn all_mistakes(&self) -> impl Iterator<Item = &Mistake> {
        self.mistakes.iter().chain(self.tests.iter().flat_map(|test| &test.mistakes))
    }
}

impl Setup {
    /// These keys on top of those of the whole file. In each list, the stronger entries come later.
    pub(crate) fn over(&self, shared: &Setup) -> Setup {
        Setup {
            params: merged(&shared.params, &self.params, pair_key),
            param_files: merged(&shared.param_files, &self.param_files, |path| path),
            properties: merged(&shared.properties, &self.properties, pair_key),
            mappings: merged(&shared.mappings, &self.mappings, pair_key),
            overrides: merged(&shared.overrides, &self.overrides, pair_key),
            given: merged(&shared.given, &self.given, |given| &given.key),
            stubs: merged(&shared.stubs, &self.stubs, |stub| &stub.key),
            call: self.call.as_ref().or(shared.call.as_ref()).cloned(),
            ordered: self.ordered.or(shared.ordered),
            tolerance: self.tolerance.or(shared.tolerance),
            timeout: self.timeout.or(shared.timeout),
        }
    }
}

/// The shared entries whose keys the test does not repeat, and then the test's own entries.
fn merged<T: Clone>(shared: &[T], own: &[T], key: fn(&T) -> &Word) -> Vec<T> {
    let mut all = Vec::new();
    for old in shared {
        if own.iter().all(|new| key(new).value != key(old).value) {
            all.push(old.clone());
        }
    }
    all.extend_from_slice(own);
    all
}

fn pair_key((key, _): &(Word, Word)) -> &Word {
    key
}

pub(crate) fn invalid(at: TextRange, message: impl Into<String>) -> Mistake {
    Diagnostic::error(Code::InvalidFixture, at, message)
}

/// Adds the nearest of the names that a key could have been, or else all of them.
pub(crate) fn suggesting(mistake: Mistake, key: &Word, known: &[&str]) -> Mistake {
    match nearest(&key.value, known.iter().copied()) {
        Some(meant) => mistake.fix(format!("write `{meant}`"), key.at, key_text(meant)),
        None if known.is_empty() => mistake,
        None => mistake.note(format!("it could be {}", list(known.iter(), "or"))),
    }
}

/// A key as TOML spells it.
pub(crate) fn key_text(key: &str) -> String {
    let builder = toml_writer::TomlKeyBuilder::new(key);
    toml_writer::ToTomlKey::to_toml_key(&builder.as_unquoted().unwrap_or(builder.as_basic()))
}
