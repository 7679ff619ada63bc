//! From a fixture's text to what it says, and all that is wrong with it.

use std::collections::HashMap;
use std::time::Duration;

use snout_analysis::nearest;
use snout_syntax::{Code, TextRange, TextSize};

use super::keys::{self, Keys};
use super::{
    Fixture, Literal, LiteralKind, Located, Mistake, Relation, RowFile, Rows, Setup, Stub, Test, Word, invalid,
    suggesting,
};

const MOST_SECONDS: f64 = 86_400.0;

type Entries = Vec<(Word, Literal)>;

/// Takes any text, and reads as much of it as it can. It does no I/O.
pub fn parse(text: &str) -> Fixture {
    let (entries, broken) = Literal::document(text);
    let (mut fixture, mut parser) = (Fixture::default(), FixtureParser { text, mistakes: vec![] });
    for (key, value) in entries {
        match key.value.as_str() {
            "script" => fixture.script = parser.string(&key, value),
            "source" => fixture.source = parser.string(&key, value),
            "test" => fixture.tests = parser.tests(&key, value),
            _ => parser.setup(&mut fixture.shared, key, value, keys::FILE),
        }
    }
    if let (Some(_), Some(source)) = (&fixture.script, &fixture.source) {
        parser.refuse(source.at, "a fixture has either `script` or `source`");
    }
    if fixture.tests.is_empty() && parser.mistakes.is_empty() {
        let mistake = invalid(TextRange::default(), "this fixture has no test");
        parser.mistakes.push(mistake.note("each test begins with the line `[[test]]`"));
    }
    fixture.mistakes = parser.mistakes;
    if let Some(broken) = broken {
        // What was read around a fault in the TOML is not what the user meant.
        fixture.mistakes = vec![broken];
        for test in &mut fixture.tests {
            test.mistakes.clear();
        }
    }
    fixture
}

struct FixtureParser<'a> {
    text: &'a str,
    mistakes: Vec<Mistake>,
}

impl FixtureParser<'_> {
    fn tests(&mut self, key: &Word, value: Literal) -> Vec<Test> {
        let items = match value.kind {
            LiteralKind::Array(items) if items.iter().all(|item| matches!(item.kind, LiteralKind::Table(_))) => items,
            _ => {
                self.refuse(key.at, "each test begins with the line `[[test]]`, in double brackets");
                return vec![];
            }
        };
        let mut named = HashMap::new();
        let mut tests = Vec::new();
        for (index, item) in items.into_iter().enumerate() {
            let mut test = FixtureParser { text: self.text, mistakes: vec![] }.test(item, index);
            if let Some(first) = named.insert(test.name.value.clone(), test.name.at) {
                test.mistakes.push(invalid(test.name.at, "two tests have this name").related(first, "the other one"));
            }
            tests.push(test);
        }
        tests
    }

    fn test(mut self, item: Literal, index: usize) -> Test {
        let name = Word { value: format!("test {}", index + 1), at: item.at };
        let range = TextRange::new(item.at.start(), item.end());
        let mut test = Test { name, range, open_end: self.end_of_section(&item), ..Test::default() };
        for (key, value) in self.table(&test.name, item) {
            match key.value.as_str() {
                "name" => test.name = self.string(&key, value).unwrap_or(test.name),
                "expect" => (test.expect, test.open_end) = (self.relations(&key, value, keys::EXPECT), None),
                "fails" => test.fails = self.failure(&key, value),
                _ => self.setup(&mut test.setup, key, value, keys::TEST),
            }
        }
        if let (Some(fails), Some(expect)) = (&test.fails, test.expect.first()) {
            let mistake = invalid(fails.at, "a script that fails gives no rows, so a test has `fails` or `expect`");
            self.mistakes.push(mistake.related(expect.key.at, "this is expected too"));
        }
        Test { mistakes: self.mistakes, ..test }
    }

    /// The end of the last value under a table's own header.
    fn end_of_section(&self, table: &Literal) -> Option<TextSize> {
        match &table.kind {
            LiteralKind::Table(entries) if self.opens(table, '[') => {
                Some(table.at.end().max(self.end_in_section(entries)))
            }
            _ => None,
        }
    }

    /// The end of the last of these values that is not under a header of its own.
    fn end_in_section(&self, entries: &Entries) -> TextSize {
        let mut last = TextSize::default();
        for (_, value) in entries {
            let end = match &value.kind {
                // These are a `[table]` and an `[[array.of.tables]]`.
                LiteralKind::Table(_) if self.opens(value, '[') => continue,
                LiteralKind::Array(items) if matches!(items.first(), Some(first) if first.at == value.at) => continue,
                // A dotted key makes this table.
                LiteralKind::Table(inner) if !self.opens(value, '{') => self.end_in_section(inner),
                _ => value.at.end(),
            };
            last = last.max(end);
        }
        last
    }

    fn opens(&self, value: &Literal, bracket: char) -> bool {
        self.text.get(value.at.start().into()..).is_some_and(|rest| rest.starts_with(bracket))
    }

    fn failure(&mut self, key: &Word, value: Literal) -> Option<Word> {
        let text = match &value.kind {
            LiteralKind::Boolean(truth) if truth == "true" => String::new(),
            LiteralKind::Boolean(_) => return None,
            LiteralKind::Integer(number) => format!("ERROR {number}"),
            LiteralKind::String(text) => text.clone(),
            _ => return self.wrong(key, &value, "a part of the message, Pig's error number, or `true`"),
        };
        Some(Word { value: text, at: value.at })
    }

    fn setup(&mut self, setup: &mut Setup, key: Word, value: Literal, known: &[Keys]) {
        match key.value.as_str() {
            "params" => setup.params = self.pairs(&key, value),
            "properties" => setup.properties = self.pairs(&key, value),
            "mappings" => setup.mappings = self.pairs(&key, value),
            "override" => setup.overrides = self.pairs(&key, value),
            "param-files" => {
                let paths = if let LiteralKind::Array(paths) = value.kind { paths } else { vec![value] };
                setup.param_files = paths.into_iter().filter_map(|path| self.string(&key, path)).collect();
            }
            "given" => setup.given = self.relations(&key, value, keys::GIVEN),
            "stub" => {
                for (name, value) in dotted(self.table(&key, value), keys::STUB) {
                    setup.stubs.push(self.stub(name, value));
                }
            }
            "macro" => setup.call = self.string(&key, value),
            "ordered" => setup.ordered = self.boolean(&key, &value),
            "tolerance" => setup.tolerance = self.tolerance(&key, &value),
            "timeout" => {
                let wanted = "a number of seconds above 0, up to a day";
                let seconds = self.number(&key, &value, wanted, |seconds| seconds > 0.0 && seconds <= MOST_SECONDS);
                setup.timeout = seconds.map(Duration::from_secs_f64);
            }
            _ => self.unknown(&key, known),
        }
    }

    fn pairs(&mut self, key: &Word, value: Literal) -> Vec<(Word, Word)> {
        let mut pairs = Vec::new();
        for (name, value) in dotted(self.table(key, value), &[]) {
            match value.text() {
                Some(text) => pairs.push((name, Word { value: text.to_owned(), at: value.at })),
                None => self.refuse(value.at, format!("`{}` must be a string", name.value)),
            }
        }
        pairs
    }

    fn relations(&mut self, key: &Word, value: Literal, known: &[Keys]) -> Vec<Relation> {
        self.table(key, value).into_iter().map(|(key, value)| self.relation(key, value, known)).collect()
    }

    fn relation(&mut self, key: Word, value: Literal, known: &[Keys]) -> Relation {
        let mut relation = Relation { key, ..Relation::default() };
        let LiteralKind::Table(entries) = value.kind else {
            return Relation { rows: self.rows(&relation.key, value), ..relation };
        };
        let (mut header, mut delimiter, mut about_file) = (None, None, None);
        let before = self.mistakes.len();
        for (key, value) in entries {
            match key.value.as_str() {
                name if !keys::has(known, name) => self.unknown_in(&relation.key, &key, known),
                "rows" | "file" if relation.rows.is_some() => self.refuse(key.at, "write either `rows` or `file`"),
                "file" if !matches!(value.kind, LiteralKind::String(_)) => _ = self.string(&key, value),
                "rows" | "file" => relation.rows = self.rows(&key, value),
                "header" => (header, about_file) = (self.boolean(&key, &value), Some(key)),
                "delimiter" => (delimiter, about_file) = (self.delimiter(&key, &value), Some(key)),
                "schema" => relation.schema = self.string(&key, value),
                "ordered" => relation.ordered = self.boolean(&key, &value),
                "tolerance" => relation.tolerance = self.tolerance(&key, &value),
                _ => relation.count = self.count(&key, &value),
            }
        }
        match (&mut relation.rows, about_file) {
            _ if self.mistakes.len() > before => {}
            (Some(Rows::File(file)), _) => (file.header, file.delimiter) = (header, delimiter),
            (_, Some(key)) => self.refuse(key.at, format!("`{}` goes only with `file`", key.value)),
            (None, _) if !keys::has(known, "count") => self.refuse(relation.key.at, "this needs `rows` or `file`"),
            (None, _) if relation.schema.is_none() && relation.count.is_none() => {
                self.refuse(relation.key.at, "this expects nothing: it needs `rows`, `file`, `count` or `schema`");
            }
            _ => {}
        }
        relation
    }

    fn count(&mut self, key: &Word, value: &Literal) -> Option<Located<usize>> {
        let count = self.number(key, value, "a count of rows", |count| count >= 0.0 && count.fract() == 0.0)?;
        Some(Located { value: count as usize, at: value.at })
    }

    fn rows(&mut self, key: &Word, value: Literal) -> Option<Rows> {
        Rows::of(&value).or_else(|| self.wrong(key, &value, "an array of rows, or the path of a file"))
    }

    fn stub(&mut self, key: Word, value: Literal) -> Stub {
        let mut stub = Stub { key, ..Stub::default() };
        let entries = match value.kind {
            LiteralKind::Table(entries) if !entries.is_empty() => entries,
            _ => return Stub { returns: Some(value), ..stub },
        };
        let (mut first_way, before) = (None::<Word>, self.mistakes.len());
        for (key, value) in entries {
            match key.value.as_str() {
                "schema" => stub.schema = self.string(&key, value),
                "returns" | "rows" => stub.returns = Some(value),
                "cases" => stub.cases = self.cases(&key, value),
                "expression" => stub.expression = self.string(&key, value),
                "using" => stub.using = self.string(&key, value),
                _ => self.unknown(&key, keys::STUB),
            }
            if key.value != "schema" && self.mistakes.len() == before {
                let first = &first_way.get_or_insert(key.clone()).value;
                let go_together =
                    matches!((first.as_str(), key.value.as_str()), ("returns", "cases") | ("cases", "returns"));
                if *first != key.value && !go_together {
                    self.refuse(key.at, format!("a stub has either `{first}` or `{}`", key.value));
                }
            }
        }
        stub
    }

    fn cases(&mut self, key: &Word, value: Literal) -> Vec<(Literal, Literal)> {
        let LiteralKind::Array(items) = value.kind else {
            return self.wrong(key, &value, "an array of `{ args = […], returns = … }`").unwrap_or_default();
        };
        items.into_iter().filter_map(|item| self.case(item)).collect()
    }

    fn case(&mut self, item: Literal) -> Option<(Literal, Literal)> {
        let (at, before) = (item.at, self.mistakes.len());
        let (mut args, mut returns) = (None, None);
        for (key, value) in self.table(&Word { value: "a case".into(), at }, item) {
            match key.value.as_str() {
                "args" => args = Some(value),
                "returns" => returns = Some(value),
                _ => self.unknown(&key, keys::CASE),
            }
        }
        let case = args.zip(returns);
        if case.is_none() && self.mistakes.len() == before {
            self.refuse(at, "a case needs `args` and `returns`");
        }
        case
    }

    fn table(&mut self, key: &Word, value: Literal) -> Entries {
        match value.kind {
            LiteralKind::Table(entries) => entries,
            _ => self.wrong(key, &value, "a table").unwrap_or_default(),
        }
    }

    fn string(&mut self, key: &Word, value: Literal) -> Option<Word> {
        match value.kind {
            LiteralKind::String(text) => Some(Word { value: text, at: value.at }),
            _ => self.wrong(key, &value, "a string"),
        }
    }

    fn boolean(&mut self, key: &Word, value: &Literal) -> Option<bool> {
        match &value.kind {
            LiteralKind::Boolean(truth) => Some(truth == "true"),
            _ => self.wrong(key, value, "`true` or `false`"),
        }
    }

    fn delimiter(&mut self, key: &Word, value: &Literal) -> Option<u8> {
        match value.text().map(str::as_bytes) {
            Some(b"\\t") => Some(b'\t'),
            Some([byte]) if !b"\r\n\"".contains(byte) => Some(*byte),
            _ => self.wrong(key, value, "one ASCII character"),
        }
    }

    fn tolerance(&mut self, key: &Word, value: &Literal) -> Option<f64> {
        self.number(key, value, "a number that is not negative", |number| number >= 0.0 && number.is_finite())
    }

    fn number(&mut self, key: &Word, value: &Literal, wanted: &str, fits: fn(f64) -> bool) -> Option<f64> {
        if let LiteralKind::Integer(text) | LiteralKind::Float(text) = &value.kind
            && let Ok(number) = text.parse()
            && fits(number)
        {
            return Some(number);
        }
        self.wrong(key, value, wanted)
    }

    fn wrong<T>(&mut self, key: &Word, value: &Literal, wanted: &str) -> Option<T> {
        self.refuse(value.at, format!("`{}` must be {wanted}", key.value));
        None
    }

    fn unknown(&mut self, key: &Word, known: &[Keys]) {
        let mistake = Mistake::error(Code::UnknownKey, key.at, format!("unknown key `{}`", key.value));
        let names: Vec<_> = keys::names(known).collect();
        self.mistakes.push(match key.value.as_str() {
            "script" | "source" => mistake.note("it belongs above the first `[[test]]`"),
            "name" | "expect" | "fails" if known == keys::FILE => mistake.note("it belongs under a `[[test]]`"),
            "expected" if known == keys::TEST => mistake.fix("write `expect`", key.at, "expect"),
            _ => suggesting(mistake, key, &names),
        });
    }

    /// `given.words.txt` reads as a key inside `words`.
    fn unknown_in(&mut self, outer: &Word, key: &Word, known: &[Keys]) {
        self.unknown(key, known);
        if follows_dot(outer, key)
            && let Some(mistake) = self.mistakes.last_mut()
            && mistake.fixes.is_empty()
        {
            mistake.notes.push(format!("a name with a dot needs quotes, as in \"{}.{}\"", outer.value, key.value));
        }
    }

    fn refuse(&mut self, at: TextRange, message: impl Into<String>) {
        self.mistakes.push(invalid(at, message));
    }
}

impl Rows {
    pub(crate) fn of(value: &Literal) -> Option<Rows> {
        match value.kind.clone() {
            LiteralKind::Array(rows) => Some(Rows::Inline(Located { value: rows, at: value.at })),
            LiteralKind::String(path) => {
                Some(Rows::File(RowFile { path: Word { value: path, at: value.at }, ..RowFile::default() }))
            }
            _ => None,
        }
    }
}

/// Joins names such as `com.example.Score` again, which TOML reads as tables within tables. A name ends before one of
/// the `own` keys, even a misspelt one.
fn dotted(entries: Entries, own: &[Keys]) -> Entries {
    let mut joined = Vec::new();
    for (outer, value) in entries {
        // A table that only a dotted key makes has the range of that key.
        let may_continue_name = own.is_empty() || value.at == outer.at;
        match value.kind {
            LiteralKind::Table(inner) if may_continue_name && !inner.is_empty() && !has_key_like(&inner, own) => {
                for (key, value) in dotted(inner, own) {
                    let at = if follows_dot(&outer, &key) { outer.at.cover(key.at) } else { key.at };
                    joined.push((Word { value: format!("{}.{}", outer.value, key.value), at }, value));
                }
            }
            _ => joined.push((outer, value)),
        }
    }
    joined
}

/// Whether any entry has one of the known keys, or a misspelling of one.
fn has_key_like(entries: &Entries, known: &[Keys]) -> bool {
    entries.iter().any(|(key, _)| keys::has(known, &key.value) || nearest(&key.value, keys::names(known)).is_some())
}

fn follows_dot(outer: &Word, key: &Word) -> bool {
    key.at.start() == outer.at.end() + TextSize::of('.')
}
