//! The arguments of the `pig` program. See Pig's `Main` and `CmdLineParser`.

use snout_syntax::{FileId, MappedText, Parameters};

use super::symbols::{Symbols, is_known};

#[derive(Debug, Default)]
pub(super) struct CommandLine {
    pub script: Option<String>,
    /// The `NAME=value` of each `-param`.
    pub assignments: Vec<String>,
    pub parameter_files: Vec<String>,
    pub properties: Vec<(String, String)>,
    pub property_files: Vec<String>,
    /// Relative data paths begin in the working folder, and not in the user's home on the cluster.
    pub is_local: bool,
}

impl CommandLine {
    pub(super) fn read(&mut self, words: &[String]) {
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if let Some(joined) = word.strip_prefix("-D") {
                let property = if joined.is_empty() { words.next().unwrap_or_default() } else { joined };
                self.properties.extend(property.split_once('=').map(|(key, value)| (key.into(), value.into())));
                continue;
            }
            let Some(option) = word.strip_prefix("--").or(word.strip_prefix('-')) else {
                // An unknown word that has others after it holds options, as `$PIG_FLAGS` does.
                let is_only_a_symbol = !is_known(word) && word.chars().count() == 1;
                if is_only_a_symbol && (self.script.is_some() || words.len() > 0) {
                    continue;
                }
                // Pig reads no options after the first word that is none.
                self.script.get_or_insert_with(|| word.to_owned());
                return;
            };
            let mut value = || words.next().unwrap_or_default().to_owned();
            match option {
                "p" | "param" => self.assignments.push(value()),
                "m" | "param_file" => self.parameter_files.push(value()),
                "f" | "file" => self.script = Some(value()),
                "P" | "propertyFile" => self.property_files.push(value()),
                "x" | "exectype" => self.is_local = value().to_ascii_lowercase().ends_with("local"),
                "e" | "execute" => return,
                "4" | "log4jconf" | "d" | "debug" | "g" | "embedded" | "l" | "logfile" | "t" | "optimizer_off" => {
                    value();
                }
                // Hadoop's GenericOptionsParser takes these first.
                "conf" | "fs" | "jt" | "files" | "libjars" | "archives" => _ = value(),
                _ => {}
            }
        }
    }

    /// The value that Pig gives each parameter, with placeholders for what is unknown.
    pub(super) fn values(&self, symbols: &mut Symbols) -> Vec<(String, String)> {
        let mut parameters = Parameters::default();
        let mut names = Vec::new();
        for assignment in &self.assignments {
            let Some((name, value)) = assignment.split_once('=') else { continue };
            symbols.note_assignment(name.trim(), value);
            parameters.assign_flag(&MappedText::of_file(FileId::SCRIPT, assignment.as_str().into()), &mut |_| None);
            if !names.contains(&name.trim()) {
                names.push(name.trim());
            }
        }
        let mut values = Vec::new();
        for name in names {
            if let Some(value) = parameters.get(name) {
                values.push((name.to_owned(), symbols.spell(value)));
            }
        }
        values
    }
}
