//! Grunt's commands, and DEFINEs of commands.

use std::path::Path;
use std::sync::Arc;

use snout_data::{Name, Schema};
use snout_plan::{Action, FileCommand, FileVerb, NodeId};
use snout_syntax::ast::{self, Command};
use snout_syntax::{Code, Diagnostic, TextRange};

use super::{Piece, Walker, text_of};
use crate::analysis::describe;
use crate::environment::Definition;
use crate::infer::PREVIOUS;

impl<'db> Walker<'db> {
    pub(super) fn command(&mut self, piece: &Piece<'db>, command: &Command) {
        let action = match command {
            Command::Dump(alias) => Action::Dump(self.relation_of_command(piece, alias.as_ref())),
            Command::Describe(alias) => self.describe(piece, alias.as_ref()),
            Command::Explain(inspect) => {
                let flags = inspect.flags.iter().map(|flag| flag.text.clone()).collect();
                Action::Explain { node: self.inspected(piece, inspect), flags, out: text_of(&inspect.out) }
            }
            Command::Illustrate(inspect) => Action::Illustrate(self.inspected(piece, inspect)),
            Command::Set { key, value } => {
                if let (Some(key), Some(value)) = (key, value) {
                    self.check_setting(piece, key, value);
                    let now = self.now().statement;
                    self.out.environment.properties.set(key.text.clone(), now, value.text.clone());
                }
                Action::Set { key: text_of(key), value: text_of(value) }
            }
            Command::Script { shares_aliases: true, script } => return self.run_script(piece, script),
            Command::Script { script, .. } if script.path.is_none() => Action::Barrier,
            Command::Script { script, .. } => {
                self.step(Action::Call, piece.span());
                self.in_own_namespace(|walker| walker.run_script(piece, script));
                Action::Return
            }
            Command::Quit => return self.has_quit = true,
            Command::Other { keyword, words } => {
                let words = words.iter().map(|word| word.text.clone()).collect();
                Action::Command(snout_plan::Command::new(&keyword.text, words))
            }
        };
        let folder = self.folder_after(&action);
        self.step(action, piece.span());
        self.folder = folder;
    }

    /// Where relative paths begin after an action. A `cd` without a path goes back to the working folder.
    fn folder_after(&self, action: &Action) -> Option<Arc<Path>> {
        let Action::Command(snout_plan::Command::Files(FileCommand { verb: FileVerb::Cd, words })) = action else {
            return self.folder.clone();
        };
        let from = self.folder.as_deref().unwrap_or(Path::new(""));
        Some(from.join(words.first()?.as_str()).into())
    }

    /// See the conformance cases validators/set-default-parallel-to-text and validators/set-debug-to-other.
    fn check_setting(&mut self, piece: &Piece<'db>, key: &ast::Name, value: &ast::Name) {
        let needed = match key.text.as_str() {
            _ if ast::placeholder_in(&value.text).is_some() => return,
            "default_parallel" if value.text.parse::<i32>().is_err() => "a whole number",
            "debug" if !matches!(value.text.as_str(), "on" | "off") => "`on` or `off`",
            _ => return,
        };
        let message = format!("`{}` must be {needed}, not `{}`", key.text, value.text);
        self.refuse(piece, &Diagnostic::error(Code::BadSetting, value.range, message).pig_error(1000));
    }

    /// The relation that a command names, or else the last one.
    fn relation_of_command(&mut self, piece: &Piece<'db>, alias: Option<&ast::Name>) -> NodeId {
        let (name, at) = match alias {
            Some(alias) => (alias.text.clone(), alias.range),
            None => (PREVIOUS.into(), TextRange::up_to(piece.range.len())),
        };
        match self.out.environment.alias(&name, self.now()) {
            Some(alias) => alias.node,
            None => self.undefined_alias(piece, &name, at, 1003),
        }
    }

    fn describe(&mut self, piece: &Piece<'db>, alias: Option<&ast::Name>) -> Action {
        if let Some(alias) = alias
            && let Some((outer, nested)) = alias.text.split_once("::")
        {
            let node = self.relation_of_command(piece, Some(&ast::Name { text: outer.into(), range: alias.range }));
            return Action::Describe { node, line: describe(&alias.text, self.nested_schema(node, nested)) };
        }
        let node = self.relation_of_command(piece, alias);
        let name = match alias {
            Some(alias) if alias.text != PREVIOUS => &alias.text,
            _ => &self.out.linked(node).relation.name,
        };
        Action::Describe { node, line: self.out.describe(name, node) }
    }

    /// The schema of a nested alias in a node's statement. See the conformance case grunt/describe-nested-aliases.
    fn nested_schema(&self, node: NodeId, alias: &str) -> Option<&Schema> {
        let checked = self.out.placed(node).checked.as_ref()?;
        let local = checked.locals.iter().rfind(|local| local.name().map(Name::as_str) == Some(alias))?;
        local.ty.fields()
    }

    /// The relation of an EXPLAIN or ILLUSTRATE, which may be in a script that is only looked at.
    fn inspected(&mut self, piece: &Piece<'db>, inspect: &ast::Inspect) -> Option<NodeId> {
        if inspect.script.path.is_none() {
            return Some(self.relation_of_command(piece, Some(inspect.alias.as_ref()?)));
        }
        let (steps, mut node) = (self.out.steps.len(), None);
        self.in_own_namespace(|walker| {
            walker.run_script(piece, &inspect.script);
            walker.place(piece);
            node = match &inspect.alias {
                Some(alias) => Some(walker.relation_of_command(piece, Some(alias))),
                None => walker.out.environment.alias(PREVIOUS, walker.now()).map(|alias| alias.node),
            };
        });
        // The script is not run, so only its failures remain.
        let failures: Vec<_> =
            self.out.steps.drain(steps..).filter(|step| matches!(step.action, Action::Fail(_))).collect();
        self.out.steps.extend(failures);
        node
    }

    pub(super) fn define_command(&mut self, piece: &Piece<'db>, command: &ast::StreamCommand) -> Definition {
        self.link(piece);
        self.check_command_files(piece, command);
        let checked = self.out.statements[self.now().statement].checked.as_ref();
        Definition::Command(checked.and_then(|checked| checked.command.clone()).unwrap_or_default())
    }

    pub(super) fn missing_file(&mut self, piece: &Piece<'db>, path: &ast::Quoted, keyword: &str) {
        let message = format!("{keyword} names `{}`, which does not exist", path.value);
        self.refuse(piece, &Diagnostic::error(Code::MissingFile, path.range, message).pig_error(101));
    }
}
