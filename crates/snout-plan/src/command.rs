//! Grunt's commands, apart from those that name a relation or a property.

use snout_data::Name;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Files(FileCommand),
    /// `sh`, with its command line.
    Shell(String),
    Aliases,
    History {
        numbered: bool,
    },
    /// `help` or `clear`, which speak to someone at Grunt's prompt and do nothing for a script.
    Interactive,
    /// `sql` or `kill`, which need a cluster. It holds the keyword.
    OnCluster(Name),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileCommand {
    pub verb: FileVerb,
    /// The flags and paths after the verb, without their quotes.
    pub words: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileVerb {
    Cat,
    Cd,
    Cp,
    /// It is the same as `cp` in local mode, as is the next.
    CopyFromLocal,
    CopyToLocal,
    Ls,
    Mkdir,
    Mv,
    Pwd,
    Rm,
    Rmf,
    /// `fs`, with Hadoop's command, such as `-rm`. Only its paths are globs.
    Fs(Name),
}

/// What a file command does to the files that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileEffect {
    Reads,
    Removes,
    /// The last path is the destination, here and in a copy.
    Moves,
    Copies,
    /// It makes a folder or a file, or changes one in some other way.
    Writes,
}

impl Command {
    /// Reads a command that the parser has accepted. The keyword is in lower case.
    pub fn new(keyword: &str, mut words: Vec<Name>) -> Command {
        let verb = match keyword {
            "sh" => return Command::Shell(words.join(" ")),
            "aliases" => return Command::Aliases,
            "history" => return Command::History { numbered: words.is_empty() },
            "help" | "clear" => return Command::Interactive,
            "cat" => FileVerb::Cat,
            "cd" => FileVerb::Cd,
            "cp" => FileVerb::Cp,
            "copyfromlocal" => FileVerb::CopyFromLocal,
            "copytolocal" => FileVerb::CopyToLocal,
            "ls" => FileVerb::Ls,
            "mkdir" => FileVerb::Mkdir,
            "mv" => FileVerb::Mv,
            "pwd" => FileVerb::Pwd,
            "rm" => FileVerb::Rm,
            "rmf" => FileVerb::Rmf,
            "fs" if !words.is_empty() => FileVerb::Fs(words.remove(0)),
            _ => return Command::OnCluster(keyword.into()),
        };
        Command::Files(FileCommand { verb, words })
    }
}

impl FileCommand {
    /// Its words without the flags.
    pub fn paths(&self) -> Vec<&str> {
        self.words.iter().map(Name::as_str).filter(|word| !word.starts_with('-')).collect()
    }

    /// The paths at which it may make, delete or replace something.
    pub fn changed_paths(&self) -> Vec<&str> {
        const COPYING: [&str; 6] = ["-put", "-get", "-copyFromLocal", "-copyToLocal", "-getmerge", "-appendToFile"];
        let mut paths = self.paths();
        let copies = matches!(&self.verb, FileVerb::Fs(verb) if COPYING.contains(&verb.as_str()));
        match self.effect() {
            FileEffect::Reads => Vec::new(),
            // `-expunge` names no path, and deletes outside the project.
            _ if paths.is_empty() => vec!["/"],
            // Without a destination, Hadoop copies into the working folder.
            _ if copies && paths.len() < 2 => vec!["."],
            effect if copies || effect == FileEffect::Copies => Vec::from_iter(paths.pop()),
            _ => paths,
        }
    }

    pub fn effect(&self) -> FileEffect {
        match &self.verb {
            FileVerb::Cat | FileVerb::Cd | FileVerb::Ls | FileVerb::Pwd => FileEffect::Reads,
            FileVerb::Rm | FileVerb::Rmf => FileEffect::Removes,
            FileVerb::Mv => FileEffect::Moves,
            FileVerb::Cp | FileVerb::CopyFromLocal | FileVerb::CopyToLocal => FileEffect::Copies,
            FileVerb::Mkdir => FileEffect::Writes,
            FileVerb::Fs(command) => match command.as_str() {
                "-cat" | "-count" | "-du" | "-dus" | "-head" | "-ls" | "-lsr" | "-stat" | "-tail" | "-test"
                | "-text" => FileEffect::Reads,
                "-rm" | "-rmr" => FileEffect::Removes,
                "-mv" => FileEffect::Moves,
                "-cp" => FileEffect::Copies,
                _ => FileEffect::Writes,
            },
        }
    }
}
