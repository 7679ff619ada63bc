//! The commands that start Pig, lead to it, or give a value that it gets. Any other only prints something unknown.

use std::path::{Path, PathBuf};

use super::state::{Arguments, State};
use super::syntax::Command;
use super::{Shell, has_shell_extension, has_shell_shebang, lower};
use crate::launch::Resources;
use crate::launch::command_line::CommandLine;
use crate::launch::files::{NotFound, folder_of, split_name};
use crate::launch::flow::{MAX_CALL_DEPTH, Origin, Start};
use crate::launch::symbols::{MAX_VALUE_BYTES, is_known, is_symbol};
use crate::read_text;

/// Programs that run the rest of their line as a command, after some options of their own.
const WRAPPERS: [&str; 12] =
    ["command", "env", "exec", "flock", "ionice", "nice", "nohup", "setsid", "stdbuf", "sudo", "time", "timeout"];

pub(super) fn is_shell(name: &str) -> bool {
    matches!(name, "sh" | "bash" | "dash" | "ksh" | "zsh")
}

impl Shell<'_, '_> {
    pub(super) fn command(&mut self, command: &Command) {
        let words = self.fields(&command.words);
        let file = self.file.clone();
        let (range, line) = self.evaluating.clone().unwrap_or((command.range.clone(), command.line));
        // The variables before a command are set for that command alone.
        let names: Vec<String> = command.environment.iter().map(|assignment| assignment.name.clone()).collect();
        self.hidden.push(Vec::new());
        self.hide(&names);
        command.environment.iter().for_each(|assignment| self.assign(assignment));
        self.state.exported.extend(names);
        self.execute(&words, &Origin { file: &file, range, line });
        self.restore_hidden();
    }

    pub(super) fn execute(&mut self, words: &[String], origin: &Origin<'_>) {
        let Some((program, arguments)) = words.split_first() else { return };
        if self.call_depth == MAX_CALL_DEPTH {
            return;
        }
        self.call_depth += 1;
        let name = split_name(program).1;
        if self.functions.contains_key(program) {
            let arguments = self.passed(arguments);
            self.call_function(program, arguments);
        } else if self.is_pig(program) {
            self.pig(arguments, origin);
        } else if WRAPPERS.contains(&name) {
            self.wrapper(arguments, origin);
        } else if is_shell(name) || name == "su" {
            self.child_shell(arguments, origin);
        } else if !self.built_in(name, arguments, origin) && !self.child_script(program, arguments, false) {
            self.print_result(name, arguments);
        }
        self.call_depth -= 1;
    }

    /// An unknown program counts if its variable has a name such as `PIG` or `PIG_BIN`.
    fn is_pig(&self, program: &str) -> bool {
        let Some(variable) = self.flow.symbols.name_of(program) else { return split_name(program).1 == "pig" };
        let variable = variable.to_ascii_lowercase().replace('_', "");
        matches!(variable.strip_prefix("pig"), Some("" | "bin" | "cmd" | "command" | "exe" | "exec" | "path"))
    }

    /// The arguments of a function or script.
    fn passed(&mut self, words: &[String]) -> Arguments {
        let (mut known, rest) = (words.to_vec(), self.job_arguments());
        let then_from_job = known.pop_if(|last| *last == rest).and(self.state.arguments.then_from_job);
        Arguments { known, then_from_job }
    }

    fn wrapper(&mut self, arguments: &[String], origin: &Origin<'_>) {
        for (index, word) in arguments.iter().enumerate() {
            let name = split_name(word).1;
            let is_user = index > 0 && matches!(&*arguments[index - 1], "-u" | "-g");
            let is_command =
                self.is_pig(word) || is_shell(name) || name == "su" || has_shell_extension(Path::new(word));
            if !is_user && (is_command || self.functions.contains_key(word)) {
                return self.execute(&arguments[index..], origin);
            }
        }
    }

    /// Returns whether the name is that of a command that changes the shell itself.
    fn built_in(&mut self, name: &str, arguments: &[String], origin: &Origin<'_>) -> bool {
        let operands: Vec<String> = arguments.iter().filter(|word| !word.starts_with('-')).cloned().collect();
        match (name, &operands[..]) {
            ("cd" | "pushd", [folder, ..]) => {
                self.set("OLDPWD", vec![self.state.folder.clone()]);
                self.state.folder = self.in_folder(folder);
            }
            ("cd" | "popd", _) => {
                self.state.folder = self.state.variables.get("OLDPWD").map(|old| old.concat()).unwrap_or_default();
            }
            ("source" | ".", [file, ..]) => {
                if let Ok(path) = self.find(file) {
                    self.follow_file(&path);
                }
            }
            ("eval", _) => self.evaluate(&arguments.join(" "), origin),
            ("ssh", [_, ..]) => {
                let starts_command = |word: &String| word.contains(' ') || self.is_pig(word);
                let command = &arguments[arguments.iter().position(starts_command).unwrap_or(arguments.len())..];
                self.in_subshell(|shell| shell.evaluate(&command.join(" "), origin));
            }
            ("read" | "readarray" | "mapfile" | "getopts", names) => self.state.forget(names, &mut self.flow.symbols),
            ("shift", count) => self.state.arguments.shift(count.concat().parse().unwrap_or(1)),
            ("set", _) => match arguments {
                [dashes, rest @ ..] if dashes == "--" => self.state.arguments = self.passed(rest),
                _ => self.state.exports_all |= arguments.iter().any(|word| matches!(&**word, "-a" | "allexport")),
            },
            ("exit" | "return" | "break" | "continue", _) => self.state.has_left = true,
            ("wait", _) => self.state.latest.append(&mut self.state.in_background),
            _ => return false,
        }
        true
    }

    fn evaluate(&mut self, text: &str, origin: &Origin<'_>) {
        let outer = self.evaluating.replace((origin.range.clone(), origin.line));
        self.run(&lower::parse(text).statement);
        self.evaluating = outer;
    }

    fn child_shell(&mut self, arguments: &[String], origin: &Origin<'_>) {
        let takes_text = |word: &String| word.starts_with('-') && !word.starts_with("--") && word.ends_with('c');
        let script = arguments.iter().position(|word| has_shell_extension(Path::new(word)));
        let before_script = &arguments[..script.unwrap_or(arguments.len())];
        if let Some(flag) = before_script.iter().position(takes_text)
            && let Some(text) = arguments.get(flag + 1)
        {
            self.in_subshell(|shell| shell.evaluate(text, origin));
        } else if let Some(script) = script.or(arguments.iter().position(|word| !word.starts_with('-'))) {
            self.child_script(&arguments[script], &arguments[script + 1..], true);
        }
    }

    /// Returns whether the program is a shell script of the project. It sees only the exported variables.
    fn child_script(&mut self, program: &str, arguments: &[String], is_given_to_shell: bool) -> bool {
        let is_surely_shell = is_given_to_shell || has_shell_extension(Path::new(program));
        let is_system_program = program.starts_with("/bin/") || program.starts_with("/usr/bin/");
        if !is_surely_shell && (!program.contains('/') || is_system_program) {
            return false;
        }
        let Ok(path) = self.find(program) else { return false };
        if !is_surely_shell && !read_text(&path).is_ok_and(|text| has_shell_shebang(&text)) {
            return false;
        }
        let arguments = self.passed(arguments);
        let outer = (std::mem::replace(&mut self.program, path.as_path().into()), std::mem::take(&mut self.functions));
        self.in_subshell(|shell| {
            let State { variables, exported, .. } = &mut shell.state;
            variables.retain(|name, _| exported.contains(name));
            shell.state.arguments = arguments;
            shell.follow_file(&path);
        });
        (self.program, self.functions) = outer;
        true
    }

    /// Inside `$(…)`, works out what the commands for paths and text print.
    fn print_result(&mut self, name: &str, arguments: &[String]) {
        let Some(printed) = &self.state.output else { return };
        if printed.len() > MAX_VALUE_BYTES {
            return;
        }
        let operands: Vec<&str> = arguments.iter().map(String::as_str).filter(|word| !word.starts_with('-')).collect();
        let result = match (name, &operands[..]) {
            ("echo", _) => Some(arguments.strip_prefix(&["-n".to_owned()]).unwrap_or(arguments).join(" ")),
            ("pwd", []) => Some(self.absolute("")),
            ("realpath" | "readlink", [path]) => Some(self.absolute(path)),
            ("which", ["pig"]) => Some("pig".to_owned()),
            ("dirname", [path]) if is_known(split_name(path).1) => match split_name(path).0 {
                "" => Some(if path.starts_with('/') { "/" } else { "." }.to_owned()),
                folder => Some(folder.to_owned()),
            },
            ("basename", [path, suffix @ ..]) if is_known(split_name(path).1) => {
                let name = split_name(path).1;
                Some(name.strip_suffix(&suffix.concat()).unwrap_or(name).to_owned())
            }
            ("cat", [path]) => self.content_of(path),
            ("mktemp" | "uuidgen", _) => Some(self.flow.symbols.expression(name, self.flow.actions.to_string())),
            _ => None,
        };
        let result = result.unwrap_or_else(|| self.flow.symbols.expression(name, format!("{name} {arguments:?}")));
        self.state.print(&format!("{result}\n"));
    }

    /// Only a file at exactly this path counts. One with the same name elsewhere may hold something else.
    fn content_of(&self, path: &str) -> Option<String> {
        let path = self.flow.files.as_written(&self.in_folder(path), folder_of(&self.flow.start))?;
        Some(crate::config::as_parameter_value(&read_text(&path).ok()?))
    }

    /// A path from the folder in which the job is started, unless it is absolute or begins with an unknown folder.
    pub(super) fn in_folder(&self, path: &str) -> String {
        let is_absolute = path.starts_with(['/', '~']) || Path::new(path).is_absolute() || path.starts_with(is_symbol);
        if is_absolute || self.state.folder.is_empty() {
            path.to_owned()
        } else {
            format!("{}/{path}", self.state.folder)
        }
    }

    pub(super) fn absolute(&mut self, path: &str) -> String {
        let path = self.in_folder(path);
        if Path::new(&path).is_absolute() && is_known(&path) {
            return crate::absolute(Path::new(&path)).display().to_string();
        }
        let start = if path.starts_with(is_symbol) { String::new() } else { self.outside_value("PWD") + "/" };
        format!("{start}{path}").trim_end_matches("/.").trim_end_matches('/').to_owned()
    }

    /// A job is taken to be started in its script's folder. If a file is not there, the nearest of its name is taken.
    fn find(&self, path: &str) -> Result<PathBuf, NotFound> {
        self.flow.files.locate(&self.in_folder(path), folder_of(&self.program))
    }

    fn find_all(&mut self, noun: &str, paths: &[String], origin: &Origin<'_>) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for path in paths {
            found.extend(self.flow.found_or_noted(self.find(path), noun, path, origin));
        }
        found
    }

    fn pig(&mut self, arguments: &[String], origin: &Origin<'_>) {
        let mut command_line = CommandLine::default();
        let java_options = self.exported("PIG_OPTS");
        command_line
            .read(&Vec::from_iter(java_options.split(' ').filter(|it| it.starts_with("-D")).map(str::to_owned)));
        command_line.read(arguments);
        let output = self.flow.symbols.fresh("output");
        self.state.print(&output);
        let Some(written) = command_line.script.clone() else { return };
        let Some(script) = self.find_all("script", std::slice::from_ref(&written), origin).pop() else { return };
        let folder = self.start_folder(&written, &script);
        let mut resources = Resources { folder: folder.clone(), ..Resources::default() };
        for entry in self.exported("PIG_CLASSPATH").split(':').filter(|entry| !entry.is_empty()) {
            let as_written = self.flow.files.as_written(&self.in_folder(entry), folder_of(&self.program));
            resources.class_path.extend(self.find(entry).ok().or(as_written));
        }
        let start = Start {
            name: format!("{}:{}", origin.file.path.file_name().unwrap_or_default().display(), origin.line),
            script,
            parameter_files: self.find_all("parameter file", &command_line.parameter_files, origin),
            property_files: self.find_all("properties file", &command_line.property_files, origin),
            resources,
            data_folder: folder.filter(|_| command_line.is_local && !self.state.folder.is_empty()),
            command_line,
        };
        self.state.latest = vec![self.flow.add(start, origin, std::mem::take(&mut self.state.latest))];
    }

    fn exported(&self, name: &str) -> String {
        let value = self.state.variables.get(name).filter(|_| self.state.exported.contains(name));
        value.map(|value| value.concat()).unwrap_or_default()
    }

    /// The folder of the project in which Pig is started. A script's relative path shows it, wherever `cd` has led.
    fn start_folder(&self, written: &str, script: &Path) -> Option<PathBuf> {
        let relative = Path::new(written.trim_start_matches("./"));
        if relative.is_relative() && script.ends_with(relative) {
            return script.ancestors().nth(relative.iter().count()).map(Path::to_owned);
        }
        self.flow.files.as_written(&self.state.folder, folder_of(&self.program)).filter(|folder| folder.is_dir())
    }
}
