//! Follows a shell script to its `pig` commands, and works out the words that they get. Nothing is executed.

mod commands;
mod lower;
mod state;
mod syntax;
mod words;

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use snout_analysis::SourceFile;

use self::state::{Arguments, State};
use self::syntax::{Assignment, Loop, Statement, Test, Word};
use super::LaunchId;
use super::files::{folder_of, has_extension, split_name};
use super::flow::{Flow, Origin};
use super::symbols::{MAX_VALUE_BYTES, is_known};
use crate::user_code::children;

/// A loop over more values than this, counting those of the loops around it, is followed once with an unknown value.
const MAX_TURNS: usize = 32;

struct Shell<'a, 'f> {
    flow: &'a mut Flow<'f>,
    /// The file whose statements are being followed.
    file: SourceFile,
    /// The value of `$0`.
    program: Arc<Path>,
    state: State,
    functions: BTreeMap<String, Function>,
    /// For each function that is running, the values that its local variables hide.
    hidden: Vec<Vec<(String, Option<Vec<String>>)>>,
    /// The range and line of the `eval` whose text is being followed.
    evaluating: Option<(std::ops::Range<usize>, usize)>,
    /// The product of the numbers of turns of the loops that are being followed.
    turns: usize,
    call_depth: usize,
}

#[derive(Clone)]
struct Function {
    body: Rc<Statement>,
    file: SourceFile,
    is_called: bool,
}

pub(super) fn has_shell_extension(path: &Path) -> bool {
    ["sh", "bash", "ksh", "zsh"].iter().any(|extension| has_extension(path, extension))
}

pub(super) fn has_shell_shebang(text: &str) -> bool {
    let first_line = text.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
    first_line.starts_with("#!") && first_line.split_whitespace().any(|word| commands::is_shell(split_name(word).1))
}

/// Follows a script that is started from outside, with unknown arguments.
pub(super) fn start(flow: &mut Flow<'_>, path: &Path) {
    let from_job = Arguments { known: Vec::new(), then_from_job: Some(0) };
    let mut shell = Shell::new(flow, SourceFile { path: path.into(), text: "".into() });
    shell.state.arguments = from_job.clone();
    shell.follow_file(path);
    // A function that nothing calls by name may still be chosen by an argument, as in `"$@"`.
    let mut own: Vec<_> = shell.functions.iter().filter(|(_, function)| *function.file.path == *path).collect();
    own.retain(|(_, function)| !function.is_called);
    let uncalled: Vec<String> = own.into_iter().map(|(name, _)| name.clone()).collect();
    for name in uncalled {
        if !shell.functions[&name].is_called {
            shell.state.latest.clear();
            shell.call_function(&name, from_job.clone());
        }
    }
}

/// Follows the command of Oozie's `<shell>` action, and returns the launches with which it ends.
pub(super) fn follow_action(
    flow: &mut Flow<'_>,
    origin: &Origin<'_>,
    words: &[String],
    environment: &[String],
    after: Vec<LaunchId>,
) -> Vec<LaunchId> {
    let mut shell = Shell::new(flow, origin.file.clone());
    shell.state.latest = after;
    for (name, value) in environment.iter().filter_map(|assignment| assignment.split_once('=')) {
        shell.set(name, vec![value.to_owned()]);
        shell.state.exported.insert(name.to_owned());
    }
    shell.execute(words, origin);
    shell.state.latest
}

impl<'a, 'f> Shell<'a, 'f> {
    fn new(flow: &'a mut Flow<'f>, file: SourceFile) -> Shell<'a, 'f> {
        Shell {
            flow,
            program: file.path.clone(),
            file,
            state: State::default(),
            functions: BTreeMap::new(),
            hidden: Vec::new(),
            evaluating: None,
            turns: 1,
            call_depth: 0,
        }
    }

    fn follow_file(&mut self, path: &Path) {
        let Some(mut file) = self.flow.open(path) else { return };
        // A checkout on Windows has line ends that the copy on the cluster does not.
        file.text = file.text.trim_start_matches('\u{feff}').replace("\r\n", "\n").into();
        let parsed = lower::parse(&file.text);
        if let Some(range) = parsed.fault
            && file.text.contains("pig ")
        {
            let message = "snout cannot read the shell syntax here, and may miss a `pig` command".to_owned();
            self.flow.report(snout_syntax::Severity::Hint, &file, range, message);
        }
        self.flow.callers.push(file.path.clone());
        self.run_in(file, &parsed.statement);
        self.flow.callers.pop();
    }

    /// Runs the statements of a file or function, which a `return` leaves.
    fn run_in(&mut self, file: SourceFile, statement: &Statement) {
        let outer = (std::mem::replace(&mut self.file, file), self.evaluating.take());
        self.run(statement);
        self.state.has_left = false;
        (self.file, self.evaluating) = outer;
    }

    /// Returns the result of a test, if it is known.
    fn run(&mut self, statement: &Statement) -> Option<bool> {
        if self.state.has_left || !self.flow.may_go_on() {
            return None;
        }
        match statement {
            Statement::Command(command) => self.command(command),
            Statement::Assign(assignment) => self.assign(assignment),
            Statement::Declare { names, assignments, is_local, is_exported } => {
                if *is_local {
                    self.hide(names);
                }
                assignments.iter().for_each(|assignment| self.assign(assignment));
                if *is_exported {
                    self.state.exported.extend(names.iter().cloned());
                }
            }
            Statement::Forget(names) => self.state.forget(names, &mut self.flow.symbols),
            Statement::Test(test) => return self.test(test),
            Statement::Sequence(statements) => return statements.iter().fold(None, |_, next| self.run(next)),
            Statement::IfSucceeded(statement) => {
                self.run(statement);
                self.state.has_left = false;
            }
            Statement::Subshell(statement) => self.in_subshell(|shell| _ = shell.run(statement)),
            Statement::Background(statement) => {
                let before = self.state.latest.clone();
                self.in_subshell(|shell| _ = shell.run(statement));
                let started = std::mem::replace(&mut self.state.latest, before);
                self.state.in_background.extend(started);
            }
            Statement::Pipeline(statements) => {
                let outputs: Vec<String> = statements.iter().map(|statement| self.output_of(statement)).collect();
                let output = self.flow.symbols.expression("output", outputs.join("|"));
                self.state.print(&output);
            }
            Statement::Redirected(statement) => {
                let output = self.state.output.take();
                self.run(statement);
                self.state.output = output;
            }
            Statement::Choice(branches) => self.choose(branches),
            Statement::Loop(repeated) => self.repeat(repeated),
            Statement::Function(name, body) => {
                self.functions
                    .insert(name.clone(), Function { body: body.clone(), file: self.file.clone(), is_called: false });
            }
        }
        None
    }

    /// Only the output and the launches outlast a subshell.
    fn in_subshell(&mut self, work: impl FnOnce(&mut Self)) {
        let outer = self.state.clone();
        work(self);
        let inner = std::mem::replace(&mut self.state, outer);
        (self.state.output, self.state.latest) = (inner.output, inner.latest);
    }

    fn set(&mut self, name: &str, value: Vec<String>) {
        if self.state.exports_all {
            self.state.exported.insert(name.to_owned());
        }
        self.state.variables.insert(name.to_owned(), value);
    }

    fn assign(&mut self, assignment: &Assignment) {
        let Assignment { name, words, is_array, appends } = assignment;
        let mut value = if *is_array { self.fields(words) } else { words.iter().map(|word| self.text(word)).collect() };
        if *appends && let Some(old) = self.state.variables.get(name) {
            value = [old.clone(), value].concat();
            if !is_array {
                value = vec![value.concat()];
            }
        }
        if value.iter().map(|element| element.len() + size_of::<String>()).sum::<usize>() > MAX_VALUE_BYTES {
            value = vec![self.flow.symbols.fresh(name)];
        }
        if let [only] = &value[..] {
            self.flow.symbols.note_assignment(name, only);
        }
        self.set(name, value);
    }

    /// Has the variables get their present values back when the function returns.
    fn hide(&mut self, names: &[String]) {
        if let Some(hidden) = self.hidden.last_mut() {
            hidden.extend(names.iter().map(|name| (name.clone(), self.state.variables.get(name).cloned())));
        }
    }

    fn restore_hidden(&mut self) {
        for (name, value) in self.hidden.pop().into_iter().flatten().rev() {
            match value {
                Some(value) => self.state.variables.insert(name, value),
                None => self.state.variables.remove(&name),
            };
        }
    }

    fn call_function(&mut self, name: &str, arguments: Arguments) {
        let Some(function) = self.functions.get_mut(name) else { return };
        function.is_called = true;
        let Function { body, file, .. } = function.clone();
        let outer = std::mem::replace(&mut self.state.arguments, arguments);
        self.hidden.push(Vec::new());
        self.run_in(file, &body);
        self.restore_hidden();
        self.state.arguments = outer;
    }

    fn test(&mut self, test: &Test) -> Option<bool> {
        match test {
            Test::IsEmpty(word) => {
                let text = self.text(word);
                is_known(&text).then_some(text.is_empty())
            }
            Test::Matches(word, patterns) => {
                let text = Some(self.text(word)).filter(|text| is_known(text))?;
                for pattern in patterns {
                    if words::pattern(&self.text(pattern))?.matches(&text) {
                        return Some(true);
                    }
                }
                Some(false)
            }
            Test::Not(test) => self.test(test).map(|holds| !holds),
            Test::Other => None,
        }
    }

    /// Follows each branch that may be taken, and goes on with what they agree on.
    fn choose(&mut self, branches: &[(Option<Statement>, Statement)]) {
        let mut ends = Vec::new();
        for (condition, body) in branches {
            match condition.as_ref().map_or(Some(true), |condition| self.run(condition)) {
                Some(false) => {}
                Some(true) => {
                    self.run(body);
                    break;
                }
                None => {
                    let before = self.state.clone();
                    self.run(body);
                    ends.push(std::mem::replace(&mut self.state, before));
                }
            }
        }
        ends.push(std::mem::take(&mut self.state));
        self.state = State::merge(ends, &mut self.flow.symbols);
    }

    fn repeat(&mut self, repeated: &Loop) {
        let Loop { each, assigned, body } = repeated;
        if let Some((variable, list)) = each {
            let values = self.loop_values(list);
            // A list of scripts is worth following however long it is, since an unknown script gives no launch.
            let is_short = values.len() * self.turns <= MAX_TURNS || values.iter().all(|it| it.ends_with(".pig"));
            let is_plain =
                |value: &String| !value.contains(['*', '?', '{']) && self.flow.symbols.name_of(value).is_none();
            if is_short && !values.is_empty() && values.iter().all(is_plain) {
                return self.take_turns(variable, values, body);
            }
            let element = self.flow.symbols.variable(variable, format!("each of {values:?}"));
            self.state.forget(assigned, &mut self.flow.symbols);
            self.set(variable, vec![element]);
        } else {
            self.state.forget(assigned, &mut self.flow.symbols);
        }
        self.run(body);
        self.state.has_left = false;
    }

    fn take_turns(&mut self, variable: &str, values: Vec<String>, body: &Statement) {
        let outer_turns = self.turns;
        self.turns = outer_turns.saturating_mul(values.len()).min(MAX_TURNS);
        for value in values {
            self.set(variable, vec![value]);
            self.run(body);
            self.state.has_left = false;
        }
        self.turns = outer_turns;
    }

    /// Of globs, only those for Pig scripts are expanded. Any other is for files that the job finds when it runs.
    fn loop_values(&mut self, list: &[Word]) -> Vec<String> {
        let mut values = Vec::new();
        for field in self.fields(list) {
            match self.matching_scripts(&field) {
                Some(scripts) => values.extend(scripts),
                None => values.push(field),
            }
        }
        values
    }

    fn matching_scripts(&self, glob: &str) -> Option<Vec<String>> {
        let (folder, name) = split_name(glob);
        if !name.ends_with(".pig") || !snout_paths::is_glob(name) {
            return None;
        }
        let matcher = snout_paths::name_matcher(name).ok()?;
        let local = self.flow.files.as_written(&self.in_folder(folder), folder_of(&self.flow.start))?;
        let mut scripts = Vec::new();
        for path in children(&local) {
            if let Some(found) = path.file_name().filter(|found| matcher.is_match(found)) {
                scripts.push(format!("{}{}", glob.strip_suffix(name)?, found.display()));
            }
        }
        scripts.sort();
        Some(scripts).filter(|scripts| !scripts.is_empty())
    }
}
