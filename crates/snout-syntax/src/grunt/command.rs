//! Parses the arguments of each Grunt command, as Pig's PigScriptParser.jj does.

use text_size::TextRange;

use super::{INSPECTIONS, Lexer, Word, WordKind};
use crate::ast::{Command, Inspect, Name, Quoted, Register, ScriptCall, Statement, Unreadable};
use crate::scan::{self, byte, is_any, range};
use crate::tokens::unescape;
use crate::{Diagnostic, Parsed};

/// Parses the command that `keyword` starts, and returns its end. A broken command runs to a `;` or the end of its
/// line.
pub(crate) fn command(lexer: &Lexer<'_>, keyword: Word) -> (Parsed, usize) {
    let mut parser = CommandParser { lexer, text: lexer.text, keyword, at: keyword.end };
    let parsed = match parser.whole_statement() {
        Ok(statement) => Parsed { statement, diagnostics: Vec::new() },
        Err(diagnostic) => parser.recover(*diagnostic),
    };
    let next = parser.peek();
    (parsed, if next.kind == WordKind::Semicolon { next.end } else { parser.at })
}

type ParseResult<T> = Result<T, Box<Diagnostic<TextRange>>>;

struct CommandParser<'a> {
    lexer: &'a Lexer<'a>,
    text: &'a str,
    keyword: Word,
    at: usize,
}

impl<'a> CommandParser<'a> {
    fn whole_statement(&mut self) -> ParseResult<Statement> {
        let statement = self.statement()?;
        self.finish()?;
        Ok(statement)
    }

    /// Skips the rest of a broken command. The error is dropped if a parameter's value could make the command valid.
    fn recover(&mut self, error: Diagnostic<TextRange>) -> Parsed {
        while !self.ends_at(self.peek()) {
            self.at = self.peek().end;
        }
        let anything = is_any(self.keyword(), &["register", "run"]);
        let has_placeholder = self.text[self.keyword.end..self.at].contains("${");
        Parsed {
            statement: Statement::Unreadable(Unreadable { anything, ..Unreadable::default() }),
            diagnostics: if has_placeholder { Vec::new() } else { vec![error] },
        }
    }

    fn statement(&mut self) -> ParseResult<Statement> {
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

    fn words_of(&mut self, keyword: &str) -> ParseResult<Vec<Name>> {
        let mut words = Vec::new();
        match keyword {
            "cd" | "ls" => words.extend(self.path()),
            "mkdir" => words.push(self.needed_path()?),
            "cp" | "mv" | "copyfromlocal" | "copytolocal" => words.extend([self.needed_path()?, self.needed_path()?]),
            "fs" | "cat" | "rm" | "rmf" => {
                words.push(self.needed_path()?);
                while let Some(path) = self.path() {
                    words.push(path);
                }
            }
            "sh" => {
                words.push(self.require(Self::value, "a command")?);
                while let Some(argument) = self.value() {
                    words.push(Name { text: unescape(unquote(&argument.text)).into(), ..argument });
                }
            }
            "kill" => words.push(self.require(Self::name, "a job's name")?),
            "history" => words.extend(self.one_of(&["-n"])),
            "sql" => words.push(self.query()?),
            _ => {}
        }
        Ok(words)
    }

    fn query(&mut self) -> ParseResult<Name> {
        let start = scan::whitespace(self.text, self.at);
        self.at = scan::until(self.text, start, b";");
        if self.at == self.text.len() {
            return Err(self.expected("a query and `;`"));
        }
        Ok(Name { text: self.text[start..self.at].into(), range: range(start, self.at) })
    }

    fn register(&mut self) -> ParseResult<Statement> {
        let path = self.needed_path()?;
        let path = Quoted { value: unquote(&path.text).to_owned(), range: path.range };
        let mut register = Register { path, language: None, namespace: None };
        if self.one_of(&["using"]).is_some() {
            register.language = Some(self.require(Self::path, "a language")?);
            if self.one_of(&["as"]).is_some() {
                register.namespace = Some(self.require(Self::name, "a namespace")?);
            }
        }
        Ok(Statement::Register(register))
    }

    fn set(&mut self) -> ParseResult<Command> {
        let key = self.path();
        let value = if key.is_some() { self.value() } else { None };
        let next = self.peek();
        let equals = match &value {
            Some(value) if value.text == "=" && !self.ends_at(next) => Some(usize::from(value.range.start())),
            None if next.kind == WordKind::PigStart && byte(self.text, next.end - 1) == b'=' => Some(next.end - 1),
            _ => None,
        };
        if let Some(equals) = equals {
            let with_spaces = range(self.text[..equals].trim_end().len(), scan::blanks(self.text, equals + 1));
            let diagnostic = Diagnostic::grunt(range(equals, equals + 1), "SET takes a key and a value without `=`");
            return Err(diagnostic.fix("remove the `=`", with_spaces, " ").safe().into());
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
        let value = self.text[start..scan::until(self.text, start, b";\r\n")].trim_end();
        let at = range(start, start + value.len());
        let diagnostic = Diagnostic::grunt(at, "a value with a blank or a parenthesis in it needs single quotes");
        if value.contains('\'') || value.contains("--") {
            return diagnostic;
        }
        diagnostic.fix("use single quotes", at, format!("'{}'", value.trim_matches('"')))
    }

    fn inspect(&mut self, flags: &[&str]) -> ParseResult<Inspect> {
        let inspect = self.flags(flags)?;
        Ok(Inspect { alias: self.name(), ..inspect })
    }

    /// Reads `-param`, `-param_file` and any other flags that the command has.
    fn flags(&mut self, others: &[&str]) -> ParseResult<Inspect> {
        let flags = [&["-param", "-param_file"], others].concat();
        let mut inspect = Inspect::default();
        while let Some(flag) = self.one_of(&flags) {
            let text = flag.text.to_ascii_lowercase();
            match text.as_str() {
                "-param" => inspect.script.parameters.push(self.require(Self::path, "`NAME=value`")?),
                "-param_file" => inspect.script.parameter_files.push(self.needed_path()?),
                "-script" => inspect.script.path = Some(self.needed_path()?),
                "-out" => inspect.out = Some(self.needed_path()?),
                _ => inspect.flags.push(Name { text: text.into(), ..flag }),
            }
        }
        Ok(inspect)
    }

    /// Commands need no separator, so whatever follows on the line must start a statement.
    /// See the conformance case syntax/two-grunt-commands-without-a-separator.
    fn finish(&self) -> ParseResult<()> {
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

    fn take(&mut self, is_wanted: impl Fn(WordKind, &str) -> bool) -> Option<Name> {
        let word = self.peek();
        let text = &self.text[word.start..word.end];
        if !is_wanted(word.kind, text) {
            return None;
        }
        self.at = word.end;
        Some(Name { text: text.into(), range: range(word.start, word.end) })
    }

    fn one_of(&mut self, words: &[&str]) -> Option<Name> {
        self.take(|_, word| is_any(word, words))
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

    fn needed_path(&mut self) -> ParseResult<Name> {
        self.require(Self::path, "a path")
    }

    fn require(&mut self, take: fn(&mut Self) -> Option<Name>, what: &str) -> ParseResult<Name> {
        take(self).ok_or_else(|| self.expected(what))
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
    let is_quoted = word.len() >= 2 && word.starts_with('\'') && word.ends_with('\'');
    if is_quoted { &word[1..word.len() - 1] } else { word }
}
