//! The arguments of each Grunt command.

use text_size::TextRange;

use super::{INSPECTIONS, Lexer, Word, WordKind};
use crate::ast::{Command, Inspect, Name, Quoted, Register, ScriptCall, Statement, Unreadable};
use crate::scan::{self, byte, is_any, range};
use crate::tokens::unescape;
use crate::{Diagnostic, Parsed};

/// Reads the command that `keyword` starts, and gives its end. A broken one runs to a `;` or the end of its line.
pub(crate) fn command(lexer: &Lexer<'_>, keyword: Word) -> (Parsed, usize) {
    let text = lexer.text;
    let mut words = Words { lexer, text, keyword, at: keyword.end };
    let result = words.statement().and_then(|statement| words.finish().map(|()| statement));
    let (statement, diagnostic) = match result {
        Ok(statement) => (statement, None),
        Err(diagnostic) => {
            while !matches!(words.peek().kind, WordKind::LineEnd | WordKind::Semicolon) {
                words.at = words.peek().end;
            }
            let anything = is_any(words.keyword(), &["register", "run"]);
            let is_certain = !text[keyword.end..words.at].contains("${");
            (Statement::Unreadable(Unreadable { anything, ..Unreadable::default() }), is_certain.then_some(*diagnostic))
        }
    };
    words.take(|kind, _| kind == WordKind::Semicolon);
    (Parsed { statement, diagnostics: diagnostic.into_iter().collect() }, words.at)
}

type Read<T> = Result<T, Box<Diagnostic<TextRange>>>;

struct Words<'a> {
    lexer: &'a Lexer<'a>,
    text: &'a str,
    keyword: Word,
    at: usize,
}

impl<'a> Words<'a> {
    fn statement(&mut self) -> Read<Statement> {
        let keyword = self.keyword().to_ascii_lowercase();
        Ok(Statement::Command(match keyword.as_str() {
            "register" => return self.register(),
            "dump" | "\\d" => Command::Dump(self.name()),
            "describe" | "\\de" => Command::Describe(self.name()),
            "explain" | "\\e" => Command::Explain(self.inspect(&["-brief", "-dot", "-xml", "-out", "-script"])?),
            "illustrate" | "\\i" => Command::Illustrate(self.inspect(&["-out", "-script"])?),
            "quit" | "\\q" | "scriptdone" => Command::Quit,
            "set" => self.set()?,
            "run" | "exec" => {
                let script = self.flags(&[])?.script;
                Command::Script { shares_aliases: keyword == "run", script: ScriptCall { path: self.path(), ..script } }
            }
            _ => {
                let words = self.words_of(&keyword)?;
                let range = range(self.keyword.start, self.keyword.end);
                Command::Other { keyword: Name { text: keyword.into(), range }, words }
            }
        }))
    }

    fn words_of(&mut self, keyword: &str) -> Read<Vec<Name>> {
        Ok(match keyword {
            "cd" | "ls" => self.path().into_iter().collect(),
            "mkdir" => vec![self.needed_path()?],
            "cp" | "mv" | "copyfromlocal" | "copytolocal" => vec![self.needed_path()?, self.needed_path()?],
            "fs" | "cat" | "rm" | "rmf" => {
                [self.needed_path()?].into_iter().chain(std::iter::from_fn(|| self.path())).collect()
            }
            "sh" => {
                let program = self.value().ok_or_else(|| self.expected("a command"))?;
                let arguments = std::iter::from_fn(|| self.value());
                let plain = |word: Name| Name { text: unescape(unquote(&word.text)).into(), ..word };
                [program].into_iter().chain(arguments.map(plain)).collect()
            }
            "kill" => vec![self.name().ok_or_else(|| self.expected("a job's name"))?],
            "history" => self.take(|_, word| word.eq_ignore_ascii_case("-n")).into_iter().collect(),
            "sql" => {
                let start = scan::whitespace(self.text, self.at);
                self.at = scan::skip(self.text, start, |byte| byte != b';');
                if self.at == self.text.len() {
                    return Err(self.expected("a query and `;`"));
                }
                vec![Name { text: self.text[start..self.at].into(), range: range(start, self.at) }]
            }
            _ => vec![],
        })
    }

    fn register(&mut self) -> Read<Statement> {
        let path = self.needed_path()?;
        let path = Quoted { value: unquote(&path.text).to_owned(), range: path.range };
        let language = self.take(|_, word| word.eq_ignore_ascii_case("using"));
        let language = language.map(|_| self.path().ok_or_else(|| self.expected("a language"))).transpose()?;
        let namespace = language.as_ref().and_then(|_| self.take(|_, word| word.eq_ignore_ascii_case("as")));
        let namespace = namespace.map(|_| self.name().ok_or_else(|| self.expected("a namespace"))).transpose()?;
        Ok(Statement::Register(Register { path, language, namespace }))
    }

    fn set(&mut self) -> Read<Command> {
        let key = self.path();
        let value = key.as_ref().and_then(|_| self.value());
        let next = self.peek();
        let equals = match &value {
            Some(value) if value.text == "=" && !self.ends_at(next) => Some(usize::from(value.range.start())),
            None if next.kind == WordKind::PigStart && byte(self.text, next.end - 1) == b'=' => Some(next.end - 1),
            _ => None,
        };
        if let Some(equals) = equals {
            let gap = range(self.text[..equals].trim_end().len(), scan::blanks(self.text, equals + 1));
            let diagnostic = Diagnostic::grunt(range(equals, equals + 1), "SET takes a key and a value without `=`");
            return Err(diagnostic.fix("remove the `=`", gap, " ").safe().into());
        }
        match &value {
            None if !self.ends_at(next) && (key.is_some() || byte(self.text, next.end - 1) == b'(') => {
                return Err(self.expected(if key.is_some() { "a value" } else { "a key" }));
            }
            Some(value) if !self.ends_at(next) && !self.starts_statement(next) => {
                return Err(self.unquoted_value(value.range.start().into()).into());
            }
            _ => {}
        }
        Ok(Command::Set { key, value: value.map(|value| Name { text: unquote(&value.text).into(), ..value }) })
    }

    fn unquoted_value(&self, start: usize) -> Diagnostic<TextRange> {
        let value = self.text[start..scan::skip(self.text, start, |byte| !b";\r\n".contains(&byte))].trim_end();
        let at = range(start, start + value.len());
        let diagnostic = Diagnostic::grunt(at, "a value with a blank or a parenthesis in it needs single quotes");
        if value.contains('\'') || value.contains("--") {
            return diagnostic;
        }
        diagnostic.fix("use single quotes", at, format!("'{}'", value.trim_matches('"')))
    }

    fn inspect(&mut self, flags: &[&str]) -> Read<Inspect> {
        let inspect = self.flags(flags)?;
        Ok(Inspect { alias: self.name(), ..inspect })
    }

    /// Reads `-param`, `-param_file` and any other flags that the command has.
    fn flags(&mut self, others: &[&str]) -> Read<Inspect> {
        let mut inspect = Inspect::default();
        while let Some(flag) = self.take(|_, word| is_any(word, &["-param", "-param_file"]) || is_any(word, others)) {
            let text = flag.text.to_ascii_lowercase();
            match text.as_str() {
                "-param" => inspect.script.parameters.push(self.path().ok_or_else(|| self.expected("`NAME=value`"))?),
                "-param_file" => inspect.script.parameter_files.push(self.needed_path()?),
                "-script" => inspect.script.path = Some(self.needed_path()?),
                "-out" => inspect.out = Some(self.needed_path()?),
                _ => inspect.flags.push(Name { text: text.into(), ..flag }),
            }
        }
        Ok(inspect)
    }

    /// Commands need no separator, so whatever follows on the line must start a statement.
    fn finish(&self) -> Read<()> {
        let next = self.peek();
        if self.ends_at(next) || self.starts_statement(next) {
            return Ok(());
        }
        let (keyword, found) = (self.keyword(), &self.text[next.start..next.end]);
        let at = range(next.start, next.end);
        if !is_any(keyword, INSPECTIONS) || found.starts_with('-') {
            return Err(Diagnostic::grunt(at, format!("`{keyword}` cannot take `{found}` here")).into());
        }
        let diagnostic = Diagnostic::grunt(at, format!("`{keyword}` takes the name of one relation, and nothing more"));
        Err(match found.trim_matches(['\'', '"']) {
            name if name.len() < found.len() => diagnostic.fix("remove the quotes", at, name).safe().into(),
            _ => diagnostic.into(),
        })
    }

    fn ends_at(&self, word: Word) -> bool {
        matches!(word.kind, WordKind::LineEnd | WordKind::Semicolon)
    }

    fn starts_statement(&self, word: Word) -> bool {
        matches!(word.kind, WordKind::PigStart | WordKind::Command)
    }

    fn keyword(&self) -> &'a str {
        &self.text[self.keyword.start..self.keyword.end]
    }

    fn peek(&self) -> Word {
        let mut word = self.lexer.word_at(self.at);
        while word.kind == WordKind::Comment {
            word = self.lexer.word_at(word.end);
        }
        word
    }

    fn take(&mut self, wanted: impl Fn(WordKind, &str) -> bool) -> Option<Name> {
        let word = self.peek();
        let text = &self.text[word.start..word.end];
        wanted(word.kind, text).then(|| {
            self.at = word.end;
            Name { text: text.into(), range: range(word.start, word.end) }
        })
    }

    fn name(&mut self) -> Option<Name> {
        self.take(|kind, word| kind == WordKind::Name && !is_any(word, &["using", "as"]))
    }

    fn path(&mut self) -> Option<Name> {
        self.take(is_path)
    }

    fn value(&mut self) -> Option<Name> {
        self.take(|kind, word| kind == WordKind::Quoted || is_path(kind, word))
    }

    fn needed_path(&mut self) -> Read<Name> {
        self.path().ok_or_else(|| self.expected("a path"))
    }

    fn expected(&self, what: &str) -> Box<Diagnostic<TextRange>> {
        let next = self.peek();
        let found = &self.text[next.start..next.end];
        let (at, message) = match next.kind {
            _ if self.ends_at(next) => (self.keyword, format!("`{}` needs {what}", self.keyword())),
            WordKind::Quoted => (next, format!("{what} given to Grunt cannot hold a blank, a parenthesis or a `;`")),
            WordKind::Parenthesis => (next, format!("expected {what}, found `{found}`")),
            _ => (next, format!("expected {what}, but `{found}` means something else to Grunt")),
        };
        Diagnostic::grunt(range(at.start, at.end), message).into()
    }
}

fn is_path(kind: WordKind, word: &str) -> bool {
    match kind {
        WordKind::Path => true,
        WordKind::Name => word != "@",
        WordKind::Command => !is_any(word, &["fs", "sh", "rmf", "sql"]),
        _ => false,
    }
}

fn unquote(word: &str) -> &str {
    word.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(word)
}
